"""The lines of a Markdown store that say something and are in no entry."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

from workbench.model.entry import Entry
from workbench.stores.freeform.governing import label_of
from workbench.stores.freeform.grouping import reads_as_sentence
from workbench.stores.freeform.items import Block, Part, parts_of
from workbench.stores.freeform.labels import split_lead
from workbench.stores.freeform.outline import is_comment, outline
from workbench.stores.freeform.scaffolding import (
    has_a_blank,
    introduces_file,
    is_stand_in,
    is_stock_footer,
)
from workbench.text.markdown import Bullet, Page, label, plain
from workbench.text.strings import lines_of

# A longer remark may well hold more than what the file is for.
_REMARK_LENGTH = 160
_LABEL_WORDS = 6
# As in "You must never:".
_BARE_ORDER_WORDS = 3
_ORDERS = re.compile(r"\b(?:must|never|always|only|do not|don['’]t)\b|必须|禁止|不要|不得", re.I)


def unread_lines(
    page: Page, entries: Iterable[Entry], known: Collection[int] = ()
) -> Iterator[range]:
    """`known` are lines that the store itself accounts for, such as those of an index."""
    entries = list(entries)
    taken = {*known, *lines_in(entries)}
    blocks = list(outline(page, tables=True))
    carried = {name for block in blocks if block.start in taken for name in block.governors}
    for block in blocks:
        taken.update(_scaffolding_in(page, block, carried))
    for heading in page.headings():
        if is_comment(page, heading):
            continue
        is_empty = all(
            i not in taken or _only_opens(page, i) for i in range(heading.start + 1, heading.end)
        )
        if not (is_empty and heading.level > 1 and _says_something(heading.text)):
            taken.add(heading.start)
    said = [i for i, role in enumerate(page.roles) if role in ("text", "bullet", "code", "heading")]
    for is_taken, run in groupby(said, taken.__contains__):
        if not is_taken:
            lines = list(run)
            yield range(lines[0], lines[-1] + 1)


def _only_opens(page: Page, index: int) -> bool:
    """Whether a line is blank, or a heading or a label that waits for something below it."""
    is_label = page.lines[index].rstrip("*\n ").endswith((":", "："))
    return is_label or page.roles[index] in ("blank", "break", "comment", "heading")


def _says_something(heading: str) -> bool:
    lead, text = split_lead(heading)
    return reads_as_sentence(text) or bool(lead.date and label_of(text))


def lines_in(entries: Iterable[Entry]) -> Iterator[int]:
    for entry in entries:
        yield from range(entry.line - 1, entry.line - 1 + len(lines_of(entry.raw)))


def _scaffolding_in(page: Page, block: Block, carried: Collection[str]) -> Iterator[int]:
    """The lines of a block that need be in no entry. Each part is judged alone, so that a lesson
    that was written into a template or a preface is not passed over with it."""
    if block.role == "table":  # That leaves its header and the rows that are blank.
        yield from range(block.start, block.end)
    elif block.role != "entry":
        for part in parts_of(page, block.start, block.end):
            if _teaches_nothing(page, block, part, carried):
                yield from range(part.start, part.end)


def _teaches_nothing(page: Page, block: Block, part: Part, carried: Collection[str]) -> bool:
    said = page.raw(part.start, part.end)
    if part.shape == "code":
        return bool(block.level) or has_a_blank(said) or introduces_file(said)
    if block.role == "scaffolding":
        if label_of(said) in carried or is_stock_footer(said):
            return True
        # A link, an aside or a lead-in with nothing below it may still give a whole order.
        if _ORDERS.search(said) and len(plain(said).split()) > _BARE_ORDER_WORDS:
            return False
        is_label = len(said.split()) <= _LABEL_WORDS
        is_form = part.marker and (label(said) or "](" in said or said.rstrip().endswith(">"))
        is_empty = part.shape == "table" or bool(is_form)
        return is_label or is_empty or _is_remark(said)
    if all(map(_is_a_key, lines_of(said))):
        return True
    if block.role == "guidance" and (has_a_blank(said) or is_stand_in(page, Bullet(*part[1:4]))):
        return not _ORDERS.search(said)
    is_label = said.rstrip("*\n ").endswith((":", "：")) or bool(part.marker and label(said))
    return _is_remark(said) and (introduces_file(said) or bool(block.level and is_label))


def remarks_in(page: Page, start: int, end: int) -> Iterator[int]:
    """The lines that may be passed over, of a section that its store knows to explain the file."""
    for part in parts_of(page, start, end):
        said = page.raw(part.start, part.end)
        if part.shape in ("table", "code") or _is_remark(said):
            yield from range(part.start, part.end)


def _is_remark(text: str) -> bool:
    """Whether it is short and gives no order."""
    return len(plain(text)) <= _REMARK_LENGTH and not _ORDERS.search(text)


def _is_a_key(line: str) -> bool:
    """As in "Status: open | closed"."""
    found = label(line)
    return found is not None and " | " in found.value
