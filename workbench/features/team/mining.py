"""Mine the fleet's findings into candidates. Mining never edits a rule."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, timedelta
from itertools import chain

from workbench.actions.archive import plan_archive
from workbench.actions.plan_builder import PlanBuilder, named
from workbench.actions.reader import WorkspaceReader
from workbench.features.team import candidate
from workbench.features.team.candidate import Cited, Destination, route_for
from workbench.features.team.coverage import Coverage
from workbench.features.team.findings import first_day, gather
from workbench.features.team.fleet import Thresholds, find_fleet, plan_remember
from workbench.features.team.review_log import occasions
from workbench.features.team.survey import (
    WITHDRAW,
    Cluster,
    Grouped,
    Judged,
    Survey,
    Topic,
    group,
    group_fleet,
    is_provisional,
    is_suggested,
    item_key,
    patterns,
    survey,
)
from workbench.features.team.wording import is_quoted, rule_for
from workbench.model import Progress
from workbench.model.entry import Entry
from workbench.model.plan import Plan, Replace, Rewrite
from workbench.stores.base import Document
from workbench.stores.identity import read_entries
from workbench.stores.proposals import FOLDER, STORE, TEAM_PATTERN
from workbench.text.markdown import plain
from workbench.text.strings import counted, normalised

WHY_ASK = "to have your model group findings that are worded differently"
_NO_FINDINGS = (
    "No findings were logged in this window. Start with pull-request comments: run 'team fetch',"
    " or save 'gh api --paginate repos/OWNER/REPO/pulls/comments' and give it to 'team import'"
)


def mine(
    reader: WorkspaceReader,
    fleet: str | None = None,
    since_days: int | None = None,
    progress: Progress | None = None,
    rehearsed: Judged | None = None,
) -> Callable[[], Plan]:
    """Does the slow work now, and gives a planner that is quick enough for the write lock.

    Its `Plan.refs` are the candidates, changed or not, by impact. See `candidates`. `rehearsed`
    holds a model's answers in a dry run, which remembers none.
    """
    days = reader.settings.team_window_days if since_days is None else since_days
    grouped = group_fleet(reader.paths, find_fleet(reader.paths, fleet), first_day(days), progress)
    if rehearsed and rehearsed.keys:
        grouped = group(grouped.read, grouped.judged.joined(rehearsed))
    reader.index.refresh()
    ready = [(_basis(reader), _plan_mining(reader, grouped, since_days))]

    def planner() -> Plan:
        # It is used once: a second call means that it met a conflict.
        basis, plan = ready.pop() if ready else (None, Plan(""))
        return plan if basis == _basis(reader) else _plan_mining(reader, grouped, since_days)

    return planner


def _basis(reader: WorkspaceReader) -> object:
    """What a plan rests on that a person, or another run, can change meanwhile."""
    return reader.ledger.decisions, {entry.path: entry.raw for entry in patterns(reader)}


def _plan_mining(reader: WorkspaceReader, grouped: Grouped, since_days: int | None) -> Plan:
    builder, found = PlanBuilder(reader), survey(reader, grouped)
    if not found.gathered.findings:
        builder.warnings.append(_why_none(reader, found))
    summary = plan_candidates(builder, found, grouped, found.clusters)
    if found.gathered.findings and not (builder.refs or grouped.judged.keys):
        builder.follow_up.append("workbench ask team")
    plan_remember(builder, found.fleet, since_days)
    findings, repos = found.gathered.findings, {f.repo for f in found.gathered.findings}
    mined = f"Mined {counted(len(findings), 'finding')} in {counted(len(repos), 'repository')}"
    return builder.plan(f"{mined}: {summary}")


def _why_none(reader: WorkspaceReader, found: Survey) -> str:
    older = gather(reader.paths, found.fleet.checkouts, date.min.isoformat()).findings
    if not older:
        return _NO_FINDINGS
    days = (date.today() - date.fromisoformat(older[0].day)).days
    return (
        f"No findings were logged in this window, but {len(older):,} up to {older[-1].day}."
        f" 'workbench team mine --since {days}' reads them all"
    )


def plan_candidates(
    builder: PlanBuilder, found: Survey, grouped: Grouped, clusters: Iterable[Cluster]
) -> str:
    """File those of `clusters` that meet the thresholds, and say how many that is."""
    builder.warnings += found.warnings
    thresholds = found.fleet.thresholds
    fewest = min(thresholds)
    large = (
        cluster
        for cluster in clusters
        if len(cluster.findings) >= fewest and not cluster.is_passed_over
    )
    routed = [cluster for cluster in large if route_for(cluster.findings, thresholds)]
    routed.sort(key=lambda each: (-len(each.repos), -each.occurrences))
    refs = list(filter(None, map(Filer(builder, found, grouped.judged).file, routed)))
    new = sum(isinstance(edit, Rewrite) for edit in builder.edits)
    updated = len(builder.edits) - new
    kept = []
    for topic in found.topics.by_name.values():
        entry = topic.open
        if entry and entry.ref not in refs and candidate.is_mined(entry):
            kept += [] if _plan_withdrawal(builder, topic, entry, grouped) else [entry]
    if len(kept) == 1:
        builder.warnings.append(f"{named(kept)} is below the thresholds and was left as it is")
    elif kept:
        builder.warnings.append(
            f"{len(kept):,} proposals are below the thresholds in this window, and were left alone"
        )
    builder.refs = refs
    return f"{counted(len(refs), 'candidate')}, {new} new, {updated} updated"


def candidates(reader: WorkspaceReader, plan: Plan) -> list[Entry]:
    """The candidates of a mining plan as they are once it is applied, also before it is."""
    written: dict[str, Entry] = {}
    for edit in plan.edits:
        if isinstance(edit, Rewrite | Replace) and edit.path.startswith(FOLDER):
            document = Document(edit.path, edit.new or "", reader.settings)
            entries = read_entries(STORE, document, reader.paths.mount).entries
            written |= {entry.ref: entry for entry in entries}
    return [entry for ref in plan.refs if (entry := written.get(ref) or reader.index.get(ref))]


class Filer:
    """Writes and updates the candidates of one survey."""

    def __init__(self, builder: PlanBuilder, found: Survey, judged: Judged) -> None:
        self._builder, self._judged, self._thresholds = builder, judged, found.fleet.thresholds
        self._names, self._coverage = free_names(builder), Coverage(builder.reader, found)

    def file(self, cluster: Cluster) -> str | None:
        """Gives the ref of the cluster's candidate, unless it is not to have one."""
        topic, now = cluster.topic, Cited(cluster.findings, cluster.left_out)
        if topic and (entry := topic.open):
            if candidate.is_mined(entry):
                text = self._reworded(_citing(entry, now, self._thresholds), entry, cluster)
                _plan_text(self._builder, entry, text)
            return entry.ref
        route = route_for(cluster.findings, self._thresholds)
        if route is None or (topic and not _is_due_again(topic, cluster)):
            return None
        name, written = next(self._names), self._coverage.of(cluster)
        earlier = [verdict.describe() for verdict in topic.verdicts] if topic else []
        text = candidate.new_candidate(cluster.title, route, topic.name if topic else "", earlier)
        rule = "" if written else cluster.rule or rule_for(cluster.findings)
        text = candidate.with_written_down(candidate.with_wording(text, rule), written)
        self._builder.write(
            Rewrite(f"{FOLDER}/{name}.md", None, candidate.with_findings(text, now))
        )
        return self._builder.reader.paths.mount.ref(name)

    def _reworded(self, text: str, entry: Entry, cluster: Cluster) -> str:
        """A rule that stands comes first, then a model's, then a reviewer's. A person's stays."""
        written, was = self._coverage.of(cluster), entry.wording or ""
        text = candidate.with_written_down(text, written)
        if not is_suggested(entry, self._judged):
            return text
        if cluster.rule and _is_title_suggested(entry, self._judged):
            text = candidate.with_title(text, cluster.rule.rstrip("."))
        quoted = was if is_quoted(was, cluster.findings) else ""
        rule = "" if written else cluster.rule or quoted or rule_for(cluster.findings)
        return text if rule == was else candidate.with_wording(text, rule)


