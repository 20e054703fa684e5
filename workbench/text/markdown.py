"""Markdown as the stores read and write it: lines, fences, pages, escaping and plain words.

This is a line scanner of our own, and markdown-it-py only renders. Stores need what a CommonMark
parser doesn't give. An unclosed fence or comment must not hide the entries below it, conflict
markers must be seen, and a bullet pasted with no-break spaces is still a bullet. markdown-it-py
also takes several times as long over a page, which every first build would pay, and the hooks
can't afford to import it. A property test holds our fences to its reading.

Positions are indexes into a list of lines, from 0.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from workbench.model.errors import Problem
from workbench.text.strings import lines_of, one_line, visible
from workbench.text.structured import split_frontmatter

# What a line is.

# "comment" also covers frontmatter, and "break" is a horizontal rule.
Role = Literal["blank", "text", "bullet", "heading", "break", "code", "comment", "conflict"]

# Text pasted from a web page has no-break spaces (\xa0) where it meant spaces.
_MARKER = re.compile(r"[ \t\xa0]*(?:[-*+]|\d{1,9}[.)])(?:[ \t\xa0]+|$)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t\xa0]|$)")
_BREAK = re.compile(r"\s*([-*_])(?:[ \t]*+\1){2,}+\s*$")
_NAME = r"[^\W\d_][\w \xa0/'()-]{0,39}?"
_LABEL = re.compile(
    rf"(?:(\*\*|__)({_NAME})(?:[:：]\1|\1 ?[:：]|(?:: |：)(?=[^*]++\*\*\s*$))"
    rf"|({_NAME})(?: ?:(?=\s|$)|：))[ \t\xa0]*"
)
_BOLD = re.compile(r"\*\*([^*]++)\*\*")


class Label(NamedTuple):
    name: str
    value: str
    # The line up to the value, so that a new value can be written in the same style.
    prefix: str

    @property
    def key(self) -> str:
        """The name in lower case, with spaces for `_` and `-`."""
        return _key(self.name)

    def line(self, value: str) -> str:
        """This label's line with another value."""
        closer = "**" * (self.prefix.count("**") % 2)
        return f"{self.prefix.rstrip()} {value}".rstrip() + f"{closer}\n"


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").split())


def role_of(line: str) -> Role:
    first = line.lstrip()[:1]
    if not first:
        return "blank"
    if first == "#":
        return "heading" if _HEADING.match(line) else "text"
    if first.isalpha():
        return "text"
    if first in "-*_" and _BREAK.match(line):
        return "break"
    return "bullet" if _MARKER.match(line) else "text"


def indent(line: str) -> int:
    line = line.expandtabs(4) if "\t" in line else line
    return len(line) - len(line.lstrip(" \xa0"))


def marker(line: str) -> str:
    """A bullet's indent and marker, or "" for any other line."""
    found = _MARKER.match(line)
    return found[0] if found else ""


def label(line: str) -> Label | None:
    """`Name: value`, with or without a bullet, and with any part of it in bold."""
    if ":" not in line and "：" not in line:
        return None
    found = _LABEL.match(line, len(marker(line)) or len(line) - len(line.lstrip()))
    if found is None:
        return None
    return split_label((found[2] or found[3]).strip(), line, found.end())


def split_label(name: str, line: str, value_start: int) -> Label:
    prefix, value = line[:value_start], line[value_start:].strip()
    if value.endswith("**"):
        bold = _BOLD.fullmatch("**" * (prefix.count("**") % 2) + value)
        value = bold[1].strip() if bold else value
    return Label(name, value, prefix)


# Code fences.

_FENCE = re.compile(r"[ \t]*+((?:[-*+]|\d{1,9}[.)])[ \t]++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")


