"""The shipped app on a 120x36 pseudo-terminal."""

import re
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks import data
from benchmarks.bare_loop import BareLoop
from benchmarks.harness import (
    SHAPES,
    Bench,
    Row,
    compare,
    figure,
    interleaved,
    megabytes,
    p50,
    p95,
    timed,
)
from benchmarks.refresh import replace
from benchmarks.terminal import Terminal
from benchmarks.text import Writer
from workbench.disk.paths import WorkspacePaths
from workbench.model.filters import Filter
from workbench.search.index import Index
from workbench.search.watcher import RESCAN_SECONDS

_SMALL = 200
_AT_SMALL = f"at {_SMALL} entries"
# The focused pane's bottom border, which is drawn after its rows.
_ANY_ROWS = r"1 of [1-9]"
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("1 of 1")

Empty().run()
"""
_TYPED = (
    *("stale cache timeout", "retry the worker queue", "database migration lock"),
    *("token request header", "src/config", "缓存 测试", "flaky test fixture"),
)
# What the focused pane lists.
_LEARNINGS = Filter(("learning",))
_SEARCH_ROW = 2
_ERASE_LINE = "\x15"
_REPEAT_SECONDS = 1 / 30
# A quick typist's pauses, so that keys arrive in every phase of the search before them.
_GAPS = (0.06, 0.14, 0.09, 0.2, 0.11)
_MOVE = "a cursor move"


def run(bench: Bench) -> Iterator[Row]:
    yield from _first_frames(bench)
    roots = bench.workspace("jsonl"), bench.workspace("jsonl", _SMALL)
    with _opened(bench, roots[0]) as large, _opened(bench, roots[1]) as small:
        apps = large, small
        yield from _moving(apps, (bench.entries, _SMALL))
        yield _typing(apps, roots)
        sizes = large.megabytes(), small.megabytes()
        yield compare("Memory of the open app", *sizes, _AT_SMALL, at_most=2, unit="MB")
        own, least = (figure(app.megabytes("RssAnon"), "MB") for app in apps)
        yield Row("The same, less mapped files", own, f"{least}, {_AT_SMALL}")
        peak, least = (figure(app.megabytes("VmHWM"), "MB") for app in apps)
        yield Row("The same at its peak, mapped files included", peak, f"{least}, {_AT_SMALL}")
    yield from _idling(bench)
    file = roots[0] / data.LEARNINGS
    original = file.read_bytes()
    try:
        with _opened(bench, roots[0]) as app:
            yield from _archiving(bench, app, roots[0], original)
            yield _appending(bench, app, file)
    finally:
        replace(file, original)


def keys(bench: Bench) -> Iterator[Row]:
    """Typing and archiving, each beside cursor moves in the same app."""
    for size, at_most in {bench.entries: 3, _SMALL: 2}.items():
        file = (root := bench.workspace("jsonl", size)) / data.LEARNINGS
        original = file.read_bytes()
        try:
            with _opened(bench, root) as app:
                measure = f"A typed character to its paint, p95, at {size:,} entries"
                yield compare(measure, *map(p95, _echoes(app, size)), _MOVE, at_most=at_most)
                measure = f"Archive key to the row gone, at {size:,} entries"
                yield compare(measure, *map(p50, _removals(app, size)), _MOVE, at_most=3)
        finally:
            replace(file, original)


def _opened(bench: Bench, root: Path) -> Terminal:
    app = Terminal(bench.workbench, root)
    app.until(_ANY_ROWS, app.started)
    app.settle(2)
    return app


def first_frame(argv: Sequence[str], root: Path | None = None) -> float:
    with Terminal(argv, root) as app:
        return app.until(_ANY_ROWS, app.started)


def _first_frames(bench: Bench) -> Iterator[Row]:
    empty = partial(first_frame, [sys.executable, "-c", EMPTY_APP])
    for shape, name in SHAPES.items():
        full = partial(first_frame, bench.workbench, bench.workspace(shape))
        ours, theirs = map(p50, interleaved(7, full, empty))
        measure = f"First frame with rows, {name}"
        yield compare(measure, ours, theirs, "an empty Textual app", at_most=2)


def _timed_move(app: Terminal, key: str, line: int) -> float:
    """The newest entry is first, and the detail names the line of the one under the cursor."""
    took = app.timed(key, rf"learnings\.jsonl:{line}\D")
    app.settle()
    return took


def _moving(apps: Sequence[Terminal], sizes: Sequence[int]) -> Iterator[Row]:
    lines = dict(zip(apps, sizes, strict=True))

    def move(app: Terminal, held: int = 0) -> float:
        for _ in range(held):
            app.press("j")
            app.read_for(_REPEAT_SECONDS)
        lines[app] -= held + 1
        return _timed_move(app, "j", lines[app])

    for app in apps:
        app.press("g")
        app.settle()
    ours, theirs = map(p95, interleaved(60, *(partial(move, app) for app in apps)))
    yield compare("Cursor move with the detail, p95", ours, theirs, _AT_SMALL, at_most=1.2)
    lag, interval = p50([move(apps[0], held=40) for _ in range(3)]), _REPEAT_SECONDS * 1000
    yield compare("The last move of a held key", lag, interval, "the key's repeat", at_most=1)


def _echoes(app: Terminal, size: int) -> tuple[list[float], list[float]]:
    """Each key of a steady typist until the search box shows it, and moves between the phrases."""
    typed, moves, gaps = list[float](), list[float](), cycle(_GAPS)
    for text in _TYPED:
        app.press("g")
        app.settle()
        moves += [_timed_move(app, "j", size - down) for down in range(1, 15)]
        app.press("/")
        app.settle()
        for end, key in enumerate(text, 1):
            took = app.timed(key, re.escape(text[:end]), row=_SEARCH_ROW)
            # The box looks the same before a space as after it.
            typed += [] if key == " " else [took]
            app.read_for(next(gaps) - took / 1000)
        app.press(f"{_ERASE_LINE}\r")
        app.settle(0.5)
    return typed, moves


def _removals(app: Terminal, size: int) -> tuple[list[float], list[float]]:
    """Each archive key until the pane's border counts a row less, and a move before each."""
    archives, moves = list[float](), list[float]()
    app.press("g")
    app.settle()
    for done in range(15):
        moves.append(_timed_move(app, "j", size - 2 * done - 1))
        archives.append(app.timed("a", rf" of {size - done - 1:,} "))
        app.settle(1)
    return archives, moves


