"""A review from start to minutes. It lives in files, which every terminal reads.

The minutes are Markdown that can be pasted into a pull request.
"""

import os
from collections.abc import Iterator, Sequence

from workbench.actions import archive, evidence, promote, prune
from workbench.actions.edit import editable
from workbench.actions.plan_builder import named
from workbench.actions.reader import WorkspaceReader
from workbench.actions.status import OPEN_PROPOSALS, READY_HYPOTHESES
from workbench.disk.folders import within
from workbench.disk.overlay import FileOverlay
from workbench.features.review import FOLDER, sharing
from workbench.features.review.events import (
    End,
    Event,
    GoTo,
    Item,
    Review,
    Start,
    Topic,
    Verdict,
    Vote,
    fold,
    read_events,
    recorded,
)
from workbench.model.decision import Decision
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Append, Plan, Rewrite
from workbench.stores.base import digest
from workbench.stores.intent_proposals import as_saved
from workbench.text.dates import day_of, now
from workbench.text.markdown import code_span, literal
from workbench.text.safety import mask_secrets
from workbench.text.strings import counted, one_line, storable

# The decision log's verbs that settle an item, and how to say that one was done.
OUTCOMES = {
    "promote": "Promoted",
    "demote": "Demoted",
    "confirm": "Confirmed",
    "fail": "Failure recorded",
    "doubt": "Doubted",
    "archive": "Archived",
    "reject": "Rejected",
    "prune": "Pruned",
    "supersede": "Merged",
}
# In a decision's data: the vote that it follows from, where that has another name.
_VOTED = "voted"


def current_review(reader: WorkspaceReader) -> Review | None:
    review = _as_recorded(reader)
    return review and review._replace(items=[_checked(reader, review, i) for i in review.items])


def _as_recorded(reader: WorkspaceReader) -> Review | None:
    overlay = FileOverlay(reader.paths)
    names = [name for name in overlay.names(FOLDER) if name.endswith(".jsonl")]
    path = f"{FOLDER}/{max(names)}" if names else None
    local = path and fold(path, *read_events(path, overlay.read(path) or ""))
    return local or sharing.newest_open(overlay)


def open_review(reader: WorkspaceReader) -> Review:
    if review := current_review(reader):
        return review
    raise Refusal("No review is in progress", "Start one with 'workbench review start --with NAME'")


def own_steps_only(reader: WorkspaceReader) -> str | None:
    """During a review, the name whose steps undo and redo keep to."""
    review = _as_recorded(reader)
    return reader.who if review and reader.who in review.reviewers else None


def entry_of(reader: WorkspaceReader, item: Item) -> Entry | None:
    """The item's entry as it is now, wherever it has gone."""
    ref = item.topic.ref
    return reader.index.get(ref) or reader.index.get(reader.ledger.current(ref))


def outcome(reader: WorkspaceReader, review: Review, item: Item) -> list[Decision]:
    """What has been done to the item since the review began, by any route, less what was undone."""
    history = reader.ledger.history(reader.ledger.current(item.topic.ref))
    since = (d for d in history if d.time >= review.started or sharing.made_in(review, d))
    return [d for d in since if d.verb in OUTCOMES]


def verb_of(decision: Decision) -> str:
    """What the reviewers did. To confirm a proposal, for one, is logged as its promotion."""
    voted = decision.data.get(_VOTED)
    return str(voted) if voted in ("confirm", "fail") else decision.verb


def told(decision: Decision) -> str:
    """What was done, and what followed from it."""
    if (verb := verb_of(decision)) == decision.verb:
        return OUTCOMES[verb]
    result = "accepted" if decision.verb == "promote" else OUTCOMES[decision.verb].lower()
    return f"{'Confirmed' if verb == 'confirm' else 'Failed'} and {result}"


def left_for(reader: WorkspaceReader, review: Review, who: str) -> list[Item]:
    """The items that still need this reviewer's vote."""
    return [i for i in review.items if who not in i.votes and not outcome(reader, review, i)]


def substance(entry: Entry) -> str:
    """A digest of what a vote is about. Evidence, counts and tags may change under it."""
    intents = as_saved(entry.intents) if entry.intents else None
    return digest(ascii([entry.title, editable(entry), entry.route, entry.target, intents]))[:16]


