"""Keep the copy equal to the transcripts and the index equal to the copy."""

import os
import threading
from contextlib import suppress
from functools import partial

from tantivy import Searcher

from workbench.disk.folders import Folders
from workbench.disk.kept_copy.reading import KeptCopy
from workbench.disk.kept_copy.writing import CopyWriter, writing
from workbench.model.session import Session
from workbench.search.index_folder import Damaged, IndexFolder, in_memory
from workbench.search.recall.copying import Backlog, copy_backlog, find_backlog
from workbench.search.recall.indexing import indexed_up_to, indexing
from workbench.search.recall.schema import SCHEMA
from workbench.search.staleness import Progress


class Refresher:
    def __init__(self, folders: Folders, kept: KeptCopy) -> None:
        self._kept = kept
        # One folder for every version, so that forgetting leaves no older index behind.
        self._folder = IndexFolder(os.path.join(folders.cache, "sessions"), SCHEMA)
        self._refreshing = threading.RLock()

    def searcher(self) -> Searcher:
        """Whatever the cache holds, which may be nothing."""
        with suppress(Damaged):
            if searcher := self._folder.searcher():
                return searcher
        return in_memory(SCHEMA).searcher()

    def copy(self, files: list[str], progress: Progress) -> None:
        with self._refreshing:
            if self._backlog(files):
                with writing(self._kept) as writer:
                    # Another process may have done the work while this one waited for its turn.
                    copy_backlog(writer, self._backlog(files), progress)

    def copy_and_index(self, files: list[str], progress: Progress, afresh: bool) -> None:
        with self._refreshing:
            if not (self._backlog(files) or self._index_is_behind(afresh)):
                return
            with writing(self._kept) as writer:
                self._folder.update(partial(self._update, writer, files, progress), afresh)

    def forget(self, sessions: dict[int, Session]) -> None:
        """Tantivy keeps a deleted document's words in its files, so the whole index goes."""
        with self._refreshing, writing(self._kept) as writer:
            with self._folder.locked():
                self._folder.wipe()
            writer.forget(sessions)

    def _backlog(self, files: list[str]) -> Backlog:
        return find_backlog(files, self._kept.signatures())

    def _index_is_behind(self, afresh: bool) -> bool:
        epoch, latest = self._kept.version()
        if not epoch:
            return False
        try:
            return afresh or indexed_up_to(self._folder.searcher(), self._kept) != latest
        except Damaged:
            return True

    def _update(
        self, writer: CopyWriter, files: list[str], progress: Progress, afresh: bool
    ) -> None:
        with indexing(self._folder, self._kept, afresh) as indexer:
            # In turns, so that Tantivy's thread works while the next transcripts are read.
            def on_commit(done: int, total: int) -> None:
                indexer.catch_up()
                progress(done, total)

            indexer.catch_up(progress)
            copy_backlog(writer, self._backlog(files), on_commit)
