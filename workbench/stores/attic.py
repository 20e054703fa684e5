"""Our own archive, for entries whose owner has none: one versioned JSON object a line.

A store archives with `put_away`, and is handed the entry again through its `take_back`.
"""

import os
from collections.abc import Mapping, Sequence
from typing import cast

from workbench.model.entry import KINDS, Entry, Kind
from workbench.model.errors import BadFile, Problem, check_version
from workbench.model.plan import Append, Edit, Replace
from workbench.model.source import Mount
from workbench.stores.base import Document, Files, Outcome, Parsed, Store, Whereabouts
from workbench.stores.catalog import store_named
from workbench.stores.freeform.archive_file import as_it_stood, place_mark, whereabouts
from workbench.stores.freeform.notes import SECTION
from workbench.stores.json_rows import Row, read_rows
from workbench.text.dates import iso, now
from workbench.text.json_splice import dump
from workbench.text.strings import one_line
from workbench.text.structured import load_json

VERSION = 1
PRIVATE = Mount("private")
PRIVATE_NAME = "archived.jsonl"
SHARED_PATH = ".workbench/archived.jsonl"
# The field by which a row says that its entry stood between `§` lines.
SEPARATED = ("Layout", "§-separated")

_REQUIRED = ("id", "kind", "store", "path", "ref", "title", "text", "raw")


class AtticStore(Store):
    name = "attic"
    line_based = True

    def parse(self, document: Document) -> Parsed:
        entries: list[Entry] = []
        problems: list[Problem] = []
        for number, raw, row in read_rows(document.path, document.text, problems):
            try:
                entries.append(_entry(row, document.path, number, raw))
            except BadFile as bad:
                problems.append(bad.problem)
        return Parsed(entries, problems)

    def scope(self, path: str) -> str:
        return ""

    def restore(self, files: Files, entry: Entry) -> Outcome:
        # Anyone can commit to a repository's attic, so its rows can't choose their store.
        is_private = files.is_private(entry.path)
        owner, row = "profile" if is_private else "rules", load_json(entry.raw, entry.path)
        owner = "instructions" if entry.kind == "instruction" else owner
        path = files.relocated(row["path"]) if is_private else row["path"]
        former = entry._replace(path=path, raw=row["raw"], id=_says(row, "entry_id"))
        place = _place(row)._replace(more=row | {"private": is_private})
        back = store_named(owner).take_back(files, former, place)
        edits = [*back.edits, Replace(entry.path, entry.raw, "", entry.line)]
        ref = row["ref"] if is_private else back.ref
        return back._replace(edits=edits, ref=ref, elsewhere=is_private)


def put_away(
    attic_path: str,
    entry: Entry,
    reason: str,
    removal: Sequence[Edit],
    more: Mapping[str, object] = {},
) -> Outcome:
    """Move `entry` to an attic. `removal` takes it out of its own file.

    The private attic has an absolute path, and so must the entries that go there.
    """
    row = {
        "version": VERSION,
        "id": f"archived-{os.urandom(4).hex()}",
        "archived": now().isoformat(timespec="seconds"),
        "reason": reason,
        "ref": Mount(entry.mount).ref(entry.ref),
        "entry_id": entry.id,
        "fields": dict(entry.fields),
        "under": place_mark(entry),
        "title": entry.own_title,
        "text": entry.own_text,
    } | {key: getattr(entry, key) for key in ("kind", "store", "path", "created")}
    row |= {"scope": list(entry.scope)} if entry.scope else {}
    edits = [Append(attic_path, dump({**row, "raw": entry.raw, **more}) + "\n"), *removal]
    if os.path.isabs(attic_path):
        return Outcome(edits, PRIVATE.ref(str(row["id"])), elsewhere=True)
    return Outcome(edits, str(row["id"]))


def _says(row: Row, key: str) -> str | None:
    value = row.get(key)
    return value if isinstance(value, str) and value.strip() else None


def _place(row: Row) -> Whereabouts:
    own = row["fields"] if isinstance(row.get("fields"), dict) else {}
    return whereabouts(_says(row, "under") or "", one_line(_says(own, SECTION) or ""))


def _entry(row: Row, path: str, line: int, raw: str) -> Entry:
    check_version(row.get("version"), VERSION, path, line)
    is_whole = row.get("kind") in KINDS and all(_says(row, key) for key in _REQUIRED)
    if row.get("version") != VERSION or not is_whole:
        remedy = f"It needs version, {', '.join(_REQUIRED)}"
        raise BadFile(Problem(path, line, "This row is incomplete", remedy))
    own = row["fields"] if isinstance(row.get("fields"), dict) else {}
    story = {"From": row["path"], "Archived": row.get("archived"), "Reason": row.get("reason")}
    entry = Entry(
        cast(Kind, row["kind"]),
        one_line(row["title"]),
        row["text"],
        "attic",
        path,
        line,
        raw,
        id=one_line(row["id"]),
        status="archived",
        created=iso(row.get("created")),
        fields=tuple((k, v) for k, v in (own | story).items() if v and isinstance(v, str)),
        scope=tuple(map(str, row["scope"])) if isinstance(row.get("scope"), list) else (),
        separated=SEPARATED in own.items(),
    )
    return as_it_stood(entry, _place(row))


STORE = AtticStore()
