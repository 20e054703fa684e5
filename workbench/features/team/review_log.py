"""Octopus's review log, `.octopus/review-log/<date>.md`, and the stop hook that adds to it."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.clients.transcript_lines import file_of, read_transcript
from workbench.disk.folders import write_private
from workbench.disk.paths import REVIEW_LOG, WorkspacePaths
from workbench.disk.reading import read_text
from workbench.disk.repository import project_name
from workbench.features.team.finding_text import SEVERITIES, Remark, gist, remarks
from workbench.model.errors import BadFile, Problem
from workbench.model.session import Message
from workbench.text.dates import iso
from workbench.text.safety import mask_secrets
from workbench.text.strings import (
    checksum,
    counted,
    normalised,
    one_line,
    visible,
    without_terminal_codes,
)

if TYPE_CHECKING:
    from workbench.model.plan import Append, Plan

FOLDER = REVIEW_LOG
TOPIC_LENGTH = 160

_FIELD = re.compile(r"\s*([A-Za-z]+)\s*=(.*)")
_TOPIC = re.compile(r"\|\s*+topic\s*+=\s*+", re.I)
_PULL = re.compile(r"/pulls?/(\d+)")
_OPEN_QUOTES, _CLOSE_QUOTES = ('"', "“"), ('"', "”")
_FORM = 'Write it as: - DATE | repo=NAME | sev=ADVISORY | topic="TEXT"'


class Finding(NamedTuple):
    # ISO 8601: a date, or a time with its offset.
    time: str
    repo: str
    topic: str
    severity: str = "ADVISORY"
    source: str = ""
    file: str = ""
    # Tells an imported pull-request comment from every other.
    comment: str = ""
    # A comment's address and its whole text. The log has no room for these: see `comment_log`.
    url: str = ""
    text: str = ""

    @property
    def occasion(self) -> str:
        """What is counted. Several comments on one pull request are one occasion."""
        pull = _PULL.search(self.url)
        return f"{self.repo.casefold()}|{pull[1]}" if pull else self.key

    @property
    def day(self) -> str:
        return self.time[:10]

    @property
    def key(self) -> str:
        """Octopus's hook logs a finding again after every turn, so one counts once a day."""
        if self.comment:  # Its line moves as the pull request changes, and its words can be edited.
            return f"{self.time}|{self.repo.casefold()}|{self.comment}"
        return f"{self.day}|{self.repo.casefold()}|{self.file}|{normalised(self.topic)}"


def new_finding(
    time: str,
    repo: str,
    topic: str,
    severity: str = "",
    source: str = "",
    file: str = "",
    comment: str = "",
) -> Finding:
    """A finding from any source, as a line of the log can hold it."""
    topic = one_line(printable(mask_secrets(topic[:4000])), TOPIC_LENGTH)
    details = map(_field, (source, file, comment))
    return Finding(time, repo_name(repo), topic, _severity(severity), *details)


@lru_cache(maxsize=1024)
def repo_name(name: str) -> str:
    """`name` as one word that a log line and a list of names can both hold."""
    return re.sub(r"[^\w./-]+", "-", name).strip("-./") or "repository"


def read_log(text: str, path: str, repo: str) -> tuple[list[Finding], list[Problem]]:
    """`repo` stands in where a line names none. Headings and notes between lines are skipped."""
    findings, problems = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if opening := _TOPIC.search(line):
            head = line[: opening.start()].lstrip("-*+ \t").split("|")
            if time := _time(head[0].strip()):
                findings.append(_finding(time, head[1:], line[opening.end() :], repo))
            else:
                cause = f"'{one_line(head[0], 40)}' is not a date"
                problems.append(Problem(path, number, cause, "Write it as YYYY-MM-DD"))
        elif "repo=" in line or "sev=" in line or "topic=" in line:
            problems.append(Problem(path, number, "This finding is incomplete", _FORM))
    return findings, problems


def log_line(finding: Finding) -> str:
    time, repo, topic, severity, source, file, comment, *_ = finding
    parts = [time, f"repo={repo}", source and f"src={source}", f"sev={severity}"]
    parts += [f'topic="{topic}"', file and f"file={file}", comment and f"comment={comment}"]
    return f"- {' | '.join(filter(None, parts))}\n"


def log_path(day: str) -> str:
    return f"{FOLDER}/{day}.md"


def at_home(paths: WorkspacePaths, path: str) -> str:
    """A path in the log, which a worktree shares with its main checkout, as a plan names it."""
    return paths.shown(os.path.join(paths.log_home, path))


def homed(paths: WorkspacePaths, edits: "Iterable[Append]") -> "list[Append]":
    return [edit._replace(path=at_home(paths, edit.path)) for edit in edits]


def log_edits(findings: Iterable[Finding]) -> "list[Append]":
    """Add each finding to its day's file, in a folder that ignores itself in git."""
    from workbench.model.plan import Append

    days: dict[str, list[str]] = {}
    for finding in findings:
        days.setdefault(finding.day, []).append(log_line(finding))
    edits = [Append(log_path(day), "".join(lines)) for day, lines in sorted(days.items())]
    return edits and [Append(f"{FOLDER}/.gitignore", "", header="*\n"), *edits]


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(finding.key, finding)
    return list(first.values())


