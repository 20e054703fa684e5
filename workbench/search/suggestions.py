"""Groups of findings that may be the same topic: a looser measure than grouping itself uses.

It keeps identifiers and weighs words by their rarity among the groups. That is too unsteady to
count by, but it ranks better, and a person has the last word.
"""

import math
from collections import Counter
from collections.abc import Iterable

from workbench.search.grouping import Group
from workbench.search.statements import all_terms

_MAYBE = 0.3
_OFFERS = 5
_TEXTS_READ = 20


class Suggester:
    def __init__(self, groups: Iterable[Group]) -> None:
        counts = {
            group: Counter(term for text in group.members[:_TEXTS_READ] for term in all_terms(text))
            for group in groups
        }
        frequency = Counter(term for terms in counts.values() for term in terms)
        rarity = {term: math.log(1 + len(counts) / found) for term, found in frequency.items()}
        self._vectors: dict[Group, dict[str, float]] = {}
        for group, terms in counts.items():
            weights = {term: count * rarity[term] for term, count in terms.items()}
            length = math.hypot(*weights.values())
            self._vectors[group] = {term: weight / length for term, weight in weights.items()}

    def closeness(self, group: Group, other: Group) -> float:
        one, two = self._vectors[group], self._vectors[other]
        return math.fsum(one[term] * two[term] for term in one.keys() & two.keys())

    def offers(self, group: Group, others: Iterable[Group]) -> list[tuple[float, Group]]:
        """The few of `others` that a person might want to merge with `group`, closest first."""
        scored = ((self.closeness(group, other), other) for other in others if other is not group)
        close = [
            (closeness, other)
            for closeness, other in scored
            if closeness
            and max(closeness, group.likeness(other)) >= _MAYBE
            and not group.contradicts(other)
        ]
        return sorted(close, key=lambda pair: -pair[0])[:_OFFERS]
