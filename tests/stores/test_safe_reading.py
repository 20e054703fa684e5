"""Where a shape is unclear, nothing is turned round, cut or lost. The words are invented."""

import pytest

from tests.stores.bench import Folder
from tests.stores.test_field_shapes import PATHS
from tests.stores.test_meaning import read
from tests.support import write
from workbench.stores.base import Document
from workbench.stores.catalog import store_named
from workbench.stores.identity import with_gist

LESSONS, PATH = store_named("lessons"), PATHS["lessons"]
TOPIC = ".claude/memory/ovens.md"
ROW = "| 2026-03-01 | Rye | Cups | Weigh it |\n"
TABLE = (
    "# Lessons\n\n## What failed\n\n| Date | Loaf | Attempt | Fix |\n|-|-|-|-|\n"
    f"{ROW}| 2026-03-02 | Spelt | Guessing | Weigh it |\n"
)
STORY = "The night shift found the tins wet again and nobody knew who had stacked them. " * 5


def gist(text, name="claude_memory", path=TOPIC):
    [entry] = read(name, text, path)
    return with_gist(entry).gist


def test_a_row_carries_each_cell_with_its_column():
    entry, _ = read("lessons", TABLE)
    assert entry.title == "What failed: Rye — Fix: Weigh it"
    assert entry.text == "What failed: Loaf: Rye\nAttempt: Cups\nFix: Weigh it"
    assert with_gist(entry).gist == entry.text


def test_a_row_with_no_column_that_we_know_is_titled_from_the_left():
    [entry] = read("lessons", "| # | Annahme | Beleg |\n|-|-|-|\n| 1 | Rye sinks | Tray two |\n")
    assert entry.title == "Rye sinks — Tray two"


def test_the_ref_of_a_cell_finds_its_row():
    ref = LESSONS.ref(PATH, None, "Weigh it")
    assert [entry.earlier_refs for entry in read("lessons", TABLE)] == [(ref,), (f"{ref}~2",)]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("Loaf: Rye\nAttempt: Mugs\nFix: Weigh\nit twice", "Rye | Mugs | Weigh<br>it twice"),
        ("What failed: Loaf: Rye\nFix: Tare", "Rye |  | Tare"),
        ("Tare | wipe", "Rye | Cups | Tare \\| wipe"),
        ("Fix: a\nFix: b", "Rye | Cups | Fix: a<br>Fix: b"),
    ],
)
def test_an_edit_goes_back_to_the_columns(repo, text, cells):
    write(repo, {PATH: TABLE})
    folder = Folder(repo)
    outcome = folder.apply(LESSONS.edit(folder.files, folder.entries(LESSONS, PATH)[0], text))
    assert (repo / PATH).read_text() == TABLE.replace(ROW, f"| 2026-03-01 | {cells} |\n")
    assert folder.entries(LESSONS, PATH)[0].ref == outcome.ref


WHOLE = {
    "incident": "## 2026-03-01 wet tins stacked overnight\n"
    "- The night shift stacked the long tins while they were still wet.\n"
    "- Future shifts should leave them in the cooling oven until the morning.\n",
    "parts as headings": "## Wet tins\n### Trigger\n- Rust\n- Spots\n### Rule\n- Dry them\n",
    "before and after": "## Signs\n### Door\n#### Before:\nPush\n#### After:\nPull\n",
    "one subject": "## Till\n### Day Close\n- `zread` prints totals\n- Without paper zread hangs\n",
    "leaning": "## Hatch\n- The latch is bent\n- This keeps the porter waiting\n",
    "event": "## Town\n### Inspection (March 3, 2026)\n- Letter came.\n- Reply drafted.\n",
    "order": "## Loading order\n1. Rye first\n2. Buns last\n",
    "table": "## Ovens\n\nAs of spring.\n\n| Oven | Heat |\n|-|-|\n| Left | Fierce |\n",
    "titles": "# 2026-03-01 Wet tins on the top rack\n\n"
    "Trigger:\n- Rust\n\nRule:\n- Dry them\n- Oil them\n",
}


@pytest.mark.parametrize("text", WHOLE.values(), ids=WHOLE)
def test_one_lesson_is_one_entry_that_can_be_archived_restored_and_edited(repo, text):
    content = f"# Lessons\n\n{text}"
    write(repo, {PATH: content})
    folder = Folder(repo)
    [entry] = folder.entries(LESSONS, PATH)
    folder.apply(LESSONS.archive(folder.files, entry, "old"))
    assert not folder.entries(LESSONS, PATH)
    [archived] = folder.entries(LESSONS, LESSONS.archive_of(PATH))
    folder.apply(LESSONS.restore(folder.files, archived))
    assert (repo / PATH).read_text() == content
    outcome = folder.apply(LESSONS.edit(folder.files, entry, f"{entry.text} today"))
    [edited] = folder.entries(LESSONS, PATH)
    assert (edited.text, edited.ref) == (f"{entry.text} today", outcome.ref)


