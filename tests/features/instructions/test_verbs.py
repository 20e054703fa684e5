"""The verbs are splices, and a move changes no word."""

from itertools import permutations

import pytest

from tests.features.instructions.manuals import MANUAL, instructions, saying
from tests.support import tree, write
from workbench.actions.archive import archive, restore


@pytest.fixture
def manual(repo):
    write(repo, {"AGENTS.md": MANUAL})
    return repo / "AGENTS.md"


@pytest.mark.parametrize("text", [MANUAL, MANUAL.rstrip()], ids=["ended", "unended"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_entry_is_archived_alone_and_restored_to_the_same_bytes(ws, manual, line_end, text):
    manual.write_bytes(saved := text.replace("\n", line_end).encode())
    for entry in (every := instructions(ws)):
        ws.apply(archive(ws, [entry]))
        assert [e.text for e in instructions(ws)] == [e.text for e in every if e != entry]
        [gone] = instructions(ws, archived=True)
        assert (gone.text, gone.path) == (entry.text, ".workbench/archived.jsonl")
        ws.apply(restore(ws, [gone]))
        assert manual.read_bytes() == saved


@pytest.mark.parametrize("order", list(permutations(["Deck", "passenger", "twice"])))
def test_an_emptied_section_goes_and_comes_back_in_any_order(ws, manual, order):
    for words in ("passenger", "Deck", "twice"):
        ws.apply(archive(ws, [saying(ws, words)]))
    assert "Limits" not in manual.read_text()
    assert "Never do" not in manual.read_text()
    for words in order:
        ws.apply(restore(ws, [saying(ws, words, archived=True)]))
    assert manual.read_text().replace("---\n\n", "") == MANUAL.replace("---\n\n", "")


def test_a_list_never_falls_under_the_lead_in_above_it(ws, manual):
    manual.write_text("Never:\n- Drift\n\nThe rest is advice.\n\n- Row\n")
    ws.apply(archive(ws, [saying(ws, "advice")]))
    assert [e.text for e in instructions(ws)] == ["Never: Drift", "Row"]


def test_a_private_files_entry_leaves_nothing_in_the_repository(cli, ws, repo):
    write(repo, {"CLAUDE.local.md": "- My berth is nine\n- Row\n"})
    before = tree(repo)
    cli.json("archive", saying(ws, "berth").ref)
    assert "berth" not in str(tree(repo))
    cli.json("restore", saying(ws, "berth", archived=True).ref)
    assert tree(repo) == before


def test_a_change_keeps_copies_in_step_unless_told_not_to(cli, ws, repo, manual):
    write(repo, {"GEMINI.md": MANUAL})
    copy = repo / "GEMINI.md"
    cli.json("edit", saying(ws, "cents").ref, "--text", "Keep fares in pence.")
    cli.json("archive", saying(ws, "UTC").ref)
    cli.json("move", saying(ws, "pence").ref, "--section", "Money")
    cli.json("restore", saying(ws, "UTC", archived=True).ref)
    assert copy.read_text() == manual.read_text() != MANUAL
    assert "## Money\n\n* Keep fares in pence.\n" in copy.read_text()
    cli.json("archive", saying(ws, "UTC").ref, "--this-copy")
    assert saying(ws, "UTC").places == ("GEMINI.md",)


def test_evidence_demotion_and_pruning(cli, ws, repo, manual):
    write(repo, {"db/AGENTS.md": "- Vacuum weekly\n"})
    cli.json("confirm", saying(ws, "cents").ref)
    cli.json("fail", saying(ws, "UTC").ref, "--task", "T")
    found = cli.json("prune", "--older-than", "0", "--yes")
    assert [(each["text"], each["ticked"]) for each in found] == [
        ("Style: Dates are in UTC.", False)
    ]
    assert manual.read_text() == MANUAL
    cli.json("demote", saying(ws, "Vacuum").ref, "--note", "it locks")
    assert cli.json("list", "--kind", "hypothesis")[0]["text"] == "For `db/**`: Vacuum weekly"


def test_a_row_of_the_shared_attic_cannot_choose_just_any_file(cli, ws, repo, manual):
    cli.json("archive", saying(ws, "UTC").ref)
    attic = repo / ".workbench/archived.jsonl"
    attic.write_text(attic.read_text().replace("AGENTS.md", "Makefile"))
    assert cli("restore", saying(ws, "UTC", archived=True).ref).code == 1
    assert not (repo / "Makefile").exists()


NEVER = "## Limits\n\n### Never do\n\n- Sell a ticket twice\n"


@pytest.mark.parametrize(
    ("options", "path", "text"),
    [
        (["--to", "till/"], "till/AGENTS.md", NEVER),
        (["--to", "docs/till.md"], "docs/till.md", NEVER),
        (
            ["--paths", "till/**"],
            ".claude/rules/never-do.md",
            f'---\npaths:\n  - "till/**"\n---\n\n{NEVER}',
        ),
        (
            ["--paths", "*.py", "--to", ".cursor/rules/till.mdc"],
            ".cursor/rules/till.mdc",
            f"---\nglobs: *.py\nalwaysApply: false\n---\n\n{NEVER}",
        ),
        (
            ["--to", "skill"],
            ".agents/skills/never-do/SKILL.md",
            '---\nname: never-do\ndescription: "Use when a task concerns: Never do '
            + '(Sell a ticket twice)."\n---\n\n'
            + NEVER,
        ),
    ],
)
def test_a_move_takes_its_headings_along_and_is_undone(cli, ws, repo, manual, options, path, text):
    cli.json("move", saying(ws, "twice").ref, *options)
    assert (repo / path).read_text() == text
    assert manual.read_text() == MANUAL.replace("- Sell a ticket twice\n", "")
    cli.json("undo")
    assert (manual.read_text(), (repo / path).exists()) == (MANUAL, False)


def test_a_second_move_joins_the_first_and_history_follows(cli, ws, repo, manual):
    old = saying(ws, "twice").ref
    cli.json("pin", old)
    cli.json("move", old, "--to", "till/")
    cli.json("move", saying(ws, "passenger").ref, "--to", "till/")
    assert (repo / "till/AGENTS.md").read_text() == NEVER + "- Log a passenger's name\n"
    assert "Never" not in manual.read_text()
    assert saying(ws, "twice").pinned
    assert ws.find(old).scope == ("till/**",)


def test_within_a_file_a_ban_keeps_its_label_and_a_topic_does_not(cli, ws, manual):
    cli.json("move", saying(ws, "twice").ref, "--section", "style")
    cli.json("move", saying(ws, "cents").ref, "--section", "Limits")
    assert saying(ws, "twice").text == "Style › Never do: Sell a ticket twice"
    assert saying(ws, "cents").text == "Limits: Keep fares in cents."


def test_a_whole_section_leaves_a_pointer_that_no_ban_governs(cli, ws, repo, manual):
    section = MANUAL[MANUAL.index("## Style") : MANUAL.index("\n---")]
    cli.json("move", saying(ws, "cents").ref, "--whole-section", "--to", "docs/", "--pointer")
    assert (repo / "docs/style.md").read_text() == section
    pointer = "## Style\n\nRead `docs/style.md` when a task concerns this.\n"
    assert manual.read_text() == MANUAL.replace(section, pointer)
    cli.json("move", saying(ws, "twice").ref, "--to", "docs/till.md", "--pointer")
    assert saying(ws, "till.md").label == "Further instructions"


def test_a_pointer_names_only_what_went_and_stands_at_the_outermost_level(cli, ws, manual):
    refs = [saying(ws, words).ref for words in ("twice", "Tag the commit")]
    cli.json("move", *refs, "--whole-section", "--to", "docs/x.md", "--pointer")
    line = "Read `docs/x.md` when a task concerns: Never do; Release steps."
    assert manual.read_text().endswith(f"| Upper | 40 |\n\n## Further instructions\n\n{line}\n")


def test_a_scope_is_written_out_where_it_would_be_lost(cli, ws, repo, manual):
    write(repo, {"db/AGENTS.md": "- Vacuum weekly\n"})
    ref = saying(ws, "Vacuum").ref
    cli.json("move", ref, "--to", "AGENTS.md", "--copy")
    assert manual.read_text() == MANUAL + "\n## For `db/**`\n\n- Vacuum weekly\n"
    cli.json("move", ref, "--to", "learning")
    assert "For `db/**`: Vacuum weekly" in cli("context", "vacuum weekly").out
    assert "Vacuum" not in cli("context").out


@pytest.mark.parametrize(
    "options",
    [[], ["--to", "AGENTS.md"], ["--section", "Style"], ["--to", "a.py"], ["--to", "rule"],
     ["--to", "CLAUDE.md", "--paths", "*.py"]],
)  # fmt: skip
def test_a_move_that_makes_no_sense_changes_nothing(cli, ws, repo, manual, options):
    before = tree(repo)
    assert cli("move", saying(ws, "cents").ref, *options).code == 1
    assert tree(repo) == before


def test_promote_goes_under_a_heading_in_its_style_and_shows_the_closest(cli, ws, repo, manual):
    write(repo, {"tasks/lessons.md": "- Never keep fares in cents.\n"})
    ref = cli.json("list")[0]["ref"]
    said = cli("promote", ref, "--to", "AGENTS.md", "--dry-run").err
    assert "It may contradict AGENTS.md:16" in said
    assert "suits it best is 'Style'" in said
    assert "AGENTS.md:16" in cli("promote", ref, "--to", "AGENTS.md", "--section", "Style").err
    assert manual.read_text() == MANUAL.replace(
        "cents.\n", "cents.\n* Never keep fares in cents.\n"
    )
    cli.json("promote", ref, "--paths", "till/**")
    assert [e.scope for e in instructions(ws) if "Never keep" in e.text] == [("till/**",), ()]


def test_a_project_s_own_rules_folder_is_no_agent_s(cli, repo):
    write(repo, {"AGENTS.md": "- Name each lint rule after its fault\n", "src/rules/a.py": ""})
    (entry,) = cli.json("list", "--kind", "instruction")
    refused = cli("move", entry["ref"], "--to", "docs/rules/lint.md", "--paths", "src/**")
    assert refused.code == 1 and "No agent limits" in refused.err
    tried = cli.json("move", entry["ref"], "--to", "docs/rules/lint.md", "--dry-run")
    assert any("No agent loads" in warning for warning in tried["warnings"])
    cli.json("move", entry["ref"], "--to", "src/rules/")
    assert "after its fault" in (repo / "src/rules/AGENTS.md").read_text()


def test_a_skill_goes_where_the_file_s_agents_look_whatever_its_folder_is_called(cli, repo):
    write(repo, {"claude-sdk/AGENTS.md": "## Releases\n\n- Tag each release\n"})
    (entry,) = cli.json("list", "--kind", "instruction")
    cli.json("move", entry["ref"], "--to", "skill")
    assert "Tag each release" in (repo / ".agents/skills/releases/SKILL.md").read_text()


@pytest.mark.parametrize(
    ("source", "made"),
    [
        (".cursorrules", ".cursor/rules/*.mdc"),
        (".github/copilot-instructions.md", ".github/instructions/*.instructions.md"),
        (".windsurfrules", ".windsurf/rules/*.md"),
        (".kiro/steering/tech.md", ".kiro/steering/*.md"),
        (".clinerules", ".claude/rules/*.md"),
    ],
)
def test_a_rule_that_is_limited_to_paths_stays_with_its_agent(cli, ws, repo, source, made):
    write(repo, {source: "- Round fares down\n- Keep the till shut\n"})
    cli.json("move", saying(ws, "fares").ref, "--paths", "till/**")
    moved = saying(ws, "fares")
    assert moved.scope == ("till/**",) and repo / moved.path in repo.glob(made)
