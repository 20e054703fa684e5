"""What every suite shares: scratch workspaces, timing, and the rows of the table."""

import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks import data
from workbench.disk.paths import WorkspacePaths
from workbench.search.index import Index

Shape = Literal["jsonl", "markdown"]
SHAPES: dict[Shape, str] = {"jsonl": "one file", "markdown": "Markdown files"}


class Row(NamedTuple):
    measure: str
    ours: str
    baseline: str = ""
    ratio: str = ""
    target: str = ""
    # None where there is no target.
    met: bool | None = None


def figure(value: float, unit: str = "ms") -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f} {unit}"


def compare(
    measure: str,
    ours: float,
    baseline: float,
    baseline_name: str,
    *,
    at_most: float | None = None,
    faster_by: float | None = None,
    unit: str = "ms",
) -> Row:
    row = Row(measure, figure(ours, unit), f"{figure(baseline, unit)}, {baseline_name}")
    if at_most is not None:
        ratio = ours / baseline
        return row._replace(ratio=f"{ratio:.2f}x", target=f"≤ {at_most:g}x", met=ratio <= at_most)
    ratio = baseline / ours
    row = row._replace(ratio=f"{ratio:.1f}x faster" if ratio >= 1 else f"{1 / ratio:.1f}x slower")
    if faster_by is not None:
        return row._replace(target=f"≥ {faster_by:g}x faster", met=ratio >= faster_by)
    return row


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def p50(samples: Sequence[float]) -> float:
    return statistics.median(samples)


def p95(samples: Sequence[float]) -> float:
    return sorted(samples)[math.ceil(len(samples) * 0.95) - 1]


def process_ms(argv: Sequence[str | Path], cwd: Path | None = None, stdin: bytes = b"") -> float:
    """A whole process, which must succeed."""
    return timed(
        lambda: subprocess.run(argv, cwd=cwd, input=stdin, capture_output=True, check=True)
    )


def interleaved(runs: int, *sides: Callable[[], float]) -> list[list[float]]:
    """Each side's samples, taken in turn so that a busy moment falls on all alike."""
    rounds = [[side() for side in sides] for _ in range(runs)]
    return [list(samples) for samples in zip(*rounds, strict=True)]


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


class Bench:
    def __init__(self, folder: Path, entries: int) -> None:
        self.folder, self.entries = folder, entries
        self.workbench = [str(Path(sys.executable).with_name("workbench"))]

    def files(self, shape: Shape, entries: int | None = None) -> Path:
        """A generated workspace, which may not be indexed yet."""
        entries = entries or self.entries
        root = self.folder / f"{shape}-{entries}"
        if not (root / ".git").exists():
            (data.write_jsonl if shape == "jsonl" else data.write_markdown)(root, entries)
            (root / ".git").mkdir()
        data.write_instructions(root)
        return root

    def workspace(self, shape: Shape, entries: int | None = None) -> Path:
        """The same, indexed. Suites share it, so leave it as you found it."""
        root = self.files(shape, entries)
        index = Index(WorkspacePaths.open(root))
        index.refresh()
        instructions = index.counts("path", "kind:instruction")
        if instructions.keys() != data.INSTRUCTIONS.keys():
            raise RuntimeError(f"Some instruction files of {root} were not found")
        if (found := len(index.search("-kind:instruction"))) != (entries or self.entries):
            raise RuntimeError(f"{root} gave {found:,} entries")
        return root
