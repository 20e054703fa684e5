"""A long file cut down to what one step needs, so that a batch need not parse it for each entry.

A format's `Layout` cuts the file into parts. An `Index` of them is kept for as long as the plan is
being made, and reads again only what an edit touched. A step asks it for the parts that it cares
about, and works on an `Excerpt`: those, their neighbours and whatever they stand in. An excerpt
counts only if each of its parts reads as it does in the file, and is widened until that holds.

The first step of a plan to visit a file sees the whole of it, and so does any step in a short one.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Generic, NamedTuple, TypeVar

from workbench.model.entry import Entry
from workbench.model.plan import Append, Insert, Replace
from workbench.stores.base import Document, Files, OpenFile

Placement = Append | Insert | Replace
# In lines.
SHORT = 40
# How many parts show on each side of one that is asked for, and at each end of the file.
_MARGIN = 2
# How a heading reads can turn on how many points it has, so a frame with few shows them all.
_SHOWN_WHOLE = 12
_PER_LANDMARK = 32
# The topic that every part has.
EVERYTHING = ("everything",)


class Part(NamedTuple):
    """It runs from the line of index `start` to the next part."""

    start: int
    # What it means where it stands.
    reading: Hashable = None
    # The start of the heading, lead-in or header that it stands in.
    frame: int | None = None
    # The starts of any other parts that its reading depends on.
    needs: Sequence[int] = ()


class Marks(NamedTuple):
    """How steps find a part."""

    # Parts of one kind in one frame are a run, whose ends stand in for its middle.
    kind: Hashable = None
    names: Sequence[Hashable] = ()
    topics: Sequence[Hashable] = ()


class Layout:
    """A format's reading of a file, or of an excerpt."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def parts(self) -> Sequence[Part]:
        """In order. None at all if the text can't be read in parts, as with a fence left open."""
        raise NotImplementedError

    def marks(self, part: Part, end: int) -> Marks:
        return Marks()


L = TypeVar("L", bound=Layout)


@dataclass(frozen=True)
class Excerpt(Generic[L]):
    layout: L
    # Where each unbroken stretch starts: here, and in the file.
    starts: Sequence[tuple[int, int]] = ((0, 0),)
    # Both are None if it is all of the file.
    file: OpenFile | None = None
    index: "Index | None" = None

    def in_file(self, placement: Placement) -> Placement:
        if self.file is None or isinstance(placement, Append):
            return placement
        if isinstance(placement, Replace):
            return placement._replace(line=self.index_in_file(placement.line - 1) + 1)
        if not (above := placement.after.count("\n")):
            return placement
        # The lines above it here may not be neighbours in the file.
        end = self.index_in_file(placement.line - 2 + above) + 1
        start = max(end - above, 0)
        lines = self.file.part(start, end).removesuffix("\n") + "\n"
        return placement._replace(after=lines, line=start + 1)

    def index_in_file(self, index: int) -> int:
        shown, real = self.starts[bisect_right(self.starts, index, key=lambda at: at[0]) - 1]
        return real + index - shown

    def index_here(self, index: int) -> int:
        """Of a line of the file that shows."""
        shown, real = self.starts[bisect_right(self.starts, index, key=lambda at: at[1]) - 1]
        return shown + index - real

    def is_unbroken(self, start: int, end: int) -> bool:
        """Whether no line is left out among these, or on either side of them."""
        return not any(start <= shown <= end for shown, _ in self.starts[1:])


@dataclass(eq=False)
class _Landmark:
    """Parts count their lines from the nearest, so that an edit shifts few numbers."""

    line: int = 0


class Spot:
    """A part as the index keeps it."""

    __slots__ = ("at", "frame", "is_gone", "landmark", "marks", "needs", "reading", "replaces")

    def __init__(self, landmark: _Landmark, at: int, reading: Hashable = None) -> None:
        self.landmark, self.at, self.reading, self.marks = landmark, at, reading, Marks()
        self.frame: Spot | None = None
        self.needs: list[Spot] = []
        self.is_gone = False
        # Set while it stands for lines that were edited and have yet to be read.
        self.replaces: list[Spot] = []


