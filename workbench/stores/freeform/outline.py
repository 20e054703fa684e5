"""One reading of Markdown: which headings, bullets, paragraphs and tables of a page are entries.

`outline` gives every block with its role, its headings and what governs it, and `blocks` gives the
entries alone. Each heading is judged by its own section, so that a change to one entry never
changes how another is read.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from workbench.stores.freeform.governing import label_of, title_label
from workbench.stores.freeform.grouping import (
    appended_list,
    holds_titled_notes,
    is_one_lesson,
    lists_lessons,
    reads_as_sentence,
)
from workbench.stores.freeform.items import Block, Stretch, blocks_in, opens_log_line
from workbench.stores.freeform.labels import (
    CLAIM,
    CONFIRMED,
    CREATED,
    DATE,
    DETAILS,
    EVIDENCE,
    FAILED,
    FILING,
    OPENINGS,
    entry_label,
    split_lead,
)
from workbench.stores.freeform.scaffolding import (
    CAPTION,
    NAME_LENGTH,
    footer_of,
    heading_name,
    is_aside,
    is_guidance,
)
from workbench.stores.freeform.table import is_table, rows_of, tables
from workbench.text.gist import names_a_remedy
from workbench.text.markdown import Bullet, Heading, Page, is_placeholder, marker, plain

_DATED_TITLE = re.compile(rf"{DATE}\s+[^\s(（]")
_GROUP = re.compile(
    r"(?:(?:active|open|current|confirmed|auto-applied|demoted|promoted|graduated|retired|archived"
    r"|discarded|rejected|refuted|under investigation|hypotheses|rules|facts|anti-?patterns"
    r"|lessons|learned|learnings|entries|knowledge|条目) ?)+(?:\(.*\))?",
    re.I,
)
_FILES_NAME = re.compile(r"lessons learn(?:ed|t)\b", re.I)
_LOG = re.compile(r"entries|lessons(?: \(.*\))?", re.I)
_PART_WORDS = 3
# Counters are left out, so that confirming an entry never changes how it is read.
_TELLING = (CLAIM | DETAILS) - CONFIRMED - FAILED - EVIDENCE - {"last tested"}
_STORY = (OPENINGS | _TELLING) - FILING - {"status"}


def section_of(piece: Block | Stretch) -> str:
    return piece.sections[-1] if piece.sections else ""


def is_under(piece: Block | Stretch, heading: str) -> bool:
    """`heading` may be as written, or in plain words."""
    return section_of(piece) == heading or plain(section_of(piece)) == heading


def outline(page: Page, *, tables: bool = False) -> Iterator[Block]:
    """Every line that says something, but for headings, is in one of these.

    With `tables`, a heading over a table is a topic, so that the rows can be entries.
    """
    for piece in pieces(page, tables=tables):
        if isinstance(piece, Block):
            yield piece
        else:
            yield from blocks_in(page, piece)


def blocks(page: Page, *, tables: bool = False) -> list[Block]:
    """The entries. A table is one, unless it is left to be read as `tables` of rows."""
    roles = ("entry",) if tables else ("entry", "table")
    return [block for block in outline(page, tables=tables) if block.role in roles]


# Choosing a place for an entry asks about one page many times.
_PIECES: WeakKeyDictionary[Page, dict[bool, Sequence[Block | Stretch]]] = WeakKeyDictionary()


def pieces(page: Page, *, tables: bool = False) -> Sequence[Block | Stretch]:
    """The page cut into whole sections and the stretches that may hold other entries."""
    if tables not in (known := _PIECES.setdefault(page, {})):
        known[tables] = list(_pieces(page, tables))
    return known[tables]


def _pieces(page: Page, tables: bool) -> Iterator[Block | Stretch]:
    headings, footer = page.headings(), footer_of(page)
    starts = [heading.start for heading in headings] + [footer]
    if footer < len(page.lines):
        headings = [heading._replace(end=min(heading.end, footer)) for heading in headings]
    # Lists above a section such as "Entries" are instructions, if a sentence introduces them.
    has_log = any(heading.level == 2 and _LOG.fullmatch(heading.text) for heading in headings)
    yield Stretch(0, starts[0], (), is_preamble=True)
    above: list[tuple[int, Stretch]] = []
    taken = 0
    for position, heading in enumerate(headings):
        if heading.start < taken:
            continue
        body_end = starts[position + 1]
        if is_comment(page, heading):
            yield above[-1][1]._replace(start=heading.start + 1, end=body_end)
            continue
        while above and above[-1][0] >= heading.level:
            above.pop()
        outer = above[-1][1] if above else Stretch(0, 0, ())
        sections, governors = outer.sections, outer.governors
        child = headings[position + 1] if body_end < heading.end else None
        whole = Block(
            heading.start, 0, heading.level, "#" * heading.level + " ", sections, governors
        )._replace(parted=outer.parted)
        inside = headings[position + 1 : bisect_left(starts, heading.end)]
        if heading.level > 1 and is_guidance(page, heading, body_end):
            # Real entries are sometimes written straight below the template, a level deeper.
            taken = next((h.start for h in inside if _is_real(h)), heading.end)
            yield whole._replace(end=taken, role="guidance")
            continue
        is_title = position == 0 and heading.level == 1
        instructs = is_title and has_log and _introduces_list(page, heading, body_end)
        is_entry = not instructs and _is_entry(page, heading, body_end, child, tables)
        if is_entry and not child and _waits_for_entries(page, heading):
            yield whole._replace(end=body_end, role="guidance")
            continue
        parted = heading.level * (
            is_entry
            and (
                lists_lessons(page, heading)
                or _has_titled_lessons(page, heading, inside)
                or holds_titled_notes(page, heading)
            )
        )
        if is_entry and not (parted or child) and (cut := appended_list(page, heading)):
            yield whole._replace(end=page.trimmed(heading.start, cut), parted=heading.level)
            yield Stretch(cut, body_end, sections, governors, parted=heading.level)
            continue
        if not parted and (
            is_entry
            or (_has_story_and_remedy(heading, inside) if child else _is_written_up(page, heading))
        ):
            taken = heading.end
            yield whole._replace(
                end=page.trimmed(heading.start, heading.end),
                joined=not is_entry or taken == footer < len(page.lines),
            )
            continue
        name = heading.text[:NAME_LENGTH]
        if is_title:
            has_peers = any(h.level == 1 and label_of(h.text) for h in headings[1:])
            said = title_label(name, page.path, is_section=has_peers or not child)
        else:
            # In a file with no title, the first heading may serve as one.
            said = "" if position == 0 and _FILES_NAME.match(name) else label_of(name)
        governors += (said,) if said else ()
        stretch = Stretch(heading.start + 1, body_end, (*sections, name), governors, is_title)
        stretch = stretch._replace(parted=parted or outer.parted)
        above.append((heading.level, stretch))
        yield whole._replace(end=body_end, role="guidance") if instructs else stretch
    if footer < len(page.lines):
        yield Block(footer, len(page.lines), 0, "", role="scaffolding")


def is_comment(page: Page, heading: Heading) -> bool:
    """Whether it is one of the `#` lines that some files have straight below their title."""
    first = heading.start
    while first and page.roles[first - 1] == "heading" and page.lines[first - 1].startswith("# "):
        first -= 1
    is_below_title = first < heading.start and "heading" not in page.roles[:first]
    return heading.level == 1 and is_below_title and reads_as_sentence(heading.text)


def _has_titled_lessons(page: Page, heading: Heading, inner: list[Heading]) -> bool:
    """Whether its subheadings are lessons: each with a remedy of its own among its labels, or
    "Problem: …" and the like with no "Fix: …" to answer them."""
    if not inner or (lead := split_lead(heading.text)[0]).id or lead.word:
        return False
    if not any(map(names_a_part, inner)):
        return bool(lead.date) and all(_has_a_remedy(page, each) for each in inner)
    names = {h: heading_name(h).casefold().partition(": ") for h in inner}
    parts = {name for h, (name, _, _) in names.items() if names_a_part(h)}
    return len(parts) == 1 and parts <= OPENINGS and all(title for _, _, title in names.values())


def _has_a_remedy(page: Page, heading: Heading) -> bool:
    lines = (page.lines[i] for i in range(heading.start + 1, heading.end) if not page.hidden(i))
    return any(found and names_a_remedy(found.name) for found in map(entry_label, lines))


def _is_real(heading: Heading) -> bool:
    lead = split_lead(heading.text)[0]
    return bool(lead.id or lead.date)


def _waits_for_entries(page: Page, heading: Heading) -> bool:
    """Whether a topic says what belongs under it, and then has a placeholder in italics."""
    last = page.lines[page.trimmed(heading.start, heading.end) - 1].strip()
    if (
        not (CAPTION.fullmatch(last) and is_placeholder(last))
        or split_lead(heading.text)[0].written
    ):
        return False
    return "bullet" not in page.roles[heading.start : heading.end]


def _introduces_list(page: Page, title: Heading, end: int) -> bool:
    lines = (page.lines[i] for i in range(title.start, end) if page.roles[i] == "text")
    return title.level == 1 and any(line.rstrip().endswith(":") for line in lines)


def _is_entry(page: Page, heading: Heading, end: int, child: Heading | None, tables: bool) -> bool:
    lead, text = split_lead(heading.text)
    if lead.id or (lead.word and text and heading.level > 1):
        return True
    if (heading.level == 1 and (child or not (lead.date and text))) or names_a_group(heading):
        return False
    bullets = list(page.bullets(heading.start + 1, end))
    leads = (split_lead(page.lines[b.start][len(b.marker) :])[0] for b in bullets)
    if any(found.id for found in leads) or (child and _is_real(child)):
        return False
    inside = {index for bullet in bullets for index in range(bullet.start, bullet.end)}
    prose = [
        index
        for index in range(heading.start + 1, end)
        if index not in inside and page.roles[index] in ("text", "code")
    ]
    is_topic = not (lead.date or prose or reads_as_sentence(text))
    if is_topic and len(bullets) == 1 and _stands_alone(page.lines[bullets[0].start]):
        return False
    if _has_details(page, bullets, prose):
        return True
    dated_title = bool(text if lead.date else _DATED_TITLE.match(text))
    if child:
        return names_a_part(child) or (dated_title and _has_plain_parts(page, child, heading.end))
    if any(is_table(page, i) and (tables or _is_empty_table(page, i, end)) for i in prose):
        return False
    if bullets:
        has_code = any(map(page.hidden, prose))
        return dated_title or has_code or (bool(prose) and reads_as_sentence(text))
    logged = (i for i in prose if i == prose[0] or " | " in page.lines[i])
    if any(opens_log_line(page, i) for i in logged) and not (
        dated_title or reads_as_sentence(text)
    ):
        return False
    said = page.text(prose)
    if CAPTION.fullmatch(said) and not (lead.date or reads_as_sentence(text)):
        return False
    is_empty = is_placeholder(said) or (is_aside(said) and not reads_as_sentence(text))
    return bool(prose) and not is_empty and not said.endswith((":", "：", ":**"))


def names_a_group(heading: Heading) -> bool:
    return bool(_GROUP.fullmatch(heading_name(heading)))


def _is_empty_table(page: Page, start: int, end: int) -> bool:
    return not any(rows_of(page, next(tables(page, start, end))))


def _is_written_up(page: Page, heading: Heading) -> bool:
    """Whether a section is one lesson, though nothing in it has a name that we know."""
    body = [i for i in range(heading.start + 1, heading.end) if page.roles[i] != "blank"]
    if not body or not (name := label_of(heading.text[:NAME_LENGTH])):
        return False
    if heading.level == 1:  # Mostly the file's title, but some files give each lesson one.
        labels = (entry_label(page.lines[i]) for i in body if page.roles[i] == "text")
        is_titled = _DATED_TITLE.match(heading.text) or reads_as_sentence(name)
        return bool(is_titled) and _are_one_form([found.key for found in labels if found])
    leads = (split_lead(page.lines[i][len(marker(page.lines[i])) :])[0] for i in body)
    written = [lead for lead in leads if lead.written]
    if len(written) > 1 or any(lead.id or lead.date for lead in written):
        return False
    if page.lines[body[0]].startswith("- None yet"):
        return False
    is_labelled = not written and _has_labelled_parts(page, body)
    return is_labelled or is_one_lesson(page, heading, name)


def _has_story_and_remedy(heading: Heading, inner: list[Heading]) -> bool:
    """Whether its subheadings are the parts of one lesson, whichever of them comes first."""
    names = [heading_name(h).casefold() for h in inner if h.level == inner[0].level]
    are_short = all(len(name.split()) <= _PART_WORDS for name in names)
    # As in "Before:" and "After:", over an example each.
    are_labels = len(names) == 2 == len(inner) and all(h.text.endswith(":") for h in inner)
    is_a_form = are_short and ((are_labels and heading.level > 2) or _are_one_form(names))
    return heading.level > 1 and is_a_form and bool(label_of(heading.text))


def _are_one_form(names: list[str]) -> bool:
    """Whether names of parts tell a story and its remedy, each once."""
    has_story = any(name in _STORY and not names_a_remedy(name) for name in names)
    return has_story and len(set(names)) == len(names) and any(map(names_a_remedy, names))


def _has_labelled_parts(page: Page, body: list[int]) -> bool:
    """Whether it opens with bold labels that each say something, whatever their names.

    After one such as "Issue", a label may say it in a list.
    """
    bold = (i for i in body if page.roles[i] == "text" and page.lines[i].startswith("**"))
    labels = {i: found for i in bold if (found := entry_label(page.lines[i]))}
    is_a_story = (first := labels.get(body[0])) and first.value and first.key in OPENINGS & _STORY
    said = {i: found.key for i, found in labels.items() if found.value or is_a_story}
    return len(set(said.values())) == len(said) > 1 and body[0] in said


def names_a_part(heading: Heading) -> bool:
    """Whether a heading, such as "Why" or "Fix", is a part of the entry above it."""
    name = heading_name(heading).casefold()
    return name in CLAIM or name.partition(":")[0] in DETAILS


def _has_plain_parts(page: Page, first: Heading, end: int) -> bool:
    """A short name, and then prose with no labels, as against lessons or topics of their own."""
    lead, text = split_lead(first.text)
    body = [i for i in range(first.start + 1, end) if page.roles[i] not in ("blank", "heading")]
    if lead.written or not body or len(text.split()) > _PART_WORDS:
        return False
    labels = (entry_label(page.lines[index]) for index in body)
    is_labelled = any(found and found.key in _TELLING for found in labels)
    return not is_labelled and page.roles[body[0]] != "bullet"


def _stands_alone(bullet: str) -> bool:
    """Whether a labelled bullet is a whole lesson, as when its neighbours have been archived."""
    found = entry_label(bullet)
    return found is not None and found.key in ("fix", "mistake", "problem", "correction")


def _has_details(page: Page, bullets: list[Bullet], prose: list[int]) -> bool:
    def keys(indexes: Iterator[int]) -> list[str]:
        return [found.key for i in indexes if (found := entry_label(page.lines[i]))]

    # A bullet that opens with "Rule:" is an entry itself; such a paragraph is part of one.
    if not (DETAILS | CLAIM).isdisjoint(keys(index for index in prose if not page.hidden(index))):
        return True
    listed = keys(bullet.start for bullet in bullets)
    if DETAILS.isdisjoint(listed) or (len(listed) > 1 and len(set(listed)) == 1):
        return False
    return len(listed) * 2 > len(bullets) or not (CONFIRMED | CREATED).isdisjoint(listed)
