"""`docs/solutions/<category>/<slug>.md`: one lesson a file, but for the digest of patterns."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.model.entry import Entry
from workbench.model.plan import Append, Edit, Move, Replace
from workbench.stores.abridgement import Marks, Part, abridged, near
from workbench.stores.base import Document, Files, Outcome, Parsed, sessions_in, written
from workbench.stores.entry_files import (
    EntryFileStore,
    Note,
    file_ref,
    free_path,
    read_note,
    stem,
    with_body,
)
from workbench.stores.freeform.excerpt import NotesLayout
from workbench.stores.freeform.governing import JOINT, governed, label_of
from workbench.stores.freeform.items import parts_of
from workbench.stores.freeform.scaffolding import heading_name, introduces_file, is_guidance
from workbench.stores.freeform.unread import lines_in, remarks_in, unread_lines
from workbench.stores.freeform.writing import below, removal
from workbench.text.dates import day_within, iso
from workbench.text.markdown import (
    Heading,
    Page,
    is_placeholder,
    marker,
    plain,
    tags_of,
    tidy,
    title_of,
)

_ROOT = "docs/solutions/"
_ARCHIVE = ".archive/"
_NOT_LESSONS = ("readme", "index", "_index", "template", "_template", "schema")
_DATES = ("date", "created_date", "created", "created_at", "date_solved")
_LATER_DATES = ("last_updated", "updated_date", "updated")
_DATE_LINE = re.compile(r"^\W*date\W*:\W*(\d{4}-\d\d-\d\d)", re.I | re.M)
# What a template has in place of a title: `[Clear title]`, `{title}`, `Fix: <name>`.
_BLANK = re.compile(r"(?:[\w ]+: )?(?:\[[^\[\]]*\]|\{+[^{}]*\}+|<[^<>]* [^<>]*>)(?: \(.*\))?")
_DIGEST = re.compile(r"(?:^|/)(?:critical[-_]patterns|patterns/[^/]*patterns)(?:-\d+)?\.md$", re.I)
_NUMBERED = re.compile(r"(?:Pattern #?\d+\s*[:.—–-]|#?\d+[.):])\s*", re.I)
_PATTERN_ID = re.compile(r"Pattern #?\d+", re.I)
_ABOUT_ADDING = re.compile(
    r"how (?:patterns (?:are|get) \w+|to (?:add|promote) (?:a )?patterns?)", re.I
)
_FORMATS = re.compile(r"(?:\w+ )?(?:formats?|templates?)", re.I)
_MARKDOWN_SAMPLE = re.compile(r"^(?:`{3,}|~{3,})(?:markdown|md)\b", re.M)
_PAGE_LINK = re.compile(r"\]\((?!\w+:)[^()]*(?:\.md|#[^()]*)\)")
# A heading that names one part of a lesson.
_PART = re.compile(
    r"\W*(?:the )?(?:wrong|correct|problem|symptoms?|context|summary|solution|fix|why|rule)\b", re.I
)


class _Pattern(NamedTuple):
    heading: Heading
    # The headings above it, outermost first.
    groups: tuple[Heading, ...]


class SolutionsStore(EntryFileStore):
    name = "solutions"

    def parse(self, document: Document) -> Parsed:
        note, path = read_note(document), document.path
        if stem(path).lower() in _NOT_LESSONS or not (note.text or note.said("title")):
            return Parsed((), note.problems)
        whole = self._whole(path, note)
        if _DIGEST.search(path) and (patterns := list(_patterns(page := Page(document.text)))):
            entries = (_entry(whole, page, pattern) for pattern in patterns)
            return Parsed([entry for entry in entries if entry], note.problems)
        if _DIGEST.search(path) and _waits_for_patterns(Page(document.text)):
            return Parsed((), note.problems)
        is_blank = _BLANK.fullmatch(whole.title) or note.said(*_DATES).startswith("YYYY")
        return Parsed([] if is_blank else [whole], note.problems)

    def _whole(self, path: str, note: Note) -> Entry:
        folder = f"{posixpath.dirname(path)}/".replace(_ARCHIVE, "")
        dated = [key for key in _DATES if iso(note.meta.get(key))]
        fields = note.fields("title", "tags", "category", *dated[:1])
        title = _title(path, note)
        return Entry(
            kind="learning",
            title=title,
            text=note.text or note.said("title"),
            store=self.name,
            path=path,
            line=1,
            raw=note.raw,
            id=note.said("id") or None,
            status="archived" if f"/{_ARCHIVE}" in f"/{path}" else "active",
            category=note.said("category", "problem_type")
            or folder.removeprefix(_ROOT).strip("/")
            or None,
            tags=tags_of(note.meta.get("tags")),
            created=next(filter(None, _dates(path, note, title)), None),
            fields=fields,
            description=note.said("description", "summary"),
            sessions=sessions_in(fields),
        )

    def unread(self, document: Document) -> Iterable[range]:
        page = Page(document.text, document.path)
        if not _DIGEST.search(document.path):
            return ()
        entries = self.parse(document).entries
        held = set(lines_in(entries))
        others = (p.heading for p in _patterns(page) if p.heading.start not in held)
        known = {i for heading in others for i in remarks_in(page, heading.start, heading.end)}
        return unread_lines(page, entries, known)

    def ref(self, path: str, entry_id: str | None, text: str) -> str:
        return file_ref(self.name, path)

    def ref_of(self, entry: Entry) -> str:
        """A pattern is the same entry for as long as it keeps its title."""
        place = f"{entry.path}#{entry.own_title}" if _is_pattern(entry) else entry.path
        return file_ref(self.name, place)

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        if not _is_pattern(entry):
            return Outcome([Replace(entry.path, entry.raw, with_body(entry, text))])
        heading = entry.raw.partition("\n")[0]
        lines = f"{heading}\n\n{tidy(written(text))}\n"
        return Outcome([Replace(entry.path, entry.raw, lines, entry.line)])

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        if _is_pattern(entry):
            return Outcome([removal(files, entry)])
        return super().take_out(files, entry)

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        root = _ROOT if entry.path.startswith(_ROOT) else entry.path[: entry.path.rfind("/") + 1]
        return self._move(files, entry, root + _ARCHIVE + entry.path.removeprefix(root))

    def restore(self, files: Files, entry: Entry) -> Outcome:
        return self._move(files, entry, f"/{entry.path}".replace(f"/{_ARCHIVE}", "/", 1)[1:])

    def _move(self, files: Files, entry: Entry, to: str) -> Outcome:
        if _is_pattern(entry):
            edits = [_filed(files, entry, to), removal(files, entry)]
            return Outcome(edits, self.ref_of(entry._replace(path=to)))
        to = free_path(files, posixpath.dirname(to), stem(to))
        return Outcome([Move(entry.path, to)], file_ref(self.name, to))


def _title(path: str, note: Note) -> str:
    """A text that opens with "Problem" has no title there, and its file's name says more."""
    name = note.said("name")
    said = note.said("title") or note.heading or (name if " " in name else note.said("description"))
    if not said and note.text.startswith("#") and _PART.match(note.text):
        said = re.sub(r"\d{4}-?\d\d-?\d\d|[-_]", " ", stem(path)).strip().capitalize()
    return title_of(said or note.text)


