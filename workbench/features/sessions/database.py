"""The database that keeps a copy of each session: its numbering, tables, queries and writes.

One process writes at a time, and a kill loses only its last batch.
"""

import json
import math
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from hashlib import blake2b
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from workbench.clients import find_client
from workbench.clients.transcript_lines import joined, mask_message
from workbench.disk import waits
from workbench.disk.folders import Folders, make_private, write_private
from workbench.disk.locks import held_for_long
from workbench.features.sessions.compacting import compacted, is_cut
from workbench.features.sessions.transcript_files import Bookmark
from workbench.model.errors import Problem, Refusal, check_version
from workbench.model.session import Message, Session
from workbench.text.safety import EDITION, mask_secrets
from workbench.text.strings import one_line

# How far apart two of each are.
STEP, TURN, THREAD, SESSION = 1, 1 << 8, 1 << 30, 1 << 42

VERSION = 1
SCHEMA = f"""
BEGIN;
-- Changes when a session is forgotten or read again, which voids every index made before.
CREATE TABLE epoch (value TEXT);
INSERT INTO epoch VALUES (hex(randomblob(8)));
CREATE TABLE sources (path BLOB PRIMARY KEY, signature INTEGER, bookmark TEXT, problems TEXT);
CREATE TABLE sessions (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, agent TEXT,
    project TEXT DEFAULT '', title TEXT DEFAULT '', branch TEXT DEFAULT '', opening TEXT DEFAULT '',
    started TEXT DEFAULT '', ended TEXT DEFAULT '', messages INTEGER DEFAULT 0);
-- serial counts writes, and a reply that has grown gets a new one. A long text is a zlib BLOB.
CREATE TABLE messages (
    place INTEGER PRIMARY KEY, serial INTEGER UNIQUE, id TEXT, role TEXT, time TEXT, kind TEXT,
    tool TEXT, target TEXT, call TEXT, error INTEGER, reply TEXT, skill TEXT, thread TEXT,
    grown INTEGER, text);
CREATE TABLE skills (name TEXT, session INTEGER, time TEXT, PRIMARY KEY (name, session));
-- Hashes of every message met, so that none is kept twice or comes back once forgotten.
CREATE TABLE seen (hash INTEGER PRIMARY KEY);
CREATE TABLE forgotten (id TEXT PRIMARY KEY);
PRAGMA user_version = {VERSION};
COMMIT;
"""
# The run of writes that were masked by an edition of the rules. Release 0.1.0 knows nothing of this
# table, and what it writes falls outside the run.
_MASKED = "CREATE TABLE IF NOT EXISTS masked (edition INTEGER, after INTEGER, up_to INTEGER)"
_NEW_EPOCH = "UPDATE epoch SET value = hex(randomblob(8))"
_MESSAGES = f"""SELECT place, serial, grown, agent, s.id, m.id, role, text, time, kind, tool,
    target, call, error, reply, skill, thread FROM messages m
    JOIN sessions s ON number = place / {SESSION}"""
_SESSIONS = """SELECT number, id, agent, project, coalesce(nullif(title, ''), opening), branch,
    started, ended, messages FROM sessions WHERE messages > 0"""
AMONG = "IN (SELECT value FROM json_each(?))"
_PACKED_FROM = 600
_TITLE = 100
_PROBLEMS_KEPT = 20
_CACHE_KB = 64_000
_PATIENCE = 30.0
_WHAT = "the kept sessions"


def session_of(place: int) -> int:
    return place // SESSION


def session_span(session: int) -> tuple[int, int]:
    """The first and last place that a session's messages can have."""
    return session * SESSION, (session + 1) * SESSION - 1


def turn_of(place: int) -> int:
    return place - place % TURN


def thread_of(place: int) -> int:
    return place - place % THREAD


def stride(place: int) -> int:
    """How far away its neighbours are. A turn's are turns, however many tools ran between."""
    return STEP if place % TURN else TURN


