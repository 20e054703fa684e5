"""Untick a candidate's members, and merge groups. Later runs remember both."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workbench.actions.desk import Desk
from workbench.actions.stage import Stage, live, named, store_of
from workbench.actions.team.fleet import find_fleet
from workbench.actions.team.mining import free_names, stage_pile, stage_update
from workbench.actions.team.survey import Grouped, Pile, Survey, survey
from workbench.actions.team.topics import MERGE, TICK, UNTICK, Topic, topic_name, wordings_of
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.model.text import counted, normalised, one_line
from workbench.stores.team import candidate
from workbench.stores.team.candidate import Cited, route_for, wording_of
from workbench.stores.team.log import Finding, distinct


class Member(NamedTuple):
    """One wording of a candidate's topic."""

    text: str
    findings: list[Finding]
    ticked: bool


def members(entry: Entry) -> list[Member]:
    """In the order of its Pattern, and then those that were unticked."""
    cited = candidate.cited(entry)
    if not any(cited):
        raise Refusal(f"{named([entry])} cites no findings", "Choose a candidate from 'team mine'")
    return [
        Member(text, member, ticked)
        for findings, ticked in zip(cited, (True, False), strict=True)
        for text, member in candidate.by_wording(findings).items()
    ]


def tick(desk: Desk, entry: Entry, ticks: Mapping[int, bool]) -> Plan:
    """`ticks` says which of `members(entry)`, counted from 1, are to be in and which out."""
    listed = members(live(entry))
    if wrong := [number for number in ticks if not 1 <= number <= len(listed)]:
        raise Refusal(f"There is no member {wrong[0]}", f"Choose from 1 to {len(listed)}")
    now = Cited([], [])
    changed: dict[str, list[str]] = {}
    for number, member in enumerate(listed, 1):
        is_in = ticks.get(number, member.ticked)
        (now.findings if is_in else now.left_out).extend(member.findings)
        if is_in != member.ticked:
            changed.setdefault(TICK if is_in else UNTICK, []).append(member.text)
    if not changed:
        return Plan("Its members are ticked like that already", refs=(entry.ref,))
    if not now.findings:
        raise Refusal("That would leave it with no member", "Reject the candidate instead")
    stage, thresholds = Stage(desk), find_fleet(desk.site, asked=False).thresholds
    stage_update(stage, entry, now, thresholds)
    for verb, texts in changed.items():
        stage.decide(verb, entry, topic=topic_name(entry), wordings=texts)
    if route_for(now.findings, thresholds) is None:
        stage.warnings.append("It is now below the thresholds; the next mining withdraws it")
    kept = sum(ticks.get(number, member.ticked) for number, member in enumerate(listed, 1))
    return stage.plan(f"{named([entry])} keeps {kept} of {counted(len(listed), 'member')}")


def stage_candidate_merge(stage: Stage, others: Sequence[Entry], into: Entry) -> None:
    """Give `into` the findings of `others`, and retire those."""
    cited = [candidate.cited(entry) for entry in (into, *others)]
    findings = distinct(finding for each in cited for finding in each.findings)
    wordings = set(map(wording_of, findings))
    left_out = distinct(f for each in cited for f in each.left_out if wording_of(f) not in wordings)
    thresholds = find_fleet(stage.desk.site, asked=False).thresholds
    stage_update(stage, into, Cited(findings, left_out), thresholds)
    _stage_retire(stage, others, into, [text for entry in others for text in wordings_of(entry)])


def merge_groups(desk: Desk, grouped: Grouped, names: Sequence[str], into: str) -> Plan:
    """Merge candidates and groups below the thresholds, by the names that `similar` gives."""
    found, stage = survey(desk, grouped), Stage(desk)
    chosen = list(dict.fromkeys(_pile(found, name) for name in (into, *names)))
    if len(chosen) < 2:
        raise Refusal("A group can't be merged into itself", "Choose a second one")
    # A candidate is kept over a group that has no file.
    kept, *others = sorted(chosen, key=lambda pile: not (pile.topic and pile.topic.open))
    kept.topic = kept.topic or Topic(kept.name)
    title = kept.title
    entry = kept.topic.open or Entry("proposal", title, "", "proposals", "", 1, "", kept.name)
    texts = [text for pile in (others if kept.topic.open else chosen) for text in pile.wordings]
    kept.findings += [finding for pile in others for finding in pile.findings]
    joined = set(map(normalised, texts))
    kept.left_out = [finding for finding in kept.left_out if wording_of(finding) not in joined]
    ref = stage_pile(stage, kept, found.fleet.thresholds, free_names(stage))
    _stage_retire(stage, [p.topic.open for p in others if p.topic and p.topic.open], entry, texts)
    stage.refs = [ref] if ref else []
    outcome = "" if ref else ", which is not a candidate"
    return stage.plan(
        f"Merged {counted(len(others), 'group')} into '{one_line(title, 60)}'{outcome}"
    )


def _stage_retire(stage: Stage, others: Sequence[Entry], into: Entry, texts: list[str]) -> None:
    refs = [entry.ref for entry in others]
    stage.decide(MERGE, into, topic=topic_name(into), wordings=texts, supersedes=refs)
    for entry in others:
        retired = stage.change(entry, store_of(entry).supersede, into)
        stage.decide("supersede", retired, into=into.ref)
        stage.follow_up += store_of(entry).follow_up(entry)


def _pile(found: Survey, name: str) -> Pile:
    pile = next((pile for pile in found.piles if pile.name == name), None)
    if pile is None:
        raise Refusal(f"No group is called {name}", "'workbench team similar' lists them")
    return pile
