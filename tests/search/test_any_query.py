"""Properties that hold for every string."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.search.support import ids, indexed

DENSE = "缓存数据あカｶﾞが\u3099한글\u1112\u1161กี้ำ𠀀"
MIXED = DENSE + "aAbZ_9é\u0301ßİ+#'.,，。 \t\n\u3000-\"🎯"
SYNTAX = ['"', "-", "*", ":", ",", " ", "(", "\\", "kind:", "is:", "before:", "tag:", "“", "\0"]
SYNTAX += ["cache", "ca", "the", "缓", "9999", "7y", "\ud800", "_", "'s", "+", "a" * 70000]
queries = st.text() | st.lists(st.sampled_from(SYNTAX), max_size=8).map("".join)
notes = st.lists(st.text(MIXED, min_size=1, max_size=24).filter(str.strip), min_size=1, max_size=6)


def substrings(data, texts):
    for _ in range(8):
        text = data.draw(st.sampled_from(texts))
        start = data.draw(st.integers(0, len(text) - 1))
        yield text[start : start + data.draw(st.integers(1, 8))]


@given(notes, st.data())
def test_exact_is_a_case_blind_scan(repo, notes, data):
    index = indexed(repo, {f"n{at}": note for at, note in enumerate(notes)})
    entries = list(index.search())
    for text in [*substrings(data, notes), data.draw(st.text(MIXED, min_size=1, max_size=2))]:
        scanned = {entry.id for entry in entries if text.casefold() in entry.text.casefold()}
        assert set(ids(index.search(text, exact=True))) == scanned, text


@given(notes, st.data(), st.booleans())
def test_scripts_without_spaces_miss_nothing_that_a_scan_finds(repo, notes, data, typing):
    notes = [note.replace("-", "缓").replace('"', "ก") for note in notes]
    index = indexed(repo, {f"n{at}": note for at, note in enumerate(notes)})
    entries = list(index.search())
    for text in substrings(data, notes):
        if set(text) & set(DENSE):
            scanned = {entry.id for entry in entries if text in entry.text}
            assert set(ids(index.search(text, typing=typing))) >= scanned, text


@pytest.fixture
def index(repo):
    return indexed(repo, {"x1": "cache 缓存 the", "x2": "ЖЖЖ", "x3": "lone \ud800 half"})


@given(st.lists(queries, min_size=8, max_size=8), st.booleans(), st.booleans())
@example(["-", '"', '""', "*", "--", "kind:", "is:x", "before:9999"], False, False)
def test_no_string_raises_panics_or_matches_everything(index, capfd, texts, exact, typing):
    for text in texts:
        hits = index.search(text, exact=exact, typing=typing)
        for start, end in hits.highlights(shown := text[:200] + " cache"):
            assert 0 <= start < end <= len(shown)
        # Only a blank, an exclusion or a filter that is still being typed may select everything.
        deliberate = not text.strip() or any(
            (word.startswith("-") and word.strip("-")) or (typing and ":" in word)
            for word in text.replace('"', '" ').split()
        )
        assert len(list(hits)) < 3 or deliberate, text
        assert all(each.startswith(text[:1].lower()) for each in index.complete(text.lower()))
        assert index.get(text) is None or text.startswith("x")
        assert all(0 <= likeness <= 1 for _, likeness in index.similar(text))
    assert capfd.readouterr().err == ""
