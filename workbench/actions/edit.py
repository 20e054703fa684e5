"""Reword an entry, or merge several into one."""

from collections.abc import Callable, Sequence

from workbench.actions.capture import cautions, wording
from workbench.actions.plan_builder import PlanBuilder, in_file_order, live, named, store_of
from workbench.actions.reader import WorkspaceReader
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Edit, Plan, Replace
from workbench.registry import Point
from workbench.stores.base import Document
from workbench.stores.identity import unmounted
from workbench.stores.proposals import is_team_pattern

# Takes the entries to retire, the one to keep, and its new wording if there is one.
_MERGE: Point[Callable[[PlanBuilder, Sequence[Entry], Entry, str | None], None]] = Point("merge")


def editable(entry: Entry) -> str:
    """The text that `edit` replaces. Of a team candidate, that is only its proposed rule."""
    return (entry.wording or entry.title) if is_team_pattern(entry) else entry.own_text


def edit(reader: WorkspaceReader, entry: Entry, text: str) -> Plan:
    builder = PlanBuilder(reader)
    plan_edit(builder, entry, text)
    return builder.plan(f"Edited {named([entry])}")


def plan_edit(builder: PlanBuilder, entry: Entry, text: str) -> Entry:
    if (text := wording(entry.unlabelled(wording(text)))) == editable(entry).strip():
        builder.refs.append(entry.ref)
        return entry
    before = len(builder.edits)
    changed = builder.change(entry, store_of(entry).edit, text)
    builder.decide("edit", changed, becomes=_new_title(entry, builder.edits[before:]))
    builder.warnings += cautions(text, entry.mount if entry.kind != "skill" else "")
    return changed


def _new_title(entry: Entry, edits: Sequence[Edit]) -> str | None:
    """After a merge, titles tell apart the entries that two branches gave the same id."""
    written = (e.new if isinstance(e, Replace) else getattr(e, "text", "") for e in edits)
    document = Document(unmounted(entry).path, next(written, ""))
    return next((found.own_title for found in store_of(entry).parse(document).entries), None)


def merge(
    reader: WorkspaceReader, entries: Sequence[Entry], into: Entry, text: str | None = None
) -> Plan:
    """Keep `into`, optionally reworded, and retire the others as superseded by it."""
    builder = PlanBuilder(reader)
    others = plan_merge(builder, entries, into, text)
    return builder.plan(f"Merged {named(others)} into {named([into])}")


def plan_merge(
    builder: PlanBuilder, entries: Sequence[Entry], into: Entry, text: str | None = None
) -> list[Entry]:
    others = [live(entry) for entry in in_file_order(entries) if entry.ref != live(into).ref]
    if not others:
        raise Refusal("An entry can't be merged into itself", "Choose a second one")
    for entry in others:
        if (entry.kind == "skill", bool(entry.route)) != (into.kind == "skill", bool(into.route)):
            cause = f"{named([entry])} and {named([into])} are too different to merge"
            raise Refusal(cause, "Skills merge with skills, and team candidates with each other")
    if into.kind == "skill" or into.route:
        merge_into = _MERGE.one("skill" if into.kind == "skill" else "candidate")
        with builder.carrying(*others):
            merge_into(builder, others, into, text)
        return others
    with builder.carrying(*others):
        kept = into if text is None else plan_edit(builder, into, text)
    builder.decide("merge", kept, supersedes=[entry.ref for entry in others])
    for entry in others:
        builder.decide(
            "supersede", builder.change(entry, store_of(entry).supersede, kept), into=kept.ref
        )
    return others
