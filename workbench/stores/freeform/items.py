"""The entries between two headings: bullets, paragraphs and tables, each with its lead-in."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from workbench.stores.freeform.governing import label_of
from workbench.stores.freeform.labels import (
    CLAIM,
    CREATED,
    DETAILS,
    FILING,
    OPENINGS,
    entry_label,
    split_lead,
)
from workbench.stores.freeform.scaffolding import (
    CAPTION,
    introduces_file,
    is_about_itself,
    is_aside,
    is_stand_in,
    names_itself,
    points_elsewhere,
)
from workbench.stores.freeform.table import is_log, is_table, rows_of, tables
from workbench.text.gist import names_a_remedy
from workbench.text.markdown import Bullet, Page, is_placeholder, label, plain
from workbench.text.negation import reservations
from workbench.text.sentences import sentences

# "introduction" is prose below the file's title or a topic's caption, "guidance" a section on how
# to write entries, and "scaffolding" a placeholder, a link to elsewhere or a lead-in.
Role = Literal["entry", "table", "introduction", "guidance", "scaffolding"]

_PARTS = CLAIM | DETAILS | OPENINGS
_BOLD_SENTENCE = re.compile(r"\*\*[^*:：]{8,}[.!。]\*\* ")
_ALL_BOLD = re.compile(r"\W{0,4}(\*\*|__)[^*\n]*[^*\n.!。]\1\W{0,4}")
_COLON = re.compile(r"[:：][*_]*\s*$")
_STOPPED = re.compile(r"[.!?:。！？：][*_`)\"]*\s*$")
_EXAMPLE = re.compile(
    r"\W{0,3}(?:(?:for )?examples?(?: entr\w+)?|e\.g\.|示例|例如)\**[:：)\],]", re.I
)
_POINTS_DOWN = re.compile(r"\b(?:following|below|these)\b|以下|下列|如下", re.I)
# A longer paragraph is an entry, of which its list is a part.
_LEAD_IN_LENGTH = 240
_LEAD_IN_WORDS = 6
_CAPTION_LENGTH = 100
_STEP_LENGTH = 80
# Markdown has no lettered lists, but people write them.
_LETTERED = re.compile(r"[*(]{0,2}(?:[a-zA-Z]|[ivx]{2,4}|\d{1,3})[.)]\**\s")


class Block(NamedTuple):
    start: int
    end: int
    # 0 for anything but a heading.
    level: int
    # What stands before the lead on the first line: "- ", "## ", or "" for a paragraph.
    marker: str
    # The headings that it is under, outermost first.
    sections: tuple[str, ...] = ()
    # Those of them that bear on its meaning, then its list's lead-in, in plain words.
    governors: tuple[str, ...] = ()
    role: Role = "entry"
    # Release 0.1.0 gave refs to its bullets and paragraphs, and not to the whole.
    joined: bool = False
    # Release 0.1.0 gave one ref to the whole of the nearest section of this level. 0 if it didn't.
    parted: int = 0


class Stretch(NamedTuple):
    """The lines between a heading that is not an entry and the next heading."""

    start: int
    end: int
    sections: tuple[str, ...]
    governors: tuple[str, ...] = ()
    # It is above every heading, or straight below the file's title.
    is_preamble: bool = False
    # An agent reads all of it, so nothing in it is a template, and a paragraph stands by itself.
    is_manual: bool = False
    # As for a block.
    parted: int = 0


class Part(NamedTuple):
    shape: Literal["bullet", "paragraph", "code", "table", "break"]
    start: int
    end: int
    marker: str = ""
    # As for a block.
    joined: bool = False


def blocks_in(page: Page, stretch: Stretch) -> list[Block]:
    """Every line of `stretch` that says something is in one of these."""
    found: list[Block] = []
    parts = list(parts_of(page, stretch.start, stretch.end))
    lead_in: tuple[str, ...] = ()
    # A lead-in that is itself an item of the list.
    listed: tuple[str, ...] = ()
    # The shape of the last part, and whether the last block takes the list that is under way.
    last, takes_list = "break", False
    for at, part in enumerate(parts):
        shape, start, end, marker, joined = part
        listed = listed if shape == "bullet" else ()
        if shape == "break":
            lead_in, last, takes_list = (), shape, False
            continue
        above = found[-1] if found and last != "break" else None
        if above and (takes_list if shape == "bullet" else _continues(page, above, part, stretch)):
            found[-1] = above._replace(end=end, role="entry", joined=True)
            takes_list = shape == "bullet" or _wants_list(page, part)
            last = shape
            continue
        role: Role = "entry"
        takes_list = False
        if shape == "paragraph":
            outer = lead_in if last == "lead-in" else ()
            said = _lead_in(page, parts[at : at + 3], stretch)
            owns_list = said is not None and not stretch.is_manual and _owns_list(page, parts, at)
            said = None if owns_list else said
            if said is not None:
                lead_in, last = (*outer, *filter(None, [said])), "lead-in"
                found.append(Block(start, end, 0, "", stretch.sections, (), "scaffolding"))
                continue
            role = _role_of_paragraph(page, part, stretch, is_first=not at)
            if above and _is_legend(page, part, above):
                role = "introduction"
            lead_in = outer if owns_list else ()
            role = "entry" if owns_list else role
            takes_list = role == "entry" and (owns_list or _wants_list(page, part))
        elif stretch.is_manual and not _COLON.search(page.lines[start] * (end == start + 1)):
            role = "entry"
        elif shape == "table":
            table = next(tables(page, start, end))
            role = "table" if is_log(table) else "entry"
            role = role if any(rows_of(page, table)) else "scaffolding"
        elif shape == "code":
            # With no topic above it, it shows how entries are written.
            role = "entry" if stretch.governors or lead_in else "guidance"
        elif is_stand_in(page, Bullet(start, end, marker)):
            role, name = "scaffolding", page.lines[start][len(marker) :]
            # An empty label in a list is mostly a blank in a form, but not one such as "Never:".
            if end == start + 1 and _COLON.search(name):
                listed = (label_of(name),) if listed or reservations(name) else ()
            role = "entry" if stretch.is_manual and not listed else role
        if role == "entry" and _is_a_sample(page, part, stretch, lead_in, found):
            role = "guidance"
        governors = stretch.governors + lead_in + tuple(filter(None, listed))
        is_whole = joined or (shape == "table" and role == "entry")
        found.append(Block(start, end, 0, marker, stretch.sections, governors, role, is_whole))
        last = shape
    return [block._replace(parted=stretch.parted) for block in found] if stretch.parted else found


def _is_a_sample(
    page: Page, part: Part, stretch: Stretch, lead_in: tuple[str, ...], above: list[Block]
) -> bool:
    """Whether a bullet is called an example, with no topic or entry above it to be one of."""
    if stretch.governors or stretch.is_manual or not part.marker:
        return False
    said = f"{lead_in[0]}:" if lead_in else page.lines[part.start][len(part.marker) :]
    return bool(_EXAMPLE.match(said)) and all(block.role != "entry" for block in above[-3:])


def _owns_list(page: Page, parts: list[Part], at: int) -> bool:
    """Whether a lead-in and its list are one entry: an item or a note, or a procedure."""
    items = list(takewhile(lambda part: part.shape == "bullet", islice(parts, at + 1, None)))
    line = page.lines[parts[at].start]
    if not items or any(is_stand_in(page, Bullet(*item[1:4])) for item in items):
        return False
    if _LETTERED.match(line) and items[0].marker[0].isspace():
        return True
    if is_titled_note(page, parts[at], items):
        return True
    said = label_of(page.raw(parts[at].start, parts[at].end))
    return bool(said) and not reservations(said) and is_procedure(page, items)


def is_titled_note(page: Page, title: Part, items: list[Part]) -> bool:
    """Whether a name in bold stands over points that one source or date closes, for them all."""
    said = page.raw(title.start, title.end).strip()
    if len(items) < 2 or not _ALL_BOLD.fullmatch(said) or not label_of(said):
        return False
    labels = (entry_label(page.lines[item.start]) for item in items)
    *points, last = (found.key if found else "" for found in labels)
    return last in FILING and last not in points


def is_procedure(page: Page, items: list[Part]) -> bool:
    """Whether bullets are short numbered steps, as against numbered rules or lessons."""
    if len(items) < 2 or not all(item.marker.lstrip()[0].isdigit() for item in items):
        return False
    said = [plain(page.lines[item.start][len(item.marker) :]) for item in items]
    is_brief = sum(map(len, said)) < _STEP_LENGTH * len(said)
    return is_brief and not any(reservations(step) or is_placeholder(step) for step in said)


def _continues(page: Page, above: Block, part: Part, stretch: Stretch) -> bool:
    """Whether a paragraph, a code block or a table is a part of the block above it."""
    if above.role == "scaffolding":
        # A label with no list below it, such as "To build:", opens what does follow.
        said = page.raw(above.start, above.end)
        if not _COLON.search(said) or (stretch.is_preamble and introduces_file(said)):
            return False
        return part.shape == "code" or (not above.marker and _answers(page, part))
    if above.role != "entry":
        return False
    if part.shape == "code":
        return True
    if part.shape == "table":
        is_rows = not stretch.is_manual and is_log(next(tables(page, part.start, part.end)))
        return not (above.marker or is_rows) and _asks_for_more(page, above)
    first = page.lines[part.start]
    if is_aside(page.raw(part.start, part.end)) or opens_log_line(page, part.start):
        return False
    if found := entry_label(first):
        is_part = found.key in _PARTS and bool(found.value or not above.marker)
        is_again = found.key in OPENINGS and found.name in page.raw(above.start, above.end)
        if is_part and not is_again:
            return True
    if above.marker:
        return False
    if _asks_for_more(page, above) and _answers(page, part):
        return True
    if stretch.is_manual and _ALL_BOLD.fullmatch(page.raw(above.start, above.end).strip()):
        return not first.startswith(("**", "__"))
    stands_alone = stretch.is_preamble or stretch.is_manual or first.startswith("**")
    return _is_one_thought(page, part) and not stands_alone


def _answers(page: Page, part: Part) -> bool:
    """Whether it is a paragraph that can follow a colon, and no label or placeholder itself."""
    said = page.raw(part.start, part.end).strip()
    is_label = _COLON.search(said) or _ALL_BOLD.fullmatch(said) or is_aside(said)
    return part.shape == "paragraph" and not (is_label or opens_log_line(page, part.start))


def _is_one_thought(page: Page, part: Part) -> bool:
    """False for what may be the next list's lead-in."""
    return not _COLON.search(page.lines[part.end - 1]) and (
        bool(_STOPPED.search(page.lines[part.end - 1]))
        or len(page.raw(part.start, part.end).split()) > _LEAD_IN_WORDS
    )


