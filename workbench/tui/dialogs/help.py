"""Help for where the person is: a list, the search box or a dialog."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from workbench.tui.blocks import Block, Heading, Labelled, plain
from workbench.tui.dialogs.base import Dialog, Reader
from workbench.tui.reference import IN_DIALOGS, QUERIES, grouped
from workbench.tui.table import Action
from workbench.tui.ui import Ui

_KEY_WIDTH = 8


class Help(Reader):
    pass


def help(ui: Ui) -> None:
    view = ui.home.pane
    if ui.home.typing:
        intro = plain("The search filters every pane as you type.")
        ui.open(Help(ui, "Searching", [intro, Heading("Queries"), _rows(QUERIES, "code")]))
    else:
        ui.open(Help(ui, f"Keys in {view.pane.name}", _keys(ui)))


def help_here(ui: Ui, dialog: Dialog) -> None:
    if isinstance(dialog, Help):
        dialog.close()
        return
    key = ui.keymap.key
    own = [
        (key(s.name, dialog.typing), s.label.capitalize()) for s in dialog.shortcuts() if s.label
    ]
    intro = plain(dialog.heading, "muted")
    blocks: list[Block] = [
        intro,
        Heading("Here"),
        _rows(own),
        Heading("In any dialog"),
        _rows(IN_DIALOGS),
    ]
    ui.open(Help(ui, "Keys", blocks))


def _keys(ui: Ui) -> Iterator[Block]:
    rows = ui.home.pane.selected()[:1]

    def row(action: Action) -> tuple[Text, Text]:
        keys = (" ".join(ui.keymap.keys(action.id)) or "palette").ljust(_KEY_WIDTH)
        label = action.label[:1].upper() + action.label[1:]
        if objection := ui.objection(action, rows):
            return Text(keys, "muted"), plain(f"{label}. {objection}", "muted")
        named = action.group not in ("Move", "Panes")
        return Text(keys, "key"), Text.assemble((f"{label}. " * named, "strong"), action.help)

    yield plain("Verbs act on the marked rows, else on the cursor's. All can be undone.", "muted")
    groups = grouped(ui.keymap.actions.values())
    # The verbs are what people come for.
    for name in sorted(groups, key=lambda name: name not in ("Judge", "Tidy", "Safety")):
        yield from (Heading(name), Labelled(map(row, groups[name])))
    yield from (Heading("Queries"), _rows(QUERIES, "code"))


def _rows(pairs: Iterable[tuple[str, str]], style: str = "key") -> Block:
    return Labelled((Text(key.ljust(_KEY_WIDTH), style), meaning) for key, meaning in pairs)
