"""Gemini CLI. Its transcripts hold one message a line, written again whenever it changes."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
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
)
from workbench.clients.transcript_lines import rows_with
from workbench.clients.transcript_values import (
    cleaned,
    describe_call,
    load,
    moment,
    string,
    table,
    tables,
    tagged,
    texts,
)
from workbench.model.session import Message, Session
from workbench.model.source import Format
from workbench.text.context_marks import without_blocks

if TYPE_CHECKING:
    from workbench.clients.prompt import Prompt

_NAME = "gemini"

_DELEGATE = "invoke_agent"
_NOT_THE_PERSON = (
    "<session_context>",
    "<state_snapshot>",
    "System: Please continue.",
    "I ran the following shell command:\n```",
)
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
# What follows it is the text of the files that the person named with @.
_ATTACHED = "--- Content from referenced files ---"
_FOLDER = r"\*\*Workspace Directories:\*\*\n +- (.+)|working in the directory: (.+)"
# What ends a command's output.
_SHELL_NOTES = r"(?:\n(?:Exit Code|Error|Signal|Background PIDs|Process Group PGID): .*)+\Z"
_FAILED = r"\n(?:Exit Code: -?[1-9]|Error: (?!\(none\)))"


def _home() -> str:
    return os.path.expanduser(os.path.join(os.environ.get("GEMINI_CLI_HOME") or "~", ".gemini"))


def _project(home: str, root: str, main: str) -> tuple[str, list[Format]]:
    """It names a project's folder on first use, and notes the name in projects.json."""
    with suppress(OSError, ValueError), open(os.path.join(home, "projects.json"), "rb") as file:
        known = table(table(load(file.read().decode())).get("projects"))
        if re.fullmatch(r"[\w-]+", name := string(known.get(root))):
            return f"tmp/{name}", [Format("claude_memory", ("memory/*.md", "memory/.archive/*.md"))]
    return "tmp", []


# Hooks.


def _entry(command: str, seconds: int) -> Row:
    group: Row = {"hooks": [{"type": "command", "command": command, "timeout": 1000 * seconds}]}
    return {"matcher": f"^{_DELEGATE}$"} | group if " subagent-start " in command else group


def _longer_task(event: Row, context: str) -> Row:
    # Its manual says that the new input is merged with the old, but it takes its place.
    arguments = table(event.get("tool_input")) | {"prompt": f"{event['task']}\n\n{context}"}
    return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": arguments}}


def _read_event(event: Row) -> Row:
    # It puts a start hook's text before a headless prompt, and on resuming drops every message
    # that begins so, with the person's words. Text for a prompt goes after them, and is kept.
    event = event | {
        "rules_with_prompt": True,
        "last_assistant_message": event.get("prompt_response"),
    }
    if event.get("hook_event_name") == "BeforeAgent":
        event["prompt"] = _without_hooks(string(event.get("prompt")))
        event["held"] = _held(string(event.get("transcript_path")))
    return event | {"task": string(table(event.get("tool_input")).get("prompt"))}


def _held(transcript: str) -> str:
    """What hooks have added to the messages that no compaction or rewind has removed."""
    messages: dict[str, str] = {}
    for row in rows_with(transcript, b'"user"', b"removeIds", b"$rewindTo", b'"messages"'):
        if (first := string(row.get("$rewindTo"))) in messages:
            while messages.popitem()[0] != first:
                pass
        removed = table(row.get("$patch")).get("removeIds")
        for gone in removed if isinstance(removed, list) else ():
            messages.pop(string(gone), None)
        if "messages" in table(row.get("$set")):
            messages.clear()
        for message in _messages_in(row):
            parts = texts(message.get("content")) if message.get("type") == "user" else []
            added = (part for part in parts if part.startswith("<hook_context>"))
            messages[string(message.get("id"))] = "\n".join(added)
    return _unescaped("\n".join(messages.values()))


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">")


def _without_hooks(text: str) -> str:
    return without_blocks(text, "<hook_context>", "</hook_context>")


# Transcripts.


def _recognises(row: Row) -> bool:
    return "sessionId" in row and "projectHash" in row and "messages" not in row


def _messages_in(row: Row) -> list[Row]:
    return [row] if "id" in row else tables(table(row.get("$set")).get("messages"))


def _noted_root(transcript: str) -> str:
    """Older releases name the project only in a file beside the folder of chats."""
    note = os.path.join(os.path.dirname(os.path.dirname(transcript)), ".project_root")
    with suppress(OSError, ValueError), open(note, encoding="utf-8") as file:
        return file.readline(4096).strip()
    return ""


def _new_messages(row: Row, state: Row) -> Iterator[Row]:
    """A compaction writes the messages that it keeps again, with new ids, before a patch."""
    if "$patch" in row:
        state["copying"] = False
    for message in _messages_in(row):
        if "model" in message:
            state["copying"] = False
        elif texts(message.get("content")) == [_AFTER_SUMMARY]:
            state["copying"] = True
        if not state.get("copying"):
            yield message


