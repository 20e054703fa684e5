"""Read a row of any dialect. The file's name says nothing, so each row's keys decide."""

import re
from functools import lru_cache
from typing import NamedTuple

from workbench.model.entry import Entry, Fields, Status
from workbench.stores.base import TITLE_LENGTH, first_line, headline, sessions_in
from workbench.stores.json_rows import Row
from workbench.text.dates import day_within, iso
from workbench.text.json_splice import dump
from workbench.text.sentences import abridged
from workbench.text.strings import one_line

# In reading order. The first that a row has leads its text; the rest follow under their labels.
_TEXT_KEYS = (
    *("title", "note", "learning", "insight", "lesson", "text", "summary", "content", "finding"),
    *("pattern", "rule", "issue", "problem", "mistake", "error_message", "description", "body"),
    *("situation", "context", "cause", "root_cause", "detail", "details", "impact", "takeaway"),
    *("solution", "fix", "correction", "recommendation", "application"),
)
_ROLES = {
    "id": ("id", "key"),
    "created": (
        *("timestamp", "ts", "captured_at", "created_at", "createdat", "created", "date"),
        *("logged_at", "recorded_at", "learned_at", "time"),
    ),
    "category": ("category", "type", "kind", "status", "severity"),
    "tags": ("tags", "keywords"),
    "source": ("source",),
    "phase": ("phase",),
    "lens": ("lens",),
    "confidence": ("confidence",),
    "deleted": ("deleted",),
    "supersedes": ("supersedes", "supersedes_id"),
    "superseded_by": ("superseded_by", "supersededby"),
    "promoted": ("promoted_to", "routed_to", "promoted"),
}
_SPECIFIED = {
    ("id", "timestamp", "category", "note", "source", "deleted"),
    ("id", "timestamp", "category", "note", "source"),
}
_NO = ("", "false", "no", "none", "null", "0")
_SOUNDS_LIKE_THE_LESSON = re.compile(r"rule|lesson|learn|insight|conclusion", re.I)
# What a hook copies from a session. It is prose, and no lesson.
_CAPTURED = re.compile(
    r"(?:\w+_)?(?:prompt|command|query|input|output|stdout|stderr)(?:_\w+)?", re.I
)
# Where a row opens with one of these, its title also needs the remedy.
_CONDITIONS = ("trigger", "when", "condition", "if", "situation", "context")
_FAULTS = ("issue", "problem", "mistake", "error_message", "error", "symptom")
_REMEDIES = ("action", "then", "do", "solution", "fix", "correction", "recommendation", "takeaway")
_LONGEST_TITLE = 240
_PHASE = re.compile(r"[0-9]{1,6}")


class Dialect(NamedTuple):
    """Which key plays which part, as the row spells it."""

    texts: tuple[str, ...]
    roles: dict[str, str]
    others: tuple[str, ...]
    gstack: bool


@lru_cache(maxsize=256)
def dialect_of(keys: tuple[str, ...]) -> Dialect:
    spelled = {key.lower(): key for key in keys}
    gstack = {"key", "type", "insight"} <= spelled.keys()
    wanted = _ROLES | {"id": ("key",), "category": ("type",), "deleted": ()} if gstack else _ROLES
    roles = {
        role: spelled[name]
        for role, names in wanted.items()
        for name in reversed(names)
        if name in spelled
    }
    # Two dialects are specified, and have one text whatever else a row carries.
    only = ("insight",) if gstack else ("note",) if {"id", "note"} <= spelled.keys() else ()
    texts = tuple(spelled[name] for name in only or _TEXT_KEYS if name in spelled)
    others = tuple(key for key in keys if key not in texts and key not in roles.values())
    return Dialect(texts, roles, others, gstack)


def text_keys(row: Row, dialect: Dialect) -> list[str]:
    """The keys whose values make up the row's text."""
    keys = [key for key in dialect.texts if isinstance(row[key], str) and row[key].strip()]
    if len(keys) > 1 and keys[0].lower() == "title" and row[keys[1]].startswith(row[keys[0]]):
        return keys[1:]
    if keys:
        return keys
    # An unknown dialect: whatever reads as prose, the lesson first. Telemetry has none.
    prose = (key for key in dialect.others if _is_prose(row[key]))
    return sorted(prose, key=lambda key: not _SOUNDS_LIKE_THE_LESSON.search(key))


