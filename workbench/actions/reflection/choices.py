"""What "use pnpm, not npm" and "don't use npm, use pnpm" have in common."""

import re
from typing import NamedTuple

from workbench.search import tokens

_SPURNED = re.compile(
    r"(?i)\b(?:instead of|rather than|over|not|never|don['’]?t|stop|avoid)"
    r"(?: (?:use|using|with|the))* \W?([\w.+#-]*[\w+#])"
)
_CHOOSING = frozenset(
    tokens.stem(word)
    for word in "use prefer always instead rather over not never dont stop avoid".split()  # noqa: SIM905
)


class Choice(NamedTuple):
    spurned: frozenset[str]
    # Every word that says something, the spurned ones included.
    words: frozenset[str]

    def reverses(self, other: "Choice") -> bool:
        return self.words == other.words and not self.spurned & other.spurned


def choice_in(text: str) -> Choice | None:
    spurned = frozenset(word.casefold() for word in _SPURNED.findall(text))
    words = (word for word in tokens.words(text) if word not in tokens.STOP_WORDS)
    return Choice(spurned, frozenset(map(tokens.stem, words)) - _CHOOSING) if spurned else None
