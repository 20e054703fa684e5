"""Keep the copy equal to the transcripts and the index equal to the copy."""

import os
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from tantivy import Index, Searcher

from workbench.disk.folders import Folders
from workbench.disk.keeper import Keeper, keeping
from workbench.disk.kept import Kept
from workbench.model.session import Session
from workbench.search.fulltext import register_analyzers
from workbench.search.recall.following import Steps, find_backlog, follow
from workbench.search.recall.shelving import SCHEMA, indexed_up_to, shelving
from workbench.search.shelf import Damaged, Shelf

Progress = Callable[[int, int], None]


class Upkeep:
    def __init__(self, folders: Folders) -> None:
        self.kept = Kept(folders)
        # One folder for every version, so that forgetting leaves no older index behind.
        self._shelf = Shelf(os.path.join(folders.cache, "sessions"), SCHEMA)
        self._refreshing = threading.RLock()

    def searcher(self) -> Searcher:
        """Whatever the cache holds, which may be nothing."""
        with suppress(Damaged):
            if searcher := self._shelf.searcher():
                return searcher
        empty = Index(SCHEMA)
        register_analyzers(empty)
        return empty.searcher()

    def refresh(self, files: list[str], progress: Progress, *, index: bool, afresh: bool) -> None:
        with self._refreshing:
            is_behind = find_backlog(files, self.kept.signatures())
            if not (is_behind or (index and self._index_is_behind(afresh))):
                return
            with keeping(self.kept) as keeper:
                steps = self._index(keeper, files, afresh) if index else self._follow(keeper, files)
                with closing(steps):
                    for done, total in steps:
                        progress(done, total)

    def forget(self, sessions: dict[int, Session]) -> None:
        """Tantivy keeps a deleted document's words in its files, so the whole index goes."""
        with self._refreshing, keeping(self.kept) as keeper:
            with self._shelf.locked():
                self._shelf.wipe()
            keeper.forget(sessions)

    def _index_is_behind(self, afresh: bool) -> bool:
        epoch, latest = self.kept.version()
        try:
            return bool(epoch) and (
                afresh or indexed_up_to(self._shelf.searcher(), self.kept) != latest
            )
        except Damaged:
            return True

    def _follow(self, keeper: Keeper, files: list[str]) -> Steps:
        # Another process may have done the work while this one waited for its turn.
        return follow(keeper, find_backlog(files, self.kept.signatures()))

    def _index(self, keeper: Keeper, files: list[str], afresh: bool) -> Steps:
        """Update; failing that rebuild; failing that, as on a full disk, build in memory."""
        for attempt in (afresh, True):
            with suppress(Damaged, OSError):
                return (yield from self._update(keeper, files, attempt))
        self._shelf.move_to_memory()
        yield from self._update(keeper, files, afresh=True)

    def _update(self, keeper: Keeper, files: list[str], afresh: bool) -> Steps:
        with shelving(self._shelf, self.kept, afresh) as shelver:
            yield from shelver.catch_up()
            # In turns, so that Tantivy's thread works while the next transcripts are read.
            for step in self._follow(keeper, files):
                for _ in shelver.catch_up():
                    yield step
