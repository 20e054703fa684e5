"""Entries that people and agents wrote with no tag. They are plain notes, as in a lessons file."""

import re
from collections.abc import Iterator

from workbench.model.entry import Entry
from workbench.stores.freeform.anatomy import dissect_raw
from workbench.stores.freeform.notes import Notes, is_detail
from workbench.stores.freeform.outline import blocks
from workbench.stores.freeform.writing import reworded
from workbench.stores.maestro.tags import hide_tags, show_tags
from workbench.stores.markdown import Page, is_placeholder, marker

# Stands where a tagged entry was, so that no untagged one runs across it.
BOUNDARY = "# \n"

_BOILERPLATE = re.compile(
    r"specs?-add|manage-learn|maestro spec|gotchas, and lessons|YYYY|<spec-entry>", re.I
)
_RECOGNISED = re.compile(r"### (?:\[[\w-]+\] )?\[\d{4}-\d\d-\d\d[^]\n]*+\] .++\n\s*+\S")


def read_untagged(page: Page) -> Iterator[Entry]:
    for entry in map(Notes(page, "learning", "maestro").of_block, blocks(page)):
        yield entry._replace(title=show_tags(entry.title), text=show_tags(entry.text))


def with_text(entry: Entry, text: str) -> str:
    return reworded(dissect_raw(entry.raw, is_detail), hide_tags(text), "Lesson", is_detail)


def loader_serves_prose(page: Page) -> bool:
    """Whether Maestro hands agents this file's free text, which it does until it finds an entry."""
    if any(_RECOGNISED.match(entry.raw) for entry in read_untagged(page)):
        return False
    return any(
        role in ("text", "bullet")
        and not _BOILERPLATE.search(line)
        and not is_placeholder(line.removeprefix(marker(line)).strip())
        for role, line in zip(page.roles, page.lines, strict=True)
    )
