"""Send a contradicted rule or fact back to the hypotheses."""

from collections.abc import Sequence

from workbench.actions.desk import Desk
from workbench.actions.places import default_domain, home_mount, place_for
from workbench.actions.stage import Stage, in_file_order, live, named, store_of
from workbench.model.entry import Draft, Entry, Evidence
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.model.text import one_line
from workbench.model.times import today


def demote(desk: Desk, entries: Sequence[Entry], note: str, task: str | None = None) -> Plan:
    if not note.strip():
        raise Refusal("A demotion needs its evidence", "Say what contradicted the rule")
    stage, entries = Stage(desk), in_file_order(entries)
    evidence = Evidence(one_line(note), False, one_line(task or desk.default_task()), today())
    refs = [stage_demote(stage, entry, evidence) for entry in entries]
    return stage.plan(f"Demoted {named(entries)} to {refs[0] if len(refs) == 1 else 'hypotheses'}")


def stage_demote(stage: Stage, entry: Entry, evidence: Evidence) -> str:
    if live(entry).kind not in ("rule", "fact", "antipattern"):
        raise Refusal(
            f"A {entry.kind} can't be demoted", "Demote a rule, a fact or an anti-pattern"
        )
    desk = stage.desk
    history = tuple(item._replace(supports=None) for item in entry.evidence)
    draft = Draft("hypothesis", entry.text, failed=1, evidence=(*history, evidence), origin=entry)
    place = place_for(stage, "hypothesis", home_mount(desk, entry), default_domain(desk, entry))
    ref = stage.add(place, draft._replace(fields=entry.fields, tags=entry.tags))
    stage.change(entry, store_of(entry).take_out)
    stage.decide("demote", stage.alias(entry, ref), to=ref, task=evidence.task, note=evidence.note)
    return ref
