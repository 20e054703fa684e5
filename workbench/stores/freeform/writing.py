"""Write an entry so that it reads back as given."""

import re
from collections.abc import Iterator
from itertools import count

from workbench.model.errors import Refusal
from workbench.model.times import today
from workbench.stores import drafts
from workbench.stores.freeform.anatomy import (
    HEADING_LENGTH,
    Anatomy,
    IsDetail,
    dissect,
    heading_for,
)
from workbench.stores.freeform.labels import entry_label
from workbench.stores.freeform.leads import Lead, split_lead
from workbench.stores.freeform.outline import blocks
from workbench.stores.markdown import Page, escape, hanging, split_escaped, tidy


def required(text: str) -> str:
    return tidy(drafts.written(text))


def written(text: str, opener: str, lead: Lead, details: str, word: str, rule: IsDetail) -> str:
    """The plainest lines that read back as one entry with this text.

    Failing all else the lead gains `word`, after which nothing is taken for an id or a date.
    """
    text = required(text)
    for lines in _spellings(text, opener, lead, word):
        if _reads_back(lines + details, text, lead, rule):
            return lines + details
    if not opener:  # A line of a log can't hold every text.
        return written(text, "- ", lead, details, word, rule)
    raise Refusal("This text can't be kept as one Markdown entry", "Reword its first line")


def _spellings(text: str, opener: str, lead: Lead, word: str) -> Iterator[str]:
    if lead.is_bare and opener:
        margin = "" if opener.startswith("#") else opener
        yield opener + lead.written + "\n" + hanging(text.split("\n"), margin)
    spell, lead = _under_heading if opener.startswith("#") else _in_bullet, lead.spaced()
    yield from spell(text, opener, lead)
    if not lead.word:
        yield from spell(text, opener, Lead(f"{lead.before('')}{word}: "))


def _in_bullet(text: str, opener: str, lead: Lead) -> Iterator[str]:
    for first, *rest in (text.split("\n"), split_escaped(text, labels=entry_label)):
        yield f"{opener}{lead.before(first)}\n{hanging(rest, opener)}"


def _under_heading(text: str, opener: str, lead: Lead) -> Iterator[str]:
    if len(text.partition("\n")[0]) <= HEADING_LENGTH * 2:
        for first, *rest in (text.split("\n"), split_escaped(text, labels=entry_label)):
            yield "\n".join([opener + lead.before(first), *rest, ""])
    for body in (text, escape(text, labels=entry_label, bullets=True)):
        yield f"{opener}{lead.before(heading_for(text))}\n\n{body}\n"


def _reads_back(lines: str, text: str, lead: Lead, rule: IsDetail) -> bool:
    # A bullet must not turn its topic into an entry. One that opens with "Date:" has no topic.
    above = "# Title" if lines.startswith("#") or lead.date else "## Topic"
    page = Page(f"{above}\n{lines}")
    found, end = blocks(page), page.trimmed(1, len(page.lines))
    if page.problems or [(b.start, b.end) for b in found] != [(1, end)]:
        return False
    read = dissect(page, found[0], rule)
    return (read.text, read.lead.id) == (text, lead.id)


def reworded(old: Anatomy, text: str, word: str, rule: IsDetail) -> str:
    """An entry's lines with another text, and its lead, details and comments as they were."""
    prose = set(old.prose)
    kept = [i for i in range(old.block.start + 1, old.block.end) if i not in prose]
    details = "".join(old.page.lines[index] for index in kept).rstrip()
    return written(text, old.block.marker, old.lead, details and details + "\n", word, rule)


def next_opener(opener: str) -> str:
    """The marker of the bullet that follows this one."""
    return re.sub(r"\d+", lambda number: str(int(number[0]) + 1), opener)


def next_lead(sample: Lead, word: str) -> Lead:
    """A lead like `sample` for an entry written today. The caller renews its id."""
    lead = sample.written
    if sample.date:
        lead = lead.replace(sample.date, today())
    if sample.word:
        name, _, number = sample.word.partition(" ")
        name = name if name[:4].casefold() == word[:4].casefold() or not name.isascii() else word
        lead = lead.replace(sample.word, f"{name} {next_opener(number)}".strip())
    return split_lead(lead)[0].spaced()


def numbered_like(like: str, text: str) -> Iterator[str]:
    """Ids in the style of `like`, from above the highest that `text` mentions."""
    prefix, digits = re.findall(r"^(\D+)(\d+)", like)[0]
    mention = re.compile(rf"(?<![A-Za-z\d]){re.escape(prefix)}(\d{{1,9}})(?!\d)", re.I)
    highest = max(map(int, mention.findall(text)), default=0)
    width = len(digits) if digits.startswith("0") else 1
    ids = (f"{prefix}{number:0{width}}" for number in count(highest + 1))
    return (new for new in ids if new not in text)
