"""Claude Code's memory folder: topic files, and MEMORY.md as their index or as free notes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from posixpath import basename, dirname, join
from typing import NamedTuple
from urllib.parse import quote, unquote

from workbench.model.entry import Draft, Entry
from workbench.model.errors import Problem
from workbench.model.plan import Append, Edit, Insert, Move, Replace, Rewrite
from workbench.stores.abridgement import (
    EVERYTHING,
    Excerpt,
    Index,
    Marks,
    Part,
    Placement,
    Spot,
    abridged,
)
from workbench.stores.base import Check, Document, Files, Flaw, Outcome, Parsed, readable
from workbench.stores.entry_files import Note, file_ref, free_path, read_note, stem, with_body
from workbench.stores.freeform.excerpt import NotesLayout
from workbench.stores.freeform.labels import day_in, day_in_name
from workbench.stores.freeform.scaffolding import has_timed_title, is_blank_form, is_run_report
from workbench.stores.freeform.store import NotesStore
from workbench.stores.freeform.unread import lines_in, unread_lines
from workbench.stores.freeform.writing import below, required
from workbench.text.dates import iso
from workbench.text.markdown import Page, fence_of, label, marker, plain, tags_of, title_of
from workbench.text.strings import lines_of, slug
from workbench.text.structured import with_frontmatter_key, yaml_string

INDEX = "MEMORY.md"
HEADER = "# Memory\n"
LOADED_LINES = 200
LOADED_BYTES = 25_000

_ARCHIVE = ".archive"
# The index lines of archived topics, so that each returns in its own words.
_UNLISTED = "index-lines.txt"
_ABOUT_THE_FOLDER = ("README", "SCHEMA", "TEMPLATE")
_TYPES = ("user", "feedback", "project", "reference")


# The index: how much of it Claude Code loads, and its lines that point at topics.

_FILE = r"(?:\./)?([^\s/()<>\[\]`|*][^/()<>\[\]`|]{0,200}?\.md)"
_IN_A_FOLDER = r"(?:\./)?((?:\w[\w%. -]{0,80}/){0,6}[^\s/()<>\[\]`|*][^/()<>\[\]`|]{0,200}?\.md)"
_LINK = rf"(?<!\\)\[(?:\\.|[^\[\]\\])*+\]\(<?{_IN_A_FOLDER}>?\)"
# With no link, a name in capitals, such as CLAUDE.md, opens a note about the repository's own file.
# So does a name that is the subject of a sentence.
_NAMED = (
    rf"(?!`?[A-Z_]+\.md)(?:`{_FILE}`(?=\**\s*+(?:[:：—–→-]|(?:\([^()]*+\)\s*+)?$))"
    r"|([\w.-]{1,200}\.md)(?=\**(?::| [—–-] )))"
)
_POINTER = re.compile(rf"\**(?:{_LINK}|{_NAMED})")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]++)(?:\]\]|[|#])")
_ROW = re.compile(rf"{_LINK}|^\s*\|\s*(?!`[A-Z_]+\.md)`{_FILE}`\s*\|")


class LoadMeter(NamedTuple):
    lines: int
    size: int

    @property
    def share(self) -> float:
        """How full the fuller limit is. Above 1, the end of the file is not loaded."""
        return max(self.lines / LOADED_LINES, self.size / LOADED_BYTES)

    def __str__(self) -> str:
        size = f"{self.size / 1000:.1f}/{LOADED_BYTES // 1000} KB"
        return f"{self.lines}/{LOADED_LINES} lines, {size}"


def load_meter(text: str) -> LoadMeter:
    return LoadMeter(len(lines_of(text)), len(text.encode(errors="replace")))


def target_of(line: str) -> str | None:
    """The topic file that an index line points at."""
    if opener := marker(line):
        found = _POINTER.match(line, len(opener))
    else:
        found = _ROW.search(line) if line.lstrip().startswith("|") else None
    return unquote(found[found.lastindex or 0]) if found else None


def pointers(page: Page) -> list[tuple[int, str]]:
    """Each index line, and its file."""
    shown = ((i, target_of(line)) for i, line in enumerate(page.lines) if not page.hidden(i))
    return [(index, name) for index, name in shown if name]


def pointer(name: str, title: str, description: str) -> str:
    shown = re.sub(r"[\[\]\\]", "", title)
    return f"- [{shown}]({quote(name)})" + (f" — {description}\n" if description else "\n")


def listed(page: Page, line: str) -> Placement:
    """Put an index line after the last one."""
    starts = {index for index, _ in pointers(page)}
    last = [bullet for bullet in page.bullets() if bullet.start in starts][-1:]
    if last and marker(line):
        return below(page, last[0].end, last[0].marker + line[len(marker(line)) :])
    if starts and not last and not marker(line):
        return below(page, max(starts) + 1, line)
    return Append(page.path, line, HEADER, gap=True)


class _IndexLayout(NotesLayout):
    """A part is named by the files that it points at."""

    def marks(self, part: Part, end: int) -> Marks:
        lines = (self.page.lines[at] for at in range(part.start, end) if not self.page.hidden(at))
        names = [basename(name) for name in map(target_of, lines) if name]
        is_listed = bool(target_of(self.page.lines[part.start]))
        return Marks((super().marks(part, end).kind, bool(names), is_listed), names)


def _excerpt(files: Files, index_path: str, topic: str = "") -> Excerpt[_IndexLayout]:
    """With the lines for a topic, and the place for one more."""

    def wanted(index: Index) -> list[Spot]:
        return [*index.named(basename(topic)), *index.last(EVERYTHING)]

    return abridged(files, index_path, _IndexLayout, wanted)


# The store.


class MemoryStore(NotesStore):
    name = "claude_memory"
    kind = "memory"
    word = "Memory"

    def archive_of(self, path: str) -> str:
        return join(_folder(path), _ARCHIVE, basename(path))

    def live_file(self, path: str) -> str:
        return join(_folder(path), basename(path))

    def header(self, path: str) -> str:
        return HEADER

    def ref(self, path: str, entry_id: str | None, text: str) -> str:
        return file_ref("memory", path) if _is_topic(path) else super().ref(path, entry_id, text)

    def parse(self, document: Document) -> Parsed:
        if _is_topic(document.path):
            return self._topic(document)
        entries, problems = super().parse(document)
        return Parsed([entry for entry in entries if not _only_points(entry)], problems)

    def unread(self, document: Document) -> Iterable[range]:
        if _is_topic(document.path):
            page = Page(document.text, document.path)
            return unread_lines(page, ()) if is_blank_form(page) else ()
        return unread_lines(Page(document.text, document.path), super().parse(document).entries)

    def _topic(self, document: Document) -> Parsed:
        note = _read_topic(document)
        name, description = note.said("name", "title"), note.said("description")
        if not (note.text or description) or _holds_no_memory(document.path, note):
            return Parsed((), note.problems)
        dates = (
            *map(note.meta.get, ("created", "date")),
            day_in_name(document.path),
            _day_at_the_top(note),
            day_in(name),
            note.meta.get("modified"),
        )
        spelled_out = name if " " in name else ""
        entry = Entry(
            kind="memory",
            title=title_of(spelled_out or description or note.heading or note.text),
            text=note.text or description,
            store=self.name,
            path=document.path,
            line=1,
            raw=note.raw,
            status="active" if self.live_file(document.path) == document.path else "archived",
            category=note.said("type").lower() or None,
            tags=tags_of(note.meta.get("tags")),
            created=next(filter(None, map(iso, dates)), None),
            fields=note.fields("metadata", "type", "tags"),
            description=description,
        )
        return Parsed([entry], note.problems)

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        """A topic file with its index line, unless MEMORY.md is kept as free notes."""
        text, seen = required(draft.text), _index(files, path)
        index = seen.layout.page
        if not pointers(index) and self.parse(Document(index.path, "".join(index.lines))).entries:
            return _metered(index.path, super().add(files, index.path, draft))
        summary = title_of(text)
        words = slug(" ".join(summary.split()[:6]))
        # Where case is ignored, memory.md is the index itself.
        words = "note" if words in ("", "memory") else words
        topic = free_path(files, _folder(path), words)
        name = stem(topic)
        kind = draft.category if draft.category in _TYPES else "project"
        content = (
            f"---\nname: {yaml_string(name)}\ndescription: {yaml_string(summary)}\n"
            f"metadata:\n  type: {kind}\n---\n\n{text}\n"
        )
        line = pointer(basename(topic), name.replace("-", " ").capitalize(), summary)
        edits: list[Edit] = [Rewrite(topic, None, content), seen.in_file(listed(index, line))]
        return _metered(index.path, Outcome(edits, file_ref("memory", topic)))

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        if not _is_topic(entry.path):
            return _metered(entry.path, super().edit(files, entry, text))
        seen = _index(files, entry.path)
        index = seen.layout.page
        content = with_body(entry, text)
        old, new = title_of(entry.text), title_of(text)
        # A description that only repeats the text follows it. One in other words is its author's.
        if old and entry.description == old:
            described = f"description: {yaml_string(new)}\n"
            content = with_frontmatter_key(content, "description", described)
        edits: list[Edit] = [Replace(entry.path, entry.raw, content)]
        lines = _lines_for(index, entry.path)
        for at in lines:
            if index.lines[at].rstrip().endswith(f" {old}") and not entry.archived:
                line = index.lines[at].rstrip().removesuffix(old) + new + "\n"
                edits.append(seen.in_file(Replace(index.path, index.lines[at], line, at + 1)))
        return _metered(index.path, Outcome(edits))

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        if not _is_topic(entry.path):
            return super().take_out(files, entry)
        edits: list[Edit] = [Rewrite(entry.path, entry.raw, None), *_unlisting(files, entry)]
        return Outcome(edits, checks=[_links_to(entry)])

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        if not _is_topic(entry.path):
            return super().archive(files, entry, reason)
        to = free_path(files, join(_folder(entry.path), _ARCHIVE), stem(entry.path))
        removals = _unlisting(files, entry)
        edits: list[Edit] = [*removals, Move(entry.path, to)]
        if removals and basename(to) == basename(entry.path):
            edits.append(Append(join(dirname(to), _UNLISTED), removals[0].old))
        return Outcome(edits, file_ref("memory", to), checks=[_links_to(entry)])

    def restore(self, files: Files, entry: Entry) -> Outcome:
        if not _is_topic(entry.path):
            return _metered(self.live_file(entry.path), super().restore(files, entry))
        to = free_path(files, _folder(entry.path), stem(entry.path))
        edits: list[Edit] = [Move(entry.path, to)]
        seen = _index(files, to)
        index = seen.layout.page
        line = _pointer_to(index, entry._replace(path=to))
        unlisted = _excerpt(files, join(dirname(entry.path), _UNLISTED), entry.path)
        kept = unlisted.layout.page
        same_name = (at for at, name in pointers(kept) if basename(name) == basename(entry.path))
        for at in list(same_name)[-1:]:
            edits.append(unlisted.in_file(Replace(kept.path, kept.lines[at], "", at + 1)))
            line = kept.lines[at] if basename(to) == basename(entry.path) else line
        if not _lines_for(index, to):
            edits.append(seen.in_file(listed(index, line)))
        return _metered(index.path, Outcome(edits, file_ref("memory", to)))

    def audit(self, files: Files, paths: Sequence[str]) -> Sequence[Flaw]:
        listed_in: dict[str, list[str]] = {}
        for folder in sorted({_folder(path) for path in paths}):
            listed_in.setdefault(_index_path(files, folder), []).append(folder)
        return [flaw for path, each in listed_in.items() for flaw in self._audit(files, path, each)]

    def _audit(self, files: Files, index_path: str, folders: list[str]) -> Iterator[Flaw]:
        index, folder = Page(files.read(index_path) or "", index_path), dirname(index_path)
        text = "".join(index.lines)
        if (meter := load_meter(text)).share > 1:
            cause = f"Claude Code does not load the end of this file ({meter})"
            line = min(meter.lines, LOADED_LINES + 1)
            yield Problem(index.path, line, cause, "Archive entries or move them to topics"), []
        named = {name for _, name in pointers(index)}
        for path, content in (topic for each in folders for topic in _topics(files, each)):
            if _name_in(index, path) not in named and basename(path) not in text:
                for entry in self._topic(Document(path, content)).entries:
                    cause = f"{basename(path)} is not in the index, so Claude Code won't find it"
                    problem = Problem(index.path, 1, cause, "Add a line for it")
                    yield problem, [listed(index, _pointer_to(index, entry))]
        notes = super().parse(Document(index.path, text, files.settings)).entries
        left_out = set(lines_in(filter(_only_points, notes)))
        for at, name in pointers(index):
            if files.exists(join(folder, name)):
                continue
            # A note may well open with the name of one of the repository's own files.
            if "](" in index.lines[at] and files.exists(join(folder, dirname(name))):
                cause = f"The index points at {name}, which does not exist"
                problem = Problem(index.path, at + 1, cause, "Remove the line")
                yield problem, [Replace(index.path, index.lines[at], "", at + 1)]
            elif at in left_out:
                cause = f"In no entry: it reads as an index line, but there is no topic {name}"
                remedy = "If it is a note, put some words before the name; if not, remove it"
                yield Problem(index.path, at + 1, cause, remedy), []


def _folder(path: str) -> str:
    folder = dirname(path)
    return dirname(folder) if basename(folder) == _ARCHIVE else folder


def _is_topic(path: str) -> bool:
    return basename(path) != INDEX


def _day_at_the_top(note: Note) -> str | None:
    """In its title, or as all that an opening label says."""
    found = label(note.text[:100].partition("\n")[0])
    is_a_day = found and day_in(found.value) == found.value
    return found.value if found and is_a_day else day_in(note.heading)


def _holds_no_memory(path: str, note: Note) -> bool:
    """A page about the folder, the report of a run, or a form that nobody has filled in."""
    # Without the time, a list of figures may as well be settings.
    is_report = has_timed_title(note.text) and is_run_report(Page(note.text))
    if not note.meta and (is_report or stem(path) in _ABOUT_THE_FOLDER):
        return True
    return "\n#" in note.text and is_blank_form(Page(note.text))


def _only_points(entry: Entry) -> bool:
    """An index line with points, paragraphs or code of its own below it is a note as well."""
    first, *rest = lines_of(entry.raw)
    if first.startswith("|") and rest:
        return all(map(target_of, rest[1:]))
    parts = (
        marker(line) or fence_of(line) or line.isspace() for line in rest if not target_of(line)
    )
    return target_of(first) is not None and not any(parts)


def _index_path(files: Files, folder: str) -> str:
    """Topics in a subfolder are listed in the nearest index above them."""
    above = folder
    while not files.exists(join(above, INDEX)) and basename(above) != "memory":
        if not (above := dirname(above)).strip("/"):
            return join(folder, INDEX)
    return join(above, INDEX)


def _index(files: Files, path: str) -> Excerpt[_IndexLayout]:
    return _excerpt(files, _index_path(files, _folder(path)), path)


def _name_in(index: Page, path: str) -> str:
    """A topic's path as the index gives it."""
    return join(_folder(path), basename(path)).removeprefix(dirname(index.path)).lstrip("/")


