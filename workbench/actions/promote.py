"""Promote: move what was learned to where it has more effect."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.actions.capture import (
    BY_DECISION,
    cautions,
    closest_instructions,
    default_domain,
    home_mount,
    place_for,
    wording,
)
from workbench.actions.intents import plan_intent, plan_intents
from workbench.actions.plan_builder import PlanBuilder, in_file_order, live, named, store_of
from workbench.actions.reader import WorkspaceReader
from workbench.actions.wording import chosen_parts, default_wording
from workbench.clients import INSTRUCTION_FILES
from workbench.disk.folders import within
from workbench.model.categories import is_category
from workbench.model.entry import DOMAIN_KINDS, KINDS, ROUTES, Draft, Entry, Kind
from workbench.model.errors import Refusal, Unworded
from workbench.model.intent import Intent
from workbench.model.plan import Plan
from workbench.model.source import Place, Source
from workbench.registry import Point
from workbench.stores.catalog import FORMATS
from workbench.stores.domain import file_for
from workbench.stores.proposals import WRITTEN_DOWN, needs_wording, sections
from workbench.text.globs import fits
from workbench.text.safety import hazards
from workbench.text.strings import slug

# A target besides the kinds, the routes and a file's path: a proposal's own operations.
AS_PROPOSED = "as proposed"
_KIND_TARGETS = tuple(kind for kind in KINDS if kind not in ("proposal", "instruction"))
# A target that a feature writes. Takes the entry and its wording, and gives where it went.
_WRITE: Point[Callable[[PlanBuilder, Entry, str], str]] = Point("promote")
# Takes a text, a file or "", a heading and globs. Writes an instruction, and gives its file.
_ADD_INSTRUCTION: Point[Callable[[PlanBuilder, str, str, str, Sequence[str]], str]] = Point(
    "add instruction"
)
# Takes a file and a text. Gives the heading that suits the text, or "", and all the headings.
_SECTIONS: Point[Callable[[WorkspaceReader, str, str], tuple[str, list[str]]]] = Point("sections")

# Stores of one file with many entries, which know how to take one more.
_LISTS = ("jsonl", "maestro", "rules", "improvement", "profile")
_LEARNINGS = ("jsonl", "maestro", "improvement", "lessons")


class Promotion(NamedTuple):
    """The person's choices. What is left out takes its default."""

    to: str | None = None
    domain: str | None = None
    text: str | None = None
    # The parts to accept, counted from 1: see `wording.parts`.
    only: tuple[int, ...] = ()
    # Allows a rule that was not earned.
    force: bool = False
    # In an instruction file: the heading to go under, and the globs of a rule for some files only.
    section: str = ""
    paths: tuple[str, ...] = ()


def default_target(entry: Entry) -> str | None:
    match entry.kind:
        case "proposal" if entry.intents:
            return AS_PROPOSED
        case "proposal":
            return entry.route or entry.target or "hypothesis"
        case "learning" | "fact" | "antipattern":
            return "hypothesis"
        case "hypothesis":
            return "rule"
        case "rule" if entry.store == "rules" and not entry.mount:
            return "workspace"
    return None


def is_unworded(entry: Entry) -> bool:
    """Whether promoting it takes the person's own text."""
    return needs_wording(entry)


def targets(entry: Entry) -> list[str]:
    """What to offer for `entry`, the default first. Any file's path will do as well."""
    routes = ROUTES if entry.route else ()
    offered = [default_target(entry), *routes, *(k for k in _KIND_TARGETS if k != entry.kind)]
    return list(dict.fromkeys(filter(None, offered)))


def promote(
    reader: WorkspaceReader, entries: Sequence[Entry], how: Promotion = Promotion()
) -> Plan:
    builder, entries = PlanBuilder(reader), in_file_order(entries)
    went = list(dict.fromkeys(plan_promote(builder, entry, how) for entry in entries))
    return builder.plan(
        f"Promoted {named(entries)} to {went[0] if len(went) == 1 else 'their targets'}"
    )


