"""The main screen: which pane has the focus, and how it all fits the terminal."""

from typing import TYPE_CHECKING

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from workbench.model.entry import Entry
from workbench.tui import footer
from workbench.tui.keyboard import KeyedScreen, Press
from workbench.tui.panes import panes
from workbench.tui.top_bar import top_line
from workbench.tui.widgets.bars import Bar
from workbench.tui.widgets.detail import DetailView
from workbench.tui.widgets.pane import PaneView
from workbench.tui.widgets.search import SearchBox
from workbench.tui.widgets.status import StatusLine

if TYPE_CHECKING:
    from workbench.tui.ui import Ui

_FOLDS_BELOW = (100, 30)
_DETAIL_FROM = 20
_BARS = 4
_LEAST_FOCUSED = 10


class Home(KeyedScreen):
    AUTO_FOCUS = ""

    def __init__(self, ui: "Ui") -> None:
        super().__init__()
        self.ui = ui
        self.views = [PaneView(ui, pane) for pane in panes()]
        self.pane = self.views[0]
        self.query_text = ""
        self.zoomed = self.reading = False
        self.box, self.detail = SearchBox(), DetailView(ui)
        self.box.can_focus = False
        self.top_bar = Bar(lambda width: top_line(ui, width), id="top")
        self.status = StatusLine(lambda: footer.aside(ui), lambda: footer.search_notes(ui))
        self._footer = Bar(lambda width: footer.keys_line(ui, width), id="footer")
        self._left = Vertical(*self.views, id="lists")
        self._search_line = Horizontal(
            Bar(lambda _: Text(ui.keymap.key("search")[:1], "key"), id="prompt"),
            self.box,
            id="search",
        )
        self._heights: dict[PaneView, int] | None = None
        self._bars_for: object = None
        self._recall()
        self._began = self.pane, [view.wanted for view in self.views]

    def compose(self) -> ComposeResult:
        yield from (self.top_bar, self._search_line)
        yield Horizontal(self._left, self.detail, id="body")
        yield from (self.status, self._footer)

    def on_mount(self) -> None:
        self.lay_out()
        with self.ui.work.reporting():
            self.ui.lists.load_now()

    def on_resize(self) -> None:
        self.lay_out()

    @property
    def folded(self) -> bool:
        width, height = self.app.size
        return width < _FOLDS_BELOW[0] or height < _FOLDS_BELOW[1]

    @property
    def typing(self) -> bool:
        return self.focused is self.box

    @property
    def search_start(self) -> PaneView:
        """Each key seeks from where the typing began, so its speed can't change where it ends."""
        return self._began[0] if self.typing else self.pane

    def lay_out(self) -> None:
        folded = self.folded
        alone = folded or self.zoomed or self.pane.is_extra
        self.set_class(folded, "-folded")
        for view in self.views:
            view.display = view is self.pane or not (alone or view.is_extra)
            view.set_class(view is self.pane, "-current")
            view.retitle()
        cramped = self.zoomed or self.app.size.height < _DETAIL_FROM
        self._left.display = not self.reading
        self._left.set_class(cramped, "-alone")
        self.detail.display = self.reading or not cramped
        self.detail.set_class(self.reading, "-current")
        self._search_line.display = not folded or self.typing or bool(self.query_text)
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def redraw(self, has_news: bool = False) -> None:
        # Below a dialog, the least refresh has Textual draw the whole screen again.
        if len(self.app.screen_stack) > 1 and not has_news:
            return
        self._share_height()
        self._bars_for = None
        self.top_bar.refresh()
        self.follow_cursor()

    def _share_height(self) -> None:
        """The focused pane grows as far as it has rows, and the others share what it leaves."""
        others = [view for view in self.views if view.display and view is not self.pane]
        room = self.app.size.height - _BARS
        wanted = {view: max(view.unfiltered, 2) + 2 for view in others}
        heights = {view: min(wanted[view], room // 5) for view in others}
        spare = room - sum(heights.values()) - max(self.pane.unfiltered + 4, _LEAST_FOCUSED)
        while spare > 0 and (short := [view for view in others if heights[view] < wanted[view]]):
            heights[min(short, key=heights.__getitem__)] += 1
            spare -= 1
        if heights != self._heights:
            self._heights = heights
            for view in self.views:
                view.styles.height = heights.get(view, "1fr")

    def follow_cursor(self) -> None:
        self.detail.follow(self.pane)
        row = self.pane.row
        sort = (
            (row.kind, row.status, row.store, row.route) if isinstance(row, Entry) else row is None
        )
        if (facts := (sort, self.pane.marked, self.pane.range_from)) != self._bars_for:
            self._bars_for = facts
            self.status.refresh()
            self._footer.refresh()

    def focus_pane(self, view: PaneView) -> None:
        if view is not self.pane or self.reading:
            self.pane, self.reading = view, False
            self.lay_out()

    def read(self, reading: bool) -> None:
        self.reading = reading
        self.lay_out()

    def start_typing(self) -> None:
        self.reading, self.box.can_focus = False, True
        self._began = self.pane, [view.wanted for view in self.views]
        self._search_line.display = True
        self.status.say([])
        self.set_focus(self.box, scroll_visible=False)
        self.lay_out()

    def stop_typing(self) -> None:
        if self.typing:
            self.set_focus(None)
            self.box.can_focus = False
            self.lay_out()

    def set_query(self, text: str) -> None:
        if text != self.box.value:
            self.box.set_text(text)
        if (text := text.lstrip()) != self.query_text:
            self.query_text = text
            self.ui.lists.seeking = bool(text)
            if self.typing:
                for view, tab in zip(self.views, self._began[1], strict=True):
                    view.wanted = tab
            searched = self.ui.lists.reload(files_changed=False)
            if not self.typing:
                self.ui.keyboard.hold(searched)
                self.lay_out()

    def on_input_changed(self, event: Input.Changed) -> None:
        self.set_query(self.box.value)

    def press(self, press: Press) -> bool:
        self.status.fold()
        if not press.typing:
            self.ui.lists.seeking &= bool(self.query_text)
            if press.action:
                self.ui.run(press.id)
            return True
        if press.key in ("enter", "escape"):
            self.stop_typing()
            self.ui.keyboard.hold(self.ui.lists.reload(files_changed=False))
        elif press.key in ("tab", "shift+tab"):
            self.ui.keyboard.hold(self._complete(1 if press.key == "tab" else -1))
        elif press.key in ("up", "down", "pageup", "pagedown"):
            self.pane.navigate(press.key.replace("page", "page_"))
        elif press.id in ("help", "palette"):
            self.ui.run(press.id)
        else:
            return False
        return True

    async def _complete(self, step: int) -> None:
        await self.ui.lists.reload(files_changed=False)
        self.box.complete(step)
        self.set_query(self.box.value)

    def on_click(self, event: events.Click) -> None:
        verb, _, target = str(event.style.meta.get("target", "")).partition(":")
        if event.widget in (self._search_line, *self._search_line.children):
            self.start_typing()
        elif verb == "run" and target in self.ui.keymap.actions:
            self.stop_typing()
            self.ui.run(target)
        elif verb == "show":
            self.ui.show(*target.split(":"))
        elif isinstance(event.widget, PaneView) and event.widget is not self.pane:
            self.ui.show(event.widget.pane.name)

    def remember(self) -> None:
        notes = {"pane": self.pane.pane.name}
        for view in self.views:
            notes[f"tab {view.pane.name}"] = view.tab.name
            notes |= {f"order {view.pane.name} {tab}": by for tab, by in view.orders.items()}
        self.ui.memory.put("view", notes)

    def _recall(self) -> None:
        notes = self.ui.memory.get("view")
        for view in self.views:
            name, tabs = view.pane.name, view.pane.tabs
            self.pane = view if notes.get("pane") == name else self.pane
            chosen = (tab for tab in tabs if tab.name == notes.get(f"tab {name}"))
            view.tab = view.wanted = next(chosen, tabs[0])
            orders = {tab.name: notes.get(f"order {name} {tab.name}") for tab in tabs}
            view.orders = {tab: by for tab, by in orders.items() if by}
