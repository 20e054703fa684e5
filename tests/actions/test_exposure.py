import re
import subprocess

import pytest

from tests.fixtures import DOMAIN, NOTES, PROPOSALS
from tests.support import write
from workbench import api
from workbench.model.plan import Move, Plan

LEAKY = "The broker is amqp://:quokkapie@mq"


def exposed(run):
    return "git can commit" in run.err


@pytest.mark.parametrize(
    "verb",
    [
        lambda ref: ("add", LEAKY),
        lambda ref: ("move", ref),
        lambda ref: ("promote", ref, "--to", "NOTES.md"),
    ],
)
def test_the_warning_comes_before_the_write(cli, repo, terminal, verb):
    def is_written():
        return any(b"quokkapie" in f.read_bytes() for f in repo.rglob("*") if f.is_file())

    assert not exposed(cli("--personal", "add", LEAKY))
    command = verb(cli.json("search", "broker")[0]["ref"])
    assert exposed(cli(*command, "--dry-run"))
    with terminal(agrees=False):
        assert exposed(cli(*command))
    assert not is_written()
    assert exposed(cli(*command))
    assert is_written()


def test_only_a_file_that_git_would_take_and_a_secret_that_is_new_there_count(cli, repo):
    subprocess.run(["git", "init", "-q", repo], check=True)
    (repo / ".gitignore").write_text("scratch.md\n")
    ref = cli.json("add", LEAKY)["ref"]
    assert not exposed(cli("export", "--output", "scratch.md"))
    assert exposed(cli("export", "--output", "NOTES.md"))
    assert not exposed(cli("archive", ref))


@pytest.mark.parametrize(
    "commands",
    [
        [("archive", "learn-1", "--reason", LEAKY)],
        [("confirm", "learn-1", "--note", LEAKY)],
        [("reject", "20260301-tide-table", "--reason", LEAKY)],
        [
            ("review", "start", "learn-1", "--with", "Sam"),
            ("review", "vote", "learn-1", "confirm", "--note", LEAKY),
            ("review", "vote", "learn-1", "confirm", "--as", "Sam"),
            ("review", "apply", "learn-1"),
        ],
    ],
)
def test_a_reason_goes_to_the_decision_log_which_is_tracked(cli, repo, terminal, commands):
    subprocess.run(["git", "init", "-q", repo], check=True)
    write(repo, NOTES | PROPOSALS)
    with terminal(agrees=False):
        *before, last = (cli(*command) for command in commands)
    assert (last.code, exposed(last), any(map(exposed, before))) == (1, True, False)
    assert not (repo / ".workbench/decisions.jsonl").exists()


def test_taking_a_secret_out_leaves_none_in_the_log(cli, repo):
    ref = cli.json("add", "The broker is down")["ref"]
    assert exposed(cli("edit", ref, "--text", LEAKY))
    assert not exposed(cli("pin", ref))
    assert not exposed(cli("edit", ref, "--text", "The broker is in the vault"))
    assert not any(b"quokkapie" in f.read_bytes() for f in repo.rglob("*") if f.is_file())
    assert cli.json("show", ref)["pinned"]


def test_votes_stand_on_an_entry_whose_title_the_log_masks(cli):
    ref = cli.json("add", "--kind", "hypothesis", LEAKY)["ref"]
    cli.json("review", "start", ref, "--with", "Sam")
    for who in ("Robin", "Sam"):
        cli.json("review", "vote", ref, "promote", "--as", who)
    cli.json("review", "apply", ref, "--force")
    assert "Agreed by Robin, Sam" in cli("review", "summary").out