def _dates(path: str, note: Note, title: str) -> Iterator[str | None]:
    """The surest first."""
    named = [key for key in note.meta if "date" in key.split("_") and key not in _LATER_DATES]
    yield from (iso(note.meta.get(key)) for key in (*_DATES, *named))
    yield from map(day_within, (stem(path), title, *_DATE_LINE.findall(note.text[:1000])))
    yield from (iso(note.meta.get(key)) for key in _LATER_DATES)


def _patterns(page: Page) -> Iterator[_Pattern]:
    """A heading is a pattern unless it only groups other headings."""
    headings, taken = page.headings(), 0
    for at, (heading, groups) in enumerate(_nested(headings)):
        if heading.start < taken or (heading.level == 1 and not _NUMBERED.match(heading.text)):
            continue
        inner = [other for other in headings[at + 1 : at + 2] if other.start < heading.end]
        if inner and not _NUMBERED.match(heading.text) and not _PART.match(inner[0].text):
            has_own_text = page.raw(heading.start + 1, inner[0].start).strip()
            if not has_own_text or _NUMBERED.match(inner[0].text):
                continue
        taken = heading.end
        yield _Pattern(heading, groups)


def _nested(headings: Sequence[Heading]) -> Iterator[tuple[Heading, tuple[Heading, ...]]]:
    """Each with those that it is under."""
    above: tuple[Heading, ...] = ()
    for heading in headings:
        above = tuple(outer for outer in above if outer.end > heading.start)
        yield heading, above
        above += (heading,)


