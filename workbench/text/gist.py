"""The part of a lesson that says what to do, in its own words.

Lessons tell their story first and label the remedy: Rule, Fix, Prevention. A text with no such
label is its own gist when it is short, and is otherwise represented by its opening.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from workbench.model.entry import Entry
from workbench.text.markdown import Page, indent, label, marker, plain
from workbench.text.negation import DENIAL, plainly, uncontracted
from workbench.text.sentences import abridged
from workbench.text.strings import one_line

LENGTH = 700
# In a text longer than this, a Fix is one of many details.
_DOCUMENT = 4000

_RULE = """rule|action|takeaway|guidance|guideline|recommendation|best practice|correct|do instead
    |instead|next time|going forward|what to do|regel|règle|regla|regra|правило|规则|規則|ルール
    |规范|正确做法|建议|규칙"""
_PREVENTION = """prevention|how to (?:avoid|prevent)|prévention|prevención|vorbeugung|预防(?:措施)?
    |預防|再発防止策?|예방|재발 방지"""
_FIX = """fix|solution|correction|resolution|remedy|workaround|mitigation|lösung
    |loesung|korrektur|解法|(?:suggested|proposed|recommended) (?:implementation|approach)
    |solución|solução|correctif|решение|解决(?:方案|方法|办法)?|解決(?:方案|方法|策)?|修复(?:方案)?
    |修正|対策|해결(?:책| 방법)?"""
_LESSON = """lesson|learning|insight|principle|decision|what i learned|erkenntnis|leçon|lección
    |what we learned|вывод|[\u4e00-\u9fff]{0,4}(?:教训|教訓|经验|启示|啟示)|关键发现|교훈"""
# These say how to apply the statement that the text opens with, and don't stand without it.
_APPLICATION = """how to apply|application|jak stosować|c[oó]mo aplicar|comment appliquer
    |как применять|如何应用|如何應用"""
_CONDITION = """trigger|when|condition|only when|applies (?:to|when)|when (?:this applies|to apply)
    |scope|exception|caveat|ausnahme|例外|适用范围|触发条件"""
_ROLES = {
    role: re.compile(
        r"(?:(?:the|key|suggested|recommended|proposed|working|final|general|new|future|stronger|better"
        r"|revised|updated|core|golden|preventive|right|proper) )*"
        rf"(?:{'|'.join(map(str.strip, names.split('|')))})(?:e?s|n)?"
        r"(?: (?:implemented|applied|required|needed|learned|guidance|strateg\w+|tips"
        r"|checklist|summary|rules?|approach|pattern|for \w+(?: \w+)?|going forward))?"
    )
    # The best first.
    for role, names in {
        "rule": _RULE,
        "application": _APPLICATION,
        "prevention": _PREVENTION,
        "fix": _FIX,
        "lesson": _LESSON,
        "condition": _CONDITION,
    }.items()
}
# "Fix (Windows only)" and "Correct: use a pool" say more than their name.
_QUALIFIER = re.compile(r"\s*(?:[(（:：]|\s[-—–]\s).*", re.S)
_BOLD_LEAD = re.compile(
    r"\*\*([^*]{2,60}?|[^*]{61,90}(?=[:：]\*\*))(?:[.:：]\*\*|\*\*[:：]|\*\*\s*$)\s*"
)
_MARKED_LEAD = re.compile(r"[^\w\s*#`>|(\[\"'-]+\s*(?:\*\*)?([A-Z][A-Za-z]+)\b.*\s*")
_IN_A_LINE = re.compile(
    r"(?<=[.!?。] )(?=(?:\*\*)?(?:Rule|Fix|Action|Solution|Prevention)(?: for \w+)?\**:)"
)
# As in "Two rules, the second of which matters more".
_COUNTED = re.compile(r"^(?:two|three|four|five) (rules|lessons|takeaways)(?:,.*| from \w+)?$")
_STORY = re.compile(r"(?i)cause|why|symptom|impact|example|wrong|evidence|error|context|detail")
_EXCEPTION = re.compile(r"(?i)(?:\w+ )?(?:exceptions?|caveats?)(?! \w)|except\b|unless\b|例外")
_SETS_THE_SCENE = re.compile(r"(?i)(?:the )?(?:problem|context|background|symptom|issue)s?")
# A table of names and values is a list of labels.
_NAMED_ROW = re.compile(r"^\| *\*\*([^*|\n]{1,40})\*\* *\|([^|\n]*)\| *$", re.M)
_FILING = re.compile(r"\W*(?:status|date|(?:last )?updated|created|author|tags)\**[:：]", re.I)
# A note with several remedies has a longer gist, so that none is left out or cut to a stump.
_MOST_REMEDIES = 8
_LEAST_ROOM = 230
# Deeper than any heading.
_LABEL_DEPTH = 7


class _Part(NamedTuple):
    line: int
    depth: int
    # Its heading or label, as plain words.
    name: str
    # What follows the label on its line.
    value: str
    role: str | None


def gist_of(entry: Entry) -> str:
    """Without its label. All of a rule says what to do, unless one part of it is named the rule."""
    text, title, binding = entry.own_text, entry.own_title, entry.kind == "rule"
    if entry.label and entry.raw.startswith("|") and len(text) <= LENGTH:
        return text  # What governs a row may be about any of its cells.
    if entry.fields:
        worded = ((name, value) for name, value in entry.fields if not value.isdigit())
        unsaid = [(n, v) for n, v in worded if _role(n) and f"{n}: {v}" not in text]
        text += "".join(f"\n\n**{name}:** {value}" for name, value in unsaid)
    if "\n" not in text and len(text) <= LENGTH and not _IN_A_LINE.search(text):
        return text
    page = Page(text if binding else _NAMED_ROW.sub(r"**\1:**\2", _IN_A_LINE.sub("\n", text)))
    parts = list(_parts(page))
    remedies = _remedies(parts, len(text) > _DOCUMENT) or _answer(parts)
    if not binding and len(remedies) == 1:
        remedies = _lessons_in(page, parts, remedies[0]) or remedies
    if binding and not (remedies and remedies[0].role == "rule" and _opens(page, parts, title)):
        return text
    depths = {part.depth for part in remedies}
    conditions = [p for p in parts if p.role == "condition" and (binding or p.depth in depths)]
    more = ["…"] * (not binding and len(remedies) > _MOST_REMEDIES)
    remedies = remedies[:_MOST_REMEDIES] if more else remedies
    room = max(LENGTH // max(len(remedies[: 2 if binding else None]), 1), _LEAST_ROOM)
    # Where one label recurs the note holds several lessons, each with an opening of its own.
    openings = {} if binding else _openings(page, parts, remedies)

    def said(part: _Part, limit: int, named: bool) -> str:
        body = _body(page, parts, part, openings.values())
        if len(body) > limit and not binding and (points := _points(page, parts, part, limit)):
            body, limit = points, len(points)
        # Where the remedy is an example, a part of it is no use.
        limit = 2 * LENGTH if body.startswith(("```", "~~~")) and len(remedies) == 1 else limit
        body = abridged(body, limit, binding=binding).strip()
        if not body.strip("…") or not (named or _QUALIFIER.search(part.name)):
            return body.strip("…") and body
        gap = "\n" if marker(body) or body.startswith(("```", "~~~", "|")) else " "
        return f"{part.name.rstrip(':：')}:{gap}{body}"

    several = len(remedies) > 1 or bool(conditions) or not all(part.role for part in remedies)
    # Under "Anti-patterns", a fix without its name would read as one.
    is_named = several or bool(entry.label)
    found = [said(part, room, is_named or part.role == "application") for part in remedies]
    if not any(found):
        if binding:
            return text
        start = _each_part(page, parts, title) or _opening(entry.own_text, title, entry.description)
        # What is allowed must not come without its exceptions.
        limits = [part for part in parts if _sets_a_limit(part)][:2]
        cut = [p for p in limits if one_line(_body(page, parts, p)) not in one_line(start)]
        return "\n".join([start, *(said(part, LENGTH, True) for part in cut)])
    if openings:
        leads = (_lead_at(page, parts, openings.get(part.line), part) for part in remedies)
        found = [each for pair in zip(leads, found, strict=True) for each in pair]
    elif remedies[0].role == "application":
        lead = page.raw(0, parts[0].line).strip()
        if not lead or lead.endswith((":", "：")):
            lead = _flattened(page, 0, remedies[0].line)
        found.insert(0, abridged(lead, LENGTH // 2))
    above = [said(part, room // 2, True) for part in conditions if part.line < remedies[0].line]
    below = [said(part, room // 2, True) for part in conditions if part.line > remedies[0].line]
    return "\n".join(filter(None, [*above, *found, *more, *below]))


def _sets_a_limit(part: _Part) -> bool:
    """Whether it is named an exception, or is a list's lead-in that denies something."""
    is_lead_in = part.depth == _LABEL_DEPTH and not part.value and not _STORY.search(part.name)
    return bool(_EXCEPTION.match(part.name) or (is_lead_in and DENIAL.search(plainly(part.name))))


