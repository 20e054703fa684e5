"""`.learnings/`: LEARNINGS.md, ERRORS.md and FEATURE_REQUESTS.md of the self-improving agent."""

import itertools
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from workbench.model.entry import Draft, Entry, Evidence, Status
from workbench.model.plan import Absent, Append, Replace
from workbench.stores.base import (
    Document,
    Files,
    Outcome,
    Parsed,
    Store,
    created_of,
    is_archive,
    sessions_in,
)
from workbench.stores.freeform.governing import governed, label_for, label_of
from workbench.stores.freeform.grouping import holds_titled_notes, lists_lessons
from workbench.stores.freeform.items import Block, parts_of
from workbench.stores.freeform.labels import (
    CLAIM,
    DETAILS,
    day_in,
    day_in_name,
    entry_label,
    split_lead,
)
from workbench.stores.freeform.notes import Notes, date_of_place, remedy_after_occasion
from workbench.stores.freeform.outline import names_a_group, names_a_part, outline
from workbench.stores.freeform.scaffolding import (
    introduces_file,
    is_entry_form,
    is_guidance,
    is_run_report,
)
from workbench.stores.freeform.store import NotesStore
from workbench.stores.freeform.unread import remarks_in, unread_lines
from workbench.stores.freeform.writing import removal, required
from workbench.stores.identity import with_ordinal
from workbench.stores.improvement.record import Record, relabelled, with_text
from workbench.text.dates import iso, today
from workbench.text.markdown import (
    Heading,
    Page,
    escape,
    label,
    marker,
    plain,
    tags_of,
    title_of,
)
from workbench.text.strings import one_line, slug

_RELEASED_ID = r"[A-Z]{2,5}-(?:\d{8}|\d{4}-\d\d-\d\d)-\w+|(?:LRN|ERR|FEAT)-\d+"
# An id runs to its bracket or to a space, however many words it has.
_OPENER = re.compile(rf"\W*(({_RELEASED_ID})\b(?:[-.]\w+)*)[\W_]*", re.I)
_CATEGORY = re.compile(r"([\w/.-]+)(?:$|(?: [—–|-]|:) )", re.A)
_USUAL_CATEGORIES = {"best practice": "best_practice", "knowledge gap": "knowledge_gap"}
_TIME = re.compile(r"^[\d-]{10} \d\d?:\d\d(?: ?[AP]M)?\W+")
_PREFIXES = {"ERRORS.md": "ERR", "FEATURE_REQUESTS.md": "FEAT"}
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("wont_fix", "wontfix", "won_t_fix", "archived"), "archived"),
    **dict.fromkeys(("promoted", "promoted_to_skill"), "promoted"),
}
# The Status that archiving replaced, or this when there was none.
_EARLIER, _NO_STATUS = "Previous-Status", "none"
_REASON = "Archived because"
_TOLD = CLAIM | DETAILS
_SHARED_FILES = ("LEARNINGS.MD", "ERRORS.MD", "FEATURE_REQUESTS.MD", "README.MD")
_TEMPLATE_FILE = re.compile(r"(?:(?i:_?template)|[A-Z_-]+[-_]TEMPLATE)\.md")
_RETIRED_FILE = re.compile(r"(?i)\.learnings/[._]?archive[ds]?/")
_KEY = re.compile(
    r"\W*(?:(?:skill|entry|log|id) )?(?:(?:status(?:es)?|priorit(?:y|ies)|categor(?:y|ies)|areas?"
    r"|promotion|extraction|purpose|usage|format|template)(?: (?:definitions|values|levels|tags|key"
    r"|legend|guide(?:lines)?|hints|fields|rules|criteria|targets))?|(?:how|when) to (?:use|log).*"
    r"|\w{0,2}(?:状态|优先级|分类|格式|模板|使用)(?:说明|定义)?)(?: ?[(（].*)?\W*",
    re.I,
)

Written = tuple[Heading, Record]


class _LooseNotes(NotesStore):
    """Bullets and paragraphs between the entries. They have no Status, so archiving moves them."""

    name = "improvement"
    kind = "learning"
    word = "Lesson"


_NOTES = _LooseNotes()


