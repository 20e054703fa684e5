"""A team rule: write it where its route says, and tell from later findings whether it worked."""

import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import Any, Literal, NamedTuple

from workbench.actions.capture import BY_DECISION
from workbench.actions.plan_builder import PlanBuilder, named
from workbench.actions.reader import WorkspaceReader
from workbench.features.team import candidate
from workbench.features.team.coverage import promoted_on, promoted_rules
from workbench.features.team.findings import first_day
from workbench.features.team.fleet import (
    find_fleet,
    named_workspace,
    plan_mount,
    plan_share,
    workspace_folder,
)
from workbench.features.team.review_log import Finding, occasions
from workbench.features.team.survey import (
    RULE,
    SPEAKERS,
    Survey,
    group_fleet,
    strings,
    survey,
    topic_name,
    wordings_of,
)
from workbench.features.team.triage import sparkline
from workbench.model import Progress
from workbench.model.decision import Decision
from workbench.model.entry import Draft, Entry, Route
from workbench.model.errors import Refusal
from workbench.model.plan import Rewrite
from workbench.model.source import Place
from workbench.stores.base import Document, digest
from workbench.stores.identity import read_entries, unmounted
from workbench.stores.rules import STORE
from workbench.text.dates import day_of, parse_time, today
from workbench.text.markdown import literal, title_of
from workbench.text.strings import counted, normalised

_RULES_FILE = re.compile(r"rules/(?:\w[\w.-]*/)*\w[\w.-]*\.local\.md")


def _plan_routed(builder: PlanBuilder, entry: Entry, text: str, route: Route) -> str:
    """Gives the path of the rules file, or of each when a local route names several."""
    folders = {"": _workspace(builder, entry)} if route == "workspace" else _locals(builder, entry)
    wanted = unmounted(entry).path if entry.store == "rules" else entry.target or ""
    local = wanted if _RULES_FILE.fullmatch(wanted) else candidate.RULES_FILE
    draft = Draft("rule", text, origin=entry, by_decision=not _is_earned(builder, entry))
    builder.warnings += [BY_DECISION] * draft.by_decision
    paths = []
    for repo, folder in folders.items():
        plan_mount(builder, folder)
        if route == "workspace":
            plan_share(builder, folder)
        place = Place("rules", local, builder.overlay.paths.shared_mount(folder))
        path = builder.reader.paths.shown(place.path)
        if entry.store == "rules" and path == builder.reader.paths.shown(entry.path):
            raise Refusal(
                f"{named([entry])} is already in the {route} rules", "Name another target"
            )
        ref, beside = _plan_rule(builder, place, draft)
        rule = Entry("rule", title_of(text), text, "rules", place.path, 1, "", ref)
        rule = rule._replace(mount=place.mount.name, base=place.mount.base)
        builder.decide(
            RULE, rule, route=route, repo=repo, beside=beside, **_evidence(builder, entry)
        )
        # It is noted in files that are committed, where this machine's own paths mean nothing.
        root = builder.reader.paths.root
        paths.append(os.path.relpath(os.path.join(root, path), root).replace(os.sep, "/"))
    return ", ".join(paths)


plan_workspace_rule = partial(_plan_routed, route="workspace")
plan_local_rule = partial(_plan_routed, route="local")


def _workspace(builder: PlanBuilder, entry: Entry) -> str:
    paths = builder.reader.paths
    folder = workspace_folder(paths)
    if folder is None and (url := named_workspace(paths)):
        remedy = "Clone it, and give its path as 'workspace:' in .octopus.yml"
        raise Refusal(f"The workspace repository {url} has no folder on this machine", remedy)
    if folder is None and entry.store == "rules":
        remedy = "Give its path as 'workspace:' in .octopus.yml"
        raise Refusal("No workspace repository is known", remedy)
    if folder is None:
        builder.warnings.append(
            "No fleet.yml or .octopus.yml names a workspace, so the rule goes here"
        )
    elif not os.path.isdir(folder):
        remedy = "Clone it there, or correct 'workspace:' in .octopus.yml"
        raise Refusal(f"The workspace repository {folder} is missing", remedy)
    return folder or paths.root


def _locals(builder: PlanBuilder, entry: Entry) -> dict[str, str]:
    """Repository -> folder: those that the route names, else this one, else the most affected."""
    paths = builder.reader.paths
    fleet = find_fleet(paths)
    folders = {name.casefold(): folder for name, folder in fleet.checkouts}
    own = [repo for repo in entry.repos if folders.get(repo.casefold()) == paths.root]
    repos = candidate.local_repos(entry) or own or entry.repos[:1]
    missing = [repo for repo in repos if repo.casefold() not in folders]
    found = {repo: folders[repo.casefold()] for repo in repos if repo not in missing}
    if missing and fleet.file and not found:
        remedy = f"Add it to {paths.shown(fleet.file)}, or promote with --to workspace"
        raise Refusal(f"There is no checkout of {missing[0]}", remedy)
    for repo in missing:
        outcome = "it is left out" if found else "the rule goes in this repository"
        builder.warnings.append(f"No checkout is called {repo}, so {outcome}")
    return found or {"": paths.root}