def plan_promote(builder: PlanBuilder, entry: Entry, how: Promotion) -> str:
    """Gives where it went: a ref, or a file's path."""
    target = how.to or ("" if how.paths else default_target(live(entry)))
    if live(entry).status == "promoted":
        _check_repeat(builder, entry, target, how)
    if target is None:
        article = "An" if entry.kind == "instruction" else "A"
        remedy = f"Name one with --to: {', '.join(targets(entry))}, or a file"
        raise Refusal(
            f"{article} {entry.kind} has no next step of its own",
            remedy,
        )
    if target == AS_PROPOSED and entry.intents:
        return _settle(
            builder, entry, plan_intents(builder, entry, how.text, how.only, plan_accept)
        )
    if is_unworded(entry) and not (how.text or how.only):
        is_covered = WRITTEN_DOWN.casefold() in sections(entry.raw)
        state = "is written down already" if is_covered else "needs wording"
        remedy = "Give the rule with 'workbench promote --text', or edit the proposal first"
        raise Unworded(f"{named([entry])} {state}", remedy)
    target, domain = as_kind(builder.reader, target)
    how = how._replace(domain=domain or how.domain)
    if (how.section or how.paths) and target in (*_KIND_TARGETS, *ROUTES):
        raise Refusal(f"A {target} has no section or paths", "Name an instruction file with --to")
    usual = default_wording(entry, target or "rule.md")
    texts = chosen_parts(entry, how.only) if how.only else [usual]
    texts = [
        wording(store_of(entry).for_export(entry, t)) for t in ([how.text] if how.text else texts)
    ]
    builder.warnings += hazards("\n".join(texts))
    with builder.carrying(entry):
        went = [_write(builder, entry, target, text, how) for text in texts]
    moves = entry.kind in DOMAIN_KINDS and target in (*DOMAIN_KINDS, *ROUTES) and not how.only
    if not moves:
        return _settle(builder, entry, ", ".join(dict.fromkeys(went)), target)
    builder.change(entry, store_of(entry).take_out)
    builder.decide("promote", builder.alias(entry, builder.refs[-1]), to=went[0], moved=True)
    return went[0]


def plan_accept(builder: PlanBuilder, proposal: Entry) -> str:
    """What confirming a proposal does."""
    says_where = proposal.intents or proposal.route
    went = plan_promote(builder, live(proposal), Promotion(to=None if says_where else "learning"))
    return f"accepted as a rule in {went}" if proposal.route else "accepted"


def tried(
    reader: WorkspaceReader, intents: Sequence[Intent], agent: str | None = None
) -> PlanBuilder:
    """The intents, planned with a builder that is thrown away. Raises what accepting them would."""
    builder = PlanBuilder(reader, agent)
    for intent in intents:
        plan_intent(builder, intent, None, plan_accept)
    return builder


def _check_repeat(builder: PlanBuilder, entry: Entry, target: str | None, how: Promotion) -> None:
    """A second target is a choice. The same command again would only write a twin."""
    said, reader = f"{named([entry])} was already promoted to {entry.promoted_to}", builder.reader
    if entry.promoted_to and not (how.force or how.text or how.only):
        successor = reader.index.get(reader.ledger.current(entry.promoted_to))
        last = [d.data.get("target") for d in reader.history_of(entry) if d.verb == "promote"][-1:]
        stands = successor and not successor.archived and how.domain in (None, successor.domain)
        if stands and last == [target]:
            raise Refusal(said, "Name another target with --to, or repeat it with --force")
    builder.warnings.append(said)


def _settle(builder: PlanBuilder, entry: Entry, destination: str, target: str = "") -> str:
    store = store_of(entry)
    marked = builder.change(entry, store.mark_promoted, destination)
    builder.decide("promote", marked, to=destination, target=target)
    builder.follow_up += store.follow_up(entry)
    return destination


def _write(builder: PlanBuilder, entry: Entry, target: str, text: str, how: Promotion) -> str:
    """Add the new entry, with its ref last in `builder.refs` if it has one, and say where it is."""
    if write := _WRITE.first(target):
        return write(builder, entry, text)
    if target not in _KIND_TARGETS:
        if how.section or how.paths:
            builder.warnings += closest_instructions(builder.reader, text, entry)
            return plan_instruction(builder, text, target, how.section, how.paths)
        place = _file_place(builder, entry, target)
        builder.warnings += _advice(builder, place.path, text, entry)
        builder.add(place, Draft("learning", text, tags=entry.tags, origin=entry))
        return place.path
    reader, kind = builder.reader, _KIND_TARGETS[_KIND_TARGETS.index(target)]
    if kind == entry.kind:
        raise Refusal(f"{named([entry])} is already a {kind}", "Choose another target")
    domain = (
        (how.domain or default_domain(reader, entry, builder.sources))
        if kind in DOMAIN_KINDS
        else None
    )
    place = place_for(builder, kind, home_mount(reader, entry), domain)
    builder.warnings += cautions(text, place.mount.name)
    builder.refs.append(builder.add(place, _draft(builder, entry, kind, text, how.force)))
    return builder.refs[-1]


