"""What in the learnings, facts and rules repeats, conflicts, or has gone out of date.

Each entry is compared only with its few nearest neighbours, so the work grows in step with a store.
The prune preview and the curator both use `check_up`, and leave out what a person has dismissed.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations
from typing import NamedTuple

from workbench.actions.agent_text import STANDING, statement
from workbench.actions.citations import Citations, Gone
from workbench.actions.reader import WorkspaceReader
from workbench.model.entry import Entry, Kind
from workbench.model.filters import Filter
from workbench.text.contradictions import Relation, relation, subject
from workbench.text.dates import day_of
from workbench.text.negation import reservations
from workbench.text.strings import checksum, normalised, one_line

# A text's distinct terms. A tuple takes a fifth of the memory of a set.
Terms = tuple[str, ...]
# Two look-alikes share two of their rarest few terms. The rest bounds the work for one text.
_KEY_TERMS, _KEPT_PER_KEY, _COMPARED = 4, 4, 3
_LEAST_OVERLAP = 0.4

_COMPARED_CHARACTERS = 2000
# In a very large store, only the openings are searched for look-alikes.
_SEARCHED_BYTES, _LEAST_BYTES = 10 * 1024**2, 100
_SERIES = 4
_COMPARED_KINDS: tuple[Kind, ...] = ("learning", "fact", "antipattern", "rule")
_ONLY_CITING_KINDS: tuple[Kind, ...] = ("hypothesis", "memory", "instruction")
CHECKED_KINDS = (*_COMPARED_KINDS, *_ONLY_CITING_KINDS)
_WEIGHT = {"instruction": -1, "rule": 0, "fact": 1, "antipattern": 1}
# Where the entries don't name their sessions, each day counts as one, and it takes more of them.
_NAMED_SESSIONS, _DAYS = 2, 3


def _earlier_alike(texts: Sequence[Terms]) -> Iterator[tuple[int, list[int]]]:
    """The position of a text, and those of the earlier texts most like it, best first."""
    spread = Counter(chain.from_iterable(texts))
    shared = sorted(term for term, count in spread.items() if count > 1)
    shared.sort(key=spread.__getitem__)
    rank = {term: place for place, term in enumerate(shared, 1)}
    holders: dict[int, tuple[int, ...]] = {}
    for at, text in enumerate(texts):
        rarest = sorted(filter(None, map(rank.get, text)))[:_KEY_TERMS]
        met: set[int] = set()
        for first, second in combinations(rarest * (2 if len(rarest) == 1 else 1), 2):
            earlier = holders.get(key := first * len(rank) + second, ())
            met.update(earlier)
            # The first holders stay: of many repeats, the first is the one to keep.
            holders[key] = (*earlier[: _KEPT_PER_KEY - 1], at)
        if met and (close := _closest(set(text), {other: texts[other] for other in met})):
            yield at, close


def _closest(own: set[str], others: dict[int, Terms]) -> list[int]:
    shares = ((len(own.intersection(terms)), len(terms), at) for at, terms in others.items())
    scored = sorted((-shared / (len(own) + size - shared), at) for shared, size, at in shares)
    return [at for overlap, at in scored[:_COMPARED] if -overlap >= _LEAST_OVERLAP]


class LookAlike(NamedTuple):
    # The one that could go.
    entry: Entry
    other: Entry
    relation: Relation
    detail: str

    @property
    def check(self) -> str:
        return "duplicate" if self.relation == "repeats" else "contradiction"

    @property
    def is_exact(self) -> bool:
        return self.detail.startswith("word for word")


def find_look_alikes(entries: Sequence[Entry], *, guess: bool = True) -> list[LookAlike]:
    """`entries` are oldest first. Of repeats the weightier stays, else the older.

    Without `guess`, only those that repeat another word for word.
    """
    first_with: dict[str, Entry] = {}
    pairs, texts = [], []
    for entry in sorted(entries, key=_weight):
        text = _said(entry)
        if (first := first_with.setdefault(normalised(text), entry)) is entry:
            texts.append(text[:_COMPARED_CHARACTERS])
        else:
            case = "" if one_line(text) == one_line(_said(first)) else ", but for case"
            pairs.append(LookAlike(entry, first, "repeats", f"word for word{case}"))
    if not guess:
        return pairs
    distinct = list(first_with.values())
    size = max(_SEARCHED_BYTES // (len(texts) + 1), _LEAST_BYTES)
    openings = (text.encode(errors="ignore")[:size].decode(errors="ignore") for text in texts)
    subjects = [tuple(subject(opening)) for opening in openings]
    variants = Counter(map(_fingerprint, subjects))
    for at, earlier in _earlier_alike(subjects):
        in_series = variants[_fingerprint(subjects[at])] >= _SERIES
        found = set()
        for other in earlier:
            how = relation(texts[at], texts[other], in_series)
            if how and how[0] not in found:
                found.add(how[0])
                pairs.append(_look_alike(distinct[at], distinct[other], *how))
    return pairs


def _said(entry: Entry) -> str:
    # Every instruction has its headings for a label. They matter here if they turn it round.
    if entry.kind == "instruction" and not reservations(entry.label):
        return entry.own_text
    # Most titles are only the opening of the text, and this is the quick way to tell.
    return entry.text if entry.text.startswith(entry.title[:-1]) else statement(entry)


def _fingerprint(terms: tuple[str, ...]) -> int:
    return hash(frozenset(terms))


def _look_alike(later: Entry, earlier: Entry, how: Relation, detail: str) -> LookAlike:
    # Between equals that disagree, the newer is most often a correction of the older.
    if how == "contradicts" and _weight(later) == _weight(earlier):
        return LookAlike(earlier, later, how, detail)
    return LookAlike(later, earlier, how, detail)


def _weight(entry: Entry) -> tuple[int, ...]:
    return not entry.pinned, bool(entry.scope), _WEIGHT.get(entry.kind, 2), not entry.last_confirmed


class Lesson(NamedTuple):
    text: str
    entries: Sequence[Entry]
    sessions: int


def recurring_lessons(pairs: Sequence[LookAlike]) -> list[Lesson]:
    """The most often learned first. Copies from one session count once."""
    disputed = {e.ref for t in pairs if t.relation == "contradicts" for e in (t.entry, t.other)}
    repeats = {pair.entry.ref: pair for pair in pairs if pair.relation == "repeats"}
    groups: dict[str, list[Entry]] = {}
    # A chain of look-alikes drifts, so it is followed only from a copy to what that resembles.
    for pair in repeats.values():
        other = repeats.get(pair.other.ref, pair).other if pair.is_exact else pair.other
        groups.setdefault(other.ref, [other]).append(pair.entry)
    lessons = []
    for group in groups.values():
        if any(e.kind != "learning" or e.pinned or e.doubted or e.ref in disputed for e in group):
            continue
        named = {session for entry in group for session in _sessions(entry)}
        days = {day_of(entry.created) for entry in group if entry.created and not _sessions(entry)}
        if len(named) >= _NAMED_SESSIONS or len(named) + len(days) >= _DAYS:
            lessons.append(Lesson(statement(group[0]), group, len(named) + len(days)))
    return sorted(lessons, key=lambda lesson: -lesson.sessions)


def _sessions(entry: Entry) -> list[str]:
    return list(entry.sessions) or [item.session for item in entry.evidence if item.session][:1]


def finding_key(check: str, entries: Iterable[Entry], about: str = "") -> str:
    """What a dismissal remembers. It is the same on every machine, until a text changes."""
    texts = sorted(one_line(statement(entry)) for entry in entries)
    return checksum("\n".join([check, about, *texts]).encode(errors="replace"))


def dismissed(reader: WorkspaceReader) -> set[str]:
    return {str(d.data.get("finding")) for d in reader.ledger.decisions if d.verb == "dismiss"}


def gone_citations(
    reader: WorkspaceReader, entries: Iterable[Entry], citations: Citations
) -> list[Gone]:
    """Of the entries that are about this project: its own, and an agent's memory of it."""
    ours = (e for e in entries if e.mount == reader.paths.mount.name or e.store == "claude_memory")
    silenced = dismissed(reader)
    found = citations.gone(list(ours))
    return [gone for gone in found if finding_key("gone", [gone.entry], gone.path) not in silenced]


