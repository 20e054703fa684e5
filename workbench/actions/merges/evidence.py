"""Evidence and counts that a merge lost or put in the wrong entry. The log has all of it."""

from collections.abc import Sequence
from contextlib import suppress

from workbench.actions.merges.lineage import name_of
from workbench.actions.merges.one_entry import COUNTERS, recounted
from workbench.actions.merges.reconciliation import Reconciliation, quoted
from workbench.actions.plan_builder import store_of
from workbench.model.decision import Decision
from workbench.model.entry import Entry, Evidence
from workbench.model.errors import Refusal
from workbench.text.strings import counted, lines_of

# How the workbench ends a line of evidence that counts.
_MARKS = {True: "[confirmed; task: ", False: "[failed; task: "}


def remove_misplaced_evidence(work: Reconciliation) -> None:
    """Counters look alike, so git can take one entry's lines for another's, and merge cleanly."""
    families = work.families()
    given = {
        family: list(map(_evidence, _given(log))) for family, log in families.decisions.items()
    }
    wanted = {
        _gist(item)
        for family, items in given.items()
        for item in items
        if (owners := families.entries.get(family)) and not any(_has(e, item) for e in owners)
    }
    for family, entries in families.entries.items() if wanted else ():
        strange = wanted - set(map(_gist, given.get(family, ())))
        for entry in entries:
            for item in (item for item in entry.evidence if _gist(item) in strange):
                entry = _without(work, work.files.current(entry), item)


def _without(work: Reconciliation, entry: Entry, item: Evidence) -> Entry:
    lines, mark = lines_of(entry.raw), _MARKS[bool(item.supports)]
    for at in (at for at, line in enumerate(lines) if mark in line):
        raw = "".join([*lines[:at], *lines[at + 1 :]])
        if (rest := _read_as(work, entry, raw)) and item not in rest.evidence:
            cause = f"{quoted(entry.title)} has another entry's evidence, from {item.task}"
            work.report(entry, cause, "Move it there")
            name = "confirmed" if item.supports else "failed"
            rest = work.files.replace(entry, raw)
            return _with_count(work, rest, name, max((getattr(rest, name) or 0) - 1, 0))
    return entry


def restore_evidence(work: Reconciliation) -> None:
    families = work.families()
    for family, entries in families.entries.items():
        log = families.decisions.get(family, [])
        if len(entries) == 1 and (log or entries[0].evidence):
            with suppress(Refusal), work.files.all_or_nothing():
                _restore(work, entries[0], log)


def _restore(work: Reconciliation, entry: Entry, log: list[Decision]) -> None:
    # A promotion or a demotion ended an earlier life, and each life has its own count.
    earlier = {d.ref for d in log if d.verb == "alias" and d.ref != entry.ref}
    series = name_of(entry.ref, "")[0]
    own = [d for d in _given(log) if name_of(d.ref, "")[0] == series and d.ref not in earlier]
    inherits = entry.kind == "rule" and not any(d.verb == "demote" for d in log)
    whole = with_evidence(work, entry, list(map(_evidence, _given(log) if inherits else own)), log)
    if (missing := len(whole.evidence) - len(entry.evidence)) > 0:
        cause = f"{quoted(entry.title)} lacks {counted(missing, 'piece')} of evidence from the log"
        work.report(entry, cause, "Add it, and count it")
    for name, supports in COUNTERS.items():
        if (due := _due(whole, name, supports, own)) > (said := getattr(whole, name) or 0):
            whole = _with_count(work, work.files.current(whole), name, due)
            if getattr(whole, name) == due:
                what = {True: "confirmation", False: "failure", None: "recurrence"}[supports]
                cause = f"{quoted(entry.title)} counts {counted(said, what)}, but has had {due}"
                work.report(entry, cause, "Correct the count")


def with_evidence(
    work: Reconciliation, entry: Entry, evidence: Sequence[Evidence], log: Sequence[Decision]
) -> Entry:
    """`entry` with those of these items that it counts and lacks."""
    sides = {"hypothesis": (True, False), "rule": (True,)}.get(entry.kind, ())
    missing = [item for item in evidence if item.supports in sides and not _has(entry, item)]
    if not missing or entry.domain is None:
        return entry

    def testified(live: Entry) -> Entry:
        for item in missing:
            if not _has(live, item):
                live = work.change(live, store_of(live).testify, item)
        return live

    changed = work.while_live(entry, log, testified)
    if not all(_has(changed, item) for item in missing):
        raise Refusal("The evidence would not be read back", "Add it in your editor")
    return changed


def _due(entry: Entry, name: str, supports: bool | None, given: Sequence[Decision]) -> int:
    """The least that a counter can be. Two sides that each raised it wrote the same number."""
    if getattr(entry, name) is None or (supports is None) != (entry.domain is None):
        return 0
    verb = "fail" if supports is False else "confirm"
    numbered = [d for d in given if d.verb == verb and isinstance(d.data.get("count"), int)]
    # A task counts once for a hypothesis or a rule, and each time for a recurrence.
    counts = {d.id if supports is None else str(d.data.get("task")) for d in numbered}
    written: list[int] = [d.data["count"] for d in numbered]
    from_log = min(written) - 1 + len(counts) if len(set(written)) < len(counts) else 0
    if supports is None:
        return from_log
    tasks = {item.task for item in entry.evidence if item.supports is supports}
    return max(from_log, min(len(tasks), entry.raw.count(_MARKS[supports])))


def _with_count(work: Reconciliation, entry: Entry, name: str, count: int) -> Entry:
    raw = recounted(entry.raw, name, count, lambda raw: _read_as(work, entry, raw))
    return work.files.replace(entry, raw)


def _read_as(work: Reconciliation, entry: Entry, raw: str) -> Entry | None:
    """What `entry` would be with other lines, in its place in the file."""
    lines = lines_of(work.files.text(entry.path))
    lines[entry.line - 1 : entry.line - 1 + entry.raw.count("\n")] = [raw]
    found = work.files.parser(entry.path)("".join(lines))
    return next((each for each in found if each.line == entry.line), None)


def _given(log: Sequence[Decision]) -> list[Decision]:
    """The confirmations and failures that were also written into the entry."""
    return [d for d in log if d.verb in ("confirm", "fail") and d.data.get("native")]


def _evidence(decision: Decision) -> Evidence:
    note, task, session, message = (
        str(decision.data.get(key) or "") or None for key in ("note", "task", "session", "message")
    )
    supports = decision.verb == "confirm"
    return Evidence(note or "", supports, task, decision.time[:10], session, message)


def _gist(item: Evidence) -> tuple[str, bool | None, str | None]:
    return item.note, item.supports, item.task


def _has(entry: Entry, evidence: Evidence) -> bool:
    return any(
        item.supports in (evidence.supports, None)
        and (item.task == evidence.task if evidence.task else item.note == evidence.note)
        for item in entry.evidence
    )
