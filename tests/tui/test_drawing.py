"""What must hold of the drawing in any theme and at any size, whatever the snapshots show."""

import re

import pytest
from rich.cells import cell_len
from rich.color import Color, ColorSystem

from tests.support import write
from tests.tui.driver import driving
from tests.tui.fixture import JSONL, NOTES, QUEUE
from workbench.tui.blocks import Labelled, plain, squeezed
from workbench.tui.diffs import diff_blocks
from workbench.tui.full_detail import whole
from workbench.tui.markdown import StoredMarkdown
from workbench.tui.themes import THEMES, Painter, named_styles
from workbench.workspace import Workspace

PAINTER = Painter(THEMES["dark"])
CHINESE = "ESM " + "烤箱预热，不能（Celsius）跳过。" * 6


def drawn(blocks, width):
    return [strip.text.rstrip() for strip in PAINTER.lines(blocks, width)]


def contrast(*colours):
    """The WCAG ratio."""

    def luminance(colour):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(luminance(c.get_truecolor().normalized) for c in colours)
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_text_is_readable_under_the_cursor_and_in_a_diff(theme):
    styles = named_styles(THEMES[theme])
    for name in ("muted", "primary", "secondary", "accent", "good", "warn", "bad"):
        assert contrast(styles[name].color, styles["cursor"].bgcolor) >= 4.5, name
    for name in ("added", "removed", "added_part", "removed_part"):
        assert contrast(styles[name].color, styles[name].bgcolor) >= 4.5, name


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_with_256_colours_the_grounds_are_greys_that_differ(theme):
    colours = (THEMES[theme].background, THEMES[theme].surface, THEMES[theme].panel)
    greys = {Color.parse(c).downgrade(ColorSystem.EIGHT_BIT).get_truecolor() for c in colours}
    assert len(greys) == 3
    assert all(grey.red == grey.green == grey.blue for grey in greys)


@pytest.mark.parametrize("width", range(30, 38))
@pytest.mark.parametrize(
    "blocks",
    [
        [plain(CHINESE)],
        [StoredMarkdown(f"- {CHINESE}")],
        [Labelled([("", CHINESE)])],
        list(diff_blocks(f"+{CHINESE}")),
    ],
    ids=["plain", "markdown", "labelled", "diff"],
)
def test_chinese_fills_its_lines_and_keeps_its_punctuation_with_its_words(blocks, width):
    lines = drawn(blocks, width)
    assert all(width - cell_len("（Celsius）") < cell_len(line) <= width for line in lines[:-1])
    words = [line.lstrip("+• ") for line in lines]
    assert "".join(words) == CHINESE
    assert not any(line[0] in "，。）" or line[-1] == "（" for line in words)


def test_a_diff_stresses_the_one_word_that_changed():
    unified = '-{"note":"Weigh it","deleted":false}\n+{"note":"Weigh it","deleted":true}\n'
    pieces = [piece for strip in PAINTER.lines(diff_blocks(unified), 80) for piece in strip]
    assert [piece.text for piece in pieces if piece.style.bold] == ["false", "true"]


def test_a_diff_names_its_files_and_keeps_lines_that_look_like_headers():
    unified = (
        "--- /dev/null\n+++ new.md\n@@ -0,0 +1 @@\n+  - one two three four five\n"
        "--- old.md\n+++ old.md\n@@ -1 +1 @@\n--- rule\n+++ rule\n kept\n@@ -9 +9 @@\n \n-last\n"
        "rename from a.md\nrename to b.md\n"
    )
    assert drawn(diff_blocks(unified), 24) == [
        *("new.md  new file", "+   - one two three four", "      five", ""),
        *("old.md", "- -- rule", "+ ++ rule", "  kept", "⋯", "", "- last", ""),
        *("move  a.md", "to    b.md"),
    ]


@pytest.mark.parametrize("title", ["Don't skip the oven's warm-up " * 2 + "ever", "烤箱预热" * 12])
def test_a_sentence_gives_up_its_quoted_title_before_its_end(title):
    fitted = squeezed(f"Archived '{title}' (u to undo)", 50)
    assert fitted.startswith(f"Archived '{title[:10]}")
    assert fitted.endswith("…' (u to undo)")
    assert cell_len(fitted) <= 50


