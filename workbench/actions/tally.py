"""What one piece of evidence does to an entry: a count, a doubt, a demotion or an archiving."""

import os

from workbench.actions.archive import plan_archive, plan_reject
from workbench.actions.capture import DEFAULT_DOMAIN, default_domain, home_mount, place_for
from workbench.actions.plan_builder import PlanBuilder, live, mount_of, store_of
from workbench.actions.reader import WorkspaceReader
from workbench.model.decision import Verb
from workbench.model.entry import DOMAIN_KINDS, Draft, Entry, Evidence
from workbench.model.errors import Refusal
from workbench.model.plan import Replace
from workbench.text.dates import today
from workbench.text.strings import counted, one_line


def plan_evidence(builder: PlanBuilder, entry: Entry, evidence: Evidence) -> str:
    """Gives a few words on what came of it. A proposal is confirmed by `promote.plan_accept`."""
    live(entry)
    task = one_line(evidence.task or "") or builder.reader.default_task()
    evidence = evidence._replace(note=one_line(evidence.note), task=task, date=today())
    if entry.kind == "proposal":
        plan_reject(builder, entry, evidence.note or f"failed in {task}")
        return "rejected"
    if entry.kind in ("hypothesis", "rule") and _has_counted(builder.reader, entry, evidence):
        builder.warnings.append(f"The task '{task}' has already counted for {entry.ref}")
        builder.refs.append(entry.ref)
        return ""
    if evidence.supports or entry.kind == "hypothesis":
        return _count(builder, entry, evidence)
    if entry.kind in DOMAIN_KINDS:
        return f"demoted to {plan_demote(builder, entry, evidence)}"
    builder.decide("doubt", entry, **_details(evidence))
    return "now a prune candidate"


def plan_demote(builder: PlanBuilder, entry: Entry, evidence: Evidence) -> str:
    if live(entry).kind not in ("rule", "fact", "antipattern", "instruction"):
        raise Refusal(
            f"A {entry.kind} can't be demoted",
            "Demote a rule, an instruction, a fact or an anti-pattern",
        )
    reader = builder.reader
    history = tuple(item._replace(supports=None) for item in entry.evidence)
    text = store_of(entry).for_export(entry, entry.text) if entry.scope else entry.text
    draft = Draft("hypothesis", text, failed=1, evidence=(*history, evidence), origin=entry)
    if entry.mount.startswith("shared-"):
        # It is tested again in the repository whose rule it was.
        builder.reach(folder := os.path.realpath(entry.base))
        place = place_for(builder, "hypothesis", mount_of(entry), entry.domain or DEFAULT_DOMAIN)
        builder.warnings.append(f"The hypothesis is in {folder}, so look for it there")
    else:
        place = place_for(
            builder,
            "hypothesis",
            home_mount(reader, entry),
            default_domain(reader, entry, builder.sources),
        )
    with builder.carrying(entry):
        ref = builder.add(place, draft._replace(fields=entry.fields, tags=entry.tags))
    builder.change(entry, store_of(entry).take_out)
    builder.decide(
        "demote", builder.alias(entry, ref), to=ref, task=evidence.task, note=evidence.note
    )
    return ref


def _count(builder: PlanBuilder, entry: Entry, evidence: Evidence) -> str:
    before = len(builder.edits)
    changed = builder.change(entry, store_of(entry).testify, evidence)
    native = len(builder.edits) > before
    # Two branches that each raise a counter write the same number, and this is how that shows.
    counters = (entry.confirmed, entry.occurrences, 1) if evidence.supports else (entry.failed, 0)
    reached = native and 1 + next(number for number in counters if number is not None)
    verb: Verb = "confirm" if evidence.supports else "fail"
    builder.decide(verb, changed, native=native, count=reached, **_details(evidence))
    if entry.kind == "rule" and native and entry.confirmed is not None:
        return counted(entry.confirmed + 1, "confirmation")
    if entry.kind != "hypothesis":
        return ""
    settings = builder.reader.settings
    if evidence.supports:
        count, goal = (entry.confirmed or 0) + 1, entry.confirm_at or settings.confirmations
        return f"{count}/{goal}" + (", ready to promote" if count >= goal else "")
    count, limit = (entry.failed or 0) + 1, entry.fail_at or settings.failures
    # An agent testifies; only a person discards.
    if count < limit or builder.agent:
        return f"{count}/{limit}"
    plan_archive(builder, _as_counted(builder, changed), f"failed {count} times")
    return f"{count}/{limit}, archived"


def _as_counted(builder: PlanBuilder, entry: Entry) -> Entry:
    """If only its counters have changed, a batch need not parse its file again."""
    last, opening = builder.edits[-1] if builder.edits else None, entry.raw.partition("\n")[0]
    if isinstance(last, Replace) and last.old == entry.raw and last.new.startswith(f"{opening}\n"):
        return entry._replace(raw=last.new)
    return builder.reread(entry)


def _has_counted(reader: WorkspaceReader, entry: Entry, evidence: Evidence) -> bool:
    if any(
        (item.task, item.supports) == (evidence.task, evidence.supports) for item in entry.evidence
    ):
        return True
    # The log covers formats with no room for a task. A demotion starts the count again.
    verb = "confirm" if evidence.supports else "fail"
    for decision in reversed(reader.history_of(entry)):
        if decision.verb == "demote" or (decision.verb == "promote" and entry.kind == "hypothesis"):
            break
        if (decision.verb, decision.data.get("task")) == (verb, evidence.task):
            return True
    return False


def _details(evidence: Evidence) -> dict[str, str | None]:
    return {key: getattr(evidence, key) for key in ("task", "note", "session", "message")}
