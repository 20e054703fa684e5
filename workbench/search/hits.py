"""The answer to a query: where its words stand in a text, and the list of entries.

The list reads from the index only the entries that are looked at.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, overload

import tantivy

from workbench.model.entry import Entry
from workbench.model.filters import Order
from workbench.search import fulltext, records
from workbench.search.query import Compiled, Term, all_of, unscored
from workbench.search.snapshot import Snapshot
from workbench.text import tokens

Span = tuple[int, int]
_Located = Sequence[tuple[str, int, int]]

_PAGE = 64
_PAGES_KEPT = 32
# Longer lists in title order are sorted by their titles' first eight bytes alone.
_SORTED_IN_FULL = 5000
_DOWN, _UP = tantivy.Order.Desc, tantivy.Order.Asc
_SORTS: dict[str, tuple[str | None, tantivy.Order]] = {
    "best": (records.NEWEST, _DOWN),
    "newest": (records.NEWEST, _DOWN),
    "oldest": (records.NEWEST, _UP),
    "queue": (records.QUEUE, _UP),
    "impact": (records.IMPACT, _DOWN),
    "title": (records.TITLE, _UP),
}


class Highlighter:
    def __init__(self, terms: Iterable[Term]) -> None:
        self._literals: list[str] = []
        self._phrases: list[tuple[list[str], bool]] = []
        for term in terms:
            parts = tokens.words(term.text) if term.form != "literal" else []
            if not parts or tokens.is_dense(term.text):
                self._literals.append(term.text.casefold())
            if parts:
                self._phrases.append((parts, term.prefix))
            if term.form == "word" and " " in term.text:
                self._phrases += [([part], False) for part in parts]

    def spans(self, text: str) -> list[Span]:
        """Sorted, and never touching one another."""
        found = [span for literal in self._literals for span in _substrings(text, literal)]
        if self._phrases:
            located = list(tokens.located_words(text))
            for parts, prefix in self._phrases:
                found += _in_order(located, parts, prefix)
                found += _in_one_piece(located, tokens.spelling("".join(parts)), prefix)
        merged: list[Span] = []
        for start, end in sorted(found):
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged


def _substrings(text: str, literal: str) -> Iterator[Span]:
    folded = text.casefold()
    origins: Sequence[int] = range(len(text))
    if len(folded) != len(text):  # ß folds to ss.
        origins = [at for at, character in enumerate(text) for _ in character.casefold()]
    start = folded.find(literal)
    while literal and start >= 0:
        yield origins[start], origins[start + len(literal) - 1] + 1
        start = folded.find(literal, start + len(literal))


def _in_order(located: _Located, parts: list[str], prefix: bool) -> Iterator[Span]:
    *leading, last = map(tokens.stem, parts)
    typed = tokens.spelling(parts[-1])
    for at in range(len(leading), len(located)):
        word, _, end = located[at]
        if tokens.stem(word) == last or (prefix and tokens.spelling(word).startswith(typed)):
            first = at - len(leading)
            if [tokens.stem(earlier) for earlier, _, _ in located[first:at]] == leading:
                yield located[first][1], end


def _in_one_piece(located: _Located, whole: str, prefix: bool) -> Iterator[Span]:
    """github in GitHub, and GitHub in github."""
    for at, (joined, start, end) in enumerate(located):
        if joined[0] != whole[0]:
            continue
        while joined != whole and whole.startswith(joined) and at + 1 < len(located):
            at += 1
            word, next_start, next_end = located[at]
            if next_start > end + 1:
                break
            joined, end = joined + word, next_end
        if joined == whole or (prefix and joined.startswith(whole)):
            yield start, end


class Hits(Sequence[Entry]):
    """It stays as it is while the index moves on."""

    def __init__(
        self, snapshot: Snapshot, passing: tantivy.Query, words: Compiled, order: Order, today: str
    ) -> None:
        self.notes = words.notes
        self._snapshot, self._highlighter, self._today = snapshot, Highlighter(words.terms), today
        self._query = all_of([*filter(None, [words.query]), unscored(passing)])
        ranked = order == "best" and any(term.form != "literal" for term in words.terms)
        self._field, self._direction = (None, _DOWN) if ranked else _SORTS[order]
        # Searching now lets the caller's thread do the work, and meet any failure.
        first = self._search(0, _PAGE, count=True)
        self._length: int = first.count  # type: ignore[attr-defined]
        self._pages = {0: [address for _, address in first.hits]}
        self._alphabet: list[tantivy.DocAddress] | None = None
        if order == "title" and self._length <= _SORTED_IN_FULL:
            found = snapshot.addresses(self._query)
            self._alphabet = sorted(found, key=lambda hit: snapshot.entry(hit).title.casefold())
            self._pages = {}
        self._entries: dict[int, Entry] = {}

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, at: int) -> Entry: ...
    @overload
    def __getitem__(self, at: slice) -> list[Entry]: ...
    def __getitem__(self, at: int | slice) -> Entry | list[Entry]:
        if isinstance(at, slice):
            wanted = range(self._length)[at]
            if len(wanted) > _PAGE and wanted.step == 1:
                return list(self._read(wanted.start, len(wanted)))
            return [self[each] for each in wanted]
        at = range(self._length)[at]
        if (entry := self._entries.get(at)) is None:
            if len(self._entries) >= _PAGE * _PAGES_KEPT:
                self._entries, self._pages = {}, {}
            entry = self._entries[at] = self._entry(self._page(at // _PAGE)[at % _PAGE])
        return entry

    def __iter__(self) -> Iterator[Entry]:
        yield from map(self._entry, self._page(0))
        start = _PAGE
        while start < self._length:
            yield from self._read(start, start * 15)
            start *= 16

    def position(self, ref: str) -> int | None:
        named = all_of([unscored(self._query), named_query(ref)])
        found = [a for a in self._snapshot.addresses(named) if self._entry(a).ref == ref]
        if not found:
            return None
        if found[0] in self._page(0):
            return self._page(0).index(found[0])
        start, count = self._ahead_of(found[0]), _PAGE
        while found[0] not in (addresses := self._addresses(start, count)):
            start, count = start + count, count * 16
        return start + addresses.index(found[0])

    def highlights(self, text: str) -> list[tuple[int, int]]:
        """The spans of `text` that match the query, in characters."""
        return self._highlighter.spans(text)

    def _ahead_of(self, address: tantivy.DocAddress) -> int:
        """How many hits are certain to come first, where that can be counted without sorting."""
        if self._field is None or self._alphabet is not None:
            return 0
        key = int(self._snapshot.searcher.fast_field_values(self._field, [address])[0] or 0)
        low, high = (key + 1, (1 << 64) - 1) if self._direction == _DOWN else (0, key - 1)
        if low > high:
            return 0
        return self._snapshot.count(all_of([self._query, records.between(self._field, low, high)]))

    def _page(self, number: int) -> list[tantivy.DocAddress]:
        if (page := self._pages.get(number)) is None:
            page = self._pages[number] = self._addresses(number * _PAGE, _PAGE)
        return page

    def _read(self, start: int, count: int) -> Iterator[Entry]:
        """In batches, each read in stored order: a block is then unpacked once, not once a hit."""
        addresses = self._addresses(start, count)
        batch = max(_PAGE * 16, len(addresses) // 4)
        for first in range(0, len(addresses), batch):
            keyed = [((a.segment_ord, a.doc), a) for a in addresses[first : first + batch]]
            entries = {key: self._entry(address) for key, address in sorted(keyed)}
            yield from (entries[key] for key, _ in keyed)

    def _addresses(self, start: int, count: int) -> list[tantivy.DocAddress]:
        if self._alphabet is not None:
            return self._alphabet[start : start + count]
        count = min(count, self._length - start)
        return [address for _, address in self._search(start, count).hits] if count > 0 else []

    def _search(self, start: int, limit: int, count: bool = False) -> tantivy.SearchResult:
        searcher = self._snapshot.searcher
        return searcher.search(self._query, limit, count, self._field, start, self._direction)

    def _entry(self, address: tantivy.DocAddress) -> Entry:
        return as_of(self._today, self._snapshot.entry(address))


class Located(NamedTuple):
    """An entry among those of several projects."""

    # The project's.
    name: str
    root: str
    # Absolute.
    file: str
    entry: Entry
    # The answer that it is part of.
    hits: Hits


def as_of(today: str, entry: Entry) -> Entry:
    """A snooze ends by itself, so the index holds its date and not the status."""
    if entry.snoozed_until and entry.snoozed_until > today and not entry.archived:
        return entry._replace(status="snoozed")
    return entry


def named_query(name: str) -> tantivy.Query:
    """Entries with this id or ref, in any case."""
    term = fulltext.as_term(name.casefold())
    return tantivy.Query.term_query(records.SCHEMA, fulltext.NAMES, term, "basic")
