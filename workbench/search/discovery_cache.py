"""A note that some commit of the index was equal to the files, and how they looked then.

Checking it costs a stat for each file and folder, which over thousands is more than a hook can
spend. So the note has three parts, and a hook checks only as far as its answer depends on.
"""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from workbench.disk.folders import is_younger, remove, write_private
from workbench.disk.paths import WorkspacePaths
from workbench.model.errors import Problem
from workbench.model.source import Source
from workbench.search.changes import signature

if TYPE_CHECKING:
    from workbench.disk.discovery import Found

_INDEX_VERSION = 2
NOTE = "discovery.jsonl"
# "busy" is the files that may bind, those changed most lately, and the folders of both. "folders"
# adds the other folders, so that no new file is missed. "all" adds the quiet files.
Extent = Literal["busy", "folders", "all"]
_PARTS: dict[Extent, int] = {"busy": 1, "folders": 2, "all": 3}
# Up to the first count, every file is busy. A stat for each of those is cheap enough.
FEW_FILES, BUSY_FILES = 500, 100
# A part is checked anyway when it has not been for this long.
TRUSTED_SECONDS = 600


def index_path(paths: WorkspacePaths) -> str:
    return os.path.join(paths.own.cache, f"entries-{_INDEX_VERSION}")


def may_bind(source: Source) -> bool:
    """Whether it is a file of rules or a profile, which every session is given."""
    is_a_domains = source.store == "domain" and source.local.endswith("/rules.md")
    return is_a_domains or source.store in ("rules", "profile")


class DiscoveryCache:
    """The file has a line for what the note is about, and then one for each part."""

    def __init__(self, paths: WorkspacePaths) -> None:
        self._paths, self._file = paths, os.path.join(index_path(paths), NOTE)
        # Whether the last check left a part out.
        self.was_partial = False

    def record(self, generation: str, found: "Found", since: int) -> None:
        """`since` is when discovery began, in nanoseconds. Nothing may have moved after that."""
        rows: list[object] = [[self._context(generation), found.problems]]
        for part in self._parts(found):
            if (now := signature(*part, since=since)).fresh:
                return
            rows.append([now.value, part])
        with suppress(OSError):
            write_private(self._file, "\n".join(map(json.dumps, rows)).encode())

    def problems(self, generation: str, extent: Extent = "all") -> list[Problem] | None:
        """What discovery would report, or None if it has to run again."""
        self.was_partial = False
        with suppress(OSError, ValueError, TypeError):
            head, *parts = self._lines()
            context, problems = json.loads(head)
            if context != self._context(generation):
                return None
            is_trusted = is_younger(self._file, TRUSTED_SECONDS)
            checked = parts[: _PARTS[extent]] if is_trusted else parts
            if self._holds(checked, is_whole=checked == parts):
                self.was_partial = checked != parts
                return list(map(Problem._make, problems))
        return None

    def check_quiet_files(self) -> None:
        """Where no one waits for an answer: check what hooks leave out, so that the next knows."""
        with suppress(OSError, ValueError, TypeError):
            if quiet := self._lines()[1 + _PARTS["busy"] :]:
                self._holds(quiet, is_whole=True)

    def _lines(self) -> list[bytes]:
        with open(self._file, "rb") as stream:
            return stream.readlines()

    def _holds(self, parts: Sequence[bytes], is_whole: bool) -> bool:
        """A note that fails is removed. Otherwise its time says when all of it last held."""
        if not parts or any(v != signature(*paths).value for v, paths in map(json.loads, parts)):
            with suppress(OSError):
                remove(self._file)
            return False
        if is_whole:
            with suppress(OSError):
                os.utime(self._file)
        return True

    def _parts(self, found: "Found") -> list[list[str]]:
        paths = self._paths
        files = (file for source in found.sources for file in (source.file, source.sidecar) if file)
        outside = (*paths.shared, *paths.approved)
        every = dict.fromkeys([*found.consulted, *files, *outside, *paths.decision_files])
        plain = [s.file for s in found.sources if not (may_bind(s) or s.sidecar)]
        if len(plain) <= FEW_FILES:
            return [list(every)]
        quiet = set(sorted(plain, key=_last_written)[:-BUSY_FILES])
        folders = set(map(os.path.dirname, quiet))
        folders -= {os.path.dirname(path) for path in every if path not in quiet}
        busy = [path for path in every if path not in quiet and path not in folders]
        return [busy, sorted(folders), sorted(quiet)]

    def _context(self, generation: str) -> str:
        paths = self._paths
        reach = paths.root, paths.earlier, paths.connections, paths.user_places()
        return repr([generation, paths.settings, reach, paths.config_problems])


def _last_written(file: str) -> float:
    try:
        return os.path.getmtime(file)
    except OSError:
        return time.time()
