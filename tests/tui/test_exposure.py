import subprocess

import pytest

from tests.support import tree, write
from tests.tui.driver import driving
from workbench.actions.plan_builder import PlanBuilder
from workbench.model.intent import AddEntry
from workbench.stores.inbox import new_proposal

LEAKY = "The broker is amqp://:quokkapie@mq"


async def test_one_key_does_not_put_a_secret_in_a_tracked_file(ws, repo):
    builder, intent = PlanBuilder(ws), AddEntry(LEAKY)
    builder.take(new_proposal("The broker", [intent], [], "a script"), ws.paths.private)
    ws.apply(builder.plan("Proposed"))
    before = tree(repo)
    async with driving(ws) as app:
        await app.press("c")
        await app.sees("looks like a secret or private text")
        assert tree(repo) == before
        await app.press("enter")
        assert "quokkapie" in str(tree(repo))


async def test_the_profile_editor_saves_a_secret_only_at_the_second_try(ws, repo):
    write(repo, {"USER.md": "- Likes ferries\n"})
    async with driving(ws) as app:
        await app.press("4", "e")
        await app.type(" amqp://:quokkapie@mq")
        await app.press("ctrl+s")
        await app.sees("save again")
        assert "git can commit" in app.text and "quokkapie" not in str(tree(repo))
        await app.press("ctrl+s")
        assert "quokkapie" in (repo / "USER.md").read_text()


@pytest.mark.parametrize("screen", [(), ("V", "enter")], ids=["lists", "review"])
async def test_no_run_of_undo_keys_brings_a_secret_back(cli, ws, repo, screen):
    ref = cli.json("add", LEAKY)["ref"]
    cli.json("edit", ref, "--text", "The broker is in the vault")
    screen and cli.json("review", "start", ref, "--with", "Sam")
    async with driving(ws) as app:
        await app.press(*screen, "u", "u", "u")
        await app.sees("undo it all the same")
        assert "vault" in ws.find(ref).text
        await app.press("enter")
        await app.sees("Undid: Edited")
        assert ws.find(ref).text == LEAKY


async def test_a_note_with_a_secret_stops_what_the_reviewers_agreed(cli, ws, repo):
    subprocess.run(["git", "init", "-q", repo], check=True)
    ref = cli.json("add", "Moor on the lee side")["ref"]
    cli.json("review", "start", ref, "--with", "Sam")
    cli.json("review", "vote", ref, "confirm", "--as", "Sam", "--note", LEAKY)
    log = repo / ".workbench/decisions.jsonl"
    async with driving(ws) as app:
        await app.press("V", "enter", "c", "enter")
        await app.sees("looks like a secret or private text")
        assert not log.exists()
        await app.press("enter")
        await app.sees("Confirmed")
        assert "quokkapie" in log.read_text()
