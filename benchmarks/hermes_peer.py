"""The other side of the recall benchmark, run as a script in a Python that may have Hermes.

hermes_peer.py hermes|fts5 build DATABASE SESSIONS.jsonl
hermes_peer.py hermes|fts5 ask DATABASE     (one question a line on stdin)
"""

import json
import re
import sqlite3
import sys
import time
from pathlib import Path

LIMIT = 10


class Hermes:
    """Through its own SessionDB, in the quickest way that offers."""

    def __init__(self, database: Path) -> None:
        from hermes_state import SessionDB

        self._db = SessionDB(db_path=database)

    def add(self, session: str, messages: list[dict[str, object]]) -> None:
        self._db.create_session(session, "cli")
        # One transaction a session. Hermes itself appends with one a message, which is slower.
        self._db.replace_messages(session, messages)

    def ask(self, words: list[str]) -> list[int]:
        return [hit["id"] for hit in self._db.search_messages(" OR ".join(words), limit=LIMIT)]

    def close(self) -> None:
        self._db.close()


class Fts5:
    """Words and trigrams, which FTS5 needs both of to find substrings and Chinese."""

    def __init__(self, database: Path) -> None:
        self._db = sqlite3.connect(database)
        self._db.executescript(
            """PRAGMA journal_mode = WAL;
            CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text);
            CREATE VIRTUAL TABLE IF NOT EXISTS trigrams
                USING fts5(text, tokenize = trigram, content = words);"""
        )

    def add(self, session: str, messages: list[dict[str, object]]) -> None:
        with self._db:
            for message in messages:
                text = str(message["content"] or message["tool_calls"])
                row = self._db.execute("INSERT INTO words VALUES (?)", [text]).lastrowid
                self._db.execute("INSERT INTO trigrams (rowid, text) VALUES (?, ?)", (row, text))

    def ask(self, words: list[str]) -> list[int]:
        sql = "SELECT rowid, text FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?"
        match = " OR ".join(f'"{word}"' for word in words)
        return [row for row, _ in self._db.execute(sql, (match, LIMIT))]

    def close(self) -> None:
        self._db.close()


def main(engine: str, action: str, database: str, sessions: str = "") -> None:
    """Prints a build's seconds, or each question's milliseconds and the rows that it found."""
    peer = (Hermes if engine == "hermes" else Fts5)(Path(database))
    if action == "build":
        clock = processor = 0.0
        with open(sessions, encoding="utf-8") as lines:
            for session in map(json.loads, lines):
                start = time.perf_counter(), time.process_time()
                peer.add(session["id"], session["messages"])
                clock += time.perf_counter() - start[0]
                processor += time.process_time() - start[1]
        print(json.dumps([clock, processor]))
    else:
        for question in sys.stdin:
            start = time.perf_counter()
            rows = peer.ask(re.findall(r"\w+", question.lower()))
            print(json.dumps([(time.perf_counter() - start) * 1000, rows]), flush=True)
    peer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
