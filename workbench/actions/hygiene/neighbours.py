"""Find texts that share most of their terms, in time that grows in step with their number."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

# Two look-alikes share two of their rarest few terms. The rest bounds the work for one text.
_KEY_TERMS, _KEPT_PER_KEY, _COMPARED = 4, 4, 3
_LEAST_OVERLAP = 0.4


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared)


def neighbours(texts: Sequence[frozenset[str]]) -> Iterator[tuple[int, list[int]]]:
    """The position of a text, and those of the earlier texts most like it, best first."""
    spread = Counter(chain.from_iterable(texts))
    shared = sorted((count, term) for term, count in spread.items() if count > 1)
    rank = {term: place for place, (_, term) in enumerate(shared)}
    holders: dict[int, tuple[int, ...]] = {}
    for at, text in enumerate(texts):
        rarest = sorted([rank[term] for term in text if term in rank])[:_KEY_TERMS]
        met: set[int] = set()
        for first, second in combinations(rarest * (2 if len(rarest) == 1 else 1), 2):
            earlier = holders.get(key := first * len(rank) + second, ())
            met.update(earlier)
            # The first holder stays: of many repeats, that is the one to keep.
            holders[key] = (*earlier[: _KEPT_PER_KEY - 1], at)
        scored = ((-overlap(text, texts[other]), other) for other in met)
        if close := sorted(pair for pair in scored if -pair[0] >= _LEAST_OVERLAP):
            yield at, [other for _, other in close[:_COMPARED]]
