"""The index's schema, and an entry as one of its documents."""

import marshal
import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress
from operator import attrgetter
from typing import Any, NamedTuple

import tantivy

from workbench.model.entry import Entry, Evidence
from workbench.search import fulltext
from workbench.search.layout import SLOT_BITS, SLOTS
from workbench.text.dates import DAY, as_written, parse_time

# Raw terms to filter, count and link by, such as "kind:rule".
KEYS = "keys"
# The file's number and the entry's slot, which together identify a record.
PLACE = "place"
DIGEST = "digest"
STORED = "stored"
# Sort keys, each packed into 64 bits with what matters most on top:
#   newest  the second it was created, then its slot
#   queue   its rank, the second, then the top of its slot
#   impact  repositories, occurrences and confirmations, then the second
#   title   the first eight bytes
NEWEST, QUEUE, IMPACT, TITLE = "newest", "queue", "impact", "title"
# Every entry has one of these two. Superseded revisions and our own bookkeeping have neither.
LIVE, ARCHIVED = "live", "status:archived"
REPEATED = "repeated"
# Its date names no zone. It is indexed as if in UTC, so that the index suits every zone.
ZONELESS = "zoneless"
FLAGS = ("pinned", "personal", "doubted")
# A stem, or two neighbouring characters where there are no spaces.
Feature = tuple[str, ...]
_FACETED = attrgetter(
    *("kind", "store", "path", "status", "snoozed_until", "category", "domain", "lens", "phase"),
    *("tags", *FLAGS),
)
_LAST_SECOND = (1 << 64 - SLOT_BITS) - 1
# No time zone is further than this from UTC, and each differs by whole quarters of an hour.
_FURTHEST_ZONE, _QUARTER = 14 * 3600, 900
_ORDINAL = r"(~\d+)+$"
_EVIDENCE = Entry._fields.index("evidence")
_INTENTS = Entry._fields.index("intents")
_LINE = Entry._fields.index("line")


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    fulltext.add_fields(builder)
    builder.add_text_field(KEYS, tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field(PLACE, indexed=True, fast=True)
    for name in (DIGEST, NEWEST, QUEUE, IMPACT, TITLE):
        builder.add_unsigned_field(name, fast=True)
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
    # The rest depends on other records and on the ledger: see `indexing.Relations`.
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


def feature_query(feature: Feature) -> tantivy.Query:
    if len(feature) == 1:
        return tantivy.Query.term_query(SCHEMA, fulltext.WORDS, feature[0], "freq")
    return tantivy.Query.phrase_query(SCHEMA, fulltext.WORDS, list(feature))


def ref_link(ref: str) -> str:
    """What a ref shares with the same ref under any ordinal."""
    return "ref:" + (re.sub(_ORDINAL, "", ref) if "~" in ref else ref)


def title_link(local_path: str, title: str) -> str:
    return f"title:{zlib.crc32(f'{local_path}:{title}'.encode(errors='replace')):x}"


def copy_link(entry: Entry) -> str:
    """What the same instruction shares in each file that has it."""
    same = entry.mount, entry.raw, entry.label, entry.scope, entry.generator, entry.private
    return f"copy:{zlib.crc32(repr(same).encode(errors='replace')):x}:{len(entry.raw)}"


def links(record: Record) -> list[str]:
    """Records can bear on one another only if they share one of these."""
    entry = record.parsed
    found = [ref_link(entry.ref), *map(ref_link, record.claims)]
    if entry.earlier_refs:
        found += map(ref_link, entry.also_known_as)
    if record.former:
        found.append(ref_link(record.former))
    if record.revision is not None:
        found.append(f"revision:{record.file}:{record.revision}")
    if entry.kind == "instruction" and not entry.archived:
        found.append(copy_link(entry))
    if entry.id is None:
        found.append(title_link(entry.path.removeprefix(entry.base), entry.own_title))
    return found


def seconds(moment: object) -> int:
    """0 for no date."""
    parsed = parse_time(moment) if moment else None
    return _within(int(parsed.timestamp()), 1, _LAST_SECOND) if parsed else 0


def searched_text(entry: Entry) -> tuple[list[tuple[str, int]], list[str]]:
    """Title 3, tags 2, body 1; and what an exact search looks in."""
    title, text, body = entry.title, entry.text, entry.text
    if entry.fields or entry.evidence:
        details = [value for _, value in entry.fields if value not in text]
        details += [part for item in entry.evidence for part in (item.note, item.task) if part]
        body = "\n".join([text, *details])
    opening = title.removesuffix("…")
    quoted = opening in text or opening in " ".join(text.split())
    if quoted and opening != title and " " in opening:
        title = opening.rpartition(" ")[0]  # Its last word may have been cut short.
    weighted = [(body, 1), (title, 3 - quoted), (" ".join(entry.tags), 2)]
    return weighted, [text] if quoted else [title, text]


def document(record: Record) -> tantivy.Document:
    entry, keys = record.shown, links(record)
    if entry is None:
        made = tantivy.Document()
    else:
        made = fulltext.document(*searched_text(entry), _names(entry))
        moment, slot = as_written(entry.created), record.place % SLOTS
        created, zoneless = seconds(moment), moment is not None and not moment.tzinfo
        for key in _facets(*_FACETED(entry), created and _in_its_week(created, zoneless)):
            made.add_text(KEYS, key)
        keys += [REPEATED] * record.repeated + [ZONELESS] * zoneless
        made.add_unsigned(NEWEST, created << SLOT_BITS | slot)
        made.add_unsigned(QUEUE, _within(entry.rank, 0, 127) << 57 | created << 24 | slot >> 7)
        made.add_unsigned(IMPACT, _impact(entry) << 33 | created)
        opening = entry.title[:8].casefold().encode(errors="replace")[:8]
        made.add_unsigned(TITLE, int.from_bytes(opening.ljust(8, b"\0")))
    for key in keys:
        made.add_text(KEYS, fulltext.as_term(key))
    made.add_unsigned(PLACE, record.place)
    made.add_unsigned(DIGEST, record.digest)
    made.add_bytes(STORED, _packed(record))
    return made


def _names(entry: Entry) -> set[str]:
    if entry.id is None:
        return {entry.ref, *entry.also_known_as}
    # People copy the random part of INS-1a2b3c4d alone.
    tail = entry.id.rpartition("-")[2]
    tail = tail if len(tail) > 5 and not tail.isalpha() else entry.id
    return {entry.ref, *entry.also_known_as, entry.id, tail}


@lru_cache(maxsize=1024)
def _facets(*values: Any) -> list[str]:
    """Lower-case names are filtered by. Capitalised ones keep the value's case, for counts."""
    kind, store, path, status, until, category, domain, lens, phase, tags, *flags, week = values
    keys = [f"kind:{kind}", f"store:{store}", f"path:{path}", f"status:{status}"]
    if status != "archived":
        keys += [LIVE, f"until:{until}"] if until else [LIVE]
    for name, value in (("category", category), ("domain", domain)):
        keys += [f"{name}:{value.casefold()}", f"{name.title()}:{value}"] if value else []
    keys += [f"lens:{lens.casefold()}"] if lens else []
    keys += [f"phase:{phase}"] if phase is not None else []
    keys += [f"tag:{tag.casefold()}" for tag in tags]
    keys += [f"is:{flag}" for flag in compress(FLAGS, flags)]
    keys += [f"week:{week}"] if week else []
    return list(map(fulltext.as_term, keys))


def _in_its_week(created: int, zoneless: bool) -> int:
    """A time that is in the same week as `created` in every zone, and that many entries share."""
    into = (created + 3 * DAY) % (7 * DAY)  # 1970 began on a Thursday.
    if zoneless or _FURTHEST_ZONE <= into < 7 * DAY - _FURTHEST_ZONE:
        return created - into + 3 * DAY + 1
    return created - created % _QUARTER


def _impact(entry: Entry) -> int:
    if not (entry.repos or entry.occurrences or entry.confirmed):
        return 0
    repos, occurrences = min(len(entry.repos), 255), _within(entry.occurrences or 0, 0, 4095)
    return repos << 23 | occurrences << 11 | _within(entry.confirmed or 0, 0, 2047)


def _within(number: int, low: int, high: int) -> int:
    return low if number < low else min(number, high)


def plain(entry: Entry) -> tuple[Any, ...]:
    """`entry` in the built-in types that marshal takes. It loads five times faster than JSON."""
    if not (entry.evidence or entry.intents):
        return tuple(entry)
    fields: list[Any] = list(entry)
    for at in (_EVIDENCE, _INTENTS):
        fields[at] = tuple(map(tuple, fields[at]))
    return tuple(fields)


def _entry(values: tuple[Any, ...], line: int = 0) -> Entry:
    fields = list(values)
    fields[_LINE] = line
    if fields[_EVIDENCE]:
        fields[_EVIDENCE] = tuple(map(Evidence._make, fields[_EVIDENCE]))
    if fields[_INTENTS]:
        from workbench.model.intent import BY_OPERATION

        fields[_INTENTS] = tuple(BY_OPERATION[row[-1]]._make(row) for row in fields[_INTENTS])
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
