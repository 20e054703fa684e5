"""What only holds a store together is no entry, and what looks like it but teaches still is."""

import json

import pytest

from tests.stores.test_meaning import read
from tests.support import write
from workbench.stores.base import Document
from workbench.stores.catalog import store_named

DIGEST = "docs/solutions/patterns/critical-patterns.md"
FORM = "# Memory\n\nEach memory is a file:\n\n```\nname: <slug>\ntype: project\n```\n\n"


@pytest.mark.parametrize(
    ("row", "is_entry"),
    [
        ({"pattern": "I told you", "prompt_fragment": "I told you to oil the tins"}, False),
        ({"pattern": "that is not it", "prompt": "No, that is not it at all"}, False),
        ({"pattern": "again", "prompt_fragment": "oil again"}, False),
        ({"pattern": "Oil the tins before each bake", "prompt": "why do they stick"}, True),
        ({"pattern": "Oil tins", "command": "bake --oil --tins all"}, True),
        ({"lesson": "Oil tins", "prompt": "why do they stick"}, True),
    ],
)
def test_a_prompt_and_the_pattern_that_it_matched_are_telemetry(row, is_entry):
    assert bool(read("jsonl", json.dumps(row) + "\n", "learnings.jsonl")) == is_entry


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("What matters most.\n\n_No patterns promoted yet._\n", []),
        ("Oil the tins.\n", ["Patterns"]),
        ("## How Patterns Are Added\n\nAfter a third slip.\n", []),
        ("## Index\n\n| # | Name |\n|---|---|\n| 1 | [Tins](./tins.md) |\n", []),
        ("## Index\n\n- [Tins](#tins)\n\n## Tins\n\nOil them.\n", ["Tins"]),
        ("## Add an index\n\n- Orders need one\n- See [why](why.md)\n", ["Add an index"]),
        ("## Accepted Formats\n\n### Short\n\n```markdown\n### [Name]\n```\n", []),
        ("## Accepted formats\n\n```\nPNG, JPEG\n```\n", ["Accepted formats"]),
    ],
)
def test_a_digest_keeps_only_its_patterns(text, titles):
    assert [entry.title for entry in read("solutions", f"# Patterns\n\n{text}", DIGEST)] == titles


def test_the_legend_of_a_form_is_no_memory():
    assert not read("claude_memory", FORM + "Types: `user` (who) or `project` (what).\n")
    assert len(read("claude_memory", FORM + "Ovens: the left one runs hot.\n")) == 1


SKELETON = "```\n## [YYYY-MM-DD] NAME\n- **Ofen**: welcher\n- **Abhilfe**: was half\n```\n"
WHEN = "## Anleitung\n\nAdd an entry when:\n- A loaf sinks\n- A tin rusts\n\n"
RECORD = "\n## [LRN-20260301-001] insight\n\n### Summary\nOil the tins\n"


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("lessons", f"## Aufbau\n\n{SKELETON}", 0),
        ("lessons", f"## Aufbau\n\nThe till rejects any other order.\n\n{SKELETON}", 1),
        ("lessons", "## Changelog\n\n```\n## [YYYY-MM-DD]\n### Added\n```\n", 1),
        ("profile", "## About this file\n\nWhat the bakery wants remembered.\n", 0),
        ("profile", "## About this oven\n\nIt runs hot on the left.\n", 1),
        ("profile", "Distilled from the night shift's talk.\n", 0),
        ("profile", "Trained with a miller in Ghent.\n", 1),
        ("profile", "**Ovens:** `docs/ovens.md`\n**Tins:** `tins.md`, `oil.py`\n", 0),
        ("profile", "**Never edit:** `docs/ovens.md`\n**Tins:** `tins.md`\n", 1),
        ("profile", "**Ovens:** `ovens.md` is out of date\n**Tins:** `tins.md`\n", 1),
        ("improvement", f"{WHEN}## Aufbau\n\n{SKELETON}{RECORD}", 1),
        ("improvement", f"## Aufbau\n\n{SKELETON}\n{WHEN}{RECORD}", 3),
        ("improvement", f"## Tins\n\n- Dry them\n\n## Aufbau\n\n{SKELETON}{RECORD}", 2),
    ],
)
def test_a_files_words_on_itself_and_their_look_alikes(name, text, count):
    assert len(read(name, f"# Notes\n\n{text}")) == count


def test_doctor_names_a_list_that_was_taken_for_when_to_log():
    log = Document(".learnings/LEARNINGS.md", f"# Notes\n\n{WHEN}## Aufbau\n\n{SKELETON}{RECORD}")
    assert list(store_named("improvement").unread(log)) == [range(5, 7)]


@pytest.mark.parametrize(("opening", "count"), [("Each learning has:\n\n", 0), ("", 1)])
def test_the_form_in_a_readme_is_no_lesson(opening, count):
    text = f"# Notes\n\n## Format\n\n{opening}- **Cause:** the till\n- **Fix:** two decimals\n"
    assert len(read("improvement", text, ".learnings/README.md")) == count


@pytest.mark.parametrize(("text", "count"), [("Habits collected by the agent.", 0), ("Bakes.", 1)])
def test_a_line_on_where_the_memories_of_hermes_come_from(text, count):
    assert len(read("profile", f"# Memory\n\n{text}\n", "memories/MEMORY.md")) == count


def test_doctor_names_pages_in_no_domain_and_its_remedy_reads_them(cli, repo):
    pages = {
        "INDEX.md": "- [Tins](tins.md)\n",
        "README.md": "# Notes\n",
        "tins.md": "# Lessons\n\n- Oil them\n",
    }
    write(repo, {f"knowledge/{name}": text for name, text in pages.items()})
    said = cli("doctor").out
    assert "knowledge/tins.md:1: In no entry: 1 page" in said
    setting = 'lessons = ["knowledge/*.md"]'
    assert setting in said
    write(repo, {".workbench/config.toml": f"[stores]\n{setting}\n"})
    assert [entry["title"] for entry in cli.json("list", "--kind", "all")] == ["Oil them"]
    assert "In no entry" not in cli("doctor").out
    cli.json("archive", cli.json("list")[0]["ref"])
    assert [entry["title"] for entry in cli.json("list", "--archived")] == ["Oil them"]
