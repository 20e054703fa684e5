"""What an agent should know, within a budget: at the start of a session, or for one prompt."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import Any, NamedTuple

from workbench.actions.desk import Desk
from workbench.actions.handover import STANDING, bullet, flagged, harmless, statement
from workbench.disk.usage_log import fingerprint
from workbench.model.entry import Entry, Kind
from workbench.model.filters import Filter
from workbench.model.session import CONTEXT_OPEN
from workbench.model.text import counted, one_line

_RULES = "Rules of this project"
_FOR_A_PROMPT: tuple[tuple[str, tuple[Kind, ...], int], ...] = (
    (_RULES, ("rule",), 5),
    ("Learned earlier", ("fact", "antipattern", "learning", "memory"), 5),
    ("Unconfirmed hypotheses that this task could test", ("hypothesis",), 3),
)
_PROFILES: tuple[tuple[str, Kind, int], ...] = (
    ("About the user", "profile", 1),
    ("Memory", "memory", 3),
)
# The longest that one entry may be, so that one note can't crowd out the rest.
_LONGEST = {"rule": 1200, "profile": 4000, "memory": 2500}
_LONGEST_OTHER, _SHORTEST_CUT = 600, 150
# More than any budget holds. The rest of a section is counted without being read.
_READ = 200
_NAMED_IN_NOTE, _NAMES_ROOM = 5, 120
_OUR_TAG = rf"(?i)<(?=\s*/?\s*{CONTEXT_OPEN[1:-1]})"


class Context(NamedTuple):
    text: str
    budget: int
    entries: list[Entry]
    # What the budget had no room for: the first of those entries, and how many items in all.
    left_out: list[Entry]
    left_out_count: int
    # For the person: secrets that were masked, and invisible characters that were written out.
    warnings: list[str]
    # One for each item in the text. Pass them as `given` to leave those items out next time.
    marks: list[str]

    def as_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "budget": self.budget,
            "used": len(self.text),
            "entries": [entry.as_json() for entry in self.entries],
            "left_out": [entry.ref for entry in self.left_out],
            "left_out_count": self.left_out_count,
            "warnings": self.warnings,
        }


class _Item(NamedTuple):
    text: str
    entry: Entry | None = None

    @property
    def mark(self) -> str:
        """By what it says: a reworded entry is news, and one that only moved is not."""
        return fingerprint(
            f"{self.entry.kind} {statement(self.entry)}" if self.entry else self.text
        )


class _Section(NamedTuple):
    heading: str
    items: Sequence[_Item]
    # When the budget is short, the sections get their first `ahead` items, then the rest. In each
    # round the lowest `turn` is served first.
    turn: int = 0
    unread: int = 0
    ahead: int = 10


def context(
    desk: Desk,
    prompt: str | None = None,
    budget: int | None = None,
    *,
    given: Container[str] = (),
    most_bytes: int | None = None,
) -> Context:
    """The text has at most `budget` characters, and at most `most_bytes` bytes of UTF-8."""
    if prompt and prompt.strip():
        budget = desk.settings.prompt_budget if budget is None else budget
        sections = list(_for_prompt(desk, prompt, budget))
    else:
        budget = desk.settings.context_budget if budget is None else budget
        sections = list(_for_start(desk))
    sections = [s._replace(items=_news(s.items, given)) for s in sections]
    return _fit(sections, budget, most_bytes or 4 * budget)


def _for_prompt(desk: Desk, prompt: str, budget: int) -> Iterator[_Section]:
    for heading, kinds, limit in _FOR_A_PROMPT:
        entries = desk.index.bearing_on(prompt, Filter(kinds, STANDING), limit)
        yield _Section(heading, [_item(e, max(budget // 2, _SHORTEST_CUT)) for e in entries])


def _for_start(desk: Desk) -> Iterator[_Section]:
    from workbench.actions.routing import routing_table

    for heading, kind, turn in _PROFILES:
        hits = desk.index.search("", Filter((kind,), STANDING, store="profile"))
        entries = sorted(hits[:_READ], key=lambda entry: (entry.path, entry.line))
        yield _Section(heading, list(map(_item, entries)), turn, len(hits) - len(entries))
    hits = desk.index.search("", Filter(("rule",), STANDING), order="impact")
    pinned = desk.index.search("is:pinned", Filter(("rule",), STANDING), order="impact")[:_READ]
    rules = pinned + sorted((e for e in hits[:_READ] if e not in pinned), key=lambda e: e.personal)
    yield _Section(_RULES, list(map(_item, rules)), 2, len(hits) - len(rules))
    lines, unread = routing_table(desk, _READ)
    routes = [_Item(_line(line)) for line in lines]
    yield _Section("Knowledge by domain, to read before working on one", routes, 4, unread)
    waiting = desk.own(Filter(kinds=("proposal",), statuses=("active",)))
    hits = desk.index.search("", waiting._replace(store="queue"), order="queue")
    files = [_Item(_line(f"{e.path}: {e.title}"), e) for e in hits[:_READ]]
    yield _Section("Learnings in the queue, not yet reviewed", files, 5, len(hits) - len(files), 0)
    ready = desk.own(Filter(kinds=("hypothesis",), statuses=("ready",)))
    counts = (
        (len(desk.index.search("", waiting)), "proposal", ""),
        (len(desk.index.search("", ready)), "hypothesis", " ready to promote"),
    )
    said = " and ".join(counted(count, noun) + more for count, noun, more in counts if count)
    yield _Section("Awaiting the user's review", [_Item(f"- {said}")] if said else [])


def _item(entry: Entry, longest: int | None = None) -> _Item:
    limit = _LONGEST.get(entry.kind, _LONGEST_OTHER)
    limit = min(limit, longest or limit)
    # Masked before it is cut: half a secret is no longer recognised.
    text = _safe(statement(entry)[: 2 * limit + 500]).replace("\n\n", "\n")
    if len(text) > limit:
        text = f"{text[:limit].rstrip()}… (the rest is in {_safe(entry.path)}:{entry.line})"
    labels = [entry.ref] * (entry.store != "profile") + _cautions(entry)
    label = f"[{_safe(one_line('; '.join(labels)))}] " if labels else ""
    return _Item(bullet(label + text), entry)


def _cautions(entry: Entry) -> list[str]:
    record = f"{entry.confirmed or 0} for, {entry.failed or 0} against"
    cautions = {
        f"unconfirmed, {record}": entry.kind == "hypothesis",
        "anti-pattern": "antipattern" in (entry.kind, entry.category),
        "doubted": entry.doubted,
        "personal": entry.personal,
    }
    return [caution for caution, applies in cautions.items() if applies]


def _line(text: str) -> str:
    return f"- {_safe(one_line(text))}"


def _safe(text: str) -> str:
    """Stored text can neither end nor fake the mark that hooks put around a context."""
    text = harmless(text)
    return re.sub(_OUR_TAG, "&lt;", text) if "<" in text else text


def _news(items: Sequence[_Item], given: Container[str]) -> list[_Item]:
    first: dict[str, _Item] = {}
    for item in items:
        first.setdefault(item.mark, item)
    return [item for mark, item in first.items() if mark not in given]


def _fit(sections: Sequence[_Section], budget: int, most_bytes: int) -> Context:
    """Whole items, while they fit beside the note that names the others."""

    def fits(text: str) -> bool:
        return len(text) <= budget and len(text.encode()) <= most_bytes

    served = sorted(sections, key=lambda section: section.turn)
    in_turn = [(s.heading, item) for s in served for item in s.items[: s.ahead]]
    in_turn += [(s.heading, item) for s in served for item in s.items[s.ahead :]]
    unread = sum(section.unread for section in sections)
    kept, left = [item for _, item in in_turn], list[_Item]()
    text = _text(sections, kept)
    if unread or not fits(text):
        # Only the size of `taken` matters: it has the note's room, and each piece out of order.
        taken = _note([], len(in_turn) + unread) + " " * min(budget // 50, _NAMES_ROOM)
        kept, opened = [], set()
        for heading, item in in_turn:
            more = taken + f"\n\n## {heading}" * (heading not in opened) + f"\n{item.text}"
            if fits(more):
                taken = more
                opened.add(heading)
                kept.append(item)
            else:
                left.append(item)
        text = _text(sections, kept)
        refs = [item.entry.ref for item in left if item.entry]
        notes = (_note(refs[:n], len(left) + unread) for n in range(_NAMED_IN_NOTE, -1, -1))
        text = next(filter(fits, ((text + note).lstrip() for note in notes)), "")
    entries = [item.entry for item in kept if item.entry]
    return Context(
        text,
        budget,
        entries,
        [item.entry for item in left if item.entry],
        len(left) + unread,
        [warning for entry in entries for warning in flagged(entry)],
        [item.mark for item in kept],
    )


def _text(sections: Sequence[_Section], kept: Sequence[_Item]) -> str:
    chosen = set(map(id, kept))
    lines = ((s.heading, [i.text for i in s.items if id(i) in chosen]) for s in sections)
    return "\n\n".join("\n".join([f"## {heading}", *items]) for heading, items in lines if items)


def _note(refs: Sequence[str], count: int) -> str:
    names = f" ({_safe(', '.join(refs))}{', …' * (count > len(refs))})" if refs else ""
    return f"\n\nLeft out to fit the budget: {counted(count, 'item')}{names}."
