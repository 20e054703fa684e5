"""Search, order, the palette and the themes."""

from functools import partial

from workbench.tui.dialogs.picker import Option, Picker
from workbench.tui.entries import PERSONAL
from workbench.tui.table import Action
from workbench.tui.themes import THEMES
from workbench.tui.ui import Ui

_NOT_IN_PALETTE = ("palette", "save")


def search(ui: Ui) -> None:
    ui.home.start_typing()


def personal(ui: Ui) -> None:
    ui.home.set_query("" if ui.home.query_text == PERSONAL else PERSONAL)


def order(ui: Ui) -> None:
    view, query = ui.home.pane, ui.home.query_text
    orders = list(dict.fromkeys([*["best"] * bool(query), *view.tab.orders]))
    if len(orders) == 1:
        ui.say("This list has one order", "warn")
        return
    following = orders[(orders.index(view.order(view.tab, query)) + 1) % len(orders)]
    view.orders[view.tab.name + "?" * bool(query)] = following
    ui.show(view.pane.name, key="")


def palette(ui: Ui) -> None:
    ui.home.stop_typing()
    rows = ui.home.pane.selected()[:1]
    options = [
        Option(
            action.label,
            partial(ui.run, action.id),
            action.help,
            ui.keymap.key(action.id),
            bool(ui.objection(action, rows)),
        )
        for action in sorted(ui.keymap.actions.values(), key=_palette_place)
        if action.group != "Move" and action.id not in _NOT_IN_PALETTE
    ]
    ui.open(Picker(ui, "Commands", sorted(options, key=lambda option: option.dimmed)))


def _palette_place(action: Action) -> tuple[bool, bool]:
    """What has no key comes first, since this is the only way to it, and getting around last."""
    return bool(action.keys), action.group in ("Panes", "Find", "Mark")


class _ThemePicker(Picker):
    """The theme under the cursor is tried on."""

    def __init__(self, ui: Ui) -> None:
        self._worn = ui.app.theme
        options = [
            Option(name, partial(self._keep, name), "dark" if known.dark else "light")
            for name, known in THEMES.items()
        ]
        super().__init__(ui, "Theme", options, cursor=list(THEMES).index(self._worn))

    def on_row_list_moved(self) -> None:
        if self.list.row and self.is_active:
            self.ui.app.wear(self.list.row.name)

    def close(self) -> None:
        super().close()
        self.ui.app.wear(self._worn)

    def _keep(self, name: str) -> None:
        self.ui.app.wear(name)
        self.ui.preferences.put("theme", {"name": name, "over": self.ui.ws.settings.theme or ""})


def theme(ui: Ui) -> None:
    ui.open(_ThemePicker(ui))