def _lines_for(index: Page, path: str) -> list[int]:
    return [at for at, name in pointers(index) if name == _name_in(index, path)]


def _read_topic(document: Document) -> Note:
    note = read_note(document)
    if isinstance(nested := note.meta.get("metadata"), dict):
        return note._replace(meta={str(k).lower(): v for k, v in nested.items()} | note.meta)
    return note


def _name(topic: Entry) -> str:
    return _read_topic(Document(topic.path, topic.raw)).said("name")


def _pointer_to(index: Page, entry: Entry) -> str:
    name, title = _name_in(index, entry.path), _name(entry) or stem(entry.path)
    return pointer(name, title, plain(entry.description or entry.title))


def _unlisting(files: Files, entry: Entry) -> list[Replace]:
    seen = _index(files, entry.path)
    index = seen.layout.page
    lines = [] if entry.archived else _lines_for(index, entry.path)
    return [Replace(index.path, index.lines[at], "", seen.index_in_file(at) + 1) for at in lines]


def _topics(files: Files, folder: str) -> Iterator[tuple[str, str]]:
    names = (name for name in files.names(folder) if name.endswith(".md") and name != INDEX)
    return readable(files, (join(folder, name) for name in names))


def _links_to(entry: Entry) -> Check:
    return Check(_dangling_links, _folder(entry.path), [_name(entry), stem(entry.path)])


def _dangling_links(files: Files, folder: str, names: Sequence[str]) -> Iterator[str]:
    gone = {f"{name}{ending}".lower() for name in names if name for ending in ("", ".md")}
    for path, text in (*_topics(files, folder), *readable(files, [_index_path(files, folder)])):
        for name in _WIKI_LINK.findall(text):
            if name.lower() in gone:
                yield f"{basename(path)} still links to [[{name}]]"


def _metered(index_path: str, outcome: Outcome) -> Outcome:
    """`outcome`, with a warning if it makes MEMORY.md longer than what is loaded."""
    own = [edit for edit in outcome.edits if edit.path == index_path]
    added = sum(len(edit.text) for edit in own if isinstance(edit, Append | Insert))
    added += sum(len(edit.new) - len(edit.old) for edit in own if isinstance(edit, Replace))
    return outcome._replace(checks=[Check(_past_the_limit, index_path)]) if added > 0 else outcome


def _past_the_limit(files: Files, index_path: str, _: Sequence[str]) -> Iterator[str]:
    if (meter := load_meter(files.read(index_path) or "")).share > 1:
        yield f"{INDEX} is over what Claude Code loads ({meter}), so its end is not seen"


STORE = MemoryStore()
