"""Add one confirmation or failure to an entry's lines, in that entry's own style."""

from collections import defaultdict

from workbench.model.entry import Entry, Evidence
from workbench.model.times import today
from workbench.stores.domain.evidence import (
    Counter,
    counter,
    counter_in_prose,
    names_tasks,
    quoted,
    spelled,
)
from workbench.stores.domain.reading import is_detail
from workbench.stores.domain.style import confirmed_across, style_of
from workbench.stores.freeform.anatomy import dissect_raw
from workbench.stores.freeform.labels import CONFIRMED, EVIDENCE, FAILED
from workbench.stores.markdown import hanging, is_placeholder, marker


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
