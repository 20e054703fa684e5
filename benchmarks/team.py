"""Team mining: how it scales, and how well findings are grouped."""

import math
import os
import subprocess
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from benchmarks import data, team_grouping
from benchmarks.harness import Bench, Row, compare, figure
from benchmarks.text import Writer

REPOSITORIES = 500
_FINDINGS_A_REVIEW = 8
# Runs a command and prints its CPU seconds and peak memory, which only its parent can ask for.
_USAGE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)"""


def run(bench: Bench) -> Iterator[Row]:
    yield from _scaling(bench)
    if samples := os.environ.get("WORKBENCH_SAMPLES"):
        yield from _grouping(bench, Path(samples, "quality"))


def _grouping(bench: Bench, quality: Path) -> Iterator[Row]:
    root = bench.folder / "real-comments"
    (root / ".git").mkdir(parents=True)
    files = sorted(map(str, quality.glob("review-comments/*.json")))
    argv = [*bench.workbench, "-C", str(root), "team", "import", *files]
    subprocess.run(argv, check=True, capture_output=True)
    groups = team_grouping.groups_in(str(root))
    for name, repos in team_grouping.parts(quality).items():
        precision, recall = team_grouping.score(groups, quality, repos)
        row = Row(f"Grouping without a model, {name}", f"{precision:.2f} at {recall:.2f}")
        yield row._replace(target="≥ 0.6 at 0.10", met=precision >= 0.6 and recall >= 0.1)


def _scaling(bench: Bench) -> Iterator[Row]:
    many = max(bench.entries, 1000)  # A tenth of fewer would have no pattern to find.
    few = many // 10
    fleets = {size: write_fleet(bench.folder / f"fleet-{size}", size) for size in (few, many)}
    before, (seconds, megabytes), after = (
        _mine(bench, fleets[size], bench.folder / f"manager-{number}")
        for number, size in enumerate((few, many, few))
    )
    measure = f"team mine, {many:,} findings in {REPOSITORIES} repositories"
    baseline = (before[0] + after[0]) / 2
    yield compare(f"{measure}, CPU", seconds, baseline, f"{few:,} findings", at_most=12, unit="s")
    peak = figure(megabytes, "MB")
    yield Row(f"{measure}, peak memory", peak, target="< 1 GB", met=megabytes < 1000)


def _mine(bench: Bench, fleet: Path, root: Path) -> tuple[float, float]:
    """CPU seconds and megabytes of a first run, which writes and indexes every candidate."""
    (root / ".git").mkdir(parents=True)
    data.write_instructions(root)
    argv = [*bench.workbench, "-C", str(root), "team", "mine", "--fleet", str(fleet)]
    seconds, peak = map(
        float, subprocess.check_output([sys.executable, "-c", _USAGE, *argv]).split()
    )
    if not any(root.glob(".octopus/proposals/*.md")):
        raise RuntimeError(f"{fleet} gave no candidate")
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def write_fleet(folder: Path, findings: int) -> Path:
    """Half of the findings vary one of 300 themes, and the others are said once."""
    writer, today = Writer(4), date.today()
    pick, themes = writer.random.choice, [writer.words(6) for _ in range(300)]
    logs: dict[Path, list[str]] = {}
    for number in range(findings):
        if number % _FINDINGS_A_REVIEW == 0:
            repo = f"repo-{number // _FINDINGS_A_REVIEW % REPOSITORIES}"
            day = today - timedelta(writer.random.randrange(90))
        if number % 2:
            words = [*themes[math.floor(300 * writer.random.random() ** 2)], writer.word()]
            topic = f"{' '.join(words)} in `{writer.code()}`"
        else:
            topic = writer.sentence()
        severity, file = pick(("BLOCKING", "ADVISORY")), f"src/{writer.word()}.py:{number % 400}"
        logs.setdefault(folder / repo / f".octopus/review-log/{day}.md", []).append(
            f'- {day} | repo={repo} | sev={severity} | topic="{topic}" | file={file}\n'
        )
    for number in range(REPOSITORIES):
        (folder / f"repo-{number}/.octopus/review-log").mkdir(parents=True)
    for file, lines in logs.items():
        file.write_text("".join(lines), "utf-8")
    fleet = folder / "fleet.yml"
    fleet.write_text("repos:\n" + "".join(f"  - repo-{n}\n" for n in range(REPOSITORIES)), "utf-8")
    return fleet
