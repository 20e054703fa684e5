"""`ask team`, with recorded answers."""

import json
import subprocess
from datetime import date, timedelta

import pytest

from tests.features.team.conftest import comment, everywhere, post
from tests.support import tree, write
from workbench.features.ask.memory import Asked, changing
from workbench.features.team.survey import item_key

BANK = ("Payments are charged for real", "The suite talks to the bank", "CI needs a live sandbox")
RULE = "Fake the payment provider in tests."


def answer(cli, groups, **more):
    """`groups` gives each rule the texts of its items."""
    [question] = cli.json("ask", "team")
    numbers = {item["text"]: item["n"] for item in question["items"]}
    rows = [{"rule": r, "items": [numbers[t] for t in texts]} | more for r, texts in groups.items()]
    cli.json("answer", question["id"], stdin=json.dumps({"groups": rows}))
    return question["prompt"]


def queue(cli):
    return [(c["rule"], c["route"], c["occurrences"]) for c in cli.json("team", "mine")]


def test_the_model_words_and_groups_and_the_items_count(cli, repo):
    post(cli, *everywhere(*BANK), comment("mill", 1, "Real cards get billed", number=7))
    answer(cli, {RULE: [*BANK, "Real cards get billed"]}, occurrences=99, route="local")
    [filed] = cli.json("list", "--kind", "proposal")
    assert (filed["title"], filed["occurrences"], filed["route"]) == (RULE[:-1], 3, "workspace")
    assert (queue(cli), cli.json("ask", "team")) == ([(RULE, "workspace", 3)], [])
    assert not (repo / "rules").exists()


def test_an_answer_lists_only_the_candidates_that_it_changed(cli):
    post(cli, *everywhere(*BANK))
    answer(cli, {RULE: BANK})
    post(cli, *everywhere("The lock is never freed", pull=3))
    [question] = cli.json("ask", "team")
    groups = [{"rule": "Free each lock.", "items": [item["n"] for item in question["items"]]}]
    said = cli("answer", question["id"], stdin=json.dumps({"groups": groups})).out
    assert ("Free each lock" in said, RULE[:-1] in said) == (True, False)


def test_mining_that_finds_nothing_alike_leads_to_the_model_until_it_was_asked(cli):
    post(cli, *everywhere(*BANK))
    assert "Next: workbench ask team" in cli("team", "mine").out
    answer(cli, {RULE: BANK[:2]})
    assert "Next" not in cli("team", "mine").out


def test_a_later_finding_joins_a_group_that_was_too_small(cli):
    post(cli, *everywhere(*BANK)[:2])
    answer(cli, {RULE: BANK[:2]})
    assert queue(cli) == []
    post(cli, *everywhere(*BANK))
    prompt = answer(cli, {RULE: BANK[2:]})
    assert (RULE in prompt, BANK[0] in prompt) == (True, False)
    assert queue(cli) == [(RULE, "workspace", 3)]


def test_an_answer_overrules_statistics_but_not_the_person(cli):
    post(cli, *everywhere("The HTTP call has no timeout"), *everywhere("Unused import", pull=2))
    post(cli, *everywhere("The lock is never freed", pull=3))
    refs = {c["title"]: c["ref"] for c in cli.json("team", "mine")}
    cli.json("edit", refs["The lock is never freed"], "--text", "Mine.")
    answer(
        cli, {"Cap waits.": ["The HTTP call has no timeout"], "X y.": ["The lock is never freed"]}
    )
    now = {c["ref"]: c["rule"] for c in cli.json("team", "mine")}
    assert now == {
        refs["The HTTP call has no timeout"]: "Cap waits.",
        refs["The lock is never freed"]: "Mine.",
    }
    assert len(cli.json("list", "--kind", "proposal")) == 2


def test_no_answer_joins_opposites_or_puts_back_what_was_dropped(cli):
    opposites = ["Always use mocks in tests", "Never use mocks in tests"]
    post(cli, *everywhere(*BANK), *(comment("mill", n, t) for n, t in enumerate(opposites, 5)))
    answer(cli, {RULE: [*BANK, *opposites]})
    [found] = cli.json("team", "mine")
    members = [member["text"] for member in cli.json("team", "members", found["ref"])]
    assert sorted(members) == sorted([*BANK, opposites[0]])
    cli.json("team", "untick", found["ref"], members.index(opposites[0]) + 1)
    assert queue(cli) == [(RULE, "workspace", 3)]


@pytest.mark.parametrize("again", [RULE, "In tests, always fake the provider of payments."])
def test_a_rejected_rule_stays_away_in_other_words(cli, again):
    post(cli, *everywhere(*BANK))
    answer(cli, {RULE: BANK})
    cli.json("reject", cli.json("team", "mine")[0]["ref"], "--reason", "we test live")
    others = ("Money moved overnight", "A customer got an invoice", "Refund the run's orders")
    post(cli, *everywhere(*others, pull=2), *everywhere(*others, pull=3))
    assert f"## Rejected\n- {RULE}" in answer(cli, {again: others})
    assert queue(cli) == cli.json("list", "--kind", "proposal") == []


