"""The verbs of the file queue."""

import posixpath
import re
from collections.abc import Sequence

from workbench.model.categories import is_category
from workbench.model.entry import Draft, Entry
from workbench.model.errors import BadFile, Problem, Refusal
from workbench.model.plan import Move, Replace, Rewrite
from workbench.model.text import one_line, slug
from workbench.model.times import iso
from workbench.stores.base import Document, Files, Flaw, Outcome, Parsed, Store, readable
from workbench.stores.drafts import created_of, first_line, headline, written
from workbench.stores.markdown import Page, tags_of, tidy, title_of
from workbench.stores.queue.header import SIGNALS, Header, filing_time
from workbench.stores.queue.links import links_from_documents, without_links
from workbench.stores.whole_files import (
    conflicts,
    free_path,
    is_entry_file,
    promotion,
    stem,
    with_promotion,
)

QUEUE = "plan/incoming/learnings"
# History names a file by its source. This key keeps the name to restore it to.
QUEUED_AS = "queued_as"

_IN_HISTORY = re.compile(r"(.*?)history/([^/]+)/learning/[^/]+")
_UNSAFE = re.compile(r'[/\\:*?"<>|\x00-\x1f]+|\.\.+')
_READ = ("title", "type", "timestamp", "source", "signal", "category", "tags")


