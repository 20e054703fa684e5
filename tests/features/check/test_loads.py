import pytest

from tests.support import tree, write
from workbench.actions.loads import Loads
from workbench.actions.plan_builder import PlanBuilder
from workbench.model.plan import Append, Replace, Rewrite
from workbench.text.directives import header_of
from workbench.text.globs import globs_of, matches

SKILL = "---\nname: ferry\ndescription: Books a crossing\n---\nLong steps.\n"
RULE = "- [RULE-001] Round fares half up\n"


def files(cli, agent, *more):
    (load,) = cli.json("loads", "--agent", agent, *more)
    assert load["bytes"] == sum(file["loaded_bytes"] for file in load["files"])
    return {file["path"]: file for file in load["files"]}


def whens(cli, agent, *more):
    return [(path, file["when"]) for path, file in files(cli, agent, *more).items()]


@pytest.mark.parametrize(
    ("agent", "start", "never"),
    [
        ("claude", "CLAUDE.md inc.md .claude/rules/all.md .claude/skills/a/SKILL.md", "AGENTS.md"),
        ("codex", ".agents/skills/b/SKILL.md AGENTS.md", ""),
        ("gemini", ".agents/skills/b/SKILL.md GEMINI.md", "AGENTS.md"),
        ("opencode", "AGENTS.md .claude/skills/a/SKILL.md .agents/skills/b/SKILL.md", "CLAUDE.md"),
        (
            "copilot",
            ".claude/skills/a/SKILL.md .agents/skills/b/SKILL.md .github/copilot-instructions.md"
            " AGENTS.md CLAUDE.md inc.md GEMINI.md .claude/rules/all.md",
            "",
        ),
        (
            "cursor",
            ".cursor/rules/on.mdc AGENTS.md .agents/skills/b/SKILL.md",
            ".cursor/rules/x.mdc",
        ),
    ],
)
def test_each_agent_loads_its_own_files_in_order(cli, repo, agent, start, never):
    plain = "AGENTS.md GEMINI.md inc.md code.md .claude/rules/all.md .cursor/rules/x.mdc"
    write(repo, {name: f"Of {name}\n" for name in plain.split()})
    write(
        repo,
        {
            "CLAUDE.md": "See @inc.md and `@code.md`\n```\n@code.md\n```\n",
            ".github/copilot-instructions.md": "Be brief\n",
            ".cursor/rules/on.mdc": "---\nglobs: *\nalwaysApply: true\n---\nBe brief\n",
            ".claude/skills/a/SKILL.md": SKILL,
            ".agents/skills/b/SKILL.md": SKILL,
        },
    )
    before = tree(repo)
    expected = [(path, "start") for path in start.split()] + [(p, "never") for p in never.split()]
    assert whens(cli, agent) == expected
    assert tree(repo) == before


def test_only_agents_with_a_sign_are_shown(cli, repo, home):
    assert cli.json("loads") == []
    write(repo, {"AGENTS.md": "Be brief\n"})
    assert [load["agent"] for load in cli.json("loads")] == ["codex"]
    (home / ".claude").mkdir()
    assert [(load["agent"], load["bytes"], load["tokens"]) for load in cli.json("loads")] == [
        ("claude", 9, 3),
        ("codex", 9, 3),
    ]
    assert len(cli.json("loads", "--agent", "all")) == 6


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_codex_is_cut_off_by_bytes_across_its_files(cli, repo, end):
    line = "é" * 49 + end.rjust(2)
    write(repo, {"AGENTS.md": line * 300, "src/AGENTS.md": line * 100})
    cli.repo = repo / "src"
    root, nested = files(cli, "codex").values()
    assert (root["loaded_bytes"], root["cut_line"]) == (30_000, None)
    assert (nested["bytes"], nested["loaded_bytes"], nested["cut_line"]) == (10_000, 2768, 28)