def test_what_is_written_down_is_shown_in_place_of_a_rule(fleet, cli, repo):
    write(repo, {"rules/common/tests.local.md": f"# Tests\n\n- {RULE}\n"})
    added = date.today() - timedelta(10)
    git = ["git", "-C", repo, "-c", "user.name=Kim", "-c", "user.email=kim@example.com"]
    for words in (["init"], ["add", "rules"], ["commit", "-m", "Add", f"--date={added}T12:00"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    for name, text, ago in zip(fleet.names, BANK, (20, 5, 2), strict=True):
        fleet.log(name, text, ago)
    assert f"## Written down already\n- {RULE}" in answer(cli, {RULE: BANK})
    found = fleet.one()
    assert (found["rule"], found["needs_wording"]) == (None, False)
    assert "rules/common/tests.local.md:3" in found["written_down"]
    assert f"1 occurrence before it was added on {added}, and 2 since" in found["written_down"]
    assert "written down already" in cli("confirm", found["ref"]).err
    (repo / "rules/common/tests.local.md").unlink()
    assert (fleet.one()["rule"], fleet.one()["written_down"]) == (RULE, None)


@pytest.mark.parametrize(
    ("rule", "covers"),
    [
        ("Always set a timeout on HTTP calls.", True),
        ("Never set a timeout on HTTP calls.", False),
        ("Log each timeout of HTTP calls.", False),
    ],
)
def test_without_a_model_only_the_same_words_cover_a_group(fleet, repo, rule, covers):
    write(repo, {"rules/common/http.local.md": f"# HTTP\n\n- {rule}\n"})
    fleet.everywhere("Set a timeout on HTTP calls", 1)
    assert bool(fleet.one()["written_down"]) == covers


def test_a_secret_in_a_checkouts_rule_is_not_quoted_here(fleet, cli, tmp_path):
    write(tmp_path, {"kiln/rules/common/a.local.md": f"- {RULE} Pwd=quokkapie;\n"})
    fleet.log("kiln", BANK[0], *range(5))
    answer(cli, {RULE: BANK[:1]})
    assert "a.local.md:1 of kiln" in fleet.one()["written_down"]
    assert "quokkapie" not in str(tree(cli.repo))


def test_a_checkouts_own_rule_covers_only_what_is_routed_to_it(fleet, cli, tmp_path):
    write(tmp_path, {"kiln/rules/common/tests.local.md": f"# Tests\n\n- {RULE}\n"})
    fleet.log("kiln", BANK[0], *range(5))
    assert f"## Written down already\n- {RULE}" in answer(cli, {RULE: BANK[:1]})
    assert "rules/common/tests.local.md:3 of kiln" in fleet.one()["written_down"]
    fleet.everywhere(BANK[0], 9)
    assert (fleet.one()["rule"], fleet.one()["written_down"]) == (RULE, None)


def test_an_instruction_covers_a_group_and_says_who_loads_it(fleet, tmp_path):
    files = {"kiln/AGENTS.md": "- Set a timeout on HTTP calls.\n", "kiln/CLAUDE.md": "Be brief.\n"}
    write(tmp_path, files | {"kiln/.codex/config.toml": ""})
    fleet.log("kiln", "Set a timeout on HTTP calls", *range(5))
    said = fleet.one()["written_down"]
    assert "AGENTS.md:1 of kiln. 5 occurrences in all" in said
    assert ("It is loaded by Codex." in said, "not loaded by Claude Code (" in said) == (True, True)


CARDS = ("Real cards get billed", "Money moved overnight", "A customer got an invoice", "Refund it")
TWIN, JOINED = "Fake the payment provider in CI.", "Never reach a live bank from a test."


def file_twins(cli, ws):
    """Two candidates for one practice, from answers that had no sight of each other."""
    post(cli, *everywhere(*BANK), *everywhere(*CARDS[:3], pull=2), comment("mill", 3, CARDS[3]))
    with changing(ws.paths.own, "team") as memory:
        for name, texts in {"team-1": BANK, "team-2": CARDS}.items():
            memory.questions[name] = Asked(keys=list(map(item_key, texts)))
    for name, rule, items in (("team-1", RULE, [1, 2, 3]), ("team-2", TWIN, [1, 2, 3, 4])):
        said = cli("answer", name, stdin=json.dumps({"groups": [{"rule": rule, "items": items}]}))
    return said.out


def test_the_last_answer_names_the_question_that_joins_rules(cli, ws):
    said = file_twins(cli, ws)
    [last] = cli.json("ask", "team")
    assert "1 question still open, to join rules" in said
    assert f"workbench ask team --prompt {last['id']}" in said
    assert "2 rules in 1 question" in cli("ask", "team").out


@pytest.mark.parametrize(
    ("verb", "left"),
    [
        (("show",), [(JOINED, 7)]),
        (("edit", "--text", "Mine."), [("Mine.", 7)]),
        (("reject", "--reason", "we test live"), []),
        (("promote",), [(None, 7)]),
    ],
)
def test_candidates_that_the_model_joins_become_one(cli, ws, verb, left):
    file_twins(cli, ws)
    refs = {c["rule"]: c["ref"] for c in cli.json("team", "mine")}
    cli.json(verb[0], refs[RULE], *verb[1:])
    answer(cli, {JOINED: [RULE, TWIN]})
    filed = cli.json("list", "--kind", "proposal")
    assert [c["occurrences"] for c in filed] == [count for _, count in left]
    assert [(rule, count) for rule, _, count in queue(cli)] == left
    if verb == ("promote",):
        assert "team-pattern, written down" in cli("list", "--kind", "proposal").out
    if verb == ("show",):
        assert filed[0]["title"] == JOINED[:-1]
