"""Accept a proposal that carries intents, planned afresh against the files as they are."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from workbench.actions.archive import stage_archive
from workbench.actions.capture import stage_add, wording
from workbench.actions.demote import stage_demote
from workbench.actions.edit import stage_edit, stage_merge
from workbench.actions.evidence import stage_evidence
from workbench.actions.stage import Stage, live, mount_of, named, store_of
from workbench.actions.wording import chosen_parts
from workbench.model.entry import Draft, Entry, Evidence, Kind
from workbench.model.errors import Refusal
from workbench.model.intent import Intent
from workbench.model.safety import hazards
from workbench.model.source import Mount, Place
from workbench.model.text import normalised, one_line
from workbench.model.times import today
from workbench.stores import profile
from workbench.stores.base import Document, digest
from workbench.stores.identity import read_entries, unmounted
from workbench.stores.proposed import ADDING, describe, intents_of


class Outdated(Refusal):
    """What an intent was about has changed or gone since it was proposed."""

    def __init__(self, cause: str) -> None:
        remedy = "Reject it, or make the change by hand"
        super().__init__(f"The proposal no longer applies: {cause}", remedy)
        self.why = cause


def describe_intents(entry: Entry) -> list[str]:
    return [describe(intent) for intent in intents_of(entry)]


def with_targets_seen(stage: Stage, intent: Intent) -> Intent:
    """To be filed, so that accepting it can tell whether a target has changed meanwhile."""
    return intent.model_copy(update={"seen": tuple(seen for _, seen in _targets(stage, intent))})


def stage_intents(
    stage: Stage, entry: Entry, text: str | None = None, only: Sequence[int] = ()
) -> str:
    """Gives where it went. `only` counts from 1, and `text` rewords a single intent."""
    intents = intents_of(entry)
    if only:
        chosen_parts(entry, tuple(only))
        intents = [intents[number - 1] for number in sorted(set(only))]
    # An editor that was opened on the proposal's text and left alone rewords nothing.
    if text and text.strip() != entry.text.strip():
        if len(intents) > 1:
            raise Refusal("One wording can't stand for several changes", "Choose one with --only")
        intents = [intents[0].model_copy(update={"text": wording(text)})]
    stage.warnings += [
        f"{name} has changed since this was proposed, so it was planned again"
        for intent in intents
        if intent.seen
        for name, version in _targets(stage, intent)
        if version not in intent.seen
    ]
    went = [stage_intent(stage, intent, entry) for intent in intents]
    # What it adds is of course much like the proposal itself.
    stage.warnings[:] = [w for w in stage.warnings if f"duplicate of {entry.ref}:" not in w]
    return ", ".join(dict.fromkeys(went))


def stage_intent(stage: Stage, intent: Intent, proposal: Entry | None = None) -> str:
    """Plan one operation, and give the ref or path that it touches."""
    if intent.op.startswith("skill_"):
        from workbench.actions.skills.intents import stage_skill_intent

        return stage_skill_intent(stage, intent, _hermes_home(proposal))
    if intent.op.startswith("profile_"):
        return _change_profile(stage, intent, proposal)
    cited = next((e for e in (proposal.evidence if proposal else ()) if e.session), Evidence(""))
    if intent.op == "add":
        evidence = (cited,) if cited.session else ()
        return _add(stage, intent, evidence)
    entry = _subject(stage, intent.ref)
    task = intent.task or cited.session
    testimony = cited._replace(note=intent.text, supports=intent.op == "confirm", task=task)
    match intent.op:
        case "edit" if normalised(intent.old) not in normalised(entry.text):
            raise Outdated(f"{entry.ref} has been reworded since")
        case "edit":
            return stage_edit(stage, entry, intent.text).ref
        case "demote" if entry.kind == "hypothesis":
            raise Outdated(f"{entry.ref} is a hypothesis already")
        case "demote":
            task = task or stage.desk.default_task()
            note = one_line(intent.text)
            return stage_demote(stage, entry, Evidence(note, False, task, today()))
        case "archive":
            stage_archive(stage, entry, one_line(intent.text))
        case "merge":
            others = [_subject(stage, ref) for ref in intent.refs]
            stage_merge(stage, others, entry, intent.text or None)
        case _:
            stage_evidence(stage, entry, testimony)
    return entry.ref


def _targets(stage: Stage, intent: Intent) -> Iterator[tuple[str, str]]:
    """The name and version of each. Planning reports one that is gone."""
    if intent.op in (*ADDING, "skill_create"):
        return
    for ref in (intent.name if intent.op.startswith("skill_") else intent.ref, *intent.refs):
        with suppress(Refusal):
            name, content = _target(stage, intent, ref)
            yield name, digest(content)[:12]


def _target(stage: Stage, intent: Intent, ref: str) -> tuple[str, str]:
    if intent.op.startswith("skill_"):
        from workbench.actions.skills.lookup import path_within, staged_skill

        skill = staged_skill(stage, ref)
        path = path_within(stage.desk, skill, intent.file) if intent.file else skill.path
        return path, stage.staged.read(path) or ""
    if intent.op.startswith("profile_"):
        place, entries = _profile(stage, intent, None)
        entry = _only_match(entries, intent.old, place.local)
    else:
        entry = _subject(stage, ref)
    # Not its raw lines, which also change with each confirmation.
    content = f"{entry.kind}\n{entry.title}\n{entry.text}"
    return f"{entry.ref} (now '{one_line(entry.text or entry.title, 60)}')", content


def _add(stage: Stage, intent: Intent, evidence: Sequence[Evidence]) -> str:
    draft = Draft(intent.kind, intent.text, intent.category, intent.tags)
    ref = stage_add(stage, draft, domain=intent.domain)
    # Cited in the private log alone: in the draft, a store could write the quotation into git.
    for cited in evidence:
        stage.cite(ref, cited)
    return ref


def _subject(stage: Stage, ref: str) -> Entry:
    try:
        entry = live(stage.desk.find(ref))
    except Refusal as refusal:
        raise Outdated(refusal.cause) from None
    return stage.reread(entry) if entry.path in stage.staged.edits else entry


def _change_profile(stage: Stage, intent: Intent, proposal: Entry | None) -> str:
    place, entries = _profile(stage, intent, proposal)
    name = os.path.basename(place.local)
    # In a batch only the size at the end matters.
    stage.warnings[:] = [w for w in stage.warnings if not w.startswith(f"{name} is over")]
    if intent.op != "profile_add":
        _replace_or_remove(stage, _only_match(entries, intent.old, name), intent)
    elif any(normalised(entry.text) == normalised(intent.text) for entry in entries):
        stage.warnings.append(f"{name} already says this")
    else:
        stage.refs.append(stage.add(place, Draft(intent.kind, wording(intent.text))))
        stage.warnings += hazards(intent.text)
    return place.path


def _profile(stage: Stage, intent: Intent, proposal: Entry | None) -> tuple[Place, Sequence[Entry]]:
    place = _profile_place(stage, "memory" if intent.kind == "memory" else "profile", proposal)
    text = stage.files(place.mount).read(place.local) or ""
    document = Document(place.local, text, stage.desk.settings)
    return place, read_entries(profile.STORE, document, place.mount).entries


def _profile_place(stage: Stage, kind: Kind, proposal: Entry | None) -> Place:
    if not (home := _hermes_home(proposal)):
        return stage.desk.site.profile(kind)
    name = "MEMORY.md" if kind == "memory" else "USER.md"
    return Place("profile", f"memories/{name}", home)


def _hermes_home(proposal: Entry | None) -> Mount | None:
    """Hermes's pending writes are for its own files, whichever USER.md the editor opens."""
    return mount_of(proposal) if proposal and proposal.store == "pending" else None


def _only_match(entries: Sequence[Entry], old: str, name: str) -> Entry:
    found = [entry for entry in entries if old.strip() and old.strip() in entry.text]
    if not found:
        raise Outdated(f"no entry of {name} says '{one_line(old, 60)}'")
    if len({entry.text for entry in found}) > 1:
        raise Outdated(f"{named(found)} of {name} say '{one_line(old, 60)}'")
    return found[0]


def _replace_or_remove(stage: Stage, entry: Entry, intent: Intent) -> None:
    indexed = stage.desk.index.get(entry.ref)
    if indexed is None or indexed.raw != entry.raw:
        # An earlier step of this plan wrote it, so it has no history to keep.
        store, mount = store_of(entry), mount_of(entry)
        files, own = stage.files(mount), unmounted(entry)
        is_removal = intent.op == "profile_remove"
        stage.take(
            store.take_out(files, own) if is_removal else store.edit(files, own, intent.text), mount
        )
    elif intent.op == "profile_remove":
        stage_archive(stage, entry, "removed as proposed")
    else:
        stage_edit(stage, entry, intent.text)
