"""An entry keeps what governs it, and no text of a store is silently in no entry."""

import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stores.bench import Folder
from tests.stores.test_field_shapes import PATHS
from tests.support import write
from workbench.model.entry import Draft
from workbench.stores.base import Document
from workbench.stores.catalog import store_named

NEVER = (
    "# Notes\n\n## Tins\n\n**Never:**\n- Soak them\n- Stack them wet\n\n**Always:**\n- Oil them\n"
)
every_store = pytest.mark.parametrize("name", PATHS)


def read(name, text, path=None):
    return store_named(name).parse(Document(path or PATHS[name], text)).entries


def texts(cli, *flags):
    return sorted(entry["text"] for entry in cli.json("list", "--kind", "all", *flags))


@every_store
@pytest.mark.parametrize(
    ("above", "label"),
    [
        ("## 🚫 Forbidden", "🚫 Forbidden"),
        ("## ❌", "❌"),
        ("## 禁止事项", "禁止事项"),
        ("## Only in production\n\n### Tins", "Only in production › Tins"),
        ("## Lessons\n\nNot before 2026-03-01:", "Not before 2026-03-01"),
        ("## Lessons\n\nYou must not:", "You must not"),
        ("## Lessons\n\n**Verboten**", "Verboten"),
        ("## Lessons\n\n**At night**\n\nYou must not:", "At night › You must not"),
        ("## Lessons\n\nDo none of the following.", "Do none of the following"),
        ("## Lessons\n\n- **Never:**", "Never"),
        ("# Off limits", "Off limits"),
        ("## Lessons learned", ""),
        ("## Session 4", ""),
        ("## March 2026", ""),
    ],
)
def test_what_stands_above_a_list_opens_each_entry(name, above, label):
    entries = read(name, f"# Notes\n\n{above}\n- Soak them\n- Stack them wet\n")
    opening = label and f"{label}: "
    assert [(e.title, e.text) for e in entries] == [
        (opening + own, opening + own) for own in ("Soak them", "Stack them wet")
    ]
    assert [e.own_text for e in entries] == ["Soak them", "Stack them wet"]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Never do", "Never do: Soak"),
        ("Acme memory", "Soak"),
        ("Robin", "Soak"),
        ("禁止", "禁止: Soak"),
    ],
)
def test_a_title_is_carried_unless_it_names_the_file(title, text):
    assert [entry.text for entry in read("lessons", f"# {title}\n\n- Soak\n")] == [text]


def test_a_label_is_not_said_twice_and_a_table_of_opposites_stays_whole():
    text = "## Never\n- Never soak them\n\n## Tins\n| Do | Don't |\n|-|-|\n| Wipe | Soak |\n"
    assert [e.text for e in read("lessons", text)] == [
        "Never soak them",
        "Tins\n" + text.partition("Tins\n")[2].strip(),
    ]


@every_store
def test_the_label_is_kept_through_every_verb_and_never_written(cli, repo, name):
    write(repo, {PATHS[name]: NEVER})
    before, file = texts(cli), repo / PATHS[name]
    [entry] = cli.json("search", "soak")
    assert (entry["text"], entry["section"]) == ("Tins › Never: Soak them", ["Notes", "Tins"])

    [edited] = cli.json("edit", entry["ref"], "--text", entry["text"] + " long")["entries"]
    assert file.read_text() == NEVER.replace("Soak them", "Soak them long")
    cli.json("edit", edited["ref"], "--text", "Soak them")

    for words in ("soak", "stack", "oil"):
        cli.json("archive", cli.json("search", words)[0]["ref"])
    assert (texts(cli), texts(cli, "--archived")) == ([], before)
    for archived in cli.json("list", "--kind", "all", "--archived"):
        cli.json("restore", archived["ref"])
    assert (texts(cli), sorted(file.read_text().split("\n"))) == (before, sorted(NEVER.split("\n")))


@every_store
def test_a_new_entry_is_not_put_under_a_label(repo, name):
    write(repo, {PATHS[name]: NEVER})
    folder, store = Folder(repo), store_named(name)
    before = folder.entries(store, PATHS[name])
    folder.apply(store.add(folder.files, PATHS[name], Draft(before[0].kind, "Dry them")))
    after = {entry.text for entry in folder.entries(store, PATHS[name])}
    assert after == {"Dry them", *(entry.text for entry in before)}


