"""Links into the queue. Its files move on, so no lasting document may point at them."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from workbench.model.errors import Problem, Refusal
from workbench.model.plan import Replace
from workbench.stores.base import Files, Flaw
from workbench.stores.markdown import Page

_QUEUE = "incoming/learnings"
_DURABLE = ("AGENTS.md", "CLAUDE.md", "notes", "specs", "docs", "knowledge", "rules")
_DEPTH = 4
_LINK = re.compile(r"\[([^\[\]\n]*+)\]\(([^()\n]*+)\)")
_SIBLING = re.compile(r"(?:\./)?\d{8}-[^/]*\.md(?:#.*)?")
_WORD = re.compile(r"[^\s()\[\]\"',;，。、（）]++")
# A file in the queue, and not the pattern of its names.
_QUEUE_FILE = re.compile(rf"{_QUEUE}/(?!YYYY)\w[\w.-]{{0,200}}\.md")


def without_links(text: str) -> str:
    def unlinked(link: re.Match[str]) -> str:
        return link[1] if _QUEUE in link[2] or _SIBLING.fullmatch(link[2]) else link[0]

    def unnamed(word: re.Match[str]) -> str:
        if _QUEUE not in word[0]:
            return word[0]
        what = "an earlier learning" if ".md" in word[0] else "the learnings queue"
        return what + word[0][len(word[0].rstrip(".:!?")) :]

    return _WORD.sub(unnamed, _LINK.sub(unlinked, text))


def links_from_documents(files: Files) -> Iterator[Flaw]:
    for path, text in _documents(files, _DURABLE, _DEPTH):
        page = Page(text if _QUEUE in text else "")
        for index, line in enumerate(page.lines):
            if page.roles[index] != "code" and _QUEUE_FILE.search(line):
                cause = "This links into the file queue, whose files move to history"
                problem = Problem(path, index + 1, cause, "Say here what the file says")
                # Dropping a link keeps its words. A bare path needs a person's rewording.
                new = _LINK.sub(lambda link: link[1] if _QUEUE in link[2] else link[0], line)
                safe = not _QUEUE_FILE.search(new) and path.endswith(".md")
                yield problem, [Replace(path, line, new, index + 1)] if safe else []


def _documents(files: Files, paths: Sequence[str], depth: int) -> Iterator[tuple[str, str]]:
    for path in paths:
        try:
            if path.endswith((".md", ".yaml", ".yml")):
                yield path, files.read(path) or ""
            elif depth and "." not in posixpath.basename(path):
                below = [f"{path}/{name}" for name in files.names(path) if name != "node_modules"]
                yield from _documents(files, below, depth - 1)
        except Refusal:
            continue  # It is no store of ours, so being unreadable is not our finding.
