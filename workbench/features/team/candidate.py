"""The `-team-pattern.md` files that mining writes. Each cites its findings as lines of the log.

Mining owns the counts, Pattern, Frequency, Comments, Left out, Written down and Earlier decisions.
A reworded title or rule, a changed route and anything added by hand belong to the person.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from workbench.features.team.finding_text import gist
from workbench.features.team.fleet import Thresholds
from workbench.features.team.review_log import Finding, log_line, occasions, read_log
from workbench.model.entry import Entry, Route
from workbench.stores.proposals import NEEDS_WORDING, WRITTEN_DOWN, header, sections, with_rule
from workbench.text.markdown import Page, as_bullet, escape, label, unescape
from workbench.text.strings import capitalised, counted, normalised, one_line

SOURCE = "team mine"
VERSION = 1
RULES_FILE = "rules/common/general.local.md"
_CONTINUES = "Continues"
# How many comments are quoted, the newest first. The others have only their links.
_QUOTED = 200
_QUOTATION = re.compile(r"^(\S+, comment [^\n]+?)(?: <(https?://\S+)>)?\n\n?((?:>.*\n)*)", re.M)


class Destination(NamedTuple):
    to: Route
    # The repositories of a local route.
    repos: tuple[str, ...] = ()


class Cited(NamedTuple):
    findings: list[Finding]
    # Those that the person unticked.
    left_out: list[Finding]


def route_for(findings: Iterable[Finding], thresholds: Thresholds) -> Destination | None:
    counts = Counter(finding.repo for finding in occasions(findings))
    if len(counts) >= thresholds.fleet_repos:
        return Destination("workspace")
    repos = tuple(sorted(repo for repo, count in counts.items() if count >= thresholds.local))
    return Destination("local", repos) if repos else None


def wording_of(finding: Finding) -> str:
    """What makes findings one member of a group, wherever each was found."""
    return _wording(finding.topic)


@lru_cache(maxsize=2**17)
def _wording(topic: str) -> str:
    return normalised(gist(topic))


def by_wording(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """The members of a group, most frequent first, each under its earliest spelling."""
    members: dict[str, list[Finding]] = {}
    for finding in sorted(findings):
        members.setdefault(wording_of(finding), []).append(finding)
    return {gist(each[0].topic): each for each in sorted(members.values(), key=len, reverse=True)}


def is_mined(entry: Entry) -> bool:
    """Other team patterns were written by a model, in a layout of its own."""
    return entry.source == SOURCE and header(entry, "Format") == str(VERSION)


def continues(entry: Entry) -> str | None:
    """The topic that this pattern takes up again, after a decision on it."""
    return header(entry, _CONTINUES)


def cited(entry: Entry) -> Cited:
    return Cited(*map(list, _cited(entry.raw if is_mined(entry) else "")))


@lru_cache(maxsize=1024)
def _cited(text: str) -> list[list[Finding]]:
    parts = sections(text)
    quoted = {
        name: (url, re.sub(r"(?m)^> ?", "", lines).rstrip())
        for name, url, lines in _QUOTATION.findall(parts.get("comments", "") + "\n")
    }

    def whole(finding: Finding) -> Finding:
        url, said = quoted.get(_named(finding), ("", ""))
        return finding._replace(url=url, text=said)

    cited = (read_log(parts.get(name, ""), "", "")[0] for name in ("frequency", "left out"))
    return [list(map(whole, findings)) for findings in cited]


def written_down(entry: Entry) -> str:
    """What already covers it, and how that has fared; or ""."""
    is_covered = f"\n## {WRITTEN_DOWN}\n" in entry.raw
    return unescape(sections(entry.raw).get(WRITTEN_DOWN.casefold(), "")) if is_covered else ""


def local_repos(entry: Entry) -> list[str]:
    """The repositories that the entry's Route names."""
    route = sections(entry.raw).get("route", "") if entry.route == "local" else ""
    words = {word.rstrip(".") for word in re.findall(r"[\w./-]+", route.partition("local")[2])}
    return [repo for repo in entry.repos if repo in words]


