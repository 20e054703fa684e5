"""The one writer: applies plans, and takes them back."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from typing import Literal

from workbench.disk import debug, decisions, waits
from workbench.disk.config import connections_file, load_connections, with_paths
from workbench.disk.folders import make_private, write_private
from workbench.disk.git import branch
from workbench.disk.journal import Record
from workbench.disk.lines import Lines
from workbench.disk.locks import SILENCE, Held, held
from workbench.disk.paths import WorkspacePaths
from workbench.disk.replacement import Overtaken
from workbench.disk.steps import journal_of, step_to_take_back
from workbench.disk.transaction import Job, Transaction, remove_if_empty, roll_back
from workbench.model.decision import Decision, new_id
from workbench.model.errors import Conflict, Refusal
from workbench.model.plan import Edit, Move, Plan, Replace
from workbench.text.dates import stamp

_RETRIES = 20
_FILES = "this workspace's files"


class Writer:
    def __init__(self, paths: WorkspacePaths) -> None:
        self._paths = paths
        self._threads = threading.RLock()
        self._holding = False
        self.journal = journal_of(paths)
        # The id of the last change that was begun, however it ended.
        self.begun = ""

    @contextmanager
    def locked(self, patience: float | None = None) -> Iterator[None]:
        """Keep other workbenches from writing, and roll back what a dead one left half done."""
        with self._threads, ExitStack() as stack:
            try:
                if not self._holding:
                    make_private(self._paths.own.state)
                    lock = self._paths.own.write_lock
                    stack.enter_context(held(lock, patience, self.journal.size, _FILES))
                    # Two people on one checkout have separate state folders but one root.
                    if os.path.isdir(self._paths.root):
                        stack.enter_context(held(self._paths.root, patience, what=_FILES))
                    for interrupted in self._paths.interrupted():
                        with self._only_writer():
                            roll_back(interrupted)
                    self._holding = True
                    stack.callback(setattr, self, "_holding", False)
                yield
            except OSError as error:
                where = f" {error.filename}" if error.filename else ""
                remedy = "Nothing was changed; check the disk's space and the permissions"
                raise Refusal(f"Can't write{where} ({error.strerror})", remedy) from error

    def recover(self) -> None:
        """For a reader, who goes on without if the change's writer is only stopped."""
        try:
            with self.locked(SILENCE):
                pass
        except Held:
            waits.tell("Another workbench is stuck in a change. Reading the files as they are.")

    def apply(self, plan: Plan, who: str) -> Record:
        record = Record(
            new_id(),
            stamp(),
            who,
            "do",
            plan.summary,
            by_agent=bool(plan.agent),
            refs=plan.refs,
            decisions=plan.decisions,
            named=plan.named,
        )
        moves = [edit for edit in plan.edits if isinstance(edit, Move)]
        return self._run(record, _jobs(plan.edits), moves, plan.decisions, not plan.bookkeeping)

    def take_back(
        self,
        action: Literal["undo", "redo"],
        who: str,
        only_own: bool,
        step: str | None = None,
        check: Callable[[Record], None] = lambda _: None,
    ) -> Record:
        """`check` sees the step first, and may refuse it."""
        with self.locked():
            check(last := self.last(action, who if only_own else None, step))
            # A reversed decision stays reversed, so a redo decides afresh.
            again = _afresh(last.decisions)
            logged = again if action == "redo" else list(map(_reversal, last.decisions))
            record = Record(new_id(), stamp(), who, action, last.summary, last.id, refs=last.refs)
            record = record._replace(decisions=again, named=last.named)
            steps = [step.after(last.moves) for step in last.steps]
            jobs = [Job(step.path, step.revert, step.mode) for step in steps]
            try:
                record = self._run(record, jobs, reversed_moves(last), logged)
            except Conflict as error:
                cause = f'Can\'t {action} "{last.summary}": {error.cause}'
                remedy = "The later edit is kept. An earlier step can be chosen from the history"
                raise Refusal(cause, remedy) from None
            remove_if_empty(list(last.made_folders))
            return record

    def last(
        self, action: Literal["undo", "redo"], who: str | None, step: str | None = None
    ) -> Record:
        return step_to_take_back(self._paths, action, who, step)

    def approve(self, paths: Iterable[str]) -> None:
        """Remember that this workspace may write to resolved paths outside it."""
        with self.locked(), self._only_writer():
            known = load_connections(self._paths.folders)
            approved = with_paths(known.approved, self._paths.known_as, *paths)
            known = known._replace(approved=approved)
            write_private(
                connections_file(self._paths.folders), known.dumps().encode(), durable=True
            )
            self._paths.reload()

    def _only_writer(self) -> AbstractContextManager[None]:
        """Projects share files, such as the personal workspace's, so they take turns to write."""
        return held(self._paths.folders.write_lock, what="another workspace")

    def _run(
        self,
        record: Record,
        jobs: list[Job],
        moves: Sequence[Move],
        logged: Sequence[Decision],
        journalled: bool = True,
    ) -> Record:
        self.begun = record.id
        jobs = jobs + _jobs(decisions.append_edits(logged, self._paths.decision_logs))
        paths = self._paths.approving(record.named)
        record = record._replace(checkout=paths.checkout.name)
        if journalled and not record.by_agent:
            record = record._replace(branch=branch(paths.root))
        files = list(dict.fromkeys(debug.alias(job.path) for job in jobs))
        timed = debug.timed("wrote", action=record.action, files=files, moves=len(moves))
        with self.locked(), self._only_writer(), timed:
            for _ in range(_RETRIES):
                with suppress(Overtaken):
                    return Transaction(paths, jobs, moves).run(record, journalled)
            return Transaction(paths, jobs, moves).run(record, journalled)


def reversed_moves(record: Record) -> list[Move]:
    return [Move(move.to, move.path) for move in reversed(record.moves)]


def _jobs(edits: Iterable[Edit]) -> list[Job]:
    changing = (edit for edit in edits if not isinstance(edit, Move))
    return [Job(e.path, partial(Lines.apply, edit=e), near=_lines_of(e)) for e in changing]


def _lines_of(edit: Edit) -> range | None:
    if not isinstance(edit, Replace):
        return None
    return range(edit.line, edit.line + edit.old.count("\n") + 1)


def _reversal(decision: Decision) -> Decision:
    return decision._replace(id=new_id(), time=stamp(), verb="undo", data={"of": decision.id})


def _afresh(decisions: Iterable[Decision]) -> list[Decision]:
    time = None
    return [d._replace(id=new_id(), time=(time := stamp(after=time))) for d in decisions]
