"""Text that holds a file together and teaches nothing: templates, placeholders, links, prefaces."""

import re

from workbench.stores.freeform.labels import split_lead
from workbench.text.markdown import Bullet, Heading, Page, is_placeholder, label, marker, plain
from workbench.text.negation import reservations

# Each entry carries its sections' names, so they are cut.
NAME_LENGTH = 200

_ABOUT_THE_FILE = re.compile(
    r"(?:(?:entry|file|lesson|rule|hypothesis) (?:format|template|schema|skeleton)|template)"
    r"(?: for .*| ?\(.*\))?|format (?:for .*|\(.*\))|legend|(?:table of )?contents"
    r"|(?:example|sample) (?:entry|entries|lessons?|learnings?)(?: ?[(:].*)?"
    r"|how this (?:file|log) works|status definitions|promotion hints|skill extraction fields"
    r"|(?:about|purpose of|using|maintaining|updating) this (?:file|log|document)"
    r"|how to (?:use|add)(?: this \w+| an? \w+| entries)?|条目格式|模板",
    re.I,
)
# These may as well be about the project, so their words decide.
_FORMAT = re.compile(r"format|格式", re.I)
_PREFACE = re.compile(
    r"purpose|usage|about|instructions|overview|guidance|how it works|maintenance"
    r"|(?:success )?metrics|stat(?:istic)?s|review schedule|promotion (?:criteria|process)",
    re.I,
)
_ABOUT_ENTRIES = re.compile(
    r"this (?:file|log|document)|\b(?:entry|lessons|corrections?|mistakes|confirmations)\b", re.I
)
_SHOWS_A_FORM = re.compile(r"YYYY|<[^<>]+>|\[[^\[\]]+\](?!\()|^##|\bbullet", re.M)
_ABOUT_ITSELF = re.compile(
    r"\bthis (?:whole )?(?:file|log|document|folder|directory)\b|\b(?:update|fill) this\b"
    r"|\bas you go\b|^[\W_]*fill (?:in|during|when|as|after)\b|\b(?:added|go|goes) here\b"
    r"|^[\W_]*(?:last )?updated\b|本文件|本文档|此文件",
    re.I,
)
_ORIGIN = re.compile(
    r"^(?:distilled|seeded|curated) (?:from|with|by) "
    r"|^[^.]{0,80}\b(?:collected|compiled|curated) (?:by the agent|about the user)\.$",
    re.I,
)
# The last words of the USER.md that OpenClaw sets up, which most people leave there.
_STOCK_FOOTER = "The more you know, the better"
_INTRODUCES = re.compile(
    r"\b(?:entry|entries|lessons?|learnings?|corrections?|mistakes?|patterns|rules?|facts|notes"
    r"|hypothes[ie]s|knowledge|memor(?:y|ies)|insights|errors|failures|requests?|requested|append"
    r"|format|sessions?|categories|statuses)\b|记录|教训|经验|纠正|教訓|記録",
    re.I,
)
# Text to be filled in: `<claim>`, `[Short title]`, `{name}`, `YYYY-MM-DD`, `HYP-XXX`.
_BLANK = re.compile(
    r"<[^<>]*>$|\{+[^{}]*\}+$|\W*(?:YYYY-MM-DD|[A-Z]+-(?:XX+|NN+|YYYYMMDD)\b)"
    r"|\[(?=[^\]]*\b(?i:title|date|datum|fecha|name|description|claim|what|your))"
    r"[^\[\]]*\](?![(\[]| \w)"
)
_BLANK_HEADING = re.compile(r"#{2,4} \W?(?:YYYY-MM-DD|[A-Z]+-(?:XX+|NN+|YYYYMMDD)\b)")
_FORM_NAME_WORDS = 3
# A value that is all in brackets is a prompt, in any language. `[dev, prod]` and `[x]` are values.
_PROMPT = (
    r"[(（][^\W\d][^()（）]*[)）]|\{\{[^{}]*\}\}"
    r"|[\[【](?![^\s,]+(?:, ?[^\s,]+)+\])(?=[^\]]*(?:[^\W\d] \S|[^\W\x00-\u2fff]{2}[^\]]{2}))"
    r"[^\W\d][^\[\]【】]*[\]】]"
)
_UNFILLED = re.compile(rf"…|\.\.\.|_{{3,}}|[*_]?(?:{_PROMPT})[*_]?|")
# A slot that was never filled in, outside code.
_SLOT = re.compile(r"\A(?:[^`{]++|\{(?!\{))*+(?<!\$)\{\{[A-Z_]+\}\}")
_YOURS = re.compile(r"^(?:[^`\s]{0,40})<your[_ ]\w+>", re.I)
# A quotation, italics or brackets, alone under a topic, say what belongs there.
CAPTION = re.compile(r"(?:>.*+\n?)++|([*_])[^*_]++\1|[(（][^()（）]++[)）]")
_ASIDE = re.compile(r"[*_]?(?:[(（][^()（）]++[)）]|\{\{[^{}]*\}\})[*_]?")
# A link to a page, a folder or a heading of the same repository, and a few words on what it holds.
_SIGNPOST = re.compile(
    r"(See )?\**\[[^\[\]]*\]\((?!\w+:)(?:[^()]*(?:\.md|/))?(?:#[^()]*)?\)\**"
    r"(?:(?::| [—–-]+|(?(1) for|:)) (?:\S++\s*+){1,8})?"
)
# The same with no link: a name in bold, and then paths in code, of which the first is a page's.
_POINTER = re.compile(r"\*\*[^*]++\*\*:? `[^`\s]+\.md`(?:, `[^`\s]++`(?: [\w-]++){0,2})*+\s*")
_READING = re.compile(r"\W*(?:[\d.,/%]+ ?\w{0,8}|[A-Z]{2,10})\W*")
_TIMED_TITLE = re.compile(r"# .*\d{4}-\d\d-\d\d[ T]\d\d:\d\d")
_ITALICS = re.compile(r"([*_])[^*_]++\1")


