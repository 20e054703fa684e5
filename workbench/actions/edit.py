"""Reword an entry, or merge several into one."""

from collections.abc import Sequence

from workbench.actions.capture import cautions, wording
from workbench.actions.desk import Desk
from workbench.actions.stage import Stage, in_file_order, live, named, store_of
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.stores.proposals import is_team_pattern


def editable(entry: Entry) -> str:
    """The text that `edit` replaces. Of a team candidate, that is only its proposed rule."""
    return (entry.wording or entry.title) if is_team_pattern(entry) else entry.text


def edit(desk: Desk, entry: Entry, text: str) -> Plan:
    stage = Stage(desk)
    stage_edit(stage, entry, text)
    return stage.plan(f"Edited {named([entry])}")


def stage_edit(stage: Stage, entry: Entry, text: str) -> Entry:
    if (text := wording(text)) == editable(entry).strip():
        stage.refs.append(entry.ref)
        return entry
    changed = stage.change(entry, store_of(entry).edit, text)
    stage.decide("edit", changed)
    stage.warnings += cautions(text, entry.mount if entry.kind != "skill" else "")
    return changed


def merge(desk: Desk, entries: Sequence[Entry], into: Entry, text: str | None = None) -> Plan:
    """Keep `into`, optionally reworded, and retire the others as superseded by it."""
    stage = Stage(desk)
    others = stage_merge(stage, entries, into, text)
    return stage.plan(f"Merged {named(others)} into {named([into])}")


def stage_merge(
    stage: Stage, entries: Sequence[Entry], into: Entry, text: str | None = None
) -> list[Entry]:
    others = [live(entry) for entry in in_file_order(entries) if entry.ref != live(into).ref]
    if not others:
        raise Refusal("An entry can't be merged into itself", "Choose a second one")
    for entry in others:
        if (entry.kind == "skill", bool(entry.route)) != (into.kind == "skill", bool(into.route)):
            cause = f"{named([entry])} and {named([into])} are too different to merge"
            raise Refusal(cause, "Skills merge with skills, and team candidates with each other")
    if into.kind == "skill":
        from workbench.actions.skills.merging import stage_skill_merge

        stage_skill_merge(stage, others, into, text)
        return others
    if into.route:
        from workbench.actions.team.regroup import stage_candidate_merge

        reworded = into if text is None else stage.reread(stage_edit(stage, into, text))
        stage_candidate_merge(stage, others, reworded)
        return others
    kept = into if text is None else stage_edit(stage, into, text)
    stage.decide("merge", kept, supersedes=[entry.ref for entry in others])
    for entry in others:
        stage.decide(
            "supersede", stage.change(entry, store_of(entry).supersede, kept), into=kept.ref
        )
    return others
