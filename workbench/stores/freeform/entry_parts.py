"""One entry taken apart: its lead, its text and its labelled details."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import NamedTuple

from workbench.stores.base import text_ref
from workbench.stores.freeform.governing import label_of
from workbench.stores.freeform.items import Block, parts_of
from workbench.stores.freeform.labels import (
    CLAIM,
    CONFIRMED,
    DETAILS,
    EVIDENCE,
    FAILED,
    Lead,
    entry_label,
    split_lead,
)
from workbench.stores.freeform.table import rows_of, tables
from workbench.text.markdown import (
    Bullet,
    Heading,
    Label,
    Page,
    first_paragraph,
    indent,
    marker,
    title_of,
    unescape,
)
from workbench.text.strings import one_line

HEADING_LENGTH = 100
_RELEASED_ID = re.compile(r"[A-Z]+(?:-[A-Z]+-|-)?\d+[a-z]?", re.I)
_TAKE_LISTS = CONFIRMED | FAILED | EVIDENCE

# Whether a label, by its key, is a detail. The others stay in the text.
IsDetail = Callable[[str], bool]


class Detail(NamedTuple):
    """A label with its wrapped lines and its list."""

    start: int
    end: int
    label: Label
    key: str
    indent: int
    bulleted: bool


class EntryParts(NamedTuple):
    page: Page
    block: Block
    lead: Lead
    text: str
    # The lines below the first that belong to `text`.
    prose: list[int]
    details: list[Detail]

    @property
    def raw(self) -> str:
        return self.page.raw(self.block.start, self.block.end)

    @property
    def title(self) -> str:
        if not self.block.level:
            return title_of(self.text)
        heading, _, body = self.text.partition("\n")
        is_bare = len(heading) < 40 and not (self.lead.written or label_of(heading))
        # A heading such as "Notes" doesn't say what was learned.
        return title_of((is_bare and first_paragraph(body)) or heading)

    def find(self, keys: Collection[str]) -> Detail | None:
        return next((detail for detail in self.details if detail.key in keys), None)

    def value(self, detail: Detail | None) -> str:
        """All that a detail says, on one line."""
        if detail is None:
            return ""
        if detail.end == detail.start + 1:
            return one_line(detail.label.value)
        return self.page.said_by(detail.label, detail.start + 1, detail.end)


def dissect(page: Page, block: Block, is_detail: IsDetail) -> EntryParts:
    prose, details = _sort_lines(page, block, is_detail)
    first = page.lines[block.start].strip()
    if block.level:
        lead, claim = split_lead(re.sub(r" #+$", "", first.lstrip("#")).strip())
        body = page.text(prose)
        if not claim or (body and claim == heading_for(body)):
            text = body
        else:
            text = page.text(prose, first=claim)
    else:
        lead, claim = split_lead(page.lines[block.start][len(block.marker) :].strip())
        bullet = Bullet(block.start, block.end, block.marker)
        text = page.bullet_text(bullet, prose, first=claim) if prose else unescape(claim.strip())
    return EntryParts(page, block, lead, text or unescape(lead.written.strip()), prose, details)


def earlier_refs(store: str, parts: EntryParts, is_detail: IsDetail) -> tuple[str, ...]:
    """The refs that release 0.1.0 gave an entry's lines, where it read them otherwise."""
    page, block, entry_id = parts.page, parts.block, parts.lead.id
    missed_id = entry_id is not None and not _RELEASED_ID.fullmatch(entry_id)
    whole = _section_ref(store, page, block, is_detail) if block.parted else ()
    if not (block.joined or missed_id):
        return whole
    inside = parts_of(page, block.start + bool(block.level), block.end, as_released=True)
    apart = [Block(p.start, p.end, 0, p.marker) for p in inside if p.shape != "break"]
    if block.level and "heading" not in page.roles[block.end :]:  # The file's footer was in it.
        apart.append(block._replace(end=page.trimmed(block.start, len(page.lines))))
    if "heading" in page.roles[block.start + 1 : block.end]:
        inner = Page(page.raw(block.start + 1, block.end))
        sections = (inner.raw(h.start, inner.trimmed(h.start, h.end)) for h in inner.headings())
        whole += tuple(text_ref(store, page.path, dissect_raw(s, is_detail).text) for s in sections)
    texts = [dissect(page, each, is_detail).text for each in apart]
    for table in tables(page, block.start, block.end):
        texts += (row.text for row in rows_of(page, table))
    if missed_id:
        texts.append(parts.lead.before(parts.text))
    return (*whole, *(text_ref(store, page.path, text) for text in texts))


def _section_ref(store: str, page: Page, block: Block, is_detail: IsDetail) -> tuple[str, ...]:
    return (_ref_of_section(store, page, page.heading_over(block.start, block.parted), is_detail),)


@lru_cache(maxsize=1)
def _ref_of_section(store: str, page: Page, heading: Heading, is_detail: IsDetail) -> str:
    whole = Block(heading.start, page.trimmed(heading.start, heading.end), heading.level, "")
    return text_ref(store, page.path, dissect(page, whole, is_detail).text)


def dissect_raw(raw: str, is_detail: IsDetail) -> EntryParts:
    """An entry's own lines, away from their file."""
    page = Page(raw)
    level = len(raw.lstrip()) - len(raw.lstrip().lstrip("#"))
    opener = "#" * level + " " if level else marker(page.lines[0])
    return dissect(page, Block(0, len(page.lines), level, opener), is_detail)


def heading_for(text: str) -> str:
    """A heading for a text too long or too odd to be one. It is not read back as text."""
    return title_of(text, HEADING_LENGTH).strip("#*\\ ") or "Untitled"


def _sort_lines(page: Page, block: Block, is_detail: IsDetail) -> tuple[list[int], list[Detail]]:
    prose: list[int] = []
    details: list[Detail] = []
    blanks: list[int] = []
    current: Detail | None = None
    for index in range(block.start + 1, block.end):
        role = page.roles[index]
        if role == "blank":
            blanks.append(index)
            continue
        if role in ("comment", "conflict"):
            continue
        found = entry_label(page.lines[index]) if role in ("text", "bullet") else None
        key = found.key if found else ""
        if current and _continues(page, current, index, key):
            current = details[-1] = current._replace(end=index + 1)
        elif found and is_detail(key) and not _is_prose(page, block, index, found, current):
            depth = max(indent(page.lines[index]), 0 if block.level else len(block.marker))
            current = Detail(index, index + 1, found, key, depth, role == "bullet")
            details.append(current)
        else:
            current = None
            prose += [*blanks, index]
        blanks = []
    return prose, details


def _continues(page: Page, detail: Detail, index: int, key: str) -> bool:
    role = page.roles[index]
    if indent(page.lines[index]) > detail.indent:
        return True
    if role == "bullet":
        takes_list = detail.key in _TAKE_LISTS or not detail.label.value
        return takes_list and not detail.bulleted and key not in DETAILS and key not in CLAIM
    return role in ("text", "code") and index == detail.end and not key


def _is_prose(page: Page, block: Block, index: int, found: Label, after: Detail | None) -> bool:
    """Whether an unknown label is only a sentence with a colon, or one item of a list of points."""
    if found.key in DETAILS or after:
        return False
    if page.roles[index] == "bullet":
        return index - 1 > block.start and page.roles[index - 1] == "bullet"
    wrapped = not block.level and not indent(page.lines[index])
    return wrapped or found.name[0].islower() or len(found.name.split()) > 3
