"""Domain folders: `knowledge/<domain>/{knowledge,hypotheses,rules,archive}.md`."""

import posixpath
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby

from workbench.model.entry import Draft, Entry, Evidence, Kind
from workbench.model.errors import Problem
from workbench.model.plan import Absent, Append, Edit
from workbench.stores.abridgement import (
    Excerpt,
    Index,
    Marks,
    Part,
    Placement,
    Spot,
    abridged,
    index_of,
)
from workbench.stores.base import (
    Document,
    Files,
    Flaw,
    Outcome,
    Parsed,
    Store,
    Whereabouts,
    readable,
)
from workbench.stores.domain.layout import (
    ARCHIVE,
    HOMES,
    INDEX_HEADER,
    LIVE_FILES,
    audit_index,
    beside,
    blank_file,
    check_domain,
    domain_of,
    file_for,
    kind_of_id,
    listing,
)
from workbench.stores.domain.reading import is_detail, read_block, status_of
from workbench.stores.domain.writing import Style, details_for, style_of, testified
from workbench.stores.freeform.archive_file import shelve, shelved_in
from workbench.stores.freeform.entry_parts import dissect, dissect_raw
from workbench.stores.freeform.excerpt import NotesLayout, may_hold, numbered_like, places
from workbench.stores.freeform.items import Block
from workbench.stores.freeform.labels import Lead
from workbench.stores.freeform.outline import blocks
from workbench.stores.freeform.unread import unread_lines
from workbench.stores.freeform.writing import (
    after_block,
    in_section,
    next_lead,
    next_opener,
    placed,
    position,
    removal,
    replacement,
    required,
    reworded,
    written,
)
from workbench.text.markdown import Page

__all__ = ["INDEX_HEADER", "STORE", "file_for"]

# The topic of what is under a heading where the first entry of some kind may belong.
_HOME = "home"


