"""The Tantivy fields that make any kind of document searchable, and how they are filled."""

import zlib
from collections.abc import Iterable
from itertools import compress
from operator import itemgetter, ne

import tantivy

from workbench.search import tokens

# Stemmed parts with positions: ranked words, identifiers and phrases.
WORDS = "words"
# The parts that stemming changed, and whole identifiers. With WORDS, it serves prefixes, typos,
# and github finding GitHub.
SPELLINGS = "spellings"
# The first letters of each word, for the first keystrokes of a prefix.
OPENINGS = "openings"
# Every character with its position: exact substrings, with no second look at the text.
CHARACTERS = "characters"
# What a document is called, such as its id. Asking for one puts that document first.
NAMES = "names"
_KEY_LENGTH = 300
_OPENING = itemgetter(slice(tokens.OPENING))


def add_fields(builder: tantivy.SchemaBuilder) -> None:
    builder.add_text_field(WORDS, tokenizer_name="spaced")
    builder.add_text_field(SPELLINGS, tokenizer_name="spelled", index_option="basic")
    builder.add_text_field(OPENINGS, tokenizer_name="spelled", index_option="basic")
    builder.add_text_field(CHARACTERS, tokenizer_name="spaced")
    builder.add_text_field(NAMES, tokenizer_name="raw", index_option="basic")


def register_analyzers(index: tantivy.Index) -> None:
    """Needed after every open."""
    for name, analyzer in tokens.ANALYZERS.items():
        index.register_tokenizer(name, analyzer)


def document(
    weighted: Iterable[tuple[str, int]], literal: Iterable[str], names: Iterable[str] = ()
) -> tantivy.Document:
    """A document to add further fields to. `literal` is what an exact search looks in.

    A text of weight 3 counts as if it were there three times, as in BM25F. Unlike a boosted field
    for each, that ranks well when few documents have tags, and needs one posting list a word.
    """
    made = tantivy.Document()
    spelled = ""
    for text, weight in weighted:
        if text:
            spaced, words, stems = tokens.analysed(text)
            for _ in range(weight):
                made.add_text(WORDS, spaced)
            if text in spelled:  # As when a title is the opening of the text before it.
                continue
            spelled = text
            inflected = compress(words, map(ne, words, stems))
            made.add_text(SPELLINGS, " ".join([*inflected, *tokens.wholes(text)]))
            made.add_text(OPENINGS, " ".join(set(map(_OPENING, words))))
    for text in literal:
        made.add_text(CHARACTERS, tokens.characters(text))
    for name in names:
        made.add_text(NAMES, as_term(name.casefold()))
    return made


def as_term(text: str) -> str:
    """`text` made fit to be one term of a raw field, however long or broken it is."""
    if len(text) > _KEY_LENGTH:
        text = f"{text[:_KEY_LENGTH]}{zlib.crc32(text.encode(errors='replace')):08x}"
    return text if text.isascii() else tokens.encodable(text)
