"""`doctor --fix` and the merge driver, after merges made by real git."""

import io

import pytest

from tests.actions.merges.branches import Repository
from tests.fixtures import HYPOTHESES, JSONL, MAESTRO, QUEUE, RULES
from tests.support import tree, write
from workbench.actions import archive, edit, evidence
from workbench.actions.merges.conflicts import conflicts

LEARNINGS = ".learnings/LEARNINGS.md"


@pytest.fixture
def branches(team, cli):
    """Run commands on each of two branches, then merge. Gives whether that was clean."""

    def run(commands):
        for command in commands:
            result = command() if callable(command) else cli(*command.split("|"))
            assert result is None or result.code == 0, result

    def merge(ours, theirs):
        team.diverge(lambda: run(ours), lambda: run(theirs))
        return team.merge()

    team.untidy = {finding.problem.cause for finding in team.findings()}
    team.fix()
    team.commit()
    return merge


def problems(team):
    return [str(f.problem) for f in team.findings() if f.problem.cause not in team.untidy]


def forget_the_history(team):
    """As when a squash merge has committed the markers."""
    team.git("add", "-A")
    team.git("update-ref", "-d", "HEAD")
    (team.root / ".git/MERGE_HEAD").unlink()
    team.commit()


def hypothesis(text):
    return f"add|--kind|hypothesis|--domain|ferries|{text}"


@pytest.mark.parametrize("history", [True, False], ids=["under way", "markers alone"])
@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_both_confirmations_count(team, branches, cli, style, history):
    team.git("config", "merge.conflictStyle", style)
    ours = ["confirm|HYP-001|--task|a", "confirm|RULE-001|--task|a"]
    theirs = ["confirm|HYP-001|--task|b", "fail|HYP-001|--task|c", "confirm|RULE-001|--task|b"]
    assert not branches(ours, theirs)
    history or forget_the_history(team)
    before = tree(team.root)
    assert "-<<<<<<< HEAD" in cli("doctor", "--fix", "--dry-run").out and tree(team.root) == before
    cli("doctor", "--fix")
    entry = team.saying("Boarding")
    assert (entry.confirmed, entry.failed, entry.status) == (5, 2, "ready")
    assert [item.task for item in entry.evidence[1:]] == ["a", "b", "c"]
    assert "Confirmed 7 times across: t1, t2, t3, t4, t5, a, b\n" in team.read(RULES)
    assert problems(team) == []
    cli("undo")
    assert tree(team.root) == before


@pytest.mark.parametrize("git_has", ["nothing", "it staged", "it committed"])
def test_undo_warns_of_markers_that_git_no_longer_expects(team, branches, cli, terminal, git_has):
    assert not branches(["confirm|HYP-001|--task|a"], ["confirm|HYP-001|--task|b"])
    team.fix()
    is_resolved = git_has != "nothing"
    is_resolved and (team.commit() if git_has == "it committed" else team.git("add", "-A"))
    assert ("markers back" in cli("undo", "--dry-run").err) == is_resolved
    with terminal(agrees=False):
        assert ("markers back" in cli("undo").err) == is_resolved
    assert ("<<<<<<<" in team.read(HYPOTHESES)) != is_resolved
    if is_resolved:
        assert HYPOTHESES in cli.json("undo")["warnings"][0]
        assert "<<<<<<<" in team.read(HYPOTHESES)


def test_one_task_counts_once(team, branches):
    branches(["confirm|HYP-001|--task|a|--note|here"], ["confirm|HYP-001|--task|a|--note|there"])
    team.fix()
    assert team.saying("Boarding").confirmed == 4 and problems(team) == []


def test_counts_that_agents_raised_by_hand_are_added_up(team, branches):
    def confirm(seen):
        team.edit(HYPOTHESES, "3/5", "4/5")
        team.edit(HYPOTHESES, "morning run\n", f"morning run\n    - 2026-03-01: {seen}\n")

    branches([lambda: confirm("seen at noon")], [lambda: confirm("seen at dusk")])
    team.fix()
    entry = team.saying("Boarding")
    assert (entry.confirmed, len(entry.evidence)) == (5, 3)


def test_pins_and_links_follow_a_renumbered_entry(team, branches, cli):
    def link():
        team.edit(RULES, "each port", "each port (see HYP-003)")

    ours = [hypothesis("Awnings cut queues"), "confirm|HYP-003|--task|a"]
    theirs = ["promote|LRN-20260201-001|--domain|ferries", "pin|HYP-003", link]
    branches(ours, theirs)
    assert "is now HYP-004" in cli("doctor", "--fix").err
    first, second = (team.ws.find(ref) for ref in ("HYP-003", "HYP-004") if team.ws.refresh())
    assert (first.title, first.pinned, first.confirmed) == ("Awnings cut queues", False, 1)
    assert (second.pinned, second.confirmed) == (True, 0)
    assert [decision.verb for decision in team.ws.history_of(first)] == ["confirm"]
    assert team.ws.find("LRN-20260201-001").promoted_to == "ferries/HYP-004"
    assert "ferries/HYP-004" in team.read(LEARNINGS) and "see HYP-004" in team.read(RULES)
    assert problems(team) == []
    cli("undo")
    team.ws.refresh()
    assert team.ws.find("LRN-20260201-001").promoted_to == "ferries/HYP-003"
    assert cli("redo").code == 0 and problems(team) == []


