"""Findings by topic: by likeness first, and then as earlier runs and decisions left them."""

from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Literal, NamedTuple

from workbench.actions.reader import WorkspaceReader
from workbench.disk.paths import WorkspacePaths
from workbench.features import ask
from workbench.features.team import candidate
from workbench.features.team.candidate import by_wording, wording_of
from workbench.features.team.comments import prose
from workbench.features.team.finding_text import gist
from workbench.features.team.findings import Gathered, files_of, first_day, gather
from workbench.features.team.fleet import Fleet, find_fleet, last_mined, upstream_decisions
from workbench.features.team.grouping import Corpus, Finder, Group, link
from workbench.features.team.review_log import Finding, occasions
from workbench.features.team.wording import is_quoted, title_for
from workbench.model import Progress
from workbench.model.decision import Decision, OtherVerb, Verb
from workbench.model.entry import Entry
from workbench.model.filters import Filter
from workbench.stores.base import digest
from workbench.stores.proposals import TEAM_PATTERN
from workbench.text.dates import day_of
from workbench.text.strings import counted, normalised

# Our verbs in the decision log. Each has `topic` and `wordings` in its data.
UNTICK, TICK, MERGE, RULE = map(OtherVerb, ("team-untick", "team-tick", "team-merge", "team-rule"))
# Mining took a candidate back, which is no verdict on it.
WITHDRAW = OtherVerb("team-withdraw")

Outcome = Literal["promoted", "rejected", "archived"]
_VERDICTS: dict[Verb, Outcome] = {
    "promote": "promoted",
    "reject": "rejected",
    "archive": "archived",
}
_LEAVING = (*_VERDICTS, "supersede", WITHDRAW, "restore")
_PATTERNS = Filter(store="proposals", category=TEAM_PATTERN, archived=None)


class Verdict(NamedTuple):
    outcome: Outcome
    day: str
    who: str
    # The reason, or where it was promoted to.
    detail: str
    ref: str
    # None when the proposal's file is not in this checkout.
    occurrences: int | None = None

    def describe(self) -> str:
        text = f"{self.outcome.capitalize()} on {self.day}" + (self.who and f" by {self.who}")
        text += f", at {counted(self.occurrences, 'occurrence')}" if self.occurrences else ""
        return f"{text}: {self.detail}" if self.detail else text


class Topic:
    def __init__(self, name: str) -> None:
        # The ref of its first candidate, which later ones continue.
        self.name = name
        self.open: Entry | None = None
        self.verdicts: list[Verdict] = []
        # The occasions that the verdicts were made on.
        self.judged: set[str] = set()
        # How its candidates were worded.
        self.rules: list[str] = []
        # Whether a person has ticked, merged or promoted some of its wordings.
        self.is_regrouped = False
        # Wording -> as it was written.
        self.unticked: dict[str, str] = {}

    @property
    def is_rejected(self) -> bool:
        return bool(self.verdicts) and self.verdicts[-1].outcome == "rejected"


