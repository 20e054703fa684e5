"""Write a domain entry's details and counters in the style that its file already has."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.model.entry import Draft, Entry, Evidence
from workbench.model.settings import Settings
from workbench.stores.domain.evidence import (
    Counter,
    counter,
    counter_in_prose,
    names_tasks,
    quoted,
    spelled,
)
from workbench.stores.domain.reading import is_detail
from workbench.stores.freeform.entry_parts import EntryParts, dissect_raw
from workbench.stores.freeform.labels import CLAIM, CONFIRMED, CREATED, EVIDENCE, FAILED
from workbench.text.dates import today
from workbench.text.markdown import hanging, is_placeholder, label, marker
from workbench.text.strings import one_line

# A draft's fields that are written from its counts and origin, or that described its old place.
_OWN = CLAIM | CONFIRMED | FAILED | EVIDENCE | CREATED
_OWN |= {"section", "status", "last tested", "formerly", "basis", "archived", "archived because"}
_LEADING = ("predicted outcome",)


# A new entry.


class Style(NamedTuple):
    """By default, the template's."""

    opener: str = "- "
    # What stands before and after a label's name.
    before: str = "  - "
    after: str = ": "
    confirmed: str = "Confirmed count"
    failed: str = "Failed count"
    confirm_at: int | None = None
    fail_at: int | None = None
    dated: bool = True

    def detail(self, name: str, value: str = "") -> str:
        return f"{self.before}{name}{self.after}{value}".rstrip() + "\n"

    @property
    def item_marker(self) -> str:
        """The bullet of an item below one of these labels."""
        bullet = marker(self.before)
        margin = self.before[: len(self.before) - len(self.before.lstrip())]
        if not bullet:
            hanging = "" if self.opener.startswith("#") else " " * len(self.opener)
            return f"{margin or hanging}- "
        return ("\t" if "\t" in margin else "  ") + re.sub(r"\d+[.)]", "-", bullet)

    def listed(self, items: Iterable[str]) -> str:
        return "".join(f"{self.item_marker}{item}\n" for item in items)


def style_of(sample: EntryParts) -> Style:
    # A line of a log has no room for labels, so its style is a bullet's.
    block = sample.block._replace(marker=sample.block.marker or "- ")
    confirmed, failed = counter(sample, CONFIRMED), counter(sample, FAILED)
    templated = sample.lead.written.startswith("[")
    bullet = "- " if block.level else re.sub(r"\d+[.)]", "-", block.marker.lstrip())
    before = bullet if block.level else " " * len(block.marker.expandtabs(4)) + bullet
    after = ": "
    if sample.details and (block.level or sample.details[0].label.prefix[0].isspace()):
        first = sample.details[0].label
        before, _, after = first.prefix.partition(first.name)
        bold = before[-2:] if before.endswith(("**", "__")) else ""
        after = f"{bold}: " if after.startswith(f"{bold}:") else f":{bold} "
    names = [
        found.detail.label.name
        if found and found.detail and ":" in found.detail.label.prefix
        else usual
        for found, usual in (
            (confirmed, "Confirmed count" if templated else "Confirmations"),
            (failed, "Failed count" if templated else "Failures"),
        )
    ]
    return Style(
        block.marker,
        before,
        after,
        names[0],
        names[1],
        confirmed.threshold if confirmed else None,
        failed.threshold if failed else None,
        dated=bool(block.level or (not sample.lead.date and (sample.details or sample.lead.id))),
    )


def thresholds(style: Style, settings: Settings) -> tuple[int, int]:
    """The file's own, unless the settings were changed."""
    usual = Settings()
    return (
        (settings.confirmations == usual.confirmations and style.confirm_at)
        or settings.confirmations,
        (settings.failures == usual.failures and style.fail_at) or settings.failures,
    )


def details_for(draft: Draft, style: Style, settings: Settings) -> str:
    fields = {found.key: found for n, v in draft.fields if (found := label(f"{n}: {one_line(v)}"))}
    leading = [fields.pop(key) for key in _LEADING if key in fields]
    further = [(found.name, found.value) for key, found in fields.items() if key not in _OWN]
    filing = {"Tags": ", ".join(draft.tags), "Formerly": ", ".join(_former_ids(draft))}
    lines = [
        *(style.detail(found.name, found.value) for found in leading),
        *_testimony(draft, style, settings),
        *([style.detail("Date", today())] if style.dated else []),
        *(style.detail(n, one_line(v)) for n, v in (dict(further) | filing).items() if v),
    ]
    text = "".join(lines)
    return "\n" + text if style.opener.startswith("#") else text


def _testimony(draft: Draft, style: Style, settings: Settings) -> Iterator[str]:
    evidence = draft.evidence
    if draft.kind == "hypothesis":
        confirm_at, fail_at = thresholds(style, settings)
        tested = max((e.date or "" for e in evidence if e.supports is not None), default="")
        yield style.detail(style.confirmed, f"{draft.confirmed}/{confirm_at}")
        yield style.detail(style.failed, f"{draft.failed}/{fail_at}")
        yield style.detail("Last tested", tested[:10] or "not yet")
        yield style.detail("Evidence") + style.listed(map(spelled, evidence))
        return
    if draft.kind == "rule" and draft.by_decision:
        yield style.detail("Basis", "adopted by decision")
        evidence = tuple(item._replace(supports=None) for item in evidence)
    elif draft.kind == "rule" and draft.confirmed:
        yield confirmed_across(style, draft.confirmed, evidence)
        evidence = tuple(item for item in evidence if item != Evidence("", True, item.task))
    items = [spelled(item, citation=draft.kind != "rule") for item in evidence]
    if len(items) == 1:
        yield style.detail("Evidence", items[0])
    elif items:
        yield style.detail("Evidence") + style.listed(items)


