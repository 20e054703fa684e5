"""The labels that agents put inside an entry, by what they mean."""

import re
from functools import lru_cache

from workbench.stores.markdown import Label, label, marker, split_label


def _keys(names: str) -> frozenset[str]:
    return frozenset(names.split(", "))


CLAIM = _keys(
    "hypothesis, hypothese, conjecture, claim, statement, rule, fact, lesson, anti pattern, "
    "antipattern, 假设, 规则"
)
CONFIRMED = _keys(
    "confirmed count, confirmation count, confirmations, confirmation, confirmed, times confirmed, "
    "evidence count, evidence for, bevestigingen, bevestigd, 确认次数, 验证次数"
)
FAILED = _keys(
    "failed count, failure count, failures, failed, contradictions, refutations, "
    "evidence against, counter evidence, 失败次数"
)
EVIDENCE = _keys("evidence, evidence so far, supporting evidence, observations, bewijs, 证据")
CREATED = _keys("date, added, created, logged, proposed, first seen, first observed, since, 日期")
FILING = CREATED | _keys("tags, category, source, basis")
# Under a heading, one of these shows that the heading is an entry and not a topic.
DETAILS = (
    CONFIRMED
    | FAILED
    | EVIDENCE
    | FILING
    | _keys(
        "status, predicted outcome, prediction, last tested, enforces, exception, formerly, "
        "promotion trigger, applies to, how to apply, why, reason, rationale, context, mistake, "
        "problem, symptom, cause, root cause, fix, solution, correction, prevention, "
        "what happened, what went wrong, what i learned, takeaway, 状态, 问题, 原因, 教训, 根因, "
        "現象, 现象, 問題, 症状, 教訓, 対策, 증상, 원인, 문제, 해결, 교훈, fehler, ursache, "
        "lösung, erreur, problème, problema, causa, solución, ошибка, проблема, причина"
    )
)
# What opens a lesson that is written as several bullets, one to a label.
OPENINGS = _keys(
    "date, mistake, pattern, problem, issue, symptom, context, trigger, correction, "
    "what happened, what went wrong, 日期, 问题, 现象"
)

# `**Rule.** text` and `**Confirmations: 2/3** so far`.
_IN_BOLD = re.compile(r"\*\*([^\W\d][\w -]{0,30})(?:\.\*\*|[:：](?!\*))[ \t\xa0]*")
_TIMES = re.compile(
    r"[*_]{0,2}(confirmed)[*_]{0,2}\s(?=[*_]{0,2}\d+[*_]{0,2}\s?(?:times?|[x×])\b)", re.I
)


def entry_label(line: str) -> Label | None:
    """`markdown.label`, and the looser spellings that only known names may take."""
    return _remembered(line) if len(line) < _SHORT else _entry_label(line)


def _entry_label(line: str) -> Label | None:
    start = len(marker(line)) or len(line) - len(line.lstrip())
    strict = label(line)
    # Only where `escape` has a mark or a colon to put its backslash before.
    escapable = strict or (line.lstrip()[:1] in "-*+_" and "\\:" not in line)
    if escapable and (found := _TIMES.match(line, start) or _IN_BOLD.match(line, start)):
        loose = split_label(found[1], line, found.end())
        if loose.key in DETAILS or loose.key in CLAIM:
            return loose
    return strict


# Short lines, such as "Failed count: 0/3", repeat from entry to entry.
_SHORT = 60
_remembered = lru_cache(maxsize=4096)(_entry_label)
