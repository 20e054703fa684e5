"""`Entry.fields` holds whatever labels a file's author chose, so nothing is decided by it."""

import re
from pathlib import Path

import workbench
from tests.support import write

LOOKUP = re.compile(
    r"\.field\(|dict\((?:entry|skill)\.fields\)[.\[]|(?<!\w, value) in entry\.fields"
)


def test_no_code_looks_a_field_up_by_its_label():
    files = Path(workbench.__file__).parent.rglob("*.py")
    assert [file.name for file in files if LOOKUP.search(file.read_text("utf-8"))] == []


def test_a_row_with_a_key_named_like_a_field_is_no_revision(cli, repo):
    rows = [f'{{"note": "{note}", "Revision of": "the menu"}}\n' for note in ("Weigh", "Rest")]
    write(repo, {"learnings.jsonl": "".join(rows)})
    assert sorted(entry["text"] for entry in cli.json("list")) == ["Rest", "Weigh"]


def test_a_column_named_section_does_not_say_where_a_row_goes_back(cli, repo):
    table = "| Lesson | Section |\n|---|---|\n| {} | Cakes |\n| {} | Cakes |\n"
    bread, cakes = table.format("Weigh it", "Rest it"), table.format("Fold it", "Cool it")
    text = f"# Lessons\n\n## Bread\n\n{bread}\n## Cakes\n\n{cakes}"
    write(repo, {"tasks/lessons.md": text})
    [ref] = [entry["ref"] for entry in cli.json("list") if "Rest it" in entry["text"]]
    cli.json("archive", ref)
    [archived] = cli.json("list", "--archived")
    cli.json("restore", archived["ref"])
    assert (repo / "tasks/lessons.md").read_text() == text
