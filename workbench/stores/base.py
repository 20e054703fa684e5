"""What a format has to say: how to read its files, and which edits each verb means in them.

To add one, subclass `Store` in a module of this package, name the instance `STORE`, and give the
module's name a line in `catalog.FORMATS`. Only `parse` is required.
"""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from posixpath import splitext
from typing import NamedTuple, Protocol, TypeVar

from workbench.model.categories import infer_category, is_category
from workbench.model.entry import Draft, Entry, Evidence
from workbench.model.errors import BadFile, Problem, Refusal
from workbench.model.plan import Edit, Replace
from workbench.model.settings import Settings
from workbench.text.dates import now, parse_time
from workbench.text.strings import normalised, one_line, shortened

T = TypeVar("T")
CONFIDENCES = ("high", "medium", "low", "contested")
TITLE_LENGTH = 80
_SUFFIX = "-archive"
_SESSION_LABELS = frozenset(("session", "session id", "session_id", "sessionid"))


class Document(NamedTuple):
    """A file's text, with "\\n" line ends and no byte-order mark. Split it on "\\n" alone."""

    path: str
    text: str
    settings: Settings = Settings()
    # The text of the format's sidecar file, if it has one.
    sidecar: str = ""


class Whereabouts(NamedTuple):
    """Where an archived entry stood."""

    section: tuple[str, ...]
    # None in a record of release 0.1.0, which kept the nearest heading alone.
    label: str | None = None
    # Its row of the attic, where its store may have kept more.
    more: Mapping[str, object] = {}

    @property
    def heading(self) -> str:
        return self.section[-1] if self.section else ""


class Parsed(NamedTuple):
    entries: Sequence[Entry] = ()
    problems: Sequence[Problem] = ()


class Check(NamedTuple):
    """Warnings about a file as the whole plan leaves it. However many steps ask, it runs once."""

    # Takes the path, and the subjects of all those steps.
    run: Callable[["Files", str, Sequence[str]], Iterable[str]]
    path: str
    subjects: Sequence[str] = ()


class Outcome(NamedTuple):
    edits: Sequence[Edit] = ()
    # The entry's ref once the edits are made. None when it keeps its ref or is gone.
    ref: str | None = None
    warnings: Sequence[str] = ()
    # The entry has gone to another mount, so `ref` is given with that mount's prefix.
    elsewhere: bool = False
    checks: Sequence[Check] = ()


# Something wrong, with its safe repair if it has one.
Flaw = tuple[Problem, Sequence[Edit]]


class OpenFile(Protocol):
    """A file for a batch, whose steps must not each read all of it. Indexes count lines from 0."""

    def __len__(self) -> int: ...

    def part(self, start: int, end: int) -> str: ...

    def locate(self, text: str, line: int) -> int | None:
        """The index of the lines `text`, which were read at `line`."""

    def mentions(self, text: str) -> bool: ...

    def swaps(self, since: int) -> Sequence[tuple[int, int, int]]:
        """Each change after so many: its index, and how many lines went and came."""

    def written_since(self, mark: int | None) -> tuple[str, int]:
        """The new lines, or with None all the lines, and the mark to ask with next."""

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """What a store notes about this file, for as long as the plan is being made."""


class Files(Protocol):
    """The files below a mount, as they will be after the edits planned so far."""

    @property
    def settings(self) -> Settings: ...

    def read(self, path: str) -> str | None:
        """Text as in a `Document`, or None when there is no such file."""

    def open(self, path: str) -> OpenFile:
        """A missing file has no lines."""

    def exists(self, path: str) -> bool: ...

    def names(self, folder: str) -> list[str]:
        """What a folder holds, sorted."""

    def links_in(self, name: str) -> Mapping[str, str]:
        """Where each link leads that lies in a folder so named, in any mount. Both are absolute."""

    def resolved(self, path: str) -> str:
        """Absolute, and with every link followed."""

    def remembers(self, ref: str) -> bool:
        """Whether a decision was ever recorded for `ref`, so that its id must not be reused."""

    def private(self, name: str) -> str:
        """The absolute path of a file in this workspace's part of the user's data folder."""

    def is_private(self, path: str) -> bool:
        """Whether it is in the user's own data for this workspace, which nobody else can write."""

    def absolute(self, path: str) -> str: ...

    def relocated(self, path: str) -> str:
        """An absolute path that was noted in another checkout, or before a move, as it is here."""


