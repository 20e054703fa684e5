"""Counters and evidence as domain entries spell them."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from workbench.model.entry import Evidence
from workbench.stores.freeform.entry_parts import Detail, EntryParts
from workbench.stores.freeform.labels import CONFIRMED, DATE, EVIDENCE, FAILED
from workbench.text.dates import iso
from workbench.text.markdown import is_placeholder, split_escaped, unescape
from workbench.text.strings import one_line

# "3", "3 / 5", "3 of 5", "~2-3"; not a date.
_NUMBER = (
    r"(?P<count>~?(?P<n>\d{1,6}+)(?![-/.]\d+[-/.]\d)(?:[-–]\d{1,3}\b)?)"
    r"(?:[*_]*\s?(?:[/／]|of|van)\s?[*_]*(?P<of>\d{1,6}))?"
)
_COUNT = re.compile(rf"[*_`]*{_NUMBER}")
_IN_PROSE = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?:confirmations?(?: count)?|confirmed|bevestig\w{{1,6}}|确认次数)[*_]{{0,2}}"
        rf"(?:[:：][*_ ]{{0,3}}| \(?(?=\d+ ?[/x×])){_NUMBER}",
        rf"(?<![\w/.-]){_NUMBER}(?:[x×]| keer)? (?:confirmations?|bevestig)",
    )
]
_ACROSS = re.compile(r"across[*_]{0,2}:?[*_]{0,2}", re.I)
_VERDICTS = {"confirmed": True, "failed": False, "history": None}
_TRAILER = re.compile(
    r"(?<!\\)\[(confirmed|failed|history)((?:; \w+: (?:\\.|[^\\;\[\]])*+)*+)\]$", re.I
)
_LINK = re.compile(r"; (\w+): ((?:\\.|[^\\;])*)")
_DATED = re.compile(rf"[*\[(]{{0,2}}({DATE})[*\])]{{0,2}}(?: \(([^()]{{1,60}})\))?[*:：—– -]*")
_TASK = re.compile(r"[*`]{0,2}((?:[^\s:*`]{1,60} ){0,2}[^\s:*`]{1,60})[*`]{0,2}:(?:\*\*)? ")


class Counter(NamedTuple):
    value: int
    threshold: int | None
    # Where the number is written.
    line: int
    span: tuple[int, int]
    detail: Detail | None


def counter(entry: EntryParts, keys: Collection[str]) -> Counter | None:
    for detail in entry.details:
        line = entry.page.lines[detail.start]
        if detail.key in keys and (found := _COUNT.match(line, len(detail.label.prefix))):
            return _counter(found, detail.start, detail)
    return None


def counter_in_prose(entry: EntryParts) -> Counter | None:
    """A count of confirmations in the middle of a paragraph."""
    for index in (entry.block.start, *entry.prose, *(detail.start for detail in entry.details)):
        for pattern in () if entry.page.hidden(index) else _IN_PROSE:
            found = pattern.search(entry.page.lines[index])
            # "needs 5 confirmations" is a threshold, not a count.
            if found and (pattern is _IN_PROSE[0] or found["of"] or "bevestigd" in found.string):
                return _counter(found, index, None)
    return None


def _counter(found: re.Match[str], line: int, detail: Detail | None) -> Counter:
    threshold = int(found["of"] or 0) or None
    return Counter(int(found["n"]), threshold, line, found.span("count"), detail)


def evidence_of(entry: EntryParts, unmarked: bool | None) -> tuple[Evidence, ...]:
    """`unmarked` is the side of an item that does not say which it is on."""
    items: list[Evidence] = []
    tasks: list[str] = []
    for detail in entry.details:
        if detail.key in CONFIRMED and names_tasks(detail):
            tasks += _tasks(_ACROSS.split(entry.value(detail), 1)[1])
        elif detail.key in EVIDENCE:
            items += (_read(note, unmarked) for note in _notes(entry, detail))
        elif (detail.key in CONFIRMED or detail.key in FAILED) and not _only_counts(detail):
            items += (_read(note, detail.key in CONFIRMED) for note in _notes(entry, detail))
    described = {item.task for item in items if item.supports}
    return (*(Evidence("", True, task) for task in tasks if task not in described), *items)


def _only_counts(detail: Detail) -> bool:
    return detail.end == detail.start + 1 and bool(_COUNT.match(detail.label.value))


def names_tasks(detail: Detail) -> bool:
    return bool(_ACROSS.search(detail.label.value))


def _tasks(listed: str) -> list[str]:
    tasks = (task.strip() for task in re.findall(r"(?:\\.|[^\\,]++)++", listed))
    return [_unquoted(task) for task in tasks if task.strip(".…")]


def _notes(entry: EntryParts, detail: Detail) -> Iterator[str]:
    page = entry.page
    bullets = list(page.bullets(detail.start + 1, detail.end))
    inline = entry.value(detail._replace(end=bullets[0].start) if bullets else detail)
    counted = detail.key not in EVIDENCE and _COUNT.match(inline)
    if not counted and not is_placeholder(inline):
        yield unescape(inline)
    for bullet in bullets:
        if not is_placeholder(note := one_line(page.bullet_text(bullet))):
            yield note


def _read(note: str, supports: bool | None) -> Evidence:
    date = task = None
    if dated := _DATED.match(note):
        date, task = iso(dated[1]), dated[2]
    if trailer := _TRAILER.search(note):
        links = {name.lower(): _unquoted(value) for name, value in _LINK.findall(trailer[2])}
        start = dated.end(1) + 1 if dated else 0
        said, side = note[start : trailer.start()].strip(), _VERDICTS[trailer[1].lower()]
        return Evidence(said, side, links.get("task"), date, *map(links.get, _SESSION))
    note = note[dated.end() :] if dated else note
    if not task and (named := _TASK.match(note)):
        task, note = named[1], note[named.end() :]
    return Evidence(note, supports, task, date)


_SESSION = ("session", "message")


def spelled(item: Evidence, *, citation: bool = False) -> str:
    """One line for an item. A citation that is only a note needs no brackets."""
    said = (f"{item.date[:10]}: " if item.date else "") + one_line(item.note)
    bare = Evidence(one_line(item.note), date=item.date)
    if not (citation and item == bare and _read(said, None) == bare):
        verdict = next(word for word, side in _VERDICTS.items() if side is item.supports)
        links = ((name, getattr(item, name)) for name in ("task", *_SESSION))
        listed = "".join(f"; {name}: {quoted(value)}" for name, value in links if value)
        said = f"{said.rstrip()} [{verdict}{listed}]"
    return split_escaped(said)[0]


def quoted(value: str) -> str:
    return re.sub(r"[\\;,\[\]]", r"\\\g<0>", one_line(value))


def _unquoted(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value)
