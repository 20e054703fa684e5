"""What only Claude Code and Codex have: reviews, rewinds, trust, memory folders and the plugin."""

import json
import re
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.real_clients.drivers import DRIVERS
from tests.real_clients.model import Call
from tests.real_clients.test_once import ASK, RULE, arrived, knowledge  # noqa: F401
from tests.real_clients.test_recording import record_all

BOTH = pytest.mark.parametrize("name", ["claude", "codex"])
PROJECT = Path(__file__).parents[2]
FINDING = {
    "file": "src/fares.py",
    "line": 12,
    "summary": "The fare is rounded twice",
    "failure_scenario": "A fare of 1.005 is charged as 1.02",
    "severity": "important",
}


def logged(machine):
    return "".join(log.read_text() for log in machine.repo.glob(".octopus/review-log/*.md"))


@BOTH
def test_a_subagent_gets_the_rules_and_its_findings_are_logged(machine, name):
    client = machine.connect(name)
    steps = client.delegate("Look at the fares", "BLOCKING: src/fares.py:12 It is rounded twice.")
    turn = client.say(ASK, *steps)
    [child] = [request for request in turn.requests if ASK not in request]
    assert arrived(child) == (1, 0)
    assert arrived(turn.last) == (1, 1)
    assert logged(machine).count("It is rounded twice") == 1


def test_a_codex_subagent_that_inherits_the_history_gets_and_keeps_nothing_twice(machine, request):
    client = machine.connect("codex")
    steps = client.delegate("Look", "Calm seas.", inherits=True)
    turn = client.say(ASK, client.shell("echo gangway"), *steps)
    assert set(map(arrived, turn.requests)) == {(1, 1)}
    hits = machine.workbench("sessions", "search", "gangway")
    assert {hit["session"] for hit in hits} == {turn.session}
    record_all(request, machine, "codex", "subagent")


@pytest.mark.parametrize(
    "report",
    [
        f"```json\n{json.dumps([FINDING], indent=2)}\n```",
        Call("ReportFindings", {"findings": [FINDING]}),
    ],
    ids=["printed", "called"],
)
def test_claude_codes_own_review_is_logged(machine, report):
    machine.connect("claude").say("/code-review", report)
    [line] = logged(machine).splitlines()
    assert 'sev=BLOCKING | topic="The fare is rounded twice" | file=src/fares.py:12' in line


