"""Import findings and GitHub issues from files, and export the review log as one."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC
from typing import Any, NamedTuple

from workbench.actions.plan_builder import PlanBuilder
from workbench.actions.reader import WorkspaceReader
from workbench.disk.counters import refuse_if_later
from workbench.disk.reading import decode, read_bytes
from workbench.features.team import comment_log, comments, issue_store, review_log
from workbench.features.team.comment_log import Comment
from workbench.features.team.finding_text import remarks
from workbench.features.team.findings import first_day, gather
from workbench.features.team.fleet import own_checkout
from workbench.features.team.issue_store import Issue
from workbench.features.team.review_log import Finding, new_finding, read_log
from workbench.model import limits
from workbench.model.entry import Entry
from workbench.model.errors import BadFile, Problem, Refusal, check_version
from workbench.model.filters import Filter
from workbench.model.plan import Plan, Rewrite
from workbench.stores.base import Document, digest
from workbench.stores.entry_files import free_path, stem
from workbench.text.dates import as_written, iso
from workbench.text.strings import counted, one_line
from workbench.text.structured import load_json

FORMAT = "workbench-review-log"
VERSION = 1
COMMENT_SOURCE = "pr-review"

_TAKES = "Give the output of 'gh api --paginate', 'gh issue list --json' or 'team export'"
_REPOSITORY = re.compile(r"https?://[^/]+/(?:api/v3/)?(?:repos/)?[\w.-]+/([\w.-]+)/(?:pull|issue)")
_SPACE = re.compile(r"\s*")


class _Posted(NamedTuple):
    """A comment whose point has yet to be told from its author's boilerplate."""

    finding: Finding
    author: str


class Imported(NamedTuple):
    findings: list[Finding]
    posted: list[_Posted]
    issues: list[Issue]
    # Why rows were passed over -> how many.
    skipped: Counter[str]
    problems: list[Problem]


class Tally(NamedTuple):
    findings: int
    issues: int
    already_here: int
    # Why rows were passed over -> how many.
    skipped: dict[str, int]


def import_files(
    reader: WorkspaceReader, texts: Mapping[str, str], repo: str | None = None
) -> tuple[Plan, Tally]:
    """`texts` holds each file's text by its name. `repo` overrides the repository they name."""
    builder, own = PlanBuilder(reader), own_checkout(reader.paths).name
    read = [read_import(text, path, own) for path, text in texts.items()]
    builder.warnings += [str(problem) for each in read for problem in each.problems]
    saved = _saved_comments(builder) if any(each.findings or each.posted for each in read) else []
    cleaned, pointless = _cleaned([posted for each in read for posted in each.posted], saved)
    cleaned += [(finding, "", "") for each in read for finding in each.findings]
    if repo:
        name = review_log.repo_name(repo)
        cleaned = [(f._replace(repo=name), author, dropped) for f, author, dropped in cleaned]
    findings = [finding for finding, _, _ in cleaned]
    new = _not_logged(builder, review_log.distinct(findings), own)
    known = {comment.key for comment in saved}
    whole = {
        f.key: Comment(f.key, f.topic, f.url, f.text, author, dropped)
        for f, author, dropped in cleaned
        if f.comment and (f.url or f.text) and f.key not in known
    }
    edits = [*review_log.log_edits(new), *comment_log.comment_edits(whole.values())]
    builder.write(*review_log.homed(reader.paths, edits))
    listed = [issue for each in read for issue in each.issues]
    added = _plan_issues(builder, listed)
    skipped: Counter[str] = sum((each.skipped for each in read), pointless)
    tally = Tally(len(new), added, len(findings) + len(listed) - len(new) - added, dict(skipped))
    what = [counted(len(new), "finding")] * bool(findings or not listed)
    what += [counted(added, "issue")] * bool(listed)
    notes = [f"{tally.already_here:,} already here"] * bool(tally.already_here)
    notes += [f"{_skipped(count, why)} skipped" for why, count in skipped.items()]
    summary = f"Imported {' and '.join(what)}" + (f" ({', '.join(notes)})" if notes else "")
    return builder.plan(summary), tally


def _skipped(count: int, why: str) -> str:
    noun, with_, rest = why.partition(" with ")
    return counted(count, noun) + with_ + rest


def _saved_comments(builder: PlanBuilder) -> list[Comment]:
    folder = review_log.at_home(builder.reader.paths, comment_log.FOLDER)
    paths = (f"{folder}/{n}" for n in builder.overlay.names(folder) if n.endswith(".jsonl"))
    return [
        c for p in paths for c in comment_log.read_comments(builder.overlay.read(p) or "", p)[0]
    ]


