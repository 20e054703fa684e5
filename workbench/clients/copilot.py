"""GitHub Copilot CLI. Its transcripts hold one event a line, those of subagents too."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from workbench.clients.record import (
    Client,
    Export,
    Hooks,
    JsonLines,
    Loading,
    Mcp,
    ModelRun,
    ModelSetup,
    Row,
    Skills,
    Transcripts,
    below_home,
    command_and_args,
    home_at,
)
from workbench.clients.transcript_lines import rows_with
from workbench.clients.transcript_values import (
    cleaned,
    describe_call,
    moment,
    string,
    table,
    tables,
)
from workbench.model.session import Message, Session
from workbench.model.source import Format
from workbench.text.dates import parse_time

if TYPE_CHECKING:
    from workbench.clients.prompt import Prompt

_NAME = "copilot"

_home = home_at("COPILOT_HOME", "~/.copilot")
_POLLS, _POLL_SECONDS = 50, 0.02
# What ends a command's output.
_EXIT = r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*\Z"


# Hooks. Given Claude Code's names for the events, it sends Claude Code's keys.


def _read_event(event: Row) -> Row:
    # A start hook's text is not kept with the session, and no subagent gets it. A prompt hook's
    # text is kept, and that hook runs in subagents too.
    event = event | {"rules_with_prompt": True}
    if "prompt" in event:
        session = os.path.basename(string(event.get("parent_agent_id") or event.get("session_id")))
        transcript = os.path.join(_home(), "session-state", session, "events.jsonl")
        event["held"] = _held(transcript, string(event.get("agent_id")))
    elif event.get("hook_event_name") == "Stop":
        _wait_for_writing(string(event.get("transcript_path")), parse_time(event.get("timestamp")))
    return event


def _wait_for_writing(transcript: str, stopped: datetime | None) -> None:
    """It doesn't send the last reply, and writes that down about 0.1 s after the turn has ended."""
    if not stopped:
        return
    for _ in range(_POLLS):
        with suppress(OSError):
            if os.path.getmtime(transcript) >= stopped.timestamp():
                return
        time.sleep(_POLL_SECONDS)


def _held(transcript: str, thread: str) -> str:
    """The prompts as the model got them, less those that a compaction has replaced."""
    prompts: list[str] = []
    compacted = 0
    for row in rows_with(transcript, b'"user.message"', b'"session.compaction_', b"_cleared"):
        kind, data = row.get("type"), table(row.get("data"))
        if string(row.get("agentId")) != thread:
            continue
        if kind == "user.message":
            prompts.append(string(data.get("transformedContent")))
        elif kind == "session.compaction_start":
            # It compacts in the background, and keeps what is said meanwhile.
            compacted = len(prompts)
        elif kind == "session.compaction_complete" and data.get("success"):
            del prompts[:compacted]
        elif kind == "session.context_cleared":
            prompts.clear()
    return "\n".join(prompts)


# Transcripts.


def _recognises(row: Row) -> bool:
    return row.get("type") == "session.start" and "sessionId" in table(row.get("data"))


def _read(row: Row, place: str, state: Row) -> Iterator[Message | Session]:
    kind, data = string(row.get("type")), table(row.get("data"))
    if kind == "session.start":
        state["session"] = string(data.get("sessionId")) or state["session"]
        where = table(data.get("context"))
        folder, branch = string(where.get("cwd")), string(where.get("branch"))
        yield Session(state["session"], _NAME, folder, branch=branch)
    elif kind == "session.title_changed":
        yield Session(state["session"], _NAME, title=string(data.get("title")))
    own_id, when = string(row.get("id")) or place, moment(row.get("timestamp"))
    thread = string(row.get("agentId") or data.get("parentToolCallId"))
    line = Message(state["session"], own_id, "tool", "", when, thread=thread)
    for number, message in enumerate(_event(kind, data, line)):
        numbered = f"{own_id}.{number}" if number else own_id
        # A fork begins with copies of the events, which keep their times.
        yield message._replace(id=numbered, origin=f"{when or line.session + own_id} {number}")