class Topics:
    def __init__(self, reader: WorkspaceReader, upstream: Sequence[Decision] = ()) -> None:
        """`upstream` is the workspace repository's log, when this is another repository."""
        self.by_name: dict[str, Topic] = {}
        # Wording -> its topic, and the wording as it was written.
        self.owners: dict[str, tuple[Topic, str]] = {}
        self._merged: dict[str, str] = {}
        entries = patterns(reader)
        self._names = {entry.ref: topic_name(entry) for entry in entries}
        self._open = {entry.ref for entry in entries if not entry.archived}
        ledger = reader.ledger
        ours = [d for d in ledger.decisions if d.verb in (UNTICK, TICK, MERGE, RULE)]
        leaving = _leaving(ledger.decisions)
        # Proposals are named by the second, so one there may have a namesake here.
        leaving |= _leaving(d._replace(ref=f"workspace:{d.ref}") for d in upstream)
        for ref, decision in leaving.items():
            if decision.verb == "supersede" and ref not in self._open:
                into = str(decision.data.get("into"))
                self._merged[self._names.get(ref, ref)] = self._names.get(into, into)
        for decision in ours:
            if decision.verb == RULE:
                self._own(self.decided_in(decision), strings(decision, "wordings"))
        # Of two that cite a wording, the open one has it, and one that was restored above all.
        for entry in sorted(entries, key=lambda e: (not e.archived, e.ref in leaving, e.ref)):
            self._read_entry(entry, leaving.get(entry.ref))
        for ref, decision in leaving.items():
            if ref not in self._names and decision.verb in _VERDICTS:
                self._read_lone_verdict(decision)
        for decision in ours:
            self._read_regrouping(decision)
        for topic in self.by_name.values():
            topic.verdicts.sort(key=lambda verdict: (verdict.day, verdict.ref))

    def named(self, name: str) -> Topic:
        """After a merge, the topic that was kept."""
        passed = {name}
        while (kept := self._merged.get(name)) and kept not in passed:
            passed.add(name := kept)
        return self.by_name.setdefault(name, Topic(name))

    def decided_in(self, decision: Decision) -> Topic:
        return self.named(str(decision.data.get("topic")))

    def owner_of(self, text: str) -> Topic | None:
        owner = self.owners.get(normalised(text))
        return owner[0] if owner else None

    def _read_entry(self, entry: Entry, leaving: Decision | None) -> None:
        topic, findings = self.named(topic_name(entry)), candidate.cited(entry).findings
        self._own(topic, wordings_of(entry))
        topic.rules += filter(None, [entry.wording])
        if not entry.archived:
            topic.open = entry
        elif leaving is None or leaving.verb not in ("supersede", WITHDRAW):
            topic.verdicts.append(_verdict(entry, leaving))
            topic.judged.update(mark for f in findings for mark in (f.key, f.occasion))

    def _read_lone_verdict(self, decision: Decision) -> None:
        """Decisions travel by git and proposals don't, so a colleague's leaves only its title."""
        title = gist(decision.title)
        topic = self.owner_of(title) or self.named(decision.ref)
        self._own(topic, [title])
        topic.rules.append(title)
        topic.verdicts.append(_decided(decision))

    def _read_regrouping(self, decision: Decision) -> None:
        topic, texts = self.decided_in(decision), strings(decision, "wordings")
        topic.is_regrouped |= decision.verb != UNTICK
        if decision.verb == UNTICK:
            for text in texts:
                topic.unticked[normalised(text)] = text
                if self.owner_of(text) is topic:
                    del self.owners[normalised(text)]
        elif decision.verb != RULE and self._open.isdisjoint(strings(decision, "supersedes")):
            self._own(topic, texts)
            for text in texts:
                topic.unticked.pop(normalised(text), None)

    def _own(self, topic: Topic, texts: list[str]) -> None:
        self.owners |= {normalised(text): (topic, text) for text in texts if text}


def patterns(reader: WorkspaceReader) -> list[Entry]:
    """Every team pattern, open or decided."""
    return list(reader.index.search("", reader.own(_PATTERNS)))


def topic_name(entry: Entry) -> str:
    return candidate.continues(entry) or entry.ref


def wordings_of(entry: Entry) -> list[str]:
    """Most frequent first. An entry that cites no findings stands for what it says itself."""
    members = candidate.by_wording(candidate.cited(entry).findings)
    return list(members) or [gist(entry.title) or entry.title]


def strings(decision: Decision, key: str) -> list[str]:
    """A list in a decision's data, which anyone may have committed."""
    value = decision.data.get(key)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _leaving(decisions: Iterable[Decision]) -> dict[str, Decision]:
    """For each team pattern, the latest decision that took it from the queue or put it back."""
    return {d.ref: d for d in decisions if d.verb in _LEAVING and TEAM_PATTERN in d.ref}


