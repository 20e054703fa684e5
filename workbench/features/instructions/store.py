"""Instruction files as a store. A verb on an entry is carried out on its exact copies too."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from workbench.features.instructions.families import (
    PROSE_ENDINGS,
    STORE_NAME,
    activation,
    is_instruction_file,
)
from workbench.features.instructions.layout import ManualLayout, with_lines
from workbench.features.instructions.manual import Manual, Unit, read_manual
from workbench.features.instructions.splices import (
    Berth,
    Splice,
    berth_of,
    cut,
    put_back,
    spans,
)
from workbench.model.entry import Entry
from workbench.model.errors import Conflict, Refusal
from workbench.model.plan import Edit
from workbench.stores.abridgement import Excerpt, abridged, whole
from workbench.stores.attic import PRIVATE_NAME, SHARED_PATH, put_away
from workbench.stores.base import Document, Files, Outcome, Parsed, Store, Whereabouts, written
from workbench.stores.freeform.governing import governed, label_for
from workbench.stores.json_rows import read_rows
from workbench.text.markdown import (
    TITLE_LENGTH,
    Bullet,
    as_bullet,
    escape,
    fence_of,
    hanging,
    marker,
    tidy,
    title_of,
)
from workbench.text.strings import one_line

_APPLIES = {"asked": "when the agent asks for it", "manual": "only when you mention its file"}


class InstructionStore(Store):
    name = STORE_NAME

    def parse(self, document: Document) -> Parsed:
        manual = read_manual(document.text, document.path)
        surveyed = _surveyed(document)
        when, scope, description = activation(document.path, document.text)
        shared: dict[str, Any] = {
            "scope": scope or tuple(surveyed.get("scope", ())),
            "links": tuple(surveyed.get("links", ())),
            "private": bool(surveyed.get("ignored")) or document.path.endswith(".local.md"),
            "description": description,
            "fields": (("Applies", _APPLIES[when]),) if when in _APPLIES else (),
        }
        entries = [entry_of(manual, unit)._replace(**shared) for unit in manual.entries]
        return Parsed(entries, manual.page.problems)

    def for_export(self, entry: Entry, text: str) -> str:
        where = f"For {', '.join(f'`{glob}`' for glob in entry.scope)}:"
        if not entry.scope or text.startswith(where):
            return text
        return (
            where + ("\n" if text.startswith(("```", "~~~", "|")) or marker(text) else " ") + text
        )

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        text, edits = tidy(written(entry.unlabelled(text))), []
        for seen, unit in occurrences(files, entry):
            manual = seen.layout.manual
            edits.append(seen.in_file(_reworded(manual, unit, text).edit(manual)))
        return Outcome(edits, self.ref(entry.path, None, text), in_step(entry))

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        edits = [seen.in_file(s.edit(seen.layout.manual)) for seen, _, s in _cuts(files, entry)]
        return Outcome(edits, warnings=in_step(entry))

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        is_private = entry.private or bool(entry.mount)
        attic = files.private(PRIVATE_NAME) if is_private else SHARED_PATH
        edits: list[Edit] = []
        berths = {}
        for seen, unit, splice in _cuts(files, entry):
            manual = seen.layout.manual
            path = files.absolute(manual.page.path) if is_private else manual.page.path
            archived = _remembering(files, attic, path, manual.key(unit))
            berths[path] = berth_of(seen, unit, splice, archived)._asdict()
            edits.append(seen.in_file(splice.edit(manual)))
        kept = entry._replace(path=next(iter(berths)))
        outcome = put_away(attic, kept, reason, edits, {"stood": berths})
        return outcome._replace(warnings=in_step(entry))

    def take_back(self, files: Files, entry: Entry, place: Whereabouts) -> Outcome:
        stood = place.more.get("stood")
        edits, is_private = [], place.more.get("private")
        for path, kept in (stood if isinstance(stood, dict) else {entry.path: None}).items():
            path = files.relocated(path) if is_private else path
            if not is_private:
                _check_shared(files, path)
            raw = entry.raw.rstrip("\n") + "\n"
            edits.append(_put_back(files, path, raw, Berth.read(kept)))
        return Outcome(edits, self.ref_of(entry))


def entries_in(text: str, path: str) -> list[Entry]:
    """The instructions of any file, with refs, also those that the index shows under a copy."""
    found = STORE.parse(Document(path, text)).entries
    return [entry._replace(ref=STORE.ref_of(entry)) for entry in found]


def entry_of(manual: Manual, unit: Unit) -> Entry:
    page, raw = manual.page, manual.raw(unit)
    opener = marker(raw)
    is_one_item = opener and len(list(page.bullets(unit.start, unit.end))) == 1
    if is_one_item or (opener and not opener.strip()[0].isdigit()):
        text = page.bullet_text(Bullet(unit.start, unit.end, opener))
    else:
        text = page.text(range(unit.start, unit.end))
    text = text or raw.strip()
    entry = Entry("instruction", _title(text), text, STORE_NAME, page.path, unit.start + 1, raw)
    entry = entry._replace(generator=unit.generator)
    return governed(entry, unit.sections, label_for(unit.governors, text))


def _title(text: str) -> str:
    """Tags, fences and quotation marks open many a manual's entries, and say nothing."""
    lines = text.split("\n")
    while len(lines) > 1 and (not lines[0].strip() or (lines[0][0], lines[0][-1]) == ("<", ">")):
        lines.pop(0)
    if fence_of(lines[0]) and (code := next(filter(str.strip, lines[1:-1]), "")):
        return one_line(code.lstrip("#/ ") or code, TITLE_LENGTH)
    if lines[0].startswith(">"):
        lines = [line.removeprefix(">").removeprefix(" ") for line in lines]
    return title_of("\n".join(lines)) or title_of(text)


