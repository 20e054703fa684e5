"""team: mine, import, export, report, and the regrouping of candidates."""

import sys
from functools import partial

from workbench.actions.status import queue
from workbench.cli import output
from workbench.cli.call import Call
from workbench.cli.table import REF, Command, arg, flag, whole
from workbench.features.team import candidate, exchange, mining, team_rules, triage
from workbench.features.team.cli.fleet import COMMANDS as FLEET_COMMANDS
from workbench.features.team.question import MiningTopic, consult
from workbench.features.team.review_log import occasions
from workbench.features.team.survey import Grouped, group_again
from workbench.model.entry import Entry
from workbench.model.plan import Plan
from workbench.stores.proposals import needs_wording
from workbench.text.strings import counted


def mine(call: Call) -> None:
    ws, args = call.ws, call.args
    fleet = call.path(args.fleet) if args.fleet else None
    days = ws.settings.team_window_days if args.since is None else args.since
    topic = MiningTopic(ws, days, fleet)
    if not args.no_model and (args.dry_run or not ws.read_only):
        with output.progress("Asking") as progress:
            tell = partial(output.warn, label="note")
            output.warn(*consult(topic, tell, progress, keep=not args.dry_run))
    with output.progress("Mining") as progress:
        rehearsed = topic.judged if args.dry_run else None
        planner = mining.mine(ws, fleet, args.since, progress, rehearsed)
    plan, _ = call.carry_out(planner)
    entries = mining.candidates(ws, plan)
    if not args.dry_run:
        entries = [ws.index.get(entry.ref) or entry for entry in entries]

    def show() -> None:
        rows = [
            (e.ref, e.route, f"{e.occurrences}× in {counted(len(e.repos), 'repo')}", _listed(e))
            for e in entries
        ]
        output.table(rows, ("cyan", "magenta", "dim"))
        call.report(plan, None) if args.dry_run else output.say(plan.summary)
        for command in plan.follow_up:
            output.say(("Next: ", "dim"), command, (f"  {mining.WHY_ASK}", "dim"))

    call.answer([entry.as_json() | _proposed(entry) for entry in entries], show)


def _listed(entry: Entry) -> str:
    if candidate.written_down(entry):
        return f"(written down, still repeated) {entry.title}"
    return (
        f"(needs wording) {entry.title}" if needs_wording(entry) else entry.wording or entry.title
    )


def _proposed(entry: Entry) -> dict[str, object]:
    written = candidate.written_down(entry) or None
    is_unworded = needs_wording(entry) and not written
    return {"rule": entry.wording, "needs_wording": is_unworded, "written_down": written}


def run_import(call: Call) -> None:
    texts = {name: _read(call, name) for name in call.args.files}
    tallies = []

    def planner() -> Plan:
        plan, tally = exchange.import_files(call.ws, texts, call.args.repo)
        tallies.append(tally)
        return plan

    plan, record = call.carry_out(planner)
    call.report(plan, record, **tallies[-1]._asdict())


def _read(call: Call, name: str) -> str:
    if name == "-":
        return exchange.decoded(sys.stdin.buffer.read(), "stdin")
    return exchange.read_file(call.path(name), name)


def export(call: Call) -> None:
    exported, warnings = exchange.export_log(call.ws, call.args.since)
    output.warn(*warnings)
    if call.args.output == "-":
        output.print_json(exported)
        return
    file = call.path(call.args.output)
    planner = partial(exchange.export_to, call.ws, exported, file)
    call.change(planner, path=file, findings=len(exported["findings"]))


def run_report(call: Call) -> None:
    with output.progress("Reading the fleet") as progress:
        trends, warnings = team_rules.trends(call.ws, progress)
    output.warn(*warnings)
    waiting, oldest = queue(call.ws)
    rules = [each.as_json() for each in trends]
    call.answer(
        {"rules": rules, "waiting": waiting, "oldest": oldest},
        lambda: output.say(team_rules.report(trends, waiting, oldest).rstrip()),
    )


def members(call: Call) -> None:
    [entry] = call.entries()
    found = triage.detail(call.ws, entry)

    def show() -> None:
        output.say((entry.title, "bold"), "  ", (triage.sparkline(found.weekly), "cyan"))
        for verdict in found.earlier:
            output.say((verdict.describe(), "yellow"))
        rows = []
        for number, (text, findings, ticked) in enumerate(found.members, 1):
            repos = ", ".join(sorted({finding.repo for finding in findings}))
            seen = f"{len(occasions(findings))}× in {repos}"
            rows.append((number, "[x]" if ticked else "[ ]", seen, text))
        output.table(rows, ("cyan", "", "dim"))

    listed = [
        member._asdict() | {"number": n, "findings": [f._asdict() for f in member.findings]}
        for n, member in enumerate(found.members, 1)
    ]
    call.answer(listed, show)


