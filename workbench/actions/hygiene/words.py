"""The terms by which two texts are compared."""

import re
from collections.abc import Iterator
from itertools import chain, filterfalse
from operator import add

from workbench.search import tokens

# Scripts written without spaces, near enough: elsewhere a word is a term by itself.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7ff]+")


def terms(text: str) -> Iterator[str]:
    """Stems, and pairs of characters where there are no spaces."""
    runs = [] if text.isascii() else _UNSPACED.findall(text)
    words = tokens.words(_UNSPACED.sub(" ", text) if runs else text)
    stems = map(tokens.stem, filterfalse(tokens.STOP_WORDS.__contains__, words))
    return chain(stems, *(map(add, run, run[1:]) for run in runs))
