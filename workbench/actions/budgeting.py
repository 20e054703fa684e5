"""Fit sections of whole items into a budget, and say what was left out."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.actions.handover import inert
from workbench.model.entry import Entry
from workbench.model.text import counted

_NAMED_IN_NOTE, _NAMES_ROOM = 5, 120


class Item(NamedTuple):
    text: str
    entry: Entry | None = None


class Section(NamedTuple):
    """When room is short, each section gets its `share` of items, and only then the rest.
    In both rounds the lowest `priority` is served first."""

    heading: str
    items: Sequence[Item]
    priority: int = 0
    share: int = 10
    # How many more items it has, which no budget would hold.
    unread: int = 0


class Budget(NamedTuple):
    characters: int
    utf8_bytes: int

    def holds(self, text: str) -> bool:
        return len(text) <= self.characters and len(text.encode()) <= self.utf8_bytes


class Fitted(NamedTuple):
    text: str
    kept: list[Item]
    left_out: list[Item]
    # With the unread ones.
    left_out_count: int


def fit(sections: Sequence[Section], budget: Budget) -> Fitted:
    served = sorted(sections, key=lambda section: section.priority)
    queue = [(s.heading, item) for s in served for item in s.items[: s.share]]
    queue += [(s.heading, item) for s in served for item in s.items[s.share :]]
    unread = sum(section.unread for section in sections)
    everything = [item for _, item in queue]
    if not unread and budget.holds(text := _text(sections, everything)):
        return Fitted(text, everything, [], 0)
    kept, left_out = _choose(queue, budget, _note([], len(queue) + unread))
    text, count = _text(sections, kept), len(left_out) + unread
    refs = [item.entry.ref for item in left_out if item.entry]
    for named in range(_NAMED_IN_NOTE, -1, -1):
        if budget.holds(noted := (text + _note(refs[:named], count)).lstrip()):
            return Fitted(noted, kept, left_out, count)
    return Fitted("", kept, left_out, count)


def _choose(
    queue: Sequence[tuple[str, Item]], budget: Budget, note: str
) -> tuple[list[Item], list[Item]]:
    """The items that fit beside `note` and a few names in it, and the others."""
    # Only the size of `taken` matters, so its pieces are in any order.
    taken = note + " " * min(budget.characters // 50, _NAMES_ROOM)
    kept, left_out, opened = [], [], set[str]()
    for heading, item in queue:
        piece = f"\n{item.text}" if heading in opened else f"\n\n## {heading}\n{item.text}"
        if budget.holds(taken + piece):
            taken += piece
            opened.add(heading)
            kept.append(item)
        else:
            left_out.append(item)
    return kept, left_out


def _text(sections: Sequence[Section], kept: Sequence[Item]) -> str:
    chosen = set(map(id, kept))
    lines = ((s.heading, [i.text for i in s.items if id(i) in chosen]) for s in sections)
    return "\n\n".join("\n".join([f"## {heading}", *items]) for heading, items in lines if items)


def _note(refs: Sequence[str], count: int) -> str:
    shown = [*refs, "…"] if count > len(refs) else refs
    names = f" ({inert(', '.join(shown))})" if refs else ""
    return f"\n\nLeft out to fit the budget: {counted(count, 'item')}{names}."