def is_stand_in(page: Page, bullet: Bullet) -> bool:
    """Whether a bullet or a paragraph is a placeholder, a template or a link to elsewhere."""
    lead, text = split_lead(page.lines[bullet.start][len(bullet.marker) :].strip())
    alone = bullet.end == bullet.start + 1
    if lead.id or lead.word:
        return alone and not text
    if not bullet.marker and _SLOT.search(page.raw(bullet.start, bullet.end)):
        return True
    if label(text) and not lead.date:
        return all(_is_unfilled(page.lines[index]) for index in range(bullet.start, bullet.end))
    if "](" in text and not lead.date:
        return all(_is_signpost(line) for line in page.lines[bullet.start : bullet.end])
    if text.startswith("<") or (text.endswith(":") and not alone):
        below = page.lines[bullet.start + text.endswith(":") : bullet.end]
        return all(map(_is_unfilled, below))
    is_prompt = bool(bullet.marker and text[:1] in "[【" and _UNFILLED.fullmatch(text))
    is_blank = _BLANK.match(text) or _YOURS.search(text)
    return bool(is_blank) or (alone and (is_prompt or is_placeholder(text)))


def _is_unfilled(line: str) -> bool:
    found = label(line)
    value = found.value if found else line.strip().lstrip("-*+ ")
    return bool(_UNFILLED.fullmatch(value) or _BLANK.match(value) or _YOURS.search(value))


def _is_signpost(line: str) -> bool:
    return bool(_SIGNPOST.fullmatch(line.strip().lstrip("-+0123456789. ").removeprefix("* ")))


def points_elsewhere(paragraph: str) -> bool:
    """Whether it is several lines that each name a page, and say nothing more."""
    lines = paragraph.strip().split("\n")
    return len(lines) > 1 and all(map(_POINTER.fullmatch, lines)) and not reservations(paragraph)


def is_aside(paragraph: str) -> bool:
    """Whether a paragraph only waits for entries, or says how the file is kept."""
    said = paragraph.strip()
    if is_placeholder(said) or is_stock_footer(said) or _ASIDE.fullmatch(said):
        return True
    is_caption = CAPTION.fullmatch(said) or all(map(CAPTION.fullmatch, said.split("\n")))
    is_remark = bool(is_caption) or (len(said) < 60 and label(said) is not None)
    return is_remark and bool(_ABOUT_ITSELF.search(said))


def footer_of(page: Page) -> int:
    """Where an aside or a sign-off starts that closes the file below a rule, or else its length."""
    end = page.trimmed(0, len(page.lines))
    start = end
    while start and page.roles[start - 1] in ("text", "blank") and end - start < 6:
        start -= 1
    is_ruled = 0 < start < end and page.roles[start - 1] == "break"
    said = page.raw(start, end) if is_ruled else ""
    return start if said and (is_aside(said) or _is_sign_off(said)) else len(page.lines)


def _is_sign_off(text: str) -> bool:
    """Lines in italics that give a date or a version, and forbid nothing."""
    lines = filter(None, map(str.strip, text.split("\n")))
    is_stamped = re.search(r"\d{4}-\d\d|\bv\d|[^\x00-\x7f]v\d", text)
    return bool(is_stamped) and all(map(_ITALICS.fullmatch, lines)) and not reservations(text)


