"""A group's title, and a reviewer's sentence that can stand as its rule. None is ever made up."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from workbench.features.team.comments import prose
from workbench.features.team.finding_text import gist
from workbench.features.team.grouping import Corpus
from workbench.features.team.review_log import Finding, occasions
from workbench.features.team.stance import IMPERATIVES, subject
from workbench.text.sentences import sentences
from workbench.text.strings import capitalised

# How many findings a title or a rule is chosen from.
_CHOICES = 30
_LONGEST_RULE = 25
# The share of the findings that use a word of the rule, on average.
_BORNE_OUT = 0.7
_ORDERS = IMPERATIVES | {"never", "avoid", "don't", "don’t", "do", "remove"}
_REQUEST = re.compile(r"(?:(?:please|pls|let's|(?:can|could|should) (?:we|you)),? )+(.+?)\??", re.I)
# "Return value is ignored" opens with a verb's spelling, and is still a complaint.
_COMPLAINT = re.compile(r"(?!ensure|make|verify)\S+(?: \S+){0,3} (?:is|are|was|has|lacks) ", re.I)
# Words that mean nothing away from the diff and the conversation.
_POINTING = re.compile(
    r"\b(?:this|these|those|here|there|above|below|it|its|they|them|i|my|we|you|maybe|perhaps"
    r"|probably|as well|also|too|same|instead(?! of))\b|^that\b|[:…?]$",
    re.I,
)
_NAME = re.compile(
    r"`[^`]+`|(?<!\w)['\"][^'\"]+['\"]|\b\w+[._]\w\w[\w.]*|\b[a-z]+[A-Z]\w+|\d+|(?<= )[A-Z][a-z]\w+"
)


def title_for(wordings: Sequence[str]) -> str:
    """The wording that says most of what the others say, and least besides."""
    groups = list(map(Corpus().group, wordings[:_CHOICES]))
    return max(groups, key=lambda one: round(sum(map(one.likeness, groups)), 6)).members[0]


def rule_for(findings: Iterable[Finding]) -> str:
    """An order that one reviewer gave and the others bear out, or "" if there is none."""
    said = [_said(finding) for finding in occasions(findings)[-_CHOICES:]]
    shares = Counter(term for text in said for term in set(subject(text)))

    def support(rule: str) -> float:
        terms = set(subject(rule))
        return sum(shares[term] for term in terms) / (len(said) * len(terms))

    def is_fit(rule: str) -> bool:
        # A name that few of the others use belongs to one change.
        names = (sum(name in text for text in said) for name in _NAME.findall(rule))
        return support(rule) >= _BORNE_OUT and all(2 * uses > len(said) for uses in names)

    orders = (order for text in said for order in _orders(text))
    return max(filter(is_fit, orders), key=support, default="")


def is_quoted(rule: str, findings: Iterable[Finding]) -> bool:
    """Whether `rule` is a reviewer's sentence, as `rule_for` would give it."""
    return any(rule in _orders(text) for text in set(map(_said, findings)))


def _said(finding: Finding) -> str:
    return prose(finding.text) or finding.topic


def _orders(text: str) -> Iterator[str]:
    """The sentences that read as a rule, less their courtesies."""
    for written in sentences(text.replace("**", ""), any_case=True):
        # With a file's name taken from its middle, it would no longer be the reviewer's sentence.
        sentence = gist(written) if gist(written) in written else ""
        request = _REQUEST.fullmatch(sentence)
        order = (request[1] if request else sentence).removesuffix(" here")
        words = order.casefold().split()
        is_order = words and words[0] in _ORDERS and not _COMPLAINT.match(order)
        is_general = len(words) <= _LONGEST_RULE and not _POINTING.search(order)
        if (is_order or {"should", "must"} & set(words[1:])) and is_general and subject(order):
            yield capitalised(order).rstrip("!") + "."
