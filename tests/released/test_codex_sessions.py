"""Codex's sessions as the first release kept them are corrected from their transcripts.

That release wrote the copy in `v1_codex/` from the real transcripts there, which have since moved.
Never edit either.
"""

import sqlite3
from contextlib import closing

import pytest
import zstandard

from tests.released.conftest import thaw

APP = "01a2bf83-2659-7512-a463-4d17f595f9ba"
REWOUND = "01a2bf97-8f18-7432-98fd-c2a1954146e6"


@pytest.fixture
def transcripts(repo, tmp_path):
    thaw("v1_codex", repo, tmp_path)
    return tmp_path / "home/codex/sessions"


@pytest.fixture
def copy(cli, home):
    def copy():
        cli.json("sessions", "list")
        with closing(sqlite3.connect(home / "workbench/data/sessions/kept.db")) as db:
            return db.execute("SELECT place, id, role, error, text FROM messages").fetchall()

    return copy


def found(cli, *query):
    return [hit["text"] for hit in cli.json("sessions", "search", *query)]


@pytest.mark.parametrize("is_packed", [False, True])
def test_the_copy_becomes_what_a_first_reading_gives(cli, home, transcripts, copy, is_packed):
    for file in list(transcripts.iterdir()) if is_packed else ():
        file.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(file.read_bytes()))
        file.unlink()
    corrected = copy()
    assert "pythonx app.py" in found(cli, "pythonx")
    assert found(cli, "codex_internal_context") == []
    assert len({hit["session"] for hit in cli.json("sessions", "search", "gangway")}) == 1
    assert copy() == corrected
    (home / "workbench/data/sessions/kept.db").unlink()
    assert copy() == corrected


@pytest.mark.parametrize("left", [None, 0, 5])
def test_a_session_whose_transcript_is_gone_or_cut_stays_as_it_was(cli, transcripts, left):
    [file] = transcripts.glob(f"*{APP}*")
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:left]))
    if left is None:
        file.unlink()
    assert [text for text in found(cli, "pythonx") if "chunk_id" in text]
    assert {s["session"]: s["messages"] for s in cli.json("sessions", "list")}[APP] == 8


def test_a_session_in_two_files_loses_nothing_with_one_of_them(cli, transcripts):
    next(transcripts.glob(f"*{REWOUND}.jsonl")).unlink()
    assert found(cli, "Ahoy") and found(cli, "Again")


def test_what_was_said_since_is_added_once(cli, transcripts):
    [file] = transcripts.glob(f"*{APP}*")
    [thanks] = [line for line in file.read_text().splitlines() if '"text":"Thank you"}],' in line]
    file.write_text(f"{file.read_text()}{thanks.replace('Thank you', 'Farewell')}\n")
    assert (found(cli, "Farewell"), found(cli, "Thank")) == (["Farewell"], ["Thank you"])


def test_a_forgotten_session_does_not_come_back(cli, home, transcripts):
    with closing(sqlite3.connect(home / "workbench/data/sessions/kept.db")) as db, db:
        db.execute("INSERT INTO forgotten VALUES (?)", [APP])
        db.execute("DELETE FROM messages WHERE place >> 42 = 1")
        db.execute("DELETE FROM sessions WHERE id = ?", [APP])
    assert found(cli, "pythonx") == []