def _surveyed(document: Document) -> dict[str, Any]:
    with suppress(ValueError):
        return dict(json.loads(document.sidecar).get(document.path, {}))
    return {}


def occurrences(files: Files, entry: Entry) -> Iterator[tuple[Excerpt[ManualLayout], Unit]]:
    """The entry in its own file, and then in each that has a copy of it."""
    check_writable(entry)
    for path in (entry.path, *(copy.removeprefix(entry.base) for copy in entry.copies)):
        seen = abridged(files, path, ManualLayout, lambda index: with_lines(index, entry.raw))
        yield seen, unit_of(seen, entry)


def _cuts(files: Files, entry: Entry) -> Iterator[tuple[Excerpt[ManualLayout], Unit, Splice]]:
    for seen, unit in occurrences(files, entry):
        [span] = spans(seen.layout.manual, [unit])
        # A frame that looks empty may hold what is left out.
        if not seen.is_unbroken(span.first.start, span.end):
            seen = whole(files, seen.layout.document.path, ManualLayout)
            [span] = spans(seen.layout.manual, [unit := unit_of(seen, entry)])
        yield seen, unit, cut(seen.layout.manual, span)


def _put_back(files: Files, path: str, raw: str, berth: Berth) -> Edit:
    seen = abridged(files, path, ManualLayout, berth.spots)
    return seen.in_file(put_back(seen, raw, berth).edit(seen.layout.manual))


@lru_cache(maxsize=8)
def _by_lines(manual: Manual) -> dict[str, list[Unit]]:
    found: dict[str, list[Unit]] = {}
    for unit in manual.entries:
        found.setdefault(manual.raw(unit), []).append(unit)
    return found


def unit_of(seen: Excerpt[ManualLayout], entry: Entry) -> Unit:
    manual = seen.layout.manual
    alike = _by_lines(manual).get(entry.raw, [])
    alike = [unit for unit in alike if entry_of(manual, unit).label == entry.label] or alike
    if not alike:
        raise Conflict(f"The instruction is no longer in {manual.page.path}", "Look at it again")
    return min(alike, key=lambda unit: abs(seen.index_in_file(unit.start) + 1 - entry.line))


def check_writable(entry: Entry) -> None:
    if entry.generator:
        cause = f"'{one_line(entry.own_title, 50)}' is written by {entry.generator}"
        raise Refusal(f"{cause}, which would overwrite the change", "Change it at its source")


def in_step(entry: Entry) -> list[str]:
    if not entry.copies:
        return []
    copies = ", ".join(entry.copies)
    return [f"The same change keeps {copies} in step; --this-copy changes only {entry.path}"]


def _reworded(manual: Manual, unit: Unit, text: str) -> Splice:
    """As it was typed where that leaves the other entries alone, and else escaped."""
    old, opener = entry_of(manual, unit), marker(manual.raw(unit))
    first, *rest = text.split("\n")
    if opener and not old.own_text.startswith(opener):
        spellings = [f"{opener}{first}\n{hanging(rest, opener)}", as_bullet(text, opener)]
    else:
        spellings = [f"{text}\n", f"{escape(text)}\n", as_bullet(text)]
    at, before = manual.entries.index(unit), manual.reading()
    for is_exact in (True, False):
        for lines in spellings:
            splice = Splice(unit.start, unit.end, lines)
            after = splice.applied(manual)
            end = len(after.entries) - (len(before) - at - 1)
            read, new = after.reading(), after.entries[at:end]
            is_alone = read[:at] + read[end:] == before[:at] + before[at + 1 :]
            is_one = [entry_of(after, each).own_text for each in new] == [text]
            is_sound = len(after.page.problems) <= len(manual.page.problems)
            if new and is_alone and is_sound and (is_one or not is_exact):
                return splice
    raise Refusal("This text would change how the entries beside it read", "Reword its last line")


def _remembering(files: Files, attic: str, path: str, key: str) -> list[Berth]:
    """Those archived from `path` that had the unit `key` for a neighbour.

    Archiving only adds rows, so a batch reads each of them once.
    """
    file = files.open(attic)
    read, found = file.kept(("berths", path), lambda: ([0], dict[str, list[Berth]]()))
    for _, _, row in read_rows("", file.part(read[0], len(file)), []):
        if isinstance(stood := row.get("stood"), dict) and path in stood:
            berth = Berth.read(stood[path])
            for neighbour in {*berth.above, *berth.below}:
                found.setdefault(neighbour, []).append(berth)
    read[0] = len(file)
    return found.get(key, [])


def _check_shared(files: Files, path: str) -> None:
    """Anyone can commit to a repository's attic, so its rows can't choose just any file."""
    if not (PurePath(path).anchor or ".." in PurePath(path).parts):
        is_prose = path.lower().endswith(PROSE_ENDINGS)
        if is_instruction_file(path) or (is_prose and files.exists(path)):
            return
    cause = f"This row names {one_line(path, 80)}, which is not an instruction file here"
    raise Refusal(cause, "Copy its text there by hand if you trust it")


STORE = InstructionStore()
