"""MEMORY.md as an index of topic files, and how much of it Claude Code loads."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from workbench.model.plan import Append, Edit
from workbench.stores.base import lines_of
from workbench.stores.freeform.placing import below
from workbench.stores.markdown import Page, marker

INDEX = "MEMORY.md"
HEADER = "# Memory\n"
LOADED_LINES = 200
LOADED_BYTES = 25_000

_FILE = r"(?:\./)?([^\s/()<>\[\]`|*][^/()<>\[\]`|]{0,200}?\.md)"
_LINK = rf"(?<!\\)\[(?:\\.|[^\[\]\\])*+\]\(<?{_FILE}>?\)"
# With no link, a name in capitals, such as CLAUDE.md, opens a note about the repository's own file.
_NAMED = rf"(?!`?[A-Z_]+\.md)(?:`{_FILE}`|([\w.-]{{1,200}}\.md)(?=\**(?::| [—–-] )))"
_POINTER = re.compile(rf"\**(?:{_LINK}|{_NAMED})")
_ROW = re.compile(rf"{_LINK}|^\s*\|\s*(?!`[A-Z_]+\.md)`{_FILE}`\s*\|")


class LoadMeter(NamedTuple):
    lines: int
    size: int
    line_limit: int = LOADED_LINES
    size_limit: int = LOADED_BYTES

    @property
    def share(self) -> float:
        """How full the fuller limit is. Above 1, the end of the file is not loaded."""
        return max(self.lines / self.line_limit, self.size / self.size_limit)

    def __str__(self) -> str:
        size = f"{self.size / 1000:.1f}/{self.size_limit // 1000} KB"
        return f"{self.lines}/{self.line_limit} lines, {size}"


def load_meter(text: str) -> LoadMeter:
    return LoadMeter(len(lines_of(text)), len(text.encode(errors="replace")))


def target_of(line: str) -> str | None:
    """The topic file that an index line points at."""
    if opener := marker(line):
        found = _POINTER.match(line, len(opener))
    else:
        found = _ROW.search(line) if line.lstrip().startswith("|") else None
    return unquote(found[found.lastindex or 0]) if found else None


def pointers(page: Page) -> list[tuple[int, str]]:
    """Each index line, and its file."""
    shown = ((i, target_of(line)) for i, line in enumerate(page.lines) if not page.hidden(i))
    return [(index, name) for index, name in shown if name]


def pointer(name: str, title: str, description: str) -> str:
    shown = re.sub(r"[\[\]\\]", "", title)
    return f"- [{shown}]({quote(name)})" + (f" — {description}\n" if description else "\n")


def listed(page: Page, line: str) -> Edit:
    """Put an index line after the last one."""
    starts = {index for index, _ in pointers(page)}
    last = [bullet for bullet in page.bullets() if bullet.start in starts][-1:]
    if last and marker(line):
        return below(page, last[0].end, last[0].marker + line[len(marker(line)) :])
    if starts and not last and not marker(line):
        return below(page, max(starts) + 1, line)
    return Append(page.path, line, HEADER, gap=True)