def test_an_entry_returns_under_its_label_though_its_section_has_gone(cli, repo):
    write(repo, {"tasks/lessons.md": NEVER})
    cli.json("archive", cli.json("search", "soak")[0]["ref"])
    write(repo, {"tasks/lessons.md": "# Notes\n\n## Tins\n\n**Always:**\n- Oil them\n"})
    cli.json("restore", cli.json("list", "--archived")[0]["ref"])
    assert texts(cli) == ["Tins › Always: Oil them", "Tins › Never: Soak them"]


def test_a_move_a_promotion_and_an_export_say_the_label_once(cli, repo):
    write(repo, {"tasks/lessons.md": NEVER, "AGENTS.md": "## Never\n\n- Push to main\n"})
    said = "Tins › Never: Soak them"
    for _ in range(2):
        [moved] = cli.json("move", cli.json("search", "soak")[0]["ref"])["entries"]
        assert moved["text"] == said
    cli.json("promote", cli.json("search", "oil")[0]["ref"], "--to", "AGENTS.md")
    assert "main\n\n## Lessons\n\n- Tins › Always: Oil them" in (repo / "AGENTS.md").read_text()
    cli.json("promote", cli.json("search", "stack")[0]["ref"], "--to", "rule", "--force")
    cli.json("export", "--format", "agents", "--output", "out.md")
    assert "\n- Tins › Never: Stack them wet" in (repo / "out.md").read_text()


@every_store
def test_a_lesson_with_labelled_parts_is_one_entry_in_every_store(name):
    lesson = (
        "### Probe the oven\n\n**Vorfall:** Burnt rye.\n\n- The dial lied\n\n**Regel:** Probe.\n"
    )
    [entry] = read(name, f"# Notes\n\n## 2026-02-02\n\n{lesson}")
    assert (entry.title, entry.raw) == ("Probe the oven", lesson)


@every_store
@pytest.mark.parametrize(
    ("heading", "count"), [("Rye needs a cold night", 1), ("Things that we must never do", 2)]
)
def test_bullets_that_bear_out_a_heading_are_one_entry_with_it(name, heading, count):
    entries = read(name, f"# Notes\n\n## {heading}\n\n- It sank in July\n- It rose in May\n")
    assert [entry.title.partition(":")[0] for entry in entries] == [heading] * count


@every_store
@pytest.mark.parametrize(
    "text",
    [
        "## Quick look\n\n| Topic | Note |\n|---|---|\n| | |\n",
        "## Tins\n\n(To be written as we go.)\n",
        "- [Guides](docs/) — for the staff\n- [Start](../README.md)\n",
        "## Tins\n\n- Owner: <your name>\n- Likes:\n  - <e.g. short answers>\n",
        "## Tins\n\n---\n\n*Last updated: 2026-03-01*\n",
    ],
)
def test_what_only_holds_a_file_together_is_no_entry_and_no_problem(name, text):
    document = Document(PATHS[name], f"# Notes\n\n{text}")
    store = store_named(name)
    assert (store.parse(document).entries, list(store.unread(document))) == ([], [])


@every_store
@pytest.mark.parametrize(
    "order",
    [
        "- [Menu](docs/menu.md) — never edit it by hand",
        "- [title]: must be short",
        "(Never open the oven door)",
        "Always dry the tins first:",
    ],
)
def test_an_order_that_looks_like_scaffolding_is_named(name, order):
    document = Document(PATHS[name], f"# Notes\n\n## Rye\n\n- Rest it\n\n## Tins\n\n{order}\n")
    assert list(store_named(name).unread(document)) == [range(8, 9)]


@every_store
def test_a_bullet_keeps_the_code_block_that_it_opens(name):
    [entry] = read(name, "- Markers must go:\n\n```\nabc\n```\n")
    assert entry.text == "Markers must go:\n\n```\nabc\n```"


def test_a_repeat_of_an_entry_is_seen_though_it_lacks_the_label(cli, repo):
    write(repo, {"tasks/lessons.md": "## Care of the big copper tins\n\n- Oil them weekly\n"})
    assert "near-duplicate" in cli("add", "Oil them weekly").err


def test_doctor_names_lines_that_are_in_no_entry(cli, repo):
    write(repo, {"tasks/lessons.md": "# Lessons\n\nKept by Robin\nsince spring.\n\n- Oil them\n"})
    [problem] = json.loads(cli("doctor", "--json").out)
    assert (problem["line"], problem["cause"]) == (3, "Lines 3 to 4 are in no entry")


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("2026-03-01-rye.md", "# Rye sank\n\n## Oven\n\n- Cold\n- Wet\n", ["Rye sank"]),
        ("2026-03-01.md", "# 2026-03-01\n\n- Weigh it\n- Seal it\n", ["Weigh it", "Seal it"]),
        ("run-20260301.md", "# Run\n\n## Summary\n\n- Seen: 7\n- Gaps: 0\n- Rye: PASSED\n", []),
    ],
)
def test_a_dated_file_among_the_learnings(name, text, found):
    entries = read("improvement", text, f".learnings/{name}")
    assert [(e.title, e.created) for e in entries] == [(title, "2026-03-01") for title in found]