class ImprovementStore(Store):
    name = "improvement"

    def scope(self, path: str) -> str:
        usual = posixpath.dirname(path) == ".learnings"
        known = posixpath.basename(path) in ("LEARNINGS.md", *_PREFIXES)
        return "" if usual and known else super().scope(path)

    def parse(self, document: Document) -> Parsed:
        if is_archive(document.path):
            return _NOTES.parse(document)
        page = Page(document.text, document.path)
        found = list(_records(page))
        groups = [each for each in found if _holds_several(*each)]
        records = [each for each in found if not _holds_several(*each)] if groups else found
        headings = page.headings()
        has_ids = any(_OPENER.match(heading.text) for heading, _ in records)
        if _is_retired(page) or (not has_ids and _holds_no_lesson(page)):
            return Parsed((), page.problems)
        entries = [*self._placed(headings, records), *self._between(page, records)]
        for heading, group in groups:  # Release 0.1.0 took the whole group for one entry.
            refs = (self.ref_of(self._entry(heading, group)),)
            entries = [
                e._replace(earlier_refs=refs) if group.start < e.line <= group.end else e
                for e in entries
            ]
        are_parts = all(h.level > 2 and not day_in(h.text) for h, _ in records)
        if not has_ids and (len(records) < 2 or are_parts) and _is_one_lesson(page, headings):
            end = page.trimmed(headings[0].start, len(page.lines))
            whole = self._entry(headings[0], Record(page, headings[0].start, end, headings[1:]))
            entries = [whole._replace(earlier_refs=tuple(map(self.ref_of, entries)))]
        entries.sort(key=lambda entry: entry.line)
        return Parsed(list(self._with_cut_ids_counted(entries)), page.problems)

    def _with_cut_ids_counted(self, entries: list[Entry]) -> Iterator[Entry]:
        """Release 0.1.0 cut long ids short, and numbered the refs that were then the same."""
        seen: Counter[str] = Counter()
        for entry in entries:
            if entry.earlier_refs and not _is_note(entry) and _OPENER.match(entry.raw):
                cut = entry.earlier_refs[0]
                seen[cut] += 1
                entry = entry._replace(earlier_refs=(with_ordinal(cut, seen[cut]),))
            yield entry

    def unread(self, document: Document) -> Iterable[range]:
        page = Page(document.text, document.path)
        if _is_readme(page) or _is_retired(page) or _holds_no_lesson(page):
            return ()
        keys = (b for b in outline(page, tables=True) if _explains_the_log(page, b))
        known = {index for block in keys for index in remarks_in(page, block.start, block.end)}
        return unread_lines(page, self.parse(document).entries, known)

    def _placed(self, headings: list[Heading], records: list[Written]) -> Iterator[Entry]:
        """The records as entries, each under the headings above it that are none."""
        starting = {heading.start: record for heading, record in records}
        above: list[Heading] = []
        taken = 0
        for heading in headings:
            if heading.start < taken:
                continue
            above = [outer for outer in above if outer.level < heading.level]
            if record := starting.get(heading.start):
                entry, taken = self._entry(heading, record), record.end
                said = (label_of(outer.text) for outer in above if outer.level > 1)
                label = label_for(tuple(filter(None, said)), entry.text)
                yield governed(entry, tuple(outer.text for outer in above), label)
            else:
                above.append(heading)

    def _between(self, page: Page, records: list[Written]) -> Iterator[Entry]:
        """What the rest of the page holds, read as any notes are."""
        lines = list(page.lines)
        for _, record in records:
            lines[record.start : record.end] = ["---\n"] + ["\n"] * (record.end - record.start - 1)
        # A blank line first, so that no rule passes for the start of frontmatter.
        lines[:1] = ["\n"] if records and not records[0][1].start else lines[:1]
        rest = Page("".join(lines), page.path) if records else page
        headings = rest.headings()
        notes = Notes(rest, "learning", self.name)
        form = _form_above(page, records[0][1].start if records else len(page.lines))
        for block in outline(rest, tables=True):
            is_key = _is_readme(page) or _explains_the_log(rest, block)
            is_key = is_key or (block.start < form and _says_what_to_log(block))
            if block.level and block.role == "entry" and not is_key:
                if rest.raw(block.start, block.end) == page.raw(block.start, block.end):
                    heading, *parts = (h for h in headings if block.start <= h.start < block.end)
                    entry = self._entry(heading, Record(page, block.start, block.end, parts))
                    entry = entry._replace(
                        created=entry.created or date_of_place(block.sections, "")
                    )
                    yield governed(entry, block.sections, label_for(block.governors, entry.text))
            elif not block.level:
                yield from (
                    e
                    for e in notes.within(block)
                    if not is_key or split_lead(e.raw[len(block.marker) :])[0].date
                )

    def _entry(self, heading: Heading, record: Record) -> Entry:
        opener = _OPENER.match(heading.text)
        lead, rest = split_lead(heading.text)
        rest = plain(heading.text[opener.end() :] if opener else _TIME.sub("", rest))
        rest = _USUAL_CATEGORIES.get(rest.casefold(), rest)
        named = _CATEGORY.match(rest) if opener else None
        category = named[1] if named and (named[0] == rest or named[1].islower()) else ""
        title = rest[named.end() :] if named and category else rest
        text = record.text or rest or heading.text
        opening = text.partition("\n")[2] if text.startswith("###") else text
        status = re.split(r"[(（—→]| -", record.said("status"))[0]
        count = re.match(r"\W*(\d{1,9})", record.said("recurrence count"))
        dated = re.search(r"\d{8}|\d{4}-\d\d-\d\d", opener[1]) if opener else None
        day = lead.date or day_in(heading.text) or day_in_name(record.page.path)
        dates = (record.said("logged"), record.said("date"), dated[0] if dated else day)
        fields = tuple(record.fields.items())
        cut_id = opener[2] if opener and opener[1] != opener[2] else ""
        return Entry(
            kind="learning",
            title=title_of(title or remedy_after_occasion(text) or opening.strip() or text),
            text=text,
            store=self.name,
            path=record.page.path,
            line=record.start + 1,
            raw=record.page.raw(record.start, record.end),
            id=opener[1] if opener else None,
            earlier_refs=(self.ref(record.page.path, cut_id, text),) if cut_id else (),
            status=_STATUSES.get(slug(status).replace("-", "_"), "active"),
            category=category.lower() or record.said("category").lower() or None,
            tags=tags_of(record.said("tags")),
            created=next(filter(None, map(iso, dates)), None),
            source=record.said("source") or None,
            occurrences=int(count[1]) if count else None,
            promoted_to=record.said("promoted") or record.said("skill path") or None,
            fields=fields,
            sessions=sessions_in(fields),
        )

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        logged, name = created_of(draft), posixpath.basename(path)
        day = f"{_PREFIXES.get(name, 'LRN')}-{logged:%Y%m%d}"
        file = files.open(path)
        # A batch goes on from its last id.
        entry_id = next(
            new
            for new in (
                f"{day}-{number:03}" for number in file.kept(day, lambda: itertools.count(1))
            )
            if not file.mentions(new) and not files.remembers(self.ref(path, new, ""))
        )
        category = slug(draft.category or "").replace("-", "_") or "insight"
        lines = (
            f"## [{entry_id}] {category}\n\n**Logged**: {logged:%Y-%m-%dT%H:%M:%SZ}\n"
            "**Priority**: medium\n**Status**: pending\n\n### Summary\n\n"
            f"### Metadata\n- Source: {one_line(draft.source or '') or 'conversation'}\n"
        )
        lines = _reworded(_tagged(lines, draft.tags), draft.text)
        header = f"# {name.removesuffix('.md').replace('_', ' ').title()}\n"
        record = Append(path, f"{lines}\n---\n", header, gap=True)
        return Outcome([Absent(path, entry_id), record], self.ref(path, entry_id, ""))

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        text = entry.unlabelled(text)
        if _is_note(entry):
            return _NOTES.edit(files, entry, text)
        outcome = _changed(entry, _reworded(entry.raw, text))
        return outcome._replace(ref=self.ref(entry.path, entry.id, required(text)))

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        return Outcome([removal(files, entry)])

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        if _is_note(entry):
            return _NOTES.archive(files, entry, reason)
        lines = _with_status(entry.raw, "wont_fix")
        return _changed(entry, relabelled(lines, _REASON, one_line(reason) or None))

    def restore(self, files: Files, entry: Entry) -> Outcome:
        if _is_note(entry):
            return _NOTES.restore(files, entry)
        earlier = Record.of(entry.raw).said("previous status") or "pending"
        lines = relabelled(entry.raw, "Status", None if earlier == _NO_STATUS else earlier)
        for name in (_EARLIER, _REASON, *(() if entry.archived else ("Promoted",))):
            lines = relabelled(lines, name, None)
        return _changed(entry, lines)

    def mark_promoted(self, files: Files, entry: Entry, destination: str) -> Outcome:
        lines = relabelled(entry.raw, "Status", "promoted")
        return _changed(entry, relabelled(lines, "Promoted", one_line(destination)))

    def testify(self, files: Files, entry: Entry, evidence: Evidence) -> Outcome:
        if not evidence.supports:
            return Outcome()
        count = str((entry.occurrences or 1) + 1)
        lines = relabelled(entry.raw, "Recurrence-Count", count, metadata=True)
        seen = (evidence.date or today())[:10]
        return _changed(entry, relabelled(lines, "Last-Seen", seen, metadata=True))

    def retag(self, files: Files, entry: Entry, tags: Sequence[str]) -> Outcome:
        return _changed(entry, _tagged(entry.raw, tags))


