"""Codex. Its transcripts are rollouts, with or without an envelope around each item.

Every layout has the items. The events beside them say the same again, except for the commands that
its model runs from inside a script.
"""

import json
import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from zlib import crc32

from workbench.clients.record import (
    LINE_IDS,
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
    Trust,
    below_home,
    command_and_args,
    home_at,
)
from workbench.clients.transcript_values import (
    cleaned,
    describe_call,
    describe_result,
    moment,
    string,
    table,
    tables,
    tagged,
    texts,
)
from workbench.model.session import Message, Session
from workbench.model.source import Format
from workbench.text.context_marks import CONTEXT_OPEN

if TYPE_CHECKING:
    from workbench.clients.prompt import Prompt

_NAME = "codex"

_home = home_at("CODEX_HOME", "~/.codex")
_LOADED_BYTES = 32 * 1024
_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_OWN_KEYS = ("record_type", "thread_name")
_NOT_THE_PERSON = (
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<turn_aborted>",
    "<user_shell_command>",
    "<user_action>",
    "<subagent_notification>",
    "<hook_prompt",
    "<codex_internal_context",
    "<skill>",
    "<image",
    "</image>",
)
_EDITOR_CONTEXT, _REQUEST = "# Context from my IDE setup", "## My request for Codex:"
# All that is left of a /goal that the person typed.
_GOAL, _OBJECTIVE = (
    '<codex_internal_context source="user_goal">',
    r'(?s)the goal: "(.*?)"\n(?:User|</)',
)
# What a shell's output opens with, down to the line "Output:".
_PREAMBLE = r"(?:Chunk ID|Exit code|Wall time):.*\n(?:.+\n){0,5}?Output:(?:\n|\Z)"
_FAILED = r"(?:Exit code:|exited with code) -?[1-9]"
_SCRIPT_PREAMBLE = r"Script (completed|failed|running|terminated).*\n(?:.+\n){0,5}?Output:\s*"
# It gives a server none of its own environment but what is named.
_OUR_VARIABLES = (
    "WORKBENCH_HOME",
    *(f"XDG_{f}_HOME" for f in ("CONFIG", "DATA", "STATE", "CACHE")),
)
# Or a turn may begin before our tools are there. It also waits for a server that is `required`,
# but then won't start at all once the workbench is gone.
_WAIT_FOR_SERVERS = "mcp_optional_startup_grace_ms = 10000  # For the workbench's MCP server"
# Forks of forks.
_DEEPEST = 50


def _recognises(row: Row) -> bool:
    is_item = "role" in row and (
        (row.get("type") == "message" and "content" in row) or string(row.get("message")) != ""
    )
    is_enveloped = row.get("type") in _ENVELOPES and "payload" in row
    return is_item or is_enveloped or _is_header(row) or not row.keys().isdisjoint(_OWN_KEYS)


def _read(row: Row, place: str, state: Row) -> Iterator[Message | Session]:
    envelope = row.get("type") if "payload" in row else None
    item = table(row["payload"]) if envelope else row
    state["time"] = moment(row.get("timestamp") or row.get("created_at")) or state.get("time", "")
    if envelope == "session_meta" or (not envelope and _is_header(row)):
        yield from _session(item, state)
    elif envelope == "event_msg" and item.get("type") == "thread_name_updated":
        yield Session(state["session"], _NAME, title=string(item.get("thread_name")))
    elif "thread_name" in row:  # A line of session_index.jsonl.
        yield Session(string(row.get("id")), _NAME, title=string(row["thread_name"]))
    elif envelope == "event_msg" and _is_own(row, state):
        yield from _scripted_command(table(item.get("item")), state)
    elif envelope in (None, "response_item"):
        state.get(LINE_IDS, []).append(own_id := string(item.get("id")) or place)
        for found in _item(item, _line(own_id, state), state):
            if isinstance(found, Session):
                yield found
                continue
            message = _in_sequence(found, state)
            if _is_own(row, state):
                yield _script_result(message, state) if message.kind == "result" else message


def _line(own_id: str, state: Row) -> Message:
    thread = state.get("thread", "")
    return Message(state["session"], own_id, "tool", "", state["time"], thread=thread)


def _is_own(row: Row, state: Row) -> bool:
    """Not the history that a subagent inherits, and not a compaction's summary."""
    ordinal, first = row.get("ordinal"), state.get("own_from")
    is_inherited = isinstance(ordinal, int) and isinstance(first, int) and ordinal < first
    return not (is_inherited or table(row.get("metadata")).get("compaction_output"))


def _scripted_command(item: Row, state: Row) -> Iterator[Message]:
    """A command that is called directly has its call's id instead, and items of its own."""
    call = string(item.get("id"))
    if item.get("type") != "CommandExecution" or not call.startswith("exec-"):
        return
    state["ran_commands"] = True
    line = _line(call, state)._replace(call=call, origin=call)
    described = describe_call("exec_command", {"cmd": item.get("command")})
    yield line._replace(kind="call", reply=state.get("reply", ""), **described)
    failed = bool(item.get("exit_code")) or item.get("status") in ("failed", "declined")
    output, own_id = cleaned(string(item.get("aggregated_output"))), f"{call}.1"
    yield line._replace(id=own_id, origin=own_id, kind="result", text=output, error=failed)


