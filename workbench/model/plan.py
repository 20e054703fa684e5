"""A change as data: shown as a diff, applied by one writer, and undone.

Edits work on whole lines and know only "\\n". The writer keeps each file's own line ends and
byte-order mark. A path is relative to the workspace, or absolute. `line` is a hint: text that has
moved since is still found.
"""

from typing import NamedTuple

from workbench.model.decision import Decision


class Replace(NamedTuple):
    """Swap one entry's lines. An empty `new` removes them, with the blank line they leave spare."""

    path: str
    old: str
    new: str
    line: int = 1


class Insert(NamedTuple):
    """Put lines below the lines `after`, which start at `line`."""

    path: str
    after: str
    text: str
    line: int = 1


class Append(NamedTuple):
    """Add lines at the end. A missing or empty file gets `header` first; `gap` is a blank line."""

    path: str
    text: str
    header: str = ""
    gap: bool = False


class Rewrite(NamedTuple):
    """Turn a whole text into another, touching only the lines that differ. None is no file."""

    path: str
    old: str | None
    new: str | None


class Absent(NamedTuple):
    """A guard: the plan conflicts if someone has written `text`, such as a new id, meanwhile."""

    path: str
    text: str


class Move(NamedTuple):
    """Rename a file or folder. Moves run last, so edits name the path from before the move."""

    path: str
    to: str


TextEdit = Replace | Insert | Append | Rewrite | Absent
Edit = TextEdit | Move


class Plan(NamedTuple):
    # What it does, in the past tense: "Archived 'Prefer tabs'".
    summary: str
    edits: tuple[Edit, ...] = ()
    decisions: tuple[Decision, ...] = ()
    warnings: tuple[str, ...] = ()
    # The entries it leaves behind, as their refs will be.
    refs: tuple[str, ...] = ()
    # (ref, raw) of each entry as it was shown. The plan conflicts if one has changed.
    seen: tuple[tuple[str, str], ...] = ()
    # Resolved paths outside the workspace that the person has yet to approve.
    approvals: tuple[str, ...] = ()
    # Resolved paths outside that the person named for this one change, and its undo.
    named: tuple[str, ...] = ()
    # Commands for the person to run afterwards. The workbench never runs them.
    follow_up: tuple[str, ...] = ()
    # Who made it, if not the person. What an agent writes is in the history but can't be undone.
    agent: str | None = None
    # A vote or a counter: not worth a line in the history.
    bookkeeping: bool = False

    def __bool__(self) -> bool:
        return bool(self.edits or self.decisions)
