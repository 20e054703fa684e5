"""The verbs that act on entries. Most are one row of `COMMANDS`."""

import shlex
import sys
from typing import Any

from workbench.cli import output
from workbench.cli.call import Call
from workbench.cli.table import REFS, THIS_COPY, Argument, Command, arg, flag, whole
from workbench.model.errors import Unworded
from workbench.model.plan import Plan
from workbench.registry import load
from workbench.text.strings import one_line


def confirm(call: Call) -> None:
    from workbench.actions import evidence

    args = call.args
    plan, record = call.carry_out(
        lambda: evidence.confirm(call.ws, call.entries(), args.task, args.note),
        approve=args.yes,
    )
    ready = (e for e in map(call.ws.index.get, plan.refs) if e and e.status == "ready")
    promotions = (f"workbench promote {shlex.quote(entry.ref)}" for entry in ready)
    call.report(plan._replace(follow_up=(*plan.follow_up, *promotions)), record)


def run_promote(call: Call) -> None:
    from workbench.actions import promote

    args = call.args
    how = promote.Promotion(
        args.to,
        args.domain,
        args.text and call.text(args.text),
        args.only,
        args.force,
        args.section,
        _globs(args.paths),
    )

    def planner() -> Plan:
        return promote.promote(call.ws, call.entries(), how)

    try:
        plan, record = call.carry_out(planner, approve=args.yes)
    except Unworded as unworded:
        may_ask = sys.stdin.isatty() and not args.json and len(args.refs) == 1
        if not (may_ask and (text := call.text(None, f"{unworded.cause}.\nThe rule"))):
            raise
        how = how._replace(text=text)
        plan, record = call.carry_out(planner, approve=args.yes)
    call.report(plan, record)
    if record and record.paths and not args.json:
        output.say((f"Files changed: {', '.join(record.paths)}", "dim"))


def run_move(call: Call) -> None:
    from workbench.actions.copying import move_or_copy
    from workbench.actions.move import Destination

    args = call.args
    where = Destination(
        args.to, args.section, _globs(args.paths), args.copy, args.pointer, args.whole_section
    )
    call.change(lambda: move_or_copy(call.ws, call.entries(), where), approve=args.yes)


def _globs(given: list[str]) -> tuple[str, ...]:
    if not given:
        return ()
    from workbench.text.globs import globs_of

    return globs_of(",".join(given))


def run_prune(call: Call) -> None:
    """Its JSON is the candidates, whether or not they were archived."""
    from workbench.actions import prune

    args, ws = call.args, call.ws
    with output.progress("Checking entries"):
        found = prune.candidates(ws, args.older_than)
    ticked = [candidate for candidate in found if candidate.ticked]
    if not args.json:
        rows = [
            ("[x]" if c.ticked else "[ ]", c.entry.ref, c.reason, one_line(c.entry.title, 80))
            for c in found
        ]
        output.table(rows, ("bold", "cyan", "yellow"))
    plan, record = Plan(""), None
    if args.yes or args.dry_run:
        plan, record = call.carry_out(lambda: prune.prune(ws, ticked))
    if args.json:
        answer = [c.as_json() | {"pruned": bool(record) and c.ticked} for c in found]
        if args.dry_run:
            diffs = prune.diffs(ws, ticked)
            answer = [row | {"diff": diffs.get(str(row["ref"]))} for row in answer]
        output.print_json(answer)
    elif plan.summary:
        call.report(plan, record)
    elif found:
        output.say(f"{len(ticked)} of {len(found)} are ticked; --yes archives those.")
    else:
        output.say("Nothing to prune")


def merge(call: Call) -> None:
    from workbench.actions.edit import merge

    ws, args = call.ws, call.args
    call.change(lambda: merge(ws, call.entries(), ws.find(args.into), args.text))


def _verb(action: str, summary: str, example: str, *options: Argument, **fixed: Any) -> Command:
    """A command that calls "module:name" in `actions/` with the entries and each option by name."""

    def run(call: Call) -> None:
        plan = load("workbench.actions", action)
        own = (option for option in options if option is not THIS_COPY)
        names = (how.get("dest", flags[0][2:].replace("-", "_")) for flags, how in own)
        given = {name: getattr(call.args, name) for name in names}
        call.change(lambda: plan(call.ws, call.entries(), **given, **fixed))

    return Command(run, (REFS, *options), True, [example], summary=summary)


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(whole(part.strip()) for part in text.split(","))