def _is_earned(builder: PlanBuilder, entry: Entry) -> bool:
    if entry.kind == "rule":
        return not entry.by_decision
    cited = candidate.cited(entry)
    if not cited.left_out:
        return entry.route is not None
    fleet = find_fleet(builder.reader.paths, asked=False)
    return candidate.route_for(cited.findings, fleet.thresholds) is not None


def _plan_rule(builder: PlanBuilder, place: Place, draft: Draft) -> tuple[str, list[str]]:
    """Gives its ref, and those of the file's other rules."""
    text = builder.files(place.mount).read(place.local) or ""
    rules = read_entries(STORE, Document(place.local, text), place.mount).entries
    refs = {normalised(rule.text): rule.ref for rule in rules}
    # A candidate that came back may be promoted again in the same words.
    if same := refs.pop(normalised(draft.text), None):
        builder.warnings.append(f"{place.local} already says this, so it is not written again")
        return same, list(refs.values())
    if text:
        # It changes nothing, but conflicts if the rules that were shown beside it have changed.
        builder.write(Rewrite(place.path, text, text))
    return builder.add(place, draft), list(refs.values())


def _evidence(builder: PlanBuilder, entry: Entry) -> dict[str, object]:
    for decision in reversed(builder.reader.history_of(entry)):
        if decision.verb == RULE:
            lists = {key: strings(decision, key) for key in ("wordings", "repos")}
            return {"topic": decision.data.get("topic"), "day": today(), **lists}
    findings = candidate.cited(entry).findings
    return {
        "topic": topic_name(entry),
        "day": today(),
        "wordings": wordings_of(entry)[:SPEAKERS],
        "repos": list(entry.repos),
        # A finding may have only a date, so those from today that came before are named.
        "counted": [_mark(finding) for finding in findings if finding.day >= today()],
    }


_FEWEST_DAYS = 14
# At the old rate, seeing none where three were due is a 1 in 20 chance.
_FEWEST_EXPECTED = 3
_FEWEST_REPEATS = 2
# A rule that has not halved its finding is flagged.
_RECURRING_SHARE = 0.5
_WEEKS_SHOWN = 26

Effect = Literal["working", "recurring", "too little data", "no reviews"]


class Trend(NamedTuple):
    ref: str
    title: str
    path: str
    route: str
    promoted: str
    verdict: Effect
    # The verdict in a sentence.
    summary: str
    before: int
    after: int
    before_per_week: float
    after_per_week: float
    # In the seven days on each side of the promotion.
    week_before: int
    week_after: int
    # Findings in each week, oldest first.
    weekly_before: list[int]
    weekly_after: list[int]
    # Findings since the promotion, by repository.
    repos_after: dict[str, int]
    # Repositories that had the finding and have logged no review since.
    silent: list[str]

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"recurring": self.verdict == "recurring"}


def trends(
    reader: WorkspaceReader, progress: Progress | None = None
) -> tuple[list[Trend], list[str]]:
    """Of every team rule that still stands, the flagged ones first; and any warnings."""
    rules = promoted_rules(reader)
    if not rules:
        return [], []
    found = _survey(reader, rules, True, progress)
    each = [_trend(reader, found, rule, decision) for rule, decision in rules]
    each.sort(key=lambda trend: trend.promoted, reverse=True)
    return sorted(each, key=lambda trend: trend.verdict != "recurring"), found.warnings


def trend_of(reader: WorkspaceReader, entry: Entry) -> Trend | None:
    """None unless `entry` is a promoted team rule. It reads only folders that were mined before."""
    rules = promoted_rules(reader) if entry.store == "rules" else []
    own = next((decision for rule, decision in rules if rule.ref == entry.ref), None)
    return _trend(reader, _survey(reader, rules, False, None), entry, own) if own else None


def _survey(
    reader: WorkspaceReader,
    rules: list[tuple[Entry, Decision]],
    asked: bool,
    progress: Progress | None,
) -> Survey:
    since = first_day(reader.settings.team_window_days, min(_day(d) for _, d in rules))
    fleet = find_fleet(reader.paths, asked=asked)
    return survey(reader, group_fleet(reader.paths, fleet, since, progress))


