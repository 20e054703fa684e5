"""Help for where the person is: a list, the search box or a dialog."""

from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.table import Column, Table
from rich.text import Text

from workbench.tui.blocks import Block, Heading, Labelled, plain
from workbench.tui.dialogs.base import Dialog, Reader
from workbench.tui.reference import IN_DIALOGS, QUERIES, grouped
from workbench.tui.table import Action
from workbench.tui.ui import Ui

Rows = list[tuple[Text, Text]]
_KEY_WIDTH = 17
_TWO_COLUMNS_FROM = 150
_VERBS = "Verbs act on the marked rows, else on the cursor's. All can be undone."
_READ_ONLY = "The workbench is read-only, so the keys that change files are off."
# The verbs are what people come for.
_FIRST_GROUPS = ("Judge", "Tidy", "Safety")


class Help(Reader):
    pass


class _Sections:
    """One under another, or in two columns where there is room."""

    def __init__(self, sections: dict[str, Rows]) -> None:
        self._sections = sections

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        wide = options.max_width >= _TWO_COLUMNS_FROM
        left, right = list[Block](), list[Block]()
        lines_left = sum(len(rows) + 2 for rows in self._sections.values()) / 2
        for name, rows in self._sections.items():
            column = right if wide and lines_left < len(rows) / 2 else left
            column += [Heading(name), Labelled(rows)]
            lines_left -= len(rows) + 2
        if right:
            table = Table.grid(Column(ratio=1), Column(ratio=1), padding=(0, 3), expand=True)
            table.add_row(Group(*left), Group(*right))
            yield table
        else:
            yield from left


def help(ui: Ui) -> None:
    if ui.home.typing:
        intro = plain("The search filters every pane as you type.")
        ui.open(Help(ui, "Searching", [intro, _Sections({"Queries": _queries()})], shape="small"))
    else:
        intro = plain(_READ_ONLY if ui.ws.read_only else _VERBS)
        sections = _Sections(_keys(ui) | {"Queries": _queries()})
        ui.open(Help(ui, f"Keys in {ui.home.pane.pane.name}", [intro, sections], shape="large"))


def help_here(ui: Ui, dialog: Dialog) -> None:
    if isinstance(dialog, Help):
        dialog.close()
        return
    key = ui.keymap.key
    own = [(key(s.name, dialog.typing), _capital(s.label)) for s in dialog.shortcuts() if s.label]
    sections = {"Here": own, "In any dialog": list(IN_DIALOGS)}
    rows = {name: [_row(*pair) for pair in pairs] for name, pairs in sections.items() if pairs}
    ui.open(Help(ui, "Keys", [plain(dialog.heading), _Sections(rows)], shape="small"))


def _keys(ui: Ui) -> dict[str, Rows]:
    selected = ui.home.pane.selected()[:1]

    def row(action: Action) -> tuple[Text, Text]:
        keys, label = " ".join(ui.keymap.keys(action.id)) or "palette", _capital(action.label)
        if action.writes and ui.ws.read_only:
            return _row(keys, plain(f"{label}. {action.help}", "muted"), "muted")
        if objection := ui.objection(action, selected):
            return _row(keys, plain(f"{label}. {objection}", "muted"), "muted")
        if action.group in ("Move", "Panes"):
            return _row(keys, action.help)
        return _row(keys, Text.assemble((f"{label}. ", "strong"), action.help))

    groups = grouped(ui.keymap.actions.values())
    names = sorted(groups, key=lambda name: name not in _FIRST_GROUPS)
    return {name: [row(action) for action in groups[name]] for name in names}


def _queries() -> Rows:
    return [_row(query, meaning, "code") for query, meaning in QUERIES]


def _row(keys: str, meaning: Text | str, style: str = "key") -> tuple[Text, Text]:
    return Text(keys.rjust(_KEY_WIDTH), style), Text.assemble(meaning)


def _capital(label: str) -> str:
    return label[:1].upper() + label[1:]
