"""Between a key and the disk: rows that go at once, writes that fail, and batches."""

import threading
from contextlib import contextmanager

import pytest

from tests.support import tree
from tests.tui.driver import driving
from workbench.actions import archive
from workbench.model.errors import Refusal


def refs(app):
    return [row.ref for row in app.ui.home.pane.rows]


@contextmanager
def slow_disk(app):
    free = threading.Event()
    app.ui.work.start(app.ui.work.write(free.wait))
    try:
        yield
    finally:
        free.set()


@pytest.fixture
def stuck_planning(monkeypatch):
    """Planning to archive or reject stops after two entries, until the event is set."""
    free, plan_archive, planned = threading.Event(), archive.plan_archive, []

    def slowly(*args):
        plan_archive(*args)
        planned.append(args)
        if len(planned) == 2:
            free.wait(20)

    monkeypatch.setattr(archive, "plan_archive", slowly)
    monkeypatch.setattr("workbench.tui.batch._QUIET_SECONDS", 0)
    yield free
    free.set()


async def test_archived_rows_are_gone_before_anything_is_written(bakery, repo):
    before = tree(repo)
    async with driving(bakery) as app:
        await app.press("3", "j")
        with slow_disk(app):
            app.send("a", "a")
            await app.until(lambda: "2 of 3" in app.text)
            await app.ui.reload()
            assert refs(app) == ["learn-6", "learn-2", "learn-1"]
            assert "Orders are keyed" not in app.text
            assert (app.row.ref, tree(repo)) == ("learn-2", before)
        await app.settle()
        assert (refs(app), app.row.ref) == (["learn-6", "learn-2", "learn-1"], "learn-2")
        assert [record.refs for record in bakery.history()] == [["learn-3"], ["learn-4"]]


async def test_the_news_of_an_archive_comes_once_it_is_on_disk_and_before_the_index_has_it(
    bakery, monkeypatch
):
    free, refresh = threading.Event(), bakery.index.refresh_hastily
    async with driving(bakery) as app:
        await app.press("3")
        monkeypatch.setattr(bakery.index, "refresh_hastily", lambda *a: free.wait() and refresh(*a))
        app.send("a")
        try:
            await app.until(lambda: "Archived '" in app.status)
            assert [record.refs for record in bakery.history()] == [["learn-6"]]
            assert "learn-6" not in refs(app)
        finally:
            free.set()
        await app.settle()
        assert "learn-6" not in refs(app)
        assert bakery.find("learn-6").archived


async def test_a_row_whose_write_fails_comes_back_with_the_reason_even_in_a_burst(
    bakery, monkeypatch
):
    write = bakery._write

    def unless_full(plan, approve):
        if "learn-4" in plan.refs:
            raise Refusal("The disk is full", "Make room")
        return write(plan, approve)

    monkeypatch.setattr(bakery, "_write", unless_full)
    async with driving(bakery) as app:
        await app.press("3", "j", "a", "a")
        assert (refs(app), app.row.ref) == (["learn-6", "learn-4", "learn-2", "learn-1"], "learn-2")
        assert "Orders are keyed" in app.text
        assert "The disk is full" in app.status
        await app.press("a")
        assert "The disk is full" not in app.status


async def test_undo_straight_after_an_archive_puts_the_cursor_on_the_row(bakery):
    async with driving(bakery) as app:
        await app.press("3", "j", "a", "u")
        assert (len(refs(app)), app.row.ref) == (5, "learn-4")


@pytest.mark.parametrize("keys", [("a",), ("X", *"stale", "enter")], ids=["at once", "in a dialog"])
async def test_a_batch_shows_progress_and_esc_cancels_all_of_it(bakery, repo, stuck_planning, keys):
    before = tree(repo)
    async with driving(bakery) as app:
        await app.press("3", "*")
        app.send(*keys)
        await app.until(lambda: "Preparing 5 entries: 40% (esc cancels)" in app.text)
        app.send("escape")
        await app.until(lambda: "Cancelling" in app.text)
        stuck_planning.set()
        await app.sees("Cancelled. Nothing was changed.")
        assert (tree(repo), bakery.history()) == (before, [])
        assert (len(refs(app)), app.ui.home.pane.marked) == (5, 5)
        await app.press(keys[-1])
        assert "5 entries" in app.status
        assert not refs(app)


async def test_a_slow_preview_is_not_called_a_change(bakery, monkeypatch):
    free = threading.Event()
    monkeypatch.setattr("workbench.tui.dialogs.preview.outcome", lambda *_: [] * free.wait(20))
    monkeypatch.setattr("workbench.tui.batch._QUIET_SECONDS", 0)
    async with driving(bakery) as app:
        await app.press("3", "*")
        app.send("p")
        try:
            await app.until(lambda: "Preparing the preview…" in app.text)
        finally:
            free.set()


async def test_a_system_out_of_watches_is_named_with_its_remedy(bakery, monkeypatch):
    def refuse(*folders, **options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("watchfiles.watch", refuse)
    async with driving(bakery) as app:
        assert "sysctl fs.inotify.max_user_watches" in app.text
        await app.press("escape")
        assert "no file watches" in app.text
