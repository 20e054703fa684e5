"""Change several files so that all of it happens or none.

A note says that a change is under way, and a failure or a crash is rolled back from it. A file was
replaced if, and only if, its temporary file is gone, whatever other programs have done to it since.
"""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from workbench.disk.conflicts import refuse_conflict
from workbench.disk.folders import make_private, remove, rename, sync_folders, within, write_private
from workbench.disk.journal import FileChange, Journal, Record
from workbench.disk.lines import Lines
from workbench.disk.locks import clear_if_abandoned, maestro_locks, owners_locks
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import read_text
from workbench.disk.replacement import Overtaken, Replacement
from workbench.model.errors import BadFile, Conflict, Problem, check_version
from workbench.model.plan import Move
from workbench.text.format_marks import HEAD_BYTES, check_format

VERSION = 1


class Swap(NamedTuple):
    step: FileChange
    file: str
    # Empty once the step is known to have been made.
    temporary: str = ""
    # The temporary file holds the way back.
    reverting: bool = False

    def is_in_effect(self) -> bool:
        if not self.step.exists:
            return not os.path.exists(self.file) or not os.path.getsize(self.file)
        return not self.temporary or os.path.exists(self.temporary) == self.reverting


class Pending(NamedTuple):
    """Paths are resolved. Removing the note is what commits the change."""

    journal_size: int
    temporaries: list[str]
    locks: list[str]
    made_folders: list[str]
    swaps: list[Swap]
    moves: list[tuple[str, str]]

    def after_any_move(self, paths: WorkspacePaths) -> "Pending":
        """The checkout may have been moved since the crash."""
        there = set(paths.repository.checkouts().values()) | {paths.root}

        def now(path: str) -> str:
            return path if paths.repository.place_of(path) in there else paths.relocated(path)

        return Pending(
            self.journal_size,
            list(map(now, self.temporaries)),
            list(map(now, self.locks)),
            list(map(now, self.made_folders)),
            [s._replace(file=now(s.file), temporary=now(s.temporary)) for s in self.swaps],
            [(now(source), now(target)) for source, target in self.moves],
        )

    def save(self, paths: WorkspacePaths) -> None:
        swaps = [[swap.step.as_json(), *swap[1:]] for swap in self.swaps]
        saved = {"v": VERSION, **self._asdict(), "swaps": swaps}
        write_private(
            paths.pending_file, json.dumps(saved).encode(), durable=bool(swaps or self.moves)
        )


def roll_back(paths: WorkspacePaths) -> None:
    """Take back the change that is under way, if any. Safe to interrupt and run again."""
    pending = _load_pending(paths.pending_file)
    if pending is None:
        return
    pending = pending.after_any_move(paths)
    Journal(paths.own.state).truncate(pending.journal_size)
    # On a full disk, the way back needs their space. That they exist is all that they still say.
    for temporary in pending.temporaries:
        with suppress(OSError):
            os.truncate(temporary, 0)
    for lock in pending.locks:
        clear_if_abandoned(lock, unreadable_for=0)
    for source, target in reversed(pending.moves):
        if os.path.lexists(target) and not os.path.lexists(source):
            rename(target, source)
    sync_folders(path for move in pending.moves for path in move)
    made = [Swap(swap.step, swap.file) for swap in pending.swaps if swap.is_in_effect()]
    claimed = [swap.file for swap in pending.swaps if not swap.step.existed]
    if pending.swaps:
        pending = pending._replace(swaps=made, moves=[])
        pending.save(paths)
        with owners_locks([swap.file for swap in made], paths.connections.agents):
            while made:
                _revert_last(paths, pending)
    for file in claimed:
        if os.path.exists(file) and not os.path.getsize(file):
            os.unlink(file)
    for temporary in pending.temporaries:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(temporary)
    remove_if_empty(pending.made_folders)
    sync_folders(pending.temporaries)
    _forget(paths)


def _forget(paths: WorkspacePaths) -> None:
    remove(paths.pending_file)
    sync_folders([paths.pending_file])