@pytest.mark.parametrize(
    ("shape", "released"),
    [("titles", "Oil them"), ("table", "Fierce"), ("before and after", "Before:\nPush")],
)
def test_the_ref_of_a_part_finds_the_whole(shape, released):
    [entry] = read("lessons", WHOLE[shape])
    assert LESSONS.ref(PATH, None, released) in entry.earlier_refs


def test_a_repeated_line_of_a_profile_keeps_its_numbered_ref():
    text = "- Date: 2026-03-01\n- Rule: Dry\n\nLater\n- Date: 2026-03-01\n- Rule: Oil\n"
    ref = store_named("profile").ref("USER.md", None, "Date: 2026-03-01")
    assert f"{ref}~2" in read("profile", text, "USER.md")[1].earlier_refs


def test_an_id_of_several_words_is_whole_and_its_cut_ref_finds_it():
    text = "## [ERR-20260301-wet-tins] Rust came\nDry.\n\n## [ERR-20260301-wet-peel]\nWipe.\n"
    cut = store_named("improvement").ref(PATHS["improvement"], "ERR-20260301-wet", "")
    assert [(e.id, e.title, e.earlier_refs) for e in read("improvement", text)] == [
        ("ERR-20260301-wet-tins", "Rust came", (cut,)),
        ("ERR-20260301-wet-peel", "Wipe.", (f"{cut}~2",)),
    ]


@pytest.mark.parametrize(
    ("name", "text", "path"),
    [
        ("lessons", "## Flood (March 1, 2026 - again)\nLift the sacks.\n", None),
        ("claude_memory", "# Ovens (2026-03-01)\nRelined.\n", TOPIC),
        ("claude_memory", "**Fertig:** 2026-03-01\n\nRelined.\n", TOPIC),
    ],
)
def test_a_date_is_taken_from_where_it_was_put(name, text, path):
    assert read(name, text, path)[0].created[:10] == "2026-03-01"


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("# Notes\n\n### Example Entry\n**Rule**: Wash up\n", None),
        ("# Notes\n\n## Examples\n- Loaves you like\n", None),
        ("# Notes\n\n- Example: Wash up first\n- (example) Sweep last\n", None),
        ("# Notes\n\nFor example:\n- Wash up first\n", None),
        ("# Notes\n\n## Status Definitions\n- Open is not done\n", None),
        ("## Tins\n- See [tins](tins.md) for the sizes.\n", None),
        ("## Tins\n- None yet\n\nKept by {{BAKER_NAME}} alone.\n", None),
        ("## Tins\n\n---\n\n*Gathered by Kim*\n*Agreed 2026-03-01*\n", None),
        ("# Notes\n\nOne file to a topic.\n", ".claude/memory/README.md"),
        ("# Shift 2026-03-01 04:00\n\n- Trays: 7\n- Burnt: 0\n", TOPIC),
        ("# Ovens\n\n## Left\n_Fill in as you bake_\n\n## Right\n*(none yet)*\n", TOPIC),
    ],
)
def test_what_teaches_nothing_is_no_entry(text, path):
    assert not read("claude_memory", text, path)


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("## Tins\n- Oil them\n\n## Examples\n- None yet\n\nLabels need `{{DATE}}`.\n", None),
        ("## Tins\n\n---\n\n*Never stack them, as of 2026-03-01*\n", None),
        ("---\nname: Readme\n---\nKeep it short.\n", ".claude/memory/README.md"),
        ("# Notes\n\n- Name trays by oven\n- Example: left-2\n", None),
        ("# Oven\n\n- Heat: 240\n- Steam: 20 s\n- Trays: 7\n", TOPIC),
        ("# Ovens\n\n## Left\nHot.\n\n## Right\n(none yet)\n\n## Top\n(none yet)\n", TOPIC),
    ],
)
def test_what_only_looks_like_it_is_kept(text, path):
    assert text.splitlines()[-1] in read("claude_memory", text, path)[-1].raw


def test_doctor_names_an_order_in_a_form_that_is_otherwise_blank():
    text = "# Ovens\n\n> Never leave one lit.\n\n## Left\n(none yet)\n\n## Right\n(none yet)\n"
    assert list(store_named("claude_memory").unread(Document(TOPIC, text))) == [range(2, 3)]


def test_a_fix_under_a_heading_keeps_its_name():
    text = "# Notes\n\n## Anti-patterns\n### Stacking wet tins\n**Why**: Rust\n**Fix**: Dry them\n"
    assert gist(text, "lessons", PATH) == "Anti-patterns: Fix: Dry them"


