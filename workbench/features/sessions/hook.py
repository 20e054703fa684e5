"""The sessions' step of the session-start hook. It imports little."""

import os
from collections.abc import Mapping

from workbench.disk import detach
from workbench.disk.folders import is_younger, write_private
from workbench.disk.paths import WorkspacePaths
from workbench.text.dates import DAY


def keep_sessions(paths: WorkspacePaths, event: Mapping[str, object]) -> None:
    """Agents delete old transcripts, so the copy can't wait until someone searches."""
    stamp = os.path.join(paths.folders.state, "sessions-kept")
    if (paths.connections.agents or paths.connections.sessions) and not is_younger(stamp, DAY):
        write_private(stamp, b"")
        detach.start(paths.root, "sessions", "list", "--limit", "1")
