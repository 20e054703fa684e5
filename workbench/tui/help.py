"""The text of the help and of the key reference, beside what the action table says."""

from collections.abc import Callable, Iterable

from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.table import Column, Table
from rich.text import Text

from workbench.text.strings import capitalised
from workbench.tui.blocks import Block, Heading, Labelled, plain
from workbench.tui.keys import Binding, Keymap

QUERIES = (
    ("retry timeout", "Entries with these words, best first. The last may be unfinished"),
    ('"connection pool"', "A phrase"),
    ("-flaky", "Without this word"),
    ("kind:rule", "Also category: tag: domain: phase: lens: and store:"),
    ("is:ready", "Or archived, snoozed, promoted, superseded, pinned, personal, doubted"),
    ("after:7d", "And before:, with a date such as 2026-03-01"),
)
IN_DIALOGS = (
    ("enter", "Apply the preview, or choose"),
    ("esc", "Leave; what you wrote is kept as a draft"),
    ("tab", "Go to the next field; in the search box, complete a filter"),
    ("← → or a digit", "Choose an option"),
    ("→", "Accept a suggestion"),
    ("ctrl+j", "Start a line where enter would save"),
)


def grouped(rows: Iterable[Binding]) -> dict[str, list[Binding]]:
    groups: dict[str, list[Binding]] = {}
    for action in rows:
        groups.setdefault(action.group, []).append(action)
    return groups


Rows = list[tuple[Text, Text]]
_KEY_WIDTH = 17
_TWO_COLUMNS_FROM = 150
_VERBS = "Verbs act on the marked rows, else on the cursor's. All can be undone."
_READ_ONLY = "The workbench is read-only, so the keys that change files are off."
# The verbs are what people come for.
_FIRST_GROUPS = ("Judge", "Tidy", "Safety")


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


def search_help() -> list[Block]:
    intro = plain("The search filters every pane as you type.")
    return [intro, _Sections({"Queries": _queries()})]


def dialog_help(heading: str, shortcuts: Iterable[tuple[str, str]]) -> list[Block]:
    """`shortcuts` are the dialog's own, each a key and a label."""
    own = [(key, capitalised(label)) for key, label in shortcuts if label]
    sections = {"Here": own, "In any dialog": list(IN_DIALOGS)}
    rows = {name: [_row(*pair) for pair in pairs] for name, pairs in sections.items() if pairs}
    return [plain(heading), _Sections(rows)]


def pane_help(
    keymap: Keymap, read_only: bool, why_not: Callable[[Binding], str | None]
) -> list[Block]:
    def row(action: Binding) -> tuple[Text, Text]:
        keys, label = " ".join(keymap.keys(action.id)) or "palette", capitalised(action.label)
        if action.writes and read_only:
            return _row(keys, plain(f"{label}. {action.help}", "muted"), "muted")
        if objection := why_not(action):
            return _row(keys, plain(f"{label}. {objection}", "muted"), "muted")
        if action.group in ("Move", "Panes"):
            return _row(keys, action.help)
        return _row(keys, Text.assemble((f"{label}. ", "strong"), action.help))

    groups = grouped(keymap.actions.values())
    names = sorted(groups, key=lambda name: name not in _FIRST_GROUPS)
    sections = {name: [row(action) for action in groups[name]] for name in names}
    return [
        plain(_READ_ONLY if read_only else _VERBS),
        _Sections(sections | {"Queries": _queries()}),
    ]


def _queries() -> Rows:
    return [_row(query, meaning, "code") for query, meaning in QUERIES]


def _row(keys: str, meaning: Text | str, style: str = "key") -> tuple[Text, Text]:
    return Text(keys.rjust(_KEY_WIDTH), style), Text.assemble(meaning)
