"""OpenCode. A plugin calls our hooks, and its transcripts are rows of JSON in SQLite.

A message is made of parts, which change in place until they are finished.
"""

import json
import os
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from workbench.clients.record import (
    Client,
    Database,
    Export,
    Hooks,
    Loading,
    Mcp,
    ModelRun,
    ModelSetup,
    Row,
    Skills,
    Transcripts,
    below_home,
    home_at,
)
from workbench.clients.transcript_database import consult
from workbench.clients.transcript_lines import in_database
from workbench.clients.transcript_values import (
    cleaned,
    describe_call,
    is_our_question,
    moment,
    string,
    table,
    texts,
    unpacked,
)
from workbench.model.session import Message, Reading, Session
from workbench.model.source import Format

if TYPE_CHECKING:
    from sqlite3 import Connection

    from workbench.clients.prompt import Prompt

_NAME = "opencode"
_NAME_IT = 'Put "instructions": ["{}"] in opencode.json'

_FILE = "opencode.db"
_BATCH = 4000
# A part that is unfinished for longer was left so by a crash.
_LONGEST_MILLISECONDS = 3600 * 1000
_UNTITLED = ("New session - ", "Child session - ")
_BARE = {"mode": "primary", "prompt": "Answer the question.", "permission": {"*": "deny"}}
_PARTS = """SELECT part.id, part.session_id, part.time_created, part.data, message.id, message.data
    FROM part JOIN message ON message.id = part.message_id"""


def _home() -> str:
    return os.path.join(home_at("XDG_CONFIG_HOME", "~/.config")(), _NAME)


def _data_folder() -> str:
    return os.path.join(home_at("XDG_DATA_HOME", "~/.local/share")(), _NAME)


# Hooks.


def _plugin(program: str, seconds: int) -> str:
    with open(os.path.join(os.path.dirname(__file__), "opencode.js"), encoding="utf-8") as file:
        text = file.read().replace("MILLISECONDS", str(1000 * seconds))
    return text.replace("PROGRAM", json.dumps(shlex.split(program)))


def _read_event(event: Row) -> Row:
    file, session = os.path.join(_data_folder(), _FILE), string(event.get("session_id"))
    # The rules are in the system prompt, which is never stored.
    held = [string(event.get("start"))]
    if "prompt" in event:
        import sqlite3

        event = event | {"prompt": _unquoted(string(event["prompt"]))}
        with suppress(OSError, sqlite3.Error):
            held += consult(file, lambda db: _held(db, session))
    return event | {"held": "\n".join(held), "transcript_path": in_database(file, session)}


def _held(db: "Connection", session: str) -> list[str]:
    """What was added to the prompts that no compaction has replaced."""
    query = """SELECT message_id, data FROM part WHERE session_id = ?
        AND (instr(data, '"synthetic":true') OR instr(data, '"type":"compaction"'))
        ORDER BY message_id, id"""
    added: list[tuple[str, str]] = []
    for message, data in db.execute(query, [session]):
        part = table(unpacked(data))
        if part.get("type") == "compaction":
            # It may keep the latest turns as they are.
            first_kept = string(part.get("tail_start_id")) or message
            added = [each for each in added if each[0] >= first_kept]
        elif part.get("synthetic"):
            added.append((message, string(part.get("text"))))
    return [text for _, text in added]


def _unquoted(text: str) -> str:
    """`opencode run` puts quotes around a prompt that has a space in it."""
    inner = text[1:-1]
    is_quoted = text == f'"{inner}"' and " " in inner and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if is_quoted else text


# Transcripts.


def read_rows(file: str, after: int) -> Reading:
    """A batch of the finished parts that were made after the millisecond `after`."""
    return consult(file, lambda db: _read(db, after, None))


def read_session(file: str, after: int, session: str) -> Reading:
    return consult(file, lambda db: _read(db, after, session))


def _read(db: "Connection", after: int, only: str | None) -> Reading:
    query = "SELECT time_created FROM part WHERE time_created > ? ORDER BY 1 LIMIT 1 OFFSET ?"
    end = None if only else db.execute(query, [after, _BATCH]).fetchone()
    where = "part.session_id = ?" if only else "part.time_created <= ?"
    order = "ORDER BY message.time_created, message.id, part.id"
    query = f"{_PARTS} WHERE part.time_created > ? AND {where} {order}"
    rows = db.execute(query, [after, only or (end[0] if end else sys.maxsize)]).fetchall()
    listing = "SELECT id, directory, title, parent_id FROM session"
    sessions = {row[0]: row for row in db.execute(listing) if only in (None, row[0])}
    sessions = {name: row for name, row in sessions.items() if not is_our_question(string(row[1]))}
    messages: list[Message] = []
    offset = max((row[2] for row in rows), default=after)
    for own_id, session, made, data, reply, about in rows:
        part, message = table(unpacked(data)), table(unpacked(about))
        if session not in sessions:
            continue
        if _is_finished(part):
            thread = session if sessions[session][3] else ""
            line = Message(session, own_id, "tool", "", reply=reply, thread=thread)
            messages += _messages(part, message, line)
        elif not end and 1000 * time.time() - made < _LONGEST_MILLISECONDS:
            offset = min(offset, made - 1)
    # Titles come late, so the last batch tells of every session.
    told = sessions.keys() & {row[1] for row in rows} if end else sessions
    known = [_session(*sessions[name][:3]) for name in told]
    return Reading(messages, known, offset, {"agent": _NAME, "session": only or ""}, [])


