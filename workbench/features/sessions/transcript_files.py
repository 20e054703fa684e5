"""Find the transcripts that the user has named, and read what was added to each."""

import os
import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from io import BytesIO
from typing import BinaryIO, NamedTuple

from workbench.clients import clients, connected
from workbench.clients.record import LINE_IDS, Client, Database, Row
from workbench.clients.transcript_lines import read_lines, transcript_kinds
from workbench.disk.config import Connections
from workbench.disk.folders import within
from workbench.model import limits
from workbench.model.errors import BadFile, Problem
from workbench.model.session import Message, Reading
from workbench.text.strings import listed

# Stands for a signature when the file has to be looked at again.
UNSETTLED = 0
_DATABASES = (".db", ".sqlite", ".sqlite3")
_SKIPPED = (".git", "node_modules", "tool-results")
# What agents keep among their transcripts, which would be reported as an unknown format for ever.
_BESIDE_TRANSCRIPTS = r"/(?:session-state/[^/]+/files|subagents/workflows/[^/]+/journal\.jsonl)$"
# The names that the agents give our MCP tools, as in mcp__workbench__search or workbench-show.
_OUR_TOOL = r"(?:mcp_+)?(?:plugin_workbench_)?workbench[_-]"
# In a bookmark's state, the calls of those that have no answer yet.
_OUR_CALLS = "our_calls"
_BATCH_BYTES = 2 * 1024**2
_SEAM_BYTES = 512


class Found(NamedTuple):
    files: list[str]
    folders: list[str]
    problems: list[Problem]


class Bookmark(NamedTuple):
    """How far a transcript has been read."""

    # A byte, or in a database a row's id.
    offset: int
    # Changes when what came before `offset` is no longer what was read.
    seam: int
    state: Row


def named_paths(connections: Connections) -> list[str]:
    inside = (
        os.path.join(client.transcripts.kept_in(home), path)
        for client, home in connected(connections.agents)
        if client.transcripts
        for path in client.transcripts.paths
    )
    return [*connections.sessions, *inside]


def what_to_name() -> str:
    databases = [f"{client.title}'s {name}" for name, (client, _) in _databases().items()]
    return f"Name a {transcript_kinds()} transcript, a folder of them, or {listed(databases, 'or')}"


def find_transcripts(paths: Iterable[str]) -> Found:
    found = Found([], [], [])
    for path in map(os.path.realpath, paths):
        if os.path.isdir(path):
            _walk(path, path, found)
        else:
            found.folders.append(os.path.dirname(path))
            if os.path.isfile(path):
                found.files.append(path)
    return Found(sorted(set(found.files)), list(dict.fromkeys(found.folders)), found.problems)


def is_database(file: str) -> bool:
    """By name alone: opening a database as a plain file can break its owner's locks."""
    return file.endswith(_DATABASES)


def read_on(file: str, bookmark: Bookmark | None) -> Iterator[tuple[Reading, Bookmark]]:
    """Batches from `bookmark` to the end, each with the bookmark after it. Raises `BadFile`."""
    try:
        if is_database(file):
            yield from _without_our_answers(_rows(file, bookmark), bookmark)
        else:
            with _open(file) as stream:
                yield from _without_our_answers(_lines(stream, file, bookmark), bookmark)
    except OSError as error:
        raise BadFile(_unreadable(file, error)) from None


def read_again(file: str, bookmark: Bookmark) -> tuple[list[Message], Bookmark] | None:
    """All that comes before `bookmark`, and a new one. None if that is no longer what was read."""
    try:
        with _open(file) as stream:
            if bookmark.seam != _seam(stream, bookmark.offset):
                return None
            stream.seek(0)
            head = BytesIO(stream.read(bookmark.offset))
    except (OSError, BadFile):
        return None
    start = Bookmark(0, _seam(head, 0), {LINE_IDS: []})
    batches = list(_without_our_answers(_lines(head, file, start), start))
    messages, end = [m for reading, _ in batches for m in reading.messages], batches[-1][1]
    return (messages, end) if LINE_IDS in end.state else None