def is_telemetry(row: Row) -> bool:
    """Whether all its prose was copied from a session, and at most a keyword stands beside it."""
    dialect = dialect_of(tuple(row))
    prose = [key for key in dialect.others if _is_prose(row[key])]
    if not all(map(_CAPTURED.fullmatch, prose)):
        return False
    if _matched_a_prompt(row, dialect):
        return True
    said = (str(row[key]) for key in dialect.texts)
    is_keyword = all(len(text.split()) < 2 and not _is_prose(text) for text in said)
    return bool(prose) and "note" not in row and is_keyword


def _matched_a_prompt(row: Row, dialect: Dialect) -> bool:
    """Whether its only text is the pattern for which a hook logged a prompt, such as "I said"."""
    if [key.lower() for key in dialect.texts] != ["pattern"]:
        return False
    pattern = str(row[dialect.texts[0]])
    copied = (key for key in dialect.others if _CAPTURED.fullmatch(key) and "prompt" in key.lower())
    return any(
        not _is_prose(pattern) or pattern.casefold() in str(row[key]).casefold() for key in copied
    )


def with_fields(row: Row, fields: Fields) -> Row:
    """`row` with more keys, each of which reads back as a field."""
    for name, value in fields:
        is_taken = name.lower() in map(str.lower, row)
        is_plain = not is_taken and name in dialect_of((*row, name)).others
        row = row | {name if is_plain else f"Former {name.lower()}": value}
    return row


def split_text(text: str, keys: list[str]) -> dict[str, str]:
    """The values for `keys` that read as `text`. A key whose label is gone becomes empty."""
    values, current = dict.fromkeys(keys, ""), keys[0]
    for key in keys[1:]:
        if found := re.search(rf"(?<=\S){re.escape(_label(key))}(?=\S)", text):
            values[current], text, current = text[: found.start()], text[found.end() :], key
    return values | {current: text}


def is_deleted(row: Row, dialect: Dialect) -> bool:
    return "deleted" in dialect.roles and _is_yes(row[dialect.roles["deleted"]])


def read_row(row: Row, path: str, line: int, raw: str, archived: bool) -> Entry | None:
    """None for a row with nothing to read."""
    names = tuple(row)
    if names in _SPECIFIED and (entry := _read_specified(row, path, line, raw, archived)):
        return entry
    dialect = dialect_of(names)
    keys = text_keys(row, dialect)
    if not keys or is_telemetry(row):
        return None
    text = row[keys[0]].strip()
    title, extract = _title_and_gist(row, keys)
    for key in keys[1:]:
        text += _label(key) + row[key].strip()
    get = {role: row[key] for role, key in dialect.roles.items()}.get
    entry_id, category = _word(get("id")), _word(get("category"))
    category = category and category.lower()
    fields = [(key, _shown(row[key])) for key in dialect.others if key not in keys]
    # A list or an object under a known key is no text, date or name, and is shown all the same.
    fields += [(key, _shown(row[key])) for key in dialect.texts if not isinstance(row[key], str)]
    created = iso(get("created"))
    for role in ("id", "created", "category", "source", "lens", "confidence"):
        if get(role) and not (created if role == "created" else _word(get(role))):
            fields.append((dialect.roles[role], _shown(get(role))))
    # A gstack row's identity is its type and its key.
    if revision_of := f"{category}/{entry_id}" if dialect.gstack and entry_id else None:
        fields.append(("Revision of", revision_of))
    phase = _word(get("phase"))
    if phase and not _PHASE.fullmatch(phase):
        fields.append(("phase", phase))
        phase = None
    shown = tuple(field for field in fields if field[1])
    promoted, superseded_by = get("promoted"), _word(get("superseded_by"))
    if archived or is_deleted(row, dialect):
        status: Status = "archived"
    elif superseded_by or row.get("status") == "superseded":
        status = "superseded"
    else:
        status = "promoted" if promoted is True else "active"
    confidence = get("confidence")
    return Entry(
        "learning",
        title,
        text,
        "jsonl",
        path,
        line,
        raw,
        id=entry_id,
        status=status,
        category=category,
        tags=_words(get("tags")),
        created=created or _date_elsewhere(row, dialect) or day_within(entry_id or ""),
        source=_word(get("source")),
        phase=int(phase) if phase else None,
        lens=_word(get("lens")),
        confidence=confidence if type(confidence) is int else _word(confidence),
        fields=shown,
        extract=extract,
        sessions=sessions_in(shown) if shown else (),
        revision_of=revision_of,
        supersedes=_words(get("supersedes")),
        superseded_by=superseded_by,
        promoted_to=promoted if isinstance(promoted, str) and _is_yes(promoted) else None,
    )


