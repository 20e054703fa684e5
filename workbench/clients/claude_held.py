"""What a Claude Code conversation still holds of our text, after a fork or a rewind.

A transcript is a tree: each line names its parent, and the conversation is the path that leads to
the last one. That path is followed only when there is a sign that it has changed.
"""

import mmap
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from workbench.clients.record import Row
from workbench.clients.transcript_lines import rows_with
from workbench.clients.transcript_values import load, string, table, texts
from workbench.text.dates import parse_time

_PARENT, _REPLY = b'{"parentUuid":', b'"type":"assistant"'
_REWINDS = {"/rewind", "/checkpoint", "/undo"}
# How far back a prompt is looked for, and when two count as one that was edited.
_PROMPTS, _PROMPTS_BYTES = 10, 2 * 1024**2
_ALIKE, _COMPARED_CHARACTERS, _SHORTEST_OPENING = 0.7, 300, 20
# "Yes" and "continue" are sent again all day, and bring no entries.
_SHORTEST_BYTES = 12
_HISTORY_BYTES, _REPLY_BYTES = 8 * 1024, 512 * 1024
_TOKENS = ("input", "cache_creation_input", "cache_read_input", "output")
# Between the client's measuring a time and our hook's reading it.
_START_SECONDS = 15


class _Step:
    """A line of the conversation, and any text that a hook added with it."""

    def __init__(self, row: Row) -> None:
        attached = table(row.get("attachment"))
        self.uuid, self.parent = string(row.get("uuid")), string(row.get("parentUuid"))
        self.hook = attached.get("hookEvent")
        is_added = attached.get("type") == "hook_additional_context"
        self.text = "\n".join(texts(attached.get("content"))) if is_added else ""


def held(event: Row) -> str | None:
    """None if it holds all that it was given, or if nothing tells."""
    transcript = string(event.get("transcript_path"))
    with suppress(OSError, ValueError):
        if event.get("source") == "fork":
            return _held_by_fork(transcript, event)
        if event.get("agent_type") == "fork" and event.get("hook_event_name") == "SubagentStart":
            return _text(_path(transcript))
        if "prompt" in event and not event.get("agent_id"):
            return _held_at_prompt(transcript, event)
    return None


def _path(transcript: str) -> list[_Step]:
    """The conversation's lines, last first."""
    steps: dict[str, _Step] = {}
    last, path = "", []
    for row in rows_with(transcript, _PARENT):
        if not row.get("isSidechain") and (step := _Step(row)).uuid:
            steps[last := step.uuid] = step
    while last in steps:
        path.append(step := steps.pop(last))
        last = step.parent
    return path


def _text(steps: Iterable[_Step]) -> str:
    return "\n".join(step.text for step in steps if step.text)


def _mapped(file: str) -> mmap.mmap:
    with open(file, "rb") as stream:
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)


# Rewinds. One is written down only after the next prompt's hook, so until then there are two
# signs: the command, and the prompt that a rewind puts back in the input, to be sent or edited.


def _held_at_prompt(transcript: str, event: Row) -> str | None:
    with _mapped(transcript) as data:
        earlier, has_branched = list(_typed_prompts(data)), _last_prompt_branched(data)
    commands = _last_typed(transcript, event)
    is_commanded = not _REWINDS.isdisjoint(commands[:1])
    again = _sent_again(string(event.get("prompt")), earlier)
    if again or is_commanded:
        path = _path(transcript)
        for at, step in enumerate(path):
            if step.uuid == again:
                return _text(path[at:])
        return _text(step for step in path if not is_commanded or step.hook == "SessionStart")
    # By now the transcript tells whether the last prompt's signs were right.
    had_sign = not _REWINDS.isdisjoint(commands) or (
        earlier and _sent_again(earlier[0][1], earlier[1:])
    )
    return _text(_path(transcript)) if has_branched or had_sign else None


def _typed_prompts(data: mmap.mmap) -> Iterator[tuple[str, str]]:
    """The uuid and text of the latest, last first. Nothing rewinds a run without a terminal."""
    end, first = len(data), max(len(data) - _PROMPTS_BYTES, 0)
    for _ in range(_PROMPTS):
        if (found := data.rfind(b'"promptSource":"typed"', first, end)) < 0:
            return
        end = data.rfind(b"\n", 0, found) + 1
        with suppress(ValueError, RecursionError):
            row = table(load(data[end : data.find(b"\n", found)].decode()))
            said = texts(table(row.get("message")).get("content"))
            yield string(row.get("uuid")), "\n".join(said)