def _session(name: str, folder: Any, title: Any) -> Session:
    return Session(
        name, _NAME, string(folder), "" if string(title).startswith(_UNTITLED) else title
    )


def _is_finished(part: Row) -> bool:
    if part.get("type") == "tool":
        return table(part.get("state")).get("status") in ("completed", "error")
    return part.get("type") != "text" or "time" not in part or "end" in table(part["time"])


def _messages(part: Row, message: Row, line: Message) -> Iterator[Message]:
    # A fork's copies have ids of their own, and the same time.
    said = moment(table(message.get("time")).get("created"))
    line = line._replace(time=said, origin=f"{said or line.id} {string(part.get('callID'))}")
    if part.get("type") == "tool":
        yield from _tool(part, line._replace(call=string(part.get("callID"))))
    elif part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored")):
        text = cleaned(string(part.get("text")))
        if text and message.get("role") == "user" and not line.thread:
            yield line._replace(role="user", text=_unquoted(text), reply="")
        elif text and message.get("role") == "assistant" and not message.get("summary"):
            yield line._replace(role="assistant", text=text)


def _tool(part: Row, line: Message) -> Iterator[Message]:
    name, state = string(part.get("tool")), table(part.get("state"))
    given = table(state.get("input"))
    arguments = {"file_path" if key == "filePath" else key: value for key, value in given.items()}
    described = describe_call(name, arguments)
    if name == "skill":
        described["skill"] = string(given.get("name"))
    yield line._replace(kind="call", **described)
    text = cleaned(string(state.get("output") or state.get("error")))
    failed = state.get("status") == "error" or bool(table(state.get("metadata")).get("exit"))
    own_id, origin = f"{line.id}.1", f"{line.origin}.1"
    yield line._replace(id=own_id, origin=origin, kind="result", text=text, error=failed, reply="")


def _loads(prompt: "Prompt") -> None:
    prompt.add(prompt.at_home("AGENTS.md"))
    upwards = prompt.folders[::-1]
    for folders in [upwards, *([folder] for folder in prompt.nested)]:
        shared, claudes = (prompt.existing(folders, name) for name in ("AGENTS.md", "CLAUDE.md"))
        prompt.add(shared or claudes, prompt.scope_of(folders[0]))
        for path in claudes if shared else ():
            prompt.hide(path, shared[0], _NAME_IT.format(path))
    configs = ("opencode.json", "opencode.jsonc")
    for config in [*prompt.at_home(*configs), *prompt.existing(["", ".opencode"], *configs)]:
        for glob in texts(prompt.settings(config).get("instructions")):
            prompt.add(prompt.matching(glob), why=f"Named in {config}")
    for path in prompt.existing([".opencode"], "rules.md") + prompt.below(
        [".opencode/rules"], ".md"
    ):
        prompt.leave_out([path], "No opencode.json names it", _NAME_IT.format(path))
    own_skills = prompt.at_home("~/.claude/skills", "~/.agents/skills", "skills")
    prompt.add_skills([".claude/skills", ".agents/skills", ".opencode/skills", *own_skills])


def _model_setup(run: ModelRun) -> ModelSetup:
    # A server is kept from starting only by its name.
    servers = table(run.consult("debug", "config", "--pure").get("mcp"))
    off = {name: {"enabled": False} for name in servers}
    settings = {"share": "disabled", "agent": {"workbench": _BARE}, "mcp": off}
    return ModelSetup(
        files={"opencode.json": json.dumps(settings)},
        # Without that file it would fall back on its usual agent, which has every tool.
        environment={"OPENCODE_DISABLE_PROJECT_CONFIG": "false"},
    )


CLIENT = Client(
    name=_NAME,
    title="OpenCode",
    home=_home,
    stores=[Format("instructions", ("AGENTS.md",))],
    skills=Skills(place="opencode-home", shared=True),
    hooks=Hooks(
        file="plugins/workbench.js",
        events={"session-start": "system", "prompt": "chat.message", "stop": "session.idle"},
        script=_plugin,
        read=_read_event,
        answer=lambda event, context, notice: {"context": context},
    ),
    model_command=("opencode", "run", "--pure", "--agent=workbench", "--title=Workbench question"),
    model_setup=_model_setup,
    loading=Loading(signs=("opencode.json", "opencode.jsonc", ".opencode"), rules=_loads),
    mcp=Mcp(
        file=below_home("opencode.json"),
        key="mcp",
        entry=lambda program: {"type": "local", "command": [*program, "mcp"]},
    ),
    transcripts=Transcripts(
        folder=_data_folder,
        paths=(_FILE,),
        activity=(_FILE, f"{_FILE}-wal"),
        resume="opencode --session",
        reader=Database(file_name=_FILE, read=read_rows, read_session=read_session),
    ),
    # For where there is a CLAUDE.md, which a new AGENTS.md would hide from it.
    export=Export(form="opencode", path=".opencode/rules.md"),
)
