"""Edit a file by whole lines, leaving every other byte alone, and take such edits back."""

import codecs
import io
import operator
import re
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal, NamedTuple

from workbench.disk.reading import decode
from workbench.model.errors import Conflict, Refusal
from workbench.model.plan import Absent, Append, Insert, Replace, Rewrite, TextEdit

# Matching two texts line by line takes quadratic time, so longer ones are not matched.
COMPARE_UP_TO = 3000
_CONTEXT = 3
_BLANK = zlib.crc32(b"")

# A "header" is taken back only with the file's last entry; a "whole" file only if untouched.
Role = Literal["", "header", "whole"]


class Change(NamedTuple):
    """Lines swapped at one place, exactly as on disk. The neighbours are kept as checksums."""

    at: int
    old: Sequence[bytes]
    new: Sequence[bytes]
    above: Sequence[int]
    below: Sequence[int]
    role: Role = ""
    # The line above had been the last, and had no line end.
    ended_line: bool = False


class Lines:
    def __init__(self, path: str, data: bytes | None, first: int = 0) -> None:
        """`data` may be only a part of the file, which starts at the line of index `first`."""
        self.path = path
        self.exists = data is not None
        self.bom = data is not None and data.startswith(codecs.BOM_UTF8)
        self.lines = io.BytesIO((data or b"").removeprefix(codecs.BOM_UTF8)).readlines()
        self.changes: list[Change] = []
        # How far the last edit lay from its hint. It keeps a long batch linear.
        self._drift = -first
        self._first = first
        # How far from its hint `locate` last found its lines, less the file's length then.
        self._located = -len(self.lines)
        self._asked = False
        # By the text before a number: how many changes have been read, and the numbers' openings.
        self._numbered: dict[bytes, tuple[int, set[bytes]]] = {}

    def render(self) -> bytes:
        return b"".join([codecs.BOM_UTF8 * self.bom, *self.lines])

    def text(self) -> str | None:
        return decode(self.render(), self.path) if self.exists else None

    def apply(self, edit: TextEdit) -> None:
        match edit:
            case Replace():
                self._replace(edit)
            case Insert():
                anchor = _split(edit.after)
                at = self._find(anchor, edit.line - 1) + len(anchor) if anchor else 0
                self._swap(at, 0, self._dressed(_split(edit.text), at))
            case Append():
                self._append(edit)
            case Rewrite():
                self._rewrite(edit)
            case Absent():
                if self.mentions(edit.text):
                    raise Conflict(
                        f"Someone has just added {edit.text} to {self.path}", "Try again"
                    )

    def mentions(self, text: str) -> bool:
        """A batch asks for one new id after another, so ids like them are gathered once."""
        wanted = _encode(text)
        # In an id such as LRN-20260402-001, the number comes after the day.
        if self._asked and (parts := re.match(rb"(\D+(?:\d{8}-)?)(\d{1,20})", wanted)):
            read, openings = self._numbered.get(parts[1]) or (None, set())
            pattern = re.escape(parts[1]) + rb"(\d{1,20})"
            for number in re.findall(pattern, self.written_since(read)):
                openings.update(number[:end] for end in range(1, len(number) + 1))
            self._numbered[parts[1]] = len(self.changes), openings
            if parts[2] not in openings:
                return False
        self._asked = True
        return any(wanted in line for line in self.lines)

    def written_since(self, changes: int | None) -> bytes:
        """The lines that came after so many changes. With None, all that are there."""
        if changes is None:
            return b"".join(self.lines)
        return b"\n".join(line for change in self.changes[changes:] for line in change.new)

    def locate(self, text: str, line: int) -> int | None:
        """The index at which an edit would find these lines."""
        drift, block = self._drift, _split(text)
        # Edits with exact hints reset the drift, though a batch's entries still have old ones.
        shift = self._located + len(self.lines)
        if not self._holds(block, line - 1 + drift) and self._holds(block, line - 1 + shift):
            self._drift = shift
        try:
            at = self._find(block, line - 1) if block else None
            self._located = self._drift - len(self.lines)
        except Conflict:
            at = None
        self._drift = drift
        return at

    def revert(self, change: Change) -> None:
        if change.role:
            if _same(self.lines, change.new):
                self._swap(0, len(self.lines), change.old, change.role)
            elif change.role == "whole":
                raise self._conflict()
            return
        at = self._find_again(change)
        self._drift = at - change.at
        self._swap(at, len(change.new), change.old)
        if change.ended_line and at and at == len(self.lines):
            self.lines[-1] = self.lines[-1].removesuffix(_line_end(self.lines[-1]))

    def _replace(self, edit: Replace) -> None:
        old, new = _split(edit.old), _split(edit.new)
        start = self._find(old, edit.line - 1)
        end, length = start + len(old), len(self.lines)
        if new:
            new = self._dressed(new, start, self.lines[start:end])
            if not self.lines[end - 1].endswith(b"\n"):
                new[-1] = _bare(new[-1])
        elif start and not self.lines[start - 1].strip():
            if end == length:
                start -= 1
            elif not self.lines[end].strip():
                end += 1
        self._swap(start, end - start, new)
        self._drift += len(self.lines) - length

    def _append(self, edit: Append) -> None:
        self.exists = True
        if edit.header and not self.lines:
            self._swap(0, 0, self._dressed(_split(edit.header), 0), "header")
        new = _split(edit.text)
        if new and edit.gap and self.lines and self.lines[-1].strip():
            new.insert(0, b"\n")
        self._swap(len(self.lines), 0, self._dressed(new, len(self.lines)))

    def _rewrite(self, edit: Rewrite) -> None:
        old, new = _split(edit.old or ""), _split(edit.new or "")
        # Lines that someone has appended are kept, unless the file is to go.
        shown = self.lines if edit.new is None else self.lines[: len(old)]
        if self.exists != (edit.old is not None) or not _same(shown, old):
            raise self._conflict()
        if edit.old is None or edit.new is None:
            self._swap(0, len(self.lines), new, "whole")
            self.exists = edit.new is not None
            return
        for start, end, at, stop in _differences(old, new):
            lines = self._dressed(new[at:stop], at, self.lines[at : at + end - start])
            if lines and not new[stop - 1].endswith(b"\n"):
                lines[-1] = _bare(lines[-1])
            self._swap(at, end - start, lines)

    def _swap(self, at: int, count: int, new: Sequence[bytes], role: Role = "") -> None:
        new, old, end = list(new), self.lines[at : at + count], at + count
        if new == old:
            return
        ended_line = bool(new) and at > 0 and not self.lines[at - 1].endswith(b"\n")
        if ended_line:
            self.lines[at - 1] += self._line_end_near(at)
        if new and end < len(self.lines) and not new[-1].endswith(b"\n"):
            new[-1] += self._line_end_near(at)
        around = self._around(at, end)
        self.changes.append(Change(self._first + at, old, new, *around, role, ended_line))
        self.lines[at:end] = new

    def _dressed(self, new: list[bytes], at: int, old: Iterable[bytes] = ()) -> list[bytes]:
        """`new` with this file's line ends. A line that stays keeps its own."""
        own: dict[bytes, deque[bytes]] = defaultdict(deque)
        for line in old:
            if line.endswith(b"\n"):
                own[_bare(line)].append(line)
        end = self._line_end_near(at)
        return [own[line].popleft() if own[line] else line + end for line in map(_bare, new)]

    def _line_end_near(self, at: int) -> bytes:
        ends = map(_line_end, reversed(self.lines[max(at - 2, 0) : at + 1]))
        return next(filter(None, ends), b"\n")

    def _find(self, block: Sequence[bytes], hint: int) -> int:
        near = (at for at in (hint + self._drift, hint - self._first) if self._holds(block, at))
        at = next(near, None)
        if at is None:
            at = min(self._places(block), key=lambda place: abs(self._first + place - hint))
        self._drift = at - hint
        return at

    def _find_again(self, change: Change) -> int:
        size, recorded = len(change.new), (list(change.above), list(change.below))
        for at in (change.at + self._drift, change.at):
            if self._holds(change.new, at) and self._around(at, at + size) == recorded:
                return at
        sums = list(map(_checksum, self.lines))

        def fit(at: int) -> tuple[int, int, int]:
            below = _agreement(sums[at + size : at + size + _CONTEXT], change.below)
            above = _agreement(sums[max(at - _CONTEXT, 0) : at][::-1], change.above[::-1])
            return bool(above) + bool(below), 2 * below + above, -abs(at - change.at)

        if not change.new:
            at = max(range(len(sums) + 1), key=fit)
            at = at if fit(at)[0] or not change.above else len(sums)
            while self._continues_entry(at) and sums[at] not in change.below:
                at += 1
            return at
        at = max(self._places(change.new), key=fit)
        if (
            not change.old
            and self._continues_entry(at + size)
            and sums[at + size] not in change.below
        ):
            raise self._conflict()
        return at

    def _continues_entry(self, at: int) -> bool:
        line = self.lines[at] if at < len(self.lines) else b""
        return line.startswith((b" ", b"\t")) and bool(line.strip())

    def _places(self, block: Sequence[bytes]) -> list[int]:
        first = _bare(block[0])
        starts = (at for at, line in enumerate(self.lines) if line.startswith(first))
        if places := [at for at in starts if self._holds(block, at)]:
            return places
        raise self._conflict()

    def _holds(self, block: Sequence[bytes], at: int) -> bool:
        return 0 <= at <= len(self.lines) and _same(self.lines[at : at + len(block)], block)

    def _around(self, start: int, end: int) -> tuple[list[int], list[int]]:
        above = self.lines[max(start - _CONTEXT, 0) : start]
        below = self.lines[end : end + _CONTEXT]
        return list(map(_checksum, above)), list(map(_checksum, below))

    def _conflict(self) -> Conflict:
        what = "has been changed by someone else at the same place" if self.exists else "is gone"
        return Conflict(f"{self.path} {what}", "Nothing was changed; look at it again")