class Store:
    """A format. Verbs return edits and raise `Refusal`; where they return none, the decision log
    alone records what happened."""

    name: str
    # Each line is a record that parses alone, so the index reads only the lines that changed.
    line_based = False

    def parse(self, document: Document) -> Parsed:
        """Entries in file order, with no `ref`. It never raises: what is wrong is a Problem."""
        raise NotImplementedError

    def scope(self, path: str) -> str:
        """What sets this file's refs apart from the same ids elsewhere. Empty at the usual path.

        A file and its archive may share a scope, so that an entry with an id keeps its ref.
        """
        return digest(path)[:4]

    def ref(self, path: str, entry_id: str | None, text: str) -> str:
        if entry_id is None:
            return text_ref(self.name, path, text)
        scope = self.scope(path)
        return f"{scope}/{entry_id}" if scope else entry_id

    def ref_of(self, entry: Entry) -> str:
        return self.ref(entry.path, entry.id, entry.own_text)

    def add(self, files: Files, path: str, draft: Draft) -> Outcome:
        raise self._cannot("take new entries")

    def edit(self, files: Files, entry: Entry, text: str) -> Outcome:
        """Make `entry.own_text` read `text`."""
        raise self._cannot("be edited here")

    def archive(self, files: Files, entry: Entry, reason: str) -> Outcome:
        raise self._cannot("archive")

    def restore(self, files: Files, entry: Entry) -> Outcome:
        raise self._cannot("restore")

    def take_back(self, files: Files, entry: Entry, place: Whereabouts) -> Outcome:
        """Return an entry, as it was, that this store archived in the attic."""
        raise self._cannot("restore")

    def lingers(self, entry: Entry) -> bool:
        """Whether an archived entry is still in the live file, from which pruning would move it."""
        return False

    def prune(self, files: Files, entry: Entry, reason: str) -> Outcome:
        return self.archive(files, entry, reason)

    def take_out(self, files: Files, entry: Entry) -> Outcome:
        """Remove an entry that the same plan writes somewhere else."""
        return Outcome([Replace(entry.path, entry.raw, "", entry.line)])

    def testify(self, files: Files, entry: Entry, evidence: Evidence) -> Outcome:
        """Record a confirmation or a failure, with the counters that go with it."""
        return Outcome()

    def mark_promoted(self, files: Files, entry: Entry, destination: str) -> Outcome:
        """Note where it went. A proposal leaves its queue."""
        return Outcome()

    def supersede(self, files: Files, entry: Entry, winner: Entry) -> Outcome:
        return self.archive(files, entry, f"merged into {winner.ref}")

    def retag(self, files: Files, entry: Entry, tags: Sequence[str]) -> Outcome:
        return Outcome()

    def keeps_pin(self, files: Files, entry: Entry) -> bool:
        """Whether the store records pins itself. `pin` can't tell, as a repeat needs no edit."""
        return False

    def pin(self, files: Files, entry: Entry, pinned: bool) -> Outcome:
        return Outcome()

    def for_export(self, entry: Entry, text: str) -> str:
        """`text`, taken from `entry`, made fit to live in another file."""
        return text

    def follow_up(self, entry: Entry) -> Sequence[str]:
        """Commands that the person should run once a proposal is decided."""
        return ()

    def audit(self, files: Files, paths: Sequence[str]) -> Sequence[Flaw]:
        """For `doctor`: what is wrong across this store's files, each with its safe repair."""
        return ()

    def unread(self, document: Document) -> Iterable[range]:
        """For `doctor`: the lines, from 0, that say something and are in no entry."""
        return ()

    def _cannot(self, what: str) -> Refusal:
        return Refusal(f"The {self.name} store can't {what}", "Change the file in your editor")


# What many formats need.


def readable(files: Files, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each path with its text. One that can't be read is left for the index to report."""
    for path in paths:
        try:
            yield path, files.read(path) or ""
        except BadFile:
            continue


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()


def text_ref(store: str, path: str, text: str) -> str:
    """The ref of an entry with no id. It is of its own text, so a heading may change above it."""
    return f"{store}-{digest(path, normalised(text))[:10]}"


def is_archive(path: str) -> bool:
    return splitext(path)[0].endswith(_SUFFIX)


def live_path(path: str) -> str:
    stem, extension = splitext(path)
    return stem.removesuffix(_SUFFIX) + extension


def archive_path(path: str) -> str:
    stem, extension = splitext(live_path(path))
    return stem + _SUFFIX + extension


def written(text: str) -> str:
    """`text` as a file will hold it. There must be some."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    if not text:
        raise Refusal("The text is empty", "Write something, or archive the entry")
    return text


def first_line(text: str) -> str:
    """The first line that says something, without its heading marks."""
    text = text[:2000]
    if "\n" in text:
        text = next((line for line in text.split("\n") if line.strip("#`~-=§ \t")), text)
    if text[:1] == "#" and text.lstrip("#")[:1] == " ":
        text = text.lstrip("# ") or text
    # Only a space is both white and printable.
    return text.strip() if text.isprintable() and "  " not in text else one_line(text)


def headline(text: str, limit: int = TITLE_LENGTH) -> str:
    """A title for a text that is not Markdown, or whose marks are to be kept."""
    return shortened(first_line(text), limit)


def category_of(draft: Draft) -> str:
    """The category asked for, else one inferred. Another store's word is never refused."""
    if draft.category and (draft.origin is None or is_category(draft.category)):
        return draft.category
    return infer_category(draft.text)


def confidence_of(draft: Draft) -> str | None:
    given = str(draft.confidence or "").strip().lower()
    if given and given not in CONFIDENCES and draft.origin is None:
        raise Refusal(f"Unknown confidence '{given}'", f"Use one of: {', '.join(CONFIDENCES)}")
    return given if given in CONFIDENCES else None


def created_of(draft: Draft) -> datetime:
    return (parse_time(kept_date(draft)) or now()).astimezone(UTC)


def kept_date(draft: Draft) -> str | None:
    """When it was created, if the draft is an entry that only changes its place."""
    return draft.origin.created if draft.origin and draft.origin.kind == draft.kind else None


def sessions_in(labelled: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """The sessions that an entry's (label, value) pairs name."""
    return tuple(value for name, value in labelled if name.casefold() in _SESSION_LABELS)
