"""Cut entries out of an instruction file and put them in, so that all others read as before."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from workbench.features.instructions.layout import ManualLayout, key_of, under
from workbench.features.instructions.manual import Manual, Unit, bare, paths_in
from workbench.model.errors import Refusal
from workbench.model.plan import Append, Insert, Replace
from workbench.stores.abridgement import Excerpt, Index, Spot
from workbench.text.markdown import marker

# How many neighbours on each side an archived entry remembers.
_REMEMBERED = 12
# Beside how many of those that are left it is tried.
_TRIED_ABOVE, _TRIED_BELOW = 3, 2
_OWN = "own"
_RULE = "\n---\n\n"


class Splice(NamedTuple):
    """The lines from `start` up to `end` become `text`."""

    start: int
    end: int
    text: str

    def applied(self, manual: Manual) -> Manual:
        page = manual.page
        text = page.raw(0, self.start) + self.text + page.raw(self.end, len(page.lines))
        return Manual(text, page.path)

    def edit(self, manual: Manual) -> Append | Insert | Replace:
        page = manual.page
        if manual.lacks_last_line_end and self.start and self.end == len(page.lines):
            # Whichever line replaces the last one goes without a line end too.
            kept = page.lines[self.start - 1]
            return Replace(
                page.path, page.raw(self.start - 1, self.end), kept + self.text, self.start
            )
        if self.start < self.end:
            return Replace(page.path, page.raw(self.start, self.end), self.text, self.start + 1)
        if self.start == len(page.lines):
            return Append(page.path, self.text)
        # A few lines, so that the place is still found when the file has shifted.
        top = max(0, self.start - 3)
        return Insert(page.path, page.raw(top, self.start), self.text, top + 1)


class Span(NamedTuple):
    """An entry, or a heading or a lead-in with all that stands in it."""

    first: Unit
    end: int
    entries: Sequence[Unit]


def spans(manual: Manual, chosen: Collection[Unit], *, keep_title: bool = True) -> list[Span]:
    """The fewest spans that hold `chosen`. One takes along each frame that it would leave empty."""
    starts, inside = {unit.start for unit in chosen}, dict[int, list[Unit]]()
    for unit in manual.units:
        for frame in unit.frames:
            inside.setdefault(frame, []).append(unit)
    found: list[Span] = []
    for unit in manual.units:
        if found and unit.start < found[-1].end:
            continue
        held = [unit, *inside.get(unit.start, ())]
        entries = [each for each in held if each.role == "entry"]
        if not entries or any(each.start not in starts for each in entries):
            continue
        if unit.role == "entry" or not _stays(manual, unit, held[-1].end, keep_title):
            found.append(Span(unit, held[-1].end, entries))
    return found


def _stays(manual: Manual, frame: Unit, end: int, keep_title: bool) -> bool:
    if keep_title and is_title(manual, frame):
        return True
    limit = manual.headings[frame.start].end if frame.role == "heading" else end
    first, last = (bisect_right(manual.units, at, key=_start) for at in (frame.start, limit - 1))
    walls = [unit for unit in manual.units[first:last] if unit.role == "wall"]
    # An import below the last entry is still under its heading.
    return any(wall.start < end or manual.raw(wall).startswith("@") for wall in walls)


def _start(unit: Unit) -> int:
    return unit.start


def is_title(manual: Manual, unit: Unit) -> bool:
    heading = manual.headings.get(unit.start)
    return heading is not None and heading.level == 1 and unit.start == next(iter(manual.headings))


def cut(manual: Manual, span: Span, instead: str = "") -> Splice:
    """Take a span out, with one of the gaps beside it, or put the lines `instead` in its place."""
    start, end = span.first.start, span.end
    if instead:
        return Splice(start, end, instead)
    page, (top, bottom) = manual.page, _gaps(manual, start, end)
    above, below = page.raw(top, start), page.raw(end, bottom)
    keeps_above = bottom < len(page.lines) and (not top or _weight(above) > _weight(below))
    plainly = Splice(start, bottom, "") if keeps_above else Splice(top, end, "")
    gone = {unit.start for unit in span.entries}
    pairs = zip(manual.entries, manual.reading(), strict=True)
    rest = [read for unit, read in pairs if unit.start not in gone]
    # Two lists that meet would be one, under the first one's lead-in.
    choices = (plainly, Splice(top, bottom, "\n"), Splice(top, bottom, _RULE))
    return next((c for c in choices if c.applied(manual).reading() == rest), plainly)


def _gaps(manual: Manual, start: int, end: int) -> tuple[int, int]:
    """`start` and `end`, moved out over blank lines and horizontal rules."""
    page = manual.page

    def is_gap(at: int) -> bool:
        return page.roles[at] in ("blank", "break") and not page.lines[at].strip(" \t\n-*_")

    while start and is_gap(start - 1):
        start -= 1
    while end < len(page.lines) and is_gap(end):
        end += 1
    return start, end


def _weight(gap: str) -> tuple[bool, int]:
    return bool(gap.strip()), len(gap)


def frames_of(manual: Manual, unit: Unit) -> list[str]:
    """Each heading and lead-in above a unit, with the blank line that follows it if one does."""
    roles = manual.page.roles
    frames = (manual.at[start] for start in unit.frames)
    return [manual.raw(f) + "\n" * (roles[f.end : f.end + 1] == ["blank"]) for f in frames]


# Putting in.


def inserted(manual: Manual, after: int, lines: str) -> Iterator[Splice]:
    """Ways to put `lines` into the gap at the line `after`, spaced as its neighbours are."""
    page, (top, bottom) = manual.page, _gaps(manual, after, after)
    gap = page.raw(top, bottom)
    previous = next((unit for unit in manual.units if unit.end == top), None)
    following = manual.at.get(bottom)
    is_item = bool(marker(lines))
    joins_above = is_item and previous is not None and bool(marker(page.lines[previous.start]))
    joins_below = is_item and following is not None and bool(marker(page.lines[bottom]))
    if bottom == len(page.lines):
        opening = "" if not top or (joins_above and _is_tight(manual, previous)) else "\n"
        yield Splice(top, top, opening + lines)
    elif joins_above:
        yield Splice(top, top, "\n" * (not _is_tight(manual, previous)) + lines)
    elif joins_below:
        yield Splice(bottom, bottom, lines + "\n" * (not _is_tight(manual, following)))
    elif top and gap:
        is_ruled = lines.startswith("#") and gap.strip()
        yield Splice(top, top, (gap if is_ruled else "\n") + lines)
    for over in ("\n", _RULE) if top else ("",):
        for beneath in (
            "" if gap or bottom == len(page.lines) else "\n",
            _RULE[:-1] if gap else _RULE,
        ):
            yield Splice(top, top, over + lines + beneath)


def _is_tight(manual: Manual, item: Unit | None) -> bool:
    """Whether the list of an item has no blank lines between its items."""
    items = [u for u in manual.entries if item and u.frames == item.frames and not u.generator]
    items = [u for u in items if marker(manual.page.lines[u.start])]
    return len(items) < 2 or items[-2].end == items[-1].start


def fitting(
    manual: Manual, choices: Iterable[Splice], raws: Sequence[str], fits: Callable[[Unit], bool]
) -> Splice | None:
    """The first that adds entries with the lines `raws`, each of which `fits`, and alters none."""
    before = manual.reading()
    for choice in choices:
        after, stop = choice.applied(manual), choice.start + choice.text.count("\n")
        is_new = [choice.start <= unit.start < stop for unit in after.entries]
        new = [unit for unit, added in zip(after.entries, is_new, strict=True) if added]
        others = [read for read, added in zip(after.reading(), is_new, strict=True) if not added]
        is_whole = "".join(map(after.raw, new)).split() == "".join(raws).split()
        if others == before and is_whole and all(not u.generator and fits(u) for u in new):
            return choice
    return None


def ends_of(manual: Manual, heading: Unit | None) -> list[int]:
    """Where a section's own lists and paragraphs end, the last first. None is the top."""
    own = [heading] if heading else []
    own += (u for u in manual.entries if u.sections == (heading.sections if heading else ()))
    if heading:
        own = [u for u in own if heading.start <= u.start < manual.headings[heading.start].end]
    ends = {(u.role, u.frames, bool(marker(manual.raw(u)))): u.end for u in own}
    return sorted(ends.values(), reverse=True) or [_below_frontmatter(manual)]


