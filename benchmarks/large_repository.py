"""A repository of many files, in which nested instruction files have to be found."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from uuid import uuid4

from benchmarks import data
from benchmarks.app import EMPTY_APP, first_frame
from benchmarks.harness import Bench, Row, compare, interleaved, p50, process_ms
from workbench.disk.paths import WorkspacePaths
from workbench.features.instructions.survey import SURVEYED

_RUNS = 11
_IN_A_FOLDER, _FOLDERS_IN_A_PACKAGE = 10, 100
_MANUAL = "# Guide\n\n" + "".join(
    f"## Topic {topic}\n\n"
    + "".join(f"- Check step {n} of topic {topic}.\n" for n in range(10))
    + "\n"
    for topic in range(20)
)


def run(bench: Bench) -> Iterator[Row]:
    root, place = _repository(bench), f"a repository of {bench.entries:,} files"
    surveyed = Path(WorkspacePaths.open(root).own.cache, SURVEYED)
    surveyed.unlink(missing_ok=True)
    listing = [*bench.workbench, "list", "--kind", "instruction", "--limit", "0", "--json"]
    listed = json.loads(subprocess.run(listing, cwd=root, capture_output=True, check=True).stdout)
    written = (*root.glob("**/AGENTS.md"), root / "CLAUDE.md")
    if {entry["path"] for entry in listed} != {str(file.relative_to(root)) for file in written}:
        raise RuntimeError(f"Some instruction files of {root} were not found")
    empty = partial(first_frame, [sys.executable, "-c", EMPTY_APP])
    ours, theirs = interleaved(_RUNS, partial(first_frame, bench.workbench, root), empty)
    yield compare(
        f"First frame, {place}", p50(ours), p50(theirs), "an empty Textual app", at_most=2
    )
    bare = partial(process_ms, [sys.executable, "-c", "pass"])

    def hook(name: str) -> float:
        event = {"session_id": str(uuid4()), "cwd": str(root), "prompt": "Check the steps"}
        return process_ms([*bench.workbench, "hook", name], stdin=json.dumps(event).encode())

    for name in ("session-start", "prompt"):
        ours, theirs = interleaved(_RUNS, partial(hook, name), bare)
        yield compare(
            f"`hook {name}`, {place}", p50(ours), p50(theirs), "`python -c pass`", at_most=5
        )
    search = partial(process_ms, [*bench.workbench, "search", "step"], root)

    def first_search() -> float:
        surveyed.unlink(missing_ok=True)
        return search()

    first, later, theirs = map(p50, interleaved(_RUNS, first_search, search, bare))
    yield compare(f"`search`, {place}", later, theirs, "`python -c pass`", at_most=7)
    measure = "The first `search` of a minute, which checks each folder"
    yield compare(measure, first, theirs, "`python -c pass`")


def _repository(bench: Bench) -> Path:
    """Ten files to a folder, and an AGENTS.md at the root and in every fifth package."""
    root = bench.folder / f"files-{bench.entries}"
    if not (root / ".git").exists():
        for number in range(bench.entries // _IN_A_FOLDER):
            package, module = divmod(number, _FOLDERS_IN_A_PACKAGE)
            folder = root / f"packages/package{package}/module{module}"
            folder.mkdir(parents=True, exist_ok=True)
            for file in range(_IN_A_FOLDER):
                (folder / f"file{file}.py").touch()
            if not module and not package % 5:
                (folder.parent / "AGENTS.md").write_text(f"- Build package {package} alone.\n")
        (root / "AGENTS.md").write_text(_MANUAL)
        subprocess.run(["git", "init", "-q", root], check=True)
    data.write_instructions(root)
    return root
