"""What the user has set, and what they have let the workbench reach outside a workspace."""

import json
import os
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.disk.folders import Folders, write_private
from workbench.disk.reading import read_text
from workbench.model import limits
from workbench.model.errors import BadFile, Problem, check_version
from workbench.model.settings import ConfigFile, Settings

if TYPE_CHECKING:
    from workbench.model.plan import Rewrite

_CONNECTIONS_VERSION = 1


class Connections(NamedTuple):
    """`connections.json`. All paths are resolved."""

    # Agent's name -> its home, which is read and written.
    agents: dict[str, str]
    # Transcript files and folders, read only.
    sessions: list[str]
    # Workspace root -> repositories whose shared rules it reads.
    shared: dict[str, list[str]]
    # Workspace root -> files and folders outside it that it may read and write.
    approved: dict[str, list[str]]

    def dumps(self) -> str:
        return json.dumps({"version": _CONNECTIONS_VERSION, **self._asdict()}, indent=2) + "\n"


def connections_file(folders: Folders) -> str:
    return os.path.join(folders.config, "connections.json")


def load_connections(folders: Folders) -> Connections:
    file = connections_file(folders)
    try:
        saved = json.loads(read_text(file) or "{}")
        check_version(saved.get("version"), _CONNECTIONS_VERSION, file)
        return Connections(
            {name: os.fspath(home) for name, home in saved.get("agents", {}).items()},
            _paths(saved.get("sessions", [])),
            {root: _paths(paths) for root, paths in saved.get("shared", {}).items()},
            {root: _paths(paths) for root, paths in saved.get("approved", {}).items()},
        )
    except (ValueError, TypeError, AttributeError) as error:
        line, remedy = getattr(error, "lineno", 1), "Correct it, or remove it and connect again"
        raise BadFile(Problem(file, line, f"Damaged ({error})", remedy)) from None


def save_edit(folders: Folders, connections: Connections) -> "Rewrite":
    """The edit that makes `connections` the saved ones."""
    from workbench.model.plan import Rewrite

    file = connections_file(folders)
    return Rewrite(file, read_text(file), connections.dumps())


def with_paths(table: dict[str, list[str]], root: str, *paths: str) -> dict[str, list[str]]:
    return table | {root: list(dict.fromkeys([*table.get(root, []), *paths]))}


def _paths(saved: list[str]) -> list[str]:
    if not all(map(os.path.isabs, saved)):
        raise ValueError("expected a list of absolute paths")
    return list(saved)


def load_settings(layers: list[ConfigFile], cache_folder: str) -> tuple[Settings, list[Problem]]:
    """Later layers win. A setting that is wrong is reported and keeps its earlier value."""
    texts, problems = [], []
    for layer in layers:
        try:
            if text := read_text(layer.file, layer.path, limits.YAML_BYTES):
                texts.append((layer, text))
        except BadFile as error:
            problems.append(error.problem)
    if not texts:
        return Settings(), problems
    values, found = _validated(texts, os.path.join(cache_folder, "settings.json"))
    settings = Settings(**{name: _frozen(value) for name, value in values.items()})
    return settings, problems + [Problem(*problem) for problem in found]


def _validated(texts: list[tuple[ConfigFile, str]], cache: str) -> tuple[dict[str, Any], list[Any]]:
    """Validation is slow to import, so its result is cached by the files' text."""
    key = json.dumps([Settings._fields, texts])
    with suppress(BadFile, ValueError, TypeError):
        cached_key, values, problems = json.loads(read_text(cache) or "")
        if cached_key == key:
            return values, problems
    from workbench.disk.config_schema import validate

    values, problems = validate(texts)
    with suppress(OSError):
        write_private(cache, json.dumps([key, values, problems]).encode())
    return values, problems


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
