"""The verbs of a domain folder."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from workbench.model.entry import Draft, Entry, Evidence, Kind
from workbench.model.errors import BadFile, Problem
from workbench.model.plan import Absent, Append, Edit, Replace
from workbench.stores.base import Document, Files, Outcome, Parsed, Store
from workbench.stores.domain.index import audit_index, listing
from workbench.stores.domain.layout import (
    ARCHIVE,
    HOMES,
    LIVE_FILES,
    beside,
    blank_file,
    check_domain,
    domain_of,
    file_for,
    kind_of_id,
)
from workbench.stores.domain.reading import is_detail, read_block
from workbench.stores.domain.style import Style, details_for, style_of
from workbench.stores.domain.testimony import testified
from workbench.stores.freeform.anatomy import dissect, dissect_raw
from workbench.stores.freeform.leads import Lead
from workbench.stores.freeform.outline import Block, blocks
from workbench.stores.freeform.shelf import shelve, shelved_in
from workbench.stores.freeform.writing import (
    after_block,
    in_section,
    next_lead,
    next_opener,
    numbered_like,
    removal,
    required,
    reworded,
    written,
)
from workbench.stores.markdown import Page


class DomainStore(Store):
    name = "domain"

    def parse(self, document: Document) -> Parsed:
        if domain_of(document.path).startswith("_"):
            return Parsed()
        page = Page(document.text, document.path)
        return Parsed([read_block(page, b, document.settings) for b in blocks(page)], page.problems)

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
        page, edits = self._open(files, path)
        found = blocks(page)
        kin = self._in_use(files, page, found, draft.kind)
        if found:
            sample = dissect(page, (kin or found)[-1], is_detail)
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
        if kin:
            edits.append(after_block(page, kin[-1], lines, found))
        else:
            edits.append(in_section(page, _section_for(page, draft.kind), lines))
        return Outcome(edits, self.ref(path, lead.id, required(draft.text)))

    def _open(self, files: Files, path: str) -> tuple[Page, list[Edit]]:
        """The page of `path`, and the edits that first make it, and its domain, exist."""
        text = files.read(path) or ""
        if text.strip():
            return Page(text, path), []
        edits: list[Edit] = []
        paths = [beside(path, name) for name in LIVE_FILES]
        if any(map(files.exists, paths)):
            paths = [path]
        else:
            edits += listing(files, posixpath.dirname(path))
        edits += (Append(each, blank_file(each)) for each in paths)
        return Page(blank_file(path), path), edits

    def _in_use(self, files: Files, page: Page, found: list[Block], kind: Kind) -> list[Block]:
        """The last entry of this kind that is neither retired nor promoted, if there is one."""
        for block in reversed(found):
            entry = read_block(page, block, files.settings)
            if entry.kind == kind and entry.status in ("active", "ready"):
                return [block]
        return []

    def _unused_id(self, files: Files, path: str, like: str) -> str:
        text = "\n".join(files.read(beside(path, name)) or "" for name in (*LIVE_FILES, ARCHIVE))
        ids = numbered_like(like, text)
        return next(new for new in ids if not files.remembers(self.ref(path, new, "")))

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        if posixpath.basename(entry.path) == ARCHIVE:
            raise self._cannot("edit an archived entry until it is restored")
        old = dissect_raw(entry.raw, is_detail)
        return self._rewrite(entry, reworded(old, text, HOMES[entry.kind].word, is_detail))

    def testify(self, files: Files, entry: Entry, evidence: Evidence) -> Outcome:
        counts = entry.kind == "hypothesis" or (entry.kind == "rule" and evidence.supports)
        if not counts or evidence.supports is None or posixpath.basename(entry.path) == ARCHIVE:
            return Outcome()
        return self._rewrite(entry, testified(entry, evidence))

    def _rewrite(self, entry: Entry, lines: str) -> Outcome:
        text = dissect_raw(lines, is_detail).text
        ref = None if entry.id or text == entry.text else self.ref(entry.path, None, text)
        return Outcome([Replace(entry.path, entry.raw, lines, entry.line)], ref)

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        return Outcome([removal(files, entry)])

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        path = beside(entry.path, ARCHIVE)
        record = shelve(path, entry, HOMES[entry.kind].word, reason)
        return Outcome([removal(files, entry), record], self.ref(path, entry.id, entry.text))

    def restore(self, files: Files, entry: Entry) -> Outcome:
        path = beside(entry.path, file_for(entry.kind))
        page, edits = self._open(files, path)
        if record := shelved_in(entry) if path != entry.path else None:
            lines, section = record.lines, record.section
        else:
            lines, section = _reinstated(entry.raw), _section_for(page, entry.kind)
        found, entry_id, warnings = blocks(page), entry.id, []
        ids = (dissect(page, block, is_detail).lead.id for block in found)
        if entry.id and path != entry.path and entry.id in ids:
            entry_id = self._unused_id(files, path, entry.id)
            lines = lines.replace(entry.id, entry_id, 1)
            warnings.append(f"{entry.id} is in use again, so this entry returns as {entry_id}")
        if path == entry.path and lines != entry.raw and entry.field("Section") == section:
            return self._rewrite(entry, lines)
        kin = [] if record else self._in_use(files, page, found, entry.kind)
        edits.append(
            after_block(page, kin[0], lines, found) if kin else in_section(page, section, lines)
        )
        edits.append(removal(files, entry))
        return Outcome(edits, self.ref(path, entry_id, entry.text), warnings)

    def audit(self, files: Files, paths: Sequence[str]) -> Sequence[tuple[Problem, Sequence[Edit]]]:
        folders = sorted({posixpath.dirname(p) for p in paths if domain_of(p)[0] != "_"})
        findings: list[tuple[Problem, Sequence[Edit]]] = []
        for _, siblings in groupby(folders, posixpath.dirname):
            findings += audit_index(files, list(siblings))
        for path in paths:
            if posixpath.basename(path) == ARCHIVE:
                findings += ((problem, []) for problem in self._reused_ids(files, path))
        return findings

    def _reused_ids(self, files: Files, archive: str) -> Iterator[Problem]:
        def entries(path: str) -> Sequence[Entry]:
            try:
                return self.parse(Document(path, files.read(path) or "")).entries
            except BadFile:  # Already reported by whoever reads the file for its entries.
                return ()

        archived = {entry.id for entry in entries(archive) if entry.id}
        for name in LIVE_FILES:
            for entry in (e for e in entries(beside(archive, name)) if e.id in archived):
                cause = f"The id {entry.id} already belongs to an entry in {ARCHIVE}"
                yield Problem(entry.path, entry.line, cause, "Give this entry an id of its own")


def _section_for(page: Page, kind: Kind) -> str:
    """The heading under which the first entry of a kind belongs."""
    headings = page.headings()
    stem = {"fact": "fact", "antipattern": "anti-?pat"}.get(kind, "investigation|auto-applied")
    for heading in headings:
        if heading.level > 1 and re.search(rf"\b(?:{stem}|active\b)", heading.text, re.I):
            return heading.text
    only_title = len(headings) == 1 and HOMES[kind].file != "knowledge.md"
    return headings[0].text if only_title else HOMES[kind].section


def _reinstated(raw: str) -> str:
    """An entry's lines with the Status that retired it set to active."""
    parts = dissect_raw(raw, is_detail)
    lines = list(parts.page.lines)
    if status := parts.find({"status"}):
        prefix = status.label.prefix
        lines[status.start] = f"{prefix}active{'**' * (prefix.count('**') % 2)}\n"
    return "".join(lines)


STORE = DomainStore()
