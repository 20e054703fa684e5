"""What was said in an agent's session, whichever agent it was."""

from typing import Any, Literal, NamedTuple

from workbench.model.errors import Problem

Role = Literal["user", "assistant", "tool"]
ROLES: tuple[Role, ...] = ("user", "assistant", "tool")


class Message(NamedTuple):
    """The person's words (role user), a reply's text, or a tool's call or result."""

    session: str
    id: str
    role: Role
    text: str
    # UTC to the millisecond, as 2026-03-02T09:00:00.000Z, so that it sorts. "" if unknown.
    time: str = ""
    kind: Literal["text", "call", "result"] = "text"
    # A call's tool, and the command, path or pattern that it was given.
    tool: str = ""
    target: str = ""
    # What a call and its result have in common.
    call: str = ""
    error: bool = False
    # What the calls from one turn of the model have in common, as do the lines of its text.
    reply: str = ""
    # The skill that a call uses.
    skill: str = ""
    # The subagent that it belongs to. "" is the conversation with the person.
    thread: str = ""
    # With the text, what its copies in a resumed or forked session have in common.
    origin: str = ""


class Session(NamedTuple):
    id: str
    agent: str
    # The folder that the agent worked in.
    project: str = ""
    title: str = ""
    branch: str = ""
    # Known once the session is kept.
    started: str = ""
    ended: str = ""
    messages: int = 0

    def as_json(self) -> dict[str, Any]:
        """The public form. Keys may be added, never renamed or dropped."""
        known = {key: None if value == "" else value for key, value in self._asdict().items()}
        return {"session": known.pop("id"), **known, "time": self.ended or None}


class Reading(NamedTuple):
    """A batch of a transcript."""

    messages: list[Message]
    # What was learned of each session, in order. An empty field says nothing.
    sessions: list[Session]
    # Where to go on from, and what the reader needs to go on. The state is plain JSON.
    offset: int
    state: dict[str, Any]
    problems: list[Problem]
    # How many lines came before these.
    first_line: int = 0
