"""Find what no longer earns its place, each with a reason, and archive what the person ticks."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from workbench.actions.agent_text import STANDING
from workbench.actions.hygiene import check_up, checked_entries
from workbench.actions.plan_builder import PlanBuilder, in_file_order, named, store_of
from workbench.actions.reader import WorkspaceReader
from workbench.actions.usage import Usage
from workbench.model.entry import Entry
from workbench.model.filters import Filter
from workbench.model.plan import Edit, Plan
from workbench.text.dates import days_since
from workbench.text.negation import reservations
from workbench.text.strings import one_line

# An agent may well load these from a file, which is not counted as a use.
_LOADED = ("rule", "instruction")


class Candidate(NamedTuple):
    entry: Entry
    reason: str
    ticked: bool
    # What it repeats or contradicts, to show beside it.
    other: Entry | None = None

    def as_json(self) -> dict[str, Any]:
        other = self.other.ref if self.other else None
        return self.entry.as_json() | {"reason": self.reason, "ticked": self.ticked, "other": other}


def candidates(reader: WorkspaceReader, older_than: int | None = None) -> list[Candidate]:
    """Ticked ones first. Age alone ticks an entry only when `older_than` is given."""
    entries = checked_entries(reader)
    learnings = [entry for entry in entries if entry.kind == "learning"]
    concerns = check_up(reader, entries).concerns
    usage = Usage(reader)
    reasons = (
        *_retired(learnings),
        *_repeated(learnings),
        *(Candidate(entry, reason, False, other) for entry, reason, other in concerns),
        *_under_two_topics(learnings),
        *_aged(reader, usage, learnings, older_than),
        *_idle(reader, usage, entries),
        *_doubted_instructions(reader),
    )
    found: dict[str, Candidate] = {}
    for candidate in sorted(reasons, key=lambda candidate: not candidate.ticked):
        if not candidate.entry.pinned:
            found.setdefault(candidate.entry.ref, candidate)
    return list(found.values())


def prune(reader: WorkspaceReader, chosen: Sequence[Candidate]) -> Plan:
    if not chosen:
        return Plan("Nothing to prune")
    builder = PlanBuilder(reader)
    pruned = [entry for entry, _ in _steps(builder, chosen)]
    return builder.plan(f"Pruned {named(pruned)}")


def diffs(reader: WorkspaceReader, chosen: Sequence[Candidate]) -> dict[str, str]:
    """By ref, each one's share of what `prune` does."""
    from workbench.disk.diff import step_diffs

    steps = list(_steps(PlanBuilder(reader), chosen)) if chosen else []
    found = step_diffs(reader.paths, [edits for _, edits in steps])
    return {entry.ref: diff for (entry, _), diff in zip(steps, found, strict=True)}


def _steps(builder: PlanBuilder, chosen: Sequence[Candidate]) -> Iterator[tuple[Entry, list[Edit]]]:
    reasons = {candidate.entry.ref: candidate.reason for candidate in chosen}
    for entry in in_file_order(candidate.entry for candidate in chosen):
        reason, done = reasons[entry.ref], len(builder.edits)
        builder.decide("prune", builder.change(entry, store_of(entry).prune, reason), reason=reason)
        yield entry, builder.edits[done:]


def _retired(learnings: Sequence[Entry]) -> Iterator[Candidate]:
    for entry in learnings:
        lingers = entry.archived and store_of(entry).lingers(entry)
        if entry.status == "superseded" or (lingers and entry.superseded_by):
            yield Candidate(entry, f"superseded by {entry.superseded_by or 'a later entry'}", True)
        elif lingers:
            yield Candidate(entry, "already removed", True)


def _repeated(learnings: Sequence[Entry]) -> Iterator[Candidate]:
    """Of exact duplicates, the one that a person has vouched for stays, else the oldest."""
    standing = [entry for entry in learnings if entry.status not in ("archived", "superseded")]
    kept: dict[tuple[str, str], Entry] = {}
    for entry in sorted(
        standing, key=lambda e: (not e.pinned, not e.promoted_to, not e.last_confirmed)
    ):
        first = kept.setdefault((one_line(entry.title), one_line(entry.text)), entry)
        if first is not entry:
            yield Candidate(entry, f"exact duplicate of {first.ref}", True, first)


def _under_two_topics(learnings: Sequence[Entry]) -> Iterator[Candidate]:
    """Never ticked: only a person can tell whether the headings make two lessons of it."""
    kept: dict[tuple[str, str, bool], Entry] = {}
    for entry in sorted(learnings, key=lambda entry: not entry.pinned):
        if entry.status not in ("archived", "superseded"):
            words = one_line(entry.own_title), one_line(entry.own_text)
            first = kept.setdefault((*words, bool(reservations(entry.label))), entry)
            if first.label != entry.label:
                reason = f"same words as {first.ref}, under another heading"
                yield Candidate(entry, reason, False, first)


def _aged(
    reader: WorkspaceReader, usage: Usage, learnings: Sequence[Entry], older_than: int | None
) -> Iterator[Candidate]:
    limit = reader.settings.prune_after_days if older_than is None else older_than
    for entry in learnings:
        if entry.archived:
            continue
        # Jules makes up the dates in its logs.
        created = None if entry.path.lower().startswith(".jules/") else entry.created
        days = days_since(entry.last_confirmed or created)
        is_spared = older_than is None and usage.is_in_use(entry)
        if days is not None and days > limit and not is_spared:
            since = "since it was confirmed" if entry.last_confirmed else "old, never confirmed"
            yield Candidate(entry, f"{int(days)} days {since}", older_than is not None)
        elif entry.doubted:
            yield Candidate(entry, "doubted, and not confirmed since", False)


def _doubted_instructions(reader: WorkspaceReader) -> Iterator[Candidate]:
    for entry in reader.index.search("is:doubted", Filter(kinds=("instruction",))):
        if not entry.generator:
            yield Candidate(entry, "doubted, and not confirmed since", False)


def _idle(reader: WorkspaceReader, usage: Usage, entries: Sequence[Entry]) -> Iterator[Candidate]:
    for entry in entries:
        is_own = entry.mount == reader.paths.mount.name and entry.status in STANDING
        if is_own and entry.kind not in _LOADED and (reason := usage.idle_reason(entry)):
            yield Candidate(entry, reason, False)
