"""The fields of the index of messages, and the queries over those that hold no words."""

from datetime import datetime

import tantivy
from tantivy import FieldType, Query, Searcher

from workbench.search import fulltext

PLACE, SERIAL, SESSION, TIME = "place", "serial", "session", "time"
# The message's role, and the edition of the index.
KEYS = "keys"
# How much the message counts for, whatever the query.
WEIGHT = "weight"
# What a message with no time has for one. Real ones are milliseconds since 1970.
UNDATED = 0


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