def _read(row: Row, place: str, state: Row) -> Iterator[Message | Session]:
    if _recognises(row):
        named = state["session"] = string(row["sessionId"]) or state["session"]
        state["thread"] = named if row.get("kind") == "subagent" else ""
        folders = texts(row.get("directories"))
        yield Session(named, _NAME, folders[0] if folders else _noted_root(state["file"]))
    if title := string(table(row.get("$set")).get("summary")):
        yield Session(state["session"], _NAME, title=title)
    for message in _new_messages(row, state):
        own_id, time = string(message.get("id")) or place, moment(message.get("timestamp"))
        line = Message(state["session"], own_id, "tool", "", time, thread=state.get("thread", ""))
        read = {"user": _user, "gemini": _reply}.get(string(message.get("type")))
        for found in read(message, line) if read else ():
            yield found._replace(origin=found.id) if isinstance(found, Message) else found


def _user(message: Row, line: Message) -> Iterator[Message | Session]:
    parts = texts(message.get("displayContent") or message.get("content"))
    text = cleaned(_without_hooks("\n\n".join(parts)).partition(_ATTACHED)[0])
    if text.startswith("<session_context>") and (folder := re.search(_FOLDER, text)):
        yield Session(line.session, _NAME, folder[1] or folder[2])
    if text and not (
        line.thread or text.startswith(_NOT_THE_PERSON) or "</state_snapshot>" in text
    ):
        yield line._replace(role="user", text=text)


def _reply(message: Row, line: Message) -> Iterator[Message]:
    line = line._replace(reply=line.id)
    content = message.get("content")
    parts = [p for p in tables(content) if not p.get("thought")] or string(content)
    if text := cleaned("".join(texts(parts))):
        # It is whole already, and must not be joined to its own later copies.
        yield line._replace(role="assistant", text=text, reply="")
    for number, call in enumerate(tables(message.get("toolCalls"))):
        own_id, name = f"{line.id}.{number}", string(call.get("name"))
        used = line._replace(call=string(call.get("id")))
        described = describe_call(name, call.get("args"))
        if name == "activate_skill":
            described["skill"] = string(table(call.get("args")).get("name"))
        yield used._replace(id=own_id, kind="call", **described)
        if call.get("status") in ("success", "error", "cancelled"):
            yield used._replace(id=f"{own_id}.1", kind="result", **_result(call))


def _result(call: Row) -> Row:
    answers = [
        table(table(p.get("functionResponse")).get("response")) for p in tables(call.get("result"))
    ]
    text = "\n".join(string(answer.get("output") or answer.get("error")) for answer in answers)
    text, failed = tagged(text, "untrusted_context") or text, call.get("status") != "success"
    if call.get("name") == "run_shell_command" and (notes := re.search(_SHELL_NOTES, text)):
        failed = failed or re.search(_FAILED, notes[0]) is not None
        text = text[: notes.start()].removeprefix("Output: ")
    return {"text": cleaned(text), "error": failed}


def _loads(prompt: "Prompt") -> None:
    own_skills = prompt.at_home("skills", "~/.agents/skills")
    prompt.add_skills(
        [
            *own_skills,
            *(os.path.join(prompt.folders[-1], f"{top}/skills") for top in (".gemini", ".agents")),
        ]
    )
    names = ["GEMINI.md"]
    # The project's settings win over the user's.
    for path in [*prompt.at_home("settings.json"), ".gemini/settings.json"]:
        names = texts(table(prompt.settings(path).get("context")).get("fileName")) or names
    prompt.add(prompt.at_home(*names), hops=5)
    for folder in [*prompt.folders, *prompt.nested]:
        prompt.add(prompt.existing([folder], *names), prompt.scope_of(folder), hops=5)
    prompt.leave_out(["AGENTS.md"], "Its setting context.fileName doesn't name it")


def _model_setup(run: ModelRun) -> ModelSetup:
    return ModelSetup(
        files={
            "no-tools.toml": '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n',
            ".gemini/settings.json": '{"hooksConfig": {"enabled": false}}',
        },
        # With --skip-trust it would trust the folder only after it had passed over those settings.
        environment={"GEMINI_CLI_TRUST_WORKSPACE": "true"},
    )


CLIENT = Client(
    name=_NAME,
    title="Gemini CLI",
    home=_home,
    stores=[Format("instructions", ("GEMINI.md",))],
    project=_project,
    skills=Skills(place="gemini-home", shared=True),
    hooks=Hooks(
        file="settings.json",
        uses_powershell=True,
        events={
            "session-start": "SessionStart",
            "prompt": "BeforeAgent",
            "subagent-start": "BeforeTool",
            "stop": "AfterAgent",
        },
        entry=_entry,
        longer_task=_longer_task,
        read=_read_event,
    ),
    model_command=(
        *("gemini", "--policy=no-tools.toml", "--approval-mode=default"),
        *("--extensions=none", "--allowed-mcp-server-names=none"),
    ),
    model_setup=_model_setup,
    loading=Loading(signs=("GEMINI.md", ".gemini"), rules=_loads),
    mcp=Mcp(file=below_home("settings.json"), entry=command_and_args),
    transcripts=Transcripts(
        paths=("tmp",),
        activity=("tmp/*/chats/*.jsonl",),
        resume="gemini --resume",
        reader=JsonLines(recognises=_recognises, read=_read),
    ),
    export=Export(form="gemini", path="GEMINI.md"),
)
