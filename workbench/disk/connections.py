"""What the user has let the workbench reach outside a workspace."""

import json
import os
from typing import NamedTuple

from workbench.disk.folders import Folders
from workbench.disk.reading import read_text
from workbench.model.errors import BadFile, Problem, check_version
from workbench.model.plan import Rewrite

VERSION = 1


class Connections(NamedTuple):
    """All paths are resolved."""

    # Agent's name -> its home, which is read and written.
    agents: dict[str, str]
    # Transcript files and folders, read only.
    sessions: list[str]
    # Workspace root -> repositories whose shared rules it reads.
    shared: dict[str, list[str]]
    # Workspace root -> files and folders outside it that it may read and write.
    approved: dict[str, list[str]]

    def dumps(self) -> str:
        return json.dumps({"version": VERSION, **self._asdict()}, indent=2) + "\n"


def connections_file(folders: Folders) -> str:
    return os.path.join(folders.config, "connections.json")


def load_connections(folders: Folders) -> Connections:
    file = connections_file(folders)
    try:
        saved = json.loads(read_text(file) or "{}")
        check_version(saved.get("version"), VERSION, file)
        return Connections(
            {name: os.fspath(home) for name, home in saved.get("agents", {}).items()},
            _paths(saved.get("sessions", [])),
            {root: _paths(paths) for root, paths in saved.get("shared", {}).items()},
            {root: _paths(paths) for root, paths in saved.get("approved", {}).items()},
        )
    except (ValueError, TypeError, AttributeError) as error:
        line, remedy = getattr(error, "lineno", 1), "Correct it, or remove it and connect again"
        raise BadFile(Problem(file, line, f"Damaged ({error})", remedy)) from None


def save_edit(folders: Folders, connections: Connections) -> Rewrite:
    """The edit that makes `connections` the saved ones."""
    file = connections_file(folders)
    return Rewrite(file, read_text(file), connections.dumps())


def with_paths(table: dict[str, list[str]], root: str, *paths: str) -> dict[str, list[str]]:
    return table | {root: list(dict.fromkeys([*table.get(root, []), *paths]))}


def _paths(saved: list[str]) -> list[str]:
    if not all(map(os.path.isabs, saved)):
        raise ValueError("expected a list of absolute paths")
    return list(saved)
