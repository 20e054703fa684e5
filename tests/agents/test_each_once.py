"""Subagents, forks and rewinds, with the transcripts that Claude Code and Codex really wrote."""

import json
import re
from pathlib import Path

import pytest

from tests.agents.test_hooks import given
from tests.clients.recordings import FOLDER, RULE
from tests.support import write
from workbench.clients.claude import CLIENT
from workbench.clients.transcript_lines import read_transcript
from workbench.features.sessions.transcript_files import read_on
from workbench.text.dates import now

FACT = "north pier after the Tollvik storm"
ASK = "Which pier do the ferries leave from after the Tollvik storm?"
REWORDED = "Tollvik storm: north pier?"
START_TEXT = "hook_additional_context.*SessionStart"
FINDING = {"file": "a.py", "line": 3, "summary": "A fare is lost", "failure_scenario": "1 -> 0"}


@pytest.fixture
def hook(cli, repo, home):
    """It tells whether the rule and the fact were given."""
    write(home, {"workbench/state/sessions-kept": ""})  # So that no copying outlives the test.
    write(
        repo,
        {
            "knowledge/ferries/rules.md": f"# Rules\n\n- {RULE}, <always>.\n",
            "learnings.jsonl": f'{{"insight": "Ferries leave from the {FACT}"}}\n',
        },
    )

    def run(name, file, *options, **more):
        event = {"cwd": str(repo), "session_id": file.stem, "transcript_path": str(file)}
        event["hook_event_name"] = CLIENT.hooks.events[name]
        text = given(cli("hook", name, *options, stdin=json.dumps(event | more)).out)
        assert not (home / "workbench/state/faults.log").exists()
        return RULE in text, FACT in text

    return run


def told_both(hook, file):
    assert hook("session-start", file, source="startup") == (True, False)
    assert hook("prompt", file, prompt=ASK) == (False, True)


@pytest.fixture
def claude(hook, home):
    """A transcript that has been told both, and its lines up to the prompt after a rewind."""
    [recording] = (FOLDER / "claude-rewind").iterdir()
    lines = recording.read_text().splitlines(keepends=True)
    again = max(at for at, line in enumerate(lines) if '"promptSource"' in line)
    file = home / ".claude/projects/ferry" / recording.name
    told_both(hook, file)
    write(file.parent, {file.name: "".join(lines[:again])})
    return file, lines[again]


def rollouts(scenario, home):
    folder, recorded = home / ".codex/sessions/2026/01/02", sorted((FOLDER / scenario).iterdir())
    write(folder, {file.name: file.read_text() for file in recorded})
    return [folder / file.name for file in recorded]


def cut_before(file, words):
    text = file.read_text()
    file.write_text(text[: text.rindex("\n", 0, text.index(words)) + 1])


def test_each_subagent_gets_the_rules_once(hook, claude):
    file, _ = claude
    started = [hook("subagent-start", file, agent_id=name)[0] for name in "aab"]
    assert started == [True, False, True]
    assert hook("subagent-start", file, agent_id="c", agent_type="fork") == (False, False)


def test_a_branch_in_the_transcript_is_a_rewind(hook, claude):
    file, prompt = claude
    assert hook("prompt", file, prompt=REWORDED) == (False, False)
    file.write_text(file.read_text() + prompt)
    assert hook("prompt", file, prompt=f"{REWORDED} And hull paint?") == (False, True)


@pytest.mark.parametrize(
    "prompt", [ASK, ASK.replace("do the", "did our"), f"{ASK} {'Answer in Welsh, please. ' * 9}"]
)
@pytest.mark.parametrize("source", ["typed", "sdk"])
def test_a_typed_prompt_that_is_sent_again_is_taken_for_a_rewind(hook, claude, prompt, source):
    file, _ = claude
    file.write_text(file.read_text().replace('"typed"', f'"{source}"'))
    assert hook("prompt", file, prompt=prompt) == (False, source == "typed")


def test_what_was_no_rewind_after_all_repeats_nothing_more(hook, claude):
    file, prompt = claude
    file.write_text(file.read_text().replace('"Hello"', '"Hello there, pilot"'))
    # It seems to go back to before the fact.
    hook("prompt", file, prompt="Hello there, pilot")
    row, last = json.loads(prompt), re.findall(r'"uuid":"(.*?)"', file.read_text())[-1]
    row |= {"parentUuid": last, "message": {"role": "user", "content": "Hello there, pilot"}}
    file.write_text(f"{file.read_text()}{json.dumps(row, separators=(',', ':'))}\n")
    assert hook("prompt", file, prompt=REWORDED) == (False, False)


def test_the_rewind_command_is_known_before_the_transcript_shows_it(hook, claude, home):
    file, _ = claude
    typed = [{"display": words, "sessionId": file.stem} for words in ("/rewind", REWORDED)]
    write(home, {".claude/history.jsonl": "".join(json.dumps(row) + "\n" for row in typed)})
    assert hook("prompt", file, prompt=REWORDED) == (False, True)


