"""Whole processes of the command line."""

import shutil
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks import data
from benchmarks.harness import SHAPES, Bench, Row, compare, interleaved, p50, process_ms

_RUNS = 21
_PACKAGES = 10_000


def run(bench: Bench) -> Iterator[Row]:
    search = [*bench.workbench, "search", "stale cache timeout"]
    bare = partial(process_ms, [sys.executable, "-c", "pass"])
    for shape, name in SHAPES.items():
        ours, theirs = interleaved(_RUNS, partial(process_ms, search, bench.workspace(shape)), bare)
        measure = f"`workbench search`, whole process, {name}"
        yield compare(measure, p50(ours), p50(theirs), "`python -c pass`", at_most=7)
    plain, crowded = bench.workspace("jsonl", 200), bench.folder / "crowded"
    if not crowded.exists():
        shutil.copytree(plain, crowded)
        data.write_node_modules(crowded, _PACKAGES)
    data.write_instructions(crowded)
    sides = [partial(process_ms, search, root) for root in (crowded, plain)]
    ours, theirs = interleaved(_RUNS, *sides)
    measure = f"The same at 200 entries, beside {_PACKAGES:,} packages in `node_modules`"
    yield compare(measure, p50(ours), p50(theirs), "without them", at_most=1.2)
