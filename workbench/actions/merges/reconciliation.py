"""What the steps of one repair share: the files, the log, the choices, and what was found."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec

from workbench.actions.merges.lineage import Families, Lineage
from workbench.actions.merges.one_file import Dispute, Doubtful
from workbench.actions.merges.working_files import WorkingFiles
from workbench.actions.plan_builder import store_of
from workbench.actions.reader import WorkspaceReader
from workbench.model.decision import Decision, Scope, Verb, new_id
from workbench.model.entry import Entry
from workbench.model.errors import Problem, Refusal
from workbench.stores.base import Files, Outcome
from workbench.text.conflict_markers import Side
from workbench.text.dates import parse_time, stamp
from workbench.text.strings import one_line

P = ParamSpec("P")
ARCHIVING = ("archive", "prune", "reject", "supersede")


class Reconciliation:
    def __init__(
        self, reader: WorkspaceReader, default: Side | None, keep: Mapping[str, Side]
    ) -> None:
        self.reader, self._default, self._keep = reader, default, keep
        self.files = WorkingFiles(reader.paths)
        self.lineage = Lineage(reader.ledger.decisions)
        self.doubtful: list[Doubtful] = []
        # Entries that were given a new id, by the ref that they had.
        self.renumbered: list[tuple[str, Entry]] = []
        self.decisions: list[Decision] = []
        self.repaired: list[Problem] = []
        self.remaining: list[tuple[Problem, Dispute | None]] = []
        self.warnings: list[str] = []

    def families(self) -> Families:
        return self.lineage.families(self.files.entries())

    def choose(self, dispute: Dispute, line: int) -> Side:
        """With no choice made, the work goes on as if there were, to find the other disputes."""
        if side := self._keep.get(dispute.name, self._default):
            return side
        what = "reworded" if dispute.ours and dispute.theirs else "changed"
        cause = f"Both sides {what} {quoted(dispute.title)}"
        remedy = f"Choose with 'workbench doctor --fix --keep {dispute.name}=ours', or =theirs"
        self.leave(Problem(dispute.path, line, cause, remedy), dispute)
        return "ours"

    def leave(self, problem: Problem, dispute: Dispute | None = None) -> None:
        self.remaining.append((problem, dispute))

    def report(self, entry: Entry, cause: str, remedy: str) -> None:
        self.repaired.append(Problem(entry.path, entry.line, cause, remedy))

    def became(self, old: Entry, new: Entry) -> Entry:
        """Let the later steps know that the two are one entry."""
        self.lineage.note_step(old, new)
        return new

    def change(
        self,
        entry: Entry,
        verb: Callable[Concatenate[Files, Entry, P], Outcome],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Entry:
        changed = self.files.change(entry, lambda files, own: verb(files, own, *args, **kwargs))
        return self.became(entry, changed)

    def while_live(
        self, entry: Entry, log: Sequence[Decision], change: Callable[[Entry], Entry]
    ) -> Entry:
        """Some archives can't be edited, so the entry comes out, and goes back with its reason."""
        if not entry.archived:
            return change(entry)
        with suppress(Refusal), self.files.all_or_nothing():
            if (changed := change(entry)).raw != entry.raw:
                return changed
        reasons = (d.data.get("reason") for d in reversed(log) if d.verb in ARCHIVING)
        live = change(self.change(entry, store_of(entry).restore))
        return self.change(live, store_of(live).archive, str(next(filter(None, reasons), "")))

    def decide(self, verb: Verb, entry: Entry, scope: Scope, **data: Any) -> None:
        # After all that it is about, whatever the other side's clock said.
        last = (*self.reader.ledger.decisions[-1:], *self.decisions[-1:])
        latest = max((d.time for d in last if parse_time(d.time)), default=None)
        after = parse_time(latest)
        time, who = stamp(after=after.isoformat() if after else None), self.reader.who
        self.decisions.append(
            Decision(new_id(), time, who, verb, entry.ref, entry.path, entry.title, data, scope)
        )


def quoted(title: str) -> str:
    return f"'{one_line(title, 60)}'"
