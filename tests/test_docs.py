import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from workbench.cli import table
from workbench.cli.parser import parse
from workbench.model.settings import Settings
from workbench.tui.table import actions
from workbench.workspace import Workspace

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]


def blocks(page, language):
    text = (PROJECT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)


def test_the_readmes_examples_run(repo):
    [script] = [block for block in blocks("README.md", "sh") if block.startswith("workbench")]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=repo,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Undid" in done.stdout


def test_the_python_example_runs(repo, monkeypatch, capsys):
    monkeypatch.chdir(repo)
    [example] = blocks("docs/python-api.md", "python")
    exec(example, {})
    assert "+- [HYP-001] Warm caches" in capsys.readouterr().out


def test_every_help_example_parses():
    commands = [c for name in table.COMMANDS for c in table.load(name).values()]
    for example in (example for command in commands for example in command.examples):
        words = shlex.split(re.split(r" [<>|]", example)[0])
        assert parse(words)[0] is not None, example


def test_every_action_is_in_the_key_reference():
    page = (PROJECT / "docs/keys.md").read_text(encoding="utf-8")
    assert [a.id for a in actions() if f"| `{a.id}` | {a.help} |" not in page] == []


def test_every_setting_is_documented():
    page = (PROJECT / "docs/settings.md").read_text(encoding="utf-8")
    assert [name for name in Settings._fields if f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_projects_own_knowledge_reads_cleanly():
    ws = Workspace.open(PROJECT, read_only=True)
    assert {"fact", "antipattern", "hypothesis"} <= set(ws.index.counts("kind"))
    assert ws.index.problems() == []
