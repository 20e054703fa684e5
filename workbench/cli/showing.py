"""show."""

import shlex

from workbench.actions.usage import Usage
from workbench.cli import output
from workbench.cli.call import Call
from workbench.cli.command import Command, arg
from workbench.model.entry import Entry
from workbench.model.errors import Misuse, Refusal

_LABELLED = (
    *("kind", "status", "category", "domain", "tags", "created", "source", "phase", "lens"),
    *("confidence", "confirmed", "failed", "route", "occurrences", "repos", "pinned", "personal"),
    *("promoted_to", "superseded_by"),
)
_SIDES = {True: "+", False: "-", None: "·"}


def show(call: Call) -> None:
    if call.args.ref is None:
        raise Misuse("'show' needs an id", "'workbench list' shows the ids", code="E003")
    entry = call.ws.find(call.args.ref)
    history, usage = call.ws.history_of(entry), Usage(call.ws)
    handed = usage.of(entry)
    if entry.intents and not entry.archived:
        _warn_as_accepting_would(call, entry)

    def print_entry() -> None:
        title = f"  {entry.title}" if entry.has_own_title else ""
        output.say((entry.ref, "bold cyan"), (title, "bold"))
        given = [("handed to agents", usage.describe(entry))] if handed else []
        output.table([*_facts(entry), *given], ("dim",), wrap=True)
        output.say("\n", entry.text)
        evidence = [
            (_SIDES[e.supports], e.date, e.task or e.session, e.note) for e in entry.evidence
        ]
        links = (
            ("--around", e.message, e.session) for e in entry.evidence if e.session and e.message
        )
        sources = [(shlex.join(("workbench", "sessions", "scroll", *link)),) for link in links]
        for heading, rows in (
            ("Evidence", evidence),
            ("Read where it was said", sources),
            ("History", [(d.time[:10], d.describe()) for d in history]),
            ("Related", [(other.ref, other.title) for other in call.ws.index.related(entry)]),
        ):
            if rows:
                output.say("\n", (heading, "bold"))
                output.table(rows, ("dim",), wrap=heading != "Related")

    logged = [{"time": d.time, "who": d.who, "verb": d.verb, "data": d.data} for d in history]
    times, last = handed or (0, None)
    more = {"history": logged, "handed": times, "last_handed": last}
    call.answer(entry.as_json() | more, print_entry)


def _warn_as_accepting_would(call: Call, proposal: Entry) -> None:
    from workbench.actions.promote import promote

    try:
        warnings = promote(call.ws, [proposal]).warnings
    except Refusal as refusal:
        warnings = (refusal.cause,)
    for warning in warnings:
        output.warn(warning)


def _facts(entry: Entry) -> list[tuple[str, str]]:
    rows = [("file", f"{entry.path}:{entry.line}")]
    rows += [(name.replace("_", " "), _spelled(getattr(entry, name))) for name in _LABELLED]
    rows += [(label.lower(), value) for label, value in entry.fields]
    return [(label, value) for label, value in rows if value]


def _spelled(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    return str(value)


COMMANDS = {
    "show": Command(
        show,
        [arg("ref", nargs="?", metavar="REF", help="an entry's ref, or its id")],
        examples=["show pricing/HYP-001"],
    )
}
