"""The terms by which two texts are compared."""

import re
from itertools import pairwise

from workbench.search import tokens

_SKIPPED = tokens.STOP_WORDS | set(",;:!?。、")


def terms(text: str) -> list[str]:
    """Stems, and pairs of characters where there are no spaces."""
    words = [word for word in tokens.words(text) if word not in _SKIPPED]
    if text.isascii():
        return list(map(tokens.stem, words))
    dense = set(re.findall(r"[^\x00-\u08ff]", "".join(words))).intersection(words)
    stems = [tokens.stem(word) for word in words if word not in dense]
    return stems + [one + two for one, two in pairwise(words) if one in dense and two in dense]
