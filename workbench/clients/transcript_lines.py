"""Follow a transcript that grows by lines of JSON, whichever agent writes it."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import BinaryIO

from workbench.clients import CLIENTS, client_named, clients
from workbench.clients.record import Database, JsonLines, Row
from workbench.clients.transcript_values import is_our_question, load
from workbench.model.errors import Problem
from workbench.model.session import Message, Reading, Session
from workbench.text.strings import listed, storable

_IN_DATABASE = ".db#"


def in_database(file: str, session: str) -> str:
    """What stands for a transcript's path where an agent keeps all sessions in one database."""
    return f"{file}#{session}"


def file_of(transcript: str) -> str:
    """The transcript itself, or the database that it is in."""
    file, mark, session = transcript.rpartition(_IN_DATABASE)
    return f"{file}.db" if mark and os.sep not in session else transcript


def read_transcript(file: str, offset: int = 0, *, masked: bool = True) -> Reading:
    """Whole messages from byte `offset` on, each once. Raises OSError.

    Texts are not capped. A file now shorter than `offset` is read from its start.
    """
    reading = _read_whole(file, offset)
    return (
        reading._replace(messages=list(map(mask_message, reading.messages))) if masked else reading
    )


def mask_message(message: Message, is_cut: bool = False) -> Message:
    """Without secrets and private text. `is_cut` says that a part of it may be missing."""
    from workbench.text.safety import mask_secrets

    loosely = is_cut or is_typed(message)
    text = mask_secrets(message.text, loosely=loosely)
    target = message.target and mask_secrets(message.target, loosely=loosely)
    if text == message.text and target == message.target:
        return message
    return message._replace(text=text, target=target)


def is_typed(message: Message) -> bool:
    return message.role == "user" or message.tool == "SlashCommand"


def _read_whole(file: str, offset: int) -> Reading:
    if (database := file_of(file)) != file:
        return _read_session(database, offset, file.rpartition("#")[2])
    with open(file, "rb") as stream:
        if offset > os.fstat(stream.fileno()).st_size:
            offset = 0
        # Some agents name the session in the first line only.
        state = read_lines(stream, file, 0, {}, limit=1).state if offset else {}
        reading = read_lines(stream, file, offset, state)
    once = {(message.origin, message.text): message for message in reading.messages}
    return reading._replace(messages=joined(once.values()))


def _read_session(file: str, offset: int, session: str) -> Reading:
    import sqlite3

    for client in clients():
        reader = client.transcripts and client.transcripts.reader
        is_theirs = isinstance(reader, Database) and reader.file_name == os.path.basename(file)
        if isinstance(reader, Database) and is_theirs and reader.read_session:
            try:
                reading = reader.read_session(file, offset, session)
            except sqlite3.Error as error:
                raise OSError(0, str(error), file) from None
            return reading._replace(messages=joined(reading.messages))
    return Reading([], [], 0, {}, [unknown_format(file)])


def rows_with(file: str, *marks: bytes) -> Iterator[Row]:
    """The lines that hold one of `marks`, which spares a hook parsing the others."""
    with suppress(OSError), open(file, "rb") as stream:
        for line in stream:
            if any(mark in line for mark in marks) and isinstance(row := _parse(line), dict):
                yield row


def unknown_format(file: str) -> Problem:
    remedy = f"Only those of {transcript_kinds()} are read as JSON lines"
    return Problem(file, 1, "Not a transcript in a format that the workbench knows", remedy)


def read_lines(stream: BinaryIO, file: str, offset: int, state: Row, limit: int = -1) -> Reading:
    """The pieces of messages in about `limit` bytes of lines from `offset`."""
    name = storable(os.path.basename(file).partition(".jsonl")[0])
    state = {"session": name, "line": 0, **state, "file": file}
    found: list[Message | Session] = []
    problems: list[Problem] = []
    first_line, start, is_foreign = state["line"], offset, False
    stream.seek(offset)
    for line in stream.readlines(limit):
        row, is_whole = _parse(line), line.endswith(b"\n")
        if isinstance(row, dict):
            agent = state.get("agent") or _agent_of(row)
            if reader := line_reader(agent):
                if "agent" not in state:
                    state.update(agent=agent, edition=reader.edition)
                found += reader.read(row, str(offset), state)
            is_foreign |= bool(row)
        elif is_whole:
            problems.append(Problem(file, state["line"] + 1, *row))
        else:
            # An agent may still be writing it, if it starts as one object on one line does.
            is_begun = line.removeprefix(BOM_UTF8).startswith(b"{") and b"}\r{" not in line
            is_foreign |= not offset and not is_begun
            break
        offset += len(line)
        state["line"] += is_whole
    del state["file"]
    if is_foreign and not start and "agent" not in state:
        # It stays unread, for the day when a later line or a later release explains it.
        return Reading([], [], 0, state | {"line": 0}, [unknown_format(file)])
    messages = [each for each in found if isinstance(each, Message)]
    sessions = [each for each in found if isinstance(each, Session)]
    if state.get("is_ours") or any(is_our_question(session.project) for session in sessions):
        messages, sessions, state["is_ours"] = [], [], True
    return Reading(messages, sessions, offset, state, problems, first_line)


def joined(pieces: Iterable[Message]) -> list[Message]:
    """`pieces` with the text of each reply as one message, in the place of its first part."""
    messages: list[Message] = []
    places: dict[tuple[str, str], int] = {}
    for piece in pieces:
        if piece.role == "user":
            places.clear()
        elif piece.role == "assistant" and piece.reply:
            place = places.setdefault((piece.session, piece.reply), len(messages))
            if place < len(messages):
                start = messages[place]
                messages[place] = start._replace(text=f"{start.text}\n\n{piece.text}")
                continue
        messages.append(piece)
    return messages


def _parse(line: bytes) -> Row | tuple[str, str]:
    """The line's object, or why it has none and the remedy."""
    try:
        text = line.decode().removeprefix("\ufeff")
        row = load(text) if text.strip() else {}
    except UnicodeDecodeError:
        return "Not UTF-8, so the line was skipped", "Save the file as UTF-8"
    except (ValueError, RecursionError):
        row = None
    if isinstance(row, dict):
        return row
    return "Not a JSON object, so the line was skipped", "Correct it if it holds something of use"


@cache
def line_reader(agent: str) -> JsonLines | None:
    transcripts = client_named(agent).transcripts if agent in CLIENTS else None
    return transcripts.reader if transcripts and isinstance(transcripts.reader, JsonLines) else None


def _agent_of(row: Row) -> str:
    readers = ((agent, line_reader(agent)) for agent in CLIENTS)
    return next((agent for agent, reader in readers if reader and reader.recognises(row)), "")


def transcript_kinds() -> str:
    """For messages, as in "a Claude Code or Codex transcript"."""
    return listed([client_named(agent).title for agent in CLIENTS if line_reader(agent)], "or")
