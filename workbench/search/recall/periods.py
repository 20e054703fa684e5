"""The time that a question names: "on 3 May", "in June 2025", "three weeks ago"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from workbench.model.times import now

Period = tuple[datetime, datetime]

_MONTHS = """january february march april may june july august september october november
    december""".split()  # noqa: SIM905
_COUNTS = "a one two three four five six seven eight nine ten".split()  # noqa: SIM905
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
TIME_WORDS = {*_MONTHS, *_COUNTS, *_DAYS, *(f"{unit}s" for unit in _DAYS), "yesterday", "last"}
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b"
_NAMED = rf"\b(?:(in|during|since|last|of) )?(?:{_DAY} (?:of )?)?({'|'.join(_MONTHS)})\b"
_NAMED += rf"(?: {_DAY})?(?:,? ?(\d{{4}})\b)?"
_NUMERIC = r"\b(\d{4})-(\d\d)(?:-(\d\d))?\b|\bin (\d{4})\b"
_AGO = rf"\b(?:(\d{{1,3}}|{'|'.join(_COUNTS)}) (day|week|month|year)s? ago|last (week|month)\b)"
# What was done is often spoken of some days later, and time zones differ.
_EARLY, _LATE = timedelta(days=1), timedelta(days=5)
_MOST = 32


def periods(question: str, years: range) -> list[Period]:
    """A month with no year is looked for in each of `years`."""
    question, found = question.casefold(), []
    for year, month, day in _dates(question, years):
        with suppress(ValueError, OverflowError):
            start = datetime(year, month or 1, day or 1, tzinfo=UTC)
            length = timedelta(days=1 if day else 31 if month else 365)
            found.append((start - _EARLY, start + length + _LATE))
    return [*_relative(question), *found][:_MOST]


def _dates(question: str, years: range) -> Iterator[tuple[int, int, int]]:
    """Year, month and day, with 0 for what is not said."""
    for lead, before, name, after, year in re.findall(_NAMED, question):
        if lead or before or after or year:  # Alone, "may" and "march" are verbs.
            month = _MONTHS.index(name) + 1
            for each in [int(year)] if year else reversed(years):
                yield each, month, int(before or after or 0)
    for year, month, day, alone in re.findall(_NUMERIC, question):
        yield int(year or alone), int(month or 0), int(day or 0)


def _relative(question: str) -> Iterator[Period]:
    for count, unit, last in re.findall(_AGO, question.replace("yesterday", "1 day ago")):
        number = int(count) if count.isdecimal() else max(_COUNTS.index(count or "a"), 1)
        step = timedelta(days=_DAYS[unit or last])
        yield now() - step * (number + 1), now() - step * (number - 1)
