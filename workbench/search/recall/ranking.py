"""Put the best matches of several words in order, by what was said around each.

An answer seldom repeats the words of its question, so a message also earns from its neighbours
and its session. That is worked out for the best few as the query runs, and costs the index nothing.
"""

from collections import defaultdict
from collections.abc import Sequence

from tantivy import Query, Searcher

from workbench.disk.kept import SESSION_SHIFT, TURN_SHIFT
from workbench.search.compiler import all_of, any_of, unscored
from workbench.search.recall.periods import Period
from workbench.search.recall.shelving import PLACE, among, between, milliseconds, numbers

_SEEDS = 60
# What a word is worth when it is so many turns before (-) or after the message.
_NEARBY = {-2: 0.6, -1: 0.7, 1: 0.5, 2: 0.5}
# What it is worth anywhere in the session.
_IN_SESSION = 0.3
_REPEATED = 0.2
_IN_PERIOD = 1.0


def best_places(
    searcher: Searcher, query: Query, words: Sequence[Query], periods: Sequence[Period]
) -> list[int]:
    """Some of the messages that match `query`, the best first. `words` are its parts."""
    timely = [between(milliseconds(start), milliseconds(end)) for start, end in periods]
    seeds = _scores(searcher, query, _SEEDS)
    if timely:
        seeds |= _scores(searcher, all_of([query, unscored(any_of(timely))]), _SEEDS)
    pool = list({*seeds, *(seed + _step(seed) * turns for seed in seeds for turns in _NEARBY)})
    in_pool = unscored(among(PLACE, pool))

    def pooled(part: Query) -> dict[int, float]:
        return _scores(searcher, all_of([part, in_pool]), len(pool))

    if not seeds:
        return []
    totals = dict.fromkeys(pooled(query), 0.0)
    by_word = [pooled(word) for word in words]
    for scores in by_word:
        _credit(totals, scores)
    for place in pooled(any_of(timely)).keys() & totals.keys() if timely else ():
        totals[place] *= 1 + _IN_PERIOD
    complete = set(totals).intersection(*by_word)
    return sorted(totals, key=lambda place: (place in complete, totals[place], place), reverse=True)


def _credit(totals: dict[int, float], scores: dict[int, float]) -> None:
    """Add what one word is worth to each message."""
    in_session: dict[int, float] = defaultdict(float)
    for place, score in scores.items():
        in_session[place >> SESSION_SHIFT] = max(score, in_session[place >> SESSION_SHIFT])
    for place in totals:
        step, own = _step(place), scores.get(place, 0.0)
        nearby = max(scores.get(place + step * turns, 0.0) * w for turns, w in _NEARBY.items())
        totals[place] += max(own, nearby) + _REPEATED * min(own, nearby)
        totals[place] += _IN_SESSION * in_session[place >> SESSION_SHIFT]


def _step(place: int) -> int:
    """A turn's neighbours are turns, however many tools ran between. A tool's are next to it."""
    return 1 if place % (1 << TURN_SHIFT) else 1 << TURN_SHIFT


def _scores(searcher: Searcher, query: Query, limit: int) -> dict[int, float]:
    hits = searcher.search(query, limit, count=False).hits
    places = numbers(searcher, PLACE, [address for _, address in hits])
    return {place: score for place, (score, _) in zip(places, hits, strict=True)}
