"""What an entry owes to other entries and to the ledger: its ordinal, status and annotations.

Only the records that share a link with a changed one are looked at again.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from workbench.model.ledger import Ledger
from workbench.model.times import parse_time
from workbench.search import records
from workbench.search.records import Record
from workbench.search.snapshot import Snapshot
from workbench.stores.identity import with_ordinal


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
        refs = _unique_refs(visible)
        taken = set(refs.values())
        claimed = {ref: record for record in visible for ref in record.claims}
        titles = Counter((r.file, r.parsed.title) for r in visible if self._decided_titles)
        seen = set()
        for record in visible:
            entry, former = record.parsed, None
            repeated = entry.id is not None and (record.file, entry.ref) in seen
            seen.add((record.file, entry.ref))
            winner = claimed.get(entry.ref, record)
            if winner.parsed.ref != entry.ref:
                status = entry.status if entry.archived else "superseded"
                entry = entry._replace(status=status, superseded_by=refs[winner.place])
            if refs[record.place] != entry.ref:
                entry = entry._replace(ref=refs[record.place])
            if self.stamps:
                former = self._ledger.former_ref(entry)
                same = former not in taken and titles[record.file, entry.title] == 1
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


def _recency(record: Record) -> tuple[float, int]:
    moment = parse_time(record.parsed.created)
    return moment.timestamp() if moment else 0.0, -record.place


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
