import pytest
import yaml

from tests.stores.bench import Folder
from tests.support import write
from workbench.model.entry import Draft
from workbench.model.errors import Refusal
from workbench.stores.base import Document
from workbench.stores.lessons import STORE
from workbench.text.dates import today

PATH = "tasks/lessons.md"
ARCHIVE = "tasks/lessons-archive.md"


def read(text):
    return STORE.parse(Document(PATH, text)).entries


def add(repo, path, text="Sift the flour"):
    folder = Folder(repo)
    return folder.apply(STORE.add(folder.files, path, Draft("learning", text)))


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("## Flour\n- Fix: sieve it\n- Keep it dry\n- Date the bag\n", 3),
        ("## Lessons\n- Mistake: guessed\n  Rule: weigh\n", 1),
        ("## 2026-03-01\n- Weigh it\n- Label it\n", 2),
        ("## [2026-03-01]\n- Weigh it\n- Label it\n", 2),
        ("## 2026-03-01: Weigh it\n- cups vary\n- so do spoons\n", 1),
        ("## Monday\n### Lesson 1: Weigh it\nCups vary.\n### Lesson 2: Label it\nJars match.\n", 2),
        ("## Weigh it\n### Problem\nCups vary.\n### Fix\n- Use the scale\n", 1),
        ("## Weigh it\n- **Context**: cups vary\n- **Rule**: use the scale\n", 1),
    ],
)
def test_a_heading_is_a_topic_or_a_lesson_by_what_is_under_it(text, titles):
    assert len(read(f"# Lessons\n\n{text}")) == titles


@pytest.mark.parametrize(
    "text",
    [
        "## Entry template (short)\n### Title\n- Mistake: what went wrong\n",
        "## Log\n### YYYY-MM-DD - Title\n**Mistake:** what went wrong\n",
        "### [Date: when]\n**Mistake:** what went wrong\n",
        "Read this at:\n- the start of a session\n\n## Entries\n\n(none yet)\n",
        "## Lessons\n- **Date:** YYYY-MM-DD\n- **Mistake:** …\n- **Rule:**\n",
        "```\n- an example\n```\n",
        "| Date | Lesson |\n|---|---|\n| YYYY-MM-DD | What was learned |\n| - | - |\n",
    ],
)
def test_templates_and_instructions_are_not_lessons(text):
    assert read(f"# Lessons\n\n{text}") == []


def test_a_lesson_written_below_the_template_still_shows():
    [entry] = read("## Format\nLike so.\n### 2026-03-01 - Weigh it\nCups vary.\nTags: a, b\n")
    assert (entry.title, entry.created, entry.tags) == ("Weigh it", "2026-03-01", ("a", "b"))


def test_a_row_is_titled_by_its_lesson_and_the_other_cells_are_fields_too():
    [entry] = read(
        "| # | Date | Mistake | Lesson |\n|-|-|-|-|\n| 1 | 1 March 2026 | a \\| b | Weigh |\n"
    )
    assert (entry.title, entry.created, entry.field("Mistake")) == ("Weigh", "2026-03-01", "a | b")
    assert entry.text.startswith("Mistake: a | b\n")


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("* Weigh it", "\n* Sift the flour\n"),
        ("1. Weigh it\n\n2. Label it\n", "\n3. Sift the flour\n"),
        ("- **2026-03-01:** Weigh it\n", "- **{today}:** Sift the flour\n"),
        ("### L-09: Weigh it\nOften.\n", "\n### L-10: Sift the flour\n\n- Date: {today}\n"),
        ("| # | Date | Lesson |\n|-|-|-|\n| 7 | | Weigh |\n", "| 8 | {today} | Sift the flour |\n"),
    ],
)
def test_a_new_lesson_takes_the_style_of_the_file(repo, text, added):
    write(repo, {PATH: text})
    add(repo, PATH)
    assert (repo / PATH).read_text() == text + added.format(today=today())


def test_restoring_brings_back_a_file_that_has_gone(repo):
    write(repo, {PATH: "## Flour\n\n| Lesson |\n|---|\n| Weigh it |\n"})
    folder = Folder(repo)
    [entry] = folder.entries(STORE, PATH)
    folder.apply(STORE.archive(folder.files, entry, "old"))
    (repo / PATH).unlink()
    folder.apply(STORE.restore(folder.files, folder.entries(STORE, ARCHIVE)[0]))
    assert [e.ref for e in folder.entries(STORE, PATH)] == [entry.ref]


def test_an_instructions_file_gets_a_last_bullet_and_no_entry(repo):
    text = "# Agents\n\n## Baking\n\nMind the oven.\n"
    write(repo, {"AGENTS.md": text})
    assert add(repo, "AGENTS.md").ref is None
    add(repo, "AGENTS.md", "Rest it\n# well")
    added = "\n## Lessons\n\n- Sift the flour\n- Rest it\n  \\# well\n"
    assert (repo / "AGENTS.md").read_text() == text + added


def test_a_file_that_config_names_is_a_store(repo):
    write(repo, {".workbench/config.toml": '[stores]\nlessons = ["docs/**/*.md"]\n'})
    outcome = add(repo, "docs/tips.md")
    assert [entry.ref for entry in Folder(repo).entries(STORE, "docs/tips.md")] == [outcome.ref]


def test_a_new_note_gets_frontmatter_and_a_row_in_the_readme(repo):
    readme = "| File | Topic |\n|---|---|\n| [a.md](a.md) | A |\n"
    write(repo, {"notes/README.md": readme})
    add(repo, "notes/dry-flour.md")
    assert (repo / "notes/dry-flour.md").read_text() == (
        '---\ntitle: "Dry flour"\nstatus: active\n---\n\n# Dry flour\n\n- Sift the flour\n'
    )
    row = "| [dry-flour.md](dry-flour.md) | Dry flour |\n"
    assert (repo / "notes/README.md").read_text() == readme + row


def test_yaml_takes_the_text_as_comments(repo):
    write(repo, {"specs/oven.yaml": "heat: |\n  high\n"})
    add(repo, "specs/oven.yaml", "one: two\n- three\u2028four: \x1b\x85five: 5")
    text = (repo / "specs/oven.yaml").read_text()
    assert (yaml.safe_load(text), "# one: two\n" in text) == ({"heat": "high\n"}, True)


def test_a_maestro_spec_file_gets_a_tagged_entry(repo):
    (repo / ".workflow").mkdir()
    add(repo, ".workflow/specs/test-conventions.md")
    assert (
        '<spec-entry category="test"' in (repo / ".workflow/specs/test-conventions.md").read_text()
    )


@pytest.mark.parametrize("path", ["package.json", "setup.py", "Makefile", "a.toml"])
def test_a_file_that_prose_would_break_is_refused(repo, path):
    with pytest.raises(Refusal, match="would break"):
        add(repo, path)
