"""Claude Code's memory is listed wherever the client keeps it."""

import json
import re

import pytest

from tests.support import write
from workbench.clients.claude import CLIENT

NOTE = "# Memory\n\n- The bow door sticks\n"


def memories(cli, *options):
    return sorted(entry["title"] for entry in cli.json(*options, "list", "--kind", "memory"))


@pytest.mark.parametrize(
    ("root", "name"),
    [
        ("/srv/my ferry", "-srv-my-ferry"),
        ("/srv/🚢é", "-srv----"),
        ("/" + "a" * 199, "-" + "a" * 199),
    ],
)
def test_a_projects_folder_is_named_as_in_javascript(root, name):
    assert CLIENT.project("/none", root, root)[0] == f"projects/{name}"


def test_a_long_name_is_cut_and_still_tells_projects_apart():
    names = {CLIENT.project("/none", root, root)[0] for root in ("/a" * 150, "/a" * 151)}
    assert len(names) == 2
    assert all(re.fullmatch(r"projects/(-a){100}-[0-9a-z]{1,6}", name) for name in names)


def test_a_worktree_has_the_memory_of_its_main_checkout(cli, home, repo):
    side, own = repo.with_name("side"), repo / ".git/worktrees/side"
    write(side, {".git": f"gitdir: {own}\n"})
    write(own, {"gitdir": f"{side}/.git\n", "HEAD": "ref: refs/heads/side\n"})
    write(
        home, {f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(repo))}/memory/MEMORY.md": NOTE}
    )
    cli.json("connect", "claude")
    assert memories(cli, "-C", side) == memories(cli) == ["The bow door sticks"]


def test_a_moved_folder_and_the_subagents_folders_are_listed(cli, home, repo):
    write(
        home, {"notes/MEMORY.md": NOTE, ".claude/agent-memory/pilot/MEMORY.md": "- Mind the reef\n"}
    )
    write(home, {".claude/settings.json": '\ufeff{"autoMemoryDirectory": "~/notes"}'})
    write(repo, {".claude/agent-memory/purser/MEMORY.md": "- Count the fares\n"})
    cli.json("connect", "claude")
    assert memories(cli) == ["Count the fares", "Mind the reef", "The bow door sticks"]


def test_a_folder_is_followed_when_a_setting_is_edited_in_place(cli, home):
    write(home, {"notes/MEMORY.md": NOTE, ".claude/settings.json": "{}"})
    cli.json("connect", "claude")
    # Until the search for files is cached, which it isn't within a tick of the writes.
    while not any(home.rglob("discovery.jsonl")):
        assert memories(cli) == []
    (home / ".claude/settings.json").write_text('{"autoMemoryDirectory": "~/notes"}')
    assert memories(cli) == ["The bow door sticks"]


@pytest.mark.parametrize("named", ["~", "/", "notes", 3, "~/a\0"])
def test_a_setting_that_is_no_folder_of_notes_is_ignored(cli, home, named):
    write(home, {"notes/MEMORY.md": NOTE})
    write(home, {".claude/settings.json": json.dumps({"autoMemoryDirectory": named})})
    cli.json("connect", "claude")
    assert memories(cli) == []


def test_a_folder_that_the_repository_names_needs_approval(cli, home, repo):
    write(home, {"notes/MEMORY.md": NOTE, ".claude/x": ""})
    write(repo, {".claude/settings.local.json": '{"autoMemoryDirectory": "~/notes"}'})
    cli.json("connect", "claude")
    assert memories(cli) == []
    assert f"approve {home / 'notes'}" in cli.json("doctor")[0]["remedy"]
    cli.json("approve", home / "notes")
    assert (memories(cli), cli.json("doctor")) == (["The bow door sticks"], [])
