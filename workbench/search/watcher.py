"""Say when to look at the files again. What changed is for `Index.refresh` to find."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import cycle
from typing import NamedTuple

from workbench.disk.paths import WorkspacePaths
from workbench.model.errors import Refusal
from workbench.stores.catalog import FORMATS

# Shorter pauses between looks at the queue of events cost CPU while idle.
_PAUSE_SECONDS = 0.015
_DEBOUNCE_MS = 100
_FIRST_LOOK_MS = 200
# For what no event reports: a network disk, or a store in a folder that held none.
RESCAN_SECONDS = 60.0
# Without watches: the shortest pause between looks, and the share of a core that they may take.
_POLL_SECONDS = 2.0
_POLL_SHARE = 0.01
# By watchfiles' words for it, the Linux limit that has been reached and a value to raise it to.
_LIMITS = {
    "watch limit": "max_user_watches=524288",
    "Too many open files": "max_user_instances=1024",
}
_OF_STORES = {os.path.splitext(glob)[1] for known in FORMATS for glob in known.patterns} - {""}
_OUR_SUFFIXES = (*_OF_STORES, ".toml", ".yaml", ".yml")


class _Watched(NamedTuple):
    # With their inodes, since a watch stays on a folder that has been replaced.
    folders: dict[str, int]
    extra: frozenset[str]
    files: frozenset[str]


class _Pauses:
    """A stop event that also does watchfiles' waiting.

    watchfiles checks it before each look at its queue, and reports an event only at the second look
    that finds it. Pausing before every other look halves the delay, for as many wake-ups.
    """

    def __init__(self, stop: threading.Event) -> None:
        self._stop, self._is_due = stop, cycle((True, False))

    def is_set(self) -> bool:
        if next(self._is_due):
            time.sleep(_PAUSE_SECONDS)
        return self._stop.is_set()


def watch(
    paths: WorkspacePaths,
    stop: threading.Event,
    extra: Callable[[], Iterable[str]] = tuple,
    on_polling: Callable[[Refusal | None], None] = lambda why: None,
) -> Iterator[bool]:
    """Yield after each burst of changes in the stores' folders, or in those that `extra` gives.

    True is for a change that was seen, and False for a look just in case. `on_polling` is told why
    when the system runs out of watches, and None when it has some again.
    """
    limit, last_cost = None, 0.0
    while not stop.is_set():
        started = time.thread_time()
        try:
            for is_news in _until_folders_change(paths, stop, extra):
                if limit:
                    on_polling(limit := None)
                yield is_news
                started = time.thread_time()
        except (OSError, RuntimeError, UnicodeError) as error:
            # A folder went as we came to it, the system is out of watches, or a name isn't text.
            reached = next((name for words, name in _LIMITS.items() if words in str(error)), None)
            if reached and reached != limit:
                on_polling(_out_of_watches(limit := reached))
            yield False
            # The lesser of two, since a look that had much to index says little of the next.
            cost = time.thread_time() - started
            pause, last_cost = min(cost, last_cost) / _POLL_SHARE, cost
            stop.wait(min(max(pause, _POLL_SECONDS), RESCAN_SECONDS))


def _out_of_watches(limit: str) -> Refusal:
    return Refusal(
        "The system has no file watches left, so other programs' changes will show late",
        f"Close a program that watches many folders, or run: sudo sysctl fs.inotify.{limit}",
    )


def _until_folders_change(
    paths: WorkspacePaths, stop: threading.Event, extra: Callable[[], Iterable[str]]
) -> Iterator[bool]:
    import watchfiles

    watched = _find(paths, extra)
    batches = watchfiles.watch(
        *watched.folders,
        watch_filter=None,
        debounce=_DEBOUNCE_MS,
        step=0,
        stop_event=_Pauses(stop),
        rust_timeout=_FIRST_LOOK_MS,
        yield_on_timeout=True,
        recursive=False,
        # It would also ignore that there are no watches left.
        ignore_permission_denied=False,
    )
    due = 0.0  # At once, for whatever happened before the watches were in place.
    with closing(batches):
        for batch in batches:
            touched = {path for _, path in batch}
            if time.monotonic() < due and not any(_matters(path, watched) for path in touched):
                continue
            yield bool(touched)
            due = time.monotonic() + RESCAN_SECONDS
            remade = any(c.name != "modified" and path in watched.folders for c, path in batch)
            if touched and touched <= watched.files:
                continue
            before, watched = watched, _find(paths, extra)
            if remade or watched.folders != before.folders:
                return


def _matters(path: str, watched: _Watched) -> bool:
    """A build's log beside a store is no reason to look."""
    return (
        path.endswith(_OUR_SUFFIXES)
        or path in watched.files
        or os.path.dirname(path) in watched.extra
        or os.path.islink(path)
        or not os.path.isfile(path)
    )


def _find(paths: WorkspacePaths, extra: Callable[[], Iterable[str]]) -> _Watched:
    found, more = paths.discover(), frozenset(extra())
    folders = {}
    for folder in (*found.folders, *more):
        while not os.path.isdir(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        with suppress(OSError):
            if os.access(folder, os.R_OK):
                folders[folder] = os.stat(folder).st_ino
    return _Watched(folders, more, frozenset(source.file for source in found.sources))
