import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fixtures import DOMAIN, JSONL, NOTES, PROPOSALS, QUEUE, note
from tests.support import write
from workbench.actions.context import context
from workbench.workspace import Workspace

THREE = {
    "knowledge/shop/rules.md": "- [RULE-001] Always use pnpm, never npm\n"
    "- [RULE-002] Write short commit messages and keep them in the imperative\n"
    "- [RULE-003] 修改数据库结构之前必须先备份\n"
}


def refs(found):
    return [entry["ref"] for entry in found["entries"]]


@pytest.mark.parametrize(
    ("prompt", "rule"),
    [
        ("Could you add lodash to the project? I think npm install should do it", 1),
        ("pnpm?", 1),
        ("ok, looks good, go ahead and commit this", 2),
        ('kind:fact -- "commits: (a OR b*', 2),
        ("帮我给数据库加一个字段", 3),
        ("上线前要不要备份一下？", 3),
        ("请用pnpm安装依赖", 1),
        ("at handler (server.js)\n" * 500 + "npm keeps failing", 1),
    ],
    ids=range(8),
)
def test_a_naturally_worded_prompt_gets_its_rule_alone(cli, repo, prompt, rule):
    write(repo, THREE)
    assert refs(cli.json("context", prompt)) == [f"shop/RULE-00{rule}"]


@pytest.mark.parametrize(
    "prompt",
    [
        "Write a short poem about the sea",
        "I always use a kettle and never a pan",
        "yes please",
        "What is the tallest mountain?",
        "出门之前必须带伞吗",
        "帮我修改这首诗",
        "???",
        "\ud83d",
    ],
    ids=range(8),
)
def test_an_unrelated_prompt_gets_nothing_at_all(cli, repo, prompt):
    write(repo, THREE)
    assert cli("context", prompt) == (0, "", "")


def test_a_session_starts_with_the_profile_the_rules_and_what_waits(cli, repo):
    index = "| Domain | Path | When |\n|---|---|---|\n| ferries | `ferries/` | Any boat work |\n"
    profile = {"USER.md": "- Likes tea\n- Works nights\n", "MEMORY.md": "The pier is shut\n"}
    write(repo, DOMAIN | NOTES | PROPOSALS | profile | {"knowledge/INDEX.md": index})
    text = cli("context").out
    expected = ["Likes tea", "Works nights", "pier is shut", "port time", "Any boat work", QUEUE]
    places = [text.index(part) for part in [*expected, "2 proposals"]]
    assert places == sorted(places)
    assert "Boarding" not in text
    assert "timetable" not in text


def test_a_hypothesis_is_marked_and_kept_apart(cli, repo):
    write(repo, DOMAIN)
    text = cli("context", "is boarding over the north ramp faster?").out
    facts, guesses = text.split("## Unconfirmed hypotheses")
    assert "40 tonnes" in facts
    assert "[ferries/HYP-001; unconfirmed, 3 for, 1 against] Boarding by deck" in guesses


def test_nothing_archived_superseded_promoted_or_only_proposed(cli, repo):
    write(repo, PROPOSALS | {JSONL: "".join(note(n, f"Tide table {n}") for n in range(1, 5))})
    cli.json("archive", "learn-1")
    cli.json("merge", "learn-2", "--into", "learn-3")
    cli.json("promote", "learn-4", "--to", "fact", "--domain", "sea")
    assert sorted(refs(cli.json("context", "the tide table"))) == ["learn-3", "sea/FACT-001"]


def test_personal_entries_are_marked(cli):
    cli.json("--personal", "add", "Rebase before asking for a review")
    assert "; personal] Rebase" in cli("context", "should I rebase?").out


def test_hazards_are_made_harmless_and_flagged(cli, repo):
    key = "sk-" + "b7" * 15
    write(repo, {JSONL: note(1, f"Radio\u202e checks {'x ' * 287}need {key}")})
    found = cli.json("context", "radio checks")
    assert "\\u202e" in found["text"]
    assert "sk-b7" not in found["text"]
    assert len(found["warnings"]) == 2


