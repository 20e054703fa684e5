import pytest

from tests.stores.bench import Folder
from tests.support import write
from workbench.model.entry import Draft
from workbench.stores.base import Outcome
from workbench.stores.claude_memory import STORE, load_meter

INDEX, UNITS, OVEN = (f".claude/memory/{name}.md" for name in ("MEMORY", "units", "oven"))
LINES = "- [Oven](oven.md) — how hot\n- [Our units](units.md) — metric, always\n"


@pytest.fixture
def folder(repo):
    units = "---\nname: units\ndescription: Which units\nmetadata:\n  type: feedback\n---\nGrams.\n"
    write(repo, {INDEX: LINES, UNITS: units, OVEN: "Hot. See [[units]].\n"})
    return Folder(repo)


def test_topics_and_free_notes_are_entries_and_index_lines_are_not(repo, folder):
    write(repo, {INDEX: LINES + "- Rye on Fridays\n"})
    assert [entry.text for entry in folder.entries(STORE, INDEX)] == ["Rye on Fridays"]
    [topic] = folder.entries(STORE, UNITS)
    assert (topic.title, topic.text, topic.category) == ("Which units", "Grams.", "feedback")


def test_archiving_unlists_a_topic_warns_of_links_and_restoring_lists_it_again(repo, folder):
    outcome = folder.apply(STORE.archive(folder.files, folder.entries(STORE, UNITS)[0], ""))
    assert outcome.warnings == ["oven.md still links to [[units]]"]
    assert (repo / INDEX).read_text() == "- [Oven](oven.md) — how hot\n"
    [archived] = folder.entries(STORE, ".claude/memory/.archive/units.md")
    folder.apply(STORE.restore(folder.files, archived))
    assert (repo / INDEX).read_text() == LINES


def test_the_index_follows_a_new_topic_and_its_edits(repo, folder):
    folder.apply(STORE.add(folder.files, INDEX, Draft("memory", "Rest it")))
    path = ".claude/memory/rest-it.md"
    folder.apply(STORE.edit(folder.files, folder.entries(STORE, path)[0], "Rest it: an hour"))
    assert (repo / INDEX).read_text() == LINES + "- [Rest it](rest-it.md) — Rest it: an hour\n"
    assert folder.entries(STORE, path)[0].field("Description") == "Rest it: an hour"


def test_passing_the_load_limit_is_warned_of(repo, folder):
    draft = Draft("memory", "One more")
    for count, warnings in ((199, 0), (200, 1)):
        write(repo, {INDEX: "".join(f"- Note {number}\n" for number in range(count))})
        assert len(folder.apply(STORE.add(folder.files, INDEX, draft)).warnings) == warnings
    assert load_meter("缓" * 10_000).share == pytest.approx(1.2)


def test_audit_puts_the_index_back_in_step(repo, folder):
    write(repo, {INDEX: "- [Oven](oven.md) — how hot\n- [Gone](gone.md)\n"})
    findings = STORE.audit(folder.files, [INDEX, UNITS, OVEN])
    folder.apply(Outcome([edit for _, edits in findings for edit in edits]))
    assert (repo / INDEX).read_text() == (
        "- [Oven](oven.md) — how hot\n- [units](units.md) — Which units\n"
    )
    assert not STORE.audit(folder.files, [INDEX, UNITS, OVEN])


@pytest.mark.parametrize("note", ["`menu.md` is generated", "`menu.md` (90 lines): never edit it"])
def test_a_sentence_about_a_page_is_a_note(repo, folder, note):
    write(repo, {INDEX: f"{LINES}- `oven.md` (how hot)\n- {note}\n"})
    assert [entry.text for entry in folder.entries(STORE, INDEX)] == [note]
    assert not STORE.audit(folder.files, [INDEX, UNITS, OVEN])


@pytest.mark.parametrize(
    "lines",
    [
        "- `menu.md`: never edit it by hand\n",
        "- menu.md — never edit it by hand\n",
        "- [Menu](docs/menu.md) is made by the build, so that you must never edit it by hand\n",
        "\n| Page | Rule |\n|---|---|\n| `menu.md` | Never edit it by hand |\n",
    ],
)
def test_what_reads_as_an_index_line_and_has_no_topic_is_named_and_kept(repo, folder, lines):
    write(repo, {INDEX: LINES + lines})
    [(problem, repair)] = STORE.audit(folder.files, [INDEX, UNITS, OVEN])
    assert (problem.line, repair) == ((LINES + lines).count("\n"), [])
    assert problem.cause.startswith("In no entry")


def test_a_topic_is_dated_by_its_name(repo, folder):
    write(repo, {UNITS: "---\nname: Units (2026-04-04)\n---\nGrams.\n"})
    assert folder.entries(STORE, UNITS)[0].created.startswith("2026-04-04")


@pytest.mark.parametrize("below", ["\n  Never cups.\n", "```\nscale --grams\n```\n"])
def test_an_index_line_with_more_below_it_is_a_note(repo, folder, below):
    write(repo, {INDEX: LINES + below})
    [note] = folder.entries(STORE, INDEX)
    assert note.raw.endswith(below)
