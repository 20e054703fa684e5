"""Fit sections of items to a budget: shorten them first, and say what is still left out."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from workbench.actions.agent_text import inert
from workbench.model.entry import Entry
from workbench.text.strings import counted

# How long a gist may be, tried in turn until everything fits.
_LIMITS = (500, 350, 240, 150, 80)
_NAMED_IN_NOTE, _NAMES_ROOM = 5, 120
_READ_ON = "\n\nFor the whole of an entry, run `workbench show REF`."


class Reason(NamedTuple):
    said: str = ""
    # For a prompt: how well it matches, where 1 is just enough, and each word with its place.
    score: float | None = None
    words: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        if self.score is None:
            return self.said
        words = ", ".join(f"{word} ({place})" for word, place in self.words)
        return f"{self.said}: {words}. It scores {self.score:.1f}, and 1 is enough"

    def as_json(self) -> dict[str, Any]:
        words = [{"word": word, "place": place} for word, place in self.words]
        return {"reason": self.said, "score": self.score and round(self.score, 2), "words": words}


class Item(NamedTuple):
    text: str
    entry: Entry | None = None
    reason: Reason = Reason()
    # Its text with the gist kept to about so many characters.
    within: Callable[[int], str] | None = None
    # Whether the entry says more than `text`, and whether that is for want of room.
    is_partial: bool = False
    is_shortened: bool = False

    def shortened(self, limit: int) -> "Item":
        text = self.within(limit) if self.within and len(self.text) > limit else self.text
        if len(text) >= len(self.text):
            return self
        return self._replace(text=text, is_partial=True, is_shortened=True)


class Section(NamedTuple):
    """When room is short, each section gets its `share` of items, and only then the rest.
    In both rounds the lowest `priority` is served first."""

    heading: str
    items: Sequence[Item]
    priority: int = 0
    share: int = 10
    # How many more items it has, which no budget would hold.
    unread: int = 0
    # Says how to get the `{count}` of them that are left out.
    listing: str = ""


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
    """Items are shortened only as far as it takes for every section to get its share."""
    if fitted := _with_every_share(sections, budget):
        return fitted
    # The shortest is tried next: where even that fails, no other is worth making.
    shortest = _shortened(sections, _LIMITS[-1])
    if not (fitted := _with_every_share(shortest, budget)):
        return _fill(shortest, budget)
    longer = (_with_every_share(_shortened(sections, limit), budget) for limit in _LIMITS[:-1])
    return next(filter(None, longer), fitted)


def _shortened(sections: Sequence[Section], limit: int) -> list[Section]:
    return [s._replace(items=[item.shortened(limit) for item in s.items]) for s in sections]


def _with_every_share(sections: Sequence[Section], budget: Budget) -> Fitted | None:
    shares = [item for section in sections for item in section.items[: section.share]]
    if sum(len(item.text) for item in shares) > budget.characters:
        return None
    fitted = _fill(sections, budget)
    return fitted if set(map(id, shares)) <= set(map(id, fitted.kept)) else None


def _fill(sections: Sequence[Section], budget: Budget) -> Fitted:
    served = sorted(sections, key=lambda section: section.priority)
    queue = [(s.heading, item) for s in served for item in s.items[: s.share]]
    queue += [(s.heading, item) for s in served for item in s.items[s.share :]]
    unread = sum(section.unread for section in sections)
    everything = [item for _, item in queue]
    if not unread and budget.holds(text := _text(sections, everything)):
        return Fitted(text, everything, [], 0)
    # In a tiny budget, an entry is worth more than advice on how to get it.
    reserved = _note([], len(queue) + unread)
    if budget.characters >= 3 * _NAMES_ROOM:
        reserved += _ways(sections, []) + _READ_ON * any(item.is_partial for item in everything)
    kept, left_out = _choose(queue, budget, reserved)
    count, refs = len(left_out) + unread, [item.entry.ref for item in left_out if item.entry]
    for text, ways in (
        (_text(sections, kept), _ways(sections, kept)),
        (_lines(sections, kept), ""),
    ):
        for named in range(_NAMED_IN_NOTE, -1, -1):
            if budget.holds(noted := (text + _note(refs[:named], count) + ways).lstrip()):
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
    return _lines(sections, kept) + _READ_ON * any(item.is_partial for item in kept)


def _lines(sections: Sequence[Section], kept: Sequence[Item]) -> str:
    chosen = set(map(id, kept))
    lines = ((s.heading, [i.text for i in s.items if id(i) in chosen]) for s in sections)
    return "\n\n".join("\n".join([f"## {heading}", *items]) for heading, items in lines if items)


def _note(refs: Sequence[str], count: int) -> str:
    shown = [*refs, "…"] if count > len(refs) else refs
    names = f" ({inert(', '.join(shown))})" if refs else ""
    return f"\n\nLeft out to fit the budget: {counted(count, 'item')}{names}." if count else ""


def _ways(sections: Sequence[Section], kept: Sequence[Item]) -> str:
    """How to get what is left out."""
    chosen = set(map(id, kept))
    missing = [(s, s.unread + sum(id(item) not in chosen for item in s.items)) for s in sections]
    for section, count in missing:
        if count and section.listing:
            return f" {section.listing.format(count=count)}"
    return " Run `workbench context` with a larger `--budget` for them." * any(
        n for _, n in missing
    )
