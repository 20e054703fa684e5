"""What an agent should know, within a budget: at the start of a session, or for one prompt."""

from collections.abc import Container, Iterator, Sequence
from typing import Any, NamedTuple

from workbench.actions.budgeting import Budget, Item, Section, fit
from workbench.actions.desk import Desk
from workbench.actions.handover import STANDING, bullet, flagged, inert, statement
from workbench.disk.usage_log import fingerprint
from workbench.model.entry import Entry, Kind
from workbench.model.filters import Filter
from workbench.model.text import counted, one_line

# Under Claude Code's 10,000 characters, and under Codex's 2,500 tokens at over 3 bytes each.
HOOK_BYTES = 8000
_RULES = "Rules of this project"
_FOR_A_PROMPT: tuple[tuple[str, tuple[Kind, ...], int], ...] = (
    (_RULES, ("rule",), 5),
    ("Learned earlier", ("fact", "antipattern", "learning", "memory"), 5),
    ("Unconfirmed hypotheses that this task could test", ("hypothesis",), 3),
)
# Not those of `status`, whose import a hook has no time for.
_OPEN, _READY = Filter(("proposal",), ("active",)), Filter(("hypothesis",), ("ready",))
# The longest that one entry may be, so that one note can't crowd out the rest.
_LONGEST = {"rule": 1200, "profile": 4000, "memory": 2500}
_LONGEST_OTHER, _SHORTEST_CUT = 600, 150
# More than any budget holds. The rest of a section is counted without being read.
_READ = 200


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
    fingerprints: list[str]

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
        sections = _for_start(desk)
    sections = [s._replace(items=_news(s.items, given)) for s in sections]
    fitted = fit(sections, Budget(budget, most_bytes or 4 * budget))
    entries = [item.entry for item in fitted.kept if item.entry]
    return Context(
        fitted.text,
        budget,
        entries,
        [item.entry for item in fitted.left_out if item.entry],
        fitted.left_out_count,
        [warning for entry in entries for warning in flagged(entry)],
        [_fingerprint(item) for item in fitted.kept],
    )


def _for_prompt(desk: Desk, prompt: str, budget: int) -> Iterator[Section]:
    for heading, kinds, limit in _FOR_A_PROMPT:
        spare = _count_foreign_rules(desk) if "rule" in kinds else 0
        found = desk.index.relevant_to(prompt, Filter(kinds, STANDING), limit + spare)
        entries = list(filter(desk.site.applies, found))[:limit]
        yield Section(heading, [_item(e, max(budget // 2, _SHORTEST_CUT)) for e in entries])


def _for_start(desk: Desk) -> list[Section]:
    return [
        _profile(desk, "About the user", "profile", priority=1),
        _profile(desk, "Memory", "memory", priority=3),
        _rules(desk, priority=2),
        _routes(desk, priority=4),
        _queue_files(desk, priority=5),
        _awaiting_review(desk, priority=0),
    ]


def _profile(desk: Desk, heading: str, kind: Kind, priority: int) -> Section:
    hits = desk.index.search("", Filter((kind,), STANDING, store="profile"))
    entries = sorted(hits[:_READ], key=lambda entry: (entry.path, entry.line))
    return Section(heading, list(map(_item, entries)), priority, unread=len(hits) - len(entries))


def _rules(desk: Desk, priority: int) -> Section:
    """The pinned ones, then the project's, then the personal ones."""
    standing = Filter(("rule",), STANDING)
    hits = desk.index.search("", standing, order="impact")
    foreign = _count_foreign_rules(desk)
    pinned = desk.index.search("is:pinned", standing, order="impact")[: _READ + foreign]
    rest = sorted((e for e in hits[: _READ + foreign] if e not in pinned), key=lambda e: e.personal)
    items = [_item(rule) for rule in pinned + rest if desk.site.applies(rule)]
    return Section(_RULES, items, priority, unread=len(hits) - foreign - len(items))


def _count_foreign_rules(desk: Desk) -> int:
    """Other projects' rules are in the index too, and must take the place of none of ours."""
    if not desk.site.other_projects():
        return 0
    team_rules = desk.index.search("", Filter(("rule",), STANDING, store="rules"))
    return sum(not desk.site.applies(rule) for rule in team_rules)


def _routes(desk: Desk, priority: int) -> Section:
    from workbench.actions.routing import routing_table

    lines, unread = routing_table(desk, _READ)
    heading = "Knowledge by domain, to read before working on one"
    return Section(heading, [Item(_line(line)) for line in lines], priority, unread=unread)


def _queue_files(desk: Desk, priority: int) -> Section:
    hits = desk.index.search("", desk.own(_OPEN._replace(store="queue")), order="queue")
    files = [Item(_line(f"{entry.path}: {entry.title}"), entry) for entry in hits[:_READ]]
    heading = "Learnings in the queue, not yet reviewed"
    return Section(heading, files, priority, share=0, unread=len(hits) - len(files))


def _awaiting_review(desk: Desk, priority: int) -> Section:
    said = []
    if proposals := len(desk.index.search("", desk.own(_OPEN))):
        said.append(counted(proposals, "proposal"))
    if ready := len(desk.index.search("", desk.own(_READY))):
        said.append(f"{counted(ready, 'hypothesis')} ready to promote")
    items = [Item(_line(" and ".join(said)))] if said else []
    return Section("Awaiting the user's review", items, priority)


def _item(entry: Entry, longest: int | None = None) -> Item:
    limit = _LONGEST.get(entry.kind, _LONGEST_OTHER)
    limit = min(limit, longest or limit)
    # Masked before it is cut: half a secret is no longer recognised.
    text = inert(statement(entry)[: 2 * limit + 500]).replace("\n\n", "\n")
    if len(text) > limit:
        text = f"{text[:limit].rstrip()}… (the rest is in {inert(entry.path)}:{entry.line})"
    labels = _cautions(entry) if entry.store == "profile" else [entry.ref, *_cautions(entry)]
    label = f"[{inert(one_line('; '.join(labels)))}] " if labels else ""
    return Item(bullet(label + text), entry)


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
    return f"- {inert(one_line(text))}"


def _fingerprint(item: Item) -> str:
    """By what it says: a reworded entry is news, and one that only moved is not."""
    return fingerprint(f"{item.entry.kind} {statement(item.entry)}" if item.entry else item.text)


def _news(items: Sequence[Item], given: Container[str]) -> list[Item]:
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(_fingerprint(item), item)
    return [item for known_by, item in first.items() if known_by not in given]
