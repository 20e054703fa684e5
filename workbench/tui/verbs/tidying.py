"""Archive, restore, prune, move and reindex."""

from rich.text import Text

from workbench.actions import archive as archiving
from workbench.actions import move as moving
from workbench.actions import prune as pruning
from workbench.actions.prune import Candidate
from workbench.actions.stage import named
from workbench.model.plan import Plan
from workbench.model.text import counted
from workbench.tui.blocks import line
from workbench.tui.changes import planner
from workbench.tui.dialogs.fields import Ticks, Values, ticked
from workbench.tui.dialogs.preview import Preview
from workbench.tui.entries import current
from workbench.tui.tabs import FILL, Column
from workbench.tui.ui import Ui


def archive(ui: Ui) -> None:
    ui.changes.to_selection(archiving.archive, "archived")


def restore(ui: Ui) -> None:
    ui.changes.to_selection(archiving.restore, "active")


def move(ui: Ui) -> None:
    entries = ui.entries
    plan = planner(ui.ws, moving.move, entries)
    where = "this project" if entries[0].personal else "your personal workspace"
    ui.open(Preview(ui, f"Move {named(entries)} to {where}", lambda _: plan(), verb="move"))


def prune(ui: Ui) -> None:
    def found(candidates: list[Candidate]) -> None:
        if not candidates:
            days = ui.ws.settings.prune_after_days
            ui.say(
                f"Nothing to prune: no learning is removed, repeated, doubted or {days} days old"
            )
        else:
            ui.open(_preview(ui, candidates))

    def candidates() -> list[Candidate]:
        with ui.progress("Looking for what to prune", at_once=True):
            return pruning.candidates(ui.ws)

    ui.fetch(candidates, found)


def _preview(ui: Ui, candidates: list[Candidate]) -> Preview:
    def plan(values: Values) -> Plan:
        chosen = [candidates[at] for at in ticked(values["rows"])]
        pairs = zip(chosen, current(ui.ws, [each.entry for each in chosen]), strict=True)
        # One that was reworded meanwhile may no longer deserve its reason.
        same = [c._replace(entry=now) for c, now in pairs if now and now.text == c.entry.text]
        return pruning.prune(ui.ws, same)

    def reason(candidate: Candidate) -> Text:
        return line(candidate.reason, "warn" if candidate.ticked else "muted")

    columns: list[Column[Candidate]] = [
        Column("LEARNING", FILL, lambda candidate: candidate.entry.title),
        Column("REASON", 32 if ui.home.folded else 40, reason),
    ]
    sure = (at for at, candidate in enumerate(candidates) if candidate.ticked)
    rows = Ticks("rows", "", columns, candidates, sure, tall=True)
    heading = f"Prune: {counted(len(candidates), 'candidate')}"
    return Preview(ui, heading, plan, [rows], verb="archive the ticked")


def reindex(ui: Ui) -> None:
    def done(_: None) -> None:
        ui.reload()
        ui.say("The index was built again", "good")

    ui.background("Reindexing", ui.ws.index.rebuild, done)