def _differences(old: list[bytes], new: list[bytes]) -> list[tuple[int, int, int, int]]:
    """Each stretch that differs: its start and end in `old`, and in `new`."""
    if max(len(old), len(new)) <= COMPARE_UP_TO:
        opcodes = SequenceMatcher(None, old, new).get_opcodes()
        return [opcode[1:] for opcode in opcodes if opcode[0] != "equal"]
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    return [(head, len(old) - tail, head, len(new) - tail)]


def _shared_start(these: Sequence[bytes], those: Sequence[bytes]) -> int:
    return sum(1 for _ in takewhile(bool, map(operator.eq, these, those)))


def _encode(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise Refusal("The text is not valid Unicode", "Give it as UTF-8") from None


def _split(text: str) -> list[bytes]:
    return io.BytesIO(_encode(text.replace("\r\n", "\n"))).readlines()


def _bare(line: bytes) -> bytes:
    return line.rstrip(b"\r\n")


def _line_end(line: bytes) -> bytes:
    return next((end for end in (b"\r\n", b"\n") if line.endswith(end)), b"")


def _same(these: Sequence[bytes], those: Sequence[bytes]) -> bool:
    pairs = zip(these, those, strict=False)
    return len(these) == len(those) and all(_bare(this) == _bare(that) for this, that in pairs)


def _checksum(line: bytes) -> int:
    return zlib.crc32(_bare(line))


def _agreement(found: Sequence[int], recorded: Sequence[int]) -> int:
    """How many lines of text agree before the first that doesn't."""
    count = 0
    for this, that in zip(found, recorded, strict=False):
        if this != that:
            break
        count += this != _BLANK
    return count