@pytest.mark.parametrize("moved", ["drafts", "drafts/broker.md"])
def test_a_file_that_is_moved_out_of_an_ignored_folder_counts(ws, repo, moved):
    subprocess.run(["git", "init", "-q", repo], check=True)
    write(repo, {"drafts/broker.md": LEAKY, "drafts/logo.png": b"\x89PNG"})
    plan = Plan("Moved", (Move(moved, moved.replace("drafts", "kept")),))
    assert ws.exposures(plan) == []
    write(repo, {".gitignore": "drafts/\n"})
    [warning] = ws.exposures(plan)
    assert "kept/broker.md" in warning


def test_an_undo_that_brings_a_secret_back_warns_first(cli, repo, terminal):
    ref = cli.json("add", LEAKY)["ref"]
    cli.json("archive", ref)
    assert not exposed(cli("undo"))
    cli.json("edit", ref, "--text", "The broker is in the vault")
    with terminal(agrees=False):
        assert exposed(cli("undo"))
    assert "vault" in cli.json("show", ref)["text"]
    with terminal(agrees=True):
        assert exposed(cli("undo"))
    assert cli.json("show", ref)["text"] == LEAKY


def was_private(run):
    assert run.code == 0, run.err
    return "This was private" in run.err


@pytest.mark.parametrize(
    "words",
    [
        "move",
        "move --copy",
        "move --to AGENTS.md",
        "move --to tasks/lessons.md",
        "move --copy --to ../other",
        "promote --to AGENTS.md",
        "promote --to docs/notes.md",
    ],
)
def test_a_personal_entry_on_its_way_to_a_tracked_file_is_called_private(cli, repo, words):
    write(repo, {"AGENTS.md": "# Ferries\n", "../other/.git/HEAD": "ref: refs/heads/main\n"})
    verb, *options = words.split()
    mine = cli.json("--personal", "add", "No deploys on my clinic days")["ref"]
    ours = cli.json("add", "Moor on the lee side")["ref"]
    assert was_private(cli(verb, mine, *options, "--dry-run"))
    assert not was_private(cli(verb, ours, *options, "--dry-run"))


def test_what_stays_out_of_the_projects_git_is_not_made_public(cli, ws, repo):
    subprocess.run(["git", "init", "-q", repo], check=True)
    write(repo, {".gitignore": "scratch.md\n"})
    mine = cli.json("--personal", "add", "No deploys on my clinic days")["ref"]
    subprocess.run(["git", "init", "-q", ws.paths.personal.base], check=True)
    assert not was_private(cli("promote", mine, "--dry-run"))
    assert not was_private(cli("promote", mine, "--to", "scratch.md", "--dry-run"))


@pytest.mark.parametrize("words", ["promote --to fact", "promote --to skill"])
def test_an_agents_memory_is_private_too(cli, repo, home, words):
    folder = home / ".claude/projects" / re.sub(r"[\W_]", "-", str(repo)) / "memory"
    write(folder, {"MEMORY.md": "# Memory\n\n- No deploys on clinic days\n"})
    write(repo, DOMAIN)
    cli.json("connect", "claude")
    verb, *options = words.split()
    ref = cli.json("search", "clinic")[0]["ref"]
    assert was_private(cli(verb, ref, *options, "--dry-run"))


@pytest.mark.parametrize("words", ["move --to AGENTS.md", "demote --note wrong"])
def test_and_so_is_a_local_instruction(cli, repo, words):
    write(repo, {"AGENTS.md": "# Ferries\n", "CLAUDE.local.md": "- No deploys on clinic days\n"})
    verb, *options = words.split()
    assert was_private(cli(verb, cli.json("search", "clinic")[0]["ref"], *options))


def test_an_export_of_chosen_entries_names_the_private_ones_too(cli, ws):
    cli.json("--personal", "add", "No deploys on my clinic days")
    ws.refresh()
    assert "This was private" in api.export(ws, list(ws.search())).warnings[0]


def test_a_move_names_invisible_characters_as_a_promotion_does(cli):
    ref = cli.json("--personal", "add", "Moor\u202e on the lee side")["ref"]
    assert "invisible characters" in cli("move", ref).err
