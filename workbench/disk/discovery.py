"""Find the stores' files, looking only where a format can live."""

import os
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from workbench.disk.folders import within
from workbench.model.errors import Problem
from workbench.model.source import Format, Mount, Source

DEPENDENCIES = frozenset(("node_modules", "vendor", "venv", "site-packages", "target", "dist"))
# Also ends a loop of links.
_DEEPEST = 12


class Found(NamedTuple):
    sources: list[Source]
    problems: list[Problem]
    # Where a store could change or appear. Each is to be watched without recursion.
    folders: list[str]
    # While none of these paths changes, appears or goes, discovery would find the same.
    consulted: list[str]


class _Node:
    """Globs merged segment by segment, so that each folder is listed once."""

    def __init__(self, repeats: bool = False) -> None:
        self.named: dict[str, _Node] = {}
        self.wild: dict[str, _Node] = {}
        self.below: _Node | None = None
        self.repeats = repeats
        self.match: tuple[int, Format] | None = None

    def grow(self, segment: str) -> "_Node":
        if segment == "**":
            self.below = self.below or _Node(repeats=True)
            return self.below
        children = self.wild if "*" in segment or "?" in segment or "[" in segment else self.named
        return children.get(segment) or children.setdefault(segment, _Node())


@cache
def _tree(formats: tuple[Format, ...]) -> _Node:
    tree = _Node()
    for order, known in enumerate(formats):
        for pattern in known.patterns:
            node = tree
            for segment in pattern.split("/"):
                node = node.grow(segment)
            node.match = node.match or (order, known)
    return tree


class Walk:
    """Collects the files of several mounts. `allowed` judges where a link leads."""

    def __init__(self, allowed: Callable[[str], bool]) -> None:
        self.allowed = allowed
        self._sources: dict[str, Source] = {}
        self._problems: list[Problem] = []
        self._folders: dict[str, None] = {}
        self._consulted: dict[str, None] = {}

    def found(self) -> Found:
        sources = list(self._sources.values())
        return Found(sources, self._problems, list(self._folders), list(self._consulted))

    def report(self, problems: Iterable[Problem]) -> None:
        self._problems += problems

    def consult(self, path: str) -> None:
        self._consulted[path] = None

    def add(self, source: Source) -> None:
        """A file that was found another way. If a pattern gave it to another store, that holds."""
        if self._sources.get(source.file, source).store == source.store:
            self._sources[source.file] = source
            self.watch(os.path.dirname(source.file))

    def watch(self, folder: str) -> None:
        while not os.path.isdir(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        self._folders[folder] = None

    def search(self, folder: str, mount: Mount, formats: Iterable[Format]) -> None:
        # A mount's folder has "/" on Windows too, and a file must not go by two names.
        folder, tree = folder.replace("/", os.sep), _tree(tuple(formats))
        self.watch(folder)
        self._consulted[folder] = None
        if tree.named or tree.wild or tree.below:
            self._mount, self._top = mount, folder
            self._visit(folder, "", [tree], expected=True)

    def _visit(self, folder: str, local: str, nodes: list[_Node], expected: bool) -> None:
        self._consulted[folder] = None
        nodes = nodes + [node.below for node in nodes if node.below]
        if not expected and not any(node.wild or node.repeats for node in nodes):
            # One look is cheaper than listing a folder that very likely holds no store.
            names = (name for node in nodes for name in node.named)
            if not any(os.access(f"{folder}/{name}", os.F_OK) for name in names):
                return
        try:
            with os.scandir(folder) as listing:
                items = sorted(listing, key=lambda item: item.name)
        except OSError as error:
            if expected and isinstance(error, PermissionError):
                self._complain(local, "The folder can't be read", "Check its permissions")
            return
        if expected:
            self._folders[folder] = None
        for item in items:
            named = [node.named[item.name] for node in nodes if item.name in node.named]
            reached = named + _wild_matches(item, nodes)
            if reached:
                is_expected = bool(named) or (expected and bool(local))
                self._reach(item, local + item.name, reached, is_expected)

    def _reach(
        self, item: os.DirEntry[str], local: str, nodes: list[_Node], expected: bool
    ) -> None:
        file = item.path
        if item.is_symlink():
            self._consulted[file] = None
            file = os.path.realpath(file)
            if not self.allowed(file):
                if expected:
                    remedy = f"Run 'workbench approve {file}' to follow it"
                    self._complain(local, "A link that leads outside the workspace", remedy)
                return
        # `is_dir` raises for a link that leads to itself.
        if os.path.isdir(file) if item.is_symlink() else item.is_dir():
            is_loop = item.is_symlink() and within(item.path, file)
            if local.count("/") < _DEEPEST and not is_loop:
                self._visit(file, local + "/", nodes, expected)
            return
        matches = [node.match for node in nodes if node.match]
        if matches and file not in self._sources:
            known = min(matches)[1]
            sidecar = known.sidecar and os.path.join(self._top, known.sidecar)
            self._sources[file] = Source(known.name, self._mount, local, file, sidecar)
            if item.is_symlink() or not expected:
                self.watch(os.path.dirname(file))

    def _complain(self, local: str, cause: str, remedy: str) -> None:
        self._problems.append(Problem(self._mount.base + local, 1, cause, remedy))


def _wild_matches(item: os.DirEntry[str], nodes: list[_Node]) -> list[_Node]:
    name = item.name
    if name[0] == "." or name in DEPENDENCIES or (name[0] == "_" and os.path.isdir(item)):
        return []
    found = [node for node in nodes if node.repeats]
    for node in nodes:
        for glob, child in node.wild.items():
            if glob == "*" or fnmatchcase(name, glob):
                found.append(child)
    return found