class Write(NamedTuple):
    """As much of a message as an index needs."""

    serial: int
    place: int
    grown: int
    role: str
    time: str
    text: str


class Stored(NamedTuple):
    """A message as the file has it."""

    place: int
    serial: int
    grown: int
    agent: str
    message: Message
    # Whether it was kept by today's rules.
    is_current: bool

    def masked(self) -> Message:
        if self.is_current:
            return self.message
        return mask_message(self.message, is_cut(self.message))

    def shown(self) -> Message:
        """Also under its author's role, which release 0.1.0 could mistake."""
        message = self.masked()
        client = None if self.is_current else find_client(self.agent)
        if client and client.transcripts and client.transcripts.as_typed:
            parts = client.transcripts.as_typed(message)
            return next((part for part in parts if part.role != message.role), message)
        return message


def _masked_run(db: sqlite3.Connection) -> tuple[int, int]:
    """The serial before its first write, and that of its last."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'masked'").fetchone():
        return 0, 0
    sql = "SELECT after, up_to FROM masked WHERE edition >= ?"
    return db.execute(sql, [EDITION]).fetchone() or (0, 0)


def _select(db: sqlite3.Connection, where: str, *values: object) -> list[Stored]:
    (after, up_to), found = _masked_run(db), []
    for place, serial, grown, agent, *columns in db.execute(f"{_MESSAGES} WHERE {where}", values):
        columns[3], columns[9] = unpacked(columns[3]), bool(columns[9])
        found.append(
            Stored(place, serial, grown, agent, Message(*columns), after < serial <= up_to)
        )
    return found


def _exposed(db: sqlite3.Connection) -> Iterator[Stored]:
    """The messages in which today's rules find more to mask."""
    after, up_to = _masked_run(db)
    where = "serial > ? AND serial <= ? ORDER BY serial LIMIT 500"
    for serial, last in ((0, after), (up_to, math.inf)):
        while batch := _select(db, where, serial, last):
            yield from (stored for stored in batch if stored.masked() != stored.message)
            serial = batch[-1].serial


def _exposed_titles(db: sqlite3.Connection) -> list[tuple[str, str, int]]:
    """The title and the opening as they should be, and the session's number."""
    rows = db.execute("SELECT title, opening, number FROM sessions").fetchall()
    masked = ((_masked_title(title), _masked_title(opening), at) for title, opening, at in rows)
    return [new for new, old in zip(masked, rows, strict=True) if new != old]


def packed(text: str) -> str | bytes:
    return zlib.compress(text.encode(), 1) if len(text) >= _PACKED_FROM else text


def unpacked(text: str | bytes) -> str:
    return text if isinstance(text, str) else zlib.decompress(text).decode()


def _await_turn(db: sqlite3.Connection) -> None:
    """SQLite waits in silence, so a first short wait tells whether there will be a long one."""
    try:
        db.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        waits.tell(f"Waiting for another program to finish with {_WHAT}.")
    db.execute(f"PRAGMA busy_timeout = {_PATIENCE * 1000:.0f}")