def test_a_file_that_is_one_lesson_is_edited_and_archived_in_place(cli, repo):
    text = "# Rye sank\n\n## Problem\n\nCold.\n\n## Fix\n\nPreheat.\n"
    write(repo, {".learnings/rye.md": text})
    [entry] = cli.json("list")
    cli.json("edit", entry["ref"], "--text", entry["text"].replace("Cold", "Wet"))
    cli.json("archive", entry["ref"])
    assert cli.json("list") == []
    cli.json("restore", cli.json("list", "--archived")[0]["ref"])
    assert (repo / ".learnings/rye.md").read_text() == text.replace("Cold", "Wet")


def test_lists_and_prose_under_metadata_are_fields():
    text = (
        "## [LRN-20260301-001] x\n### Summary\nLate.\n### Metadata\n- Files:\n  - a.md\n  - b.md\n"
    )
    [entry] = read("improvement", text + "### Resolution\nMoved up.\n- By: Kim\n")
    assert dict(entry.fields) == {"Files": "a.md, b.md", "Resolution": "Moved up.", "By": "Kim"}


def test_a_topic_in_a_subfolder_is_listed_in_the_index_above(cli, repo):
    index = "- [Deck](ovens/deck.md) — the big one\n"
    write(
        repo, {".claude/memory/MEMORY.md": index, ".claude/memory/ovens/deck.md": "It runs hot.\n"}
    )
    [entry] = cli.json("list", "--kind", "all")
    assert (entry["text"], cli.json("doctor")) == ("It runs hot.", [])
    cli.json("archive", entry["ref"])
    assert (repo / ".claude/memory/MEMORY.md").read_text() == ""
    cli.json("restore", cli.json("list", "--kind", "all", "--archived")[0]["ref"])
    assert (repo / ".claude/memory/MEMORY.md").read_text().endswith(index)


# Each @ becomes a word that is nowhere else in the file.
SHAPES = [
    *("## @\n", "### @\n", "## 2026-03-01: @\n", "## @ is not @ when @ is cold\n", "---\n"),
    *("- @ it\n", "- @:\n  - @\n", "1. @\n   @\n", "- **Fix:** @\n", "> @ it\n", "@\n"),
    *("@ goes first.\n", "Mind @:\n", "**@**\n", "**@:** @.\n", "**Mind the @ too.** @\n"),
    *("2026-03-02: @\n", "```\n@\n```\n", "| Tin | Use |\n|---|---|\n| @ | @ |\n", "\n", "\n"),
]


# These have the words by which a preface, a template or a placeholder is known.
LIKE_SCAFFOLDING = [
    *("## Purpose\n", "## Template\n", "## Usage\n", "## Format\n", "## Date format slips\n"),
    *("Each entry in this file must name @ first.\n", "> This file never holds a word of @.\n"),
    *("(Never add @ to the lessons in here.)\n", "- Lessons on @ must stay as they are\n"),
    *("- No rules yet. Never bake @ without asking.\n", "- YYYY-MM-DD must open each @ of ours\n"),
    "These notes tell of @, " + "and of how the ovens and the tins are kept, " * 4 + "in brief.\n",
]


def made_of(shapes):
    numbers = iter(range(1000))
    return re.sub("@", lambda _: f"W{next(numbers)}q", "# Notes\n\n" + "".join(shapes))


@pytest.mark.parametrize("name", [*PATHS, "solutions"])
@given(
    st.lists(st.sampled_from(SHAPES), max_size=10)
    | st.lists(st.sampled_from([*LIKE_SCAFFOLDING, "\n", "\n", "---\n", "- @ must\n"]), max_size=6)
)
def test_each_word_is_in_an_entry_or_on_a_line_that_doctor_names(name, shapes):
    path = PATHS.get(name, "docs/solutions/patterns/critical-patterns.md")
    document, store = Document(path, made_of(shapes)), store_named(name)
    entries, problems = store.parse(document)
    said = repr([(e.title, e.text, e.section, e.fields, e.evidence) for e in entries]).casefold()
    named = {index for lines in store.unread(document) for index in lines}
    for index, line in enumerate(document.text.split("\n")):
        # A heading or a label that has nothing under it is waiting for entries.
        if not (
            problems or index in named or re.fullmatch(r"#+ \w+|(- |Mind )\w+:|\*\*\w+\*\*", line)
        ):
            assert [
                word for word in re.findall(r"w\d+q", line.casefold()) if word not in said
            ] == []