def tick(call: Call, ticked: bool) -> None:
    ticks = dict.fromkeys(call.args.numbers, ticked)
    call.change(lambda: triage.tick(call.ws, call.entries()[0], ticks))


def run_similar(call: Call) -> None:
    entry = call.ws.find(call.args.ref) if call.args.ref else None
    pairings = triage.similar(call.ws, _grouped(call), entry)[: call.args.limit or None]

    def show() -> None:
        for into, other, _, route in pairings:
            for group in (into, other):
                output.say(
                    group.title, (f"  {group.occurrences}× in {', '.join(group.repos)}", "dim")
                )
            command = f"  workbench team merge {other.name} --into {into.name}"
            output.say((command, "cyan"), (f"  # {route or 'no candidate'}\n", "dim"))
        if not pairings:
            output.warn("No groups look alike.", label="note")

    call.answer([pairing.as_json() for pairing in pairings], show)


def merge(call: Call) -> None:
    grouped = _grouped(call)
    call.change(lambda: triage.merge_groups(call.ws, grouped, call.args.names, call.args.into))


def _grouped(call: Call) -> Grouped:
    with output.progress("Reading the fleet") as progress:
        return group_again(call.ws, progress)


_NUMBERS = arg("numbers", nargs="+", type=whole, metavar="N", help="as 'team members' lists them")
COMMANDS = {
    **FLEET_COMMANDS,
    "team import": Command(
        run_import,
        (
            arg(
                "files", nargs="+", metavar="FILE", help="saved gh output, or an export; - is stdin"
            ),
            arg("--repo", metavar="NAME", help="log the findings under this repository's name"),
        ),
        changes=True,
        examples=("team import comments.json", "team import issues.json robin-log.json"),
        summary="Take in pull-request comments, GitHub issues or a colleague's log",
    ),
    "team mine": Command(
        mine,
        (
            arg("--fleet", metavar="FILE", help="a fleet.yml; later runs remember it"),
            arg("--since", type=whole, metavar="DAYS", help="the window (90)"),
            flag("--no-model", "don't ask the model, even if one is set up"),
        ),
        changes=True,
        examples=("team mine", "team mine --fleet ../standards/fleet.yml --since 30"),
        summary="Turn findings that recur into candidates for a rule",
    ),
    "team members": Command(
        members,
        (REF,),
        summary="List the wordings grouped in a candidate",
        examples=["team members 2026-03-02-091500-team-pattern"],
    ),
    "team untick": Command(
        partial(tick, ticked=False),
        (REF, _NUMBERS),
        changes=True,
        summary="Leave members out of a candidate, in later runs too",
        examples=["team untick 2026-03-02-091500-team-pattern 2"],
    ),
    "team tick": Command(
        partial(tick, ticked=True),
        (REF, _NUMBERS),
        changes=True,
        summary="Put members back",
        examples=["team tick 2026-03-02-091500-team-pattern 2"],
    ),
    "team similar": Command(
        run_similar,
        (
            arg("ref", nargs="?", metavar="REF", help="only those like this candidate"),
            arg("--limit", type=whole, default=20, metavar="N", help="at most N (20); 0 is all"),
        ),
        summary="List groups that may be the same topic",
        examples=["team similar"],
    ),
    "team merge": Command(
        merge,
        (
            arg("names", nargs="+", metavar="GROUP", help="a name from 'team similar'"),
            arg("--into", required=True, metavar="GROUP"),
        ),
        changes=True,
        summary="Make groups one topic, in later runs too",
        examples=[
            "team merge 2026-03-02-091501-team-pattern --into 2026-03-02-091500-team-pattern"
        ],
    ),
    "team report": Command(
        run_report,
        examples=("team report > weekly.md",),
        summary="Each promoted rule's findings before and after, as Markdown",
    ),
    "team export": Command(
        export,
        (
            arg("--output", default="-", metavar="PATH", help="a file; stdout by default"),
            arg("--since", type=whole, metavar="DAYS", help="only the last DAYS"),
        ),
        changes=True,
        examples=("team export > robin-log.json",),
        summary="Write this repository's review log as one file that 'team import' takes",
    ),
}
