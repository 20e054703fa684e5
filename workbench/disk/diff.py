"""What a plan, an undo or a redo would do to the files, as a unified diff."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import unified_diff
from itertools import islice

from workbench.disk.config import connections_file
from workbench.disk.conflicts import refuse_conflict, refuse_markers
from workbench.disk.journal import Record
from workbench.disk.lines import COMPARE_UP_TO, Lines
from workbench.disk.overlay import FileOverlay
from workbench.disk.paths import WorkspacePaths
from workbench.disk.writer import reversed_moves
from workbench.model.plan import Move, Plan
from workbench.text.format_marks import check_format


def plan_diff(paths: WorkspacePaths, plan: Plan) -> str:
    overlay = FileOverlay(paths.approving([*plan.approvals, *plan.named]), plan.edits)
    for path in overlay.edits:
        file = overlay.paths.writable(path)
        for edit in overlay.edits[path]:
            refuse_markers(file, edit)
        if (after := overlay.lines(path)).changes:
            check_format(before := overlay.original(path).render(), path)
            refuse_conflict(file, path, before, after.render)
    # What the workbench notes for itself matters least to the reader: a private proposal that is
    # filed away shows only if nothing else happens, and an approval comes last.
    filed_away = {move.path for move in overlay.moves if move.path.startswith(paths.private.base)}
    if filed_away >= {*overlay.edits, *(move.path for move in overlay.moves)}:
        filed_away.clear()
    edited = [path for path in overlay.edits if path not in filed_away]
    edited.sort(key=lambda path: path == connections_file(paths.folders))
    pairs = ((overlay.original(path), overlay.lines(path)) for path in edited)
    return _diff(pairs, [move for move in overlay.moves if move.path not in filed_away])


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
    lines += [f"rename from {move.path}\nrename to {move.to}" for move in moves]
    return "".join(line + "\n" for line in lines)


def _file_diff(before: Lines, after: Lines) -> Iterator[str]:
    yield f"--- {before.path if before.exists else '/dev/null'}"
    yield f"+++ {after.path if after.exists else '/dev/null'}"
    if max(len(before.lines), len(after.lines)) <= COMPARE_UP_TO:
        hunks = unified_diff(_texts(before.lines), _texts(after.lines), n=2, lineterm="")
        yield from islice(hunks, 2, None)
        return
    for change in after.changes:
        yield f"@@ -{change.at + 1},{len(change.old)} +{change.at + 1},{len(change.new)} @@"
        yield from ("-" + text for text in _texts(change.old))
        yield from ("+" + text for text in _texts(change.new))


def _texts(lines: Iterable[bytes]) -> list[str]:
    return [line.rstrip(b"\r\n").decode(errors="replace") for line in lines]