def test_two_hypotheses_promoted_to_one_id_keep_their_old_refs(team, branches):
    branches(["promote|HYP-001|--force"], ["promote|HYP-002|--force"])
    team.fix()
    found = [team.ws.find(f"ferries/HYP-00{number}") for number in (1, 2)]
    assert [(entry.id, entry.title[:3]) for entry in found] == [
        ("RULE-002", "Boa"),
        ("RULE-003", "Fog"),
    ]
    assert problems(team) == []


WORDS = [
    *("Load the timetable", "Boarding by deck", "Dredging cuts", "The scanner needs"),
    *("Child fares", "Count life jackets", "Print tickets", "Install them", "The rota turns"),
    *("Log every drill", "Use the chart", "Nobody refreshes", "Use knots", "Grease the ramp"),
]
PRIVATE = ["Likes terse", "The pier office"]


def reword(team, words, ending):
    entry = team.saying(words)
    team.do(edit.edit, entry, entry.own_text.replace(words, f"{words} {ending}"))


@pytest.mark.parametrize("words", WORDS)
def test_what_one_side_archived_stays_archived_in_the_others_words(team, branches, words):
    def put_away():
        team.do(archive.archive, [team.saying(words)])

    branches([put_away], [lambda: reword(team, words, "anew")])
    team.fix()
    entry = team.saying(words)
    assert entry.archived and f"{words} anew" in entry.text and problems(team) == []


@pytest.mark.parametrize("words", [*WORDS[:-1], *PRIVATE])
def test_the_person_chooses_between_two_wordings(team, branches, cli, words):
    branches([lambda: reword(team, words, "here")], [lambda: reword(team, words, "there")])
    before = tree(team.root)
    (choice,) = (found["choice"] for found in cli.json("doctor", "--fix") if found["choice"])
    assert tree(team.root) == before
    assert f"{words} here" in choice["ours"] and f"{words} there" in choice["theirs"]
    cli("doctor", "--fix", "--keep", f"{choice['name']}=theirs")
    assert f"{words} there" in team.saying(words).text and problems(team) == []


def test_the_wordings_are_shown_side_by_side_and_asked_for(team, branches, cli, monkeypatch):
    branches(["edit|HYP-002|--text|Fog is a May thing"], ["edit|HYP-002|--text|Fog is rare"])
    rows = cli("doctor").out.split("\n")
    assert any("ours (HEAD)" in row and "2 theirs" in row for row in rows)
    assert any("Fog is a May thing" in row and "Fog is rare" in row for row in rows)
    assert "ferries/HYP-002" in cli("doctor", "--fix", "--keep", "HYP-009=ours").err
    monkeypatch.setattr("tests.support.io.TextIOWrapper", Terminal)
    cli("doctor", "--fix", stdin="2\n")
    assert team.saying("Fog").text == "Fog is rare"


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def test_a_choice_that_waits_holds_back_only_its_own_store(team, branches):
    def side(name):
        return [f"edit|HYP-002|--text|Fog at {name}", f"add|--store|jsonl|Row of {name}"]

    branches(side("dawn"), side("dusk"))
    team.fix()
    assert {problem.path for problem in conflicts(team.ws)} == {HYPOTHESES}
    assert team.saying("Row of dawn") and team.saying("Row of dusk")


@pytest.mark.parametrize(
    ("path", "last", "more"),
    [
        ("USER.md", "Sails on weekends.", "\n§\n{}"),
        ("MEMORY.md", "the safe.\r\n", "- {}\r\n"),
        ("tasks/lessons.md", "before leaving", "\n* {}"),
        (
            MAESTRO,
            "down.\n</spec-entry>",
            '\n\n<spec-entry category="learning">\n{}\n</spec-entry>',
        ),
        ("docs/knowledge/harbour/hypotheses.md", "at dawn.\n", "\n## H3: {}\n\nSeen once.\n"),
    ],
)
def test_both_sides_new_entries_stay_in_the_files_own_style(team, branches, path, last, more):
    start = team.read(path)
    ours, theirs = more.format("Awnings help"), more.format("Buoys drift")
    branches(
        [lambda: team.edit(path, last, last + ours)], [lambda: team.edit(path, last, last + theirs)]
    )
    team.fix()
    assert team.read(path).rstrip() == (start + ours + theirs.replace("H3", "H4")).rstrip()