class SessionDatabase:
    """Each read opens the file afresh, so any thread may ask and nothing stays locked."""

    def __init__(self, folders: Folders) -> None:
        self.file = os.path.join(folders.data, "sessions", "kept.db")

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.file, timeout=waits.NOTICED_SECONDS)) as db:
                _await_turn(db)
                yield db
        except (sqlite3.OperationalError, PermissionError) as error:
            remedy = "Check its permissions and the free space, then try again"
            raise Refusal(
                f"The kept sessions, {self.file}, can't be used ({error})", remedy
            ) from None
        except (sqlite3.DatabaseError, zlib.error) as error:
            remedy = "Restore it from a backup, or move it away to start again from the transcripts"
            raise Refusal(
                f"The kept sessions, {self.file}, are damaged ({error})", remedy
            ) from None

    def is_made(self, db: sqlite3.Connection) -> bool:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        check_version(version, VERSION, self.file)
        return bool(version)

    def version(self) -> tuple[str, int]:
        """The epoch, and the serial of the latest write."""
        rows = self._ask("SELECT value, (SELECT max(serial) FROM messages) FROM epoch")
        return (rows[0][0], rows[0][1] or 0) if rows else ("", 0)

    def titles(self) -> list[str]:
        return [title for (title,) in self._ask("SELECT title FROM sessions")]

    def signatures(self) -> dict[str, int]:
        rows = self._ask("SELECT path, signature FROM sources")
        return {os.fsdecode(path): signature for path, signature in rows}

    def read_before(self, agent: str, edition: int) -> list[str]:
        """The agent's transcripts that were read by an earlier edition of its reader."""
        sql = """SELECT path FROM sources WHERE instr(bookmark, ?)
            AND coalesce(json_extract(bookmark, '$[2].edition'), 1) < ?"""
        return [os.fsdecode(path) for (path,) in self._ask(sql, f'"agent": "{agent}"', edition)]

    def problems(self) -> list[Problem]:
        rows = self._ask("SELECT problems FROM sources WHERE problems != '[]' ORDER BY path")
        return [Problem(*each) for (saved,) in rows for each in json.loads(saved)]

    def sessions(self, numbers: Iterable[int] | None = None) -> dict[int, Session]:
        """By their numbers, the most recent first."""
        among = [] if numbers is None else [json.dumps(list(numbers))]
        where = f"AND number {AMONG}" if among else ""
        rows = self._ask(f"{_SESSIONS} {where} ORDER BY ended DESC, number DESC", *among)
        return dict(map(_session, rows))

    def sessions_starting(self, start: str) -> dict[int, Session]:
        """Those whose id starts so."""
        rows = self._ask(f"{_SESSIONS} AND id >= ? AND id < ?", start, start + "\U0010ffff")
        return dict(map(_session, rows))

    def is_forgotten(self, session: str) -> bool:
        return bool(self._ask("SELECT 1 FROM forgotten WHERE id = ?", session))

    def places(self, session: int) -> list[int]:
        sql = "SELECT place FROM messages WHERE place BETWEEN ? AND ? ORDER BY place"
        return [place for (place,) in self._ask(sql, *session_span(session))]

    def place_of(self, session: int, message: str) -> int | None:
        """By the message's id, or else that of its reply or its call."""
        sql = """SELECT place FROM messages WHERE place BETWEEN ?1 AND ?2
            AND ?3 IN (id, reply, call) ORDER BY id != ?3, place LIMIT 1"""
        rows = self._ask(sql, *session_span(session), message)
        return rows[0][0] if rows and message else None

    def messages(self, places: Iterable[int]) -> dict[int, Message]:
        found = self._stored(f"place {AMONG}", json.dumps(list(places)))
        return {stored.place: stored.shown() for stored in found}

    def talk(self, session: int) -> list[Message]:
        """A session without its bulk: no subagents, no calls' texts, and of results only errors."""
        where = (
            "place BETWEEN ? AND ? AND thread = '' AND (kind != 'result' OR error) ORDER BY place"
        )
        messages = map(Stored.masked, self._stored(where, *session_span(session)))
        return [m._replace(text="") if m.kind == "call" and m.call else m for m in messages]

    def written_after(self, serial: int, limit: int) -> list[Write]:
        found = self._stored("serial > ? ORDER BY serial LIMIT ?", serial, limit)
        shown = zip(found, map(Stored.shown, found), strict=True)
        return [Write(s.serial, s.place, s.grown, m.role, m.time, m.text) for s, m in shown]

    def skill_uses(self) -> dict[str, str]:
        return dict(self._ask("SELECT name, max(time) FROM skills WHERE time != '' GROUP BY name"))

    def period(self) -> tuple[str, str]:
        """The times of the first and the last message, or empty strings."""
        rows = self._ask("SELECT min(started), max(ended) FROM sessions WHERE started != ''")
        return (rows[0][0] or "", rows[0][1] or "") if rows else ("", "")

    def exposed(self) -> Iterator[Stored]:
        """The messages whose secrets are still in the file."""
        with self._reading() as db:
            yield from _exposed(db) if db else ()

    def exposed_titles(self) -> int:
        with self._reading() as db:
            return len(_exposed_titles(db)) if db else 0

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection | None]:
        if not os.path.exists(self.file):
            yield None
            return
        with self.connect() as db:
            yield db if self.is_made(db) else None

    def _stored(self, where: str, *values: object) -> list[Stored]:
        with self._reading() as db:
            return _select(db, where, *values) if db else []

    def _ask(self, sql: str, *values: object) -> list[Any]:
        with self._reading() as db:
            return db.execute(sql, values).fetchall() if db else []


