"""A batch sees only parts of a long file. It must write what it would with the whole."""

import builtins
import os
import re
from collections import Counter

import pytest

from benchmarks import batches
from tests.fixtures import HYPOTHESES, JSONL, note
from tests.support import tree, write
from workbench import api
from workbench.actions import prune
from workbench.actions.move import Destination
from workbench.disk.lines import Lines
from workbench.disk.open_file import OpenFile
from workbench.model.plan import Append
from workbench.stores import abridgement
from workbench.stores.freeform import excerpt

LESSONS = "tasks/lessons.md"


@pytest.fixture(autouse=True)
def soon_long(monkeypatch):
    monkeypatch.setattr(abridgement, "SHORT", 12)
    monkeypatch.setattr(excerpt, "_MARGIN", 10)


def said(number):
    return f"Ferry {number} sails when the tide allows it"


def bullets(numbers):
    return "".join(f"- {said(number)}\n" for number in numbers)


def hypothesis(number):
    status = "  - Status: promoted\n" * (number % 29 == 0)
    counts = "  - Confirmed count: 5/5\n  - Failed count: 2/3\n"
    return f"- [HYP-{number:03}] {said(number)}\n{status}{counts}"


def topics(count):
    each = (bullets(range(at, at + 4)) for at in range(0, count, 4))
    return "".join(f"\n## Route {chr(65 + at)}\n\n{lines}" for at, lines in enumerate(each))


