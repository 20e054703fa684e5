"""Mine, import, regroup and report."""

import glob
import os
from collections.abc import Iterator, Sequence
from functools import partial

from workbench.actions.plan_builder import named
from workbench.actions.status import queue
from workbench.features.team import exchange, mining, team_rules, triage
from workbench.features.team.question import MiningTopic, consult
from workbench.features.team.survey import Grouped, group_again
from workbench.features.team.triage import Pairing
from workbench.features.team.triage import similar as pairings
from workbench.features.team.tui.evidence import Evidence, trend_blocks
from workbench.model import Progress
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Plan
from workbench.text.strings import counted, one_line
from workbench.tui.blocks import Block, Heading, line, notice, plain
from workbench.tui.dialogs.base import Reader
from workbench.tui.dialogs.fields import Line, Values
from workbench.tui.dialogs.lists import Option, Picker
from workbench.tui.dialogs.preview import Preview
from workbench.tui.ui import Ui


def mine(ui: Ui, *news: tuple[str, str]) -> None:
    """`news` is said again with the result, which would otherwise replace it unread."""
    selected, warnings = ui.entries, list[str]()

    def job(progress: Progress) -> Plan:
        topic = MiningTopic(ui.ws, ui.ws.settings.team_window_days)
        warnings.extend(consult(topic, partial(ui.app.call_from_thread, ui.say), progress))
        return ui.ws.perform(mining.mine(ui.ws, progress=progress))[0]

    def mined(plan: Plan) -> None:
        ui.reload()
        # Someone who has moved on meanwhile keeps their place.
        if plan.refs and ui.entries == selected:
            ui.show("Proposals", "Open", key=plan.refs[0])
        hint = [(ui.keymap.spell(f"Press {{ask}} {mining.WHY_ASK}"), "accent")] * bool(
            plan.follow_up
        )
        ui.say(plan.summary, "good", *hint, *news, *_warned(*plan.warnings, *warnings))

    ui.background("Mining", job, mined)


def _warned(*warnings: str) -> list[tuple[str, str]]:
    return [(warning, "warn") for warning in warnings]


def team_import(ui: Ui) -> None:
    def plan(values: Values) -> Plan:
        given = os.path.expanduser(values["files"])
        if not given:
            raise Refusal("No file is named", "Type its path, or a pattern such as *.json")
        names = sorted(glob.glob(given, root_dir=ui.ws.root)) or [given]
        texts = {name: exchange.read_file(ui.ws.paths.absolute(name), name) for name in names}
        return exchange.import_files(ui.ws, texts)[0]

    def imported(done: Plan) -> None:
        if exchange.logs_findings(done):
            mine(ui, (done.summary, "good"), *_warned(*done.warnings))

    files = Line("files", "Files", hint="a path, or a pattern such as *.json")
    said = "Saved from 'gh api --paginate', 'gh issue list --json' or 'team export'."
    intro = [plain(f"{said} New findings are mined at once.", "muted")]
    ui.open(
        Preview(
            ui.changes,
            "Import",
            plan,
            [files],
            verb="import",
            intro=intro,
            diff=False,
            then=imported,
        )
    )


def members(ui: Ui) -> None:
    triage.members(ui.entries[0])  # Refuses one that cites no findings.
    ui.open(Evidence(ui.changes, ui.entries[0]))


def similar(ui: Ui) -> None:
    _offer_merges(ui, ui.entries[0])


def team_similar(ui: Ui) -> None:
    _offer_merges(ui, None)


def _offer_merges(ui: Ui, entry: Entry | None) -> None:
    def job(progress: Progress) -> list[Option]:
        grouped = group_again(ui.ws, progress)
        return [option(grouped, pair) for pair in pairings(ui.ws, grouped, entry)]

    def option(grouped: Grouped, pair: Pairing) -> Option:
        into, other = pair.into, pair.other
        plan = partial(triage.merge_groups, ui.ws, grouped, [other.name], into.name)
        name = other.title if entry else f"{one_line(into.title, 32)} + {other.title}"
        size = f"{other.occurrences}× in {counted(len(other.repos), 'repo')}"
        return Option(name, partial(ui.change, plan), size)

    def offer(options: list[Option]) -> None:
        def narrowed(text: str) -> list[Option]:
            return [each for each in options if text.casefold() in each.name.casefold()]

        into = f" into {named([entry])}" if entry else " two groups"
        if options:
            ui.open(Picker(ui, f"Maybe the same: merge{into}", options, search=narrowed))
        else:
            ui.say("No other group is like this one" if entry else "No groups look alike")

    ui.background("Comparing", job, offer)


def team_report(ui: Ui) -> None:
    def job(progress: Progress) -> tuple[list[Block], str]:
        trends, warnings = team_rules.trends(ui.ws, progress)
        blocks = [*map(notice, warnings), *_trends(trends)]
        return blocks, team_rules.report(trends, *queue(ui.ws))

    ui.background(
        "Reading the fleet", job, lambda made: ui.open(Reader(ui, "Did the rules work?", *made))
    )


def _trends(trends: Sequence[team_rules.Trend]) -> Iterator[Block]:
    yield plain(
        f"{counted(len(trends), 'team rule')}. Copy this as Markdown for a weekly note.", "muted"
    )
    for each in trends:
        yield Heading(each.verdict.capitalize(), f"promoted {each.promoted[:10]}")
        yield line(each.title, "strong")
        yield from trend_blocks(each)