def _checked(reader: WorkspaceReader, review: Review, item: Item) -> Item:
    """`item` under its latest title, less the votes on what it no longer says."""
    if not item.votes:
        return item
    entry, done = entry_of(reader, item), outcome(reader, review, item)
    title = storable(done[0].title if done else entry.title if entry else item.topic.title)
    history = reader.ledger.history(reader.ledger.current(item.topic.ref))
    edits = [d.time for d in history if d.verb == "edit" and not (done and d.time > done[0].time)]

    def stands(vote: Vote) -> bool:
        if entry and vote.on == substance(entry):
            return True
        if entry and vote.on and not done:
            return False
        # A decision can change the entry itself, so the log has to tell what it was made on.
        is_retitled = (
            done
            and vote.time < done[0].time
            and mask_secrets(vote.title) not in ("", mask_secrets(title))
        )
        return not is_retitled and all(time < vote.time for time in edits)

    votes = {who: vote for who, vote in item.votes.items() if stands(vote)}
    lapsed = tuple(who for who in item.votes if who not in votes)
    return Item(item.topic.model_copy(update={"title": title}), votes, lapsed)


REWORDED = "reworded"
_IGNORE_FOLDER = Append(f"{FOLDER}/.gitignore", "", "*\n")


def start(
    reader: WorkspaceReader,
    others: Sequence[str],
    agenda: Sequence[Entry] = (),
    shared: bool = False,
) -> Plan:
    """The first reviewer is `reader.who`. With no agenda, it is whatever waits for a decision."""
    if running := current_review(reader):
        cause = f"A review by {' and '.join(running.reviewers)} is in progress"
        raise Refusal(cause, "End it with 'workbench review end'")
    names: dict[str, str] = {}
    for name in filter(None, map(one_line, (reader.who, *others))):
        names.setdefault(name.casefold(), name)
    reviewers = list(names.values())
    if len(reviewers) < 2:
        raise Refusal(f"A review needs someone besides {reader.who}", "Name them with --with")
    found = [(entry, "chosen") for entry in agenda] or list(_waiting(reader))
    unseen = sharing.unseen(reader, [entry for entry, _ in found]) if shared else set()
    if agenda and unseen:
        raise sharing.refusal(next(entry for entry in agenda if entry.ref in unseen))
    topics = [_topic(entry, why) for entry, why in found if entry.ref not in unseen]
    if not topics:
        cause = f"Nothing {'in git ' * bool(unseen)}waits for a decision"
        raise Refusal(cause, "Name or mark the entries to review")
    name, events = f"{now():%Y-%m-%d-%H%M%S-%f}", (Start(reviewers=reviewers), *topics)
    what = f"review of {counted(len(topics), 'item')} by {' and '.join(reviewers)}"
    if shared:
        plan = Plan(f"Started a shared {what}", bookkeeping=True)
        return sharing.opening(reader, plan, name, events, [e for e, _ in found], unseen)
    edits = _IGNORE_FOLDER, recorded(f"{FOLDER}/{name}.jsonl", *events)
    return Plan(f"Started a {what}", edits, bookkeeping=True)


def _file_of(review: Review, who: str) -> str:
    return sharing.votes_file(review, who) if review.shared else review.path


def vote(reader: WorkspaceReader, entry: Entry, verdict: Verdict, who: str, note: str = "") -> Plan:
    """A second vote replaces the first. An entry that isn't on the agenda joins it."""
    review = open_review(reader)
    who, item = review.reviewer(who), item_for(reader, review, entry)
    if review.shared and not item and sharing.unseen(reader, [entry]):
        raise sharing.refusal(entry)
    topic = item.topic if item else _topic(entry, f"raised by {who}")
    cast = Vote(
        ref=topic.ref,
        who=who,
        verdict=verdict,
        note=one_line(note),
        title=storable(entry.title),
        on=substance(entry),
    )
    events: list[Event] = [cast] if item else [topic, cast]
    summary = f"{who} voted to {verdict} '{one_line(cast.title, 60)}'"
    edit = recorded(_file_of(review, who), *events)
    return Plan(summary, (edit,), refs=(entry.ref,), bookkeeping=True)


def go_to(reader: WorkspaceReader, position: int) -> Plan:
    review = open_review(reader)
    path = sharing.place_file(review.name) if review.shared else review.path
    edits = _IGNORE_FOLDER, recorded(path, GoTo(to=position))
    return Plan(f"Moved to item {position + 1}", edits, bookkeeping=True)


