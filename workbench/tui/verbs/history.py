"""Undo, redo, and the list of every change."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from rich.text import Text

from workbench.disk.git import branch
from workbench.disk.journal import Record
from workbench.model.errors import Refusal, RiskyStep
from workbench.text.dates import age
from workbench.tui.blocks import Block, Heading, Labelled, line, notice, plain
from workbench.tui.changes import UNDO_OFFER
from workbench.tui.dialogs.base import Reader, Shortcut
from workbench.tui.dialogs.lists import Browser
from workbench.tui.diffs import diff_blocks, load_blocks
from workbench.tui.home import Home
from workbench.tui.shell import Shell
from workbench.tui.tabs import FILL, FIT, Column
from workbench.tui.ui import Ui

_SAID = {"undo": "Undid: {} ({redo} to redo)", "redo": "Redid: {}" + UNDO_OFFER}


def undo(ui: Ui) -> "asyncio.Task[None]":
    offer = ui.keymap.spell(UNDO_OFFER)
    is_offered = any(offer in text for text, _ in ui.status.messages)

    def step() -> Record:
        who = ui.ws.whose_steps()
        if is_offered and (last := ui.ws.step_from_elsewhere(who)):
            again = ui.keymap.spell("Press {undo} again to undo that")
            raise Refusal(f"A change from another window came later: {last.summary}", again)
        return ui.ws.take_back("undo", who)

    return take_back(ui.home, step)


def redo(ui: Ui) -> "asyncio.Task[None]":
    return take_back(ui.home, lambda: ui.ws.take_back("redo", ui.ws.whose_steps()))


def take_back(home: Home, step: Callable[[], Record]) -> "asyncio.Task[None]":
    """The cursor goes to what came back, so the next key waits for it."""
    shell = home.shell

    def taken() -> tuple[Record, list[str]]:
        record = step()
        return record, [*(decision.ref for decision in record.decisions), *record.refs]

    written = shell.work.write(taken)

    async def steps() -> None:
        try:
            record, refs = await written
        except RiskyStep as risky:
            shell.open(StepWarning(shell, risky, partial(take_back, home)))
            return
        await home.lists.reload()
        view = home.pane
        view.stop_hiding(set(refs))
        places = [view.position(view.rows, ref) for ref in dict.fromkeys(refs[:20])]
        view.move_to(min((at for at in places if at is not None), default=view.cursor))
        shell.say(shell.keymap.spell(_SAID[record.action]).replace("{}", record.summary), "good")

    shell.keyboard.hold(task := shell.work.start(steps()))
    return task


class StepWarning(Reader):
    closing_label = "cancel"

    def __init__(
        self, shell: Shell, risky: RiskyStep, run: Callable[[Callable[[], Record]], object]
    ) -> None:
        """`run` is handed the step, if the person goes on."""

        def go_on() -> None:
            self.close()
            run(lambda: shell.ws.take_back(risky.action, None, risky.step, guarded=False))

        blocks = [notice(f"{warning}.") for warning in risky.warnings]
        enter = Shortcut("enter", f"{risky.action} it all the same", go_on)
        super().__init__(shell, f"Before you {risky.action}", blocks, None, [enter], "small")


_MOST_PATHS = 20


class _Change(NamedTuple):
    record: Record
    # A later step has taken it back.
    reversed: bool


def history(ui: Ui) -> None:
    ui.open(History(ui.home))


class History(Browser[_Change]):
    def __init__(self, home: Home) -> None:
        columns: list[Column[_Change]] = [
            Column("WHEN", 4, lambda step: Text(age(step.record.time), "muted"), right=True),
            Column("WHO", 10, lambda step: line(step.record.who, "secondary")),
            Column("CHANGE", FILL, _change),
            Column("", FIT, _badge),
        ]
        empty = "No changes yet. Each will be listed here, and can be undone."
        super().__init__(home.shell, "History", columns, self._steps, empty)
        self._home = home

    def shortcuts(self) -> Sequence[Shortcut]:
        steps = [Shortcut(name, name, partial(self._home.run, name)) for name in ("undo", "redo")]
        chosen = Shortcut("enter", "take back this step", self._take_back_chosen)
        return [chosen, *steps] if self.list.rows else ()

    def about(self, row: _Change) -> Iterator[Block]:
        ws, record = self.shell.ws, row.record
        yield plain(_summary(record), "strong")
        when = f"{record.time[:16].replace('T', ' ')} UTC"
        is_elsewhere = record.checkout != ws.paths.checkout.name
        where = [("Checkout", record.checkout or "the main one")] * is_elsewhere
        where += [("Branch", record.branch)] * (record.branch not in ("", branch(ws.root)))
        yield Labelled([("When", when), *where, ("Files", "\n".join(record.paths[:_MOST_PATHS]))])
        if row.reversed or record.by_agent:
            return
        _, diff = ws.preview(_reversal(record), ws.whose_steps(), step=record.id)
        yield from map(notice, ws.reversal_warnings(record))
        yield Heading("Taking it back would write")
        yield from (*load_blocks(ws.load_change(record)), *diff_blocks(diff))

    def _take_back_chosen(self) -> None:
        if (row := self.list.row) is None:
            return
        ws, record = self.shell.ws, row.record
        if row.reversed or record.by_agent:
            cause = "That is an agent's step" if record.by_agent else "That is already taken back"
            raise Refusal(cause, "Choose another")
        take_back(self._home, lambda: ws.take_back(_reversal(record), ws.whose_steps(), record.id))

    def _steps(self) -> list[_Change]:
        records = self.shell.ws.history()
        taken_back = {record.of for record in records}
        return [_Change(record, record.id in taken_back) for record in records]


def _reversal(record: Record) -> Literal["undo", "redo"]:
    return "redo" if record.action == "undo" else "undo"


def _summary(record: Record) -> str:
    return {"do": "", "undo": "Undid: ", "redo": "Redid: "}[record.action] + record.summary


def _change(step: _Change) -> Text:
    return line(_summary(step.record), "muted" if step.reversed else "")


def _badge(step: _Change) -> Text:
    if step.record.by_agent:
        return Text("agent", "accent")
    return Text("undone" if step.reversed and step.record.action != "undo" else "", "warn")
