"""Whether the bullets under a heading are one lesson or several, where no known label says so."""

import re
from collections import Counter
from itertools import pairwise

from workbench.stores.freeform.governing import label_of
from workbench.stores.freeform.items import (
    Part,
    is_procedure,
    is_titled_note,
    opens_log_line,
    parts_of,
)
from workbench.stores.freeform.labels import DATE, DETAILS, entry_label, split_lead
from workbench.stores.freeform.table import is_log, rows_of, tables
from workbench.text.gist import names_a_remedy
from workbench.text.markdown import Heading, Page, is_placeholder, plain
from workbench.text.negation import reservations

_ORDER = re.compile(
    r"^\W*(?:always|never|don['’]t|do not|use|prefer|avoid|check|verify|keep|run)\b", re.I
)
_CLAIM = re.compile(
    rf"{_ORDER.pattern}"
    r"|\w\W? (?:is|are|has|have|must|should|can|cannot|needs?|requires|returns|fails|breaks"
    r"|does|\w+n['’]t) \S|不能|不要|不会|必须|需要|应该|会导致",
    re.I,
)
_OPENS_A_LIST = re.compile(
    r"^\W*(?:what|when|where|if|how|only|you|we|i)\b|\b(?:things|these|this|following|that|which)\b"
    r"|\b(?:not|never|do|in prod\w*)\W*$|以下|的事|事项",
    re.I,
)
_CLAIM_WORDS = 4
_SENTENCE_WORDS = 5
_NAMES_STEPS = re.compile(
    r"\b(?:steps|workflow|procedure|process|pipeline|flow|order|sequence)\b|流程|步骤|手順", re.I
)
# A bullet that opens like this means nothing without the one above it.
_CARRIES_ON = re.compile(
    r"(?:Or|But|So|Otherwise|Instead|Without (?:it|this)|They|It|(?:This|That) \w+(?:s|ed))[ ,:]"
    r"|否则|但是|所以"
)
_BOLD_OPENING = re.compile(r"\*\*([^*:：]+)\*\*\W+\w")
_TERM = re.compile(r"[a-z]{3,}")
_OPENING_DATE = re.compile(DATE)
_ENDS_A_SENTENCE = re.compile(r"[.!?。！？]\W*$")
# More bullets than this are a collection, whatever stands over them.
_POINTS = 5
_LABEL_WORDS = 2
_FRAGMENT_LENGTH = 120
_STATEMENT_WORDS = 10
_GLOSS_WORDS = 2


def reads_as_sentence(text: str) -> bool:
    return _length(re.sub(r"\([^()]*\)", "", text)) >= _SENTENCE_WORDS


def _length(text: str) -> int:
    """In words, of which Chinese has one to every two characters."""
    return len(text.split()) + len(re.findall("[\u3040-\u9fff]", text)) // 2


def _is_claim(heading: str) -> bool:
    """Whether a heading states the lesson, so that its bullets only bear it out."""
    words = re.sub(r"\([^()]*\)", "", heading)
    is_long = len(words.split()) >= _CLAIM_WORDS or reads_as_sentence(words)
    return is_long and bool(_CLAIM.search(words)) and not _OPENS_A_LIST.search(words)


def is_one_lesson(page: Page, heading: Heading, name: str) -> bool:
    """For a heading with no date, id or subheading. `name` is what it says."""
    first = next(i for i in range(heading.start + 1, heading.end) if page.roles[i] != "blank")
    if page.roles[first] == "bullet" and _is_claim(name):
        return True
    parts = list(parts_of(page, first, page.trimmed(heading.start, heading.end)))
    bullets = [part for part in parts if part.shape == "bullet"]
    names_steps = _NAMES_STEPS.search(name)
    if len(bullets) == len(parts) and names_steps and is_procedure(page, bullets):
        return True
    if not bullets:
        return _explains_a_table(page, parts)
    if not 1 < len(bullets) <= _POINTS:
        return False
    said = [page.raw(part.start, part.end)[len(part.marker) :].strip() for part in bullets]
    if heading.level > 2 and len(bullets) == len(parts) and all(map(_is_a_value, said)):
        return True
    if any(map(is_placeholder, said)) or _OPENS_A_LIST.search(name):
        return False
    if len(bullets) < len(parts):
        # Prose that goes on after a short list.
        shapes = [part.shape for part in parts]
        prose = [part.start for part in parts if part.shape != "bullet"]
        is_plain = not any(page.lines[i][0] in "*_>(" or opens_log_line(page, i) for i in prose)
        return is_plain and shapes == ["paragraph", *["bullet"] * len(bullets), "paragraph"]
    labels = (entry_label(page.lines[part.start]) for part in bullets)
    *story, ending = (bool(found and names_a_remedy(found.name)) for found in labels)
    if ending and not any(story):
        return True
    if any(map(_CARRIES_ON.match, said[1:])):
        return True
    if heading.level < 3 or reservations(name) or any("**" in text[:5] for text in said):
        return False
    is_an_event = re.search(rf"[(（]{DATE}", heading.text) and not any(map(_ORDER.match, said))
    return bool(is_an_event) or _is_a_point(name, said) or _has_one_subject(said)