def move_past(reader: WorkspaceReader, ref: str) -> Plan:
    """Go on from this item if it has been dealt with, unless someone else has gone on already."""
    review = current_review(reader)
    if review and review.item.topic.ref == ref and outcome(reader, review, review.item):
        return go_to(reader, min(review.position + 1, len(review.items) - 1))
    return Plan("Stayed")


def carry_out(
    reader: WorkspaceReader, entry: Entry, how: promote.Promotion = promote.Promotion()
) -> Plan:
    """The action that every reviewer voted for."""
    review = open_review(reader)
    item = item_for(reader, review, entry)
    if item and item.lapsed and not outcome(reader, review, item):
        raise Refusal(item.lapse, "Read it and vote again")
    if item is None or (verdict := review.agreement(item)) is None:
        raise Refusal(
            f"The reviewers have not agreed on {entry.ref}", "Each must cast the same vote"
        )
    if done := outcome(reader, review, item):
        raise Refusal(
            f"{done[-1].who} has already dealt with {named([entry])}", "Go on to the next item"
        )
    plan = _plan_verdict(reader, review, item, entry, verdict, how)
    return sharing.once(reader, review, plan) if review.shared and plan else plan


def _plan_verdict(
    reader: WorkspaceReader,
    review: Review,
    item: Item,
    entry: Entry,
    verdict: Verdict,
    how: promote.Promotion,
) -> Plan:
    reason, task = reason_of(item) or "agreed in review", f"review {review.name[:17]}"
    match verdict:
        case "promote":
            return _noting(promote.promote(reader, [entry], how), how.text)
        case "confirm":
            return _following(verdict, evidence.confirm(reader, [entry], task, reason))
        case "fail":
            return _following(verdict, evidence.fail(reader, [entry], task, reason))
        case "archive" if entry.archived:
            return prune.prune(reader, [prune.Candidate(entry, reason, True)])
        case "archive":
            return archive.archive(reader, [entry], reason)
        case "reject":
            return archive.reject(reader, [entry], reason)
        case "keep":
            return Plan(f"Kept {named([entry])}")


def item_for(reader: WorkspaceReader, review: Review, entry: Entry) -> Item | None:
    current = reader.ledger.current
    return next((i for i in review.items if entry.ref in (i.topic.ref, current(i.topic.ref))), None)


def reason_of(item: Item) -> str:
    return "; ".join(dict.fromkeys(vote.note for vote in item.votes.values() if vote.note))


def _noting(promotion: Plan, wording: str | None) -> Plan:
    """Words typed into the preview were not voted on, and the minutes have to say so."""
    noted = (
        d._replace(data={**d.data, REWORDED: wording}) if wording and d.verb == "promote" else d
        for d in promotion.decisions
    )
    return promotion._replace(decisions=tuple(noted))


def _following(verdict: Verdict, plan: Plan) -> Plan:
    noted = (
        d._replace(data={**d.data, _VOTED: verdict}) if d.verb in OUTCOMES.keys() - {verdict} else d
        for d in plan.decisions
    )
    return plan._replace(decisions=tuple(noted))


def _waiting(reader: WorkspaceReader) -> Iterator[tuple[Entry, str]]:
    for entry in reader.index.search("", reader.own(OPEN_PROPOSALS), order="queue"):
        yield entry, "open proposal"
    for entry in reader.index.search("", reader.own(READY_HYPOTHESES), order="oldest"):
        yield entry, "ready to promote"
    for candidate in prune.candidates(reader):
        yield candidate.entry, f"prune candidate: {candidate.reason}"


def _topic(entry: Entry, why: str) -> Topic:
    return Topic(ref=entry.ref, title=storable(entry.title), kind=entry.kind, why=why)


_MINUTES = ".workbench/minutes"


def end(reader: WorkspaceReader) -> Plan:
    review = open_review(reader)
    path = minutes_path(reader, review)
    edits = (
        Rewrite(path, None, minutes(reader, review)),
        recorded(_file_of(review, reader.who), End()),
    )
    then = (sharing.sending("End the review", ".workbench"),) * review.shared
    return Plan(f"Ended the review; the minutes are in {path}", edits, follow_up=then)


