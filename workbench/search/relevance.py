"""The entries that are relevant to a prompt, and none when nothing is.

A search always has a best hit. Here the index only finds candidates, and each must then share
enough telling words with the prompt to be more than chance.
"""

import math
from functools import lru_cache
from itertools import pairwise

from tantivy import Query, Searcher

from workbench.model.entry import Entry
from workbench.search import common_words, tokens
from workbench.search.compiler import all_of, any_of, unscored
from workbench.search.fulltext import WORDS
from workbench.search.similarity import Feature, feature_query
from workbench.search.snapshot import Snapshot

# A pasted log has its question at one end or the other.
_PROMPT_ENDS = 1500
_ENTRY_CHARACTERS = 3000
_QUERY_FEATURES = 24
_CANDIDATES = 16
_WEAK = 0.35
# Two words that stand together on both sides are a phrase, not a coincidence.
_TOGETHER = 0.5
# In a text with more features than this, each one says less about its subject.
_FOCUSED = 24
# A word is worth less once more than this many entries, and this share of them, have it.
_WIDESPREAD, _WIDESPREAD_SHARE = 20, 0.1
# What must be shared, in telling words: at least this, and more as chance has more openings.
_LEAST = 0.8
_PER_TENFOLD_ENTRIES = 0.3
_SHORT_PROMPT, _PER_DOUBLED_PROMPT = 5.0, 0.45
_ENOUGH_OF_PROMPT = 0.6
_SHARE_OF_BEST = 0.5


def most_relevant(snapshot: Snapshot, prompt: str, among: Query, limit: int) -> list[Entry]:
    """Best first."""
    searcher, asked = snapshot.searcher, _prompt_features(prompt)
    weights = {feature: _weight(searcher, feature) for feature in dict.fromkeys(asked)}
    known = sorted((f for f in weights if weights[f]), key=weights.__getitem__, reverse=True)
    if sum(map(_worth, known)) < _LEAST:
        return []
    wanted = (Query.boost_query(feature_query(f), weights[f]) for f in known[:_QUERY_FEATURES])
    hits = searcher.search(all_of([any_of(wanted), unscored(among)]), _CANDIDATES, count=False).hits
    if not hits:
        return []
    needed, scored = _needed(weights, snapshot.count(among)), []
    for entry in (snapshot.entry(address) for _, address in hits):
        shared = _shared(asked, entry)
        # A word that many entries have lowers their rank, but doesn't make them unrelated.
        if sum(_worth(feature) * much for feature, much in shared.items()) >= needed:
            scored.append((sum(weights[feature] * much for feature, much in shared.items()), entry))
    scored.sort(key=lambda pair: -pair[0])
    return [entry for score, entry in scored if score >= _SHARE_OF_BEST * scored[0][0]][:limit]


def _needed(weights: dict[Feature, float], entries: int) -> float:
    # Every other pair of characters straddles two words.
    said = sum(_worth(feature) / len(feature) for feature in weights)
    needed = _LEAST + _PER_TENFOLD_ENTRIES * math.log10(max(entries / 10, 1))
    needed += _PER_DOUBLED_PROMPT * math.log2(max(said / _SHORT_PROMPT, 1))
    return max(_LEAST, min(needed, _ENOUGH_OF_PROMPT * said))


def _shared(asked: tuple[Feature, ...], entry: Entry) -> dict[Feature, float]:
    """The prompt's features that the entry has, each with how much it says of the entry."""
    subject = _features(" ".join([entry.title, *entry.tags, entry.domain or ""]))
    body = _features(entry.text[:_ENTRY_CHARACTERS])
    focus = min(1.0, math.sqrt(_FOCUSED / max(len(set(body)), 1)))
    found = dict.fromkeys(body, focus) | dict.fromkeys(subject, 1.0)
    shared = {feature: found[feature] for feature in asked if feature in found}
    for pair in set(pairwise(asked)) & {*pairwise(subject), *pairwise(body)}:
        lesser = min(pair, key=_worth)
        shared[lesser] += _TOGETHER * found[lesser]
    return shared


def _worth(feature: Feature) -> float:
    word = "".join(feature)
    is_weak = word in common_words.WEAK or word in common_words.WEAK_PAIRS or word.isdecimal()
    return _WEAK if is_weak else 1.0


def _weight(searcher: Searcher, feature: Feature) -> float:
    """0 for what no entry has."""
    having = min(searcher.doc_freq(WORDS, part) for part in feature)
    if having and len(feature) > 1:
        having = searcher.search(unscored(feature_query(feature)), 1).count  # type: ignore[attr-defined]
    usual = max(_WIDESPREAD, _WIDESPREAD_SHARE * searcher.num_docs)
    return _worth(feature) * min(1.0, math.sqrt(usual / having)) if having else 0.0


@lru_cache(maxsize=1)
def _prompt_features(prompt: str) -> tuple[Feature, ...]:
    if len(prompt) > 2 * _PROMPT_ENDS:
        prompt = f"{prompt[:_PROMPT_ENDS]}\n{prompt[-_PROMPT_ENDS:]}"
    return tuple(_features(tokens.encodable(prompt)))


def _features(text: str) -> list[Feature]:
    """In the order of the text, less what says nothing."""
    stems = tokens.ANALYZERS["stemmed"].analyze(tokens.spaced_words(text)[0])
    dense = {stem for stem in set(stems) if len(stem) == 1 and _is_dense(stem)}
    empty = {
        at + offset
        for at, pair in enumerate(pairwise(stems) if dense else ())
        if "".join(pair) in common_words.EMPTY_PAIRS
        for offset in (0, 1)
    }
    dense -= common_words.EMPTY_CHARACTERS
    found: list[Feature] = []
    for at, (stem, following) in enumerate(pairwise([*stems, ""])):
        if stem in dense and following in dense and empty.isdisjoint((at, at + 1)):
            found.append((stem, following))
        elif len(stem) > 1 and stem not in common_words.EMPTY:
            found.append((stem,))
    return found


def _is_dense(character: str) -> bool:
    return character not in "。、" and tokens.is_dense(character)
