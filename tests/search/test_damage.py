"""Whatever happens to the cache, or to the process that writes it, the answers are right."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.search.support import LEARNINGS, append, assert_equal_to_files, indexed, opened, row
from tests.support import write
from workbench.disk.paths import WorkspacePaths
from workbench.search import staleness
from workbench.search.index import Index, Refreshed

NOTES = {f"n{n}": f"note number {n}" for n in range(50)}
# Dies, with no clean-up, at the given call of `progress`.
BUILD = """
import os, sys
from workbench.disk.paths import WorkspacePaths
from workbench.search import indexing, scanning
from workbench.search.index import Index

scanning._LINES_AT_ONCE, indexing._FIRST_BATCH_BYTES, indexing._BATCH_BYTES = 5, 100, 300
calls = iter(range(int(sys.argv[2])))
index = Index(WorkspacePaths.open(sys.argv[1]))
index.refresh(lambda *_: next(calls, None) is None and os._exit(9))
"""
APPEND = """
import sys
from tests.search.support import append, opened, row

index = opened(sys.argv[1])
for number in range(12):
    append(sys.argv[1], row(name := f"{sys.argv[2]}-{number}", "note"))
    assert not index.refresh().rebuilt
    assert index.get(name)
"""


def cache(repo):
    return Path(WorkspacePaths.open(repo).own.cache)


def put(file, data):
    """As a new file: this process still has the old one mapped."""
    file.unlink()
    file.write_bytes(data)


def overwrite(file):
    data = bytearray(file.read_bytes())
    data[3] ^= 0xFF
    put(file, data)


def truncate(file):
    put(file, file.read_bytes()[:5])


@pytest.mark.parametrize("harm", [overwrite, truncate, Path.unlink])
@pytest.mark.parametrize("name", ["*.idx", "*.pos", "*.term", "*.store", "*.fast", "*.del"])
def test_a_damaged_file_is_noticed(repo, harm, name):
    indexed(repo, NOTES)
    append(repo, row("last", "note"))
    opened(repo)
    harm(next(cache(repo).rglob(name)))
    index = Index(WorkspacePaths.open(repo))
    assert index.refresh() == Refreshed(changed=True, rebuilt=True)
    assert len(index.search('"note number"')) == 50
    assert not index.refresh().rebuilt


@pytest.mark.parametrize("content", [b"", b"garbage", b"{}", b"[]"])
def test_every_file_of_the_cache_replaced(repo, content):
    indexed(repo, NOTES)
    for file in [path for path in cache(repo).rglob("*") if path.is_file()]:
        put(file, content)
    index = Index(WorkspacePaths.open(repo))
    assert index.refresh(wait=False).stale == (LEARNINGS,)
    assert index.refresh().rebuilt
    assert_equal_to_files(index, repo)


def test_a_schema_that_is_not_ours(repo):
    indexed(repo, NOTES)
    meta = next(cache(repo).rglob("meta.json"))
    meta.write_text(meta.read_text().replace('"newest"', '"other"'))
    assert_equal_to_files(opened(repo), repo)


def test_a_missing_or_outdated_index_is_built_without_alarm(repo, monkeypatch):
    index = indexed(repo, NOTES)
    shutil.rmtree(cache(repo))
    assert not index.refresh().rebuilt
    monkeypatch.setattr(staleness, "code_edition", lambda *_: "other")
    assert index.refresh() == Refreshed(changed=True)
    assert_equal_to_files(index, repo)


def test_a_cache_that_cannot_be_written(repo, home):
    write(home, {"workbench/cache": "a file where the folder should be"})
    index = indexed(repo, NOTES)
    append(repo, row("last", "note"))
    assert index.refresh() == Refreshed(changed=True)
    assert index.refresh() == Refreshed(changed=False)
    assert_equal_to_files(index, repo)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="needs file modes to bind")
def test_a_cache_that_became_read_only(repo):
    indexed(repo, NOTES)
    paths = list(cache(repo).rglob("*"))
    for path in paths:
        path.chmod(0o500)
    append(repo, row("last", "note"))
    try:
        assert_equal_to_files(opened(repo), repo)
    finally:
        for path in paths:
            path.chmod(0o700)


@pytest.mark.parametrize("step", [0, 3, 6, 9])
@pytest.mark.parametrize("then", ["keep", "put back"])
def test_a_killed_update_is_taken_up_again(repo, step, then):
    indexed(repo, NOTES)
    before = (repo / LEARNINGS).read_bytes()
    write(repo, {LEARNINGS: "".join(row(f"n{n % 40}", f"other {n}") for n in range(60))})
    assert subprocess.run([sys.executable, "-c", BUILD, repo, str(step)]).returncode == 9
    if then == "put back":
        write(repo, {LEARNINGS: before})
    assert_equal_to_files(opened(repo), repo)


def test_the_next_writer_waits_for_a_merge_and_then_gets_the_lock(repo):
    index = indexed(repo, NOTES)
    for number in range(20):
        append(repo, row(f"more{number}", "note"))
        assert index.refresh() == Refreshed(changed=True)
    assert not index.is_busy(patience=60)
    assert len(list(cache(repo).rglob("*.store"))) < 10
    assert opened(repo).get("more19").line == 70


def test_processes_and_threads_share_one_index(repo):
    index = indexed(repo, NOTES)
    command = [sys.executable, "-c", APPEND, repo]
    root = Path(__file__).parents[2]
    writers = [subprocess.Popen([*command, f"p{n}"], cwd=root) for n in range(3)]

    def look(_):
        while any(writer.poll() is None for writer in writers):
            assert not index.refresh().rebuilt
            assert len(index.search("number")) == 50

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(look, range(2)))
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    index.refresh()
    assert len(index.search()) == 86
    assert_equal_to_files(index, repo)
