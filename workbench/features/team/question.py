"""`ask team`: which findings teach one specific, checkable practice, and how is it worded?"""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from pydantic import BaseModel

from workbench.actions.plan_builder import PlanBuilder
from workbench.actions.reader import WorkspaceReader
from workbench.actions.written_down import Written
from workbench.disk.model_command import Answer, command_for
from workbench.features.ask import Answered, Group, Item, Job, Question, Topic, notice, send
from workbench.features.team import survey
from workbench.features.team.coverage import MemberRules
from workbench.features.team.fleet import find_fleet, last_mined, upstream_decisions
from workbench.features.team.mining import plan_candidates
from workbench.features.team.review_log import occasions
from workbench.features.team.survey import UNWORDED, Judged, Read, Topics, item_key
from workbench.model import Progress
from workbench.model.plan import Plan
from workbench.stores.entry_files import stem
from workbench.text.safety import mask_secrets
from workbench.text.strings import counted, one_line, visible

# For how many of a question's repositories their own rules are shown.
_CHECKOUTS_READ = 8
_TASK = """\
Below are code review comments from a team's repositories, each with its repository in brackets. \
Find the lessons that reviewers keep teaching, and word each as a rule that will be committed, \
exactly as you write it, to the file that coding agents follow.

Grouping
- A group is two or more comments that one rule would have prevented. They may use different \
words, be about different code and come from different repositories. Ask what the author should \
have done, not which feature the comment is about.
- The rule must be one specific practice that a reviewer could check in a diff. A broad area \
(naming, error handling, tests, performance, documentation) is not a practice: divide it into the \
practices that are really asked for. But divide no further: the same request about another \
feature, another kind of value or another language is one group, however large it gets.
- Go through every comment. Once you have a group, look through the whole list again for its other \
members, since like comments are not always side by side. Include each comment that the rule would \
have prevented, and no comment that only shares its subject.
- Leave out one-offs, questions that ask for no change, discussion of one feature's design, and \
whatever you are unsure of. Put a comment in at most one group, and never with one that asks for \
the opposite.

Wording
- One imperative sentence of at most 30 words, which says what to do, and when or instead of what. \
For example: "Give every outbound network call an explicit timeout."
- It must make sense to someone who has seen none of the comments. Name no variable, function or \
file of one change. Do name a language, tool or shared helper if the practice depends on it.
- Ask for one thing, and for no more than the comments ask. Avoid words that can't be checked, \
such as "appropriate", "proper", "clean", "consider" and "where possible".
- If a group's lesson is listed below as written down or rejected, in whatever words, still report \
the group, and copy that line exactly as its rule."""


