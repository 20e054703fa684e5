"""Add an entry, and choose where a new entry of each kind goes."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from workbench.actions.plan_builder import PlanBuilder
from workbench.actions.reader import WorkspaceReader
from workbench.clients import find_client
from workbench.model.entry import DOMAIN_KINDS, Draft, Entry, Kind
from workbench.model.errors import Refusal
from workbench.model.filters import Filter
from workbench.model.plan import Plan
from workbench.model.source import Mount, Place, Source
from workbench.search.similarity import NEAR_DUPLICATE
from workbench.stores.catalog import CAPTURE_PATHS
from workbench.stores.domain import file_for
from workbench.text.contradictions import contradicts
from workbench.text.safety import hazards
from workbench.text.strings import one_line, slug, storable

DEFAULT_DOMAIN = "general"
CAPTURE_STORES = tuple(CAPTURE_PATHS)
_ALIKE = 0.25
_CLOSEST, _CLOSE = 3, 0.15

BY_DECISION = "This rule has not earned its confirmations: it will say 'adopted by decision'"


def add(
    reader: WorkspaceReader,
    draft: Draft,
    *,
    store: str | None = None,
    domain: str | None = None,
    personal: bool = False,
) -> Plan:
    builder = PlanBuilder(reader)
    plan_add(builder, draft, store=store, domain=domain, personal=personal)
    return builder.plan(f"Added '{one_line(draft.text, 60)}'")


def plan_add(
    builder: PlanBuilder,
    draft: Draft,
    *,
    store: str | None = None,
    domain: str | None = None,
    personal: bool = False,
) -> str:
    reader = builder.reader
    draft = draft._replace(text=wording(draft.text))
    if store and draft.kind != "learning" and (draft.kind, store) != ("proposal", "queue"):
        raise Refusal(f"A {draft.kind} can't go to the {store} store", "Leave out the store")
    if domain and draft.kind not in DOMAIN_KINDS:
        builder.warnings.append(f"A {draft.kind} has no domain, so '{domain}' is left out")
    if draft.kind == "rule":
        draft = draft._replace(by_decision=True)
        builder.warnings.append(BY_DECISION)
    if draft.kind in DOMAIN_KINDS and not (domain or personal):
        domain = best_domain(reader, draft.text, draft.tags)
    mount = reader.paths.personal if personal else reader.paths.mount
    place = place_for(builder, draft.kind, mount, domain, store)
    ref = builder.add(place, draft)
    builder.refs.append(ref)
    if session := next((item for item in draft.evidence if item.session), None):
        builder.cite(ref, session)
    builder.warnings += cautions(draft.text, place.mount.name)
    for alike, score in reader.index.similar(draft.text, Filter()):
        if score >= NEAR_DUPLICATE and reader.paths.applies(alike):
            is_opposed = contradicts(draft.text, alike.text)
            lead = "It may contradict" if is_opposed else "A near-duplicate of"
            builder.warnings.append(f"{lead} {alike.ref}: '{one_line(alike.title, 60)}'")
            break
    return ref


def cautions(text: str, mount: str = "") -> list[str]:
    """What to know of `text` before it is written under a mount."""
    client = find_client(mount)
    withheld = client.profile.withheld(text) if client and client.profile else None
    return [*hazards(text), *filter(None, [withheld])]


def closest_instructions(reader: WorkspaceReader, text: str, but: Entry | None = None) -> list[str]:
    """So that a repeat or an opposite is seen before it is written."""
    alike = reader.index.similar(text, Filter(kinds=("instruction",)), _CLOSEST + 1)
    found = []
    for entry, likeness in alike:
        if likeness >= _CLOSE and not (but and but.ref == entry.ref):
            lead = "It may repeat" if likeness >= NEAR_DUPLICATE else "It is close to"
            lead = "It may contradict" if contradicts(text, entry.text) else lead
            found.append(f"{lead} {entry.path}:{entry.line}: {one_line(entry.text, 200)}")
    return found[:_CLOSEST]


def wording(text: str) -> str:
    """Text as a person typed or piped it, ready to store."""
    if text != storable(text):
        raise Refusal("The text is not valid Unicode", "Give it as UTF-8")
    if text := text.replace("\r\n", "\n").strip():
        return text
    raise Refusal("The text is empty", "Write what was learned")


def place_for(
    builder: PlanBuilder,
    kind: Kind,
    mount: Mount,
    domain: str | None = None,
    store: str | None = None,
) -> Place:
    if kind in DOMAIN_KINDS:
        domain = _checked(domain or DEFAULT_DOMAIN)
        return Place("domain", f"{_domain_folder(builder, domain, mount)}/{file_for(kind)}", mount)
    if kind in ("profile", "memory"):
        return builder.reader.paths.profile(kind)
    if kind == "skill":
        raise Refusal("A skill needs a name and a description", "Use 'workbench skill create'")
    if store is None:
        has_maestro = builder.files(mount).exists(".workflow")
        store = "queue" if kind == "proposal" else "maestro" if has_maestro else "jsonl"
    if store not in CAPTURE_PATHS:
        raise Refusal(f"Can't capture to '{store}'", f"Use one of: {', '.join(CAPTURE_PATHS)}")
    return Place(store, CAPTURE_PATHS[store], mount)


def home_mount(reader: WorkspaceReader, entry: Entry) -> Mount:
    """What a personal entry becomes stays personal."""
    return reader.paths.personal if entry.personal else reader.paths.mount


def domains(reader: WorkspaceReader, sources: Sequence[Source] = ()) -> list[str]:
    """The names of this workspace's domains, empty ones too."""
    sources = sources or reader.paths.discover().sources
    own = (s.local for s in sources if s.store == "domain" and s.mount == reader.paths.mount)
    return sorted({os.path.basename(os.path.dirname(local)) for local in own})


def best_domain(
    reader: WorkspaceReader, text: str, tags: tuple[str, ...] = (), sources: Sequence[Source] = ()
) -> str:
    """The domain that the tags name, else the text, else the one with the most alike entries."""
    tagged, worded = {slug(tag) for tag in tags}, f"-{slug(text, len(text))}-"
    names = domains(reader, sources)
    scores = Counter({n: 2 * (slug(n) in tagged) + (f"-{slug(n)}-" in worded) for n in names})
    if +scores:
        return scores.most_common(1)[0][0]
    alike = reader.index.similar(text, reader.own(Filter(kinds=DOMAIN_KINDS)), limit=3)
    return next((e.domain for e, score in alike if e.domain and score >= _ALIKE), DEFAULT_DOMAIN)


def default_domain(reader: WorkspaceReader, entry: Entry, sources: Sequence[Source] = ()) -> str:
    tags = (*entry.tags, *filter(None, [entry.category]))
    return entry.domain or best_domain(reader, f"{entry.title} {entry.text}", tags, sources)


def _domain_folder(builder: PlanBuilder, domain: str, mount: Mount) -> str:
    exists = builder.files(mount).exists
    for wanted in (f"/{domain}", ""):
        for parent in ("knowledge", "docs/knowledge"):
            if exists(parent + wanted):
                return f"{parent}/{domain}"
    return f"knowledge/{domain}"


def _checked(domain: str) -> str:
    if not re.fullmatch(r"[^\W_][\w .+#-]{0,79}", domain):
        raise Refusal(f"'{domain}' can't name a domain", "Use letters, digits and hyphens")
    return domain