def _without_our_answers(
    batches: Iterator[tuple[Reading, Bookmark]], start: Bookmark | None
) -> Iterator[tuple[Reading, Bookmark]]:
    """What our MCP tools answer is kept already. A copy would turn up in every search for it."""
    waiting = set(start.state.get(_OUR_CALLS, ())) if start else set()
    for reading, bookmark in batches:
        messages = []
        for message in reading.messages:
            if message.kind == "call" and message.call and _calls_us(message):
                waiting.add(message.call)
            is_answer = message.kind == "result" and message.call in waiting
            if is_answer:
                waiting.remove(message.call)
            is_copy = is_answer and not message.error
            messages.append(message._replace(text="") if is_copy else message)
        state = {key: value for key, value in bookmark.state.items() if key != _OUR_CALLS}
        state |= {_OUR_CALLS: sorted(waiting)} if waiting else {}
        yield reading._replace(messages=messages), bookmark._replace(state=state)


def _calls_us(call: Message) -> bool:
    if call.tool == "exec":
        return "tools.mcp__workbench__" in call.text
    return "workbench" in call.tool and re.match(_OUR_TOOL, call.tool) is not None


@cache
def _databases() -> dict[str, tuple[Client, Database]]:
    """The agents that keep their transcripts in one, by its file's name."""
    return {
        reader.file_name: (client, reader)
        for client in clients()
        if client.transcripts and isinstance(reader := client.transcripts.reader, Database)
    }


def _walk(folder: str, root: str, found: Found) -> None:
    found.folders.append(folder)
    try:
        children = list(os.scandir(folder))
    except OSError as error:
        found.problems.append(_unreadable(folder, error))
        return
    for child in children:
        if re.search(_BESIDE_TRANSCRIPTS, child.path.replace(os.sep, "/")):
            continue
        if child.is_dir(follow_symlinks=False):
            if child.name not in _SKIPPED:
                _walk(child.path, root, found)
        elif child.name.endswith((".jsonl", ".jsonl.zst")) or child.name in _databases():
            if child.is_file(follow_symlinks=False):
                found.files.append(child.path)
            elif child.is_symlink() and not within(os.path.realpath(child.path), root):
                cause = "A link that leads out of the folder, so it was not read"
                found.problems.append(Problem(child.path, 1, cause, "Name it with 'sessions add'"))


def _unreadable(path: str, error: OSError) -> Problem:
    return Problem(path, 1, f"Can't be read ({error.strerror})", "Check its permissions")


def _rows(file: str, bookmark: Bookmark | None) -> Iterator[tuple[Reading, Bookmark]]:
    # A copy under another name is taken for the first agent's.
    known = _databases()
    client, database = known.get(os.path.basename(file)) or next(iter(known.values()))
    seam = zlib.crc32(str(os.stat(file).st_ino).encode())
    offset = bookmark.offset if bookmark and bookmark.seam == seam else 0
    while True:
        try:
            reading = database.read(file, offset)
        except sqlite3.Error as error:
            cause = f"Can't be read as {client.title}'s {database.file_name} ({error})"
            remedy = f"Check that {client.title} itself can open it"
            raise BadFile(Problem(file, 1, cause, remedy)) from None
        yield reading, Bookmark(reading.offset, seam, {})
        if reading.offset == offset:
            return
        offset = reading.offset


def _lines(
    stream: BinaryIO, file: str, bookmark: Bookmark | None
) -> Iterator[tuple[Reading, Bookmark]]:
    if bookmark is None or bookmark.seam != _seam(stream, bookmark.offset):
        bookmark = Bookmark(0, 0, {})
    while True:
        reading = read_lines(stream, file, bookmark.offset, bookmark.state, _BATCH_BYTES)
        is_last = reading.offset - bookmark.offset < _BATCH_BYTES
        bookmark = Bookmark(reading.offset, _seam(stream, reading.offset), reading.state)
        yield reading, bookmark
        if is_last:
            return


def _seam(stream: BinaryIO, offset: int) -> int:
    length, checksum = min(offset, _SEAM_BYTES), 0
    for start in (0, offset - length):
        stream.seek(start)
        checksum = zlib.crc32(stream.read(length), checksum)
    return checksum


def _open(file: str) -> BinaryIO:
    if not file.endswith(".zst"):
        return open(file, "rb")
    import zstandard

    try:
        with zstandard.open(file) as stream:
            return BytesIO(stream.read(limits.FILE_BYTES))
    except zstandard.ZstdError as error:
        cause = f"Can't be unpacked ({error})"
        raise BadFile(Problem(file, 1, cause, "Restore it from a backup, or remove it")) from None