Wanted = Callable[["Index"], Iterable[Spot]]


def abridged(files: Files, path: str, layout: type[L], wanted: Wanted) -> Excerpt[L]:
    file = files.open(path)
    if len(file) > SHORT and next(file.kept("visits", count)):
        blank = Document(path, "", files.settings)
        index = file.kept(
            layout.__qualname__, lambda: Index(file, lambda t: layout(blank._replace(text=t)))
        )
        if index.catch_up() and (seen := index.excerpt(list(wanted(index)))):
            assert isinstance(seen.layout, layout)
            return Excerpt(seen.layout, seen.starts, file, index)
    return whole(files, path, layout)


def index_of(files: Files, entry: Entry) -> int:
    """Of its first line, now that the steps before it may have shifted it."""
    at = files.open(entry.path).locate(entry.raw, entry.line)
    return entry.line - 1 if at is None else at


def near(files: Files, entry: Entry, layout: type[L]) -> tuple[Excerpt[L], int]:
    """An excerpt with the entry in it, and the index there of its first line."""
    at = index_of(files, entry)
    seen = abridged(files, entry.path, layout, lambda index: [index.at(at)])
    return seen, seen.index_here(at)


def whole(files: Files, path: str, layout: type[L]) -> Excerpt[L]:
    return Excerpt(layout(Document(path, files.read(path) or "", files.settings)))


