"""A later release's state is left alone, and a rename is made to last."""

import os
import stat
from pathlib import Path

import pytest

from tests.fixtures import PROPOSALS
from tests.support import tree, write
from workbench import api
from workbench.disk.counters import Handed, load_record, save_record
from workbench.disk.hook_runs import note_run
from workbench.model.errors import BadFile
from workbench.tui.ui_state import UiState

LATER = '{"version": 99, "shape": "new"}'


def test_a_later_counter_reads_as_nothing_and_stays(tmp_path):
    (file := tmp_path / "count.json").write_text(LATER)
    assert load_record(str(file), Handed(0, "")) == Handed(0, "")
    with pytest.raises(BadFile, match="later workbench"):
        save_record(str(file), Handed(1, "now"))
    assert file.read_text() == LATER


@pytest.mark.parametrize("damaged", ["", "[]", '{"version": "x"', "\0"])
def test_a_damaged_counter_starts_again(tmp_path, damaged):
    (file := tmp_path / "count.json").write_text(damaged)
    save_record(str(file), Handed(1, "now"))
    assert load_record(str(file), Handed(0, "")) == Handed(1, "now")


def test_a_draft_that_a_later_release_wrote_meanwhile_stays(tmp_path):
    state = UiState(str(tmp_path), lambda write: write())
    state.put("draft", {"text": "Reef"})
    [file] = tmp_path.glob("app/*.json")
    file.write_text(LATER)
    with pytest.raises(BadFile):
        state.put("draft", {})
    assert file.read_text() == LATER


def test_the_curator_does_not_start_over_a_later_schedule(cli, ws):
    write(Path(ws.paths.own.state), {"curator.json": LATER})
    result = cli("curator", "run")
    assert (result.code, "later workbench" in result.err) == (1, True)
    assert Path(ws.paths.own.state, "curator.json").read_text() == LATER


def test_each_rename_of_a_change_is_synced_before_the_change_counts(ws, repo, monkeypatch):
    write(repo, PROPOSALS)
    ws.refresh()
    plan, unsynced, renamed = api.reject(ws, list(ws.search()), "no"), set(), []
    replace, fsync, unlink = os.replace, os.fsync, os.unlink

    def replacing(source, target):
        replace(source, target)
        if target.startswith(str(repo)):
            renamed.append(target)
            unsynced.update(os.stat(os.path.dirname(name)).st_ino for name in (source, target))

    def syncing(descriptor):
        if stat.S_ISDIR((status := os.fstat(descriptor)).st_mode):
            unsynced.discard(status.st_ino)
        fsync(descriptor)

    def unlinking(file):
        assert file != ws.paths.pending_file or not unsynced
        unlink(file)

    for name, spy in (("replace", replacing), ("fsync", syncing), ("unlink", unlinking)):
        monkeypatch.setattr(os, name, spy)
    ws.apply(plan)
    assert len(renamed) > 2 and not unsynced


def test_a_later_note_of_a_hooks_run_stays(ws):
    write(Path(ws.paths.folders.state), {"hook-runs/claude-run.json": LATER})
    note_run(ws.paths.folders, "claude", "stop", ws.root)
    assert Path(ws.paths.folders.state, "hook-runs/claude-run.json").read_text() == LATER


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("live", ["tasks/lessons.md", "knowledge/ferries/knowledge.md"])
def test_a_later_markdown_archive_is_named_and_not_written(cli, repo, live, line_end):
    write(repo, {live: "# Notes\n\n- Moor on the lee side\n- Board by deck\n"})
    first, second = (entry["ref"] for entry in cli.json("list", "--kind", "all"))
    [archived] = cli.json("archive", first)["entries"]
    later = (repo / archived["path"]).read_text().replace("version 1", "version 2")
    write(repo, {archived["path"]: later.replace("\n", line_end)})
    before = tree(repo)
    assert f"{archived['path']}:3: Written by a later" in cli("doctor").out
    for command in (
        ("archive", second),
        ("archive", second, "--dry-run"),
        ("restore", archived["ref"]),
        ("undo",),
    ):
        result = cli(*command)
        assert result.code == 1 and tree(repo) == before
        assert "Written by a later" in result.err or command == ("undo",)


@pytest.mark.parametrize(
    ("folder", "source"), [(".octopus/proposals", "team mine"), (".workbench/issues", "GitHub")]
)
@pytest.mark.parametrize("words", ["edit --text Moor", "promote --text Moor"])
def test_a_later_candidate_or_issue_is_not_written(cli, repo, folder, source, words):
    text = f"# Mooring\n\n- **Source:** {source}\n- **Issue:** 1\n- **Format:** 2\n\nOn the lee.\n"
    write(repo, {f"{folder}/mooring.md": text})
    verb, *options = words.split()
    assert "mooring.md:5: Written by a later" in cli(verb, "mooring", *options).err
    assert tree(repo) == {f"{folder}/mooring.md": text.encode()}


@pytest.mark.parametrize(
    ("file", "text", "command"),
    [
        (
            "repo/log.json",
            '{"format": "workbench-review-log", "version": 2}',
            "team export --output log.json",
        ),
        ("home/workbench/config/config.toml", "version = 2\n", "connect claude --model"),
    ],
)
def test_a_command_does_not_write_over_a_later_file(cli, tmp_path, file, text, command):
    write(tmp_path, {file: text})
    result = cli(*command.split())
    assert (result.code, "Written by a later" in result.err) == (1, True)
    assert (tmp_path / file).read_text() == text
