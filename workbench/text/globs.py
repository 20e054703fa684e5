"""Globs: a format's patterns, and those by which an instruction file limits itself to paths."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

# A comma inside braces, as in `*.{ts,tsx}`, doesn't part two globs.
_GLOB = re.compile(r"""(?:\{[^{}]*\}|[^,\n"'])+""")
_LIST_MARK_OR_COMMENT = re.compile(r"^[ \t]*- |(?<!\S)#.*", re.M)


def fits(local: str, pattern: str) -> bool:
    """Whether a path that need not exist fits a format's pattern, folder for folder."""
    (name, _, below), (glob, _, rest) = local.partition("/"), pattern.partition("/")
    if glob == "**":
        return not rest or fits(local, rest) or (bool(below) and fits(below, pattern))
    return fnmatchcase(name, glob) and (fits(below, rest) if below and rest else below == rest)


def globs_of(value: str) -> tuple[str, ...]:
    """From a list in either style, or from one string with commas."""
    value = _LIST_MARK_OR_COMMENT.sub("", value).strip()
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    globs = (glob.strip() for glob in _GLOB.findall(value))
    return tuple(glob for glob in globs if glob not in ("", "null", "~"))


def matches(path: str, globs: Sequence[str]) -> bool:
    """As in .gitignore, a glob with no slash holds at any depth, and a folder covers its files."""
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.MATCHBASE | glob.NEGATE
    whole = [each.removeprefix("./").strip("/") for each in globs]
    with suppress(PatternLimitException):
        return glob.globmatch(path, [*whole, *(f"{each}/**" for each in whole)], flags=flags)
    return False
