"""Filters on entries, typed (`kind:rule`) or given as a `Filter`, as Tantivy queries."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime

from tantivy import Query

from workbench.model import categories
from workbench.model.entry import KINDS
from workbench.model.filters import Filter
from workbench.search import records
from workbench.search.fulltext import as_term
from workbench.search.layout import SLOT_BITS
from workbench.search.query import Condition, all_of, any_of, without
from workbench.search.records import ARCHIVED, FLAGS, KEYS, LIVE, term
from workbench.search.snapshot import Snapshot
from workbench.text import dates

FILTERS = ("kind", "category", "tag", "domain", "phase", "lens", "store", "is", "before", "after")
_STATUSES = ("active", "archived", "ready", "snoozed", "promoted", "superseded", "stale")
_DATE_EXAMPLES = ("today", "yesterday", "7d", "30d", "1y")
_KIND_SPELLINGS = {"hypotheses": "hypothesis", "memories": "memory"}


class Conditions:
    def __init__(self, snapshot: Snapshot, stale: Sequence[str] = ()) -> None:
        self._searcher, self._stale = snapshot.searcher, stale
        self.today = dates.today()

    def query(self, where: Filter, typed: Sequence[Condition], notes: list[str]) -> Query:
        """The entries that pass. What isn't understood passes none, and gets a note."""
        wanted, unwanted = self._given(where)
        alternatives: dict[object, list[Query]] = defaultdict(list)
        archived = where.archived
        for condition in typed:
            values = self._meant(condition)
            if not values and condition.unfinished:
                continue
            query = any_of(self._understood(condition.name, v, notes) for v in values or [""])
            if condition.negated:
                unwanted.append(query)
                continue
            # An entry has one kind, so two are alternatives. It can have two tags.
            several = condition.name in ("tag", "before", "after") or set(values) & set(FLAGS)
            alternatives[condition if several else condition.name].append(query)
            if condition.name == "is" and "archived" in values:
                archived = None
        wanted += map(any_of, alternatives.values())
        if "archived" in where.statuses and archived is False:
            archived = None
        keys = [LIVE, ARCHIVED] if archived is None else [ARCHIVED if archived else LIVE]
        if self._stale:
            unwanted.append(records.any_term(f"path:{path}" for path in self._stale))
        return without(all_of([any_of(map(term, keys)), *wanted]), unwanted)

    def snoozed(self) -> Query:
        days = [day for day, _ in self.tally("until") if day > self.today]
        return records.any_term(f"until:{day}" for day in days) if days else Query.empty_query()

    def tally(
        self, name: str, among: Query | None = None, start: str = ""
    ) -> list[tuple[str, int]]:
        """A key's values with their counts, which without `among` include deleted entries."""
        found = self._searcher.terms_with_prefix(KEYS, as_term(f"{name}:{start}"), among)
        return [(key[len(name) + 1 :], count) for key, count in found if count]

    def values(self, name: str, start: str) -> list[str]:
        """What could follow `name:`, the most used first."""
        fixed = {"kind": KINDS, "is": (*_STATUSES, *FLAGS)}
        fixed |= dict.fromkeys(("before", "after"), _DATE_EXAMPLES)
        if name in fixed:
            return [value for value in fixed[name] if value.startswith(start)]
        return [value for value, _ in self.tally(name, records.any_term([LIVE, ARCHIVED]), start)]

    def _given(self, where: Filter) -> tuple[list[Query], list[Query]]:
        wanted = [self._matching("tag", tag.casefold()) for tag in where.tags]
        for name in ("category", "phase", "lens", "domain", "store"):
            if (value := getattr(where, name)) is not None:
                wanted.append(self._matching(name, str(value).casefold()))
        if where.kinds:
            wanted.append(any_of(term(f"kind:{kind}") for kind in where.kinds))
        if where.statuses:
            wanted.append(any_of(self._matching("is", status) for status in where.statuses))
        if where.path is not None:
            wanted.append(term(f"path:{where.path}"))
        unwanted: list[Query] = []
        for flag in ("personal", "pinned"):
            if (is_set := getattr(where, flag)) is not None:
                (wanted if is_set else unwanted).append(term(f"is:{flag}"))
        return wanted, unwanted

    def _meant(self, condition: Condition) -> list[str]:
        """The values of `kind:rule,fact`. One still being typed stands for all it could be."""
        name = condition.name
        values = [value.strip() for value in condition.value.casefold().split(",") if value.strip()]
        if values and condition.unfinished:
            if name in ("before", "after"):
                return values if dates.parse_day(values[-1]) else []
            options = self.values(name, values[-1])
            if options and values[-1] not in options:
                values[-1:] = options[:64]
        if name == "kind":
            values = [value.replace("-", "") for value in values]
            return [
                v if v in KINDS else _KIND_SPELLINGS.get(v, v.removesuffix("s")) for v in values
            ]
        return values

    def _understood(self, name: str, value: str, notes: list[str]) -> Query:
        if name in ("before", "after"):
            if day := dates.parse_day(value):
                return _dated(name, day)
            notes.append(dates.not_a_day(name, value))
        elif not value:
            notes.append(f"{name}: needs a value")
        elif name in ("kind", "is") and value not in self.values(name, ""):
            notes.append(f"{name}: takes {', '.join(self.values(name, ''))}, not '{value}'")
        else:
            return self._matching(name, value)
        return Query.empty_query()

    def _matching(self, name: str, value: str) -> Query:
        if name == "is" and value not in FLAGS:
            snoozed = self.snoozed()
            return snoozed if value == "snoozed" else without(term(f"status:{value}"), [snoozed])
        if name == "category":
            return any_of(_categories(value))
        if name == "phase" and value.isdecimal():
            value = value.lstrip("0") or "0"
        return term(f"{name}:{value}")


def _categories(name: str) -> Iterator[Query]:
    """`name`, and what a store with the other vocabulary would have written for it."""
    yield term(f"category:{name}")
    if not categories.is_category(name):
        return
    for store, written in (
        ("jsonl", categories.as_note_category(name)),
        ("maestro", categories.as_insight_category(name)),
    ):
        # Both vocabularies have "pattern", so it stands for another name in one store only.
        narrowed = [term(f"store:{store}")] * (written == "pattern")
        yield all_of([term(f"category:{written}"), *narrowed])
    for other in categories.INSIGHT_CATEGORIES:
        if categories.as_note_category(other) == name != "pattern":
            yield term(f"category:{other}")


def _dated(name: str, day: date) -> Query:
    """Neither `after:` nor `before:` takes an entry with no date."""

    def beside(midnight: datetime) -> Query:
        edge = records.seconds(midnight) << SLOT_BITS
        if name == "after":
            return records.between(records.NEWEST, edge, (1 << 64) - 1)
        return records.between(records.NEWEST, 1 << SLOT_BITS, max(edge - 1, 1 << SLOT_BITS))

    zoneless = term(records.ZONELESS)
    by_calendar = all_of([beside(datetime(day.year, day.month, day.day)), zoneless])
    return any_of([by_calendar, without(beside(dates.midnight(day)), [zoneless])])