def _verdict(entry: Entry, decision: Decision | None) -> Verdict:
    if decision and decision.verb in _VERDICTS:
        return _decided(decision)._replace(occurrences=entry.occurrences)
    # Another tool moved it to the archive.
    outcome: Outcome = "promoted" if entry.promoted_to else "archived"
    day = day_of(entry.created)
    return Verdict(outcome, day, "", entry.promoted_to or "", entry.ref, entry.occurrences)


def _decided(decision: Decision) -> Verdict:
    detail = str(decision.data.get("reason") or decision.data.get("to") or "")
    return Verdict(
        _VERDICTS[decision.verb], day_of(decision.time), decision.who, detail, decision.ref
    )


# How many of a cluster's wordings speak for it.
SPEAKERS = 50
_PROBLEMS_SHOWN = 10
# Rules are written to be general, so two that are merely on one topic share more than comments do.
_SAME_RULE = 0.5


class Cluster:
    """The findings of one topic."""

    def __init__(self, topic: Topic | None) -> None:
        # None until it has been a candidate or part of a decision.
        self.topic = topic
        # Whether a model made it, and how that worded it.
        self.is_judged, self.rule = False, ""
        # A model saw it and found no lesson in it.
        self.is_passed_over = False
        self.findings: list[Finding] = []
        self.left_out: list[Finding] = []

    @property
    def name(self) -> str:
        """What `team merge` calls it."""
        if self.topic:
            return self.topic.open.ref if self.topic.open else self.topic.name
        return f"group-{digest(wording_of(min(self.findings)))[:8]}"

    @property
    def wordings(self) -> list[str]:
        """Most frequent first."""
        return list(by_wording(self.findings))

    @property
    def repos(self) -> list[str]:
        return sorted({finding.repo for finding in self.findings})

    @property
    def title(self) -> str:
        if self.topic and self.topic.open:
            return self.topic.open.title
        return self.rule.rstrip(".") or title_for(self.wordings)

    @property
    def occurrences(self) -> int:
        return len(occasions(self.findings))


QUESTION = "team"
# Stands for the rule of a group that a model made and did not word.
UNWORDED = "Unworded group"


class Judged(NamedTuple):
    """What a model has answered, with wordings named by `item_key`."""

    # Each group's rule and members, oldest first.
    groups: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # Also those that it put in no group.
    keys: frozenset[str] = frozenset()
    # Digests of rules that it gave at first, and worded anew when it joined their groups.
    replaced: frozenset[str] = frozenset()

    @classmethod
    def of(cls, answered: "ask.Answered") -> "Judged":
        groups = tuple((group.rule, tuple(group.keys)) for group in answered.groups)
        seen = frozenset(answered.keys).union(*(keys for _, keys in groups))
        return cls(groups, seen, frozenset(chain(*(group.replaced for group in answered.groups))))

    def joined(self, other: "Judged") -> "Judged":
        groups = tuple(dict.fromkeys(self.groups + other.groups))
        return Judged(groups, self.keys | other.keys, self.replaced | other.replaced)


def item_key(wording: str) -> str:
    return digest(normalised(wording))[:16]


class Read(NamedTuple):
    """The fleet's findings by wording."""

    fleet: Fleet
    gathered: Gathered
    members: dict[str, list[Finding]]
    corpus: Corpus
    # Of the findings.
    keys: set[str]


class Grouped(NamedTuple):
    """The slow part of a survey. It rests on logs and answers alone, so no decision outdates it."""

    read: Read
    judged: Judged
    groups: list[Group]


class Survey(NamedTuple):
    fleet: Fleet
    gathered: Gathered
    topics: Topics
    clusters: list[Cluster]

    @property
    def warnings(self) -> list[str]:
        problems = self.gathered.problems
        more = len(problems) - _PROBLEMS_SHOWN
        rest = [f"{counted(more, 'more line')} or files could not be read"] * (more > 0)
        return [*self.fleet.warnings, *map(str, problems[:_PROBLEMS_SHOWN]), *rest]


# The latest two, one for the window and one for the trends, by the files that they were read from.
_read: deque[tuple[object, Read]] = deque(maxlen=2)
_grouped: deque[Grouped] = deque(maxlen=2)


