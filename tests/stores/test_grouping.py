"""Where one lesson ends and the next begins, when no label says so. The words are invented."""

import json

import pytest

from tests.stores.bench import Folder
from tests.stores.test_field_shapes import PATHS
from tests.stores.test_meaning import read
from tests.support import write
from workbench.actions.wording import default_wording
from workbench.stores.base import Document
from workbench.stores.catalog import store_named
from workbench.stores.identity import with_gist
from workbench.text.gist import gist_of

DIGEST = "docs/solutions/patterns/critical-patterns.md"
RYE = "- Rye sinks when the starter has stood in the warm room overnight.\n"
TINS = "- Tins rust when they are stacked before they have dried in the oven.\n"
SPRINT = f"## 2026-03-01 Day two\n\n{RYE}{TINS}"
APPENDED = "## 2026-03-01: Rye sank\n\nIt was too warm.\n\n7. **Oil the tins.** They rust.\n"
COLD = "**Cold starts**\n- The oven needs an hour\n- Longer in winter\n- Source: Monday's shift\n"
STEAM = "**Steam (2026-03-02)**\n- Left: rye\n- Right: wheat\n- Source: the fitter\n"
KEYED = "**Steam**\n- Status: two valves\n- Why: rye needs more\n- Source: the fitter\n"
LATE = "### Vans\n\n**Issue**: One left late\n\n**From now on**:\n- Load at five\n- Ring ahead\n"
FREE_FORM = ["lessons", "improvement", "claude_memory", "profile"]
# A shape, and the number of lines in each of its entries.
SHAPES = [
    (f"## Ovens\n\n{KEYED}\n{KEYED.replace('Steam', 'Vents')}", [4, 4]),
    (f"## Ovens\n\n{COLD}\n{STEAM}", [4, 4]),
    ("## Ovens\n\n**Cold starts**\n- Allow an hour\n- Shut the hatch\n", [1, 1]),
    ("## Ovens\n\n**Reading**\n- Source: the fitter\n- Source: the manual\n", [1, 1]),
    ("## Ovens\n### Programs that this one knows\n- `P1` for rye\n- **Gone:** `P2`, `P3`\n", [3]),
    ("## Ovens\n### Programs\n- `P1` is slow\n- `P2` needs steam\n", [1, 1]),
    (SPRINT, [1, 1]),
    (SPRINT.replace("- ", "- **Mind the night**: "), [1, 1]),
    (SPRINT.replace("- Rye", "- **Hata**: Rye").replace("- Tins", "- **Çözüm**: Tins"), [4]),
    ("## 2026-03-01 Rye sank\n- Too warm\n- Too wet\n", [3]),
    ("## Scales\n- The big one drifts\n- So does the small one\n- **Lesson**: Tare twice\n", [4]),
    ("## Scales\n- **Rule**: Tare twice\n- **Rule**: Wipe them\n", [1, 1]),
    ("## Ovens\n### Two steam valves\n- Left for rye\n- Right for wheat\n", [3]),
    ("## Ovens\n### Steam Valves Today\n- Left for rye\n- Right for wheat\n", [1, 1]),
    ("## Ovens\n### Steam valve habits\n- Always drain it\n- Use the left one\n", [1, 1]),
    ("## Hatch\nFlour comes by it.\n- Rye at six\n- Wheat at nine\n\nThis spares the door.\n", [6]),
    (
        "## Tins\n\na. **Round:**\n   - For rye\n   - Oil it\n\nb. **Long:**\n   - For toast\n",
        [3, 2],
    ),
    ("## Ovens\n\nTo light one:\n1. Open the valve\n2. Press the button\n", [3]),
    ("## Ovens\n\nHouse rules:\n1. Never leave it lit\n2. Sweep it out\n", [1, 1]),
    ("## Hatch\n- Open it from outside\n- Or ring for the porter\n", [3]),
    ("## Orders\nWhat was promised to whom.\n\n*(None yet.)*\n", []),
    ("## Tins\n- Oil them\n\n_Last updated: 2026-03-01_\n_Read on Mondays._\n", [1]),
    ("## Closing workflow\n1. Shut the valve\n2. Lock the hatch\n", [3]),
    ("## Lessons\n- Mistake: cups\n- Cost: a tray\n- Rule: weigh\n- Owner: Kim\n", [3, 1]),
    ("## Lessons\n- Date: 2026-03-01\n- Oven: left\n- Steps:\n  - Drain it\n", [4]),
]
NOTES_ONLY = [
    (LATE, [7]),
    ("## 2026-03-01: Montag\n### Roggen\n**Regel:** kühlen\n### Formen\n**Regel:** ölen\n", [2, 2]),
    (APPENDED, [3, 1]),
    (
        "## 2026-03-01: Monday\n### Problem: rye\nChill it.\n### Problem: tin\nOil it.\n",
        [2, 2],
    ),
]
CASES = [(name, *shape) for name in FREE_FORM for shape in SHAPES]
CASES += [("lessons", *shape) for shape in NOTES_ONLY]


