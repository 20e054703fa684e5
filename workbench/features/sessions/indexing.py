"""Follow the transcripts in two steps: copy what is new into the database, then index the copy.

`Refresher`, at the end, runs both.
"""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from time import monotonic
from typing import NamedTuple

from tantivy import IndexWriter, Query, Searcher

from workbench.disk import waits
from workbench.disk.folders import Folders, user_folders
from workbench.disk.locks import Held
from workbench.features.sessions.database import (
    DatabaseWriter,
    SessionDatabase,
    Write,
    session_of,
    writing,
)
from workbench.features.sessions.query import (
    KEYS,
    PLACE,
    SCHEMA,
    SERIAL,
    SESSION,
    TIME,
    UNDATED,
    WEIGHT,
    among,
    milliseconds,
)
from workbench.features.sessions.rereading import reread
from workbench.features.sessions.transcript_files import UNSETTLED, is_database, read_on
from workbench.model import Progress
from workbench.model.errors import BadFile
from workbench.model.session import Session
from workbench.search import fulltext
from workbench.search.changes import signature, size_of
from workbench.search.index_folder import Damaged, IndexFolder, in_memory, tantivy_failures
from workbench.search.staleness import code_edition

_MESSAGES_A_COMMIT = 4000
_BATCH = 2000
_SECONDS_A_STAGE = 10.0
_FULL_LENGTH, _BY_LENGTH, _IF_ASKING, _IF_TOOL = 300, 0.2, 0.85, 0.7
# The folders of the code that makes the documents.
FILLING_CODE = "model", "text", "search", "clients", "features/sessions"


class Backlog(NamedTuple):
    # With the signature that each has now.
    changed: dict[str, int]
    gone: list[str]

    def __bool__(self) -> bool:
        return bool(self.changed or self.gone)


def copy_backlog(writer: DatabaseWriter, backlog: Backlog, on_commit: Progress) -> None:
    """`on_commit` is told how many bytes of the changed files are done, and how many there are."""
    writer.drop_bookmarks(backlog.gone)
    sizes = {file: size_of(file) for file in backlog.changed}
    done, total, waiting = 0, sum(sizes.values()), 0
    for file in sorted(backlog.changed, key=_originals_first):
        for count, offset in _copy_file(writer, file, backlog.changed[file]):
            waiting += count
            if waiting >= _MESSAGES_A_COMMIT:
                writer.commit()
                waiting = 0
                on_commit(done + min(offset, sizes[file]), total)
        done += sizes[file]
    writer.commit()
    on_commit(total, total)


def _copy_file(writer: DatabaseWriter, file: str, signature: int) -> Iterator[tuple[int, int]]:
    """After each batch, how many messages it had and how far the file is read."""
    bookmark, problems = writer.bookmark(file)
    batches = read_on(file, bookmark)
    try:
        for reading, bookmark in batches:
            problems = [p for p in problems if p.line <= reading.first_line] + reading.problems
            writer.describe(reading.sessions)
            writer.add(reading.state.get("agent", ""), reading.messages)
            writer.set_bookmark(file, UNSETTLED, bookmark, problems)
            yield len(reading.messages), reading.offset
    except BadFile as bad:
        problems, signature = [bad.problem], UNSETTLED
    writer.set_bookmark(file, signature, bookmark, problems)


def _originals_first(file: str) -> tuple[float, str]:
    """History that a resume or a fork repeats stays with the first file that it is met in."""
    name = os.path.basename(file)
    if name.startswith("rollout-"):
        return 0, name  # Codex names a file by when it began.
    if name.startswith("agent-"):
        return math.inf, name  # A subagent may work elsewhere than its session's project.
    try:
        return os.path.getmtime(file), name
    except OSError:
        return 0, name


def indexed_up_to(searcher: Searcher | None, kept: SessionDatabase) -> int | None:
    """The serial of the last write that the index has. None if it has to be made again."""
    if searcher is None:
        return None
    epoch, latest = kept.version()
    with tantivy_failures():
        found = searcher.search(Query.all_query(), 1, count=False, order_by_field=SERIAL).hits
        if not found:
            return 0
        serial = int(found[0][0])
        return serial if serial <= latest and searcher.doc_freq(KEYS, _edition(epoch)) else None


