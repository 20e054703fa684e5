"""A row's title is made of its cells, so nothing that hands the row on may say both."""

import pytest

from tests.support import write
from workbench.actions.agent_text import statement, title_and_gist
from workbench.actions.wording import default_wording, in_full
from workbench.text.opening import trail_of
from workbench.workspace import Workspace

LOG = """\
# Lessons

## Night shift slips

| Shift | Date | Notes |
|---|---|---|
| N4 | 2026-03-04 | Rye dough tears when it is folded cold |
"""
LESSONS = """\
# Lessons

| Date | Mistake | Lesson |
|---|---|---|
| 2026-03-04 | Measured flour in cups | Rye dough tears when it is folded cold |
"""


def only_entry(repo, text):
    write(repo, {"tasks/lessons.md": text})
    [entry] = Workspace.open(repo).index.search("")
    return entry


@pytest.mark.parametrize("text", [LOG, LESSONS])
def test_a_row_says_each_cell_once(repo, text):
    row = only_entry(repo, text)
    wordings = [default_wording(row, target) for target in ("AGENTS.md", "hypothesis", "skill")]
    for said in (statement(row), in_full(row), " ".join(title_and_gist(row)), *wordings):
        assert said.count("Rye dough tears") == 1


def test_a_promoted_row_is_one_line_with_all_its_cells(repo):
    assert default_wording(only_entry(repo, LOG), "rule") == (
        "Night shift slips: Shift: N4 — Notes: Rye dough tears when it is folded cold"
    )


@pytest.mark.parametrize(
    ("text", "trail"), [(LOG, ""), (LESSONS, "Mistake: Measured flour in cups")]
)
def test_the_cells_that_a_title_lacks_follow_it(repo, text, trail):
    assert trail_of(only_entry(repo, text)) == trail


def test_a_long_label_leaves_room_for_the_lesson_in_a_list(repo, cli):
    heading = "Never do these on the night shift of the bakery by the old harbour bridge"
    write(repo, {"tasks/lessons.md": LOG.replace("Night shift slips", heading)})
    row = cli("list").out
    assert "Never do these" in row
    assert "bridge: N4 — Rye dough tears" in row
    assert "bridge: N4 — Rye dough" in cli("archive", row.split()[0]).out