def remove_if_empty(folders: list[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            os.rmdir(folder)


def _revert_last(paths: WorkspacePaths, pending: Pending) -> None:
    swap = pending.swaps[-1]
    temporary = os.path.join(os.path.dirname(swap.file), f".workbench-{os.urandom(6).hex()}.tmp")
    pending.temporaries.append(temporary)
    pending.swaps[-1] = swap = Swap(swap.step, swap.file)
    pending.save(paths)
    # Putting lines back never conflicts. Lines that someone has since edited are theirs to keep.
    try:
        replacement = Replacement(swap.file, swap.step.path, temporary)
        swap.step.revert(replacement.lines)
        replacement.prepare()
        sync_folders([temporary])
        if replacement.lines.exists:
            pending.swaps[-1] = swap._replace(temporary=temporary, reverting=True)
            pending.save(paths)
        replacement.commit()
        sync_folders([swap.file])
    except Overtaken:
        return
    except Conflict:
        pass
    pending.swaps.pop()


def _load_pending(file: str) -> Pending | None:
    if (text := read_text(file)) is None:
        return None
    try:
        saved = json.loads(text)
        check_version(saved.pop("v"), VERSION, file)
        swaps = [Swap(FileChange.from_json(step), *rest) for step, *rest in saved["swaps"]]
        return Pending(**saved | {"swaps": swaps})
    except (ValueError, TypeError, KeyError, AttributeError):
        cause = "The note of an interrupted change is damaged"
        raise BadFile(
            Problem(file, 1, cause, "Check 'git status', then remove this file")
        ) from None


class Job(NamedTuple):
    path: str
    edit: Callable[[Lines], None]
    # For a file that has to be created.
    mode: int | None = None
    # The line numbers that it expects to change, if that is all that it looks at.
    near: range | None = None


class Transaction:
    """Run it with the workspace's lock held."""

    def __init__(self, paths: WorkspacePaths, jobs: Sequence[Job], moves: Sequence[Move]) -> None:
        self._paths, self._moves = paths, moves
        self._jobs: dict[str, list[Job]] = {}
        for job in jobs:
            self._jobs.setdefault(paths.writable(job.path), []).append(job)
        self._renames = [(self._name(move.path), self._name(move.to)) for move in moves]
        token = os.urandom(4).hex()
        self._temporaries = [
            os.path.join(os.path.dirname(file), f".workbench-{token}-{number}.tmp")
            for number, file in enumerate(self._jobs)
        ]

    def run(self, record: Record, journalled: bool) -> Record:
        paths = self._paths
        self._check_moves()
        targets = [*self._jobs, *(target for _, target in self._renames)]
        folders = sorted({folder for target in targets for folder in _missing_above(target)})
        journal = Journal(paths.own.state)
        pending = Pending(
            journal.size(), self._temporaries, maestro_locks(self._jobs), folders, [], []
        )
        pending.save(paths)
        try:
            for folder in folders:
                is_private = any(
                    within(folder, own) or within(own, folder) for own in paths.folders
                )
                make_private(folder) if is_private else os.makedirs(folder, exist_ok=True)
            with owners_locks(self._jobs, paths.connections.agents):
                replacements = self._prepare()
                # From here on, a temporary file that is missing counts as renamed.
                sync_folders([*folders, *(new.temporary for new in replacements)])
                swaps = [Swap(_file_change(new), new.file, new.temporary) for new in replacements]
                pending._replace(swaps=swaps, moves=self._renames).save(paths)
                record = self._completed(record, [swap.step for swap in swaps], folders)
                if journalled:
                    journal.append(record)
                for replacement in replacements:
                    replacement.commit()
                for source, target in self._renames:
                    rename(source, target)
            renamed = (path for move in self._renames for path in move)
            sync_folders([*(new.file for new in replacements), *renamed])
            _forget(paths)
        except BaseException:
            roll_back(paths)
            raise
        return record

    def _prepare(self) -> list[Replacement]:
        replacements = []
        for (file, jobs), temporary in zip(self._jobs.items(), self._temporaries, strict=True):
            try:
                replacement = _edited(file, temporary, jobs, _span(jobs))
            except Conflict:
                replacement = _edited(file, temporary, jobs, None)
            if replacement.differs:
                replacement.prepare()
                replacements.append(replacement)
        return replacements

    def _completed(self, record: Record, steps: list[FileChange], folders: list[str]) -> Record:
        logs = self._paths.decision_files
        beside_logs = {os.path.join(os.path.dirname(log), ".gitattributes") for log in logs}
        # Undo appends a reversal to a decision log and never takes a line out of it.
        steps = [s for s in steps if self._paths.absolute(s.path) not in {*logs, *beside_logs}]
        paths = [*(step.path for step in steps), *(path for move in self._moves for path in move)]
        record = record._replace(paths=list(dict.fromkeys(paths)))
        if record.by_agent:
            return record._replace(decisions=())
        return record._replace(steps=steps, moves=self._moves, made_folders=folders)

    def _name(self, path: str) -> str:
        """Resolved but for its last part: moving a link moves the link."""
        folder, name = os.path.split(self._paths.absolute(path))
        if not os.path.islink(os.path.join(folder, name)):
            return self._paths.writable(path)
        return os.path.join(self._paths.writable(self._paths.shown(folder)), name)

    def _check_moves(self) -> None:
        taken: set[str] = set()
        for move, (source, target) in zip(self._moves, self._renames, strict=True):
            is_there = os.path.lexists(source) or source in self._jobs
            if not (is_there or any(within(source, other) for other in taken)):
                raise Conflict(f"{move.path} is gone", "Nothing was changed; look at it again")
            if os.path.lexists(target) or target in taken:
                raise Conflict(f"{move.to} already exists", "Nothing was changed; rename it first")
            taken.add(target)


def _span(jobs: list[Job]) -> range | None:
    spans = [job.near for job in jobs if job.near]
    if len(spans) < len(jobs):
        return None
    return range(min(span.start for span in spans), max(span.stop for span in spans))


def _edited(file: str, temporary: str, jobs: list[Job], near: range | None) -> Replacement:
    replacement = Replacement(file, jobs[0].path, temporary, near)
    replacement.mode = replacement.mode or jobs[0].mode
    for job in jobs:
        job.edit(replacement.lines)
    if replacement.differs:
        check_format(replacement.original[:HEAD_BYTES], replacement.path)
        refuse_conflict(file, replacement.path, replacement.original, replacement.result)
    return replacement


def _file_change(new: Replacement) -> FileChange:
    return FileChange(
        new.path, new.lines.changes, new.existed, new.lines.exists, new.lines.bom, new.mode
    )


def _missing_above(path: str) -> list[str]:
    missing = []
    # A missing drive is its own parent.
    while (above := os.path.dirname(path)) != path and not os.path.lexists(above):
        missing.append(path := above)
    return missing
