"""Find texts that share most of their terms, in time that grows in step with their number."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

# A text's distinct terms. A tuple takes a fifth of the memory of a set.
Terms = tuple[str, ...]
# Two look-alikes share two of their rarest few terms. The rest bounds the work for one text.
_KEY_TERMS, _KEPT_PER_KEY, _COMPARED = 4, 4, 3
_LEAST_OVERLAP = 0.4


def neighbours(texts: Sequence[Terms]) -> Iterator[tuple[int, list[int]]]:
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