def _is_title_suggested(entry: Entry, judged: Judged) -> bool:
    title = normalised(plain(entry.title)).rstrip("…")
    wordings = candidate.by_wording(chain(*candidate.cited(entry)))
    sources = [*wordings, entry.wording or "", *(rule for rule, _ in judged.groups)]
    return any(title in normalised(plain(text)) for text in sources)


def plan_update(builder: PlanBuilder, entry: Entry, now: Cited, thresholds: Thresholds) -> None:
    """Make a candidate cite other findings. One in a model's own layout is left as it is."""
    if candidate.is_mined(entry):
        text, rule = _citing(entry, now, thresholds), entry.wording or ""
        if is_quoted(rule, now.left_out) and not is_quoted(rule, now.findings):
            text = candidate.with_wording(text, rule_for(now.findings))
        _plan_text(builder, entry, text)


def _citing(entry: Entry, now: Cited, thresholds: Thresholds) -> str:
    text = candidate.with_findings(entry.raw, now)
    before, route = (route_for(c.findings, thresholds) for c in (candidate.cited(entry), now))
    written = entry.route and Destination(entry.route, tuple(sorted(candidate.local_repos(entry))))
    # A route other than the one that its counts gave was chosen by the person.
    if route and route != written and before in (written, None):
        return candidate.with_route(text, route, entry.target or candidate.RULES_FILE)
    return text


