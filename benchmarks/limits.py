"""Malformed input at one size and at ten times that, for every store and for the index."""

import gc
import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from benchmarks import data
from benchmarks.harness import Bench, Row, compare
from workbench.disk.paths import WorkspacePaths
from workbench.search.index import Index
from workbench.stores.base import Document
from workbench.stores.catalog import FORMATS, STORE_NAMES, store_named
from workbench.stores.identity import read_entries
from workbench.text.safety import mask_secrets

Work = Callable[[str], None]

_BYTES = 30_000
# Ten times, with room for the processor's caches. A quadratic cost would show as a hundred.
_AT_MOST = 15
# Shorter times are mostly noise.
_MEASURABLE_SECONDS = 0.02
_PAIRS = 7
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
# The starts of secrets that never end.
_UNFINISHED = {
    "connection strings": ("", ";Pwd={"),
    "assignments": ("", "token=a1&"),
    "flags": ("", "--api-token "),
    "logins": ("://:abc@ ", "://:a"),
    "spoken passwords": ("", "password is a-"),
    "keys": ("", "-----BEGIN PRIVATE KEY-----" + "A" * 39 + "."),
    "ends of keys": ("", "-----END PRIVATE KEY----- " + "A" * 39),
    "private tags": ("", "<private>"),
    "masks": ("", "[secret]"),
}
_INDEXED = ("torn JSON", "a repeated row")


def run(bench: Bench) -> Iterator[Row]:
    control = _steepest("A reader that is quadratic on purpose", _quadratic, ["brackets"], pairs=1)
    if control.met:
        raise RuntimeError(f"A quadratic cost went unnoticed: {control.ratio}")
    yield control._replace(target="", met=None)
    for name, path in sample_paths().items():
        yield _steepest(f"`{name}` reader", partial(_read, name, path), tuple(_MALFORMED))
    yield _steepest("Masking", _mask, tuple(_UNFINISHED), pairs=3)
    root = bench.folder / "malformed"
    file = root / data.LEARNINGS
    file.parent.mkdir(parents=True, exist_ok=True)
    (root / ".git").mkdir(exist_ok=True)

    def index(text: str) -> None:
        file.write_text(text * 2)
        built = Index(WorkspacePaths.open(root))
        built.rebuild()
        built.is_busy(patience=math.inf)  # Its merges are part of the cost.

    yield _steepest("Index", index, _INDEXED, pairs=3)


def sample_paths() -> dict[str, str]:
    """A path that each store reads. Only an agent's record says where its pending changes are."""
    patterns = {"pending": "pending/memory/*.json"}
    patterns |= {known.name: known.patterns[0] for known in reversed(FORMATS) if known.patterns}
    return {name: re.sub(r"\*+", "sample", patterns[name]) for name in STORE_NAMES}


def _read(store: str, path: str, text: str) -> None:
    read_entries(store_named(store), Document(path, text))


def _mask(text: str) -> None:
    mask_secrets(text)


def _quadratic(text: str) -> None:
    """A reader that looks through the rest of the text from every fiftieth character."""
    for start in range(0, len(text), 50):
        text.count("?", start)


def _steepest(subject: str, work: Work, kinds: Sequence[str], pairs: int = _PAIRS) -> Row:
    """The steepest of many single looks is the unluckiest, so the suspects are measured afresh."""
    looks = {kind: _growth(_costs(work, kind, 1)) for kind in kinds}
    suspects = [kind for kind in kinds if looks[kind] >= min(_AT_MOST, max(looks.values()))]
    costs = {kind: _costs(work, kind, pairs) for kind in suspects}
    kind = max(costs, key=lambda kind: _growth(costs[kind]))
    measure = f"{subject}, ten times the malformed input (steepest: {kind})"
    return compare(measure, *costs[kind], "a tenth of it", at_most=_AT_MOST)


def _growth(costs: Sequence[float]) -> float:
    large, small = costs
    return large / small


def _costs(work: Work, kind: str, pairs: int) -> Sequence[float]:
    """A run's CPU time at the large size and at the small, from the pair of median growth.

    The small input is run ten times as often, so that both sides are exposed to noise for as long.
    """
    opening, repeated = (_MALFORMED | _UNFINISHED)[kind]
    small, large = (opening + repeated * (_BYTES * scale // len(repeated)) for scale in (1, 10))
    work(small)  # Imports and compiled patterns are paid for once.
    samples = [(_cpu_ms(work, large, 1), _cpu_ms(work, small, 10)) for _ in range(pairs)]
    return sorted(samples, key=_growth)[pairs // 2]


def _cpu_ms(work: Work, text: str, at_least: int) -> float:
    """The mean of a run, with the collector kept from objects that other suites left."""
    gc.freeze()
    start, runs = time.process_time(), 0
    while runs < at_least or time.process_time() - start < _MEASURABLE_SECONDS:
        work(text)
        runs += 1
    return (time.process_time() - start) * 1000 / runs