def _below_frontmatter(manual: Manual) -> int:
    return next(
        (at for at, role in enumerate(manual.page.roles) if role != "comment"),
        len(manual.page.lines),
    )


def headings_named(manual: Manual, name: str) -> list[Unit]:
    headings = [unit for unit in manual.units if unit.role == "heading" and not unit.generator]
    for names in paths_in(name):
        if found := [u for u in headings if tuple(map(bare, u.sections[-len(names) :])) == names]:
            return found
    return []


# Archiving and restoring.


class Berth(NamedTuple):
    """Where an archived entry stood. It is kept in the attic, as JSON."""

    # The keys of the entry and of its neighbours, the nearest first, archived ones included.
    key: str
    above: list[str]
    below: list[str]
    # Those of the two units that the cut left side by side.
    between: list[str]
    frames: list[str]
    sections: list[str]
    governors: list[str]
    # The lines that were cut, those left in their place, how far below the last unit, and where.
    cut: str
    left: str
    offset: int
    start: int

    @classmethod
    def read(cls, kept: object) -> "Berth":
        """Whatever is missing or of another type counts as empty."""
        empty = cls("", [], [], [], [], [], [], "", "", 0, 0)
        given: Mapping[str, Any] = kept if isinstance(kept, dict) else {}
        values = [given.get(name) for name in cls._fields]
        pairs = zip(values, empty, strict=True)
        values = [value if type(value) is type(usual) else usual for value, usual in pairs]
        return cls._make(list(map(str, v)) if isinstance(v, list) else v for v in values)

    def spots(self, index: Index) -> Iterator[Spot]:
        """All that `put_back` looks at."""
        for keys, most in ((self.above, _TRIED_ABOVE), (self.below, _TRIED_BELOW)):
            left = (spot for key in keys for spot in index.nearest(key, self.start, most))
            yield from islice(left, most)
        if len(self.between) == 2:
            # Of two walls or lead-ins, each may have its twin in every section.
            side = len(index.named(self.between[1])) < len(index.named(self.between[0]))
            for spot in index.named(self.between[side]):
                if list(map(key_of, index.beside(spot, 1)[not side])) == [self.between[not side]]:
                    yield spot
        yield from under(index, self.sections)


