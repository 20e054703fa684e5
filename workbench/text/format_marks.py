"""The versions that our Markdown formats name near the top of a file."""

import re

from workbench.model.errors import check_version

HEAD_BYTES = 8192
_MARKS = (
    # An archive.
    r"<!-- workbench archive, version (\d{1,9})\b",
    # A team candidate, and an imported issue.
    r"- \*\*Source:\*\* (?:team mine|GitHub)\r?\n(?:- .*\n)*?- \*\*Format:\*\* (\d{1,9})\b",
)
# Of all three, so far.
VERSION = 1


def check_format(head: bytes, path: str) -> None:
    """Refuse a Markdown file that opens as a later release writes it."""
    text = head[:HEAD_BYTES].decode(errors="replace")
    if "workbench archive" in text or "**Format:**" in text:
        for found in filter(None, (re.search(f"(?m)^{mark}", text) for mark in _MARKS)):
            check_version(int(found[1]), VERSION, path, 1 + text.count("\n", 0, found.start(1)))