def _holds_several(heading: Heading, record: Record) -> bool:
    """A date or a topic, over bullets or headings that are lessons and not the parts of one."""
    if lists_lessons(record.page, heading) or _is_a_topic(heading, record):
        return True
    if not _OPENER.match(heading.text) and holds_titled_notes(record.page, heading):
        return True
    lead, title = split_lead(heading.text)
    if not lead.date or title or record.labels or record.summary is not None or not record.prose:
        return False
    first = record.page.lines[record.prose[0]]
    name = Heading(0, 0, 3, first.lstrip("#").strip())
    return record.page.roles[record.prose[0]] == "heading" and not names_a_part(name)


def _is_a_topic(heading: Heading, record: Record) -> bool:
    """A name such as Lessons over bullets, or any name over rules or over labels that recur."""
    page, lead = record.page, split_lead(heading.text)[0]
    roles = set(page.roles[record.start + 1 : record.end])
    if _OPENER.match(heading.text) or lead.id or lead.word or lead.date or "heading" in roles:
        return False
    bullets = list(page.bullets(record.start + 1, record.end))
    if not bullets or page.trimmed(record.start, bullets[0].start) > record.start + 1:
        return False
    keys = [found and found.key for found in (label(page.lines[b.start]) for b in bullets)]
    are_several = (keys[0] is not None and keys[0] in keys[1:]) or CLAIM.issuperset(keys)
    return (are_several and not day_in(heading.text)) or names_a_group(heading)


