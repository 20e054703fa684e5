"""How a file writes its entries, and a new entry written the same way."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.model.entry import Draft, Evidence
from workbench.model.settings import Settings
from workbench.model.text import one_line
from workbench.model.times import today
from workbench.stores.domain.evidence import counter, quoted, spelled
from workbench.stores.freeform.anatomy import Anatomy
from workbench.stores.freeform.labels import CLAIM, CONFIRMED, CREATED, EVIDENCE, FAILED
from workbench.stores.markdown import label, marker

# A draft's fields that are written from its counts and origin, or that described its old place.
_OWN = CLAIM | CONFIRMED | FAILED | EVIDENCE | CREATED
_OWN |= {"section", "status", "last tested", "formerly", "basis", "archived", "archived because"}
_LEADING = ("predicted outcome",)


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


def style_of(sample: Anatomy) -> Style:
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
    return [found for found in (origin.field("Formerly"), origin.id) if found]