def read_fleet_logs(
    paths: WorkspacePaths, fleet: Fleet, since: str, progress: Progress | None = None
) -> Read:
    key = since, fleet, files_of(paths, fleet.checkouts, since)
    if known := next((read for was, read in list(_read) if was == key), None):
        return known
    gathered = gather(paths, fleet.checkouts, since, _part(progress, 0, 40))
    members = by_wording(gathered.findings)
    said = {text: prose(first.text) for text, [first, *_] in members.items() if first.text}
    read = Read(fleet, gathered, members, Corpus(members, said), {f.key for f in gathered.findings})
    _read.append((key, read))
    return read


def group_fleet(
    paths: WorkspacePaths, fleet: Fleet, since: str, progress: Progress | None = None
) -> Grouped:
    read = read_fleet_logs(paths, fleet, since, progress)
    return group(read, Judged.of(ask.remembered(paths.own, QUESTION)), progress)


def group(read: Read, judged: Judged, progress: Progress | None = None) -> Grouped:
    """As a model grouped them, and by statistics those that none has seen."""
    if known := next((g for g in list(_grouped) if g.read is read and g.judged == judged), None):
        return known
    texts = {item_key(text): text for text in read.members} if judged.keys else {}
    unseen = [text for key, text in texts.items() if key not in judged.keys]
    made = list(_model_groups(read.corpus, judged, texts))
    alone = [read.corpus.group(text) for key, text in texts.items() if key in judged.keys]
    loose = map(read.corpus.group, unseen if judged.keys else read.members)
    grouped = Grouped(read, judged, link([*made, *loose], _part(progress, 40, 55)) + alone)
    _grouped.append(grouped)
    return grouped


def _model_groups(corpus: Corpus, judged: Judged, texts: dict[str, str]) -> Iterator[Group]:
    """It takes their members out of `texts`. Not even a model joins a text to its opposite."""
    for rule, keys in sorted(judged.groups, key=lambda each: -len(each[1])):
        kept: dict[str, Group] = {}
        for key in filter(texts.__contains__, keys):
            one = corpus.group(texts[key])
            if not any(map(one.contradicts, islice(kept.values(), SPEAKERS))):
                kept[key] = one
        if kept:
            whole = corpus.group(*map(texts.pop, kept))
            whole.rule = rule
            yield whole


