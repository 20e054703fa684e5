"""Replace one file atomically, keeping what others append to it meanwhile."""

import codecs
import mmap
import os
import stat
import sys
import threading
import time
from contextlib import ExitStack, suppress
from typing import BinaryIO

from workbench.disk.folders import remove, rename
from workbench.disk.lines import Lines
from workbench.disk.reading import decode, read_bytes
from workbench.model import limits
from workbench.model.errors import Conflict, Refusal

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


# How long to wait for a writer that opened the file just before it was replaced.
DRAIN_SECONDS = 2.0
_BLIND_DRAIN_SECONDS = 0.05
_SETTLE_SECONDS = 0.003


class Overtaken(Conflict):
    """The file was rewritten while its replacement was being prepared."""


class Replacement:
    def __init__(self, file: str, path: str, temporary: str, near: range | None = None) -> None:
        """With `near`, the line numbers that the edits expect, the rest is not split into lines."""
        self.file, self.path, self.temporary = file, path, temporary
        self.status = os.stat(file) if os.path.exists(file) else None
        size = self.status.st_size if self.status else 0
        self._is_large = SIZE < size <= limits.FILE_BYTES
        content = read(file, size) if self._is_large else read_bytes(file, path)
        self.original = data = content or b""
        start, end, first = 0, len(data), 0
        if not self._is_large:
            decode(bytes(data), path)
        elif near:
            start, end, first = window(data, near)
        self._head, self._tail = memoryview(data)[:start], memoryview(data)[end:]
        self.lines = Lines(path, None if content is None else data[start:end], first)
        self.existed = self.lines.exists
        self.mode = stat.S_IMODE(self.status.st_mode) if self.status else None

    @property
    def differs(self) -> bool:
        return bool(self.lines.changes) or self.existed != self.lines.exists

    def result(self) -> bytes:
        return b"".join((self._head, self.lines.render(), self._tail))

    def prepare(self) -> None:
        """Do all that can fail for lack of space or rights, with the file still untouched."""
        if self.status and not (self.status.st_mode & 0o222 and os.access(self.file, os.W_OK)):
            raise Refusal(f"{self.path} is read-only", "Nothing was changed; make it writable")
        if not self.lines.exists:
            return
        with open(self.temporary, "wb") as stream:
            if self.mode is not None:
                os.chmod(self.temporary, self.mode)
            if self.status and sys.platform != "win32":
                with suppress(PermissionError):
                    os.fchown(stream.fileno(), self.status.st_uid, self.status.st_gid)
            stream.writelines((self._head, self.lines.render(), self._tail))
            stream.flush()
            self._sync(stream.fileno())

    def _sync(self, descriptor: int) -> None:
        if not self._is_large:
            os.fsync(descriptor)
            return
        from concurrent.futures import ThreadPoolExecutor

        # Checking the text takes as long as waiting for the disk, so the two overlap. Any more
        # calls in that thread would each wait for their turn with the interpreter.
        with ThreadPoolExecutor(1) as pool:
            synced = pool.submit(os.fsync, descriptor)
            require_utf8(self.original, self.path)
            synced.result()

    def commit(self) -> None:
        with ExitStack() as closing:
            try:
                if not self.existed:
                    # Claiming the name first makes a creation as safe as a replacement.
                    open(self.file, "xb").close()
                old = closing.enter_context(open(self.file, "rb", buffering=0))
            except (FileExistsError, FileNotFoundError):
                raise self._overtaken() from None
            if appended := self._last_look(old):
                _append(self.temporary, appended)
            if sys.platform == "win32":
                old.close()  # An open file can't be replaced there, so nothing can land in it late.
            if self.lines.exists:
                rename(self.temporary, self.file)
            else:
                remove(self.file)
            if not old.closed:
                self._drain(old)
            if self._is_large:
                # Closing frees the old file's blocks, which no one needs to wait for.
                threading.Thread(target=closing.pop_all().close).start()

    def _last_look(self, old: BinaryIO) -> bytes:
        """The whole lines appended since the file was read."""
        original = self.original
        # A small file is always compared, which also catches a rewrite within one clock tick.
        if self._is_large and self.status and _stamp(os.fstat(old.fileno())) == _stamp(self.status):
            old.seek(len(original))
            return b""
        current = old.read()
        if not current.startswith(original):
            raise self._overtaken()
        appended = current[len(original) :]
        ends = (original[-1:] or b"\n", appended, *self.lines.lines[-1:])
        if appended and not (self.lines.exists and all(end.endswith(b"\n") for end in ends)):
            raise self._overtaken()
        return appended

    def _drain(self, old: BinaryIO) -> None:
        time.sleep(_SETTLE_SECONDS)
        start = time.monotonic()
        while (writers := _has_writers(old)) is not False:
            if time.monotonic() - start > (DRAIN_SECONDS if writers else _BLIND_DRAIN_SECONDS):
                break
            time.sleep(_SETTLE_SECONDS)
        if late := old.read():
            _append(self.file, late)

    def _overtaken(self) -> Overtaken:
        return Overtaken(f"{self.path} keeps being rewritten by another program", "Try again")


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _append(file: str, data: bytes) -> None:
    with open(file, "ab") as stream:
        stream.write(data)


def _has_writers(old: BinaryIO) -> bool | None:
    """Linux grants a read lease only when no one has the file open to write. None is unknown."""
    if sys.platform != "linux":
        return None
    import fcntl
    import signal

    try:
        # A broken lease would otherwise send SIGIO, which ends the process.
        fcntl.fcntl(old, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(old, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(old, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError) or None
    return False
