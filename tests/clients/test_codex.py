import json

import pytest

from tests.transcribing import append, item, meta, said
from workbench.clients.transcript_lines import read_transcript
from workbench.text.context_marks import marked

TALK = [said("user", "run the tests"), said("assistant", "All pass.")]


@pytest.mark.parametrize(
    "rows",
    [
        [
            meta("c-1"),
            item({"type": "user_message", "message": "run the tests"}, "event_msg"),
            *map(item, TALK),
        ],
        [
            meta("c-1", history_mode="paginated"),
            *map(item, TALK),
            item({"type": "item_completed", "item": TALK[1]}, "event_msg"),
            item({"replacement_history": TALK}, "compacted"),
        ],
        [
            {"id": "c-1", "timestamp": "2026-03-03T10:00:00Z", "instructions": None},
            {"record_type": "state"},
            said("user", "<environment_context><cwd>/srv/billing</cwd></environment_context>"),
            *TALK,
        ],
    ],
    ids=["events", "paginated", "no envelope"],
)
def test_every_layout_gives_each_message_once(tmp_path, rows):
    reading = read_transcript(append(tmp_path / "rollout.jsonl", *rows))
    assert [(m.session, m.role, m.text, m.time) for m in reading.messages] == [
        ("c-1", "user", "run the tests", "2026-03-03T10:00:00.000Z"),
        ("c-1", "assistant", "All pass.", "2026-03-03T10:00:00.000Z"),
    ]
    assert reading.sessions[-1].project == "/srv/billing"


def test_injected_text_is_set_aside(tmp_path):
    injected = ["# AGENTS.md instructions for /srv", "<turn_aborted>x", marked("Use pnpm")]
    rows = [said("developer", "be safe"), *(said("user", text) for text in injected)]
    rows.append(
        said("user", "# Context from my IDE setup:\na.py\n## My request for Codex:\nfix it")
    )
    reading = read_transcript(append(tmp_path / "r.jsonl", meta("c-1"), *map(item, rows)))
    assert [m.text for m in reading.messages] == ["fix it"]


@pytest.mark.parametrize(
    ("output", "text", "error"),
    [
        (
            "Chunk ID: 1\nWall time: 0 seconds\nProcess exited with code 2\nOutput:\nboom",
            "boom",
            True,
        ),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 1", "Exit code: 1", False),
        (json.dumps({"output": "boom", "metadata": {"exit_code": 1}}), "boom", True),
        ([{"type": "input_text", "text": "fine"}], "fine", False),
        ({"content": "denied", "success": False}, "denied", True),
    ],
)
def test_calls_and_results(tmp_path, output, text, error):
    arguments = json.dumps({"command": ["bash", "-lc", "make test"]})
    calls = [
        {"type": "function_call", "name": "shell", "call_id": "1", "arguments": arguments},
        {"type": "custom_tool_call", "name": "apply_patch", "input": "*** Add File: a.py\n+x"},
        {"type": "function_call_output", "call_id": "1", "output": output},
        {"type": "function_call", "name": "shell", "call_id": "2", "arguments": arguments},
    ]
    messages = read_transcript(append(tmp_path / "r.jsonl", meta("c"), *map(item, calls))).messages
    assert [m.target for m in messages[:2]] == ["make test", "a.py"]
    assert (messages[2].call, messages[2].text, messages[2].error) == ("1", text, error)
    assert len({m.reply for m in messages if m.kind == "call" and not m.thread}) == 2


def test_a_subagents_prompt_is_not_the_person(tmp_path):
    rows = [meta("c-2", source={"subagent": "review"}), *map(item, TALK)]
    (message,) = read_transcript(append(tmp_path / "r.jsonl", *rows)).messages
    assert (message.role, message.thread) == ("assistant", "c-2")


def test_a_goal_is_a_command_and_its_continuation_is_not_the_persons(tmp_path):
    typed = '<codex_internal_context source="user_goal">\nUser set the goal: "Be "on" time"\n</c'
    goal = said("user", '<codex_internal_context source="goal">Go on</codex_internal_context>')
    rows = meta("c-1"), *map(item, [*TALK, said("user", typed), goal])
    reading = read_transcript(append(tmp_path / "rollout.jsonl", *rows))
    assert [m.text for m in reading.messages if m.role == "user"] == ["run the tests"]
    assert [m.text for m in reading.messages if m.tool == "SlashCommand"] == ['/goal Be "on" time']