class QueueStore(Store):
    name = "queue"

    def parse(self, document: Document) -> Parsed:
        path, text = document.path, document.text
        if not is_entry_file(path, text):
            return Parsed()
        header, page = Header(path, text), Page(text, path)
        body, signal = tidy(header.body), header.signal()
        title = header.word("title") or title_of(body) or stem(path)
        entry = Entry(
            "proposal",
            title,
            body or title,
            self.name,
            path,
            1,
            "".join(page.lines),
            id=stem(path),
            status="archived" if _IN_HISTORY.fullmatch(path) else "active",
            category=signal or header.word("category"),
            tags=tags_of(header.value("tags")),
            created=iso(header.timestamp()) or _named_date(path),
            source=header.word("source"),
            fields=tuple(
                (key, word)
                for key in header.items
                if key not in _READ and (word := header.word(key))
            ),
            wording=title,
            rank=SIGNALS.get(signal or "", 50),
            promoted_to=promotion(page),
        )
        return Parsed([entry], [*filter(None, [header.problem]), *conflicts(page)])

    def scope(self, path: str) -> str:
        history = _IN_HISTORY.fullmatch(path)
        if history and history[1] == "plan/":
            return history[2]
        return "" if posixpath.dirname(path) == QUEUE else super().scope(path)

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        """`path` is the queue's folder, or any file in it."""
        text, created = written(draft.text), created_of(draft).replace(microsecond=0)
        category = (draft.category or "").lower()
        if category and category not in SIGNALS and not is_category(category) and not draft.origin:
            remedy = f"Use a signal: {', '.join(SIGNALS)}"
            raise Refusal(f"Unknown category '{draft.category}'", remedy, code="E002")
        title = headline(text)
        folder = posixpath.dirname(path) if path.endswith(".md") else path.rstrip("/")
        path = free_path(files, folder, f"{created:%Y%m%d}-{slug(title) or 'learning'}", new=True)
        values: dict[str, str | None] = {
            "title": title,
            "type": "learning",
            "timestamp": created.isoformat(),
            "source": _file_name(draft.source or "") or stem(path),
            "signal" if category in SIGNALS else "category": category or None,
            "tags": ",".join(draft.tags) + "," * (" " in "".join(draft.tags)) or None,
        }
        content = f"{Header(path, '').changed(values)}\n{text}\n"
        return Outcome([Rewrite(path, None, content)], self.ref(path, stem(path), text))

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        text, header = written(text), Header(entry.path, entry.raw)
        values: dict[str, str | None] = {}
        if not header.present or first_line(entry.text).startswith(entry.title.rstrip("…")):
            values["title"] = headline(text)
        return Outcome([Replace(entry.path, entry.raw, f"{header.changed(values)}\n{text}\n")])

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        return self._to_history(files, entry, entry.raw)

    def mark_promoted(self, files: Files, entry: Entry, destination: str) -> Outcome:
        raw = with_promotion(entry.raw, destination)
        if entry.archived:
            return Outcome([Replace(entry.path, entry.raw, raw)])
        return self._to_history(files, entry, raw)

    def restore(self, files: Files, entry: Entry) -> Outcome:
        history, header = _IN_HISTORY.fullmatch(entry.path), Header(entry.path, entry.raw)
        if history is None:
            return Outcome()
        name = _file_name(header.word(QUEUED_AS) or "") or _queue_name(entry)
        path = free_path(files, f"{history[1]}incoming/learnings", name)
        raw = header.changed({QUEUED_AS: None} if QUEUED_AS in header.items else {}) + header.body
        return self._moved(entry, raw, path)

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        return Outcome([Rewrite(entry.path, entry.raw, None)])

    def for_export(self, entry: Entry, text: str) -> str:
        return without_links(text)

    def audit(self, files: Files, paths: Sequence[str]) -> Sequence[Flaw]:
        findings: list[Flaw] = []
        for path, text in readable(files, paths):
            for entry in self.parse(Document(path, text)).entries:
                header = Header(path, entry.raw)
                if values := _repairs(header, entry, _source(entry)):
                    keys = ", ".join(key for key in values if key != "original_signal")
                    cause = f"The queue's own archiver refuses this file: {keys}"
                    problem = Problem(path, 1, cause, "Archiving it from here repairs it")
                    repaired = _repaired(header, entry, values)
                    findings.append((problem, [Replace(path, entry.raw, repaired)]))
        return [*findings, *links_from_documents(files)]

    def _to_history(self, files: Files, entry: Entry, raw: str) -> Outcome:
        """It goes repaired: one invalid file in history blocks the owner's archiver."""
        if conflicts(Page(raw)):
            raise Refusal(f"{entry.path} has git conflict markers", "Finish the merge first")
        folder = posixpath.dirname(entry.path)
        plan = folder.removesuffix("incoming/learnings") if folder.endswith(QUEUE) else "plan/"
        month = f"{plan}history/{filing_time(entry.created):%y%m}/learning"
        path, header = free_path(files, month, _source(entry)), Header(entry.path, raw)
        values = _repairs(header, entry, stem(path))
        if stem(entry.path) != _queue_name(entry._replace(path=path)):
            values[QUEUED_AS] = stem(entry.path)
        return self._moved(entry, _repaired(header, entry, values), path)

    def _moved(self, entry: Entry, raw: str, path: str) -> Outcome:
        edits = [Replace(entry.path, entry.raw, raw)] if raw != entry.raw else []
        return Outcome([*edits, Move(entry.path, path)], self.ref(path, stem(path), entry.text))


def _repairs(header: Header, entry: Entry, source: str) -> dict[str, str | None]:
    values = header.repairs(entry.title, entry.created)
    return values if header.holds("source", source) else values | {"source": source}


def _repaired(header: Header, entry: Entry, values: dict[str, str | None]) -> str:
    raw = header.changed(values).lstrip() + ("" if header.present else "\n") + header.body
    if (problem := Header(entry.path, raw).problem) is not None:
        raise BadFile(problem)
    return raw


def _source(entry: Entry) -> str:
    return _file_name(entry.source or "") or _file_name(stem(entry.path)) or "learning"


def _file_name(text: str) -> str:
    safe = _UNSAFE.sub("-", one_line(text)).encode()[:200].decode(errors="ignore")
    return safe.strip(".- ")


def _named_date(path: str) -> str | None:
    found = re.match(r"(\d{4})-?(\d\d)-?(\d\d)\b", stem(path))
    return iso("-".join(found.groups())) if found else None


def _queue_name(entry: Entry) -> str:
    """A name in the queue for a file in history."""
    if _named_date(entry.path):
        return stem(entry.path)
    return f"{filing_time(entry.created):%Y%m%d}-{slug(entry.title) or 'learning'}"


STORE = QueueStore()
