"""Place, write and remove an entry so that it and its neighbours read back as they should."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Append, Insert, Replace
from workbench.stores import base
from workbench.stores.abridgement import Placement
from workbench.stores.base import Files
from workbench.stores.freeform.entry_parts import (
    HEADING_LENGTH,
    EntryParts,
    IsDetail,
    dissect,
    heading_for,
)
from workbench.stores.freeform.excerpt import around
from workbench.stores.freeform.governing import label_for
from workbench.stores.freeform.items import Block, Stretch
from workbench.stores.freeform.labels import Lead, entry_label, split_lead
from workbench.stores.freeform.outline import blocks, is_under, outline, pieces
from workbench.text.conflict_markers import find_hunks
from workbench.text.dates import today
from workbench.text.markdown import (
    Page,
    escape,
    hanging,
    is_placeholder,
    marker,
    split_escaped,
    tidy,
)
from workbench.text.strings import lines_of

PLACEHOLDER = "- None yet.\n"
_RULE = "---\n"
_LONG_SECTION = 1000


# Where an entry goes, and what its removal leaves.


def placed(
    page: Page,
    lines: str,
    choices: Iterable[Placement],
    section: str,
    fits: Callable[[Page, Block], bool],
) -> Placement:
    """The first choice after which `lines` are an entry that `fits` and no other has changed.

    The last resort is a new `section` at the end.
    """
    before = reading(page)
    # Alone under a heading, a paragraph would be the heading's text.
    sections = (
        f"{h} {section}\n\n{lines}{end}" for h in ("##", "#") for end in ("", f"\n{PLACEHOLDER}")
    )
    last_resorts = [Append(page.path, text, gap=True) for text in sections]
    for choice in chain(choices, last_resorts):
        start, after = position(page, choice)[0], Page(text_after(page, choice), page.path)
        found = blocks(after, tables=True)
        new = next((block for block in found if block.start >= start), None)
        others = (block for block in found if block is not new)
        is_whole = new and after.raw(new.start, new.end) == lines and fits(after, new)
        if is_whole and reading(after, others) == before:
            return choice
    if page.problems:
        raise Refusal(f"Nothing can be added until this is mended: {page.problems[0]}"[:-1])
    return last_resorts[0]


def reading(page: Page, found: Iterable[Block] | None = None) -> list[tuple[str, tuple[str, ...]]]:
    found = blocks(page, tables=True) if found is None else found
    return [(page.raw(block.start, block.end), block.governors) for block in found]


def has_label(label: str | None, is_detail: IsDetail) -> Callable[[Page, Block], bool]:
    """For `placed`: the entry is governed by `label` alone, or by anything if that is None."""
    return lambda page, block: (
        label in (None, label_for(block.governors, dissect(page, block, is_detail).text))
    )


def text_after(page: Page, placement: Placement) -> str:
    start, end = position(page, placement)
    text = placement.new if isinstance(placement, Replace) else placement.text
    gap = "\n" if isinstance(placement, Append) and placement.gap else ""
    return page.raw(0, start) + gap + text + page.raw(end, len(page.lines))


def position(page: Page, placement: Placement) -> tuple[int, int]:
    """The lines that a placement takes the place of."""
    if isinstance(placement, Replace):
        return placement.line - 1, placement.line
    if isinstance(placement, Insert):
        return (placement.line - 1 + placement.after.count("\n"),) * 2
    return (len(page.lines),) * 2


def after_block(page: Page, block: Block, lines: str, found: Sequence[Block]) -> Placement:
    """Below an entry, spaced as the file's entries are."""
    if not (block.marker and marker(lines)) and not split_lead(lines)[0].date and not block.level:
        return below(page, block.end, "\n" + lines)
    if block.level or lines.startswith("#"):
        ruled = len(found) > 1 and "break" in page.roles[found[-2].end : found[-1].start]
        return below(page, block.end, ("\n---\n\n" if ruled else "\n") + lines)
    previous = next((b for b in reversed(found) if b.start < block.start), None)
    if previous and previous.sections == block.sections:
        spaced = previous.end < block.start
    else:
        spaced = block.end - block.start > 1 and page.roles[block.start - 1] == "blank"
    return below(page, block.end, "\n" * spaced + lines)


def in_section(page: Page, section: str, lines: str) -> Iterator[Placement]:
    """Ways to come last under the heading `section`, which is added if the page lacks it."""
    found = blocks(page, tables=True)
    headed = lines.startswith("#")
    alike = [b for b in found if is_under(b, section) and bool(b.level) == headed]
    spare = [
        b for b in outline(page, tables=True) if b.role == "scaffolding" and is_under(b, section)
    ]
    for block in spare:
        if page.lines[block.start : block.end] == [PLACEHOLDER]:
            yield Replace(page.path, PLACEHOLDER, lines, block.start + 1)
    # The last entry under each lead-in, from the bottom up.
    for block in reversed({b.governors: b for b in alike}.values()):
        yield after_block(page, block, lines, found)
    # A lead-in whose list has gone takes its items straight below it.
    for block in spare:
        if not block.marker and page.lines[block.end - 1].rstrip("*\n").endswith((":", "：")):
            yield below(page, block.end, lines)
    stretches = [piece for piece in pieces(page, tables=True) if isinstance(piece, Stretch)]
    # With no section, an entry goes below the file's title and not above it.
    titled = not section and len(stretches) > 1 and page.lines[stretches[0].end].startswith("# ")
    if titled:
        yield _in_stretch(page, stretches[1], lines)
    if named := [stretch for stretch in stretches if is_under(stretch, section)]:
        yield _in_stretch(page, named[-1], lines)
        if named[-1].start:
            yield below(page, named[-1].start, f"\n{lines}\n")
    elif section and not lines.startswith("## "):
        yield Append(page.path, f"## {section}\n\n{lines}", gap=True)
    if headed:
        yield Append(page.path, lines, gap=True)