def test_reading_a_file_brings_what_is_scoped_to_it(cli, repo):
    scoped = '---\npaths:\n  - "src/**/*.{ts,tsx}"\n---\nNo any\n'
    write(repo, {"CLAUDE.md": "Hi\n", "src/CLAUDE.md": "Near\n", ".claude/rules/ts.md": scoped})
    assert files(cli, "claude")[".claude/rules/ts.md"]["loaded_bytes"] == 0
    read = files(cli, "claude", "--file", "src/a/b.tsx")
    assert {path: file["loaded_bytes"] for path, file in read.items()} == {
        "CLAUDE.md": 3,
        ".claude/rules/ts.md": 7,
        "src/CLAUDE.md": 5,
    }
    assert list(files(cli, "claude", "--file", "docs/a.ts")) == ["CLAUDE.md"]
    assert cli("loads", "--file", "../a.ts").code == 1


def test_an_import_or_a_link_unhides_agents_md(cli, repo):
    write(repo, {"AGENTS.md": "Be brief\n", "CLAUDE.md": "@AGENTS.md\n"})
    assert whens(cli, "claude") == [("CLAUDE.md", "start"), ("AGENTS.md", "start")]
    (repo / "CLAUDE.md").unlink()
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    assert whens(cli, "claude") == [("CLAUDE.md", "start")]


def test_imports_end_at_the_agents_depth_and_may_circle(cli, repo):
    write(repo, {f"{n}.md": f"@{n + 1}.md @CLAUDE.md\n" for n in range(1, 7)})
    write(repo, {"CLAUDE.md": "@1.md\n", "GEMINI.md": "@1.md\n"})
    assert whens(cli, "claude")[-2:] == [("4.md", "start"), ("5.md", "never")]
    assert dict(whens(cli, "gemini"))["5.md"] == "start"


