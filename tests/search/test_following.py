"""The index stays equal to the files, and does no more work than a change needs."""

import json
import os
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.support import (
    EVERYTHING,
    LEARNINGS,
    append,
    assert_equal_to_files,
    decide,
    ids,
    indexed,
    opened,
    row,
)
from tests.support import tree, write
from workbench.disk.paths import WorkspacePaths
from workbench.search import changes, indexing, layout, records, scanning
from workbench.search.index import Index, Refreshed
from workbench.stores.jsonl import JsonlStore

FACTS = "knowledge/db/knowledge.md"


def revision(key, day, text):
    fields = {"skill": "review", "type": "pitfall", "key": key, "insight": text, "confidence": 5}
    return json.dumps(fields | {"source": "observed", "ts": f"2026-01-0{day}T00:00:00Z"}) + "\n"


@pytest.fixture
def work(monkeypatch):
    """The lines that were parsed, and the texts that were indexed."""
    done = {"parsed": [], "indexed": []}
    parse, document = JsonlStore.parse, records.document

    def parsing(store, given):
        done["parsed"] += given.text.splitlines()
        return parse(store, given)

    def documenting(record):
        done["indexed"].append(record.parsed.text)
        return document(record)

    monkeypatch.setattr(JsonlStore, "parse", parsing)
    monkeypatch.setattr(records, "document", documenting)
    return done


@pytest.fixture
def cramped(monkeypatch):
    """Limits so small that a few lines meet every one of them."""
    monkeypatch.setattr(changes, "_BLOCK_BYTES", 60)
    monkeypatch.setattr(scanning, "_LINES_AT_ONCE", 2)
    monkeypatch.setattr(indexing, "_FIRST_BATCH_BYTES", 50)
    monkeypatch.setattr(indexing, "_BATCH_BYTES", 400)
    for module in (layout, scanning):
        monkeypatch.setattr(module, "GAP", 2)


ROWS = [row(f"id{n % 4}", f"note {n}") for n in range(6)] + [row(None, "twin"), "\n", "{torn\n"]
ROWS += [revision("k", 1, "old"), revision("k", 2, "new"), revision("k", 2, "tie"), '{"a":1}\r\n']
BULLETS = [f"- [FACT-00{n % 3}] Fact {n}\n" for n in range(5)] + ["- A twin\n", "\n", "## Facts\n"]


@pytest.mark.parametrize(("path", "lines"), [(LEARNINGS, ROWS), (FACTS, BULLETS)])
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_any_series_of_splices(tmp_path_factory, cramped, path, lines, data):
    root = tmp_path_factory.mktemp("repo")
    index, content = Index(WorkspacePaths.open(root)), []
    for _ in range(5):
        start = data.draw(st.integers(0, len(content)))
        end = data.draw(st.integers(start, min(start + 3, len(content))))
        content[start:end] = data.draw(st.lists(st.sampled_from(lines), max_size=7))
        text = "".join(content)
        write(root, {path: text if data.draw(st.booleans()) else text.rstrip("\r\n")})
        if data.draw(st.booleans()):
            assert not index.refresh_hastily().rebuilt
        assert not index.refresh().rebuilt
        assert_equal_to_files(index, root)
        undated = [entry.line for entry in index.search() if not entry.created]
        assert undated == sorted(undated, reverse=True)


def test_a_change_costs_its_own_lines(repo, work):
    lines = [row(f"n{n}", f"note {n} " + "word " * 20) for n in range(3000)]
    write(repo, {LEARNINGS: "".join(lines)})
    index = opened(repo)
    for change, expected in [
        (lambda: lines.append(row("end", "appended")), ["appended"]),
        (lambda: lines.insert(0, row("top", "prepended")), ["prepended"]),
        (lambda: lines.__setitem__(1500, row("mid", "edited")), ["edited"]),
        (lambda: lines.pop(7), []),
        (lambda: lines.insert(1, lines.pop()), ["appended"]),
    ]:
        change()
        write(repo, {"new": "".join(lines)})
        os.replace(repo / "new", repo / LEARNINGS)
        work.update(parsed=[], indexed=[])
        assert index.refresh().changed
        assert (len(work["parsed"]), work["indexed"]) == (len(expected), expected)
        assert_equal_to_files(index, repo)


def test_markdown_entries_that_only_moved_are_not_indexed_again(repo, work):
    facts = "".join(f"- [FACT-{n:03}] Fact {n}\n" for n in range(1, 30))
    write(repo, {FACTS: facts})
    index = opened(repo)
    work.update(indexed=[])
    write(repo, {FACTS: "\n\n- [FACT-100] On top\n" + facts})
    index.refresh()
    assert work["indexed"] == ["On top"]
    assert index.get("db/FACT-001").line == 4


def test_an_unchanged_store_is_not_parsed_and_looking_writes_nothing(repo, work):
    first = indexed(repo, {"a": "one"})
    before = tree(repo)
    work.update(parsed=[])
    assert first.refresh() == Refreshed(changed=False)
    os.utime(repo / LEARNINGS)
    assert first.refresh() == Refreshed(changed=False)
    assert ids(opened(repo).search()) == ["a"]
    assert (work["parsed"], tree(repo)) == ([], before)


