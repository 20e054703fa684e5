"""The exact text that the hooks would hand over, for a prompt as it is typed."""

from collections.abc import Iterator, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.widgets import Input

from workbench.actions.context import Context, context
from workbench.model.text import counted
from workbench.tui.blocks import (
    BLANK,
    Block,
    Heading,
    Labelled,
    budget,
    clipped,
    line,
    notice,
    plain,
)
from workbench.tui.dialogs.base import Dialog, Shortcut
from workbench.tui.dialogs.fields import Line
from workbench.tui.ui import Ui
from workbench.tui.widgets.page import Page

_TYPING_PAUSE = 0.08


def agent_view(ui: Ui) -> None:
    ui.open(AgentView(ui))


class AgentView(Dialog):
    def __init__(self, ui: Ui) -> None:
        super().__init__(ui, "What the agent will see")
        self._prompt = Line("prompt", "Prompt", hint="empty is the start of a session")
        self._page = Page()

    def body(self) -> ComposeResult:
        yield self._prompt
        yield self._page.add_class("below")

    def shortcuts(self) -> Sequence[Shortcut]:
        steps = {"down": 1, "up": -1, "pagedown": 10, "pageup": -10}
        moves = [Shortcut(key, "", partial(self._page.step, by)) for key, by in steps.items()]
        return [Shortcut("↑↓", "scroll", tuple), *moves]

    def on_mount(self) -> None:
        self.files_changed()

    def on_input_changed(self, event: Input.Changed) -> None:
        self.files_changed(_TYPING_PAUSE)

    def files_changed(self, delay: float = 0) -> None:
        ws, prompt = self.ui.ws, self._prompt.value
        self.ui.work.latest(
            "context", lambda: list(_blocks(context(ws, prompt or None))), self._page.show, delay
        )


def _blocks(given: Context) -> Iterator[Block]:
    yield budget(len(given.text), given.budget)
    yield from map(notice, given.warnings)
    yield BLANK
    if not given.text:
        yield plain("Nothing bears on this, so the agent is told nothing.", "muted")
    for text in given.text.split("\n"):
        if text.startswith("- "):
            yield Labelled([("-", text[2:])])
        else:
            yield plain(text, "heading" if text.startswith("#") else "muted")
    if given.left_out_count:
        yield Heading("No room for", counted(given.left_out_count, "item"))
        yield Labelled((entry.kind, clipped(line(entry.title))) for entry in given.left_out)