def _draft(builder: PlanBuilder, entry: Entry, kind: Kind, text: str, force: bool) -> Draft:
    category = entry.category if is_category(entry.category or "") else None
    draft = Draft(kind, text, category, entry.tags, origin=entry)
    if entry.kind in DOMAIN_KINDS:
        history = tuple(item._replace(supports=None) for item in entry.evidence)
        draft = draft._replace(evidence=history, fields=entry.fields)
    if kind != "rule":
        return draft
    goal = entry.confirm_at or builder.reader.settings.confirmations
    if entry.kind == "hypothesis" and (entry.confirmed or 0) >= goal:
        return draft._replace(confirmed=entry.confirmed or 0, evidence=entry.evidence)
    if not (force or entry.route):
        has = f"{entry.confirmed or 0} of {goal} confirmations"
        remedy = "Confirm it as a hypothesis first, or adopt it by decision with --force"
        raise Refusal(f"{named([entry])} has {has}", remedy)
    builder.warnings.append(BY_DECISION)
    return draft._replace(by_decision=True)


def plan_instruction(
    builder: PlanBuilder, text: str, file: str, section: str, globs: Sequence[str] = ()
) -> str:
    return _ADD_INSTRUCTION.one()(builder, text, file, section, globs)


def sections_for(reader: WorkspaceReader, file: str, text: str) -> tuple[str, list[str]]:
    """The heading of an instruction file that suits `text`, or "", and all of its headings."""
    return _SECTIONS.one()(reader, file, text)


def _advice(builder: PlanBuilder, path: str, text: str, entry: Entry) -> list[str]:
    """For a text that goes to the end of a file, if that is an instruction file."""
    reader = builder.reader
    file = os.path.realpath(reader.paths.absolute(path))
    stores = {source.store for source in builder.sources if source.file == file}
    is_named = any(fits(path, glob) for glob in INSTRUCTION_FILES)
    if stores != {"instructions"} and (stores or not is_named):
        return []
    heading = sections_for(reader, path, text)[0]
    hint = [f"It goes at the end; the section that suits it best is '{heading}'"] if heading else []
    return [*closest_instructions(reader, text, entry), *hint]


def store_file(
    reader: WorkspaceReader, target: str, sources: Sequence[Source] = ()
) -> Place | None:
    """The place of a file that holds learnings, or would if it existed."""
    paths = reader.paths
    file = os.path.realpath(paths.absolute(os.path.expanduser(target.replace("\0", ""))))
    owners = [s.store for s in sources or paths.discover().sources if s.file == file]
    local = paths.shown(file)
    owners += (known.name for known in FORMATS if any(fits(local, p) for p in known.patterns))
    return paths.place(owners[0], file) if owners and owners[0] in _LEARNINGS else None


def as_kind(reader: WorkspaceReader, target: str) -> tuple[str, str | None]:
    """A path to a domain's file or to the profile means the kind, and domain, that lives there."""
    if target in (*_KIND_TARGETS, *ROUTES):
        return target, None
    path = reader.paths.shown(os.path.expanduser(target))
    if found := re.fullmatch(r"(?:docs/)?knowledge/([^/.]+)(?:/(\w+\.md))?", path):
        for kind in ("hypothesis", "rule", "fact"):
            if found[2] in (None, file_for(kind)):
                return kind, found[1]
    return next(
        (k for k in ("profile", "memory") if reader.paths.profile(k).path == path), target
    ), None


def _file_place(builder: PlanBuilder, entry: Entry, target: str) -> Place:
    paths = builder.reader.paths
    file = paths.absolute(os.path.expanduser(target))
    if target.endswith(("/", os.sep)) or os.path.isdir(file):
        file = os.path.join(file, f"{slug(entry.title) or 'note'}.md")
    elif not re.search(r"[./]", target) and not os.path.exists(file):
        raise Refusal(
            f"Unknown target '{target}'", f"Use {', '.join(targets(entry))}, or a file's path"
        )
    resolved = os.path.realpath(file)
    if any(within(resolved, own) for own in paths.folders) and not within(resolved, paths.root):
        raise Refusal(f"{resolved} is the workbench's own file", "Name another target")
    builder.reach(resolved)
    place = paths.place("lessons", file)
    owners = (source.store for source in builder.sources if source.file == resolved)
    return place._replace(store=next((s for s in owners if s in _LISTS), "lessons"))
