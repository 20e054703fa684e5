"""One run of one command: its arguments, its workspace, and how it answers."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from workbench.cli import AWAITED, output
from workbench.disk.reading import decode
from workbench.model.entry import Entry
from workbench.model.errors import Exposing, Misuse, Problem, Refusal, Unapproved
from workbench.text.strings import visible
from workbench.workspace import Workspace

if TYPE_CHECKING:
    from workbench.actions.load_changes import LoadChange
    from workbench.disk.journal import Record
    from workbench.model.plan import Plan

_PROBLEMS_SHOWN = 5


class Call:
    def __init__(self, args: Namespace) -> None:
        self.args = args

    def open(self) -> Workspace:
        """The workspace, not yet caught up with its files."""
        args = self.args
        return Workspace.open(
            args.folder, personal=args.personal, read_only=args.read_only, refresh=False
        )

    @cached_property
    def ws(self) -> Workspace:
        workspace = self.open()
        with output.progress("Indexing") as progress:
            if workspace.refresh(progress, hurried=self.args.command in AWAITED).rebuilt:
                output.warn("W002 The index disagreed with the files and was rebuilt.")
        return workspace

    def open_app(self, workspace: Workspace | None = None) -> None:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            remedy = "In a script, use a command: see 'workbench --help'"
            raise Misuse("The app needs a terminal", remedy)
        from workbench.tui.app import run_app

        run_app(workspace or self.open(), theme=self.args.theme)

    def entries(self) -> list[Entry]:
        """Those that the REF arguments name."""
        return [self.entry(ref) for ref in self.args.refs]

    def entry(self, ref: str) -> Entry:
        entry = self.ws.find(ref)
        return entry._replace(copies=()) if getattr(self.args, "this_copy", False) else entry

    def path(self, given: str) -> str:
        """A path from the command line. As with git, it is relative to -C DIR."""
        return os.path.abspath(os.path.join(self.args.folder, os.path.expanduser(given)))

    def text(self, given: str | None, question: str = "Text") -> str:
        """`given`; stdin if it is "-"; else the answer to `question`, on a terminal."""
        if given == "-":
            return decode(sys.stdin.buffer.read(), "stdin")
        if given is not None:
            return given
        if not sys.stdin.isatty():
            raise Misuse("No text was given", "Pass it as an argument, or '-' to read stdin")
        return self._ask(f"{question}: ")

    @property
    def may_ask(self) -> bool:
        return sys.stdin.isatty() and not self.args.json

    def agrees(self, question: str) -> bool:
        """For a terminal."""
        return self._ask(f"{question} [y/N] ").lower() in ("y", "yes")

    def answer(self, value: object, show: Callable[[], None]) -> None:
        """`value` with --json, else whatever `show` prints."""
        output.print_json(value) if self.args.json else show()

    def warn_of_problems(self, problems: Sequence[Problem] | None = None) -> None:
        """By default those of the stores."""
        problems = self.ws.index.problems() if problems is None else problems
        output.warn(*problems[:_PROBLEMS_SHOWN])
        if len(problems) > _PROBLEMS_SHOWN:
            output.warn(f"{len(problems) - _PROBLEMS_SHOWN} more; 'workbench doctor' lists them.")

    def change(self, planner: Callable[[], "Plan"], *, approve: bool = False, **extra: Any) -> None:
        """Make a change, or show it with --dry-run, and say what happened."""
        plan, record = self.carry_out(planner, approve=approve)
        self.report(plan, record, **extra)

    def carry_out(
        self, planner: Callable[[], "Plan"], *, approve: bool = False
    ) -> "tuple[Plan, Record | None]":
        if self.args.dry_run:
            with self._working("Planning"):
                plan, record = planner(), None
            output.warn(*(exposures := self.ws.exposures(plan)))
        else:
            try:
                plan, record = self._perform(self.ws.guarded(planner), approve)
                exposures = []
            except Exposing as exposing:
                output.warn(*(exposures := exposing.warnings))
                if self.may_ask and not (approve or self.agrees("Write it all the same?")):
                    raise Refusal("Nothing was written", "Take the secret out first") from None
                plan, record = self._perform(planner, approve)
        output.warn(*plan.warnings)
        return plan._replace(warnings=(*plan.warnings, *exposures)), record

    def report(self, plan: "Plan", record: "Record | None", **extra: Any) -> None:
        """`extra` joins the JSON."""
        diff = self.ws.diff(plan, with_log=True) if self.args.dry_run else None
        loads = self.ws.load_change(plan) if self.args.dry_run else None
        if self.args.json:
            found = () if self.args.dry_run else filter(None, map(self.ws.index.get, plan.refs))
            result = {
                "summary": plan.summary,
                "applied": record is not None,
                "paths": record.paths if record else [],
                "entries": [entry.as_json() for entry in found],
                "warnings": plan.warnings,
                "follow_up": plan.follow_up,
                "diff": diff,
            }
            output.print_json(result | (loads.as_json() if loads else {}) | extra)
        elif loads is not None:
            output.show_diff(diff or "No change")
            self.show_loads(loads)
            output.say((f"Dry run, nothing written: {plan.summary}", "dim"))
        else:
            output.say(plan.summary if record or not plan.warnings else "Nothing changed")
            for command in plan.follow_up:
                output.say(("Next: ", "dim"), command)

    def show_loads(self, change: "LoadChange") -> None:
        for shift in change.shifts:
            output.say((f"{shift.after.title}: ", "bold"), str(shift))
        for loss in change.losses:
            output.say((loss, "yellow"))

    def _perform(
        self, planner: Callable[[], "Plan"], approve: bool
    ) -> "tuple[Plan, Record | None]":
        workspace = self.ws
        try:
            with self._working("Working"):
                return workspace.perform(planner, approve=approve)
        except Unapproved as outside:
            question = f"Write outside the workspace, to {', '.join(outside.paths)}?"
            if not (self.may_ask and self.agrees(question)):
                raise
        return self._perform(planner, approve=True)

    @contextmanager
    def _working(self, label: str) -> Iterator[None]:
        """Show how far a batch is, and after ctrl+c say where things stand."""
        from workbench.actions.plan_builder import reporting_progress

        total, before = len(getattr(self.args, "refs", None) or ()), self.ws.last_begun
        try:
            with (
                output.progress(label) as advance,
                reporting_progress(lambda done: advance(done, total if done <= total else 0)),
            ):
                yield
        except KeyboardInterrupt:
            step = self.ws.last_begun
            is_written = step != before and any(step == done.id for done in self.ws.history())
            outcome = "The change had been written in full" if is_written else "Nothing was changed"
            output.warn(f"Stopped. {outcome}.", label="note")
            raise

    def _ask(self, question: str) -> str:
        print(visible(question), end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip()
