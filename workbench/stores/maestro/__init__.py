"""Maestro's `.workflow/specs/learnings.md`, and the spec files beside it."""

from collections.abc import Iterable, Sequence
from itertools import chain, count

from workbench.model.entry import Draft, Entry
from workbench.model.errors import Problem, Refusal
from workbench.model.plan import Absent, Append, Edit, Insert, Replace
from workbench.stores.abridgement import Index, Spot, abridged
from workbench.stores.base import (
    Document,
    Files,
    Flaw,
    Outcome,
    Parsed,
    Store,
    archive_path,
    digest,
    is_archive,
    live_path,
    readable,
    written,
)
from workbench.stores.freeform.archive_file import place_mark
from workbench.stores.freeform.excerpt import places
from workbench.stores.freeform.unread import unread_lines
from workbench.stores.freeform.writing import (
    PLACEHOLDER,
    in_section,
    removal,
    replacement,
    text_after,
)
from workbench.stores.maestro import reading, tagged
from workbench.stores.maestro.capture import capture, header
from workbench.stores.maestro.layout import SpecLayout
from workbench.stores.maestro.reading import (
    WRAPPER,
    holding,
    is_tagged,
    is_wrapped,
    read_file,
    unclosed,
    unwrapped,
)
from workbench.text.dates import now, today
from workbench.text.markdown import Page, tags_of
from workbench.text.strings import lines_of, one_line

USUAL_PATH = ".workflow/specs/learnings.md"


class MaestroStore(Store):
    name = "maestro"

    def parse(self, document: Document) -> Parsed:
        return read_file(document.path, document.text)

    def unread(self, document: Document) -> Iterable[range]:
        entries = self.parse(document).entries
        lines = lines_of(document.text)
        for entry in filter(is_tagged, entries):
            count = len(lines_of(entry.raw))
            lines[entry.line - 1 : entry.line - 1 + count] = [PLACEHOLDER] * count
        return unread_lines(Page("".join(lines), document.path), entries)

    def scope(self, path: str) -> str:
        return "" if live_path(path) == USUAL_PATH else super().scope(live_path(path))

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        text, file = written(draft.text), files.open(path)
        ids = (f"INS-{digest(text, now().isoformat(), str(n))[:8]}" for n in count())
        entry_id = next(candidate for candidate in ids if not file.mentions(candidate))
        new = capture(files, path, draft._replace(text=text), entry_id)
        raw = holding(path, text, new.block).raw
        edits: list[Edit] = [Absent(path, entry_id), Append(path, raw, header(path), gap=True)]
        # What a batch adds after its first entry follows that one, which is closed.
        is_first = not next(file.kept("added", count))
        before = _appending_warnings(path, files.read(path) or "", raw) if is_first else []
        warnings = new.warnings + before
        return Outcome(edits, self.ref(path, entry_id, text), warnings)

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        text = written(entry.unlabelled(text))
        if is_wrapped(entry):
            raise Refusal("This entry is archived", "Restore it, then edit it")
        if is_tagged(entry):
            raw = holding(entry.path, text, lambda body: tagged.with_text(entry, body, text)).raw
        else:
            raw = reading.with_text(entry, text)
        edit = _replace(entry, raw) if is_tagged(entry) else replacement(files, entry, raw)
        return Outcome([edit], self.ref(entry.path, entry.id, text))

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        if is_tagged(entry):
            return super().take_out(files, entry)
        return Outcome([removal(files, entry)])

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        if is_tagged(entry):
            return Outcome([_set(entry, {"status": "deprecated"})])
        path = archive_path(entry.path)
        values = {"category": "learning", "keywords": "archived", "date": today(), **WRAPPER}
        values |= {"section": entry.heading, "under": place_mark(entry)}
        raw = tagged.block(values, tagged.hide_tags(entry.raw.removesuffix("\n")))
        edits: list[Edit] = [Append(path, raw, header(path), gap=True), removal(files, entry)]
        return Outcome(edits, self.ref(path, entry.id, entry.own_text))

    def restore(self, files: Files, entry: Entry) -> Outcome:
        live = entry._replace(path=live_path(entry.path))
        if is_wrapped(entry):
            live = live._replace(raw=unwrapped(entry.raw))
        elif is_tagged(entry):
            revived = tagged.with_attributes(entry.raw, {"status": None, "superseded-by": None})
            live = live._replace(raw=revived)
        if is_archive(entry.path):
            return Outcome(
                [_put_back(files, live, reading.place_of(entry.raw).label), _replace(entry, "")],
                self.ref(live.path, live.id, live.own_text),
            )
        edits = [_replace(entry, live.raw)]
        for other in _linked(files, entry) if entry.superseded_by else ():
            if entry.id in other.supersedes and other.raw != entry.raw:
                rest = [sid for sid in _superseded(other) if sid != tagged.sid_of(entry)]
                edits.append(_set(other, {"supersedes": ",".join(rest) or None}))
        return Outcome(edits)

    def supersede(self, files: Files, entry: Entry, winner: Entry) -> Outcome:
        # An earlier step of the same plan may have changed the winner. One with no id is left
        # alone, because a sid would change its ref.
        here = _linked(files, winner) if winner.id and winner.path == entry.path else ()
        current = next((other for other in here if other.id == winner.id != entry.id), None)
        if current is None or not is_tagged(current) or not is_tagged(entry):
            return super().supersede(files, entry, winner)
        old, new = _sid(entry), _sid(current)
        links = ",".join(dict.fromkeys([*_superseded(current), old]))
        edits = [
            _set(entry, {"sid": old, "superseded-by": new, "status": "deprecated"}),
            _set(current, {"sid": new, "supersedes": links}),
        ]
        return Outcome(edits, None if entry.id else self.ref(entry.path, old, entry.text))

    def retag(self, files: Files, entry: Entry, tags: Sequence[str]) -> Outcome:
        if not is_tagged(entry) or is_wrapped(entry):
            return Outcome()
        words = tags_of(one_line(",".join(tags)) + ",")
        return Outcome([_replace(entry, tagged.with_tags(entry, words))])

    def audit(self, files: Files, paths: Sequence[str]) -> Sequence[Flaw]:
        findings: list[Flaw] = []
        for path, text in readable(files, paths):
            lines = lines_of(text)
            for span in tagged.find_spans(lines, path, []):
                raw = "".join(lines[span.start : span.end]).rstrip("\n") + "\n"
                # Where an entry was meant to end is only clear when no conflict runs through it.
                if not span.closed and "\n=======" not in raw and tagged.OPENING.match(raw):
                    closing = Insert(path, raw, f"\n{tagged.CLOSING}\n", span.start + 1)
                    findings.append((unclosed(path, span), [closing]))
                elif values := tagged.unseen_retirement(raw):
                    cause = 'Maestro still serves this entry: a ">" ends its tag before the status'
                    problem = Problem(path, span.start + 1, cause, "Move the status to the front")
                    moved = Replace(path, raw, tagged.with_attributes(raw, values), span.start + 1)
                    findings.append((problem, [moved]))
        return findings


