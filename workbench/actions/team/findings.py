"""Read the findings of some checkouts."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from workbench.actions.team.fleet import Checkout
from workbench.disk.folders import within
from workbench.disk.reading import read_text
from workbench.disk.site import Site
from workbench.model.errors import BadFile, Problem
from workbench.search.staleness import Progress
from workbench.stores.team import earlier, log
from workbench.stores.team.candidate import wording_of
from workbench.stores.team.log import Finding

_LOGS = f"{log.FOLDER}/*.md"


class Gathered(NamedTuple):
    # Oldest first, without repeats and without lines that say nothing.
    findings: list[Finding]
    problems: list[Problem]
    # Repository -> the first and the last day on which it logged a review, even a clean one.
    reviewed: dict[str, tuple[str, str]]


class File(NamedTuple):
    checkout: Checkout
    pattern: str
    path: str
    # Changes when the file does.
    signature: tuple[int, ...]


def first_day(days: int, before: date | None = None) -> str:
    end = before or date.today()
    return (end - timedelta(min(days, (end - date.min).days))).isoformat()


def files_of(checkouts: Sequence[Checkout], since: str) -> tuple[File, ...]:
    """Those that may hold findings from the day `since` on."""
    return tuple(file for checkout in checkouts for file in _files(checkout, since))


def _files(checkout: Checkout, since: str) -> Iterator[File]:
    for pattern in (_LOGS, *earlier.READERS):
        for name in sorted(glob.glob(pattern, root_dir=checkout.folder)):
            path = os.path.join(checkout.folder, name)
            # A log is dated by its lines, whatever its name.
            if pattern == _LOGS or (
                (earlier.named_day(name) or "") >= since and "team-pattern" not in name
            ):
                with suppress(OSError):  # It has just gone, or is a link to nothing.
                    status = os.stat(path)
                    signature = status.st_ino, status.st_size, status.st_mtime_ns
                    yield File(checkout, pattern, path, signature)


def gather(
    site: Site, checkouts: Sequence[Checkout], since: str, progress: Progress | None = None
) -> Gathered:
    """What was found from the day `since` on."""
    files = files_of(checkouts, since)
    logged: list[Finding] = []
    others: list[Finding] = []
    problems: list[Problem] = []
    names = {checkout.name.casefold(): checkout.name for checkout in checkouts}
    reviewed: dict[str, tuple[str, str]] = {}

    def note_review(repo: str, day: str) -> None:
        first, last = reviewed.get(repo, (day, day))
        reviewed[repo] = min(first, day), max(last, day)

    for done, file in enumerate(files):
        if progress:
            progress(done, len(files))
        own = file.checkout.name
        try:
            found = _findings_in(site, file, problems)
        except BadFile as error:
            problems.append(error.problem)
            continue
        if file.pattern.endswith(".json"):
            note_review(own, earlier.named_day(file.path) or since)
        for finding in found:
            if finding.day >= since:
                said = finding.repo.casefold()
                is_own = said == own.rpartition("/")[2].casefold()
                repo = own if is_own else names.setdefault(said, finding.repo)
                note_review(repo, finding.day)
                if wording_of(finding):
                    kept = finding if repo == finding.repo else finding._replace(repo=repo)
                    (logged if file.pattern == _LOGS else others).append(kept)
    findings = log.distinct(sorted(logged)) + list(_not_logged(others, logged))
    return Gathered(sorted(findings), problems, reviewed)


def _findings_in(site: Site, file: File, problems: list[Problem]) -> list[Finding]:
    shown = site.shown(file.path)
    if not within(os.path.realpath(file.path), file.checkout.folder):
        raise BadFile(Problem(shown, 1, "It leads outside its repository", "Replace the link"))
    text = read_text(file.path, shown) or ""
    if file.pattern != _LOGS:
        return earlier.READERS[file.pattern](text, shown, file.checkout.name)
    findings, wrong = log.read_log(text, shown, file.checkout.name)
    problems += wrong
    return findings


def _not_logged(others: list[Finding], logged: list[Finding]) -> Iterator[Finding]:
    """A saved review repeats what the hook logged that day, at the same line or in its words."""

    def marks(finding: Finding) -> set[tuple[str, str, str]]:
        said = {wording_of(finding), *[finding.file] * (":" in finding.file)}
        return {(finding.repo, finding.day, mark) for mark in said}

    seen = {mark for finding in (logged if others else ()) for mark in marks(finding)}
    return (finding for finding in log.distinct(others) if seen.isdisjoint(marks(finding)))
