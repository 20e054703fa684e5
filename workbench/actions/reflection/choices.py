"""What "use pnpm, not npm" and "don't use npm, use pnpm" have in common."""

import re
from typing import NamedTuple

from workbench.search.tokens import terms

_SPURNED = re.compile(
    r"(?i)\b(?:instead of|rather than|over|not|never|don['’]?t|stop|avoid)"
    r"(?: (?:use|using|with|the))* \W?([\w.+#-]*[\w+#])"
)
_CHOOSING = frozenset(terms("use prefer always instead rather over not never dont stop avoid"))


class Choice(NamedTuple):
    spurned: frozenset[str]
    # Every word that says something, the spurned ones included.
    words: frozenset[str]

    def reverses(self, other: "Choice") -> bool:
        return self.words == other.words and not self.spurned & other.spurned


def choice_in(text: str) -> Choice | None:
    spurned = frozenset(word.casefold() for word in _SPURNED.findall(text))
    return Choice(spurned, frozenset(terms(text)) - _CHOOSING) if spurned else None
