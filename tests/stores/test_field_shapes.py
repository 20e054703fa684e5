"""Shapes that files in use have and no template describes. The words are invented."""

import pytest

from tests.stores.bench import Folder
from tests.support import write
from workbench.model.entry import Draft
from workbench.model.times import today
from workbench.stores.base import Document
from workbench.stores.catalog import store_named

PATHS = {
    "lessons": "tasks/lessons.md",
    "improvement": ".learnings/LEARNINGS.md",
    "claude_memory": ".claude/memory/MEMORY.md",
    "profile": "USER.md",
    "rules": "rules/common/ovens.local.md",
    "maestro": ".workflow/specs/learnings.md",
}
SHAPES = [
    (
        "lessons",
        "Format: [date] | slip | rule\n\n[2026-03-01] | cups | weigh\n[2026-03-02] | damp | seal\n",
        ["cups | weigh", "damp | seal"],
    ),
    ("lessons", "## March\n2026-03-01: Weigh it\n2026-03-02: Seal it\n", ["Weigh it", "Seal it"]),
    (
        "lessons",
        "## 2026-03-01: Rye sank\n### Key point\nToo warm.\n### Next bake\nChill it.\n",
        ["Rye sank"],
    ),
    (
        "lessons",
        "## 2026-03-01: Monday\n### Rye\n**Fix**: chill\n### Spelt\n**Fix**: fold\n",
        ["Rye", "Spelt"],
    ),
    ("lessons", "## 2026-03-01 Rye sank\n- Oven: cold\n- Tin: wide\n", ["2026-03-01 Rye sank"]),
    ("lessons", "## Roggen\n- **Fehler**: zu warm\n- **Lösung**: kühlen\n", ["Roggen"]),
    ("lessons", "- **Flour**:\n  - Keep it dry\n", ["Flour: Keep it dry"]),
    ("lessons", "## Purpose\nAdd an entry after each slip.\n## Rye\n- Chill it\n", ["Chill it"]),
    ("lessons", "## Log\nOne to a line.\n\n2026-03-01 | cups | weigh\n", ["cups | weigh"]),
    ("lessons", "## Bread\n*(Grows with each slip)*\n", []),
    ("lessons", "## 📋 Template\n- Say what went wrong\n", []),
    ("improvement", "## 2026-03-01 6:05 AM - Rye sank\n**Lesson:** chill it\n", ["Rye sank"]),
    ("improvement", "## Rye sank\n**Context**: July\n**Lesson**: chill it\n", ["Rye sank"]),
    ("improvement", "## [LRN-20260301-001] insight - Rye sank\n### Summary\nWarm.\n", ["Rye sank"]),
    ("improvement", "- 2026-03-01: Weigh it\n- 2026-03-02: Seal it\n", ["Weigh it", "Seal it"]),
    ("improvement", "## 2026-03-01\n- Weigh it\n- Seal it\n", ["Weigh it", "Seal it"]),
    ("improvement", "## Priorities\n- high: the oven is out\n\n*Updated: 2026-03-01*\n", []),
    ("claude_memory", "- `PLAN.md` has the menu\n- `rye.md` — a topic\n", ["PLAN.md has the menu"]),
    (
        "profile",
        "_Fill this in as you go._\n\n- **Name:** _(optional)_\n- **Allergies:** none\n"
        "\n## Work\n\n_(What do they bake?)_\n",
        ["Allergies: none"],
    ),
    ("rules", "Preheat first.\n", ["Preheat first."]),
    ("rules", "Preheat first.\n\n## Why\n\nLoaves sink.\n", ["Preheat first."]),
    ("rules", "What we agreed on.\n\n- Preheat first\n", ["Preheat first"]),
    ("maestro", "## Guidance\n- Keep lessons short\n## Rye\n- Chill it\n", ["Chill it"]),
]


@pytest.mark.parametrize(("name", "text", "titles"), SHAPES)
def test_its_owner_would_recognise_the_titles(name, text, titles):
    entries = store_named(name).parse(Document(PATHS[name], f"# Notes\n\n{text}")).entries
    assert [entry.title for entry in entries] == titles


@pytest.mark.parametrize(("name", "text"), [shape[:2] for shape in SHAPES if shape[2]])
@pytest.mark.parametrize("new", ["Sift it", "Sift it\n\n## twice\n- or more"])
def test_an_edit_and_a_new_entry_leave_the_others_alone(repo, name, text, new):
    store, path = store_named(name), PATHS[name]
    write(repo, {path: f"# Notes\n\n{text}"})
    folder = Folder(repo)
    first, *others = folder.entries(store, path)
    folder.apply(store.edit(folder.files, first, new))
    expected = [new, *(entry.text for entry in others)]
    assert [entry.text for entry in folder.entries(store, path)] == expected
    folder.apply(store.add(folder.files, path, Draft(first.kind, "Rest it")))
    assert set(expected) <= {entry.text for entry in folder.entries(store, path)}


def test_a_log_grows_by_a_line_like_its_last(repo):
    store, path, text = store_named("lessons"), PATHS["lessons"], "[2026-03-01] | cups | weigh\n"
    write(repo, {path: text})
    folder = Folder(repo)
    folder.apply(store.add(folder.files, path, Draft("learning", "Sift it")))
    assert (repo / path).read_text() == f"{text}[{today()}] | Sift it\n"


def test_archiving_its_neighbours_leaves_a_labelled_bullet_as_it_was(repo):
    store, path = store_named("lessons"), PATHS["lessons"]
    write(repo, {path: "## Flour\n- Fix: sieve it\n- Keep it dry\n"})
    folder = Folder(repo)
    stays, goes = folder.entries(store, path)
    folder.apply(store.archive(folder.files, goes, "old"))
    assert folder.entries(store, path) == [stays]


def test_a_date_at_the_end_of_a_heading_dates_the_lesson():
    text = "## Weigh the water too (2026-03-01)\nJugs vary.\n"
    [entry] = store_named("lessons").parse(Document(PATHS["lessons"], text)).entries
    assert entry.created == "2026-03-01"


@pytest.mark.parametrize(
    ("gone", "left"),
    [(0, "b\na\n§\nb\n"), (1, "a\n§\nb\n"), (2, "a\n§\nb\na\n")],
)
def test_a_separated_entry_leaves_with_one_separator_though_its_line_recurs(repo, gone, left):
    store = store_named("profile")
    write(repo, {"USER.md": "a\n§\nb\na\n§\nb\n"})
    folder = Folder(repo)
    folder.apply(store.take_out(folder.files, folder.entries(store, "USER.md")[gone]))
    assert (repo / "USER.md").read_text() == left
