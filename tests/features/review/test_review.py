import pytest

from tests.fixtures import DOMAIN, JSONL, NOTES, PROPOSALS
from tests.support import tree, write

TIDE, SESSION = "20260301-tide-table", "2026-03-02-101500"


@pytest.fixture(autouse=True)
def review(repo, cli):
    write(repo, NOTES | DOMAIN | PROPOSALS)
    cli.json("confirm", "HYP-001", "--task", "a")
    cli.json("confirm", "HYP-001", "--task", "b")
    return cli.json("review", "start", "--with", "Sam")


def vote(cli, ref, robin, sam, *note):
    cli.json("review", "vote", ref, robin, "--as", "Robin", *note)
    return cli.json("review", "vote", ref, sam, "--as", "sam")


def test_the_agenda_is_what_waits_and_the_folder_ignores_itself(review, repo, cli):
    assert review["reviewers"] == ["Robin", "Sam"]
    assert [item["ref"] for item in review["agenda"]][:3] == [TIDE, SESSION, "ferries/HYP-001"]
    assert (repo / ".workbench/review/.gitignore").read_text() == "*\n"
    assert "in progress" in cli("review", "start", "--with", "Kim").err
    assert "not in this review" in cli("review", "vote", TIDE, "keep", "--as", "Kim").err


def test_votes_change_nothing_until_an_agreement_is_applied(cli, repo):
    before = (repo / JSONL).read_bytes()
    assert vote(cli, "learn-1", "archive", "keep")["agreed"] is None
    assert "not agreed" in cli("review", "apply", "learn-1").err
    assert vote(cli, "learn-1", "archive", "archive")["follow_up"] == [
        "workbench review apply learn-1"
    ]
    assert (repo / JSONL).read_bytes() == before
    assert cli.json("review", "apply", "learn-1")["entries"][0]["status"] == "archived"


def test_the_minutes_give_decisions_reasons_files_and_disagreements(cli, repo):
    vote(cli, "HYP-001", "promote", "promote", "--note", "held <b>five</b> times")
    cli.json("review", "apply", "HYP-001")
    vote(cli, TIDE, "reject", "promote")
    vote(cli, SESSION, "archive", "archive")
    text = (repo / cli.json("review", "end")["path"]).read_text()
    decisions, rest = text.split("## Agreed, not yet carried out")
    assert "Robin, Sam" in decisions
    assert "**Promoted:** Boarding by deck is faster" in decisions
    assert r"held \<b\>five" in decisions
    assert "`knowledge/ferries/hypotheses.md`, `knowledge/ferries/rules.md`" in decisions
    assert "Robin: reject\n  - Sam: promote" in rest.split("## Open disagreements")[1]
    assert "No review is in progress" in cli("review", "end").err


@pytest.mark.parametrize(
    ("ref", "verdict", "told"),
    [
        (SESSION, "confirm", "Confirmed and accepted"),
        (SESSION, "fail", "Failed and rejected"),
        ("RULE-001", "fail", "Failed and demoted"),
        ("HYP-001", "confirm", "Confirmed"),
    ],
)
def test_the_minutes_name_the_vote_and_what_followed(cli, ref, verdict, told):
    vote(cli, ref, verdict, verdict)
    cli.json("review", "apply", ref)
    assert f"- **{told}:** " in cli("review", "summary").out
    assert f"done ({verdict})" in cli("review", "status").out


def test_a_promotion_is_told_as_one_whatever_the_vote_was(cli):
    vote(cli, SESSION, "confirm", "confirm")
    cli.json("promote", SESSION)
    assert "- **Promoted:** " in cli("review", "summary").out


def test_each_reviewer_undoes_only_their_own_steps(cli, repo):
    for ref, who in ((TIDE, "Robin"), (SESSION, "Sam")):
        vote(cli, ref, "archive", "archive")
        cli.json("review", "apply", ref, "--as", who)
    cli.json("undo")
    assert [entry["id"] for entry in cli.json("list", "--kind", "proposal")] == [TIDE]
    cli.json("undo", "--as", "Sam")
    assert {name: tree(repo)[name].decode() for name in PROPOSALS} == PROPOSALS


def test_a_review_from_a_later_release_is_refused_and_left_alone(cli, repo):
    [file] = repo.glob(".workbench/review/*.jsonl")
    file.write_text(file.read_text() + '{"v": 2, "event": "veto"}\n')
    before = tree(repo)
    assert "Upgrade the workbench" in cli("review", "end").err
    assert tree(repo) == before


def reword(cli, repo, how):
    if how == "command":
        cli.json("edit", "HYP-001", "--text", "Boarding by deck is slower")
    else:
        file = repo / "knowledge/ferries/hypotheses.md"
        file.write_text(file.read_text().replace("is faster", "is slower"))


def minutes(cli, repo):
    return (repo / cli.json("review", "end")["path"]).read_text()


@pytest.mark.parametrize("how", ["command", "by hand"])
def test_votes_lapse_when_the_entry_changes_and_can_be_cast_again(cli, repo, how):
    vote(cli, "HYP-001", "promote", "promote")
    reword(cli, repo, how)
    assert "votes of Robin and Sam lapsed" in cli("review", "apply", "HYP-001").err
    item = cli.json("review", "status")["agenda"][2]
    assert (item["votes"], item["agreed"], item["lapsed"]) == ([], None, ["Robin", "Sam"])
    assert cli.json("review", "vote", "HYP-001", "promote")["agreed"] is None
    cli.json("review", "vote", "HYP-001", "promote", "--as", "Sam")
    cli.json("review", "apply", "HYP-001")
    text = minutes(cli, repo)
    assert ("is slower" in text, "Agreed by" in text, "lapsed" in text) == (True, True, False)


@pytest.mark.parametrize("how", ["command", "by hand"])
def test_the_minutes_claim_no_agreement_on_other_words(cli, repo, how):
    vote(cli, "HYP-001", "promote", "promote")
    reword(cli, repo, how)
    cli.json("promote", "HYP-001")
    text = minutes(cli, repo)
    assert ("is slower" in text, "Agreed by" in text, "lapsed" in text) == (True, False, True)


def test_an_undone_edit_and_one_after_the_decision_lapse_nothing(cli, repo):
    vote(cli, "HYP-001", "promote", "promote")
    reword(cli, repo, "command")
    cli.json("undo")
    rule = cli.json("review", "apply", "HYP-001")["entries"][0]
    cli.json("edit", rule["ref"], "--text", "Board by deck")
    assert "Agreed by Robin, Sam" in minutes(cli, repo)


def test_votes_lapse_on_an_entry_whose_ref_follows_its_text(cli, repo):
    write(repo, {"tasks/lessons.md": "# Lessons\n\n- Reef early\n"})
    ref = cli.json("search", "reef")[0]["ref"]
    vote(cli, ref, "promote", "promote")
    cli.json("edit", ref, "--text", "Reef late")
    assert "lapsed" in cli("review", "apply", ref).err
    assert "Waiting for a vote" in minutes(cli, repo)
