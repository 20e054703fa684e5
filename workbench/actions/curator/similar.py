"""Skills that cover the same ground, by their names, descriptions and instructions."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench.model.entry import Entry
from workbench.search.tokens import terms

# Worth a look, and worth a proposal.
SIMILAR, NEAR_DUPLICATE = 0.35, 0.5
# Instructions this alike settle it, whatever the two are called.
_SAME_INSTRUCTIONS = 0.7
_COMPARED_CHARACTERS = 20_000
# Keeps a word that two skills share from counting for nothing in a library of two.
_UNSEEN_SKILLS = 10
# Bounds on the work for one skill.
_KEY_TERMS, _KEPT_PER_TERM, _COMPARED = 20, 50, 20

Vector = dict[str, float]


class Pair(NamedTuple):
    # The one that a merge would keep.
    keep: Entry
    other: Entry
    likeness: float

    def as_json(self) -> dict[str, Any]:
        skills = self.keep, self.other
        named = {"names": [s.title for s in skills], "refs": [s.ref for s in skills]}
        return named | {"likeness": round(self.likeness, 2)}


def similar_skills(skills: Sequence[Entry]) -> list[Pair]:
    """Of any origin, the most alike first."""
    names = _vectors([skill.title for skill in skills])
    about = _vectors([" ".join([s.title, s.field("Description") or "", *s.tags]) for s in skills])
    bodies = _vectors([skill.text[:_COMPARED_CHARACTERS] for skill in skills])
    holders: dict[str, list[int]] = defaultdict(list)
    pairs = []
    for at, skill in enumerate(skills):
        keys = sorted({*_telling(about[at]), *_telling(bodies[at])})
        met = Counter(other for key in keys for other in holders[key][-_KEPT_PER_TERM:])
        for other, _ in met.most_common(_COMPARED):
            name, summary, body = (_cosine(v[at], v[other]) for v in (names, about, bodies))
            likeness = max((name + summary + 2 * body) / 4, body * (body >= _SAME_INSTRUCTIONS))
            if likeness >= SIMILAR:
                keep, lesser = sorted((skills[other], skill), key=_worth, reverse=True)
                pairs.append(Pair(keep, lesser, min(likeness, 1.0)))
        for key in keys:
            holders[key].append(at)
    return sorted(pairs, key=lambda pair: (-pair.likeness, pair.keep.ref, pair.other.ref))


def _worth(skill: Entry) -> tuple[object, ...]:
    uses = skill.field("Uses") or ""
    is_a_persons = skill.field("Origin") != "agent"
    return skill.pinned, is_a_persons, int(uses) if uses.isdecimal() else 0, len(skill.text)


def _vectors(texts: Sequence[str]) -> list[Vector]:
    """TF-IDF within the library, so that its own boilerplate and language count for little."""
    counts = [Counter(terms(text)) for text in texts]
    spread = Counter(term for counted in counts for term in counted)
    rarity = {term: math.log((len(texts) + _UNSEEN_SKILLS) / n) for term, n in spread.items()}
    vectors = []
    for counted in counts:
        weights = {term: (1 + math.log(n)) * rarity[term] for term, n in counted.items()}
        length = math.hypot(*weights.values())
        vectors.append({t: weight / length for t, weight in weights.items() if spread[t] > 1})
    return vectors


def _telling(vector: Vector) -> list[str]:
    return heapq.nlargest(_KEY_TERMS, vector, key=vector.__getitem__)


def _cosine(one: Vector, other: Vector) -> float:
    return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())
