"""The outline of a Markdown file, found in one pass, and text made safe to put in it.

Not a CommonMark parser: stores need line spans, tolerance of an unclosed fence or comment, and
a speed that leaves indexing as the slow part. Positions are indexes into `Page.lines`, from 0.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from workbench.model.errors import Problem
from workbench.model.text import one_line
from workbench.stores.base import lines_of
from workbench.stores.structured import split_frontmatter

TITLE_LENGTH = 120

# "comment" also covers frontmatter, and "break" is a horizontal rule.
Role = Literal["blank", "text", "bullet", "heading", "break", "code", "comment", "conflict"]

_MARKER = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]|$)")
_BREAK = re.compile(r"\s*([-*_])(?:[ \t]*+\1){2,}+\s*$")
_FENCE = re.compile(r"[ \t]*+((?:[-*+]|\d{1,9}[.)])[ \t]++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_CONFLICT = re.compile(r"(?:<{7}|>{7}|\|{7})(?: |$)|={7}\s*$")
_NAME = r"[^\W\d_][\w /'()-]{0,39}?"
_LABEL = re.compile(
    rf"(?:(\*\*|__)({_NAME})(?:[:：]\1|\1 ?[:：])|({_NAME})(?: ?:(?=\s|$)|：))[ \t]*"
)
_INLINE = re.compile(
    r"(?<!`)`++([^`]++)`++|!?\[([^\[\]]*)\]\([^()]*\)|\\([^\w\s])|<!--[^<>]*-->"
    r"|\*\*|(?<!\w)[*_]([^\s*_](?:[^*_]*[^\s*_])?)[*_](?!\w)"
)
_PLACEHOLDER = re.compile(
    r"(?:none|empty|n/?a|tbd|todo|placeholder|geen|(?:暂|尚)?无|暂无.{0,12}"
    r"|(?:no|none|nothing)(?: [\w-]+){0,4} (?:yet|so far)(?:[.,;:—–-] ?.*| [—–(-].*)?"
    r"|no (?:\w+ )?(?:rules|facts|hypotheses|entries|lessons|anti-?patterns)(?: \w+ed)?"
    r"|(?:nog geen|to be (?:added|filled|populated)|add [\w -]{1,40} here)\b.*|<[^<>]*>|)",
    re.I,
)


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


class Label(NamedTuple):
    name: str
    value: str
    # The line up to the value, so that a new value can be written in the same style.
    prefix: str

    @property
    def key(self) -> str:
        """The name in lower case, with spaces for `_` and `-`."""
        return " ".join(self.name.casefold().replace("_", " ").replace("-", " ").split())


class Page:
    """A file's lines, the role of each, and what is wrong with its structure."""

    def __init__(self, text: str, path: str = "") -> None:
        self.path = path
        self.lines = lines_of(text)
        self.problems: list[Problem] = []
        self.roles: list[Role] = ["comment"] * len(lines_of(split_frontmatter(text).block))
        self._scan()

    def _scan(self) -> None:
        lines, roles = self.lines, self.roles
        fences = Fences(lines)
        last_closer = next((i for i in reversed(range(len(lines))) if "-->" in lines[i]), -1)
        in_conflict = False
        while (index := len(roles)) < len(lines):
            line = lines[index]
            if end := fences.end(index):
                roles.append("bullet" if _MARKER.match(line) else "code")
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
                roles.append(_role(line))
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
            wrapped = role == "text" and line[0] != "|"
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

    def _said(self, indexes: Iterable[int]) -> Iterator[int]:
        return (index for index in indexes if self.roles[index] != "conflict")


class Fences:
    """The code fences of some lines. One that is never closed hides nothing."""

    def __init__(self, lines: Sequence[str]) -> None:
        candidates = ((i, line) for i, line in enumerate(lines) if "```" in line or "~~~" in line)
        self._marks = {i: found for i, line in candidates if (found := _FENCE.match(line))}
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


def _role(line: str) -> Role:
    first = line.lstrip()[:1]
    if not first:
        return "blank"
    if first == "#":
        return "heading" if _HEADING.match(line) else "text"
    if first in "-*_" and _BREAK.match(line):
        return "break"
    return "bullet" if _MARKER.match(line) else "text"


def indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def marker(line: str) -> str:
    """A bullet's indent and marker, or "" for any other line."""
    found = _MARKER.match(line)
    return found[0] if found else ""


