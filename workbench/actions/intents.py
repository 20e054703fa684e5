"""Accept a proposal that carries intents, planned afresh against the files as they are."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import assert_never

from workbench.actions.archive import plan_archive
from workbench.actions.capture import closest_instructions, plan_add, wording
from workbench.actions.edit import plan_edit, plan_merge
from workbench.actions.plan_builder import PlanBuilder, live, mount_of, named, store_of
from workbench.actions.tally import plan_demote, plan_evidence
from workbench.actions.wording import chosen_parts
from workbench.model.entry import Draft, Entry, Evidence
from workbench.model.errors import Refusal
from workbench.model.intent import (
    AddEntry,
    Addition,
    AddToProfile,
    ArchiveEntry,
    ConfirmEntry,
    CreateSkill,
    DemoteEntry,
    EditEntry,
    EntryChange,
    FailEntry,
    Intent,
    MergeEntries,
    MergeSkills,
    PatchSkill,
    ProfileIntent,
    ProfileKind,
    RemoveFromProfile,
    RemoveSkillFile,
    ReplaceInProfile,
    SkillChange,
    SkillIntent,
    WriteSkillFile,
)
from workbench.model.source import Mount, Place
from workbench.registry import Point
from workbench.stores import profile
from workbench.stores.base import Document, digest
from workbench.stores.identity import read_entries, unmounted
from workbench.stores.intent_proposals import PROFILE_FILES
from workbench.text.dates import today
from workbench.text.safety import hazards
from workbench.text.strings import normalised, one_line

# How a proposal is accepted. An intent may confirm another proposal, which has intents in its turn.
Accept = Callable[[PlanBuilder, Entry], object]
_Change = EntryChange | ReplaceInProfile | RemoveFromProfile | SkillChange
# Takes the agent's home that is meant, and gives the skill's ref.
_PLAN_SKILL: Point[Callable[[PlanBuilder, SkillIntent, Mount | None], str]] = Point("skill intent")
# Takes a skill's name and a file in it, and gives that file's path and text.
_SKILL_FILE: Point[Callable[[PlanBuilder, str, str], tuple[str, str]]] = Point("skill file")


class Outdated(Refusal):
    """What an intent was about has changed or gone since it was proposed."""

    def __init__(self, cause: str) -> None:
        remedy = "Reject it, or make the change by hand"
        super().__init__(f"The proposal no longer applies: {cause}", remedy)
        self.why = cause


def with_targets_seen(builder: PlanBuilder, intent: Intent) -> Intent:
    """To be filed, so that accepting it can tell whether a target has changed meanwhile."""
    if isinstance(intent, Addition | CreateSkill):
        return intent
    return intent._replace(seen=tuple(seen for _, seen in _targets(builder, intent)))


def plan_intents(
    builder: PlanBuilder, entry: Entry, text: str | None, only: Sequence[int], accept: Accept
) -> str:
    """Gives where it went. `only` counts from 1, and `text` rewords a single intent."""
    intents = list(entry.intents)
    if only:
        chosen_parts(entry, tuple(only))
        intents = [intents[number - 1] for number in sorted(set(only))]
    # An editor that was opened on the proposal's text and left alone rewords nothing.
    if text and text.strip() != entry.text.strip():
        if len(intents) > 1:
            raise Refusal("One wording can't stand for several changes", "Choose one with --only")
        intents = [intents[0]._replace(text=wording(text))]
    builder.warnings += [
        f"{name} has changed since this was proposed, so it was planned again"
        for intent in intents
        if not isinstance(intent, Addition | CreateSkill) and intent.seen
        for name, version in _targets(builder, intent)
        if version not in intent.seen
    ]
    went = [plan_intent(builder, intent, entry, accept) for intent in intents]
    # What it adds is of course much like the proposal itself.
    builder.warnings[:] = [w for w in builder.warnings if f"duplicate of {entry.ref}:" not in w]
    return ", ".join(dict.fromkeys(went))


def plan_intent(
    builder: PlanBuilder, intent: Intent, proposal: Entry | None, accept: Accept
) -> str:
    """Plan one operation, and give the ref or path that it touches."""
    cited = next((e for e in (proposal.evidence if proposal else ()) if e.session), Evidence(""))
    if isinstance(intent, AddEntry):
        return _add(builder, intent, cited)
    if isinstance(intent, EntryChange):
        return _change_entry(builder, intent, cited, accept)
    if isinstance(intent, ProfileIntent):
        return _change_profile(builder, intent, proposal)
    if isinstance(intent, SkillIntent):
        return _PLAN_SKILL.one()(builder, intent, _agent_home(proposal))
    assert_never(intent)


def _add(builder: PlanBuilder, intent: AddEntry, cited: Evidence) -> str:
    draft = Draft(intent.kind, intent.text, intent.category, intent.tags)
    if intent.into:
        file = builder.reader.paths.absolute(intent.into)
        builder.reach(os.path.realpath(file))
        builder.warnings += hazards(intent.text)
        builder.warnings += closest_instructions(builder.reader, intent.text)
        builder.add(builder.reader.paths.place("lessons", file), draft)
        return intent.into
    ref = plan_add(builder, draft, domain=intent.domain)
    # Cited in the private log alone: in the draft, a store could write the quotation into git.
    if cited.session:
        builder.cite(ref, cited)
    return ref


def _change_entry(
    builder: PlanBuilder, intent: EntryChange, cited: Evidence, accept: Accept
) -> str:
    entry = _subject(builder, intent.ref)
    match intent:
        case EditEntry(old=old):
            if normalised(old) not in normalised(entry.text):
                raise Outdated(f"{entry.ref} has been reworded since")
            return plan_edit(builder, entry, intent.text).ref
        case DemoteEntry(task=task):
            if entry.kind == "hypothesis":
                raise Outdated(f"{entry.ref} is a hypothesis already")
            task = task or cited.session or builder.reader.default_task()
            return plan_demote(
                builder, entry, Evidence(one_line(intent.text), False, task, today())
            )
        case ArchiveEntry():
            plan_archive(builder, entry, one_line(intent.text))
        case MergeEntries(refs=refs):
            plan_merge(
                builder, [_subject(builder, ref) for ref in refs], entry, intent.text or None
            )
        case ConfirmEntry() if entry.kind == "proposal":
            accept(builder, entry)
        case ConfirmEntry() | FailEntry():
            supports, task_done = isinstance(intent, ConfirmEntry), intent.task or cited.session
            testimony = cited._replace(note=intent.text, supports=supports, task=task_done)
            plan_evidence(builder, entry, testimony)
        case _:
            assert_never(intent)
    return entry.ref


def _targets(builder: PlanBuilder, intent: _Change) -> Iterator[tuple[str, str]]:
    """The name and version of each. Planning reports one that is gone."""
    others = intent.refs if isinstance(intent, MergeEntries | MergeSkills) else ()
    for other in (None, *others):
        with suppress(Refusal):
            name, content = _target(builder, intent, other)
            yield name, digest(content)[:12]


def _target(builder: PlanBuilder, intent: _Change, other: str | None) -> tuple[str, str]:
    """The intent's own subject, or else `other`, which is merged into that."""
    if isinstance(intent, SkillChange):
        in_file = isinstance(intent, PatchSkill | WriteSkillFile | RemoveSkillFile) and intent.file
        return _SKILL_FILE.one()(builder, other or intent.name, in_file or "")
    if isinstance(intent, EntryChange):
        entry = _subject(builder, other or intent.ref)
    else:
        place, entries = _profile(builder, intent, None)
        entry = _only_match(entries, intent.old, place.local)
    # Not its raw lines, which also change with each confirmation.
    content = f"{entry.kind}\n{entry.title}\n{entry.text}"
    return f"{entry.ref} (now '{one_line(entry.text or entry.title, 60)}')", content


