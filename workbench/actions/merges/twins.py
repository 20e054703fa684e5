"""One entry that a merge left in two places, or brought back from the archive."""

from collections.abc import Iterator
from itertools import combinations

from workbench.actions.merges.evidence import with_evidence
from workbench.actions.merges.one_file import Dispute, Doubtful
from workbench.actions.merges.reconciliation import ARCHIVING, Reconciliation, quoted
from workbench.actions.plan_builder import store_of
from workbench.model.decision import Decision, Scope
from workbench.model.entry import DOMAIN_KINDS, Entry
from workbench.model.errors import Problem, Refusal
from workbench.text.conflict_markers import SIDES


def fold_twins(work: Reconciliation) -> None:
    """Such as a hypothesis that one side confirmed and the other archived or promoted."""
    for doubt in work.doubtful:
        _link_to_its_past(work, doubt)
    tried: set[tuple[str, ...]] = set()
    folded: set[str] = set()
    while found := next((each for each in _twins(work) if _key(each) not in tried), None):
        tried.add(_key(found))
        kept, spare, log = found
        try:
            with work.files.all_or_nothing():
                _fold(work, kept, spare, log)
        except Refusal as refusal:
            work.leave(Problem(spare.path, spare.line, _doubled(kept, spare), refusal.remedy))
        else:
            folded |= {kept.raw, spare.raw}
            work.report(spare, _doubled(kept, spare), "Keep it once, with what both sides added")
    for doubt in work.doubtful:
        if doubt.base and doubt.in_dispute and doubt.entry.raw not in folded:
            _keep_or_remove(work, doubt)


_Twins = tuple[Entry, Entry, list[Decision]]


def _key(twins: _Twins) -> tuple[str, ...]:
    return tuple(part for entry in twins[:2] for part in (entry.path, entry.raw))


def _doubled(kept: Entry, spare: Entry) -> str:
    if kept.archived and not spare.archived:
        return f"{quoted(spare.title)} was archived, and has come back"
    return f"{quoted(spare.title)} is also at {kept.path}:{kept.line}"


def _link_to_its_past(work: Reconciliation, doubt: Doubtful) -> None:
    """The log misses what was done in an editor, but git shows what the entry used to say."""
    if doubt.base:
        work.became(doubt.base, doubt.entry)
        for other in work.files.entries(*work.files.sharing_ids(doubt.entry.path)):
            if other.text == doubt.base.text and (other.archived or other.kind != doubt.base.kind):
                work.became(doubt.base, other)


def _twins(work: Reconciliation) -> Iterator[_Twins]:
    families = work.families()
    for family, entries in families.entries.items():
        log = families.decisions.get(family, [])
        for one, other in combinations(entries, 2):
            if _are_one(work, one, other, log):
                stays = _claim(work, one, other, log) >= _claim(work, other, one, log)
                yield (one, other, log) if stays else (other, one, log)


def _doubt(work: Reconciliation, entry: Entry) -> Doubtful | None:
    return next(
        (d for d in work.doubtful if (d.entry.path, d.entry.raw) == (entry.path, entry.raw)), None
    )


def _are_one(work: Reconciliation, one: Entry, other: Entry, log: list[Decision]) -> bool:
    """A text with no id may simply have been learned again, so only a conflict gives it away."""
    lineage, doubts = work.lineage, [_doubt(work, one), _doubt(work, other)]
    has_moved = (one.archived, one.kind) != (other.archived, other.kind)
    if has_moved and any(doubt and doubt.base for doubt in doubts):
        return True
    # Git waits for two files with one entry's name only if each side moved it to another place.
    awaited = {doubt.side for doubt in doubts if doubt and not doubt.in_dispute}
    if one.ref == other.ref and awaited == set(SIDES):
        return True
    for entry, twin, doubt in zip((one, other), (other, one), doubts, strict=True):
        is_whole_file = entry.raw == work.files.text(entry.path) and entry.raw[0] != "{"
        is_known = entry.id or entry.archived or _only_leads(work, twin, entry)
        if not (any(doubts) if is_whole_file else is_known or doubt):
            return False
    if one.ref != other.ref:
        return lineage.share_a_past(one.ref, other.ref)
    edits = [d for d in log if d.verb == "edit"]
    if one.revision_of:
        return any(
            d.data.get("becomes") == e.title for d in edits for e in (one, other) if not e.archived
        )
    if one.id is None:
        return one.archived != other.archived and any(doubts)
    return one.text == other.text or bool(edits) or any(d and d.base for d in doubts)


