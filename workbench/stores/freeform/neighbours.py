"""Where among its neighbours an archived note stood, so that it can go back there."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from workbench.model.plan import Append, Replace
from workbench.stores.abridgement import Excerpt, Index, Spot
from workbench.stores.freeform.excerpt import NotesLayout, line_key
from workbench.stores.freeform.items import Block
from workbench.stores.freeform.outline import blocks
from workbench.stores.freeform.writing import PLACEHOLDER, reading
from workbench.text.markdown import Page
from workbench.text.strings import lines_of

# The lines of a gap, and the letter that stands for each in the archive.
_LETTERS = {"\n": "b", "---\n": "r", PLACEHOLDER: ""}
_MARK = re.compile(r"<!-- between: (\w+) ([br]*)\.([br]*) (\w+) (\d{1,9})(?: (\w+) ([br]*)\.)? -->")
_EDGE = "edge"
_GAPS_TRIED = 3


class Neighbours(NamedTuple):
    """The keys of the nearest lines of text, and the gaps up to them."""

    above: str
    gap_above: str
    gap_below: str
    below: str
    line: int
    # The last line of an entry that stood above it and was archived just before, and their gap.
    archived_above: str = ""
    archived_gap: str = ""

    @classmethod
    def of(cls, sides: tuple[str, str], raw: str, line: int, archive_end: str) -> "Neighbours":
        """`sides` are the lines above the entry `raw`, and those below it."""
        upper, lower = map(lines_of, sides)
        top, bottom = _gap(upper, len(upper))[0], _gap(lower, 0)[1]
        gaps = _spelled(upper[top:]), _spelled(lower[:bottom])
        stood = cls(_key(upper, top - 1), *gaps, _key(lower, bottom), line)
        last = cls.read(archive_end[archive_end.rfind("\n<!-- between:") :])
        if not last or last.below != _key(lines_of(raw), 0):
            return stood
        ending = _key([lines_of(archive_end)[-1].removeprefix("> ")], 0)
        return stood._replace(archived_above=ending, archived_gap=last.gap_below)

    @classmethod
    def read(cls, text: str) -> "Neighbours | None":
        if not (found := _MARK.search(text)):
            return None
        above, gap_above, gap_below, below, line, key, gap = found.groups("")
        return cls(above, gap_above, gap_below, below, int(line), key, gap)

    def mark(self) -> str:
        gaps = f"{self.gap_above}.{self.gap_below}"
        archived = f" {self.archived_above} {self.archived_gap}." if self.archived_above else ""
        return f"<!-- between: {self.above} {gaps} {self.below} {self.line}{archived} -->\n"

    def spots(self, index: Index) -> list[Spot]:
        keys = self.above, self.below, self.archived_above
        # A gap is a little way from its part's first line, so they may rank otherwise.
        return [spot for key in keys for spot in index.nearest(key, self.line, _GAPS_TRIED + 2)]

    def on(self, page: Page) -> "Neighbours":
        """An archived neighbour counts once it is back."""
        if any(_key(page.lines, at) == self.archived_above for at in range(len(page.lines))):
            return self._replace(above=self.archived_above, gap_above=self.archived_gap)
        return self

    def gaps(self, seen: Excerpt[NotesLayout]) -> Iterator[tuple[int, int]]:
        """The likeliest gaps: between both neighbours, over the lower, under the upper."""
        lines = seen.layout.page.lines
        tops = [at for at in range(len(lines) + 1) if not at or lines[at - 1] not in _LETTERS]
        ranked = []
        for top, bottom in (_gap(lines, at) for at in tops):
            lost = _key(lines, bottom) != self.below, _key(lines, top - 1) != self.above
            if not all(lost):
                ranked.append((lost, abs(seen.index_in_file(top) - self.line), (top, bottom)))
        return (gap for _, _, gap in sorted(ranked)[:_GAPS_TRIED])

    def put_back(
        self, seen: Excerpt[NotesLayout], raw: str, fits: Callable[[Page, Block], bool]
    ) -> Append | Replace | None:
        """None unless `raw` is then an entry that `fits`, and no other has changed."""
        page = seen.layout.page
        lines, others = page.lines, reading(page)
        for top, bottom in self.gaps(seen):
            # A neighbour of another sort than before is spaced as it is now.
            now = _spelled(lines[top:bottom])
            over = self.gap_above if _key(lines, top - 1)[0] == self.above[0] else now
            under = self.gap_below if _key(lines, bottom)[0] == self.below[0] else now
            text = _written(over) + raw + _written(under)
            after = Page(page.raw(0, top) + text + page.raw(bottom, len(lines)), page.path)
            found = blocks(after, tables=True)
            new = next((block for block in found if block.start == top + len(over)), None)
            is_whole = new and after.raw(new.start, new.end) == raw and fits(after, new)
            if is_whole and reading(after, (b for b in found if b is not new)) == others:
                if not lines:
                    return Append(page.path, text)
                # With a line on each side, the place is still found when the file has shifted.
                start, end = max(top - 1, 0), min(bottom + 1, len(lines))
                text = page.raw(start, top) + text + page.raw(bottom, end)
                return Replace(page.path, page.raw(start, end), text, start + 1)
        return None


def _gap(lines: Sequence[str], at: int) -> tuple[int, int]:
    top = bottom = at
    while top and lines[top - 1] in _LETTERS:
        top -= 1
    while bottom < len(lines) and lines[bottom] in _LETTERS:
        bottom += 1
    return top, bottom


def _key(lines: Sequence[str], at: int) -> str:
    return line_key(lines[at]) if 0 <= at < len(lines) else _EDGE


def _spelled(gap: Sequence[str]) -> str:
    return "".join(_LETTERS[line] for line in gap)


def _written(gap: str) -> str:
    return "".join("\n" if letter == "b" else "---\n" for letter in gap)
