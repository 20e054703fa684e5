"""The MCP server, `connect` without an agent, Codex's trust, and what `doctor` says of agents."""

import json
import os
import pty
import subprocess
import sys
import tomllib

import pytest

from tests.fixtures import DOMAIN
from tests.support import tree, write
from workbench.clients import client_named, with_mcp

ELSEWHERE = "/gone/bin/workbench"
FIRST_EVENTS = {"SessionStart": "session-start", "UserPromptSubmit": "prompt", "Stop": "stop"}
SAVED = {
    ".json": [
        None,
        "{ }\n",
        '{"KEY": {}}',
        '{\n\t"theme": "é",\n\t"KEY": {\n\t\t"db": {"command": "db"}\n\t}\n}',
        '\ufeff{\r\n  "theme": 1.50\r\n}\r\n',
    ],
    ".toml": [
        None,
        "",
        '[tui]\ntheme = "m" # mine',
        '[mcp_servers.db]\r\ncommand = "db"\r\n\r\n# Last\r\n[other]\r\n',
        'mcp_servers = {db = {command = "db"}}\n',
    ],
}


@pytest.fixture(autouse=True)
def no_real_agents(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


def theirs(home):
    return {name: data for name, data in tree(home).items() if not name.startswith("workbench/")}


def first_hooks(program):
    """As release 0.1.0 installed them."""
    hooks = {
        event: [
            {"hooks": [{"type": "command", "command": f"{program} hook {name}", "timeout": 15}]}
        ]
        for event, name in FIRST_EVENTS.items()
    }
    return json.dumps({"hooks": hooks}, indent=2) + "\n"


def status(cli, agent):
    return next(each for each in cli.json("doctor", "--agents") if each["agent"] == agent)


@pytest.mark.parametrize("agent", with_mcp())
@pytest.mark.parametrize("saved", range(5))
def test_the_server_is_registered_once_and_disconnect_gives_the_bytes_back(cli, home, agent, saved):
    client = client_named(agent)
    file = client.mcp.file(client.home())
    if (text := SAVED[os.path.splitext(file)[1]][saved]) is not None:
        write(home, {os.path.relpath(file, home): text.replace("KEY", client.mcp.key)})
    before = theirs(home)
    cli.json("connect", agent, "--mcp")
    cli.json("connect", agent, "--hooks")
    with open(file, encoding="utf-8-sig") as stream:
        settings = (tomllib.loads if agent == "codex" else json.loads)(stream.read())
    assert '"mcp"]' in json.dumps(settings[client.mcp.key]["workbench"])
    assert not cli.json("connect", agent, "--hooks", "--mcp")["applied"]
    assert status(cli, agent)["mcp"] == "installed"
    cli.json("disconnect", agent)
    assert theirs(home) == before


def test_a_server_that_the_person_listed_is_theirs(cli, home):
    write(home, {".codex/config.toml": '[mcp_servers.workbench]\ncommand = "workbench"\n'})
    before = theirs(home)
    assert "of your own" in cli.json("connect", "codex", "--mcp")["warnings"][0]
    cli.json("disconnect", "codex")
    assert theirs(home) == before


@pytest.mark.parametrize(
    ("own", "wait"),
    [("#:schema ./codex.json\n[tui]\n", 10000), ("mcp_optional_startup_grace_ms = 0\n", 0)],
)
def test_codex_is_asked_to_wait_for_the_server_but_not_to_depend_on_it(cli, home, own, wait):
    write(home, {".codex/config.toml": own})
    cli.json("connect", "codex", "--mcp")
    text = (file := home / ".codex/config.toml").read_text()
    assert text.splitlines()[0] == own.splitlines()[0] and "required" not in text
    assert tomllib.loads(text)["mcp_optional_startup_grace_ms"] == wait
    # As after `codex mcp remove workbench`.
    file.write_text(text.partition("\n[mcp_servers")[0])
    cli.json("disconnect", "codex")
    assert file.read_text() == own


def test_what_codex_adds_after_the_server_stays(cli, home):
    write(home, {".codex/config.toml": 'model = "m"\n'})
    cli.json("connect", "codex", "--mcp")
    file, later = home / ".codex/config.toml", '\n[projects."/a"]\ntrust_level = "trusted"\n'
    file.write_text(file.read_text() + later)
    cli.json("disconnect", "codex")
    assert file.read_text() == f'model = "m"\n{later}'


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [("codex", ".codex/config.toml", "a = 1\nb ="), ("claude", ".claude.json", '{\n"a": }')],
)
def test_a_damaged_list_of_servers_is_named_and_left_alone(cli, home, agent, file, text):
    write(home, {file: text + "\n"})
    before, refused = theirs(home), cli("connect", agent, "--hooks", "--mcp")
    assert (refused.code, f"{file}:2" in refused.err, theirs(home)) == (1, True, before)


