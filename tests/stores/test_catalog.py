import pytest

from benchmarks.limits import sample_paths
from tests.stores.bench import Folder
from tests.support import write
from workbench.stores.catalog import STORE_NAMES

ROW, BULLET = '{"insight": "Weigh it"}\n', "# Notes\n\n- Weigh it\n"
PLACES = {
    "artifacts/memory/learnings.jsonl": "jsonl",
    "memory/learnings.jsonl": "jsonl",
    "learnings.jsonl": "jsonl",
    ".learnings.jsonl": "jsonl",
    "docs/learnings.jsonl": "jsonl",
    ".claude/learnings.jsonl": "jsonl",
    ".claude/memory/learnings.jsonl": "jsonl",
    ".workflow/learning/lessons.jsonl": "jsonl",
    "apps/café shop/.workflow/specs/learnings.md": "maestro",
    "docs/knowledge/pain de mie/rules.md": "domain",
    "tasks/lessons.md": "lessons",
    ".claude/memory/MEMORY.md": "claude_memory",
}


@pytest.mark.parametrize(("path", "store"), PLACES.items())
def test_a_store_is_found_at_each_usual_place(repo, path, store):
    write(repo, {path: ROW if store == "jsonl" else BULLET})
    found = Folder(repo).everything().values()
    assert [(entry.store, entry.path, entry.text) for entry in found] == [(store, path, "Weigh it")]


def test_gstack_is_read_once_it_is_named_and_approved(cli, repo, home):
    folder = ".gstack/projects/acme-shop"
    write(home, {f"{folder}/learnings.jsonl": ROW})
    write(repo, {".workbench/config.toml": f'[stores]\njsonl = ["~/{folder}/learnings.jsonl"]\n'})
    assert cli.json("list") == []
    cli.json("approve", home / folder)
    assert [entry["text"] for entry in cli.json("list")] == ["Weigh it"]


def test_the_benchmark_of_malformed_input_reaches_every_store():
    assert tuple(sample_paths()) == STORE_NAMES
