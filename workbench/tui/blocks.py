"""The pieces that details and previews are made of. Any Rich renderable is a block."""

import os
import re
from collections.abc import Callable, Iterable

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.text import Text

from workbench.text.strings import one_line, visible

Block = RenderableType
BLANK = Text()
SIGNS = {"good": "✓", "bad": "✗", "warn": "!"}
_WIDEST_LABEL = 24
_SHORTEST_QUOTE = 20


def plain(text: object, style: str = "") -> Text:
    """Stored text, as text."""
    return Text(visible(str(text)).expandtabs(4), style)


def line(text: str, style: str = "", limit: int = 300) -> Text:
    """The start of stored text, on one line."""
    return plain(one_line(text[: limit * 4], limit), style)


def with_keys(sentence: str, spell: Callable[[str], str]) -> Text:
    """A quiet sentence, in which each {action} stands out as its key."""
    parts = re.split(r"(\{\w+\})", sentence)
    return Text.assemble(*((spell(p), "key" if at % 2 else "muted") for at, p in enumerate(parts)))


def squeezed(sentence: str, width: int) -> str:
    """`sentence` with the title that it quotes cut short, if that makes it fit."""
    excess = cell_len(sentence) - width
    if excess > 0 and (quote := re.search(r"(?<= ').+?(?='(?:[ :,]|$))", sentence)):
        room = cell_len(quote[0]) - excess
        if room >= _SHORTEST_QUOTE:
            start = set_cell_size(quote[0], room - 1).rstrip()
            return f"{sentence[: quote.start()]}{start}…{sentence[quote.end() :]}"
    return sentence


def with_label_fitted(text: Text, width: int) -> Text:
    """A label may take half of a line that is too long. Its ends say the most, so they stay."""
    end = next((span.end for span in text.spans if (span.start, span.style) == (0, "label")), 0)
    label = text.plain[:end]
    room = max(width // 2, width - text.cell_len + cell_len(label), _SHORTEST_QUOTE)
    if cell_len(label) <= room:
        return text
    kept = (room - 1) * end // cell_len(label) // 2
    return Text.assemble(text[:kept], ("…", "label"), text[end - kept :])


def clipped(text: Text) -> Text:
    """`text`, to be cut at the edge and not wrapped."""
    text.no_wrap, text.overflow = True, "ellipsis"
    return text


def joined(parts: Iterable[Text | str], between: str = " · ") -> Text:
    shown = (plain(part) if isinstance(part, str) else part for part in parts if part)
    return Text.assemble((between, "faint")).join(shown)


def meter(count: float, goal: float, style: str, cells: int | None = None) -> Text:
    """A dot (or a cross, if it is bad) for each step to a small goal, or a bar of `cells`."""
    if cells is None and goal <= 10:
        full = min(int(count), int(goal))
        step = "✗" if style == "bad" else "●"
        return Text.assemble((step * full, style), ("○" * (int(goal) - full), "faint"))
    cells = cells or 10
    full = min(cells, max(round(cells * count / max(goal, 1)), count > 0))
    return Text.assemble(("━" * full, style), ("─" * (cells - full), "faint"))


def budget(used: int, limit: int, words: str = "") -> Text:
    style = "bad" if used > limit else "warn" if used > limit * 0.9 else "good"
    said = words or f"{used:,}/{limit:,} characters"
    over = ", over the limit" if used > limit else ""
    return Text.assemble(meter(used, limit, style, 16), " ", (said + over, style))


class Heading:
    """A section's name, with a blank line above and a rule to the edge."""

    def __init__(self, name: str, note: str = "") -> None:
        self._text = Text.assemble(plain(name, "heading"), plain(note and f"  {note}", "muted"))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = options.max_width - self._text.cell_len - 1
        yield BLANK
        yield clipped(Text.assemble(self._text, (" " + "─" * room if room > 0 else "", "faint")))


class Place:
    """A file and a line. Too long for one line, it breaks before the file's name."""

    def __init__(self, path: str, number: int | None = None) -> None:
        self._place = _from_home(path) + (f":{number}" if number else "")

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        folder, slash, name = self._place.rpartition("/")
        breaks = slash and cell_len(self._place) > options.max_width
        yield plain(f"{folder}/\n{name}" if breaks else self._place, "muted")


def _from_home(path: str) -> str:
    home = os.path.join(os.path.expanduser("~"), "")
    return "~/" + path.removeprefix(home) if path.startswith(home) and len(home) > 1 else path


class Labelled:
    """Rows of a label and a value, which wraps beside it. Rich's Table is ten times slower."""

    def __init__(self, rows: Iterable[tuple[Text | str, Block]]) -> None:
        self._rows = [
            (line(a, "muted") if isinstance(a, str) else a, plain(b) if isinstance(b, str) else b)
            for a, b in rows
        ]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        widest = max((cell_len(label.plain) for label, _ in self._rows), default=0)
        indent = min(widest, _WIDEST_LABEL if options.max_width < 90 else 40) + 2
        beside = options.update_width(max(options.max_width - indent, 4))
        for label, value in self._rows:
            lead = Text.assemble(label)
            lead.truncate(indent - 2, overflow="ellipsis", pad=True)
            for number, pieces in enumerate(console.render_lines(value, beside, pad=False)):
                yield from [Segment(" " * (indent - 2))] if number else lead.render(console)
                yield from (Segment("  "), *pieces, Segment.line())


def notice(text: str, style: str = "warn") -> Block:
    """A sentence with a sign beside it, so that its colour is not the only signal."""
    return Labelled([(Text(SIGNS.get(style, "·"), style), plain(text, style))])