def is_run_report(page: Page) -> bool:
    """What a run printed: counts and verdicts, of which two will do below a title with the time."""
    lines = zip(page.lines, page.roles, strict=True)
    bullets = [label(line) for line, role in lines if role == "bullet"]
    readings = sum(bool(found and _READING.fullmatch(found.value)) for found in bullets)
    enough = 2 if bullets and has_timed_title(page.lines[0]) else 3
    return readings >= enough and readings * 3 >= len(bullets) * 2


def has_timed_title(text: str) -> bool:
    return bool(_TIMED_TITLE.match(text))


def is_blank_form(page: Page) -> bool:
    """Whether a page has topics that wait to be filled in, and else only notes on itself."""
    headings, blanks, taken = page.headings(), 0, 0
    ends = [*(heading.start for heading in headings), len(page.lines)]
    for heading, end in zip([None, *headings], ends, strict=True):
        if heading and heading.level > 1 and is_guidance(page, heading, end):
            taken = max(taken, heading.end)
        for at in range(max(taken, heading.start + 1 if heading else 0), end):
            if page.roles[at] in ("text", "bullet", "code") and page.lines[at][0] != ">":
                if not is_aside(page.lines[at][len(marker(page.lines[at])) :]):
                    return False
                blanks += 1
    return blanks > 1


def is_about_itself(paragraph: str) -> bool:
    return bool(_ABOUT_ITSELF.search(paragraph))


def names_itself(paragraph: str) -> bool:
    """Whether the file itself is what a paragraph is about, as in "This file records…"."""
    return bool(_ABOUT_ITSELF.match(paragraph.lstrip(">*_ "))) and not label(paragraph)


def tells_its_origin(paragraph: str) -> bool:
    """Whether a line below a file's title says how the file's entries came to be there."""
    return bool(_ORIGIN.search(paragraph)) and not reservations(paragraph.partition(". ")[0])


def is_stock_footer(paragraph: str) -> bool:
    return paragraph.lstrip().startswith(_STOCK_FOOTER)


def introduces_file(paragraph: str) -> bool:
    """Whether a paragraph below a file's title speaks of the file and its entries."""
    return bool(_INTRODUCES.search(paragraph) or _ABOUT_ITSELF.search(paragraph))


def is_guidance(page: Page, heading: Heading, end: int) -> bool:
    """Whether a section, whose own lines stop at `end`, tells how to write entries."""
    name = heading_name(heading)
    if end == heading.end and _is_a_skeleton(page, heading):
        return True
    if _FORMAT.fullmatch(name):
        is_fenced = "code" in page.roles[heading.start : end]
        return is_fenced or shows_a_form(page, heading.start + 1, heading.end)
    if heading.level == 2 and name.casefold() in ("example", "examples"):
        return all(other.level == 1 for other in page.headings() if other != heading)
    if _PREFACE.fullmatch(name):
        return end == heading.end and bool(_ABOUT_ENTRIES.search(page.raw(heading.start, end)))
    return bool(_ABOUT_THE_FILE.fullmatch(name) or _BLANK.match(heading.text))


def _is_a_skeleton(page: Page, heading: Heading) -> bool:
    """Whether a short name, in any language, has only a fence with an entry to be filled in."""
    if not {"code", "blank", "break"}.issuperset(page.roles[heading.start + 1 : heading.end]):
        return False
    if split_lead(heading.text)[0].written or len(heading.text.split()) > _FORM_NAME_WORDS:
        return False
    body = range(heading.start + 1, heading.end)
    return is_entry_form([page.lines[i] for i in body if page.roles[i] == "code"])


def is_entry_form(fence: list[str]) -> bool:
    """Whether it opens with a heading whose date or id is left blank, and goes on with labels."""
    is_headed = len(fence) > 1 and _BLANK_HEADING.match(fence[1])
    return bool(is_headed) and sum(label(line) is not None for line in fence) > 1


def has_a_blank(text: str) -> bool:
    return bool(_SHOWS_A_FORM.search(text))


def shows_a_form(page: Page, start: int, end: int) -> bool:
    said = page.raw(start, end)
    return bool(_SHOWS_A_FORM.search(said) or _ABOUT_ENTRIES.search(said))


def heading_name(heading: Heading) -> str:
    """Its words, without an emoji before them or a colon after."""
    return re.sub(r"^\W+", "", plain(heading.text[:NAME_LENGTH])).rstrip(":：")
