"""Entries that repeat or contradict another."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from workbench.actions.handover import statement
from workbench.actions.hygiene.claims import Relation, relation, subject
from workbench.actions.hygiene.neighbours import neighbours
from workbench.model.entry import Entry
from workbench.model.text import normalised

_COMPARED_CHARACTERS = 2000
_SERIES = 4
_WEIGHT = {"rule": 0, "fact": 1, "antipattern": 1}


class Twin(NamedTuple):
    # The one that could go.
    entry: Entry
    other: Entry
    relation: Relation
    detail: str


def find_twins(entries: Sequence[Entry]) -> list[Twin]:
    """`entries` are oldest first. Of repeats the weightier stays, else the older."""
    first_with: dict[str, Entry] = {}
    twins = []
    for entry in sorted(entries, key=_weight):
        first = first_with.setdefault(normalised(statement(entry)), entry)
        if first is not entry:
            twins.append(Twin(entry, first, "repeats", "word for word"))
    distinct = list(first_with.values())
    texts = [statement(entry)[:_COMPARED_CHARACTERS] for entry in distinct]
    subjects = list(map(subject, texts))
    variants = Counter(subjects)
    for at, earlier in neighbours(subjects):
        in_series = variants[subjects[at]] >= _SERIES
        found = set()
        for other in earlier:
            how = relation((texts[at], texts[other]), (subjects[at], subjects[other]), in_series)
            if how and how[0] not in found:
                found.add(how[0])
                twins.append(_twin(distinct[at], distinct[other], *how))
    return twins


def _twin(later: Entry, earlier: Entry, how: Relation, detail: str) -> Twin:
    # Between equals that disagree, the newer is most often a correction of the older.
    if how == "contradicts" and _weight(later) == _weight(earlier):
        return Twin(earlier, later, how, detail)
    return Twin(later, earlier, how, detail)


def _weight(entry: Entry) -> tuple[int, ...]:
    return not entry.pinned, _WEIGHT.get(entry.kind, 2), not entry.last_confirmed