def test_an_agents_settings_name_further_files(cli, repo):
    write(repo, {"AGENTS.md": "Hi\n", "docs/a.md": "A\n", "docs/deep/b.md": "B\n"})
    write(repo, {".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}'})
    write(repo, {"opencode.jsonc": '{ // ours\n "instructions": ["docs/*.md", "http://x/y",], }'})
    assert whens(cli, "gemini") == [("AGENTS.md", "start")]
    assert list(files(cli, "opencode")) == ["AGENTS.md", "docs/a.md"]


def test_the_users_own_file_counts_once_the_agent_is_connected(cli, repo, home):
    write(home, {".codex/AGENTS.md": "Mine\n"})
    assert files(cli, "codex") == {}
    cli.json("connect", "codex")
    assert list(files(cli, "codex")) == [str(home / ".codex/AGENTS.md")]


@pytest.mark.parametrize(
    ("header", "globs"),
    [
        ("globs: *.go", ("*.go",)),
        ("globs:", ()),
        ("globs: []", ()),
        ("globs: a/**, *.{ts,tsx} # ours", ("a/**", "*.{ts,tsx}")),
        ("globs: ['a/**', \"b\"]", ("a/**", "b")),
        ("globs:\n  - 'a/**'\n  - b", ("a/**", "b")),
    ],
)
def test_globs_are_read_as_people_write_them(header, globs):
    assert globs_of(header_of(f"---\n{header}\nother: 1\n---\n")["globs"]) == globs


def test_a_glob_without_a_slash_holds_at_any_depth():
    assert matches("a/b.go", ["*.go"]) and matches("a/b/c.go", ["a/"])
    assert not matches("a/b/c.go", ["a/*.go"])


def test_a_dry_run_shows_the_load_before_and_after(cli, repo):
    write(repo, {"AGENTS.md": "Be brief\n", "knowledge/fares/rules.md": RULE})
    (shift,) = cli.json("export", "--format", "agents", "--dry-run")["loads"]
    assert "Codex: 9 → " in cli("export", "--format", "agents", "--dry-run").out
    cli.json("export", "--format", "agents")
    size = (repo / "AGENTS.md").stat().st_size
    assert (shift["agent"], shift["before"]["bytes"], shift["after"]["bytes"]) == ("codex", 9, size)
    assert cli.json("undo", "--dry-run")["loads"][0]["after"]["bytes"] == 9
    assert cli.json("add", "Ferns like mist", "--dry-run")["loads"] == []


def test_an_export_says_what_hides_it_and_what_it_would_hide(cli, repo):
    write(repo, {"CLAUDE.md": "Be brief\n", "knowledge/fares/rules.md": RULE})
    hidden, hiding = cli.json("export", "--format", "agents")["warnings"]
    assert hidden.startswith("Claude Code won't load AGENTS.md: CLAUDE.md hides it. Add the line")
    assert hiding.startswith("AGENTS.md would hide CLAUDE.md from OpenCode")
    write(repo, {"CLAUDE.md": "@AGENTS.md\n"})
    assert cli.json("export", "--format", "agents")["warnings"] == []


TEXT = "- Crossings are booked a day ahead\n"


@pytest.mark.parametrize(
    ("to", "losses"),
    [
        ("AGENTS.md", []),
        ("notes.md", ["Claude Code and Codex will no longer see 'X'"]),
        (
            "src/AGENTS.md",
            [
                "Claude Code will no longer see 'X' at the start, only on reading src/**",
                "Codex will no longer see 'X' at the start, only when started in src/",
            ],
        ),
    ],
)
def test_a_move_names_the_agents_that_lose_the_entry(repo, ws, to, losses):
    write(repo, {"AGENTS.md": f"{TEXT}- Be brief\n", ".claude/settings.json": "{}"})
    write(repo, {".workbench/config.toml": '[stores]\nlessons = "AGENTS.md"\n'})
    ws.refresh()
    (entry,) = ws.search("Crossings")
    builder = PlanBuilder(ws)
    builder.write(Replace("AGENTS.md", TEXT, ""), Append(to, TEXT))
    builder.decide("move", entry)
    plan = builder.plan("Moved")._replace(seen=((entry.ref, entry.raw),))
    assert [loss.replace(entry.title, "X") for loss in ws.load_change(plan).losses] == losses


def test_an_entry_is_unseen_where_it_is_cut_off_or_hidden_and_has_no_copy(repo, ws):
    last = "- Fares are kept in whole cents\n"
    write(repo, {"AGENTS.md": TEXT + f"- {'word ' * 7000}\n" + last, "CLAUDE.md": TEXT})
    write(repo, {".workbench/config.toml": '[stores]\nlessons = "AGENTS.md"\n'})
    ws.refresh()
    loads = Loads(ws)
    first, cut = (
        next(e for e in ws.search(w) if e.path == "AGENTS.md") for w in ("ahead", "cents")
    )
    assert (loads.unseen_by(first), loads.loaded_by(first)) == ({}, ["Claude Code", "Codex"])
    unseen = loads.unseen_by(cut)
    assert unseen["Claude Code"] == "CLAUDE.md hides it"
    assert unseen["Codex"].startswith("Cut off at line 2")


def test_a_change_through_a_link_counts_for_the_agent_that_loads_the_link(repo, ws):
    write(repo, {"AGENTS.md": "Hi\n"})
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    builder = PlanBuilder(ws)
    builder.write(Rewrite("AGENTS.md", "Hi\n", "Hello\n"))
    shifts = ws.load_change(builder.plan("Edited")).shifts
    assert [(s.after.agent, s.after.bytes) for s in shifts] == [("claude", 6), ("codex", 6)]


def test_archiving_a_skill_takes_its_listing_out_of_the_prompt(cli, repo):
    write(repo, {".claude/skills/ferry/SKILL.md": SKILL})
    (skill,) = cli.json("list", "--kind", "skill")
    (shift,) = cli.json("archive", skill["ref"], "--dry-run")["loads"]
    assert (shift["before"]["bytes"], shift["after"]["bytes"]) == (
        len("ferry: Books a crossing\n"),
        0,
    )


def test_codex_is_shown_not_to_follow_an_import(cli, repo):
    write(repo, {"AGENTS.md": "@docs/fares.md\n", "docs/fares.md": TEXT})
    assert whens(cli, "codex") == [("AGENTS.md", "start"), ("docs/fares.md", "never")]
