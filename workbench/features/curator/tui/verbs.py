"""Run the curator, and merge the skills that it finds alike."""

from collections.abc import Iterator
from functools import partial

from workbench.actions import edit
from workbench.features.curator import run, suggestions
from workbench.features.curator.run import Asking, Ran, curate
from workbench.features.curator.suggestions import Pair
from workbench.features.skills import all_skills
from workbench.model import Progress
from workbench.tui.blocks import Block, Heading, Labelled, plain
from workbench.tui.changes import on_entries
from workbench.tui.dialogs.base import Reader
from workbench.tui.dialogs.lists import Option, Picker
from workbench.tui.dialogs.preview import Preview
from workbench.tui.ui import Ui


def similar_skills(ui: Ui) -> None:
    def merge(pair: Pair) -> None:
        plan = on_entries(
            ui.ws, [pair.keep, pair.other], lambda _, ws, now: edit.merge(ws, now, now[0])
        )
        ui.open(
            Preview(
                ui.changes, f"Merge {pair.other.title} into {pair.keep.title}", plan, verb="merge"
            )
        )

    def offer(pairs: list[Pair]) -> None:
        options = [
            Option(p.other.title, partial(merge, p), f"{p.likeness:.0%}  into {p.keep.title}")
            for p in pairs
        ]
        if options:
            ui.open(Picker(ui, "Merge similar skills", options))
        else:
            ui.say("No two skills are much alike")

    ui.fetch(lambda: suggestions.similar_skills(all_skills(ui.ws)), offer)


def run_curator(ui: Ui) -> None:
    def job(progress: Progress) -> Ran:
        asking = Asking(partial(ui.post, ui.say), progress)
        return curate(ui.ws, lambda planner: ui.ws.perform(planner)[0], asking)

    def show(ran: Ran) -> None:
        ui.reload()
        ui.open(Reader(ui, "The curator's report", _report(ran)))

    ui.background("Curating", job, show)


def _report(ran: Ran) -> Iterator[Block]:
    yield plain(ran.report["summary"], "strong")
    for heading, rows in run.sections(ran.report, commands=False):
        how = "merge them from the palette: similar skills" if heading == run.SIMILAR else ""
        yield Heading(heading, how)
        yield Labelled(("·", row) for row in rows)
