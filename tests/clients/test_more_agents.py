"""Gemini CLI, Copilot CLI, OpenCode and Cursor, and files of agents that we don't know."""

import json
import os
import re
import sqlite3
import time
from contextlib import closing

import pytest

from tests.clients.recordings import RULE, assert_reads_right, recorded
from tests.support import tree, write
from workbench.clients import opencode
from workbench.clients.transcript_lines import read_transcript

FOUR = ["gemini", "copilot", "opencode", "cursor"]
RULES = {"knowledge/ferries/rules.md": f"- {RULE}, <always> &lt; now.\n"}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def hook(cli, name, agent, **event):
    options = ["--agent", agent] if agent else []
    return cli.json("hook", name, *options, stdin=json.dumps(event))


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_what_the_real_client_wrote_is_read(name, tmp_path):
    assert_reads_right(name, recorded(name, tmp_path), "/home/robin/ferry")


@pytest.mark.parametrize("name", FOUR)
def test_connecting_twice_and_disconnecting_leaves_nothing(cli, home, name):
    cli.json("connect", name, "--hooks")
    [installed] = [text for file, text in tree(home).items() if re.match(r"\.(?!git)", file)]
    assert name.encode() in installed
    assert "Already connected" in cli("connect", name, "--hooks").out
    cli.json("disconnect", name)
    assert not [file for file in tree(home) if re.match(r"\.(?!git)", file)]


@pytest.mark.parametrize(
    "text", ['{"version": 1}', '{"version":1,"hooks":{"stop":[{"command":"./chime.sh"}]}}\n']
)
def test_cursors_hooks_are_flat_and_the_users_own_stay(cli, home, text):
    write(home, {".cursor/hooks.json": text})
    cli.json("connect", "cursor", "--hooks")
    settings = json.loads((home / ".cursor/hooks.json").read_text())
    assert settings["version"] == 1
    assert settings["hooks"]["stop"][-1]["command"].endswith(" hook stop --agent cursor")
    cli.json("disconnect", "cursor")
    assert (home / ".cursor/hooks.json").read_text() == text


def test_geminis_time_limit_is_in_milliseconds(cli, home):
    cli.json("connect", "gemini", "--hooks")
    hooks = json.loads((home / ".gemini/settings.json").read_text())["hooks"]
    assert hooks["BeforeAgent"][0]["hooks"][0]["timeout"] == 15_000


def test_a_plugin_of_the_users_with_our_name_is_left_alone(cli, home):
    write(home, {(file := ".config/opencode/plugins/workbench.js"): "// My workbench\n"})
    assert "did not write it" in cli("connect", "opencode", "--hooks").err
    cli.json("connect", "opencode")
    cli.json("disconnect", "opencode")
    assert (home / file).read_text() == "// My workbench\n"


def test_gemini_gets_the_rules_with_a_prompt_until_it_holds_them(cli, repo, tmp_path):
    write(repo, RULES)
    file = tmp_path / "chat.jsonl"
    event = {"hook_event_name": "BeforeAgent", "prompt": "Hi", "transcript_path": str(file)}
    assert hook(cli, "session-start", "gemini") == {}
    text = hook(cli, "prompt", "gemini", **event)["hookSpecificOutput"]["additionalContext"]
    assert RULE in text
    escaped = text.replace("<", "&lt;").replace(">", "&gt;")
    parts = [{"text": "Hi"}, {"text": f"<hook_context>{escaped}</hook_context>"}]
    holding = lines({"id": "m1", "type": "user", "content": parts})
    file.write_text(holding)
    assert hook(cli, "prompt", "gemini", **event) == {}
    for loss in (
        {"$rewindTo": "m1"},
        {"$patch": {"removeIds": ["m1"]}},
        {"$set": {"messages": []}},
    ):
        file.write_text(holding + lines(loss))
        assert RULE in json.dumps(hook(cli, "prompt", "gemini", **event))


def test_copilot_gets_the_rules_again_only_after_a_compaction_that_took_them(cli, repo, home):
    write(repo, RULES)
    text = hook(cli, "prompt", "copilot", session_id="s", prompt="Hi")["additionalContext"]
    said = {"type": "user.message", "data": {"transformedContent": f"Hi\n{text}"}}
    start = {"type": "session.compaction_start"}
    done = {"type": "session.compaction_complete", "data": {"success": True}}
    failed = done | {"data": {"success": False}}
    for rows, is_due in [
        ([said], False),
        ([said | {"agentId": "scout"}], True),
        ([said, start, done], True),
        ([said, start, failed], False),
        ([start, said, done], False),
    ]:
        write(home, {".copilot/session-state/s/events.jsonl": lines(*rows)})
        assert bool(hook(cli, "prompt", "copilot", session_id="s", prompt="Hi")) == is_due, rows