def _subject(builder: PlanBuilder, ref: str) -> Entry:
    try:
        entry = live(builder.reader.find(ref))
    except Refusal as refusal:
        raise Outdated(refusal.cause) from None
    return builder.reread(entry) if entry.path in builder.overlay.edits else entry


def _change_profile(builder: PlanBuilder, intent: ProfileIntent, proposal: Entry | None) -> str:
    place = _profile_place(builder, intent.kind, proposal)
    name = os.path.basename(place.local)
    if not isinstance(intent, AddToProfile):
        entries = _profile(builder, intent, proposal)[1]
        _replace_or_remove(builder, _only_match(entries, intent.old, name), intent)
    elif profile.says(builder.files(place.mount), place.local, intent.text):
        builder.warnings.append(f"{name} already says this")
    else:
        builder.refs.append(builder.add(place, Draft(intent.kind, wording(intent.text))))
        builder.warnings += hazards(intent.text)
    return place.path


def _profile(
    builder: PlanBuilder, intent: ProfileIntent, proposal: Entry | None
) -> tuple[Place, Sequence[Entry]]:
    place = _profile_place(builder, intent.kind, proposal)
    text = builder.files(place.mount).read(place.local) or ""
    document = Document(place.local, text, builder.reader.settings)
    return place, read_entries(profile.STORE, document, place.mount).entries


def _profile_place(builder: PlanBuilder, kind: ProfileKind, proposal: Entry | None) -> Place:
    if not (home := _agent_home(proposal)):
        return builder.reader.paths.profile(kind)
    return Place("profile", f"memories/{PROFILE_FILES[kind]}", home)


def _agent_home(proposal: Entry | None) -> Mount | None:
    """An agent's pending writes are for its own files, whichever USER.md the editor opens."""
    return mount_of(proposal) if proposal and proposal.store == "pending" else None


def _only_match(entries: Sequence[Entry], old: str, name: str) -> Entry:
    found = [entry for entry in entries if old.strip() and old.strip() in entry.text]
    if not found:
        raise Outdated(f"no entry of {name} says '{one_line(old, 60)}'")
    if len({entry.text for entry in found}) > 1:
        raise Outdated(f"{named(found)} of {name} say '{one_line(old, 60)}'")
    return found[0]


def _replace_or_remove(
    builder: PlanBuilder, entry: Entry, intent: ReplaceInProfile | RemoveFromProfile
) -> None:
    indexed = builder.reader.index.get(entry.ref)
    if indexed is None or indexed.raw != entry.raw:
        # An earlier step of this plan wrote it, so it has no history to keep.
        store, mount = store_of(entry), mount_of(entry)
        files, own = builder.files(mount), unmounted(entry)
        is_removal = isinstance(intent, RemoveFromProfile)
        builder.take(
            store.take_out(files, own) if is_removal else store.edit(files, own, intent.text), mount
        )
    elif isinstance(intent, RemoveFromProfile):
        plan_archive(builder, entry, "removed as proposed")
    else:
        plan_edit(builder, entry, intent.text)
