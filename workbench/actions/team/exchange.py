"""Import findings and GitHub issues from files, and export the review log as one."""

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from workbench.actions.desk import Desk
from workbench.actions.stage import Stage
from workbench.actions.team.findings import first_day, gather
from workbench.actions.team.fleet import own_checkout
from workbench.disk.reading import read_text
from workbench.model import limits
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.filters import Filter
from workbench.model.plan import Plan, Rewrite
from workbench.model.text import counted
from workbench.stores import issues
from workbench.stores.base import Document
from workbench.stores.issues import Issue
from workbench.stores.team import exchange, log
from workbench.stores.team.log import Finding
from workbench.stores.whole_files import free_path, stem


class Tally(NamedTuple):
    findings: int
    issues: int
    already_here: int
    # Why rows were passed over -> how many.
    skipped: dict[str, int]


def read_file(file: str, name: str) -> str:
    """`name` is `file` as the person gave it."""
    text = read_text(file, name, limits.FILE_BYTES)
    if text is None:
        raise Refusal(f"There is no file {name}", "Name the saved output of gh, or a log's export")
    return text


def import_files(
    desk: Desk, texts: Mapping[str, str], repo: str | None = None
) -> tuple[Plan, Tally]:
    """`texts` holds each file's text by its name. `repo` overrides the repository they name."""
    stage, own = Stage(desk), own_checkout(desk.site).name
    read = [exchange.read_import(text, path, own) for path, text in texts.items()]
    stage.warnings += [str(problem) for each in read for problem in each.problems]
    findings = [finding for each in read for finding in each.findings]
    if repo:
        findings = [finding._replace(repo=log.repo_name(repo)) for finding in findings]
    new = _not_logged(stage, log.distinct(findings), own)
    stage.write(*log.log_edits(new))
    listed = [issue for each in read for issue in each.issues]
    added = _stage_issues(stage, listed)
    skipped: Counter[str] = sum((each.skipped for each in read), Counter())
    tally = Tally(len(new), added, len(findings) + len(listed) - len(new) - added, dict(skipped))
    what = [counted(len(new), "finding")] * bool(findings or not listed)
    what += [counted(added, "issue")] * bool(listed)
    notes = [f"{tally.already_here:,} already here"] * bool(tally.already_here)
    notes += [f"{counted(count, why)} skipped" for why, count in skipped.items()]
    summary = f"Imported {' and '.join(what)}" + (f" ({', '.join(notes)})" if notes else "")
    return stage.plan(summary), tally


def logs_findings(plan: Plan) -> bool:
    return any(edit.path.startswith(log.FOLDER) for edit in plan.edits)


def export_log(desk: Desk, since_days: int | None = None) -> tuple[dict[str, Any], list[str]]:
    """This repository's findings as one JSON value, and any warnings."""
    own = own_checkout(desk.site)
    found = gather(desk.site, [own], "" if since_days is None else first_day(since_days))
    return exchange.exported(found.findings), list(map(str, found.problems))


def export_text(exported: dict[str, Any]) -> str:
    return json.dumps(exported, ensure_ascii=False, indent=1) + "\n"


def export_to(desk: Desk, exported: dict[str, Any], file: str) -> Plan:
    stage, path = Stage(desk), desk.site.shown(file)
    stage.reach(os.path.realpath(file), named=os.path.isabs(path))
    old = stage.staged.read(path)
    if old and exchange.FORMAT not in old[:200]:
        raise Refusal(f"{path} holds something else", "Name another file")
    if old != (text := export_text(exported)):
        stage.write(Rewrite(path, old, text))
    return stage.plan(f"Exported {counted(len(exported['findings']), 'finding')} to {path}")


def _not_logged(stage: Stage, findings: Sequence[Finding], own: str) -> list[Finding]:
    logged: set[str] = set()
    for name in stage.staged.names(log.FOLDER) if findings else ():
        if name.endswith(".md"):
            path = f"{log.FOLDER}/{name}"
            logged |= {f.key for f in log.read_log(stage.staged.read(path) or "", path, own)[0]}
    new = []
    for finding in sorted(finding for finding in findings if finding.key not in logged):
        # A line that names no comment, such as the hook's, stands for one comment that repeats it.
        if (unnamed := finding._replace(comment="").key) in logged:
            logged.remove(unnamed)
        else:
            new.append(finding)
    return new


def _stage_issues(stage: Stage, listed: Sequence[Issue]) -> int:
    """Add those that are neither in the queue nor decided, and say how many that is."""
    where = Filter(store="issues", archived=None)
    by_number: dict[str | None, list[Entry]] = {}
    for entry in stage.desk.index.search("", where) if listed else ():
        by_number.setdefault(entry.field("Issue"), []).append(entry)
    files = stage.files()
    for issue in listed:
        known = by_number.setdefault(str(issue.number), [])
        # A decided issue stays decided when its file is gone.
        if any(map(issue.is_same, known)) or (not known and files.remembers(issue.name)):
            continue
        path, text = free_path(files, issues.FOLDER, issue.name, new=True), issue.as_file()
        stage.write(Rewrite(path, None, text))
        known += issues.STORE.parse(Document(path, text)).entries
        stage.refs.append(stem(path))
    return len(stage.refs)
