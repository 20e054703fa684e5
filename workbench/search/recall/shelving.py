"""The index of the kept messages. It is made from the kept copy, which alone has the text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from time import monotonic

import tantivy
from tantivy import FieldType, Query, Searcher

from workbench.disk.kept import SESSION_SHIFT, Kept, Write
from workbench.search import fulltext, tokens
from workbench.search.shelf import Shelf, tantivy_failures

PLACE, SERIAL, SESSION, TIME = "place", "serial", "session", "time"
KEYS, WEIGHT = "keys", "weight"
# What a message with no time has for one. Real ones are milliseconds since 1970.
UNDATED = 0
_FULL_LENGTH, _BY_LENGTH, _IF_ASKING, _IF_TOOL = 300, 0.2, 0.85, 0.7
_BATCH = 2000
_SECONDS_A_STAGE = 10.0


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    fulltext.add_fields(builder)
    for name in (PLACE, SESSION):
        builder.add_unsigned_field(name, indexed=True, fast=True)
    for name in (SERIAL, TIME):
        builder.add_unsigned_field(name, fast=True)
    builder.add_float_field(WEIGHT, fast=True)
    builder.add_text_field(KEYS, tokenizer_name="spaced", index_option="basic")
    return builder.build()


SCHEMA = _schema()


def key(name: str) -> Query:
    return Query.term_query(SCHEMA, KEYS, name, "basic")


def among(field: str, numbers: list[int]) -> Query:
    return Query.term_set_query(SCHEMA, field, numbers) if numbers else Query.empty_query()


def milliseconds(moment: datetime) -> int:
    return max(round(moment.timestamp() * 1000), UNDATED + 1)


def between(start: int, end: int) -> Query:
    return Query.range_query(SCHEMA, TIME, FieldType.Unsigned, start, max(start, end), True, False)


def numbers(searcher: Searcher, field: str, addresses: list[tantivy.DocAddress]) -> list[int]:
    return searcher.fast_field_values(field, addresses)  # type: ignore[return-value]


def indexed_up_to(searcher: Searcher | None, kept: Kept) -> int | None:
    """The serial of the last write that the index has. None if it has to be made again."""
    if searcher is None:
        return None
    epoch, latest = kept.version()
    with tantivy_failures():
        found = searcher.search(Query.all_query(), 1, count=False, order_by_field=SERIAL).hits
        if not found:
            return 0
        serial = int(found[0][0])
        return serial if serial <= latest and searcher.doc_freq(KEYS, _edition(epoch)) else None


@contextmanager
def shelving(shelf: Shelf, kept: Kept, afresh: bool) -> Iterator["Shelver"]:
    with shelf.locked():
        serial = None if afresh else indexed_up_to(shelf.searcher(), kept)
        if serial is None:
            shelf.wipe()
        with shelf.writer() as writer:
            shelver = Shelver(kept, writer, serial or 0)
            yield shelver
            shelver.commit()


class Shelver:
    def __init__(self, kept: Kept, writer: tantivy.IndexWriter, serial: int) -> None:
        self._kept, self._writer, self._serial = kept, writer, serial
        self._edition = _edition(kept.version()[0])
        self._committed, self._due = serial, monotonic() + _SECONDS_A_STAGE

    def catch_up(self) -> Iterator[tuple[int, int]]:
        """After each batch, how many writes are done and how many there are."""
        start, latest = self._serial, self._kept.version()[1]
        while rows := self._kept.written_after(self._serial, _BATCH):
            with tantivy_failures():
                for row in rows:
                    self._add(row)
            self._serial = rows[-1].serial
            if monotonic() > self._due:
                self.commit()
            yield self._serial - start, latest - start

    def commit(self) -> None:
        """Lets others search what there is, and a build that is killed go on from here."""
        if self._serial != self._committed:
            with tantivy_failures():
                self._writer.commit()
        self._committed, self._due = self._serial, monotonic() + _SECONDS_A_STAGE

    def _add(self, write: Write) -> None:
        serial, place, grown, role, time, text = write
        if grown:
            self._writer.delete_documents_by_query(among(PLACE, [place]))
        document = fulltext.document([(text, 1)], [text] if text else [])
        document.add_unsigned(PLACE, place)
        document.add_unsigned(SERIAL, serial)
        document.add_unsigned(SESSION, place >> SESSION_SHIFT)
        document.add_unsigned(TIME, milliseconds(datetime.fromisoformat(time)) if time else UNDATED)
        document.add_float(WEIGHT, _weight(role, text))
        document.add_text(KEYS, f"{role} {self._edition}")
        self._writer.add_document(document)


def _weight(role: str, text: str) -> float:
    """What is looked for is seldom a word or two, a question, or a tool's output."""
    weight: float = min(len(text) / _FULL_LENGTH, 1.0) ** _BY_LENGTH
    return weight * (
        _IF_TOOL if role == "tool" else _IF_ASKING if text.endswith(("?", "？")) else 1
    )


def _edition(epoch: str) -> str:
    """Differs once a session is forgotten, or the code that makes the documents has changed."""
    sizes = (os.path.getsize(file) for file in (__file__, fulltext.__file__, tokens.__file__))
    return "-".join([epoch, *map(str, sizes)])