class Concern(NamedTuple):
    entry: Entry
    reason: str
    other: Entry | None = None


class Checkup(NamedTuple):
    # At most one for each entry, the gravest, and none for what is pinned.
    concerns: Sequence[Concern]
    lessons: Sequence[Lesson]


def checked_entries(
    reader: WorkspaceReader, kinds: tuple[Kind, ...] = _COMPARED_KINDS
) -> list[Entry]:
    """Oldest first, archived ones too."""
    where = Filter(kinds=kinds, archived=None)
    found = reader.index.search("", reader.own(where), order="oldest")
    return list(filter(reader.paths.applies, found))


def check_up(reader: WorkspaceReader, entries: Sequence[Entry] | None = None) -> Checkup:
    """`entries` saves reading `checked_entries` again."""
    entries = checked_entries(reader) if entries is None else entries
    standing = [entry for entry in entries if entry.status in STANDING]
    pairs = find_look_alikes(standing)
    citing = [*standing, *checked_entries(reader, _ONLY_CITING_KINDS)]
    citing = [entry for entry in citing if entry.status in STANDING and not entry.generator]
    gone = gone_citations(reader, citing, Citations(reader.paths))
    silenced = dismissed(reader)
    own = [
        pair
        for pair in pairs
        if pair.entry.mount == reader.paths.mount.name
        and not (silenced and finding_key(pair.check, pair[:2]) in silenced)
    ]
    found: dict[str, Concern] = {}
    for concern in (
        *(_concern(pair) for pair in own if pair.relation == "contradicts"),
        *(Concern(each.entry, each.reason) for each in gone),
        *(_concern(pair) for pair in own if pair.relation == "repeats"),
    ):
        if not concern.entry.pinned:
            found.setdefault(concern.entry.ref, concern)
    return Checkup(list(found.values()), recurring_lessons(pairs))


def _concern(pair: LookAlike) -> Concern:
    what = "likely contradiction of" if pair.relation == "contradicts" else "near-duplicate of"
    return Concern(pair.entry, f"{what} {pair.other.ref} ({pair.detail})", pair.other)