class DomainStore(Store):
    name = "domain"

    def parse(self, document: Document) -> Parsed:
        if domain_of(document.path).startswith("_"):
            return Parsed()
        page = Page(document.text, document.path)
        return Parsed([read_block(page, b, document.settings) for b in blocks(page)], page.problems)

    def unread(self, document: Document) -> Iterable[range]:
        if domain_of(document.path).startswith("_"):
            return ()
        return unread_lines(Page(document.text, document.path), self.parse(document).entries)

    def scope(self, path: str) -> str:
        return posixpath.dirname(path).replace("knowledge/", "", 1)

    def ref(self, path: str, entry_id: str | None, text: str) -> str:
        file, kind = posixpath.basename(path), kind_of_id(entry_id)
        if entry_id and file != ARCHIVE and (kind is None or file_for(kind) != file):
            # H1, moved to the rules by hand, must not pass for the H1 among the hypotheses.
            entry_id = f"{file.removesuffix('.md')}/{entry_id}"
        return super().ref(path, entry_id, text)

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        check_domain(path)
        path, home = beside(path, file_for(draft.kind)), HOMES[draft.kind]
        seen, edits = self._open(files, path, draft.kind)
        page = seen.layout.page
        found = blocks(page)
        kin = _last_in_use(files, page, found, draft.kind)
        if found:
            sample = dissect(page, kin or found[-1], is_detail)
            style, lead = style_of(sample), next_lead(sample.lead, home.word)
        else:
            style, lead = Style(), Lead(f"[{home.prefixes[0]}-000] ", f"{home.prefixes[0]}-000")
        if lead.id:
            like = lead.id if kind_of_id(lead.id) == draft.kind else f"{home.prefixes[0]}-000"
            new_id = self._unused_id(files, path, like)
            lead = lead.with_id(new_id)
            edits.insert(0, Absent(path, new_id))
        opener = next_opener(style.opener)
        if not kin and opener == "## " and draft.kind == "antipattern":
            lead = Lead(f"{lead.before('')}{home.word}: ", lead.id) if not lead.word else lead
        details = details_for(draft, style, files.settings)
        lines = written(draft.text, opener, lead, details, home.word, is_detail)
        edits.append(seen.in_file(_placed(files, page, lines, draft.kind)))
        return Outcome(edits, self.ref(path, lead.id, required(draft.text)))

    def _open(
        self, files: Files, path: str, kind: Kind
    ) -> tuple[Excerpt["_DomainLayout"], list[Edit]]:
        """The page of `path`, and the edits that first make it, and its domain, exist."""
        if len(files.open(path)):
            return _excerpt(files, path, kind), []
        edits: list[Edit] = []
        paths = [beside(path, name) for name in LIVE_FILES]
        if any(map(files.exists, paths)):
            paths = [path]
        else:
            edits += listing(files, posixpath.dirname(path))
        edits += (Append(each, "", blank_file(each)) for each in paths)
        return Excerpt(_DomainLayout(Document(path, blank_file(path)))), edits

    def _unused_id(self, files: Files, path: str, like: str) -> str:
        ids = numbered_like(like, files, [beside(path, name) for name in (*LIVE_FILES, ARCHIVE)])
        return next(new for new in ids if not files.remembers(self.ref(path, new, "")))

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        if posixpath.basename(entry.path) == ARCHIVE:
            raise self._cannot("edit an archived entry until it is restored")
        old = dissect_raw(entry.raw, is_detail)
        text = entry.unlabelled(text)
        return self._rewrite(files, entry, reworded(old, text, HOMES[entry.kind].word, is_detail))

    def testify(self, files: Files, entry: Entry, evidence: Evidence) -> Outcome:
        counts = entry.kind == "hypothesis" or (entry.kind == "rule" and evidence.supports)
        if not counts or evidence.supports is None or posixpath.basename(entry.path) == ARCHIVE:
            return Outcome()
        return self._rewrite(files, entry, testified(entry, evidence))

    def _rewrite(self, files: Files, entry: Entry, lines: str) -> Outcome:
        text = dissect_raw(lines, is_detail).text
        ref = None if entry.id or text == entry.own_text else self.ref(entry.path, None, text)
        return Outcome([replacement(files, entry, lines)], ref)

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        return Outcome([removal(files, entry)])

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        path = beside(entry.path, ARCHIVE)
        record = shelve(path, entry, HOMES[entry.kind].word, reason)
        return Outcome([removal(files, entry), record], self.ref(path, entry.id, entry.own_text))

    def restore(self, files: Files, entry: Entry) -> Outcome:
        path = beside(entry.path, file_for(entry.kind))
        if path == entry.path:
            return self._reinstate(files, entry)
        record = shelved_in(entry)
        place = record.place if record else None
        if files.exists(path):
            seen, edits = _excerpt(files, path, entry.kind, place), list[Edit]()
        else:
            seen, edits = self._open(files, path, entry.kind)
        lines = record.lines if record else _reinstated(entry.raw)
        entry_id, warnings = entry.id, []
        if entry.id and _holds_id(files, path, entry.id):
            entry_id = self._unused_id(files, path, entry.id)
            lines = lines.replace(entry.id, entry_id, 1)
            warnings.append(f"{entry.id} is in use again, so this entry returns as {entry_id}")
        edits.append(seen.in_file(_placed(files, seen.layout.page, lines, entry.kind, place)))
        edits.append(removal(files, entry))
        return Outcome(edits, self.ref(path, entry_id, entry.own_text), warnings)

    def _reinstate(self, files: Files, entry: Entry) -> Outcome:
        """Bring back an entry that its Status or its section retired where it stands."""
        at = index_of(files, entry)
        seen = abridged(
            files, entry.path, _DomainLayout, lambda i: [i.at(at), *_places(i, entry.kind)]
        )
        page, lines, at = seen.layout.page, _reinstated(entry.raw), seen.index_here(at)
        block = next((b for b in blocks(page) if b.start == at), None)
        if block and status_of(entry.kind, "", block.sections) is None:
            return self._rewrite(files, entry, lines)
        placement, leaving = _placed(files, page, lines, entry.kind), removal(files, entry)
        # The two can be the same text, so the later one in the file is changed first.
        is_above = position(page, placement)[0] <= at
        placement = seen.in_file(placement)
        return Outcome([leaving, placement] if is_above else [placement, leaving])

    def audit(self, files: Files, paths: Sequence[str]) -> Sequence[Flaw]:
        folders = sorted({posixpath.dirname(p) for p in paths if domain_of(p)[0] != "_"})
        findings: list[Flaw] = []
        for _, siblings in groupby(folders, posixpath.dirname):
            findings += audit_index(files, list(siblings))
        for path in paths:
            if posixpath.basename(path) == ARCHIVE:
                findings += ((problem, []) for problem in self._reused_ids(files, path))
        return findings

    def _reused_ids(self, files: Files, archive: str) -> Iterator[Problem]:
        def entries(*paths: str) -> list[Entry]:
            documents = (Document(*found) for found in readable(files, paths))
            return [entry for document in documents for entry in self.parse(document).entries]

        archived = {entry.id for entry in entries(archive) if entry.id}
        for entry in entries(*(beside(archive, name) for name in LIVE_FILES)):
            if entry.id in archived:
                cause = f"The id {entry.id} already belongs to an entry in {ARCHIVE}"
                yield Problem(entry.path, entry.line, cause, "Give this entry an id of its own")


