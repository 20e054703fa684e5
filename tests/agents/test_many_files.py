"""Over many files a hook checks only some before it answers, and is right all the same."""

import os
import time
from pathlib import Path

import pytest

from tests.agents.test_hooks import event, faults, given
from tests.support import write
from workbench.search import discovery_cache
from workbench.workspace import Workspace

QUIET, BUSY = "knowledge/quays/knowledge.md", "knowledge/tides/knowledge.md"
RULES = "knowledge/fares/rules.md"
QUIET_FACT = "- [FACT-001] Bollards rust at the north quay\n"
NEW_FACT = "- [FACT-002] Gangways creak under frost\n"
ABOUT_QUIET, ABOUT_NEW = "Do bollards rust at the quay?", "Do gangways creak under frost?"


def the_note(repo):
    return next(Path(Workspace.open(repo).paths.own.cache).rglob("discovery.jsonl"), None)


def append(file, text):
    """In place, which leaves its folder's time as it was."""
    with file.open("a") as stream:
        stream.write(text)


@pytest.fixture
def hook(cli, repo, monkeypatch):
    monkeypatch.setattr(discovery_cache, "FEW_FILES", 1)
    monkeypatch.setattr(discovery_cache, "BUSY_FILES", 1)
    write(repo, {QUIET: QUIET_FACT, RULES: "- [RULE-001] Round fares down\n"})
    for old in (QUIET, RULES):
        os.utime(repo / old, (time.time() - 3600,) * 2)
    write(repo, {BUSY: "- [FACT-001] Spring tides flood the slipway\n"})
    while not the_note(repo):  # Not within a tick of the writes.
        pass

    def run(name, prompt=""):
        result = cli("hook", name, stdin=event(repo, prompt=prompt, session_id=os.urandom(4).hex()))
        assert faults(repo) == []
        return given(result.out)

    return run


@pytest.mark.parametrize(
    ("name", "spared"), [("prompt", {QUIET, "knowledge/quays"}), ("session-start", {QUIET})]
)
def test_quiet_files_are_not_looked_at(hook, repo, monkeypatch, name, spared):
    looked_at, stat = set(), os.stat
    monkeypatch.setattr(os, "stat", lambda path, **more: looked_at.add(path) or stat(path, **more))
    assert hook(name, "Do spring tides flood the slipway?")
    every = {QUIET, "knowledge/quays", BUSY, "knowledge/tides", RULES, "knowledge/fares"}
    assert {path for path in every if str(repo / path) not in looked_at} == spared


def test_an_edit_of_a_quiet_entry_is_handed_over_as_edited(hook, repo):
    (repo / QUIET).write_text(QUIET_FACT.replace("north", "south"))
    text = hook("prompt", ABOUT_QUIET)
    assert "south" in text
    assert "north" not in text


@pytest.mark.parametrize("remove", [Path.unlink, lambda file: file.write_text("")])
def test_a_quiet_entry_that_was_removed_is_not_handed_over(hook, repo, remove):
    assert "Bollards" in hook("prompt", ABOUT_QUIET)
    remove(repo / QUIET)
    assert hook("prompt", ABOUT_QUIET) == ""


def test_a_quiet_entry_that_the_workbench_archived_is_not_handed_over(hook, cli):
    assert cli("archive", "quays/FACT-001").code == 0
    assert hook("prompt", ABOUT_QUIET) == ""


def test_a_quiet_entry_that_was_promoted_by_hand_comes_as_a_rule(hook, repo):
    (repo / QUIET).write_text("")
    write(repo, {"knowledge/quays/rules.md": QUIET_FACT.replace("FACT", "RULE")})
    assert "## Rules of this project\n- [quays/RULE-001]" in hook("prompt", ABOUT_QUIET)


def test_a_session_starts_with_a_new_file_of_rules_in_a_quiet_folder(hook, repo):
    write(repo, {"knowledge/quays/rules.md": "- [RULE-001] Paint bollards yearly\n"})
    assert "Paint bollards" in hook("session-start")


@pytest.mark.parametrize(
    "file", [BUSY, RULES, "knowledge/tides/hypotheses.md", "knowledge/new/knowledge.md"]
)
def test_new_text_anywhere_but_a_quiet_place_is_seen_at_once(hook, repo, file):
    (repo / file).parent.mkdir(exist_ok=True)
    append(repo / file, NEW_FACT)
    assert "Gangways" in hook("prompt", ABOUT_NEW)


@pytest.mark.parametrize("file", [QUIET, "knowledge/quays/hypotheses.md"])
def test_new_text_in_a_quiet_place_is_seen_once_the_turn_has_ended(hook, repo, file):
    append(repo / file, NEW_FACT)
    hook("stop")
    assert "Gangways" in hook("prompt", ABOUT_NEW)


@pytest.mark.parametrize("clock", [-discovery_cache.TRUSTED_SECONDS, 3600])
def test_or_without_a_stop_hook_once_the_last_whole_check_is_old(hook, repo, clock):
    os.utime(the_note(repo), (time.time() + clock,) * 2)
    append(repo / QUIET, NEW_FACT)
    assert "Gangways" in hook("prompt", ABOUT_NEW)


def test_a_partial_check_does_not_put_off_the_whole_one(hook, repo):
    note, checked = the_note(repo), int(time.time()) - 60
    os.utime(note, (checked, checked))
    hook("prompt", ABOUT_QUIET)
    hook("session-start")
    assert note.stat().st_mtime == checked
    hook("stop")
    assert note.stat().st_mtime > checked


def test_a_command_sees_a_quiet_file_at_once(hook, repo, cli):
    append(repo / QUIET, NEW_FACT)
    assert "Gangways" in cli("context", ABOUT_NEW).out
