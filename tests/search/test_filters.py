"""Filters, orders, counts and completion."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import time_machine

from tests.search.support import EVERYTHING, decide, ids, indexed, opened
from tests.support import write
from workbench.model.filters import Filter
from workbench.search.similarity import NEAR_DUPLICATE
from workbench.text.dates import day_of, days_since

MAESTRO = '<spec-entry id="{}" category="{}" date="2026-01-01">\n\n### T\n\n{}\n\n</spec-entry>\n\n'


@pytest.fixture
def index(repo):
    entries = [("m1", "gotcha", "Cold start"), ("m2", "pattern", "Warm start")]
    write(repo, {".workflow/specs/learnings.md": "".join(MAESTRO.format(*e) for e in entries)})
    write(repo, {"knowledge/Billing/rules.md": "- [RULE-001] Round money once\n"})
    first = {"category": "pitfall", "tags": ["DB", "slow io"], "phase": 2}
    return indexed(
        repo,
        {
            "a": {"note": "Pool start", "timestamp": "2026-03-02T10:00:00Z", **first},
            "b": {"note": "Bus", "timestamp": "2026-03-08", "category": "pattern", "tags": ["db"]},
            "gone": {"note": "Old start", "timestamp": "2026-03-09", "deleted": True},
        },
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kind:rule", "RULE-001"),
        ("KIND:Rules", "RULE-001"),
        ("kind:fact kind:rule", "RULE-001"),
        ("kind:fact,rule", "RULE-001"),
        ("-kind:learning", "RULE-001"),
        ("domain:billing", "RULE-001"),
        ("tag:db", "a b"),
        ('tag:db tag:"Slow IO"', "a"),
        ("phase:02", "a"),
        ("store:maestro start", "m1 m2"),
        ("category:pitfall", "a m1"),
        ("category:gotcha", "a m1"),
        ("category:technique", "b"),
        ("category:convention", "m2"),
        ("is:archived", "gone"),
        ("is:archived,active start", "a gone m1 m2"),
        ("after:2026-03-08", "b"),
        ("before:2026-03-08", "a m1 m2"),
        ("after:2026-02 before:2026-03-03", "a"),
    ],
)
def test_typed_filters(index, text, expected):
    hits = index.search(text)
    assert (sorted(ids(hits)), hits.notes) == (expected.split(), ())


@pytest.mark.parametrize("text", ["kind:banana", "is:odd", "before:01/02/2026", "tag:"])
def test_a_value_not_understood_finds_nothing_and_says_why(index, text):
    hits = index.search(text)
    assert not hits
    assert hits.notes[0].startswith(text.partition(":")[0])


def test_a_filter_being_typed_narrows_without_going_blank(index):
    assert len(index.search("start kind:", typing=True)) == 3
    assert ids(index.search("kind:ru", typing=True)) == ["RULE-001"]
    assert ids(index.search("is:arch", typing=True)) == ["gone"]
    assert index.search("after:2026-0", typing=True).notes == ()


def test_given_filters(index):
    assert ids(index.search("", Filter(archived=True))) == ["gone"]
    assert ids(index.search("", Filter(tags=("db",), phase=2, store="JSONL"))) == ["a"]
    assert ids(index.search("", Filter(path="knowledge/Billing/rules.md"))) == ["RULE-001"]
    assert not index.search("kind:rule", Filter(kinds=("learning",)))
    assert not index.search("", Filter(personal=True))


def test_personal_entries_join_and_are_told_apart(repo, home):
    indexed(home / "workbench/data/personal", {"mine": "Prefer short names"})
    index = indexed(repo, {"ours": "Prefer long names"})
    assert sorted(e.ref for e in index.search("names")) == ["ours", "personal:mine"]
    assert ids(index.search("is:personal")) == ["mine"]
    assert ids(index.search("", Filter(personal=False))) == ["ours"]


def test_a_snooze_ends_without_a_refresh(repo, index):
    until = date.today() + timedelta(3)
    decide(repo, "snooze", index.get("a"), until=str(until))
    index.refresh()
    assert index.get("a").status == index.search("is:snoozed")[0].status == "snoozed"
    assert "a" not in ids(index.search("", Filter(statuses=("active",))))
    assert index.counts("status") == {"active": 4, "snoozed": 1}
    with time_machine.travel(until + timedelta(1)):
        assert index.get("a").status == "active"
        assert not index.search("is:snoozed")


def test_counts(index):
    assert index.counts("kind") == {"learning": 4, "rule": 1}
    assert index.counts("store", "start", EVERYTHING) == {"jsonl": 2, "maestro": 2}
    assert index.counts("domain") == {"Billing": 1}
    assert index.counts("week", "store:jsonl", EVERYTHING) == {"2026-03-02": 2, "2026-03-09": 1}


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo", "America/Los_Angeles", "Asia/Kathmandu"])
def test_days_and_weeks_begin_at_the_persons_midnight(repo, zone):
    monday = datetime(2026, 3, 2, tzinfo=ZoneInfo(zone))
    times = {
        "early": monday.astimezone(UTC).isoformat(),
        "late": (monday - timedelta(seconds=1)).astimezone(UTC).isoformat(),
        "monday": "2026-03-02",
        "sunday": "2026-03-01",
        "dawn": "2026-03-02 00:30",
        "dusk": "2026-03-01T23:30:00",
    }
    # The index is made in one zone and asked in another.
    index = indexed(repo, {name: {"note": name, "timestamp": time} for name, time in times.items()})
    with time_machine.travel(monday + timedelta(hours=8)):
        today, earlier = ["dawn", "early", "monday"], ["dusk", "late", "sunday"]
        assert sorted(ids(index.search("after:today"))) == today
        assert sorted(ids(index.search("before:today"))) == earlier
        assert sorted(ids(index.search("after:yesterday -after:2026-03-02"))) == earlier
        assert index.counts("week") == {"2026-02-23": 3, "2026-03-02": 3}
        assert [day_of(index.get(name).created) for name in today] == ["2026-03-02"] * 3
        assert [int(days_since(index.get(name).created) * 24) for name in today] == [7, 8, 8]


def test_completion(index):
    assert index.complete("pool ca") == ["pool category:"]
    assert index.complete("-kind:h") == ["-kind:hypothesis"]
    assert index.complete("tag:") == ["tag:db", 'tag:"slow io"']
    assert index.complete("kind:fact,r") == ["kind:fact,rule"]
    assert index.complete("pool ") == index.complete("re-ca") == index.complete("x:y") == []


def test_orders(repo):
    dates = {"z": "2026-02-01", "x": "2026-01-01", "w": "2026-02-01", "y": "2026-02-01"}
    index = indexed(repo, {n: {"note": f"The same {n}", "timestamp": d} for n, d in dates.items()})
    assert ids(index.search()) == ids(index.search("same", order="newest")) == list("ywzx")
    assert ids(index.search(order="oldest")) == ids(index.search(order="queue")) == list("xzwy")
    assert ids(index.search(order="title")) == list("wxyz")


@pytest.mark.parametrize("order", ["best", "newest", "oldest", "impact", "title"])
def test_pages_agree_with_one_another(repo, order):
    index = indexed(repo, {f"n{n}": f"note {n % 7} " + "x " * (n % 5) for n in range(1200)})
    hits = index.search("note", order=order)
    everything = list(hits)
    assert len({entry.ref for entry in hits}) == len(hits) == 1200
    assert hits[60:200] == everything[60:200]
    assert hits[::-97] == everything[::-97]
    for at in (0, 63, 64, 700, 1199):
        assert hits[at] == hits[at - 1200] == everything[at]
        assert hits.position(everything[at].ref) == at
    assert hits.position("N1") is None
    with pytest.raises(IndexError):
        hits[1200]


def test_lookups(index):
    assert [entry.ref for entry in index.with_id("rule-001")] == ["Billing/RULE-001"]
    assert index.get("gone").archived
    assert index.get("RULE-001") is None


def test_related_and_near_duplicates(repo):
    write(repo, {"knowledge/db/rules.md": "- [RULE-001] Close the database pool on shutdown\n"})
    notes = {"pool": "Always close database pools before shutdown", "css": "Buttons use the grid"}
    indexed(repo, notes | {"zh": "关闭服务之前先关闭数据库连接池"})
    index = opened(repo)
    assert ids(index.related(index.get("pool"))) == ["RULE-001"]
    for text, same in [("buttons use a GRID!", "css"), ("关闭服务之前要先关闭数据库连接池", "zh")]:
        entry, likeness = index.similar(text)[0]
        assert (entry.id, likeness >= NEAR_DUPLICATE) == (same, True)
    assert 0 < index.similar("The grid has twelve columns")[0][1] < NEAR_DUPLICATE


def test_one_chance_word_relates_nothing(repo):
    index = indexed(
        repo, {"a": "Staging uses the sandbox gateway", "b": "Using floats for amounts"}
    )
    assert 0.1 < index.similar(index.get("a").text)[1][1] < 0.3
    assert index.related(index.get("a")) == []