def _is_readme(page: Page) -> bool:
    return posixpath.basename(page.path).upper() == "README.MD"


def _explains_the_log(page: Page, block: Block) -> bool:
    """Whether it is in the key that templates give to the log's statuses, priorities and so on."""
    own = page.lines[block.start].lstrip("#") if block.level else ""
    names = (own, *block.sections[1:], *block.governors)
    return any(map(_KEY.fullmatch, names))


def _form_above(page: Page, end: int) -> int:
    """Where a fence shows how an entry is written, or 0."""
    fences = (part for part in parts_of(page, 0, end) if part.shape == "code")
    return next((f.start for f in fences if is_entry_form(page.lines[f.start : f.end])), 0)


def _says_what_to_log(block: Block) -> bool:
    """Whether it is in a list whose lead-in, below a heading, speaks of the log's entries."""
    is_led_in = len(block.sections) == 2 == len(block.governors) and bool(block.marker)
    return is_led_in and introduces_file(block.governors[-1])


def _holds_no_lesson(page: Page) -> bool:
    """Whether it is a file to be copied and filled in, or a run's report."""
    is_template = _TEMPLATE_FILE.fullmatch(posixpath.basename(page.path))
    return bool(is_template) or (_is_own_file(page) and is_run_report(page))


def _is_retired(page: Page) -> bool:
    """Whether someone has moved it to a subfolder for what no longer applies."""
    return bool(_RETIRED_FILE.search(page.path))


def _is_own_file(page: Page) -> bool:
    return posixpath.basename(page.path).upper() not in _SHARED_FILES


