"""Where a query's terms are in a text, in characters. Tantivy's snippets count bytes."""

from collections.abc import Iterable, Iterator, Sequence

from workbench.search import tokens
from workbench.search.query import Term

Span = tuple[int, int]
_Located = Sequence[tuple[str, int, int]]


class Highlighter:
    def __init__(self, terms: Iterable[Term]) -> None:
        self._literals: list[str] = []
        self._phrases: list[tuple[list[str], bool]] = []
        for term in terms:
            parts = tokens.words(term.text) if term.form != "literal" else []
            if not parts or tokens.is_dense(term.text):
                self._literals.append(term.text.casefold())
            if parts:
                self._phrases.append((parts, term.prefix))
            if term.form == "word" and " " in term.text:
                self._phrases += [([part], False) for part in parts]

    def spans(self, text: str) -> list[Span]:
        """Sorted, and never touching one another."""
        found = [span for literal in self._literals for span in _substrings(text, literal)]
        if self._phrases:
            located = list(tokens.located_words(text))
            for parts, prefix in self._phrases:
                found += _in_order(located, parts, prefix)
                found += _in_one_piece(located, tokens.spelling("".join(parts)), prefix)
        merged: list[Span] = []
        for start, end in sorted(found):
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged


def _substrings(text: str, literal: str) -> Iterator[Span]:
    folded = text.casefold()
    origins: Sequence[int] = range(len(text))
    if len(folded) != len(text):  # ß folds to ss.
        origins = [at for at, character in enumerate(text) for _ in character.casefold()]
    start = folded.find(literal)
    while literal and start >= 0:
        yield origins[start], origins[start + len(literal) - 1] + 1
        start = folded.find(literal, start + len(literal))


def _in_order(located: _Located, parts: list[str], prefix: bool) -> Iterator[Span]:
    *leading, last = map(tokens.stem, parts)
    typed = tokens.spelling(parts[-1])
    for at in range(len(leading), len(located)):
        word, _, end = located[at]
        if tokens.stem(word) == last or (prefix and tokens.spelling(word).startswith(typed)):
            first = at - len(leading)
            if [tokens.stem(earlier) for earlier, _, _ in located[first:at]] == leading:
                yield located[first][1], end


def _in_one_piece(located: _Located, whole: str, prefix: bool) -> Iterator[Span]:
    """github in GitHub, and GitHub in github."""
    for at, (joined, start, end) in enumerate(located):
        if joined[0] != whole[0]:
            continue
        while joined != whole and whole.startswith(joined) and at + 1 < len(located):
            at += 1
            word, next_start, next_end = located[at]
            if next_start > end + 1:
                break
            joined, end = joined + word, next_end
        if joined == whole or (prefix and joined.startswith(whole)):
            yield start, end
