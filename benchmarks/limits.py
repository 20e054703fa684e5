"""Malformed input at one size and at ten times that, for every store and for the index."""

import re
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import data
from benchmarks.harness import Bench, Row, compare, interleaved
from workbench.disk.site import Site
from workbench.search.index import Index
from workbench.stores.base import Document
from workbench.stores.catalog import FORMATS, STORE_NAMES, store_named
from workbench.stores.identity import read_entries

_BYTES = 30_000
# Ten times, with room for the processor's caches. A quadratic cost would show as a hundred.
_AT_MOST = 15
# Shorter times are mostly noise.
_MEASURABLE_MS = 0.5
# Each is an opening, and what is repeated after it.
_MALFORMED = {
    "torn JSON": ("", '{"id": "a", "note": "torn\n'),
    "a repeated row": ("", '{"id": "a", "note": "again"}\n'),
    "a repeated id": ("", "- [HYP-001] Again\n  - Confirmed count: x/\n"),
    "a repeated heading": ("", "## [LRN-20260101-001] Again\n**Status**: \n"),
    "unclosed tags": ("", '<spec-entry id="a" category="\n'),
    "unclosed comments": ("", "- text <!-- \n"),
    "unclosed fences": ("````\n", "- text\n```\n"),
    "conflict markers": ("", "<<<<<<< ours\n- text\n=======\n"),
    "a ragged table": ("| Date | Lesson |\n|---|---|\n", "| a | b | c \\|\n"),
    "unclosed front matter": ("---\n", "key: [a, {b\n"),
    "one line of markup": ("- ", "**[`_("),
    "one line of spaces": ("## a", " \t"),
    "brackets": ("", "[{"),
}
_INDEXED = ("torn JSON", "a repeated row")


def run(bench: Bench) -> Iterator[Row]:
    for name in STORE_NAMES:
        pattern = next(known.patterns[0] for known in FORMATS if known.name == name)
        path = re.sub(r"\*+", "sample", pattern)
        yield _steepest(f"`{name}` reader", partial(_read, name, path), tuple(_MALFORMED))
    root = bench.folder / "malformed"
    file = root / data.LEARNINGS
    file.parent.mkdir(parents=True, exist_ok=True)
    (root / ".git").mkdir(exist_ok=True)

    def index(text: str) -> None:
        file.write_text(text * 5)
        Index(Site.open(root)).rebuild()

    yield _steepest("Index", index, _INDEXED)


def _read(store: str, path: str, text: str) -> None:
    read_entries(store_named(store), Document(path, text))


def _steepest(subject: str, work: Callable[[str], None], kinds: tuple[str, ...]) -> Row:
    costs = {kind: _costs(work, kind) for kind in kinds}
    kind = max(costs, key=lambda kind: costs[kind][0] / max(costs[kind][1], _MEASURABLE_MS))
    measure = f"{subject}, ten times the malformed input (steepest: {kind})"
    return compare(measure, *costs[kind], "a tenth of it", at_most=_AT_MOST)


def _costs(work: Callable[[str], None], kind: str) -> tuple[float, float]:
    """The least CPU time of three runs, at the large size and at the small."""
    opening, repeated = _MALFORMED[kind]

    def cost(scale: int) -> float:
        text = opening + repeated * (_BYTES * scale // len(repeated))
        start = time.process_time()
        work(text)
        return (time.process_time() - start) * 1000

    large, small = map(min, interleaved(3, partial(cost, 10), partial(cost, 1)))
    return large, small
