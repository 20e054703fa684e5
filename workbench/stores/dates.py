"""Dates that could be two days. No store guesses: the entry goes undated, and `doctor` says why."""

import re
from collections.abc import Iterator

from workbench.model.errors import Problem
from workbench.model.times import parse_time

# As the value of a label or a key, or at the start of a bullet or a heading.
_YEAR_LAST = re.compile(
    r"(?:\b(?:date|timestamp|ts|logged|created(?:_at)?|last tested)\W{1,6}|^[ \t]*[-*+#]+ \W{0,2})"
    r"(\d\d?[./-]\d\d?[./-]\d{4})\b",
    re.I,
)
_YEAR = re.compile(r"[./-]\d\d?[./-]\d{4}\b")


def ambiguous_dates(path: str, text: str) -> Iterator[Problem]:
    for number, line in enumerate(text.split("\n") if _YEAR.search(text) else (), 1):
        if (found := _YEAR_LAST.search(line)) and parse_time(found[1]) is None:
            cause = f"The date {found[1]} doesn't say which is the day and which the month"
            yield Problem(path, number, cause, "Write it as YYYY-MM-DD")
