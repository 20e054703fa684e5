"""The query language: what a person typed as data, and that as a Tantivy query.

Every string parses, and no user's text ever meets Tantivy's own parser.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

from tantivy import DocAddress, Occur, Query, Schema, Searcher

from workbench.search.fulltext import (
    CHARACTERS,
    IDENTIFIERS,
    NAMES,
    OPENING_LENGTH,
    OPENINGS,
    SPELLINGS,
    WORDS,
    as_term,
)
from workbench.text import tokens
from workbench.text.tokens import encodable

# Whatever comes after this many terms is left out, so that a pasted page stays quick.
MOST_TERMS = 64
# Compiled on first use, since `list` and the hooks parse no text.
_PIECE = r"""(?x)(?P<minus>-(?=[\w"“]))?
        (?: (?P<name>[A-Za-z]+):(?:["“](?P<quoted>[^"”]*)["”]?|(?P<value>\S*))
          | ["“](?P<phrase>[^"”]*[^"”\s][^"”]*?)(?:(?P<closed>["”])|$)
          | \S+ )"""
_CLAUSE = "[^\\s，。、；：！？]+"

# Far above any BM25 score, so that these sort first whatever else matches.
_EVERY_WORD = 1000.0
_NAMED = 4000.0
_UNRANKED = 0.1
_UNSTEMMED = (SPELLINGS, IDENTIFIERS)
_RANKED_COMPLETIONS = 5
_SHORTEST_TYPO, _SHORTEST_DOUBLE_TYPO, _LONGEST_TYPO = 4, 8, 40
_SHORTEST_SENTENCE = 4
# A word that this many documents had is taken to exist still, without asking which were deleted.
_COMMON = 200


class Term(NamedTuple):
    text: str
    # A "word" is anything between spaces: app/main.py too. A "literal" is a case-blind substring.
    form: Literal["word", "phrase", "literal"] = "word"
    negated: bool = False
    # Its end may be the start of a longer word.
    prefix: bool = False


class Condition(NamedTuple):
    """A filter such as `tag:db`. The value is as typed, and may be empty."""

    name: str
    value: str
    negated: bool = False
    # The cursor is still in it.
    unfinished: bool = False


class Request(NamedTuple):
    terms: tuple[Term, ...] = ()
    conditions: tuple[Condition, ...] = ()


def parse(
    text: str, filters: Collection[str] = (), *, exact: bool = False, typing: bool = False
) -> Request:
    """`filters` are the names that may stand before a colon. An exact text has no syntax at all."""
    text = encodable(text)
    if exact:
        return Request((Term(text, "literal"),) if text else ())
    terms: list[Term] = []
    conditions = []
    for piece in re.finditer(_PIECE, text) if text else ():
        negated = bool(piece["minus"])
        at_cursor = typing and piece.end() == len(text)
        if (name := (piece["name"] or "").lower()) in filters:
            value = piece["quoted"] or piece["value"] or ""
            conditions.append(Condition(name, value, negated, at_cursor))
        elif phrase := piece["phrase"]:
            unfinished = at_cursor and not piece["closed"] and not phrase[-1].isspace()
            terms.append(Term(phrase.strip(), "phrase", negated, unfinished and not negated))
        else:
            terms += _words(piece[0][negated:], negated, at_cursor)
    return Request(tuple(dict.fromkeys(terms))[:MOST_TERMS], tuple(conditions[:MOST_TERMS]))


def _words(text: str, negated: bool, at_cursor: bool) -> list[Term]:
    *earlier, last = re.findall(_CLAUSE, text) or [text]
    starred = last.endswith("*") and last[:-1][-1:].isalnum()
    prefix = starred or (at_cursor and not negated)
    final = Term(last[:-1] if starred else last, "word", negated, prefix)
    return [*(Term(clause, "word", negated) for clause in earlier), final]


class Compiled(NamedTuple):
    # None when there were no terms. It may consist of exclusions alone.
    query: Query | None
    # What was looked for in the end, for `hits.Highlighter`. Empty when nothing is ranked.
    terms: tuple[Term, ...] = ()
    notes: tuple[str, ...] = ()


def any_of(queries: Iterable[Query]) -> Query:
    return _joined(Occur.Should, list(queries))


def all_of(queries: Iterable[Query]) -> Query:
    return _joined(Occur.Must, list(queries))


def without(query: Query, unwanted: Iterable[Query]) -> Query:
    excluded = [(Occur.MustNot, each) for each in unwanted]
    return Query.boolean_query([(Occur.Must, query), *excluded]) if excluded else query


def unscored(query: Query) -> Query:
    return Query.const_score_query(query, 0.0)


def _joined(occur: Occur, queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(occur, q) for q in queries])


class Compiler:
    """Any word will do, and documents with every word come first. Quoted phrases are required.

    `text_of` gives a document's text, in which the word behind a typo is looked up.
    """

    def __init__(
        self, schema: Schema, searcher: Searcher, text_of: Callable[[DocAddress], str]
    ) -> None:
        self._schema, self._searcher, self._text_of = schema, searcher, text_of

    def compile(self, terms: Sequence[Term]) -> Compiled:
        if not terms:
            return Compiled(None)
        wanted = [term for term in terms if not term.negated]
        wanted = [term for term in wanted if not _is_filler(term)] or wanted
        notes = [] if wanted else [f"Leaving out '{terms[0].text}'; quote the dash to look for it"]
        found = [pair for term in wanted for pair in self._resolve(term, notes)][: 2 * MOST_TERMS]
        required = [query for term, query in found if term.form != "word"]
        optional = [query for term, query in found if term.form == "word"]
        clauses = [(Occur.Must, query) for query in required]
        clauses += [(Occur.Should, query) for query in optional]
        if len(optional) > 1 or (optional and required):
            clauses.append((Occur.Should, Query.const_score_query(all_of(optional), _EVERY_WORD)))
        query = Query.boolean_query(clauses) if clauses else unscored(Query.all_query())
        unwanted = (self.matching(term) for term in terms if term.negated)
        return Compiled(without(query, unwanted), tuple(term for term, _ in found), tuple(notes))

    def matching(self, term: Term) -> Query:
        """The documents that have `term`, with nothing forgiven."""
        parts = tokens.words(term.text)
        if term.form == "literal" or not parts:
            return self._substring(term.text)
        ways = [self.phrase(parts)]
        if tokens.is_dense(term.text):
            # Also where it starts or ends inside a Latin word, or folding moved a boundary.
            ways.append(Query.const_score_query(self._substring(term.text), _UNRANKED))
        elif term.form == "word":
            ways += self._in_one_piece(parts)
        if term.prefix and not tokens.is_dense(parts[-1]):
            ways += self._completed(term.text, parts)
        query = any_of(ways)
        if term.text.startswith(("--", ".", "_", "@", "$")):
            # The punctuation is the point of --force or .env, so those that have it come first.
            literal = Query.const_score_query(self._substring(term.text.rstrip(".,?")), 100.0)
            query = Query.boolean_query([(Occur.Must, query), (Occur.Should, literal)])
        return any_of([query, *self._named(term)])

    def phrase(self, parts: Sequence[str]) -> Query:
        """Some of `tokens.words`, in order."""
        return self._sequence(WORDS, [tokens.stem(part) for part in parts])

    def _resolve(self, term: Term, notes: list[str]) -> list[tuple[Term, Query]]:
        """`term` and its query, or when no document has it, the nearest thing that some have."""
        query = self.matching(term)
        parts = tokens.words(term.text)
        if term.form != "word" or not parts or self._exists(term, parts, query):
            return [(term, query)]
        if tokens.is_dense(term.text):
            pieces = [Term(piece) for piece in _pieces_of_sentence(parts)]
            if pieces:
                return [(piece, self.phrase(tokens.words(piece.text))) for piece in pieces]
        elif meant := self._meant(term, parts):
            notes.append(_instead(term, meant.text + "*" * meant.prefix))
            return [(meant, self.matching(meant))]
        elif len(parts) > 1 and all(part.isalpha() for part in parts):
            apart = all_of(self.phrase([part]) for part in parts)
            if self._finds(apart):
                notes.append(_instead(term, " ".join(parts)))
                return [(Term(" ".join(parts)), apart)]
        return [(term, query)]

    def _exists(self, term: Term, parts: list[str], query: Query) -> bool:
        if len(parts) == 1:
            if term.prefix and len(parts[0]) < _SHORTEST_TYPO:
                return True  # Or else nothing could be done about it.
            if self._searcher.doc_freq(WORDS, tokens.stem(parts[0])) > _COMMON:
                return True
        return self._finds(query)

    def _finds(self, query: Query) -> bool:
        return bool(self._searcher.search(unscored(query), 1, count=False).hits)

    def _meant(self, term: Term, parts: list[str]) -> Term | None:
        """A word that was left unfinished, or else mistyped."""
        word = "".join(parts)
        if not (word.isalpha() and _SHORTEST_TYPO <= len(word) <= _LONGEST_TYPO):
            return None
        begun = term._replace(prefix=True)
        if not term.prefix and self._exists(begun, parts, self.matching(begun)):
            return begun
        if len(parts) > 1:
            mended = [self._as_known(part) for part in parts]
            if mended != parts and self._finds(self.phrase(mended)):
                return Term(" ".join(mended))
        corrected = self._correction(word)
        # Dropping a whole part is no slip: --no-verify doesn't mean verify.
        is_a_part = corrected in ("".join(parts[1:]), "".join(parts[:-1]))
        return Term(corrected) if corrected and not is_a_part else None

    def _as_known(self, word: str) -> str:
        is_known = self._searcher.doc_freq(WORDS, tokens.stem(word))
        return word if is_known else self._correction(word) or word

    def _correction(self, word: str) -> str | None:
        if len(word := tokens.spelling(word)) < _SHORTEST_TYPO:
            return None
        for distance in (1, 2) if len(word) >= _SHORTEST_DOUBLE_TYPO else (1,):
            # A fuzzy query finds documents but doesn't say by which word, nor rank them.
            near = (Query.fuzzy_term_query(self._schema, f, word, distance) for f in _UNSTEMMED)
            if hits := self._searcher.search(any_of(near), 16, count=False).hits:
                text = "\n".join(self._text_of(address) for _, address in hits)
                seen = set(map(tokens.spelling, tokens.words(text) + tokens.identifiers(text)))
                alike = sorted(other for other in seen if _within_edits(word, other, distance))
                return max(alike, key=partial(self._likelihood, word), default=None)
        return None

    def _likelihood(self, typed: str, meant: str) -> tuple[bool, bool, int]:
        """Swapped letters are the commonest slip, and the first letter is rarely the wrong one."""
        swapped = sorted(typed) == sorted(meant)
        return swapped, typed[0] == meant[0], self._searcher.doc_freq(WORDS, tokens.stem(meant))

    def _in_one_piece(self, parts: list[str]) -> list[Query]:
        """GitHub for github, and the other way round."""
        whole = tokens.spelling("".join(parts))
        ways = [self.phrase([whole])] if len(parts) > 1 else []
        # The spelling puts the very form that was typed above others with its stem.
        for field in _UNSTEMMED if tokens.stem(whole) != whole else [IDENTIFIERS]:
            if self._searcher.doc_freq(field, whole):
                ways.append(Query.const_score_query(self._term(field, whole), 0.5))
        return ways

    def _completed(self, text: str, parts: list[str]) -> list[Query]:
        start = tokens.spelling("".join(parts))
        if len(start) <= OPENING_LENGTH:
            # Thousands of words start so, and a letter or two say too little to rank by.
            return [self._starting(OPENINGS, start)]
        words, names = (self._searcher.terms_with_prefix(field, start) for field in _UNSTEMMED)
        ways = [self._among(SPELLINGS, words), self._among(IDENTIFIERS, names)]
        if len(parts) > 1:
            # Tantivy's own phrase-prefix query silently stops at 50 endings.
            typed = all_of([self.phrase(parts[:-1]), self._substring(text)])
            return [*ways, Query.const_score_query(typed, _UNRANKED)]
        commonest = (tokens.stem(word) for word, _ in words[:_RANKED_COMPLETIONS])
        ranked = (self._term(WORDS, stem) for stem in dict.fromkeys(commonest))
        return ways + [Query.boost_query(query, 0.3) for query in ranked]

    def _named(self, term: Term) -> list[Query]:
        name = as_term(term.text.casefold().strip("?,.()`"))
        ways = []
        if self._searcher.doc_freq(NAMES, name):
            ways.append(Query.const_score_query(self._term(NAMES, name), _NAMED))
        if term.prefix and len(name) > 3 and not name.isalpha():
            ways.append(self._starting(NAMES, name))
        return ways

    def _starting(self, field: str, start: str) -> Query:
        query = Query.fuzzy_term_query(self._schema, field, start, 0, prefix=True)
        return Query.const_score_query(query, _UNRANKED)

    def _among(self, field: str, counted: list[tuple[str, int]]) -> Query:
        if not counted:
            return Query.empty_query()
        query = Query.term_set_query(self._schema, field, [word for word, _ in counted])
        return Query.const_score_query(query, _UNRANKED)

    def _substring(self, text: str) -> Query:
        return self._sequence(CHARACTERS, tokens.characters(text).split(" "))

    def _sequence(self, field: str, terms: Sequence[str]) -> Query:
        if len(terms) == 1:  # A phrase of one word panics.
            return self._term(field, terms[0])
        return Query.phrase_query(self._schema, field, list(terms))

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, "freq" if field == WORDS else "basic")


def _instead(term: Term, shown: str) -> str:
    return f"Nothing matches '{term.text}'; showing '{shown}'"


def _is_filler(term: Term) -> bool:
    """A stop word or stray punctuation, which counts only when there is nothing else."""
    if term.form != "word" or term.text.startswith("--"):
        return False
    parts = tokens.words(term.text)
    if not parts:
        return term.text.isascii() and len(term.text) == 1
    return len(parts) == 1 and parts[0] in tokens.STOP_WORDS


def _pieces_of_sentence(parts: list[str]) -> list[str]:
    """With no spaces to go by, each pair of neighbouring characters may be a word."""
    if len(parts) < _SHORTEST_SENTENCE and all(map(tokens.is_dense, parts)):
        return []
    pieces = [a + b for a, b in pairwise(parts) if tokens.is_dense(a) and tokens.is_dense(b)]
    pieces += [p for p in parts if not tokens.is_dense(p) and p.isalnum()]
    return list(dict.fromkeys(pieces))[:MOST_TERMS]


def _within_edits(one: str, other: str, edits: int) -> bool:
    """An edit adds, drops or changes a letter, or swaps two."""
    if not edits or one == other or abs(len(one) - len(other)) > edits:
        return one == other
    while one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within_edits(*rest, edits - 1) for rest in rests)
