"""Read what each client writes today, and keep a small copy for the default tests."""

import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.clients.recordings import BEFORE_COMPACTION, FOLDER, RULE, assert_reads_right
from tests.support import write

TRANSCRIPTS = {
    "claude": ".claude/projects/*/*.jsonl",
    "codex": ".codex/sessions/*/*/*/*.jsonl",
    "gemini": ".gemini/tmp/*/chats/*.jsonl",
    "copilot": ".copilot/session-state/*/events.jsonl",
    "opencode": ".local/share/opencode/opencode.db",
}
# Everything that the scenario says is shorter. What is longer is a client's own prompt.
LONGEST = 100
BULK = r"model\..*|hook\..*|assistant\.turn_.*|session\.(usage|shutdown).*|world_state|api-.*"
TOOL_LISTS = ("tools", "contentBlocks", "dynamic_tools", "toolTelemetry", "rendered")


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_session_is_read_as_recorded(machine, request, name):
    machine.write({"knowledge/ferries/rules.md": f"- {RULE}.\n", "app.py": "print('all aboard')\n"})
    client = machine.connect(name)
    steps = client.shell("pythonx app.py"), client.shell("python3 app.py"), "It runs."
    turn = client.say("Start the app", *steps)
    if name in BEFORE_COMPACTION:
        client.compact(turn)
    client.say("Thank you", resume=turn)
    [file] = machine.home.glob(TRANSCRIPTS[name])
    if request.config.getoption("--snapshot-update"):
        text = elsewhere(machine, dump(file) if name == "opencode" else trimmed(file))
        (FOLDER / f"{name}.{'sql' if name == 'opencode' else 'jsonl'}").write_text(text)
    assert_reads_right(name, file, machine.repo)


def record_all(request, machine, name, scenario):
    """Keep every transcript of a scenario, under the names that tie one to another."""
    if request.config.getoption("--snapshot-update"):
        shutil.rmtree(folder := FOLDER / f"{name}-{scenario}", ignore_errors=True)
        for file in machine.home.glob(TRANSCRIPTS[name]):
            write(folder, {file.name: elsewhere(machine, trimmed(file, links=True))})


def elsewhere(machine, text):
    here = str(machine.repo.parent)
    text = text.replace(here, "/home/robin").replace(re.sub(r"\W|_", "-", here), "-home-robin")
    return text.replace(sys.prefix, "/home/robin/.local")


def without_prompts(value):
    if isinstance(value, dict):
        return {k: without_prompts(v) for k, v in value.items() if k not in TOOL_LISTS}
    if isinstance(value, list):
        return [without_prompts(child) for child in value]
    if not isinstance(value, str) or len(value) <= LONGEST or is_the_scenarios(value):
        return value
    # The readers go by a text's opening tag or heading, and by Gemini's line for the folder.
    opening = re.match(r"<[\w =\"-]+>|# AGENTS.md instructions|", value)[0]
    folder = re.search(r"\n- \*\*Workspace Directories:\*\*\n.+\n|$", value)[0]
    return f"{opening}{folder}[left out]"


def is_the_scenarios(text):
    return len(text) < 600 and re.search(f"{RULE}|pythonx|all aboard|Tollvik|^/\\S+$", text)


def trimmed(file, links=False):
    """With `links`, a line that is left out still leads from its child to its parent."""
    kept = []
    for row in map(json.loads, file.read_text().splitlines()):
        if not is_bulk(row):
            kept.append(without_prompts(row))
        elif links and "parentUuid" in row:
            kept.append({key: row[key] for key in ("parentUuid", "type", "uuid", "sessionId")})
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in kept)


def is_bulk(row):
    is_attached = "attachment" in row and not row["attachment"]["type"].startswith("hook_")
    is_counted = "token_" in row.get("type", "") + row.get("payload", {}).get("type", "")
    return is_attached or is_counted or re.fullmatch(BULK, row.get("type", ""))


def dump(file):
    lines = []
    with closing(sqlite3.connect(file)) as db:
        for table in ("session", "message", "part"):
            columns = [column[1] for column in db.execute(f"PRAGMA table_info({table})")]
            lines.append(f"CREATE TABLE {table} ({', '.join(columns)});")
            values = " || ', ' || ".join(f"quote({column})" for column in columns)
            for [row] in db.execute(f"SELECT {values} FROM {table}"):
                row = re.sub(r'(compaction_continue.*"text":")[^"]+', r"\1[left out]", row)
                lines.append(f"INSERT INTO {table} VALUES ({row});")
    return "\n".join(lines) + "\n"
