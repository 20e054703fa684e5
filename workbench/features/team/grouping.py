"""Group findings by plain statistics: TF-IDF over stems, joined by average linkage.

Each text is compared only with the few that share its rarest words, so the work grows in step
with the number of findings. Groups on opposite sides are never joined.
"""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from sys import intern

from workbench.features.team.stance import Stance, stance, subject
from workbench.model import Progress
from workbench.text.similarity import dot, unit

_CODE = re.compile(r"`[^`]*`")
# A name in backticks mostly belongs to one change.
_CODE_WEIGHT = 0.5
_READ = 1200
# Rarity is reckoned as if there were this many other texts too. Otherwise, in a small log, the
# words that recur would count least.
_UNSEEN = 100
# The likeness that makes texts one topic. In a few words, chance alone can give a high one.
_SAME_IF_LONG, _SAME_IF_SHORT = 0.24, 0.55
_SHORT, _LONG = 4, 10
# Up to this many terms, a text is read as one claim.
_CLAIM = 12
# Of the weight that two groups share, this much on opposite sides keeps them apart.
_DISPUTED = 0.4
_MUCH_ALIKE, _SAME_WORDS = 0.5, 0.8
# Bounds on the work for one text, whatever the size of the log.
_KEY_TERMS, _KEPT_PER_KEY, _COMPARED, _SIDES_READ = 10, 24, 6, 40
# For suggested merges: the least likeness, and how many are offered.
_MAYBE, _OFFERS = 0.18, 5


class Group:
    """Some texts, as the sum of their unit vectors."""

    __slots__ = ("_sides", "members", "rule", "said", "terms", "vector")

    def __init__(self, text: str, said: str, vector: dict[str, float]) -> None:
        self.members, self.said, self.vector, self.terms = [text], [said], vector, len(vector)
        # How a model worded it, if a model made the group.
        self.rule = ""
        self._sides: _Sides | None = None

    def absorb(self, other: "Group") -> None:
        if self._sides or other._sides:
            self.sides.absorb(other.sides)
        for term, value in other.vector.items():
            self.vector[term] = self.vector.get(term, 0.0) + value
        self.members += other.members
        self.said += other.said
        self.terms += other.terms
        self.rule = self.rule or other.rule

    def likeness(self, other: "Group") -> float:
        """The mean cosine between a text of the one and a text of the other."""
        return dot(self.vector, other.vector) / (len(self.members) * len(other.members))

    def closeness(self, other: "Group") -> float:
        """Likeness, where 1 is just enough for one topic."""
        terms = max(self.terms / len(self.members), other.terms / len(other.members))
        # A word in common is chance however rare it is, and so is a phrase in a long text.
        if len(self.vector.keys() & other.vector.keys()) < (3 if terms >= _LONG else min(2, terms)):
            return 0.0
        length = min(max((terms - _SHORT) / (_LONG - _SHORT), 0), 1)
        return self.likeness(other) / (_SAME_IF_SHORT + (_SAME_IF_LONG - _SAME_IF_SHORT) * length)

    def disputes(self, other: "Group") -> bool:
        """Whether the two may be on opposite sides."""
        ours, theirs = self.sides, other.sides
        if ours.denies(theirs):
            return True
        shared = {t: w * other.vector[t] for t, w in self.vector.items() if t in other.vector}
        disputed = sum(w for t, w in shared.items() if ours.lean[t] * theirs.lean[t] < 0)
        # Long texts name a thing both to complain of it and to ask for its cure.
        is_plain = (ours.is_claim and theirs.is_claim) or self.likeness(other) >= _MUCH_ALIKE
        return is_plain and disputed > _DISPUTED * sum(shared.values())

    def contradicts(self, other: "Group") -> bool:
        """Whether the two say so nearly the same, on opposite sides, that nothing may join them."""
        if (likeness := self.likeness(other)) >= _SAME_WORDS:
            return self.disputes(other)
        return likeness >= _SAME_IF_LONG and self.sides.denies(other.sides)

    @property
    def sides(self) -> "_Sides":
        """Read when first needed, which for most texts is never."""
        if self._sides is None:
            self._sides, *rest = (_Sides(stance(said)) for said in self.said[:_SIDES_READ])
            for other in rest:
                self._sides.absorb(other)
        return self._sides


class _Sides:
    __slots__ = ("banned", "is_claim", "lean", "urged")

    def __init__(self, said: Stance) -> None:
        # Term -> the texts for it, less those against.
        self.lean = Counter(dict.fromkeys(said.wanted, 1) | dict.fromkeys(said.unwanted, -1))
        # A long text says many things, and a "not" in one of them tells little.
        self.is_claim = len(self.lean) <= _CLAIM
        self.urged = set(said.urged if self.is_claim else ())
        self.banned = set(said.banned if self.is_claim else ())

    def denies(self, other: "_Sides") -> bool:
        return not (self.urged.isdisjoint(other.banned) and self.banned.isdisjoint(other.urged))

    def absorb(self, other: "_Sides") -> None:
        self.lean.update(other.lean)
        self.urged |= other.urged
        self.banned |= other.banned
        self.is_claim = self.is_claim and other.is_claim


