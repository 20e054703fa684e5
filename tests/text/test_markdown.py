import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from workbench.features.reflection.statements import own_lines
from workbench.text.markdown import (
    Fences,
    Page,
    as_bullet,
    code_in,
    escape,
    first_paragraph,
    is_placeholder,
    label,
    split_code,
    tags_of,
    tidy,
    title_of,
    unescape,
)

PIECES = ["```", "~~~", "# ", "- ", "1. ", "<!--", "-->", "---", "<<<<<<< ", "\\", ":", "Note: "]
texts = st.lists(st.sampled_from([*PIECES, "\n", "\n", " ", "\t", "a", "**"]), max_size=25).map(
    "".join
)


def bullet_texts(text):
    page = Page(text)
    return [page.bullet_text(bullet) for bullet in page.bullets()]


def test_fences_comments_and_frontmatter_hold_no_bullets():
    text = "---\ntags:\n- a\n---\n````\n```\n- b\n````\n<!--\n- c\n-->\n* one\n+ two\n3) three\n"
    assert bullet_texts(text) == ["one", "two", "three"]


def test_a_bullet_takes_its_wrapped_and_indented_lines():
    text = "- one\nwrapped\n\n\t- child\n\nProse.\n- two\n  ```\n# code\n  ```\n"
    assert bullet_texts(text) == ["one\nwrapped\n\n- child", "two\n```\n# code\n```"]


@pytest.mark.parametrize("opener", ["```", "<!--", "<<<<<<< HEAD"])
def test_what_is_left_open_is_reported_and_hides_nothing(opener):
    text = f"- one\n\n{opener}\n- two\n"
    assert bullet_texts(text) == ["one", "two"]
    assert [problem.line for problem in Page(text).problems] == [3]


def test_no_break_spaces_count_as_spaces():
    page = Page("## Heat\n- one\n  - Last tested: today\n- two\n".replace(" ", "\xa0"))
    assert ([h.text for h in page.headings()], [b.end for b in page.bullets()]) == (
        ["Heat"],
        [3, 4],
    )
    assert label(page.lines[2]).key == "last tested"


def test_a_section_runs_to_the_next_heading_of_its_level():
    found = Page("# Top\n## C#\n### Deep ##\n## Last\n").headings()
    assert [(h.text, h.end) for h in found] == [("Top", 4), ("C#", 3), ("Deep", 3), ("Last", 4)]


@pytest.mark.parametrize(
    "line", ["Last tested: x", "  - **LAST_TESTED**: x", "* **Last tested:** x", "last-tested：x"]
)
def test_labels_in_any_dress(line):
    found = label(line)
    assert (found.key, found.value, found.prefix + "x") == ("last tested", "x", line)


@pytest.mark.parametrize(
    "glob", ["logs/*.out", "src/*.ts,lib/*.js", "src/**/*.py", "**/*.md", "*.yml,*.yaml", "a/*/b/*"]
)
def test_a_title_keeps_the_stars_of_a_glob(glob):
    assert title_of(f"**Skip ({glob}) now** and *then*") == f"Skip ({glob}) now and then"


def test_titles_tags_and_placeholders():
    assert title_of("**Use** [`uv`](x.md) for\nsnake_case_names\n\nMore") == (
        "Use uv for snake_case_names"
    )
    assert tags_of("a, b c") == tags_of(["a", "b c"]) == ("a", "b c")
    assert all(map(is_placeholder, ["No promoted rules yet.", "_(none)_", "<!-- add one -->"]))
    assert not any(map(is_placeholder, ["No secrets in logs", "None of the jobs retry"]))


@given(texts, st.booleans(), st.booleans())
def test_escaped_text_reads_back_and_opens_nothing(text, labels, bullets):
    escaped = escape(text, labels=labels, bullets=bullets)
    assert unescape(escaped) == tidy(text)
    page = Page(f"# A\n{escaped}\n# B\n```\n```\n<!-- -->\n")
    assert ([h.text for h in page.headings()], page.problems) == (["A", "B"], [])


@given(texts.filter(str.strip), st.booleans())
def test_any_text_stays_one_bullet(text, labels):
    assert bullet_texts(as_bullet(text, labels=labels) + "- next\n") == [tidy(text), "next"]


CODE_LINES = [
    "```",
    "````",
    "`````",
    "~~~",
    "~~~~",
    "```sh",
    "```` md",
    "``` a`b",
    "~~~ a`b",
    "```  ",
]
code_lines = st.lists(
    st.builds(
        str.__add__,
        st.sampled_from(["", "", " ", "   "]),
        st.sampled_from([*CODE_LINES, "``", "words", "a ```", "# Heading", ""]),
    ),
    max_size=14,
)


def commonmark_blocks(lines):
    tokens = MarkdownIt().parse("".join(f"{line}\n" for line in lines))
    return [range(*token.map) for token in tokens if token.type == "fence"]


@settings(max_examples=400)
@given(code_lines)
def test_fences_are_those_that_commonmark_reads(lines):
    assert list(Fences(lines).blocks()) == commonmark_blocks(lines)
    text = "\n".join(lines)
    assert "".join(split_code(text)) == text


@settings(max_examples=200)
@given(code_lines, st.sampled_from(["- ", "1. ", "10) "]))
def test_so_are_those_in_a_list_item(lines, bullet):
    item = [f"{bullet}Run:", *(" " * len(bullet) + line for line in lines)]
    assert list(Fences(item).blocks()) == commonmark_blocks(item)


NESTED = "````md\n```yaml\n- sample\n\n# Sample\n```\n````\n"


def test_a_fence_inside_a_wider_one_is_only_its_text():
    assert first_paragraph(f"{NESTED}\nWeigh it.\n") == "Weigh it."
    assert code_in(f"{NESTED}```yaml\na: 1\n```\n", "yaml") == "a: 1\n"
    assert own_lines(f"{NESTED}Weigh it.") == ["Weigh it."]
