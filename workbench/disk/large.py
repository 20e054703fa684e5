"""Change a few lines of a large file for little more than the cost of copying it."""

import codecs
import mmap
import sys
from contextlib import suppress

from workbench.disk.reading import decode

# Above this many bytes a file is large.
SIZE = 4 * 1024**2
_PIECE = 64 * 1024
# Lines kept on each side of an edit, for an entry that has moved a little.
_MARGIN = 50

Content = bytes | mmap.mmap


def read(file: str, size: int) -> Content:
    """A copy of the file. In huge pages it is four times faster to make than as `bytes`."""
    with open(file, "rb") as stream:
        if sys.platform != "linux":
            return stream.read()
        copy = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
        with suppress(OSError):
            copy.madvise(mmap.MADV_HUGEPAGE)
        filled = stream.readinto(copy)
        return copy if filled == size else copy[:filled]


def window(data: Content, near: range) -> tuple[int, int, int]:
    """Where some whole lines around `near` start and end, and the index of the first."""
    start = first = end = passed = 0
    while end < len(data) and passed < near.stop + _MARGIN:
        if passed < near.start - _MARGIN:
            start, first = end, passed
        reached = data.find(b"\n", end + _PIECE) + 1 or len(data)
        # `replace` skips from one line end to the next, and so is faster than `count`.
        passed += reached - end - len(data[end:reached].replace(b"\n", b""))
        end = reached
    return start, end, first


def require_utf8(data: Content, path: str) -> None:
    # Piece by piece is several times faster than building one large string.
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(data), _PIECE):
            decoder.decode(data[start : start + _PIECE], final=start + _PIECE >= len(data))
    except UnicodeDecodeError:
        decode(bytes(data), path)  # Refuses, naming the line.