def test_disconnect_moves_the_trust_of_the_hooks_behind_ours(cli, home):
    cli.json("connect", "codex", "--hooks")
    file = home / ".codex/hooks.json"
    settings = json.loads(file.read_text())
    settings["hooks"]["Stop"] += [{"hooks": [{"command": name}]} for name in ("new", "say")]
    file.write_text(json.dumps(settings))

    def notes(*pairs):
        table = '\n[hooks.state."{}:{}"]\ntrusted_hash = "{}"\n'
        return 'model = "m"\n' + "".join(table.format(file, *pair) for pair in pairs)

    write(home, {".codex/config.toml": notes(("stop:0:0", "ours"), ("stop:2:0", "say"))})
    cli.json("disconnect", "codex")
    assert (home / ".codex/config.toml").read_text() == notes(("stop:1:0", "say"))


def test_without_an_agent_each_installed_one_is_offered(cli, home, tmp_path):
    write(home, {".codex/x": "", ".gemini/settings.json": "[]"})
    write(tmp_path, {"bin/claude": ""})
    (tmp_path / "bin/claude").chmod(0o755)
    before, shown = theirs(home), cli("connect")
    assert ".claude/settings.json" in shown.out and ".codex/hooks.json" in shown.out
    assert "--yes" in shown.out and "not a JSON object" in shown.err
    assert (shown.code, theirs(home)) == (1, before)
    write(home, {".gemini/settings.json": "{}"})
    assert not any(each["applied"] for each in cli.json("connect", "--yes", "--dry-run"))
    done = cli.json("connect", "--yes", "--mcp")
    assert [each["agent"] for each in done if each["applied"]] == ["claude", "codex", "gemini"]
    assert cli("connect").out.count("Already connected") == 3


def test_on_a_terminal_it_asks_about_each(cli, home, repo):
    write(home, {".claude/x": "", ".codex/x": ""})
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\ny\n")
    command = [sys.executable, "-P", "-m", "workbench", "connect"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, cwd=repo)
    os.close(keyboard), os.close(terminal)
    assert "Connect Claude Code?" in done.stderr
    assert [status(cli, agent)["connected"] for agent in ("claude", "codex")] == [False, True]


@pytest.mark.parametrize("repair", [("doctor", "--fix"), ("connect", "claude")])
@pytest.mark.parametrize(("program", "cause"), [(sys.executable, "subagents"), (ELSEWHERE, "gone")])
def test_earlier_hooks_are_brought_up_to_date(cli, home, repair, program, cause):
    cli.json("connect", "claude")
    command = program if program == ELSEWHERE else f"{program} -P -m workbench"
    write(home, {".claude/settings.json": first_hooks(command)})
    [problem] = cli.json("doctor")
    assert problem["fixable"] and cause in problem["cause"]
    assert status(cli, "claude")["command_exists"] == (program != ELSEWHERE)
    cli.json(*repair)
    assert cli.json("doctor") == []
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    assert [len(groups) for groups in hooks.values()] == [1] * 5
    cli.json("disconnect", "claude")
    assert not (home / ".claude/settings.json").exists()


@pytest.mark.parametrize("agent", with_mcp())
def test_a_program_that_has_moved_is_noticed_and_repaired(cli, home, agent):
    cli.json("connect", agent, "--hooks", "--mcp")
    good, program = theirs(home), status(cli, agent)["command"]
    write(home, {name: data.decode().replace(program, ELSEWHERE) for name, data in good.items()})
    assert sum(ELSEWHERE in p["cause"] and p["fixable"] for p in cli.json("doctor")) == 2
    cli.json("doctor", "--fix")
    assert theirs(home) == good


def test_doctor_says_when_a_hook_ran_and_what_it_handed_over(cli, home, repo):
    write(repo, DOMAIN)
    write(home, {"workbench/state/sessions-kept": ""})  # So that no copying outlives the test.
    cli.json("connect", "codex", "--hooks")
    assert "connected, hooks installed, not trusted" in cli("doctor").out
    assert status(cli, "codex")["last_run"] is None
    event = {"cwd": str(repo), "session_id": "s", "transcript_path": "rollout-1.jsonl"}
    cli("hook", "session-start", stdin=json.dumps(event))
    found = status(cli, "codex")
    assert (found["last_run"]["hook"], found["last_run"]["project"]) == ("session-start", str(repo))
    [rule] = cli.json("search", "Quote times in port time", "--kind", "rule")
    assert rule["ref"] in found["last_handover"]["refs"] and rule["ref"] in cli("doctor").out
    assert status(cli, "claude")["last_run"] is None
