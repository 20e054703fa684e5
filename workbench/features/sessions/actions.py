"""Follow transcripts, and turn what was said in one into a learning or evidence."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress

from workbench.actions import capture, evidence
from workbench.actions.reader import WorkspaceReader
from workbench.clients import find_client
from workbench.clients.transcript_lines import unknown_format
from workbench.disk.config import save_edit
from workbench.disk.folders import within
from workbench.features.sessions.model import Hit
from workbench.features.sessions.search import Sessions
from workbench.features.sessions.transcript_files import (
    find_transcripts,
    named_paths,
    read_on,
    what_to_name,
)
from workbench.model.entry import Draft, Entry, Evidence
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.model.session import Session
from workbench.text.strings import counted, one_line, visible

_NOTE = 160


def add(reader: WorkspaceReader, paths: Sequence[str]) -> Plan:
    """Have transcript files, folders of them, or an agent's database followed from now on."""
    connections = reader.paths.connections
    followed = [os.path.realpath(path) for path in named_paths(connections)]
    resolved = list(dict.fromkeys(map(os.path.realpath, paths)))
    warnings = [warning for path in resolved for warning in _check(path)]
    new = [
        path
        for path in resolved
        if path not in followed
        and not (os.path.isdir(path) and any(within(path, f) for f in followed))
    ]
    if not new:
        return Plan("Already followed")
    saved = connections._replace(sessions=[*connections.sessions, *new])
    what = new[0] if len(new) == 1 else counted(len(new), "path")
    edit = save_edit(reader.paths.folders, saved)
    return Plan(f"Followed the sessions in {what}", (edit,), warnings=tuple(warnings))


def learn_from(reader: WorkspaceReader, hit: Hit, draft: Draft | None = None) -> Plan:
    """Capture a learning that links back to the message. By default it is the message's text."""
    draft = draft or Draft("learning", hit.message.text)
    cited = draft._replace(evidence=(*draft.evidence, _citation(hit, "")))
    return capture.add(reader, cited)


def testify_from(
    reader: WorkspaceReader,
    hit: Hit,
    entries: Sequence[Entry],
    supports: bool = True,
    note: str = "",
) -> Plan:
    """Record the message as evidence. The session is the task, so it counts once for an entry."""
    task = f"{hit.session.agent} session {hit.session.id}"
    return evidence.testify(
        reader, entries, _citation(hit, note)._replace(supports=supports, task=task)
    )


def resume_command(session: Session) -> str:
    """What to paste into a shell to go on with the session."""
    if session.id.startswith("-") or _is_unsafe(session.id + session.project):
        raise Refusal("The session's id or folder can't be put in a command", "Resume it by hand")
    if not ((client := find_client(session.agent)) and client.transcripts):
        raise Refusal(f"This release doesn't know {session.agent}", "Resume it by hand")
    command = f"{client.transcripts.resume} {shlex.quote(session.id)}"
    return f"cd -- {shlex.quote(session.project)} && {command}" if session.project else command


def skill_uses(reader: WorkspaceReader) -> dict[str, str]:
    """When each skill was last used in any session, by its name without a plugin's prefix."""
    sessions = Sessions(reader.paths)
    sessions.refresh(index=False)
    uses = sorted(sessions.kept.skill_uses().items(), key=lambda use: use[1])
    return {name.rpartition(":")[2].rpartition("/")[2]: time for name, time in uses}


def _check(path: str) -> list[str]:
    """Refuse what is plainly no transcript, and warn of what holds none yet."""
    if os.path.isdir(path):
        return _check_folder(path)
    if not os.path.isfile(path):
        cause = "is not a regular file" if os.path.exists(path) else "does not exist"
        raise Refusal(f"{path} {cause}", what_to_name())
    reading, _ = next(read_on(path, None))
    if "agent" in reading.state:
        return []
    if not (reading.state["line"] or reading.problems):
        return [f"{path} holds no line that ends in a line feed yet"]
    first = reading.problems[0] if reading.problems else None
    why = f" (line {first.line}: {first.cause})" if first else ""
    raise Refusal(f"{path} is not a transcript{why}", what_to_name())


def _check_folder(path: str) -> list[str]:
    if not (files := find_transcripts([path]).files):
        return [f"{path} holds no transcript yet, in a format that the workbench knows"]
    for file in files:
        with suppress(Refusal):
            if next(read_on(file, None))[0].problems != [unknown_format(file)]:
                return []
    return [f"No file in {path} is a transcript in a format that the workbench knows"]


def _citation(hit: Hit, note: str) -> Evidence:
    note = note or one_line(hit.message.text, _NOTE)
    return Evidence(note, session=hit.session.id, message=hit.message.id)


def _is_unsafe(text: str) -> bool:
    """A terminal acts on a pasted control character, whatever quotes are around it."""
    return visible(text) != text or "\n" in text or "\t" in text
