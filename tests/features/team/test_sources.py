import json

import pytest

from workbench.features.team import findings
from workbench.features.team.exchange import read_import
from workbench.features.team.fleet import Thresholds, read_fleet
from workbench.features.team.review_log import Finding
from workbench.model.errors import BadFile


def comment(body, **more):
    url = "https://github.com/acme/mill/pull/7#discussion_r1"
    row = {"body": body, "created_at": "2026-03-04T10:00:00Z", "html_url": url, "path": "a.py"}
    return row | {"line": None, "original_line": 5} | more


def imported(cli, text):
    cli.json("team", "import", "-", stdin=text)
    return [Finding(**row) for row in cli.json("team", "export")["findings"]]


def test_a_fleet_file():
    text = (
        "tiers: {}\nrepos:\n- {path: ../a, tier: T1}\n- ../b\n- {tier: T2}\nlearning: {local: '2'}"
    )
    paths, thresholds, [problem] = read_fleet(text, "fleet.yml")
    assert (paths, thresholds) == (["../a", "../b"], Thresholds(2, 3))
    assert (problem.line, problem.cause) == (5, "Repository 3 has no path")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("repos: ../a\n", "fleet.yml:1: There is no list"),
        ("- ../a\n", "Not a YAML mapping"),
        ("repos: []\nlearning:\n  local: 0\n", "fleet.yml:3: learning.local is '0'"),
        ("repos:\n  - a: b: c\n", "fleet.yml:2: Not usable YAML"),
    ],
)
def test_a_bad_fleet_file_names_its_fault(text, message):
    with pytest.raises(BadFile, match=message):
        read_fleet(text, "fleet.yml")


@pytest.mark.parametrize(
    "save",
    [
        lambda a, b: json.dumps([a]) + json.dumps([b]),
        lambda a, b: f"{json.dumps([a], indent=2)}\n[]\n{json.dumps([b])}\n",
        lambda a, b: json.dumps([[a], [b]]),
        lambda a, b: f"{json.dumps(a)}\n{json.dumps(b)}\n",
    ],
    ids=["pages", "pretty", "slurp", "jq"],
)
def test_pull_request_comments_however_gh_saved_them(save, cli):
    first = comment("> old ][ code\r\n\r\n@kim Free the\r\nlock\r\n```suggestion\r\nx\r\n```")
    found = imported(cli, save(first, comment("Why twice?", line=8)))
    time = "2026-03-04T10:00:00Z"
    assert [finding[:6] for finding in found] == [
        (time, "mill", "Free the lock", "ADVISORY", "pr-review", "a.py:5"),
        (time, "mill", "Why twice?", "QUESTION", "pr-review", "a.py:8"),
    ]


def test_replies_and_chatter_are_counted_and_skipped(cli):
    rows = [comment("Moved it out", in_reply_to_id=1), comment("LGTM 👍"), comment(None), 4]
    _, out, err = cli("team", "import", "-", "--json", stdin=json.dumps(rows))
    assert json.loads(out)["skipped"] == {
        "reply": 1,
        "empty comment": 1,
        "comment with no point": 1,
    }
    assert "Item 4 is not an object" in err


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-8-sig"])
def test_a_dump_that_powershell_saved(cli, repo, encoding):
    text = json.dumps([comment("Free the café lock")], indent=1, ensure_ascii=False)
    (repo / "c.json").write_bytes((text * 2).replace("\n", "\r\n").encode(encoding))
    assert cli.json("team", "import", "c.json")["findings"] == 1
    assert cli.json("team", "export")["findings"][0]["topic"] == "Free the café lock"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "The file is empty"),
        ("name,count\n", "no findings"),
        ("```json\n[]\n```\n", "opens with '```json"),
        ('[]\n[{"body": "cut', "c.json:2: Not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ('{"message": "Not Found", "status": "404"}', "GitHub answered 'Not Found'"),
        ('{"format": "workbench-review-log", "version": 2}', "Upgrade"),
        ('[{"title": "No number"}]', "without its number"),
    ],
    ids=range(8),
)
def test_a_bad_import_names_its_fault(text, message):
    with pytest.raises(BadFile, match=message):
        read_import(text, "c.json", "own")


@pytest.mark.parametrize(
    "again",
    [
        {"created_at": "2026-03-04T20:00:00+00:00"},
        {"created_at": "2026-03-05T01:30:00+05:30"},
        {"created_at": "2026-03-04 20:00:00.000Z"},
        {"id": 7.0},
    ],
)
def test_a_comment_that_another_program_saved_again_counts_once(cli, again):
    first = comment("Free the lock") | {"id": 7, "created_at": "2026-03-04T20:00:00Z"}
    for row in (first, first | again):
        cli.json("team", "import", "-", stdin=json.dumps([row]))
    assert len(cli.json("team", "export")["findings"]) == 1


def test_any_space_after_a_field_of_the_log_is_no_part_of_it():
    line = '- 2026-03-04 | repo=mill | topic="Free it" | file=a.py\xa0| comment=7\r'
    [found] = read_import(line, "log.md", "own").findings
    assert (found.file, found.comment) == ("a.py", "7")


def test_a_saved_review():
    row = {"severity": "HIGH", "origin": "dba", "path": "q.py", "line": 3, "text": "Slow scan"}
    found = findings.read_review(
        json.dumps({"findings": [row]}), "20260304T101500Z-ab.json", "mill"
    )
    assert found == [Finding("2026-03-04", "mill", "Slow scan", "ADVISORY", "dba", "q.py:3")]


def test_mentoring_prose_gives_the_opening_of_each_point():
    text = "# Notes\n\n- **Date:** 4 March 2026\n\nThe lock is\nnever freed. It matters."
    text += "\n\n- Name it well\n- Pin each tool, e.g. ruff. it drifts\n"
    found = findings.read_mentoring(text, "docs/mentoring/2026-03-04-main.md", "mill")
    assert [f.topic for f in found] == [
        "The lock is never freed.",
        "Name it well",
        "Pin each tool, e.g. ruff.",
    ]


def test_proposals_give_their_corrections_but_never_a_team_pattern():
    text = '# S\n\n## Corrections observed (1)\n- "no, use the queue"\n\n'
    text += "## Re-reads observed (1)\n- 3× a b.py\n"
    [found] = findings.read_proposal(text, "2026-03-04-101500.md", "mill")
    assert (found.topic, found.source) == ("no, use the queue", "proposal")
    assert findings.read_proposal(text, "2026-03-04-101500-team-pattern.md", "mill") == []


def test_markup_and_control_characters_stay_out_of_the_log(cli):
    body = "<details><summary>Note</summary>\n\n<b>Free</b> the \x1b[32mList<T>\x1b[0m\0"
    [found] = imported(cli, json.dumps([comment(body)]))
    assert found.topic == "Free the List<T>"


@pytest.mark.parametrize(
    "item", ["\t- path: ../mill", "  * ../mill", "  + path: ../mill", "- path:\xa0../mill"]
)
def test_a_fleet_typed_with_tabs_or_other_bullets(item):
    assert read_fleet(f"repos:\n{item}\n", "fleet.yml").paths == ["../mill"]
