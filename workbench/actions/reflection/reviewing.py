"""Choose a session and look through it. Nothing here writes a proposal: `filing` does."""

import os
import shlex
from collections.abc import Sequence

from workbench.actions.desk import Desk
from workbench.actions.reflection.commands import recoveries
from workbench.actions.reflection.finding import Conversation, Review
from workbench.actions.reflection.repeats import repetitions
from workbench.actions.reflection.statements import stated
from workbench.actions.reflection.trigger import REVIEWS, alone, other_workspace
from workbench.disk.folders import within
from workbench.disk.model_command import command_for
from workbench.model.errors import Refusal
from workbench.model.session import Session
from workbench.search.recall.sessions import Sessions
from workbench.transcripts.lines import read_transcript

_NAME_ONE = "Name a Claude Code or Codex transcript, which is a .jsonl file"


def kept(desk: Desk, session: str | None = None) -> Conversation:
    """By its id or the start of it. With none, this project's latest session."""
    sessions = Sessions(desk.site)
    sessions.refresh(index=False)
    if session is None:
        session = next((s.id for s in sessions.browse() if _worked_here(desk, s)), None)
    if session is None:
        remedy = "Run 'workbench connect AGENT', name a session, or pass --transcript PATH"
        raise Refusal("No session of this project is known", remedy)
    hits = sessions.transcript(session)[:]
    return Conversation(sessions.find(session)[1], [hit.message for hit in hits])


def in_file(desk: Desk, file: str) -> Conversation:
    """The last session in a transcript, which need not be among those that are followed."""
    if not os.path.isfile(file):
        raise Refusal(f"{file} is not a file", _NAME_ONE)
    try:
        reading = read_transcript(file)
    except OSError as error:
        raise Refusal(f"{file} can't be read ({error.strerror})", "Check its permissions") from None
    if "agent" not in reading.state:
        causes = (f"line {problem.line}: {problem.cause}" for problem in reading.problems)
        why = next(causes, "it holds no message on a line that ends in LF or CRLF")
        raise Refusal(f"{file} is not a transcript ({why})", _NAME_ONE)
    name = reading.state["session"]
    if Sessions(desk.site).kept.is_forgotten(name):
        raise Refusal(f"Session {name} was forgotten", "Nothing is learned from it any more")
    project = next((s.project for s in reading.sessions if s.id == name and s.project), "")
    messages = [message for message in reading.messages if message.session == name]
    return Conversation(Session(name, reading.state["agent"], project), messages, reading.problems)


def review(
    desk: Desk,
    conversation: Conversation,
    reviews: Sequence[str] = REVIEWS,
    *,
    use_model: bool = True,
    patience: float | None = None,
) -> Review:
    """With a model this is slow. `patience` is how long to wait for another reflection to end."""
    session, warnings = conversation.session, list(map(str, conversation.problems[:5]))
    if other := other_workspace(desk.root, session.project):
        remedy = f"Reflect on it there: workbench -C {shlex.quote(other)} reflect"
        raise Refusal(f"Session {session.id} belongs to another project", remedy)
    if session.project and not os.path.isdir(session.project):
        warnings.append(f"The session's folder, {session.project}, is not on this machine")
    with alone(desk.site, patience):
        findings = [
            *stated(conversation, os.path.basename(desk.root)),
            *recoveries(conversation),
            *repetitions(conversation),
        ]
        if not (use_model and command_for(desk.settings) and conversation.messages):
            return Review(session, findings, [], warnings)
        from workbench.actions.reflection.asking import consult

        return Review(session, *consult(desk, conversation, reviews, findings), warnings)


def _worked_here(desk: Desk, session: Session) -> bool:
    folder = session.project
    is_below = os.path.isabs(folder) and within(os.path.realpath(folder), desk.root)
    # A repository or a worktree below this one is a workspace of its own.
    return is_below and not other_workspace(desk.root, folder)