class Fences:
    """The code fences of some lines. Unlike CommonMark, it takes them at any indent, because it
    doesn't know how deep in a list a line is."""

    def __init__(self, lines: Sequence[str]) -> None:
        candidates = ((i, line) for i, line in enumerate(lines) if "```" in line or "~~~" in line)
        self._marks = {i: found for i, line in candidates if (found := _FENCE.match(line))}
        self._length = len(lines)
        self._ends: dict[int, int] = {}
        # For each fence character, the closers below: nearest last, and so shortest last.
        closers: dict[str, list[tuple[int, int]]] = {"`": [], "~": []}
        for index, found in reversed(self._marks.items()):
            below, width = closers[found[2][0]], len(found[2])
            if end := next((at + 1 for at, size in reversed(below) if size >= width), 0):
                self._ends[index] = end
            if not found[1] and not found[3].strip():
                while below and below[-1][1] <= width:
                    below.pop()
                below.append((index, width))

    def opens(self, index: int) -> bool:
        return index in self._marks

    def end(self, index: int) -> int:
        """Past the line that closes a fence opened at `index`, or 0."""
        return self._ends.get(index, 0)

    def blocks(self) -> Iterator[range]:
        """The lines of each block. As in CommonMark, one that is never closed runs to the end."""
        end = 0
        for start in self._marks:
            if start >= end:
                end = self.end(start) or self._length
                yield range(start, end)


def fence_of(line: str) -> str:
    """The backticks or tildes with which `line` opens a block, or ""."""
    found = _FENCE.match(line)
    return found[2] if found else ""


def split_code(text: str) -> list[str]:
    """Prose and fenced blocks by turns, prose first. Joined, they are `text` again."""
    lines = re.split(r"(?<=\n)", text)
    cuts = [at for block in Fences(lines).blocks() for at in (block.start, block.stop)]
    return ["".join(lines[start:end]) for start, end in pairwise([0, *cuts, len(lines)])]


def code_in(text: str, *languages: str) -> str | None:
    """What the first fenced block in one of these languages holds."""
    for opener, *lines in map(lines_of, split_code(text)[1::2]):
        if opener.rpartition(fence_of(opener))[2].strip() in languages:
            return "".join(lines[:-1] if Fences([opener, *lines]).end(0) else lines)
    return None


# Text written so that it stays inside its entry, and read back as it was given.

_MARKS = re.compile(r"[\\`*\[\]<>|~]|&(?=#?\w+;)|(?<!\w)_|_(?!\w)")


def literal(text: str) -> str:
    """`text` on one line that renders as itself, also in a table's cell."""
    return _MARKS.sub(r"\\\g<0>", one_line(visible(text)))


def code_span(text: str) -> str:
    return "`" + one_line(visible(text)).replace("`", "'") + "`"


# Whether to escape labels. A function also names the lines that its store alone takes for one.
Labels = bool | Callable[[str], object]

# A backslash goes before a line's first mark, or before the colon of a label.
_MARK = re.compile(r"([ \t\xa0]*+\d{0,9}+)(\\*+)[!-/:-@\[\]-`{-~]")
_COLON = re.compile(r"[^:：]*?(?<!\\)(\\*+)[:：]")
_STRUCTURE = re.compile(r"\s*+(?:#{1,6}(?:\s|$)|<!--|[<>|]{7}|[-=*_][-=*_\s]*+$)")


def tidy(text: str) -> str:
    """`text` as any Markdown store reads it back: no trailing spaces or outer blank lines."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return "\n".join(map(str.rstrip, lines)).strip()


def escape(text: str, *, labels: Labels = False, bullets: bool = False) -> str:
    """`tidy(text)` with a backslash wherever a line would open a heading, rule, comment, conflict
    or endless fence and, if asked, a label or a bullet. Closed fences stay as they are."""
    return "\n".join(_escaped(tidy(text).split("\n"), labels, bullets))


def _escaped(lines: list[str], labels: Labels, bullets: bool) -> Iterator[str]:
    fences = Fences(lines)
    for index, line, in_code in _with_code(lines, fences, bullets):
        if not in_code:
            is_label = labels and label(line) is not None
            opens = fences.opens(index) or _STRUCTURE.match(line) or (bullets and marker(line))
            opens = opens or (callable(labels) and not is_label and bool(labels(line)))
            if (mark := _MARK.match(line)) and (opens or mark[2]):
                line = f"{mark[1]}\\{line[mark.end(1) :]}"
            if (colon := _COLON.match(line)) and (is_label or colon[1]):
                line = f"{line[: colon.start(1)]}\\{line[colon.start(1) :]}"
        yield line


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    lines = text.split("\n")
    for index, line, in_code in _with_code(lines, Fences(lines), False):
        if not in_code:
            if (colon := _COLON.match(line)) and colon[1]:
                line = line[: colon.start(1)] + line[colon.start(1) + 1 :]
            if (mark := _MARK.match(line)) and mark[2]:
                line = mark[1] + line[mark.end(1) + 1 :]
            lines[index] = line
    return "\n".join(lines)


def _with_code(lines: list[str], fences: Fences, bullets: bool) -> Iterator[tuple[int, str, bool]]:
    code_ends = 0
    for index, line in enumerate(lines):
        if index >= code_ends and not (bullets and marker(line)):
            code_ends = fences.end(index)
        yield index, line, index < code_ends


def split_escaped(text: str, *, labels: Labels = False) -> list[str]:
    """The lines of `escape(text)` for when the first one follows a marker or a heading's `#`."""
    first, *rest = tidy(text).split("\n")
    return [*_escaped([first], False, False), *_escaped(rest, labels, False)]


