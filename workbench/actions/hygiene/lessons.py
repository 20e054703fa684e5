"""Lessons that were learned more than once, independently."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.actions.handover import statement
from workbench.actions.hygiene.twins import Twin
from workbench.model.entry import Entry

# Where the entries don't name their sessions, each day counts as one, and it takes more of them.
_NAMED_SESSIONS, _DAYS = 2, 3
_SESSION_FIELDS = ("session", "session id", "session_id", "sessionid")


class Lesson(NamedTuple):
    text: str
    entries: Sequence[Entry]
    sessions: int


def recurring_lessons(twins: Sequence[Twin]) -> list[Lesson]:
    """The most often learned first. Copies from one session count once."""
    disputed = {e.ref for t in twins if t.relation == "contradicts" for e in (t.entry, t.other)}
    repeats = {twin.entry.ref: twin for twin in twins if twin.relation == "repeats"}
    groups: dict[str, list[Entry]] = {}
    # A chain of look-alikes drifts, so it is followed only from a copy to what that resembles.
    for entry, other, _, detail in repeats.values():
        if detail.startswith("word for word") and other.ref in repeats:
            other = repeats[other.ref].other
        groups.setdefault(other.ref, [other]).append(entry)
    lessons = []
    for group in groups.values():
        if any(e.kind != "learning" or e.pinned or e.doubted or e.ref in disputed for e in group):
            continue
        named = {session for entry in group for session in _sessions(entry)}
        days = {entry.created[:10] for entry in group if entry.created and not _sessions(entry)}
        if len(named) >= _NAMED_SESSIONS or len(named) + len(days) >= _DAYS:
            lessons.append(Lesson(statement(group[0]), group, len(named) + len(days)))
    return sorted(lessons, key=lambda lesson: -lesson.sessions)


def _sessions(entry: Entry) -> list[str]:
    named = [value for label, value in entry.fields if label.casefold() in _SESSION_FIELDS]
    return named or [item.session for item in entry.evidence if item.session][:1]