@pytest.mark.parametrize("alike", [True, False])
def test_a_fork_with_no_last_reply_holds_what_all_just_compacted_sessions_do(hook, claude, alike):
    file, _ = claude
    [rules] = [line for line in file.read_text().splitlines() if re.search(START_TEXT, line)]
    boundary = '{"parentUuid":null,"type":"system","subtype":"compact_boundary","uuid":"b"}\n'
    rules = re.sub('(?<="parentUuid":")[^"]+', "b", rules)
    file.write_text(f"{file.read_text()}{boundary}{rules}\n")
    write(file.parent, {"other.jsonl": file.read_text() if alike else boundary, "new.jsonl": ""})
    fork = file.with_name("fork.jsonl")
    rule, _ = hook("session-start", fork, source="fork")
    assert (rule, hook("prompt", fork, prompt=ASK)[1]) == (not alike, True)


@pytest.mark.parametrize(("tokens", "is_known"), [(11, True), (12, False)])
def test_a_fork_with_no_transcript_yet_is_known_by_its_last_reply(hook, claude, tokens, is_known):
    file, _ = claude
    moment = f'"timestamp":"{now().isoformat()}"'
    file.write_text(re.sub(r'"timestamp":"[^"]*"', moment, file.read_text()))
    fork, facts = file.with_name("fork.jsonl"), {"seconds_since_last_response": 0}
    rule, _ = hook("session-start", fork, source="fork", context_tokens=tokens, **facts)
    assert (rule, hook("prompt", fork, prompt=ASK)[1]) == (not is_known, not is_known)


def test_a_notice_from_the_client_brings_nothing(hook, home):
    notice = f"<task-notification>{ASK}</task-notification>"
    assert hook("prompt", home / "s.jsonl", prompt=notice) == (False, False)


def test_a_codex_rewind_goes_on_from_part_of_another_file(hook, home):
    first, second = rollouts("codex-rewind", home)
    told_both(hook, first)
    cut_before(second, ASK)
    assert hook("session-start", second, session_id=first.stem, source="resume") == (False, False)
    assert hook("prompt", second, session_id=first.stem, prompt=ASK) == (False, True)


def test_a_codex_subagent_has_its_parents_history_but_did_not_say_it(hook, home):
    parent, child = rollouts("codex-subagent", home)
    told_both(hook, parent)
    assert hook("subagent-start", child, agent_id="a") == (False, False)
    assert [message.text for message in read_transcript(str(child)).messages] == ["Calm seas."]


@pytest.mark.parametrize(
    ("said", "kind", "logged"),
    [
        (f"Found:\n```json\n{json.dumps([FINDING], indent=1)}\n```", "Explore", "ADVISORY"),
        (json.dumps([FINDING | {"severity": "important"}]), "Explore", "BLOCKING"),
        (json.dumps([FINDING])[:-9], "Explore", None),
        # A compaction's summary.
        (json.dumps([FINDING]), "", None),
    ],
)
def test_a_subagents_findings_in_json_are_logged(hook, home, repo, said, kind, logged):
    hook("subagent-stop", home / "s.jsonl", agent_type=kind, last_assistant_message=said)
    lines = "".join(log.read_text() for log in repo.glob(".octopus/review-log/*.md"))
    assert (
        f'sev={logged} | topic="A fare is lost" | file=a.py:3\n' in lines if logged else not lines
    )


@pytest.mark.parametrize("tool", ["mcp__workbench__show", "mcp__plugin_workbench_workbench__show"])
def test_our_own_answers_are_not_kept_with_the_session(tmp_path, tool):
    def line(role, **block):
        return json.dumps({"type": role, "sessionId": "s", "message": {"content": [block]}}) + "\n"

    file = tmp_path / "s.jsonl"
    calls = {"a": tool, "b": "Read"}
    file.write_text("".join(line("assistant", type="tool_use", id=i, name=calls[i]) for i in calls))
    [(_, bookmark)] = read_on(str(file), None)
    answers = (line("user", type="tool_result", tool_use_id=i, content=f"of {i}") for i in calls)
    file.write_text(file.read_text() + "".join(answers))
    [(reading, _)] = read_on(str(file), bookmark)
    assert [message.text for message in reading.messages] == ["", "of b"]


def test_the_plugin_has_every_hook_and_stands_back_for_those_of_connect(hook, cli, home):
    plugin = json.loads((Path(__file__).parents[2] / "plugin/hooks/hooks.json").read_text())
    assert {
        event: groups[0]["hooks"][0]["command"] for event, groups in plugin["hooks"].items()
    } == {event: f"workbench hook {name} --plugin" for name, event in CLIENT.hooks.events.items()}
    assert hook("prompt", home / "a.jsonl", "--plugin", prompt=ASK) == (False, True)
    cli.json("connect", "claude", "--hooks")
    assert hook("prompt", home / "b.jsonl", "--plugin", prompt=ASK) == (False, False)
    assert hook("prompt", home / "b.jsonl", prompt=ASK) == (False, True)