def _cleaned(
    posted: Sequence[_Posted], saved: Sequence[Comment]
) -> tuple[list[tuple[Finding, str, str]], Counter[str]]:
    """Those that make a point, each with its author and what was taken out; and the others."""
    texts: dict[str, dict[str, str]] = {author: {} for _, author in posted}
    for comment in saved:
        if comment.author in texts:
            texts[comment.author][comment.key] = f"{comment.text}\n\n{comment.dropped}"
    for finding, author in posted:
        texts[author][finding.key] = finding.text
    usual = {author: comments.boilerplate(said.values()) for author, said in texts.items()}
    found, skipped = [], Counter[str]()
    for finding, author in posted:
        text, dropped = comments.without(finding.text, usual[author])
        if point := comments.point(text):
            tagged = next(iter(remarks(point)), None)
            topic, severity = tagged[:2] if tagged else (point, _severity(point))
            logged = new_finding(finding.time, finding.repo, topic, severity)
            finding = finding._replace(topic=logged.topic, severity=logged.severity, text=text)
            found.append((finding, author, "\n".join(dropped)))
        else:
            skipped["comment with no point" if finding.text else "empty comment"] += 1
    return found, skipped


def read_file(file: str, name: str) -> str:
    """`name` is `file` as the person gave it."""
    data = read_bytes(file, name, limits.FILE_BYTES)
    if data is None:
        raise Refusal(f"There is no file {name}", "Name the saved output of gh, or a log's export")
    return decoded(data, name)


def decoded(data: bytes, name: str) -> str:
    """As `json.loads` decodes bytes, since PowerShell saves a command's output as UTF-16."""
    if (encoding := json.detect_encoding(data)).startswith("utf-8"):
        return decode(data, name)
    try:
        return data.decode(encoding).replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise BadFile(Problem(name, 1, "Not UTF-8 or UTF-16", "Save the file as UTF-8")) from None


def logs_findings(plan: Plan) -> bool:
    return any(review_log.FOLDER in edit.path for edit in plan.edits)


def read_import(text: str, path: str, repo: str) -> Imported:
    """`repo` stands in where the file names none."""
    found = Imported([], [], [], Counter(), [])
    if not text.lstrip().startswith(("[", "{")):
        findings, problems = read_log(text, path, repo)
        if not findings and not problems:
            opening = f"It opens with '{one_line(text.lstrip()[:200], 20)}', which is not JSON"
            cause = f"{opening}, and has no findings" if text.strip() else "The file is empty"
            raise BadFile(Problem(path, 1, cause, _TAKES))
        return found._replace(findings=findings, problems=problems)
    for line, value in _values(text, path):
        for number, row in enumerate(_rows(value, path, line), 1):
            if fault := _take(row, repo, found):
                remedy = "Save it again with all of its fields"
                found.problems.append(Problem(path, line, f"Item {number} {fault}", remedy))
    if found.problems and not (found.findings or found.posted or found.issues or found.skipped):
        raise BadFile(found.problems[0]._replace(remedy=_TAKES))
    return found


def _values(text: str, path: str) -> Iterator[tuple[int, Any]]:
    """`gh api --paginate` writes one array a page, with nothing between them."""
    decoder, end, line = json.JSONDecoder(), 0, 1
    counted = 0
    while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            value, end = load_json(text[start:], path, line), len(text)  # Names the fault.
        yield line, value


def _rows(value: Any, path: str, line: int) -> list[Any]:
    if isinstance(value, list):
        # With --slurp the pages are wrapped in one more array.
        return [row for page in value for row in (page if isinstance(page, list) else [page])]
    if isinstance(value, dict) and value.get("format") == FORMAT:
        check_version(value.get("version"), VERSION, path, line)
        if not isinstance(value.get("findings"), list):
            raise BadFile(Problem(path, line, "This export lists no findings", "Export it again"))
        return list(value["findings"])
    if isinstance(value, dict) and "message" in value and "body" not in value:
        cause = f"GitHub answered '{one_line(str(value['message']), 80)}'"
        raise BadFile(Problem(path, line, cause, "Check the gh command and save its output again"))
    return [value]


def _take(row: Any, repo: str, found: Imported) -> str | None:
    """Add one row to `found`, or say what is wrong with it."""
    if not isinstance(row, dict):
        return "is not an object"

    def said(*keys: str) -> str:
        return next((row[key] for key in keys if isinstance(row.get(key), str)), "")

    time = iso(said("time", "created_at", "createdAt", "submitted_at", "updated_at"))
    if "title" in row or "number" in row:
        if type(row.get("number")) is not int or row["number"] < 1 or not said("title").strip():
            return "is an issue without its number or title"
        if said("state").casefold() in ("closed", "merged") or "pull_request" in row:
            found.skipped["closed issue"] += 1
        else:
            labels = row["labels"] if isinstance(row.get("labels"), list) else []
            names = tuple(filter(None, (_label_name(label) for label in labels)))
            texts = said("title"), said("body"), said("html_url", "url")
            found.issues.append(Issue(row["number"], *texts, time, names))
    elif "topic" not in row and "body" not in row:
        return "is not a comment, an issue or a finding"
    elif time is None:
        return "has no date"
    elif "topic" in row:
        details = said("topic"), said("severity"), said("source"), said("file"), said("comment")
        time = _as_github_writes(time) if said("comment") else time
        finding = new_finding(time, said("repo") or repo, *details)
        found.findings.append(comment_log.whole(finding, said("url"), said("text")))
    elif row.get("in_reply_to_id"):
        found.skipped["reply"] += 1
    else:
        url = said("html_url", "pull_request_url", "url")
        named = _REPOSITORY.match(url)
        line = row.get("line") or row.get("original_line")
        file = said("path") and said("path") + (f":{line}" if line else "")
        details = "", "", COMMENT_SOURCE, file, _comment_id(row)
        finding = new_finding(_as_github_writes(time), named[1] if named else repo, *details)
        finding = comment_log.whole(finding, url, comments.unfolded(said("body")))
        found.posted.append(_Posted(finding, _author(row)))
    return None


