"""Write into an instruction file: which file, under which heading, and in its own style."""

import math
import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from workbench.actions.plan_builder import PlanBuilder
from workbench.actions.reader import WorkspaceReader
from workbench.clients import MANUALS, RULES_FOLDERS
from workbench.disk.folders import within
from workbench.disk.overlay import FileOverlay
from workbench.features.instructions.families import (
    activation,
    folder_of,
    is_in_claude_family,
    is_instruction_file,
    is_place_for_rules,
)
from workbench.features.instructions.layout import ManualLayout, places
from workbench.features.instructions.manual import Manual, Unit, read_manual
from workbench.features.instructions.splices import (
    Splice,
    check_sound,
    ends_of,
    fitting,
    headings_named,
    inserted,
    is_title,
)
from workbench.features.instructions.store import STORE
from workbench.model.errors import Refusal
from workbench.model.plan import Append, Rewrite
from workbench.model.source import Mount
from workbench.stores.abridgement import Excerpt, abridged
from workbench.stores.base import digest
from workbench.stores.freeform.governing import label_of
from workbench.stores.freeform.writing import next_opener, required
from workbench.stores.lessons import PROSE_FILE
from workbench.text import tokens
from workbench.text.markdown import Page, as_bullet, marker, plain
from workbench.text.negation import reservations
from workbench.text.similarity import dot, unit
from workbench.text.strings import one_line, slug
from workbench.text.structured import yaml_string

_CONDITION = re.compile(
    r"\b(?:when|if|before|after|during|while|only|until|for|on|in|ask|optional|legacy|old|bad"
    r"|anti-?patterns?|mistakes?|pitfalls?|don['’]?ts|windows|macos|linux)\b"
    # A language or a sign that these words don't cover may forbid as well.
    r"|[❌🚫⛔✗✘🛑]|(?![\0-\u024f])\w",
    re.I,
)
# Below this likeness, a heading would be a guess.
_LEAST_LIKENESS = 0.08


class Piece(NamedTuple):
    """Lines to write, with what must stand above them."""

    text: str
    # The lines of each of its entries.
    raws: Sequence[str]
    # Names, outermost first.
    headings: tuple[str, ...] = ()
    # Lines, and what each entry is governed by below the headings.
    lead_ins: str = ""
    governors: frozenset[tuple[str, ...]] = frozenset({()})


def binds(heading: str) -> bool:
    """Whether a heading may forbid or limit what is below it, and not only name its topic."""
    said = label_of(heading)
    return bool(reservations(said) or _CONDITION.search(said))


# The file.


def file_for(builder: PlanBuilder, target: str, globs: Sequence[str], name: str, like: str) -> str:
    """The path that `target` means. `like` is the file that the text comes from, if any.

    A folder means its nested file, or a new `name` where it holds rules or documents.
    """
    paths, stem = builder.reader.paths, file_stem(name)
    file = paths.absolute(os.path.expanduser(target or _rules_folder(builder, like) + "/"))
    if not target or target.endswith("/") or os.path.isdir(file):
        folder, own = paths.shown(file) + "/", posixpath.basename(like)
        if is_place_for_rules(folder):
            endings = (end for rules, end in RULES_FOLDERS.items() if _top(rules) + "/" in folder)
            file += f"/{stem}{next(endings, '.md')}"
        elif folder.split("/")[0] in ("docs", "doc", "notes"):
            file += f"/{stem}.md"
        else:
            file += f"/{own if own in MANUALS else MANUALS[0]}"
    if not PROSE_FILE.search(file):
        remedy = "Name a Markdown file, a folder, skill, learning or fact"
        raise Refusal(f"'{one_line(target, 80)}' can't hold instructions", remedy)
    resolved = os.path.realpath(file)
    if any(within(resolved, own) for own in paths.folders) and not within(resolved, paths.root):
        raise Refusal(f"{resolved} is the workbench's own file", "Name another target")
    builder.reach(resolved)
    path = paths.shown(resolved)
    if globs and not is_place_for_rules(path):
        remedy = "Name a file in .claude/rules/, .cursor/rules/ or .github/instructions/, or none"
        raise Refusal(f"No agent limits {path} to paths", remedy)
    return path


def file_stem(name: str) -> str:
    words = re.findall("[a-z0-9]+", slug(plain(name), 200))
    return "-".join(words[:5])[:50].strip("-") or f"notes-{digest(name)[:6]}"


def _rules_folder(builder: PlanBuilder, like: str) -> str:
    """That of the client whose file the text comes from, else the first that is in use."""
    # `.clinerules` may as well be a file.
    folders = sorted(folder for folder in RULES_FOLDERS if "/" in folder)
    own = (folder for folder in folders if like.startswith(_top(folder)))
    used = () if is_in_claude_family(like) else filter(builder.overlay.exists, folders)
    return next(own, None) or next(iter(used), folders[0])


def _top(folder: str) -> str:
    return folder.partition("/")[0]


