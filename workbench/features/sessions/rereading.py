"""Correct the copy of a session that an earlier edition of its agent's reader made.

Only what was kept from a line that the transcript still has is replaced. So a session that has
outlived its transcript stays whole, and history that was kept elsewhere or forgotten stays away.
"""

import os
from collections.abc import Iterable

from workbench.clients import CLIENTS
from workbench.clients.record import LINE_IDS
from workbench.clients.transcript_lines import line_reader
from workbench.features.sessions.database import DatabaseWriter, SessionDatabase, writing
from workbench.features.sessions.transcript_files import UNSETTLED, read_again
from workbench.model import Progress
from workbench.model.session import Message


def reread(kept: SessionDatabase, files: list[str], progress: Progress) -> None:
    if _outdated(kept):
        with writing(kept) as writer:
            # Another process may have done the work while this one waited for its turn.
            _reread(writer, _outdated(kept), files, progress)


def _outdated(kept: SessionDatabase) -> dict[str, int]:
    """Each transcript with today's edition of its reader."""
    return {
        file: reader.edition
        for agent in CLIENTS
        if (reader := line_reader(agent)) and reader.edition > 1
        for file in kept.read_before(agent, reader.edition)
    }


def _reread(
    writer: DatabaseWriter, outdated: dict[str, int], files: list[str], progress: Progress
) -> None:
    # Codex moves a transcript to archive it, and compresses old ones.
    moved = {_name(file): file for file in files}
    for done, (source, edition) in enumerate(outdated.items(), 1):
        bookmark, problems = writer.bookmark(source)
        if not bookmark:
            continue
        file = source if os.path.isfile(source) else moved.get(_name(source), source)
        if found := read_again(file, bookmark):
            messages, bookmark = found
            lines = set(bookmark.state.pop(LINE_IDS))
            writer.unseen(messages)
            _correct(writer, bookmark.state["session"], messages, lines)
        writer.drop_bookmarks([source])
        bookmark.state["edition"] = edition
        writer.set_bookmark(file, UNSETTLED, bookmark, problems)
        writer.commit()
        progress(done, len(outdated))


def _name(file: str) -> str:
    return os.path.basename(file).removesuffix(".zst")


def _correct(writer: DatabaseWriter, session: str, read: list[Message], lines: set[str]) -> None:
    before, fresh = writer.messages(session), _by_line(read, lines)
    replaced = lines | {message.id for message in read}
    after = [
        message
        for old in before
        for message in (fresh.pop(old.id, []) if old.id in replaced else [old])
    ]
    if list(map(_outline, after)) != list(map(_outline, before)):
        writer.replace(session, after)


def _outline(message: Message) -> tuple[str, str, bool]:
    return message.id, message.role, message.error


def _by_line(messages: Iterable[Message], lines: set[str]) -> dict[str, list[Message]]:
    """One from a line that no earlier reader looked at goes with the message before it."""
    found: dict[str, list[Message]] = {}
    line = ""
    for message in messages:
        line = message.id if message.id in lines else line
        found.setdefault(line, []).append(message)
    return found