@pytest.mark.parametrize("path", [LEARNINGS, FACTS])
def test_a_same_size_rewrite_within_one_clock_tick(repo, monkeypatch, path):
    def text(word):
        return row("a", word) if path == LEARNINGS else f"- [FACT-001] {word}\n"

    monkeypatch.setattr(changes, "signature", lambda *files: changes.Signature(1, fresh=True))
    write(repo, {path: text("alpha")})
    index = opened(repo)
    assert not index.refresh().changed
    write(repo, {path: text("omega")})
    monkeypatch.setattr(changes, "signature", lambda *files: changes.Signature(1, fresh=False))
    assert index.refresh().changed
    assert index.search()[0].text == "omega"


def test_a_rewrite_that_puts_the_old_time_back(repo):
    index = indexed(repo, {"a": "alpha"})
    status = os.stat(repo / LEARNINGS)
    write(repo, {LEARNINGS: row("a", "omega")})
    os.utime(repo / LEARNINGS, ns=(status.st_atime_ns, status.st_mtime_ns))
    index.refresh()
    assert index.get("a").text == "omega"


def test_a_burst_of_files_then_a_branch_switch(repo):
    index = indexed(repo, {"a": "one"})
    write(repo, {f"knowledge/d{n}/rules.md": f"- [RULE-001] Rule {n}\n" for n in range(1000)})
    index.refresh()
    assert index.counts("kind") == {"rule": 1000, "learning": 1}
    os.rename(repo / "knowledge", repo / ".git/other-branch")
    write(repo, {"knowledge/d1/rules.md": "- [RULE-002] Other\n", LEARNINGS: row("b", "two")})
    index.refresh()
    assert_equal_to_files(index, repo)


@pytest.mark.parametrize(
    "change",
    [
        {FACTS: "- [FACT-001] Other\n"},
        {"knowledge/db/rules.md": "- A rule\n"},
        {"apps/web/.workflow/learning/lessons.jsonl": row("a", "nested")},
        {"../home/workbench/data/personal/learnings.jsonl": row("a", "mine")},
        {".workbench/config.toml": '[stores]\nlessons = ["apps/web/notes.md"]\n'},
    ],
)
def test_skipping_discovery_misses_no_change(repo, monkeypatch, change):
    write(repo, {FACTS: "- [FACT-001] First\n", "apps/web/notes.md": "- A lesson\n"})
    paths = WorkspacePaths.open(repo)
    while not any(
        Path(paths.own.cache).rglob("discovery.jsonl")
    ):  # Not within a tick of the writes.
        opened(repo)
    with monkeypatch.context() as patch:
        patch.delattr(WorkspacePaths, "discover")
        before = list(opened(repo).search())
    write(repo, change)
    index = opened(repo)
    assert list(index.search()) != before
    assert_equal_to_files(index, repo)


def test_hits_keep_their_view_while_the_index_moves_on(repo):
    index = indexed(repo, {f"n{n}": "note" for n in range(200)})
    hits = index.search(order="oldest")
    write(repo, {LEARNINGS: "\n" + row("n199", "note")})
    index.refresh()
    index.rebuild()
    assert (len(hits), hits[199].line, index.get("n199").line) == (200, 200, 2)


def test_a_line_that_is_not_utf8_hides_no_neighbour_in_any_process(repo):
    lines = [row("a", "one").encode(), b'{"note": "caf\xe9"}\n', row("b", "two").encode()]
    write(repo, {LEARNINGS: b"\xef\xbb\xbf" + b"".join(lines), FACTS: b"- ok\n- \xff\n"})
    opened(repo)
    index = opened(repo)
    assert sorted(entry.text for entry in index.search()) == ["ok", "one", "two"]
    assert [p[:3] for p in index.problems()] == [
        (LEARNINGS, 2, "Not UTF-8"),
        (FACTS, 2, "Not UTF-8"),
    ]


def test_a_bug_in_a_reader_costs_one_line(repo, monkeypatch):
    parse = JsonlStore.parse
    monkeypatch.setattr(JsonlStore, "parse", lambda s, d: 1 / 0 if "bad" in d.text else parse(s, d))
    index = indexed(repo, {"a": "one", "b": "bad", "c": "three"})
    assert [(entry.id, entry.line) for entry in index.search()] == [("c", 3), ("a", 1)]
    assert [problem.line for problem in index.problems()] == [2]


def test_a_file_of_too_many_lines_is_refused_and_then_recovers(repo):
    index = indexed(repo, {"a": "one"})
    append(repo, "\n" * 5_000_000)
    index.refresh()
    assert (len(index.search()), "5,000,000 lines" in index.problems()[0].cause) == (0, True)
    write(repo, {LEARNINGS: row("a", "one")})
    index.refresh()
    assert_equal_to_files(index, repo)


