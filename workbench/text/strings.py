"""Small things done to stored text everywhere."""

import re
import zlib
from collections.abc import Sequence

# Controls, and the characters that reorder or hide text. Joiners stay: scripts and emoji need them.
_UNPRINTABLE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
# A colour, a move of the cursor or the like.
TERMINAL_CODE = r"\x1b\[[0-?]*[ -/]*[@-~]"


def visible(text: str) -> str:
    """`text` with whatever a terminal would obey written out, as \\x1b or \\u202e."""
    # Most text passes this, which spares a short run the compiling of the pattern.
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


def storable(text: str) -> str:
    """With "?" for half a character, which a JSON escape can spell and no file can hold."""
    return text.encode(errors="replace").decode()


def without_terminal_codes(text: str) -> str:
    return re.sub(TERMINAL_CODE, "", text)


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(text.split())
    return line if limit is None else shortened(line, limit)


def shortened(line: str, limit: int) -> str:
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest as it is."""
    return text[:1].upper() + text[1:]


def checksum(data: bytes) -> str:
    """Sixteen hex digits, without the cost of importing hashlib. Users' folders are named by it."""
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def normalised(text: str) -> str:
    """What two exact duplicates have in common."""
    return one_line(text).casefold()


def slug(text: str, limit: int = 48) -> str:
    """A safe file name for `text`, or "" when it has no letter or digit."""
    words = "-".join(re.findall(r"[^\W_]+", text.casefold()))
    return words if len(words) <= limit else words[: limit + 1].rpartition("-")[0] or words[:limit]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else _plural(noun)}"


def listed(names: Sequence[str], last: str = "and") -> str:
    """As in "a, b and c"."""
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _plural(noun: str) -> str:
    if noun.endswith("is"):
        return noun.removesuffix("is") + "es"
    return re.sub(r"(?<![aeiou])y$", "ie", noun) + "s"


def split_tags(*texts: str) -> tuple[str, ...]:
    tags = (one_line(tag) for text in texts for tag in text.replace("，", ",").split(","))
    return tuple(dict.fromkeys(filter(None, tags)))


def lines_of(text: str) -> list[str]:
    """Lines that each end in "\\n". Unlike `str.splitlines`, it leaves U+2028 alone."""
    return [line + "\n" for line in text.removesuffix("\n").split("\n")] if text else []
