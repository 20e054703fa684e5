"""Mine, import, regroup and report."""

import os
from collections.abc import Iterator, Sequence
from functools import partial

from workbench.actions.stage import named
from workbench.actions.status import queue
from workbench.actions.team import exchange, mining, regroup, report, trend
from workbench.actions.team.similar import Pairing
from workbench.actions.team.similar import similar as pairings
from workbench.disk.reading import read_text
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.model.text import counted
from workbench.tui.blocks import Block, Heading, line, notice, plain
from workbench.tui.dialogs.base import Reader
from workbench.tui.dialogs.fields import Line, Ticks, Values, ticked
from workbench.tui.dialogs.picker import Option, Picker
from workbench.tui.dialogs.preview import Preview
from workbench.tui.features.team.evidence import trend_blocks
from workbench.tui.tabs import FILL, Column
from workbench.tui.ui import Progress, Ui
from workbench.tui.verbs.judging import on_entries
from workbench.workspace import Workspace


def mine(ui: Ui) -> None:
    def job(progress: Progress) -> Plan:
        return ui.ws.perform(lambda: mining.mine(ui.ws, progress=progress))[0]

    def mined(plan: Plan) -> None:
        ui.reload()
        if plan.refs:
            ui.show("Proposals", "Open", key=plan.refs[0])
        ui.say(plan.summary, "good", *((warning, "warn") for warning in plan.warnings))

    ui.background("Mining", job, mined)


def team_import(ui: Ui) -> None:
    def plan(values: Values) -> Plan:
        name = values["file"]
        text = read_text(ui.ws.site.absolute(os.path.expanduser(name)), name) if name else None
        if text is None:
            raise Refusal(
                f"There is no file '{name}'", "Name the saved output of gh, or a log export"
            )
        return exchange.import_files(ui.ws, {name: text})[0]

    file = Line("file", "File", hint="saved from 'gh api --paginate' or 'gh issue list --json'")
    ui.open(Preview(ui, "Import", plan, [file], verb="import", diff=False))


def members(ui: Ui) -> None:
    entry = ui.entries[0]
    listed = regroup.members(entry)
    if not listed:
        raise Refusal("It cites no findings", "Choose a candidate that mining wrote")
    were = {at for at, member in enumerate(listed) if member.ticked}

    def verb(values: Values, ws: Workspace, now: list[Entry]) -> Plan:
        are = set(ticked(values["members"]))
        if were - are and are - were:
            raise Refusal("Some are newly ticked and some unticked", "Save one of the two first")
        numbers = sorted(at + 1 for at in were ^ are)
        return regroup.tick(ws, now[0], numbers, bool(are - were)) if numbers else Plan("")

    columns: list[Column[regroup.Member]] = [
        Column("", 5, lambda member: line(f"{len(member.findings)}×", "secondary"), right=True),
        Column("", FILL, lambda member: member.text),
    ]
    field = Ticks("members", "", columns, listed, were, tall=True)
    intro = [plain("Untick what doesn't belong. Later runs remember it.", "muted")]
    plan = on_entries(ui, [entry], verb)
    ui.open(Preview(ui, f"Members of {named([entry])}", plan, [field], verb="save", intro=intro))


def similar(ui: Ui) -> None:
    entry = ui.entries[0]

    def merge(pair: Pairing) -> None:
        ui.changes.make(lambda: regroup.merge_groups(ui.ws, [pair.other.name], pair.into.name))

    def option(pair: Pairing) -> Option:
        size = f"{pair.other.occurrences}× in {counted(len(pair.other.repos), 'repo')}"
        return Option(pair.other.title, partial(merge, pair), size)

    def offer(pairs: list[Pairing]) -> None:
        if not pairs:
            ui.say("No other group is like this one")
            return
        options = list(map(option, pairs))

        def narrowed(text: str) -> list[Option]:
            return [each for each in options if text.casefold() in each.name.casefold()]

        ui.open(
            Picker(ui, f"Maybe the same: merge into {named([entry])}", options, search=narrowed)
        )

    ui.fetch(lambda: pairings(ui.ws, entry, asked=True), offer)


def team_report(ui: Ui) -> None:
    def job(progress: Progress) -> tuple[list[Block], str]:
        trends, warnings = trend.trends(ui.ws, progress)
        blocks = [*map(notice, warnings), *_trends(trends)]
        return blocks, report.report(trends, *queue(ui.ws))

    ui.background(
        "Reading the fleet", job, lambda made: ui.open(Reader(ui, "Did the rules work?", *made))
    )


def _trends(trends: Sequence[trend.Trend]) -> Iterator[Block]:
    yield plain(
        f"{counted(len(trends), 'team rule')}. Copy this as Markdown for a weekly note.", "muted"
    )
    for each in trends:
        yield Heading(each.verdict.capitalize(), f"promoted {each.promoted[:10]}")
        yield line(each.title, "strong")
        yield from trend_blocks(each)