def confirmed_across(style: Style, count: int, evidence: Iterable[Evidence]) -> str:
    tasks = dict.fromkeys(quoted(item.task) for item in evidence if item.supports and item.task)
    across = f" across: {', '.join(tasks)}" if tasks else ""
    return f"{style.before.rstrip('*_')}Confirmed {count} times{across}\n"


def _former_ids(draft: Draft) -> list[str]:
    origin = draft.origin
    if origin is None or origin.store != "domain":
        return []
    parts = dissect_raw(origin.raw, is_detail)
    earlier = (parts.value(detail) for detail in parts.details if detail.key == "formerly")
    return [found for found in (*earlier, origin.id) if found]


# One more confirmation or failure.


def testified(entry: Entry, evidence: Evidence) -> str:
    sheet = _Sheet(_with_room(entry.raw))
    evidence = evidence._replace(date=evidence.date or today())
    if entry.kind == "rule":
        sheet.confirm_rule(evidence)
    else:
        sheet.count(entry, bool(evidence.supports))
        sheet.set_last_tested((evidence.date or "")[:10])
    if entry.kind != "rule" or evidence.note or evidence.session:
        sheet.list_evidence(evidence)
    return sheet.text()


def _with_room(raw: str) -> str:
    """A line of a log becomes a bullet, which can have counters below it."""
    if marker(raw.partition("\n")[0]) or raw.lstrip().startswith("#"):
        return raw
    first, *rest = raw.removesuffix("\n").split("\n")
    return f"- {first}\n{hanging(rest, '- ')}"


class _Sheet:
    """An entry's lines, changed and added to without moving those that `parts` points at."""

    def __init__(self, raw: str) -> None:
        self.parts = dissect_raw(raw, is_detail)
        self.style = style_of(self.parts)
        self.lines = list(self.parts.page.lines)
        # New lines, by the line that they follow.
        self.added: dict[int, str] = defaultdict(str)
        self.appended = ""

    def text(self) -> str:
        kept = "".join(line + self.added[index] for index, line in enumerate(self.lines))
        details = self.parts.details
        after_prose = not details or details[-1].end < len(self.lines)
        gap = bool(self.appended and self.parts.block.level and after_prose)
        return kept + "\n" * gap + self.appended

    def count(self, entry: Entry, supports: bool) -> None:
        found = counter(self.parts, CONFIRMED if supports else FAILED)
        if found := found or (counter_in_prose(self.parts) if supports else None):
            self._raise(found)
        elif supports:
            self.appended += self.style.detail(self.style.confirmed, f"1/{entry.confirm_at}")
        else:
            self.appended += self.style.detail(self.style.failed, f"1/{entry.fail_at}")

    def confirm_rule(self, evidence: Evidence) -> None:
        found = counter(self.parts, CONFIRMED)
        if found is None or found.detail is None:
            self.appended += confirmed_across(self.style, 1, [evidence])
            return
        self._raise(found)
        last = self.lines[found.detail.end - 1].rstrip()
        if evidence.task and names_tasks(found.detail):
            comma = "" if last.endswith((":", ",")) else ","
            self.lines[found.detail.end - 1] = f"{last}{comma} {quoted(evidence.task)}\n"
        elif not (evidence.note or evidence.session):
            self.list_evidence(evidence)

    def _raise(self, found: Counter) -> None:
        line, (start, end) = self.lines[found.line], found.span
        self.lines[found.line] = f"{line[:start]}{found.value + 1}{line[end:]}"

    def set_last_tested(self, date: str) -> None:
        if detail := self.parts.find({"last tested"}):
            self.lines[detail.start] = detail.label.line(date)
        else:
            self.appended += self.style.detail("Last tested", date)

    def list_evidence(self, evidence: Evidence) -> None:
        page, item = self.parts.page, spelled(evidence)
        side = CONFIRMED if evidence.supports else FAILED
        has_list = (d for d in self.parts.details if d.key in side and d.end > d.start + 1)
        detail = (
            self.parts.find(EVIDENCE)
            or self.parts.find({"evidence for" if evidence.supports else "evidence against"})
            or next((d for d in has_list if not names_tasks(d)), None)
        )
        if detail is None:
            self.appended += self.style.detail("Evidence") + self.style.listed([item])
            return
        if detail.label.value and is_placeholder(detail.label.value):
            self.lines[detail.start] = detail.label.line("")
        own = self.style._replace(before=detail.label.prefix.partition(detail.label.name)[0])
        bullets = list(page.bullets(detail.start + 1, detail.end))
        for bullet in bullets:
            if bullet.end == bullet.start + 1 and is_placeholder(page.bullet_text(bullet)):
                self.lines[bullet.start] = ""
        opener = bullets[-1].marker if bullets else own.item_marker
        self.added[detail.end - 1] += f"{opener}{item}\n"