@pytest.mark.parametrize("name", ["lessons", "profile", "domain"])
@given(st.lists(st.sampled_from(SHAPES), max_size=7), st.integers(0, 6))
def test_taking_an_entry_out_changes_what_governs_no_other(name, shapes, pick):
    with tempfile.TemporaryDirectory() as root:
        text = made_of(f"{shape}\n" for shape in shapes)
        write(Path(root), {".git/HEAD": "ref: refs/heads/main\n", PATHS[name]: text})
        folder, store = Folder(Path(root)), store_named(name)
        if entries := folder.entries(store, PATHS[name]):
            gone = entries.pop(pick % len(entries))
            folder.apply(store.take_out(folder.files, gone))
            assert [e.text for e in folder.entries(store, PATHS[name])] == [e.text for e in entries]


@pytest.mark.parametrize(
    ("fault", "count", "words"),
    [
        ("code-block-dropped", 2, "autolyse"),
        ("domain-id-not-recognised", 1, "H-RYE-IF-01"),
        ("index-links-as-memories", 1, "starter"),
        ("memories-markdown-one-blob", 3, "dawn"),
        ("memory-lesson-shredded", 1, "proofer"),
        ("memory-subfolder-unread", 1, "degrees"),
        ("nested-metadata-dropped", 1, "weekend"),
        ("never-label-lost", 6, "radiator"),
        ("prose-above-subheading-dropped", 3, "descaler"),
        ("prose-beside-bullets-dropped", 3, "sundays"),
        ("report-files-as-learnings", 0, "gaps"),
        ("template-leftovers", 0, "fill"),
    ],
)
def test_workspaces_that_the_first_release_misread(cli, repo, sample, fault, count, words):
    top = sample(f"faults/{fault}")
    write(repo, {str(f.relative_to(top)): f.read_text() for f in top.rglob("*.md")})
    assert (len(texts(cli)), len(cli.json("search", words))) == (count, min(count, 1))


TAGGED = (
    '<spec-entry category="learning" date="2026-03-01">\n\n### Flour\n\nSift it.\n\n</spec-entry>\n'
)
AROUND_A_TAG = (
    f"# Learnings\n\n## Tins\n\n### Never\n\n- Soak them\n\n{TAGGED}\n- Stack them wet\n\n"
    "### Always\n\n- Oil them\n\n## Racks\n\n- Brush them\n"
)


def test_a_heading_still_governs_below_a_tagged_entry():
    entries = read("maestro", AROUND_A_TAG)
    assert [entry.text for entry in entries if "them" in entry.text] == [
        "Tins › Never: Soak them",
        "Tins › Never: Stack them wet",
        "Tins › Always: Oil them",
        "Racks: Brush them",
    ]
    assert entries[2].section == ("Learnings", "Tins", "Never")


def test_what_stood_below_a_tagged_entry_is_restored_under_its_heading(cli, repo):
    write(repo, {PATHS["maestro"]: AROUND_A_TAG})
    before = texts(cli)
    ref = next(entry["ref"] for entry in cli.json("list") if "Stack" in entry["text"])
    cli.json("archive", ref)
    assert texts(cli, "--archived") == ["Tins › Never: Stack them wet"]
    cli.json("restore", cli.json("list", "--archived")[0]["ref"])
    assert texts(cli) == before


@every_store
def test_a_date_in_a_heading_dates_the_entry(name):
    own = "# Notes\n\n## A cracked stone warps the peel (2026-03-04)\n\nReplace it.\n"
    above = "# Notes\n\n## 2026-03-05\n\n- Oil the tins\n"
    days = [entry.created[:10] for text in (own, above) for entry in read(name, text)]
    assert days == ["2026-03-04", "2026-03-05"]


def test_prune_offers_the_same_words_under_two_topics_but_not_their_opposite(cli, repo):
    topics = "".join(f"## {name}\n\n- Oil them\n\n" for name in ("Tins", "Racks", "Never"))
    write(repo, {PATHS["lessons"]: f"# Lessons\n\n{topics}"})
    offered = [c for c in cli.json("prune") if c["reason"].startswith("same words")]
    assert [c["ticked"] for c in offered] == [False]
    assert "Never" not in offered[0]["text"]
