import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stores.bench import Folder
from tests.support import write
from workbench.model.entry import Draft
from workbench.model.errors import Refusal
from workbench.stores.base import Document, Outcome
from workbench.stores.maestro import STORE
from workbench.text.markdown import tidy
from workbench.text.strings import lines_of

PATH = ".workflow/specs/learnings.md"
ARCHIVE = ".workflow/specs/learnings-archive.md"
HEAD = "# Learnings\n\nAdd entries with: `/spec-add learning <description>`\n\n## Entries\n\n"
INSIGHT = """\
<spec-entry
  category="Gotcha" keywords="gotcha,csv,Export"
  date="2026-05-12" id="INS-0a1b2c3d" sid="S-20260512-ab12" title="a &amp; b > c"
>

### Ignored beside a title

Quote the postcode column.

- **Phase**: 2 (02-reports)
- **Lens**: Technical
- **Confidence**: high
- **Tags**: csv, manual
- **Routed to**: spec (—)

</spec-entry>
"""
UNTAGGED = """\
# Learnings

## Format

- [YYYY-MM-DD HH:mm] what happened
- Keep it short

## Entries

- 2026-03-09: Warm the cache
* [2026-03-10 14:05] Drain the queue
  before a deploy

### L-007 — Lock order
**Context**: two writers

### [bug] [2026-03-11] Clock skew

Trust the server.

## 2026-03-12 - Slow import
- **Cause**: no index

## Databases

- Vacuum weekly
- None yet
"""


@pytest.fixture
def folder(repo):
    (repo / ".workflow").mkdir()
    return Folder(repo)


def tag(body, attributes='category="learning"'):
    return f"<spec-entry {attributes}>\n\n{body}\n\n</spec-entry>\n\n"


def parse(text):
    return STORE.parse(Document(PATH, text))


def add(folder, text="Prefer small batches", path=PATH, **more):
    return folder.apply(STORE.add(folder.files, path, Draft("learning", text, **more)))


def test_an_insight_entry():
    (entry,), problems = parse(HEAD + INSIGHT)
    assert (entry.id, entry.title) == ("INS-0a1b2c3d", "a & b > c")
    assert (entry.text, entry.raw, entry.line) == ("Quote the postcode column.", INSIGHT, 7)
    assert (entry.category, entry.tags) == ("gotcha", ("csv", "manual", "export"))
    assert (entry.phase, entry.lens, entry.confidence) == (2, "technical", "high")
    assert (entry.promoted_to, problems) == ("spec", [])


@pytest.mark.parametrize(
    ("text", "title", "entry_id"),
    [
        (tag("  **Retry twice**: then give up"), "Retry twice", None),
        (tag("###\xa0T\nx"), "T", None),
        (tag("**Title**: Retry twice"), "Retry twice", None),
        (tag("### T\n\n# Own heading\n\n- own bullet"), "T", None),
        (tag("### T\nx\nINS-12ab34cd · retro · route: note"), "T", "INS-12ab34cd"),
        (tag('### Cut\n&lt;spec-entry id="in">\n### Inner\nx\n&lt;/spec-entry>'), "Inner", "in"),
        (tag("Write `<spec-entry a>` and `</spec-entry>` so"), None, None),
        (tag("### T\n```\n" + tag("sample") + "```"), "T", None),
        ("```\n" + tag("sample") + "```\n<!--\n" + tag("sample") + "-->\n" + tag("T"), "T", None),
        ("<spec-entry sid='S-1'>T</spec-entry>", "T", "S-1"),
    ],
)
def test_oddities_are_one_entry(text, title, entry_id):
    (entry,), problems = parse(HEAD + text)
    assert (entry.id, problems) == (entry_id, [])
    assert title in (entry.title, None)


def test_a_fence_left_open_hides_no_neighbour():
    entries, _ = parse(tag("one\n```sh") + tag("two") + tag("three\n```\nx\n```"))
    assert [entry.title for entry in entries] == ["one", "two", "three"]


def test_an_unclosed_entry_is_reported_and_doctor_closes_it(repo, folder):
    write(repo, {PATH: HEAD + '<spec-entry category="x">\n\n### One\nx\n\n' + tag("Two")})
    entries, (problem,) = folder.parse(STORE, PATH)
    assert ([entry.title for entry in entries], problem.line) == (["Two"], 7)
    ((found, repair),) = STORE.audit(folder.files, [PATH])
    folder.apply(Outcome(repair))
    assert found == problem
    assert [entry.title for entry in folder.entries(STORE, PATH)] == ["One", "Two"]


def test_untagged_forms():
    assert [(e.title, e.id, (e.created or "")[:10]) for e in parse(UNTAGGED).entries] == [
        ("Warm the cache", None, "2026-03-09"),
        ("Drain the queue before a deploy", None, "2026-03-10"),
        ("Lock order", "L-007", ""),
        ("Clock skew", None, "2026-03-11"),
        ("Slow import", None, "2026-03-12"),
        ("Databases: Vacuum weekly", None, ""),
    ]


