"""Our server in an agent's list of MCP servers, which is a JSON object or a TOML table."""

from collections.abc import Mapping

from workbench.clients import toml_settings
from workbench.clients.hook_settings import FILE, REMEDY, json_object
from workbench.clients.record import Mcp, Row
from workbench.clients.transcript_values import table
from workbench.model.errors import BadFile, Problem
from workbench.text.json_splice import appended, literal, removed, replaced, start_of, with_values

NAME = "workbench"
_PROGRAM_KEYS = ("command", "args")


def server_in(text: str | None, path: str, mcp: Mcp) -> Row | None:
    """The server of our name, whoever listed it."""
    servers = _settings(text, path).get(mcp.key, {})
    if not isinstance(servers, dict):
        raise BadFile(Problem(path, 1, f'"{mcp.key}" is not an object', REMEDY))
    return table(servers[NAME]) if NAME in servers else None


def program_of(server: Row) -> str:
    command = server.get("command")
    return str(command[0] if isinstance(command, list) and command else command or "")


def with_server(
    text: str | None, path: str, mcp: Mcp, program: list[str]
) -> tuple[str, dict[str, str]]:
    """The new text, and how each empty thing that now holds the server was written before.

    Of a server that is there already, only the command changes.
    """
    entry, trail = mcp.entry(program), (mcp.key, NAME)
    if text and (server := server_in(text, path, mcp)) is not None:
        changes = {key: entry[key] for key in _PROGRAM_KEYS if entry.get(key) != server.get(key)}
        if _is_toml(path):
            return toml_settings.with_values(text, trail, changes), {}
        return with_values(text, changes, start_of(text, trail)), {}
    settings = _settings(text, path)
    empties = {} if settings or text is None else {FILE: text}
    if _is_toml(path):
        text = toml_settings.with_table(text or "", trail, entry)
        return toml_settings.with_top_line(text, mcp.top_line), empties
    text = text if text and settings else "{}\n"
    if mcp.key not in settings:
        return appended(text, (), {NAME: entry}, mcp.key), empties
    empties |= {} if settings[mcp.key] else {mcp.key: literal(text, [mcp.key])}
    return appended(text, [mcp.key], entry, NAME), empties


def without_server(text: str, path: str, mcp: Mcp, empties: Mapping[str, str]) -> str | None:
    """`text` less the server and whatever was there only to hold it. None is no file."""
    is_listed = server_in(text, path, mcp) is not None
    if _is_toml(path):
        left = toml_settings.without_top_line(text, mcp.top_line)
        left = toml_settings.without_tables(left, [(mcp.key, NAME)] * is_listed)
        return left if left.strip() or left == text else empties.get(FILE)
    if not is_listed:
        return text
    settings = _settings(text, path)
    if len(settings[mcp.key]) > 1:
        return removed(text, (mcp.key, NAME))
    if mcp.key in empties:
        return replaced(text, [mcp.key], empties[mcp.key])
    return removed(text, [mcp.key]) if len(settings) > 1 else empties.get(FILE)


def _settings(text: str | None, path: str) -> Row:
    if not (text and text.strip()):
        return {}
    return toml_settings.loaded(text, path) if _is_toml(path) else json_object(text, path)


def _is_toml(path: str) -> bool:
    return path.endswith(".toml")