def _is_a_value(bullet: str) -> bool:
    """Whether it is names in code, with too few words around them to say anything alone."""
    pieces = bullet.split("`")
    words = " ".join(re.findall(r"[^\W\d_]+", " ".join(pieces[::2])))
    return len(pieces) > 2 and _length(words) <= _GLOSS_WORDS and not _CLAIM.search(bullet)


def _explains_a_table(page: Page, parts: list[Part]) -> bool:
    """Whether a section is a table that says one thing, with or without words around it."""
    found = [next(tables(page, part.start, part.end)) for part in parts if part.shape == "table"]
    if len(found) != 1 or any(p.shape == "break" or opens_log_line(page, p.start) for p in parts):
        return False
    return not is_log(found[0]) and any(rows_of(page, found[0]))


def _has_one_subject(bullets: list[str]) -> bool:
    """Whether most of them speak of one thing that is named in code. Orders stand alone."""
    in_code = " ".join(re.findall(r"`([^`]*)`", " ".join(bullets)))
    terms = set(_TERM.findall(in_code.casefold()))
    counts = Counter(term for text in bullets for term in terms & set(_TERM.findall(text.lower())))
    is_shared = max(counts.values(), default=0) * 2 > len(bullets)
    return is_shared and sum(bool(_ORDER.match(text)) for text in bullets) < 2


def _is_a_point(name: str, bullets: list[str]) -> bool:
    """Whether a subheading is written as a remark, in sentence case, over its particulars."""
    words = re.sub(r"\([^()]*\)", "", name).split()
    if len(words) <= 2 or not words[-1].islower():
        return False
    stopped = sum(bool(_ENDS_A_SENTENCE.search(text)) for text in bullets)
    are_fragments = stopped < 2 and max(map(len, bullets)) < _FRAGMENT_LENGTH
    are_orders = any(_ORDER.match(text) for text in bullets)
    return reads_as_sentence(name) or (are_fragments and not are_orders)


def lists_lessons(page: Page, heading: Heading) -> bool:
    """Whether a date and a name, such as a sprint's, stand over lessons of their own."""
    first = next((i for i in range(heading.start + 1, heading.end) if page.roles[i] != "blank"), 0)
    if not first or page.roles[first] != "bullet" or _is_a_part(page.lines[first]):
        return False
    lead, name = split_lead(heading.text)
    if lead.id or lead.word or lead.category or not (lead.date or _OPENING_DATE.match(name)):
        return False
    name, has_child = label_of(name), "heading" in page.roles[heading.start + 1 : heading.end]
    # "Day two" and "Sprint 4 review" name a time. A longer name tells what happened.
    names_a_time = _length(name) <= _LABEL_WORDS or re.search(r"\d\b", name)
    if _is_claim(name) or has_child:
        return False
    parts = list(parts_of(page, heading.start + 1, page.trimmed(heading.start, heading.end)))
    if len(parts) < 2 or any(part.shape != "bullet" for part in parts):
        return False
    written = [page.raw(part.start, part.end)[len(part.marker) :] for part in parts]
    said = list(map(plain, written))
    if not names_a_time or reads_as_sentence(name):
        titled = [_states_a_lesson(text) for text in written if not is_placeholder(text)]
        return bool(titled) and all(titled)
    if any(map(is_placeholder, said)):
        return True
    is_labelled = any(_is_a_part(page.lines[part.start]) for part in parts)
    return not is_labelled and sum(map(_length, said)) >= _STATEMENT_WORDS * len(said)


def holds_titled_notes(page: Page, heading: Heading) -> bool:
    """Whether a topic has a note with a title in bold and a source, and no labels of its own."""
    lines = page.lines[heading.start + 1 : heading.end]
    if not any(line.startswith("**") and line.rstrip().endswith("**") for line in lines):
        return False
    if split_lead(heading.text)[0].written or reads_as_sentence(heading.text):
        return False
    parts = list(parts_of(page, heading.start + 1, heading.end))
    titles = [at for at, part in enumerate(parts) if part.shape != "bullet"]
    if any(entry_label(page.lines[parts[at].start]) for at in (0, *titles) if parts):
        return False
    return "heading" not in page.roles[heading.start + 1 : heading.end] and any(
        is_titled_note(page, parts[at], parts[at + 1 : end])
        for at, end in pairwise([*titles, len(parts)])
    )


def _states_a_lesson(bullet: str) -> bool:
    """Whether it opens with a claim or an order in bold, and goes on to bear it out."""
    found = _BOLD_OPENING.match(bullet)
    return found is not None and _is_claim(found[1])


def _is_a_part(bullet: str) -> bool:
    """Whether it has a label such as "Cause", in any language. A longer one titles a lesson."""
    found = entry_label(bullet)
    if found is None:
        return False
    return (
        len(found.name.split()) <= _LABEL_WORDS
        or found.key in DETAILS
        or names_a_remedy(found.name)
    )


def appended_list(page: Page, heading: Heading) -> int:
    """Where numbered lessons start that carry on a list from further up the file, or 0."""
    numbered = (b for b in page.bullets(heading.start + 1, heading.end) if b.marker[0].isdigit())
    first = next(numbered, None)
    if first is None or int(first.marker.rstrip(".) \t\xa0")) < 2:
        return 0
    has_own_text = page.trimmed(heading.start, first.start) > heading.start + 1
    is_titled = page.lines[first.start].startswith("**", len(first.marker))
    return first.start if has_own_text and is_titled else 0