def _trend(reader: WorkspaceReader, found: Survey, rule: Entry, decision: Decision) -> Trend:
    day, repo = _day(decision), str(decision.data.get("repo") or "")
    topic = found.topics.decided_in(decision)
    start = first_day(reader.settings.team_window_days, day)
    findings = [f for cluster in found.clusters if cluster.topic is topic for f in cluster.findings]
    findings = occasions(f for f in findings if f.day >= start and repo in ("", f.repo))
    counted_then = set(strings(decision, "counted"))
    before: list[Finding] = []
    after: list[Finding] = []
    for finding in findings:
        is_after = finding.day >= promoted_on(decision) and _mark(finding) not in counted_then
        (after if is_after else before).append(finding)

    reviewed = found.gathered.reviewed
    repos = {repo} if repo else {*strings(decision, "repos"), *(f.repo for f in findings)}
    active = {name for name in repos if reviewed.get(name, ("", ""))[1] > day.isoformat()}
    active |= {finding.repo for finding in after}
    logged_from = max(start, min((reviewed[name][0] for name in repos & set(reviewed)), default=""))
    ago = [max((day - date.fromisoformat(f.day)).days - 1, 0) for f in before]
    since = [max((date.fromisoformat(f.day) - day).days - 1, 0) for f in after]
    days_before = max((day - date.fromisoformat(logged_from)).days, 7)
    days_after = max((date.today() - day).days, 0)
    weeks_after = max(days_after, 7) / 7
    # A silent repository can't show a fall, so it has no part in what was to be expected.
    expected = sum(f.repo in active for f in before) * 7 / days_before * weeks_after
    silent = sorted(repos - active)
    verdict, summary = _judge(len(before), len(after), expected, days_after, silent, bool(active))
    return Trend(
        rule.ref,
        rule.title,
        reader.paths.shown(rule.path),
        str(decision.data.get("route")),
        day.isoformat(),
        verdict,
        summary,
        len(before),
        len(after),
        round(len(before) * 7 / days_before, 2),
        round(len(after) / weeks_after, 2),
        sum(days < 7 for days in ago),
        sum(days < 7 for days in since),
        _by_week(ago, days_before)[:_WEEKS_SHOWN][::-1],
        _by_week(since, days_after)[-_WEEKS_SHOWN:],
        dict(Counter(finding.repo for finding in after).most_common()),
        silent,
    )


def _judge(
    before: int, after: int, expected: float, days: int, silent: list[str], is_active: bool
) -> tuple[Effect, str]:
    unheard = f" No reviews were logged since in {', '.join(silent)}." if silent else ""
    found = f"{counted(after, 'finding')} since the promotion"
    if after >= _FEWEST_REPEATS and after >= expected * _RECURRING_SHARE:
        return "recurring", f"It keeps recurring: {found}.{unheard}"
    if days < _FEWEST_DAYS:
        return "too little data", f"Too little data: {found}, {counted(days, 'day')} ago.{unheard}"
    if silent and not is_active:
        return "no reviews", unheard.strip()
    if expected < _FEWEST_EXPECTED:
        return "too little data", f"Too little data: {found}, and {before} before it.{unheard}"
    return "working", f"It works: {found}, where the old rate gives {expected:.0f}.{unheard}"


def _mark(finding: Finding) -> str:
    return digest(finding.key)[:8]


def _by_week(days: list[int], length: int) -> list[int]:
    """Counts by week, going away from the promotion."""
    weeks = max(math.ceil(length / 7), 1)
    counts = Counter(min(day // 7, weeks - 1) for day in days)
    return [counts[week] for week in range(weeks)]


def _day(decision: Decision) -> date:
    moment = parse_time(promoted_on(decision))
    return moment.date() if moment else date.today()


def trend_line(trend: Trend) -> str:
    """Weekly bars on one scale, with a mark at the promotion."""
    top = max(trend.weekly_before + trend.weekly_after)
    return f"{sparkline(trend.weekly_before, top)}│{sparkline(trend.weekly_after, top)}"


def report(trends: Sequence[Trend], waiting: int, oldest: str | None) -> str:
    queue = f"{counted(waiting, 'proposal')} in the queue"
    queue += f", the oldest from {day_of(oldest)}." if oldest else "."
    lines = [f"# Team rules, {today()}", "", queue, ""]
    if not trends:
        return "\n".join([*lines, "No team rule has been promoted yet.", ""])
    lines += [
        "| Rule | Promoted | Findings a week before | After | By week | Verdict |",
        "|---|---|--:|--:|---|---|",
    ]
    for trend in trends:
        verdict = f"**{trend.verdict}**" if trend.verdict == "recurring" else trend.verdict
        after = "-" if trend.verdict == "no reviews" else f"{trend.after_per_week:.1f}"
        cells = literal(trend.title), trend.promoted, f"{trend.before_per_week:.1f}", after
        lines.append(f"| {' | '.join(cells)} | {trend_line(trend)} | {verdict} |")
    for trend in trends:
        repos = ", ".join(f"{repo} ({count})" for repo, count in trend.repos_after.items())
        lines += ["", f"## {literal(trend.title)}", "", literal(trend.summary), ""]
        lines += [f"- Rule: {literal(trend.path)} ({literal(trend.route)})"]
        lines += [f"- Before: {trend.before}, of which {trend.week_before} in the last week"]
        lines += [f"- After: {trend.after}, of which {trend.week_after} in the first week"]
        lines += [f"- Found since in: {literal(repos)}"] * bool(repos)
    return "\n".join([*lines, ""])
