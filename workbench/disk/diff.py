"""What a plan, an undo or a redo would do to the files, as a unified diff."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import unified_diff
from itertools import islice

from workbench.disk.config import connections_file
from workbench.disk.conflicts import refuse_conflict, refuse_markers
from workbench.disk.journal import Record
from workbench.disk.lines import COMPARE_UP_TO, Change, Lines
from workbench.disk.overlay import FileOverlay
from workbench.disk.paths import WorkspacePaths
from workbench.disk.writer import reversed_moves
from workbench.model.plan import Edit, Move, Plan
from workbench.text.format_marks import check_format

_CONTEXT = 2


def plan_diff(paths: WorkspacePaths, plan: Plan) -> str:
    overlay = _writable(paths.approving([*plan.approvals, *plan.named]), plan.edits)
    # What the workbench notes for itself matters least to the reader: a private proposal that is
    # filed away shows only if nothing else happens, and an approval comes last.
    filed_away = {move.path for move in overlay.moves if move.path.startswith(paths.private.base)}
    if filed_away >= {*overlay.edits, *(move.path for move in overlay.moves)}:
        filed_away.clear()
    edited = [path for path in overlay.edits if path not in filed_away]
    edited.sort(key=lambda path: path == connections_file(paths.folders))
    pairs = ((overlay.original(path), overlay.lines(path)) for path in edited)
    return _diff(pairs, [move for move in overlay.moves if move.path not in filed_away])


def step_diffs(paths: WorkspacePaths, steps: Sequence[Sequence[Edit]]) -> Iterator[str]:
    """A diff for each step of one plan, against the files as the steps before it leave them."""
    _writable(paths, [edit for step in steps for edit in step])
    overlay = FileOverlay(paths)
    for step in steps:
        hunks: dict[str, list[str]] = {}
        existed: dict[str, bool] = {}
        for edit in (edit for edit in step if not isinstance(edit, Move)):
            lines = overlay.lines(edit.path)
            existed.setdefault(edit.path, lines.exists)
            done = len(lines.changes)
            lines.apply(edit)
            hunks.setdefault(edit.path, []).extend(_hunks(lines, lines.changes[done:]))
        said = [
            line
            for path, own in hunks.items()
            if own
            for line in (*_names(path, existed[path], overlay.lines(path).exists), *own)
        ]
        yield _joined(said, [edit for edit in step if isinstance(edit, Move)])


def _writable(paths: WorkspacePaths, edits: Iterable[Edit]) -> FileOverlay:
    """Refuses what the writer would."""
    overlay = FileOverlay(paths, edits)
    for path in overlay.edits:
        file = overlay.paths.writable(path)
        for edit in overlay.edits[path]:
            refuse_markers(file, edit)
        if (after := overlay.lines(path)).changes:
            check_format(before := overlay.original(path).render(), path)
            refuse_conflict(file, path, before, after.render)
    return overlay


def reversal_diff(paths: WorkspacePaths, record: Record) -> str:
    overlay = reversal(paths, record)
    pairs = ((overlay.original(path), overlay.lines(path)) for path in overlay.edits)
    return _diff(pairs, overlay.moves)


def reversal(paths: WorkspacePaths, record: Record) -> FileOverlay:
    """The files as they would be with `record` taken back."""
    overlay = FileOverlay(paths.approving(record.named), reversed_moves(record))
    for step in (step.after(record.moves) for step in record.steps):
        overlay.edits.setdefault(step.path, [])
        step.revert(overlay.lines(step.path))
    return overlay


def _diff(pairs: Iterable[tuple[Lines, Lines]], moves: Sequence[Move]) -> str:
    lines = [line for before, after in pairs if after.changes for line in _file_diff(before, after)]
    return _joined(lines, moves)


def _joined(lines: Sequence[str], moves: Sequence[Move]) -> str:
    renames = (f"rename from {move.path}\nrename to {move.to}" for move in moves)
    return "".join(line + "\n" for line in (*lines, *renames))


def _names(path: str, existed: bool, exists: bool) -> tuple[str, str]:
    return f"--- {path if existed else '/dev/null'}", f"+++ {path if exists else '/dev/null'}"


def _hunks(lines: Lines, changes: Sequence[Change]) -> Iterator[str]:
    """Of the latest changes, which run down the file, from a look at the lines near them."""
    if not changes:
        return
    top = max(changes[0].at - _CONTEXT, 0)
    after = lines.lines[top : changes[-1].at + len(changes[-1].new) + _CONTEXT]
    before = list(after)
    for change in reversed(changes):
        before[change.at - top : change.at - top + len(change.new)] = change.old
    for line in _unified(before, after):
        is_header = line.startswith("@@")
        yield re.sub(r"(?<=[-+])\d+", lambda at: str(int(at[0]) + top), line) if is_header else line


def _unified(before: Sequence[bytes], after: Sequence[bytes]) -> Iterator[str]:
    return islice(unified_diff(_texts(before), _texts(after), n=_CONTEXT, lineterm=""), 2, None)


def _file_diff(before: Lines, after: Lines) -> Iterator[str]:
    yield from _names(after.path, before.exists, after.exists)
    if max(len(before.lines), len(after.lines)) <= COMPARE_UP_TO:
        yield from _unified(before.lines, after.lines)
        return
    for change in after.changes:
        yield f"@@ -{change.at + 1},{len(change.old)} +{change.at + 1},{len(change.new)} @@"
        yield from ("-" + text for text in _texts(change.old))
        yield from ("+" + text for text in _texts(change.new))


def _texts(lines: Iterable[bytes]) -> list[str]:
    return [line.rstrip(b"\r\n").decode(errors="replace") for line in lines]