def _asks_for_more(page: Page, above: Block) -> bool:
    last = page.lines[above.end - 1].strip()
    return bool(_COLON.search(last) or _ALL_BOLD.fullmatch(last))


def _wants_list(page: Page, part: Part) -> bool:
    return part.shape == "paragraph" and bool(_COLON.search(page.lines[part.end - 1]))


def _lead_in(page: Page, parts: list[Part], stretch: Stretch) -> str | None:
    """What the first of `parts` says of the list or table below it. None if it is no lead-in."""
    part, *below = parts
    said = page.raw(part.start, part.end).strip()
    is_bold = bool(_ALL_BOLD.fullmatch(said))
    if is_bold and len(below) == 2 and below[0].shape == "paragraph":
        # A bold name stands in for a heading, also above a lead-in in plain type.
        is_plain = not page.lines[below[0].start].startswith(("**", "__"))
        return label_of(said) if is_plain and _lead_in(page, below, stretch) else None
    if not below or below[0].shape not in ("bullet", "table"):
        return None
    found, has_colon = label(said), _COLON.search(said)
    if opens_log_line(page, part.start) or (found and found.value and not has_colon):
        return None
    is_name = said[0] != ">" and not _STOPPED.search(said) and len(said.split()) <= _LEAD_IN_WORDS
    if not (has_colon or is_bold or is_name or _POINTS_DOWN.search(said)) or is_aside(said):
        return None
    if stretch.is_preamble and not is_bold and introduces_file(said):
        last = ["", *sentences(plain(said), any_case=True)][-1]
        return label_of(last) if reservations(last) else "" if len(said) < 100 else None
    return label_of(said) if len(said) <= _LEAD_IN_LENGTH else None