def new_candidate(title: str, route: Destination, continues: str, earlier: Sequence[str]) -> str:
    """A file that `with_findings` and `with_wording` have yet to fill."""
    created = datetime.now().astimezone().isoformat(timespec="seconds")
    labels = {"Date": created, "Source": SOURCE, "Occurrences": 0, "Repos": "none"}
    labels |= {_CONTINUES: continues} if continues else {}
    bullets = "".join(f"- **{name}:** {value}\n" for name, value in labels.items())
    verdicts = "\n\n".join(escape(line, labels=True, bullets=True) for line in earlier)
    parts = {
        "Pattern": "",
        **({"Earlier decisions": verdicts} if earlier else {}),
        "Frequency": "",
        "Proposed rule": NEEDS_WORDING,
        "Route": _route(route, RULES_FILE),
    }
    body = "".join(f"\n## {name}\n\n{text}\n" for name, text in parts.items())
    return with_title(f"\n\n{bullets}- **Format:** {VERSION}\n{body}", title)


def with_title(text: str, title: str) -> str:
    return f"# {capitalised(one_line(title, 120))}\n" + text.partition("\n")[2]


def with_wording(text: str, rule: str) -> str:
    return with_rule(text, escape(rule, labels=True) or NEEDS_WORDING)


def with_written_down(text: str, said: str) -> str:
    return _with_section(text, WRITTEN_DOWN, escape(said, labels=True, bullets=True), "Pattern")


def with_findings(text: str, now: Cited) -> str:
    counts = Counter(finding.repo for finding in occasions(now.findings))
    repos = sorted(counts, key=lambda repo: (-counts[repo], repo))
    members = by_wording(now.findings)
    summary = f"{counted(counts.total(), 'occurrence')} in {counted(len(repos), 'repository')}"
    summary += ": " + ", ".join(f"{repo} ({counts[repo]})" for repo in repos)
    text = _with_field(text, "Occurrences", str(counts.total()))
    text = _with_field(text, "Repos", ", ".join(repos))
    text = _with_section(text, "Pattern", "".join(as_bullet(m, labels=True) for m in members))
    text = _with_section(text, "Frequency", f"{summary}.\n\n{_fenced(now.findings)}")
    text = _with_section(text, "Comments", _quotations([*now.findings, *now.left_out]))
    return _with_section(text, "Left out", _fenced(now.left_out) if now.left_out else "")


def with_route(text: str, route: Destination, file: str) -> str:
    return _with_section(text, "Route", _route(route, file) + "\n")


def _route(route: Destination, file: str) -> str:
    return f"{route.to} — `{file}`" + (f" in {', '.join(route.repos)}" if route.repos else "")


def _fenced(findings: Iterable[Finding]) -> str:
    return f"```text\n{''.join(map(log_line, sorted(findings)))}```\n"


def _quotations(findings: Iterable[Finding]) -> str:
    whole = sorted((f for f in findings if f.url or f.text), reverse=True)
    blocks = []
    for number, finding in enumerate(whole):
        blocks.append(_named(finding) + (finding.url and f" <{finding.url}>"))
        if finding.text and number < _QUOTED:
            blocks.append("\n".join(f"> {line}".rstrip() for line in finding.text.split("\n")))
    return "\n\n".join(blocks)


def _named(finding: Finding) -> str:
    return f"{finding.repo}, comment {finding.comment} of {finding.day}"


def _with_field(text: str, name: str, value: str) -> str:
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if line.startswith("## "):
            break
        if (found := label(line)) and found.name == name:
            lines[index] = found.prefix + value
    return "\n".join(lines)


def _with_section(text: str, name: str, body: str, above: str = "") -> str:
    """An empty `body` removes the section. A new one goes `above` another, or else last."""
    if not body and f"## {name}".casefold() not in text.casefold():
        return text
    page = Page(text)
    spans = {h.text.casefold(): h[:2] for h in reversed(page.headings()) if h.level == 2}
    place = spans.get(above.casefold(), (len(page.lines),))[0]
    start, end = spans.get(name.casefold(), (place, place))
    pieces = page.raw(0, start), body and f"## {name}\n\n{body}", page.raw(end, len(page.lines))
    return "\n\n".join(piece.rstrip("\n") for piece in pieces if piece) + "\n"