def _event(kind: str, data: Row, line: Message) -> Iterator[Message]:
    text = cleaned(string(data.get("content")))
    if kind == "user.message":
        # A skill's text, an agent's prompt and a notice each name their source.
        is_typed = data.get("source") in (None, "", "user") and not data.get(
            "isAutopilotContinuation"
        )
        if text and is_typed and not line.thread:
            yield line._replace(role="user", text=text)
    elif kind == "assistant.message":
        line = line._replace(reply=line.id)
        if text:
            yield line._replace(role="assistant", text=text)
        for call in tables(data.get("toolRequests")):
            described = describe_call(string(call.get("name")), call.get("arguments"))
            if call.get("name") == "skill":
                described["skill"] = string(table(call.get("arguments")).get("skill"))
            yield line._replace(kind="call", call=string(call.get("toolCallId")), **described)
    elif kind == "tool.execution_complete":
        yield line._replace(kind="result", call=string(data.get("toolCallId")), **_result(data))


def _result(data: Row) -> Row:
    text = string(
        table(data.get("result")).get("content") or table(data.get("error")).get("message")
    )
    failed = data.get("success") is False
    if ending := re.search(_EXIT, text):
        text, failed = text[: ending.start()], failed or ending[1] != "0"
    return {"text": cleaned(text), "error": failed}


def _loads(prompt: "Prompt") -> None:
    own_skills = prompt.at_home("skills", "~/.agents/skills")
    prompt.add_skills([".claude/skills", ".agents/skills", ".github/skills", *own_skills])
    prompt.add([*prompt.at_home("copilot-instructions.md"), ".github/copilot-instructions.md"])
    for folder in [*prompt.folders, *prompt.nested]:
        scope = prompt.scope_of(folder)
        # No limit was found to the depth of its imports.
        prompt.add(prompt.existing([folder], "AGENTS.md", "CLAUDE.md"), scope, hops=20)
        prompt.add(prompt.existing([folder], "GEMINI.md"), scope)
    for path in prompt.below([*prompt.at_home("instructions"), ".github/instructions"], ".md"):
        if path.endswith(".instructions.md"):
            prompt.add([path], prompt.globs(path, "applyTo"))
        elif not path.endswith("README.md"):
            prompt.leave_out([path], "Its name doesn't end in .instructions.md", "Rename it")
    for rule in prompt.below([".claude/rules"], ".md"):
        prompt.add([rule], prompt.globs(rule, "paths"))


def _model_setup(run: ModelRun) -> ModelSetup:
    # A server is kept from starting only by its name.
    servers = table(run.consult("mcp", "list", "--json").get("mcpServers"))
    return ModelSetup(
        files={".github/copilot/settings.json": '{"disableAllHooks": true}'},
        options=[f"--disable-mcp-server={name}" for name in servers],
    )


CLIENT = Client(
    name=_NAME,
    title="Copilot CLI",
    home=_home,
    stores=[
        Format("instructions", ("copilot-instructions.md", "instructions/**/*.instructions.md"))
    ],
    skills=Skills(place="copilot-home", shared=True),
    hooks=Hooks(
        file="hooks/workbench.json",
        uses_powershell=True,
        events={"session-start": "SessionStart", "prompt": "UserPromptSubmit", "stop": "Stop"},
        header={"version": 1},
        entry=lambda command, seconds: {
            "type": "command",
            "command": command,
            "timeoutSec": seconds,
        },
        read=_read_event,
        answer=lambda event, context, notice: {"additionalContext": context},
    ),
    # An empty list would offer every tool. The folder is trusted so that its settings count.
    model_command=(
        *("copilot", "--silent", "--available-tools=none", "--disable-builtin-mcps"),
        *("--no-custom-instructions", "--no-remote-export", "--trust-folder"),
    ),
    model_setup=_model_setup,
    loading=Loading(
        signs=(".github/copilot-instructions.md", ".github/instructions", ".github/skills"),
        rules=_loads,
    ),
    mcp=Mcp(
        file=below_home("mcp-config.json"),
        entry=lambda program: {"type": "local"} | command_and_args(program) | {"tools": ["*"]},
    ),
    transcripts=Transcripts(
        paths=("session-state",),
        activity=("session-state/*/events.jsonl",),
        resume="copilot --resume",
        reader=JsonLines(recognises=_recognises, read=_read),
    ),
    export=Export(
        form="copilot",
        path=".github/copilot-instructions.md",
        frontmatter={".instructions.md": '---\napplyTo: "**"\n---\n'},
    ),
)