@pytest.mark.parametrize("where", ["worktree", "⛴️🚢 ferry", "long" * 55, "moved"], ids=range(4))
def test_the_memory_that_claude_code_names_is_the_one_that_is_listed(machine, where):
    client, cwd = machine.connect("claude"), machine.repo
    if where == "worktree":
        cwd = machine.worktree("worktree")
    elif where == "moved":
        file = machine.home / ".claude/settings.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"autoMemoryDirectory": "~/m"}))
    else:
        machine.git("init", cwd := machine.repo.with_name(where))
    sent = client.say("Hello", cwd=cwd).first.text
    folder = Path(re.search(rf"`({re.escape(str(machine.home))}/[^`]*)/`", sent)[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "MEMORY.md").write_text("- The bow door sticks\n")
    assert "The bow door sticks" in client.say("Hello", cwd=cwd).first
    [entry] = machine.workbench("list", "--kind", "memory", cwd=cwd)
    assert entry["title"] == "The bow door sticks"


def test_doctor_knows_what_codex_trusts_and_disconnect_keeps_the_persons_hook_running(machine):
    client, file = machine.client("codex"), machine.home / ".codex/hooks.json"
    machine.workbench("connect", "codex", "--hooks")
    machine.workbench("doctor", "--fix")
    [problem] = machine.workbench("doctor")
    assert "Codex skips" in problem["cause"]
    settings = json.loads(file.read_text())
    settings["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "touch ran"}]})
    file.write_text(json.dumps(settings))
    client.trust_hooks()
    assert machine.workbench("doctor") == []
    machine.workbench("disconnect", "codex")
    assert [hook["trustStatus"] for hook in client.hooks()] == ["trusted"]
    client.say("Hello")
    assert (machine.repo / "ran").exists()


@BOTH
def test_doctor_says_what_was_last_handed_over(machine, name):
    machine.connect(name).say(ASK)
    status = {each["agent"]: each for each in machine.workbench("doctor", "--agents")}[name]
    [fact] = machine.workbench("search", "Tollvik")
    assert (status["last_run"]["hook"], status["last_handover"]["refs"]) == ("stop", [fact["ref"]])


@pytest.mark.parametrize("name", DRIVERS)
def test_the_registered_server_answers_from_the_same_folders_as_the_hooks(machine, name):
    client = machine.connect(name, "--mcp")
    machine.workbench("--personal", "add", "Puffins nest on the breakwater")
    turn = client.say("Ask it", *client.use_tool("search", query="breakwater"))
    assert "Puffins nest" in turn.last
    assert machine.workbench("sessions", "search", "Puffins") == []
    assert machine.workbench("sessions", "search", "breakwater")


def test_codex_waits_for_a_slow_server_and_does_without_one_that_is_gone(machine):
    client, config = machine.client("codex"), machine.home / ".codex/config.toml"
    machine.workbench("connect", "codex", "--mcp")
    slow = machine.home / "slow"
    program = re.search(r'command = "(.*)"', config.read_text())[1]
    machine.write({"~/slow": f'#!/bin/sh\nsleep 2\nexec {program} "$@"\n'})
    slow.chmod(0o755)
    config.write_text(config.read_text().replace(program, str(slow)))
    assert "mcp__workbench" in client.say("Hello").first
    slow.unlink()
    assert "mcp__workbench" not in client.say("Hello").first
    assert f"MCP server, {slow}, is gone" in machine.run("workbench", "doctor").stdout


@pytest.mark.parametrize("connected", [False, True])
def test_the_plugin_brings_everything_once(machine, connected):
    client = machine.connect("claude", "--mcp") if connected else machine.client("claude")
    # Only what the marketplace needs, since the client may copy all of it.
    for folder in (".claude-plugin", "plugin"):
        shutil.copytree(PROJECT / folder, machine.home / "clone" / folder)
    for folder in ("clone", "clone/plugin"):
        machine.run("claude", "plugin", "validate", machine.home / folder)
    machine.run("claude", "plugin", "marketplace", "add", machine.home / "clone")
    machine.run("claude", "plugin", "install", "workbench@knowledge-workbench")
    server = "workbench" if connected else "plugin_workbench_workbench"
    steps = *client.delegate("Look", "Calm."), *client.use_tool("search", server, query="hull")
    turn = client.say(ASK, *steps, options=["--allowedTools", f"mcp__{server}"])
    assert [arrived(request) for request in turn.requests[:3]] == [(1, 1), (1, 0), (1, 1)]
    assert turn.last.count("Paint every hull") > 1
    assert turn.first.count("workbench:workbench-ask") == 1
    assert set(re.findall(r"mcp__(\w+)__search", turn.last.text)) == {server}
    [status, *_] = machine.workbench("doctor", "--agents")
    assert status["hooks"] == ("installed" if connected else "plugin")
    counts = json.loads(next(machine.home.rglob("handed/counts.json")).read_text())
    assert counts["prompts"] == 1


@contextmanager
def terminal(machine, name):
    """The client's own screen, and a function that presses keys and waits for some words."""
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    socket = ["tmux", "-L", f"workbench-{machine.repo.parent.name}"]

    def tmux(*words):
        return subprocess.run([*socket, *words], capture_output=True, text=True).stdout

    def press(*keys, until):
        tmux("send-keys", *keys)
        machine.wait_for(lambda: re.search(until, tmux("capture-pane", "-p"), re.S))

    machine.env["TERM"] = "xterm-256color"
    tmux("new-session", "-d", "-x", "120", "-y", "60", shlex.join(map(str, machine.command(name))))
    try:
        yield press
    finally:
        tmux("kill-server")


@pytest.mark.parametrize(
    ("name", "way", "prompts"),
    [
        ("claude", "/rewind", ["Hello", ASK]),
        ("claude", "Escape", ["Hello", ASK]),
        ("codex", "Escape", ["Hello", ASK]),
        # The fact came with the prompt before, and so it stays.
        ("claude", "/rewind", ["Tollvik storm: north pier?", ASK]),
        ("claude", "Escape", ["Tollvik storm: north pier?", ASK]),
    ],
    ids=["claude-command", "claude-keys", "codex", "claude-command-kept", "claude-keys-kept"],
)
def test_after_a_rewind_a_fact_is_there_once(machine, request, name, way, prompts):
    machine.client(name)
    # With a mode of its own there, Claude Code opens with a question.
    machine.write({"~/.claude/settings.json": "{}"})
    machine.connect(name)
    machine.model.script(["Ahoy.", "Aye.", "Again."], lambda sent: RULE not in sent)
    with terminal(machine, name) as press:
        press(until="for shortcuts|mode on")
        for prompt, reply in zip(prompts, ("Ahoy", "Aye"), strict=True):
            # As a paste, or Codex takes the Enter for a part of it.
            press("-l", f"\x1b[200~{prompt}\x1b[201~", until=re.escape(prompt))
            press("Enter", until=rf"{reply}\..* for <?\ds")
        if name == "claude":
            press(way, until="/rewind" if way == "/rewind" else "")
            press("Enter" if way == "/rewind" else way, until=r"\(current\)")
            press("Up", until="❯ Which[^\n]*\n[^\n]*No code")
            press("Enter", until="Restore conversation")
            press("Enter", until=r"\A(?!.*Aye\.).*❯.Which")
        else:
            press("Escape", until="esc again")
            press("Escape", until="Browsing transcript")
            press("Enter", until="reverted")
        press("Enter", until=r"Again\..* for <?\ds")
    asked_again = machine.model.requests[2]
    assert "Aye." not in asked_again
    assert arrived(asked_again) == (1, 1)
    if prompts[0] == "Hello":
        record_all(request, machine, name, "rewind")


def test_a_fork_straight_after_a_compaction_gets_only_the_rule_that_is_new(machine):
    client = machine.connect("claude")
    turn = client.compact(client.say(f"Hello. {ASK}"))
    machine.write({"knowledge/piers/rules.md": "- Sweep the gangway.\n"})
    sent = client.say(ASK, fork=turn).first
    assert (*arrived(sent), sent.count("Sweep the gangway")) == (1, 1, 1)


def test_what_codex_says_to_itself_about_a_goal_is_not_the_persons(machine):
    machine.settings(memory_review_turns=3)
    machine.connect("codex")
    goal = "/goal Always use pnpm instead of npm."
    machine.model.script([], lambda sent: RULE not in sent)
    with terminal(machine, "codex") as press:
        press(until="for shortcuts")
        press("-l", f"\x1b[200~{goal}\x1b[201~", until="pnpm")
        press("Enter", until="Done")
        machine.wait_for(lambda: len(machine.model.requests) > 5)
    machine.settle()
    assert machine.model.requests[5].count('<codex_internal_context source="goal">') > 3
    [session] = machine.workbench("sessions", "list")
    assert session["title"] == goal
    assert machine.workbench("sessions", "search", "goal", "--role", "user") == []
    # Those turns started no review, though one would have found something.
    assert machine.workbench("list", "--kind", "proposal") == []
    machine.workbench("reflect", session["session"])
    assert len(machine.workbench("list", "--kind", "proposal")) == 1