class Indexer:
    def __init__(self, kept: SessionDatabase, writer: IndexWriter, serial: int) -> None:
        self._kept, self._writer, self._serial = kept, writer, serial
        self._edition = _edition(kept.version()[0])
        self._committed, self._due = serial, monotonic() + _SECONDS_A_STAGE

    def catch_up(self, progress: Progress | None = None) -> None:
        start, latest = self._serial, self._kept.version()[1]
        while rows := self._kept.written_after(self._serial, _BATCH):
            with tantivy_failures():
                for row in rows:
                    self._add(row)
            self._serial = rows[-1].serial
            if monotonic() > self._due:
                self.commit()
            if progress:
                progress(self._serial - start, latest - start)

    def commit(self) -> None:
        """Lets others search what there is, and a build that is killed go on from here."""
        if self._serial != self._committed:
            with tantivy_failures():
                self._writer.commit()
        self._committed, self._due = self._serial, monotonic() + _SECONDS_A_STAGE

    def _add(self, write: Write) -> None:
        serial, place, grown, role, time, text = write
        if grown:
            self._writer.delete_documents_by_query(among(PLACE, [place]))
        document = fulltext.document([(text, 1)], [text] if text else [])
        document.add_unsigned(PLACE, place)
        document.add_unsigned(SERIAL, serial)
        document.add_unsigned(SESSION, session_of(place))
        document.add_unsigned(TIME, milliseconds(datetime.fromisoformat(time)) if time else UNDATED)
        document.add_float(WEIGHT, _weight(role, text))
        document.add_text(KEYS, f"{role} {self._edition}")
        self._writer.add_document(document)


def _weight(role: str, text: str) -> float:
    """What is looked for is seldom a word or two, a question, or a tool's output."""
    weight: float = min(len(text) / _FULL_LENGTH, 1.0) ** _BY_LENGTH
    if role == "tool":
        return weight * _IF_TOOL
    return weight * _IF_ASKING if text.endswith(("?", "？")) else weight


def _edition(epoch: str) -> str:
    """Differs once a session is forgotten, or the code that makes the documents has changed."""
    return f"{epoch}-{code_edition(user_folders().cache, *FILLING_CODE)}"


@contextmanager
def _unless_held() -> Iterator[None]:
    try:
        yield
    except Held:
        waits.tell("A stopped program holds the kept sessions, so the latest may be missing.")


class Refresher:
    def __init__(self, folders: Folders, kept: SessionDatabase) -> None:
        self._kept = kept
        # One folder for every version, so that forgetting leaves no older index behind.
        self._folder = IndexFolder(os.path.join(folders.cache, "sessions"), SCHEMA)
        self._refreshing = threading.RLock()

    def searcher(self) -> Searcher:
        """Whatever the cache holds, which may be nothing."""
        with suppress(Damaged):
            if searcher := self._folder.searcher():
                return searcher
        return in_memory(SCHEMA).searcher()

    def copy(self, files: list[str], progress: Progress) -> None:
        with self._refreshing, _unless_held():
            reread(self._kept, files, progress)
            if self._backlog(files):
                with writing(self._kept) as writer:
                    # Another process may have done the work while this one waited for its turn.
                    copy_backlog(writer, self._backlog(files), progress)

    def copy_and_index(self, files: list[str], progress: Progress, afresh: bool) -> None:
        with self._refreshing, _unless_held():
            reread(self._kept, files, progress)
            if not (self._backlog(files) or self._index_is_behind(afresh)):
                return
            with writing(self._kept) as writer:
                self._folder.update(partial(self._update, writer, files, progress), afresh)

    def forget(self, sessions: dict[int, Session]) -> None:
        """Tantivy keeps a deleted document's words in its files, so the whole index goes."""
        with self._refreshing, writing(self._kept) as writer:
            self._folder.erase()
            writer.forget(sessions)

    def erase_secrets(self) -> None:
        with self._refreshing, writing(self._kept) as writer:
            self._folder.erase()
            writer.erase_secrets()

    def _backlog(self, files: list[str]) -> Backlog:
        known, changed = self._kept.signatures(), {}
        for file in files:
            now = signature(file, f"{file}-wal" if is_database(file) else None)
            if now.fresh or now.value != known.get(file):
                changed[file] = UNSETTLED if now.fresh else now.value
        return Backlog(changed, list(known.keys() - set(files)))

    def _index_is_behind(self, afresh: bool) -> bool:
        epoch, latest = self._kept.version()
        if not epoch:
            return False
        try:
            return afresh or indexed_up_to(self._folder.searcher(), self._kept) != latest
        except Damaged:
            return True

    def _update(
        self, writer: DatabaseWriter, files: list[str], progress: Progress, afresh: bool
    ) -> None:
        serial = None if afresh else indexed_up_to(self._folder.searcher(), self._kept)
        if serial is None:
            self._folder.wipe()
        with self._folder.writer() as index_writer:
            indexer = Indexer(self._kept, index_writer, serial or 0)

            # In turns, so that Tantivy's thread works while the next transcripts are read.
            def on_commit(done: int, total: int) -> None:
                indexer.catch_up()
                progress(done, total)

            indexer.catch_up(progress)
            copy_backlog(writer, self._backlog(files), on_commit)
            indexer.commit()
