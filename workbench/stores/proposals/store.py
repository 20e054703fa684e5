"""The verbs of a folder of proposals."""

import posixpath
import re

from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Move, Replace, Rewrite
from workbench.model.times import iso, today
from workbench.stores.base import Document, Files, Outcome, Parsed, Store
from workbench.stores.drafts import written
from workbench.stores.markdown import Page, escape, marker, plain, tidy, title_of, unescape
from workbench.stores.proposals.sections import (
    TEAM_SECTIONS,
    bold_label,
    frequency,
    labelled,
    route,
    sections,
    unquoted,
    with_rule,
)
from workbench.stores.whole_files import (
    conflicts,
    free_path,
    is_entry_file,
    promotion,
    stem,
    with_promotion,
)

FOLDER = ".octopus/proposals"
TEAM_PATTERN = "team-pattern"

_ARCHIVED = re.compile(r"(.*)/archive/[^/]+/[^/]+")
_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:[-T_](\d\d)-?(\d\d)-?(\d\d))?(.*)")
_KINDS = (TEAM_PATTERN, "grounding", "verification", "mentor-standard-gap")
# A heading that only says what sort of file this is.
_GENERIC = re.compile(r"(?:team|pattern|proposal|candidate|rule|[\W\d])*+", re.I)
_UNREADABLE = "That text would not be read back as it is", "Change the file in your editor"


class ProposalsStore(Store):
    name = "proposals"

    def parse(self, document: Document) -> Parsed:
        path = document.path
        if not is_entry_file(path, document.text):
            return Parsed()
        page = Page(document.text, path)
        heading, start = _opening(page)
        text = page.text(range(start, len(page.lines)))
        first_part = next((h.start for h in page.headings() if h.level > 1), len(page.lines))
        fields = tuple(labelled(page, first_part))
        said = {name.casefold(): value for name, value in fields}
        kind, named_time = _named(path)
        title = heading or title_of(text) or stem(path)
        entry = Entry(
            "proposal",
            title,
            text or title,
            self.name,
            path,
            1,
            "".join(page.lines),
            id=stem(path),
            status="archived" if _ARCHIVED.fullmatch(path) else "active",
            category=kind,
            created=iso(plain(said.get("date", ""))) or named_time,
            source=plain(said.get("session") or said.get("source") or "") or None,
            fields=fields,
            wording=_findings(page, start),
            promoted_to=promotion(page),
        )
        if kind == TEAM_PATTERN:
            entry = _as_team_pattern(entry, sections(document.text))
        return Parsed([entry], conflicts(page))

    def scope(self, path: str) -> str:
        return "" if _folder(path) == FOLDER else super().scope(_folder(path))

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        text, page = tidy(written(text)), Page(entry.raw)
        if is_team_pattern(entry):
            return self._reworded(entry, text)
        heading, start = _opening(page)
        above = page.raw(0, start).rstrip() if heading or start else f"# {entry.title}"
        for body in (text, escape(text, labels=True)):
            raw = f"{above}\n\n{body}\n"
            entries, problems = self.parse(Document(entry.path, raw))
            if not problems and entries[0].text == text:
                return Outcome([Replace(entry.path, entry.raw, raw)])
        raise Refusal(*_UNREADABLE)

    def _reworded(self, entry: Entry, rule: str) -> Outcome:
        raw = with_rule(entry.raw, escape(rule, labels=True))
        [now], problems = self.parse(Document(entry.path, raw))
        is_rest_kept = (now.route, now.target, now.repos) == (
            entry.route,
            entry.target,
            entry.repos,
        )
        if problems or now.wording != unquoted(rule) or not is_rest_kept:
            raise Refusal(*_UNREADABLE)
        return Outcome([Replace(entry.path, entry.raw, raw)])

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        return self._moved(files, entry, f"{_folder(entry.path)}/archive/{today()[:7]}")

    def restore(self, files: Files, entry: Entry) -> Outcome:
        return self._moved(files, entry, _folder(entry.path)) if entry.archived else Outcome()

    def mark_promoted(self, files: Files, entry: Entry, destination: str) -> Outcome:
        moved = Outcome() if entry.archived else self.archive(files, entry, "")
        noted = Replace(entry.path, entry.raw, with_promotion(entry.raw, destination))
        return moved._replace(edits=[noted, *moved.edits])

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        return Outcome([Rewrite(entry.path, entry.raw, None)])

    def _moved(self, files: Files, entry: Entry, folder: str) -> Outcome:
        path = free_path(files, folder, stem(entry.path))
        return Outcome([Move(entry.path, path)], self.ref(path, stem(path), entry.text))


def is_team_pattern(entry: Entry) -> bool:
    return (entry.store, entry.category) == (STORE.name, TEAM_PATTERN)


def _folder(path: str) -> str:
    archived = _ARCHIVED.fullmatch(path)
    return archived[1] if archived else posixpath.dirname(path)


def _named(path: str) -> tuple[str, str | None]:
    """The kind and the time in a file's name."""
    name = _NAME.fullmatch(stem(path))
    rest = (name[5] if name else stem(path)).lower().rstrip("0123456789").strip("-")
    kind = next((kind for kind in _KINDS if kind in rest), rest or "session")
    if name is None:
        return kind, None
    return kind, iso(f"{name[1]}T{name[2]}:{name[3]}:{name[4]}") or iso(name[1])


def _opening(page: Page) -> tuple[str, int]:
    """The title, and the line past it and past the bullets that say when and where."""

    def next_said(index: int) -> int:
        rest = range(index, len(page.lines))
        return next((i for i in rest if page.roles[i] not in ("blank", "comment")), len(page.lines))

    first = next((h for h in page.headings() if h.level == 1 and h.start == next_said(0)), None)
    start = first.start + 1 if first else 0
    index = next_said(start)
    for bullet in page.bullets(index):
        found = bold_label(page, bullet.start)
        if bullet.start != index or found is None or found.key in TEAM_SECTIONS:
            break
        start = index = bullet.end
    return plain(first.text) if first else "", start


def _findings(page: Page, start: int) -> str | None:
    """The text less its Next step, which only tells the reader to review it."""
    for heading in page.headings():
        if heading.start > start and plain(heading.text).casefold().startswith("next step"):
            kept = [*range(start, heading.start), *range(heading.end, len(page.lines))]
            return page.text(kept) or None
    return None


def _as_team_pattern(entry: Entry, parts: dict[str, str]) -> Entry:
    where, file = route(parts.get("route", ""))
    occurrences, repos = frequency(parts)
    pattern = parts.get("pattern")
    rule = unescape(unquoted(parts.get("proposed rule", "")))
    if not rule and pattern and marker(pattern):
        # A list of wordings, of which the first is the most frequent.
        rule = unescape(unquoted(pattern.partition("\n")[0]))
    untitled = _GENERIC.fullmatch(entry.title) or entry.title == title_of(entry.text)
    return entry._replace(
        title=title_of(pattern) if pattern and untitled else entry.title,
        route=where,
        target=file,
        occurrences=occurrences,
        repos=repos,
        # Ahead of every signal of the file queue, and the widest spread first.
        rank=max(9 - len(repos), 0),
        wording=rule or pattern,
    )


STORE = ProposalsStore()
