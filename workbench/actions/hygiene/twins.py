"""Entries that repeat or contradict another."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from workbench.actions.handover import statement
from workbench.actions.hygiene.claims import Relation, relation, subject
from workbench.actions.hygiene.neighbours import neighbours
from workbench.model.entry import Entry
from workbench.model.text import normalised, one_line

_COMPARED_CHARACTERS = 2000
# In a very large store, only the openings are searched for look-alikes.
_SEARCHED_BYTES, _LEAST_BYTES = 10 * 1024**2, 100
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
    twins, texts = [], []
    for entry in sorted(entries, key=_weight):
        text = _said(entry)
        if (first := first_with.setdefault(normalised(text), entry)) is entry:
            texts.append(text[:_COMPARED_CHARACTERS])
        else:
            case = "" if one_line(text) == one_line(_said(first)) else ", but for case"
            twins.append(Twin(entry, first, "repeats", f"word for word{case}"))
    distinct = list(first_with.values())
    size = max(_SEARCHED_BYTES // (len(texts) + 1), _LEAST_BYTES)
    openings = (text.encode(errors="ignore")[:size].decode(errors="ignore") for text in texts)
    subjects = [tuple(subject(opening)) for opening in openings]
    variants = Counter(map(_fingerprint, subjects))
    for at, earlier in neighbours(subjects):
        in_series = variants[_fingerprint(subjects[at])] >= _SERIES
        found = set()
        for other in earlier:
            how = relation(texts[at], texts[other], in_series)
            if how and how[0] not in found:
                found.add(how[0])
                twins.append(_twin(distinct[at], distinct[other], *how))
    return twins


def _said(entry: Entry) -> str:
    # Most titles are only the opening of the text, and this is the quick way to tell.
    return entry.text if entry.text.startswith(entry.title[:-1]) else statement(entry)


def _fingerprint(terms: tuple[str, ...]) -> int:
    return hash(frozenset(terms))


def _twin(later: Entry, earlier: Entry, how: Relation, detail: str) -> Twin:
    # Between equals that disagree, the newer is most often a correction of the older.
    if how == "contradicts" and _weight(later) == _weight(earlier):
        return Twin(earlier, later, how, detail)
    return Twin(later, earlier, how, detail)


def _weight(entry: Entry) -> tuple[int, ...]:
    return not entry.pinned, _WEIGHT.get(entry.kind, 2), not entry.last_confirmed
