"""The verbs of a file of plain notes, shared by the formats that are no more than that."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from workbench.model.entry import Draft, Entry, Fields, Kind
from workbench.model.errors import Conflict, Refusal
from workbench.model.plan import Absent, Append, Edit
from workbench.stores.abridgement import Excerpt, Placement, abridged, index_of, near
from workbench.stores.base import (
    Document,
    Files,
    Outcome,
    Parsed,
    Store,
    Whereabouts,
    archive_path,
    live_path,
)
from workbench.stores.freeform.archive_file import Shelved, shelve, shelved_in
from workbench.stores.freeform.entry_parts import dissect, dissect_raw
from workbench.stores.freeform.excerpt import NotesLayout, around, excerpt, numbered_like
from workbench.stores.freeform.governing import JOINT, label_of
from workbench.stores.freeform.items import Block, Stretch
from workbench.stores.freeform.labels import Lead, split_lead
from workbench.stores.freeform.neighbours import Neighbours
from workbench.stores.freeform.notes import Notes, is_detail
from workbench.stores.freeform.outline import blocks, is_under, outline, pieces, section_of
from workbench.stores.freeform.table import (
    Table,
    as_cell,
    holds_lessons,
    is_log,
    is_table,
    leading_table,
    new_row,
    rows_of,
    tables,
    with_text,
)
from workbench.stores.freeform.unread import unread_lines
from workbench.stores.freeform.writing import (
    after_block,
    below,
    has_label,
    in_section,
    next_lead,
    next_opener,
    placed,
    removal,
    replacement,
    required,
    reworded,
    written,
)
from workbench.text.dates import today
from workbench.text.markdown import Page, is_placeholder

# Takes a new entry when every other place is under a heading that would change its meaning.
_SECTION = "General"
# In lines: how far back in an archive its last record is looked for.
_LONGEST_RECORD = 200


class NotesStore(Store):
    kind: Kind
    # Stands before a text that would otherwise read as something else, and heads an archived one.
    word: str

    def archive_of(self, path: str) -> str:
        return archive_path(path)

    def live_file(self, path: str) -> str:
        return live_path(path)

    def header(self, path: str) -> str:
        """The start of a new file."""
        return f"# {file_title(path)}\n"

    def details(self, draft: Draft) -> Fields:
        """What to say below a new entry's text."""
        return ()

    def scope(self, path: str) -> str:
        return super().scope(self.live_file(path))

    def parse(self, document: Document) -> Parsed:
        notes = Notes(Page(document.text, document.path), self.kind, self.name)
        is_live = self.live_file(document.path) == document.path
        return Parsed(notes.live() if is_live else notes.archived(), notes.page.problems)

    def unread(self, document: Document) -> Iterable[range]:
        return unread_lines(Page(document.text, document.path), self.parse(document).entries)

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        text = required(draft.text)
        seen = excerpt(files, path)
        page = seen.layout.page
        found = [b for b in blocks(page, tables=True) if b.marker or _is_dated(page, b)]
        free = [block for block in found if not block.governors]
        table = next((t for b, t in reversed(list(_tables(page))) if _takes_lessons(b, t)), None)
        if table and (not found or found[-1].start < table.start):
            _check_cell(text)
            edit = seen.in_file(below(page, table.end, new_row(page, table, text)))
            return Outcome([edit], self.ref(path, None, text))
        if not found:
            return Outcome([seen.in_file(self._first(page, draft))], self.ref(path, None, text))
        sample = dissect(page, (free or found)[-1], is_detail)
        lead = next_lead(sample.lead, self.word)
        edits: list[Edit] = []
        if lead.id:
            new_id = self._unused_id(files, path, lead.id)
            lead = lead.with_id(new_id)
            edits.append(Absent(path, new_id))
        lines = self.spelled(draft, next_opener(sample.block.marker), lead)
        choices = [after_block(page, block, lines, found) for block in free[-1:]]
        edits.append(seen.in_file(placed(page, lines, choices, _SECTION, has_label("", is_detail))))
        return Outcome(edits, self.ref(path, lead.id, text))

    def _first(self, page: Page, draft: Draft) -> Placement:
        lines = self.spelled(draft, "- ", Lead())
        if not page.lines:
            return Append(page.path, lines, self.header(page.path), gap=True)
        stretches = (piece for piece in pieces(page, tables=True) if isinstance(piece, Stretch))
        last = [stretch for stretch in stretches if not stretch.governors][-1]
        choices = in_section(page, section_of(last), lines) if last.sections else ()
        at_the_end = Append(page.path, lines, gap=True)
        return placed(page, lines, [*choices, at_the_end], _SECTION, has_label("", is_detail))

    def spelled(self, draft: Draft, opener: str, lead: Lead) -> str:
        details = self.details(draft)
        if opener.startswith("#"):
            # The date also tells a heading with no body from an empty topic.
            listed = "\n" + "".join(f"- {n}: {v}\n" for n, v in (("Date", today()), *details))
        else:
            listed = "".join(f"{' ' * len(opener)}- {name}: {value}\n" for name, value in details)
        return written(draft.text, opener, lead, listed, self.word, is_detail)

    def _unused_id(self, files: Files, path: str, like: str) -> str:
        ids = numbered_like(like, files, (path, self.archive_of(path)))
        return next(new for new in ids if not files.remembers(self.ref(path, new, "")))

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        if entry.archived:
            raise self._cannot("edit an archived entry until it is restored")
        text = required(entry.unlabelled(text))
        header = _header_of(files, entry)
        if table := leading_table(Page(header or "\n")):
            lines = with_text(table, entry.raw, text)
            reread = next(rows_of(Page(header + lines), table._replace(end=3)), None)
            _check_cell(reread.text if reread else "")
            text = reread.whole if reread else text
        else:
            lines = reworded(dissect_raw(entry.raw, is_detail), text, self.word, is_detail)
        return Outcome([replacement(files, entry, lines)], self.ref(entry.path, entry.id, text))

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        return Outcome([removal(files, entry)])

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        path = self.archive_of(entry.path)
        kept, cut = entry._replace(raw=self.standalone(files, entry)), removal(files, entry)
        shelf = files.open(path)
        ending = shelf.part(max(len(shelf) - _LONGEST_RECORD, 0), len(shelf))
        stood = Neighbours.of(around(files, entry), entry.raw, index_of(files, entry) + 1, ending)
        record = shelve(path, kept, self.word, reason, stood.mark())
        return Outcome([cut, record], self.ref(path, entry.id, entry.own_text))

    def restore(self, files: Files, entry: Entry) -> Outcome:
        path = self.live_file(entry.path)
        if record := shelved_in(entry):
            exact = _between_neighbours(files, path, record, Neighbours.read(entry.raw))
            edits = [exact] if exact else self.put_back(files, path, record.lines, record.place)
            outcome = Outcome(edits, self.ref(path, entry.id, entry.own_text))
        else:
            outcome = self.add(files, path, Draft(entry.kind, entry.text))
        return outcome._replace(edits=[*outcome.edits, removal(files, entry)])

    def standalone(self, files: Files, entry: Entry) -> str:
        """Lines that say what the entry does away from its file: a row needs its header."""
        return _header_of(files, entry) + entry.raw

    def put_back(self, files: Files, path: str, lines: str, place: Whereabouts) -> list[Edit]:
        """Edits that return an entry's `standalone` lines to where they meant what they do."""
        if files.exists(path):
            seen, start = excerpt(files, path, place.heading), []
        else:
            seen = Excerpt(NotesLayout(Document(path, self.header(path))))
            start = [Append(path, "", self.header(path))]
        page, kept = seen.layout.page, Page(lines)
        own = leading_table(kept)
        section = place.label or _SECTION
        if own is None or len(kept.lines) > 3 or not (is_log(own) or place.label is None):
            choices = in_section(page, place.heading, lines)
            fits = has_label(place.label, is_detail)
            return [*start, seen.in_file(placed(page, lines, choices, section, fits))]
        for block, table in reversed(list(_tables(page))):
            if table.columns == own.columns and is_under(block, place.heading):
                wanted = place.label is None or place.label.startswith(JOINT.join(block.governors))
                if wanted:
                    return [seen.in_file(below(page, table.end, kept.lines[-1]))]
        heading = place.heading if place.label is not None and label_of(place.heading) else _SECTION
        return [*start, Append(path, f"## {heading}\n\n{lines}", gap=True)]