def test_an_edit_made_during_the_conflict_is_kept(team, branches):
    branches(["confirm|HYP-001|--task|a"], ["confirm|HYP-001|--task|b"])
    team.edit(HYPOTHESES, "in March", "in April")
    team.fix()
    assert team.saying("Boarding").confirmed == 5 and team.saying("in April")


def test_an_entry_that_one_side_deleted_and_the_other_changed_is_a_choice(team, branches):
    path, line = "tasks/lessons.md", "* Count life jackets twice\n"
    branches([lambda: team.edit(path, line, "")], [lambda: team.edit(path, "twice", "thrice")])
    (dispute,) = (finding.dispute for finding in team.findings() if finding.dispute)
    assert (dispute.ours, dispute.theirs) == ("", "Count life jackets thrice")
    team.fix({dispute.name: "ours"})
    assert "jackets" not in team.read(path) and problems(team) == []


def test_the_log_the_index_and_an_export_are_resolved_too(team, branches, cli):
    def side(name):
        rule = f"add|--kind|rule|--domain|{name}|Paint {name} green"
        return [rule, "pin|HYP-001", "export|--format|agents", no_union]

    def no_union():
        (team.root / ".workbench/.gitattributes").unlink()

    branches(side("buoys"), side("piers"))
    paths = {problem.path for problem in conflicts(team.ws)}
    assert paths == {"AGENTS.md", "knowledge/INDEX.md", ".workbench/decisions.jsonl"}
    assert "export them again" in cli("doctor", "--fix").err and problems(team) == []
    assert len(team.ws.history_of(team.saying("Boarding"))) == 2
    assert cli.json("status")["stale_exports"] == ["AGENTS.md"]


def test_a_proposal_that_both_accepted_is_one_learning(team, branches):
    branches(*[[f"promote|{QUEUE.split('/')[-1][:-3]}|--to|hypothesis|--domain|ferries"]] * 2)
    team.fix()
    assert sorted(e.kind for e in team.entries() if "Nobody" in e.text) == [
        "hypothesis",
        "proposal",
    ]


# Merges that git, or a person, finished.


def test_two_branches_that_each_wrote_the_same_count(team, branches):
    assert branches(*[["confirm|LRN-20260201-001"]] * 2)
    assert problems(team) == [
        f"{LEARNINGS}:3: 'Print tickets in large type.' counts 2 recurrences, but has had 3. "
        "Correct the count."
    ]
    team.fix()
    assert team.saying("Print tickets").occurrences == 3 and problems(team) == []


@pytest.mark.parametrize("how", ["--union", "--ours", "--theirs"])
def test_a_conflict_that_someone_resolved_carelessly(team, branches, how):
    ours = ["confirm|HYP-001|--task|a", "archive|learn-1"]
    branches(ours, ["confirm|HYP-001|--task|b", "edit|learn-2|--text|Number the piers"])
    for path in (HYPOTHESES, JSONL) if how == "--union" else (HYPOTHESES,):
        stages = {f".git/{n}": team.git("show", f":{n}:{path}").stdout for n in (2, 1, 3)}
        write(team.root, stages)
        write(team.root, {path: team.git("merge-file", "-p", how, *stages).stdout})
    team.commit()
    team.fix()
    assert team.saying("Boarding").confirmed == 5 and team.saying("timetable").archived
    assert team.ws.find("learn-2").text == "Number the piers" and problems(team) == []


def test_work_on_one_branch_needs_no_repair(team, branches, cli):
    for command in (
        *("confirm|HYP-001|--task|a", "pin|HYP-001", "promote|HYP-001|--force", "confirm|RULE-002"),
        *("demote|RULE-002|--note|no", "confirm|HYP-003|--task|a", "edit|HYP-003|--text|Decks"),
        *(
            "archive|HYP-003",
            "restore|HYP-003",
            "archive|learn-1",
            "prune|--yes",
            "restore|learn-1",
        ),
        "add|--kind|hypothesis|--domain|ferries|Decks",
    ):
        assert cli(*command.split("|")).code == 0, command
        assert problems(team) == [], command
    lesson = team.saying("life jackets")
    team.do(archive.archive, [lesson])
    team.edit("tasks/lessons.md", "* Radio", "* Count life jackets twice\n* Radio")
    assert problems(team) == []


# The driver.


@pytest.fixture
def driver(team, branches, cli):
    assert cli("merge-driver", "--install").code == 0
    team.commit()
    return branches