class Corpus:
    """Some distinct texts, which say how rare each word is. `said` has the whole of a cut one."""

    def __init__(self, texts: Iterable[str] = (), said: Mapping[str, str] | None = None) -> None:
        self._said = said or {}
        self._counts = {text: _counts(self.whole(text)) for text in texts}
        self._frequency = Counter(term for counts in self._counts.values() for term in counts)

    def whole(self, text: str) -> str:
        return self._said.get(text, text)[:_READ]

    def group(self, *texts: str) -> Group:
        first, *rest = map(self._alone, texts)
        for other in rest:
            first.absorb(other)
        return first

    def _alone(self, text: str) -> Group:
        said, size = self.whole(text), len(self._counts) + _UNSEEN
        counts = self._counts.get(text) or _counts(said)
        weights = {t: n * math.log(size / (self._frequency[t] + 1)) for t, n in counts.items()}
        return Group(text, said, unit(weights))


def _counts(text: str) -> dict[str, float]:
    found: dict[str, float] = {}
    parts = (" ".join(_CODE.findall(text)), _CODE_WEIGHT), (_CODE.sub(" ", text), 1.0)
    for part, weight in parts:
        counts = Counter(subject(part)).items() if part else ()
        found |= {intern(term): weight * (1 + math.log(n)) for term, n in counts}
    return found


class Finder:
    """Finds the groups that share telling words with another."""

    def __init__(self, groups: Iterable[Group] = ()) -> None:
        self._keyed: dict[str, list[tuple[Group, float]]] = {}
        for group in groups:
            self.add(group)

    def add(self, group: Group) -> None:
        for term in heapq.nlargest(4 * _KEY_TERMS, group.vector, key=group.vector.__getitem__):
            kept = self._keyed.setdefault(term, [])
            kept.append((group, group.vector[term] / len(group.members)))
            # Half of the places stay with the first to come, and the rest go to the latest.
            if len(kept) > _KEPT_PER_KEY:
                del kept[_KEPT_PER_KEY // 2]

    def near(self, group: Group) -> list[Group]:
        vector, hits = group.vector, dict[Group, float]()
        known = (term for term in vector if term in self._keyed)
        for term in heapq.nlargest(_KEY_TERMS, known, key=vector.__getitem__):
            own = vector[term]
            for other, weight in self._keyed[term]:
                hits[other] = hits.get(other, 0.0) + own * weight
        hits.pop(group, None)
        return heapq.nlargest(_COMPARED, hits, key=hits.__getitem__)

    def same(self, group: Group, likeness: float = 0) -> Group | None:
        """The closest that is on the same topic and side, with at least this `likeness`."""
        near = sorted(self.near(group), key=group.closeness, reverse=True)
        alike = (o for o in near if group.closeness(o) >= 1 and group.likeness(o) >= likeness)
        return next((other for other in alike if not group.disputes(other)), None)


def link(groups: Sequence[Group], progress: Progress | None = None) -> list[Group]:
    """Join `groups`, the closest first. Two that a model has told apart stay apart."""
    finder, pairs = Finder(), []
    places = {group: at for at, group in enumerate(groups)}
    for at, group in enumerate(groups):
        if progress and at % 1000 == 0:
            progress(at, 2 * len(groups))
        close = ((group.closeness(other), other) for other in finder.near(group))
        pairs += [(-closeness, places[other], at) for closeness, other in close if closeness >= 1]
        finder.add(group)
    heapq.heapify(pairs)
    homes = list(range(len(groups)))
    refused: set[tuple[int, int]] = set()

    def home(at: int) -> int:
        while homes[at] != at:
            homes[at] = homes[homes[at]]
            at = homes[at]
        return at

    while pairs:
        was, *ends = heapq.heappop(pairs)
        first, second = sorted(map(home, ends), key=lambda at: (-len(groups[at].members), at))
        if first == second or (first, second) in refused:
            continue
        one, other = groups[first], groups[second]
        closeness = one.closeness(other)
        if 1 <= closeness < -was - 1e-9:  # One of them has grown since, so it waits its turn.
            heapq.heappush(pairs, (-closeness, first, second))
        elif closeness < 1 or (one.rule and other.rule) or other.disputes(one):
            refused.add((first, second))
        else:
            one.absorb(other)
            homes[second] = first
    kept = (group for at, group in enumerate(groups) if homes[at] == at)
    return sorted(kept, key=lambda group: -len(group.members))


def offers(group: Group, others: Iterable[Group]) -> list[tuple[float, Group]]:
    """The few of `others` that a person might want to merge with `group`, closest first."""
    # By their centres, since the mean likeness falls as groups grow.
    centre = unit(group.vector)
    scored = ((dot(centre, unit(other.vector)), other) for other in others if other is not group)
    close = [pair for pair in scored if pair[0] >= _MAYBE and not group.contradicts(pair[1])]
    return sorted(close, key=lambda pair: -pair[0])[:_OFFERS]
