"""Entries that people and agents wrote with no tag: a heading with its text, or a bullet."""

import re
from collections.abc import Iterator

from workbench.model.entry import Entry
from workbench.model.times import iso
from workbench.stores.freeform.leads import DATE
from workbench.stores.freeform.outline import is_guidance
from workbench.stores.maestro.tags import show_tags
from workbench.stores.markdown import (
    Bullet,
    Heading,
    Page,
    as_bullet,
    is_placeholder,
    label,
    marker,
    plain,
    tags_of,
    title_of,
)

SECTION = "Section"
# Stands where a tagged entry was, so that no untagged one runs across it.
BOUNDARY = "# \n"

_LEAD = re.compile(
    rf"(?:\[(?P<category>[^\W\d][\w-]{{1,23}})\] ?(?=\[?{DATE}))?"
    rf"(?:\*\*)?\[?(?:(?P<date>{DATE})|(?P<id>[A-Z]{{1,4}}-\d{{1,8}}(?= ?[]:：*—–]| - )))"
    r"[]:：*]{0,4}(?: ?[—–:：-](?!\S)| ?[—–：])?[ \t]*+"
)
_HELP = re.compile(r"(?:entry )?(?:format|template|usage|how to (?:use|add)\b.*|格式|模板)", re.I)
_GROUP = re.compile(r"(?:\w+ )?(?:entries|learnings|lessons(?: learned)?)|条目", re.I)
_BOILERPLATE = re.compile(r"spec-add|manage-learn|maestro spec|gotchas, and lessons|YYYY", re.I)
# Bullets with these labels describe their heading. Any others are learnings under a topic.
_LABELS = {
    *("context", "lesson", "learning", "problem", "issue", "symptom", "cause", "root cause"),
    *("fix", "solution", "date", "source", "category", "tags", "what", "summary", "trigger"),
    *("问题", "现象", "背景", "原因", "根因", "教训", "日期", "来源"),
}
_RECOGNISED = re.compile(r"### (?:\[[\w-]+\] )?\[\d{4}-\d\d-\d\d[^]\n]*+\] .++\n\s*+\S")


def read_untagged(page: Page) -> Iterator[Entry]:
    headings = [Heading(-1, len(page.lines), 0, ""), *page.headings()]
    done = 0
    for index, heading in enumerate(headings):
        if 0 <= heading.start < done:
            continue
        following = headings[index + 1] if index + 1 < len(headings) else None
        own_end = following.start if following else len(page.lines)
        child = following if own_end < heading.end else None
        name = plain(heading.text).rstrip(":：") if heading.text else ""
        if name and (
            _HELP.fullmatch(name) or (heading.level > 1 and is_guidance(page, heading, own_end))
        ):
            done = heading.end
        elif heading.level > 1 and _is_entry(page, heading, own_end, child):
            done = heading.end
            yield _from_heading(page, heading)
        else:
            section = name if heading.level > 1 else ""
            for bullet in page.bullets(heading.start + 1, own_end):
                if entry := _from_bullet(page, bullet, section):
                    yield entry


def _is_entry(page: Page, heading: Heading, own_end: int, child: Heading | None) -> bool:
    """Whether a heading names one learning, and not a group of them."""
    lead = _LEAD.match(heading.text)
    if lead and lead.end() < len(heading.text):
        return True
    if not heading.text or _GROUP.fullmatch(plain(heading.text)):
        return False
    if child and (heading.level == 2 or _LEAD.match(child.text)):
        return False
    for index in range(heading.start + 1, own_end):
        role, line = page.roles[index], page.lines[index]
        if role == "bullet":
            return (found := label(line)) is not None and found.key in _LABELS
        if role == "code" or (role == "text" and not is_placeholder(line.strip())):
            return True
    return False


def _from_heading(page: Page, heading: Heading) -> Entry:
    end = page.trimmed(heading.start, heading.end)
    lead = _LEAD.match(heading.text)
    title = plain(heading.text[lead.end() :] if lead else heading.text)
    text = show_tags(page.text(range(heading.start + 1, end))) or title
    entry = _entry(page, heading.start, end, title or title_of(text), text, lead)
    labels = (label(page.lines[i]) for i in range(heading.start + 1, end) if not page.hidden(i))
    said = {found.key: found.value for found in labels if found}.get
    return entry._replace(
        created=entry.created or iso(said("date")),
        category=entry.category or said("category", "").lower() or None,
        tags=tags_of(said("tags") or said("keywords")),
        source=said("source") or None,
    )


def _from_bullet(page: Page, bullet: Bullet, section: str) -> Entry | None:
    text = show_tags(page.bullet_text(bullet))
    if lead := _LEAD.match(text):
        text = text[lead.end() :].strip()
    if is_placeholder(text) or text.startswith("[YYYY"):
        return None
    entry = _entry(page, bullet.start, bullet.end, title_of(text), text, lead)
    fields = ((SECTION, section),) if section and not _GROUP.fullmatch(section) else ()
    return entry._replace(fields=fields, created=entry.created or iso(section))


def _entry(
    page: Page, start: int, end: int, title: str, text: str, lead: re.Match[str] | None
) -> Entry:
    entry = Entry("learning", title, text, "maestro", page.path, start + 1, page.raw(start, end))
    if lead is None:
        return entry
    category = lead["category"] and lead["category"].lower()
    return entry._replace(id=lead["id"], created=iso(lead["date"]), category=category)


def with_text(entry: Entry, body: str, text: str) -> str:
    """The entry's lines with a new text: `body` under a heading, or `text` as a bullet."""
    first, _, rest = entry.raw.partition("\n")
    if bullet := marker(first):
        lead = _LEAD.match(first, len(bullet))
        return as_bullet(text, bullet, lead[0] if lead else "")
    gap = "" if rest.partition("\n")[0].strip() else "\n"
    return f"{first}\n{gap}{body}\n"


def loader_serves_prose(page: Page) -> bool:
    """Whether Maestro hands agents this file's free text, which it does until it finds an entry."""
    if any(_RECOGNISED.match(entry.raw) for entry in read_untagged(page)):
        return False
    return any(
        role in ("text", "bullet")
        and not _BOILERPLATE.search(line)
        and not is_placeholder(line.removeprefix(marker(line)).strip())
        for role, line in zip(page.roles, page.lines, strict=True)
    )
