"""Put a merged workspace right: its conflicts, then what only the files together can show."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from workbench.actions.merges.conflicts import conflicts, has_export, hunks_of, settled
from workbench.actions.merges.evidence import remove_misplaced_evidence, restore_evidence
from workbench.actions.merges.ids import refile_decisions, renumber_clashes
from workbench.actions.merges.one_file import Dispute, Doubtful
from workbench.actions.merges.reconciliation import Reconciliation
from workbench.actions.merges.twins import fold_twins
from workbench.actions.merges.working_files import WorkingFiles
from workbench.actions.reader import WorkspaceReader
from workbench.disk.conflicts import CAUSE, conflict_at
from workbench.model.errors import Problem, Refusal
from workbench.model.plan import Plan
from workbench.text.conflict_markers import Hunk, Side
from workbench.text.strings import lines_of, one_line

# The name under which a choice answers every dispute that has none of its own.
EVERY_DISPUTE = "*"
REPEATED_ID = "is already used above"


class Repair(NamedTuple):
    """The steps depend on one another, so there is one plan for all that is `repaired`."""

    plan: Plan
    repaired: list[Problem]
    # What is left for a person, with the choice that would settle it, if there is one.
    remaining: list[tuple[Problem, Dispute | None]]
    # The files that were in conflict, and those that still will be.
    conflicted: set[str]
    unsettled: set[str]

    def covers(self, problem: Problem) -> bool:
        """Whether this says the same in its own words, or it can't be judged until this is done."""
        is_rewritten = any(edit.path == problem.path for edit in self.plan.edits)
        return problem.path in self.conflicted or (is_rewritten and REPEATED_ID in problem.cause)


def disputes(reader: WorkspaceReader) -> list[Dispute]:
    return [dispute for _, dispute in repair_merge(reader).remaining if dispute]


def repair_merge(reader: WorkspaceReader, keep: Mapping[str, Side] = {}) -> Repair:
    """`keep` holds the person's choices, by the name of the dispute."""
    found = conflicts(reader)
    hunks = {path: hunks_of(reader, path) for path in dict.fromkeys(p.path for p in found)}
    remaining: list[tuple[Problem, Dispute | None]] = []
    waiting: set[str] = set()
    while True:
        work = Reconciliation(reader, keep.get(EVERY_DISPUTE), keep)
        _work_through(work, hunks, waiting)
        remaining += work.remaining
        stuck = {
            problem.path for problem, dispute in work.remaining if dispute or problem.path in hunks
        }
        if stuck <= waiting:
            break
        # An entry moves between a store's files, so none of them is repaired without the others.
        waiting |= {path for each in stuck for path in _with_kin(work.files, each)}
    unsettled = hunks.keys() & work.files.closed
    named = {problem.path for problem, _ in remaining}
    remaining += ((_waits(p, waiting), None) for p in found if p.path in unsettled - named)
    return Repair(_plan(work), work.repaired, list(dict.fromkeys(remaining)), set(hunks), unsettled)


def _work_through(work: Reconciliation, hunks: Mapping[str, list[Hunk]], waiting: set[str]) -> None:
    files = work.files
    files.closed |= waiting | hunks.keys() | _quiet_logs(work)
    for path, found in hunks.items():
        # An absolute path is in another repository, which this one only reads.
        if found and path not in waiting and not os.path.isabs(path):
            try:
                _settle(work, path, found)
            except Refusal as refusal:
                cause = CAUSE if found[0].broken else f"{CAUSE}: {refusal.cause.lower()}"
                work.leave(Problem(path, found[0].start + 1, cause, refusal.remedy))
    _note_removed_files(work)
    remove_misplaced_evidence(work)
    fold_twins(work)
    renumber_clashes(work)
    restore_evidence(work)
    refile_decisions(work)


def _quiet_logs(work: Reconciliation) -> set[str]:
    """A store of rows can be huge, so it is read only if a decision or a problem names it."""
    files = work.files
    named = {each.path for each in work.lineage.decisions}
    named.update(problem.path for problem in work.reader.index.problems())
    by_line = (s.local for s in files.sources if s.store == "jsonl")
    return {path for path in by_line if named.isdisjoint(files.sharing_ids(path))}


def _settle(work: Reconciliation, path: str, hunks: list[Hunk]) -> None:
    files = work.files
    if broken := next((hunk for hunk in hunks if hunk.broken), None):
        if not path.endswith(".jsonl"):
            raise Refusal(CAUSE, conflict_at(path, broken).remedy)
        # Rows stand alone, so they can all stay. The later steps see to those that are one entry.
        rows = (row for row in lines_of(files.text(path)) if row[:7] not in _MARKERS)
        text = "".join(rows)
    else:
        versions = files.versions(path, hunks)
        line = hunks[0].start + 1
        text, _, doubtful = settled(
            path, versions, files.parser(path), work.lineage, lambda d: work.choose(d, line)
        )
        work.doubtful += doubtful
    files.rewrite(path, text)
    files.closed.discard(path)
    work.repaired += (conflict_at(path, hunk) for hunk in hunks)
    if has_export(text):
        work.warnings.append(f"The rules in {path} are one side's, so export them again")


_MARKERS = tuple(sign * 7 for sign in "<|=>")


def _note_removed_files(work: Reconciliation) -> None:
    """Where one side moved an entry's file away and the other changed it, git leaves no markers."""
    files = work.files
    if not any(entry.line == 1 for entry in files.entries()):
        return
    for path in sorted(files.unmerged):
        base, ours, theirs = (files.at(stage, path) for stage in (":1", ":2", ":3"))
        entries = files.entries(path)
        if len(entries) == 1 and not (ours and theirs) and entries[0].raw == files.text(path):
            before = next(iter(files.parser(path)(base)), None)
            work.doubtful.append(Doubtful(entries[0], "ours" if ours else "theirs", before, False))


def _with_kin(files: WorkingFiles, path: str) -> set[str]:
    store = files.store_of(path)
    if store is None:
        return {path}
    related = {"rules": ("rules", "attic"), "attic": ("rules", "attic")}.get(store.name, ())
    return {path, *files.sharing_ids(path)} | {
        source.local for source in files.sources if source.store in related
    }


def _waits(problem: Problem, waiting: set[str]) -> Problem:
    if problem.path in waiting:
        return problem._replace(remedy="It is repaired once the rest of its store is settled")
    return problem._replace(remedy="Run 'workbench doctor --fix' in the repository that it is in")


def _plan(work: Reconciliation) -> Plan:
    edits = work.files.edits()
    staging = []
    if edits and work.files.unmerged:
        from shlex import join

        paths = {edit.path for edit in edits} | {".workbench" for _ in work.decisions[:1]}
        staging.append(one_line(join(["git", "add", "--", *sorted(paths)])))
    return Plan(
        "Repaired a merge",
        tuple(edits),
        tuple(work.decisions),
        tuple(work.warnings),
        follow_up=tuple(staging),
    )
