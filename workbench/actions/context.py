"""What an agent should know, at the start of a session or for one prompt.

It is gathered in sections, which `budget` then fits to the room that there is.
"""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

from workbench.actions.agent_text import (
    STANDING,
    bullet,
    flagged,
    inert,
    statement,
    title_and_gist,
    titled,
)
from workbench.actions.budget import Budget, Item, Reason, Section, fit
from workbench.actions.reader import WorkspaceReader
from workbench.disk.counters import fingerprint
from workbench.disk.reading import read_text
from workbench.model.entry import Entry, Kind
from workbench.model.errors import Refusal
from workbench.model.filters import Filter
from workbench.search.discovery_cache import may_bind
from workbench.text.sentences import abridged
from workbench.text.strings import counted, one_line

# For reading INDEX.md.
_ROW_CHARACTERS, _ABOUT_CHARACTERS = 1000, 160
_LINK_OR_PATH = r"\[[^][]*\]\([^()]*\)|`[^`]*(?:/|\.md)`|\*\*"

# Under Claude Code's 10,000 characters, and under Codex's 2,500 tokens at over 3 bytes each.
HOOK_BYTES = 8000
_RULES = "Rules of this project"
_ALL_RULES = "Rules among them: {count:,}. `workbench list --kind rule --limit 0` lists every rule."
_FOR_A_PROMPT: tuple[tuple[str, tuple[Kind, ...], int], ...] = (
    (_RULES, ("rule",), 5),
    ("Learned earlier", ("fact", "antipattern", "learning", "memory"), 5),
    ("Unconfirmed hypotheses that this task could test", ("hypothesis",), 3),
)
# Not those of `status`, whose import a hook has no time for.
_OPEN, _READY = Filter(("proposal",), ("active",)), Filter(("hypothesis",), ("ready",))
# The longest that one of these may be, so that one note can't crowd out the rest.
_LONGEST = {"profile": 4000, "memory": 2500}
# More than a usual budget holds. The rest of a section is counted without being read.
_READ, _SHORTEST_RULE = 200, 30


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
    # Why each of `entries` is there.
    reasons: list[Reason]

    def as_json(self, explain: bool = False) -> dict[str, Any]:
        pairs = zip(self.entries, self.reasons, strict=True)
        why = [{"ref": entry.ref} | reason.as_json() for entry, reason in pairs]
        return ({"why": why} if explain else {}) | {
            "text": self.text,
            "budget": self.budget,
            "used": len(self.text),
            "entries": [entry.as_json() for entry in self.entries],
            "left_out": [entry.ref for entry in self.left_out],
            "left_out_count": self.left_out_count,
            "warnings": self.warnings,
        }


def context(
    reader: WorkspaceReader,
    prompt: str | None = None,
    budget: int | None = None,
    *,
    given: Container[str] = (),
    most_bytes: int | None = None,
) -> Context:
    """The text has at most `budget` characters, and at most `most_bytes` bytes of UTF-8."""
    if prompt := prompt and prompt.strip():
        budget = reader.settings.prompt_budget if budget is None else budget
        sections = list(_for_prompt(reader, prompt))
    else:
        budget = reader.settings.context_budget if budget is None else budget
        sections = _for_start(reader, budget)
    sections = [s._replace(items=_news(s.items, given, bool(prompt))) for s in sections]
    fitted = fit(sections, Budget(budget, most_bytes or 4 * budget))
    entries = [item.entry for item in fitted.kept if item.entry]
    return Context(
        fitted.text,
        budget,
        entries,
        [item.entry for item in fitted.left_out if item.entry],
        fitted.left_out_count,
        [warning for entry in entries for warning in flagged(entry)],
        [_fingerprint(item, item.is_shortened and not prompt) for item in fitted.kept],
        [item.reason for item in fitted.kept if item.entry],
    )


def _for_prompt(reader: WorkspaceReader, prompt: str) -> Iterator[Section]:
    for heading, kinds, limit in _FOR_A_PROMPT:
        spare = _count_foreign_rules(reader) if "rule" in kinds else 0
        found = reader.index.relevant_to(prompt, Filter(kinds, STANDING), limit + spare)
        matches = [match for match in found if reader.paths.applies(match.entry)][:limit]
        reasons = (Reason("It shares words with the prompt", m.score, m.words) for m in matches)
        yield Section(heading, list(map(_item, (match.entry for match in matches), reasons)))


