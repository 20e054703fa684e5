"""The baseline: SQLite FTS5 over the same notes, asked as a careful program would ask it."""

import json
import re
import sqlite3
from pathlib import Path


def build(learnings: Path, database: Path) -> None:
    """Words and trigrams, which FTS5 needs both of to find substrings and Chinese."""
    database.unlink(missing_ok=True)
    connection = sqlite3.connect(database)
    connection.execute("create virtual table words using fts5(note, tokenize='porter unicode61')")
    connection.execute(
        "create virtual table trigrams using fts5(note, tokenize='trigram', content='words')"
    )
    with connection, learnings.open(encoding="utf-8") as lines:
        notes = ((json.loads(line)["note"],) for line in lines)
        connection.executemany("insert into words values (?)", notes)
        connection.execute("insert into trigrams(rowid, note) select rowid, note from words")
    connection.close()


class Fts5:
    def __init__(self, database: Path, limit: int) -> None:
        self._connection, self._limit = sqlite3.connect(database), limit

    def any_word(self, text: str) -> list[object]:
        return self._ranked("words", " OR ".join(map(_quoted, re.findall(r"\w+", text))))

    def prefix(self, text: str) -> list[object]:
        return self._ranked("words", _quoted(text) + "*")

    def phrase(self, text: str) -> list[object]:
        return self._ranked("words", _quoted(text))

    def substring(self, text: str) -> list[object]:
        if len(text) >= 3:
            return self._ranked("trigrams", _quoted(text))
        # Too short for a trigram: an unranked scan that stops at the limit.
        sql = "select note from words where note like ? limit ?"
        return self._connection.execute(sql, (f"%{text}%", self._limit)).fetchall()

    def _ranked(self, table: str, match: str) -> list[object]:
        sql = f"select note from {table} where {table} match ? order by rank limit ?"
        return self._connection.execute(sql, (match, self._limit)).fetchall()


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
