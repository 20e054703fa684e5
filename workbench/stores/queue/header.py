"""A queue file's frontmatter: read as it was meant, and repaired as its owner's archiver needs."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from workbench.model import limits
from workbench.model.errors import BadFile, Problem
from workbench.model.text import one_line
from workbench.model.times import now, parse_time
from workbench.stores.base import lines_of
from workbench.stores.structured import load_saved_yaml, load_yaml, split_frontmatter, yaml_string

# In triage order, with each one's rank. A file with no signal comes after them all.
SIGNALS = {
    "spec-gap": 10,
    "spec-contradiction": 15,
    "spec-ambiguity": 20,
    "design-question": 30,
    "concern": 40,
    "tooling-issue": 45,
    "process-issue": 45,
}

_KEY = re.compile(r"([^\W\d][\w -]{0,60}):(?=\s)")
_ALIAS = re.compile(r"(?:^|[\s\[{,])\*[\w-]")
# Quoted, a block, or a word on the key's own line: a `*` in it is only a character.
_TEXT = re.compile(r"""[ \t]*+["'|>\w].*""", re.S)
_FULL_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)")


class Item(NamedTuple):
    """One top-level key, as it is spelled."""

    key: str
    value: Any
    # Whether YAML reads it as it was meant.
    sound: bool


class Header:
    def __init__(self, path: str, text: str) -> None:
        frontmatter = split_frontmatter(text, titled=True)
        block, yaml, self.body = frontmatter
        # The archiver finds no frontmatter below a title.
        self.title_above = frontmatter.above.strip()
        self.present = bool(block)
        self.problem: Problem | None = None
        loaded = None
        try:
            loaded = load_yaml(yaml, path, frontmatter.first_line)
        except BadFile as bad:
            self.problem = bad.problem
        self._block = block
        self._parts = [] if len(yaml) > limits.YAML_BYTES else _parts(yaml)
        whole = loaded if isinstance(loaded, dict) else {}
        items = (_item(key, lines, whole) for key, lines in self._parts if key)
        self.items = {item.key.lower(): item for item in items}

    def value(self, key: str) -> Any:
        return self.items[key].value if key in self.items else None

    def word(self, key: str) -> str | None:
        value = self.value(key)
        return None if value is None or isinstance(value, dict) else _flat(value) or None

    def signal(self) -> str | None:
        signal = self.word("signal")
        return signal and re.sub(r"[ _]", "-", signal.lower())

    def timestamp(self) -> Any:
        return self.value("timestamp") or self.value("date")

    def changed(self, values: dict[str, str | None]) -> str:
        """The block with these keys set or, for None, removed, and any title moved below it."""
        if not values:
            return self._block
        missing, lines = dict(values), []
        for key, own in self._parts:
            if (key := key.lower()) not in values:
                lines.append(own)
            elif (value := missing.pop(key, None)) is not None:
                lines.append(_line(key, value))
        lines += [_line(key, value) for key, value in missing.items() if value is not None]
        title = self.title_above and f"\n{self.title_above}\n"
        return f"---\n{''.join(lines)}---\n{title}"

    def repairs(self, title: str, created: str | None) -> dict[str, str | None]:
        """What must change before the archiver accepts this header, its `source` apart."""
        values: dict[str, str | None] = {
            key: self.word(key) or "" for key, item in self.items.items() if not item.sound
        }
        if self.title_above or not self.holds("title", title):
            values["title"] = title
        if not self.holds("type", "learning"):
            values["type"] = "learning"
        if not self._has_full_time():
            values["timestamp"] = filing_time(created).isoformat()
        signal = self.signal()
        if self.value("signal") is not None and signal not in SIGNALS:
            values |= {"signal": None, "original_signal": signal}
        elif signal and not self.holds("signal", signal):
            values["signal"] = signal
        return values

    def holds(self, key: str, value: str) -> bool:
        item = self.items.get(key)
        exact = item is not None and item.sound and item.key == key and isinstance(item.value, str)
        return exact and self.word(key) == value

    def _has_full_time(self) -> bool:
        item = self.items.get("timestamp")
        if item is None or item.key != "timestamp" or not _FULL_TIME.fullmatch(str(item.value)):
            return False
        moment = parse_time(item.value)
        return moment is not None and moment <= now() + timedelta(seconds=60)


def filing_time(created: str | None) -> datetime:
    """The archiver files an entry under its own month in UTC, and refuses a time to come."""
    moment = parse_time(created)
    if moment is None or moment > now() + timedelta(seconds=60):
        moment = now().replace(microsecond=0)
    return moment.astimezone(UTC)


def _parts(yaml: str) -> list[tuple[str, str]]:
    """Each top-level key with its lines. Comments between them have no key."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    for line in lines_of(yaml):
        if found := _KEY.match(line):
            parts.append((found[1].rstrip(), []))
        elif line.startswith("#"):
            parts.append(("", []))
        parts[-1][1].append(line)
    return [(key, "".join(lines)) for key, lines in parts]


def _item(key: str, lines: str, whole: dict[Any, Any]) -> Item:
    written = one_line(lines.partition(":")[2])
    # In a bare title, YAML would take "#12" for the start of a comment.
    if key.lower() == "title" and " #" in written and written[0] not in "\"'|>":
        return Item(key, written, False)
    # Aliases can make a value enormous, and none of the queue's own keys needs one.
    if _ALIAS.search(written) and not _TEXT.fullmatch(lines.partition(":")[2]):
        return Item(key, written, key in whole)
    if key in whole:
        return Item(key, whole[key], True)
    for load in (load_yaml, load_saved_yaml):
        with suppress(BadFile, KeyError, TypeError):
            return Item(key, load(lines, "")[key], load is load_yaml)
    quoted = len(written) > 1 and written[0] == written[-1] and written[0] in "\"'"
    return Item(key, written[1:-1] if quoted else written, False)


def _flat(value: object) -> str:
    return ", ".join(map(_flat, value)) if isinstance(value, list) else one_line(str(value))


def _line(key: str, value: str) -> str:
    if re.fullmatch(r"\w[\w.-]*", value, re.A) and _item(key, f"{key}: {value}", {}).value == value:
        return f"{key}: {value}\n"
    return f"{key}: {yaml_string(value)}\n"
