"""Add an entry."""

from workbench.actions.desk import Desk
from workbench.actions.hermes import withheld
from workbench.actions.hygiene.claims import relation
from workbench.actions.places import best_domain, place_for
from workbench.actions.stage import Stage
from workbench.model.entry import DOMAIN_KINDS, Draft
from workbench.model.errors import Refusal
from workbench.model.filters import Filter
from workbench.model.plan import Plan
from workbench.model.safety import hazards
from workbench.model.text import one_line
from workbench.search.index import NEAR_DUPLICATE

BY_DECISION = "This rule has not earned its confirmations: it will say 'adopted by decision'"


def add(
    desk: Desk,
    draft: Draft,
    *,
    store: str | None = None,
    domain: str | None = None,
    personal: bool = False,
) -> Plan:
    stage = Stage(desk)
    stage_add(stage, draft, store=store, domain=domain, personal=personal)
    return stage.plan(f"Added '{one_line(draft.text, 60)}'")


def stage_add(
    stage: Stage,
    draft: Draft,
    *,
    store: str | None = None,
    domain: str | None = None,
    personal: bool = False,
) -> str:
    desk = stage.desk
    draft = draft._replace(text=wording(draft.text))
    if store and draft.kind != "learning" and (draft.kind, store) != ("proposal", "queue"):
        raise Refusal(f"A {draft.kind} can't go to the {store} store", "Leave out the store")
    if domain and draft.kind not in DOMAIN_KINDS:
        stage.warnings.append(f"A {draft.kind} has no domain, so '{domain}' is left out")
    if draft.kind == "rule":
        draft = draft._replace(by_decision=True)
        stage.warnings.append(BY_DECISION)
    if draft.kind in DOMAIN_KINDS and not (domain or personal):
        domain = best_domain(desk, draft.text, draft.tags)
    mount = desk.site.personal if personal else desk.site.mount
    place = place_for(stage, draft.kind, mount, domain, store)
    ref = stage.add(place, draft)
    stage.refs.append(ref)
    if session := next((item for item in draft.evidence if item.session), None):
        stage.cite(ref, session)
    stage.warnings += cautions(draft.text, place.mount.name)
    for alike, score in desk.index.similar(draft.text, Filter(), limit=1):
        if score >= NEAR_DUPLICATE:
            how = relation(draft.text, alike.text, in_series=False)
            lead = "It may contradict" if how and how[0] == "contradicts" else "A near-duplicate of"
            stage.warnings.append(f"{lead} {alike.ref}: '{one_line(alike.title, 60)}'")
    return ref


def cautions(text: str, mount: str = "") -> list[str]:
    """What to know of `text` before it is written under a mount."""
    return [*hazards(text), *filter(None, [withheld(text) if mount == "hermes" else None])]


def wording(text: str) -> str:
    """Text as a person typed or piped it, ready to store."""
    if text != text.encode(errors="replace").decode():
        raise Refusal("The text is not valid Unicode", "Give it as UTF-8")
    if text := text.replace("\r\n", "\n").strip():
        return text
    raise Refusal("The text is empty", "Write what was learned")
