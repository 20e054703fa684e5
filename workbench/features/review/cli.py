"""review start, status, vote, apply, summary and end."""

import os
from typing import Any

from workbench.actions.promote import Promotion
from workbench.cli import output
from workbench.cli.call import Call
from workbench.cli.table import REF, Command, arg, flag
from workbench.features.review import session, sharing
from workbench.features.review.events import VERDICTS, Item, Review
from workbench.features.review.session import open_review, outcome
from workbench.model.errors import Refusal
from workbench.text.strings import split_tags


def start(call: Call) -> None:
    others = split_tags(*call.args.others)
    plan, record = call.carry_out(
        lambda: session.start(call.ws, others, call.entries(), call.args.shared)
    )
    review = session.current_review(call.ws)
    call.report(plan, record, **(_review_json(call, review) if review else {}))


def status(call: Call) -> None:
    review = open_review(call.ws)

    def show() -> None:
        kind = "Shared review" if review.shared else "Review"
        output.say((f"{kind} by {' and '.join(review.reviewers)}", "bold"))
        rows = [(i.topic.ref, _standing(call, review, i), i.topic.title) for i in review.items]
        output.table(rows, ("cyan", "yellow"))

    output.warn(*review.problems)
    call.answer(_review_json(call, review), show)


def vote(call: Call) -> None:
    args, ws = call.args, call.ws
    [entry] = call.entries()
    plan, record = call.carry_out(
        lambda: session.vote(ws, entry, args.verdict, args.who or ws.who, args.note)
    )
    review = open_review(ws)
    item = session.item_for(ws, review, entry)
    agreed = review.agreement(item) if item else None
    offer: tuple[str, ...] = (
        (f"workbench review apply {entry.ref}",) if agreed not in (None, "keep") else ()
    )
    who = review.reviewer(args.who or ws.who)
    if review.shared and not offer and not session.left_for(ws, review, who):
        offer = (sharing.sending("Vote in the review", review.path),)
    standing = f": {_standing(call, review, item)}" if item and record else ""
    call.report(
        plan._replace(summary=plan.summary + standing, follow_up=offer), record, agreed=agreed
    )


def apply(call: Call) -> None:
    args, ws = call.args, call.ws
    if args.who:
        ws.who = open_review(ws).reviewer(args.who)
    how = Promotion(to=args.to, force=args.force)
    call.change(lambda: session.carry_out(ws, call.entries()[0], how), approve=args.yes)


def summary(call: Call) -> None:
    review = session.current_review(call.ws)
    path, text = (
        (None, session.minutes(call.ws, review)) if review else session.latest_minutes(call.ws)
    )
    if path and not os.path.isfile(call.ws.paths.absolute(path)):
        raise Refusal("No review has been held", "Start one with 'workbench review start'")
    call.answer({"path": path, "text": text}, lambda: output.say(text.rstrip()))


def end(call: Call) -> None:
    path = session.minutes_path(call.ws, open_review(call.ws))
    call.change(lambda: session.end(call.ws), path=path)


def _standing(call: Call, review: Review, item: Item) -> str:
    if done := outcome(call.ws, review, item):
        return f"done ({session.verb_of(done[-1])})"
    if review.shared and review.is_disputed(item):
        views = ", ".join(f"{vote.who}: {vote.verdict}" for vote in item.votes.values())
        return f"disagreement ({views})"
    return review.standing(item)


def _review_json(call: Call, review: Review) -> dict[str, Any]:
    agenda = [
        item.topic.model_dump(include={"ref", "title", "kind", "why"})
        | {
            "votes": [
                vote.model_dump(include={"who", "verdict", "note"}) for vote in item.votes.values()
            ],
            "lapsed": item.lapsed,
            "agreed": review.agreement(item),
            "done": bool(outcome(call.ws, review, item)),
        }
        for item in review.items
    ]
    return {
        "reviewers": review.reviewers,
        "shared": review.shared,
        "position": review.position,
        "agenda": agenda,
    }


_AS = arg("--as", dest="who", metavar="NAME", help="the reviewer; you by default")
COMMANDS = {
    "review start": Command(
        start,
        (
            arg("refs", nargs="*", metavar="REF", help="the agenda; whatever waits by default"),
            arg("--with", dest="others", action="append", required=True, metavar="NAME"),
            flag("--shared", "keep the agenda and the votes in git, to vote in separate clones"),
        ),
        changes=True,
        examples=["review start --with Sam", "review start --shared --with Sam"],
        summary="Open a review with named reviewers",
    ),
    "review status": Command(
        status, examples=["review status"], summary="The agenda and its votes"
    ),
    "review vote": Command(
        vote,
        (
            REF,
            arg("verdict", choices=VERDICTS, metavar="VERDICT", help=", ".join(VERDICTS)),
            _AS,
            arg("--note", default="", metavar="N"),
        ),
        changes=True,
        examples=["review vote pricing/HYP-001 promote --as Sam --note 'held in every task'"],
        summary="Cast or change a reviewer's vote",
    ),
    "review apply": Command(
        apply,
        (
            REF,
            _AS,
            arg("--to", metavar="TARGET", help="as for promote"),
            flag("--force", "as for promote"),
            flag("--yes", "approve a target outside the workspace"),
        ),
        changes=True,
        examples=["review apply pricing/HYP-001"],
        summary="Carry out what the reviewers agreed on",
    ),
    "review summary": Command(
        summary,
        examples=["review summary > pull-request.md"],
        summary="Print the minutes so far, or those of the last review",
    ),
    "review end": Command(end, changes=True, examples=["review end"], summary="Write the minutes"),
}
