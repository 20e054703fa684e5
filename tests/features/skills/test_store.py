import json
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.features.skills.library import contents, hermes_home, record, sidecar, skill
from tests.support import tree, write
from workbench.disk.lines import Lines
from workbench.disk.open_file import OpenFile
from workbench.features.skills.activity import standings
from workbench.features.skills.store import STORE
from workbench.features.skills.store import sidecar as usage
from workbench.model.settings import Settings
from workbench.stores.base import Document
from workbench.workspace import Workspace


def parse(text, path=".claude/skills/ship/SKILL.md", beside=""):
    return STORE.parse(Document(path, text, sidecar=beside))


def standing(cli, name):
    ws = Workspace.open(cli.repo)
    entry = ws.find(name)
    return standings(ws, [entry])[entry.ref]


@pytest.mark.parametrize(
    ("extra", "said", "origin"),
    [
        ("", {}, "user"),
        ("", {"created_by": None}, "user"),
        ("", {"created_by": "agent"}, "agent"),
        ("", {"agent_created": True}, "agent"),
        ("origin: agent-created\n", {}, "agent"),
        ("metadata:\n  origin: agent-created\n", {}, "agent"),
        ("origin: [agent-created]\nmetadata: 3\n", 7, "user"),
    ],
)
def test_only_an_explicit_mark_means_agent_made(extra, said, origin):
    [entry] = parse(skill("ship", extra=extra), beside=json.dumps({"ship": said})).entries
    assert entry.field("Origin") == origin


def test_the_sidecar_goes_by_the_name_in_the_frontmatter():
    text = skill("ship", extra="metadata:\n  hermes:\n    tags: [ci, release]\n")
    beside = json.dumps({"ship": record(state="stale", pinned=True)})
    [entry] = parse(text, "skills/ops/eu/folder/SKILL.md", beside).entries
    assert (entry.id, entry.category, entry.tags) == ("ship", "ops/eu", ("ci", "release"))
    assert (entry.status, entry.pinned) == ("stale", True)


def test_a_skill_with_broken_frontmatter_is_shown_and_reported():
    [entry], [problem] = parse(skill("ship", description='"Use when": shipping'))
    assert "shipping" in entry.field("Description") and problem.line == 3


def test_what_is_not_a_skill():
    assert not parse(skill("a"), ".claude/skills/ship/references/a/SKILL.md").entries
    entries, [problem] = parse(skill("a"), ".claude/skills/SKILL.md")
    assert not entries and "folder" in problem.cause


def test_one_name_in_several_folders(cli, repo):
    roots = ".claude", ".agents", ".san"
    write(repo, {f"{root}/skills/ship/SKILL.md": skill("ship") for root in roots})
    assert len({entry["ref"] for entry in cli.json("list", "--kind", "skill")}) == 3
    assert "san-skill/ship" in cli("skill", "edit", "ship", "--text", "x").err


class OneFile:
    def __init__(self, text):
        self.text = text

    def read(self, path):
        return self.text

    def open(self, path):
        return OpenFile(Lines(path, self.read(path).encode()))

    def absolute(self, path):
        return path

    settings = Settings()


NAMES = st.text('ab"é} ', min_size=1, max_size=3)
VALUES = st.sampled_from([None, True, 3, "x", "}", {"a": [1]}])
RECORDS = st.dictionaries(
    NAMES, st.dictionaries(st.sampled_from(["pinned", "a", "z"]), VALUES) | VALUES
)


@given(RECORDS, NAMES, st.sampled_from([None, 0, 2, 4, "\t"]), st.sampled_from(["", "\n"]))
def test_a_change_to_any_sidecar_sets_that_value_alone(records, name, indent, end):
    text = json.dumps(records, indent=indent) + end
    lines = Lines("", text.encode())
    for edit in usage.update(OneFile(text), name, pinned=True):
        lines.apply(edit)
    after, own = json.loads(lines.text()), records.pop(name, None)
    assert (
        after.pop(name).items()
        >= ((own if isinstance(own, dict) else {}) | {"pinned": True}).items()
    )
    assert after == records


def test_a_pin_changes_one_line(cli):
    records = {"a": record(), "ship": record(note="é"), "z": record()}
    home = hermes_home(cli, {"ship/SKILL.md": skill("ship")}, records)
    before = (home / "skills/.usage.json").read_text().split("\n")
    cli.json("pin", "ship")
    after = (home / "skills/.usage.json").read_text().split("\n")
    assert [b for a, b in zip(before, after, strict=True) if a != b] == ['    "pinned": true,']
    assert cli.json("show", "ship")["pinned"]


def test_undo_works_around_what_hermes_wrote_since(cli):
    home = hermes_home(cli, {"ship/SKILL.md": skill("ship")}, {"a": record(), "z": record()})
    cli.json("confirm", "ship")
    records = sidecar(home)
    assert records.pop("ship")["use_count"] == 1
    records["z"]["use_count"] = 9
    later = records | {"ship": sidecar(home)["ship"]}
    write(home, {"skills/.usage.json": json.dumps(later, indent=2, sort_keys=True)})
    cli.json("undo")
    assert sidecar(home) == records


def test_a_broken_sidecar_is_reported_and_never_replaced(cli):
    home = hermes_home(cli, {"ship/SKILL.md": skill("ship"), ".usage.json": '{\n"a": {,}\n}'})
    before = contents(home)
    assert ".usage.json:2" in cli("pin", "ship").err
    assert cli("doctor").out.count(".usage.json:2") == 1
    assert contents(home) == before