def _is_legend(page: Page, part: Part, above: Block) -> bool:
    """Whether a paragraph such as "Types: …" explains a key of the form just above it."""
    found = label(page.lines[part.start]) if above.role == "guidance" else None
    form = page.raw(above.start, above.end).casefold() if found else ""
    return found is not None and f"\n{found.key.removesuffix('s')}:" in form and "<" in form


def _role_of_paragraph(page: Page, part: Part, stretch: Stretch, *, is_first: bool) -> Role:
    said = page.raw(part.start, part.end)
    if stretch.is_manual:
        return "entry"
    if is_aside(said) or is_stand_in(page, Bullet(part.start, part.end, "")):
        return "scaffolding"
    is_caption = is_first and len(said) < _CAPTION_LENGTH and CAPTION.fullmatch(said.strip())
    if is_caption and not reservations(said):
        return "introduction"
    if not stretch.is_preamble or (opens_log_line(page, part.start) and not is_about_itself(said)):
        return "entry"
    if points_elsewhere(said):
        return "scaffolding"
    if names_itself(said):
        return "guidance"
    is_subtitle = (
        is_first
        and not _COLON.search(said)
        and bool(stretch.sections)
        and not said.startswith("**")
    )
    return "introduction" if introduces_file(said) or (is_subtitle and len(said) < 200) else "entry"


