"""Ask the user's own `gh` for each repository's new review comments, and import them.

Comments are asked for oldest first, and the time of the last one is saved with them. So a run that
stops halfway, even inside a repository, leaves a place for the next to go on from.
"""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode

from workbench.actions.reader import WorkspaceReader
from workbench.disk.git import ask_git
from workbench.disk.overlay import FileOverlay
from workbench.features.team import comment_log, exchange, review_log
from workbench.features.team.findings import first_day
from workbench.features.team.fleet import Checkout, Fleet
from workbench.model import Progress
from workbench.model.errors import Refusal, check_version
from workbench.model.plan import Append, Plan, Rewrite
from workbench.text.safety import mask_secrets
from workbench.text.strings import counted, one_line

VERSION = 1
# Beside the log, so that whoever deletes the log gets everything again.
_FETCHED = f"{comment_log.FOLDER}/fetched.json"
_GITHUB = "github.com"
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://(?:[^/]*@)?(\w[\w.-]*)(?::\d+)?/|(?:[\w.-]+@)?(\w[\w.-]+):/?)"
    r"(\w[\w.-]*/(?!\.\.?(?:\.git)?/?$)[\w.-]+?)(?:\.git)?/?",
    re.A,
)
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
_BETWEEN_ROWS = re.compile(r"[\s,\[\]]*")
_RATE_LIMIT = re.compile(r"rate limit|HTTP 429", re.I)
_NOT_LOGGED_IN = 4
_POLL_SECONDS = 0.25
_LONGEST_SECONDS = 600

State = Literal["fetched", "skipped", "failed", "waiting"]


class Remote(NamedTuple):
    host: str
    # As "owner/name".
    name: str


class Fetched(NamedTuple):
    repo: str
    github: str | None
    state: State
    findings: int = 0
    # Why it is not complete.
    why: str = ""
    plan: Plan = Plan("")

    @property
    def is_unfinished(self) -> bool:
        return self.state in ("failed", "waiting")

    def describe(self) -> str:
        new = counted(self.findings, "new finding")
        if self.state == "fetched":
            return new if self.findings else "nothing new"
        return (
            f"{new}, then {self.state}: {self.why}"
            if self.findings
            else f"{self.state}: {self.why}"
        )


class _Answer(NamedTuple):
    code: int
    out: str
    err: str


def fetch(
    reader: WorkspaceReader,
    fleet: Fleet,
    carry_out: Callable[[Callable[[], Plan]], Plan],
    progress: Progress = lambda done, total: None,
    since_days: int | None = None,
) -> Iterator[Fetched]:
    """Each repository's result, once `carry_out` has saved it. No lock is held while gh runs."""
    if shutil.which("gh") is None:
        remedy = "Install it from https://cli.github.com, and run 'gh auth login'"
        raise Refusal("GitHub's gh command is not on the PATH", remedy)
    # Host -> why it is no use asking there again in this run.
    stopped: dict[str, str] = {}
    asked: dict[Remote, str] = {}
    for done, checkout in enumerate(fleet.checkouts):
        (tick := partial(progress, done, len(fleet.checkouts)))()
        if (remote := remote_of(checkout)) is None:
            yield Fetched(checkout.name, None, "skipped", why="no remote on GitHub")
        elif (first := asked.setdefault(remote, checkout.name)) != checkout.name:
            yield Fetched(checkout.name, remote.name, "skipped", why=f"a clone of {first}")
        elif remote.host in stopped:
            yield Fetched(checkout.name, remote.name, "waiting", why=stopped[remote.host])
        elif (host := _host_option(remote.host, tick)) is None:
            why = f"gh is not logged in to {remote.host}"
            yield Fetched(checkout.name, remote.name, "skipped", why=why)
        else:
            query = {"sort": "created", "direction": "asc", "per_page": 100}
            query["since"] = _start(reader, remote, since_days)
            endpoint = f"repos/{remote.name}/pulls/comments?{urlencode(query, safe=':')}"
            answer = _run_gh(["api", "--paginate", *host, endpoint], tick)
            result = _saved(reader, checkout, remote, list(_comments(answer.out)), carry_out)
            if _RATE_LIMIT.search(answer.err) and answer.code:
                stopped[remote.host] = "GitHub's rate limit was reached"
                result = result._replace(state="waiting", why=stopped[remote.host])
            elif answer.code == _NOT_LOGGED_IN:
                stopped[remote.host] = "gh is not logged in; run 'gh auth login'"
                result = result._replace(state="failed", why=stopped[remote.host])
            elif answer.code:
                said = one_line(mask_secrets(answer.err), 200) or f"gh ended with {answer.code}"
                result = result._replace(state="failed", why=said)
            yield result


def summary(results: list[Fetched]) -> str:
    states, new = Counter(r.state for r in results), sum(r.findings for r in results)
    if states["skipped"] == len(results):
        return "No repository of the fleet could be asked"
    answered = sum(result.state == "fetched" or bool(result.findings) for result in results)
    said = f"Fetched {counted(new, 'new finding')} from {counted(answered, 'repository')}"
    said += f"; {states['failed']} failed" * bool(states["failed"])
    return said + f"; {states['waiting']} must wait. Fetch again later" * bool(states["waiting"])