def _is_one_lesson(page: Page, headings: list[Heading]) -> bool:
    """A file with a title that says something, and a date in its name or a lesson's parts."""
    if not _is_own_file(page) or [h.level for h in headings].count(1) != 1:
        return False
    title = headings[0]
    if title.level != 1 or {"text", "bullet"} & set(page.roles[: title.start]):
        return False
    has_parts = any(map(names_a_part, headings[1:2]))
    is_dated = day_in_name(page.path) or day_in(title.text)
    is_filed_alone = posixpath.dirname(posixpath.dirname(page.path)).endswith(".learnings")
    return has_parts or bool((is_dated or is_filed_alone) and label_of(title.text))


def _records(page: Page) -> Iterator[Written]:
    """An entry runs to the next one, or to the next heading of its level or above."""
    headings = page.headings()
    position = 0
    while position < len(headings):
        heading, stop = headings[position], position + 1
        while stop < len(headings) and headings[stop].level > heading.level:
            if _OPENER.match(headings[stop].text):
                break
            stop += 1
        end = headings[stop].start if stop < len(headings) else len(page.lines)
        sections = headings[position + 1 : stop]
        record = Record(page, heading.start, page.trimmed(heading.start, end), sections)
        if _OPENER.match(heading.text) or (heading.level > 1 and _is_written_up(heading, record)):
            yield heading, record
            position = stop
        else:
            position += 1


def _is_written_up(heading: Heading, record: Record) -> bool:
    """With no id, it takes a date or a lesson's labels to tell an entry from instructions."""
    if not record.text or "YYYY" in heading.text or heading.text.endswith("]"):
        return bool(record.text and split_lead(heading.text)[0].date)
    page, (lead, title) = record.page, split_lead(heading.text)
    opening = page.lines[record.prose[0]]
    if lead.date and not title and marker(opening) and not entry_label(opening):
        return False  # A day's notes, one to a bullet.
    if lead.date or day_in(heading.text) or iso(record.said("logged")) or iso(record.said("date")):
        return True
    shows_the_form = _is_readme(page) and _KEY.fullmatch(title) and opening.endswith(":\n")
    if is_guidance(page, heading, record.end) or (shows_the_form and introduces_file(opening)):
        return False
    head = itertools.takewhile(lambda index: page.roles[index] != "heading", record.prose)
    labels = (entry_label(page.lines[index]) for index in head if not page.hidden(index))
    told = any(found and found.value and found.key in _TOLD for found in labels)
    return told or record.summary is not None


def _reworded(raw: str, text: str) -> str:
    """Sections in the text stay sections if the entry then still reads back as given."""
    text = required(text)
    if raw.startswith("# ") and not _OPENER.match(
        raw
    ):  # The whole file, whose sections are its own.
        lines = with_text(raw, text, "")
        page = Page(lines)
        is_whole = [h.level for h in page.headings()].count(1) == 1 and not page.problems
        if is_whole and Record.of(lines).text == text:
            return lines
    bare = [] if Page(raw).headings()[1:] else [with_text(raw, text, "")]
    for lines in (*bare, with_text(raw, text)):
        page = Page(lines)
        read = [(record.text, record.end) for _, record in _records(page)]
        if read == [(text, len(page.lines))] and not page.problems:
            return lines
    return with_text(raw, escape(text))


def _with_status(raw: str, status: str) -> str:
    earlier = Record.of(raw).said("status") or _NO_STATUS
    return relabelled(relabelled(raw, "Status", status), _EARLIER, earlier)


def _tagged(raw: str, tags: Sequence[str]) -> str:
    listed = one_line(", ".join(tags))
    # A comma keeps one tag of several words from reading as several tags.
    listed += "," * (len(tags) == 1 and " " in listed)
    return relabelled(raw, "Tags", listed or None, metadata=True)


def _is_note(entry: Entry) -> bool:
    return is_archive(entry.path) or not entry.raw.lstrip().startswith("#")


def _changed(entry: Entry, lines: str) -> Outcome:
    if _is_note(entry):  # It has no labels to change, so the decision log alone keeps this.
        return Outcome()
    return Outcome([Replace(entry.path, entry.raw, lines, entry.line)])


STORE = ImprovementStore()
