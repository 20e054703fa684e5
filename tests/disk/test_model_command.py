import json
import os
import select
import sys
from types import SimpleNamespace

import pytest

from tests.features.skills.library import script_model
from tests.support import write
from workbench.clients import client_named
from workbench.disk import model_command
from workbench.disk.detach import MARKER
from workbench.disk.faults import read_faults
from workbench.disk.model_command import ModelFailed, ask_model, extract
from workbench.disk.paths import WorkspacePaths

ANSWER = {"operations": [{"text": "a } in ```text```"}]}
BARE = json.dumps(ANSWER)


def ask(repo, prompt="hello", **options):
    return ask_model(
        WorkspacePaths.open(repo), prompt, lambda answer: answer.value, source="test", **options
    )


@pytest.mark.parametrize(
    "output",
    [
        BARE,
        f"Here {{you}} are, not {{}}:\n```json\n{BARE}\n```\nAnything else?",
        f'<think>maybe {{"operations": [oops</think>\n{BARE}',
        f"\x1b[?25l{BARE}\x1b[?25h",
        json.dumps({"type": "result", "result": "", "structured_output": ANSWER}),
        json.dumps({"type": "result", "is_error": False, "result": f"```json\n{BARE}\n```"}),
        json.dumps({"result": BARE}),
        json.dumps([{"type": "system", "tools": ["x"] * 99}, {"type": "result", "result": BARE}]),
    ],
)
def test_the_object_is_found_in_what_the_presets_print(output):
    assert extract(output).value == ANSWER


@pytest.mark.parametrize(
    "output",
    [
        "",
        "Sorry.",
        BARE[:-2],
        '{"a":' * 9999,
        '{"type": "result", "is_error": true, "result": "{}"}',
    ],
    ids=["empty", "prose", "cut off", "deep", "error"],
)
def test_what_is_no_answer(output):
    with pytest.raises(ValueError):
        extract(output)


def test_the_command_runs_marked_and_away_from_the_repository(repo, monkeypatch):
    monkeypatch.chdir(repo)
    script_model(f"print(json.dumps(dict(p=prompt, m=os.environ['{MARKER}'], ls=os.listdir())))")
    prompt = "$(date) 你好 " * 50_000
    assert ask(repo, prompt) == {"p": prompt, "m": "1", "ls": []}


def test_the_curator_may_have_its_own_command(repo):
    script_model("print('{}')", key="curator_command")
    assert ask(repo, curator=True) == {}
    with pytest.raises(ModelFailed, match="No model"):
        ask(repo)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("print('no idea')", "no JSON object in 'no idea'"),
        ("sys.exit('please log in')", r"status 1 \(please log in\)"),
        ("while True: print('x' * 9999)", "over 4 MB"),
    ],
)
def test_a_failure_is_kept_for_doctor(repo, cli, code, cause):
    script_model(code)
    with pytest.raises(ModelFailed, match=cause) as failure:
        ask(repo)
    assert failure.value.cause in cli("doctor").out


def test_a_missing_command(repo, home):
    write(home, {"workbench/config/config.toml": 'model_command = "no-such-model --fast"'})
    with pytest.raises(ModelFailed, match="'no-such-model' can't be started"):
        ask(repo)
    assert len(read_faults(WorkspacePaths.open(repo).own)) == 1


def test_a_time_out_ends_the_children_too(repo, tmp_path, monkeypatch):
    os.mkfifo(fifo := tmp_path / "held")
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    hold = f"held = os.open({str(fifo)!r}, os.O_WRONLY); os.fork() or os.write(held, b'!')"
    script_model(f"{hold}; import signal; signal.pause()", timeout=2)

    def clock():
        """The time is up once the command has a child, however slowly it starts."""
        yield 0
        select.select([reader], [], [])
        yield 3

    monkeypatch.setattr(model_command, "time", SimpleNamespace(monotonic=clock().__next__))
    with pytest.raises(ModelFailed, match="within 2 s"):
        ask(repo)
    assert os.read(reader, 1) == b"!"
    # The pipe ends when the last process that holds it has.
    assert select.select([reader], [], [], 20)[0] and os.read(reader, 1) == b""
    os.close(reader)


# It stands in for an agent: it lists what it is asked to, and otherwise tells how it was run.
AGENT = """#!{python}
import json, os, sys
if sys.argv[1] in ("debug", "mcp"):
    sys.exit(print({listing!r}))
files = {{name: open(name).read() for name in os.listdir() if os.path.isfile(name)}}
home = os.environ.get("CODEX_HOME")
links = home and {{name: os.readlink(f"{{home}}/{{name}}") for name in os.listdir(home)}}
print(json.dumps(dict(words=sys.argv[1:], files=files, links=links)))
"""
MODELS = json.dumps({"models": [{"slug": "pilot", "tool_mode": "code_mode_only"}]})


def run_as(agent, listing, repo, home, *more):
    write(home, {agent: AGENT.format(python=sys.executable, listing=listing)})
    (home / agent).chmod(0o755)
    command = [str(home / agent), *client_named(agent).model_command[1:], *more]
    write(home, {"workbench/config/config.toml": f"model_command = {json.dumps(command)}"})
    return ask(repo)


def test_each_of_the_persons_servers_is_turned_off_by_its_name(repo, home):
    ran = run_as("copilot", '{"mcpServers": {"tides": {}}}', repo, home)
    assert ran["words"][-1] == "--disable-mcp-server=tides"
    ran = run_as("opencode", '{"mcp": {"tides": {"type": "local"}}}', repo, home)
    assert json.loads(ran["files"]["opencode.json"])["mcp"] == {"tides": {"enabled": False}}


def test_codex_gets_its_models_without_their_tools_if_it_can_list_them(repo, home):
    [model] = json.loads(run_as("codex", MODELS, repo, home)["files"]["models.json"])["models"]
    assert (model["slug"], model["tool_mode"]) == ("pilot", None)
    assert run_as("codex", "Unknown command", repo, home)["files"] == {}


@pytest.mark.parametrize(
    ("files", "option", "linked"),
    [
        (["AGENTS.md", "auth.json", ".env", "config.toml"], "--json", ["auth.json", ".env"]),
        (["AGENTS.override.md"], '--config=model_providers.p={"env_key" = "KEY"}', []),
        (["AGENTS.md", "auth.json"], '--config=cli_auth_credentials_store="auto"', None),
        (["AGENTS.md"], "--json", None),
        (["auth.json"], "--json", None),
    ],
)
def test_codex_gets_another_home_only_where_its_sign_in_follows(repo, home, files, option, linked):
    write(home / ".codex", dict.fromkeys(files, "Mine"))
    links = run_as("codex", MODELS, repo, home, option)["links"]
    assert links == (None if linked is None else {n: str(home / ".codex" / n) for n in linked})
    assert {file.name: file.read_text() for file in (home / ".codex").iterdir()} == dict.fromkeys(
        files, "Mine"
    )