def start_file(builder: PlanBuilder, path: str, globs: Sequence[str], about: str) -> None:
    """Give a new rule or skill its frontmatter, or check that an old one has the scope `globs`."""
    if not globs and builder.overlay.open(path).part(0, 1).strip():
        return
    text = _excerpt(builder, path).layout.document.text or builder.overlay.read(path)
    if text is not None and text.strip():
        if globs and set(scope := activation(path, text).scope) != set(_rooted(path, globs)):
            cause = f"{path} already applies {'to ' + ', '.join(scope) if scope else 'everywhere'}"
            raise Refusal(cause, "Name a new file, or leave out the paths")
    elif keys := _frontmatter(path, [one_line(glob) for glob in globs], one_line(about, 900)):
        header = f"---\n{keys}---\n"
        builder.write(Rewrite(path, None, header) if text is None else Rewrite(path, text, header))


def _rooted(path: str, globs: Sequence[str]) -> list[str]:
    return [(folder_of(path) or "") + glob for glob in globs]


def _frontmatter(path: str, globs: Sequence[str], about: str) -> str:
    joined = ",".join(globs)
    if path.endswith("/SKILL.md"):
        return f"name: {path.split('/')[-2]}\ndescription: {yaml_string(about)}\n"
    if path.endswith(".mdc"):
        return f"globs: {joined}\nalwaysApply: false\n" if globs else "alwaysApply: true\n"
    if path.endswith(".instructions.md"):
        return f"applyTo: {yaml_string(joined or '**')}\n"
    if ".windsurf/rules/" in path:
        return f"trigger: glob\nglobs: {joined}\n" if globs else "trigger: always_on\n"
    listed = "".join(f"  - {yaml_string(glob)}\n" for glob in globs)
    if ".kiro/steering/" in path:
        return listed and f"inclusion: fileMatch\nfileMatchPattern:\n{listed}"
    return listed and f"paths:\n{listed}"


# The place in it.


def _excerpt(
    builder: PlanBuilder, path: str, headings: Sequence[str] = ()
) -> Excerpt[ManualLayout]:
    return abridged(builder.files(Mount()), path, ManualLayout, lambda i: places(i, headings))


def put(builder: PlanBuilder, path: str, piece: Piece) -> None:
    """Under as many of its headings as the file has, and below new ones for the rest."""
    seen = _excerpt(builder, path, piece.headings)
    manual = seen.layout.manual
    check_sound(manual)
    if manual.units and all(each.generator for each in manual.units) and not _is_walled(manual):
        cause = f"{path} is written by {manual.units[0].generator}, which would overwrite this"
        raise Refusal(cause, "Choose another file")
    under, missing = None, piece.headings
    for count in range(len(piece.headings), 0, -1):
        if found := headings_named(manual, " > ".join(piece.headings[:count])):
            under, missing = found[0], piece.headings[count:]
            break
    level = manual.headings[under.start].level + 1 if under else _top_level(manual, piece)
    above = "".join(f"{'#' * min(level + at, 6)} {name}\n\n" for at, name in enumerate(missing))
    text = _from_level(piece.text, level + len(missing))
    if above or Page(text).roles[0] == "heading":
        whole = manual.headings[under.start] if under else None
        last = (u.end for u in manual.units if whole and u.role != "wall" and u.start < whole.end)
        end = max(last, default=len(manual.page.lines))
        splice: Splice | None = next(inserted(manual, end, above + piece.lead_ins + text))
    else:
        title = next((each for each in manual.units if is_title(manual, each)), None)
        splice = _among_entries(manual, under or title, piece)
    if splice is None:
        cause = f"Here it would change how the entries of {path} read"
        raise Refusal(cause, "Choose another section")
    builder.write(
        seen.in_file(splice.edit(manual)) if manual.page.lines else Append(path, splice.text)
    )


def _is_walled(manual: Manual) -> bool:
    return any(each.role == "wall" for each in manual.units)


def _among_entries(manual: Manual, heading: Unit | None, piece: Piece) -> Splice | None:
    """At the end of a list that has the right lead-in, or else set apart from the others."""
    ends, base = ends_of(manual, heading), heading.governors if heading else ()
    wanted = {base + own for own in piece.governors}

    def choices() -> Iterator[Splice]:
        listed = {each.end for each in manual.entries if marker(manual.raw(each))}
        for end in sorted(ends, key=lambda end: not (marker(piece.text) and end in listed)):
            yield next(inserted(manual, end, piece.text))
        yield from inserted(manual, ends[0], piece.lead_ins + piece.text)

    def fits(new: Unit) -> bool:
        return new.governors in wanted

    # In a procedure, or in a file that is one entry, it can only join what is there.
    is_one = len(manual.units) == len(manual.entries) == 1 and bool(manual.headings)
    plainly = next(inserted(manual, len(manual.page.lines), piece.lead_ins + piece.text))
    if is_one:
        return plainly
    # Below a lead-in of its own it is governed as it was, however the label is then spelled.
    led_in = inserted(manual, ends[0], piece.lead_ins + piece.text) if piece.lead_ins else ()
    return fitting(manual, choices(), piece.raws, fits) or fitting(manual, led_in, piece.raws, bool)