def minutes_path(reader: WorkspaceReader, review: Review) -> str:
    taken, day = FileOverlay(reader.paths).names(_MINUTES), day_of(review.started)
    # Two people may each end a shared review, and their files must not meet.
    day += f"-{sharing.file_name(review, reader.who)}" if review.shared else ""
    names = (f"{day}-{n}.md" if n > 1 else f"{day}.md" for n in range(1, len(taken) + 2))
    return f"{_MINUTES}/{next(name for name in names if name not in taken)}"


def latest_minutes(reader: WorkspaceReader) -> tuple[str, str]:
    """The path and the text of the newest minutes."""
    overlay = FileOverlay(reader.paths)

    def age(name: str) -> tuple[float, str, int, str]:
        """Of those written together, "…-10.md" comes after "…-2.md", and that after "….md"."""
        written = os.lstat(reader.paths.absolute(f"{_MINUTES}/{name}")).st_mtime
        return written, name[:10], len(name), name

    newest = max(overlay.names(_MINUTES), key=age, default="")
    path = f"{_MINUTES}/{newest}"
    return path, (overlay.read(path) if newest else None) or "No minutes were written."


def minutes(reader: WorkspaceReader, review: Review) -> str:
    sections: dict[str, list[str]] = {
        "Decisions": [],
        "Agreed, not yet carried out": [],
        "Open disagreements": [],
        "Waiting for a vote": [],
    }
    for item in review.items:
        verdict, done = review.agreement(item), outcome(reader, review, item)
        if done or verdict == "keep":
            sections["Decisions"] += _decided(reader, review, item, done)
        elif item.votes or item.lapsed:
            disputed = "Open disagreements" if review.is_disputed(item) else "Waiting for a vote"
            heading = "Agreed, not yet carried out" if verdict else disputed
            sections[heading] += [f"- {_subject(item)}", *_votes(item)]
    reached = sum(line.startswith("- ") for lines in sections.values() for line in lines)
    lines = [f"# Review of {day_of(review.started)}", ""]
    lines += [f"Reviewers: {', '.join(map(literal, review.reviewers))}.", ""]
    lines += [f"Discussed {reached} of {counted(len(review.items), 'item')}.", ""]
    for heading, body in sections.items():
        lines += [f"## {heading}", "", *body, ""] if body else []
    return "\n".join(lines)


def _decided(
    reader: WorkspaceReader, review: Review, item: Item, done: Sequence[Decision]
) -> Iterator[str]:
    yield f"- **{told(done[-1]) if done else 'Kept'}:** {_subject(item)}"
    said = (d.data.get("reason") or d.data.get("note") for d in done)
    yield f"  - Reason: {literal(reason_of(item) or str(next(filter(None, said), 'none given')))}"
    if review.agreement(item):
        yield f"  - Agreed by {', '.join(map(literal, review.reviewers))}"
    else:
        yield f"  - Done by {literal(done[-1].who)}, without a common vote"
        yield from _votes(item)
    if done and (wording := done[-1].data.get(REWORDED)):
        yield f"  - Reworded by {literal(done[-1].who)} after the vote: {literal(str(wording))}"
    if done:
        yield f"  - Files: {', '.join(map(code_span, _files(reader, item, done)))}"


def _files(reader: WorkspaceReader, item: Item, done: Sequence[Decision]) -> list[str]:
    entry = entry_of(reader, item)
    base = entry.base if entry else ""
    files = [base + decision.path for decision in done] + ([entry.path] if entry else [])
    for went in (to for d in done for to in str(d.data.get("to", "")).split(", ") if to):
        successor = reader.index.get(reader.ledger.current(went))
        files.append(successor.path if successor else went)
    return list(dict.fromkeys(_portable(reader.root, file) for file in files))


def _portable(root: str, file: str) -> str:
    """A file in a checkout beside this one, by a path that holds for a pull request's readers."""
    is_beside = os.path.isabs(file) and within(file, os.path.dirname(root))
    return os.path.relpath(file, root).replace(os.sep, "/") if is_beside else file


def _subject(item: Item) -> str:
    return f"{literal(item.topic.title)} ({item.topic.kind}, {code_span(item.topic.ref)})"


def _votes(item: Item) -> Iterator[str]:
    for vote in item.votes.values():
        note = f", {literal(vote.note)}" if vote.note else ""
        yield f"  - {literal(vote.who)}: {vote.verdict}{note}"
    if item.lapsed:
        yield f"  - {literal(item.lapse)}"
