"""Read one file against what the index holds of it, parsing no more than has changed."""

import io
import marshal
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from hashlib import blake2b
from typing import NamedTuple

from workbench.disk import conflicts, debug
from workbench.disk.reading import decode, read_bytes
from workbench.model import limits
from workbench.model.entry import Entry
from workbench.model.errors import BadFile, Problem
from workbench.model.settings import Settings
from workbench.model.source import Source
from workbench.search import changes, layout, records
from workbench.search.layout import FIRST_SLOT, GAP, SLOT_BITS, SLOTS
from workbench.search.records import Record
from workbench.search.snapshot import Flaw, Manifest, Snapshot
from workbench.stores.base import Document, Parsed
from workbench.stores.catalog import store_named
from workbench.stores.identity import with_gist
from workbench.text.format_marks import check_format
from workbench.text.strings import lines_of

_LINES_AT_ONCE = 500
_MOST_LINES = 5_000_000
_MARRED = "\N{REPLACEMENT CHARACTER}"


class ScanBatch(NamedTuple):
    """Part of the way from a file's old records to its new ones. The index may commit after any."""

    # A manifest with no blocks vouches for no line, so a killed run is taken up again.
    manifest: Manifest
    added: Sequence[Record] = ()
    # Places.
    removed: Sequence[int] = ()
    bytes_parsed: int = 0


class _Line(NamedTuple):
    slot: int
    digest: int
    data: bytes


class _Sidecar(NamedTuple):
    text: str
    block: changes.Block
    flaw: Flaw | None


@lru_cache(maxsize=1)
def _read_sidecar(file: str, signature: int) -> _Sidecar:
    """One file serves every skill of an agent, so it is read once for each `signature`."""
    data = b""
    try:
        data = read_bytes(file, file, limits.DOCUMENT_BYTES) or b""
        return _Sidecar(decode(data, file), changes.whole(data), None)
    except BadFile as error:
        return _Sidecar("", changes.whole(data), (1, error.cause, error.remedy))


