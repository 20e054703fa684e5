"""The `<spec-entry>` tag, which looks like XML and is not."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workbench.model.errors import Problem
from workbench.model.text import one_line
from workbench.stores.markdown import Fences

CLOSING = "</spec-entry>"

_NAME = "(?:spec|knowhow)-entry"
_OPENS = re.compile(rf"[ \t]*+<{_NAME}[\s>]")
_CLOSERS = (CLOSING, "</knowhow-entry>")
_ATTRIBUTES = r'(?:"[^"\n]*+"|[^">]++|")*+'
OPENING = re.compile(rf"[ \t]*+<{_NAME}({_ATTRIBUTES})>")
# A whole entry pasted into another's body, which Maestro then escaped.
INNER_OPENING = re.compile(rf'^[ \t]*+&lt;{_NAME}((?:"[^"\n]*+"|[^">&\n]++)*+)(?:>|&gt;)', re.M)
INNER_CLOSING = re.compile(rf"&lt;/{_NAME}(?:>|&gt;)")
_ATTRIBUTE = re.compile(r"""\s?(?<![\w-])([\w-]++) ?= ?(?:"([^"]*+)"|'([^']*+)')""")
_ENTITIES = {"&": "&amp;", '"': "&quot;", "<": "&lt;", ">": "&gt;"}
_CHARACTERS = {entity: character for character, entity in _ENTITIES.items()}
_ENTITY = re.compile("|".join(_CHARACTERS))
_TAG_IN_TEXT = re.compile(rf"<(?=/?{_NAME})|&(?=(?:amp;)*+(?:#60|lt);/?{_NAME})")
_TAG_IN_BODY = re.compile(rf"&#60;(?=/?{_NAME})|&amp;(?=(?:amp;)*+(?:#60|lt);/?{_NAME})")


class Span(NamedTuple):
    start: int
    end: int
    closed: bool


def find_spans(lines: Sequence[str], path: str, problems: list[Problem]) -> list[Span]:
    """The tagged entries among `lines`, leaving out samples in fences and comments."""
    fences = Fences(lines)
    last_comment_end = next((i for i in reversed(range(len(lines))) if "-->" in lines[i]), -1)
    tag_lines = (i for i, line in enumerate(lines) if "-entry" in line)
    # The first line with a tag at or after the line in hand.
    next_tag = -1
    spans: list[Span] = []
    start: int | None = None
    skip_to = 0
    for index, line in enumerate(lines):
        if index < skip_to or line == "\n":
            continue
        if "-entry" in line and _OPENS.match(line):
            if start is not None:
                spans.append(Span(start, index, False))
            start = index
        if start is not None and "-entry>" in line and _closes(line):
            spans.append(Span(start, index + 1, True))
            start = None
        elif end := fences.end(index):
            while next_tag < index:
                next_tag = next((i for i in tag_lines if _is_tag(lines[i])), len(lines))
            # A fence left open in one entry must not pair with one in the next.
            if start is None or next_tag >= end or _OPENS.match(lines[next_tag]):
                skip_to = end
        elif start is None and index <= last_comment_end and line.lstrip().startswith("<!--"):
            skip_to = next(i for i in range(index, len(lines)) if "-->" in lines[i]) + 1
        elif start is not None and line.startswith("<<<<<<< "):
            problems.append(Problem(path, index + 1, "Git conflict markers", "Finish the merge"))
    return spans if start is None else [*spans, Span(start, len(lines), False)]


def _closes(line: str) -> bool:
    line = line.strip()
    return line.startswith(_CLOSERS) or line.endswith(_CLOSERS)


def _is_tag(line: str) -> bool:
    return _closes(line) or _OPENS.match(line) is not None


def attributes(text: str) -> dict[str, str]:
    found = _ATTRIBUTE.findall(text)
    values = {name.lower(): (double or single).strip() for name, double, single in found}
    return {name: _decoded(value) for name, value in values.items()} if "&" in text else values


def attributes_of(raw: str) -> dict[str, str]:
    opening = OPENING.match(raw)
    return attributes(opening[1]) if opening else {}


def _decoded(value: str) -> str:
    return _ENTITY.sub(lambda found: _CHARACTERS[found[0]], value)


def _attribute(name: str, value: str) -> str:
    escaped = "".join(_ENTITIES.get(character, character) for character in one_line(value))
    return f'{name}="{escaped}"'


def block(values: Mapping[str, str], body: str) -> str:
    """A whole entry. The opening tag is one line, because Maestro's editors work line by line."""
    opening = " ".join(_attribute(name, value) for name, value in values.items() if value)
    return f"<spec-entry {opening}>\n\n{body}\n\n{CLOSING}\n"


def with_attributes(raw: str, values: Mapping[str, str | None]) -> str:
    """An entry with these attributes set, or removed where the value is None."""
    opening = OPENING.match(raw)
    assert opening is not None, "only entries that parsed are edited"
    missing = dict(values)

    def changed(found: re.Match[str]) -> str:
        name = found[1].lower()
        if name not in values:
            return found[0]
        missing.pop(name, None)
        space, value = found[0][: found.start(1) - found.start()], values[name]
        return "" if value is None else space + _attribute(found[1], value)

    inside = _ATTRIBUTE.sub(changed, opening[1])
    kept = inside.rstrip()
    added = "".join(f" {_attribute(n, v)}" for n, v in missing.items() if v is not None)
    return raw[: opening.start(1)] + kept + added + inside[len(kept) :] + raw[opening.end(1) :]


def hide_tags(text: str) -> str:
    """Maestro obeys a tag anywhere in a body, even in code."""
    return _TAG_IN_TEXT.sub(lambda found: "&#60;" if found[0] == "<" else "&amp;", text)


def show_tags(body: str) -> str:
    if "&" not in body:
        return body
    return _TAG_IN_BODY.sub(lambda found: "<" if found[0] == "&#60;" else "&", body)
