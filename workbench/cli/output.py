"""Print for a person at a terminal, or plainly for a pipe. Stored text is always made harmless."""

import json
import os
import sys
import time
from _thread import allocate_lock  # That of `threading`, without the rest of it.
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO

from workbench.model import Progress
from workbench.model.errors import Refusal
from workbench.text.strings import one_line, visible

# Text, or (text, Rich style). Styles apply on a terminal alone.
Part = str | tuple[str, str]

_ERASE_LINE = "\r\x1b[K"
# Work that is over sooner shows no progress.
_QUIET_SECONDS = 0.5
_PROGRESS_LINE = allocate_lock()
_GAP = 2
# With less room than this, a table's last column goes on a line of its own.
_LEAST_ROOM = 24


def print_json(value: object) -> None:
    # In JSON's own escapes, a control character stays data for the reader and inert on a terminal.
    text = json.dumps(value, ensure_ascii=False)
    print(text if visible(text) == text else json.dumps(value))


def say(*parts: Part) -> None:
    pairs = [(part, "") if isinstance(part, str) else part for part in parts]
    if not sys.stdout.isatty():
        print(visible("".join(text for text, _ in pairs)))
        return
    from rich.console import Console
    from rich.text import Text

    Console().print(Text.assemble(*((visible(text), style) for text, style in pairs)))


def warn(*messages: object, label: str = "warning") -> None:
    over_progress = _ERASE_LINE if sys.stderr.isatty() else ""
    for message in messages:
        _aside(f"{over_progress}{label}: {visible(str(message))}\n")


def _aside(text: str) -> None:
    """That nobody reads stderr is no reason to stop the work."""
    try:
        print(text, end="", file=sys.stderr, flush=True)
    except OSError:
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """Point a stream that has failed away, so that the flush at exit is quiet."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def refuse(refusal: Refusal, as_json: bool) -> None:
    warn(refusal, label="error")
    if as_json:
        said = {"error": refusal.cause, "remedy": refusal.remedy, "code": refusal.code or None}
        with suppress(OSError):
            print_json(said)


def table(
    rows: Sequence[Sequence[object]],
    styles: Sequence[str] = (),
    wrap: bool = False,
    trails: Sequence[str] = (),
) -> None:
    """Aligned columns. On a terminal the last one is cut to fit, or with `wrap` folded.

    There, `trails` are quiet words for the room that each row leaves.
    """
    cells = [[one_line(visible(str("" if cell is None else cell))) for cell in row] for row in rows]
    if not cells:
        return
    if sys.stdout.isatty():
        styles = [*styles, *[""] * len(cells[0])]
        _print_folded(cells, styles) if wrap else _print_cut(cells, styles, trails)
        return
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print((" " * _GAP).join(map(str.ljust, row, widths)).rstrip())


def highlighted(text: str, spans: Sequence[tuple[int, int]]) -> list[Part]:
    parts: list[Part] = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], (text[start:end], "bold yellow")]
            done = end
    return [*parts, text[done:]]


def say_count(shown: int, total: int, when_empty: str) -> None:
    if not total:
        warn(when_empty, label="note")
    elif shown < total:
        warn(f"{shown} of {total:,}; --limit 0 shows all.", label="note")


def show_diff(diff: str) -> None:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    parts: list[Part] = []
    for line in diff.removesuffix("\n").split("\n"):
        style = "bold" if line.startswith(("+++ ", "--- ")) else colours.get(line[:1], "")
        parts += [(line, style), "\n"]
    say(*parts[:-1])


@contextmanager
def progress(label: str) -> Iterator[Progress]:
    """Show on stderr, if that is a terminal, that long work is under way.

    It gives a callback for (done, total). With no total it shows the count, or the time alone.
    Of nested work, the outermost has the line.
    """
    if not (sys.stderr.isatty() and _PROGRESS_LINE.acquire(blocking=False)):
        yield lambda done, total: None
        return
    import threading

    share, over = "", threading.Event()

    def advance(done: int, total: int) -> None:
        nonlocal share
        share = f" {done / total:.0%}" if total else f" {done:,}" if done else ""

    def draw() -> None:
        start, line = time.monotonic(), ""
        while not over.wait(_QUIET_SECONDS):
            line = f"{label}{share} ({time.monotonic() - start:.0f} s)"
            _aside(_ERASE_LINE + line)
        if line:
            _aside(_ERASE_LINE)

    drawer = threading.Thread(target=draw)
    drawer.start()
    try:
        yield advance
    finally:
        over.set()
        drawer.join()
        _PROGRESS_LINE.release()


def _print_cut(cells: list[list[str]], styles: Sequence[str], trails: Sequence[str]) -> None:
    from rich.cells import cell_len, set_cell_size
    from rich.console import Console
    from rich.text import Text

    console = Console()
    widths = [max(map(cell_len, column)) + _GAP for column in zip(*cells, strict=True)]
    is_cramped = console.width - sum(widths[:-1]) < min(_LEAST_ROOM, widths[-1] - _GAP)
    for (*leading, last), trail in zip(cells, trails or [""] * len(cells), strict=True):
        line = Text.assemble(*zip(map(set_cell_size, leading, widths), styles, strict=False))
        if is_cramped:
            line.rstrip()
            line.append("\n" + " " * _GAP)
        line.append(last, styles[len(leading)])
        if trail and not is_cramped and console.width - line.cell_len >= _LEAST_ROOM:
            line.append(f" · {visible(trail)}", "dim")
        console.print(line, no_wrap=True, overflow="ellipsis")


def _print_folded(cells: list[list[str]], styles: Sequence[str]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, _GAP))
    for style in styles[: len(cells[0])]:
        grid.add_column(style=style, overflow="fold")
    for row in cells:
        grid.add_row(*map(Text, row))
    Console().print(grid)