def _only_leads(work: Reconciliation, one: Entry, other: Entry) -> bool:
    leads_to = work.lineage.leads_to
    return leads_to(one.ref, other.ref) and not leads_to(other.ref, one.ref)


def _claim(
    work: Reconciliation, entry: Entry, twin: Entry, log: list[Decision]
) -> tuple[object, ...]:
    """The greater stays: the archived one, else the one that the other became."""
    archivings = sum(d.verb in ARCHIVING and d.verb != "prune" for d in log)
    is_restored = 0 < sum(d.verb == "restore" for d in log) >= archivings
    return (
        entry.archived != is_restored,
        not store_of(entry).lingers(entry),
        _only_leads(work, twin, entry),
        _doubt(work, entry) is None,
        DOMAIN_KINDS.index(entry.kind) if entry.kind in DOMAIN_KINDS else 0,
        entry.status != "active",
        entry.raw,
    )


def _fold(work: Reconciliation, kept: Entry, spare: Entry, log: list[Decision]) -> None:
    files, doubt = work.files, _doubt(work, spare)
    wording = _wording(work, kept, spare, log)
    files.change(spare, store_of(spare).take_out)
    # Taking out a row takes all its revisions, and the one to keep may have been among them.
    if kept.raw not in files.text(kept.path) + "\n":
        raise Refusal("The two can't be told apart", "Remove one of them in your editor")
    kept = before = files.current(kept)
    if wording != kept.text:
        kept = work.while_live(kept, log, lambda e: work.change(e, store_of(e).edit, wording))
    base = doubt.base if doubt else None
    tags = [tag for tag in spare.tags if tag not in (*kept.tags, *(base.tags if base else ()))]
    if tags:
        both = [*kept.tags, *tags]
        kept = work.while_live(kept, log, lambda e: work.change(e, store_of(e).retag, both))
    known = base.evidence if base else ()
    if kept.kind == spare.kind or kept.kind == "rule":
        kept = with_evidence(work, kept, [e for e in spare.evidence if e not in known], log)
    changed = dict(set(spare.fields) - {*kept.fields, *base.fields}) if base else {}
    if lost := sorted(name for name in changed if name not in dict(kept.fields)):
        work.warnings.append(f"{quoted(kept.title)} has no place for its {', '.join(lost)}")
    if before.title != kept.title:
        scope: Scope = "personal" if kept.personal else "shared"
        work.decide("edit", kept._replace(title=before.title), scope, becomes=kept.title)
        work.lineage.decisions.append(work.decisions[-1])


def _wording(work: Reconciliation, kept: Entry, spare: Entry, log: list[Decision]) -> str:
    doubt = _doubt(work, spare) or _doubt(work, kept)
    if kept.text == spare.text:
        return kept.text
    if doubt and doubt.base:
        if doubt.base.text in (kept.text, spare.text):
            return kept.text if doubt.base.text == spare.text else spare.text
    else:
        edits = [d for d in log if d.verb == "edit"]
        outdated = [any(_replaced(d, entry) for d in edits) for entry in (kept, spare)]
        if outdated[0] != outdated[1] or not edits:
            return spare.text if outdated[0] else kept.text
    if doubt:
        spare_is_ours = (doubt.side == "ours") == (doubt.entry.raw == spare.raw)
    else:
        spare_is_ours = spare.title in work.files.side(spare.path, "ours")
    ours, theirs = (spare, kept) if spare_is_ours else (kept, spare)
    name = doubt.base.ref if doubt and doubt.base else spare.ref
    dispute = Dispute(name, spare.path, ours.title, ours.text, theirs.text)
    return ours.text if work.choose(dispute, spare.line) == "ours" else theirs.text


def _replaced(edit: Decision, entry: Entry) -> bool:
    return edit.title == entry.title != edit.data.get("becomes")


def _keep_or_remove(work: Reconciliation, doubt: Doubtful) -> None:
    """One side changed it, and the other took it to where the repository doesn't show."""
    entry = work.files.current(doubt.entry)
    if entry not in work.files.entries(entry.path):
        return
    texts = (entry.text, "") if doubt.side == "ours" else ("", entry.text)
    dispute = Dispute(entry.ref, entry.path, entry.title, *texts)
    if doubt.base and doubt.base.text == entry.text and work.lineage.has_left(doubt.base):
        work.warnings.append(f"{quoted(entry.title)} stays out of {entry.path}")
    elif work.choose(dispute, entry.line) == doubt.side:
        return
    work.files.change(entry, store_of(entry).take_out)
