"""Pin, snooze and tag: what a person notes about an entry without changing what it says."""

from collections.abc import Sequence
from datetime import date, timedelta

from workbench.actions.desk import Desk
from workbench.actions.stage import Stage, in_file_order, live, named, store_of
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.model.text import split_tags

_LONGEST_SNOOZE = 3650


def pin(desk: Desk, entries: Sequence[Entry], pinned: bool = True) -> Plan:
    stage, entries = Stage(desk), in_file_order(entries)
    for entry in entries:
        before = len(stage.edits)
        changed = stage.change(entry, store_of(entry).pin, pinned)
        stage.decide("pin" if pinned else "unpin", changed, native=len(stage.edits) > before)
    return stage.plan(f"{'Pinned' if pinned else 'Unpinned'} {named(entries)}")


def snooze(desk: Desk, entries: Sequence[Entry], days: int | None = None) -> Plan:
    days = desk.settings.snooze_days if days is None else days
    if not 1 <= days <= _LONGEST_SNOOZE:
        raise Refusal(f"Can't snooze for {days} days", f"Give 1 to {_LONGEST_SNOOZE}")
    stage, entries = Stage(desk), in_file_order(entries)
    until = (date.today() + timedelta(days)).isoformat()
    for entry in entries:
        stage.decide("snooze", live(entry), until=until)
    return stage.plan(f"Snoozed {named(entries)} until {until}")


def tag(desk: Desk, entries: Sequence[Entry], tags: Sequence[str], keep: bool = False) -> Plan:
    """Set the tags, or with `keep` add to them."""
    stage, entries = Stage(desk), in_file_order(entries)
    for entry in entries:
        wanted = list(dict.fromkeys([*(entry.tags if keep else ()), *split_tags(*tags)]))
        before = len(stage.edits)
        changed = stage.change(entry, store_of(entry).retag, wanted)
        if len(stage.edits) > before:
            stage.decide("retag", changed)
        else:
            stage.decide("tag", changed, tags=wanted)
    return stage.plan(f"Tagged {named(entries)}")