def occasions(findings: Iterable[Finding]) -> list[Finding]:
    """The earliest finding of each occasion, oldest first."""
    first: dict[str, Finding] = {}
    for finding in sorted(findings):
        first.setdefault(finding.occasion, finding)
    return list(first.values())


_time = lru_cache(maxsize=1024)(iso)


def _finding(time: str, fields: list[str], rest: str, repo: str) -> Finding:
    # The topic is not escaped, so the fields after it are taken off from the right.
    parts = rest.split("|")
    quoted = rest.startswith(_OPEN_QUOTES)
    while len(parts) > 1 and _FIELD.match(parts[-1]):
        if quoted and parts[-1].rstrip().endswith(_CLOSE_QUOTES) and parts[-1].count('"') != 2:
            break
        if quoted and '"' in parts[-1] and not parts[-2].rstrip().endswith(_CLOSE_QUOTES):
            break
        fields.append(parts.pop())
    topic = "|".join(parts).strip()
    if quoted:
        topic = topic[1:-1] if topic.endswith(_CLOSE_QUOTES) else topic[1:]
    said = {
        found[1].lower(): found[2].strip().strip('" ')
        for found in map(_FIELD.match, fields)
        if found
    }
    return Finding(
        time,
        repo_name(said.get("repo") or repo),
        one_line(mask_secrets(topic[:4000])),
        _severity(said.get("sev", "")),
        said.get("src", ""),
        said.get("file", ""),
        said.get("comment", ""),
    )


def _severity(word: str) -> str:
    return SEVERITIES.get(word.strip().upper(), "ADVISORY")


def _field(value: str) -> str:
    return one_line(printable(re.sub('[|"“”]', " ", value)), 300)


def printable(text: str) -> str:
    """`text` without colour codes, and with any other control character written out."""
    return visible(re.sub(r"\r\n?", "\n", without_terminal_codes(text)).replace("\0", ""))


AGENT = "review log"


def on_stop(paths: WorkspacePaths, event: Mapping[str, Any]) -> None:
    transcript = event.get("transcript_path")
    session = str(event.get("session_id") or transcript)
    # The transcript can lag behind the hook.
    last = event.get("last_assistant_message")
    texts = [(last, "")] if isinstance(last, str) else []
    cursor, start, end = "", 0, 0
    file = os.path.expanduser(transcript) if isinstance(transcript, str) else ""
    if os.path.isfile(file_of(file)):
        cursor = os.path.join(_folder(paths), f"{_mark(os.path.realpath(file))}.offset")
        reading = read_transcript(file, start := _offset(cursor))
        texts[:0] = [(m.text, m.time) for m in reading.messages if _may_report(m)]
        end = reading.offset
    said = [(remark, time) for text, time in texts for remark in remarks(text)]
    if said:
        from workbench.disk.writer import Writer

        # Not through the workspace, which would bring the index up to date.
        with (writer := Writer(paths)).locked():
            if plan := log_findings(paths, session, said):
                writer.apply(plan, AGENT)
    if end != start:
        write_private(cursor, str(end).encode())


def _may_report(message: Message) -> bool:
    return message.role == "assistant" or message.tool == "ReportFindings"


def log_findings(paths: WorkspacePaths, session: str, said: list[tuple[Remark, str]]) -> "Plan":
    """Add what neither this session nor today's log has yet.

    Each remark has its message's time: a resumed session repeats old messages in a new transcript.
    """
    from workbench.model.plan import Append, Plan

    now = datetime.now().astimezone().isoformat(timespec="seconds")
    repo, path = project_name(paths.root), at_home(paths, log_path(now[:10]))
    seen_file = os.path.join(_folder(paths), "logged.txt")
    seen = set((read_text(seen_file) or "").split())
    today = read_log(read_text(paths.readable(path), path) or "", path, repo)[0]
    logged = {_what(finding) for finding in today}
    new, marks = [], []
    for remark, time in said:
        finding = new_finding(now, repo, *remark)
        what = _what(finding)
        own = {_mark(f"{scope}|{what}") for scope in (session, time) if scope}
        if seen.isdisjoint(own) and what not in logged:
            new.append(finding)
            logged.add(what)
        marks += sorted(own - seen)
        seen |= own
    edits = homed(paths, log_edits(new))
    edits += [Append(seen_file, " ".join(marks) + "\n")] * bool(marks)
    summary = f"Logged {counted(len(new), 'review finding')}"
    return Plan(summary, tuple(edits), agent=AGENT, bookkeeping=not new)


def _what(finding: Finding) -> str:
    return f"{finding.file}|{normalised(gist(finding.topic))}"


def _offset(cursor: str) -> int:
    # Reading from the start again logs nothing twice.
    with suppress(BadFile, ValueError):
        return max(int(read_text(cursor) or 0), 0)
    return 0


def _mark(text: str) -> str:
    return checksum(text.encode(errors="replace"))


def _folder(paths: WorkspacePaths) -> str:
    return os.path.join(paths.own.state, "review-log-1")
