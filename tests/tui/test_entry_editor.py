"""Editing an entry that someone else changes too."""

import pytest

from tests.support import write
from tests.tui.driver import driving

LESSONS = "tasks/lessons.md"
BEFORE = "# Lessons\n\n## Mixing\n\nWeigh the flour first.\nThen the water.\nSalt goes in last.\n"


@pytest.fixture
def lessons(repo):
    write(repo, {LESSONS: BEFORE})
    return repo / LESSONS


async def test_a_change_to_another_line_is_kept(ws, lessons):
    async with driving(ws) as app:
        await app.press("e", "!")
        lessons.write_text(theirs := BEFORE.replace("water", "milk"))
        await app.until(lambda: "milk" in app.row.text)
        await app.press("ctrl+s")
        await app.sees("change to it is kept")
        await app.press("ctrl+s")
    assert lessons.read_text() == theirs.replace("last.", "last.!")


async def test_a_draft_finds_its_entry_under_a_new_ref_and_keeps_the_change(ws, lessons):
    async with driving(ws) as app:
        await app.press("e", "!", "escape")
    lessons.write_text(theirs := BEFORE.replace("flour", "rye"))
    async with driving(ws) as app:
        await app.press("e", "ctrl+s")
        assert [notes for key, notes in app.ui.memory.items() if notes and "draft" in key] == []
    assert lessons.read_text() == theirs.replace("last.", "last.!")


async def test_a_change_to_the_same_line_is_replaced_only_once_that_was_shown(ws, lessons):
    async with driving(ws) as app:
        await app.press("e", "!", "escape")
    lessons.write_text(theirs := BEFORE.replace("Salt", "Yeast"))
    async with driving(ws) as app:
        await app.press("e", "ctrl+s")
        assert "replaces their words" in app.text
        assert lessons.read_text() == theirs
        await app.press("ctrl+s")
    assert lessons.read_text() == BEFORE.replace("last.", "last.!")