def test_untagged_entries_stop_at_tagged_ones():
    entries, _ = parse("### A\nx\n\n" + tag("B") + "- C\n\n" + tag("D") + "### E\ny\n")
    assert [(e.title, e.line) for e in entries] == [*zip("ABCDE", (1, 4, 10, 12, 18), strict=True)]


def test_capture_starts_the_file_and_writes_an_insight(repo, folder):
    outcome = add(folder, "Never " + "x" * 100, tags=("csv",))
    (entry,) = folder.entries(STORE, PATH)
    assert re.fullmatch("INS-[0-9a-f]{8}", entry.ref) and entry.ref == outcome.ref
    assert (entry.title, entry.category) == ("Never " + "x" * 74, "antipattern")
    assert (entry.tags, entry.confidence, entry.phase) == (("csv", "manual"), "medium", None)
    assert [warning[:5] for warning in outcome.warnings] == ["W001 "]
    assert (repo / PATH).read_text().startswith('---\ntitle: "Learnings"\n')
    assert add(folder, phase=0).warnings == []


def test_capture_needs_the_workflow_folder(repo):
    with pytest.raises(Refusal, match="E001"):
        add(Folder(repo))


def test_a_spec_file_gives_its_own_category(folder):
    add(folder, path=".workflow/specs/debug-notes.md")
    assert folder.entries(STORE, ".workflow/specs/debug-notes.md")[0].category == "debug"


def milestone(phases, *artifacts, **more):
    return {
        "current_milestone": "Reports",
        "milestones": [{"id": "M2", "name": "Reports", "phases": phases, **more}],
        "artifacts": ["notes.md", *({"milestone": "M2", "type": "execute"} | a for a in artifacts)],
    }


@pytest.mark.parametrize(
    ("state", "phase"),
    [
        (milestone([2, 3], phase_slugs={"2": "02-csv"}), "2 (02-csv)"),
        (milestone(["2. A", "3. B"], {"phase": "2", "status": "completed"}), "3 (phase-3)"),
        (milestone([2, 3], {"phase": 3, "status": "in_progress", "path": "x-P3-pdf"}), "3 (pdf)"),
        (
            milestone([{"id": 4}], {"phase": 9, "status": "in_progress", "milestone": "M1"}),
            "4 (phase-4)",
        ),
        (milestone([2], {"phase": 2, "status": "completed"}) | {"current_phase": 2}, None),
        ({"version": 1, "current_phase": 5}, "5 (phase-5)"),
        ({"current_milestone": {}, "milestones": 3, "artifacts": None}, None),
        ([], None),
    ],
)
def test_the_phase_comes_from_the_state(repo, folder, state, phase):
    write(repo, {".workflow/state.json": json.dumps(state)})
    outcome = add(folder)
    assert folder.entries(STORE, PATH)[0].field("Phase") == phase
    assert bool(outcome.warnings) == (phase is None)


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        (HEAD + "(empty -- entries added via spec-add)\n", False),
        (HEAD + "- Vacuum weekly\n", True),
        ("# Learnings\n\nThe importer is slow on Mondays.\n", True),
        (HEAD + "- Hidden already\n\n" + tag("x"), False),
        (HEAD + "- Hidden already\n\n### [2026-03-11] Known form\n\nx\n", False),
    ],
)
def test_warns_before_the_first_tag_hides_prose(repo, folder, text, warns):
    write(repo, {PATH: text})
    assert any("hide" in warning for warning in add(folder, phase=0).warnings) == warns


def test_archiving_deprecates_in_place(repo, folder):
    write(repo, {PATH: HEAD + INSIGHT})
    folder.apply(STORE.archive(folder.files, folder.entries(STORE, PATH)[0], ""))
    assert (repo / PATH).read_text() == HEAD + INSIGHT.replace(
        " title=", ' status="deprecated" title='
    )
    folder.apply(STORE.restore(folder.files, folder.entries(STORE, PATH)[0]))
    assert (repo / PATH).read_text() == HEAD + INSIGHT


def as_maestro_reads(text):
    """Each tag's attributes. Its parser ends a tag at the first ">", even in quotes."""
    tags = re.findall(r"<spec-entry([^>]*)>", text)
    return [dict(re.findall(r'([\w-]+)="([^"]*)"', tag)) for tag in tags]


ARROW = '<spec-entry {}description="a -> b"{}>\n\n{}\n\n</spec-entry>\n'


