"""Two people, two real clones and two homes."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from tests.checkouts import commit, git, new_repository
from tests.fixtures import DOMAIN, NOTES, PROPOSALS
from tests.support import Command, write

TIDE, SESSION, DECK = "20260301-tide-table", "2026-03-02-101500", "ferries/HYP-001"
HYPOTHESES = "knowledge/ferries/hypotheses.md"


class Person(Command):
    def __call__(self, *args, stdin=""):
        self.monkeypatch.setenv("WORKBENCH_HOME", f"{self.repo}-home")
        return super().__call__(*args, stdin=stdin)

    def vote(self, ref, verdict, *more):
        return self.json("review", "vote", ref, verdict, *more)

    def exchange(self):
        commit(self.repo)
        git(self.repo, "pull", "-q", "--no-rebase", "--no-edit")
        git(self.repo, "push", "-q")

    def item(self, ref):
        return next(i for i in self.json("review", "status")["agenda"] if i["ref"] == ref)


@pytest.fixture
def clones(tmp_path, capsys, monkeypatch):
    seed = new_repository(tmp_path / "seed", NOTES | DOMAIN | PROPOSALS)
    git(tmp_path, "clone", "-q", "--bare", seed, "origin")
    for name in ("Robin", "Sam"):
        git(tmp_path, "clone", "-q", "origin", name)
        git(tmp_path / name, "config", "user.name", name)
    return [Person(tmp_path / name, capsys, monkeypatch) for name in ("Robin", "Sam")]


@pytest.fixture
def pair(clones):
    robin, sam = clones
    for task in "ab":
        robin.json("confirm", DECK, "--task", task)
    robin.json("review", "start", "--shared", "--with", "Sam")
    meet(robin, sam)
    return clones


def meet(robin, sam):
    for person in (robin, sam, robin):
        person.exchange()


def agree(pair, ref, verdict):
    for person in pair:
        person.vote(ref, verdict, "--note", f"so says {person.repo.name}")
    meet(*pair)


def test_two_people_vote_apart_and_see_the_same_agreements(pair):
    robin, sam = pair
    sam.vote(DECK, "promote")
    robin.vote(DECK, "promote", "--note", "held <b>five</b> times")
    robin.vote(TIDE, "reject")
    sam.vote(TIDE, "keep")
    for person in pair:
        person.vote("learn-1", "archive")
    assert "not agreed" in sam("review", "apply", DECK).err
    meet(robin, sam)
    [folder] = (sam.repo / ".workbench/shared-reviews").glob("2*")
    assert {f.name for f in folder.iterdir()} == {
        "agenda.jsonl",
        "votes-robin.jsonl",
        "votes-sam.jsonl",
    }
    assert robin.json("review", "status") == sam.json("review", "status")
    assert [sam.item(ref)["agreed"] for ref in (DECK, TIDE, "learn-1")] == [
        "promote",
        None,
        "archive",
    ]
    assert "disagreement (Robin: reject, Sam: keep)" in sam("review", "status").out

    sam.json("review", "apply", DECK)
    meet(sam, robin)
    assert "Sam has already dealt with" in robin("review", "apply", DECK).err
    summary = robin("review", "summary").out
    assert summary == sam("review", "summary").out
    assert "**Promoted:** Boarding by deck is faster" in summary
    assert r"held \<b\>five" in summary
    assert str(robin.repo.parent) not in summary


# A proposal is filed by the month, so in another month each moves it to a folder of their own.
@pytest.mark.parametrize("days_later", [0, 1, 40])
@pytest.mark.parametrize(
    ("ref", "verdict"),
    [
        (DECK, "promote"),
        (DECK, "confirm"),
        (DECK, "fail"),
        ("ferries/RULE-001", "confirm"),
        ("learn-1", "archive"),
        ("learn-1", "promote"),
        (TIDE, "reject"),
        (TIDE, "promote"),
        (SESSION, "promote"),
        (SESSION, "reject"),
    ],
)
def test_what_both_apply_before_pulling_happens_once(pair, ref, verdict, days_later):
    def state(person):
        listed = [
            e for more in ((), ("--archived",)) for e in person.json("list", "--kind", "all", *more)
        ]
        return sorted(
            (e["kind"], e["title"], e["status"], e["confirmed"], e["failed"]) for e in listed
        )

    robin, sam = pair
    agree(pair, ref, verdict)
    mid_month = (datetime.now(UTC) + timedelta(40)).replace(day=15, hour=12, minute=0)
    with time_machine.travel(mid_month):
        robin.json("review", "apply", ref)
        once = state(robin)
        robin.exchange()
    with time_machine.travel(mid_month + timedelta(days_later, minutes=1)):
        sam.json("review", "apply", ref)
        commit(sam.repo)
        pulled = subprocess.run(["git", "-C", sam.repo, "pull", "--no-rebase", "--no-edit"])
        if days_later:
            sam("doctor", "--fix")
        else:
            assert pulled.returncode == 0
        assert state(sam) == once
        assert sam("doctor").code == 0
        assert sam.item(ref)["done"]


def test_the_same_two_promotions_in_opposite_orders_are_repaired_to_one_each(pair):
    robin, sam = pair
    other = robin.json("add", "Ropes fray in frost", "--kind", "hypothesis", "--domain", "ferries")
    refs = [DECK, other["ref"]]
    meet(*pair)
    for ref in refs:
        agree(pair, ref, "promote")
    for person, order in ((robin, refs), (sam, refs[::-1])):
        for ref in order:
            person.json("review", "apply", ref, "--force")
    once = sorted(rule["title"] for rule in robin.json("list", "--kind", "rule"))
    robin.exchange()
    commit(sam.repo)
    subprocess.run(["git", "-C", sam.repo, "pull", "--no-rebase", "--no-edit"])
    sam("doctor", "--fix")
    assert sorted(rule["title"] for rule in sam.json("list", "--kind", "rule")) == once
    assert all(sam.item(ref)["done"] for ref in refs)


def test_the_offered_git_commands_send_everything(pair):
    robin, _ = pair
    for ref in (DECK, SESSION):
        agree(pair, ref, "promote")
        *_, command = robin.json("review", "apply", ref)["follow_up"]
        subprocess.run(command, shell=True, cwd=robin.repo, check=True)
        assert git(robin.repo, "status", "-sb") == "## main...origin/main"


def test_there_is_no_summary_before_any_review(clones):
    assert "No review has been held" in clones[0]("review", "summary").err


def test_an_undone_decision_can_be_applied_again(pair):
    robin, _ = pair
    agree(pair, TIDE, "archive")
    robin.json("review", "apply", TIDE)
    robin.json("undo")
    assert not robin.item(TIDE)["done"]
    robin.json("review", "apply", TIDE)
    assert robin.item(TIDE)["done"]


def test_a_later_vote_on_the_old_words_does_not_count(pair):
    robin, sam = pair
    file = sam.repo / HYPOTHESES
    file.write_text(file.read_text().replace("by deck is faster", "by deck is slower"))
    sam.vote(DECK, "promote")
    robin.vote(DECK, "promote")
    meet(robin, sam)
    for person in pair:
        assert (person.item(DECK)["lapsed"], person.item(DECK)["agreed"]) == (["Robin"], None)
        assert "the vote of Robin lapsed" in person("review", "apply", DECK).err
    assert robin.vote(DECK, "promote")["agreed"] == "promote"


def test_both_can_end_it_and_then_another_can_start(pair):
    paths = {person.json("review", "end")["path"] for person in pair}
    meet(*pair)
    assert len(paths) == 2
    assert "No review is in progress" in pair[1]("review", "status").err
    assert pair[1].json("review", "summary")["path"] in paths
    assert pair[1].json("review", "start", "--shared", "--with", "Robin")["shared"]


def test_a_review_in_one_checkout_goes_on_when_a_shared_one_arrives(clones):
    robin, sam = clones
    sam.json("review", "start", "--with", "Kim")
    robin.json("review", "start", "--shared", "--with", "Sam")
    meet(robin, sam)
    assert sam.json("review", "status")["reviewers"] == ["Sam", "Kim"]
    sam.json("review", "end")
    assert sam.json("review", "status")["reviewers"] == ["Robin", "Sam"]


def test_what_the_others_cannot_see_stays_out_of_git(clones):
    robin, _ = clones
    secret = "plan/incoming/learnings/20260305-pay.md"
    write(robin.repo, {".gitignore": f"{secret}\n", secret: "# Salaries are late\n"})
    assert (
        "others can't see it"
        in robin("review", "start", "--shared", "--with", "Sam", "20260305-pay").err
    )
    started = robin.json("review", "start", "--shared", "--with", "Sam")
    assert started["warnings"] == ["Left out 1 entry that only you can see"]
    assert "others can't see it" in robin("review", "vote", "20260305-pay", "keep").err
    assert not any("Salaries" in f.read_text() for f in robin.repo.glob(".workbench/**/*.jsonl"))


def test_an_ignored_folder_is_refused(clones):
    write(clones[0].repo, {".gitignore": ".workbench/\n"})
    assert "Git ignores" in clones[0]("review", "start", "--shared", "--with", "Sam").err


def test_names_that_differ_only_in_signs_get_their_own_files(clones):
    robin, _ = clones
    robin.json("review", "start", "--shared", "--with", "A. Li,A Li,../")
    for who in ("A. Li", "A Li", "../"):
        robin.vote(TIDE, "keep", "--as", who)
    assert len(list(robin.repo.glob(".workbench/shared-reviews/*/votes-*.jsonl"))) == 3


def test_a_damaged_file_of_votes_is_named_and_the_rest_count(pair):
    robin, _ = pair
    agree(pair, TIDE, "keep")
    next(robin.repo.glob(".workbench/shared-reviews/*/votes-sam.jsonl")).write_bytes(b"\xff\xfe{")
    assert "votes-sam.jsonl:1" in robin("review", "status").err
    assert [vote["who"] for vote in robin.item(TIDE)["votes"]] == ["Robin"]
