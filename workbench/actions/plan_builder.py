"""Where a plan is put together. Each step sees the files as the steps before it left them."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Any, Concatenate, ParamSpec

from workbench.actions.reader import WorkspaceReader
from workbench.disk.overlay import FileOverlay, MountFiles
from workbench.model.decision import Decision, Scope, Verb, new_id
from workbench.model.entry import PERSONAL, Draft, Entry, Evidence
from workbench.model.errors import Refusal
from workbench.model.plan import Absent, Edit, Move, Plan
from workbench.model.source import Mount, Place, Source
from workbench.stores.base import Check, Document, Files, Outcome, Store
from workbench.stores.catalog import store_named
from workbench.stores.identity import read_entries, unmounted
from workbench.text.dates import stamp
from workbench.text.strings import counted, one_line

P = ParamSpec("P")
_PROGRESS: ContextVar[Callable[[int], None] | None] = ContextVar("progress", default=None)


@contextmanager
def reporting_progress(progress: Callable[[int], None]) -> Iterator[None]:
    """Meanwhile, any verb says how many entries it has planned for. `progress` may raise."""
    token = _PROGRESS.set(progress)
    try:
        yield
    finally:
        _PROGRESS.reset(token)


class PlanBuilder:
    def __init__(self, reader: WorkspaceReader, agent: str | None = None) -> None:
        """`agent` names who is acting when it isn't the person."""
        self.reader = reader
        self.overlay = FileOverlay(reader.paths)
        self.edits: list[Edit] = []
        self.warnings: list[str] = []
        self.refs: list[str] = []
        self.follow_up: list[str] = []
        self.agent = agent
        self._decisions: list[Decision] = []
        self._seen: dict[str, str] = {}
        self._changed: set[str] = set()
        self._approvals: list[str] = []
        self._named: list[str] = []
        self._checks: dict[tuple[Check, Mount], list[str]] = {}
        self._reached: set[tuple[str, int]] = set()
        # For each file that takes in private entries, their own files. None is one kept out of git.
        self._carried: dict[str, set[str | None]] = {}

    def plan(self, summary: str) -> Plan:
        for (check, mount), subjects in self._checks.items():
            self.warnings += check.run(self.files(mount), check.path, subjects)
        if self._carried:
            from workbench.actions.exposure import made_public

            self.warnings += made_public(self.reader.paths, self._carried)
        return Plan(
            summary,
            tuple(self.edits),
            tuple(self._decisions),
            warnings=tuple(dict.fromkeys(self.warnings)),
            refs=tuple(dict.fromkeys(self.refs)),
            seen=tuple(self._seen.items()),
            approvals=tuple(self._approvals),
            named=tuple(self._named),
            follow_up=tuple(self.follow_up),
            agent=self.agent,
        )

    @cached_property
    def sources(self) -> Sequence[Source]:
        """The stores' files before the plan. Looking for them at each step would make it slow."""
        return self.reader.paths.discover().sources

    def files(self, mount: Mount | None = None) -> MountFiles:
        return MountFiles(
            self.overlay, mount or self.reader.paths.mount, self.reader.ledger.remembered
        )

    def write(self, *edits: Edit) -> None:
        self.edits += edits
        self.overlay.add(edits)

    @contextmanager
    def carrying(self, *entries: Entry) -> Iterator[None]:
        """What is written meanwhile holds these entries' words, which may have been private."""
        start = len(self.edits)
        yield
        # A proposal is private only until it is accepted, which is what it is for.
        private = [e for e in entries if e.kind != "proposal" and (e.private or _is_mine(e))]
        own, sources = {e.path for e in private}, {None if e.private else e.path for e in private}
        for edit in self.edits[start:] if private else ():
            if edit.path not in own and not isinstance(edit, Absent | Move):
                self._carried.setdefault(edit.path, set()).update(sources)

    def reach(self, resolved: str, *, named: bool = False) -> None:
        """Plan to write to a file or folder that the person may first have to approve.

        One that they have just `named` themselves needs no approval, and gets no lasting one.
        """
        if not self.overlay.paths.reaches(resolved):
            (self._named if named else self._approvals).append(resolved)
            self.overlay.paths = self.overlay.paths.approving([resolved])

    def add(self, place: Place, draft: Draft) -> str:
        """Write a new entry, and give its ref."""
        outcome = store_named(place.store).add(self.files(place.mount), place.local, draft)
        return self.take(outcome, place.mount) or place.path

    def change(
        self,
        entry: Entry,
        verb: Callable[Concatenate[Files, Entry, P], Outcome],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Entry:
        """Carry out a verb of `store_of(entry)`. The result is `entry` under its new ref."""
        self._report(entry)
        self._seen.setdefault(entry.ref, entry.raw)
        self._changed.add(entry.raw)
        # Its earlier refs come from its lines as they are, so the log must keep them from now on.
        for earlier in entry.also_known_as:
            if earlier != entry.ref and self.reader.ledger.history(earlier):
                self._decisions.append(
                    self._decision("alias", entry._replace(ref=earlier), {"to": entry.ref})
                )
        mount = mount_of(entry)
        ref = self.take(verb(self.files(mount), unmounted(entry), *args, **kwargs), mount)
        # A store knows nothing of the ordinal that sets a repeated id or text apart.
        if ref is None or ref == entry.ref.rpartition("~")[0]:
            return entry
        return self.alias(entry, ref)

    def take(self, outcome: Outcome, mount: Mount) -> str | None:
        self.write(*map(self.files(mount).placed, outcome.edits))
        self.warnings += outcome.warnings
        for check in outcome.checks:
            subjects = self._checks.setdefault((check._replace(subjects=()), mount), [])
            subjects += check.subjects
        if outcome.ref is None or outcome.elsewhere:
            return outcome.ref
        return mount.ref(outcome.ref)

    def reread(self, entry: Entry) -> Entry:
        """`entry` as the steps so far have left it, for a second verb on it."""
        local, mount = unmounted(entry).path, mount_of(entry)
        at = self.files(mount).open(local).locate(entry.raw, entry.line)
        # Steps on other entries have at most shifted one that is not the whole of its file.
        if at and entry.raw not in self._changed:
            return entry._replace(line=at + 1)
        document = Document(local, self.files(mount).read(local) or "", self.reader.settings)
        entries = read_entries(store_of(entry), document, mount).entries
        return next((found for found in entries if found.ref == entry.ref), entry)

    def alias(self, entry: Entry, ref: str) -> Entry:
        """Let pins and history follow an entry to its new ref."""
        if ref != entry.ref:
            self._log("alias", entry, {"to": ref})
        return entry._replace(ref=ref)

    def decide(self, verb: Verb, entry: Entry, **data: Any) -> None:
        self._log(verb, entry, {key: value for key, value in data.items() if value})
        self.refs.append(entry.ref)

    def cite(self, ref: str, evidence: Evidence) -> None:
        """Link a new entry to the transcript message it came from. The link stays private."""
        data = {"note": evidence.note, "session": evidence.session, "message": evidence.message}
        who = self.agent or self.reader.who
        self._decisions.append(
            Decision(new_id(), stamp(), who, "cite", ref, "", "", data, "private")
        )

    def _report(self, entry: Entry) -> None:
        if progress := _PROGRESS.get():
            self._reached.add((entry.path, entry.line))
            progress(len(self._reached))

    def _log(self, verb: Verb, entry: Entry, data: dict[str, Any]) -> None:
        self._report(entry)
        # What was known only by its title would be lost once the title leads to a newer ref.
        if former := self.reader.former_ref(entry):
            self._decisions.append(
                self._decision("alias", entry._replace(ref=former), {"to": entry.ref})
            )
        self._decisions.append(self._decision(verb, entry, data))

    def _decision(self, verb: Verb, entry: Entry, data: dict[str, Any]) -> Decision:
        who, path = self.agent or self.reader.who, unmounted(entry).path
        time = stamp(after=self._decisions[-1].time if self._decisions else None)
        # In another project, or for a teammate, the same ref names another entry.
        is_crossing = not self.reader.paths.mount.name and _crosses_over(entry, data.get("to"))
        scope = "private" if is_crossing else _scope(entry)
        return Decision(new_id(), time, who, verb, entry.ref, path, entry.own_title, data, scope)


def store_of(entry: Entry) -> Store:
    return store_named(entry.store)


def mount_of(entry: Entry) -> Mount:
    return Mount(entry.mount, entry.base)


def in_file_order(entries: Iterable[Entry]) -> list[Entry]:
    """Each once, in the order that the writer gets through fastest."""
    ordered = sorted({e.ref: e for e in entries}.values(), key=lambda e: (e.path, e.line))
    if not ordered:
        raise Refusal("No entry was named", "Choose at least one")
    return ordered


def live(entry: Entry) -> Entry:
    if entry.archived:
        raise Refusal(f"{named([entry])} is archived", "Restore it first")
    return entry


def named(entries: Sequence[Entry]) -> str:
    if len(entries) == 1:
        return f"'{one_line(entries[0].with_label_fitted(entries[0].title, 60), 60)}'"
    return counted(len(entries), "entry")


def _crosses_over(entry: Entry, to: str | None) -> bool:
    """Whether a personal entry is going to a ref or path of this project, or the reverse."""
    if to is None:
        return False
    if entry.personal:
        return ":" not in to and not os.path.isabs(to)
    return to.startswith(f"{PERSONAL}:")


def _scope(entry: Entry) -> Scope:
    if entry.personal:
        return "personal"
    return "private" if _is_mine(entry) or entry.kind == "profile" or entry.private else "shared"


def _is_mine(entry: Entry) -> bool:
    """Whether it lies in one of the user's own folders, or in an agent's."""
    return bool(entry.mount) and not entry.mount.startswith("shared")
