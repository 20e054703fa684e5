"""An agent is its module and a line in the list: a made-up one, shaped unlike the others, works."""

import io
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.support import write
from workbench import clients
from workbench.actions.connect import connect, disconnect
from workbench.agents.hooks import run_hook
from workbench.clients.record import Client, Hooks, home_at

HOOKS = Hooks(
    file="hooks.json",
    events={"session-start": "begin", "prompt": "ask"},
    read=lambda event: {"cwd": event.get("folder"), "prompt": event.get("words")},
    answer=lambda event, context, notice: {"for": event, "say": context},
)


@pytest.fixture
def wren(monkeypatch):
    client = Client(name="wren", title="Wren", home=home_at("WREN_HOME", "~/.wren"), hooks=HOOKS)
    monkeypatch.setitem(sys.modules, "workbench.clients.wren", SimpleNamespace(CLIENT=client))
    monkeypatch.setattr(clients, "CLIENTS", clients.CLIENTS | {"wren": ()})


@pytest.mark.parametrize("name", clients.CLIENTS)
def test_a_record_is_named_as_its_module(name):
    assert clients.client_named(name).name == name


def test_hooks_of_another_shape_are_installed_and_removed(wren, ws, home):
    ws.apply(connect(ws, "wren", hooks=True))
    hooks = json.loads((home / ".wren/hooks.json").read_text())["hooks"]
    assert list(hooks) == ["begin", "ask"]
    assert hooks["ask"][0]["hooks"][0]["command"].endswith(" hook prompt --agent wren")
    ws.apply(disconnect(ws, "wren"))
    assert not (home / ".wren/hooks.json").exists()


def test_a_hook_reads_and_answers_in_its_agents_shape(wren, repo, monkeypatch, capsys):
    write(repo, {"learnings.jsonl": '{"insight": "Ferries leave from the north pier"}\n'})
    event = json.dumps({"folder": str(repo), "words": "Which pier do the ferries leave from?"})
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(event.encode())))
    assert run_hook(["hook", "prompt", "--agent", "wren"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["for"] == "ask"
    assert "north pier" in answer["say"]


def test_the_records_import_nothing_heavy():
    code = "import sys, workbench.clients as c; list(c.clients()); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {f"workbench.clients.{name}" for name in clients.CLIENTS} <= set(loaded)
    assert not {"pydantic", "sqlite3", "yaml", "tantivy", "subprocess"} & set(loaded)


@pytest.mark.parametrize("agents", [[], ["claude"]])
def test_a_search_imports_only_the_connected_agents(cli, repo, agents):
    for agent in agents:
        cli.json("connect", agent)
    code = "import sys; from workbench.cli.main import main; main(['list']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=repo, text=True).split()
    assert [name for name in clients.CLIENTS if f"workbench.clients.{name}" in loaded] == agents
