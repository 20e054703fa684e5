"""Whether a file has changed since it was indexed, and which of its lines."""

import os
import time
import zlib
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

# Some whole lines of a file: their length in bytes, their number and their checksum.
Block = tuple[int, int, int]
_BLOCK_BYTES = 256 * 1024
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


def whole(data: bytes) -> Block:
    return len(data), 0, zlib.crc32(data)


def blocks_of(data: bytes) -> Iterator[Block]:
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK_BYTES) + 1 or len(data)
        lines = data.count(b"\n", start, end) + (data[end - 1] != ord("\n"))
        yield end - start, lines, zlib.crc32(memoryview(data)[start:end])
        start = end


class Region(NamedTuple):
    """A file as the blocks it still starts with, the blocks it still ends with, and the rest."""

    before: Sequence[Block]
    data: bytes
    after: Sequence[Block]


def changed_region(stream: BinaryIO, blocks: Sequence[Block]) -> Region:
    """One pass of checksums, which trusts neither the inode nor that growth is an append."""
    start, end, first, last = 0, stream.seek(0, os.SEEK_END), 0, len(blocks)
    stream.seek(0)
    while first < last:
        length, _, checksum = blocks[first]
        piece = stream.read(length)
        ends_a_line = piece.endswith(b"\n") or start + length == end
        if start + length > end or not ends_a_line or zlib.crc32(piece) != checksum:
            break
        start, first = start + length, first + 1
    while first < last and end - blocks[last - 1][0] >= start:
        length, _, checksum = blocks[last - 1]
        stream.seek(max(end - length - 1, 0))
        starts_a_line = end == length or stream.read(1) == b"\n"
        if not starts_a_line or zlib.crc32(stream.read(length)) != checksum:
            break
        end, last = end - length, last - 1
    if start < end and first and blocks[first - 1][0] < _BLOCK_BYTES:
        # Or else every append would leave a block of its own.
        first -= 1
        start -= blocks[first][0]
    stream.seek(start)
    return Region(blocks[:first], stream.read(end - start), blocks[last:])


def appended_region(stream: BinaryIO, blocks: Sequence[Block]) -> Region | None:
    """The last block and what now follows it, on the guess that nothing before it has changed."""
    length, _, checksum = blocks[-1]
    stream.seek(sum(block[0] for block in blocks[:-1]))
    last = stream.read(length)
    if zlib.crc32(last) != checksum or not last.endswith(b"\n") or not (added := stream.read()):
        return None
    return (
        Region(blocks, added, ())
        if length >= _BLOCK_BYTES
        else Region(blocks[:-1], last + added, ())
    )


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
