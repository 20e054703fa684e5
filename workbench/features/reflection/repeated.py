"""An instruction that the person keeps giving: one that they typed in three or more sessions.

No list says what a chore is. It is what the agent runs as a command, what the person types as a
word by itself, and what the agent talks of without being told. An instruction adds something to
that, as "draft" does to "open a pull request".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, takewhile
from statistics import fmean
from typing import NamedTuple

from workbench.features.reflection.finding import UNIQUE_ID, Conversation, Quotation
from workbench.features.reflection.phrases import ENGLISH, phrases_for
from workbench.features.reflection.tool_signals import ToolUse
from workbench.features.reflection.user_text import own_lines, sentences
from workbench.model.session import Message
from workbench.text import tokens
from workbench.text.negation import DENIAL, plainly
from workbench.text.safety import MASK, mask_secrets
from workbench.text.strings import capitalised

SESSIONS = 3
_MOST_TERMS, _TERMS_OF_A_RIDER = 12, 7
# The share of an instruction's sentences that name one and the same chore.
_ALONG = 0.6
# How many words two of its wordings share, on average.
_ALIKE = 0.4
# With this many words, an order that comes back word for word says more than a chore's name.
_TERMS_OF_A_SENTENCE = 4
# Of the sessions in which the person used a pair's rarer word, the share that used it so.
_COHESION = 0.4
# A word that the agent uses unprompted in more sessions than this is its everyday work.
_EVERYDAY = 0.3
# With fewer verbs than this known, a word that is not among them may well be one.
_VERBS_TO_JUDGE_BY = 40
_HOW = re.compile(
    r"(?i)\b(?:always|never|not|don['’]?t|only|first|before|after|when\w*|every|each|instead|as|in"
    r"|via|us(?:e|ing)|without|keep|prefer|avoid)\b|[^\x00-\x7f]{4}"
)
# A path or an agent's name is one word, however many parts it has.
_NAME = re.compile(r"\S*(?:/|@\")\S*")
_BETWEEN_CLAUSES = re.compile(r"[,;，；、]\s*|\s[-—–]+\s|\s(?:and|then|but)\s")
_LEAD_IN = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|yes|yeah|yep|no(?=\W*$)|so|now|also|just|but|and|then|maybe|again"
    r"|i think)\b\W*|(?P<asks>please|(?:can|could|would) (?:you|we)|let['’]?s"
    r"|(?:make sure|remember) to|don['’]?t forget to|(?:you|we) (?:need to|should))\s+)*"
)
_POLITE = re.compile(r"(?i)\s*\b(?:please|as well|too|again)\b")
# It is about the thing at hand, or it reports and orders nothing.
_NO_ORDER = re.compile(
    r"(?i)\b(?:this|it|these|those|them)\b|[:：]$|://|[#-]\d\d|[=\[{]"
    r"|^(?:\S+ ){0,3}(?:is|are|was|were|has|does|did|seems?|looks)\b"
    r"|^(?:fix|resolve|i|we|you|there['’]?s)\b"
)


class Repeated(NamedTuple):
    # The most typical of the person's own wordings.
    text: str
    # One from each session.
    quotations: tuple[Quotation, ...]


class _Clause(NamedTuple):
    text: str
    terms: frozenset[str]
    first_word: str
    # Its first word follows "please" or "can you", or has an article after it.
    opens_with_verb: bool
    is_denied: bool
    quotation: Quotation

    @property
    def session(self) -> str:
        return self.quotation.message.session


class _Vocabulary:
    """Which words this person and their agents use, and in which sessions."""

    def __init__(self, conversations: Sequence[Conversation], clauses: Sequence[_Clause]) -> None:
        self.typed = _sessions_by_term((c.session, c.terms) for c in clauses)
        run = _sessions_by_term((c.session.id, _command_terms(c)) for c in conversations)
        alone = _sessions_by_term((c.session, c.terms) for c in clauses if len(c.terms) == 1)
        self.commands = {term for term, where in run.items() if len(where) >= SESSIONS}
        self.chores = self.commands | {t for t, where in alone.items() if len(where) >= SESSIONS}
        self.verbs = {c.first_word for c in clauses if c.opens_with_verb} | self.chores
        self._replied = _sessions_by_term((c.session.id, _reply_terms(c)) for c in conversations)
        self._sessions = len(conversations)

    def may_be_verb(self, word: str) -> bool:
        is_marker = _HOW.fullmatch(word) or tokens.is_dense(word)
        return bool(is_marker) or word in self.verbs or len(self.verbs) < _VERBS_TO_JUDGE_BY

    def is_telling(self, term: str) -> bool:
        unprompted = len(self._replied[term] - self.typed[term])
        others = self._sessions - len(self.typed[term])
        return term not in self.chores and unprompted <= _EVERYDAY * others


def repeated(conversations: Sequence[Conversation]) -> list[Repeated]:
    """The most often said first."""
    # A resumed session's transcript repeats its parent's messages.
    once = {
        (_identity(c.quotation.message), c.text): c
        for talk in conversations
        for c in _clauses(talk)
    }
    clauses = list(once.values())
    if _sessions(clauses) < SESSIONS:
        return []
    vocabulary = _Vocabulary(conversations, clauses)
    beside = _terms_by_sentence(clauses)
    by_pair: dict[tuple[str, str, bool], list[_Clause]] = defaultdict(list)
    for clause in filter(_may_be_an_order, clauses):
        for one, other in combinations(sorted(clause.terms), 2):
            by_pair[one, other, clause.is_denied].append(clause)
    found: list[Repeated] = []
    taken: set[_Clause] = set()
    for (*pair, _), group in sorted(by_pair.items(), key=lambda item: -_sessions(item[1])):
        if _sessions(group) < SESSIONS or not any(map(vocabulary.is_telling, pair)):
            continue
        is_new = taken.isdisjoint(group)
        if members := _word_for_word(group, vocabulary) or _riding(group, pair, vocabulary, beside):
            taken.update(group)
            found += [_summed_up(members)] * is_new
    return found


def _word_for_word(group: list[_Clause], vocabulary: _Vocabulary) -> list[_Clause]:
    """Orders that say how or when. What else comes back unchanged was pasted, or is a button's."""
    core = frozenset.intersection(*(clause.terms for clause in group))
    is_whole = all(len(clause.terms) <= 2 * len(core) for clause in group)
    orders = [c for c in group if vocabulary.may_be_verb(c.first_word) and _HOW.search(c.text)]
    is_sentence = is_whole and len(core) >= _TERMS_OF_A_SENTENCE
    return orders if is_sentence and _sessions(orders) >= SESSIONS else []