class Scan:
    """`snapshot` is None for a file that the index doesn't hold."""

    def __init__(
        self,
        source: Source,
        number: int,
        settings: Settings,
        snapshot: Snapshot | None,
        hasty: bool,
    ) -> None:
        self._source, self._number, self._settings = source, number, settings
        self._snapshot, self._hasty = snapshot, hasty
        self.known = snapshot.manifest(number) if snapshot else Manifest()
        self._store = store_named(source.store)
        # Breaks ties between files the same way in every build.
        self._first_slot = FIRST_SLOT + zlib.crc32(os.fsencode(source.local)) % 1024 * GAP

    def steps(self) -> Iterator[ScanBatch]:
        try:
            if self._store.line_based:
                yield from self._by_line(self.known)
            else:
                yield self._whole()
        except BadFile as error:
            removed = self._places(slot for slot, _ in self._held())
            problem = error.problem.line, error.problem.cause, error.problem.remedy
            yield ScanBatch(Manifest(problems=[problem]), removed=removed)

    def _whole(self) -> ScanBatch:
        source = self._source
        data = read_bytes(source.file, source.path, limits.DOCUMENT_BYTES) or b""
        text, trouble = _legible(data, source.path)
        beside, is_marred = _Sidecar("", changes.whole(b""), None), bool(trouble)
        if source.sidecar:
            seen = changes.signature(source.sidecar)
            read = _read_sidecar.__wrapped__ if seen.fresh else _read_sidecar
            if (beside := read(source.sidecar, seen.value)).flaw:
                trouble.append(beside.flaw)
        try:
            check_format(data, source.path)
        except BadFile as later:
            trouble.append(later.problem[1:])
        parse = partial(self._parse, sidecar=beside.text)
        hunks = conflicts.conflicts_in(source.file, text)
        entries, problems = (
            conflicts.parse_around(parse, source.path, text, hunks) if hunks else parse(text)
        )
        whole = (entry for entry in entries if not (is_marred and _MARRED in entry.raw))
        entries = sorted(whole, key=lambda entry: entry.line)
        placed = [self._placed(entry) for entry in entries]
        # Marshal's later versions write equal values in more than one way.
        digests = [_digest(marshal.dumps(records.plain(entry), 2)) for entry in placed]
        old = self._held()
        kept = layout.kept_slots(old, digests)
        slots = self._slots(kept)
        staying = _staying(kept, slots)
        manifest = Manifest(
            layout.joined((slot, e.line, 1) for slot, e in zip(slots, entries, strict=True)),
            [changes.whole(data)],
            [beside.block],
            trouble + [(p.line, p.cause, p.remedy) for p in problems],
        )
        added = [
            self._record(entries[at], placed[at], slot, digests[at])
            for at, slot in enumerate(slots)
            if slot not in staying
        ]
        removed = self._places(slot for slot, _ in old if slot not in staying)
        return ScanBatch(manifest, added, removed, len(data))

    def _by_line(self, known: Manifest) -> Iterator[ScanBatch]:
        """Checksums narrow a change to a region, and the digests of its lines to the new ones."""
        before, data, after = self._region(known.blocks)
        blocks = [*before, *changes.blocks_of(data), *after]
        if changes.line_count(blocks) > _MOST_LINES:
            cause = f"The file is over the limit of {_MOST_LINES:,} lines"
            raise BadFile(Problem(self._source.path, 1, cause, "Split it into smaller files"))
        # Whether a line is inside a conflict shows only in the whole file.
        hunks = conflicts.conflicts_in_bytes(self._source.file, data)
        was_in_conflict = any(cause == conflicts.CAUSE for _, cause, _ in known.problems)
        if (before or after) and (was_in_conflict or conflicts.may_conflict(data)):
            yield from self._by_line(known._replace(blocks=()))
            return
        lines = io.BytesIO(data).readlines()
        del data
        for hunk in hunks:
            lines[hunk.start : hunk.end] = [b"\n"] * (hunk.end - hunk.start)

        # The lines around the region keep their slots, which bound those inside it.
        top = 1 + changes.line_count(before)
        old_end = 1 + changes.line_count(known.blocks) - changes.line_count(after)
        shift = top + len(lines) - old_end
        above = list(layout.cut(known.layout, 1, top))
        below = list(layout.cut(known.layout, old_end, shift=shift)) if after else []
        low, high = layout.slots_between(above, below)

        old = self._held(low, high)
        digests = list(map(_digest, lines))
        kept = layout.kept_slots(old, digests)
        slots = (
            layout.filled(kept, low, high, self._first_slot) if known.blocks else self._slots(kept)
        )
        if slots is None:  # No room there, so take the whole file as the region.
            yield from self._by_line(known._replace(blocks=()))
            return

        staying = _staying(kept, slots)
        removed = self._places(slot for slot, _ in old if slot not in staying)
        problems = [p for p in known.problems if p[0] in staying or not low < p[0] < high]
        problems += ((slots[h.start], *conflicts.conflict_at("", h)[2:]) for h in hunks)
        inside = ((slot, line, 1) for line, slot in enumerate(slots, top))
        so_far = Manifest(layout.joined([*above, *inside, *below]), (), (), problems, by_line=True)
        new = [at for at, slot in enumerate(slots) if slot not in staying]
        for start in range(0, len(new), _LINES_AT_ONCE):
            batch = new[start : start + _LINES_AT_ONCE]
            some = [_Line(slots[at], digests[at], lines[at]) for at in batch]
            added = self._parse_lines(some, problems)
            yield ScanBatch(so_far, added, removed, sum(len(line.data) for line in some))
            removed = []
        yield ScanBatch(so_far._replace(blocks=blocks), removed=removed)

    def _region(self, blocks: Sequence[changes.Block]) -> changes.Region:
        file = self._source.file
        try:
            if blocks and os.path.isfile(file) and os.path.getsize(file) <= limits.FILE_BYTES:
                with open(file, "rb") as stream:
                    return changes.changed_region(stream, blocks, self._hasty)
        except OSError:
            pass  # `read_bytes` puts it into words.
        return changes.Region((), read_bytes(file, self._source.path) or b"", ())

    def _parse_lines(self, lines: Sequence[_Line], problems: list[Flaw]) -> list[Record]:
        texts = []
        for line in lines:
            try:
                texts.append(decode(line.data, self._source.path))
            except BadFile as error:
                problems.append((line.slot, error.problem.cause, error.problem.remedy))
                texts.append("\n")
        parsed = self._parse("".join(texts))
        problems += [(lines[p.line - 1].slot, p.cause, p.remedy) for p in parsed.problems]
        found = ((entry, lines[entry.line - 1]) for entry in parsed.entries)
        return [self._record(e, self._placed(e), line.slot, line.digest) for e, line in found]

    def _parse(self, text: str, sidecar: str = "") -> Parsed:
        path = self._source.local
        try:
            return self._store.parse(Document(path, text, self._settings, sidecar))
        except Exception as error:  # noqa: BLE001 (a reader's bug must not hide all other entries)
            debug.handled(error)
            cause = f"The {self._store.name} reader failed here ({type(error).__name__})"
        if not self._store.line_based or "\n" not in text[:-1]:
            return Parsed((), [Problem(path, 1, cause, "Please report it as a bug")])
        each = list(enumerate(map(self._parse, lines_of(text)), 1))
        return Parsed(
            [entry._replace(line=line) for line, one in each for entry in one.entries],
            [problem._replace(line=line) for line, one in each for problem in one.problems],
        )

    def _held(self, low: int = -1, high: int = SLOTS) -> list[tuple[int, int]]:
        return self._snapshot.digests(self._number, low, high) if self._snapshot else []

    def _slots(self, kept: Sequence[int | None]) -> list[int]:
        """For a whole file. With no room left at all, every entry is given a new one."""
        slots = layout.filled(kept, -1, SLOTS, self._first_slot)
        return slots if slots is not None else list(range(len(kept)))

    def _places(self, slots: Iterable[int]) -> list[int]:
        return list(map(self._place, slots))

    def _place(self, slot: int) -> int:
        return self._number << SLOT_BITS | slot

    def _placed(self, entry: Entry) -> Entry:
        mount = self._source.mount
        ref, path = mount.ref(self._store.ref_of(entry)), mount.base + entry.path
        entry = with_gist(entry)
        return entry._replace(ref=ref, path=path, mount=mount.name, base=mount.base, line=0)

    def _record(self, entry: Entry, placed: Entry, slot: int, digest: int) -> Record:
        claims: tuple[str, ...] = ()
        for name in entry.supersedes:
            # Named by its id in the same file, or by its ref.
            refs = {self._store.ref_of(entry._replace(id=name)), name}
            claims += tuple(map(self._source.mount.ref, sorted(refs)))
        return Record(self._place(slot), digest, placed, entry.revision_of, claims)


def _staying(kept: Sequence[int | None], slots: Sequence[int]) -> set[int]:
    return {slot for slot, was in zip(slots, kept, strict=True) if slot == was}


def _legible(data: bytes, path: str) -> tuple[str, list[Flaw]]:
    """The text, with a mark for each bad byte, so that the entries around one still show."""
    try:
        return decode(data, path), []
    except BadFile as error:
        if b"\0" in data:  # UTF-16, or not text: no line of it is what it seems.
            raise
        marked = decode(data.decode(errors="replace").encode(), path)
        lines = (number for number, line in enumerate(lines_of(marked), 1) if _MARRED in line)
        return marked, [(line, error.problem.cause, error.problem.remedy) for line in lines]


def _digest(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest())
