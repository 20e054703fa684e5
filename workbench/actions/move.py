"""Move entries: between a project and the personal workspace, or to another section or store."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.actions.capture import closest_instructions, default_domain, home_mount, place_for
from workbench.actions.plan_builder import PlanBuilder, in_file_order, live, named, store_of
from workbench.actions.promote import as_kind, plan_instruction, store_file
from workbench.actions.reader import WorkspaceReader
from workbench.actions.wording import in_full
from workbench.model.categories import is_category
from workbench.model.entry import DOMAIN_KINDS, KINDS, Draft, Entry, Kind
from workbench.model.errors import Refusal
from workbench.model.filters import Filter
from workbench.model.plan import Plan
from workbench.model.source import Place
from workbench.registry import Point
from workbench.text.safety import hazards

# These are handed to an agent only when a prompt calls for them.
ON_PROMPT: tuple[Kind, ...] = ("learning", "fact", "antipattern")


class Destination(NamedTuple):
    """The person's choices. With no place named, an entry changes workspace."""

    # A file, a folder, "skill", or one of `ON_PROMPT`.
    to: str | None = None
    section: str = ""
    # Globs, for a rule that holds only for those files.
    paths: tuple[str, ...] = ()
    copy: bool = False
    # Leave one line that says where it went.
    pointer: bool = False
    # Take everything under each entry's nearest heading.
    whole_section: bool = False
    # The entries are whole sections already, so even a lone one takes its heading along.
    as_sections: bool = False


_OTHER_WORKSPACE = Destination()
# Moves instructions to a section or a file, and says where they went.
_MOVE: Point[Callable[[PlanBuilder, Sequence[Entry], Destination], str]] = Point("move")


def move(
    reader: WorkspaceReader, entries: Sequence[Entry], where: Destination = _OTHER_WORKSPACE
) -> Plan:
    builder, entries = PlanBuilder(reader), [live(entry) for entry in in_file_order(entries)]
    if where.whole_section:
        entries = in_file_order(each for entry in entries for each in section_of(reader, entry))
    if not (where.to or where.section or where.paths):
        went = _change_workspace(builder, entries, where.copy)
    elif where.to and _place_in_store(builder, entries[0], where.to):
        went = _to_store(builder, entries, where.to, where)
    elif all(entry.kind == "instruction" for entry in entries):
        with builder.carrying(*entries):
            went = _MOVE.one()(builder, entries, where)
    else:
        went = _to_instructions(builder, entries, where)
    builder.warnings += hazards("\n".join(map(in_full, entries)))
    return builder.plan(f"{'Copied' if where.copy else 'Moved'} {named(entries)} to {went}")


def section_of(reader: WorkspaceReader, entry: Entry) -> list[Entry]:
    """The entries under its nearest heading."""
    above = entry.section
    found = reader.index.search("", Filter(kinds=(entry.kind,), path=entry.path))
    inside = (each for each in found if each.section[: len(above) or None] == above)
    # Without its copies, the entry asks that only its own file be changed.
    alone = not entry.copies and bool((reader.index.get(entry.ref) or entry).copies)
    return [each._replace(copies=()) if alone else each for each in inside]


def _place_in_store(builder: PlanBuilder, entry: Entry, target: str) -> tuple[Place, Kind] | None:
    """None if `target` is a plain file, an instruction file or a skill."""
    name, domain = as_kind(builder.reader, target)
    if kind := next((kind for kind in ON_PROMPT if kind == name), None):
        domain = (
            (domain or default_domain(builder.reader, entry, builder.sources))
            if kind != "learning"
            else None
        )
        return place_for(builder, kind, home_mount(builder.reader, entry), domain), kind
    if name in KINDS and name != "skill":
        raise Refusal(f"Nothing is moved to '{name}' as it stands", "Promote or demote it instead")
    place = store_file(builder.reader, target, builder.sources)
    return place and (place, "learning")