def _typing(apps: Sequence[Terminal], roots: Sequence[Path]) -> Row:
    """A key is timed if it changes the number of hits in both apps, which shows the repaint."""
    indexes = [Index(WorkspacePaths.open(root)) for root in roots]
    samples: list[list[float]] = [[], []]
    for app in apps:
        app.press("/")
    for text in _TYPED:
        counts = [len(index.search("", _LEARNINGS)) for index in indexes]
        for end, key in enumerate(text, 1):
            before = counts
            counts = [len(i.search(text[:end], _LEARNINGS, typing=True)) for i in indexes]
            shows = all(now not in (0, was) for now, was in zip(counts, before, strict=True))
            for app, count, taken in zip(apps, counts, samples, strict=True):
                taken.append(app.timed(key, rf" of {count:,} ")) if shows else app.press(key)
                app.settle()
        for app in apps:
            app.press(_ERASE_LINE)
            app.settle()
    ours, theirs = map(p95, samples)
    return compare("Key to repainted results, p95", ours, theirs, _AT_SMALL, at_most=1.5)


def _idling(bench: Bench) -> Iterator[Row]:
    """For long enough to take in a periodic rescan."""
    roots = [bench.workspace(shape) for shape in SHAPES]
    with _opened(bench, roots[0]) as one, _opened(bench, roots[1]) as other:
        start, before = time.perf_counter(), [app.cpu_seconds() for app in (one, other)]
        while time.perf_counter() < start + RESCAN_SECONDS + 2:
            one.read_for(1)
            other.read_for(1)
        for app, spent, name in zip((one, other), before, SHAPES.values(), strict=True):
            share = 100 * (app.cpu_seconds() - spent) / (time.perf_counter() - start)
            yield Row(f"Idle CPU, {name}", figure(share, "%"), target="< 1 %", met=share < 1)


def _archiving(bench: Bench, app: Terminal, root: Path, content: bytes) -> Iterator[Row]:
    state, runs = Path(WorkspacePaths.open(root).own.state), 9

    def archive() -> float:
        app.press("\x1b")  # It clears the last message.
        app.settle(0.5)
        return app.timed("a", "Archived '")

    def rewrite() -> float:
        app.settle(0.5)
        return timed(partial(replace, bench.folder / "rewritten.jsonl", content))

    app.press("gjjj")
    before = megabytes(state)
    ours, theirs = map(p50, interleaved(runs, archive, rewrite))
    measure = "Archive an entry of the one file, key to the news that it is written"
    yield compare(measure, ours, theirs, "rewriting the file", at_most=3)
    growth, line = (megabytes(state) - before) * 1000 / runs, len(content) / bench.entries / 1000
    yield compare("Journal growth for each", growth, line, "one line", at_most=20, unit="kB")


def _appending(bench: Bench, app: Terminal, file: Path) -> Row:
    writer, numbers = Writer(seed=4), iter(range(bench.entries, 2 * bench.entries))

    def append(number: int) -> None:
        with file.open("a", encoding="utf-8") as stream:
            stream.write(data.row(number, f"Fresh{number} {writer.note()}"))

    def shown() -> float:
        app.press("g")
        app.settle(0.25)
        number = next(numbers)
        return app.timed(partial(append, number), f"Fresh{number}")

    def searchable() -> float:
        app.settle(0.25)
        return loop.append(writer.note())

    with BareLoop(bench.folder / "bare-loop", data.notes(bench.entries)) as loop:
        ours, theirs = map(p95, interleaved(40, shown, searchable))
    measure = "Another program's append to its row on screen, p95"
    return compare(measure, ours, theirs, "watchfiles plus a commit", at_most=3)