def _title_and_gist(row: Row, keys: list[str]) -> tuple[str, str]:
    """The gist is "" where it can be found from the text."""
    said = {key.lower(): value.strip() for key, value in row.items() if isinstance(value, str)}
    first, lead = keys[0].lower(), row[keys[0]].strip()
    remedy = next(filter(None, map(said.get, _REMEDIES)), "")
    condition = next(filter(None, map(said.get, _CONDITIONS)), "")
    is_lesson = first in _TEXT_KEYS or _SOUNDS_LIKE_THE_LESSON.search(first)
    if remedy and (first in (*_CONDITIONS, *_REMEDIES) or (condition and not is_lesson)):
        title = headline(remedy) + (f" ({headline(condition)})" if condition else "")
        return title, f"{condition}\n{remedy}".strip()
    if remedy and first in _FAULTS:
        return f"{headline(lead)} → {headline(remedy)}", f"{lead}\n{remedy}"
    prose = (row[key] for key in row if key not in keys[:1] and _is_prose(row[key]))
    if (
        first != "note"
        and len(lead.split()) == 1
        and not _is_prose(lead)
        and (more := next(prose, ""))
    ):
        # A keyword alone says too little.
        lead = f"{lead}: {one_line(more)}"
    if first in ("note", "title"):
        return headline(lead, TITLE_LENGTH * (2 if first == "title" else 1)), ""
    # Such a row often opens with a long condition, and says the lesson only after it.
    return abridged(first_line(lead), _LONGEST_TITLE), ""


def _date_elsewhere(row: Row, dialect: Dialect) -> str | None:
    dated = (
        key
        for key in dialect.others
        if re.search(r"(?i)added|discovered|observed|first.?seen|updated", key)
    )
    return min(filter(None, (iso(row[key]) for key in dated)), default=None)


def _read_specified(row: Row, path: str, line: int, raw: str, archived: bool) -> Entry | None:
    """The same as `read_row`, in half the time, for the rows that large stores are made of."""
    note, category, deleted = row["note"], _word(row["category"]), row.get("deleted", False)
    if not isinstance(note, str) or not isinstance(deleted, bool) or not (text := note.strip()):
        return None
    name, created, source = _word(row["id"]), iso(row["timestamp"]), _word(row["source"])
    if not (name and created and category and source):
        return None
    return Entry(
        "learning",
        headline(text),
        text,
        "jsonl",
        path,
        line,
        raw,
        id=name,
        status="archived" if archived or deleted else "active",
        category=category.lower(),
        created=created,
        source=source,
    )


def _label(key: str) -> str:
    return f"\n\n{key.replace('_', ' ').capitalize()}: "


def _is_prose(value: object) -> bool:
    # Chinese has no spaces.
    return isinstance(value, str) and (
        len(value.split(maxsplit=3)) > 3 or (len(value.strip()) > 7 and not value.isascii())
    )


def _is_yes(value: object) -> bool:
    return bool(value) and str(value).strip().lower() not in _NO


def _word(value: object) -> str | None:
    if isinstance(value, str):
        return " ".join(value.split()) or None
    return str(value).removesuffix(".0") if type(value) in (int, float) else None


def _words(value: object) -> tuple[str, ...]:
    if not value:
        return ()
    items = (
        value if isinstance(value, list) else re.split("[,;，]", (_word(value) or "").strip("[]"))
    )
    return tuple(dict.fromkeys(filter(None, map(_word, items))))


def _shown(value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return "" if value is None else value if isinstance(value, str) else dump(value, spaced=True)
