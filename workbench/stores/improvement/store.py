"""The verbs of `.learnings/`. An entry never leaves its file: its Status changes."""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence

from workbench.model.entry import Draft, Entry, Evidence
from workbench.model.plan import Absent, Append, Replace
from workbench.model.text import one_line, slug
from workbench.model.times import iso, today
from workbench.stores.base import Document, Files, Outcome, Parsed, Store
from workbench.stores.drafts import created_of
from workbench.stores.freeform.leads import split_lead
from workbench.stores.freeform.placing import removal
from workbench.stores.freeform.writing import required
from workbench.stores.improvement.record import Record, relabelled, with_text
from workbench.stores.markdown import Heading, Page, escape, plain, tags_of, title_of

_OPENER = re.compile(
    r"\W*([A-Z]{2,5}-(?:\d{8}|\d{4}-\d\d-\d\d)-\w+|(?:LRN|ERR|FEAT)-\d+)\b[\W_]*", re.I
)
_PREFIXES = {"ERRORS.md": "ERR", "FEATURE_REQUESTS.md": "FEAT"}
_STATUSES = {
    **dict.fromkeys(("wont_fix", "wontfix", "won_t_fix", "archived"), "archived"),
    **dict.fromkeys(("promoted", "promoted_to_skill"), "promoted"),
}
# The Status that archiving replaced, or this when there was none.
_EARLIER, _NO_STATUS = "Previous-Status", "none"
_REASON = "Archived because"


class ImprovementStore(Store):
    name = "improvement"

    def scope(self, path: str) -> str:
        usual = posixpath.dirname(path) == ".learnings"
        known = posixpath.basename(path) in ("LEARNINGS.md", *_PREFIXES)
        return "" if usual and known else super().scope(path)

    def parse(self, document: Document) -> Parsed:
        page = Page(document.text, document.path)
        entries = (self._entry(heading, record) for heading, record in _records(page))
        return Parsed(list(entries), page.problems)

    def _entry(self, heading: Heading, record: Record) -> Entry:
        opener = _OPENER.match(heading.text)
        lead, rest = split_lead(heading.text)
        rest = plain(heading.text[opener.end() :] if opener else rest)
        is_category = bool(opener and re.fullmatch(r"[\w/.-]+", rest, re.A))
        text = record.text or rest or heading.text
        opening = text.partition("\n")[2] if text.startswith("###") else text
        status = re.split(r"[(（—→]| -", record.said("status"))[0]
        count = re.match(r"\W*(\d{1,9})", record.said("recurrence count"))
        dated = re.search(r"\d{8}|\d{4}-\d\d-\d\d", opener[1]) if opener else None
        dates = (record.said("logged"), record.said("date"), dated[0] if dated else lead.date)
        labels = (found.label for found in record.labels.values())
        return Entry(
            kind="learning",
            title=title_of(rest if rest and not is_category else opening.strip() or text),
            text=text,
            store=self.name,
            path=record.page.path,
            line=record.start + 1,
            raw=record.page.raw(record.start, record.end),
            id=opener[1] if opener else None,
            status=_STATUSES.get(slug(status).replace("-", "_"), "active"),
            category=rest.lower() if is_category else record.said("category") or None,
            tags=tags_of(record.said("tags")),
            created=next(filter(None, map(iso, dates)), None),
            source=record.said("source") or None,
            occurrences=int(count[1]) if count else None,
            promoted_to=record.said("promoted") or record.said("skill path") or None,
            fields=tuple((found.name, found.value) for found in labels if found.value),
        )

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        logged, name = created_of(draft), posixpath.basename(path)
        day = f"{_PREFIXES.get(name, 'LRN')}-{logged:%Y%m%d}"
        text = files.read(path) or ""
        entry_id = next(
            new
            for new in (f"{day}-{number:03}" for number in itertools.count(1))
            if new not in text and not files.remembers(self.ref(path, new, ""))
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
        outcome = _changed(entry, _reworded(entry.raw, text))
        return outcome._replace(ref=self.ref(entry.path, entry.id, required(text)))

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        return Outcome([removal(files, entry)])

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        lines = _with_status(entry.raw, "wont_fix")
        return _changed(entry, relabelled(lines, _REASON, one_line(reason) or None))

    def restore(self, files: Files, entry: Entry) -> Outcome:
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


def _records(page: Page) -> Iterator[tuple[Heading, Record]]:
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
        # With no id it takes a real date to tell an entry from the file's own instructions.
        dated = split_lead(heading.text)[0].date or iso(record.said("logged"))
        if _OPENER.match(heading.text) or (heading.level > 1 and dated and record.text):
            yield heading, record
            position = stop
        else:
            position += 1


def _reworded(raw: str, text: str) -> str:
    """Sections in the text stay sections if the entry then still reads back as given."""
    text = required(text)
    lines = with_text(raw, text)
    page = Page(lines)
    records = [record for _, record in _records(page)]
    whole = [(r.text, r.end) for r in records] == [(text, len(page.lines))]
    return lines if whole and not page.problems else with_text(raw, escape(text))


def _with_status(raw: str, status: str) -> str:
    earlier = Record.of(raw).said("status") or _NO_STATUS
    return relabelled(relabelled(raw, "Status", status), _EARLIER, earlier)


def _tagged(raw: str, tags: Sequence[str]) -> str:
    listed = one_line(", ".join(tags))
    # A comma keeps one tag of several words from reading as several tags.
    listed += "," * (len(tags) == 1 and " " in listed)
    return relabelled(raw, "Tags", listed or None, metadata=True)


def _changed(entry: Entry, lines: str) -> Outcome:
    return Outcome([Replace(entry.path, entry.raw, lines, entry.line)])


STORE = ImprovementStore()