def _part(progress: Progress | None, start: int, share: int) -> Progress | None:
    return progress and (lambda done, total: progress(start + share * done // total, 100))


def group_again(reader: WorkspaceReader, progress: Progress | None = None) -> Grouped:
    """Over the fleet and the window that were last mined."""
    return group_fleet(reader.paths, find_fleet(reader.paths), window(reader), progress)


def window(reader: WorkspaceReader, days: int | None = None) -> str:
    """Its first day. Without `days`, it is as long as when it was last mined."""
    days = last_mined(reader.paths).days if days is None else days
    return first_day(reader.settings.team_window_days if days is None else days)


def survey(reader: WorkspaceReader, grouped: Grouped) -> Survey:
    fleet, gathered, *_ = grouped.read
    topics = Topics(reader, upstream_decisions(reader.paths, fleet))
    return Survey(fleet, gathered, topics, _clusters(grouped, topics))


def is_suggested(entry: Entry, judged: Judged) -> bool:
    """Whether a candidate's rule is still as mining left it, and so not the person's own."""
    rule = entry.wording
    if not rule or rule.startswith('Prevent the finding "'):  # Release 0.1.0 made these up.
        return candidate.is_mined(entry)
    is_models = digest(rule) in judged.replaced or any(rule == said for said, _ in judged.groups)
    return is_models or is_quoted(rule, chain(*candidate.cited(entry)))


def _clusters(grouped: Grouped, topics: Topics) -> list[Cluster]:
    (_, _, members, corpus, _), judged, groups = grouped
    known: dict[Topic, Cluster] = {}
    loose: list[Cluster] = []
    past = _Past(topics, {normalised(text) for text in members}, corpus)
    sizes = Counter(topics.owner_of(text) for text in members)
    # What only statistics put together gives way to a model's judgement.
    provisional = {t for t in sizes if judged.keys and t and is_provisional(t, judged)}

    def continues(topic: Topic, shared: int, size: int) -> bool:
        """Whether a model's group holds most of a topic, or a settled topic most of the group."""
        if topic in provisional:
            return 2 * shared > sizes[topic]
        return 2 * shared >= min(sizes[topic], size)

    for each in groups:
        owners = {text: topics.owner_of(text) for text in each.members}
        votes = Counter(filter(None, owners.values()))
        rest = Cluster(None)
        if each.rule:
            held = (t for t, n in votes.most_common() if continues(t, n, len(owners)))
            # A person's decision or wording comes before a twin that no one has touched.
            first = min(held, key=provisional.__contains__, default=None)
            topic = past.worded_like(each.rule) or first
        elif judged.keys and item_key(each.members[0]) in judged.keys:
            rest.is_passed_over = True
            topic = next((t for t in votes if t not in provisional), None)
        else:
            topic = votes.most_common(1)[0][0] if votes else past.topic_like(each)
        for text, owner in owners.items():
            if owner in provisional and item_key(text) in judged.keys:
                owner = None
            if owner is None and topic and not _stays_out(text, topic, each, corpus):
                owner = topic
            cluster = known.setdefault(owner, Cluster(owner)) if owner else rest
            cluster.findings += members[text]
        if each.rule and not (made := known.get(topic, rest) if topic else rest).is_judged:
            made.is_judged, made.rule = True, "" if each.rule.startswith(UNWORDED) else each.rule
        if rest.findings:
            loose.append(rest)
    written = {normalised(text): member for text, member in members.items()}
    for topic, cluster in known.items():
        cluster.left_out = [f for wording in topic.unticked for f in written.get(wording, ())]
    return [*known.values(), *loose]


def is_provisional(topic: Topic, judged: Judged) -> bool:
    is_touched = topic.verdicts or topic.is_regrouped
    return not is_touched and (topic.open is None or is_suggested(topic.open, judged))


def _stays_out(text: str, topic: Topic, within: Group, corpus: Corpus) -> bool:
    """Whether `text` was unticked, or is closer to what was than to what was kept."""
    if not topic.unticked or normalised(text) in topic.unticked:
        return bool(topic.unticked)
    kept = [
        t for t in within.members[:SPEAKERS] if t != text and normalised(t) not in topic.unticked
    ]
    new = corpus.group(text)

    def nearest(texts: Iterable[str]) -> float:
        return max((new.likeness(corpus.group(other)) for other in texts), default=0.0)

    is_judged = within.rule or not kept
    return not is_judged and nearest(topic.unticked.values()) > nearest(kept)


class _Past:
    """Topics by how they were worded, and by their wordings that are not among the findings."""

    def __init__(self, topics: Topics, present: Collection[str], corpus: Corpus) -> None:
        texts: dict[Topic, list[str]] = {}
        for wording, (topic, text) in topics.owners.items():
            if wording not in present:
                texts.setdefault(topic, []).append(text)
        decided = [topic for topic in topics.by_name.values() if topic.verdicts]
        self._rules = {Corpus().group(rule): topic for topic in decided for rule in topic.rules}
        self._topics = {corpus.group(rule): topic for topic in decided for rule in topic.rules}
        for topic, gone in texts.items():
            self._topics |= dict.fromkeys(link(list(map(corpus.group, gone[:SPEAKERS]))), topic)
        self._by_rule, self._finder = Finder(self._rules), Finder(self._topics)

    def topic_like(self, group: Group) -> Topic | None:
        found = self._finder.same(group) if self._topics else None
        return self._topics[found] if found else None

    def worded_like(self, rule: str) -> Topic | None:
        """The decided topic whose rule this repeats."""
        found = self._by_rule.same(Corpus().group(rule), _SAME_RULE)
        return self._rules[found] if found else None