class TeamTopic(Topic):
    name, noun = survey.QUESTION, "finding"
    summary = "Which review findings teach one practice, and how is it worded?"
    task = _TASK
    item_characters = 360
    keeps_labels_together = True
    for_curator = True

    def __init__(
        self, reader: WorkspaceReader, since_days: int | None = None, fleet: str | None = None
    ) -> None:
        self._fleet = fleet
        days = last_mined(reader.paths).days if since_days is None else since_days
        super().__init__(reader, days)
        self.warnings: list[str] = []
        self._times: dict[str, int] = {}

    @cached_property
    def _read(self) -> Read:
        paths = self.reader.paths
        since = survey.window(self.reader, self.since_days)
        return survey.read_fleet_logs(paths, find_fleet(paths, self._fleet), since)

    @cached_property
    def _members(self) -> MemberRules:
        return MemberRules(self.reader, self._read.fleet)

    def items(self) -> Iterator[Item]:
        for text, findings in self._read.members.items():
            self._times[item_key(text)] = len(occasions(findings))
            yield Item(item_key(text), self._read.corpus.whole(text), findings[0].repo)

    def shown(self, number: int, item: Item) -> str:
        return super().shown(number, item._replace(label=self._label(item)))

    def _label(self, item: Item) -> str:
        """Findings in the same words are one item."""
        times = self._times.get(item.key, 1)
        return item.label + f"; said {times} times, so it may be a group by itself" * (times > 1)

    def background(self, items: Sequence[Item]) -> Mapping[str, list[str]]:
        reader = self.reader
        topics = Topics(reader, upstream_decisions(reader.paths, self._read.fleet))
        rejected = (t for t in topics.by_name.values() if t.is_rejected)
        repos = Counter(item.label for item in items).most_common(_CHECKOUTS_READ)
        written = [Written(reader), *filter(None, (self._members.written(r) for r, _ in repos))]
        return {
            "Written down already": [entry.text for each in written for entry in each.entries],
            "Rejected": [topic.rules[-1] for topic in rejected if topic.rules],
        }

    def read(self, answer: Answer, question: Question) -> list[Group]:
        if "groups" in answer.value or "topics" not in answer.value:
            return super().read(answer, question)
        return self._read_topics(_Topics.model_validate(answer.value), question)

    def _read_topics(self, reply: "_Topics", question: Question) -> list[Group]:
        """The answer that release 0.1.0 documented. It names items, or what `team merge` takes."""
        found = survey.survey(self.reader, survey.group(self._read, Judged()))
        named = {cluster.name: list(map(item_key, cluster.wordings)) for cluster in found.clusters}
        named |= {str(number): [item.key] for number, item in enumerate(question.items, 1)}
        asked, groups = {item.key for item in question.items}, []
        for topic in reply.topics:
            names = list(map(str, topic.groups))
            keys = tuple(key for name in names for key in named.get(name, ()) if key in asked)
            rule = visible(one_line(mask_secrets(topic.rule or ""), 400))
            groups += [Group(rule or f"{UNWORDED} {keys[0]}", keys)] if keys else []
            if invented := one_line(", ".join(name for name in names if name not in named), 200):
                self.warnings.append(f"The model invented groups: {visible(invented)}")
        return groups

    def plan(self, answered: Answered) -> Plan:
        grouped = survey.group(self._read, Judged.of(answered))
        builder, found = PlanBuilder(self.reader), survey.survey(self.reader, grouped)
        builder.warnings += self.warnings
        # What only statistics would propose is for `team mine` to file.
        judged = (c for c in found.clusters if c.is_judged or (c.topic and c.topic.open))
        filed = plan_candidates(builder, found, grouped, judged)
        # Those of earlier answers that this one leaves as they are would bury what it changed.
        written = {self.reader.paths.mount.ref(stem(edit.path)) for edit in builder.edits}
        builder.refs = [ref for ref in builder.refs if ref in written]
        return builder.plan(f"Took in {counted(len(answered.changed), 'group')}: {filed}")


class MiningTopic(TeamTopic):
    """For `team mine`, which has always shown a model command its items as lines of JSON."""

    task = f'{_TASK}\n\nAn item\'s "name" is its number.'
    judged = Judged()

    def plan(self, answered: Answered) -> Plan:
        """The mining that follows files what comes of all the answers."""
        self.judged = self.judged.joined(Judged.of(answered))
        return Plan("")

    def shown(self, number: int, item: Item) -> str:
        row = {"name": str(number), "says": [item.text], "in": self._label(item)}
        return json.dumps(row, ensure_ascii=False)


def consult(
    topic: MiningTopic, tell: Callable[[str], object], progress: Progress, *, keep: bool = True
) -> list[str]:
    """Have the model command, if there is one, judge what it has not seen. Gives any warnings."""
    job = Job(topic)
    if not (command_for(topic.reader.settings, curator=True) and (questions := job.questions())):
        return []
    tell(notice(topic, questions))
    sent = send(job, questions, (lambda planner: planner()) if keep else None, progress)
    return [*topic.warnings, *(f"{failure.cause}; mined without it" for failure in sent.failures)]


class _Topic(BaseModel):
    groups: list[str | int]
    rule: str | None = None


class _Topics(BaseModel):
    topics: list[_Topic]
