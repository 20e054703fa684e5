"""A review in progress: an append-only file of events, which every terminal reads."""

import os
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from workbench.actions.desk import Desk
from workbench.actions.review import FOLDER
from workbench.disk.staged import Staged
from workbench.model.decision import stamp
from workbench.model.errors import Problem, Refusal, check_version
from workbench.model.plan import Append
from workbench.stores.base import lines_of

VERSION = 1
Verdict = Literal["promote", "confirm", "fail", "archive", "reject", "keep"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Event(BaseModel):
    v: int = VERSION
    time: str = Field(default_factory=stamp)


class Start(Event):
    event: Literal["start"] = "start"
    reviewers: list[str] = Field(min_length=1)


class Topic(Event):
    event: Literal["item"] = "item"
    ref: str
    title: str
    kind: str
    # Why it is on the agenda.
    why: str = ""


class Vote(Event):
    event: Literal["vote"] = "vote"
    ref: str
    who: str
    verdict: Verdict
    note: str = ""


class Step(Event):
    event: Literal["step"] = "step"
    to: int


class End(Event):
    event: Literal["end"] = "end"


_EVENT: TypeAdapter[Event] = TypeAdapter(
    Annotated[Start | Topic | Vote | Step | End, Field(discriminator="event")]
)


class Item(NamedTuple):
    topic: Topic
    # Each reviewer's latest.
    votes: dict[str, Vote]


class Review(NamedTuple):
    path: str
    started: str
    reviewers: list[str]
    items: list[Item]
    # The item that everyone is looking at, from 0.
    position: int
    problems: list[Problem]

    @property
    def name(self) -> str:
        return os.path.basename(self.path).removesuffix(".jsonl")

    def agreement(self, item: Item) -> Verdict | None:
        verdicts = {vote.verdict for vote in item.votes.values()}
        return verdicts.pop() if len(verdicts) == 1 and not self.yet_to_vote(item) else None

    def is_disputed(self, item: Item) -> bool:
        return len({vote.verdict for vote in item.votes.values()}) > 1

    @property
    def item(self) -> Item:
        return self.items[self.position]

    def yet_to_vote(self, item: Item) -> list[str]:
        return [name for name in self.reviewers if name not in item.votes]

    def reviewer(self, name: str) -> str:
        """`name` as the review spells it."""
        for known in self.reviewers:
            if known.casefold() == name.strip().casefold():
                return known
        raise Refusal(f"{name} is not in this review", f"Vote as {' or '.join(self.reviewers)}")


def current_review(desk: Desk) -> Review | None:
    staged = Staged(desk.site)
    names = [name for name in staged.names(FOLDER) if name.endswith(".jsonl")]
    path = f"{FOLDER}/{max(names)}" if names else None
    return _fold(path, staged.read(path) or "") if path else None


def open_review(desk: Desk) -> Review:
    if review := current_review(desk):
        return review
    raise Refusal("No review is in progress", "Start one with 'workbench review start --with NAME'")


def own_steps_only(desk: Desk) -> str | None:
    """During a review, the name whose steps undo and redo keep to."""
    review = current_review(desk)
    return desk.who if review and desk.who in review.reviewers else None


def recorded(path: str, *events: Event) -> Append:
    return Append(path, "".join(event.model_dump_json() + "\n" for event in events))


def _fold(path: str, text: str) -> Review | None:
    start, position, problems = None, 0, []
    items: dict[str, Item] = {}
    for number, line in enumerate(lines_of(text), 1):
        try:
            # The version first: a later release may write events that are unknown here.
            check_version(Event.model_validate_json(line).v, VERSION, path, number)
            event = _EVENT.validate_json(line)
        except ValidationError:
            if line.strip():
                problems.append(Problem(path, number, "Not a review's event", "Remove the line"))
            continue
        match event:
            case Start():
                start = event
            case Topic():
                items.setdefault(event.ref, Item(event, {}))
            case Vote() if event.ref in items:
                items[event.ref].votes[event.who] = event
            case Step():
                position = event.to
            case End():
                return None
    if start is None or not items:
        return None
    position = min(max(position, 0), len(items) - 1)
    return Review(path, start.time, start.reviewers, list(items.values()), position, problems)
