"""Entries much like a text: the index finds candidates, and TF-IDF cosine ranks them."""

import math
from collections import Counter

from tantivy import Query

from workbench.model.entry import Entry
from workbench.search.fulltext import WORDS
from workbench.search.query import all_of, any_of, unscored
from workbench.search.records import Feature, feature_query
from workbench.search.snapshot import Snapshot
from workbench.text import tokens
from workbench.text.similarity import dot, unit

# Words in common can't tell a paraphrase from its opposite, so this only ever leads to a warning.
NEAR_DUPLICATE = 0.7
_RELATED, _RELATED_BY_ONE_WORD = 0.1, 0.3
_COMPARED_CHARACTERS = 2000
_QUERY_TERMS = 12
_SPARE_CANDIDATES = 10


def most_alike(
    snapshot: Snapshot, text: str, among: Query, limit: int
) -> list[tuple[Entry, float]]:
    searcher = snapshot.searcher
    frequencies: dict[str, int] = {}

    def weights(text: str) -> dict[Feature, float]:
        found = {}
        for feature, count in _features(text).items():
            for stem in feature:
                if stem not in frequencies:
                    frequencies[stem] = searcher.doc_freq(WORDS, stem)
            documents = min(frequencies[stem] for stem in feature)
            rarity = 1 + math.log((2 + searcher.num_docs) / (2 + min(documents, searcher.num_docs)))
            found[feature] = (1 + math.log(count)) * rarity
        return unit(found)

    wanted = weights(text)
    indexed = [feature for feature in wanted if all(frequencies[stem] for stem in feature)]
    telling = sorted(indexed, key=wanted.__getitem__, reverse=True)[:_QUERY_TERMS]
    if not telling or limit < 1:
        return []
    query = all_of([any_of(map(feature_query, telling)), unscored(among)])
    hits = searcher.search(query, limit + _SPARE_CANDIDATES, count=False).hits
    entries = [snapshot.entry(address) for _, address in hits]

    def likeness(entry: Entry) -> float:
        """A repeat of an entry is one with or without the entry's label."""
        return max(
            dot(wanted, weights(each)) for each in {entry.text or entry.title, entry.own_text}
        )

    scored = [(entry, round(likeness(entry), 6)) for entry in entries]
    return sorted(scored, key=lambda pair: -pair[1])[:limit]


def is_related(text: str, entry: Entry, likeness: float) -> bool:
    """Between short texts, one word in common is a tenth of the likeness and usually chance."""
    shared = _features(text).keys() & _features(entry.text or entry.title).keys()
    return likeness >= (_RELATED if len(shared) > 1 else _RELATED_BY_ONE_WORD)


def _features(text: str) -> Counter[Feature]:
    text = text[:_COMPARED_CHARACTERS]
    found = Counter(
        tuple(term) if tokens.is_dense(term) else (term,) for term in tokens.terms(text)
    )
    return found or Counter((tokens.stem(word),) for word in tokens.words(text))
