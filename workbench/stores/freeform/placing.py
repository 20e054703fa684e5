"""Where an entry's lines go in a page, and what goes with them when they leave."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Append, Insert, Replace
from workbench.stores.base import Files
from workbench.stores.freeform.outline import Block, Stretch, blocks, pieces, section_of
from workbench.stores.markdown import Page, is_placeholder

Placement = Append | Insert | Replace

# A bullet, a table's divider or a line of a log: while one is left, the topic stays a topic.
_ITEM = re.compile(r"^(?:(?:[-*+]|\d{1,9}[.)]) |\|[ :]*-|\[?\d{4}-\d\d-\d\d\]? \|)", re.M)
PLACEHOLDER = "- None yet.\n"


def placed(
    page: Page,
    lines: str,
    choices: Iterable[Placement],
    section: str,
    fits: Callable[[Page, Block], bool] = lambda page, block: True,
) -> Placement:
    """The first choice after which `lines` are an entry that `fits` and no other has changed.

    The last resort is a new `section` at the end.
    """
    expected = sorted([lines, *(page.raw(b.start, b.end) for b in blocks(page, tables=True))])
    last_resort = Append(page.path, f"## {section}\n\n{lines}", gap=True)
    for choice in (*choices, last_resort):
        start, after = position(page, choice)[0], Page(text_after(page, choice), page.path)
        found = blocks(after, tables=True)
        same = sorted(after.raw(block.start, block.end) for block in found) == expected
        new = next((block for block in found if block.start >= start), None)
        if same and new and fits(after, new):
            return choice
    if page.problems:
        raise Refusal(f"Nothing can be added until this is mended: {page.problems[0]}"[:-1])
    return last_resort


def text_after(page: Page, placement: Placement) -> str:
    start, end = position(page, placement)
    text = placement.new if isinstance(placement, Replace) else placement.text
    gap = "\n" if isinstance(placement, Append) and placement.gap else ""
    return page.raw(0, start) + gap + text + page.raw(end, len(page.lines))


def position(page: Page, placement: Placement) -> tuple[int, int]:
    """The lines that a placement takes the place of."""
    if isinstance(placement, Replace):
        return placement.line - 1, placement.line
    if isinstance(placement, Insert):
        return (placement.line - 1 + placement.after.count("\n"),) * 2
    return (len(page.lines),) * 2


def after_block(page: Page, block: Block, lines: str, found: Sequence[Block]) -> Placement:
    """Below an entry, spaced as the file's entries are."""
    if block.level or lines.startswith("#"):
        ruled = len(found) > 1 and "break" in page.roles[found[-2].end : found[-1].start]
        return below(page, block.end, ("\n---\n\n" if ruled else "\n") + lines)
    previous = next((b for b in reversed(found) if b.start < block.start), None)
    if previous and previous.sections == block.sections:
        spaced = previous.end < block.start
    else:
        spaced = block.end - block.start > 1 and page.roles[block.start - 1] == "blank"
    return below(page, block.end, "\n" * spaced + lines)


def in_section(page: Page, section: str, lines: str) -> Iterator[Placement]:
    """Ways to come last under the heading `section`, which is added if the page lacks it."""
    found = blocks(page, tables=True)
    headed = lines.startswith("#")
    alike = [b for b in found if section_of(b) == section and bool(b.level) == headed]
    if alike:
        yield after_block(page, alike[-1], lines, found)
    stretches = [piece for piece in pieces(page, tables=True) if isinstance(piece, Stretch)]
    # With no section, an entry goes below the file's title and not above it.
    titled = not section and len(stretches) > 1 and page.lines[stretches[0].end].startswith("# ")
    if titled:
        yield _in_stretch(page, stretches[1], lines)
    if named := [stretch for stretch in stretches if section_of(stretch) == section]:
        yield _in_stretch(page, named[-1], lines)
    elif section and not lines.startswith("## "):
        yield Append(page.path, f"## {section}\n\n{lines}", gap=True)
    if headed:
        yield Append(page.path, lines, gap=True)


def _in_stretch(page: Page, stretch: Stretch, lines: str) -> Placement:
    for bullet in page.bullets(stretch.start, stretch.end):
        if bullet.end == bullet.start + 1 and is_placeholder(page.bullet_text(bullet)):
            return Replace(page.path, page.lines[bullet.start], lines, bullet.start + 1)
    end = stretch.end
    while end > stretch.start and page.roles[end - 1] in ("blank", "break"):
        end -= 1
    if end == 0:
        return Insert(page.path, "", lines + "\n") if page.lines else Append(page.path, lines)
    return below(page, end, "\n" + lines)


def below(page: Page, end: int, lines: str) -> Placement:
    """Before the line `end`."""
    if end == len(page.lines):
        return Append(page.path, lines.lstrip("\n"), gap=lines.startswith("\n"))
    # A few lines, so that the place is still found when the file has shifted.
    start = max(0, end - 3)
    return Insert(page.path, page.raw(start, end), lines, start + 1)


def removal(files: Files, entry: Entry) -> Replace:
    """Take an entry out, with the horizontal rule that closes it."""
    text = "\n" + (files.read(entry.path) or "").removesuffix("\n") + "\n"
    closers = ("\n---\n", "---\n") if entry.raw.startswith("#") else ()
    span = next((entry.raw + c for c in closers if entry.raw + c in text), entry.raw)
    stays = PLACEHOLDER if _last_of_its_topic(text, span) else ""
    return Replace(entry.path, span, stays, entry.line)


def _last_of_its_topic(text: str, span: str) -> bool:
    """Whether the topic's introduction, left alone, would read as an entry."""
    above, _, rest = text.partition(f"\n{span}")
    above = above[above.rfind("\n#") + 1 :] + "\n"
    end = re.search(r"^#.*\n", rest, re.M)
    rest = rest[: end.end()] if end else rest
    if _ITEM.search(above) or _ITEM.search(rest):
        return False

    def topic_is_entry(between: str) -> bool:
        found = blocks(Page(above + between + rest), tables=True)
        return any(block.level and block.start == 0 for block in found)

    return topic_is_entry("") and not topic_is_entry(span) and not topic_is_entry(PLACEHOLDER)