def test_copilots_last_reply_is_waited_for(cli, repo, tmp_path, monkeypatch):
    file = recorded("copilot", tmp_path)
    os.utime(file, (0, 0))
    reply = {"type": "assistant.message", "data": {"content": "BLOCKING: a.py:1 Fares are wrong."}}
    monkeypatch.setattr(time, "sleep", lambda _: file.write_text(file.read_text() + lines(reply)))
    event = {"hook_event_name": "Stop", "timestamp": "2020-01-01T00:00:00Z"}
    hook(cli, "stop", "copilot", transcript_path=str(file), **event)
    assert any(b"Fares are wrong" in text for text in tree(repo).values())


def test_cursor_gets_the_rules_once_though_it_runs_claude_codes_hooks_too(cli, repo):
    write(repo, RULES)
    event = {"cursor_version": "3.20", "workspace_roots": [str(repo)]}
    cli.json("connect", "claude", "--hooks")
    assert (
        RULE in hook(cli, "session-start", "", conversation_id="a", **event)["additional_context"]
    )
    cli.json("connect", "cursor", "--hooks")
    event["conversation_id"] = "b"
    assert hook(cli, "session-start", "", **event) == {}
    assert RULE in hook(cli, "session-start", "cursor", **event)["additional_context"]
    assert hook(cli, "prompt", "cursor", prompt=RULE, **event) == {}


def test_a_cursor_transcript_gives_the_persons_words_and_finds_its_project(home, tmp_path):
    (project := tmp_path / "my_ferry.app").mkdir()
    name = re.sub(r"[^A-Za-z0-9]+", "-", str(project)).strip("-")
    asked = {"type": "text", "text": "<open_files>a</open_files><user_query>\nSail\n</user_query>"}
    call = {"type": "tool_use", "name": "Shell", "input": {"command": "make sail"}}
    text = lines(
        {"role": "user", "message": {"content": [asked]}},
        {"role": "assistant", "message": {"content": [{"type": "text", "text": "Aye"}, call]}},
    )
    folder = home / f".cursor/projects/{name}/agent-transcripts/c1"
    write(folder, {"c1.jsonl": text, "subagents/s1.jsonl": text})
    reading = read_transcript(str(folder / "c1.jsonl"))
    assert [m.text for m in reading.messages] == ["Sail", "Aye", "make sail"]
    assert [s[:3] for s in reading.sessions] == [("c1", "cursor", str(project))]
    assert "Sail" not in [m.text for m in read_transcript(f"{folder}/subagents/s1.jsonl").messages]


def test_an_opencode_part_is_read_once_it_is_finished(tmp_path):
    file = recorded("opencode", tmp_path)
    after, now = opencode.read_rows(str(file), 0).offset, int(time.time() * 1000) + 10**11
    for part, expected in [
        ({"type": "text", "text": "Half", "time": {"start": 1}}, []),
        (
            {"type": "text", "text": "Half and half", "time": {"start": 1, "end": 2}},
            ["Half and half"],
        ),
    ]:
        with closing(sqlite3.connect(file)) as db, db:
            last = "(SELECT max(id) FROM part WHERE data LIKE '%It runs%')"
            db.execute(
                f"UPDATE part SET data = ?, time_created = ? WHERE id = {last}",
                [json.dumps(part | {"was": "It runs"}), now],
            )
        reading = opencode.read_rows(str(file), after)
        assert [m.text for m in reading.messages] == expected
        after = reading.offset
    assert opencode.read_rows(str(file), after).messages == []


def test_opencodes_sessions_are_followed_in_its_data_folder_in_batches(cli, home, monkeypatch):
    monkeypatch.setattr(opencode, "_BATCH", 2)
    folder = recorded("opencode", home / ".local/share/opencode").parent
    cli.json("connect", "opencode")
    hits = cli.json("sessions", "search", "--exact", "app", "--agent", "opencode")
    assert sorted(hit["kind"] for hit in hits) == ["call", "call", "text"]
    assert list(tree(folder)) == ["opencode.db"]


def test_a_file_that_copilot_saved_in_a_session_is_no_transcript(cli, home):
    folder = recorded("copilot", home / ".copilot/session-state/s").parent
    write(folder, {"files/fares.jsonl": lines({"fare": 3})})
    cli.json("connect", "copilot")
    assert len(cli.json("sessions", "list")) == 1
    assert "fares.jsonl" not in "".join(cli("doctor")[1:])