def berth_of(
    seen: Excerpt[ManualLayout], unit: Unit, splice: Splice, archived: Sequence[Berth]
) -> Berth:
    """`archived` holds at least those that remember the unit, the oldest first."""
    manual = seen.layout.manual
    if seen.index:
        spots = seen.index.beside(seen.index.at(seen.index_in_file(unit.start)), _REMEMBERED)
        above, below = (list(filter(None, map(key_of, side))) for side in spots)
    else:
        at = manual.units.index(unit)
        sides = manual.units[:at][::-1], manual.units[at + 1 :]
        above, below = (list(map(manual.key, side[:_REMEMBERED])) for side in sides)
    key = manual.key(unit)
    order = _with_archived([*reversed(above), _OWN, *below], key, archived)
    at = order.index(_OWN)
    near = [each for each in manual.units if each.end <= splice.start]
    far = [each for each in manual.units if each.start >= splice.end]
    return Berth(
        key,
        order[:at][::-1][:_REMEMBERED],
        order[at + 1 :][:_REMEMBERED],
        [_key_of(manual, near[-1:]), _key_of(manual, far[:1])],
        frames_of(manual, unit),
        list(unit.sections),
        list(unit.governors),
        manual.page.raw(splice.start, splice.end),
        splice.text,
        splice.start - (near[-1].end if near else 0),
        seen.index_in_file(splice.start),
    )


def _with_archived(order: list[str], own: str, archived: Sequence[Berth]) -> list[str]:
    """Each that remembers `own`, the newest first, goes back beside its nearest neighbour."""
    for other in reversed(archived):
        is_below = own in other.above
        if other.key not in order and (is_below or own in other.below):
            keys = (
                _OWN if key == own else key for key in (other.above if is_below else other.below)
            )
            order.insert(
                order.index(next(key for key in keys if key in order)) + is_below, other.key
            )
    return order


def _key_of(manual: Manual, units: Sequence[Unit]) -> str:
    return "".join(map(manual.key, units))


def _pairs(manual: Manual) -> Iterator[tuple[int, list[str]]]:
    """The top of each gap, with the keys on its two sides."""
    keys, ends = ["", *map(manual.key, manual.units), ""], [0, *(u.end for u in manual.units)]
    return ((end, keys[at : at + 2]) for at, end in enumerate(ends))


def put_back(seen: Excerpt[ManualLayout], raw: str, berth: Berth) -> Splice:
    """Beside its old neighbours if any is left, with whichever of its frames have gone."""
    manual = seen.layout.manual

    def distance(at: int) -> int:
        return abs(seen.index_in_file(at) - berth.start)

    by_key: dict[str, list[Unit]] = {}
    for unit in sorted(manual.units, key=lambda unit: distance(unit.start)):
        by_key.setdefault(manual.key(unit), []).append(unit)
    above = [unit.end for key in berth.above for unit in by_key.get(key, ())][:_TRIED_ABOVE]
    below = [unit.start for key in berth.below for unit in by_key.get(key, ())][:_TRIED_BELOW]
    own = [u for u in manual.units if u.role == "heading" and list(u.sections) == berth.sections]
    last = len(manual.page.lines)
    places = [*above[:1], *below[:1], *above[1:], *below[1:]]
    places += [*(end for heading in own for end in ends_of(manual, heading)), last]

    def choices() -> Iterator[Splice]:
        # Between the same two neighbours, the very lines that were cut go back.
        for top, pair in sorted(_pairs(manual), key=lambda at: distance(at[0])):
            start = top + berth.offset
            end = start + berth.left.count("\n")
            is_as_left = 0 <= start <= end <= last and manual.page.raw(start, end) == berth.left
            if pair == berth.between and is_as_left:
                yield Splice(start, end, berth.cut)
        for count in range(len(berth.frames) + 1):
            lines = "".join(berth.frames[len(berth.frames) - count :]) + raw
            for place in dict.fromkeys(places):
                yield next(inserted(manual, place, lines))
            yield from inserted(manual, places[0], lines)

    def fits(unit: Unit) -> bool:
        return (list(unit.sections), list(unit.governors)) == (berth.sections, berth.governors)

    if found := fitting(manual, choices(), [raw], fits):
        return found
    check_sound(manual)
    return next(inserted(manual, last, "".join(berth.frames) + raw))


def check_sound(manual: Manual) -> None:
    if problems := manual.page.problems:
        raise Refusal(f"Nothing can be added until this is mended: {problems[0]}"[:-1])
