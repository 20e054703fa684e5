"""The two category vocabularies of learnings, and a category for a text that names none."""

import re

from workbench.model.errors import Refusal

INSIGHT_CATEGORIES = ("pattern", "antipattern", "decision", "tool", "gotcha", "technique", "tip")
NOTE_CATEGORIES = ("pattern", "pitfall", "convention", "decision", "tooling")

_AS_NOTE = {
    "antipattern": "pitfall",
    "gotcha": "pitfall",
    "tool": "tooling",
    "technique": "pattern",
    "tip": "pattern",
}
_AS_INSIGHT = {"pitfall": "antipattern", "tooling": "tool", "convention": "pattern"}
# The first row that matches wins.
_CUES = (
    ("antipattern", "never|avoid|don['’]t|pitfall|breaks"),
    ("gotcha", "gotcha|surprising|unexpected"),
    ("decision", "decided|chose|tradeoff|because"),
    ("tool", "tool|library|framework|package"),
    ("pattern", r"always|should|prefer|best\s+practice"),
)


def infer_category(text: str) -> str:
    # ASCII boundaries, so that a cue touching Chinese text is still a whole word.
    found = (name for name, cues in _CUES if re.search(rf"\b({cues})\b", text, re.I | re.A))
    return next(found, "technique")


def is_category(name: str) -> bool:
    return name.lower() in INSIGHT_CATEGORIES + NOTE_CATEGORIES


def as_note_category(name: str) -> str:
    return _AS_NOTE.get(_known(name), name.lower())


def as_insight_category(name: str) -> str:
    return _AS_INSIGHT.get(_known(name), name.lower())


def _known(name: str) -> str:
    if not is_category(name):
        choices = ", ".join(dict.fromkeys(INSIGHT_CATEGORIES + NOTE_CATEGORIES))
        raise Refusal(f"Unknown category '{name}'", f"Use one of: {choices}", code="E002")
    return name.lower()
