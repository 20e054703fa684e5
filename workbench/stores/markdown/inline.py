"""Stored text inside a line of Markdown that is written for people, and never read back."""

import re

from workbench.model.text import one_line, visible

_MARKS = re.compile(r"[\\`*\[\]<>|~]|&(?=#?\w+;)|(?<!\w)_|_(?!\w)")


def literal(text: str) -> str:
    """`text` on one line that renders as itself, also in a table's cell."""
    return _MARKS.sub(r"\\\g<0>", one_line(visible(text)))


def code_span(text: str) -> str:
    return "`" + one_line(visible(text)).replace("`", "'") + "`"