@pytest.mark.parametrize(("name", "text", "lengths"), CASES)
def test_the_entries_of_a_shape_and_that_each_can_leave_alone(repo, name, text, lengths):
    store, folder = store_named(name), Folder(repo)
    entries = read(name, f"# Notes\n\n{text}")
    assert [entry.raw.count("\n") for entry in entries] == lengths
    for gone in entries:
        write(repo, {PATHS[name]: f"# Notes\n\n{text}"})
        folder.apply(store.take_out(folder.files, gone))
        left = [entry.own_text for entry in folder.entries(store, PATHS[name])]
        assert left == [entry.own_text for entry in entries if entry is not gone]


@pytest.mark.parametrize(
    ("name", "text", "released"),
    [
        ("lessons", SPRINT, f"2026-03-01 Day two\n\n{RYE}{TINS}"),
        ("improvement", SPRINT, RYE + TINS),
        ("lessons", f"## Ovens\n\n{COLD}", "Longer in winter"),
        ("profile", f"## Ovens\n\n{COLD}", "Longer in winter"),
        ("lessons", LATE, "Ring ahead"),
        ("lessons", APPENDED, "Rye sank\n\nIt was too warm.\n\n7. **Oil the tins.** They rust."),
        ("lessons", "- Mistake: cups\n- Cost: a tray\n- Rule: weigh\n", "Cost: a tray"),
    ],
)
def test_a_ref_of_the_first_release_finds_each_entry_that_has_its_lines(name, text, released):
    ref = store_named(name).ref(PATHS[name], None, released.strip())
    assert {ref in entry.earlier_refs for entry in read(name, text)} == {True}


@pytest.mark.parametrize("name", FREE_FORM)
def test_a_note_is_titled_and_dated_by_its_name_in_bold(name):
    cold, steam = read(name, f"# Notes\n\n## Ovens\n\n{COLD}\n{STEAM}")
    assert (cold.title, cold.created) == ("Ovens: Cold starts", None)
    assert steam.created[:10] == "2026-03-02"


@pytest.mark.parametrize("name", ["lessons", "profile"])
def test_a_titled_note_is_edited_archived_and_restored_whole(cli, repo, name):
    text = f"# Notes\n\n## Ovens\n\n{COLD}\n{STEAM}"
    write(repo, {PATHS[name]: text})

    def cold(*flags):
        return next(e for e in cli.json("list", "--kind", "all", *flags) if "Cold" in e["title"])

    def texts():
        return sorted(e["text"] for e in cli.json("list", "--kind", "all"))

    cli.json("edit", cold()["ref"], "--text", cold()["text"].replace("winter", "frost"))
    before = texts()
    assert len(before) == 2
    assert (repo / PATHS[name]).read_text() == text.replace("winter", "frost")
    cli.json("archive", cold()["ref"])
    assert texts() == before[1:]
    cli.json("restore", cold("--archived")["ref"])
    assert texts() == before
    assert COLD.replace("winter", "frost") in (repo / PATHS[name]).read_text()
    cli.json("edit", cold()["ref"], "--text", "**Cold starts**\n- Allow an hour\n- Or two")
    assert texts()[1:] == before[1:]
    assert "Or two" in texts()[0]


def test_lessons_under_a_dated_name_keep_its_date_and_its_name():
    first, _ = read("improvement", SPRINT)
    assert (first.created[:10], first.text) == ("2026-03-01", f"Day two: {RYE[2:-1]}")


def test_a_date_that_opens_a_bullet_dates_it_whatever_follows():
    [entry] = read("lessons", "- 2026-03-01 · left oven · Rye sank\n")
    assert entry.created[:10] == "2026-03-01"


def test_a_dated_file_is_one_lesson_though_its_points_have_remedies():
    points = "".join(f"### {name}\n- It broke\n- **Fix:** mend it\n" for name in ("Tin", "Peel"))
    [entry] = read(
        "improvement", f"# Tools\n\n## Found\n{points}", ".learnings/2026-03-01-tools.md"
    )
    assert entry.title == "Tools"


def test_a_topic_with_a_word_of_the_logs_key_is_read():
    text = "# Learnings\n\n## Gas usage\n- Light one oven\n\n## Usage\n- Add at the end\n"
    assert [entry.text for entry in read("improvement", text)] == ["Gas usage: Light one oven"]


def test_comments_below_the_title_govern_nothing_and_doctor_names_them():
    text = "# Memory\n# The old recipes have moved to another file\n\n## Tins\n- Oil them\n"
    assert [entry.text for entry in read("profile", text)] == ["Tins: Oil them"]
    assert list(store_named("profile").unread(Document("USER.md", text))) == [range(1, 2)]


