"""Print for a person at a terminal, or plainly for a pipe. Stored text is always made harmless."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from workbench.model.text import one_line, visible

# Text, or (text, Rich style). Styles apply on a terminal alone.
Part = str | tuple[str, str]


def print_json(value: object) -> None:
    # In JSON's own escapes, a control character stays data for the reader and inert on a terminal.
    text = json.dumps(value, ensure_ascii=False)
    print(text if visible(text) == text and _is_utf8() else json.dumps(value))


def say(*parts: Part) -> None:
    pairs = [(part, "") if isinstance(part, str) else part for part in parts]
    if not sys.stdout.isatty():
        _plain("".join(text for text, _ in pairs))
        return
    from rich.console import Console
    from rich.text import Text

    Console().print(Text.assemble(*((visible(text), style) for text, style in pairs)))


def warn(message: object, label: str = "warning") -> None:
    print(f"{label}: {visible(str(message))}", file=sys.stderr)


def table(rows: Sequence[Sequence[object]], styles: Sequence[str] = ()) -> None:
    """Aligned columns. On a terminal the last one is cut to fit."""
    cells = [[one_line(visible(str("" if cell is None else cell))) for cell in row] for row in rows]
    if sys.stdout.isatty():
        _fitted(cells, styles)
        return
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        _plain("  ".join(map(str.ljust, row, widths)).rstrip())


def show_diff(diff: str) -> None:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    lines = [line + "\n" for line in diff.removesuffix("\n").split("\n")]
    lines[-1] = lines[-1].removesuffix("\n")
    say(
        *(
            (line, "bold" if line[:4] in ("+++ ", "--- ") else colours.get(line[:1], ""))
            for line in lines
        )
    )


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A callback for (done, total) that draws on stderr, if that is a terminal."""
    drawn = False

    def draw(done: int, total: int) -> None:
        nonlocal drawn
        if total and sys.stderr.isatty():
            drawn = True
            print(f"\r{label} {done / total:.0%}\x1b[K", end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        if drawn:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _fitted(cells: list[list[str]], styles: Sequence[str]) -> None:
    from rich.cells import cell_len, set_cell_size
    from rich.console import Console
    from rich.text import Text

    console = Console()
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (set_cell_size(cell, width + 2) for cell, width in zip(row, widths, strict=True))
        line = Text.assemble(*zip(padded, [*styles, *[""] * len(row)], strict=False))
        line.rstrip()
        console.print(line, no_wrap=True, overflow="ellipsis")


def _plain(text: str) -> None:
    text = visible(text)
    if not _is_utf8():
        text = text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)
    print(text)


def _is_utf8() -> bool:
    return (sys.stdout.encoding or "utf-8").lower() in ("utf-8", "utf8")
