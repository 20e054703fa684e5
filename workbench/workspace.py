"""The one way in, for the front ends and for scripts: read, preview, apply, undo."""

import os
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from workbench.actions.reader import WorkspaceReader
from workbench.disk import debug
from workbench.disk.paths import WorkspacePaths
from workbench.model import Progress
from workbench.model.errors import Conflict, Exposing, Problem, Refusal, RiskyStep, Unapproved
from workbench.model.filters import Filter
from workbench.registry import Point
from workbench.search.index import Hits, Refreshed

if TYPE_CHECKING:
    from workbench.actions.load_changes import LoadChange
    from workbench.disk.journal import Record
    from workbench.disk.writer import Writer
    from workbench.model.plan import Plan

_REPLANS = 5
_REINDEX: Point[Callable[[WorkspacePaths, Progress | None], None]] = Point("reindex")
_WHOSE_STEPS: Point[Callable[[WorkspaceReader], str | None]] = Point("whose steps")


class Workspace(WorkspaceReader):
    def __init__(self, paths: WorkspacePaths, read_only: bool = False) -> None:
        super().__init__(paths)
        self.read_only = read_only
        self._own_steps: set[str] = set()

    @classmethod
    def open(
        cls,
        folder: str | os.PathLike[str] = ".",
        *,
        personal: bool = False,
        read_only: bool = False,
        refresh: bool = True,
    ) -> "Workspace":
        """The workspace at or above `folder`. Without `refresh`, call `refresh()` yourself."""
        workspace = cls(
            WorkspacePaths.open_personal() if personal else WorkspacePaths.open(folder), read_only
        )
        if refresh:
            workspace.refresh()
        return workspace

    def refresh(self, progress: Progress | None = None, *, hurried: bool = False) -> Refreshed:
        """Catch up with the files, first rolling back a change that a crash interrupted."""
        self.paths.reload()
        if not self.read_only and self.paths.interrupted():
            debug.log("rolling back an interrupted change")
            self._writer.recover()
        with debug.timed("refreshed"):
            return self.index.refresh(progress, hurried=hurried)

    def reindex(self, progress: Progress | None = None) -> None:
        """Build the search index again, and each feature's own."""
        self.index.rebuild(progress)
        for rebuild in _REINDEX.all():
            rebuild(self.paths, progress)

    def search(self, query: str = "", where: Filter = Filter(), *, exact: bool = False) -> Hits:
        """Best first, or newest first with no query. It sees the files as of the last refresh."""
        return self.index.search(query, where, exact=exact)

    def diff(self, plan: "Plan", *, with_log: bool = False) -> str:
        """`with_log` shows a plan that only decides, such as a pin, as its lines of the log."""
        from workbench.disk.decisions import append_edits
        from workbench.disk.diff import plan_diff

        if with_log and not plan.edits:
            plan = plan._replace(
                edits=tuple(append_edits(plan.decisions, self.paths.decision_logs))
            )
        return plan_diff(self.paths, plan)

    def load_change(self, change: "Plan | Record") -> "LoadChange":
        """What a plan, or taking a step back, would do to the agents' prompts."""
        from workbench.actions.load_changes import of_overlay, of_plan
        from workbench.disk.diff import reversal
        from workbench.model.plan import Plan

        if isinstance(change, Plan):
            return of_plan(self, change)
        return of_overlay(self, reversal(self.paths, change))

    def exposures(self, plan: "Plan") -> list[str]:
        """Warnings of the likely secrets that a plan would put in tracked files."""
        from workbench.actions.exposure import exposures

        return exposures(self.paths, plan)

    def guarded(self, planner: Callable[[], "Plan"]) -> Callable[[], "Plan"]:
        """`planner`, which raises `Exposing` so that a front end can warn before it writes."""

        def plan() -> "Plan":
            if warnings := self.exposures(made := planner()):
                raise Exposing(warnings)
            return made

        return plan

    def apply(self, plan: "Plan", *, approve: bool = False) -> "Record | None":
        """Carry out a plan; None if it was empty. `approve` consents to `plan.approvals`."""
        self.require_writable()
        with self._writer.locked():
            if plan.seen:
                self.index.refresh()
            record = self._write(plan, approve)
        self.refresh()
        return record

    def perform(
        self,
        planner: Callable[[], "Plan"],
        *,
        approve: bool = False,
        on_written: Callable[["Plan"], object] | None = None,
    ) -> "tuple[Plan, Record | None]":
        """Plan and apply with no other workbench in between, and again if an agent interferes.

        `on_written` is told as soon as the change is safe on disk, before the index has it.
        """
        from workbench.model.plan import Replace

        self.require_writable()
        with self._writer.locked():
            plan, record = self._plan_and_write(planner, approve, _REPLANS)
        if on_written:
            on_written(plan)
        self.paths.reload()
        # The index was exact a moment ago, and a single change is found without reading it all.
        if len(plan.edits) == 1 and isinstance(plan.edits[0], Replace):
            self.index.refresh_hastily()
        else:
            self.index.refresh()
        return plan, record

    def whose_steps(self) -> str | None:
        """The name that undo and redo should keep to, as each reviewer does in a pair review."""
        return next(filter(None, (ask(self) for ask in _WHOSE_STEPS.all())), None)

    def undo(self, who: str | None = None, *, step: str | None = None) -> "Record":
        """Take back the latest step, or `who`'s latest, or the one whose id is `step`."""
        return self.take_back("undo", who, step, guarded=False)

    def redo(self, who: str | None = None, *, step: str | None = None) -> "Record":
        return self.take_back("redo", who, step, guarded=False)

    def take_back(
        self,
        action: Literal["undo", "redo"],
        who: str | None = None,
        step: str | None = None,
        *,
        guarded: bool = True,
    ) -> "Record":
        """If `guarded`, it raises `RiskyStep` so that a front end can warn before it writes."""

        def check(last: "Record") -> None:
            if guarded and (warnings := self.reversal_warnings(last)):
                raise RiskyStep(action, last.id, warnings)

        self.require_writable()
        record = self._writer.take_back(action, who or self.who, who is not None, step, check)
        self._own_steps.add(record.id)
        self.refresh()
        return record

    def reversal_warnings(self, record: "Record") -> list[str]:
        """Of the likely secrets and the conflict markers that taking a step back would return."""
        from workbench.actions.exposure import reversal_warnings

        return reversal_warnings(self.paths, record)

    def preview(
        self, action: Literal["undo", "redo"], who: str | None = None, *, step: str | None = None
    ) -> "tuple[Record, str]":
        """The step that `action` would take back, and the diff of doing so."""
        from workbench.disk.diff import reversal_diff

        record = self._writer.last(action, who, step)
        return record, reversal_diff(self.paths, record)

    def step_from_elsewhere(self, who: str | None = None) -> "Record | None":
        """The step that `undo` would take back, if another process made it."""
        last = self._writer.last("undo", who)
        return None if last.id in self._own_steps else last

    @property
    def last_begun(self) -> str:
        """The id of the last change begun here. It is in the history only if it was completed."""
        return self._writer.begun

    def history(self) -> "list[Record]":
        """Newest first."""
        from workbench.text.safety import mask_secrets

        records = [
            record._replace(summary=mask_secrets(record.summary, loosely=True))
            for record in self._writer.journal.read()
            if not isinstance(record, Problem)
        ]
        # Those that release 0.1.0 kept for each worktree were read one after another.
        return (sorted(records, key=lambda r: r.time) if self.paths.earlier else records)[::-1]

    def require_writable(self) -> None:
        if self.read_only:
            raise Refusal(
                "The workbench is read-only", "Start it without --read-only to change files"
            )

    @cached_property
    def _writer(self) -> "Writer":
        from workbench.disk.writer import Writer

        return Writer(self.paths)

    def _write(self, plan: "Plan", approve: bool) -> "Record | None":
        from workbench.disk.conflicts import refuse_markers

        edits = Counter(type(edit).__name__ for edit in plan.edits)
        decisions = Counter(decision.verb for decision in plan.decisions)
        debug.log("plan", edits=dict(edits), decisions=dict(decisions), outside=len(plan.approvals))
        if not plan:
            return None
        if plan.approvals and not approve:
            raise Unapproved(plan.approvals)
        self._check_unchanged(plan)
        for edit in plan.edits:
            refuse_markers(self.paths.absolute(edit.path), edit)
        if plan.approvals:
            self._writer.approve(plan.approvals)
        record = self._writer.apply(plan, plan.agent or self.who)
        self._own_steps.add(record.id)
        return record

    def _plan_and_write(
        self, planner: Callable[[], "Plan"], approve: bool, replans: int
    ) -> "tuple[Plan, Record | None]":
        self.refresh()
        try:
            with debug.timed("planned"):
                plan = planner()
            return plan, self._write(plan, approve)
        except Conflict:
            if not replans:
                raise
            return self._plan_and_write(planner, approve, replans - 1)

    def _check_unchanged(self, plan: "Plan") -> None:
        for ref, raw in plan.seen:
            if (entry := self.index.get(ref)) is None or entry.raw != raw:
                raise Conflict(f"{ref} has changed or gone since it was shown", "Look at it again")
