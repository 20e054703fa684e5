"""Skip discovery while nothing that it looked at has changed.

With thousands of store files, listing their folders costs a command more than searching does.
"""

import json
import os
from contextlib import suppress

from workbench.disk.discovery import Found
from workbench.disk.folders import write_private
from workbench.disk.site import Site
from workbench.model.errors import Problem
from workbench.search.changes import signature
from workbench.search.snapshot import Catalog

# With fewer files than this, discovery is as quick as the shortcut.
WORTHWHILE = 100


class DiscoveryCache:
    """A note that some commit of the index was equal to the files, and how they looked then."""

    def __init__(self, site: Site, folder: str) -> None:
        self._site, self._file = site, os.path.join(folder, "discovery.json")

    def record(self, catalog: Catalog, found: Found, since: int) -> None:
        """`since` is when discovery began, in nanoseconds. Nothing may have moved after that."""
        if len(found.sources) < WORTHWHILE:
            return
        site = self._site
        files = (file for source in found.sources for file in (source.file, source.sidecar) if file)
        reached = (site.connections.shared, site.connections.approved)
        outside = (folder for by_root in reached for folder in by_root.get(site.root, ()))
        paths = list(dict.fromkeys([*found.consulted, *files, *outside, *site.decision_files]))
        if not (now := signature(*paths, since=since)).fresh:
            note = [self._context(catalog), now.value, paths, found.problems]
            with suppress(OSError):
                write_private(self._file, json.dumps(note).encode())

    def problems(self, catalog: Catalog) -> list[Problem] | None:
        """What discovery would report, or None if it has to run again."""
        if len(catalog.files) < WORTHWHILE:
            return None
        with suppress(OSError, ValueError, TypeError), open(self._file, "rb") as stream:
            context, value, paths, problems = json.load(stream)
            if context == self._context(catalog) and value == signature(*paths).value:
                return list(map(Problem._make, problems))
        return None

    def _context(self, catalog: Catalog) -> str:
        site = self._site
        return repr([catalog.generation, site.settings, site.connections, site.config_problems])