def _session(row: Any) -> tuple[int, Session]:
    number, name, agent, project, title, *rest = row
    return number, Session(name, agent, project, _masked_title(title), *rest)


@contextmanager
def writing(kept: SessionDatabase) -> Iterator["DatabaseWriter"]:
    """Wait for other writers. What is not committed inside the block is dropped."""
    try:
        make_private(os.path.dirname(kept.file))
        with held_for_long(kept.file + ".lock", _WHAT):
            if not os.path.exists(kept.file):
                write_private(kept.file, b"")
            with kept.connect() as db:
                # The default journal is deleted at each commit. A log would hold forgotten text.
                db.execute("PRAGMA secure_delete = ON")
                db.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
                if not kept.is_made(db):
                    db.executescript(SCHEMA)
                db.execute(_MASKED)
                yield DatabaseWriter(db)
    except OSError as error:
        cause = f"Sessions can't be kept: {error.filename or kept.file}: {error.strerror}"
        raise Refusal(cause, "Check its permissions and the free space") from None


class DatabaseWriter:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._serial: int = db.execute("SELECT max(serial) FROM messages").fetchone()[0] or 0
        self._forgotten = {name for (name,) in db.execute("SELECT id FROM forgotten")}
        after, up_to = _masked_run(db)
        self._masked_after = after if up_to == self._serial else self._serial

    def commit(self) -> None:
        self._db.execute("DELETE FROM masked")
        run = EDITION, self._masked_after, self._serial
        self._db.execute("INSERT INTO masked VALUES (?, ?, ?)", run)
        self._db.commit()

    def bookmark(self, file: str) -> tuple[Bookmark | None, list[Problem]]:
        """How far `file` has been read, and what was wrong with it up to there."""
        sql = "SELECT bookmark, problems FROM sources WHERE path = ?"
        bookmark, problems = self._db.execute(sql, [os.fsencode(file)]).fetchone() or ("null", "[]")
        saved = json.loads(bookmark)
        return saved and Bookmark(*saved), [Problem(*each) for each in json.loads(problems)]

    def set_bookmark(
        self, file: str, signature: int, bookmark: Bookmark | None, problems: list[Problem]
    ) -> None:
        row = (
            os.fsencode(file),
            signature,
            json.dumps(bookmark),
            json.dumps(problems[:_PROBLEMS_KEPT]),
        )
        self._db.execute("REPLACE INTO sources VALUES (?, ?, ?, ?)", row)

    def drop_bookmarks(self, files: Iterable[str]) -> None:
        """For transcripts that are gone. Their messages stay."""
        self._db.executemany(
            "DELETE FROM sources WHERE path = ?", ([os.fsencode(f)] for f in files)
        )

    def describe(self, sessions: Iterable[Session]) -> None:
        """The first project that is told of stays, and the latest title and branch."""
        sql = """UPDATE sessions SET project = coalesce(nullif(project, ''), ?),
            title = coalesce(nullif(?, ''), title), branch = coalesce(nullif(?, ''), branch)
            WHERE number = ?"""
        for session in sessions:
            if session.id not in self._forgotten:
                number = self._number(session.id, session.agent)
                self._db.execute(
                    sql, (session.project, _title(session.title), session.branch, number)
                )

    def add(self, agent: str, pieces: list[Message]) -> None:
        messages = map(compacted, joined(self.unseen(pieces)))
        for (session, thread), run in groupby(messages, attrgetter("session", "thread")):
            if session not in self._forgotten:
                self._append(self._number(session, agent), thread, list(run))

    def messages(self, session: str) -> list[Message]:
        where = f"""s.id = ? AND place BETWEEN number * {SESSION} AND (number + 1) * {SESSION} - 1
            ORDER BY place"""
        return [stored.masked() for stored in _select(self._db, where, session)]

    def replace(self, session: str, messages: list[Message]) -> None:
        """Give a session that is kept already these messages instead, in new places."""
        db, number = self._db, self._number(session, "")
        db.execute("DELETE FROM messages WHERE place BETWEEN ? AND ?", session_span(number))
        db.execute("UPDATE sessions SET messages = 0, opening = '' WHERE number = ?", [number])
        for thread, run in groupby(map(compacted, messages), attrgetter("thread")):
            self._append(number, thread, list(run))
        db.execute(_NEW_EPOCH)

    def forget(self, sessions: dict[int, Session]) -> None:
        db = self._db
        for number, session in sessions.items():
            db.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", [session.id])
            db.execute("DELETE FROM messages WHERE place BETWEEN ? AND ?", session_span(number))
            db.execute("DELETE FROM skills WHERE session = ?", [number])
            db.execute("DELETE FROM sessions WHERE number = ?", [number])
        self._serial = db.execute("SELECT max(serial) FROM messages").fetchone()[0] or 0
        self._masked_after = min(self._masked_after, self._serial)
        self._leave_no_trace()

    def erase_secrets(self) -> None:
        db = self._db
        for stored in _exposed(db):
            message, sql = (
                stored.masked(),
                "UPDATE messages SET text = ?, target = ? WHERE place = ?",
            )
            db.execute(sql, (packed(message.text), message.target, stored.place))
        sql = "UPDATE sessions SET title = ?, opening = ? WHERE number = ?"
        db.executemany(sql, _exposed_titles(db))
        # A reader may hold a title back until it knows the session.
        for path, saved in db.execute("SELECT path, bookmark FROM sources").fetchall():
            if (bookmark := json.loads(saved)) and (title := bookmark[2].get("early_title")):
                bookmark[2]["early_title"] = _masked_title(title)
                sql = "UPDATE sources SET bookmark = ? WHERE path = ?"
                db.execute(sql, (json.dumps(bookmark), path))
        self._leave_no_trace()

    def _leave_no_trace(self) -> None:
        self._db.execute(_NEW_EPOCH)
        self.commit()
        self._db.execute("VACUUM")  # Rows that once moved between pages may have left copies.

    def _number(self, session: str, agent: str) -> int:
        sql = "SELECT number FROM sessions WHERE id = ?"
        if found := self._db.execute(sql, [session]).fetchone():
            return int(found[0])
        sql = "INSERT INTO sessions (id, agent) VALUES (?, ?)"
        return self._db.execute(sql, (session, agent)).lastrowid or 0

    def unseen(self, pieces: list[Message]) -> Iterable[Message]:
        """Those that are met for the first time. From now on all count as seen."""
        fresh: dict[int, Message] = {}
        for piece in pieces:
            digest = blake2b(f"{piece.origin}\0{piece.text}".encode(), digest_size=8).digest()
            fresh.setdefault(int.from_bytes(digest, signed=True), piece)
        hashes = [json.dumps(sorted(fresh))]
        for (known,) in self._db.execute(f"SELECT hash FROM seen WHERE hash {AMONG}", hashes):
            del fresh[known]
        self._db.execute("INSERT OR IGNORE INTO seen SELECT value FROM json_each(?)", hashes)
        return fresh.values()

    def _append(self, session: int, thread: str, messages: list[Message]) -> None:
        self._note_skills(session, messages)
        place = self._last_place(session, thread)
        first_turn = next((m for m in messages if m.role != "tool"), None)
        if first_turn and self._extend_reply(turn_of(place), first_turn):
            messages.remove(first_turn)
        rows, added = [], [m for m in messages if m.text or m.call]
        for m in added:
            self._serial += 1
            place = place + STEP if m.role == "tool" else turn_of(place) + TURN
            details = m.kind, m.tool, m.target, m.call, m.error, m.reply, m.skill, thread
            rows.append((place, self._serial, m.id, m.role, m.time, *details, packed(m.text)))
        self._db.executemany(f"INSERT INTO messages VALUES (?{', ?' * 12}, 0, ?)", rows)
        self._count(session, added)

    def _note_skills(self, session: int, messages: list[Message]) -> None:
        sql = """INSERT INTO skills VALUES (?, ?, ?)
            ON CONFLICT (name, session) DO UPDATE SET time = max(time, excluded.time)"""
        self._db.executemany(sql, ((m.skill, session, m.time) for m in messages if m.skill))

    def _count(self, session: int, added: list[Message]) -> None:
        times = [m.time for m in added if m.time]
        opening = _title(next((m.text for m in added if _can_open(m)), ""))
        sql = """UPDATE sessions SET messages = messages + ?1, ended = max(ended, ?3),
            started = CASE WHEN started = '' OR ?2 BETWEEN '0' AND started THEN ?2 ELSE started END,
            opening = coalesce(nullif(opening, ''), ?4) WHERE number = ?5"""
        period = min(times, default=""), max(times, default="")
        self._db.execute(sql, (len(added), *period, opening, session))

    def _last_place(self, session: int, thread: str) -> int:
        """That of the thread's last message, or else the thread's start."""
        first, last = session_span(session)
        sql = """SELECT place FROM messages WHERE place BETWEEN ? AND ?
            AND thread = coalesce(?, thread) ORDER BY place DESC LIMIT 1"""
        end = last if thread else first + THREAD - 1
        if found := self._db.execute(sql, (first, end, thread)).fetchone():
            return int(found[0])
        if not thread:
            return first
        (latest,) = self._db.execute(sql, (first, last, None)).fetchone() or [first]
        start = thread_of(latest) + THREAD
        # With thousands of subagents, the last ones share a thread's number.
        return start if start <= last else int(latest)

    def _extend_reply(self, turn: int, rest: Message) -> bool:
        """Whether `rest` goes on with the reply that is at `turn`, and was added to it."""
        sql = "SELECT text FROM messages WHERE place = ? AND role = 'assistant' AND reply = ?"
        found = rest.reply and self._db.execute(sql, (turn, rest.reply)).fetchone()
        if found:
            self._serial += 1
            sql = "UPDATE messages SET serial = ?, text = ?, grown = 1 WHERE place = ?"
            text = mask_secrets(f"{unpacked(found[0])}\n\n{rest.text}")
            self._db.execute(sql, (self._serial, packed(text), turn))
        return bool(found)


def _can_open(message: Message) -> bool:
    """Whether it can stand for a session that has no title. After a bare /init, a reply does."""
    is_said = message.role != "tool" or (message.tool == "SlashCommand" and not message.call)
    return is_said and message.thread in ("", message.session)


def _title(text: str) -> str:
    return one_line(_masked_title(text)[: 10 * _TITLE], _TITLE)


def _masked_title(text: str) -> str:
    return mask_secrets(text, loosely=True)
