"""What a step of a batch sees of a long file of notes. See `stores.abridgement`."""

import re
import zlib
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import count

from workbench.model.entry import Entry
from workbench.stores import abridgement
from workbench.stores.abridgement import (
    EVERYTHING,
    Excerpt,
    Index,
    Layout,
    Marks,
    Part,
    Spot,
    abridged,
    index_of,
)
from workbench.stores.base import Files, OpenFile
from workbench.stores.freeform.items import Block, Stretch, blocks_in
from workbench.stores.freeform.labels import split_lead
from workbench.stores.freeform.outline import pieces, section_of
from workbench.stores.freeform.table import is_table
from workbench.text.markdown import Page, is_placeholder, plain

# In lines.
_MARGIN = 30


class NotesLayout(Layout):
    """Each topic's heading is a part, as is each block of the outline and each row of a table."""

    @cached_property
    def page(self) -> Page:
        return Page(self.document.text, self.document.path)

    def parts(self) -> Sequence[Part]:
        return [] if self.page.problems else self._outline(self.page)

    def _outline(self, page: Page) -> list[Part]:
        self.blocks: dict[int, Block] = {}
        self._topics: dict[int, Stretch] = {}
        levels = {heading.start: heading.level for heading in page.headings()}
        found: list[Part] = []
        above: list[int] = []
        for piece in pieces(page, tables=True):
            is_topic = isinstance(piece, Stretch)
            start = piece.start - is_topic
            while start in levels and above and levels[above[-1]] >= levels[start]:
                above.pop()
            frame = above[-1] if above else None
            if isinstance(piece, Block):
                self.blocks[start] = piece
                found.append(Part(start, piece[2:], frame))
                above += [start] if piece.level == 1 and piece.role == "guidance" else []
                continue
            if start in levels:
                self._topics[start] = piece
                found.append(Part(start, (levels[start], *piece[2:]), frame))
                above.append(frame := start)
            found += self._within(page, piece, frame)
        return found

    def _within(self, page: Page, stretch: Stretch, heading: int | None) -> Iterator[Part]:
        # The lead-ins in force, and the scaffolding that the next block may have as one.
        frames: list[int | None] = [heading]
        last: Block | None = None
        for block in blocks_in(page, stretch):
            is_lead_in = block.role == "scaffolding" and not block.marker
            follows_one = last is not None and last.role == "scaffolding" and not last.marker
            if not (follows_one if is_lead_in else block.governors != stretch.governors):
                frames = [heading]
            last = self.blocks[block.start] = block
            reading = (*block[2:], page.lines[block.start] * (block.role != "entry"))
            yield Part(block.start, reading, frames[-1])
            if is_lead_in or (block.role == "scaffolding" and block.governors != stretch.governors):
                frames.append(block.start)
            is_grid = all(line[0] == "|" for line in page.lines[block.start : block.end])
            if block.role == "table" or (is_grid and is_table(page, block.start)):
                for row in range(block.start + 2, block.end):
                    self.blocks[row] = block
                    yield Part(row, ("row", reading), block.start)

    def marks(self, part: Part, end: int) -> Marks:
        lines = self.page.lines[part.start : end]
        piece = self._topics.get(part.start) or self.blocks.get(part.start)
        name = self.heading_of(part)
        # The file's top, and what is straight below its title, are also under no heading.
        is_top = part.frame is None or (piece and len(piece.sections) < 2 and not piece.governors)
        topics = [under(each) for each in (name, plain(name), *[""] * bool(is_top))]
        names = [line_key(line) for line in lines if line != "\n"]
        if isinstance(piece, Block):
            return Marks((part.start == piece.start, *self.kind(piece)), names, topics)
        return Marks((lines[0].partition(" ")[0], bool(piece and piece.governors)), names, topics)

    def heading_of(self, part: Part) -> str:
        piece = self._topics.get(part.start) or self.blocks.get(part.start)
        return section_of(piece) if piece else ""

    def kind(self, block: Block) -> tuple[Hashable, ...]:
        """Whatever tells blocks apart when a place is chosen."""
        line = self.page.lines[block.start]
        if block.role == "scaffolding":
            return block.role, bool(block.marker), is_placeholder(line[len(block.marker) :])
        is_dated = not block.marker and bool(split_lead(line)[0].date)
        header = line * is_table(self.page, block.start)
        return block.role, block.marker[-2:], block.level, is_dated, bool(block.governors), header


def under(heading: str) -> Hashable:
    """The topic of whatever has this as its nearest heading."""
    return "under", heading


def line_key(line: str) -> str:
    """Its first letter tells a heading from other text."""
    return f"{'h' if line.startswith('#') else 't'}{zlib.crc32(line.encode()):08x}"


def places(index: Index, heading: str = "") -> list[Spot]:
    """Where one more entry may go, perhaps under `heading`."""
    return [*index.last(EVERYTHING), *index.last(under(heading))]


def excerpt(files: Files, path: str, heading: str = "") -> Excerpt[NotesLayout]:
    """On which to choose a place for one more entry, perhaps under `heading`."""
    return abridged(files, path, NotesLayout, lambda index: places(index, heading))


def around(files: Files, entry: Entry) -> tuple[str, str]:
    """The lines above an entry and those below it: all of them, or in a batch the nearest."""
    file, at = files.open(entry.path), index_of(files, entry)
    end = at + entry.raw.count("\n")

    def within(margin: int) -> tuple[str, str]:
        below = file.part(end, end + margin)
        return file.part(max(at - margin, 0), at), below and below.removesuffix("\n") + "\n"

    if len(file) > abridgement.SHORT and next(file.kept("visits", count)):
        text = entry.raw.join(sides := within(_MARGIN))
        # A cut through a fence or a comment would turn what is inside it out.
        is_cut = text.count("```") % 2 or text.count("~~~") % 2
        if not (is_cut or text.count("<!--") != text.count("-->")):
            return sides
    return within(len(file))


class _Numbers:
    """The numbers that follow a prefix in a file, or have done in this plan."""

    def __init__(self, prefix: str) -> None:
        self._mention = re.compile(rf"(?<![A-Za-z\d]){re.escape(prefix)}(\d{{1,9}})(?!\d)", re.I)
        self._read: int | None = None
        self.all: set[int] = set()
        self.highest = 0

    @classmethod
    def of(cls, file: OpenFile, prefix: str) -> "_Numbers":
        numbers = file.kept(("numbers", prefix), lambda: cls(prefix))
        text, numbers._read = file.written_since(numbers._read)
        found = set(map(int, numbers._mention.findall(text)))
        numbers.all |= found
        numbers.highest = max([numbers.highest, *found])
        return numbers


def numbered_like(like: str, files: Files, paths: Sequence[str]) -> Iterator[str]:
    """Ids in the style of `like`, from above the highest that the files mention."""
    prefix, digits = re.findall(r"^(\D+)(\d+)", like)[0]
    opened = list(map(files.open, paths))
    highest = max(_Numbers.of(file, prefix).highest for file in opened)
    width = len(digits) if digits.startswith("0") else 1
    ids = (f"{prefix}{number:0{width}}" for number in count(highest + 1))
    return (new for new in ids if not any(file.mentions(new) for file in opened))


def may_hold(files: Files, path: str, entry_id: str) -> bool:
    """False if the file surely has no entry with this id."""
    parts = re.match(r"(\D+)(\d{1,9})(?!\d)", entry_id)
    return not parts or int(parts[2]) in _Numbers.of(files.open(path), parts[1]).all