@pytest.mark.parametrize(
    ("line", "is_entry"),
    [
        ("- **Name:** [在此写下名字]", False),
        ("- Shift: [morning or night]", False),
        ("- Oven: {{OVEN}}", False),
        ("- Flour: (ask the baker)", False),
        ("- [Dein liebstes Brot]", False),
        ("This file lists what the baker likes.", False),
        ("> Long-term memory of the bakery.", False),
        ("> Bakes at night.", True),
        ("- Ovens: [left, right]", True),
        ("- Trays: [12, 14]", True),
        ("- Recipe: [rye loaf](https://example.com/rye)", True),
        ("- Flour: rye (stone ground)", True),
    ],
)
def test_a_prompt_in_brackets_is_no_entry_in_any_language(line, is_entry):
    assert bool(read("profile", f"# User\n\n{line}\n")) == is_entry


@pytest.mark.parametrize(
    ("preface", "named"),
    [
        ("Lessons from the bakery.", []),
        ("This memory is public, so it must hold no customer's name.", [range(2, 3)]),
        ("Notes on the ovens. " + "They are kept by whoever opens the shop. " * 4, [range(2, 3)]),
    ],
)
def test_doctor_names_a_preface_that_is_long_or_gives_an_order(preface, named):
    document = Document(PATHS["claude_memory"], f"# Memory\n\n{preface}\n\n- Oil the tins\n")
    assert list(store_named("claude_memory").unread(document)) == named


@pytest.mark.parametrize("rest", ["", "Patterns that came up twice.\n\n---\n"])
def test_an_empty_digest_has_no_entry(rest):
    assert list(read("solutions", f"# Critical Patterns\n\n{rest}", DIGEST)) == []


def test_a_pattern_keeps_its_number_and_its_list_answers_its_problem():
    text = "## Pattern #4: Tins\n**Problem:** They rust.\n\n**Closing checklist:**\n- Dry them\n"
    [entry] = read("solutions", text, DIGEST)
    assert (entry.id, entry.title) == ("Pattern #4", "Tins")
    assert gist_of(entry) == "Closing checklist:\n- Dry them"


STORY = "The tray went in at six and came out flat. " * 20


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        (f"## Observation\n\n{STORY}\n\n## Pattern\n\nChill rye.", "Chill rye."),
        (f"**Pattern:** {STORY}\n\n**Stronger rule:** Chill rye.", "Chill rye."),
        (f"> **Status: agreed.** Since May.\n\nChill rye. {STORY}", "Chill rye."),
        (f"## Task\n\n{STORY * 6}\n\n## What I learned\n\nChill rye.", "Chill rye."),
    ],
)
def test_a_gist_passes_over_the_story_and_the_filing(text, opening):
    [entry] = read("solutions", f"---\ntitle: Rye\n---\n{text}\n", "docs/solutions/rye.md")
    assert gist_of(entry).startswith(opening)


def test_a_rows_title_reaches_the_lesson_after_a_long_condition():
    lesson = "When the night has been warm and the starter has doubled before four, chill the rye."
    row = json.dumps({"learning": f"{lesson} {STORY}"})
    [entry] = read("jsonl", f"{row}\n", "learnings.jsonl")
    assert entry.title.startswith(lesson)
    assert entry.title.endswith("flat. …")


def test_a_row_is_not_read_from_a_column_of_counts():
    table = "| Date | Corrections | Notes |\n|---|---|---|\n| 2026-03-01 | 2 | Oil the tins |\n"
    entry, again = read("lessons", table + "| 2026-03-02 | 2 | Dry the peels |\n")
    assert entry.text == gist_of(entry) == "Oil the tins"
    assert entry.earlier_refs == (store_named("lessons").ref(PATHS["lessons"], None, "2"),)
    assert again.earlier_refs == (f"{entry.earlier_refs[0]}~2",)


def test_a_table_of_names_and_values_is_titled_by_its_first_row():
    table = "| Item | Text |\n|---|---|\n| **Seen** | Rye sank |\n| **Do** | Chill it |\n"
    assert [entry.title for entry in read("lessons", table)] == ["Seen: Rye sank"]


def test_the_date_of_a_session_is_no_part_of_its_label():
    [entry] = read("lessons", "# Notes\n\n## Session 2026-03-01: Tins\n\n### Oil\n- Thinly\n")
    assert entry.text == "Tins › Oil: Thinly"


def test_a_long_label_is_cut_between_words():
    heading = "Ovens that the neighbourhood bakeries lend us during the busiest weeks of the winter"
    [entry] = read("lessons", f"# Notes\n\n## {heading}\n- Sweep\n- Oil\n")[:1]
    assert entry.title == "Ovens that the neighbourhood… busiest weeks of the winter: Sweep"


def test_a_promotion_does_not_keep_the_wraps_of_its_source():
    body = f"## Observation\n\n{STORY}\n\n## Pattern\n\nChill the rye\novernight.\n- In a tin\n"
    [entry] = read("solutions", f"---\ntitle: Rye\n---\n{body}", "docs/solutions/rye.md")
    wording = default_wording(with_gist(entry), "AGENTS.md")
    assert wording.startswith("Rye. Chill the rye overnight.\n- In a tin")
