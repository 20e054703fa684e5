"""Each verb by its key, judged by the files."""

import csv
import json
import threading

import pytest

from tests.support import tree, write
from tests.tui.driver import driving
from tests.tui.fixture import HYPOTHESES, JSONL, QUEUE, RULES, note, queued
from workbench.workspace import Workspace


def rows(repo, path=JSONL):
    return {row["id"]: row for row in map(json.loads, (repo / path).read_text().splitlines())}


def removed(repo):
    return {name for name, row in rows(repo).items() if row.get("deleted")}


async def test_a_burst_of_archives_hits_one_row_after_another_and_undoes_byte_for_byte(
    bakery, repo
):
    before = tree(repo)
    async with driving(bakery) as app:
        await app.press("3", "j", "a", "a", "a")
        assert removed(repo) == {"learn-2", "learn-3", "learn-4", "learn-5"}
        assert app.row.ref == "learn-1"
        assert "Archived 'Never round grams" in app.status
        await app.press("u", "u", "u")
        assert tree(repo) == before
        assert app.row.ref == "learn-4"
        await app.press("U")
        assert removed(repo) == {"learn-4", "learn-5"}


async def test_archiving_from_the_last_row_goes_upwards_and_stops_when_none_is_left(bakery, repo):
    async with driving(bakery) as app:
        await app.press("3", "G", *"a" * 7)
        assert len(removed(repo)) == 6
        assert len(bakery.history()) == 5
        assert "No learnings yet" in app.text


async def test_marks_and_a_range_are_one_step(bakery, repo):
    async with driving(bakery) as app:
        await app.press("3", "space", "j", "v", "j")
        assert "3 in range" in app.text
        await app.press("a")
        assert removed(repo) == {"learn-6", "learn-3", "learn-2", "learn-5"}
        await app.press("u")
        assert removed(repo) == {"learn-5"}
        await app.press("*")
        assert "5 marked" in app.text
        await app.press("escape")
        assert "marked" not in app.text


async def test_restore_from_the_archived_tab(bakery, repo):
    async with driving(bakery) as app:
        await app.press("3", "]", "r")
        assert removed(repo) == set()


async def test_the_fifth_confirmation_offers_the_promotion(bakery, repo):
    async with driving(bakery) as app:
        await app.press("2", "c", *"even", "enter")
        assert "Confirmed count: 5/5" in (repo / HYPOTHESES).read_text()
        assert "even" in (repo / HYPOTHESES).read_text().split("rye batch came out even")[1]
        assert "earned its place" in app.text
        assert "Steam" not in (repo / RULES).read_text()
        await app.press("enter")
        assert "[RULE-002] Steam in the first minutes" in (repo / RULES).read_text()
        assert "HYP-001" not in (repo / HYPOTHESES).read_text()


async def test_a_task_counts_once(bakery, repo):
    async with driving(bakery) as app:
        await app.press("2", "j", "c", "enter", "c", "enter")
        assert "Confirmed count: 2/5" in (repo / HYPOTHESES).read_text()
        assert "already counted" in app.status
        await app.press("c", "tab", *"other", "enter")
        assert "Confirmed count: 3/5" in (repo / HYPOTHESES).read_text()


async def test_the_third_failure_archives(bakery, repo):
    async with driving(bakery) as app:
        await app.press("2", "j", "f", *"cold", "enter")
        assert "lower deck" in (repo / "knowledge/ovens/archive.md").read_text()
        assert len(app.titles) == 1


async def test_an_unearned_rule_is_not_made_by_an_enter_typed_ahead(bakery, repo):
    async with driving(bakery) as app:
        await app.press("2", "p", "enter")
        assert "adopted by decision" in app.text
        assert "Steam" not in (repo / RULES).read_text()
        await app.press("enter")
        assert "adopted by decision" in (repo / RULES).read_text()


async def test_demote_needs_its_evidence(bakery, repo):
    async with driving(bakery) as app:
        await app.press("2", "]", "D", "enter")
        assert "needs its evidence" in app.text
        await app.type("the supplier sends Fahrenheit\n")
        assert "Celsius" in (repo / HYPOTHESES).read_text()
        assert "Celsius" not in (repo / RULES).read_text()


@pytest.mark.parametrize("key", ["p", "P", "x", "m"])
async def test_the_key_that_opens_a_preview_never_applies_it(bakery, repo, key):
    before = tree(repo)
    async with driving(bakery) as app:
        await app.press("3", key, key, key)
        assert app.dialog
        await app.press("escape")
        assert not app.dialog
    assert tree(repo) == before


async def test_the_last_target_is_remembered_so_that_a_decision_takes_two_keys(bakery, repo):
    async with driving(bakery) as app:
        await app.press("p", "7", "enter", "p", "enter")
        assert "Promoting writes  AGENTS.md" in app.text
    async with driving(bakery) as app:
        await app.press("p", "enter")
        assert app.titles == []
    written = (repo / "AGENTS.md").read_text()
    assert all(word in written for word in ("allergen", "timers", "Refunds"))
    assert list((repo / QUEUE).glob("*.md")) == []


