"""Small records of our own: counts, times of runs, and what agents have been handed.

Losing one loses no knowledge, so a damaged file starts again from nothing. One that a later
release wrote reads as nothing too, but is never overwritten.
"""

import json
import os
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeVar

from workbench.disk.folders import is_younger, make_private, write_private
from workbench.disk.locks import held
from workbench.disk.reading import read_text
from workbench.model.errors import BadFile, check_version
from workbench.text.dates import DAY, now

VERSION = 1
_PATIENCE = 2.0
# As long as an agent keeps a session that could be resumed.
_SESSION_SECONDS = 30 * DAY
Record = TypeVar("Record", bound=NamedTuple)


def load_record(file: str, empty: Record) -> Record:
    """A missing or damaged file gives `empty`, whose values also say each field's type."""
    with suppress(BadFile, ValueError, TypeError, LookupError, OverflowError):
        saved = json.loads(read_text(file) or "")
        if saved["version"] == VERSION:
            return empty._make(type(blank)(saved[name]) for name, blank in empty._asdict().items())
    return empty


def save_record(file: str, record: NamedTuple) -> None:
    refuse_if_later(file)
    write_private(file, json.dumps({"version": VERSION, **record._asdict()}).encode())


def refuse_if_later(file: str, known: int = VERSION) -> None:
    """Ask just before overwriting: two releases may be running side by side."""
    version = None
    with suppress(BadFile, ValueError, TypeError, LookupError, RecursionError):
        version = json.loads(read_text(file) or "")["version"]
    check_version(version, known, file)


def forget_old_sessions(folder: str) -> None:
    """`folder` holds one file for each session. There may be thousands, so once a day will do."""
    if is_younger(stamp := f"{folder}-swept", DAY):
        return
    with suppress(FileNotFoundError), os.scandir(folder) as files:
        write_private(stamp, b"")
        for file in files:
            if time.time() - file.stat().st_mtime > _SESSION_SECONDS:
                os.unlink(file)


class Handed(NamedTuple):
    times: int
    last: str


class Tally(NamedTuple):
    # When an agent first asked with a prompt, and how many prompts there have been.
    since: str | None
    prompts: int
    # By the ref that the entry had at the time.
    entries: dict[str, Handed]


class UsageLog:
    """How often each entry was handed to an agent, and what each session already has."""

    def __init__(self, state_folder: str) -> None:
        self._folder = os.path.join(state_folder, "handed")
        self._counts = os.path.join(self._folder, "counts.json")
        self._sessions = os.path.join(self._folder, "sessions")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold it for every change: hooks run side by side."""
        make_private(self._folder)
        with held(os.path.join(self._folder, "lock"), _PATIENCE):
            yield

    def tally(self) -> Tally:
        with suppress(BadFile):
            return self._read_tally()
        return Tally(None, 0, {})

    def count(self, refs: Iterable[str], prompted: bool) -> None:
        tally, moment = self._read_tally(), now().isoformat(timespec="seconds")
        for ref in refs:
            tally.entries[ref] = Handed(tally.entries.get(ref, Handed(0, "")).times + 1, moment)
        if prompted:
            tally = tally._replace(since=tally.since or moment, prompts=tally.prompts + 1)
        save_record(self._counts, tally)

    def given(self, session: str) -> set[str]:
        """The fingerprints of the texts that the session has."""
        with suppress(BadFile):
            return set((read_text(self._session_file(session)) or "").split())
        return set()

    def set_given(self, session: str, fingerprints: Iterable[str]) -> None:
        write_private(self._session_file(session), "\n".join(fingerprints).encode())

    def forget_old_sessions(self) -> None:
        forget_old_sessions(self._sessions)

    def _read_tally(self) -> Tally:
        """Raises `BadFile` only for a later release's counts, which must not be overwritten."""
        saved = {}
        with suppress(BadFile, ValueError):
            saved = json.loads(read_text(self._counts) or "")
        with suppress(ValueError, TypeError, LookupError, AttributeError):
            check_version(saved["version"], VERSION, self._counts)
            rows = saved["entries"].items()
            entries = {ref: Handed(int(times), str(last)) for ref, (times, last) in rows}
            return Tally(saved["since"], int(saved["prompts"]), entries)
        return Tally(None, 0, {})

    def _session_file(self, session: str) -> str:
        return os.path.join(self._sessions, f"{VERSION}-{fingerprint(session)}")


def fingerprint(text: str) -> str:
    """A short stand-in for a text, which is also safe as a file's name."""
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"