def remote_of(checkout: Checkout) -> Remote | None:
    """A fork's pull requests are upstream, so that remote comes first, as it does for gh."""
    if not os.path.exists(os.path.join(checkout.folder, ".git")):
        return None  # Git would answer for the repository around it.
    names = ask_git(checkout.folder, "remote").split()
    for name in sorted(names, key=lambda name: (name != "upstream", name != "origin")):
        if found := _REMOTE.fullmatch(ask_git(checkout.folder, "remote", "get-url", "--", name)):
            host = (found[1] or found[2]).lower()
            # People with two accounts have names such as github.com-work in their SSH config.
            is_github = re.fullmatch(r"(?:(?:ssh|www)\.)?github(?:\.com)?(?:[-_][\w-]+)?", host)
            return Remote(_GITHUB if is_github else host, found[3])
    return None


def _host_option(host: str, tick: Callable[[], None]) -> list[str] | None:
    """None for a host that gh doesn't know: a remote must not choose who gets a token."""
    chosen = os.environ.get("GH_HOST", "").lower()
    if chosen and host in (chosen.partition(":")[0], _GITHUB):
        return []
    option = ["--hostname", host]
    return (
        option if host == _GITHUB or not _run_gh(["auth", "status", *option], tick).code else None
    )


def _run_gh(words: list[str], tick: Callable[[], None]) -> _Answer:
    """`tick` is called while it runs, and may raise to stop it."""
    # Each of these would put something other than JSON in the output.
    unset = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG")
    with subprocess.Popen(
        ["gh", *words],
        env={name: value for name, value in os.environ.items() if name not in unset},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as gh:
        try:
            for _ in range(int(_LONGEST_SECONDS / _POLL_SECONDS)):
                with suppress(subprocess.TimeoutExpired):
                    out, err = gh.communicate(timeout=_POLL_SECONDS)
                    return _Answer(gh.returncode, out, err)
                tick()
        finally:
            gh.kill()
        return _Answer(1, gh.communicate()[0], f"gh was stopped after {_LONGEST_SECONDS} seconds")


def _comments(text: str) -> Iterator[dict[str, Any]]:
    """The whole ones. Versions of gh join pages differently, and a failure cuts the last short."""
    decoder, at = json.JSONDecoder(), 0
    with suppress(ValueError, RecursionError):
        while between := _BETWEEN_ROWS.match(text, at):
            row, at = decoder.raw_decode(text, between.end())
            if isinstance(row, dict) and "body" in row:
                yield row


def _saved(
    reader: WorkspaceReader,
    checkout: Checkout,
    remote: Remote,
    rows: list[dict[str, Any]],
    carry_out: Callable[[Callable[[], Plan]], Plan],
) -> Fetched:
    result = Fetched(checkout.name, remote.name, "fetched")
    tallies: list[exchange.Tally] = []

    def planner() -> Plan:
        plan, tally = exchange.import_files(reader, {remote.name: json.dumps(rows)}, checkout.name)
        tallies.append(tally)
        said = f"Fetched {counted(tally.findings, 'finding')} from {remote.name}"
        edits = (*plan.edits, *_advancing(reader, remote, rows))
        return plan._replace(summary=said, edits=edits, bookkeeping=not plan.edits)

    try:
        plan = carry_out(planner) if rows else result.plan
    except Refusal as refusal:
        return result._replace(state="failed", why=str(refusal))
    return result._replace(findings=tallies[-1].findings if rows else 0, plan=plan)


def _start(reader: WorkspaceReader, remote: Remote, since_days: int | None) -> str:
    days = reader.settings.team_window_days if since_days is None else since_days
    window, reached = f"{first_day(days)}T00:00:00Z", _places(reader)[1].get("/".join(remote))
    if reached is None:
        return window
    return reached if since_days is None else min(reached, window)


def _places(reader: WorkspaceReader) -> tuple[str | None, dict[str, str]]:
    """The file's text, and the time of the last comment that was taken from each repository."""
    path = review_log.at_home(reader.paths, _FETCHED)
    text = FileOverlay(reader.paths).read(path)
    with suppress(ValueError, RecursionError):
        match json.loads(text or "{}"):
            case {"version": 1, "reached": dict(reached)}:
                return text, {name: at for name, at in reached.items() if _TIME.fullmatch(str(at))}
            case {"version": version}:
                check_version(version, VERSION, path)
    return text, {}  # Everything is asked for again, and what is here already is not added twice.


def _advancing(
    reader: WorkspaceReader, remote: Remote, rows: list[dict[str, Any]]
) -> list[Append | Rewrite]:
    (old, reached), key = _places(reader), "/".join(remote)
    times = filter(_TIME.fullmatch, (str(row.get("created_at")) for row in rows))
    if (last := max(times, default="")) <= reached.get(key, ""):
        return []
    new = json.dumps({"version": VERSION, "reached": reached | {key: last}}, indent=1) + "\n"
    home = partial(review_log.at_home, reader.paths)
    ignore = Append(home(f"{comment_log.FOLDER}/.gitignore"), "", header="*\n")
    return [ignore, Rewrite(home(_FETCHED), old, new)]
