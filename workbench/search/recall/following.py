"""Bring the kept copy up to date with the transcripts."""

import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import NamedTuple

from workbench.disk.keeper import Keeper
from workbench.disk.transcripts import is_database, read_on
from workbench.model.errors import BadFile
from workbench.search.changes import signature

# Work that says now and then how much of it is done, and how much there is.
Steps = Generator[tuple[int, int], None, None]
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


def follow(keeper: Keeper, backlog: Backlog) -> Steps:
    """After each commit, how many bytes of the changed files are done, and how many there are."""
    sizes = dict.fromkeys(backlog.changed, 0)
    for file in sizes:
        with suppress(OSError):
            sizes[file] = os.path.getsize(file)
    keeper.unmark(backlog.gone)
    done, total, waiting = 0, sum(sizes.values()), 0
    for file, now in backlog.changed.items():
        for count, offset in _follow_file(keeper, file, now):
            if (waiting := waiting + count) >= _MESSAGES_A_COMMIT:
                keeper.commit()
                waiting = 0
                yield done + min(offset, sizes[file]), total
        done += sizes[file]
    keeper.commit()
    yield total, total


def _follow_file(keeper: Keeper, file: str, now: int) -> Iterator[tuple[int, int]]:
    start, earlier = keeper.source(file)
    bookmark, problems = start, earlier
    try:
        for reading, after in read_on(file, start):
            problems = [p for p in problems if p.line <= reading.first_line] + reading.problems
            keeper.describe(reading.sessions)
            keeper.add(reading.state.get("agent", ""), reading.messages)
            keeper.mark(file, _UNSETTLED, bookmark := after, problems)
            yield len(reading.messages), reading.offset
    except BadFile as bad:
        problems, now = [bad.problem], _UNSETTLED
    keeper.mark(file, now, bookmark, problems)