# The parts, by their shape alone.


def parts_of(page: Page, start: int, end: int, *, as_released: bool = False) -> Iterator[Part]:
    """`as_released` gives the bullets that release 0.1.0 saw."""
    for bullet in _joined(page, page.bullets(start, end), as_released):
        if start < bullet.start:
            yield from _between_bullets(page, start, bullet.start)
        yield bullet
        start = bullet.end
    yield from _between_bullets(page, start, end)


def _between_bullets(page: Page, start: int, end: int) -> Iterator[Part]:
    roles = page.roles
    while start < end:
        stop = start + 1
        if roles[start] == "break":
            yield Part("break", start, stop)
        elif roles[start] == "code":
            while stop < end and roles[stop] == "code":
                stop += 1
            yield Part("code", start, stop)
        elif roles[start] == "text" and stop < end and is_table(page, start):
            stop = next(tables(page, start, end)).end
            yield Part("table", start, stop)
        elif roles[start] == "text":
            while stop < end and roles[stop] == "text" and not _opens_anew(page, stop):
                stop += 1
            yield Part("paragraph", start, stop)
        start = stop


def _opens_anew(page: Page, index: int) -> bool:
    """Whether a line starts a part though no blank line is above it."""
    if opens_log_line(page, index) or is_table(page, index):
        return True
    line = page.lines[index].strip()
    is_label = _ALL_BOLD.fullmatch(line) or (_COLON.search(line) and not line[0].islower())
    return bool(is_label and _STOPPED.search(page.lines[index - 1]))


def _joined(page: Page, bullets: Iterator[Bullet], known_only: bool) -> Iterator[Part]:
    """Bullets, with a run such as `- Date:`, `- Mistake:`, `- Rule:` as one.

    A label that we don't know is in the run if a known one follows it, or if a date opened it.
    """
    listed = [(b, found.key if (found := label(page.lines[b.start])) else "") for b in bullets]
    at = 0
    while at < len(listed):
        first, opening = listed[at]
        keys, last = [opening], at
        while opening in OPENINGS and (following := at + len(keys)) < len(listed):
            bullet, key = listed[following]
            is_known = key in _PARTS
            if listed[following - 1][0].end < bullet.start or not key or key in keys:
                break
            if known_only and not is_known:
                break
            keys.append(key)
            if is_known or opening in CREATED or names_a_remedy(key):
                last = following
        is_bridged = last > at and not _PARTS.issuperset(keys[: last - at + 1])
        yield Part("bullet", first.start, listed[last][0].end, first.marker, is_bridged)
        at = last + 1


def opens_log_line(page: Page, index: int) -> bool:
    """Whether a line opens with a date or a bold sentence, as an entry in prose does."""
    if page.roles[index] != "text" or page.lines[index][0].isspace():
        return False
    if _BOLD_SENTENCE.match(page.lines[index]) and not entry_label(page.lines[index]):
        return index == 0 or page.roles[index - 1] != "text"
    lead, text = split_lead(page.lines[index].strip())
    return bool(lead.date and text) and not text.endswith((":", ":**"))