def _for_start(reader: WorkspaceReader, budget: int) -> list[Section]:
    # What binds every session is read from its files, if the index has yet to catch up.
    exact = WorkspaceReader(reader.paths)
    exact.index = reader.index.current_for(may_bind)
    return [
        _profile(exact, "About the user", "profile", priority=1),
        _profile(exact, "Memory", "memory", priority=3),
        _rules(exact, max(_READ, budget // _SHORTEST_RULE), priority=2),
        _routes(reader, budget, priority=4),
        _queue_files(reader, priority=5),
        _awaiting_review(reader, priority=0),
    ]


def _profile(reader: WorkspaceReader, heading: str, kind: Kind, priority: int) -> Section:
    hits = reader.index.search("", Filter((kind,), STANDING, store="profile"))
    entries = sorted(hits[:_READ], key=lambda entry: (entry.path, entry.line))
    items = [_item(entry, Reason(f"Every session gets the {kind}")) for entry in entries]
    return Section(heading, items, priority, unread=len(hits) - len(entries))


def _rules(reader: WorkspaceReader, most: int, priority: int) -> Section:
    """The pinned ones, then the project's, then the personal ones."""
    standing = Filter(("rule",), STANDING)
    hits = reader.index.search("", standing, order="impact")
    foreign = _count_foreign_rules(reader)
    pinned = reader.index.search("", standing._replace(pinned=True), order="impact")[
        : most + foreign
    ]
    rest = sorted((e for e in hits[: most + foreign] if e not in pinned), key=lambda e: e.personal)
    items = [
        _item(
            rule, Reason("It is a pinned rule" if rule.pinned else "Every session gets the rules")
        )
        for rule in pinned + rest
        if reader.paths.applies(rule)
    ]
    unread = len(hits) - foreign - len(items)
    return Section(_RULES, items, priority, len(items), unread, _ALL_RULES)


def _count_foreign_rules(reader: WorkspaceReader) -> int:
    """Other projects' rules are in the index too, and must take the place of none of ours."""
    if not reader.paths.other_projects():
        return 0
    team_rules = reader.index.search("", Filter(("rule",), STANDING, store="rules"))
    return sum(not reader.paths.applies(rule) for rule in team_rules)


def _routes(reader: WorkspaceReader, budget: int, priority: int) -> Section:
    """A line for each domain that has entries, also where INDEX.md has fallen behind."""
    files: dict[str, list[str]] = {}
    for path in sorted(reader.index.live_paths("domain", personal=bool(reader.paths.mount.name))):
        folder, _, name = path.rpartition("/")
        files.setdefault(folder, []).append(name)
    rows_of, items, room = cache(partial(_index_rows, reader)), [], budget
    for folder, names in islice(files.items(), _READ):
        parent, _, domain = folder.rpartition("/")
        about = _about(domain, rows) if (rows := rows_of(parent)) else ""
        line = _line(f"{domain}: {folder}/ ({', '.join(names)}){about and ': '}{about}")
        items.append(Item(line))
        if (room := room - len(line)) < 0:
            break
    heading = "Knowledge by domain, to read before working on one"
    return Section(heading, items, priority, unread=len(files) - len(items))


def _index_rows(reader: WorkspaceReader, parent: str) -> list[str]:
    with suppress(Refusal):
        if text := read_text(file := reader.paths.readable(f"{parent}/INDEX.md")):
            from workbench.disk.conflicts import without_conflicts

            lines = without_conflicts(file, text).split("\n")
            rows = (line.strip()[:_ROW_CHARACTERS] for line in lines)
            return [row for row in rows if row.startswith(("|", "- ", "* "))]
    return []


def _about(domain: str, rows: list[str]) -> str:
    """What INDEX.md says of a domain: the cells of its row that are more than a word."""
    ways = (f"/{domain}/", f"({domain}/", f"`{domain}/", f"| {domain} |", f"*{domain}*")
    row = next((row for row in rows if any(way in row for way in ways)), "")
    cells = (cell.strip(" -*:—–,·") for cell in re.sub(_LINK_OR_PATH, "", row).split("|"))
    said = [cell for cell in cells if (" " in cell or not cell.isascii()) and cell != domain]
    return one_line("; ".join(said), _ABOUT_CHARACTERS)


def _queue_files(reader: WorkspaceReader, priority: int) -> Section:
    hits = reader.index.search("", reader.own(_OPEN._replace(store="queue")), order="queue")
    reason = Reason("It waits in the queue")
    files = [Item(_line(f"{e.path}: {e.title}"), e, reason) for e in hits[:_READ]]
    heading = "Learnings in the queue, not yet reviewed"
    return Section(heading, files, priority, share=0, unread=len(hits) - len(files))


def _awaiting_review(reader: WorkspaceReader, priority: int) -> Section:
    said = []
    if proposals := len(reader.index.search("", reader.own(_OPEN))):
        said.append(counted(proposals, "proposal"))
    if ready := len(reader.index.search("", reader.own(_READY))):
        said.append(f"{counted(ready, 'hypothesis')} ready to promote")
    items = [Item(_line(" and ".join(said)))] if said else []
    return Section("Awaiting the user's review", items, priority)


def _item(entry: Entry, reason: Reason) -> Item:
    if entry.store == "profile":
        return _profile_item(entry, reason)
    # Masked before it is cut: half a secret is no longer recognised.
    title, gist = map(inert, title_and_gist(entry))
    opening = _in_brackets([entry.ref, *_cautions(entry)])
    opening += f"{inert(entry.label)}: " if entry.label else ""

    def worded(limit: int | None) -> str:
        said = gist if limit is None else abridged(gist, limit, binding=entry.kind == "rule")
        return bullet(opening + titled(title, said).replace("\n\n", "\n"))

    return Item(worded(None), entry, reason, worded, is_partial=bool(entry.extract))


def _profile_item(entry: Entry, reason: Reason) -> Item:
    """Its owner has kept it short already, and all of it matters."""
    limit = _LONGEST[entry.kind]
    text = inert(statement(entry)[: 2 * limit]).replace("\n\n", "\n")

    def worded(limit: int) -> str:
        rest = f" (the rest is in {inert(entry.path)}:{entry.line})" * (len(text) > limit)
        return bullet(_in_brackets(_cautions(entry)) + abridged(text, limit) + rest)

    return Item(worded(limit), entry, reason, worded if reason.score else None)


def _in_brackets(labels: list[str]) -> str:
    return f"[{inert(one_line('; '.join(labels)))}] " if labels else ""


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


def _fingerprint(item: Item, is_shortened: bool = False) -> str:
    """By what it says: a reworded entry is news, and one that only moved is not."""
    said = f"{item.entry.kind} {statement(item.entry)}" if item.entry else item.text
    return fingerprint(said + " shortened" * is_shortened)


def _news(items: Sequence[Item], given: Container[str], prompted: bool) -> list[Item]:
    """A rule that was shortened at the start is given again when a prompt bears on it."""
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(_fingerprint(item), item)
    news = (item for known_by, item in first.items() if known_by not in given)
    return [item for item in news if prompted or _fingerprint(item, True) not in given]