def test_the_session_of_a_model_command_is_not_kept(cli, tmp_path):
    file = recorded("copilot", tmp_path / "kept")
    file.write_text(file.read_text().replace("/home/robin/ferry", "/tmp/workbench-question-x1"))
    cli.json("sessions", "add", file)
    assert cli.json("sessions", "list") == []


@pytest.mark.parametrize(
    "row",
    [
        {"role": "user", "content": "Sail"},
        {
            "sessionId": "s",
            "type": "user",
            "message": {"role": "user", "parts": [{"text": "Sail"}]},
        },
        {"sessionId": "s", "type": "message.appended", "message": {"content": "Sail"}},
        {"sessionId": "s", "type": "tool_result", "message": {"parts": []}},
        {"type": "message", "role": "user", "text": "Sail"},
        {"type": "turn", "payload": {"text": "Sail"}},
    ],
)
def test_an_unknown_format_is_named_as_such(cli, tmp_path, row):
    write(tmp_path, {"theirs/chat.jsonl": lines(row, row)})
    unknown = "in a format that the workbench knows"
    file = tmp_path / "theirs/chat.jsonl"
    for refused in (cli("sessions", "add", file), cli("reflect", "--transcript", file)):
        assert refused.code == 1 and unknown in refused.err
    assert unknown in cli("sessions", "add", file.parent).err
    assert cli.json("sessions", "list") == []
    assert f"chat.jsonl:1: Not a transcript {unknown}" in "".join(cli("doctor")[1:])


@pytest.mark.parametrize("text", ['[{"said": "ahoy"}]', '{"said": 1}\r{"said": 2}\r', "ahoy"])
def test_a_file_with_no_line_end_is_not_taken_for_an_empty_transcript(cli, tmp_path, text):
    (file := tmp_path / "chat.jsonl").write_bytes(text.encode())
    refused = cli("sessions", "add", file)
    assert refused.code == 1 and "in a format that the workbench knows" in refused.err


@pytest.mark.parametrize("name", ["codex", *FOUR])
def test_the_skills_that_agents_share_are_listed_once_one_of_them_is_connected(cli, home, name):
    skill = "---\nname: moor\ndescription: Moor a ferry.\n---\nTie the bow first.\n"
    write(home, {".agents/skills/moor/SKILL.md": skill})
    cli.json("connect", "claude")
    assert cli.json("list", "--kind", "skill") == []
    cli.json("connect", name)
    assert [entry["ref"] for entry in cli.json("list", "--kind", "skill")] == ["agents:skill/moor"]
    cli.json("archive", "agents:skill/moor")
    assert list(tree(home / ".agents")) == ["skills-archive/moor/SKILL.md"]


def test_geminis_memory_of_this_project_is_listed(cli, home, repo):
    projects = {"projects": {"/elsewhere/repo": "repo", str(repo): "repo-1"}}
    files = {"tmp/repo/memory/MEMORY.md": "- Not ours\n", "tmp/repo-1/memory/MEMORY.md": "- Ours\n"}
    write(home / ".gemini", files | {"projects.json": json.dumps(projects)})
    cli.json("connect", "gemini")
    assert [entry["title"] for entry in cli.json("list", "--kind", "memory")] == ["Ours"]


def test_a_gemini_subagents_task_gains_the_rules(cli, repo):
    write(repo, RULES)
    answer = hook(
        cli, "subagent-start", "gemini", tool_input={"prompt": "Scout", "agent_name": "a"}
    )
    task = answer["hookSpecificOutput"]["tool_input"]["prompt"]
    assert answer["hookSpecificOutput"]["tool_input"]["agent_name"] == "a"
    assert task.startswith("Scout\n\n<workbench-context>") and RULE in task


@pytest.mark.parametrize("how", [["opencode"], ["agents", "--output", ".opencode/rules.md"]])
def test_an_export_for_opencode_says_what_makes_it_load(cli, repo, how):
    write(repo, RULES)
    assert '"instructions": [".opencode/rules.md"]' in cli("export", "--format", *how).err


def test_an_older_gemini_chat_finds_its_project_and_skips_the_persons_shell(tmp_path):
    said = ["Sail", "I ran the following shell command:\n```sh\nls\n```\n\nAlways use oars."]
    rows = [{"id": text[:4], "type": "user", "content": text} for text in said]
    chat = lines({"sessionId": "s", "projectHash": "0"}, *rows)
    write(tmp_path, {".project_root": "/srv/ferry", "chats/session-1.jsonl": chat})
    reading = read_transcript(str(tmp_path / "chats/session-1.jsonl"))
    assert [m.text for m in reading.messages] == ["Sail"]
    assert [s[:3] for s in reading.sessions] == [("s", "gemini", "/srv/ferry")]
