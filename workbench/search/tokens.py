"""Text to the tokens that are indexed and asked for.

Splitting is done here because Tantivy's tokenizers know neither identifiers nor Chinese. Its
analyzers only cut at the spaces that we put in, and stem.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

import tantivy

# Scripts that get one token a character, since spaces don't mark their words: Indic, Thai, Lao,
# Myanmar, Khmer, Hangul, kana and Han.
_DENSE = (
    "\u0900-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3040-\u9fff"
    "\uac00-\ud7ff\uf900-\ufaff\U00020000-\U000323af"
)
_ASCII_WORD = re.compile(r"[a-z](?:\+\+|#)|[a-z0-9]+")
# The capital that starts a later part of getUserName or HTTPServer, but not the L of URLs.
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
_CONTRACTION = re.compile(r"'(?<=[A-Za-z]')(?:[sS]\b|(?=[tT]\b))")
_ACCENTS = "[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\ufe00-\ufe0f\xad]"
_SURROGATES = "[\ud800-\udfff]"
# Case-folded text has no capitals, so they can stand for what the tokenizer would drop.
_BLANKS = ((" ", "S"), ("\n", "N"), ("\t", "T"), ("\r", "R"), ("\f", "F"))

STOP_WORDS = frozenset(
    """a about am an and any are as at be been but by can could did do does for from had has have
    he her him his how i if in into is it its me my of on or our she should so than that the their
    them then there these they this those to us was we were what when where which who whom whose
    why will with would you your""".split()  # noqa: SIM905
)


@cache
def _pattern(source: str) -> re.Pattern[str]:
    """Wide character classes take milliseconds to compile, which an ASCII query never pays."""
    return re.compile(source)


def _word_pattern(text: str) -> re.Pattern[str]:
    if text.isascii():
        return _ASCII_WORD
    # Punctuation after a dense character is a token, so that no word is found across it.
    return _pattern(rf"[a-z](?:\+\+|#)|[^\W_{_DENSE}]+|[{_DENSE}。、]|(?<=[^\0-\u08ff])[,;:!?]")


def is_dense(text: str) -> bool:
    """Whether `text` has a character of a script that is written without spaces."""
    return not text.isascii() and bool(_pattern(f"[{_DENSE}]").search(text + fold(text)))


def fold(text: str) -> str:
    """`text` without accents, full-width forms and contractions' apostrophes. Case is kept."""
    if not text.isascii():
        text = _pattern(_ACCENTS).sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text).replace("’", "'")
    return _CONTRACTION.sub("", text) if "'" in text else text


def words(text: str) -> list[str]:
    """The parts of `text`, unstemmed: getUserName and get_user_name give the same three."""
    return _parts(fold(text))


def words_and_wholes(text: str) -> tuple[list[str], list[str]]:
    """`words`, and identifiers in one piece (getusername), which have no place in a phrase."""
    text = fold(text)
    parts = _parts(text)
    if "_" not in text and not _HUMP.search(text):
        return parts, []
    wholes = _ASCII_WORD.findall(text.replace("_", "").lower())
    return parts, list(set(wholes).difference(parts))


def _parts(folded: str) -> list[str]:
    text = _HUMP.sub(_spaced, folded).casefold()
    return _word_pattern(text).findall(text)


def _spaced(found: re.Match[str]) -> str:
    return " " + found[0]


def located_words(text: str) -> Iterator[tuple[str, int, int]]:
    """`words`, each with where it starts and ends in `text`."""
    unfolded = _ACCENTS[1:-1] + "\u3099\u309a\uff9e\uff9f"
    letter = "[a-zA-Z0-9]" if text.isascii() else rf"(?:[^\W_{_DENSE}]|[{unfolded}])"
    dense = "" if text.isascii() else rf"|[{_DENSE}\uff66-\uff9d][{unfolded}]?"
    run = rf"[a-zA-Z](?:\+\+|#){dense}|{letter}+(?:['’][sStT]\b)?"
    for found in _pattern(run).finditer(text):
        start, end = found.span()
        parts = words(found[0])
        # Folding rarely changes a word's length. When it does, each part stands for the run.
        aligned = sum(map(len, parts)) == end - start
        for part in parts:
            yield part, start, start + len(part) if aligned else end
            start += len(part) * aligned


def characters(text: str) -> str:
    """One token for each character of the case-folded text, so that a phrase is a substring."""
    text = text.casefold()
    for blank, stand_in in _BLANKS:
        text = text.replace(blank, stand_in)
    return " ".join(encodable(text))


def encodable(text: str) -> str:
    """`text` without lone surrogates, which JSON escapes can produce and Tantivy refuses."""
    return text if text.isascii() else _pattern(_SURROGATES).sub("\ufffd", text)


def _analyzer(*filters: tantivy.Filter) -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    for step in filters:
        builder = builder.filter(step)
    return builder.build()


ANALYZERS = {
    "stemmed": _analyzer(tantivy.Filter.ascii_fold(), tantivy.Filter.stemmer("english")),
    "spelled": _analyzer(tantivy.Filter.ascii_fold()),
    "spaced": _analyzer(),
}


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """One of `words` as the ranked field holds it."""
    return "".join(ANALYZERS["stemmed"].analyze(word))


def spelling(word: str) -> str:
    """One of `words` as the field for prefixes and typos holds it."""
    return word if word.isascii() else "".join(ANALYZERS["spelled"].analyze(word))