@pytest.mark.parametrize(
    "lesson",
    [
        "Tin {0} rusts.\n**Why:** {1}\n**How to apply:** Dry {0}.\n\n",
        "- **Rule:** Tin {0} rusts.\n  **Why:** {1}\n  **How to apply:** Dry {0}.\n\n",
        "### Tin {0} rusts\n- {1}\n- **Fix:** Dry {0}.\n\n",
    ],
)
@pytest.mark.parametrize("above", ["# Tins\n\n", "# Tins\n\n## Guidance\n\n"])
def test_each_lesson_of_a_note_is_in_its_gist_with_its_own_remedy(lesson, above):
    found = gist(above + "".join(lesson.format(n, STORY) for n in range(4)))
    places = [found.index(said) for n in range(4) for said in (f"Tin {n} rusts", f"Dry {n}.")]
    assert places == sorted(places)
    assert "night shift" not in found


@pytest.mark.parametrize(
    "text",
    [
        f"| Item | Text |\n|-|-|\n| **Seen** | {STORY} |\n| **Fix** | Dry them. |\n",
        f"{STORY}\n\n**Fix Required**: Dry them.\n",
        f"{STORY}\n\n### 可复用教训\nDry them.\n",
        f"# Solution: tins\n\n## Problem\n{STORY * 2}\n\n## Way out\nDry them.\n",
        f"## Fix\n**Symptom:** {STORY * 2}\n\n**Solution:** Dry them.\n",
    ],
)
def test_the_remedy_is_the_gist(text):
    assert gist(text).endswith("Dry them.")
    assert "night shift" not in gist(text)


def test_the_last_of_several_parts_with_unknown_names_is_not_cut_off():
    text = f"**Mitä:** {STORY}\n\n**Miksi:** {STORY}\n\n**Ohje:** Dry them.\n"
    assert gist(text).endswith("\nOhje: Dry them.")


def test_a_line_of_particulars_is_not_the_title():
    [entry] = read("lessons", "- 2026-03-01 · left oven · 2/5\n  LESSON: Dry them\n")
    assert entry.title == "Dry them"


def test_lessons_that_are_each_stated_in_bold_stay_apart_under_a_long_dated_title(repo):
    lessons = [f"- **Never stack the {name}.** They rust.\n" for name in ("tins", "peels", "trays")]
    write(repo, {PATH: "## 2026-03-01: Notes from the long night shift\n\n" + "".join(lessons)})
    folder = Folder(repo)
    for gone in range(3):
        entries = folder.entries(LESSONS, PATH)
        assert [entry.raw for entry in entries] == lessons[gone:]
        folder.apply(LESSONS.archive(folder.files, entries[0], "old"))


@pytest.mark.parametrize("name", ["Exceptions", "Still not allowed"])
def test_a_gist_that_is_only_an_opening_keeps_the_exceptions(name):
    found = gist(f"Order freely. {STORY * 2}\n\n**{name}:**\n- Saffron\n- Gold leaf\n")
    assert found.endswith(f"{name}:\n- Saffron\n- Gold leaf")


def test_a_gist_shows_that_more_remedies_follow():
    assert gist("".join(f"### Tin {n}\n**Fix:** Dry {n}.\n" for n in range(9))).endswith("7.\n…")


def test_a_link_with_many_long_words_is_read_without_trying_each_way_to_split_them():
    [entry] = read("lessons", f"- [Tins](tins.md): {' '.join(['tin' * 40] * 9)}\n")
    assert entry.text.startswith("[Tins]")


def test_learnings_in_subfolders_are_read_but_not_templates_or_an_archive(cli, repo):
    story = "# Wet tins rust the racks\n\n## Seen\n\nOn Monday.\n\n## Done\n\nWe dried them.\n"
    places = ("failures/tins", "failures/TEMPLATE", "SKILL-TEMPLATE", "archive/tins")
    write(repo, {f".learnings/{place}.md": story for place in places})
    [entry] = cli.json("list")
    assert entry["path"] == ".learnings/failures/tins.md"
    assert entry["title"] == "Wet tins rust the racks"
    assert cli.json("doctor") == []
    [archived] = cli.json("archive", entry["ref"])["entries"]
    assert cli.json("list") == []
    cli.json("restore", archived["ref"])
    assert [each["title"] for each in cli.json("list")] == [entry["title"]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("improvement", "## [LRN-20260301-001] insight\n\n**Context**: {}\n**Fix**: {}\n"),
        ("lessons", "- Date: 2026-03-01\n- Triggered by correction: {}\n- Prevention rule: {}\n"),
    ],
)
def test_a_lesson_with_no_title_is_named_by_its_remedy_and_not_its_occasion(name, text):
    [entry] = read(name, text.format("The night shift found rust.", "Dry the tins first."))
    assert entry.title.rstrip(".") == "Dry the tins first"
