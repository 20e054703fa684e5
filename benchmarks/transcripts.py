"""Sessions for the recall benchmark, written once for each side."""

import json
import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.text import Writer

_OPENINGS = ("why did the", "how do we", "where is the", "what was the", "when did I")
_LINKS = ("", "", "the", "in the", "with", "for", "after the")


class Said(NamedTuple):
    id: str
    # user, assistant, call or result.
    kind: str
    text: str
    time: datetime


Conversation = tuple[str, list[Said]]


def invented(messages: int) -> Iterator[Conversation]:
    """Two fifths are prompts and replies, and the rest commands and their output.

    No output is long enough for the workbench to cut it, so both sides hold the same text.
    """
    writer, time = Writer(seed=5), datetime(2025, 1, 1, tzinfo=UTC)
    chance = writer.random

    def new_id() -> str:
        return str(uuid.UUID(int=chance.getrandbits(128)))

    def turn() -> Iterator[tuple[str, str]]:
        yield "user", writer.note()
        for _ in range(chance.randint(0, 3)):
            yield "call", f"{writer.word()} {writer.code()} {writer.code()}"
            lines = (f"{writer.code()}: {writer.sentence()}" for _ in range(chance.randint(1, 10)))
            yield "result", "\n".join(lines)
        yield "assistant", "\n\n".join(writer.note() for _ in range(chance.randint(1, 3)))

    while messages:
        said = [each for _ in range(chance.randint(5, 75)) for each in turn()][:messages]
        messages, time = messages - len(said), time + timedelta(hours=3)
        times = (time + timedelta(seconds=10 * at) for at in range(len(said)))
        yield new_id(), [Said(new_id(), *each, next(times)) for each in said]


def questions(count: int) -> list[str]:
    """About ten words, half of them filler, as in "why did the cache fail after the deploy"."""
    writer = Writer(seed=6)
    pick = writer.random.choice

    def question() -> str:
        first, *rest = writer.words(writer.random.randint(3, 6))
        parts = [pick(_OPENINGS), first, *(f"{pick(_LINKS)} {word}".strip() for word in rest)]
        return " ".join(parts) + "?"

    return [question() for _ in range(count)]


def write(conversations: Iterable[Conversation], folder: Path) -> None:
    """Claude Code transcripts in `folder`/transcripts, and the peer's rows in peer.jsonl."""
    (folder / "transcripts").mkdir(parents=True)
    with (folder / "peer.jsonl").open("w", encoding="utf-8") as peer:
        for session, said in conversations:
            lines = (_dump(_line(session, each)) for each in said)
            (folder / "transcripts" / f"{session}.jsonl").write_text("".join(lines), "utf-8")
            peer.write(_dump({"id": session, "messages": [_row(each) for each in said]}))


def _dump(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n"


def _line(session: str, said: Said) -> dict[str, Any]:
    call = f"toolu_{said.id[:24]}"
    role, content = {
        "user": ("user", said.text),
        "assistant": ("assistant", [{"type": "text", "text": said.text}]),
        "call": (
            "assistant",
            [{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": said.text}}],
        ),
        "result": ("user", [{"type": "tool_result", "tool_use_id": call, "content": said.text}]),
    }[said.kind]
    return {
        "type": role,
        "uuid": said.id,
        "sessionId": session,
        "timestamp": said.time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "cwd": "/srv/shop",
        "version": "2.1.0",
        "gitBranch": "main",
        "isSidechain": False,
        "message": {"id": f"msg_{said.id[:24]}", "role": role, "content": content},
    }


def _row(said: Said) -> dict[str, Any]:
    row: dict[str, Any] = {
        "role": said.kind,
        "content": said.text,
        "timestamp": said.time.timestamp(),
    }
    if said.kind == "call":
        call = {"function": {"name": "terminal", "arguments": json.dumps({"command": said.text})}}
        row |= {"role": "assistant", "content": "", "tool_calls": [call]}
    elif said.kind == "result":
        row["role"] = "tool"
    return row