def _script_result(result: Message, state: Row) -> Message:
    if not (preamble := re.match(_SCRIPT_PREAMBLE, f"{result.text}\n")):
        return result
    failed, ran_commands = preamble[1] == "failed", state.pop("ran_commands", False)
    # What it prints of its commands has been read from their events.
    text = "" if ran_commands and not failed else result.text[preamble.end() :]
    return result._replace(text=text, error=failed)


def _is_header(row: Row) -> bool:
    return "id" in row and "timestamp" in row and ("instructions" in row or "git" in row)


def _session(meta: Row, state: Row) -> Iterator[Session]:
    named, parent = string(meta.get("id")) or state["session"], string(meta.get("forked_from_id"))
    if state.get("named") and named in (state["session"], state["root"]):
        # A fork replays its ancestors, headers included, and then goes on as itself.
        state["root"] = parent or state["root"]
        return
    is_subagent = "subagent" in table(meta.get("source"))
    project, branch = string(meta.get("cwd")), string(table(meta.get("git")).get("branch"))
    state.update(session=named, named=True, root=parent or named, trail=0, located=bool(project))
    state["own_from"] = meta.get("subagent_history_start_ordinal")
    state["thread"] = named if is_subagent else ""
    yield Session(named, _NAME, project, branch=branch)


def _in_sequence(message: Message, state: Row) -> Message:
    """A replayed message has a new time and often no id: it is known by all that came before."""
    state["trail"] = crc32(f"{message.kind} {message.text}".encode(), state.get("trail", 0))
    if message.role == "user" or message.kind == "result":
        state["reply"] = ""
    elif message.kind == "call" and message.tool not in ("Skill", "SlashCommand"):
        state["reply"] = state.get("reply") or message.id
        message = message._replace(reply=state["reply"])
    return message._replace(origin=f"{state.get('root', message.session)} {state['trail']}")


def _item(item: Row, line: Message, state: Row) -> Iterator[Message | Session]:
    kind, call = string(item.get("type")), string(item.get("call_id"))
    content = item.get("content", item.get("message"))
    if item.get("role") == "user":
        yield from _user(texts(content), line, state)
    elif item.get("role") == "assistant":
        if text := cleaned("\n\n".join(texts(content))):
            yield line._replace(role="assistant", text=text)
    elif kind.endswith("_call"):
        name = string(item.get("name") or table(item.get("function")).get("name"))
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        described = describe_call(name or kind.removesuffix("_call"), arguments)
        yield line._replace(kind="call", call=call, **described)
    elif kind.endswith(("_call_output", "_result")):
        result = describe_result(item.get("output", item.get("result")))
        if preamble := re.match(_PREAMBLE, result["text"]):
            failed = re.search(_FAILED, preamble[0]) is not None
            result = {"text": result["text"][preamble.end() :], "error": failed}
        yield line._replace(kind="result", call=call, **result)


def _as_typed(message: Message) -> Iterator[Message]:
    if not (message.role == "user" and message.text.startswith(_NOT_THE_PERSON)):
        yield message


def _user(parts: list[str], line: Message, state: Row) -> Iterator[Message | Session]:
    words = []
    for part in map(cleaned, parts):
        if part.startswith("<environment_context>") and not state.get("located"):
            state["located"] = True
            yield Session(line.session, _NAME, tagged(part, "cwd"))
        elif part.startswith("<skill>"):
            yield line._replace(kind="call", tool="Skill", skill=tagged(part, "name"))
        elif part.startswith(_GOAL) and (goal := re.search(_OBJECTIVE, part)) and not line.thread:
            yield line._replace(kind="call", tool="SlashCommand", text=f"/goal {goal[1]}")
        elif part.startswith(_EDITOR_CONTEXT):
            words.append(part.partition(_REQUEST)[2].strip())
        elif not part.startswith(_NOT_THE_PERSON):
            words.append(part)
    # A subagent's prompts are written by the agent that started it.
    if any(words) and not line.thread:
        yield line._replace(role="user", text="\n\n".join(filter(None, words)))


def _read_event(event: Row) -> Row:
    if string(event.get("prompt")).lstrip().startswith(_NOT_THE_PERSON):
        return event | {"prompt": ""}
    transcript = string(event.get("transcript_path"))
    # A rewind is a resume from part of the history.
    source, name = event.get("source"), event.get("hook_event_name")
    is_rewound = source == "resume" and _base_of(transcript)
    if os.path.isfile(transcript) and (is_rewound or source == "fork" or name == "SubagentStart"):
        return event | {"held": "\n".join(_held(transcript))}
    return event


def _base_of(transcript: str) -> Row:
    from workbench.clients.transcript_lines import rows_with

    header = next(rows_with(transcript, b""), {})
    return table(table(header.get("payload")).get("history_base"))


