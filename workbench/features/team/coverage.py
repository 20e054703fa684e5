"""The rules that stand, and whether one of them already covers a group of findings."""

import os
from contextlib import suppress
from functools import cached_property, partial

from workbench.actions.reader import WorkspaceReader
from workbench.actions.written_down import Written, repeats
from workbench.features.team.candidate import route_for
from workbench.features.team.fleet import Fleet, workspace_folder
from workbench.features.team.review_log import occasions
from workbench.features.team.survey import RULE, Cluster, Survey, strings
from workbench.model.decision import Decision
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.filters import Filter
from workbench.text.dates import parse_time
from workbench.text.safety import mask_secrets
from workbench.text.strings import one_line


class MemberRules:
    """What each checkout of the fleet has written down for itself, read when first asked for."""

    def __init__(self, reader: WorkspaceReader, fleet: Fleet) -> None:
        self._reader, self._folders = reader, dict(fleet.checkouts)
        self._written: dict[str, Written | None] = {}

    def written(self, repo: str) -> Written | None:
        """None for this repository, and for one that has no checkout."""
        if repo not in self._written:
            self._written[repo] = None
            if (folder := self._folders.get(repo)) and folder != self._reader.root:
                with suppress(Refusal):  # Its own 'doctor' says what is wrong with it.
                    self._written[repo] = Written(self._reader.reader_of(folder))
        return self._written[repo]


class Coverage:
    def __init__(self, reader: WorkspaceReader, found: Survey) -> None:
        self._reader, self._found = reader, found
        self._members = MemberRules(reader, found.fleet)

    def of(self, cluster: Cluster) -> str:
        """What covers `cluster`, and how often it came up before and since; or ""."""
        route = route_for(cluster.findings, self._found.fleet.thresholds)
        # A repository's own rules count where the proposal is for that repository alone.
        repo = route.repos[0] if route and len(route.repos) == 1 else ""
        applies, topics = partial(self._applies, repo), self._found.topics
        own = (r for r, d in self._promoted.items() if topics.decided_in(d) is cluster.topic)
        reader, entry = self._reader, next(filter(applies, own), None)
        entry = entry or self._written.covering(cluster.rule, cluster.wordings, applies)
        if entry is None and (member := self._members.written(repo)):
            reader = member.reader
            entry = member.covering(cluster.rule, cluster.wordings, lambda entry: not entry.mount)
        if entry is None:
            return ""
        added = promoted_on(self._promoted[entry]) if entry in self._promoted else ""
        fared = repeats(reader, entry, [f.day for f in occasions(cluster.findings)], added)
        if reader is not self._reader:
            fared = fared._replace(place=f"{fared.place} of {repo}")
        return f"{one_line(mask_secrets(entry.text), 400)}\n\n{fared.describe('occurrence')}"

    @cached_property
    def _promoted(self) -> dict[Entry, Decision]:
        return dict(promoted_rules(self._reader))

    @cached_property
    def _written(self) -> Written:
        return Written(self._reader)

    def _applies(self, repo: str, entry: Entry) -> bool:
        paths, fleet = self._reader.paths, self._found.fleet
        shared = workspace_folder(paths, fleet.file) or paths.root
        home = os.path.realpath(paths.absolute(entry.base))
        return home in (shared, dict(fleet.checkouts).get(repo))


def promoted_on(decision: Decision) -> str:
    return str(decision.data.get("day"))


def promoted_rules(reader: WorkspaceReader) -> list[tuple[Entry, Decision]]:
    """Each standing rule with its latest promotion."""
    decisions = [
        d for d in reader.ledger.decisions if d.verb == RULE and parse_time(promoted_on(d))
    ]
    standing = list(reader.index.search("", Filter(store="rules"))) if decisions else []
    found = {rule.ref: (rule, d) for d in decisions if (rule := _rule(reader, d, standing))}
    return list(found.values())


def _rule(reader: WorkspaceReader, decision: Decision, standing: list[Entry]) -> Entry | None:
    ref = reader.ledger.current(decision.ref)
    if entry := reader.index.get(ref):
        return entry if entry.store == "rules" else None
    # A repository's mount differs from person to person, and an editor leaves no alias.
    in_file = [rule for rule in standing if rule.path.removeprefix(rule.base) == decision.path]
    by_ref = {_unmounted(rule.ref): rule for rule in in_file}
    for neighbour in strings(decision, "beside"):
        by_ref.pop(_unmounted(neighbour), None)
    unclaimed = [rule for rule in by_ref.values() if not reader.ledger.history(rule.ref)]
    return by_ref.get(_unmounted(ref), unclaimed[0] if len(unclaimed) == 1 else None)


def _unmounted(ref: str) -> str:
    return ref.rpartition(":")[2]