def _dedented(line: str, width: int) -> str:
    return line[1:] if line[0] == "\t" else line[:width].lstrip(" ") + line[width:]


def label(line: str) -> Label | None:
    """`Name: value`, `**Name**: value` or `**Name:** value`, with or without a bullet."""
    if ":" not in line and "：" not in line:
        return None
    found = _LABEL.match(line, len(marker(line)) or len(line) - len(line.lstrip()))
    if found is None:
        return None
    return Label((found[2] or found[3]).strip(), line[found.end() :].strip(), line[: found.end()])


def plain(text: str) -> str:
    """One line of Markdown without its emphasis, backticks and link targets."""
    return one_line(_INLINE.sub(_words, text))


def _words(found: re.Match[str]) -> str:
    return found[1] or found[3] or (found[2] or found[4] or "").replace("`", "")


def title_of(text: str, limit: int = TITLE_LENGTH) -> str:
    """A plain line for `text`: its first paragraph, cut to `limit`."""
    first, *rest = text.strip()[: limit * 8].split("\n")
    if _HEADING.match(first):
        first, rest = first.lstrip("#"), []
    paragraph = [first[len(marker(first)) :]]
    for line in rest:
        if _role(line) != "text" or label(line) or _FENCE.match(line):
            break
        paragraph.append(line)
    return one_line(plain(" ".join(paragraph)) or text[: limit * 8], limit)


def is_placeholder(text: str) -> bool:
    """Whether `text` only stands in for entries to come: "None yet", "(empty)", a comment."""
    return len(text) < 160 and bool(_PLACEHOLDER.fullmatch(plain(text).strip(" .…()[]_*-—。（）")))


def tags_of(value: object) -> tuple[str, ...]:
    """Tags from a list, or from a string split at commas, or at spaces when it has none."""
    if isinstance(value, str):
        value = re.split(r"[,;，、]" if re.search(r"[,;，、]", value) else r"\s", value)
    if not isinstance(value, list | tuple):
        return ()
    tags = (str(tag).strip(" \t\n#`*[]\"'") for tag in value if isinstance(tag, str | int | float))
    return tuple(dict.fromkeys(filter(None, tags)))


def tidy(text: str) -> str:
    """`text` as any Markdown store reads it back: no trailing spaces or outer blank lines."""
    return "\n".join(line.rstrip() for line in re.split(r"\r\n?|\n", text)).strip()


# A backslash goes before a line's first mark, or before the colon of a label.
_MARK = re.compile(r"([ \t]*+\d{0,9}+)(\\*+)[!-/:-@\[\]-`{-~]")
_COLON = re.compile(r"[^:：]*?(?<!\\)(\\*+)[:：]")
_STRUCTURE = re.compile(r"\s*+(?:#{1,6}(?:\s|$)|<!--|[<>|]{7}|[-=*_][-=*_\s]*+$)")


def escape(text: str, *, labels: bool = False, bullets: bool = False) -> str:
    """`tidy(text)` with a backslash wherever a line would open a heading, rule, comment, conflict
    or endless fence and, if asked, a label or a bullet. Closed fences stay as they are."""
    return "\n".join(_escaped(tidy(text).split("\n"), labels, bullets))


def _escaped(lines: list[str], labels: bool, bullets: bool) -> Iterator[str]:
    fences = Fences(lines)
    for index, line, in_code in _with_code(lines, fences, bullets):
        if not in_code:
            is_label = labels and label(line) is not None
            opens = fences.opens(index) or _STRUCTURE.match(line) or (bullets and marker(line))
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


def split_escaped(text: str, *, labels: bool = False, bullets: bool = False) -> list[str]:
    """The lines of `escape(text)` for when the first one follows a marker or a heading's `#`."""
    first, *rest = tidy(text).split("\n")
    return [*_escaped([first], False, False), *_escaped(rest, labels, bullets)]


def as_bullet(text: str, bullet: str = "- ", lead: str = "", *, labels: bool = False) -> str:
    """Whole lines that hold `text` as one bullet. `lead`, such as an id, goes before it."""
    first, *rest = split_escaped(text, labels=labels)
    return f"{bullet}{lead}{first}\n{hanging(rest, bullet)}"


def hanging(lines: Iterable[str], bullet: str) -> str:
    """`lines`, which have no line ends, indented to continue a bullet."""
    margin = " " * len(bullet)
    return "".join(f"{line and margin}{line}\n" for line in lines)
