"""Replace one file atomically, keeping what others append to it meanwhile."""

import codecs
import os
import stat
import sys
import time
from contextlib import suppress
from typing import BinaryIO

from workbench.disk.lines import Lines
from workbench.disk.reading import decode, read_bytes
from workbench.model.errors import Conflict, Refusal

# How long to wait for a writer that opened the file just before it was replaced.
DRAIN_SECONDS = 2.0
_BLIND_DRAIN_SECONDS = 0.05
_SETTLE_SECONDS = 0.003
# Up to this size the last look compares bytes, which also catches a rewrite within one clock tick.
_LARGE = 4 * 1024**2
_PIECE = 64 * 1024
_MARGIN = 50


class Overtaken(Conflict):
    """The file was rewritten while its replacement was being prepared."""


class Replacement:
    def __init__(self, file: str, path: str, temporary: str, near: range | None = None) -> None:
        """With `near`, the line numbers that the edits expect, the rest is not split into lines."""
        self.file, self.path, self.temporary = file, path, temporary
        self.status = os.stat(file) if os.path.exists(file) else None
        self._original = read_bytes(file, path)
        data = self._original or b""
        self._is_large = len(data) > _LARGE
        if not self._is_large:
            decode(data, path)
        start, end, first = _window(data, near) if near and self._is_large else (0, len(data), 0)
        self._head, self._tail = memoryview(data)[:start], memoryview(data)[end:]
        self.lines = Lines(path, self._original and data[start:end], first)
        self.existed = self.lines.exists
        self.mode = stat.S_IMODE(self.status.st_mode) if self.status else None

    @property
    def differs(self) -> bool:
        return bool(self.lines.changes) or self.existed != self.lines.exists

    def prepare(self) -> None:
        """Do all that can fail for lack of space or rights, with the file still untouched."""
        if self.status and not (self.status.st_mode & 0o222 and os.access(self.file, os.W_OK)):
            raise Refusal(f"{self.path} is read-only", "Nothing was changed; make it writable")
        if not self.lines.exists:
            return
        if not self._is_large:
            self._write()
            return
        from concurrent.futures import ThreadPoolExecutor

        # Checking the text takes as long as waiting for the disk, so the two overlap.
        with ThreadPoolExecutor(1) as pool:
            written = pool.submit(self._write)
            _require_utf8(self._original or b"", self.path)
            written.result()

    def _write(self) -> None:
        with open(self.temporary, "wb") as stream:
            if self.mode is not None:
                os.chmod(self.temporary, self.mode)
            if self.status and sys.platform != "win32":
                with suppress(PermissionError):
                    os.fchown(stream.fileno(), self.status.st_uid, self.status.st_gid)
            stream.writelines((self._head, self.lines.render(), self._tail))
            stream.flush()
            os.fsync(stream.fileno())

    def commit(self) -> None:
        try:
            if not self.existed:
                # Claiming the name first makes a creation as safe as a replacement.
                open(self.file, "xb").close()
            old = open(self.file, "rb", buffering=0)  # noqa: SIM115
        except (FileExistsError, FileNotFoundError):
            raise self._overtaken() from None
        with old:
            if appended := self._last_look(old):
                _append(self.temporary, appended)
            if sys.platform == "win32":
                old.close()  # An open file can't be replaced there, so nothing can land in it late.
            if self.lines.exists:
                os.replace(self.temporary, self.file)
            else:
                os.unlink(self.file)
            if not old.closed:
                self._drain(old)

    def _last_look(self, old: BinaryIO) -> bytes:
        """The whole lines appended since the file was read."""
        original, status = self._original or b"", os.fstat(old.fileno())
        if self.status and status.st_size > _LARGE and _stamp(status) == _stamp(self.status):
            old.seek(len(original))
            return b""
        current = old.read()
        appended = current[len(original) :]
        clean_end = self.lines.exists and all(
            text.endswith(b"\n") for text in (original or b"\n", appended, *self.lines.lines[-1:])
        )
        if not current.startswith(original) or (appended and not clean_end):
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


def _window(data: bytes, near: range) -> tuple[int, int, int]:
    """Where some whole lines around `near` start and end, and the index of the first."""
    start = first = end = passed = 0
    while end < len(data) and passed < near.stop + _MARGIN:
        if passed < near.start - _MARGIN:
            start, first = end, passed
        reached = data.find(b"\n", end + _PIECE) + 1 or len(data)
        # `replace` skips from one line end to the next, and so is twice as fast as `count`.
        passed += reached - end - len(data[end:reached].replace(b"\n", b""))
        end = reached
    return start, end, first


def _require_utf8(data: bytes, path: str) -> None:
    # Piece by piece is several times faster than building one large string.
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(data), _PIECE):
            decoder.decode(data[start : start + _PIECE], final=start + _PIECE >= len(data))
    except UnicodeDecodeError:
        decode(data, path)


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
