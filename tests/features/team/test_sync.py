import json
import shutil

import pytest

from tests.fixtures import DOMAIN
from tests.support import Command, tree, write
from tests.tui.driver import driving

RULES = "rules/common/general.local.md"
TIMEOUT, LOGS = "Set a timeout on every outbound call.", "Never log a card number."


@pytest.fixture(autouse=True)
def members(fleet, repo):
    write(repo, {RULES: f"- {TIMEOUT}\n"})
    write(fleet.folder / "mill", {"CLAUDE.md": "# Mill\r\n\r\nGrind finely.\r\n", **DOMAIN})
    write(fleet.folder / "mill", {".octopus.yml": "workspace: ../repo\n"})
    write(fleet.folder / "kiln", {"AGENTS.md": "# Kiln\n", "CLAUDE.md": "@AGENTS.md\n"})
    return [fleet.folder / name for name in fleet.names]


@pytest.fixture
def within(capsys, monkeypatch):
    return lambda folder: Command(folder, capsys, monkeypatch)


@pytest.fixture
def as_colleague(monkeypatch, tmp_path):
    return lambda: monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path / "colleague"))


def states(cli, *args):
    said = json.loads(cli("team", "sync", "--json", *args).out)
    return {member["repo"]: (member["state"], *member["files"]) for member in said["members"]}


def test_a_secret_in_a_shared_rule_reaches_no_member(cli, repo, members):
    write(repo, {RULES: "- The broker is amqp://:quokkapie@mq\n"})
    cli.json("team", "sync", "--yes")
    written = str(list(map(tree, members)))
    assert ("The broker is" in written, "quokkapie" in written) == (True, False)


def test_it_previews_then_writes_where_each_member_has_instructions_and_undoes(cli, members):
    before = list(map(tree, members))
    assert states(cli) == {
        "mill": ("no export", "CLAUDE.md"),
        "kiln": ("no export", "AGENTS.md"),
        "loom": ("no export", "AGENTS.md"),
    }
    assert cli("team", "sync").out.count(f"+- {TIMEOUT}") == 3
    assert cli("team", "sync", "--yes", "--dry-run").code == 0
    checked = cli("team", "sync", "--check")
    assert (checked.code, "behind: mill, kiln and loom" in checked.out) == (1, True)
    assert list(map(tree, members)) == before

    assert cli.json("team", "sync", "--yes")["applied"]
    text = (members[0] / "CLAUDE.md").read_bytes().decode()
    assert text.startswith("# Mill\r\n\r\nGrind finely.\r\n")
    assert f"- {TIMEOUT}\r\n" in text
    assert "## Project rules" in text
    assert cli("team", "sync", "--check").code == 0
    cli.json("undo")
    assert list(map(tree, members)) == before


def test_a_new_shared_rule_puts_every_member_behind(cli, repo, members, within):
    cli.json("team", "sync", "--yes")
    kiln = within(members[1])
    checks = [("export", "--check"), ("export", "--check", "--format", "agents"), ("check",)]
    assert [kiln(*check).code for check in checks] == [0, 0, 0]
    write(repo, {RULES: f"- {TIMEOUT}\n- {LOGS}\n"})
    assert [kiln(*check).code for check in checks] == [1, 1, 1]
    assert [f["check"] for f in json.loads(kiln("check", "--json").out)] == ["stale-export"]
    kiln.json("export", "--format", "agents")
    assert [state for state, *_ in states(cli).values()] == ["behind", "in step", "behind"]


@pytest.mark.parametrize("lacks_it", [False, True])
def test_a_colleague_s_export_keeps_the_shared_rules(
    cli, repo, members, within, as_colleague, lacks_it
):
    cli.json("team", "sync", "--yes")
    as_colleague()
    mill, away = within(members[0]), repo.with_name("away")
    repo.rename(away if lacks_it else repo)
    assert mill("export", "--check").code == 0
    write(members[0], {RULES: "- Sharpen the stones.\n"})
    assert mill("export", "--check").code == 1
    done = mill.json("export", "--format", "claude", "--output", "CLAUDE.md")
    assert "kept as they were" in done["warnings"][0]
    assert TIMEOUT in mill("export", "--format", "gemini", "--output", "-").out
    (away if lacks_it else repo).rename(repo)
    assert states(cli)["mill"] == ("in step", "CLAUDE.md")