_TASK = arg("--task", metavar="T", help="each task counts once; BRANCH@DATE by default")
_NOTE = arg("--note", default="", metavar="N", help="what was seen")
_APPROVE = flag("--yes", "approve a target outside the workspace")
_REASON = arg("--reason", default="", metavar="R", help="kept in its history")
_SECTION = arg(
    "--section", default="", metavar="HEADING", help="in an instruction file; added if it is new"
)
_PATHS = arg(
    "--paths",
    action="append",
    default=[],
    metavar="GLOB",
    help="make it a rule for these files only",
)
COMMANDS = {
    "confirm": Command(
        confirm,
        (REFS, _TASK, _NOTE, _APPROVE),
        changes=True,
        examples=["confirm pricing/HYP-001 --task PR-212 --note 'totals match the ledger'"],
        section="Decide",
        summary="Record evidence for an entry",
    ),
    "fail": _verb(
        "evidence:fail",
        "Record evidence against an entry",
        "fail pricing/HYP-001 --task PR-214 --note 'still off by a cent'",
        arg("--task", required=True, metavar="T", help="each task counts once"),
        _NOTE,
    ),
    "promote": Command(
        run_promote,
        (
            REFS,
            arg(
                "--to",
                metavar="TARGET",
                help="hypothesis, fact, antipattern, rule, learning, profile, memory, skill, "
                "a path from the workspace's root, or a team rule's route: workspace or local",
            ),
            arg("--domain", metavar="D", help="its own by default, else the best match"),
            arg("--text", metavar="T", help="your own wording; - reads stdin"),
            arg(
                "--only", type=_numbers, default=(), metavar="1,3", help="accept only these bullets"
            ),
            _SECTION,
            _PATHS,
            flag("--force", "adopt a rule that has not earned its confirmations"),
            _APPROVE,
        ),
        changes=True,
        examples=("promote pricing/HYP-001", "promote INS-5e7d01aa --to AGENTS.md --dry-run"),
        summary="Turn an entry into a hypothesis, a rule, or a line in a file",
    ),
    "demote": _verb(
        "evidence:demote",
        "Send a rule back to the hypotheses",
        "demote pricing/RULE-002 --note 'wrong for refunds'",
        arg("--note", required=True, metavar="EVIDENCE", help="what contradicted it"),
        _TASK,
        THIS_COPY,
    ),
    "reject": _verb(
        "archive:reject",
        "Archive a proposal, with the reason",
        "reject 20260301-retry-cap --reason 'the linter covers it'",
        arg("--reason", required=True, metavar="R", help="shown if the same comes up again"),
    ),
    "snooze": _verb(
        "marks:snooze",
        "Take a proposal out of the queue for some days",
        "snooze 20260301-retry-cap --days 14",
        arg("--days", type=whole, metavar="N", help="7 by default"),
    ),
    "tag": _verb(
        "marks:tag",
        "Set an entry's tags",
        "tag INS-5e7d01aa --tag db,deploy",
        arg(
            "--tag",
            dest="tags",
            action="append",
            required=True,
            metavar="A,B",
            help="the tags; '' removes them",
        ),
        flag("--add", "keep the tags it has", dest="keep"),
    )._replace(section="Tidy"),
    "pin": _verb("marks:pin", "Exempt entries from pruning and the curator", "pin INS-5e7d01aa"),
    "unpin": _verb("marks:pin", "Remove a pin", "unpin INS-5e7d01aa", pinned=False),
    "merge": Command(
        merge,
        (
            REFS,
            arg("--into", required=True, metavar="REF", help="the entry that stays"),
            arg("--text", metavar="T", help="a new wording for it"),
        ),
        changes=True,
        examples=["merge INS-5e7d01aa --into INS-90c4b2f3"],
        summary="Keep one entry, and retire others as superseded by it",
    ),
    "move": Command(
        run_move,
        (
            REFS,
            arg(
                "--to",
                metavar="PATH",
                help="a file, a folder for its nested file, skill, or learning or fact, which only "
                "a matching prompt brings; with no place named, your personal workspace or back",
            ),
            _SECTION,
            _PATHS,
            flag("--whole-section", "take everything under its nearest heading"),
            flag("--pointer", "leave one line that says where it went"),
            flag("--copy", "leave it where it is as well; --to may then name another project"),
            THIS_COPY,
            _APPROVE,
        ),
        changes=True,
        examples=(
            "move INS-5e7d01aa",
            "move instructions-3f9c2a71d0 --whole-section --to docs/releasing.md --pointer",
            "move instructions-3f9c2a71d0 --paths 'tests/**'",
        ),
        summary="Move entries to another section, file or workspace",
    ),
    "archive": _verb(
        "archive:archive",
        "Retire entries, in their store's own way",
        "archive INS-5e7d01aa --reason 'the library was replaced'",
        _REASON,
        THIS_COPY,
    ),
    "remove": _verb(
        "archive:archive",
        "Another name for archive",
        "remove INS-5e7d01aa --reason 'the library was replaced'",
        _REASON,
    ),
    "restore": _verb(
        "archive:restore", "Bring archived or snoozed entries back", "restore INS-5e7d01aa"
    ),
    "prune": Command(
        run_prune,
        (
            arg(
                "--older-than",
                type=whole,
                metavar="DAYS",
                help="also tick what is this old and unconfirmed",
            ),
            flag("--yes", "archive the ticked ones"),
        ),
        changes=True,
        examples=("prune", "prune --older-than 180 --yes"),
        summary="List what could go, with reasons, and archive it",
    ),
}
