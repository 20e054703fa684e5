"""Keep a snapshot that is equal to the files, whatever has happened to the cache.

`DiscoveryCache` spares the search for the files while nothing has moved.
"""

import os
import time
from _thread import RLock, allocate_lock  # Those of `threading`, without the rest of it.
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from workbench.disk import debug
from workbench.disk.paths import WorkspacePaths
from workbench.model import Progress
from workbench.model.errors import Problem
from workbench.model.source import Source
from workbench.search.changes import signature
from workbench.search.discovery_cache import DiscoveryCache, Extent, index_path
from workbench.search.index_folder import Damaged, IndexFolder, Memo, tantivy_failures
from workbench.search.records import SCHEMA
from workbench.search.snapshot import Snapshot
from workbench.search.staleness import Backlog, edition_of, find_backlog, is_of_other_code

# A backlog holds for as long as no other process commits.
_Seen = tuple[Snapshot, Backlog] | None


class Refreshed(NamedTuple):
    # Queries may now answer differently, by this process's work or another's.
    changed: bool = False
    # A damaged index was made again. Not set by a first build.
    rebuilt: bool = False
    # Paths that the index is behind on, which only a refresh that doesn't wait leaves.
    stale: tuple[str, ...] = ()


class Refresher:
    def __init__(self, paths: WorkspacePaths) -> None:
        self._paths = paths
        folder = index_path(paths)
        self.folder = IndexFolder(folder, SCHEMA)
        self._memo = Memo(os.path.join(folder, "compared"))
        self._discovered = DiscoveryCache(paths)
        self._refreshing = RLock()
        self._loading = allocate_lock()
        self._snapshot: Snapshot | None = None
        self._reported: object = None
        self.stale: tuple[str, ...] = ()
        self.discovery_problems: list[Problem] | None = None

    @property
    def snapshot(self) -> Snapshot:
        """As of the last refresh or batch of one. Before any, whatever the cache holds."""
        snapshot = self._snapshot or self._load_or_empty()
        # Another release stored its entries in another shape.
        is_foreign = is_of_other_code(snapshot.catalog.edition, self._paths)
        return Snapshot.empty() if is_foreign else snapshot

    def refresh(
        self, progress: Progress | None, *, afresh: bool = False, hasty: bool = False
    ) -> Refreshed:
        with self._refreshing:
            seen = None
            with suppress(Damaged):  # Looked at again under the lock, where no writer interferes.
                snapshot = Snapshot.empty() if afresh else self._load()
                seen = snapshot, self._backlog(snapshot, hasty)
            if seen and not seen[1]:
                return self._report(False, ())
            rebuilt = self.folder.update(partial(self._update, progress, seen), afresh)
            return self._report(rebuilt, ())

    def take_only(self, sources: Sequence[Source]) -> None:
        """Read these files into memory, and leave the cache alone."""
        self.folder.keep_in_memory()
        backlog = Backlog(edition_of(self._paths), True, list(sources), [], True)
        self._update(None, (self._load(), backlog), afresh=False)

    def glance(self, extent: Extent) -> Refreshed:
        """Find what is stale, without parsing or waiting."""
        try:
            backlog = self._backlog(self._load_or_empty(), extent=extent)
        except Damaged:
            self._snapshot = Snapshot.empty()
            backlog = self._backlog(self._snapshot)
        stale = [*(source.path for source in backlog.sources), *backlog.gone]
        if backlog.decisions and not backlog.outdated:
            stale += filter(os.path.exists, self._paths.decision_files)
        return self._report(False, tuple(dict.fromkeys(stale)))

    def vouches_for(self, paths: Iterable[str]) -> bool:
        """Whether the files of fetched entries are as they were read, if a glance left any out."""
        read_at, absolute = self.snapshot.read_at, self._paths.absolute
        return not self._discovered.was_partial or all(
            read_at.get(path) == signature(absolute(path)).value for path in set(paths)
        )

    def reopen(self) -> None:
        # A refresh that is under way ends with a new searcher anyway.
        if self._refreshing.acquire(blocking=False):
            try:
                self.folder.forget_searcher()
                with suppress(Damaged):
                    self._load()
            finally:
                self._refreshing.release()

    def _report(self, rebuilt: bool, stale: tuple[str, ...]) -> Refreshed:
        self.stale = stale
        state = self.snapshot.catalog.generation, stale, self.discovery_problems
        changed, self._reported = state != self._reported, state
        return Refreshed(changed, rebuilt, stale)

    def _update(self, progress: Progress | None, seen: _Seen, afresh: bool) -> None:
        snapshot = Snapshot.empty() if afresh else self._load()
        backlog = seen[1] if seen and seen[0] is snapshot else self._backlog(snapshot)
        if not backlog:
            return
        from workbench.search.indexing import Indexer

        if backlog.outdated:
            self.folder.wipe()
            snapshot, backlog = Snapshot.empty(), backlog._replace(gone=[])
        timed = debug.timed(
            "indexed",
            files=len(backlog.sources),
            gone=len(backlog.gone),
            decisions=backlog.decisions,
            afresh=backlog.outdated,
        )
        with timed, self.folder.writer() as writer:
            Indexer(self._paths, snapshot, backlog, writer, self._load, progress).run()

    def _backlog(self, snapshot: Snapshot, hasty: bool = False, extent: Extent = "all") -> Backlog:
        catalog, edition = snapshot.catalog, edition_of(self._paths)
        if (
            catalog.edition == edition
            and (problems := self._discovered.problems(catalog.generation, extent)) is not None
        ):
            debug.log("discovered nothing new", files=catalog.file_count, problems=len(problems))
            self.discovery_problems = problems
            return Backlog(edition, False, [], [], False)
        since, found = time.time_ns(), self._paths.discover()
        if debug.is_on():
            stores = Counter(source.store for source in found.sources)
            debug.log("discovered", files=dict(stores), problems=len(found.problems))
        self.discovery_problems = list(found.problems)
        with tantivy_failures():
            backlog = find_backlog(self._paths, found.sources, snapshot, self._memo, hasty)
        if not (backlog or hasty):
            self._discovered.record(catalog.generation, found, since)
        return backlog

    def _load(self) -> Snapshot:
        with self._loading, tantivy_failures():
            searcher, snapshot = self.folder.searcher(), self._snapshot
            if snapshot is None or snapshot.searcher is not searcher:
                snapshot = self._snapshot = Snapshot(searcher) if searcher else Snapshot.empty()
            return snapshot

    def _load_or_empty(self) -> Snapshot:
        with suppress(Damaged):
            return self._load()
        self._snapshot = Snapshot.empty()
        return self._snapshot