def test_an_export_of_release_0_1_0_is_not_stripped_of_shared_rules(cli, members, within):
    block = f"<!-- workbench:begin v1 0123456789ab -->\n\n- {TIMEOUT}\n\n<!-- workbench:end -->\n"
    write(members[0], {"AGENTS.md": block})
    assert "AGENTS.md would lose 1 rule" in within(members[0])("export", "--format", "agents").err
    assert states(cli, "--yes")["mill"] == ("behind", "AGENTS.md")
    assert (members[0] / "AGENTS.md").read_text().count(TIMEOUT) == 1


@pytest.mark.parametrize(
    "damaged", [b"- caf\xe9\n", b"<<<<<<< a\n- One.\n=======\n- Two.\n>>>>>>> b\n"]
)
def test_shared_rules_that_cannot_be_read_are_never_dropped(cli, repo, members, within, damaged):
    cli.json("team", "sync", "--yes")
    write(repo, {RULES: damaged})
    assert f"{RULES}:1" in cli("team", "sync", "--yes").err
    within(members[1]).json("export", "--format", "agents")
    assert TIMEOUT in (members[1] / "AGENTS.md").read_text()


def test_a_member_with_a_fault_is_named_and_the_others_go_on(cli, members, tmp_path):
    write(tmp_path, {"elsewhere.md": "Mine.\n"})
    (members[2] / "AGENTS.md").symlink_to(tmp_path / "elsewhere.md")
    write(members[0], {"CLAUDE.md": "<!-- workbench:begin v1 0 -->\n"})
    result = cli("team", "sync", "--yes")
    assert result.code == 1
    assert "mill is left out: CLAUDE.md:1" in result.err
    assert "loom is left out: AGENTS.md leads outside" in result.err
    assert (tmp_path / "elsewhere.md").read_text() == "Mine.\n"
    assert TIMEOUT in (members[1] / "AGENTS.md").read_text()


def test_two_files_each_get_it_unless_one_is_a_link(cli, members):
    write(members[0], {"AGENTS.md": "# Mill\n"})
    write(members[2], {"AGENTS.md": "# Loom\n"})
    (members[2] / "CLAUDE.md").symlink_to("AGENTS.md")
    assert cli.json("team", "sync")["warnings"] == []
    found = states(cli, "--yes")
    assert (found["mill"][1:], found["loom"][1:]) == (("AGENTS.md", "CLAUDE.md"), ("AGENTS.md",))
    assert cli("team", "sync", "--check").code == 0


def test_an_import_that_is_only_an_example_brings_no_rules(cli, members):
    write(members[1], {"CLAUDE.md": "<!--\n@AGENTS.md\n-->\n\n```\n@AGENTS.md\n```\n"})
    assert states(cli)["kiln"] == ("no export", "AGENTS.md", "CLAUDE.md")


def test_it_runs_from_a_member_and_check_fails_for_a_missing_checkout(cli, members, within):
    within(members[0]).json("team", "sync", "--yes")
    assert cli("team", "sync", "--check").code == 0
    shutil.rmtree(members[2])
    assert cli("team", "sync", "--check").code == 1


def test_a_demoted_rule_becomes_a_hypothesis_in_its_own_repository(cli, repo, members, within):
    cli.json("team", "sync", "--yes")
    kiln, before = within(members[1]), tree(repo)
    [rule] = kiln.json("list", "--kind", "rule")
    assert "outside the workspace" in kiln("demote", rule["ref"], "--note", "Too slow").err
    kiln.json("approve", repo)
    kiln.json("demote", rule["ref"], "--note", "Too slow")
    assert not (members[1] / "knowledge").exists()
    assert [(e["kind"], e["failed"]) for e in cli.json("list", "--kind", "all")] == [
        ("hypothesis", 1)
    ]
    kiln.json("undo")
    assert tree(repo) == before


def test_a_document_is_checked_too(cli):
    assert cli("export", "--check", "--kind", "rule").code == 1
    cli.json("export", "--kind", "rule")
    assert cli.json("export", "--check", "--kind", "rule")["behind"] == []
    assert cli("export", "--check").code == 1


async def test_the_app_syncs_and_shows_who_has_a_rule(ws, members):
    async with driving(ws) as app:
        await app.press(":", *"team", "space", *"sync", "enter")
        await app.sees("The shared rules go to mill, kiln and loom")
        await app.sees("approves it")
        await app.press("enter")
        await app.sees("Synced 1 shared rule to 3 repositories")
        await app.sees("3 of 3 have it")
