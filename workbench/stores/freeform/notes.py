"""The entries of a file of plain notes, and of its archive."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from workbench.model.entry import Entry, Kind
from workbench.stores.base import sessions_in, text_ref
from workbench.stores.freeform.archive_file import shelved
from workbench.stores.freeform.entry_parts import EntryParts, dissect, dissect_raw, earlier_refs
from workbench.stores.freeform.governing import governed, label_for, label_of
from workbench.stores.freeform.items import Block
from workbench.stores.freeform.labels import CREATED, DATE, FILING, day_in, day_in_name
from workbench.stores.freeform.outline import outline, section_of
from workbench.stores.freeform.table import Row, is_log, leading_table, rows_of, tables
from workbench.stores.identity import with_ordinal
from workbench.text.dates import iso
from workbench.text.gist import names_a_remedy
from workbench.text.markdown import Page, label, tags_of, title_of

SECTION = "Section"
# Anything else with a label, such as "Mistake:" or "Fix:", is what the note says.
is_detail = FILING.__contains__

_DATE = re.compile(DATE)
_DATE_IN_BRACKETS = re.compile(rf"(?<=[(（]){DATE}")
_OCCASION = re.compile(r"(?i)\W*(?:context|background|what happened|triggered by[ \w]*)\**[:：]")
_DATED_IN_BOLD = re.compile(r"\*\*[^*\n]+[(（](\d{4}-\d\d-\d\d)[)）]\*\*\n")


class Notes(NamedTuple):
    page: Page
    kind: Kind
    store: str

    def live(self) -> list[Entry]:
        return [entry for block in outline(self.page, tables=True) for entry in self.within(block)]

    def archived(self) -> list[Entry]:
        entries: list[Entry] = []
        for block in outline(self.page, tables=True):
            if block.level and (record := shelved(self.page, block)):
                entry, raw = self._standalone(record.lines), self.page.raw(block.start, block.end)
                entries.append(record.noted(entry)._replace(line=block.start + 1, raw=raw))
            else:
                entries += self.within(block)
        return [entry._replace(status="archived") for entry in entries]

    def within(self, block: Block) -> Iterator[Entry]:
        if block.role == "entry":
            yield self.of_block(block)
        elif block.role == "table":
            counts: Counter[str] = Counter()
            table = next(tables(self.page, block.start, block.end))
            for row in rows_of(self.page, table):
                title = row.title(table, is_governed=bool(block.governors))
                entry = self.of_row(row, self.page.lines[row.line], section_of(block), title)
                if row.count_cell or row.cells:
                    released = text_ref(self.store, self.page.path, row.count_cell or row.text)
                    counts[released] += 1
                    entry = entry._replace(earlier_refs=(with_ordinal(released, counts[released]),))
                column = "" if row.cells else label_of(row.column)
                governors = (*block.governors, *filter(None, [column]))
                yield governed(entry, block.sections, label_for(governors, entry.text))

    def of_block(self, block: Block) -> Entry:
        entry = self._of_parts(dissect(self.page, block, is_detail))
        return governed(entry, block.sections, label_for(block.governors, entry.text))

    def of_row(self, note: Row, raw: str, section: str = "", title: str = "") -> Entry:
        said = {name.casefold(): value for name, value in note.fields}
        return Entry(
            kind=self.kind,
            title=title or title_of(note.text),
            text=note.whole,
            store=self.store,
            path=self.page.path,
            line=note.line + 1,
            raw=raw,
            category=said.get("category"),
            tags=tags_of(said.get("tags")),
            created=next((iso(value) for key, value in said.items() if key in CREATED), None),
            source=said.get("source"),
            fields=note.fields + (((SECTION, section),) if section else ()),
            sessions=sessions_in(note.fields),
            by_decision="basis" in said,
        )

    def _standalone(self, lines: str) -> Entry:
        page = Page(lines)
        table = leading_table(page)
        row = next(rows_of(page, table), None) if table and len(page.lines) == 3 else None
        if table and row and is_log(table):
            return self.of_row(row, "", title=row.title(table, is_governed=False))
        return self._of_parts(dissect_raw(lines, is_detail))

    def _of_parts(self, parts: EntryParts) -> Entry:
        block, lead = parts.block, parts.lead
        fields = tuple((d.label.name.capitalize(), parts.value(d)) for d in parts.details)
        note = Row(block.start, parts.text, fields)
        entry = self.of_row(note, parts.raw, section_of(block), _title(parts))
        return entry._replace(
            id=lead.id,
            earlier_refs=earlier_refs(self.store, parts, is_detail),
            created=entry.created or date_of(parts),
            category=entry.category or (lead.category and lead.category.lower()),
        )


def _title(parts: EntryParts) -> str:
    """A bullet's line on its occasion doesn't say what was learned.

    A heading stays the title even if it is only a topic: pins follow it through outside edits.
    """
    said = "" if parts.block.level else remedy_after_occasion(parts.text)
    return title_of(said) if said else parts.title


def remedy_after_occasion(text: str) -> str:
    """From the first remedy on a label's line, if `text` opens with when or how it came up."""
    first, *lines = text.split("\n")
    if not (lines and (_DATE.match(first) or _OCCASION.match(first))):
        return ""
    for at, line in enumerate(lines):
        if (found := label(line)) and found.value and names_a_remedy(found.name):
            return "\n".join([found.value, *lines[at + 1 :]])
    return ""


def date_of(parts: EntryParts) -> str | None:
    """The date that opens it, or that in its heading, a heading above it or the file's name."""
    block = parts.block
    if own := parts.lead.date or (block.level and day_in(parts.page.lines[block.start])):
        return iso(own)
    heading = parts.page.lines[block.start] if block.level else ""
    if opening := _DATE.match(parts.text) or _DATE_IN_BRACKETS.search(heading):
        return iso(opening[0])
    return date_in_title(parts.text) or date_of_place(block.sections, parts.page.path)


def date_in_title(text: str) -> str | None:
    """The date in brackets that ends a first line in bold."""
    found = _DATED_IN_BOLD.match(text)
    return iso(found[1]) if found else None


@lru_cache(maxsize=1)
def date_of_place(sections: tuple[str, ...], path: str) -> str | None:
    found = _DATE.search(" ".join(reversed(sections)))
    return iso(found[0] if found else day_in_name(path))