class _DomainLayout(NotesLayout):
    """An entry is named by its id and, if it is in use, by its kind with and without its label."""

    def marks(self, part: Part, end: int) -> Marks:
        kind, _, topics = super().marks(part, end)
        names: list[Hashable] = []
        block = self.blocks.get(part.start)
        if block and block.start == part.start and block.role in ("entry", "table"):
            entry = read_block(self.page, block, self.document.settings)
            in_use = [(entry.kind, None), (entry.kind, entry.label)]
            names = [entry.id, *in_use * (entry.status in ("active", "ready"))]
        is_home = any(_names_home(self.heading_of(part), each) for each in HOMES)
        return Marks(kind, names, [*topics, *[_HOME] * is_home])


def _places(index: Index, kind: Kind, place: Whereabouts | None = None) -> list[Spot]:
    """All that `_placed` looks at."""
    heading, label = (place.heading, place.label) if place else ("", "")
    kin = (spot for each in (None, label) for spot in index.named((kind, each))[-1:])
    return [*places(index, heading), *index.last(_HOME), *kin]


def _excerpt(
    files: Files, path: str, kind: Kind, place: Whereabouts | None = None
) -> Excerpt[_DomainLayout]:
    return abridged(files, path, _DomainLayout, lambda index: _places(index, kind, place))


def _holds_id(files: Files, path: str, entry_id: str) -> bool:
    if not may_hold(files, path, entry_id):
        return False
    page = abridged(files, path, _DomainLayout, lambda index: index.named(entry_id)).layout.page
    return entry_id in (dissect(page, block, is_detail).lead.id for block in blocks(page))


def _in_use(files: Files, page: Page, block: Block, kind: Kind, label: str | None = None) -> bool:
    """With a `label`, it must also be governed by that alone."""
    entry = read_block(page, block, files.settings)
    return (
        entry.kind == kind and entry.status in ("active", "ready") and label in (None, entry.label)
    )


def _last_in_use(
    files: Files, page: Page, found: list[Block], kind: Kind, label: str | None = None
) -> Block | None:
    return next((b for b in reversed(found) if _in_use(files, page, b, kind, label)), None)


def _placed(
    files: Files, page: Page, lines: str, kind: Kind, place: Whereabouts | None = None
) -> Placement:
    """In the section that they came from, else after the last of their kind, else in its own."""
    found, label = blocks(page), place.label if place else ""
    last = _last_in_use(files, page, found, kind, label)
    choices = [
        *(() if place is None else in_section(page, place.heading, lines)),
        *([after_block(page, last, lines, found)] if last else ()),
        *in_section(page, _section_for(page, kind), lines),
    ]
    if label and kind == "antipattern":
        choices.append(Append(page.path, f"## Anti-Patterns\n\n### {label}\n\n{lines}", gap=True))
    return placed(
        page,
        lines,
        choices,
        label or HOMES[kind].section,
        lambda new, block: _in_use(files, new, block, kind, label),
    )


def _section_for(page: Page, kind: Kind) -> str:
    """The heading under which the first entry of a kind belongs."""
    headings = page.headings()
    for heading in headings:
        if heading.level > 1 and _names_home(heading.text, kind):
            return heading.text
    only_title = [h.level for h in headings] == [1] and HOMES[kind].file != "knowledge.md"
    return headings[0].text if only_title else HOMES[kind].section


def _names_home(heading: str, kind: Kind) -> bool:
    stem = {"fact": "fact", "antipattern": "anti-?pat"}.get(kind, "investigation|auto-applied")
    return bool(re.search(rf"\b(?:{stem}|active\b)", heading, re.I))


def _reinstated(raw: str) -> str:
    """An entry's lines with the Status that retired it set to active."""
    parts = dissect_raw(raw, is_detail)
    lines = list(parts.page.lines)
    if status := parts.find({"status"}):
        lines[status.start] = status.label.line("active")
    return "".join(lines)


STORE = DomainStore()
