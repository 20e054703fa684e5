"""Bring the index up to date, in commits that are each true of the files they vouch for.

`Relations` works out what an entry owes to other entries and to decisions: its ref, whether it is
the latest revision, and its status. `Indexer` writes the documents.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count

import tantivy

from workbench.disk.paths import WorkspacePaths
from workbench.model import Progress
from workbench.model.decision import Ledger
from workbench.model.source import Source
from workbench.search import changes, records
from workbench.search.index_folder import tantivy_failures
from workbench.search.layout import SLOT_BITS, SLOTS
from workbench.search.records import Record
from workbench.search.scanning import Scan
from workbench.search.snapshot import (
    CATALOG,
    FILES,
    LIVE_COUNTS,
    STAMPS,
    Manifest,
    Snapshot,
    manifest_key,
    note,
)
from workbench.search.staleness import Backlog, origin
from workbench.stores.identity import with_ordinal
from workbench.text.dates import epoch_seconds

# A small first batch puts rows on screen. Large later ones leave few segments and little to merge.
_FIRST_BATCH_BYTES = 256 * 1024
_BATCH_BYTES = 8 * 1024**2
_RECORDS_A_REPORT = 500


class Relations:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.stamps = ledger.stamps()
        self._decided_titles = {records.title_link(d.path, d.title) for d in ledger.decisions}

    def links_decided_since(self, stamps: dict[str, str]) -> set[str]:
        found = set()
        for ref, _ in self.stamps.items() ^ stamps.items():
            found.add(records.ref_link(ref))
            found.update(records.title_link(d.path, d.title) for d in self._ledger.history(ref))
        return found

    def neighbours(
        self,
        snapshot: Snapshot,
        changed: Iterable[Record],
        removed: Collection[int],
        links: Iterable[str],
    ) -> list[Record]:
        """The indexed records, less those at the `removed` places, that a change may bear on."""
        found: dict[int, Record] = {}
        followed: set[str] = set()
        pending = {*links, *self._links(changed)}
        while pending and snapshot.catalog.documents:
            followed |= pending
            reached = [
                record
                for record in snapshot.records(records.any_term(pending))
                if record.place not in found and record.place not in removed
            ]
            found.update((record.place, record) for record in reached)
            pending = set(self._links(reached)) - followed
        return list(found.values())

    def _links(self, some: Iterable[Record]) -> Iterator[str]:
        for record in some:
            for link in records.links(record):
                if not link.startswith("title:"):
                    yield link
                elif link in self._decided_titles:
                    yield link
                    if former := self._ledger.former_ref(record.parsed):
                        yield records.ref_link(former)

    def settle(self, group: Collection[Record]) -> Iterator[Record]:
        """Each record of a group that holds all its own neighbours, as it should be shown."""
        visible = sorted(_latest_revisions(group), key=_precedence)
        copies = _copies(visible)
        hidden = {record.place for others in copies.values() for record in others}
        visible = [record for record in visible if record.place not in hidden]
        refs = _unique_refs(visible)
        taken = set(refs.values())
        claimed = {ref: record for record in visible for ref in record.claims}
        titles = Counter((r.file, r.parsed.own_title) for r in visible if self._decided_titles)
        seen = set()
        for record in visible:
            entry, former = record.parsed, None
            repeated = entry.id is not None and (record.file, entry.ref) in seen
            seen.add((record.file, entry.ref))
            if others := copies.get(record.place):
                links = (*entry.links, *(link for other in others for link in other.parsed.links))
                entry = entry._replace(copies=tuple(o.parsed.path for o in others), links=links)
            winner = claimed.get(entry.ref, record)
            if winner.parsed.ref != entry.ref:
                status = entry.status if entry.archived else "superseded"
                entry = entry._replace(status=status, superseded_by=refs[winner.place])
            if refs[record.place] != entry.ref:
                entry = entry._replace(ref=refs[record.place])
            if self.stamps:
                former = self._ledger.former_ref(entry)
                same = former not in taken and titles[record.file, entry.own_title] == 1
                entry = self._ledger.annotate(entry, former if same else None)
            yield Record(*record[:5], entry, former, repeated)
        yield from (Record(*record[:5]) for record in group if record.place not in refs)


def _latest_revisions(group: Collection[Record]) -> Iterator[Record]:
    """As in `identity.latest_revisions`, the latest wins and a tie keeps the earlier line."""
    revisions = defaultdict(list)
    for record in group:
        if record.revision is None:
            yield record
        else:
            revisions[record.file, record.revision].append(record)
    for rivals in revisions.values():
        yield max(rivals, key=_recency)


def _copies(visible: Iterable[Record]) -> dict[int, list[Record]]:
    """An instruction that several files hold is shown in the topmost: its place -> the others."""
    alike: dict[tuple[str, int], list[Record]] = defaultdict(list)
    # A repeat within one file is no copy, and is matched with the repeats in the others.
    repeats: Counter[tuple[str, int]] = Counter()
    for record in visible:
        if record.parsed.kind == "instruction" and not record.parsed.archived:
            link = records.copy_link(record.parsed)
            repeats[link, record.file] += 1
            alike[link, repeats[link, record.file]].append(record)
    ranked = (sorted(some, key=_prominence) for some in alike.values() if len(some) > 1)
    return {first.place: others for first, *others in ranked}


def _prominence(record: Record) -> tuple[int, bool, str]:
    path = record.parsed.path
    return path.count("/"), path.startswith("."), path


def _recency(record: Record) -> tuple[float, int]:
    return epoch_seconds(record.parsed.created), -record.place


def _precedence(record: Record) -> tuple[bool, str, int]:
    """A live file keeps the plain ref, and its archive gets the ordinal."""
    path = record.parsed.path
    local = path.removeprefix(record.parsed.base)
    return "archive" in local or "history/" in local, path, record.place


def _unique_refs(ordered: list[Record]) -> dict[int, str]:
    written = {record.parsed.ref for record in ordered}
    ordinals: dict[str, int] = {}
    refs = {}
    for record in ordered:
        ref = record.parsed.ref
        ordinal = ordinals.get(ref, 0) + 1
        while ordinal > 1 and with_ordinal(ref, ordinal) in written:
            ordinal += 1
        ordinals[ref] = ordinal
        refs[record.place] = with_ordinal(ref, ordinal)
    return refs


class _Meter:
    """Progress in bytes. Parsing them is a quarter of the work, and writing documents the rest."""

    def __init__(self, total: int, progress: Progress | None) -> None:
        self.total, self.parsed, self.written = total, 0, 0
        self._progress = progress

    def parse_up_to(self, parsed: int) -> None:
        if parsed > self.parsed:
            self.parsed = parsed
            if parsed < self.total:
                self.write_share(0)

    def write_share(self, share: float) -> None:
        """`share` is of what has been parsed since the last commit."""
        written = self.written + share * (self.parsed - self.written)
        if self._progress and (done := int(self.parsed + 3 * written) // 4) < self.total:
            self._progress(done, self.total)

    def finish(self) -> None:
        if self._progress and self.total:
            self._progress(self.total, self.total)


class Indexer:
    """Takes in one backlog. `reload` is called after each commit, and gives the index as it is."""

    def __init__(
        self,
        paths: WorkspacePaths,
        snapshot: Snapshot,
        backlog: Backlog,
        writer: tantivy.IndexWriter,
        reload: Callable[[], Snapshot],
        progress: Progress | None,
    ) -> None:
        self._paths, self._snapshot, self._backlog = paths, snapshot, backlog
        self._writer, self._reload = writer, reload
        # Taken before the logs are read, so that a decision made meanwhile is met next time.
        self._decisions = changes.signature(*paths.decision_files).value
        self._relations = Relations(paths.ledger())
        self._files = dict(snapshot.files)
        self._new_numbers = count(1 + max((known[0] for known in self._files.values()), default=0))
        self._troubled = set(snapshot.catalog.troubled)
        self._sizes = [changes.size_of(source.file) for source in backlog.sources]
        self._meter = _Meter(sum(self._sizes), progress)
        # What the next commit is to hold.
        self._added: list[Record] = []
        self._removed: set[int] = set()
        self._manifests: dict[int, Manifest | None] = {}
        # Whether a query could tell the difference, even if no record changes.
        self._is_noticeable = not snapshot.catalog.edition
        self._neighbours_loaded = 0
        self._committer = ThreadPoolExecutor(1)
        self._committing: Future[int] | None = None

    def run(self) -> None:
        for path in self._backlog.gone:
            self._forget(path)
        with self._committer:
            self._take_in_batches()
            self._commit()
            self._await_commit()
        self._meter.finish()

    def _take_in_batches(self) -> None:
        meter, unsaved = self._meter, 0
        # After a change to many entries, an early commit would write those that are about to go.
        is_awaited = not self._snapshot.catalog.documents and meter.total > 4 * _FIRST_BATCH_BYTES
        batch = _FIRST_BATCH_BYTES if is_awaited else _next_batch(meter.total)
        for source, size in zip(self._backlog.sources, self._sizes, strict=True):
            end = meter.parsed + size
            for parsed in self._read(source):
                meter.parse_up_to(min(meter.parsed + parsed, end))
                unsaved += parsed
                # A batch never costs less than the neighbours it loads, which keeps a file of
                # duplicates linear.
                if unsaved >= batch and len(self._added) >= self._neighbours_loaded:
                    self._commit()
                    batch, unsaved = _next_batch(meter.total - meter.parsed), 0
                if self._committing and self._committing.done():
                    self._await_commit()
            meter.parsed = end  # With the lines that needed no parsing.

    def _forget(self, path: str) -> None:
        number = self._files.pop(path)[0]
        held = self._snapshot.digests(number, -1, SLOTS)
        self._removed.update(number << SLOT_BITS | slot for slot, _ in held)
        self._manifests[number] = None
        self._troubled.discard(number)
        self._is_noticeable = True

    def _read(self, source: Source) -> Iterable[int]:
        """Take in a file's steps, yielding the bytes that each one parsed."""
        known = self._files.get(source.path)
        if known and known[1] != origin(source):
            self._forget(source.path)
            known = None
        number = known[0] if known else next(self._new_numbers)
        signature = changes.signature(source.file, source.sidecar)
        snapshot = self._snapshot if known else None
        scan = Scan(source, number, self._paths.settings, snapshot, self._backlog.hasty)
        for manifest, added, removed, parsed in scan.steps():
            self._added += added
            self._removed.update(removed)
            self._manifests[number] = manifest._replace(signature=signature.value)
            self._files[source.path] = number, origin(source), None, False
            (self._troubled.add if manifest.problems else self._troubled.discard)(number)
            if (manifest.layout, manifest.problems) != (scan.known.layout, scan.known.problems):
                self._is_noticeable = True
            yield parsed
        is_doubtful = signature.fresh or self._backlog.hasty
        self._files[source.path] = number, origin(source), signature.value, is_doubtful

    def _await_commit(self) -> None:
        """Wait for the commit under way, which Tantivy makes while the next batch is parsed."""
        if committing := self._committing:
            self._committing = None
            with tantivy_failures():
                committing.result()
            self._snapshot = self._reload()

    def _commit(self) -> None:
        self._await_commit()
        snapshot, relations = self._snapshot, self._relations
        with tantivy_failures():
            gone = list(snapshot.records(_at(self._removed))) if self._removed else []
            stamps, live = snapshot.stamps(), Counter(snapshot.live_counts())
            decided = relations.links_decided_since(stamps)
            near = relations.neighbours(snapshot, [*self._added, *gone], self._removed, decided)
        was = {record.place: record for record in near}
        settled = [r for r in relations.settle([*near, *self._added]) if was.get(r.place) != r]
        replaced = [was[r.place] for r in settled if r.place in was]
        outdated = [*self._removed, *(r.place for r in replaced)]
        live = live + _live_counts(settled) - _live_counts([*gone, *replaced])
        catalog = snapshot.catalog._replace(
            edition=self._backlog.edition,
            documents=snapshot.catalog.documents + len(self._added) - len(gone),
            file_count=len(self._files),
            decisions=self._decisions,
            troubled=self._troubled,
        )
        if self._is_noticeable or settled or gone:
            catalog = catalog._replace(generation=os.urandom(8).hex())
        notes: dict[str, object] = {CATALOG: tuple(catalog), FILES: self._files}
        notes[LIVE_COUNTS] = dict(live)
        if stamps != relations.stamps or not snapshot.catalog.edition:
            notes[STAMPS] = relations.stamps
        for number, manifest in self._manifests.items():
            notes[manifest_key(number)] = None if manifest is None else tuple(manifest)
        self._write(outdated, settled, notes)
        self._meter.written = self._meter.parsed
        self._added, self._removed, self._manifests = [], set(), {}
        self._neighbours_loaded = len(near)
        self._committing = self._committer.submit(self._writer.commit)

    def _write(self, outdated: list[int], new: list[Record], notes: dict[str, object]) -> None:
        with tantivy_failures():
            if outdated:
                self._writer.delete_documents_by_query(_at(outdated))
            self._writer.delete_documents_by_query(records.any_term(notes))
            for at, record in enumerate(new, 1):
                self._writer.add_document(records.document(record))
                if at % _RECORDS_A_REPORT == 0:
                    self._meter.write_share(at / len(new))
            for key, value in notes.items():
                if value is not None:
                    self._writer.add_document(note(key, value))


def _live_counts(some: Iterable[Record]) -> Counter[str]:
    shown = (record.shown for record in some if record.shown)
    return Counter(f"{e.mount}:{e.store}:{e.path}" for e in shown if not e.archived)


def _next_batch(left: int) -> int:
    """An equal share of the bytes that are left, so that the last batch is no scrap."""
    left = max(left, _BATCH_BYTES)
    return left // round(left / _BATCH_BYTES) + 1


def _at(places: Iterable[int]) -> tantivy.Query:
    return tantivy.Query.term_set_query(records.SCHEMA, records.PLACE, list(places))
