"""Invented transcripts, in the shapes that the agents write."""

import json
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

_ids = count(1)


def line(kind, content, session="s-1", day="2026-03-02", reply=None, **more):
    """One line of a Claude Code transcript."""
    number = next(_ids)
    message = {"role": kind, "content": content, "id": reply or f"msg-{number}"}
    head = {"type": kind, "uuid": f"line-{number}", "sessionId": session, "cwd": "/srv/shop"}
    return head | {"timestamp": f"{day}T09:00:00.000Z", "message": message} | more


def user(text, **more):
    return line("user", text, **more)


def assistant(text, **more):
    return line("assistant", [{"type": "text", "text": text}], **more)


def call(name, arguments, call="call-1", **more):
    block = {"type": "tool_use", "id": call, "name": name, "input": arguments}
    return line("assistant", [block], **more)


def result(text, call="call-1", error=False, **more):
    block = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": error}
    return line("user", [block], **more)


def item(payload, kind="response_item", time="2026-03-03T10:00:00.000Z"):
    """One line of a Codex rollout."""
    return {"timestamp": time, "type": kind, "payload": payload}


def meta(session, **more):
    return item({"id": session, "cwd": "/srv/billing", **more}, "session_meta")


def said(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def dumps(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def append(file, *rows):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    with open(file, "ab") as stream:
        stream.write(dumps(*rows))
    return str(file)


def hermes(file, *rows, session="h-1", **about):
    """Add messages to a state.db. Each is (role, content) or (role, content, other columns)."""
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as db, db:
        db.executescript(
            """PRAGMA journal_mode = WAL;
            CREATE TABLE IF NOT EXISTS sessions (
                id TEXT PRIMARY KEY, source, parent_session_id, title, cwd);
            CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id,
                role, content, timestamp, tool_call_id, tool_calls, active DEFAULT 1,
                compacted DEFAULT 0);"""
        )
        _insert(db, "sessions", {"id": session, "source": "cli", "cwd": "/srv/notes"} | about)
        for role, content, *more in rows:
            row = {"session_id": session, "role": role, "content": content}
            _insert(db, "messages", row | {"timestamp": 1.78e9 + next(_ids)} | dict(*more))
    return str(file)


def _insert(db, table, row):
    marks = ", ".join("?" * len(row))
    db.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({marks})", list(row.values()))