def _to_store(
    builder: PlanBuilder, entries: Sequence[Entry], target: str, where: Destination
) -> str:
    if where.section or where.paths:
        raise Refusal(f"{target} takes no section or paths", "Name an instruction file")
    went = []
    for entry in map(_carried, entries):
        if found := _place_in_store(builder, entry, target):
            text = store_of(entry).for_export(entry, in_full(entry))
            with builder.carrying(entry):
                ref = builder.add(found[0], as_draft(entry)._replace(kind=found[1], text=text))
            _leave(builder, entry, ref, where.copy)
            went.append(found[0].path)
    return ", ".join(dict.fromkeys(went))


def _to_instructions(builder: PlanBuilder, entries: Sequence[Entry], where: Destination) -> str:
    if where.to == "skill" or not (where.to or where.paths):
        remedy = "Name an instruction file with --to, or promote it"
        raise Refusal("Only an instruction is moved to a section or a skill", remedy)
    for entry in map(_carried, entries):
        text = store_of(entry).for_export(entry, in_full(entry))
        builder.warnings += closest_instructions(builder.reader, text, entry)
        count = len(builder.refs)
        with builder.carrying(entry):
            went = plan_instruction(builder, text, where.to or "", where.section, where.paths)
        _leave(builder, entry, (builder.refs[count:] or [entry.ref])[0], where.copy)
    return went


def _carried(entry: Entry) -> Entry:
    if entry.kind not in ("instruction", "learning", *DOMAIN_KINDS):
        raise Refusal(f"A {entry.kind} can't be moved", "Promote it instead")
    return entry


def _leave(builder: PlanBuilder, entry: Entry, ref: str, is_copy: bool) -> None:
    if is_copy:
        builder.refs.append(ref)
        return
    builder.change(entry, store_of(entry).take_out)
    builder.decide("move", builder.alias(entry, ref), to=ref)


def _change_workspace(builder: PlanBuilder, entries: Sequence[Entry], is_copy: bool) -> str:
    """Personal entries go to this project, and the project's to the personal workspace."""
    reader = builder.reader
    if any(entry.kind == "instruction" for entry in entries):
        raise Refusal("An instruction needs a place to go", "Give --to, --section or --paths")
    if reader.paths.mount == reader.paths.personal:
        raise Refusal(
            "There is no project to move it to", "Open the project and move it from there"
        )
    for entry in entries:
        if entry.kind not in ("learning", *DOMAIN_KINDS):
            raise Refusal(f"A {entry.kind} can't be moved", "Move a learning or a domain's entry")
        mount = reader.paths.mount if entry.personal else reader.paths.personal
        with builder.carrying(entry):
            ref = builder.add(place_for(builder, entry.kind, mount, entry.domain), as_draft(entry))
        if is_copy:
            builder.refs.append(ref)
            continue
        builder.change(entry, store_of(entry).take_out)
        # The side that it leaves remembers the id, so as never to give it out again.
        builder.decide("move", entry)
        moved = builder.alias(entry, ref)._replace(mount=mount.name, base=mount.base)
        builder.refs[-1] = moved.ref
        if entry.pinned:
            # The pin was in the other side's log, which may not be read where it is now.
            builder.decide("pin", moved)
    sides = {"this project" if entry.personal else "the personal workspace" for entry in entries}
    return " and ".join(sorted(sides))


def as_draft(entry: Entry) -> Draft:
    return Draft(
        entry.kind,
        in_full(entry),
        entry.category if is_category(entry.category or "") else None,
        entry.tags,
        entry.source,
        entry.phase or 0,
        str(entry.confidence) if entry.confidence in ("high", "medium", "low") else None,
        entry.confirmed or 0,
        entry.failed or 0,
        entry.evidence,
        entry.fields,
        by_decision=entry.kind == "rule" and not entry.confirmed,
        origin=entry,
    )
