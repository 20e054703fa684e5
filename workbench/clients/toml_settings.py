"""Add tables to an agent's TOML settings and take them out, leaving the other lines as they are."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from workbench.clients.hook_settings import REMEDY
from workbench.clients.record import Row
from workbench.model.errors import BadFile, Problem

# Keys, from the top.
Trail = Sequence[str]
# A header, and its lines up to a gap or the next header.
_TABLE = r"(?m)^(\[[^\n]+\])\n(?:[^\[\n#][^\n]*\n?)*"


def loaded(text: str, path: str) -> Row:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = int(at[1]) if (at := re.search(r"at line (\d+)", str(error))) else 1
        raise BadFile(Problem(path, line, f"Not valid TOML ({error})", REMEDY)) from None


def with_table(text: str, trail: Trail, values: Mapping[str, object]) -> str:
    import tomlkit

    longer = text + "\n" * bool(text) + f"[{'.'.join(trail)}]\n{tomlkit.dumps(values)}"
    with suppress(tomllib.TOMLDecodeError):
        tomllib.loads(longer)
        return longer
    # The table above it is written inline, so no header can add to it.
    inline = tomlkit.inline_table()
    inline.update(values)
    return with_values(text, trail[:-1], {trail[-1]: inline})


def with_top_line(text: str, line: str) -> str:
    """`text` with a line that sets a key, unless that is set. Editors' directives stay first."""
    if tomllib.loads(line).keys() <= tomllib.loads(text).keys():
        return text
    return re.sub(r"\A(?:#:.*\n)*", lambda directives: f"{directives[0]}{line}\n", text, count=1)


def without_top_line(text: str, line: str) -> str:
    return re.sub(rf"(?m)^{re.escape(line)}\n", "", text, count=1) if line else text


def with_values(text: str, trail: Trail, values: Mapping[str, object]) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    _at(document, trail).update(values)
    return document.as_string()


def without_tables(text: str, trails: Iterable[Trail]) -> str:
    """The reverse of `with_table`. tomlkit would leave the blank line that came with each."""
    import tomlkit

    for trail in trails:
        document = tomlkit.parse(text)
        del _at(document, trail[:-1])[trail[-1]]
        wanted = _without_empties(document.unwrap())
        left = _cut(text, trail, wanted)
        text = document.as_string() if left is None else left
    return text


def _cut(text: str, trail: Trail, wanted: Row) -> str | None:
    """`text` less the lines of that one table, if what remains says `wanted`."""
    for found in re.finditer(_TABLE, text):
        with suppress(tomllib.TOMLDecodeError, LookupError, TypeError):
            if _at(tomllib.loads(found[1]), trail) == {}:
                before, after = text[: found.start()], text[found.end() :]
                is_spare = before.endswith("\n\n") or after[:1] in ("", "\n")
                left = (before.removesuffix("\n") if is_spare else before) + after
                return left if _without_empties(tomllib.loads(left)) == wanted else None
    return None


def _without_empties(table: Row) -> Row:
    inner = {k: _without_empties(v) if isinstance(v, dict) else v for k, v in table.items()}
    return {key: value for key, value in inner.items() if value != {}}


def _at(value: Any, trail: Trail) -> Any:
    for key in trail:
        value = value[key]
    return value