def _plan_text(builder: PlanBuilder, entry: Entry, text: str) -> None:
    if text != entry.raw:
        builder.write(Replace(entry.path, entry.raw, text))


def free_names(builder: PlanBuilder) -> Iterator[str]:
    """Octopus names a proposal by the second, so those of one run are a second apart."""
    files, moment = builder.files(), datetime.now()
    while True:
        name = f"{moment:%Y-%m-%d-%H%M%S}-{TEAM_PATTERN}"
        is_taken = files.remembers(name) or files.exists(f"{FOLDER}/{name}.md")
        if not is_taken and not builder.reader.index.with_id(name):
            yield name
        moment += timedelta(seconds=1)


def _is_due_again(topic: Topic, cluster: Cluster) -> bool:
    """Whether as much evidence is new as the last verdict was made on."""
    if not topic.verdicts:
        return True
    last, each = topic.verdicts[-1], occasions(cluster.findings)
    if topic.is_rejected and cluster.is_judged:
        return False  # A model finds the same thing in ever new words, which is no news.
    if last.occurrences and topic.judged:
        new = sum(topic.judged.isdisjoint((f.key, f.occasion)) for f in each)
        return new >= last.occurrences
    new = sum(finding.day > last.day for finding in each)
    return new >= (last.occurrences or len(each) - new)


def _plan_withdrawal(builder: PlanBuilder, topic: Topic, entry: Entry, grouped: Grouped) -> bool:
    """A short window or a missing checkout is no reason to drop a candidate. A judgement is."""
    cited, judged = candidate.cited(entry), grouped.judged
    is_judged = any(item_key(text) in judged.keys for text in candidate.by_wording(cited.findings))
    is_in_window = {f.key for f in cited.findings} <= grouped.read.keys
    if cited.left_out and route_for(cited.findings, grouped.read.fleet.thresholds) is None:
        plan_archive(builder, entry, "below the thresholds once members were unticked", WITHDRAW)
        builder.warnings.append(f"{named([entry])} is now below the thresholds and was withdrawn")
    elif set(map(candidate.wording_of, cited.findings)) == {""} and is_provisional(topic, judged):
        # Release 0.1.0 made candidates of bots' banners and of lead-ins.
        plan_archive(builder, entry, "its findings make no point", WITHDRAW)
        builder.warnings.append(f"{named([entry])} makes no point and was withdrawn")
    elif is_judged and is_in_window and is_provisional(topic, judged):
        plan_archive(builder, entry, "a model grouped its findings otherwise", WITHDRAW)
    else:
        return False
    return True
