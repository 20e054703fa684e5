"""The detail beside the list. The cheap part is drawn at once, and the rest when it is ready."""

from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual.content import Content
from textual.strip import Strip

from workbench.model.errors import Refusal
from workbench.tui.blocks import Block, line, notice
from workbench.tui.widgets.page import Page
from workbench.tui.widgets.pane import PaneView

if TYPE_CHECKING:
    from workbench.tui.ui import Ui

# Longer than a held key's repeat, so that the worker never competes with one.
_REST = 0.06


class DetailView(Page):
    def __init__(self, ui: "Ui") -> None:
        super().__init__(id="detail")
        self._ui = ui
        self._subject: tuple[Any, ...] = ()
        self._rows: object = None

    def follow(self, view: PaneView) -> None:
        tab, row, subject = view.tab, view.row, (view.tab, view.key)
        same = subject == self._subject
        if same and view.rows is self._rows and row is not None:
            return
        was_here = self._subject[:1] == (tab,) and self._subject[1] is not None
        self._subject, self._rows = subject, view.rows
        title = view.pane.name if row is None else tab.title(row)
        self.border_title = Content(line(title).plain)
        if row is None:
            self._ui.work.cancel("detail")
            self.show(self._ui.home.welcome(view))
            return
        highlights, ink, job = view.highlights, self.ink, tab.detail_job(self._ui, row)
        if not same and ((glance := list(tab.glance(self._ui, row))) or not was_here):
            self.show(glance, highlights)

        def whole() -> tuple[list[Block], tuple[int, list[Strip]]]:
            try:
                blocks = list(job())
            except Refusal as refusal:
                blocks = [Text(tab.title(row)), notice(str(refusal), "bad")]
            width = self.text_width
            return blocks, (width, ink.lines(blocks, width, highlights))

        def arrived(made: tuple[list[Block], tuple[int, list[Strip]]]) -> None:
            wrapped = made[1] if ink is self.ink else None
            self.show(made[0], highlights, keep_place=True, wrapped=wrapped)

        self._ui.work.latest("detail", whole, arrived, _REST)