def _lessons_in(page: Page, parts: list[_Part], section: _Part) -> list[_Part]:
    """The remedies of the lessons that a section with no subheadings lists."""
    inside = _within(parts, section)
    if any(part.depth < _LABEL_DEPTH for part in inside):
        return []
    found = _remedies(inside, is_document=False)
    return found if _openings(page, parts, found[:_MOST_REMEDIES]) else []


def _points(page: Page, parts: list[_Part], section: _Part, limit: int) -> str:
    """What a long section says: each of its subheadings with its remedy or its opening. With no
    subheadings, the remedy that is labelled after its story."""
    inside = _within(parts, section) if section.depth < _LABEL_DEPTH else []
    top = min((part.depth for part in inside), default=0)
    headings = [part for part in inside if part.depth == top < _LABEL_DEPTH]
    if len(headings) < 2:
        own = _own_remedy(inside) if any(_STORY.search(p.name) for p in inside) else None
        return abridged(_body(page, parts, own), limit).strip() if own else ""
    room = max(limit // len(headings), _LEAST_ROOM * 2 // 3)
    lines = [abridged(_flattened(page, section.line + 1, headings[0].line), room).strip()]
    for heading in headings[: _MOST_REMEDIES * 3 // 2]:
        body = _body(page, parts, _own_remedy(_within(parts, heading)) or heading)
        # Of several examples in code, the first is often the wrong way.
        said = one_line(abridged(re.split("```|~~~", body)[0], room)).lstrip("-… ")
        is_whole = said and not said.endswith((":", "：", ":**")) and not said.startswith("|")
        if not is_whole and len(heading.name.split()) < 3 and heading.name.isascii():
            return ""  # It only names an example.
        lines.append(f"- {heading.name.rstrip(':：')}" + (f": {said}" if is_whole else ""))
    return "\n".join(lines).strip() + " …" * (len(lines) <= len(headings))


def _within(parts: list[_Part], section: _Part) -> list[_Part]:
    later = (part for part in parts if part.line > section.line)
    return list(takewhile(lambda part: part.depth > section.depth, later))


def _own_remedy(parts: list[_Part]) -> _Part | None:
    """None if there are several of a kind, since one would pass for all."""
    found = _remedies(parts, is_document=False)
    return found[0] if found and len({part.role for part in found}) == len(found) else None


def _openings(page: Page, parts: list[_Part], remedies: list[_Part]) -> dict[int, int]:
    """For the line of each remedy, where its lesson opens: at the last heading since the remedy
    above, or else at the last paragraph with no label that its own labels follow."""
    if len(remedies) < 2 or len({part.name for part in remedies}) > 1:
        return {}
    found, start = {}, 0
    # What is applied is a statement, which may have a label such as Fact.
    applies = remedies[0].role == "application"
    labelled = {
        part.line
        for part in parts
        if (_STORY.search(part.name) if applies and part.value else not applies)
        and (part.value or part.role)
    }
    for remedy in remedies if remedies[0].depth >= _LABEL_DEPTH else ():
        between, is_nested = range(start, remedy.line), indent(page.lines[remedy.line])
        headings = [at for at in between if page.roles[at] == "heading"]
        paragraphs = [
            at
            for at in between
            if page.roles[at] == "text" or (page.roles[at] == "bullet" and is_nested)
            if at not in labelled and not indent(page.lines[at])
            if not at or page.roles[at - 1] == "blank"
        ]
        if opening := (applies and paragraphs[-1:]) or headings[-1:] or paragraphs[-1:]:
            found[remedy.line] = opening[0]
        start = remedy.line + 1
    return found if len(found) > 1 else {}


def _lead_at(page: Page, parts: list[_Part], start: int | None, remedy: _Part) -> str:
    """The heading or the statement that opens a remedy's lesson."""
    if start is None:
        return ""
    end = next(part.line for part in parts if start < part.line <= remedy.line)
    end = start + 1 if page.roles[start] == "heading" else end
    return abridged(_flattened(page, start, end), _LEAST_ROOM).strip()


def _each_part(page: Page, parts: list[_Part], title: str) -> str:
    """For a long text that is a few labelled parts with names that we don't know. A lesson ends in
    what to do, in any language, so the last part gets the most room."""
    parts = [part for part in parts if plain(page.lines[part.line]) != title]
    outer = [part for part in parts if part.depth == parts[0].depth and part.value]
    if not 1 < len(outer) <= 4 or sum(map(len, page.lines)) <= LENGTH:
        return ""
    if len(outer) < len({p.line for p in parts if p.depth <= parts[0].depth}):
        return ""
    if not _opens(page, parts, title) or any(marker(page.lines[part.line]) for part in outer):
        return ""
    limits = [LENGTH // 3 // (len(outer) - 1)] * (len(outer) - 1) + [LENGTH * 2 // 3]
    bodies = (abridged(_body(page, parts, p), n) for p, n in zip(outer, limits, strict=True))
    return "\n".join(f"{p.name}: {body.strip()}" for p, body in zip(outer, bodies, strict=True))


def _parts(page: Page) -> Iterator[_Part]:
    headings = {heading.start: heading for heading in page.headings()}
    # Under "What didn't work", a Solution is one that failed.
    failed_until = 0
    for at, line in enumerate(page.lines):
        if heading := headings.get(at):
            depth, name, value = heading.level, plain(heading.text), ""
            is_short = len(name.split()) < 5 and heading.level > 1
            if is_short and DENIAL.search(uncontracted(name.casefold())) and not _role(name):
                failed_until = max(failed_until, heading.end)
        elif page.roles[at] in ("text", "bullet") and (lead := _lead(line)):
            depth = _LABEL_DEPTH + indent(line) + bool(marker(line))
            name, value = lead
        else:
            continue
        # A title such as "Fix: slow builds" names the whole, and the remedy is a section of it.
        is_title = depth == 1 and any(h.level > 1 for h in headings.values())
        has_role = at >= failed_until and not is_title
        # As a label, "Pattern" names the slip. As the section after a story it draws the lesson.
        concludes = name.casefold() == "pattern" and at in list(headings)[1:3]
        role = "lesson" if concludes else _role(name)
        yield _Part(at, depth, name, value, role if has_role else None)


def _lead(line: str) -> tuple[str, str] | None:
    """A line's label, and what follows it."""
    rest = line[len(marker(line)) :].lstrip()
    if found := _BOLD_LEAD.match(rest):
        return plain(found[1]), rest[found.end() :].strip()
    if (named := label(line)) and not named.name[0].islower() and len(named.name.split()) < 4:
        return named.name, named.value
    # As in "✅ CORRECT - Use a pool:".
    return (plain(rest), "") if _MARKED_LEAD.fullmatch(rest) else None


def names_a_remedy(name: str) -> bool:
    return _role(name) not in (None, "condition")


@lru_cache(maxsize=1024)
def _role(name: str) -> str | None:
    """Of a double name, such as "Fix / rule", the better half counts."""
    halves = re.split(r"[/→&]| and ", _COUNTED.sub(r"\1", _QUALIFIER.sub("", name).casefold()))
    keys = [" ".join(re.findall(r"[^\W\d_]+", half)) for half in halves]
    return next((role for role, names in _ROLES.items() if any(map(names.fullmatch, keys))), None)


def _remedies(parts: list[_Part], is_document: bool) -> list[_Part]:
    """The parts with the best role. How to prevent a fault is followed by how it was fixed."""
    found = [part for part in parts if part.role not in (None, "condition")]
    # A label somewhere inside a long document doesn't outrank the document's own sections.
    sections = [part for part in found if part.depth < _LABEL_DEPTH and part.role != "lesson"]
    labels = [p for p in found if not is_document or p.role in ("rule", "application")]
    found = sections or labels or [part for part in found if part.depth < _LABEL_DEPTH]
    top = min((part.depth for part in sections), default=0)
    by_role = {r: [p for p in found if p.role == r and top in (0, p.depth)] for r in _ROLES}
    if by_role["prevention"] and not (by_role["rule"] or by_role["application"]):
        return by_role["prevention"][:1] + by_role["fix"]
    if len(by_role["application"]) >= max(len(by_role["rule"]), 2):
        return by_role["application"]  # Each brings the rule that it applies.
    return next(filter(None, by_role.values()), [])


def _answer(parts: list[_Part]) -> list[_Part]:
    """A problem and one list or table under a name of its own, which is then what to do."""
    outer = [part for part in parts if part.depth == parts[0].depth]
    if len(outer) != 2 or outer[0].line or outer[0].name.casefold() != "problem":
        return []
    return [] if outer[1].value or _STORY.search(outer[1].name) else outer[1:]


def _body(page: Page, parts: list[_Part], part: _Part, stops: Iterable[int] = ()) -> str:
    """A label ends at the next one that stands beside it or above it, or at one of `stops`."""
    later = (other for other in parts if other.line > part.line and other.depth <= part.depth)
    if not part.value and part.depth >= _LABEL_DEPTH:
        later = (o for o in later if o.role or page.raw(part.line + 1, o.line).strip())
    end = next((other.line for other in later), len(page.lines))
    end = min([end, *(stop for stop in stops if stop > part.line)])
    return f"{part.value}\n{_flattened(page, part.line + 1, end)}".strip()


def _flattened(page: Page, start: int, end: int) -> str:
    """A gist goes into a line of a list, where a heading can only be a lead-in."""
    lines = (
        f"{plain(page.lines[at].strip().strip('#')).rstrip(':')}:\n"
        if page.roles[at] == "heading"
        else page.lines[at]
        for at in range(start, end)
        if page.roles[at] not in ("break", "comment")
    )
    return re.sub(r"\n\s*\n", "\n\n", "".join(lines)).rstrip()


def _opens(page: Page, parts: list[_Part], title: str) -> bool:
    """Whether nothing but the title stands before the first label."""
    return plain(page.raw(0, parts[0].line)).lstrip("# ") in ("", title)


def _opening(text: str, title: str, summary: str) -> str:
    if len(text) <= LENGTH:
        return text
    if summary and not summary.startswith(title.removesuffix("…")):
        return summary
    page = Page(text[: 20 * LENGTH])
    first = page.lines[0]
    is_title = first.startswith("# ") or plain(first).lstrip("# ") == title
    sections = [heading for heading in page.headings() if heading.start]
    story = list(takewhile(lambda h: _SETS_THE_SCENE.fullmatch(plain(h.text)), sections))
    is_told_first = story and not page.raw(is_title, story[0].start).strip()
    start = story[-1].end if is_told_first and story[-1].end < len(page.lines) else is_title
    paragraphs = _flattened(page, start, len(page.lines)).strip().split("\n\n")
    return abridged("\n\n".join(dropwhile(_is_filing, paragraphs)) or text, LENGTH)


def _is_filing(paragraph: str) -> bool:
    """Whether it says when a note was written or how it stands, and not what it says."""
    return all(_FILING.match(line) for line in paragraph.split("\n"))