def _riding(
    group: list[_Clause],
    pair: list[str],
    vocabulary: _Vocabulary,
    beside: dict[Quotation, set[str]],
) -> list[_Clause]:
    """Orders that come along with a chore, and so say how the person wants that done."""
    orders = [
        c for c in group if c.first_word in vocabulary.verbs and len(c.terms) <= _TERMS_OF_A_RIDER
    ]
    # A telling verb alone is only another name for a chore, as in "address the comments".
    telling = set(filter(vocabulary.is_telling, pair))
    orders = [c for c in orders if telling - {tokens.stem(c.first_word)}]
    # Nor does a chore's own object say how, as in "install the packages".
    orders = [c for c in orders if tokens.stem(c.first_word) not in vocabulary.chores & {*pair}]
    rarer = min(len(vocabulary.typed[term]) for term in pair)
    chores = Counter(t for c in orders for t in beside[c.quotation] & vocabulary.chores)
    is_rider = _likeness(orders) >= _ALIKE and max(chores.values(), default=0) >= _ALONG * len(
        orders
    )
    return orders if is_rider and _sessions(orders) >= max(SESSIONS, _COHESION * rarer) else []


def _overlap(one: _Clause, other: _Clause) -> float:
    return len(one.terms & other.terms) / len(one.terms | other.terms)


def _likeness(group: list[_Clause]) -> float:
    return fmean([_overlap(*pair) for pair in combinations(group, 2)] or [0])


def _summed_up(group: list[_Clause]) -> Repeated:
    def typicality(clause: _Clause) -> float:
        return sum(_overlap(clause, other) for other in group)

    ranked = sorted(group, key=lambda clause: (-typicality(clause), -len(clause.text)))
    best: dict[str, Quotation] = {}
    for clause in ranked:
        best.setdefault(clause.session, clause.quotation)
    text = re.sub(r"(?<!\S)@(?=\w)", "", ranked[0].text)  # In CLAUDE.md, @name imports a file.
    text = capitalised(text) + ("." if phrases_for(text) is ENGLISH else "。")
    return Repeated(text, tuple(best.values()))


def _clauses(conversation: Conversation) -> Iterator[_Clause]:
    for message in conversation.messages:
        lines = own_lines(message.text) if message.role == "user" else []
        for sentence in (sentence for line in lines for sentence in sentences(line)):
            if MASK in mask_secrets(sentence):
                continue
            for part in _BETWEEN_CLAUSES.split(sentence):
                lead_in = _LEAD_IN.match(part := part.strip())
                text = _POLITE.sub("", part[lead_in.end() if lead_in else 0 :]).strip(" .!?。！？")
                if terms := frozenset(
                    [*tokens.terms(_NAME.sub("", text)), *_NAME.findall(text.lower())]
                ):
                    is_denied = bool(DENIAL.search(plainly(text)))
                    first, *rest = text.lower().split()
                    is_verb = bool(lead_in and lead_in["asks"]) or rest[:1] in (
                        ["a"],
                        ["an"],
                        ["the"],
                    )
                    yield _Clause(
                        text, terms, first, is_verb, is_denied, Quotation(sentence, message)
                    )


def _may_be_an_order(clause: _Clause) -> bool:
    return (
        len(clause.terms) <= _MOST_TERMS
        and clause.text[0].isalpha()
        and clause.first_word not in tokens.STOP_WORDS - {"do", "be"}
        and not _NO_ORDER.search(clause.text)
        and not phrases_for(clause.text).passing.search(clause.text)
    )


def _command_terms(conversation: Conversation) -> Iterator[str]:
    """Programs and their subcommands, without flags or arguments."""
    for message in conversation.messages:
        if message.kind == "call" and ToolUse(message, None).is_shell:
            for command in re.split(r"&&|;|\|", message.target.partition("\n")[0]):
                yield from tokens.terms(" ".join(takewhile(str.isalpha, command.split()[:3])))


def _reply_terms(conversation: Conversation) -> Iterator[str]:
    return tokens.terms(" ".join(m.text for m in conversation.messages if m.role == "assistant"))


def _sessions_by_term(said: Iterable[tuple[str, Iterable[str]]]) -> dict[str, set[str]]:
    sessions: dict[str, set[str]] = defaultdict(set)
    for session, terms in said:
        for term in set(terms):
            sessions[term].add(session)
    return sessions


def _terms_by_sentence(clauses: Iterable[_Clause]) -> dict[Quotation, set[str]]:
    terms: dict[Quotation, set[str]] = defaultdict(set)
    for clause in clauses:
        terms[clause.quotation] |= clause.terms
    return terms


def _identity(message: Message) -> tuple[str, str]:
    return message.id, message.session if len(message.id) < UNIQUE_ID else ""


def _sessions(clauses: Iterable[_Clause]) -> int:
    return len({clause.session for clause in clauses})