def _in_stretch(page: Page, stretch: Stretch, lines: str) -> Placement:
    for bullet in page.bullets(stretch.start, stretch.end):
        if bullet.end == bullet.start + 1 and is_placeholder(page.bullet_text(bullet)):
            return Replace(page.path, page.lines[bullet.start], lines, bullet.start + 1)
    end = stretch.end
    while end > stretch.start and page.roles[end - 1] in ("blank", "break"):
        end -= 1
    if end == 0:
        return Insert(page.path, "", lines + "\n") if page.lines else Append(page.path, lines)
    return below(page, end, "\n" + lines)


def below(page: Page, end: int, lines: str) -> Placement:
    """Before the line `end`."""
    if end == len(page.lines):
        return Append(page.path, lines.lstrip("\n"), gap=lines.startswith("\n"))
    # A few lines, so that the place is still found when the file has shifted.
    start = max(0, end - 3)
    return Insert(page.path, page.raw(start, end), lines, start + 1)


def removal(files: Files, entry: Entry) -> Replace:
    """Take an entry out, with the horizontal rule that closes it.

    A placeholder or a rule stays where its neighbours would otherwise read differently: a lead-in
    would govern the next list, or a topic's introduction would become the topic's entry.
    """
    above, rest = around(files, entry)
    closers = ("\n---\n", "---\n") if entry.raw.startswith("#") else ()
    closer = next(filter(rest.startswith, closers), "")
    span, rest = entry.raw + closer, rest.removeprefix(closer)
    last, following = above.rstrip().rpartition("\n")[2], rest[:200].lstrip("\n")
    is_row = last.startswith("|") and _is_row(span)
    in_list = marker(span) and (marker(last) or last[:1].isspace() or marker(following))
    near = _Surroundings.of(entry, above, rest)
    # One item less doesn't change how a long list is read.
    if is_row or (in_list and len(near.above) + len(near.below) > _LONG_SECTION):
        return Replace(entry.path, span, "", entry.line)
    others = near.reading(span, without=entry.raw)
    header = "".join(lines_of(span)[:2]) if span.startswith("|") else ""
    stays = next((s for s in ("", PLACEHOLDER, _RULE, header) if near.reading(s) == others), "")
    return Replace(entry.path, span, stays, entry.line)


def replacement(files: Files, entry: Entry, lines: str) -> Replace:
    """Put `lines` in an entry's place.

    A paragraph that would read otherwise there, or change its neighbours, becomes a bullet or is
    set apart by rules.
    """
    if marker(entry.raw) or entry.raw.startswith("#") or _is_row(entry.raw):
        return Replace(entry.path, entry.raw, lines, entry.line)
    near = _Surroundings.of(entry, *around(files, entry))
    before = near.reading(entry.raw)
    first, *others = lines.removesuffix("\n").split("\n")
    bodies = [lines] if marker(lines) else [lines, f"- {first}\n{hanging(others, '- ')}"]
    for over, under, body in product(("", f"\n{_RULE}\n"), ("", f"\n{_RULE}"), bodies):
        wanted = [(body, *each[1:]) if each[0] == entry.raw else each for each in before]
        if near.reading(over + body + under) == wanted:
            return Replace(entry.path, entry.raw, over + body + under, entry.line)
    return Replace(entry.path, entry.raw, lines, entry.line)


def _is_row(lines: str) -> bool:
    return lines.startswith("|") and lines.count("\n") == 1


class _Surroundings(NamedTuple):
    """An entry's section without the entry. Parsing the whole file for each makes a batch slow."""

    path: str
    above: str
    below: str

    @classmethod
    def of(cls, entry: Entry, above: str, rest: str) -> "_Surroundings":
        end = re.search(r"^#.*\n", rest, re.M)
        top = above.rfind("\n#") + 1
        return cls(entry.path, above[top:], rest[: end.end()] if end else rest)

    def reading(self, between: str, without: str = "") -> list[tuple[str, tuple[str, ...], str]]:
        page = Page(self.above + between + self.below, self.path)
        found = (block for block in outline(page, tables=True) if block.role != "scaffolding")
        read = ((page.raw(b.start, b.end), b.governors, b.role) for b in found)
        return [each for each in read if each[0] != without]


# How it is spelled.


def required(text: str) -> str:
    return tidy(base.written(text))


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
    if not (lead.date or marker(lines) or lines.startswith("#")):
        above = "## Entries"  # Under another name, a paragraph alone would be its heading's text.
    if lines.startswith("# "):  # Straight below a title, it would read as a comment.
        above = ""
    page = Page(f"{above}\n{lines}")
    found, end = blocks(page), page.trimmed(1, len(page.lines))
    if page.problems or [(b.start, b.end) for b in found] != [(1, end)]:
        return False
    if not all(hunk.fenced for hunk in find_hunks(page.lines)):
        return False
    read = dissect(page, found[0], rule)
    return (read.text, read.lead.id) == (text, lead.id)


def reworded(old: EntryParts, text: str, word: str, rule: IsDetail) -> str:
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