def as_bullet(text: str, bullet: str = "- ", *, labels: bool = False) -> str:
    """Whole lines that hold `text` as one bullet."""
    first, *rest = split_escaped(text, labels=labels)
    return f"{bullet}{first}\n{hanging(rest, bullet)}"


def hanging(lines: Iterable[str], bullet: str) -> str:
    """`lines`, which have no line ends, indented to continue a bullet."""
    margin = " " * len(bullet)
    return "".join(f"{line and margin}{line}\n" for line in lines)


# A whole file: its headings, its bullets, and what is hidden or broken in it.

_CONFLICT = re.compile(r"(?:<{7}|>{7}|\|{7})(?: |$)|={7}\s*$")
# A table's row, or a dated line of a log: neither continues the bullet above it.
_OWN_LINE = re.compile(r"\||\[?\d{4}-\d\d-\d\d(?:\]|:| [|—–-] )")


class Heading(NamedTuple):
    start: int
    # Where its section ends: at the next heading of its level or above.
    end: int
    level: int
    text: str


class Bullet(NamedTuple):
    start: int
    # Past its last continuation line or sub-bullet.
    end: int
    # Indent, marker and the space after it, as written: "- ".
    marker: str


class Page:
    """A file's lines, the role of each, and what is wrong with its structure."""

    def __init__(self, text: str, path: str = "") -> None:
        self.path = path
        self.lines = lines_of(text)
        self.problems: list[Problem] = []
        frontmatter = split_frontmatter(text, titled=True).block
        self.roles: list[Role] = ["comment"] * len(lines_of(frontmatter))
        self._scan()

    def _scan(self) -> None:
        lines, roles = self.lines, self.roles
        fences = Fences(lines)
        last_closer = next((i for i in reversed(range(len(lines))) if "-->" in lines[i]), -1)
        in_conflict = False
        while (index := len(roles)) < len(lines):
            line = lines[index]
            if line == "\n":
                roles.append("blank")
            elif line.lstrip()[:1] not in "<>|=" and not fences.opens(index):
                roles.append(role_of(line))
            elif end := fences.end(index):
                roles.append("bullet" if marker(line) else "code")
                roles += ["code"] * (end - index - 1)
            elif line.lstrip().startswith("<!--") and index <= last_closer:
                end = next(i for i in range(index, len(lines)) if "-->" in lines[i])
                roles += ["comment"] * (end + 1 - index)
            elif line[0] in "<>|=" and _CONFLICT.match(line) and (in_conflict or line[0] == "<"):
                in_conflict = line[0] != ">"
                roles.append("conflict")
                if line[0] == "<":
                    self._report(index, "Git conflict markers", "Finish the merge")
            else:
                roles.append(role_of(line))
                if fences.opens(index):
                    self._report(index, "This code fence is never closed", "Close it")
                elif line.lstrip().startswith("<!--"):
                    self._report(index, "This comment is never closed", "End it with -->")

    def _report(self, index: int, cause: str, remedy: str) -> None:
        self.problems.append(Problem(self.path, index + 1, cause, remedy))

    def hidden(self, index: int) -> bool:
        """Whether a line is in a fence, a comment or the frontmatter, or is a conflict marker."""
        return self.roles[index] in ("code", "comment", "conflict")

    def headings(self) -> list[Heading]:
        return list(self._headings)

    def heading_over(self, index: int, level: int) -> Heading:
        """The nearest heading of that level, at or above a line that is known to have one."""
        at = bisect_right(self._headings, index, key=lambda heading: heading.start)
        return next(h for i in reversed(range(at)) if (h := self._headings[i]).level == level)

    @cached_property
    def _headings(self) -> list[Heading]:
        found: list[Heading] = []
        unfinished: list[int] = []
        for index in (i for i, role in enumerate(self.roles) if role == "heading"):
            line = self.lines[index].strip()
            text = line.lstrip("#")
            level = len(line) - len(text)
            while unfinished and found[unfinished[-1]].level >= level:
                above = unfinished.pop()
                found[above] = found[above]._replace(end=index)
            unfinished.append(len(found))
            closed = text.rstrip("#").endswith(" ")
            text = (text.rstrip("#") if closed else text).strip()
            found.append(Heading(index, len(self.lines), level, text))
        return found

    def bullets(self, start: int = 0, end: int | None = None) -> Iterator[Bullet]:
        """The outermost bullets in a range. Ask again from `bullet.start + 1` for its children."""
        end = len(self.lines) if end is None else end
        while start < end:
            if self.roles[start] == "bullet":
                bullet = Bullet(start, self._bullet_end(start, end), marker(self.lines[start]))
                yield bullet
                start = bullet.end
            else:
                start += 1

    def _bullet_end(self, start: int, limit: int) -> int:
        depth = indent(self.lines[start]) + 1
        end = start + 1
        for index in range(end, limit):
            role, line = self.roles[index], self.lines[index]
            if role in ("blank", "conflict"):
                continue
            wrapped = role == "text" and not _OWN_LINE.match(line)
            same_block = role == "code" and (self.roles[index - 1] == role or index == start + 1)
            if role == "heading" or not (
                indent(line) > depth or (index == end and (wrapped or same_block))
            ):
                break
            end = index + 1
        return end

    def trimmed(self, start: int, end: int) -> int:
        """`end`, moved up over the blank lines, rules and comments that close a section."""
        while end > start + 1 and self.roles[end - 1] in ("blank", "break", "comment", "conflict"):
            end -= 1
        return end

    def raw(self, start: int, end: int) -> str:
        return "".join(self.lines[start:end])

    def text(self, indexes: Iterable[int], first: str = "") -> str:
        """What these lines say after `first`: `escape` undone, less markers and trailing spaces."""
        return unescape(tidy("".join([first, "\n", *(self.lines[i] for i in self._said(indexes))])))

    def bullet_text(
        self, bullet: Bullet, rest: Iterable[int] | None = None, first: str | None = None
    ) -> str:
        """A bullet's text, as `as_bullet` was given it, or that of `first` and the lines `rest`."""
        width = len(bullet.marker)
        first = self.lines[bullet.start][width:-1] if first is None else first
        rest = range(bullet.start + 1, bullet.end) if rest is None else rest
        lines = [_dedented(self.lines[i], width) for i in self._said(rest)]
        return unescape(tidy("".join([first, "\n", *lines])))

    def said_by(self, found: Label, start: int, end: int) -> str:
        """A label's value and the lines below it, on one line. A list's items get commas."""
        said = [found.value]
        for line in (self.lines[index] for index in self._said(range(start, end))):
            bullet = marker(line)
            said += [", " if bullet else " ", line[len(bullet) :].strip()]
        return one_line("".join(said)).removeprefix(", ")

    def _said(self, indexes: Iterable[int]) -> Iterator[int]:
        return (index for index in indexes if self.roles[index] != "conflict")