def test_the_budget_holds_and_accounts_for_everything(repo):
    rules = "".join(f"- [RULE-{n:03}] Moor at berth {n} {'slowly ' * n}\n" for n in range(1, 30))
    write(repo, {"knowledge/port/rules.md": rules})
    ws = Workspace.open(repo)

    @given(st.integers(0, 5000))
    def check(budget):
        found = context(ws, budget=budget)
        assert len(found.text) <= budget
        assert len(found.entries) + len(found.left_out) == 29
        assert all(entry.text in found.text for entry in found.entries)
        assert ("Left out" in found.text) == (found.left_out_count > 0 and budget > 40)

    check()


def test_rules_past_those_read_are_still_counted_and_pinned_ones_come_first(cli, repo):
    write(
        repo, {"knowledge/port/rules.md": "".join(f"- [RULE-{n}] Rope {n}\n" for n in range(300))}
    )
    cli.json("pin", "RULE-250")
    found = cli.json("context", "--budget", 500)
    # The line on where the domain is comes after every rule.
    assert len(found["entries"]) + found["left_out_count"] == 301
    assert refs(found)[0] == "port/RULE-250"
    assert f"Rules among them: {300 - len(found['entries'])}. `workbench list" in found["text"]
    assert len(cli.json("context", "--budget", 20_000)["entries"]) == 300


def test_a_subject_that_most_entries_share_is_still_relevant(cli, repo):
    write(repo, {JSONL: "".join(note(n, f"Cache invalidation, case {n}") for n in range(300))})
    assert len(refs(cli.json("context", "how do I fix cache invalidation at checkout?"))) == 5


def test_a_queue_files_text_is_neither_given_nor_warned_of(cli, repo):
    text = f"---\ntitle: Rotate the key\ntype: learning\n---\nIt was ghp_{'a1' * 18}\n"
    write(repo, {"plan/incoming/learnings/20260301-key.md": text})
    found = cli.json("context")
    assert "20260301-key.md: Rotate the key" in found["text"]
    assert ("It was" in found["text"], found["warnings"]) == (False, [])


STORY = "The crossing ran late and the crew wrote down every turn of it. " * 12


def lessons(*subjects):
    parts = (f"## {s}\n\n**Problem:** {STORY}\n\n**Rule:** Check the {s}.\n\n" for s in subjects)
    return {"tasks/lessons.md": "# Lessons\n\n" + "".join(parts)}


def test_a_prompt_gets_the_remedies_and_not_the_stories(cli, repo):
    write(repo, lessons("bilge pump fuse", "bilge pump hose", "bilge pump float", "radar mast"))
    text = cli("context", "the bilge pump stopped").out
    assert all(f"Check the bilge pump {part}." in text for part in ("fuse", "hose", "float"))
    assert ("crossing" in text, "radar" in text) == (False, False)
    assert "`workbench show REF`" in text


def test_every_rule_is_shortened_before_any_is_dropped_and_keeps_its_exception(cli, repo):
    rule = "- [RULE-{0}] Never moor at berth {0}. " + STORY + "Unless the harbour master asks.\n"
    write(repo, {"knowledge/port/rules.md": "".join(map(rule.format, range(50)))})
    found = cli.json("context")
    assert (len(found["entries"]), found["left_out_count"]) == (50, 0)
    for number in range(50):
        assert f"Never moor at berth {number}. … Unless the harbour master asks." in found["text"]


def test_a_rule_that_was_shortened_at_the_start_comes_whole_with_a_prompt(repo):
    write(repo, {"knowledge/port/rules.md": f"- [RULE-1] Never moor by the slipway. {STORY}\n"})
    ws = Workspace.open(repo)
    given = context(ws, budget=300).fingerprints
    assert not context(ws, budget=300, given=given).entries
    assert STORY.strip() in context(ws, "moor by the slipway?", given=given).text


@pytest.mark.parametrize("prompt", ["commit", "commit and push", "fix: mend the galley kettle"])
def test_a_chore_or_a_commits_type_brings_no_learning(cli, repo, prompt):
    write(repo, {JSONL: note(1, "Fix the log after the commit") + note(2, "Push the ramp out")})
    assert not cli.json("context", prompt)["entries"]