def test_a_file_and_its_archive_never_share_a_ref(repo):
    write(repo, {"artifacts/memory/learnings-archive.jsonl": row("a", "old")})
    index = indexed(repo, {"a": "new", "a~2": "odd"})
    refs = {entry.text: entry.ref for entry in index.search("", EVERYTHING)}
    assert refs == {"new": "a", "odd": "a~2", "old": "a~3"}
    write(repo, {LEARNINGS: ""})
    index.refresh()
    assert index.get("a").text == "old"


def test_supersedes_follows_the_entry_that_says_it(repo):
    index = indexed(repo, {"a": "old"})
    append(repo, row("b", "new", supersedes="a"))
    index.refresh()
    assert (index.get("a").status, index.get("a").superseded_by) == ("superseded", "b")
    assert ids(index.search("is:superseded")) == ["a"]
    write(repo, {LEARNINGS: row("a", "old")})
    index.refresh()
    assert index.get("a").status == "active"


def test_a_decision_touches_only_its_entry(repo, work):
    index = indexed(repo, {"a": "one", "b": "two"})
    work.update(parsed=[], indexed=[])
    pin = decide(repo, "pin", index.get("a"))
    assert index.refresh().changed
    assert (ids(index.search("is:pinned")), work) == (["a"], {"parsed": [], "indexed": ["one"]})
    decide(repo, "undo", index.get("a"), of=pin)
    index.refresh()
    assert not index.get("a").pinned


def test_a_pin_follows_an_outside_edit_while_the_title_is_unique(repo):
    def pinned(*bodies):
        write(repo, {FACTS: "".join(f"## Pools leak\n\n{body}\n\n" for body in bodies)})
        index.refresh()
        return [entry.pinned for entry in index.search(order="oldest")]

    index = Index(WorkspacePaths.open(repo))
    assert pinned("Close them.") == [False]
    decide(repo, "pin", index.search()[0])
    assert pinned("Close them.") == pinned("Close them twice.") == [True]
    assert pinned("Close them twice.", "Or don't.") == [False, False]
    assert pinned("Or don't.") == [True]


def test_a_threshold_in_the_settings_is_applied_to_unchanged_files(repo):
    write(repo, {"knowledge/db/hypotheses.md": "- [HYP-001] Claim\n  - Confirmed count: 2\n"})
    assert opened(repo).search()[0].status == "active"
    write(repo, {".workbench/config.toml": "confirmations = 2\n"})
    assert opened(repo).search()[0].status == "ready"


def test_without_waiting_stale_files_are_left_out(repo, work):
    write(repo, {FACTS: "- [FACT-001] Pools leak\n"})
    hook = Index(WorkspacePaths.open(repo))
    assert hook.refresh(wait=False).stale == (FACTS,)
    assert not hook.search()
    other = indexed(repo, {"a": "Pools grow"})
    append(repo, row("b", "Pools shrink"))
    work.update(parsed=[])
    assert hook.refresh(wait=False).stale == (LEARNINGS,)
    assert (ids(hook.search("pools")), hook.get("a"), work["parsed"]) == (["FACT-001"], None, [])
    other.refresh()
    assert hook.refresh(wait=False) == Refreshed(changed=True)
    assert len(hook.search("pools")) == 3


def test_a_long_build_can_be_queried_as_it_goes(repo, cramped):
    write(repo, {LEARNINGS: "".join(row(f"n{n}", "note") for n in range(60))})
    index, seen = Index(WorkspacePaths.open(repo)), []
    index.refresh(lambda done, total: seen.append((done / total, len(index.search()))))
    assert seen == sorted(seen)
    assert any(0 < count < 60 for _, count in seen)
    assert seen[-1] == (1, 60)


@pytest.mark.parametrize(
    ("at", "new"),
    [(0, ""), (1700, ""), (900, row("y", "short")), (3000, row("z", "late"))],
    ids=range(4),
)
def test_haste_is_right_about_one_edit(repo, at, new):
    rows = [row(f"n{number}", "x" * 200) for number in range(3000)]
    write(repo, {LEARNINGS: "".join(rows)})
    index = opened(repo)
    rows[at : at + 1] = [new]
    write(repo, {LEARNINGS: "".join(rows)})
    index.refresh_hastily()
    assert_equal_to_files(index, repo)


def test_an_edit_hidden_behind_an_append_is_found_by_the_refresh_after_a_hasty_one(repo):
    rows = [row(f"n{number}", f"old {'x' * 200}") for number in range(3000)]
    write(repo, {LEARNINGS: "".join(rows)})
    index = opened(repo)
    write(repo, {LEARNINGS: "".join([rows[0].replace("old", "new"), *rows[1:], row("z", "late")])})
    assert index.refresh_hastily().changed
    assert not index.refresh_hastily().changed
    assert (index.get("z").line, index.get("n0").text[:3]) == (3001, "old")
    assert opened(repo).get("n0").text[:3] == "new"


def test_progress_goes_on_while_documents_are_written(repo):
    write(repo, {LEARNINGS: "".join(row(f"n{n}", "note") for n in range(3000))})
    seen = [0]
    Index(WorkspacePaths.open(repo)).refresh(lambda done, total: seen.append(done / total))
    assert all(0 < after - before < 0.2 for before, after in pairwise(seen))
    assert (seen[-1], sum(share > 0.3 for share in seen)) == (1, 6)