def _dedented(line: str, width: int) -> str:
    return line[1:] if line[0] == "\t" else line[:width].lstrip(" \xa0") + line[width:]


# Plain words: titles, tags, and text that says nothing yet.

TITLE_LENGTH = 120

_MARKED = re.compile(r"[\n`\[\\<*_#]|^[-+\d\s]")
# In a table of names and values, whose header says nothing.
_NAMED_ROW = re.compile(r"\| *(\*\*[^|*]+\*\*) *\|([^|]+)\|\s*")
_INLINE = re.compile(
    r"(?<!`)`++([^`]++)`++|!?\[([^\[\]]*)\]\([^()]*\)|\\([^\w\s])|<!--[^<>]*-->"
    # The stars of a glob, as in `src/**/*.py`, are words.
    r"|(/\*\*/|\*\*/(?=\*\.))|\*\*"
    r"|(?<![\w/])(?!\*\.\w)[*_]([^\s*_](?:[^*_]*[^\s*_])?)[*_](?!\w)"
)
_PLACEHOLDER = re.compile(
    r"(?:none|empty|n/?a|tbd|todo|placeholder|geen|(?:暂|尚)?无|暂无.{0,12}"
    r"|(?:no|none|nothing)(?: [\w-]+){0,4} (?:yet|so far)(?:[.,;:—–-] ?.*| [—–(-].*)?"
    r"|no (?:\w+ )?(?:rules|facts|hypotheses|entries|lessons|anti-?patterns)(?: \w+ed)?"
    r"|(?:nog geen|to be (?:added|filled|populated)|add [\w -]{1,40} here)\b.*|<[^<>]*>|)",
    re.I,
)
# A template's prompt: `_(Filled in after each correction)_`.
_PROMPT = re.compile(r"([*_])\([^()]*\)\1")


