import json
import os

import pytest

from tests.fixtures import JSONL, note
from tests.support import write
from workbench.disk.paths import WorkspacePaths
from workbench.text.globs import fits

CONFIG = ".workbench/config.toml"


def found(repo):
    return {source.path: source.store for source in WorkspacePaths.open(repo).discover().sources}


def problems(repo):
    return [str(problem) for problem in WorkspacePaths.open(repo).discover().problems]


def test_the_workspace_is_the_nearest_checkout_above(repo):
    (repo / "a/b").mkdir(parents=True)
    assert WorkspacePaths.open(repo / "a/b").root == str(repo)


def test_stores_are_found_but_not_in_templates_or_dependencies(repo):
    stores = {"svc/.workflow/specs/learnings.md": "maestro", "knowledge/é t/rules.md": "domain"}
    skipped = ["knowledge/_template/rules.md", "node_modules/x/.workflow/specs/learnings.md"]
    write(repo, dict.fromkeys([*stores, *skipped], ""))
    assert found(repo) == stores


def test_config_names_more_stores_and_their_archives(repo):
    write(repo, {CONFIG: '[stores]\nlessons = "notes/ops.md"\n'})
    write(repo, {"notes/ops.md": "", "notes/ops-archive.md": "", "notes/other.md": ""})
    assert found(repo) == {"notes/ops.md": "lessons", "notes/ops-archive.md": "lessons"}


def test_config_as_windows_saves_it_is_read_twice_alike(repo):
    write(repo, {CONFIG: '\ufeffConfirmations = "3"  \r\n\r\nprune-above\t= 50'})
    for _ in ("validated", "cached"):
        settings = WorkspacePaths.open(repo).settings
        assert (settings.confirmations, settings.prune_above, problems(repo)) == (3, 50, [])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("confirmatons = 3", ":2: Unknown setting 'confirmatons'. Write 'confirmations'."),
        ("confirmations = 0", ":2: 'confirmations': Input should be greater"),
        ("model_command = ['touch', 'x']", ":2: A repository can't set 'model_command'"),
        ("personal = '/'", ":2: A repository can't set 'personal'"),
        ("user_md = '../../.profile'", ":2: A repository's 'user_md' must be inside it"),
        ("stores = {nope = 'x.md'}", ":2: Unknown store 'nope'"),
        ("stores = {lessons = '../x/*.md'}", "is outside the workspace. Run 'workbench approve"),
    ],
)
def test_a_wrong_setting_is_reported_and_its_neighbours_hold(repo, line, message):
    write(repo, {CONFIG: f"failures = 2\n{line}\n"})
    [problem] = problems(repo)
    assert message in problem
    settings = WorkspacePaths.open(repo).settings
    assert (settings.failures, settings.confirmations) == (2, 5)
    assert (settings.model_command, settings.personal, settings.user_md) == ((), None, None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a = 1\n= =\n", ":2: Not valid TOML"),
        (b"\n# \xe9\n", ":2: Not UTF-8"),
        (b"a = 1\rb = 2\r", ":1: Its lines end in a bare"),
    ],
)
def test_an_unreadable_config_names_its_line(repo, content, message):
    write(repo, {CONFIG: content})
    assert message in problems(repo)[0]


def test_user_md_is_the_configured_one_else_the_repositorys_else_the_default(repo, home):
    assert WorkspacePaths.open(repo).profile("profile").path == f"{home}/workbench/config/USER.md"
    write(repo, {"USER.md": ""})
    assert WorkspacePaths.open(repo).profile("profile").path == "USER.md"
    write(home, {"workbench/config/config.toml": 'user_md = "~/me.md"', "me.md": ""})
    assert WorkspacePaths.open(repo).profile("profile").path == f"{home}/me.md"
    assert f"{home}/me.md" in found(repo)


def test_a_link_that_leads_outside_is_followed_only_once_approved(repo, tmp_path, cli):
    write(tmp_path, {f"elsewhere/{JSONL}": note(1, "Not ours")})
    os.symlink(tmp_path / "elsewhere/artifacts", repo / "artifacts")
    assert cli.json("list") == []
    assert "artifacts:1: A link that leads outside" in cli("list").err
    assert "leads outside the workspace" in cli("add", "Ours").err
    cli.json("approve", tmp_path / "elsewhere/artifacts")
    cli.json("add", "Ours")
    assert len(cli.json("list")) == 2


def test_a_loop_of_links_ends(repo):
    write(repo, {"rules/common/a.local.md": ""})
    os.symlink("..", repo / "rules/common/again")
    os.symlink("itself", repo / "rules/itself")
    assert found(repo) == {"rules/common/a.local.md": "rules"}


def test_a_union_merged_log_is_read_around_its_bad_lines(repo):
    def line(verb, time, version=1):
        row = {"v": version, "id": verb, "time": time, "who": "Sam", "verb": verb, "ref": "r"}
        return json.dumps(row | {"path": "", "title": "", "data": {}}) + "\r\n"

    rows = [
        line("unpin", "2"),
        line("pin", "1"),
        line("pin", "1"),
        line("x", "3", 2),
        line("y", "4", "1"),
    ]
    write(repo, {".workbench/decisions.jsonl": "".join(rows)})
    ledger, wrong = WorkspacePaths.open(repo).read_decisions()
    assert [decision.verb for decision in ledger.decisions] == ["pin", "unpin"]
    assert [p[1:3] for p in wrong] == [
        (4, "Written by a later workbench, in format 2"),
        (5, "Not a decision"),
    ]


@pytest.mark.parametrize(
    ("path", "pattern", "expected"),
    [
        ("rules/a.local.md", "rules/**/*.local.md", True),
        ("rules/x/y/a.local.md", "rules/**/*.local.md", True),
        (".claude/agent-memory/cook/a.md", ".claude/agent-memory/*/**/*.md", True),
        (".claude/agent-memory/a.md", ".claude/agent-memory/*/**/*.md", False),
        (".claude/memory/.archive/a.md", ".claude/memory/**/.archive/*.md", True),
        (".jules/drafts/a.md", ".jules/*.md", False),
        ("notes/x/a.md", "notes/**", True),
        ("docs", "docs/*.md", False),
    ],
)
def test_a_path_fits_a_pattern_folder_for_folder(path, pattern, expected):
    assert fits(path, pattern) is expected