def _top_level(manual: Manual, piece: Piece) -> int:
    """The level at which a new section stands under no other."""
    own = [h.level for start, h in manual.headings.items() if not _names_the_file(manual, start)]
    first = Page(piece.text).headings()[:1]
    is_fresh = not (manual.headings or piece.headings) and first and first[0].start == 0
    return first[0].level if is_fresh else min(own, default=2)


def _names_the_file(manual: Manual, start: int) -> bool:
    return start in manual.at and is_title(manual, manual.at[start])


def _from_level(text: str, level: int) -> str:
    """`text` with its headings moved up or down together, so that the highest has `level`."""
    page = Page(text)
    lines, headings = list(page.lines), page.headings()
    shift = level - min((heading.level for heading in headings), default=level)
    for heading in headings if shift else ():
        marks = "#" * min(heading.level + shift, 6)
        lines[heading.start] = marks + lines[heading.start].lstrip(" ").lstrip("#")
    return "".join(lines)


# A new instruction.


def plan_instruction(
    builder: PlanBuilder, text: str, target: str, section: str, globs: Sequence[str]
) -> str:
    """Add `text` as a bullet in the style of its neighbours, and give the file's path."""
    text = required(text)
    path = file_for(builder, target, globs, section or (globs[0] if globs else text), "")
    start_file(builder, path, globs, text)
    manual = _excerpt(builder, path, [section] * bool(section)).layout.manual
    heading = next(iter(headings_named(manual, section)), None) if section else None
    near = [each for each in manual.entries if heading and heading.start in each.frames[-1:]]
    openers = [marker(manual.raw(each)) for each in near or manual.entries]
    last = next(filter(None, reversed(openers)), "- ").lstrip()
    opener = "- " if last[0].isdigit() and not near else next_opener(last)
    for lines in dict.fromkeys(as_bullet(text, each) for each in (opener, "- ")):
        try:
            put(builder, path, Piece(lines, [lines], heading_path(manual, section)))
            break
        except Refusal:
            if lines.startswith("- "):
                raise
    if heading and (forbids := [name for name in heading.governors if reservations(name)]):
        builder.warnings.append(f"Under '{forbids[-1]}' it may read as its opposite")
    if is_instruction_file(path):
        builder.refs.append(STORE.ref(path, None, text))
    return path


def heading_path(manual: Manual, section: str) -> tuple[str, ...]:
    """The names that `section` stands for, as in "Testing > Unit" or "## Testing"."""
    section = one_line(section).lstrip("# ") if section.startswith("#") else one_line(section)
    if found := headings_named(manual, section) if section else []:
        return found[0].sections
    return tuple(filter(None, re.split(r" [>›] ", section)))


def sections_for(reader: WorkspaceReader, path: str, text: str) -> tuple[str, list[str]]:
    """The heading of a file that suits `text` best, or "" if none does; and all its headings."""
    try:
        manual = read_manual(FileOverlay(reader.paths).read(path) or "", path)
    except Refusal:
        return "", []
    suggest, names = _suggester(manual)
    return suggest(text), list(names)


@lru_cache(maxsize=1)
def _suggester(manual: Manual) -> tuple[Callable[[str], str], Sequence[str]]:
    """A batch asks about one text after another, so the file's sections are weighed once."""
    headings = [each for each in manual.units if each.role == "heading" and not each.generator]
    terms = {each.start: Counter([*tokens.terms(each.sections[-1])] * 3) for each in headings}
    listed = Counter[int]()
    for entry in manual.entries:
        if own := [start for start in entry.frames if start in terms]:
            terms[own[-1]].update(tokens.terms(manual.raw(entry)))
            listed[own[-1]] += bool(marker(manual.raw(entry)))
    spread = Counter(term for counts in terms.values() for term in counts)

    def weights(counts: Counter[str]) -> dict[str, float]:
        rarity = {t: math.log((2 + len(terms)) / (1 + spread[t])) for t in counts}
        return unit({t: (1 + math.log(count)) * rarity[t] for t, count in counts.items()})

    # A lesson says what to do, which under "Never" it would no longer. It belongs in a list.
    fit = (h for h in headings if h.start in listed and not any(map(reservations, h.governors)))
    weighed = {each: weights(terms[each.start]) for each in fit}
    names = {each: _shortest_name(manual, each) for each in headings}

    def suggest(text: str) -> str:
        wanted = weights(Counter(tokens.terms(text)))
        scores = {
            h: dot(wanted, own) * (1 if listed[h.start] else 0.5) for h, own in weighed.items()
        }
        best = max(scores, key=scores.__getitem__, default=None)
        return names[best] if best and scores[best] >= _LEAST_LIKENESS else ""

    return suggest, list(dict.fromkeys(names.values()))


def _shortest_name(manual: Manual, heading: Unit) -> str:
    names = [plain(name) for name in heading.sections]
    paths = (" > ".join(names[-count:]) for count in range(1, len(names) + 1))
    return next(
        (path for path in paths if headings_named(manual, path)[:1] == [heading]), names[-1]
    )
