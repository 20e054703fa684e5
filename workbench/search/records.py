"""The index's schema, and an entry as one of its documents."""

import marshal
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import tantivy

from workbench.model.entry import Entry, Evidence
from workbench.model.times import parse_time
from workbench.search import fulltext
from workbench.search.layout import SLOT_BITS, SLOTS

# Raw terms to filter, count and link by, such as "kind:rule".
KEYS = "keys"
# The file's number and the entry's slot, which together identify a record.
PLACE = "place"
DIGEST = "digest"
STORED = "stored"
NEWEST, QUEUE, IMPACT, TITLE = "newest", "queue", "impact", "title"
# Every entry has one of these two. Superseded revisions and our own bookkeeping have neither.
LIVE, ARCHIVED = "live", "status:archived"
REPEATED = "repeated"
_LAST_SECOND = (1 << 64 - SLOT_BITS) - 1
_DAY = 86400
_ORDINAL = re.compile(r"(~\d+)+$")
_EVIDENCE = Entry._fields.index("evidence")
_LINE = Entry._fields.index("line")


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    fulltext.add_fields(builder)
    builder.add_text_field(KEYS, tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field(PLACE, indexed=True, fast=True)
    for name in (DIGEST, NEWEST, QUEUE, IMPACT):
        builder.add_unsigned_field(name, fast=True)
    builder.add_text_field(TITLE, fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field(STORED, stored=True)
    return builder.build()


SCHEMA = _schema()


class Record(NamedTuple):
    place: int
    # Of what it was parsed from.
    digest: int
    # As its own lines give it: mounted, on line 0, and with no ordinal in its ref.
    parsed: Entry
    revision: str | None
    # The refs that its `supersedes` may mean.
    claims: tuple[str, ...]
    # The rest depends on other records and on the ledger: see `relations`.
    shown: Entry | None = None
    former: str | None = None
    repeated: bool = False

    @property
    def file(self) -> int:
        return self.place >> SLOT_BITS


def term(key: str) -> tantivy.Query:
    return tantivy.Query.term_query(SCHEMA, KEYS, fulltext.as_term(key), "basic")


def any_term(keys: Iterable[str]) -> tantivy.Query:
    return tantivy.Query.term_set_query(SCHEMA, KEYS, [fulltext.as_term(key) for key in keys])


def between(field: str, low: int, high: int) -> tantivy.Query:
    """Both ends included."""
    return tantivy.Query.range_query(SCHEMA, field, tantivy.FieldType.Unsigned, low, high)


def ref_link(ref: str) -> str:
    """What a ref shares with the same ref under any ordinal."""
    return "ref:" + (_ORDINAL.sub("", ref) if "~" in ref else ref)


def title_link(local_path: str, title: str) -> str:
    return f"title:{zlib.crc32(f'{local_path}:{title}'.encode(errors='replace')):x}"


def links(record: Record) -> Iterator[str]:
    """Records can bear on one another only if they share one of these."""
    entry = record.parsed
    yield ref_link(entry.ref)
    yield from map(ref_link, record.claims)
    if record.former:
        yield ref_link(record.former)
    if record.revision is not None:
        yield f"revision:{record.file}:{record.revision}"
    if entry.id is None:
        yield title_link(entry.path.removeprefix(entry.base), entry.title)


def seconds(moment: object) -> int:
    """0 for no date."""
    parsed = parse_time(moment) if moment else None
    return _within(int(parsed.timestamp()), 1, _LAST_SECOND) if parsed else 0


def searched_text(entry: Entry) -> list[tuple[str, int]]:
    """Title 3, tags 2, body 1."""
    details = [value for _, value in entry.fields if value not in entry.text]
    for evidence in entry.evidence:
        details += [part for part in (evidence.note, evidence.task) if part]
    body = "\n".join([entry.text, *details])
    return [(entry.title, 3 - _quotes_text(entry)), (" ".join(entry.tags), 2), (body, 1)]


def _quotes_text(entry: Entry) -> bool:
    title = entry.title.removesuffix("…")
    return title in entry.text or title in " ".join(entry.text.split())


def document(record: Record) -> tantivy.Document:
    entry, keys = record.shown, list(links(record))
    if entry is None:
        made = tantivy.Document()
    else:
        literal = [entry.text] if _quotes_text(entry) else [entry.title, entry.text]
        made = fulltext.document(searched_text(entry), literal, _names(entry))
        created, slot = seconds(entry.created), record.place % SLOTS
        keys += _facets(entry, created)
        keys += [REPEATED] * record.repeated
        made.add_unsigned(NEWEST, created << SLOT_BITS | slot)
        made.add_unsigned(QUEUE, _within(entry.rank, 0, 127) << 57 | created << 24 | slot >> 7)
        made.add_unsigned(IMPACT, _impact(entry) << 33 | created)
        made.add_text(TITLE, fulltext.as_term(entry.title[:32].casefold()))
    for key in keys:
        made.add_text(KEYS, fulltext.as_term(key))
    made.add_unsigned(PLACE, record.place)
    made.add_unsigned(DIGEST, record.digest)
    made.add_bytes(STORED, _packed(record))
    return made


def _names(entry: Entry) -> set[str]:
    if entry.id is None:
        return {entry.ref}
    # People copy the random part of INS-1a2b3c4d alone.
    tail = entry.id.rpartition("-")[2]
    return {entry.ref, entry.id, tail if len(tail) > 5 and not tail.isalpha() else entry.id}


def _facets(entry: Entry, created: int) -> Iterator[str]:
    """Lower-case names are filtered by. Capitalised ones keep the value's case, for counts."""
    yield from (f"kind:{entry.kind}", f"store:{entry.store}", f"path:{entry.path}")
    yield f"status:{entry.status}"
    if not entry.archived:
        yield LIVE
        if entry.snoozed_until:
            yield f"until:{entry.snoozed_until}"
    if entry.category:
        yield from (f"category:{entry.category.casefold()}", f"Category:{entry.category}")
    if entry.domain:
        yield from (f"domain:{entry.domain.casefold()}", f"Domain:{entry.domain}")
    if entry.lens:
        yield f"lens:{entry.lens.casefold()}"
    if entry.phase is not None:
        yield f"phase:{entry.phase}"
    for tag in entry.tags:
        yield f"tag:{tag.casefold()}"
    for flag in ("pinned", "personal", "doubted"):
        if getattr(entry, flag):
            yield f"is:{flag}"
    if created:
        day = created // _DAY
        yield f"monday:{day - (day + 3) % 7}"  # Day 0 was a Thursday.


def _impact(entry: Entry) -> int:
    repos, occurrences = min(len(entry.repos), 255), _within(entry.occurrences or 0, 0, 4095)
    return repos << 23 | occurrences << 11 | _within(entry.confirmed or 0, 0, 2047)


def _within(number: int, low: int, high: int) -> int:
    return low if number < low else min(number, high)


def plain(entry: Entry) -> tuple[Any, ...]:
    """`entry` in the built-in types that marshal takes. It loads five times faster than JSON."""
    if entry.evidence:
        return (*entry[:_EVIDENCE], tuple(map(tuple, entry.evidence)), *entry[_EVIDENCE + 1 :])
    return tuple(entry)


def _entry(values: tuple[Any, ...], line: int = 0) -> Entry:
    fields = list(values)
    fields[_LINE] = line
    if fields[_EVIDENCE]:
        fields[_EVIDENCE] = tuple(map(Evidence._make, fields[_EVIDENCE]))
    return Entry._make(fields)


def _packed(record: Record) -> bytes:
    place, digest, parsed, revision, claims, shown, former, repeated = record
    first = plain(parsed)
    second = first if shown is parsed else shown and plain(shown)
    return marshal.dumps((place, digest, first, revision, claims, second, former, repeated))


def stored(searcher: tantivy.Searcher, address: tantivy.DocAddress) -> Any:
    return marshal.loads(searcher.doc(address).get_first(STORED) or b"")


def as_record(values: tuple[Any, ...]) -> Record:
    place, digest, parsed, revision, claims, shown, former, repeated = values
    entry = _entry(shown) if shown else None
    return Record(place, digest, _entry(parsed), revision, claims, entry, former, repeated)


def place_of(values: tuple[Any, ...]) -> int:
    return int(values[0])


def as_entry(values: tuple[Any, ...], line: int) -> Entry:
    """What `as_record(values).shown` is, without making the rest."""
    return _entry(values[5], line)
