"""Confirm and fail: evidence for and against."""

from collections.abc import Sequence

from workbench.actions.archive import stage_archive, stage_reject
from workbench.actions.demote import stage_demote
from workbench.actions.desk import Desk
from workbench.actions.promote import Promotion, stage_promote
from workbench.actions.stage import Stage, in_file_order, live, named, store_of
from workbench.model.entry import DOMAIN_KINDS, Entry, Evidence
from workbench.model.plan import Plan
from workbench.model.text import counted, one_line
from workbench.model.times import today


def confirm(desk: Desk, entries: Sequence[Entry], task: str | None = None, note: str = "") -> Plan:
    return testify(desk, entries, Evidence(note, True, task))


def fail(desk: Desk, entries: Sequence[Entry], task: str | None = None, note: str = "") -> Plan:
    return testify(desk, entries, Evidence(note, False, task))


def testify(
    desk: Desk, entries: Sequence[Entry], evidence: Evidence, agent: str | None = None
) -> Plan:
    stage, entries = Stage(desk, agent), in_file_order(entries)
    results = [stage_evidence(stage, entry, evidence) for entry in entries]
    verb = "Confirmed" if evidence.supports else "Recorded a failure of"
    result = f": {results[0]}" if len(results) == 1 and results[0] else ""
    return stage.plan(f"{verb} {named(entries)}{result}")


def stage_evidence(stage: Stage, entry: Entry, evidence: Evidence) -> str:
    """Gives a few words on what came of it."""
    live(entry)
    task = one_line(evidence.task or "") or stage.desk.default_task()
    evidence = evidence._replace(note=one_line(evidence.note), task=task, date=today())
    if entry.kind == "proposal":
        if evidence.supports:
            stage_promote(stage, entry, Promotion(to=None if entry.intents else "learning"))
            return "accepted"
        stage_reject(stage, entry, evidence.note or f"failed in {task}")
        return "rejected"
    if entry.kind in ("hypothesis", "rule") and _has_counted(stage.desk, entry, evidence):
        stage.warnings.append(f"The task '{task}' has already counted for {entry.ref}")
        stage.refs.append(entry.ref)
        return ""
    if evidence.supports or entry.kind == "hypothesis":
        return _count(stage, entry, evidence)
    if entry.kind in DOMAIN_KINDS:
        return f"demoted to {stage_demote(stage, entry, evidence)}"
    stage.decide("doubt", entry, **_details(evidence))
    return "now a prune candidate"


def _count(stage: Stage, entry: Entry, evidence: Evidence) -> str:
    before = len(stage.edits)
    changed = stage.change(entry, store_of(entry).testify, evidence)
    native = len(stage.edits) > before
    stage.decide(
        "confirm" if evidence.supports else "fail", changed, native=native, **_details(evidence)
    )
    if entry.kind == "rule" and native and entry.confirmed is not None:
        return counted(entry.confirmed + 1, "confirmation")
    if entry.kind != "hypothesis":
        return ""
    settings = stage.desk.settings
    if evidence.supports:
        count, goal = (entry.confirmed or 0) + 1, entry.confirm_at or settings.confirmations
        return f"{count}/{goal}" + (", ready to promote" if count >= goal else "")
    count, limit = (entry.failed or 0) + 1, entry.fail_at or settings.failures
    # An agent testifies; only a person discards.
    if count < limit or stage.agent:
        return f"{count}/{limit}"
    stage_archive(stage, stage.reread(changed), f"failed {count} times")
    return f"{count}/{limit}, archived"


def _has_counted(desk: Desk, entry: Entry, evidence: Evidence) -> bool:
    if any(
        (item.task, item.supports) == (evidence.task, evidence.supports) for item in entry.evidence
    ):
        return True
    # The log covers formats with no room for a task. A demotion starts the count again.
    verb = "confirm" if evidence.supports else "fail"
    for decision in reversed(desk.history_of(entry)):
        if decision.verb == "demote" or (decision.verb == "promote" and entry.kind == "hypothesis"):
            break
        if (decision.verb, decision.data.get("task")) == (verb, evidence.task):
            return True
    return False


def _details(evidence: Evidence) -> dict[str, str | None]:
    return {key: getattr(evidence, key) for key in ("task", "note", "session", "message")}