def plain(text: str) -> str:
    """One line of Markdown without its emphasis, backticks and link targets."""
    return one_line(_INLINE.sub(_words, text))


def _words(found: re.Match[str]) -> str:
    return found[1] or found[3] or found[4] or (found[2] or found[5] or "").replace("`", "")


def title_of(text: str, limit: int = TITLE_LENGTH) -> str:
    """A plain line for `text`: its first paragraph, cut to `limit`."""
    if not _MARKED.search(text, 0, limit * 8):
        return one_line(text[: limit * 8], limit)
    first, *rest = text.strip()[: limit * 8].split("\n")
    if role_of(first) == "heading":
        first, rest = first.lstrip("#"), []
    if len(rest) > 1 and (pair := _NAMED_ROW.fullmatch(rest[1])) and first.startswith("|"):
        return one_line(plain(f"{pair[1]}: {pair[2]}"), limit)
    if rest and (fence_of(first) or first.startswith("|")):  # Its first line is only a frame.
        said = (
            rest[0]
            if fence_of(first)
            else ", ".join(filter(None, map(str.strip, first.split("|"))))
        )
        return one_line(plain(said) or text[: limit * 8], limit)
    paragraph = [first[len(marker(first)) :]]
    for line in rest:
        if role_of(line) != "text" or (label(line) and not line[0].islower()) or fence_of(line):
            break
        paragraph.append(line)
    if len(paragraph) == 1 and rest and marker(rest[0]) and plain(first).endswith((":", "：")):
        paragraph.append(rest[0][len(marker(rest[0])) :])  # A label alone says too little.
    return one_line(plain(" ".join(paragraph)) or text[: limit * 8], limit)


def first_paragraph(text: str) -> str:
    """The first lines between blank ones that don't open as a heading, a table or code."""
    lines = text.split("\n")
    code = {index for block in Fences(lines).blocks() for index in block}
    gaps = [index for index, line in enumerate(lines) if not line and index not in code]
    for above, end in pairwise([-1, *gaps, len(lines)]):
        paragraph = "\n".join(lines[above + 1 : end]).strip()
        if paragraph and not paragraph.startswith(("#", "|", "```", "~~~")):
            return paragraph
    return ""


def is_placeholder(text: str) -> bool:
    """Whether `text` only stands in for entries to come: "None yet", "(empty)", a comment."""
    if _PROMPT.fullmatch(text.strip()):
        return True
    return len(text) < 160 and bool(_PLACEHOLDER.fullmatch(plain(text).strip(" .…()[]_*-—。（）")))


def tags_of(value: object) -> tuple[str, ...]:
    """Tags from a list, or from a string split at commas, or at spaces when it has none."""
    if isinstance(value, str):
        value = re.split(r"[,;，、]" if re.search(r"[,;，、]", value) else r"\s", value)
    if not isinstance(value, list | tuple):
        return ()
    tags = (str(tag).strip(" \t\n#`*[]\"'") for tag in value if isinstance(tag, str | int | float))
    return tuple(dict.fromkeys(filter(None, tags)))
