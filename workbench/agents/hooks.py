"""What an agent's hooks call. Whatever goes wrong, the agent's turn goes on."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.clients import BORROWERS, client_named, find_client, sender_of
from workbench.clients.record import Hooks
from workbench.disk import debug, detach
from workbench.disk.counters import UsageLog
from workbench.disk.folders import user_folders
from workbench.disk.hook_runs import note_handover, note_run
from workbench.disk.paths import WorkspacePaths
from workbench.disk.reading import decode
from workbench.model.errors import Refusal
from workbench.registry import Point
from workbench.search.discovery_cache import DiscoveryCache, Extent
from workbench.text.context_marks import CONTEXT_CLOSE, CONTEXT_OPEN, marked
from workbench.text.strings import one_line

if TYPE_CHECKING:
    from workbench.actions.context import Context
    from workbench.actions.reader import WorkspaceReader

Event = dict[str, Any]
# The text for the model and a notice for the person, or nothing to say.
_Answer = tuple[str, str] | None
_FEATURE_STEP: Point[Callable[[WorkspacePaths, Event], None]] = Point("hook")

# Changes up to this size are read in about the time that starting another process takes.
_SMALL_BYTES, _SMALL_FILES = 512 * 1024, 200
_OTHER_HOOK_SECONDS = 1.0
# What is left of the 10,000 characters that agents commonly take from one hook.
_BESIDE_RULES_BYTES = 1900
# Among a text's fingerprints, if it was the one for the start of a session.
_START = "start"
# The key under which an event carries its sender's name.
_AGENT = "workbench_agent"
_FLAGS = ("--read-only", "--personal", "--json", "--debug", "--plugin")


class _Options(NamedTuple):
    event: str
    folder: str | None
    flags: set[str]
    agent: str | None


def run_hook(argv: Sequence[str]) -> int:
    """`argv` is `[-C DIR] [FLAGS] hook EVENT [--agent NAME]`. Any code but 0 alarms an agent."""
    reply: Event = {}
    known = (word for word in argv if word in ("hook", "-C", *_FLAGS, *_STEPS))
    debug.start(" ".join(known), "--debug" in argv)
    with _guarded("hook"):
        options = _options(argv)
        event = _read_event()
        if not os.environ.get(detach.MARKER):
            reply = _respond(options, event)
    if reply or "--json" in argv:
        try:
            print(json.dumps(reply), flush=True)
        except OSError:
            # The agent has stopped listening. The flush at exit must not fail as well.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    debug.stop(0)
    return 0


def _respond(options: _Options, event: Event) -> Event:
    if "--plugin" in options.flags:
        from workbench.agents.plugin import has_own_hook

        if has_own_hook(options.event):
            return {}
    agent = options.agent or sender_of(event)
    shape = (agent and client_named(agent).hooks) or Hooks()
    event = shape.read(event) | {_AGENT: agent}
    if options.event == "subagent-stop":
        event["transcript_path"] = event.get("agent_transcript_path")
    paths, point, reply = _paths(options, event), f"hook {options.event}", {}
    read_only = "--read-only" in options.flags
    if not options.agent and agent in BORROWERS.values():
        from workbench.actions.agent_status import hooked_agents

        # It runs another agent's hooks beside its own, which do the work.
        if agent in hooked_agents(_open(paths)) or options.event not in shape.events:
            return {}
    if agent:
        note_run(paths.folders, agent, options.event, paths.root)
    with _guarded(point):
        if options.event == "stop":
            DiscoveryCache(paths).check_quiet_files()
        step = _STEPS[options.event]
        answer = step and step(_open(paths), event)
        if answer and shape.longer_task and options.event == "subagent-start":
            reply = shape.longer_task(event, answer[0])
        elif answer:
            reply = shape.answer(shape.events[options.event], *answer)
    for load in () if read_only else _FEATURE_STEP.loaders(options.event):
        with _guarded(point):
            load()(paths, event)
    return reply


@contextmanager
def _guarded(source: str) -> Iterator[None]:
    try:
        with debug.timed(source):
            yield
    except BaseException as error:  # noqa: BLE001 - Even Tantivy's panics must not fail a turn.
        from workbench.disk.faults import log_fault

        message = str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}"
        if isinstance(error, Refusal | OSError):
            debug.handled(error)
        else:
            message = f"{one_line(message, 200)}. {debug.unexpected(error).remedy}"
        log_fault(user_folders(), source, message)


def _options(argv: Sequence[str]) -> _Options:
    words = [word for word in argv if word not in _FLAGS]
    folder, agent = _take(words, "-C"), _take(words, "--agent")
    if len(words) != 2 or words[1] not in _STEPS:
        remedy = f"Call it as 'workbench hook {'|'.join(_STEPS)}'"
        raise Refusal(f"Unknown arguments: {' '.join(words)}", remedy)
    if agent is not None and not ((client := find_client(agent)) and client.hooks):
        raise Refusal(f"There are no hooks for {agent}", "Leave out --agent")
    return _Options(words[1], folder, set(argv).intersection(_FLAGS), agent)


def _take(words: list[str], option: str) -> str | None:
    """Remove an option from `words`, and give its value."""
    if option not in words[:-1]:
        return None
    del words[at := words.index(option)]
    return words.pop(at)


def _read_event() -> Event:
    text = "" if sys.stdin.isatty() else decode(sys.stdin.buffer.read(), "stdin")
    with suppress(ValueError, RecursionError):
        if isinstance(event := json.loads(text.strip() or "{}"), dict):
            return event
    raise Refusal("The input is not a JSON object", "Let the agent itself call the hook")


def _said(event: Event, key: str) -> str:
    value = event.get(key)
    return value if isinstance(value, str) else ""


def _paths(options: _Options, event: Event) -> WorkspacePaths:
    if "--personal" in options.flags:
        return WorkspacePaths.open_personal()
    return WorkspacePaths.open(options.folder or _said(event, "cwd") or ".")


def _open(paths: WorkspacePaths) -> "WorkspaceReader":
    """Only a hook that hands something over pays for importing the index."""
    from workbench.actions.reader import WorkspaceReader

    return WorkspaceReader(paths)


def _session_start(workspace: "WorkspaceReader", event: Event) -> _Answer:
    with _guarded("hook session-start"):
        log = UsageLog(workspace.paths.own.state)
        log.forget_old_sessions()
        # The agent has lost what it was given.
        if _said(event, "source") in ("clear", "compact"):
            log.set_given(_conversation(event), ())
    return None if event.get("rules_with_prompt") else _hand_over(workspace, event, None)


def _prompt(workspace: "WorkspaceReader", event: Event) -> _Answer:
    if not isinstance(prompt := event.get("prompt"), str):
        raise Refusal("The input has no prompt", "Attach this hook to UserPromptSubmit")
    rules = _hand_over(workspace, event, None) if _are_rules_due(workspace, event) else None
    if not prompt.strip():
        return rules
    if not rules:
        return _hand_over(workspace, event, prompt)
    event = event | {"held": _said(event, "held") + rules[0]}
    text, notice = _hand_over(workspace, event, prompt, _BESIDE_RULES_BYTES) or ("", "")
    return f"{rules[0]}\n{text}".strip(), rules[1] or notice


def _subagent_start(workspace: "WorkspaceReader", event: Event) -> _Answer:
    if "agent_id" in event:
        return _hand_over(workspace, event, None)
    fresh = {"prompt": _said(event, "task"), "held": "", "rules_with_prompt": True}
    return _prompt(workspace, fresh | {_AGENT: event[_AGENT]})


def _conversation(event: Event) -> str:
    """A subagent comes with its parent's session, but has none of what that was given."""
    return _said(event, "session_id") + _said(event, "agent_id")


