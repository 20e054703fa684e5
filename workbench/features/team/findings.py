"""Gather the findings of some checkouts: from review logs, saved reviews, notes and proposals."""

import glob
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from workbench.disk.folders import within
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import read_text
from workbench.features.team import comment_log, review_log
from workbench.features.team.candidate import wording_of
from workbench.features.team.finding_text import Remark, remarks
from workbench.features.team.fleet import Checkout
from workbench.features.team.review_log import Finding, new_finding
from workbench.model import Progress, limits
from workbench.model.errors import BadFile, Problem
from workbench.text.dates import iso
from workbench.text.markdown import Page, label, plain
from workbench.text.sentences import sentences
from workbench.text.structured import load_json

_NAMED_DAY = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_FEWEST_WORDS = 3

_LOGS = f"{review_log.FOLDER}/*.md"
_COMMENTS = f"{comment_log.FOLDER}/*.jsonl"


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


def gather(
    paths: WorkspacePaths,
    checkouts: Sequence[Checkout],
    since: str,
    progress: Progress | None = None,
) -> Gathered:
    """What was found from the day `since` on."""
    files = files_of(paths, checkouts, since)
    logged: list[Finding] = []
    others: list[Finding] = []
    problems: list[Problem] = []
    names = {checkout.name.casefold(): checkout.name for checkout in checkouts}
    reviewed: dict[str, tuple[str, str]] = {}
    comments: dict[str, comment_log.Comment] = {}

    def note_review(repo: str, day: str) -> None:
        first, last = reviewed.get(repo, (day, day))
        reviewed[repo] = min(first, day), max(last, day)

    for done, file in enumerate(files):
        if progress:
            progress(done, len(files))
        own = file.checkout.name
        # A worktree's own log may call the repository by that worktree's name.
        called = (
            own.rpartition("/")[2],
            review_log.repo_name(os.path.basename(file.checkout.folder)),
        )
        aliases = {name.casefold() for name in called}
        try:
            if file.pattern == _COMMENTS:
                saved, wrong = comment_log.read_comments(*_read(paths, file))
                comments |= {comment.key: comment for comment in saved}
                problems += wrong
                continue
            found = _findings_in(paths, file, problems)
        except BadFile as error:
            problems.append(error.problem)
            continue
        if file.pattern.endswith(".json"):
            note_review(own, named_day(file.path) or since)
        for finding in found:
            if finding.day >= since:
                if finding.comment and (comment := comments.get(finding.key)):
                    finding = comment.completing(finding)
                said = finding.repo.casefold()
                is_own = said in aliases
                repo = own if is_own else names.setdefault(said, finding.repo)
                note_review(repo, finding.day)
                if wording_of(finding):
                    kept = finding if repo == finding.repo else finding._replace(repo=repo)
                    (logged if file.pattern == _LOGS else others).append(kept)
    findings = review_log.distinct(sorted(logged)) + list(_not_logged(others, logged))
    return Gathered(sorted(findings), problems, reviewed)


def files_of(paths: WorkspacePaths, checkouts: Sequence[Checkout], since: str) -> tuple[File, ...]:
    """Those that may hold findings from the day `since` on."""
    return tuple(
        file
        for checkout in checkouts
        for folder in checkout.log_folders(paths)
        for file in _files(checkout._replace(folder=folder), since, folder == checkout.folder)
    )


def first_day(days: int, before: date | None = None) -> str:
    end = before or date.today()
    return (end - timedelta(min(days, (end - date.min).days))).isoformat()


def _files(checkout: Checkout, since: str, is_whole: bool) -> Iterator[File]:
    for pattern in (_COMMENTS, _LOGS, *(READERS if is_whole else ())):
        for name in sorted(glob.glob(pattern, root_dir=checkout.folder)):
            path = os.path.join(checkout.folder, name)
            # A log is dated by its lines, whatever its name.
            if pattern in (_COMMENTS, _LOGS) or (
                (named_day(name) or "") >= since and "team-pattern" not in name
            ):
                with suppress(OSError):  # It has just gone, or is a link to nothing.
                    status = os.stat(path)
                    signature = status.st_ino, status.st_size, status.st_mtime_ns
                    yield File(checkout, pattern, path, signature)


