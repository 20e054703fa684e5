"""One entry of `.learnings/`: its labels, its sections and its text."""

import re
from typing import NamedTuple

from workbench.text.markdown import Heading, Label, Page, label, marker

# The owner's section names and labels are sometimes translated.
_NAMES = {
    "状态": "status",
    "记录时间": "logged",
    "时间": "logged",
    "标签": "tags",
    "来源": "source",
    "recurrences": "recurrence count",
    "recurrence": "recurrence count",
}
# In an entry with no sections, any other label, such as "Lesson:", is what the entry says.
_BOOKKEEPING = re.compile(
    r"logged|date|priority|severity|area|category|tags|source|(?:previous )?status|promoted"
    r"|skill path|archived because|recurrence count|(?:first|last) seen|pattern key|see also"
    r"|related files|优先级|领域"
)
_FILING = re.compile(r"meta ?dat\w+|resolution|元数据|元信息|解决记录", re.I)
_SUMMARY = re.compile(r"summary|requested capability|resum\w+|摘要|总结|概述", re.I)


class Labelled(NamedTuple):
    line: int
    label: Label


class Record:
    def __init__(self, page: Page, start: int, end: int, sections: list[Heading]) -> None:
        """`sections` are the headings between `start` and `end`."""
        self.page, self.start, self.end = page, start, end
        self.labels: dict[str, Labelled] = {}
        # All that its labels say, with their lists, by the name as it is first written.
        self.fields: dict[str, str] = {}
        # The lines of the text, less the heading of an opening summary.
        self.prose: list[int] = []
        self.summary: int | None = None
        # Where new labels go: below the opening ones, and below those under Metadata.
        self.head_end = start + 1
        self.metadata_end: int | None = None
        bounds = [*(section.start for section in sections), end]
        if sections:
            self._read_head(bounds[0])
        else:
            self._read_labelled_text()
        for section, stop in zip(sections, bounds[1:], strict=True):
            self._read_section(section, stop)

    def _read_head(self, end: int) -> None:
        for index in range(self.start + 1, end):
            if not self.prose and self._take_label(index):
                self.head_end = index + 1
            elif self.prose or self.page.roles[index] not in ("blank", "conflict"):
                self.prose.append(index)

    def _read_labelled_text(self) -> None:
        for index in range(self.start + 1, self.end):
            found = label(self.page.lines[index])
            kept = found and _BOOKKEEPING.fullmatch(_NAMES.get(found.key, found.key))
            if kept and self._take_label(index):
                self.head_end = self.head_end if self.prose else index + 1
            elif self.prose or self.page.roles[index] not in ("blank", "conflict"):
                self.prose.append(index)

    def _read_section(self, section: Heading, end: int) -> None:
        name = section.text.strip("*:： ")
        if filing := _FILING.fullmatch(name):
            taken = self._read_filing(name, range(section.start + 1, end))
            if taken and filing[0].lower().startswith(("meta", "元")):
                self.metadata_end = taken[-1] + 1
            if taken:
                return
        opens = not self.prose and self.summary is None and bool(_SUMMARY.fullmatch(name))
        self.summary = section.start if opens else self.summary
        self.prose += range(section.start + opens, end)

    def _read_filing(self, name: str, lines: range) -> list[int]:
        """Gives the lines of its labels. Other lines belong to the label above them."""
        if not any(label(self.page.lines[i]) for i in lines if not self.page.hidden(i)):
            return []
        taken = []
        for index in lines:
            line = self.page.lines[index]
            if self._take_label(index):
                taken.append(index)
                name = (label(line) or Label(name, "", "")).name
            elif self.page.roles[index] in ("text", "bullet", "code"):
                self._note(name, line[len(marker(line)) :].strip(), ", " if marker(line) else " ")
        return taken

    def _note(self, name: str, value: str, joint: str) -> None:
        if value:
            self.fields[name] = joint.join(filter(None, [self.fields.get(name), value]))

    def _take_label(self, index: int) -> bool:
        found = None if self.page.hidden(index) else label(self.page.lines[index])
        if found:
            self.labels.setdefault(_NAMES.get(found.key, found.key), Labelled(index, found))
            self._note(found.name, found.value, "; ")
        return found is not None

    @classmethod
    def of(cls, raw: str) -> "Record":
        page = Page(raw)
        return cls(page, 0, page.trimmed(0, len(page.lines)), page.headings()[1:])

    @property
    def text(self) -> str:
        return self.page.text(self.prose)

    def said(self, key: str) -> str:
        if key not in self.labels:
            return ""
        line, found = self.labels[key]
        if found.value or self.page.roles[line] != "bullet":
            return found.value
        return self.page.said_by(found, line + 1, next(self.page.bullets(line, self.end)).end)


def relabelled(raw: str, name: str, value: str | None, *, metadata: bool = False) -> str:
    """An entry's lines with one label set, or removed by None."""
    record = Record.of(raw)
    lines = record.page.lines
    if found := record.labels.get(name.casefold().replace("-", " ")):
        lines[found.line] = "" if value is None else found.label.line(value)
    elif value is not None and metadata and record.metadata_end:
        lines.insert(record.metadata_end, f"- {name}: {value}\n")
    elif value is not None:
        lines.insert(record.head_end, f"**{name}**: {value}\n")
    return "".join(lines)


def with_text(raw: str, body: str, heading: str = "### Summary\n") -> str:
    """An entry's lines with `body` where its text was, under `heading` if it has no summary."""
    record = Record.of(raw)
    lines, prose = record.page.lines, set(record.prose)
    if record.summary is None:
        at, body = record.head_end, f"\n{heading}{body}"
    else:
        at = record.summary + 1
    rest = "".join(lines[i] for i in range(at, len(lines)) if i not in prose).lstrip("\n")
    if "heading" not in record.page.roles[1:]:  # Labels that followed the text must stay labels.
        return "".join(lines[:at]) + rest + body + "\n"
    return "".join(lines[:at]) + body + "\n" + (rest and "\n" + rest)