async def test_promote_takes_a_wording_or_only_the_ticked_bullets(bakery, repo):
    async with driving(bakery) as app:
        await app.press("p", "2", "tab", "tab", "j", "space", "enter")
        assert list(rows(repo).values())[-1]["note"] == "Print the date on each label"
        await app.press("p", "e", "f7", *"Reset", "ctrl+s")
        assert list(rows(repo).values())[-1]["note"] == "Reset"


async def test_a_target_outside_the_workspace_is_approved_in_the_preview(bakery, tmp_path):
    outside = tmp_path / "elsewhere.md"
    async with driving(bakery) as app:
        await app.press("p", "8", *str(outside), "enter")
        assert not outside.exists()
        assert "Applying this approves" in " ".join(app.text.replace("┃", " ").split())
        await app.press("enter")
        assert "allergen" in outside.read_text()


async def test_a_preview_whose_entry_changed_is_planned_again(bakery, repo):
    file = f"{QUEUE}/20260311-allergens.md"
    async with driving(bakery) as app:
        await app.press("p", "2")
        write(repo, {file: queued("Nobody owns the allergen list", "2026-03-11", "Sam owns it.")})
        await app.press("enter")
        assert "planned again" in app.text
        assert (repo / file).exists()
        await app.press("enter")
        assert "Sam owns it" in list(rows(repo).values())[-1]["note"]


async def test_snooze_reject_and_what_a_later_proposal_is_told(bakery, repo):
    async with driving(bakery) as app:
        await app.press("s", "X", *"rare", "enter")
        assert app.titles == ["Refunds skip the stock count"]
        again = queued("Oven timers drift after a power cut", "2026-03-19", "They restart.")
        write(repo, {f"{QUEUE}/20260319-again.md": again})
        await app.sees("2 waiting")
        await app.press("g")
        assert "Rejected before: rare" in app.text
        assert "rare" in app.text
        await app.press("]")
        assert app.titles == ["Nobody owns the allergen list"]


async def test_prune_archives_only_the_ticked(bakery, repo, fixed_clock):
    async with driving(bakery) as app:
        await app.press("P")
        assert "already removed" in app.text
        await app.press("space", "space", "enter")
    assert set(rows(repo, JSONL.replace(".jsonl", "-archive.jsonl"))) == {"learn-1"}


async def test_export_by_default_of_a_search_and_of_marks(bakery, repo):
    exported = repo / "artifacts/memory/learnings-export"
    async with driving(bakery) as app:
        await app.press("x", "enter")
        assert exported.with_suffix(".md").read_text().count("`learn-") == 5
        await app.press("/", *"grams", "enter", "x", "2", "enter")
        assert json.loads(exported.with_suffix(".jsonl").read_text())["id"] == "learn-2"
        await app.press("escape", "g", "space", "space", "x", "3", "enter")
    with exported.with_suffix(".csv").open() as sheet:
        assert [row["id"] for row in csv.DictReader(sheet)] == ["learn-6", "learn-4"]


async def test_new_goes_to_what_it_wrote(ws, repo):
    async with driving(ws) as app:
        await app.press("n")
        await app.type("Never bake on Mondays\n")
        assert [(r["note"], r["category"]) for r in rows(repo).values()] == [
            ("Never bake on Mondays", "pitfall")
        ]
        assert app.row.text == "Never bake on Mondays"


async def test_an_edit_keeps_its_draft_across_a_restart(bakery, repo):
    async with driving(bakery) as app:
        await app.press("3", "e", *"!ab", "backspace", "c", "escape")
        assert rows(repo)["learn-6"]["note"].endswith("zone")
    async with driving(bakery) as app:
        await app.press("e", "ctrl+s")
        assert rows(repo)["learn-6"]["note"].endswith("zone!ac")
        await app.press("e")
        assert "unsaved draft" not in app.text


async def test_an_edit_keeps_characters_that_the_editor_cannot_show(ws, repo):
    write(repo, {JSONL: note(1, "one\u2028two\x0cthree\x1b[0m")})
    async with driving(ws) as app:
        await app.press("e")
        assert "\x1b" not in app.text
        await app.press("!", "f2")
    assert json.loads((repo / JSONL).read_text())["note"] == "one\u2028two\x0cthree\x1b[0m!"


async def test_pin_tags_and_merge(bakery):
    async with driving(bakery) as app:
        await app.press("3", "!", "t", *"a,b", "enter")
        assert (app.row.pinned, app.row.tags) == (True, ("a", "b"))
        await app.press("!", "j", "m", *"delivery", "enter", "enter")
        assert not bakery.find("learn-6").pinned
        assert bakery.find("learn-4").superseded_by == "learn-6"


