"""One commit of the index, with what it says of the files it was made from.

That bookkeeping is stored as documents of the same commit, so no kill can part it from the entries.
"""

import marshal
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import tantivy

from workbench.model.entry import Entry
from workbench.search import records
from workbench.search.changes import Block
from workbench.search.index_folder import Damaged, in_memory
from workbench.search.layout import SLOT_BITS, SLOTS, Run, line_of
from workbench.search.query import Compiled, unscored
from workbench.search.records import Record

# The notes that every commit has. Only the catalog is read by every process, so it stays small.
_NOTES = CATALOG, FILES, LIVE_COUNTS, STAMPS = "catalog", "files", "live counts", "stamps"

# A file's number, its store and mount, the signature it was read at (None while half read), and
# whether that leaves a doubt. A plain tuple, as thousands are loaded at once.
Known = tuple[int, str, int | None, bool]
# A problem's place, cause and remedy. The place is a slot in a file read by line, else a line.
Flaw = tuple[int, str, str]


class Catalog(NamedTuple):
    # Of the code and settings that parsed the files.
    edition: str
    # Changes whenever a query could notice.
    generation: str
    documents: int
    file_count: int
    # The signature of the decision logs.
    decisions: int | None
    # The numbers of files with problems.
    troubled: set[int]


class Manifest(NamedTuple):
    """What is kept for each file."""

    layout: Sequence[Run] = ()
    blocks: Sequence[Block] = ()
    sidecar: Sequence[Block] = ()
    problems: Sequence[Flaw] = ()
    by_line: bool = False
    # Of the file and its sidecar, just before they were read.
    signature: int | None = None


def manifest_key(number: int) -> str:
    return f"manifest:{number}"


def note(key: str, value: object) -> tantivy.Document:
    """A document of bookkeeping."""
    made = tantivy.Document()
    made.add_text(records.KEYS, key)
    made.add_bytes(records.STORED, marshal.dumps(value))  # type: ignore[arg-type]
    return made


class Snapshot:
    def __init__(self, searcher: tantivy.Searcher) -> None:
        self.searcher = searcher
        self._manifests: dict[int, Manifest] = {}
        # By path, the signature of each file that an entry has been fetched from.
        self.read_at: dict[str, int | None] = {}
        self.last_compiled: tuple[object, Compiled] = (), Compiled(None)
        found = self.addresses(records.term(CATALOG))
        self.catalog = Catalog("", "", 0, 0, None, set())
        if found:
            if len(values := records.stored(searcher, found[0])) != len(Catalog._fields):
                raise Damaged("The index was written by another release")
            self.catalog = Catalog(*values)
        # Every document is a record, but for the manifests and the other notes.
        notes = self.catalog.file_count + len(_NOTES) * bool(self.catalog.edition)
        if self.catalog.documents != searcher.num_docs - notes:
            raise Damaged("The index has lost or gained entries")

    @classmethod
    def empty(cls) -> "Snapshot":
        return cls(in_memory(records.SCHEMA).searcher())

    def count(self, query: tantivy.Query) -> int:
        return int(self.searcher.search(unscored(query), 1).count)  # type: ignore[attr-defined]

    def addresses(self, query: tantivy.Query) -> list[tantivy.DocAddress]:
        """Every match, in the order they are stored, which is the quickest to read them in."""
        found = self.searcher.search(unscored(query), 16)
        if (count := found.count) > 16:  # type: ignore[attr-defined]
            found = self.searcher.search(unscored(query), count, count=False)
        return [address for _, address in found.hits]

    def records(self, query: tantivy.Query) -> Iterator[Record]:
        for address in self.addresses(query):
            yield records.as_record(records.stored(self.searcher, address))

    def entry(self, address: tantivy.DocAddress) -> Entry:
        values = records.stored(self.searcher, address)
        place = records.place_of(values)
        manifest = self.manifest(place >> SLOT_BITS)
        entry = records.as_entry(values, line_of(manifest.layout, place % SLOTS))
        self.read_at[entry.path] = manifest.signature
        return entry

    def digests(self, number: int, low: int, high: int) -> list[tuple[int, int]]:
        """The slot and digest of a file's records between two slots, neither included."""
        base = number << SLOT_BITS
        if high - low < 2:
            return []
        found = self.addresses(records.between(records.PLACE, base + low + 1, base + high - 1))
        places = self.searcher.fast_field_values(records.PLACE, found)
        digests = self.searcher.fast_field_values(records.DIGEST, found)
        return sorted(
            (int(p or 0) - base, int(d or 0)) for p, d in zip(places, digests, strict=True)
        )

    def manifest(self, number: int) -> Manifest:
        if number not in self._manifests:
            self._manifests[number] = Manifest(*self._note(manifest_key(number)))
        return self._manifests[number]

    @cached_property
    def files(self) -> dict[str, Known]:
        """By `Source.path`."""
        return self._note(FILES) if self.catalog.edition else {}

    def live_counts(self) -> dict[str, int]:
        """How many live entries each file has, if any, by "mount:store:path"."""
        return self._note(LIVE_COUNTS) if self.catalog.edition else {}

    def stamps(self) -> dict[str, str]:
        """`Ledger.stamps` as they were when the entries were annotated."""
        return dict(self._note(STAMPS)) if self.catalog.edition else {}

    def _note(self, key: str) -> Any:
        if not (found := self.addresses(records.term(key))):
            raise Damaged(f"The index has lost its {key}")
        return records.stored(self.searcher, found[0])
