"""Whether a file has changed since it was indexed, and which of its lines."""

import os
import time
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import BinaryIO, NamedTuple

# Some whole lines of a file: their length in bytes, their number and their checksum.
Block = tuple[int, int, int]
_BLOCK_BYTES = 64 * 1024
# How long a file's times may stand still while it is written, in nanoseconds.
_FINE_TICK, _COARSE_TICK = 50 * 10**6, 2 * 10**9
_SKEW = 3600 * 10**9


class Signature(NamedTuple):
    value: int
    # Written within the clock's last tick, so a further write might leave `value` as it is.
    fresh: bool


def signature(*files: str | None, since: int | None = None) -> Signature:
    """It is fresh if a file was written in the tick before `since`, by default now, or later."""
    now = time.time_ns()
    facts: list[int] = []
    for file in filter(None, files):
        try:
            status = os.stat(file)
            facts += status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
        except OSError:
            facts += 0, 0, 0, 0
    # A time far in the future was set by hand, and says nothing of when.
    latest = max(filter((now + _SKEW).__gt__, facts[::4] + facts[1::4]), default=0)
    tick = _FINE_TICK if latest % 10**9 else _COARSE_TICK
    return Signature(hash(tuple(facts)), latest > (since or now) - tick)


def size_of(file: str) -> int:
    """0 for a file that is gone or can't be reached."""
    try:
        return os.path.getsize(file)
    except OSError:
        return 0


def whole(data: bytes) -> Block:
    return len(data), 0, zlib.crc32(data)


def blocks_of(data: bytes) -> Iterator[Block]:
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK_BYTES) + 1 or len(data)
        lines = data.count(b"\n", start, end) + (data[end - 1] != ord("\n"))
        yield end - start, lines, zlib.crc32(memoryview(data)[start:end])
        start = end


def line_count(blocks: Sequence[Block]) -> int:
    return sum(lines for _, lines, _ in blocks)


class Region(NamedTuple):
    """A file as the blocks it still starts with, the blocks it still ends with, and the rest."""

    before: Sequence[Block]
    data: bytes
    after: Sequence[Block]


def changed_region(stream: BinaryIO, blocks: Sequence[Block], hasty: bool) -> Region:
    """One pass of checksums, which trusts neither the inode nor that growth is an append.

    In haste, a change of size is traced by bisection, which may miss a further edit of equal size.
    """
    starts = [0, *accumulate(length for length, _, _ in blocks)]
    size = stream.seek(0, os.SEEK_END)
    growth = size - starts[-1]

    def is_lost(at: int, shift: int = 0, not_before: int = 0) -> bool:
        length, _, checksum = blocks[at]
        start = starts[at] + shift
        if not not_before <= start <= size - length:
            return True
        stream.seek(max(start - 1, 0))
        starts_a_line = start == 0 or stream.read(1) == b"\n"
        piece = stream.read(length)
        ends_a_line = piece.endswith(b"\n") or start + length == size
        return not (starts_a_line and ends_a_line and zlib.crc32(piece) == checksum)

    def count_until(some: range, test: Callable[[int], bool]) -> int:
        if hasty and growth:
            return bisect_left(some, True, key=test)
        return next((count for count, at in enumerate(some) if test(at)), len(some))

    first = count_until(range(len(blocks)), is_lost)
    backwards = range(first, len(blocks))[::-1]
    last = len(blocks) - count_until(backwards, lambda at: is_lost(at, growth, starts[first]))
    end = starts[last] + growth
    if starts[first] < end and first and blocks[first - 1][0] < _BLOCK_BYTES:
        first -= 1  # Or else every append would leave a block of its own.
    stream.seek(starts[first])
    return Region(blocks[:first], stream.read(end - starts[first]), blocks[last:])


def still_holds(file: str | None, blocks: Sequence[Block]) -> bool:
    """Whether `file` is exactly `blocks`. A missing file is an empty one."""
    if not (file and os.path.isfile(file)):
        return not any(length for length, _, _ in blocks)
    try:
        with open(file, "rb") as stream:
            same = all(zlib.crc32(stream.read(length)) == crc for length, _, crc in blocks)
            return same and not stream.read(1)
    except OSError:
        return False
