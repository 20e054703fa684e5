import pytest
from textual import events

from tests.support import write
from tests.tui.driver import driving
from tests.tui.fixture import JSONL, note


def underlined(app):
    strips = app.app.screen._compositor.render_strips()
    return {s.text.lower() for strip in strips for s in strip if s.style and s.style.underline}


async def test_a_search_filters_every_pane_with_counts_and_highlights(bakery):
    async with driving(bakery) as app:
        await app.press("/", *"ove")
        assert app.titles == ["Oven timers drift after a power cut"]
        assert "1 Proposals 1 " in app.text
        assert "3 Learnings 1 " in app.text
        assert "4 USER.md 0 " in app.text
        assert underlined(app) == {"oven"}


@pytest.mark.parametrize(
    ("query", "ref"),
    [
        ("预热", "learn-3"),
        ("celsius", "ovens/RULE-001"),
        ("cups", "learn-5"),
        ("tag:un", "learn-2"),
    ],
)
async def test_it_goes_to_the_pane_and_tab_that_have_the_hit(bakery, query, ref):
    async with driving(bakery) as app:
        await app.press("/", *query)
        assert app.row.ref == ref


async def test_a_verb_typed_straight_after_a_search_hits_its_result(bakery):
    async with driving(bakery) as app:
        await app.press("/", *"grams", "enter", "a")
        assert [record.refs for record in bakery.history()] == [["learn-2"]]


async def test_letters_typed_in_the_box_are_no_verbs(bakery):
    async with driving(bakery) as app:
        await app.press("/", *"aaq:?1")
        assert app.ui.home.query_text == "aaq:?1"
        assert bakery.history() == []


async def test_tab_completes_a_filter_and_goes_round_its_values(bakery):
    async with driving(bakery) as app:
        await app.press("/", *"ki", "tab", "r", "tab")
        assert app.ui.home.query_text == "kind:rule"
        await app.press("ctrl+u", *"is:p", "tab", "tab")
        assert app.ui.home.query_text == "is:pinned"


async def test_a_forgiven_typo_is_said(bakery):
    async with driving(bakery) as app:
        await app.press("/", *"delivary", "space", "enter")
        assert app.row.ref == "learn-6"
        assert app.ui.home.pane.rows.notes[0] in app.text


async def test_escape_leaves_the_box_and_then_clears_it_keeping_the_row(bakery):
    async with driving(bakery) as app:
        await app.press("/", *"grams", "escape")
        assert len(app.titles) == 1
        await app.press("escape")
        assert (len(app.titles), app.row.ref) == (5, "learn-2")


async def test_stored_text_stays_text(ws, repo):
    text = (
        "[bold]x[/] <T> \x1b]0;hi\x07 &#x202e; [a](http://b.example/&#x202e;) :smile: ![i](p.png)"
    )
    write(repo, {JSONL: note(1, text, tags=["[/red]\x1b[2J"], id="[/b]\x1b[1m")})
    async with driving(ws, size=(200, 50)) as app:
        for keys in ((), ("p",), ("escape", "t"), ("escape", "e"), ("escape", "a", "H")):
            await app.press(*keys)
            assert not set(app.text) & set("\x1b\x07\u202e")
            assert "[bold]x[/] <T>" in app.text
            strips = app.app.screen._compositor.render_strips()
            assert not any(piece.style and piece.style.link for s in strips for piece in s)


async def test_typing_goes_on_after_the_terminal_lost_the_focus(bakery):
    async with driving(bakery) as app:
        await app.press("/", "t")
        app.app.post_message(events.AppBlur())
        await app.press("a")
        assert app.ui.home.query_text == "ta"


async def test_the_focus_comes_back_when_its_pane_matches_again(bakery):
    async with driving(bakery) as app:
        await app.press("/")
        await app.type("kind:learning")
        assert app.row.kind == "learning"
        await app.press(*["backspace"] * len("learning"))
        assert app.row.kind == "proposal"


async def test_one_key_shows_the_personal_entries_and_the_projects_again(bakery, cli):
    cli("--personal", "add", "Prefer small commits")
    async with driving(bakery) as app:
        await app.press("3")
        own = app.titles
        await app.press("~")
        assert app.titles == ["Prefer small commits"]
        await app.press("~")
        assert app.titles == own


async def test_clearing_a_search_keeps_the_row_found_and_puts_the_other_cursors_back(bakery):
    async with driving(bakery) as app:
        await app.press("1", "G")
        left = app.row.ref
        await app.press("3", "/", *"grams", "enter")
        found = app.row.ref
        await app.press("escape")
        assert app.row.ref == found
        await app.press("1")
        assert app.row.ref == left
        await app.press("/", *"zzzzzz", "enter", "escape")
        assert app.row.ref == left