class Index:
    def __init__(self, file: OpenFile, read: Callable[[str], Layout]) -> None:
        self._file, self._read = file, read
        self._spots: list[Spot] = []
        self._named: dict[Hashable, list[Spot]] = {}
        # By topic or frame, and then by run.
        self._runs: dict[Hashable, dict[Hashable, list[Spot]]] = {}
        self._edited: list[Spot] = []
        self._length = self._followed = 0
        self._landmarks: list[_Landmark] = []
        self._is_broken = False

    # What steps ask for.

    def __iter__(self) -> Iterator[Spot]:
        return iter(self._spots)

    def at(self, line: int) -> Spot:
        return self._spots[self._holding(line)]

    def named(self, name: Hashable) -> list[Spot]:
        return self._named.get(name, [])

    def nearest(self, name: Hashable, line: int, most: int) -> list[Spot]:
        """So many of that name, by their distance from a line."""
        at = bisect_left(found := self.named(name), line, key=self._start)
        near = found[max(at - most, 0) : at + most]
        return sorted(near, key=lambda spot: abs(self._start(spot) - line))[:most]

    def last(self, topic: Hashable) -> list[Spot]:
        """The last of each run. A frame is the topic of what stands in it."""
        return [run[-1] for run in self._runs.get(topic, {}).values()]

    def ending(self, frame: Spot) -> Iterator[Spot]:
        """`frame`, and the last of all that is in it at any depth."""
        yield frame
        for spot in self.last(frame):
            yield from self.ending(spot)

    def beside(self, spot: Spot, most: int) -> tuple[list[Spot], list[Spot]]:
        """Those above it and those below it, the nearest first."""
        at = self._place(spot)
        return self._spots[max(at - most, 0) : at][::-1], self._spots[at + 1 : at + 1 + most]

    def excerpt(self, wanted: Sequence[Spot]) -> Excerpt[Layout] | None:
        """None where only the whole file will do."""
        places = map(self._place, wanted)
        beside = {spot for at in places for spot in self._spots[max(at - 1, 0) : at + 2]}
        # How a list is spaced shows at its end.
        bare = [last for spot in beside for last in self._run_of(spot)[-2:]]
        for frame in {spot.frame for spot in wanted if spot.frame}:
            if sum(map(len, runs := self._runs[frame].values())) <= _SHOWN_WHOLE:
                bare += chain.from_iterable(runs)
        return next((seen for seen, _ in self._faithful(wanted, bare)), None)

    # Following the edits.

    def catch_up(self) -> bool:
        """False if the file can't be read in parts."""
        if self._is_broken:
            return False
        for at, removed, added in self._file.swaps(self._followed):
            self._followed += 1
            if self._spots:
                self._follow(at, removed, added)
        if self._spots and self._edited and (found := next(self._faithful(self._edited), None)):
            self._take_in(*found)
        if self._edited or not self._spots:
            self._rebuild()
        return not self._is_broken

    def _follow(self, at: int, removed: int, added: int) -> None:
        """The parts that an edit touched, or lay beside, become one."""
        first, last = self._holding(at - 1), self._holding(at + removed)
        merged = Spot(self._spots[first].landmark, self._spots[first].at)
        for spot in self._spots[first : last + 1]:
            merged.replaces += spot.replaces or [spot]
            if spot.replaces:
                self._edited.remove(spot)
            else:
                self._forget(spot)
        merged.needs = [n for old in merged.replaces for n in (old.frame, *old.needs) if n]
        self._spots[first : last + 1] = [merged]
        self._edited.append(merged)
        self._shift_below(first, added - removed)
        if not self._length:
            self._spots = []

    def _rebuild(self) -> None:
        self._length, self._named, self._runs = len(self._file), {}, {}
        self._landmarks = [_Landmark()]
        self._spots = [Spot(self._landmarks[0], 0)]
        self._edited = self._spots[:]
        layout = self._read(self._file.part(0, self._length))
        if parts := _from_the_top(layout.parts()):
            self._take_in(Excerpt(layout), parts)
            self._landmarks = [_Landmark() for _ in self._spots[::_PER_LANDMARK]]
            for number, spot in enumerate(self._spots):
                spot.landmark = self._landmarks[number // _PER_LANDMARK]
        self._is_broken = not parts

    def _take_in(self, seen: Excerpt[Layout], parts: Sequence[Part]) -> None:
        """Put the parts that were read in the place of each edited stretch."""
        lines = [seen.index_in_file(part.start) for part in parts]
        new: dict[int, Spot] = {}
        for edited in self._edited:
            at = self._place(edited)
            landmark, start = edited.landmark, self._start(edited)
            # A frame that reads as before is still the one that other parts stand in.
            former: dict[Hashable, list[Spot]] = {}
            for old in reversed(edited.replaces):
                former.setdefault(old.reading, []).append(old)
            inside = range(bisect_left(lines, start), bisect_left(lines, self._end(at)))
            for number in inside:
                reading = parts[number].reading
                spot = new[number] = (former.get(reading) or [Spot(landmark, 0, reading)]).pop()
                spot.landmark, spot.at, spot.is_gone = (
                    landmark,
                    lines[number] - landmark.line,
                    False,
                )
            self._spots[at : at + 1] = [new[number] for number in inside]
        self._edited = []
        for number, spot in new.items():
            part = parts[number]
            spot.frame = None if part.frame is None else self.at(seen.index_in_file(part.frame))
            spot.needs = [self.at(seen.index_in_file(start)) for start in part.needs]
            length = self._end(self._holding(lines[number])) - lines[number]
            spot.marks = seen.layout.marks(part, part.start + length)
            for holder in self._holders(spot):
                insort(holder, spot, key=self._start)

    def _forget(self, spot: Spot) -> None:
        for holder in self._holders(spot):
            del holder[bisect_left(holder, self._start(spot), key=self._start)]
        for topic, run in _runs_of(spot):
            if not self._runs[topic][run]:
                del self._runs[topic][run]
        spot.is_gone = True

    def _holders(self, spot: Spot) -> Iterator[list[Spot]]:
        yield from (self._named.setdefault(name, []) for name in set(spot.marks.names))
        for topic, run in _runs_of(spot):
            yield self._runs.setdefault(topic, {}).setdefault(run, [])

    def _run_of(self, spot: Spot) -> list[Spot]:
        return self._runs[spot.frame][spot.frame, spot.marks.kind]

    # Making an excerpt.

    def _faithful(
        self, wanted: Iterable[Spot], bare: Iterable[Spot] = ()
    ) -> Iterator[tuple[Excerpt[Layout], Sequence[Part]]]:
        """Ever wider ones in which each part reads as it does in the file.

        The `bare` parts show without their neighbours.
        """
        margin, last = _MARGIN, len(self._spots) - 1
        around, shown = set(map(self._place, wanted)), set(map(self._place, set(bare)))
        shown |= {at for step in range(_MARGIN) for at in (step, last - step) if 0 <= at <= last}
        while True:
            for at in around:
                shown.update(range(max(at - margin, 0), min(at + margin, last) + 1))
            self._add_needed(shown)
            if len(shown) > last:
                return
            if found := self._tried(sorted(shown)):
                yield found
            around, margin = set(shown), margin * 2

    def _add_needed(self, shown: set[int]) -> None:
        """What each part stands in, and the first of each run that stands in it."""
        waiting = [self._spots[at] for at in shown]
        seen = set(waiting)
        while waiting:
            spot = waiting.pop()
            frames = (spot, *spot.replaces)
            firsts = (run[0] for frame in frames for run in self._runs.get(frame, {}).values())
            for other in chain((spot.frame,), spot.needs, firsts):
                if other and not other.is_gone and other not in seen:
                    seen.add(other)
                    waiting.append(other)
                    shown.add(self._place(other))

    def _tried(self, shown: list[int]) -> tuple[Excerpt[Layout], Sequence[Part]] | None:
        stretches: list[list[int]] = []
        tops, length = [], 0
        for at in shown:
            start, end = self._start(self._spots[at]), self._end(at)
            if stretches and stretches[-1][2] == start:
                stretches[-1][2] = end
            else:
                stretches.append([length, start, end])
            tops.append(length)
            length += end - start
        layout = self._read("".join(self._file.part(start, end) for _, start, end in stretches))
        parts = _from_the_top(layout.parts())
        number = 0
        for at, top, end in zip(shown, tops, [*tops[1:], length], strict=True):
            if number == len(parts) or parts[number].start != top:
                return None
            if self._spots[at].replaces:
                number = bisect_left(parts, end, key=lambda part: part.start)
            elif parts[number].reading == self._spots[at].reading:
                number += 1
            else:
                return None
        starts = [(here, real) for here, real, _ in stretches]
        return (Excerpt(layout, starts), parts) if number == len(parts) else None

    # Lines.

    def _start(self, spot: Spot) -> int:
        return spot.landmark.line + spot.at

    def _end(self, at: int) -> int:
        return self._start(self._spots[at + 1]) if at + 1 < len(self._spots) else self._length

    def _place(self, spot: Spot) -> int:
        return self._holding(self._start(spot))

    def _holding(self, line: int) -> int:
        return max(bisect_right(self._spots, line, key=self._start) - 1, 0)

    def _shift_below(self, at: int, lines: int) -> None:
        own = self._spots[at].landmark
        while (at := at + 1) < len(self._spots) and self._spots[at].landmark is own:
            self._spots[at].at += lines
        for landmark in self._landmarks[self._landmarks.index(own) + 1 :]:
            landmark.line += lines
        self._length += lines


def _runs_of(spot: Spot) -> Iterator[tuple[Hashable, Hashable]]:
    yield EVERYTHING, spot.marks.kind
    for topic in {spot.frame, *spot.marks.topics}:
        yield topic, (spot.frame, spot.marks.kind)


def _from_the_top(parts: Sequence[Part]) -> Sequence[Part]:
    return [Part(0), *parts] if parts and parts[0].start else parts
