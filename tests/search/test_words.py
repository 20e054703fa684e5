"""What people type, and what it finds."""

import pytest

from tests.search.support import ids, indexed, opened, row
from tests.support import write

NOTES = {
    "camel": "Call getUserName before HTTPServer starts",
    "snake": "Rename get_user_name with care",
    "scattered": "The name of a user is hard to get",
    "join": "Use path.join for app/main.py",
    "flag": "Never commit with --no-verify",
    "prose": "No, verify it by hand",
    "cpp": "C++ templates slow the build",
    "sharp": "C# records are immutable",
    "c": "Plain C has no generics",
    "dont": "Don’t mock the clock",
    "plural": "Running migrations locks tables",
    "accent": "Le café sert des crêpes à Łódź",
    "wide": "ＲＥＤＩＳ　ｃｌｕｓｔｅｒ needs three nodes",
    "hook": "Install pre-commit first",
    "hub": "GitHub limits tokens",
    "zh": "使用Kafka缓存时要注意数据库连接，池的大小也重要",
    "ja": "キャッシュの有効期限を確認する",
    "ko": "데이터베이스 연결을 닫으세요",
    "th": "ต้องปิดการเชื่อมต่อฐานข้อมูล",
    "arrow": "Prefer a -> b annotations 🎯",
    "colour": "\x1b[31mpanic\x1b[0m in the log",
    "HYP-001": "Smaller batches are quicker",
    "cites": "See HYP-001 and HYP-001 again",
    "INS-1a2b3c4d": "Lock the lockfile",
}


@pytest.fixture
def index(repo):
    return indexed(repo, NOTES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("getUserName", {"camel", "snake"}),
        ("get_user_name", {"camel", "snake"}),
        ("getusername", {"camel", "snake"}),
        ("server", {"camel"}),
        ("path.join", {"join"}),
        ("app/main.py", {"join"}),
        ("main.py", {"join"}),
        ("C++", {"cpp"}),
        ("c#", {"sharp"}),
        ("C", {"c"}),
        ("don't", {"dont"}),
        ("dont", {"dont"}),
        ("migration", {"plural"}),
        ("runs", {"plural"}),
        ("cafe", {"accent"}),
        ("CRÊPE", {"accent"}),
        ("cre\u0302pes", {"accent"}),
        ("lodz", {"accent"}),
        ("redis", {"wide"}),
        ("ｔｅｍｐｌａｔｅ", {"cpp"}),
        ("github", {"hub"}),
        ("precommit", {"hook"}),
        ("缓", {"zh"}),
        ("数据库", {"zh"}),
        ("kafka", {"zh"}),
        ("Kafka缓存", {"zh"}),
        ("fka缓", {"zh"}),
        ("接池", set()),
        ("数据库的连接要注意什么？", {"zh"}),
        ("期限", {"ja"}),
        ("ｷｬｯｼｭ", {"ja"}),
        ("베이스", {"ko"}),
        ("เชื่อม", {"th"}),
        ("panic", {"colour"}),
        ("->", {"arrow"}),
        ("🎯", {"arrow"}),
        ("1a2b3c4d", {"INS-1a2b3c4d"}),
        ("HYP-999", set()),
        ("migr*", {"plural"}),
        ('"user is hard"', {"scattered"}),
        ('"hard is user"', set()),
        ('"user name" care', {"camel", "snake"}),
        ("user -rename", {"camel", "scattered"}),
        ('user -"user name"', {"scattered"}),
        ("https://example.com/a?b=(", set()),
    ],
)
def test_finds(index, text, expected):
    hits = index.search(text)
    assert (set(ids(hits)), hits.notes) == (expected, ())


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("--no-verify", "flag"),
        ("hyp-001", "HYP-001"),
        ("Why do the migrations lock my tables?", "plural"),
    ],
)
def test_ranks_first(index, text, first):
    hits = index.search(text)
    assert len(hits) > 1
    assert hits[0].id == first


def test_entries_with_every_word_come_before_better_scores(repo):
    filler = {f"f{n}": f"retry note {n}" for n in range(20)}
    index = indexed(
        repo, {"both": "retry " + "and so on " * 60 + "jitter", "one": "jitter"} | filler
    )
    assert ids(index.search("retry jitter"))[:2] == ["both", "one"]


def test_title_outweighs_tags_and_tags_outweigh_body(repo):
    def entry(name, title, tag, body):
        opening = f'<spec-entry id="{name}" title="{title} note" keywords="{tag}">'
        return f"{opening}\n\n### {title} note\n\nSome {body} here.\n\n</spec-entry>\n\n"

    entries = [("body", "a1", "b1", "otter"), ("title", "otter", "b2", "c2")]
    entries.append(("tags", "a3", "otter", "c3"))
    write(repo, {".workflow/specs/learnings.md": "".join(entry(*each) for each in entries)})
    assert ids(opened(repo).search("otter")) == ["title", "tags", "body"]


