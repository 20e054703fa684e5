"""The two bottom lines: what stands beside a message, and the keys that work here."""

from typing import TYPE_CHECKING

from rich.text import Text

from workbench.tui.blocks import joined, line
from workbench.tui.table import Action
from workbench.tui.top_bar import attention
from workbench.tui.widgets.bars import Hint, hint_line

if TYPE_CHECKING:
    from workbench.tui.ui import Ui

# "" stands for the groups that features add.
_GROUP_ORDER = ("Judge", "Tidy", "", "Write", "Mark", "Out", "Safety", "Panes", "Find")
# What a pane favours claims a place after undo, and before edit.
_FAVOURED = 4.5
_NEED_ROWS = ("edit", "mark", "export", "prune")
_WHILE_TYPING = (("enter", "to the results"), ("↑↓", "move"), ("tab", "complete"), ("esc", "leave"))


def aside(ui: "Ui") -> Text:
    """The right of the status line."""
    home, view = ui.home, ui.home.pane
    if marked := view.marked:
        words = f"{marked:,} {'in range' if view.ranged else 'marked'}"
        if view.hides_marks:
            return Text(f"{words}, some hidden by the search", "warn")
        return Text(words if home.folded else f"{words}: actions apply to these", "accent")
    return joined(attention(ui) if home.folded and not home.typing else (), "  ")


def search_notes(ui: "Ui") -> Text:
    """While typing: what tab would complete, else what the search has to say."""
    home = ui.home
    if not home.query_text or (home.status.messages and not home.typing):
        return Text()
    if home.typing and (options := home.box.completions):
        words = (
            line(option.rpartition(" ")[2], "primary" if option == home.box.value else "muted")
            for option in options
        )
        return joined([Text("tab", "key"), *words], "  ")
    return joined((line(note, "warn") for note in home.pane.tab.notes(home.pane.rows)), "  ")


def keys_line(ui: "Ui", width: int) -> Text:
    keymap, view = ui.keymap, ui.home.pane
    if ui.home.typing:
        syntax = Hint(keymap.key("help", typing=True), "query syntax", "help")
        return hint_line([*(Hint(key, label, "") for key, label in _WHILE_TYPING), syntax], width)
    rows, claims = [view.row] if view.rows else [], _claims(ui)
    usable = [a for a in keymap.actions.values() if a.id in claims and not ui.objection(a, rows)]
    hints = [
        Hint(keymap.key(a.id), a.label, a.id, claims[a.id]) for a in sorted(usable, key=_place)
    ]
    return hint_line([Hint("esc", _what_escape_does(ui), "back"), *hints], width)


def _claims(ui: "Ui") -> dict[str, float]:
    view = ui.home.pane
    claims: dict[str, float] = {a.id: a.footer for a in ui.keymap.actions.values() if a.footer}
    favoured = [*view.pane.favours, *view.tab.verbs]
    if not view.rows:
        claims = {name: claim for name, claim in claims.items() if name not in _NEED_ROWS}
        # An empty USER.md is written with the edit key.
        favoured = ["new", *(name for name in favoured if name == "edit" or name not in _NEED_ROWS)]
    return claims | {name: min(claims.get(name, _FAVOURED), _FAVOURED) for name in favoured}


def _place(action: Action) -> tuple[bool, int]:
    group = action.group if action.group in _GROUP_ORDER else ""
    return action.id == "quit", _GROUP_ORDER.index(group)


def _what_escape_does(ui: "Ui") -> str:
    home = ui.home
    if home.pane.marked:
        return "unmark"
    if home.reading or home.zoomed:
        return "back"
    return "clear" if home.query_text else ""
