"""Put a job's questions to the model command, one after another."""

import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from workbench.actions.agent_text import harmless
from workbench.disk.model_command import ModelFailed, ask_model, command_for
from workbench.features.ask.job import Job, Perform
from workbench.features.ask.topic import Question, Topic
from workbench.model import Progress
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.text.strings import counted

# One bad answer may be chance. After this many in a row, the rest would be money wasted.
_FAILURES_IN_A_ROW = 2


class Cancelled(BaseException):
    """For `progress` to raise. The command is ended, and `send` gives what was done until then."""


class Sent(NamedTuple):
    # One for each question that was answered.
    plans: Sequence[Plan]
    failures: Sequence[ModelFailed]
    # Questions that are still open.
    left: int
    cancelled: bool = False

    @property
    def refs(self) -> list[str]:
        return list(dict.fromkeys(ref for plan in self.plans for ref in plan.refs))

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(warning for plan in self.plans for warning in plan.warnings))

    @property
    def summary(self) -> str:
        answered, filed = counted(len(self.plans), "question"), counted(len(self.refs), "proposal")
        told = f"{answered} answered, {filed}"
        return "Stopped: " * self.cancelled + told + f"; {self.left} still open" * bool(self.left)


def command_of(topic: Topic) -> tuple[str, ...]:
    if command := command_for(topic.reader.settings, topic.for_curator):
        return command
    remedy = "Run 'workbench connect AGENT --model', or answer by hand with 'workbench answer'"
    raise Refusal("No model is set up", remedy)


def shown_command(topic: Topic) -> str:
    return harmless(shlex.join(command_of(topic)))


def noun_of(topic: Topic, questions: Sequence[Question]) -> str:
    return "rule" if any(question.is_joining for question in questions) else topic.noun


def amount(topic: Topic, questions: Sequence[Question]) -> str:
    """Such as "120 entries in 2 questions, 61 KB"."""
    items = len({item.key for question in questions for item in question.items})
    size = max(1, round(sum(question.size for question in questions) / 1000))
    asked = counted(items, noun_of(topic, questions))
    return f"{asked} in {counted(len(questions), 'question')}, {size:,} KB"


def notice(topic: Topic, questions: Sequence[Question]) -> str:
    """To be said before the first send."""
    more = " and the rules of earlier answers" * (topic.joins and len(questions) > 1)
    return f"Sending {amount(topic, questions)}{more}, to: {shown_command(topic)}"


def send(
    job: Job,
    questions: Sequence[Question],
    perform: Perform,
    progress: Progress = lambda done, total: None,
) -> Sent:
    """Each answer is filed as it comes. `progress` is called ten times a second meanwhile."""
    topic, total, in_a_row = job.topic, len(questions), 0
    plans: list[Plan] = []
    failures: list[ModelFailed] = []

    def in_turn() -> Iterator[Question]:
        nonlocal total
        yield from (job.question(question.id) for question in questions)
        if perform and len(plans) == total > 0 and (last := job.last_question()):
            total += 1
            yield last

    try:
        for done, question in enumerate(in_turn()):
            progress(done, total)
            try:
                groups = ask_model(
                    topic.reader.paths,
                    question.prompt,
                    partial(job.read, question.id),
                    source=topic.name,
                    curator=topic.for_curator,
                    waiting=partial(progress, done, total),
                )
            except ModelFailed as failure:
                failures.append(failure)
                if (in_a_row := in_a_row + 1) == _FAILURES_IN_A_ROW:
                    break
            else:
                plans.append(job.file(question.id, groups, perform))
                in_a_row = 0
    except Cancelled:
        return Sent(plans, failures, total - len(plans), cancelled=True)
    return Sent(plans, failures, total - len(plans))