def test_what_an_entry_is_about_outranks_what_it_mentions(cli, repo):
    notes = lessons("radar mast", "anchor chain")["tasks/lessons.md"]
    write(repo, {"tasks/lessons.md": notes.replace("late", "late with the anchor chain", 1)})
    [entry] = cli.json("context", "anchor chain")["entries"]
    assert entry["gist"] == "Check the anchor chain."


AREA = ["bilge alarm", "deck light", "fuel gauge", "horn switch", "anchor winch", "cabin heater"]


def wiring_notes():
    wiring = [f"Wiring of the {part} corrodes where spray reaches its terminals" for part in AREA]
    others = [f"Ledger column {n} is audited quarterly" for n in range(30)]
    return {JSONL: "".join(note(n, text) for n, text in enumerate(wiring + others))}


def test_a_prompt_that_names_only_an_area_brings_none_of_its_many_entries(cli, repo):
    write(repo, wiring_notes())
    assert not cli.json("context", "label the wiring in the diagram")["entries"]
    assert refs(cli.json("context", "label the wiring of the winch")) == ["learn-4"]


def test_a_commits_scope_counts_for_less_than_its_subject(cli, repo):
    write(repo, wiring_notes())
    assert refs(cli.json("context", "fix(winch): quieten the heater"))[0] == "learn-5"
    assert refs(cli.json("context", "fix(heater)!: quieten the winch"))[0] == "learn-4"


def test_a_name_in_lower_case_finds_a_title_that_has_it_in_parts(cli, repo):
    write(repo, {JSONL: note(1, "TideWatch needs a restart") + note(2, "Coil the ropes")})
    assert refs(cli.json("context", "restart tidewatch"))[0] == "learn-1"
    [why] = cli.json("context", "--explain", "restart tidewatch")["why"]
    assert {"word": "tidewatch", "place": "title"} in why["words"]


def test_explain_says_which_words_brought_an_entry(cli, repo):
    write(repo, THREE)
    [why] = cli.json("context", "--explain", "install it with pnpm")["why"]
    assert (why["ref"], why["words"]) == ("shop/RULE-001", [{"word": "pnpm", "place": "title"}])
    assert "pnpm (title)" in cli("context", "--explain", "install it with pnpm").out
    assert "Every session gets the rules" in cli("context", "--explain").out


def test_a_promotion_writes_the_gist_and_links_to_its_source(cli, repo):
    write(repo, lessons("radar mast"))
    [entry] = cli.json("list")
    cli.json("promote", entry["ref"], "--to", "AGENTS.md")
    line = f"- Check the radar mast. (from `tasks/lessons.md`, {entry['ref']})\n"
    assert (repo / "AGENTS.md").read_text().endswith(line)


def test_the_link_from_a_promoted_proposal_still_leads_to_it(cli, repo):
    text = f"---\ntitle: Late crossing\ntype: learning\n---\n{STORY}\n\nFix: Leave early.\n"
    write(repo, {"plan/incoming/learnings/20260301-late.md": text})
    cli.json("promote", "20260301-late", "--to", "AGENTS.md")
    ref = (repo / "AGENTS.md").read_text().partition("`workbench show ")[2].partition("`")[0]
    assert STORY.strip() in cli.json("show", ref)["text"]


def test_a_common_word_still_brings_an_entry_where_the_rare_ones_find_too_few(repo, monkeypatch):
    facts = "".join(f"- [FACT-{n:03}] Berth {n} takes pnpm freight\n" for n in range(1, 4))
    write(repo, THREE | {"knowledge/port/knowledge.md": f"{facts}- [FACT-009] Lodash is large\n"})
    ws, prompt = Workspace.open(repo), "Add lodash with pnpm"
    usual = context(ws, prompt).entries
    assert "shop/RULE-001" in [entry.ref for entry in usual]
    monkeypatch.setattr("workbench.search.relevance._COMMON", 1)
    assert context(ws, prompt).entries == usual


def test_a_domain_is_listed_only_while_it_has_a_live_entry(cli, repo):
    write(repo, THREE | {"knowledge/port/knowledge.md": "- [FACT-001] Berths are numbered\n"})
    assert "knowledge/port/ (knowledge.md)" in cli("context").out
    cli.json("archive", "port/FACT-001")
    assert "knowledge/port/" not in cli("context").out
    cli.json("undo")
    assert "knowledge/port/ (knowledge.md)" in cli("context").out
