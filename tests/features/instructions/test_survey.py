"""Finding nested instruction files again, without listing every folder."""

import itertools
import os
import random
import shutil

import pytest

from tests.support import write
from workbench.disk.paths import WorkspacePaths
from workbench.features.instructions import survey

FOLDERS = [
    "/".join(names) for depth in (1, 2, 3) for names in itertools.product("ab", repeat=depth)
]


def change(root, choose):
    folder, other = root / choose(FOLDERS), root / choose(FOLDERS)
    how = choose(["add", "add", "add", "remove", "move", "link", "checkout"])
    if any(above.is_symlink() for path in (folder, other) for above in (path, *path.parents)):
        next(link for link in root.rglob("*") if link.is_symlink()).unlink()
    elif how == "add":
        write(folder, {"AGENTS.md": "- A rule\n"})
    elif how == "checkout" and folder.exists():
        (folder / ".git").unlink() if (folder / ".git").exists() else (folder / ".git").touch()
    elif how == "move" and folder.exists() and other.parent == folder.parent and not other.exists():
        folder.rename(other)
    elif how in ("remove", "link") and folder.exists():
        shutil.rmtree(folder)
        if how == "link":
            folder.symlink_to(root)


@pytest.mark.parametrize("seed", range(5))
def test_a_sweep_of_what_changed_finds_what_a_first_one_would(tmp_path, seed):
    root, choose, times, listings, ignores = (
        tmp_path / "tree",
        random.Random(seed).choice,
        {},
        {},
        0,
    )
    root.mkdir()
    for step in range(1, 60):
        change(root, choose)
        for folder, _, _ in os.walk(root):  # As if it were long ago, so that times are trusted.
            if os.path.getmtime(folder) > 1000:
                os.utime(folder, (step, step))
        times, listings, ignores = survey._swept(str(root), times, listings, ignores)
        assert (times, listings, ignores) == survey._swept(str(root), {}, {}, 0)


@pytest.mark.parametrize(("folders", "is_large"), [(100, False), (1, True)])
def test_in_a_large_tree_a_search_looks_once_a_minute(cli, repo, monkeypatch, folders, is_large):
    monkeypatch.setattr(survey, "LARGE_TREE", folders)
    write(repo, {"a/AGENTS.md": "- Oil the winch\n"})
    assert "Oil" in cli("search", "winch").out
    write(repo, {"b/AGENTS.md": "- Lock the winch\n"})
    assert ("Lock" in cli("search", "winch").out) != is_large
    if is_large:
        os.utime(os.path.join(WorkspacePaths.open(repo).own.cache, survey.SURVEYED), (1, 1))
    assert "Lock" in cli("search", "winch").out


def test_other_commands_look_every_time_and_an_edit_always_shows(cli, repo, monkeypatch):
    monkeypatch.setattr(survey, "LARGE_TREE", 1)
    write(repo, {"a/AGENTS.md": "- Oil the winch\n"})
    cli("search", "winch")
    write(repo, {"a/AGENTS.md": "- Grease the winch\n", "b/AGENTS.md": "- Lock the winch\n"})
    assert "Grease" in cli("search", "winch").out
    cli("check")
    assert "Lock" in cli("search", "winch").out
