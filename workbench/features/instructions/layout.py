"""The parts of an instruction file, for a batch. See `stores.abridgement`."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from workbench.features.instructions.manual import Manual, Unit, bare, paths_in, read_manual
from workbench.stores.abridgement import EVERYTHING, Index, Layout, Marks, Part, Spot
from workbench.text.markdown import marker


class ManualLayout(Layout):
    """Each unit is a part. Its names are its key, its lines, and a heading's paths."""

    @cached_property
    def manual(self) -> Manual:
        return read_manual(self.document.text, self.document.path)

    def parts(self) -> Sequence[Part]:
        manual = self.manual
        if manual.page.problems:
            return []
        starts = list(manual.at)
        headings = [unit.start for unit in manual.units if unit.role == "heading"]
        needs: dict[int, list[int]] = {}
        for top, last in manual.enclosures:
            inside = starts[bisect_left(starts, top) : bisect_right(starts, last)]
            # A tag is a wall because of what it holds.
            proof = [*inside[:2], *headings[bisect_left(headings, top) :][:1], *inside[-1:]]
            for start in inside:
                needs.setdefault(start, []).extend(at for at in proof if at <= last)
        found = []
        for unit in manual.at.values():
            is_wall = unit.role == "wall"
            above = bisect_left(headings, unit.start)
            frames = headings[max(above - 1, 0) : above] if is_wall else unit.frames
            lines = "" if unit.role == "entry" else manual.raw(unit)
            reading = unit.role, lines, len(unit.frames), *unit[4:]
            frame = frames[-1] if frames else None
            found.append(Part(unit.start, reading, frame, needs.get(unit.start, ())))
        return found

    def marks(self, part: Part, end: int) -> Marks:
        manual = self.manual
        if (unit := manual.at.get(part.start)) is None:
            return Marks()
        raw, heading = manual.raw(unit), manual.headings.get(unit.start)
        shape = heading.level if heading else (bool(marker(raw)), raw.startswith("@"))
        kind = unit.role, shape, bool(unit.generator)
        names: list[Hashable] = [manual.key(unit), ("lines", raw), *_paths(unit)]
        return Marks(kind, names, [("under", unit.sections)])


def _paths(unit: Unit) -> Iterator[Hashable]:
    if unit.role == "heading" and not unit.generator:
        names = tuple(map(bare, unit.sections))
        yield from (("path", names[start:]) for start in range(len(names)))


def key_of(spot: Spot) -> str:
    """As `Manual.key` gives it. The lines above the first unit have none."""
    return "".join(map(str, spot.marks.names[:1]))


def with_lines(index: Index, raw: str) -> list[Spot]:
    return index.named(("lines", raw))


def under(index: Index, sections: Sequence[str]) -> list[Spot]:
    """The headings with this path, and the ends of their lists and paragraphs."""
    return index.last(("under", tuple(sections)))


def places(index: Index, headings: Sequence[str]) -> Iterator[Spot]:
    """Where an instruction may go that is to stand under as many of `headings` as there are."""
    yield from index.last(EVERYTHING)
    for count in range(len(headings), 0, -1):
        for path in paths_in(" > ".join(headings[:count])):
            if found := index.named(("path", path)):
                yield from index.ending(found[0])
                return
    yield from under(index, ())
    # Without its heading it goes below the title, and so above every other.
    for top in index.last(None):
        yield from (top, *index.last(top))