def _are_rules_due(workspace: "WorkspaceReader", event: Event) -> bool:
    log = UsageLog(workspace.paths.own.state)
    return bool(event.get("rules_with_prompt")) and _START not in _given(log, event)


def _given(log: UsageLog, event: Event) -> set[str]:
    """What an agent says that it holds stays right through forks, rewinds and compactions."""
    if "held" in event:
        return set().union(*map(log.given, _text_keys(_said(event, "held"))))
    return log.given(session) if (session := _conversation(event)) else set()


def _text_keys(held: str) -> list[str]:
    """One for each text of ours, the same after an agent has escaped it or changed its spacing."""
    texts = (rest.partition(CONTEXT_CLOSE)[0] for rest in held.split(CONTEXT_OPEN)[1:])
    return [re.sub(r"&[lg]t;|\W", "", text) for text in texts]


def _hand_over(
    workspace: "WorkspaceReader", event: Event, prompt: str | None, most_bytes: int | None = None
) -> _Answer:
    # A new file of rules can be in any folder.
    _catch_up(workspace, "folders" if prompt is None else "busy")
    log, found = UsageLog(workspace.paths.own.state), None
    with _guarded("hook counts"), log.locked():
        given = _given(log, event)
        found = _current_context(workspace, prompt, given, most_bytes)
        if found.fingerprints:
            key = _text_keys(marked(found.text))[0]
            log.set_given(key, [*found.fingerprints, *[_START] * (prompt is None)])
        if (found.fingerprints or "held" in event) and (session := _conversation(event)):
            log.set_given(session, [*given, *found.fingerprints])
        log.count([entry.ref for entry in found.entries], prompted=prompt is not None)
    # A full disk costs the counts, not the context.
    found = found or _current_context(workspace, prompt, set(), most_bytes)
    if not found.fingerprints:
        return None
    if agent := _said(event, _AGENT):
        refs = [entry.ref for entry in found.entries]
        note_handover(workspace.paths.folders, agent, workspace.root, len(found.text), refs)
    notice = f"workbench: {'; '.join(found.warnings[:5])}" if found.warnings else ""
    return marked(found.text), notice


def _current_context(
    workspace: "WorkspaceReader", prompt: str | None, given: set[str], most_bytes: int | None
) -> "Context":
    """It names no entry of a file that has changed, though not every file was checked first."""
    from workbench.actions.context import HOOK_BYTES, context

    gather = partial(context, workspace, prompt, given=given, most_bytes=most_bytes or HOOK_BYTES)
    found = gather()
    if workspace.index.vouches_for([*found.entries, *found.left_out]):
        return found
    _catch_up(workspace, "all")
    return gather()


def _catch_up(workspace: "WorkspaceReader", extent: Extent) -> None:
    """Read a small change now. After a large one, do without those files until next time."""
    if not (stale := workspace.index.refresh(wait=False, extent=extent).stale):
        return
    files = filter(os.path.isfile, map(workspace.paths.absolute, stale))
    is_small = len(stale) <= _SMALL_FILES and sum(map(os.path.getsize, files)) <= _SMALL_BYTES
    if workspace.index.is_busy(_OTHER_HOOK_SECONDS if is_small else 0):
        return
    if is_small:
        workspace.index.refresh(survey=False)
    else:
        # Every command catches up first, and this one does least besides.
        detach.start(workspace.root, "--read-only", "list", "--limit", "1")


# A hook runs its own step, and then the features' steps, which may write.
_STEPS: dict[str, Callable[["WorkspaceReader", Event], _Answer] | None] = {
    "session-start": _session_start,
    "prompt": _prompt,
    "subagent-start": _subagent_start,
    "stop": None,
    "subagent-stop": None,
}