def _linked(files: Files, entry: Entry) -> Sequence[Entry]:
    """Entries of its file, among them all that have or supersede its id."""

    def wanted(index: Index) -> list[Spot]:
        return [spot for name in (entry.id, tagged.sid_of(entry)) for spot in index.named(name)]

    seen = abridged(files, entry.path, SpecLayout, wanted)
    found = read_file(entry.path, seen.layout.document.text).entries
    return [each._replace(line=seen.index_in_file(each.line - 1) + 1) for each in found]


def _replace(entry: Entry, raw: str) -> Edit:
    return Replace(entry.path, entry.raw, raw, entry.line)


def _set(entry: Entry, values: dict[str, str | None]) -> Edit:
    return _replace(entry, tagged.with_attributes(entry.raw, values))


def _sid(entry: Entry) -> str:
    return tagged.sid_of(entry) or f"S-{now():%Y%m%d}-{digest(entry.raw)[:16]}"


def _superseded(entry: Entry) -> tuple[str, ...]:
    """The sids in the entry's own `supersedes`, as written."""
    return tags_of(tagged.attributes_of(entry.raw).get("supersedes"))


def _appending_warnings(path: str, before: str, raw: str) -> list[str]:
    lines, added = lines_of(before), lines_of(raw)
    spans = tagged.find_spans([*lines, *added], path, [])
    if not spans or spans.pop().start != len(lines):
        cause = f"A code fence or comment left open in {path} would swallow the entry"
        raise Refusal(cause, "Close it; `workbench doctor` shows the line")
    if spans and not spans[-1].closed:
        return [
            f"The entry at {path}:{spans[-1].start + 1} is never closed, so Maestro will read "
            "this one as part of it. `workbench doctor --fix` closes it"
        ]
    if not spans and reading.loader_serves_prose(Page(before)):
        return [
            f"This is the first tagged entry in {path}. Maestro will now hide the file's "
            "untagged text from agents. To keep it visible, undo and add with --store jsonl"
        ]
    return []


def _put_back(files: Files, entry: Entry, label: str | None) -> Edit:
    """In its section if it can be, and never where it would run into another entry."""
    path, raw, section = entry.path, entry.raw, entry.heading
    seen = abridged(files, path, SpecLayout, lambda index: places(index, section))
    page, before = seen.layout.page, read_file(path, seen.layout.document.text).entries
    wanted = sorted([raw, *(other.raw for other in before)])
    choices = in_section(page, section, raw) if page.lines and not is_tagged(entry) else ()
    for place in chain(choices, [Append(path, raw, header(path), gap=True)]):
        after = read_file(path, text_after(page, place)).entries
        means_the_same = label is None or any((e.raw, e.label) == (raw, label) for e in after)
        if means_the_same and sorted(other.raw for other in after) == wanted:
            return seen.in_file(place)
    section = section if label is None else label
    return Append(path, f"## {section or 'Entries'}\n\n{raw}", header(path), gap=True)


STORE = MaestroStore()
