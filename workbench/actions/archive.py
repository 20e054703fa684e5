"""Archive, reject and restore."""

from collections.abc import Sequence

from workbench.actions.desk import Desk
from workbench.actions.stage import Stage, in_file_order, named, store_of
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.model.text import one_line


def archive(desk: Desk, entries: Sequence[Entry], reason: str = "") -> Plan:
    stage, entries = Stage(desk), in_file_order(entries)
    waiting = [entry for entry in entries if not entry.archived]
    if not waiting:
        raise Refusal(f"{named(entries)}: already archived", "'restore' brings an entry back")
    for entry in waiting:
        stage_archive(stage, entry, one_line(reason))
    return stage.plan(f"Archived {named(waiting)}")


def stage_archive(stage: Stage, entry: Entry, reason: str, verb: str = "archive") -> None:
    store = store_of(entry)
    stage.decide(verb, stage.change(entry, store.archive, reason), reason=reason)
    stage.follow_up += store.follow_up(entry)


def reject(desk: Desk, entries: Sequence[Entry], reason: str) -> Plan:
    stage, entries = Stage(desk), in_file_order(entries)
    for entry in entries:
        stage_reject(stage, entry, reason)
    return stage.plan(f"Rejected {named(entries)}")


def stage_reject(stage: Stage, entry: Entry, reason: str) -> None:
    if not reason.strip():
        raise Refusal(
            "A rejection needs a reason", "It is shown when the same thing comes up again"
        )
    if entry.archived:
        raise Refusal(f"{named([entry])}: already archived", "Restore it first")
    stage_archive(stage, entry, one_line(reason), "reject")


def restore(desk: Desk, entries: Sequence[Entry]) -> Plan:
    """Bring back what is archived, snoozed, superseded or promoted."""
    stage, entries = Stage(desk), in_file_order(entries)
    away = [e for e in entries if e.status in ("archived", "snoozed", "superseded", "promoted")]
    if not away:
        raise Refusal(f"{named(entries)}: not archived", "There is nothing to restore")
    for entry in away:
        back = stage.change(entry, store_of(entry).restore) if entry.archived else entry
        stage.decide("restore", back, was=entry.status)
    return stage.plan(f"Restored {named(away)}")
