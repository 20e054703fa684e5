"""Edit USER.md or MEMORY.md as a whole, without ever overwriting what an agent wrote meanwhile."""

import os
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from workbench.actions.desk import Desk
from workbench.actions.stage import Stage
from workbench.disk.staged import Staged
from workbench.model.entry import Entry, Kind
from workbench.model.errors import Conflict
from workbench.model.plan import Plan, Rewrite
from workbench.model.safety import hazards
from workbench.stores.base import lines_of
from workbench.stores.claude_memory.index import INDEX, LoadMeter, load_meter
from workbench.stores.profile import used

__all__ = ["used"]

_MARKERS = ("<<<<<<< your draft\n", "=======\n", ">>>>>>> the file\n")
# A save that leaves less than this share of a file of some size is flagged.
_SHARP_SHRINK, _SOME_SIZE = 0.5, 100


class Sheet(NamedTuple):
    """The file as it was when it was read."""

    kind: Kind
    path: str
    text: str
    exists: bool
    budget: int

    @property
    def name(self) -> str:
        return os.path.basename(self.path)


class Merged(NamedTuple):
    # Where both changed the same lines, it has both versions between conflict markers.
    text: str
    conflicts: int


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: list[str]
    mine: bool


def read(desk: Desk, kind: Kind, path: str | None = None) -> Sheet:
    path = path or desk.site.profile(kind).path
    text = Staged(desk.site).read(path)
    budget = desk.settings.memory_budget if kind == "memory" else desk.settings.user_budget
    return Sheet(kind, path, text or "", text is not None, budget)


def file_of(entry: Entry) -> str | None:
    """The USER.md or MEMORY.md that holds `entry`, if one does."""
    return entry.path if entry.store == "profile" else None


def as_markdown(text: str) -> str:
    return re.sub(r"(?m)^[ \t]*§[ \t]*$", "", text)


def index_load(desk: Desk, entry: Entry) -> LoadMeter | None:
    """For an entry of Claude Code's memory, how much of its index is loaded."""
    if entry.store != "claude_memory" or entry.archived:
        return None
    return load_meter(Staged(desk.site).read(f"{os.path.dirname(entry.path)}/{INDEX}") or "")


def save(desk: Desk, opened: Sheet, text: str) -> Plan:
    """Write what changed from `opened` to `text` onto the file as it is now."""
    now = read(desk, opened.kind, opened.path)
    merged = merge(opened.text, text, now.text)
    if merged.conflicts:
        cause = f"Someone else has changed the same lines of {now.name}"
        raise Conflict(cause, "Choose between the two versions")
    stage = Stage(desk)
    if merged.text != now.text:
        stage.write(Rewrite(now.path, now.text if now.exists else None, merged.text))
    stage.warnings += warnings(now, merged.text)
    if now.text != opened.text:
        stage.warnings.append(f"Someone else's change to {now.name} was kept")
    return stage.plan(f"Saved {now.name}")


def warnings(sheet: Sheet, text: str) -> list[str]:
    found, size = hazards(text), used(text)
    if size > sheet.budget:
        found.append(f"{sheet.name} is over its budget: {size:,} of {sheet.budget:,} characters")
    if shrinks_sharply(sheet.text, text):
        found.append(f"This shrinks {sheet.name} from {used(sheet.text):,} to {size:,} characters")
    if has_markers(text):
        found.append("The text still holds conflict markers")
    return found


def shrinks_sharply(before: str, after: str) -> bool:
    return used(before) >= _SOME_SIZE and used(after) < used(before) * _SHARP_SHRINK


def has_markers(text: str) -> bool:
    return _MARKERS[0] in text or _MARKERS[2] in text


def merge(base: str, mine: str, theirs: str, prefer: str | None = None) -> Merged:
    """A three-way merge by lines. `prefer`, "mine" or "theirs", settles each conflict."""
    if base in (mine, theirs) or mine == theirs:
        return Merged(theirs if mine == base else mine, 0)
    old = _lines(base)
    hunks = sorted(
        [*_hunks(old, _lines(mine), True), *_hunks(old, _lines(theirs), False)], key=_place
    )
    lines: list[str] = []
    at = conflicts = 0
    for group in _overlapping(hunks):
        start, end = group[0].start, max(hunk.end for hunk in group)
        ours, other = (_applied(old, start, end, group, side) for side in (True, False))
        lines += old[at:start]
        at = end
        if len(group) == 1 or ours == other:
            lines += ours if group[0].mine else other
        elif start == end:
            # Both added lines at one place, as when each appends: nothing is lost by keeping both.
            lines += [*other, *ours]
        elif prefer:
            lines += ours if prefer == "mine" else other
        else:
            lines += [_MARKERS[0], *ours, _MARKERS[1], *other, _MARKERS[2]]
            conflicts += 1
    text = "".join([*lines, *old[at:]])
    return Merged(text if theirs.endswith("\n") else text.removesuffix("\n"), conflicts)


def _lines(text: str) -> list[str]:
    """Each with its line end, so that adding to a file that lacks a final one changes no line."""
    return lines_of(text if text.endswith("\n") or not text else text + "\n")


def _hunks(old: list[str], new: list[str], mine: bool) -> Iterator[_Hunk]:
    for action, start, end, at, stop in SequenceMatcher(None, old, new, False).get_opcodes():
        if action != "equal":
            yield _Hunk(start, end, new[at:stop], mine)


def _place(hunk: _Hunk) -> tuple[int, int]:
    return hunk.start, hunk.end


def _overlapping(hunks: list[_Hunk]) -> Iterator[list[_Hunk]]:
    group: list[_Hunk] = []
    for hunk in hunks:
        touches = group and (
            hunk.start < max(h.end for h in group) or _place(hunk) == _place(group[-1])
        )
        if group and not touches:
            yield group
            group = []
        group.append(hunk)
    if group:
        yield group


def _applied(old: list[str], start: int, end: int, group: list[_Hunk], mine: bool) -> list[str]:
    lines = []
    for hunk in group:
        if hunk.mine == mine:
            lines += [*old[start : hunk.start], *hunk.lines]
            start = hunk.end
    return [*lines, *old[start:end]]
