"""Whole processes of the hooks, each the first of its session, so that it has most to say."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from uuid import uuid4

from benchmarks.data import notes
from benchmarks.harness import SHAPES, Bench, Row, compare, interleaved, p50, process_ms
from workbench.disk.paths import WorkspacePaths
from workbench.search.discovery_cache import NOTE, index_path

_RUNS = 21
# It quotes a note, because the commonest words alone rightly bring nothing from a large store.
_QUOTED = " ".join(next(filter(str.isascii, notes(20))).split()[:10])
_PROMPT = f"{_QUOTED} is back after the deploy, can you find out why?"
_USUAL_ENTRIES = 500


def run(bench: Bench) -> Iterator[Row]:
    bare = partial(process_ms, [sys.executable, "-c", "pass"])
    usual = bench.workspace("markdown", min(bench.entries, _USUAL_ENTRIES))
    places = {f"{min(bench.entries, _USUAL_ENTRIES):,} entries": usual}
    places |= {f"{bench.entries:,} in {name}": bench.workspace(s) for s, name in SHAPES.items()}
    for place, root in places.items():
        prompted = [*bench.workbench, "hook", "prompt"]
        if not subprocess.check_output(prompted, input=_event(root)):
            raise RuntimeError(f"The prompt hook gave nothing in {root}")
        for name in ("session-start", "prompt", "stop"):
            ours, theirs = interleaved(_RUNS, partial(_hook_ms, bench, name, root), bare)
            measure = f"`hook {name}`, whole process, {place}"
            yield compare(measure, p50(ours), p50(theirs), "`python -c pass`", at_most=5)
    root = bench.workspace("markdown")
    note = Path(index_path(WorkspacePaths.open(root)), NOTE)

    def after_a_pause(name: str) -> float:
        os.utime(note, (0, 0))
        return _hook_ms(bench, name, root)

    for name in ("session-start", "prompt"):
        ours, theirs = interleaved(_RUNS, partial(after_a_pause, name), bare)
        measure = f"`hook {name}` after ten idle minutes, {bench.entries:,} in Markdown files"
        yield compare(measure, p50(ours), p50(theirs), "`python -c pass`")


def _hook_ms(bench: Bench, name: str, root: Path) -> float:
    return process_ms([*bench.workbench, "hook", name], stdin=_event(root))


def _event(root: Path) -> bytes:
    event = {"session_id": str(uuid4()), "cwd": str(root), "prompt": _PROMPT}
    return json.dumps(event).encode()