def _entry(whole: Entry, page: Page, pattern: _Pattern) -> Entry | None:
    """None for a place that is kept free, or for advice on adding patterns."""
    heading = pattern.heading
    end = page.trimmed(heading.start, heading.end)
    name = (
        heading.text[numbered.end() :]
        if (numbered := _NUMBERED.match(heading.text))
        else heading.text
    )
    text = tidy(page.raw(heading.start + 1, end))
    if _BLANK.fullmatch(name) or is_guidance(page, heading, heading.end):
        return None
    if not numbered and _serves_the_digest(pattern, text):
        return None
    if is_placeholder(text) and not (numbered and not text):
        return None
    entry = whole._replace(
        title=title_of(name),
        text=text or plain(name),
        line=heading.start + 1,
        raw=page.raw(heading.start, end),
        id=plain(named[0]) if (named := _PATTERN_ID.match(heading.text)) else None,
        created=day_within(name) or whole.created,
        # The frontmatter speaks of all the patterns, and would make each one match them all.
        tags=(),
        fields=(),
        description="",
        earlier_refs=(file_ref(whole.store, whole.path),),
    )
    groups = [group.text for group in pattern.groups if group.level > 1]
    labels = (label_of(group) for group in groups if not re.match(r"(?i)critical patterns", group))
    return governed(entry, (whole.title, *groups), JOINT.join(filter(None, labels)))


def _serves_the_digest(pattern: _Pattern, text: str) -> bool:
    """Whether a section says how patterns are added, shows their form, or is their index."""
    names = [heading_name(heading) for heading in (*pattern.groups, pattern.heading)]
    if _ABOUT_ADDING.fullmatch(names[-1]):
        return True
    if _MARKDOWN_SAMPLE.match(text) and any(map(_FORMATS.fullmatch, names)):
        return True
    lines = text.splitlines()[2 * text.startswith("|") :]
    links = [_PAGE_LINK.search(line) for line in lines if line.startswith("|") or marker(line)]
    is_index = re.search(r"(?i)\b(?:index|contents)$", names[-1])
    return bool(is_index and links and all(links))


def _waits_for_patterns(page: Page) -> bool:
    """Whether a digest has only its title, a few words on itself or a placeholder."""
    if not {"bullet", "code"}.isdisjoint(page.roles):
        return False
    parts = parts_of(page, 0, len(page.lines))
    said = [page.raw(part.start, part.end) for part in parts if part.shape != "break"]
    return all(map(introduces_file, said)) or is_placeholder(said[-1])


def _is_pattern(entry: Entry) -> bool:
    return bool(entry.earlier_refs)


class _Headings(NotesLayout):
    """Each heading is a part, with the lines up to the next."""

    def parts(self) -> Sequence[Part]:
        nested = () if self.page.problems else _nested(self.page.headings())
        return [Part(h.start, h[2:], above[-1].start if above else None) for h, above in nested]

    def marks(self, part: Part, end: int) -> Marks:
        return Marks(names=[part.reading])


def _filed(files: Files, entry: Entry, path: str) -> Edit:
    """Add a pattern to a digest, under the headings that it stood under."""
    source, at = near(files, entry, _Headings)
    above = next((p.groups for p in _patterns(source.layout.page) if p.heading.start == at), ())
    groups = [group for group in above if group.level > 1]
    if groups:
        name = groups[-1].level, groups[-1].text
        seen = abridged(
            files, path, _Headings, lambda i: (s for h in i.named(name)[:1] for s in i.ending(h))
        )
        page = seen.layout.page
        for heading in page.headings():
            if (heading.level, heading.text) == name:
                end = page.trimmed(heading.start, heading.end)
                return seen.in_file(below(page, end, f"\n{entry.raw}"))
    lines = "".join(f"{'#' * group.level} {group.text}\n\n" for group in groups) + entry.raw
    return Append(path, lines, f"# {entry.section[0]}\n", gap=True)


STORE = SolutionsStore()
