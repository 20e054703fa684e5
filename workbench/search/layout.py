"""Which line each entry is on, kept apart from the entries so that a shift reindexes none of them.

An entry has a *slot*: a number that rises down the file, with room left between neighbours. The
slot is what the index holds and sorts ties by. A file's layout turns slots into lines.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence

SLOT_BITS = 31
SLOTS = 1 << SLOT_BITS
GAP = 128
# Leaves room for entries that are added at the top.
FIRST_SLOT = 1 << 27

# Entries on consecutive lines, a GAP apart: the first one's slot and line, and how many.
Run = tuple[int, int, int]


def line_of(layout: Sequence[Run], slot: int) -> int:
    first, line, _ = layout[bisect_right(layout, (slot, SLOTS, 0)) - 1]
    return line + (slot - first) // GAP


def joined(runs: Iterable[Run]) -> list[Run]:
    layout: list[Run] = []
    for slot, line, count in runs:
        first, top, length = layout[-1] if layout else (-1, -1, 0)
        if (slot, line) == (first + length * GAP, top + length):
            layout[-1] = first, top, length + count
        else:
            layout.append((slot, line, count))
    return layout


def cut(layout: Sequence[Run], start: int, end: int = SLOTS, shift: int = 0) -> Iterator[Run]:
    """The part from line `start` up to line `end`, moved down by `shift` lines."""
    for slot, line, count in layout:
        top, bottom = max(line, start), min(line + count, end)
        if top < bottom:
            yield slot + (top - line) * GAP, top + shift, bottom - top


def slots_between(above: Sequence[Run], below: Sequence[Run]) -> tuple[int, int]:
    """The last slot of `above` and the first of `below`, or the limits where there is none."""
    first, _, count = above[-1] if above else (-1, 0, 1)
    return first + (count - 1) * GAP, below[0][0] if below else SLOTS


def kept_slots(old: Sequence[tuple[int, int]], new: Sequence[int]) -> list[int | None]:
    """For each digest in `new`, the slot that it keeps from the (slot, digest) pairs of `old`."""
    kept: list[int | None] = [None] * len(new)
    head, tail, most = 0, 0, min(len(old), len(new))
    while head < most and old[head][1] == new[head]:
        kept[head], head = old[head][0], head + 1
    while head + tail < most and old[-1 - tail][1] == new[-1 - tail]:
        kept[-1 - tail], tail = old[-1 - tail][0], tail + 1
    slots: dict[int, deque[int]] = defaultdict(deque)
    for slot, digest in old[head : len(old) - tail]:
        slots[digest].append(slot)
    middle = range(head, len(new) - tail)
    found = [(at, slots[new[at]].popleft()) for at in middle if slots.get(new[at])]
    for at, slot in _longest_rise(found):
        kept[at] = slot
    return kept


def _longest_rise(pairs: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The most pairs whose slots still rise, so that moving one entry reindexes one."""
    tops: list[int] = []
    ends: list[int] = []
    previous = []
    for at, (_, slot) in enumerate(pairs):
        pile = bisect_left(tops, slot)
        previous.append(ends[pile - 1] if pile else -1)
        tops[pile : pile + 1], ends[pile : pile + 1] = [slot], [at]
    at = ends[-1] if ends else -1
    while at >= 0:
        yield pairs[at]
        at = previous[at]


def filled(kept: Sequence[int | None], low: int, high: int, first: int) -> list[int] | None:
    """`kept` with a slot for each None, all between `low` and `high`; None if there is no room.

    Where a gap is used up, the entries below it give up their slots too. A new file starts at
    `first`.
    """
    slots: list[int] = []
    for at, bound in enumerate([*kept, high]):
        count, floor = at - len(slots), slots[-1] if slots else low
        if bound is None or bound - floor <= count:
            continue
        step = min(GAP, (bound - floor) // (count + 1))
        start = floor + step
        if floor < 0 and step == GAP:
            start = min(first if bound == SLOTS else bound, bound - count * GAP)
        slots += [*range(start, start + count * step, step), bound]
    return slots[:-1] if len(slots) > len(kept) else None