def _held(transcript: str, end: object = None, depth: int = 0) -> list[str]:
    """Our texts before line `end`. A fork's file goes on from a line of another file."""
    from glob import escape, glob

    from workbench.clients.transcript_lines import rows_with

    found: list[str] = []
    if (base := _base_of(transcript)) and depth < _DEEPEST:
        days = os.path.join(escape(os.path.dirname(transcript)), *[os.pardir] * 3, "*", "*", "*")
        for file in glob(os.path.join(days, f"*{escape(string(base.get('thread_id')))}.jsonl"))[:1]:
            found = _held(os.path.normpath(file), base.get("end_ordinal_exclusive"), depth + 1)
    for row in rows_with(transcript, CONTEXT_OPEN.encode(), b'"compacted"'):
        if isinstance(end, int) and isinstance(at := row.get("ordinal"), int) and at >= end:
            break
        items = [table(row.get("payload"))]
        if row.get("type") == "compacted":
            found, items = [], tables(items[0].get("replacement_history"))
        for item in items:
            found += texts(item.get("content")) if item.get("role") == "developer" else []
    return found


def _snake_case(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()


def _allows(event: str, group: Row, hook: Row, noted: Row) -> bool:
    """It notes a digest of the hook as it was trusted, with its defaults filled in."""
    from hashlib import sha256

    whole = {"async": False, "timeout": 600} | hook
    named = group | {"event_name": _snake_case(event), "hooks": [whole]}
    text = json.dumps(named, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = f"sha256:{sha256(text.encode()).hexdigest()}"
    return noted.get("trusted_hash") == digest and noted.get("enabled") is not False


def _server(program: list[str]) -> Row:
    return command_and_args(program) | {"env_vars": list(_OUR_VARIABLES)}


_TOOL_FEATURES = (
    *("hooks", "shell_tool", "code_mode_host", "apps", "plugins", "multi_agent", "goals"),
    *("view_image", "image_generation"),
)
_OFF_FOR_A_MODEL = (
    *("agents.enabled", "tools.experimental_request_user_input.enabled"),
    *("skills.include_instructions", "include_permissions_instructions"),
    *(f"features.{feature}" for feature in _TOOL_FEATURES),
)


def _model_options(config: Row) -> list[str]:
    from workbench.clients.codex_model import options

    return options(config)


def _model_setup(run: ModelRun) -> ModelSetup:
    from workbench.clients.codex_model import setup

    return setup(run, _home())


def _loads(prompt: "Prompt") -> None:
    def one_file(folders: list[str]) -> Iterator[str]:
        for folder in folders:
            found = prompt.existing([folder], "AGENTS.override.md", "AGENTS.md")
            yield from found[:1]
            for path in found[1:]:
                prompt.hide(path, found[0], f"Remove {found[0]}, or move the text into it")

    skills = [".agents/skills", ".codex/skills", *prompt.at_home("~/.agents/skills", "skills")]
    prompt.add_skills(skills, described=0)
    prompt.add(one_file(prompt.at_home("")))
    prompt.add(project := list(one_file(prompt.folders)))
    prompt.cut(project, _LOADED_BYTES, f"it reads {_LOADED_BYTES:,} bytes of AGENTS.md in all")
    for path in project:
        prompt.leave_out(prompt.imports(path), f"It doesn't follow the import in {path}")
    for path in one_file(prompt.nested):
        prompt.leave_to_folder(path)


CLIENT = Client(
    name=_NAME,
    title="Codex",
    home=_home,
    stores=[Format("instructions", ("AGENTS.md", "AGENTS.override.md"))],
    skills=Skills(place="codex-home", shared=True),
    hooks=Hooks(
        file="hooks.json",
        uses_powershell=True,
        read=_read_event,
        follow_up="/hooks, in Codex: it skips new hooks until you trust them",
        trust=Trust(
            file="config.toml",
            table=("hooks", "state"),
            place=lambda event, group, hook: f"{_snake_case(event)}:{group}:{hook}",
            allows=_allows,
        ),
    ),
    mcp=Mcp(
        file=below_home("config.toml"), key="mcp_servers", entry=_server, top_line=_WAIT_FOR_SERVERS
    ),
    # Only ignoring the config keeps its MCP servers away. `--disable FEATURE` would fail in a
    # release that lacks the feature.
    model_command=(
        *("codex", "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"),
        *("--ignore-user-config", "--config=web_search=disabled"),
        *(f"--config={switch}=false" for switch in _OFF_FOR_A_MODEL),
    ),
    model_options=("config.toml", _model_options),
    unsafe_model_command=(
        *("codex", "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"),
        *("-c", "features.shell_tool=false", "-c", "features.hooks=false", "-"),
    ),
    model_setup=_model_setup,
    loading=Loading(signs=("AGENTS.md", "AGENTS.override.md", ".codex", ".agents"), rules=_loads),
    transcripts=Transcripts(
        paths=("sessions", "archived_sessions", "session_index.jsonl"),
        activity=("sessions/*/*/*/*.jsonl",),
        resume="codex resume",
        reader=JsonLines(recognises=_recognises, read=_read, edition=2),
        as_typed=_as_typed,
    ),
    export=Export(form="agents", path="AGENTS.md"),
)
