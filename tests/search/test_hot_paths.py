"""On an unchanged store, the commands that agents wait for load nothing heavy."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix

from tests.search.support import LEARNINGS, decide, opened, row
from tests.support import write
from workbench.actions import agent_requests
from workbench.disk.folders import user_folders
from workbench.model.entry import Evidence
from workbench.model.intent import AddEntry
from workbench.workspace import Workspace

HEAVY = {"pydantic", "yaml", "rich", "textual", "watchfiles"}
RUN = """
import sys
from workbench.cli.main import main

code = main(sys.argv[1:])
print(*sys.modules, file=sys.stderr)
sys.exit(code)
"""


@pytest.mark.parametrize(
    "command",
    [
        ["search", "pools"],
        ["search", "polos 缓存 kind:learning", "--json"],
        ["list"],
        ["list", "--kind", "proposal"],
        ["context", "Do pools leak?"],
        ["hook", "session-start"],
        ["hook", "prompt"],
        ["hook", "stop"],
    ],
    ids=" ".join,
)
def test_imports(repo, command):
    files = {
        LEARNINGS: row("a", "Pools leak"),
        "knowledge/db/rules.md": "- [RULE-001] Close pools\n",
    }
    write(repo, files | {".workbench/config.toml": "confirmations = 4\n"})
    decide(repo, "pin", opened(repo).get("a"))
    # A private proposal is read back from the index with its intents.
    ws = Workspace.open(repo)
    ws.apply(agent_requests.propose(ws, AddEntry("Drain idle pools"), Evidence("seen")))
    opened(repo)
    event = json.dumps({"cwd": str(repo), "session_id": "s", "prompt": "Do pools leak?"})
    done = subprocess.run(
        [sys.executable, "-c", RUN, *command], cwd=repo, input=event, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "pools" in done.stdout.lower() or command == ["hook", "stop"]
    assert "Drain idle pools" in done.stdout or "proposal" not in command
    assert HEAVY & set(done.stderr.split()) == set()
    assert "workbench.model.plan" not in done.stderr.split()


@pytest.mark.parametrize("hook", ["session-start", "prompt", "stop"])
def test_a_hook_on_unchanged_files_searches_for_none(repo, monkeypatch, hook):
    for name in [name for name in os.environ if name.startswith(("WORKBENCH_HOME", "XDG_"))]:
        monkeypatch.delenv(name)
    write(repo, {"AGENTS.md": "- Drain pools\n", "knowledge/db/rules.md": "- Close pools\n"})
    # Not within a tick of the writes.
    while not any(Path(Workspace.open(repo).paths.own.cache).rglob("discovery.jsonl")):
        pass
    Workspace.open(repo)
    event = json.dumps({"cwd": str(repo), "session_id": "s", "prompt": "Close the pools"})
    done = subprocess.run(
        [sys.executable, "-c", RUN, "hook", hook], input=event, capture_output=True, text=True
    )
    assert "Close pools" in done.stdout or hook == "stop"
    spared = {"threading", "workbench.disk.discovery", "workbench.model.plan"}
    spared |= {"platformdirs"} if sys.platform != "win32" else set()
    spared |= {"tantivy"} if hook == "stop" else set()
    assert spared & set(done.stderr.split()) == set()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows always asks platformdirs")
@pytest.mark.parametrize(("platform", "library"), [("linux", Unix), ("darwin", MacOS)])
def test_the_usual_folders_are_those_of_platformdirs(monkeypatch, platform, library):
    for name in [name for name in os.environ if name.startswith(("WORKBENCH_HOME", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(sys, "platform", platform)
    found = library("workbench", appauthor=False)
    theirs = found.user_config_dir, found.user_data_dir, found.user_state_dir, found.user_cache_dir
    assert user_folders() == tuple(map(os.path.realpath, theirs))
