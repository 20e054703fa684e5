"""`tasks/lessons.md` and any Markdown file that config names. Also writes a line to any file."""

import posixpath
import re
from urllib.parse import quote

from workbench.model.entry import Draft
from workbench.model.errors import Refusal
from workbench.model.plan import Append, Edit
from workbench.stores.abridgement import Marks, Part, Placement, abridged
from workbench.stores.base import Files, Outcome
from workbench.stores.catalog import LESSON_FILES, store_named
from workbench.stores.freeform.entry_parts import dissect
from workbench.stores.freeform.excerpt import NotesLayout, excerpt, places
from workbench.stores.freeform.notes import is_detail
from workbench.stores.freeform.outline import blocks
from workbench.stores.freeform.store import NotesStore, file_title
from workbench.stores.freeform.table import as_cell, row, tables
from workbench.stores.freeform.writing import below, next_opener, required
from workbench.text.globs import fits
from workbench.text.markdown import Page, as_bullet, title_of
from workbench.text.strings import visible
from workbench.text.structured import yaml_string

PROSE_FILE = re.compile(r"\.(?:md|markdown|mdc|txt)$|(?:^|/)\.\w+rules$", re.I)
_NOTES_INDEX = "notes/README.md"


class LessonsStore(NotesStore):
    name = "lessons"
    kind = "learning"
    word = "Lesson"

    def header(self, path: str) -> str:
        title = file_title(path)
        is_note = path.startswith("notes/") and path != _NOTES_INDEX
        frontmatter = f"---\ntitle: {yaml_string(title)}\nstatus: active\n---\n\n"
        return f"{frontmatter if is_note else ''}# {title}\n"

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        """In a file that is not a store the text is no entry, so the outcome has no ref."""
        if re.search(r"(?:^|/)\.workflow/(?:collab/)?specs/.*\.md$", path):
            return store_named("maestro").add(files, path, draft)._replace(ref=None)
        if path.lower().endswith((".yaml", ".yml")):
            lines = visible(required(draft.text)).split("\n")
            comment = "".join(f"# {line}".rstrip() + "\n" for line in lines)
            return Outcome([Append(path, re.sub("[\ufffe\uffff]", "\ufffd", comment))])
        if not PROSE_FILE.search(path):
            remedy = "Name a Markdown, text or YAML file"
            raise Refusal(f"A line of prose would break {path}", remedy)
        is_store = _is_store(files, path)
        if is_store or _lists_headed_entries((seen := excerpt(files, path)).layout.page):
            outcome = super().add(files, path, draft)
        else:
            outcome = Outcome([seen.in_file(self._last_bullet(seen.layout.page, draft.text))])
        edits = [*outcome.edits, *_notes_row(files, path)]
        return Outcome(edits, outcome.ref if is_store else None)

    def _last_bullet(self, page: Page, text: str) -> Placement:
        last = next(reversed(list(page.bullets())), None)
        ends_list = last is not None and not page.raw(last.end, len(page.lines)).strip()
        if _ends_governed(page):
            return Append(page.path, f"## Lessons\n\n{as_bullet(required(text))}", gap=True)
        if last and ends_list:
            return below(page, last.end, as_bullet(required(text), next_opener(last.marker)))
        opener = last.marker if last and last.marker in ("* ", "+ ") else "- "
        return Append(page.path, as_bullet(required(text), opener), self.header(page.path), True)


def _ends_governed(page: Page) -> bool:
    """Whether a last bullet would stand under a heading or a lead-in that is not meant for it."""
    tried = Page("".join(page.lines) + "\n- One more line\n", page.path)
    last = blocks(tried, tables=True)[-1:]
    return bool(page.lines) and any(b.governors or b.level or not b.marker for b in last)


def _is_store(files: Files, path: str) -> bool:
    globs = [glob for store, glob in files.settings.stores if store == LessonsStore.name]
    names = path, files.absolute(path)
    return any(fits(n, posixpath.normpath(g)) for g in (*LESSON_FILES, *globs) for n in names)


def _lists_headed_entries(page: Page) -> bool:
    """Whether the page ends in a log of dated or numbered headings, as against mere sections."""
    found = blocks(page, tables=True)
    last = dissect(page, found[-1], is_detail) if found and found[-1].level else None
    return bool(last and (last.lead.written or last.details))


class _NotesIndex(NotesLayout):
    def marks(self, part: Part, end: int) -> Marks:
        return Marks((super().marks(part, end).kind, ".md" in self.page.raw(part.start, end)))


def _notes_row(files: Files, path: str) -> list[Edit]:
    if not path.startswith("notes/") or files.exists(path) or not files.exists(_NOTES_INDEX):
        return []
    seen = abridged(files, _NOTES_INDEX, _NotesIndex, places)
    page = seen.layout.page
    name = path.removeprefix("notes/")
    link = f"[{title_of(name).replace('[', '').replace(']', '')}]({quote(name)})"
    for table in reversed(list(tables(page, 0, len(page.lines)))):
        if not table.rows or ".md" in page.lines[table.end - 1]:
            cells = [as_cell(link), file_title(path), *[""] * len(table.columns)]
            return [seen.in_file(below(page, table.end, row(cells[: len(table.columns)])))]
    for bullet in reversed(list(page.bullets())):
        if ".md" in page.lines[bullet.start]:
            return [seen.in_file(below(page, bullet.end, f"{next_opener(bullet.marker)}{link}\n"))]
    return [Append(_NOTES_INDEX, f"- {link}\n", gap=True)]


STORE = LessonsStore()
