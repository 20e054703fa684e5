"""The whole detail of an entry. It reads the index and the files, so it is made in a worker."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from rich.text import Text

from workbench.actions import profile, promote
from workbench.actions.usage import Usage
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.filters import Filter
from workbench.registry import Point
from workbench.text.contradictions import contradicts
from workbench.text.dates import day_of
from workbench.text.safety import hazards
from workbench.text.strings import counted, normalised
from workbench.tui.blocks import (
    BLANK,
    Block,
    Heading,
    Labelled,
    budget,
    joined,
    line,
    notice,
)
from workbench.tui.detail import KIND_NAMES, ClippedTitle, framed, name, title_and_text
from workbench.tui.diffs import diff_blocks, load_blocks
from workbench.tui.markdown import StoredMarkdown
from workbench.workspace import Workspace

Section = Callable[[Workspace, Entry], Iterable[Block]]
# What to show in place of an entry's text, or None to leave the text.
_BODY: Point[Callable[[Workspace, Entry], Iterable[Block] | None]] = Point("detail body")
# More about the entry. One that has nothing to say yields nothing.
_SECTION: Point[Section] = Point("detail section")
_SIDES = {True: ("+", "good"), False: ("−", "bad"), None: ("·", "muted")}
_ALIKE = 0.25
_MOST_ROWS = 100


def whole(ws: Workspace, entry: Entry, target: str | None = None) -> Iterator[Block]:
    """`target` is where a promotion would go, if not to the entry's default."""
    warnings = [notice(hazard) for hazard in hazards(entry.text[:100_000])]
    warnings += _precedents(ws, entry) if entry.kind == "proposal" else ()
    bodies = (body(ws, entry) for body in _BODY.all())
    body = next((list(body) for body in bodies if body is not None), None)
    _, text = title_and_text(entry)
    yield from framed(ws.settings, entry, body or [StoredMarkdown(text)], warnings, StoredMarkdown)
    yield from about(ws, entry, target)


def about(ws: Workspace, entry: Entry, target: str | None = None) -> Iterator[Block]:
    added = _SECTION.all()
    promotion: Section = partial(_promotion, target=target)
    for section in (_evidence, *added, promotion, _load, _fields, _related, _history):
        try:
            yield from section(ws, entry)
        except Refusal as refusal:
            yield from (BLANK, notice(str(refusal)))


def promotion_diff(ws: Workspace, entry: Entry, target: str | None = None) -> Iterator[Block]:
    plan = promote.promote(ws, [entry], promote.Promotion(target, force=True))
    diff = ws.diff(plan)
    yield from (*load_blocks(ws.load_change(plan)), *diff_blocks(diff))
    if plan.warnings:
        yield from (BLANK, *map(notice, plan.warnings))


def _precedents(ws: Workspace, entry: Entry) -> Iterator[Block]:
    """What a person should know before deciding: it is a rule already, or was turned down."""
    # A team pattern's text is its citations.
    said = entry.wording if entry.route and entry.wording else entry.text[:2000]
    text = f"{entry.title} {said}"
    for rule, likeness in ws.index.similar(text, Filter(kinds=("rule",)), limit=3):
        if likeness >= _ALIKE:
            lead = "May contradict" if contradicts(said, rule.text) else "Like"
            named = f"the rule {rule.ref}" if rule.id else "a rule"
            yield notice(f"{lead} {named}: {rule.title}")
    for other, likeness in ws.index.similar(text, Filter(archived=True), limit=8):
        if other.rejected is None or other.ref == entry.ref:
            continue
        if normalised(other.title) == normalised(entry.title):
            yield notice(f"Rejected before: {other.rejected}", "bad")
        elif likeness >= _ALIKE and not contradicts(said, other.text):
            yield notice(f"Like '{other.title}', which was rejected: {other.rejected}")


def _evidence(ws: Workspace, entry: Entry) -> Iterator[Block]:
    if entry.evidence:
        yield Heading("Evidence", counted(len(entry.evidence), "item"))
        yield Labelled(
            (
                joined([Text(*_SIDES[item.supports]), line(day_of(item.date), "muted")], " "),
                joined([line(item.task or item.session or "", "secondary"), item.note], "  "),
            )
            for item in entry.evidence[-_MOST_ROWS:]
        )


def _promotion(ws: Workspace, entry: Entry, target: str | None) -> Iterator[Block]:
    waits = entry.kind == "proposal" and entry.status in ("active", "snoozed")
    if waits or entry.status == "ready":
        yield Heading("Promoting writes", target or promote.default_target(entry) or "")
        yield from promotion_diff(ws, entry, target)


def _load(ws: Workspace, entry: Entry) -> Iterator[Block]:
    if load := profile.index_load(ws, entry):
        yield Heading("Loaded by Claude Code", "MEMORY.md")
        yield budget(round(load.share * 1000), 1000, str(load))


def _fields(ws: Workspace, entry: Entry) -> Iterator[Block]:
    counts, short_ref = entry.kind != "hypothesis", entry.ref.removeprefix(f"{entry.kind}/")
    rows = [
        ("Rejected because", entry.rejected),
        ("Promoted to", entry.promoted_to),
        ("Superseded by", entry.superseded_by),
        ("Snoozed until", entry.status == "snoozed" and entry.snoozed_until),
        ("Route", entry.route),
        ("Target", entry.target),
        ("Occurrences", entry.occurrences),
        ("Repositories", ", ".join(entry.repos)),
        ("Confirmed", counts and entry.confirmed and counted(entry.confirmed, "time")),
        ("Last confirmed", day_of(entry.last_confirmed)),
        ("Handed to agents", Usage(ws).describe(entry)),
        ("Created", (entry.created or "")[:16].replace("T", " ").removesuffix(" 00:00")),
        ("Source", entry.source),
        ("Phase", entry.phase),
        ("Lens", entry.lens),
        ("Confidence", entry.confidence),
        ("Ref", not name(entry).endswith(f" {short_ref}") and entry.ref),
    ]
    # A store's own fields often say again what it was read into.
    labels = {label.casefold() for label, value in rows if value}
    values = {entry.created, ", ".join(entry.repos), *entry.section}
    own = entry.fields[:_MOST_ROWS]
    if entry.is_table_row:
        own = tuple((label, said) for label, said in own if f"{label}: {said}" not in entry.text)
    rows += [
        (label, said)
        for label, said in own
        if label.casefold() not in labels and said not in values
    ]
    yield Heading("Fields", f"{entry.store} store")
    yield Labelled((label, line(str(value), limit=1000)) for label, value in rows if value)


def _related(ws: Workspace, entry: Entry) -> Iterator[Block]:
    if related := ws.index.related(entry):
        yield Heading("Related")
        yield Labelled((KIND_NAMES[other.kind], ClippedTitle(other)) for other in related)


def _history(ws: Workspace, entry: Entry) -> Iterator[Block]:
    """Without the verdicts that the evidence has shown already."""
    tasks = {item.task for item in entry.evidence if item.task}
    decisions = [
        decision
        for decision in ws.history_of(entry)
        if not (decision.verb in ("confirm", "fail") and decision.data.get("task") in tasks)
    ]
    if decisions:
        yield Heading("History")
        yield Labelled((day_of(d.time), d.describe()) for d in decisions[-_MOST_ROWS:])