async def test_the_prune_preview_shows_the_row_under_the_cursor_in_full(ws, repo):
    note = "Rest the dough " + "and wait " * 12 + "until it has doubled"
    record = f'{{"id":"old","timestamp":"2020-01-01T00:00:00Z","category":"tip","note":"{note}"}}\n'
    write(repo, {JSONL: record + record.replace("old", "older").replace("doubled", "tripled")})
    async with driving(ws) as app:
        await app.press("P")
        first = {word for word in ("doubled", "tripled") if word in app.text}
        await app.press("j")
        second = {word for word in ("doubled", "tripled") if word in app.text}
    assert {*first, *second} == {"doubled", "tripled"}
    assert len(first) == len(second) == 1


async def test_a_long_wide_path_keeps_its_line_number_in_the_list_of_problems(ws, repo):
    write(repo, {f"{QUEUE}/20260320-{'订单超时' * 5}.md": "---\ntitle: Bare\n---\n"})
    async with driving(ws) as app:
        await app.press("i")
        await app.until(
            lambda: any("超时.md:1" in row for row in app.text.split("\n") if "▌" in row)
        )


async def test_an_empty_pane_points_to_problems_that_may_hide_its_entries(ws, repo):
    write(repo, {"USER.md": b"- caf\xe9\n"})
    async with driving(ws) as app:
        await app.press("4")
        await app.sees("1 problem in the files may hide entries")


async def test_without_colour_a_prompt_has_a_cursor_and_the_lists_behind_it(bakery, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with driving(bakery) as app:
        await app.press("2", "c", *"even", "left")
        field = app.app.focused
        assert [piece.text for piece in field.render_line(0) if piece.style.reverse] == ["n"]
        assert app.dialog.styles.background.is_transparent


async def test_a_preview_is_as_tall_as_its_diff_and_no_taller_than_the_screen(bakery):
    async with driving(bakery, (120, 36)) as app:
        await app.press("3", "n")
        await app.until(lambda: app.dialog.frame.outer_size.height < 20)
        await app.press("escape", "p")
        await app.until(lambda: app.dialog.frame.outer_size.height == 32)
        await app.sees("enter promote")


async def test_choosing_a_file_goes_on_to_its_path(bakery, repo):
    async with driving(bakery) as app:
        await app.press("3", "p")
        await app.press(re.search(r"(\d) a file…", app.text)[1], *"tips.md", "enter")
        await app.until(lambda: not app.dialog)
    assert "Delivery slots" in (repo / "tips.md").read_text()


async def test_a_long_message_in_a_dialog_is_shown_whole_until_the_next_key(ws, repo):
    write(repo, {JSONL: NOTES})
    async with driving(ws, (80, 24)) as app:
        await app.press("?")
        app.ui.say("It went wrong. " * 9 + "Remedy", "bad")
        await app.sees("Remedy")
        await app.press("j")
        assert "Remedy" not in app.text


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Keep __init__.py empty", "Keep __init__.py empty"),
        ("Glob src/*/tests/*.py", "Glob src/*/tests/*.py"),
        ("Ignore *.pyc and tmp*", "Ignore *.pyc and tmp*"),
        ("It costs n*m*k", "It costs n*m*k"),
        ("A **bold** and _slanted_ word, (*too*)", "A bold and slanted word, (too)"),
        ("这是**重点**内容", "这是重点内容"),
    ],
)
def test_marks_in_code_are_not_taken_for_emphasis(stored, shown):
    [strip] = Painter(THEMES["dark"]).lines([StoredMarkdown(stored)], 60)
    assert strip.text.strip() == shown


@pytest.mark.parametrize(
    ("stored", "lines"),
    [
        ("Shift: N4\nRoot cause: cold dough", ["Shift: N4", "Root cause: cold dough"]),
        ("**Slip:** cups\n**Fix:** weigh", ["Slip: cups", "Fix: weigh"]),
        ("问题：不熟\n解法：预热", ["问题：不熟", "解法：预热"]),
        ("Do one\nthing: weigh", ["Do one thing: weigh"]),
    ],
)
def test_each_named_part_keeps_its_line(stored, lines):
    assert drawn([StoredMarkdown(stored)], 60) == lines


def test_a_row_shows_each_cell_once_and_its_relatives_by_their_own_words(repo):
    heading = "Never do these on the night shift of the bakery by the old harbour bridge"
    rows = "".join(f"| 2026-03-04 | Folding {n} dough cold | Tears |\n" for n in ("rye", "oat"))
    table = f"| Date | Slip | Notes |\n|-|-|-|\n{rows}"
    write(repo, {"tasks/lessons.md": f"# Lessons\n\n## {heading}\n\n{table}"})
    ws = Workspace.open(repo)
    [row] = ws.index.search("rye")
    shown = "\n".join(drawn(list(whole(ws, row)), 60))
    assert shown.count("Folding rye dough cold") == 1
    assert "bridge: Folding oat" in shown
