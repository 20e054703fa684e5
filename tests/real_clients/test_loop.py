"""From what a person types in one client to what the models of the others are sent."""

import pytest

from tests.real_clients.drivers import DRIVERS

LESSONS = {
    "claude": "pnpm instead of npm",
    "codex": "uv instead of pip",
    "gemini": "rg instead of grep",
    "copilot": "podman instead of docker",
    "opencode": "just instead of make",
}
FINDING = "BLOCKING: src/fares.py:12 The fare is rounded twice."


def test_a_lesson_typed_in_each_client_reaches_all_of_the_others(machine):
    machine.settings(memory_review_turns=1)
    clients = {name: machine.connect(name) for name in DRIVERS}
    for name, client in clients.items():
        turn = client.say(f"No, use {LESSONS[name]}.", "I will.")
        # A proposal steers nobody.
        assert [lesson for lesson in LESSONS.values() if lesson in turn.first] == [LESSONS[name]]
    proposals = machine.workbench("list", "--kind", "proposal")
    assert len(proposals) == len(LESSONS)
    for proposal in proposals:
        machine.workbench("promote", proposal["ref"])
    for name, client in clients.items():
        turn = client.say("Good morning", *client.delegate("Look around", "Calm seas."))
        [subagent] = [request for request in turn.requests if "Good morning" not in request]
        for sent in (turn.first, subagent):
            assert [sent.count(f"Use {lesson}") for lesson in LESSONS.values()] == [1] * 5, name


@pytest.mark.parametrize("name", DRIVERS)
def test_a_turn_ends_with_its_findings_logged_and_its_commands_learned_from(machine, name):
    machine.settings(memory_review_turns=1)
    machine.write({"src/app.py": "print('all aboard')\n"})
    client = machine.connect(name)
    steps = client.shell("pythonx src/app.py"), client.shell("python3 src/app.py"), FINDING
    turn = client.say("Review the timetable", *steps)
    logs = machine.repo.rglob("*.md")
    assert sum(log.read_text().count("The fare is rounded twice") for log in logs) == 1
    [proposal] = machine.workbench("list", "--kind", "proposal")
    assert "python3 src/app.py" in proposal["title"]
    [hit] = machine.workbench("sessions", "search", "timetable", "--role", "user")
    assert (hit["session"], hit["agent"]) == (turn.session, name)
    assert (hit["text"], hit["project"]) == ("Review the timetable", str(machine.repo))


def test_what_is_learned_in_claude_codes_own_worktree_outlives_it(machine):
    machine.settings(memory_review_turns=1)
    lesson = f"No, use {LESSONS['claude']}."
    machine.connect("claude").say(lesson, FINDING, options=["--worktree", "w1"])
    machine.git("worktree", "remove", "--force", "--force", ".claude/worktrees/w1")
    [proposal] = machine.workbench("list", "--kind", "proposal")
    assert LESSONS["claude"] in proposal["title"]
    [log] = machine.repo.glob(".octopus/review-log/*.md")
    assert "The fare is rounded twice" in log.read_text()


@pytest.mark.parametrize("name", DRIVERS)
def test_private_text_is_kept_nowhere_and_not_sent_again(machine, name):
    machine.settings(memory_review_turns=1)
    client, hidden = machine.connect(name), "<private>Zorblatt owes the pilot</private>"
    steps = client.shell(f"echo '{hidden}'"), f"{FINDING} {hidden}"
    client.say(f"No, use {LESSONS[name]}. {hidden}", *steps)
    assert machine.workbench("list", "--kind", "proposal")
    assert machine.workbench("sessions", "search", LESSONS[name])
    assert machine.workbench("sessions", "search", "Zorblatt") == []
    assert "Zorblatt" not in machine.run("workbench", "ask", "sessions", "--prompt").stdout
    ours = [*(machine.home / "workbench").rglob("*"), *machine.repo.rglob("*")]
    assert [f for f in ours if f.is_file() and b"zorblatt" in f.read_bytes().lower()] == []
