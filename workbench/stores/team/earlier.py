"""Findings from before there was a log: saved reviews, mentoring notes and session proposals."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

from workbench.model.errors import BadFile, Problem
from workbench.model.times import iso
from workbench.stores.markdown import Page, label, plain
from workbench.stores.structured import load_json
from workbench.stores.team.log import Finding, new_finding
from workbench.stores.team.prose import Remark, remarks

_NAMED_DAY = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_FEWEST_WORDS = 3


def named_day(path: str) -> str | None:
    found = _NAMED_DAY.match(posixpath.basename(path))
    return iso("-".join(found.groups())) if found else None


def read_review(text: str, path: str, repo: str) -> list[Finding]:
    saved = load_json(text, path)
    rows = saved.get("findings") if isinstance(saved, dict) else None
    if not isinstance(rows, list):
        raise BadFile(Problem(path, 1, "This review has no list of findings", "Remove the file"))
    found = []
    for row in rows:
        if isinstance(row, dict) and isinstance(row.get("text"), str):
            place = ":".join(str(row[key]) for key in ("path", "line") if row.get(key))
            severity, origin = (str(row.get(key) or "") for key in ("severity", "origin"))
            found.append(Remark(row["text"], severity, origin, place))
    return _dated(found, path, repo, "review")


def read_mentoring(text: str, path: str, repo: str) -> list[Finding]:
    page = Page(text, path)
    return _dated(remarks(text) or _points(page, 0, len(page.lines)), path, repo, "mentor")


def read_proposal(text: str, path: str, repo: str) -> list[Finding]:
    """A team pattern only sums up other findings, so it is never evidence itself."""
    if "team-pattern" in posixpath.basename(path):
        return []
    page = Page(text, path)
    found = remarks(text)
    if not found and "mentor-standard-gap" in path:
        found = list(_points(page, 0, len(page.lines)))[:1]
    for heading in page.headings():
        if plain(heading.text).casefold().startswith("corrections"):
            found += _points(page, heading.start + 1, heading.end)
    return _dated(found, path, repo, "proposal")


# Glob below a checkout -> its reader.
READERS: dict[str, Callable[[str, str, str], list[Finding]]] = {
    ".octopus/reviews/*.json": read_review,
    "docs/mentoring/*.md": read_mentoring,
    ".octopus/proposals/*.md": read_proposal,
    ".octopus/proposals/archive/*/*.md": read_proposal,
}


def _points(page: Page, start: int, end: int) -> Iterator[Remark]:
    """The opening sentence of each bullet and paragraph."""
    while start < end:
        stop = start + 1
        if page.roles[start] == "bullet":
            bullet = next(page.bullets(start, end))
            stop, text = bullet.end, page.bullet_text(bullet)
        elif page.roles[start] == "text":
            while stop < end and page.roles[stop] == "text":
                stop += 1
            text = page.raw(start, stop)
        else:
            text = ""
        start = stop
        if (named := label(text)) and "**" in named.prefix:
            text = "" if named.key in ("date", "session", "project", "promoted") else named.value
        sentence = re.split(r"(?<=[.!?。])\s", plain(text[:2000]).strip('"“”> '), maxsplit=1)[0]
        if len(sentence.split()) >= _FEWEST_WORDS or not sentence.isascii():
            yield Remark(sentence)


def _dated(found: Iterable[Remark], path: str, repo: str, source: str) -> list[Finding]:
    day = named_day(path)
    if day is None:
        return []
    return [new_finding(day, repo, r.topic, r.severity, r.source or source, r.file) for r in found]
