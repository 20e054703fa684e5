"""Text to the tokens that are indexed and asked for.

Splitting is done here because Tantivy's tokenizers know neither identifiers nor Chinese. Its
analyzers only cut at the spaces that we put in.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache

import tantivy

# Scripts that get one token a character, since spaces don't mark their words: Indic, Thai, Lao,
# Myanmar, Khmer, Hangul, kana and Han.
_DENSE = (
    "\u0900-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3040-\u9fff"
    "\uac00-\ud7ff\uf900-\ufaff\U00020000-\U000323af"
)
# With the punctuation among them, so that no word is found across a comma.
_DENSE_RUN = f"([{_DENSE}][{_DENSE}。、,;:!?]*)"
_WORD = r"[a-z](?:\+\+|#)|[^\W_]+"
_ONLY_WORDS = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256))
_ONLY_IDENTIFIERS = _ONLY_WORDS[: ord("_")] + b"_" + _ONLY_WORDS[ord("_") + 1 :]
_WORDS_KEPT = 200_000
# Prefixes up to this long have a field of their own.
OPENING = 2
# The capital that starts a later part of getUserName or HTTPServer, but not the L of URLs.
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
_CONTRACTION = re.compile(r"'(?<=[A-Za-z]')(?:[sS]\b|(?=[tT]\b))")
_ACCENTS = "[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\ufe00-\ufe0f\xad]"
# Pasted terminal output. Its final m would stick to the next word.
_COLOUR = r"\x1b\[[0-9;]*m"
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


def is_dense(text: str) -> bool:
    """Whether `text` has a character of a script that is written without spaces."""
    return not text.isascii() and bool(_pattern(f"[{_DENSE}]").search(text + fold(text)))


def fold(text: str) -> str:
    """`text` without accents, full-width forms and contractions' apostrophes. Case is kept."""
    if not text.isascii():
        text = _pattern(_ACCENTS).sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text).replace("’", "'")
    if "\x1b" in text:
        text = _pattern(_COLOUR).sub(" ", text)
    return _CONTRACTION.sub("", text) if "'" in text else text


def words(text: str) -> list[str]:
    """The parts of `text`, unstemmed: getUserName and get_user_name give the same three."""
    parts: list[str] = []
    for at, piece in enumerate(_pieces(text)):
        parts += piece if at % 2 else _split(piece)
    return parts


def analysed(text: str) -> tuple[str, list[str], list[str]]:
    """The stems of `words`, spaced; then the words that aren't dense, and the stems of those."""
    pieces, spelled, stems = _pieces(text), [], []
    for at, piece in enumerate(pieces):
        if at % 2:
            pieces[at] = " ".join(piece)
        elif piece:
            spelled += (parts := _split(piece))
            stems += (some := list(map(stem, parts)))
            pieces[at] = " ".join(some)
    return " ".join(pieces), spelled, stems


def wholes(text: str) -> list[str]:
    """Identifiers in one piece, such as getusername. They have no place in a phrase."""
    runs = text.encode("ascii", "replace").translate(_ONLY_IDENTIFIERS).decode().split()
    joined = (run for run in runs if "_" in run or not (run.islower() or run.istitle()))
    return [run.replace("_", "").lower() for run in joined]


def _pieces(text: str) -> list[str]:
    """Folded text, where every second piece is a run of dense characters."""
    text = _HUMP.sub(_spaced, fold(text)).casefold()
    return [text] if text.isascii() else _pattern(_DENSE_RUN).split(text)


def _split(text: str) -> list[str]:
    if text.isascii() and "#" not in text and "+" not in text:  # Several times quicker.
        return text.encode().translate(_ONLY_WORDS).decode().split()
    return _pattern(_WORD).findall(text)


def _spaced(found: re.Match[str]) -> str:
    return " " + found[0]


def located_words(text: str) -> Iterator[tuple[str, int, int]]:
    """`words`, each with where it starts and ends in `text`."""
    unfolded = _ACCENTS[1:-1] + "\u3099\u309a\uff9e\uff9f"
    letter = "[a-zA-Z0-9]" if text.isascii() else rf"(?:[^\W_{_DENSE}]|[{unfolded}])"
    dense = "" if text.isascii() else rf"|[{_DENSE}\uff66-\uff9d][{unfolded}]?"
    run = rf"{_COLOUR}|[a-zA-Z](?:\+\+|#){dense}|{letter}+(?:['’][sStT]\b)?"
    for found in _pattern(run).finditer(text):
        start, end = found.span()
        if found[0].isascii() and found[0].isalpha() and found[0].islower():
            yield found[0], start, end
            continue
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
    if not text.isascii():
        return " ".join(encodable(text))
    spaced = bytearray(b" " * (2 * len(text) - 1))  # Several times quicker.
    spaced[::2] = text.encode()
    return spaced.decode()


def encodable(text: str) -> str:
    """`text` without lone surrogates, which JSON escapes can produce and Tantivy refuses."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _pattern(_SURROGATES).sub("\ufffd", text)
    return text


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


class _Remembered(dict[str, str]):
    """A function of a word, cached for the price of a look-up: a build makes millions of calls."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, word: str) -> str:
        if len(self) > _WORDS_KEPT:
            self.clear()
        found = self[word] = self._function(word)
        return found


def _stem(word: str) -> str:
    """One of `words` as the ranked field holds it."""
    return "".join(ANALYZERS["stemmed"].analyze(word))


stem = _Remembered(_stem).__getitem__


def spelling(word: str) -> str:
    """One of `words` as the field for prefixes and typos holds it."""
    return word if word.isascii() else "".join(ANALYZERS["spelled"].analyze(word))
