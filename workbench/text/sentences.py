"""Where sentences end, and shortening a text by whole ones, so that it still says what it said."""

import re
from collections.abc import Iterator

OMISSION = "…"

_ITEM = r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]"
# Before a blank line, a list item, a heading, a table's row or a bold label.
_BLOCK_END = rf"(?=\n(?:\s*\n|{_ITEM}|#|\||\*\*[^*\n]+(?::\*\*|\*\*:)))"
# Code and brackets are passed over. A full stop after "e.g" or a number ends no sentence.
_NO_STOP = r"`[^`\n]*`|\([^()]*\)|(?:\b(?:[a-zA-Z]|vs|etc|cf|bzw|ggf)|^\s*\d+)\."
_STOP = _NO_STOP + r"|([.!?][*_\"'”]*(?=\s+[^a-z\s])|[。！？][*_”]*)"
# People who type in haste start a sentence in lower case.
_STOP_IN_ANY_CASE = _NO_STOP + r"|([.!?][*_\"'”]*(?=\s)|[。！？][*_”]*)"
# The same without its wide characters, which are slow to compile.
_ASCII_STOP = _NO_STOP + r"|([.!?][*_\"']*(?=\s+[^a-z\s]))"
# A sentence with one of these may limit what stands before it, or is an order of its own.
_BINDS = (
    r"(?i)\b(?:unless|except\w*|exempt\w*|however|only|until|provided|appl(?:y|ies)|allowed"
    r"|permitted|(?:is|are) (?:fine|ok|okay)|may|must|außer|ausnahme|nur|sauf|seulement|salvo"
    r"|excepto|solo|кроме|только)\b"
    r"|^\W*(?:but|otherwise|instead|if|when\w*|in|on|for|during|not|never|always|do not|don.t|skip"
    r"|aber|wenn|nie|si|если)\b"
    r"|除|但|仅|僅|只|如果|若|例外|否则|必须|禁止|不要|ただし|場合|のみ|경우|다만"
)


def abridged(text: str, limit: int, *, binding: bool = False) -> str:
    """The opening sentences of `text` that fit in `limit`, with a mark where some are left out.

    A `binding` text, such as a rule, is never cut inside a sentence and keeps each later sentence
    that may limit it. It can therefore come back longer than `limit`.
    """
    is_one_sentence = text.isascii() and not any(map(text.__contains__, (". ", "! ", ".*", "\n")))
    if len(text) <= limit or (binding and is_one_sentence):
        return text
    first, *rest = list(_statements(text if binding else text[: 20 * limit + 2000], limit)) or [""]
    if len(first) > limit and not binding:
        return _cut(first, limit)
    kept, skipped = first, ""
    for statement in rest:
        if not skipped and len(kept) + len(statement) <= limit - 2:
            kept += statement
        elif not (binding and re.search(_BINDS, statement)):
            skipped += statement
        else:
            # An item of a list means nothing without the lead-in and the items above it.
            is_needed = not skipped or re.search(rf"\n(?:{_ITEM}|#)", skipped + statement)
            kept, skipped = kept + (skipped if is_needed else f" {OMISSION}") + statement, ""
    if len(kept := kept.strip()) >= len(text.strip()) - 2:
        return text
    if binding and not skipped and OMISSION in kept:
        return kept
    kept = kept.removesuffix(f" {OMISSION}")
    return kept + ("\n" if kept.endswith(("```", "~~~")) else " ") + OMISSION


def first_sentence(text: str) -> str:
    text = text[:2000].strip()
    block = re.split(_BLOCK_END, text, maxsplit=1)[0] if "\n" in text else text
    return next(sentences(block), "").strip()


def _statements(text: str, limit: int) -> Iterator[str]:
    """Sentences and blocks of code, each with the space before it and with its lead-in."""
    pieces = [text]
    if "```" in text or "~~~" in text:
        from workbench.text.markdown import split_code

        pieces = split_code(text)
    # Of several examples, the first is often the wrong way: all of them stay, or none.
    shows_code = len(pieces) == 3 and len(pieces[1]) < limit * 0.7
    lead = ""
    for at, piece in enumerate(pieces):
        if at % 2:
            if shows_code:
                yield f"{lead}\n{piece.rstrip()}"
            elif len(lead.split()) > 4 or len(pieces) == 3:
                yield f"{lead} {OMISSION}"
            lead = ""
            continue
        for block in re.split(_BLOCK_END, ("\n" if at else "") + piece.rstrip()):
            for sentence in sentences(block):
                lead += sentence
                if not _leads_in(sentence):
                    yield lead
                    lead = ""
    if lead.strip():
        yield lead


def sentences(block: str, *, any_case: bool = False) -> Iterator[str]:
    """Each with the space before it. With `any_case`, one may start in lower case."""
    start, usual = 0, _ASCII_STOP if block.isascii() else _STOP
    for stop in re.finditer(_STOP_IN_ANY_CASE if any_case else usual, block):
        if stop[1]:
            yield block[start : stop.end()]
            start = stop.end()
    if block[start:].strip():
        yield block[start:]


def _leads_in(sentence: str) -> bool:
    bare = sentence.strip()
    is_label = bare.startswith("**") and bare.endswith("**") and len(bare.split()) < 4
    return is_label or bare.startswith("#") or bare.rstrip("*_").endswith((":", "："))


def _cut(sentence: str, limit: int) -> str:
    opening = sentence[: max(limit - 1, 1)]
    whole_words = opening.rpartition(" ")[0]
    return (whole_words if len(whole_words) > limit // 2 else opening).strip() + OMISSION
