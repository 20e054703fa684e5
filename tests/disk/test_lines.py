import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.disk.lines import COMPARE_UP_TO, Lines
from workbench.model.errors import Conflict, Refusal
from workbench.model.plan import Absent, Append, Insert, Replace, Rewrite


def edited(data, *edits):
    lines = Lines("f", data)
    for edit in edits:
        lines.apply(edit)
    return lines


def reverted(lines, current=None):
    back = Lines("f", lines.render() if current is None else current)
    for change in reversed(lines.changes):
        back.revert(change)
    return back


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (b"a\r\nb\r\n", Append("f", "c\n"), b"a\r\nb\r\nc\r\n"),
        (b"a", Append("f", "b\n"), b"a\nb\n"),
        (b"a\n", Append("f", "b\n", "# H\n", gap=True), b"a\n\nb\n"),
        (b"", Append("f", "b\n", "# H\n", gap=True), b"# H\n\nb\n"),
        (b"\xef\xbb\xbfa\nb", Replace("f", "a\n", "A\n"), b"\xef\xbb\xbfA\nb"),
        (b"a\nb", Replace("f", "b\n", "B\n", 2), b"a\nB"),
        (b"a\r\nb\nc\r\n", Replace("f", "a\nb\nc\n", "a\nb\nC\n"), b"a\r\nb\nC\r\n"),
        (b"a\n\nb\n\nc\n", Replace("f", "b\n", "", 3), b"a\n\nc\n"),
        (b"new\nx\nb\nx\n", Replace("f", "x\n", "X\n", 4), b"new\nx\nb\nX\n"),
        (b"ab\nb\n", Replace("f", "b\n", "B\n", 1), b"ab\nB\n"),
        (b"a\nc", Insert("f", "a\n", "b\n"), b"a\nb\nc"),
        (b"a\r\nb\nlate\n", Rewrite("f", "a\nb\n", "a\nB\n"), b"a\r\nB\nlate\n"),
        ("a\u2028b\n".encode(), Replace("f", "a\u2028b\n", "c\n"), b"c\n"),
    ],
)
def test_an_edit_touches_only_its_lines_and_can_be_taken_back(before, edit, after):
    lines = edited(before, edit)
    assert lines.render() == after
    assert reverted(lines).render() == before


@pytest.mark.parametrize(
    ("data", "edit"),
    [
        (b"a changed\n", Replace("f", "a\n", "b\n")),
        (None, Replace("f", "a\n", "b\n")),
        (b"theirs\n", Rewrite("f", None, "ours\n")),
        (b"a\nlate\n", Rewrite("f", "a\n", None)),
        (b"- [HYP-002] theirs\n", Absent("f", "[HYP-002]")),
    ],
)
def test_an_edit_to_something_else_than_was_shown_conflicts(data, edit):
    with pytest.raises(Conflict):
        edited(data, edit)


def test_a_long_rewrite_is_one_change_between_what_stays():
    numbers = [f"{number}\n" for number in range(2 * COMPARE_UP_TO)]
    old, new = "".join(numbers), "".join([*numbers[:10], *numbers[11:-10:2], *numbers[-10:]])
    lines = edited(old.encode(), Rewrite("f", old, new))
    assert [(change.at, change.new[-1]) for change in lines.changes] == [(10, b"5987\n")]
    assert (lines.text(), reverted(lines).text()) == (new, old)


def test_half_a_character_is_refused():
    with pytest.raises(Refusal, match="not valid Unicode"):
        edited(b"", Append("f", "\ud800\n"))


def test_undo_works_around_edits_to_other_entries():
    lines = edited(b"- a\n- b\n- c\n", Replace("f", "- b\n", "", 2))
    assert reverted(lines, b"- top\n- a\n  - more\n- c\n- end\n").render() == (
        b"- top\n- a\n  - more\n- b\n- c\n- end\n"
    )


@pytest.mark.parametrize("current", [b"- a\n- b, reworded\n", b"- a\n- b\n  - their note\n"])
def test_undo_refuses_when_the_same_entry_has_changed(current):
    with pytest.raises(Conflict):
        reverted(edited(b"- a\n", Append("f", "- b\n")), current)


def test_a_header_stays_while_someone_elses_entry_is_under_it():
    lines = edited(None, Append("f", "- ours\n", "# H\n"))
    assert reverted(lines, lines.render() + b"- theirs\n").render() == b"# H\n- theirs\n"


WORDS = st.sampled_from(["", "a", "b", "  c", "§", "码"])
FILES = st.builds(
    lambda bom, lines, last: (bom + "".join(map("".join, lines)) + last).encode(),
    st.sampled_from(["", "\ufeff"]),
    st.lists(st.tuples(WORDS, st.sampled_from(["\n", "\r\n"])), max_size=8),
    WORDS,
)
TEXTS = st.lists(WORDS, max_size=3).map(lambda words: "".join(word + "\n" for word in words))


@given(FILES, st.data())
def test_any_edits_undo_and_redo_to_the_byte(data, draw):
    lines = Lines("f", data)
    for _ in range(draw.draw(st.integers(1, 4))):
        text = lines.text()
        options = [st.builds(Append, st.just("f"), TEXTS, gap=st.booleans())]
        options.append(st.builds(Rewrite, st.just("f"), st.just(text), TEXTS | WORDS))
        for number, line in enumerate(text.removesuffix("\n").split("\n") if text else [], 1):
            at = st.just("f"), st.just(line + "\n"), TEXTS, st.just(number)
            options += [st.builds(Replace, *at), st.builds(Insert, *at)]
        lines.apply(draw.draw(st.one_of(options)))
    undone = reverted(lines)
    assert undone.render() == data
    assert reverted(undone).text() == lines.text()
