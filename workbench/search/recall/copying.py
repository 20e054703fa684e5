"""Bring the kept copy up to date with the transcripts."""

import math
import os
from collections.abc import Iterator
from typing import NamedTuple

from workbench.disk.kept_copy.writing import CopyWriter
from workbench.disk.transcripts import is_database, read_on
from workbench.model.errors import BadFile
from workbench.search.changes import signature
from workbench.search.staleness import Progress

# Stands for a signature when the file has to be looked at again.
_UNSETTLED = 0
_MESSAGES_A_COMMIT = 4000


class Backlog(NamedTuple):
    # With the signature that each has now.
    changed: dict[str, int]
    gone: list[str]

    def __bool__(self) -> bool:
        return bool(self.changed or self.gone)


def find_backlog(files: list[str], known: dict[str, int]) -> Backlog:
    changed = {}
    for file in files:
        now = signature(file, f"{file}-wal" if is_database(file) else None)
        if now.fresh or now.value != known.get(file):
            changed[file] = _UNSETTLED if now.fresh else now.value
    return Backlog(changed, list(known.keys() - set(files)))


def copy_backlog(writer: CopyWriter, backlog: Backlog, on_commit: Progress) -> None:
    """`on_commit` is told how many bytes of the changed files are done, and how many there are."""
    writer.drop_bookmarks(backlog.gone)
    sizes = {file: _size(file) for file in backlog.changed}
    done, total, waiting = 0, sum(sizes.values()), 0
    for file in sorted(backlog.changed, key=_originals_first):
        for count, offset in _copy_file(writer, file, backlog.changed[file]):
            waiting += count
            if waiting >= _MESSAGES_A_COMMIT:
                writer.commit()
                waiting = 0
                on_commit(done + min(offset, sizes[file]), total)
        done += sizes[file]
    writer.commit()
    on_commit(total, total)


def _copy_file(writer: CopyWriter, file: str, signature: int) -> Iterator[tuple[int, int]]:
    """After each batch, how many messages it had and how far the file is read."""
    bookmark, problems = writer.bookmark(file)
    batches = read_on(file, bookmark)
    try:
        for reading, bookmark in batches:
            problems = [p for p in problems if p.line <= reading.first_line] + reading.problems
            writer.describe(reading.sessions)
            writer.add(reading.state.get("agent", ""), reading.messages)
            writer.set_bookmark(file, _UNSETTLED, bookmark, problems)
            yield len(reading.messages), reading.offset
    except BadFile as bad:
        problems, signature = [bad.problem], _UNSETTLED
    writer.set_bookmark(file, signature, bookmark, problems)


def _originals_first(file: str) -> tuple[float, str]:
    """History that a resume or a fork repeats stays with the first file that it is met in."""
    name = os.path.basename(file)
    if name.startswith("rollout-"):
        return 0, name  # Codex names a file by when it began.
    if name.startswith("agent-"):
        return math.inf, name  # A subagent may work elsewhere than its session's project.
    try:
        return os.path.getmtime(file), name
    except OSError:
        return 0, name


def _size(file: str) -> int:
    try:
        return os.path.getsize(file)
    except OSError:
        return 0
