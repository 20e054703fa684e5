"""undo, redo and history."""

from functools import partial
from typing import Literal

from workbench.cli import output
from workbench.cli.call import Call
from workbench.cli.table import Command, arg, whole
from workbench.model.errors import Refusal, RiskyStep
from workbench.text.dates import local_time


def take_back(action: Literal["undo", "redo"], call: Call) -> None:
    ws, diff, loads = call.ws, None, None
    who, step = call.args.who or ws.whose_steps(), call.args.step
    if call.args.dry_run:
        record, diff = ws.preview(action, who, step=step)
        loads = ws.load_change(record)
        output.warn(*(warnings := ws.reversal_warnings(record)))
    else:
        try:
            record, warnings = ws.take_back(action, who, step), []
        except RiskyStep as risky:
            output.warn(*(warnings := risky.warnings))
            if call.may_ask and not call.agrees(f"{action.capitalize()} it all the same?"):
                raise Refusal("Nothing was written") from None
            record = ws.take_back(action, who, risky.step, guarded=False)

    def show() -> None:
        if diff:
            output.show_diff(diff)
        if loads:
            call.show_loads(loads)
        lead = (
            f"Would {action}" if call.args.dry_run else {"undo": "Undid", "redo": "Redid"}[action]
        )
        output.say((f"{lead}: ", "bold"), record.summary)

    said = {"applied": diff is None, "diff": diff, "warnings": warnings}
    call.answer(record.as_json() | said | (loads.as_json() if loads else {}), show)


def history(call: Call) -> None:
    records = call.open().history()[: call.args.limit or None]
    places = {(r.checkout, r.branch) for r in records if r.branch}
    rows = [
        (
            r.id,
            local_time(r.time),
            r.who,
            *[r.branch + (r.checkout and f" in {r.checkout}")] * (len(places) > 1),
            r.summary if r.action == "do" else f"{r.action}: {r.summary}",
        )
        for r in records
    ]

    def show() -> None:
        output.table(rows, ("dim", "dim", "cyan"))
        if not rows:
            output.warn("Nothing has been changed here yet.", label="note")

    call.answer([record.as_json() for record in records], show)


_WHICH = [
    arg("step", nargs="?", metavar="STEP", help="its id in 'history'; by default the latest"),
    arg("--as", dest="who", metavar="NAME", help="only this reviewer's steps"),
]
COMMANDS = {
    "undo": Command(
        partial(take_back, "undo"),
        _WHICH,
        changes=True,
        examples=["undo", "undo --dry-run"],
        section="Safety",
        summary="Take back your latest change",
    ),
    "redo": Command(
        partial(take_back, "redo"),
        _WHICH,
        changes=True,
        examples=["redo"],
        summary="Make an undone change again",
    ),
    "history": Command(
        history,
        [arg("--limit", type=whole, default=50, metavar="N", help="at most N (50); 0 is all")],
        examples=["history --limit 5"],
        summary="The changes made here, newest first",
    ),
}
