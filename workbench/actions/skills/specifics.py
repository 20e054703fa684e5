"""What two look-alike passages must share to be the same one: numbers, identifiers, negations."""

import re
from collections.abc import Sequence

from workbench.stores.markdown import Page

_WORD = re.compile(r"-{0,2}[A-Za-z0-9_$@]+(?:[-./:'’][A-Za-z0-9_]+)*|[<>!=]=|[<>]|[不别勿]")
_CODE_TOKEN = re.compile(r"\w+|[-+*/%<>=!&|^~$]")
_CODE_SPAN = re.compile(r"`([^`]+)`")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)\s")
_LOOKS_LIKE_CODE = re.compile(r"=|\w\(|[{}]|^\s*\$ |\s--?[a-z]|^\s*[a-z][\w-]*: \S+\s*$")
_IDENTIFIER = re.compile(r"[\d_$@./:<>=不别勿]|^-|.[A-Z]")
_DECISIVE = frozenset(
    "no not never none nor cannot without always "  # noqa: SIM905
    "zero one two three four five six seven eight nine ten once twice true false".split()
)


def code_lines(text: str) -> list[bool]:
    """For each line, whether it is in a fenced block."""
    return [*(role == "code" for role in Page(text, "").roles), False]


def same_specifics(these: Sequence[str], those: Sequence[str], fenced: Sequence[bool]) -> bool:
    for this, that, is_fenced in zip(these, those, fenced, strict=True):
        bare = (_CODE_SPAN.sub("", line) for line in (this, that))
        is_code = is_fenced or any(map(_LOOKS_LIKE_CODE.search, bare))
        # A name is a name on both sides, even if only one of them puts it in backticks.
        quoted = set(_WORD.findall(" ".join(_CODE_SPAN.findall(this) + _CODE_SPAN.findall(that))))
        if _specifics(this, is_code, quoted) != _specifics(that, is_code, quoted):
            return False
    return True


def _specifics(line: str, is_code: bool, quoted: set[str]) -> list[str]:
    """In code every word and operator counts, up to a comment."""
    code = _COMMENT.split(line, maxsplit=1)[0] if is_code else ""
    found = _CODE_TOKEN.findall(code)
    for word in _WORD.findall(line, len(code)):
        if word in quoted or _IDENTIFIER.search(word):
            found.append(word)
        elif word.lower() in _DECISIVE or word.endswith(("n't", "n’t")):
            found.append("not" if word.lower().endswith(("'t", "’t", "not")) else word.lower())
    return found