async def test_a_personal_entry_joins_searches_only_and_can_be_moved_back(bakery, repo):
    async with driving(bakery) as app:
        await app.press("3", "M", "enter")
        assert len(app.titles) == 4
        await app.press("/", *"delivery", "enter")
        assert app.row.personal
        assert "personal" in app.text
        await app.press("M", "enter", "escape")
        assert len(app.titles) == 5


async def test_read_only_refuses_every_change_and_says_why(bakery, repo):
    before = tree(repo)
    async with driving(Workspace.open(repo, read_only=True)) as app:
        for key in "acfpsXPxneEtu!":
            await app.press("escape", key)
            assert "read-only" in app.status, key
    assert tree(repo) == before


async def test_a_key_that_does_not_apply_says_why(bakery):
    async with driving(bakery) as app:
        await app.press("3", "D")
        assert "Only a rule" in app.status
        await app.press("u")
        assert "nothing to undo" in app.status


async def test_doctor_lists_a_problem_and_previews_its_repair(bakery, repo):
    file = f"{QUEUE}/20260319-bare.md"
    write(repo, {JSONL: "{oops\n", file: "---\ntitle: Bare\n---\n\nText.\n"})
    async with driving(bakery) as app:
        assert "1 unreadable" in app.text
        await app.press("i")
        assert "learnings.jsonl:1" in app.text
        await app.press("enter")
        assert "type: learning" not in (repo / file).read_text()
        await app.press("enter")
        assert "type: learning" in (repo / file).read_text()


async def test_history_shows_what_undo_would_write_and_undoes(bakery, repo):
    async with driving(bakery) as app:
        await app.press("3", "a", "H")
        assert "Taking it back would write" in app.text
        await app.press("u")
        assert removed(repo) == {"learn-5"}
        assert "undone" in app.text


async def test_quitting_finishes_the_queued_writes(bakery, repo):
    async with driving(bakery) as app:
        await app.press("3", "a", "a", "a", "q")
    assert len(removed(repo)) == 4


async def test_news_from_a_worker_is_dropped_once_the_screens_have_closed(bakery, monkeypatch):
    heard, delivered = [], []
    async with driving(bakery) as app:
        close_screens = app.app._close_all

        async def closing():
            await close_screens()
            monkeypatch.setattr(app.app, "call_next", lambda call: delivered.append(call()))
            app.ui.post(heard.append, "late")
            await app.until(lambda: delivered)

        monkeypatch.setattr(app.app, "_close_all", closing)
    assert delivered and not heard


async def test_the_offered_undo_never_takes_back_another_windows_change_unasked(bakery, cli):
    async with driving(bakery) as app:
        await app.press("3", "a")
        cli("add", "From the other shell")
        await app.press("u")
        assert "another window came later: Added 'From the other shell'" in app.status
        await app.press("u")
        assert "Undid: Added" in app.status
        await app.press("u", "U", "u")
        assert "Undid: Archived" in app.status


async def test_marks_that_a_search_hides_are_pointed_out(bakery):
    async with driving(bakery) as app:
        await app.press("3", "space", "/", *"grams", "enter")
        assert "1 marked, some hidden by the search" in app.text
        await app.press("escape", "space")
        assert "1 marked: actions apply" in app.text


async def test_problems_open_on_what_could_not_be_read(bakery, repo):
    write(
        repo, {f"{QUEUE}/20260319-bare.md": "---\ntitle: Bare\n---\n", "tasks/lessons.md": b"\xff"}
    )
    async with driving(bakery) as app:
        await app.press("i")
        assert app.dialog.list.row.problem.path == "tasks/lessons.md"


async def test_an_earlier_step_is_taken_back_from_the_history(bakery):
    async with driving(bakery) as app:
        await app.press("3", "a", "a", "H", "j")
        assert "Taking it back would write" in app.text
        await app.press("enter")
        assert [bakery.find(ref).archived for ref in ("learn-6", "learn-4")] == [False, True]
        await app.press("G", "enter")
        assert "already taken back" in app.text


async def test_changes_that_one_reload_shows_are_announced_in_order(bakery):
    disk = threading.Event()
    async with driving(bakery) as app:
        await app.press("3")
        app.ui.work.start(app.ui.work.run("search", disk.wait))
        app.send("a", "a", "a")
        try:
            await app.until(lambda: len(bakery.history()) == 3)
        finally:
            disk.set()
        await app.settle()
        assert bakery.history()[0].summary in app.status


async def test_dropping_a_draft_brings_back_characters_that_the_editor_cannot_show(ws, repo):
    write(repo, {JSONL: note(1, "one\x0ctwo")})
    async with driving(ws) as app:
        await app.press("e", *["backspace"] * 4, "escape")
        await app.press("e", "ctrl+z", "!", "f2")
    assert json.loads((repo / JSONL).read_text())["note"].replace("!", "") == "one\x0ctwo"