def test_the_driver_merges_counts_and_renumbers_the_entry_that_nothing_points_at(team, driver):
    ours = ["confirm|HYP-001|--task|a", hypothesis("Awnings help"), "add|--store|jsonl|Row one"]
    theirs = ["confirm|HYP-001|--task|b", hypothesis("Buoys drift"), "pin|HYP-003"]
    assert driver(ours, [*theirs, "add|--store|jsonl|Row two"])
    assert team.saying("Boarding").confirmed == 5 and problems(team) == []
    found = [(entry.id, entry.pinned) for entry in map(team.saying, ("Awnings", "Buoys"))]
    assert found == [("HYP-004", False), ("HYP-003", True)]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["edit|HYP-002|--text|Fog at dawn"], ["edit|HYP-002|--text|Fog at dusk"]),
        (["archive|HYP-002"], ["confirm|HYP-002"]),
        ([hypothesis("Awnings help"), "pin|HYP-003"], [hypothesis("Buoys drift"), "pin|HYP-003"]),
    ],
    ids=["reworded", "archived", "both pinned"],
)
def test_the_driver_leaves_to_doctor_what_takes_a_person_or_other_files(team, driver, ours, theirs):
    assert not driver(ours, theirs) and conflicts(team.ws)
    team.fix({"*": "theirs"})
    assert problems(team) == []


def test_the_driver_runs_no_module_of_the_repository_and_can_be_removed(team, driver, cli):
    write(team.root, {"workbench/__init__.py": "raise SystemExit(3)\n"})
    team.commit()
    assert driver(["confirm|HYP-001|--task|a"], ["confirm|HYP-001|--task|b"])
    assert cli("merge-driver", "--remove").code == 0
    assert "driver" not in team.read(".git/config") and ".gitattributes" not in tree(team.root)


def test_git_merges_by_lines_once_the_program_is_gone(team, branches, cli, monkeypatch):
    monkeypatch.setattr("sys.executable", str(team.root / "gone"))
    cli("merge-driver", "--install")
    team.commit()
    assert not branches(["confirm|HYP-001|--task|a"], ["confirm|HYP-001|--task|b"])
    assert "task: a" in team.read(HYPOTHESES) and "task: b" in team.read(HYPOTHESES)


# Real files.

SAMPLES = [
    *(
        "niko-studio",
        "Intelligent-Trading-System",
        "NodeLite",
        "octopus",
        "yoyo-evolve",
        "ancestry",
    ),
    *("agentic-kanban-blueprint", "agentic-workflows", "gpxify", "OpenAI-Account-Tracker"),
    *("story-fab", "cinzel", "commerce", "Vultron"),
]


@pytest.mark.parametrize("name", SAMPLES)
def test_neighbouring_changes_in_real_stores(sample, name):
    team = Repository(sample(f"repos/{name}"), {})
    team.fix()
    team.commit()
    untidy = {finding.problem.cause for finding in team.findings()}
    start = sorted(team.entries(archived=False), key=lambda entry: (entry.path, entry.line))[-12:]
    count = len(team.entries())

    def ours():
        team.do(archive.archive, start[::2])
        for entry in (e for e in start[1::2] if e.kind == "hypothesis"):
            team.do(evidence.confirm, [team.ws.find(entry.ref)], "a")

    def theirs():
        for entry in start:
            found = team.ws.find(entry.ref)
            team.do(edit.edit, found, f"Revised {found.own_text}")
            if entry.kind == "hypothesis":
                team.do(evidence.confirm, [team.ws.find(entry.ref)], "b")

    team.diverge(ours, theirs)
    team.merge()
    team.fix()
    assert [
        f.problem for f in team.findings() if f.problem.cause not in untidy and not f.repair
    ] == []
    revised = [entry for entry in team.entries() if entry.own_text.startswith("Revised ")]
    assert (len(team.entries()), len(revised)) == (count, len(start))
    assert sum(entry.archived for entry in revised) == len(start[::2])
    for at, entry in enumerate(start):
        if entry.kind == "hypothesis":
            assert team.ws.find(entry.ref).confirmed == entry.confirmed + 1 + at % 2


def test_a_pattern_stays_archived_with_the_other_sides_wording(tmp_path):
    digest = "# Patterns\n\n## 1. Rest the dough\n\nWait an hour.\n\n## 2. Weigh\n\nUse grams.\n"
    team = Repository(tmp_path / "team", {"docs/solutions/patterns/critical-patterns.md": digest})
    [rest] = [entry for entry in team.entries() if entry.own_title == "Rest the dough"]
    team.diverge(
        lambda: team.do(archive.archive, [rest]),
        lambda: team.do(edit.edit, rest, "Leave it overnight."),
    )
    team.merge()
    team.fix()
    found = sorted((entry.own_text, entry.archived) for entry in team.entries())
    assert found == [("Leave it overnight.", True), ("Use grams.", False)]
