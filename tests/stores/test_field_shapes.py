"""Shapes that files in use have and no template describes. The words are invented."""

import pytest

from tests.stores.bench import Folder
from tests.support import tree, write
from workbench.model.entry import Draft, Evidence
from workbench.stores.base import Document
from workbench.stores.catalog import store_named
from workbench.text.dates import today

PATHS = {
    "lessons": "tasks/lessons.md",
    "improvement": ".learnings/LEARNINGS.md",
    "claude_memory": ".claude/memory/MEMORY.md",
    "profile": "USER.md",
    "rules": "rules/common/ovens.local.md",
    "maestro": ".workflow/specs/learnings.md",
    "domain": "knowledge/ovens/hypotheses.md",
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
    (
        "lessons",
        "## Roggen\n- **Fehler**: zu warm\n- **Lösung**: kühlen\n",
        ["Roggen"],
    ),
    ("lessons", "- **Flour**:\n  - Keep it dry\n", ["Flour: Keep it dry"]),
    ("lessons", "## Purpose\nAdd an entry after each slip.\n## Rye\n- Chill it\n", ["Chill it"]),
    (
        "lessons",
        "## Log\nOne to a line.\n\n2026-03-01 | cups | weigh\n",
        ["One to a line.", "cups | weigh"],
    ),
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
    ("maestro", "## 2026-03-01 Start\n### Rye\n- Chill it\n- Fold it\n", ["Chill it", "Fold it"]),
    ("maestro", "## Rye\nSo far:\n- Chill it\n- UTF-8: labels\n", ["Chill it", "UTF-8: labels"]),
    ("maestro", "## Rye\nWhat we found.\n\n- Chill it\n", ["What we found.", "Chill it"]),
    ("lessons", "**Weigh it all.** Yes.\n\n2026-03-01: Up\n", ["Weigh it all. Yes.", "Up"]),
    ("maestro", "### [bug] [2026-03-01] Rye sank\n- warm\n- wet\n", ["Rye sank"]),
    ("maestro", "## 2026-03-01 Rye\n\n<spec-entry>\nChill it\n</spec-entry>\n", ["Chill it"]),
    ("lessons", "## Success Metrics\nCount them:\n- Week 1: 4 corrections\n- Goal: fewer\n", []),
    ("lessons", "## Metrics\n- Count loaves by tray\n", ["Count loaves by tray"]),
    ("lessons", "## Log\n> Oldest first\n## Rye\n(To come)\n## Spelt\n_Notes go below._\n", []),
    (
        "lessons",
        "**Weigh it all.** Cups vary.\n\n**Owner:** Kim\n",
        ["Weigh it all. Cups vary.", "Owner: Kim"],
    ),
    ("lessons", "# 2026-03-01: Rye sank\nWarm.\n# 2026-03-02: Up\nCool.\n", ["Rye sank", "Up"]),
    ("lessons", "## 1 March 2026: Rye sank\nToo warm.\n", ["Rye sank"]),
    ("lessons", "## 2026-03-01\n**Mistake**: cups\n**Rule**: weigh\n", ["Mistake: cups"]),
    ("lessons", "- 2026-03-01\n  - Mistake: cups\n  - Rule: weigh\n", ["Mistake: cups"]),
    (
        "lessons",
        "- Date: 2026-03-01\n- Mistake: cups\n- Rule: weigh\n"
        "- **Date:** 2026-03-02\n- **Mistake:** damp\n- **Rule:** seal\n",
        ["Mistake: cups", "Mistake: damp"],
    ),
    (
        "lessons",
        "## Flour\n- Pattern: cups\n- Rule: weigh\n- Pattern: damp\n- Rule: seal\n- Sieve it\n",
        ["Pattern: cups", "Pattern: damp", "Sieve it"],
    ),
    ("improvement", "## [LRN-20260301-001] Best Practice\n### Summary\nChill it\n", ["Chill it"]),
    ("claude_memory", "| File | About |\n|---|---|\n| `rye.md` | Rye |\n", []),
    ("domain", "## H4 (2026-03-01): Steam helps\nStatus: open\n", ["Steam helps"]),
    ("domain", "## H4\nSteam helps.\n", ["Steam helps."]),
    ("domain", "## Promotion criteria\nIt takes five confirmations.\n", []),
]


@pytest.mark.parametrize(("name", "text", "titles"), SHAPES)
def test_its_owner_would_recognise_the_titles(name, text, titles):
    entries = store_named(name).parse(Document(PATHS[name], f"# Notes\n\n{text}")).entries
    assert [entry.own_title for entry in entries] == titles


@pytest.mark.parametrize(("name", "text"), [shape[:2] for shape in SHAPES if shape[2]])
@pytest.mark.parametrize("new", ["Sift it", "Sift it\n\n## twice\n- or more"])
def test_an_edit_and_a_new_entry_leave_the_others_alone(repo, name, text, new):
    store, path = store_named(name), PATHS[name]
    write(repo, {path: f"# Notes\n\n{text}"})
    folder = Folder(repo)
    first, *others = folder.entries(store, path)
    folder.apply(store.edit(folder.files, first, new))
    expected = [new, *(entry.own_text for entry in others)]
    assert [entry.own_text for entry in folder.entries(store, path)] == expected
    folder.apply(store.add(folder.files, path, Draft(first.kind, "Rest it")))
    assert set(expected) <= {entry.own_text for entry in folder.entries(store, path)}


@pytest.mark.parametrize(("name", "text"), [shape[:2] for shape in SHAPES if shape[2]])
def test_each_entry_goes_to_the_archive_and_back_alone(repo, name, text):
    def live():
        return {ref: e.text for ref, e in folder.everything().items() if not e.archived}

    write(repo, {PATHS[name]: f"# Notes\n\n{text}"})
    folder, store = Folder(repo), store_named(name)
    before, texts = tree(repo), live()
    for ref, entry in folder.everything().items():
        outcome = folder.apply(store.archive(folder.files, entry, "old"))
        assert live() == {other: text for other, text in texts.items() if other != ref}
        if name != "profile":  # Its archive is under another mount, which the stage translates.
            archived = folder.everything()[outcome.ref or ref]
            folder.apply(store_named(archived.store).restore(folder.files, archived))
            assert live() == texts
            folder.undo()
        folder.undo()
        assert tree(repo) == before


def test_a_hypothesis_in_a_log_becomes_a_bullet_to_be_counted(repo):
    store, path = store_named("domain"), PATHS["domain"]
    write(repo, {path: "2026-03-01: Steam helps\n2026-03-02: Salt slows\n"})
    folder = Folder(repo)
    folder.apply(store.testify(folder.files, folder.entries(store, path)[0], Evidence("ok", True)))
    counted = [(entry.text, entry.confirmed) for entry in folder.entries(store, path)]
    assert counted == [("Steam helps", 1), ("Salt slows", 0)]


def test_confirming_an_entry_with_parts_leaves_it_whole(repo):
    store, path = store_named("domain"), PATHS["domain"]
    write(repo, {path: "## 2026-03-01: Steam helps\n### Key point\nThin crust.\n"})
    folder = Folder(repo)
    folder.apply(store.testify(folder.files, folder.entries(store, path)[0], Evidence("ok", True)))
    assert [(e.title, e.confirmed) for e in folder.entries(store, path)] == [("Steam helps", 1)]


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