@pytest.mark.parametrize("before", ["", 'category="learning" '])
@pytest.mark.parametrize("after", ["", ' status="active" keywords="x"'])
def test_what_we_set_is_where_maestro_sees_it(repo, folder, before, after):
    entries = (ARROW.format(before, f'{after} id="INS-{n * 8}"', n) for n in "12")
    write(repo, {PATH: HEAD + "\n".join(entries)})
    folder.apply(STORE.supersede(folder.files, *folder.entries(STORE, PATH)))
    folder.apply(STORE.retag(folder.files, folder.entries(STORE, PATH)[1], ["rye"]))
    loser, winner = as_maestro_reads(text := (repo / PATH).read_text())
    assert (loser["status"], loser["superseded-by"]) == ("deprecated", winner["sid"])
    assert (winner["supersedes"], winner["keywords"]) == (loser["sid"], "rye")
    assert text.count('description="a -> b"') == 2 and text.count("status=") <= 2


def test_a_status_that_maestro_does_not_see_is_repaired(repo, folder):
    write(repo, {PATH: HEAD + ARROW.format("", ' status="deprecated"', "old")})
    [(_, edits)] = STORE.audit(folder.files, [PATH])
    folder.apply(Outcome(edits))
    assert as_maestro_reads((repo / PATH).read_text()) == [{"status": "deprecated"}]
    assert STORE.audit(folder.files, [PATH]) == []


@pytest.mark.parametrize("index", range(6))
def test_an_untagged_entry_goes_to_the_archive_and_back(repo, folder, index):
    write(repo, {PATH: UNTAGGED})
    before = folder.entries(STORE, PATH)
    ref = folder.apply(STORE.archive(folder.files, before[index], "")).ref
    (archived,) = folder.entries(STORE, ARCHIVE)
    assert (archived.ref, archived.text, archived.archived) == (ref, before[index].text, True)
    assert 'status="deprecated"' in archived.raw
    assert folder.apply(STORE.restore(folder.files, archived)).ref == before[index].ref
    after = folder.entries(STORE, PATH)
    assert {(e.ref, e.raw, e.fields) for e in after} == {(e.ref, e.raw, e.fields) for e in before}


def test_superseding_links_both_entries_and_restoring_unlinks_them(folder):
    old, new = add(folder, "old").ref, add(folder, "new").ref
    folder.apply(STORE.supersede(folder.files, *folder.entries(STORE, PATH)))
    loser, winner = folder.entries(STORE, PATH)
    assert (loser.archived, loser.superseded_by, winner.supersedes) == (True, new, (old,))
    assert f'superseded-by="{winner.field("sid")}"' in loser.raw
    folder.apply(STORE.restore(folder.files, loser))
    assert {(e.status, e.supersedes) for e in folder.entries(STORE, PATH)} == {("active", ())}


def test_an_edit_keeps_the_metadata_and_a_title_of_its_own(repo, folder):
    write(repo, {PATH: INSIGHT})
    folder.apply(STORE.edit(folder.files, folder.entries(STORE, PATH)[0], "New\n\n## Why"))
    assert (repo / PATH).read_text() == INSIGHT.replace(
        "Quote the postcode column.", "New\n\n## Why"
    )


def test_a_title_that_repeats_the_text_follows_an_edit_and_tags_can_change(folder):
    add(folder, "Before")
    folder.apply(STORE.edit(folder.files, folder.entries(STORE, PATH)[0], "After"))
    folder.apply(STORE.retag(folder.files, folder.entries(STORE, PATH)[0], ["a b", 'c">']))
    (entry,) = folder.entries(STORE, PATH)
    assert (entry.title, entry.tags) == ("After", ("a b", 'c">'))


PIECES = st.sampled_from(
    [
        *("</spec-entry>", '<spec-entry id="x">', "&lt;spec-entry a>", "&#60;/spec-entry>", "```"),
        *("<!--", "-->", "---", "### ", "# ", "- ", "- **Phase**: 3", "Milestone: M1", "\\", '"'),
        *("<<<<<<< HEAD", "\n", "\n", "\n\n", "word", "缓存", "  "),
    ]
)
TEXTS = st.lists(PIECES, max_size=10).map("".join)


@given(TEXTS)
def test_any_text_reads_back_as_one_entry(tmp_path_factory, text):
    root = tmp_path_factory.mktemp("maestro")
    write(root, {PATH: HEAD + "- bullet\n\n### Heading\nbody\n\n" + tag("bare")})
    folder, text = Folder(root), tidy(text + "x")
    add(folder, text)
    for index in range(3):
        folder.apply(STORE.edit(folder.files, folder.entries(STORE, PATH)[index], text))
    entries, problems = folder.parse(STORE, PATH)
    assert ([entry.text for entry in entries], problems) == ([text] * 4, [])
    assert (root / PATH).read_text().count("</spec-entry") == 2


@given(st.lists(TEXTS | st.sampled_from([INSIGHT, UNTAGGED]), max_size=8).map("\n".join))
def test_spans_are_whole_lines_and_never_overlap(text):
    lines, end = lines_of(text), 0
    for entry in parse(text).entries:
        assert entry.line > end
        end = entry.line - 1 + entry.raw.count("\n")
        assert "".join(lines[entry.line - 1 : end]) == entry.raw