def _sent_again(prompt: str, earlier: list[tuple[str, str]]) -> str | None:
    """The uuid of the latest one that `prompt` repeats, adds to or changes a little."""
    if len(prompt.encode(errors="replace")) < _SHORTEST_BYTES:
        return None
    new = _trigrams(prompt)
    for uuid, text in earlier:
        old = _trigrams(text)
        is_longer = len(text) >= _SHORTEST_OPENING and prompt.startswith(text)
        if is_longer or 2 * len(new & old) > _ALIKE * (len(new) + len(old)):
            return uuid
    return None


def _trigrams(text: str) -> set[str]:
    return {text[at : at + 3] for at in range(min(len(text), _COMPARED_CHARACTERS))}


def _last_prompt_branched(data: mmap.mmap) -> bool:
    """Whether its parent already had a child. Only the end of the file is looked at."""
    prompt = data.rfind(b'"promptSource":')
    if prompt < 0 or (start := data.rfind(_PARENT, 0, prompt)) < 0:
        return False
    opening = data[start : data.find(b",", start)]
    parent = opening.removeprefix(_PARENT)
    after = 0 if parent == b"null" else data.rfind(b'"uuid":' + parent, 0, start)
    return data.find(opening, max(after, 0), start) >= 0


def _last_typed(transcript: str, event: Row) -> list[str]:
    """The two inputs before this prompt, last first. A rewind with Esc Esc leaves none."""
    history = os.path.join(os.path.dirname(transcript), os.pardir, os.pardir, "history.jsonl")
    rows = _last_rows(history, _HISTORY_BYTES, string(event.get("session_id")).encode())
    typed = [string(row.get("display")).strip() for row in rows]
    # This prompt may be there already.
    return typed[1:3] if typed[:1] == [string(event.get("prompt")).strip()] else typed[:2]


# Forks. `--fork-session` names no parent, and writes its own transcript only after the hooks.


def _held_by_fork(transcript: str, event: Row) -> str | None:
    if os.path.exists(transcript):
        return _text(_path(transcript))
    with os.scandir(os.path.dirname(transcript)) as found:
        files = [file for file in found if file.name.endswith(".jsonl") and file.stat().st_size]
    if isinstance(ago := event.get("seconds_since_last_response"), int | float):
        parents = _replied(files, ago, event.get("context_tokens"))
    else:
        parents = (file.path for file in files if _is_just_compacted(file.path))
    # Whichever of them it is, it holds what they all do.
    held = [{step.text for step in _path(parent)} for parent in parents]
    return "\n".join(set.intersection(*held)) if held else None


def _replied(files: list[os.DirEntry[str]], ago: float, tokens: object) -> Iterator[str]:
    """The transcripts whose last reply was `ago` seconds back, and as long as `tokens`."""
    latest = time.time() - ago + 1
    earliest = latest - _START_SECONDS
    for file in (file.path for file in files if file.stat().st_mtime > earliest):
        rows = _last_rows(file, _REPLY_BYTES, _REPLY)
        reply = next((row for row in rows if row.get("type") == "assistant"), {})
        usage, at = table(reply.get("message")).get("usage"), parse_time(reply.get("timestamp"))
        counts = (table(usage).get(f"{kind}_tokens") for kind in _TOKENS)
        is_as_long = sum(n for n in counts if isinstance(n, int)) == tokens
        if is_as_long and at and earliest < at.timestamp() <= latest:
            yield file


def _is_just_compacted(file: str) -> bool:
    with _mapped(file) as data:
        return data.find(b'"subtype":"compact_boundary"', max(data.rfind(_REPLY), 0)) >= 0


def _last_rows(file: str, size: int, mark: bytes) -> Iterator[Row]:
    """The lines with `mark` in the last `size` bytes, last first."""
    with suppress(OSError), open(file, "rb") as stream:
        stream.seek(max(os.fstat(stream.fileno()).st_size - size, 0))
        for line in reversed(stream.readlines()):
            if mark in line:
                with suppress(ValueError, RecursionError):
                    yield table(load(line.decode()))
