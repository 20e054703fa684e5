"""`learnings.jsonl`, in every dialect, and Maestro's older `lessons.jsonl`."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, timedelta
from functools import cached_property
from itertools import count

from workbench.model.entry import Draft, Entry
from workbench.model.errors import Problem, Refusal
from workbench.model.plan import Absent, Append, Edit, Replace
from workbench.stores.abridgement import Layout, Marks, Part, abridged
from workbench.stores.base import (
    Document,
    Files,
    Flaw,
    Outcome,
    Parsed,
    Store,
    archive_path,
    is_archive,
    live_path,
    readable,
    written,
)
from workbench.stores.json_rows import Row, read_rows
from workbench.stores.jsonl.dialects import (
    Dialect,
    dialect_of,
    is_deleted,
    is_telemetry,
    read_row,
    split_text,
    text_keys,
    with_fields,
)
from workbench.text.dates import now, parse_time
from workbench.text.json_splice import dump, with_values
from workbench.text.strings import counted, lines_of

USUAL_PATH = "artifacts/memory/learnings.jsonl"
WORD_LIMIT = 200


class JsonlStore(Store):
    name = "jsonl"
    line_based = True

    def parse(self, document: Document) -> Parsed:
        path, archived = document.path, is_archive(document.path)
        entries: list[Entry] = []
        problems: list[Problem] = []
        for number, raw, row in read_rows(path, document.text, problems):
            if entry := read_row(row, path, number, raw, archived):
                entries.append(entry)
            elif not is_telemetry(row):
                remedy = 'Give it a "note" if it is a learning'
                problems.append(Problem(path, number, "The row has no text", remedy))
        return Parsed(entries, problems)

    def scope(self, path: str) -> str:
        if path == USUAL_PATH or (path := live_path(path)) == USUAL_PATH:
            return ""
        return super().scope(path)

    def ref_of(self, entry: Entry) -> str:
        return self.ref(entry.path, entry.revision_of or entry.id, entry.text)

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        from workbench.stores.jsonl.note import note_from

        text, warnings = written(draft.text), []
        if draft.origin and draft.origin.kind == "proposal" and len(text.split()) >= WORD_LIMIT:
            # Nothing is lost: the whole proposal stays in its queue's archive.
            text = text[: list(re.finditer(r"\S+", text))[WORD_LIMIT - 2].end()] + "…"
            warnings.append(f"A note stays under {WORD_LIMIT} words, so the text was cut there")
        is_moved = draft.origin is not None and draft.origin.kind == "learning"
        if not is_moved:
            _check_length(text)
        note = note_from(draft._replace(text=text), self._free_id(files, path))
        row = note.model_dump(exclude_none=True)
        line = dump(with_fields(row, draft.fields) if is_moved else row) + "\n"
        edits: list[Edit] = [Absent(path, dump(note.id)), Append(path, line)]
        return Outcome(edits, self._written(path, line).ref, warnings)

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        text = written(text)
        row, dialect = _row(entry)
        keys = text_keys(row, dialect)
        if keys == ["note"] and len(entry.text.split()) < WORD_LIMIT:
            _check_length(text)
        values: Row = split_text(text, keys)
        for title in {key for key in dialect.texts if key.lower() == "title"} - set(keys):
            values[title] = values[keys[0]][:80]  # It only repeated the opening of the text.
        line = with_values(entry.raw, {k: v for k, v in values.items() if v != row[k]})
        edit: Edit = Replace(entry.path, entry.raw, line, entry.line)
        if entry.revision_of:
            line = with_values(line, {dialect.roles.get("created", "ts"): _later_than(entry)})
            edit = Append(entry.path, line)
        return Outcome([edit], self._written(entry.path, line).ref)

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        row, dialect = _row(entry)
        ours = entry.path == USUAL_PATH or (entry.id or "").startswith("learn-")
        if "deleted" in dialect.roles or (ours and "note" in row and not dialect.gstack):
            line = with_values(entry.raw, {dialect.roles.get("deleted", "deleted"): True})
            return Outcome([Replace(entry.path, entry.raw, line, entry.line)])
        # Its owner would go on reading a row that is only flagged.
        return self.prune(files, entry, reason)

    def restore(self, files: Files, entry: Entry) -> Outcome:
        row, dialect = _row(entry)
        line = entry.raw
        if is_deleted(row, dialect):
            line = with_values(line, {dialect.roles["deleted"]: False})
        if is_archive(entry.path):
            return self._move(files, entry, live_path(entry.path), line)
        return Outcome([Replace(entry.path, entry.raw, line, entry.line)])

    def lingers(self, entry: Entry) -> bool:
        return entry.archived and not is_archive(entry.path)

    def prune(self, files: Files, entry: Entry, reason: str) -> Outcome:
        return self._move(files, entry, archive_path(entry.path), entry.raw)

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        return Outcome(_removals(self._revisions(files, entry)))

    def retag(self, files: Files, entry: Entry, tags: Sequence[str]) -> Outcome:
        row, dialect = _row(entry)
        key = dialect.roles.get("tags", "tags")
        value = ",".join(tags) if isinstance(row.get(key), str) else list(tags)
        line = with_values(entry.raw, {key: value})
        return Outcome([Replace(entry.path, entry.raw, line, entry.line)])

    def audit(self, files: Files, paths: Sequence[str]) -> Sequence[Flaw]:
        return [flaw for path, text in readable(files, paths) for flaw in _telemetry(path, text)]

    def _move(self, files: Files, entry: Entry, to: str, line: str) -> Outcome:
        rows = self._revisions(files, entry)
        lines = "".join(line if row.raw == entry.raw else row.raw for row in rows)
        return Outcome([Append(to, lines), *_removals(rows)], self.ref_of(entry._replace(path=to)))

    def _revisions(self, files: Files, entry: Entry) -> list[Entry]:
        """Every row of the entry. One left behind would come alive in its place."""
        if (key := entry.revision_of) is None:
            return [entry]
        seen = abridged(files, entry.path, _Rows, lambda index: index.named(key))
        rows = [
            row._replace(line=seen.index_in_file(at) + 1)
            for at, line in enumerate(seen.layout.lines)
            if (entry.id or "") in line or "\\u" in line  # The key may be escaped.
            for row in self.parse(Document(entry.path, line)).entries
        ]
        return [row for row in rows if row.revision_of == key] or [entry]

    def _written(self, path: str, line: str) -> Entry:
        """The entry that a line is about to become. It must be readable afterwards."""
        entries, problems = self.parse(Document(path, line))
        if problems:
            raise Refusal(f"That can't be saved: {problems[0].cause.lower()}", "Change the text")
        return entries[0]._replace(ref=self.ref_of(entries[0]))

    def _free_id(self, files: Files, path: str) -> str:
        opened = files.open(path), files.open(archive_path(path))
        # A batch goes on from its last id, which may be ahead of the clock.
        for number in opened[0].kept("ids", lambda: count(int(now().timestamp() * 1000))):
            note_id = f"learn-{number}"
            used = any(file.mentions(f'"{note_id}"') for file in opened)
            if not used and not files.remembers(self.ref(path, note_id, "")):
                break
        return note_id


class _Rows(Layout):
    """Each line is a part, named by the entry that it is a revision of."""

    @cached_property
    def lines(self) -> list[str]:
        return lines_of(self.document.text)

    def parts(self) -> Sequence[Part]:
        return list(map(Part, range(len(self.lines))))

    def marks(self, part: Part, end: int) -> Marks:
        rows = STORE.parse(self.document._replace(text=self.lines[part.start])).entries
        return Marks(names=[row.revision_of for row in rows])


def _telemetry(path: str, text: str) -> list[Flaw]:
    """A hook may log thousands of these rows, so they are named once, and only by `doctor`."""
    lines = [number for number, _, row in read_rows(path, text, []) if is_telemetry(row)]
    if not lines:
        return []
    cause = f"In no entry: {counted(len(lines), 'row')} of telemetry, of which this is the first"
    return [(Problem(path, lines[0], cause, 'Give a row a "note" if it is a learning'), ())]


def _row(entry: Entry) -> tuple[Row, Dialect]:
    row: Row = json.loads(entry.raw)
    return row, dialect_of(tuple(row))


def _removals(rows: Sequence[Entry]) -> list[Edit]:
    return [Replace(row.path, row.raw, "", row.line) for row in reversed(rows)]


def _check_length(note: str) -> None:
    if (words := len(note.split())) >= WORD_LIMIT:
        cause = f"The note has {words} words, and must stay under {WORD_LIMIT}"
        raise Refusal(cause, "Shorten it, or split it in two")


def _later_than(entry: Entry) -> str:
    """A time at which a revision wins over `entry`, whatever its writer's clock said."""
    from workbench.stores.jsonl.note import timestamp

    before = parse_time(entry.created) or now()
    return timestamp(max(now(), before + timedelta(milliseconds=1)).astimezone(UTC))


STORE = JsonlStore()