def test_evidence_and_derived_refs_are_findable(repo):
    text = "- [HYP-001] Batches help\n  - Evidence:\n    - 2026-04-02: the walrus import\n"
    write(repo, {"knowledge/db/hypotheses.md": text, "learnings.jsonl": row(None, "No id here")})
    index = opened(repo)
    for query in ("walrus", "db/HYP-001"):
        assert [entry.ref for entry in index.search(query)] == ["db/HYP-001"]
    [derived] = index.search("here")
    assert list(index.search(derived.ref)) == [derived]


@pytest.mark.parametrize(
    ("word", "found"),
    [
        ("migrations", "plural"),
        ("running", "plural"),
        ("getUserName", "camel"),
        ("get_user_name", "snake"),
        ("app/main.py", "join"),
        ("github", "hub"),
        ("--no-verify", "flag"),
        ('"plain c has"', "c"),
    ],
)
def test_every_keystroke_of_a_word_finds_it(index, word, found):
    for end in range(3, len(word) + 1):
        hits = index.search(word[:end], typing=True)
        assert (found in ids(hits), hits.notes) == (True, ()), word[:end]


def test_only_the_word_at_the_cursor_is_a_prefix(index):
    assert ids(index.search("immu", typing=True)) == ["sharp"]
    assert ids(index.search("imm ", typing=True)) == ids(index.search("imm")) == []


def test_an_unfinished_word_is_forgiven_with_a_note(index):
    hits = index.search("immu")
    assert (ids(hits), hits.notes) == (["sharp"], ("Nothing matches 'immu'; showing 'immu*'",))


def test_a_prefix_with_hundreds_of_endings_after_a_dot(repo):
    index = indexed(repo, {f"n{n}": f"call pool.t{n * 7919:x}ing" for n in range(600)})
    assert len(index.search("pool.t", typing=True)) == 600


def test_a_prefix_is_not_cut_off_after_some_endings(repo):
    index = indexed(repo, {f"n{n}": f"see item{n:03} and tag_item{n:03}" for n in range(300)})
    assert len(index.search("item", typing=True)) == len(index.search("tag_it", typing=True)) == 300


@pytest.mark.parametrize(
    ("typo", "meant", "found"),
    [
        ("clcok", "clock", "dont"),
        ("migartons", "migrations", "plural"),
        ("gihtub", "github", "hub"),
        ("path.jion", "path join", "join"),
        ("join/path", "join path", "join"),
    ],
)
def test_a_typo_is_forgiven_with_a_note(index, typo, meant, found):
    hits = index.search(typo)
    assert ids(hits) == [found]
    assert hits.notes == (f"Nothing matches '{typo}'; showing '{meant}'",)


def test_a_flag_that_nothing_has_is_not_taken_for_its_opposite(repo):
    assert not indexed(repo, {"a": "Always verify"}).search("--no-verify")


def test_a_lone_exclusion_says_what_it_is(repo):
    index = indexed(repo, {"a": "Never run rm -rf", "b": "Other"})
    hits = index.search("-rf")
    assert ids(hits) == ["b"]
    assert hits.notes == ("Leaving out 'rf'; quote the dash to look for it",)
    assert ids(index.search('"-rf"')) == ["a"]


def test_a_tag_inside_a_longer_word_is_still_completed(repo):
    index = indexed(repo, {"a": {"note": "Pin the latest image", "tags": ["test"]}})
    assert ids(index.search("tes", typing=True)) == ["a"]


def test_a_word_that_exists_is_not_corrected(repo):
    index = indexed(repo, {"a": "the form is long", "b": "far from home, a farm"})
    assert ids(index.search("form")) == ["a"]


def test_exact_takes_everything_literally(repo):
    index = indexed(repo, {"a": 'Set kind:rule -x "now"', "b": "kind rule", "c": "Straße"})
    assert ids(index.search('D:RULE -X "', exact=True)) == ["a"]
    assert ids(index.search("strasse", exact=True)) == ["c"]


@pytest.mark.parametrize(
    ("text", "shown", "marked"),
    [
        ("cache", "é 缓 Caches and caching", ["Caches", "caching"]),
        ("get_user_name", "a getUserName, a name", ["getUserName"]),
        ("缓存 kafka", "用Kafka的缓存", ["Kafka", "缓存"]),
        ("github", "On GitHub.", ["GitHub"]),
        ("cafe", "ＣＡＦＥ cafe\u0301 x", ["ＣＡＦＥ", "cafe\u0301"]),
        ("clcok -mock", "Don’t mock the clock", ["clock"]),
        ("don't", "Don’t mock", ["Don’t"]),
        ("how is the C++", "the C++ and C", ["C++"]),
        ("temp*", "a template", ["template"]),
    ],
)
def test_highlights(index, text, shown, marked):
    assert [shown[a:b] for a, b in index.search(text).highlights(shown)] == marked


def test_exact_highlights_count_characters(index):
    assert index.search("SSE x", exact=True).highlights("ßß Straße x") == [(7, 11)]