def file_title(path: str) -> str:
    """A heading: "Error handling" for `rules/error-handling.local.md`."""
    name = posixpath.basename(path).lstrip(".").partition(".")[0]
    words = " ".join(re.findall(r"[^\W_]+", name)) or "Notes"
    return words[0].upper() + words[1:]


def _between_neighbours(
    files: Files, path: str, record: Shelved, stood: Neighbours | None
) -> Edit | None:
    if not stood or not files.exists(path):
        return None
    seen = abridged(files, path, NotesLayout, stood.spots)
    page, kept = seen.layout.page, Page(record.lines)
    stood = stood.on(page)
    if (own := leading_table(kept)) and len(kept.lines) == 3 and is_log(own):
        alike = [
            table
            for block, table in _tables(page)
            if table.columns == own.columns and is_under(block, record.place.heading)
        ]
        for top, _ in stood.gaps(seen):
            if any(table.start + 2 <= top <= table.end for table in alike):
                return seen.in_file(below(page, top, kept.lines[-1]))
    edit = stood.put_back(seen, record.lines, has_label(record.place.label, is_detail))
    return edit and seen.in_file(edit)


def _tables(page: Page) -> Iterator[tuple[Block, Table]]:
    """The tables that hold entries, or would if they had rows."""
    for block in outline(page, tables=True):
        if not block.marker and is_table(page, block.start):
            yield from ((block, table) for table in tables(page, block.start, block.end))


def _takes_lessons(block: Block, table: Table) -> bool:
    return holds_lessons(table) and not block.governors


def _is_dated(page: Page, block: Block) -> bool:
    return bool(split_lead(page.lines[block.start])[0].date)


def _header_of(files: Files, entry: Entry) -> str:
    """The header and divider of the table that an entry is a row of, or "" if it is no row."""
    if "|" not in entry.raw or entry.raw.count("\n") > 1 or Page(entry.raw).roles[0] != "text":
        return ""
    if files.open(entry.path).locate(entry.raw, entry.line) is None:
        raise Conflict(f"The row is no longer in {entry.path}", "Look at it again")
    if header := _header_above(around(files, entry)[0]):
        return header
    seen, at = near(files, entry, NotesLayout)
    page = seen.layout.page
    for _, table in _tables(page):
        if at in table.rows:
            return page.raw(table.start, table.start + 2)
    return ""  # A line of a log, with pipes between its parts.


def _header_above(above: str) -> str:
    """The plain case, told without parsing the file."""
    run = above[max(above.rfind("\n\n"), above.rfind("\n#"), 0) :].lstrip("\n")
    header = "".join(f"{line}\n" for line in run.split("\n", 2)[:2])
    is_whole = run.count("\n") == run.count("\n|") + 1 and leading_table(Page(header))
    return header if is_whole else ""


def _check_cell(text: str) -> None:
    if is_placeholder(as_cell(text)):
        raise Refusal("In a table this text would read as a placeholder", "Reword it")