def _as_github_writes(time: str) -> str:
    """It is part of what tells a comment, and a program that saves it again may spell it anew."""
    moment = as_written(time)
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment and moment.tzinfo else time


def _comment_id(row: dict[str, Any]) -> str:
    """GitHub's own or, where that was filtered out, one made of what stays when lines move."""
    lasting = ("html_url", "pull_request_url", "url", "path", "original_line", "body")
    own = str(row.get("id") or "").removesuffix(".0")  # As a table's export writes a number.
    return own or digest(ascii([row.get(key) for key in lasting]))[:12]


def _label_name(label: Any) -> str:
    name = label.get("name") if isinstance(label, dict) else label
    return name if isinstance(name, str) else ""


def _author(row: dict[str, Any]) -> str:
    user = row.get("user") or row.get("author")
    return ascii(user.get("login") if isinstance(user, dict) else user or "").strip("'")[:100]


def _severity(point: str) -> str:
    if re.match(r"\W*(?:\w+ \()?block(?:ing|er)\W*:", point, re.I):
        return "BLOCKING"
    return "QUESTION" if point.endswith(("?", "？")) else "ADVISORY"


def _not_logged(builder: PlanBuilder, findings: Sequence[Finding], own: str) -> list[Finding]:
    logged: set[str] = set()
    folder = review_log.at_home(builder.reader.paths, review_log.FOLDER)
    for name in builder.overlay.names(folder) if findings else ():
        if name.endswith(".md"):
            path = f"{folder}/{name}"
            logged |= {f.key for f in read_log(builder.overlay.read(path) or "", path, own)[0]}
    new = []
    for finding in sorted(finding for finding in findings if finding.key not in logged):
        # A line that names no comment, such as the hook's, stands for one comment that repeats it.
        if (unnamed := finding._replace(comment="").key) in logged:
            logged.remove(unnamed)
        else:
            new.append(finding)
    return new


def _plan_issues(builder: PlanBuilder, listed: Sequence[Issue]) -> int:
    """Add those that are neither in the queue nor decided, and say how many that is."""
    where = Filter(store="issues", archived=None)
    by_number: dict[str | None, list[Entry]] = {}
    for entry in builder.reader.index.search("", where) if listed else ():
        by_number.setdefault(issue_store.number_of(entry), []).append(entry)
    files = builder.files()
    for issue in listed:
        known = by_number.setdefault(str(issue.number), [])
        # A decided issue stays decided when its file is gone.
        if any(map(issue.is_same, known)) or (not known and files.remembers(issue.name)):
            continue
        path, text = free_path(files, issue_store.FOLDER, issue.name, new=True), issue.as_file()
        builder.write(Rewrite(path, None, text))
        known += issue_store.STORE.parse(Document(path, text)).entries
        builder.refs.append(stem(path))
    return len(builder.refs)


def export_log(
    reader: WorkspaceReader, since_days: int | None = None
) -> tuple[dict[str, Any], list[str]]:
    """This repository's findings as one JSON value, and any warnings."""
    own = own_checkout(reader.paths)
    found = gather(reader.paths, [own], "" if since_days is None else first_day(since_days))
    findings = [finding._asdict() for finding in found.findings]
    exported = {"format": FORMAT, "version": VERSION, "findings": findings}
    return exported, list(map(str, found.problems))


def export_to(reader: WorkspaceReader, exported: dict[str, Any], file: str) -> Plan:
    builder, path = PlanBuilder(reader), reader.paths.shown(file)
    builder.reach(os.path.realpath(file), named=os.path.isabs(path))
    old = builder.overlay.read(path)
    if old and FORMAT not in old[:200]:
        raise Refusal(f"{path} holds something else", "Name another file")
    refuse_if_later(file, VERSION)
    if old != (text := json.dumps(exported, ensure_ascii=False, indent=1) + "\n"):
        builder.write(Rewrite(path, old, text))
    return builder.plan(f"Exported {counted(len(exported['findings']), 'finding')} to {path}")