SHAPES = {
    "rows": lambda n: {JSONL: "".join(note(at, said(at)) for at in range(n))},
    "list": lambda n: {LESSONS: f"# Lessons\n\n{bullets(range(n))}\n## Later\n\n- None yet.\n"},
    "crlf": lambda n: {LESSONS: f"\ufeff# Lessons\n\n{bullets(range(n))}".replace("\n", "\r\n")},
    "topics": lambda n: {LESSONS: f"# Lessons\n{topics(n)}"},
    "nested": lambda n: {
        LESSONS: "# Lessons\n"
        + "".join(
            f"\n## Coast {coast}\n\n**See the chart of coast {coast} for each route.**\n"
            + topics(n // 2).replace("## Route ", f"### Route {coast}").replace("Ferry", coast)
            for coast in "NS"
        )
    },
    "headed": lambda n: {
        LESSONS: "# Lessons\n"
        + "".join(f"\n## L-{at + 1}: {said(at)}\n\nIt was late.\n\n---\n" for at in range(n))
    },
    "table": lambda n: {
        LESSONS: "# Lessons\n\n| Date | Lesson |\n|---|---|\n"
        + "".join(f"| 2026-03-01 | {said(at)} |\n" for at in range(n))
    },
    "rules": lambda n: {"rules/common/sea.local.md": f"# Sea\n\nAt sea:\n\n{bullets(range(n))}"},
    "hypotheses": lambda n: {
        HYPOTHESES: "# Hypotheses\n\n## Under Investigation\n"
        + "".join(map(hypothesis, range(1, n + 1)))
        + "\n## Discarded\n\n- None yet.\n"
    },
}


def live(ws):
    return [entry for entry in ws.search() if entry.status != "promoted"]


def archive_and_restore(ws, step=1):
    ws.apply(api.archive(ws, sorted(live(ws), key=lambda entry: entry.line)[::step]))
    ws.apply(api.restore(ws, list(ws.search(where=api.Filter(archived=True)))))


VERBS = {
    "restore": archive_and_restore,
    "restore some": lambda ws: archive_and_restore(ws, 3),
    "promote": lambda ws: ws.apply(api.promote(ws, live(ws), api.Promotion("fact", "sea"))),
    "to a file": lambda ws: ws.apply(api.promote(ws, live(ws), api.Promotion("NOTES.md"))),
    "fail": lambda ws: ws.apply(api.fail(ws, live(ws), "trial")),
}


def done(folder, files, verb):
    (folder / ".git").mkdir(parents=True)
    write(folder, files)
    VERBS[verb](api.Workspace.open(folder))
    return {path: data for path, data in tree(folder).items() if ".workbench" not in str(path)}


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("shape", SHAPES)
def test_parts_of_a_file_lead_to_the_same_bytes_as_the_whole(shape, verb, tmp_path, monkeypatch):
    in_parts = done(tmp_path / "parts", SHAPES[shape](32), verb)
    monkeypatch.setattr(abridgement, "SHORT", 10**6)
    assert in_parts == done(tmp_path / "whole", SHAPES[shape](32), verb)


@pytest.mark.parametrize(
    ("store", "verbs"),
    [
        (store, verbs)
        for store, case in batches.STORES.items()
        for verbs in batches.runs_of(case.verbs)
        if re.search("archive|restore|--", verbs[0])
        or ("hypotheses" in store and verbs[0] in ("promote", "move"))
    ],
    ids=str,
)
def test_the_lines_read_grow_no_faster_than_the_batch(store, verbs, monkeypatch):
    monkeypatch.setattr(abridgement, "SHORT", 5)
    read, decode = [], Lines.text
    part = OpenFile.part
    monkeypatch.setattr(Lines, "text", lambda own: (read.append(len(own.lines)), decode(own))[1])
    monkeypatch.setattr(
        OpenFile, "part", lambda *own: (read.append((text := part(*own)).count("\n")), text)[1]
    )
    costs = []
    for size in (50, 150):
        with batches.workspace_of(batches.STORES[store].tree(size)) as ws:
            for verb in verbs:
                entries, read[:] = batches.chosen(ws), []
                plan = batches.VERBS[verb](ws, entries)
                costs.append(sum(read))
                if verb != verbs[-1]:
                    ws.apply(plan)
    for few, many in zip(costs[: len(verbs)], costs[len(verbs) :], strict=True):
        assert many <= 4.5 * few  # Nine times, if each step read the file.


def test_a_batch_opens_its_files_no_more_often_than_two_entries_do(repo, monkeypatch):
    write(repo, SHAPES["hypotheses"](100))
    ws, real, opened = api.Workspace.open(repo), builtins.open, Counter()

    def counting(file, mode="r", *args, **kwargs):
        if str(file).startswith(str(repo)):
            opened[re.sub(r"-\w+-", "", os.path.basename(file)), mode] += 1
        return real(file, mode, *args, **kwargs)

    ws.apply(api.archive(ws, live(ws)[:1]))
    monkeypatch.setattr(builtins, "open", counting)
    ws.apply(api.archive(ws, live(ws)[:2]))
    for_two = opened.copy()
    opened.clear()
    ws.apply(api.archive(ws, live(ws)))
    written = [{key: n for key, n in each.items() if "w" in key[1]} for each in (for_two, opened)]
    assert written[0] == written[1] and set(written[1].values()) == {1}
    assert opened.total() < 2 * for_two.total()


def test_an_id_is_seen_as_taken_however_many_were_asked_for_before():
    lines = Lines("a.md", b"- [H12] Reef\n")
    assert [lines.mentions(name) for name in ("H3", "H1", "H12", "H13")] == [0, 1, 1, 0]
    lines.apply(Append("a.md", "- [H13] Moor\n"))
    assert lines.mentions("H13")


def test_a_batch_numbers_its_records_as_single_steps_would(repo):
    path = ".learnings/LEARNINGS.md"
    write(repo, SHAPES["list"](6) | {path: "# Learnings\n"})
    ws = api.Workspace.open(repo)
    for count in (1, 2, 3):
        ws.apply(
            api.move(ws, [e for e in live(ws) if e.path == LESSONS][:count], Destination(path))
        )
    numbers = re.findall(r"LRN-\d{8}-(\d+)", (repo / path).read_text("utf-8"))
    assert numbers == ["001", "002", "003", "004", "005", "006"]


def test_a_long_batch_puts_every_note_back_where_it_stood(repo):
    write(repo, SHAPES["list"](90))
    before = (repo / LESSONS).read_bytes()
    archive_and_restore(api.Workspace.open(repo), 2)
    assert (repo / LESSONS).read_bytes() == before


def test_a_batch_warns_once_of_the_size_that_it_leaves(repo):
    write(repo, SHAPES["list"](40) | {"USER.md": "# User\n"})
    ws = api.Workspace.open(repo)
    ws.apply(plan := api.promote(ws, live(ws), api.Promotion("profile")))
    size = len((repo / "USER.md").read_text("utf-8").strip())
    assert plan.warnings == (f"USER.md is over its budget: {size:,} of 1,375 characters",)


def test_each_candidates_diff_follows_on_from_the_one_above(repo):
    write(repo, {LESSONS: f"# Lessons\n\n{bullets([*range(9), 0, 9, 10, 11, 1])}"})
    ws = api.Workspace.open(repo)
    diffs = prune.diffs(ws, [each for each in prune.candidates(ws) if each.ticked]).values()
    changes = [re.findall(r"^@@.*|^-- .*", diff.split("\n--- ")[0], re.M) for diff in diffs]
    assert changes == [
        ["@@ -10,5 +10,4 @@", f"-- {said(0)}"],
        ["@@ -13,3 +13,2 @@", f"-- {said(1)}"],
    ]