def test_archive_and_restore_under_hermes(cli):
    files = {"ops/eu/ship/SKILL.md": skill("ship"), "ops/eu/ship/assets/a.bin": b"\xff"}
    home = hermes_home(cli, files, {"ship": record(used=200)})
    assert standing(cli, "ship").state == "stale"
    cli.json("archive", "ship")
    assert tree(home / "skills/.archive/ship").keys() == {"SKILL.md", "assets/a.bin"}
    assert sidecar(home)["ship"]["state"] == cli.json("show", "ship")["status"] == "archived"
    cli.json("restore", "ship")
    assert contents(home).keys() == {f"skills/{name}" for name in [*files, ".usage.json"]}
    assert (standing(cli, "ship").state, standing(cli, "ship").idle_days) == ("active", 0)


def test_elsewhere_the_archive_is_outside_what_the_agent_loads(cli, repo):
    marks = "metadata:\n  origin: agent-created\n  created: '2020-01-01'\n"
    write(repo, {".claude/skills/ship/SKILL.md": skill("ship", extra=marks)})
    before = tree(repo)
    assert standing(cli, "ship").state == "stale"
    cli.json("archive", "ship")
    assert list(tree(repo)) == [".claude/skills-archive/ship/SKILL.md"]
    cli.json("restore", "ship")
    assert tree(repo) == before and standing(cli, "ship").idle_days == 0


def test_two_archived_skills_of_one_name_are_both_kept(cli, repo):
    for body in ("First.", "Second."):
        made = cli.json("skill", "create", "ship", body)
        cli.json("archive", made["entries"][0]["ref"])
    archived = {e["text"]: e["ref"] for e in cli.json("list", "--kind", "skill", "--archived")}
    cli.json("restore", archived["Second."])
    assert "Second." in (repo / ".claude/skills/ship/SKILL.md").read_text()
    [first] = cli.json("list", "--kind", "skill", "--archived")
    assert "already a skill" in cli("restore", first["ref"]).err


def test_a_recorded_origin_cannot_lead_out_of_the_skills(cli, repo):
    shelf = repo / ".claude/skills-archive"
    write(shelf, {"a/SKILL.md": skill("a"), ".origins.json": '{"from": {"a": "../../src/a"}}'})
    cli.json("restore", "a")
    assert list(tree(repo)) == [".claude/skills/a/SKILL.md"]


def test_what_hermes_shipped_installed_or_schedules_is_exempt(cli):
    names = "shipped", "fetched", "nightly"
    files = {f"{name}/SKILL.md": skill(name) for name in names}
    files |= {
        ".bundled_manifest": "shipped:ab12\n",
        ".hub/lock.json": '{"installed": {"fetched": {}}}',
    }
    home = hermes_home(cli, files, {name: record(used=200) for name in names})
    write(home, {"cron/jobs.json": '{"jobs": [{"skills": ["nightly"]}]}'})
    assert [standing(cli, name).origin for name in names] == ["bundled", "hub", "agent"]
    assert all(standing(cli, name).exempt for name in names)
    cli.json("archive", "shipped")
    assert (home / "skills/.curator_suppressed").read_text() == "shipped\n"
    cli.json("restore", "shipped")
    assert (home / "skills/.curator_suppressed").read_text() == ""


def test_last_use_comes_from_transcripts_too(cli, repo, tmp_path):
    write(repo, {".claude/skills/ship/SKILL.md": skill("ship")})
    use = {"type": "tool_use", "id": "t1", "name": "Skill", "input": {"skill": "ship"}}
    line = {
        "type": "assistant",
        "sessionId": "s1",
        "uuid": "m1",
        "timestamp": "2024-05-06T07:08:09Z",
    }
    line["message"] = {"role": "assistant", "id": "r1", "content": [use]}
    write(tmp_path, {"s1.jsonl": json.dumps(line) + "\n"})
    cli.json("sessions", "add", tmp_path / "s1.jsonl")
    assert standing(cli, "ship").last_used == "2024-05-06T07:08:09+00:00"


ASK_HERMES = """
import json
from agent.curator import apply_automatic_transitions
from tools import skill_usage, skills_tool
moved = apply_automatic_transitions()
skill_usage.bump_view("bystander")
listed = [s["name"] for s in json.loads(skills_tool.skills_list())["skills"]]
archived = skill_usage.list_archived_skill_names()
print(json.dumps([skill_usage.load_usage(), archived, moved, listed]))
"""


def test_hermes_itself_reads_what_we_wrote(cli):
    if not (python := os.environ.get("WORKBENCH_HERMES_PYTHON")):
        pytest.skip("set WORKBENCH_HERMES_PYTHON to a Python that has hermes-agent")
    names = "back", "bystander", "gone", "kept"
    files = {f"ops/{name}/SKILL.md": skill(name) for name in names}
    home = hermes_home(cli, files, {"back": record(200), "bystander": record(), "gone": record()})
    for command in ("pin kept", "archive back", "restore back", "merge gone --into kept"):
        cli.json(*command.split())
    whole = skill("new", extra="metadata:\n  hermes:\n    tags: [a]\n")
    cli.json("skill", "create", "new", whole, "--in", "hermes")
    environment = os.environ | {"HERMES_HOME": str(home)}
    said = subprocess.run(
        [python, "-c", ASK_HERMES], env=environment, capture_output=True, cwd=home
    )
    records, archived, moved, listed = json.loads(said.stdout or said.stderr)
    assert records["kept"]["pinned"] and records["gone"]["state"] == "archived"
    assert (archived, moved["archived"], moved["marked_stale"]) == (["gone"], 0, 0)
    assert sorted(listed) == ["back", "bystander", "kept", "new"]
    # Hermes has now rewritten the whole file.
    for _ in range(5):
        cli.json("undo")
    assert sidecar(home).keys() == {"back", "bystander", "gone"}
    assert sidecar(home)["bystander"]["view_count"] == 1