def _read(paths: WorkspacePaths, file: File) -> tuple[str, str]:
    """Its text, and its name in messages."""
    shown = paths.shown(file.path)
    if not within(os.path.realpath(file.path), file.checkout.folder):
        raise BadFile(Problem(shown, 1, "It leads outside its repository", "Replace the link"))
    return read_text(file.path, shown, limits.FILE_BYTES) or "", shown


def _findings_in(paths: WorkspacePaths, file: File, problems: list[Problem]) -> list[Finding]:
    text, shown = _read(paths, file)
    if file.pattern != _LOGS:
        return READERS[file.pattern](text, shown, file.checkout.name)
    findings, wrong = review_log.read_log(text, shown, file.checkout.name)
    problems += wrong
    return findings


def _not_logged(others: list[Finding], logged: list[Finding]) -> Iterator[Finding]:
    """A saved review repeats what the hook logged that day, at the same line or in its words."""

    def marks(finding: Finding) -> set[tuple[str, str, str]]:
        said = {wording_of(finding), *[finding.file] * (":" in finding.file)}
        return {(finding.repo, finding.day, mark) for mark in said}

    seen = {mark for finding in (logged if others else ()) for mark in marks(finding)}
    return (finding for finding in review_log.distinct(others) if seen.isdisjoint(marks(finding)))


def named_day(path: str) -> str | None:
    found = _NAMED_DAY.match(posixpath.basename(path))
    return iso("-".join(found.groups())) if found else None


def read_review(text: str, path: str, repo: str) -> list[Finding]:
    saved = load_json(text, path)
    rows = saved.get("findings") if isinstance(saved, dict) else None
    if not isinstance(rows, list):
        raise BadFile(Problem(path, 1, "This review has no list of findings", "Remove the file"))
    found = []
    for row in rows:
        if isinstance(row, dict) and isinstance(row.get("text"), str):
            place = ":".join(str(row[key]) for key in ("path", "line") if row.get(key))
            severity, origin = (str(row.get(key) or "") for key in ("severity", "origin"))
            found.append(Remark(row["text"], severity, origin, place))
    return _dated(found, path, repo, "review")


def read_mentoring(text: str, path: str, repo: str) -> list[Finding]:
    page = Page(text, path)
    return _dated(remarks(text) or _points(page, 0, len(page.lines)), path, repo, "mentor")


def read_proposal(text: str, path: str, repo: str) -> list[Finding]:
    """A team pattern only sums up other findings, so it is never evidence itself."""
    if "team-pattern" in posixpath.basename(path):
        return []
    page = Page(text, path)
    found = remarks(text)
    if not found and "mentor-standard-gap" in path:
        found = list(_points(page, 0, len(page.lines)))[:1]
    for heading in page.headings():
        if plain(heading.text).casefold().startswith("corrections"):
            found += _points(page, heading.start + 1, heading.end)
    return _dated(found, path, repo, "proposal")


# Glob below a checkout -> its reader.
READERS: dict[str, Callable[[str, str, str], list[Finding]]] = {
    ".octopus/reviews/*.json": read_review,
    "docs/mentoring/*.md": read_mentoring,
    ".octopus/proposals/*.md": read_proposal,
    ".octopus/proposals/archive/*/*.md": read_proposal,
}


def _points(page: Page, start: int, end: int) -> Iterator[Remark]:
    """The opening sentence of each bullet and paragraph."""
    while start < end:
        stop = start + 1
        if page.roles[start] == "bullet":
            bullet = next(page.bullets(start, end))
            stop, text = bullet.end, page.bullet_text(bullet)
        elif page.roles[start] == "text":
            while stop < end and page.roles[stop] == "text":
                stop += 1
            text = page.raw(start, stop)
        else:
            text = ""
        start = stop
        if (named := label(text)) and "**" in named.prefix:
            text = "" if named.key in ("date", "session", "project", "promoted") else named.value
        sentence = next(sentences(plain(text[:2000]).strip('"“”> '), any_case=True), "")
        if len(sentence.split()) >= _FEWEST_WORDS or not sentence.isascii():
            yield Remark(sentence)


def _dated(found: Iterable[Remark], path: str, repo: str, source: str) -> list[Finding]:
    day = named_day(path)
    if day is None:
        return []
    return [new_finding(day, repo, r.topic, r.severity, r.source or source, r.file) for r in found]
