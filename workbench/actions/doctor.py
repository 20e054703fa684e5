"""What is wrong, by file and line, and the repairs that are safe to offer."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from glob import glob
from typing import Any, NamedTuple

from workbench.actions.desk import Desk
from workbench.actions.places import CAPTURE_PATHS
from workbench.actions.stage import Stage
from workbench.disk.faults import faults_file, read_faults
from workbench.disk.journal import Journal
from workbench.model.errors import BadFile, Problem, Refusal
from workbench.model.plan import Edit, Plan, Rewrite
from workbench.model.source import Mount
from workbench.model.text import counted
from workbench.stores.catalog import store_named

_DURABLE = (
    "*.md",
    "notes/**/*.md",
    "docs/**/*.md",
    "specs/**/*.*",
    "knowledge/**/*.md",
    "rules/**/*.md",
)
_QUEUE_LINK = re.compile(re.escape(CAPTURE_PATHS["queue"]) + r"/\d[\w.-]{0,200}\.md")


class Finding(NamedTuple):
    problem: Problem
    repair: Sequence[Edit] = ()

    def as_json(self) -> dict[str, Any]:
        return self.problem._asdict() | {"fixable": bool(self.repair)}


def examine(desk: Desk) -> list[Finding]:
    site, stage = desk.site, Stage(desk)
    damage = [line for line in Journal(site.own.state).read() if isinstance(line, Problem)]
    problems = [*desk.index.problems(), *site.read_decisions()[1], *damage, *_queue_links(stage)]
    findings = {problem: Finding(problem) for problem in problems}
    findings |= {finding.problem: finding for finding in _audits(stage)}
    for folders in (site.own, site.folders):
        if faults := read_faults(folders):
            file = faults_file(folders)
            clear = [Rewrite(file, stage.staged.read(file), "")]
            findings |= {fault: Finding(fault, clear) for fault in faults}
    return sorted(findings.values(), key=lambda finding: finding.problem[:2])


def repair(desk: Desk, findings: Sequence[Finding]) -> Plan:
    stage, fixable = Stage(desk), [finding for finding in findings if finding.repair]
    stage.write(*dict.fromkeys(edit for finding in fixable for edit in finding.repair))
    return stage.plan(f"Repaired {counted(len(fixable), 'problem')}")


def _audits(stage: Stage) -> Iterator[Finding]:
    paths: dict[tuple[str, Mount], list[str]] = {}
    for source in stage.desk.site.discover().sources:
        paths.setdefault((source.store, source.mount), []).append(source.local)
    for (name, mount), local in paths.items():
        files = stage.files(mount)
        try:
            for problem, edits in store_named(name).audit(files, local):
                placed = problem._replace(path=files.path(problem.path))
                yield Finding(placed, [files.placed(edit) for edit in edits])
        except BadFile as error:
            yield Finding(error.problem)


def _queue_links(stage: Stage) -> Iterator[Problem]:
    cause = "A link into the file queue, which will break when that file is archived"
    root = stage.desk.root
    if not stage.staged.exists(CAPTURE_PATHS["queue"]):
        return
    for path in (p for pattern in _DURABLE for p in glob(pattern, root_dir=root, recursive=True)):
        # A file that isn't text has no links.
        with suppress(Refusal):
            for number, line in enumerate((stage.staged.read(path) or "").split("\n"), 1):
                if _QUEUE_LINK.search(line):
                    yield Problem(path, number, cause, "State the lesson here instead")
