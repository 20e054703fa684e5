"""The words around the panes: top bar, footer, and what an empty detail says."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from workbench.model.text import counted
from workbench.model.times import age
from workbench.tui.blocks import BLANK, Block, Heading, Labelled, joined, line, meter, plain
from workbench.tui.widgets.bars import Hint, hint_line, spread
from workbench.tui.widgets.pane import PaneView
from workbench.tui.widgets.viewport import clickable

if TYPE_CHECKING:
    from workbench.tui.ui import Ui

_FOOTER_ORDER = ("Judge", "Tidy", "Write", "Mark", "Out", "Safety", "Panes", "Find")
# Between the claims of undo and of edit, both doubled.
_FAVOURED = 9
_PURPOSE = (
    "The workbench opens what your coding agents have learned, in the files where they keep it. "
    "Each change can be undone. 'workbench demo' opens a full example."
)
_FIRST_STEPS = ("new", "search", "overview", "palette", "help")


def top(ui: "Ui", width: int) -> Text:
    home = ui.home
    name = "personal" if ui.ws.site.mount.name else os.path.basename(ui.ws.root) or ui.ws.root
    if not home.folded:
        listed = home.zoomed or home.reading or home.pane.is_extra
        named = [_tab(view) for view in home.views if listed or view.is_extra]
        left = joined([line(name, "heading", 32), *named], "   ")
        right = joined([*_state(ui), *_attention(ui), _queue(ui)], "   ")
        current = Text("   index current" * (ui.lists.built and not ui.running), "muted")
        if left.cell_len + right.cell_len + current.cell_len + 2 <= width:
            right.append_text(current)
        if left.cell_len + right.cell_len + 2 > width:
            left = _tabs(home.views, width - right.cell_len - 2) if listed else left
        return spread(left, right, width)
    right = joined([*_state(ui), _queue(ui, short=True)], "  ")
    return spread(_tabs(home.views, width - right.cell_len - 2), right, width)


def _tab(view: PaneView, short: bool = False) -> Text:
    label = view.label()
    if short and not view.lit:
        name = view.pane.name
        start = len(view.pane.key) + 1
        figure = label[start + len(name) :] if view.ui.home.query_text else Text()
        label = Text.assemble(label[: start + (len(name) if len(name) < 8 else 4)], figure)
    if view.lit:
        label = Text.assemble(("[", "primary"), label, ("]", "primary"))
    return clickable(label, f"show:{view.pane.name}")


def _tabs(views: list[PaneView], width: int) -> Text:
    """Every pane's name, shortened from the last until they fit."""
    for whole in range(len(views), -1, -1):
        text = joined((_tab(view, at >= whole) for at, view in enumerate(views)), "  ")
        if text.cell_len <= width:
            return text
    keys = (_tab(view) if view.lit else Text(view.pane.key, "muted") for view in views)
    return joined(keys, "  ")


def _queue(ui: "Ui", short: bool = False) -> Text:
    summary = ui.lists.summary
    if not summary.waiting:
        return Text("nothing waiting" if ui.lists.built and not short else "", "muted")
    oldest = age(summary.oldest) and f", {'' if short else 'oldest '}{age(summary.oldest)}"
    text = Text.assemble((f"{summary.waiting:,} waiting", "strong"), (oldest, "muted"))
    return clickable(text, "show:Proposals:Open")


def _state(ui: "Ui") -> Iterator[Text]:
    for label, percent in ui.running.items():
        if percent is None:
            yield line(f"{label}…", "accent")
        else:
            bar = meter(percent, 100, "accent", 6 if ui.home.folded else 12)
            yield Text.assemble(line(f"{label} ", "accent"), bar, (f" {percent}%", "accent"))
    yield from (line(words, "accent") for words in ui.banners.values())
    if ui.ws.read_only:
        yield Text("read-only", "warn")


def _attention(ui: "Ui") -> Iterator[Text]:
    summary, key = ui.lists.summary, ui.keymap.key
    if summary.problems:
        words = f"{counted(summary.problems, 'problem')} ({key('doctor')})"
        yield clickable(Text(words, "bad"), "run:doctor")
    if summary.learnings > ui.ws.settings.prune_above:
        yield clickable(Text(f"prune recommended ({key('prune')})", "warn"), "run:prune")
    if summary.ready:
        yield clickable(Text(f"{summary.ready:,} ready", "good"), "show:Hypotheses:Testing")


def aside(ui: "Ui") -> Text:
    """The right of the status line."""
    view = ui.home.pane
    if marked := view.marked:
        how = "in range" if view.ranged else "marked"
        return Text(
            f"{marked:,} {how}" + ": actions apply to these" * (not ui.home.folded), "accent"
        )
    return joined(_attention(ui) if ui.home.folded and not ui.home.typing else (), "  ")


def prompt(ui: "Ui") -> Text:
    return Text(ui.keymap.key("search")[:1], "key")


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


def footer(ui: "Ui", width: int) -> Text:
    keymap, view = ui.keymap, ui.home.pane
    if ui.home.typing:
        typed = [("enter", "to the results"), ("↑↓", "move"), ("tab", "complete"), ("esc", "leave")]
        syntax = Hint(keymap.key("help", typing=True), "query syntax", "help")
        return hint_line([*(Hint(key, label, "") for key, label in typed), syntax], width)
    rows = [view.row] if view.rows else []
    favoured = [*view.pane.favours, *view.tab.verbs, *["new"] * (not rows)]
    claims = {a.id: 2 * a.footer for a in keymap.actions.values() if a.footer}
    claims |= {name: min(claims.get(name, _FAVOURED), _FAVOURED) for name in favoured}
    usable = [a for a in keymap.actions.values() if a.id in claims and not ui.objection(a, rows)]
    usable.sort(key=lambda a: _FOOTER_ORDER.index(a.group) if a.group in _FOOTER_ORDER else -1)
    hints = [Hint(keymap.key(a.id), a.label, a.id, claims[a.id]) for a in usable]
    if steps_back := ui.home.reading or ui.home.zoomed or view.marked or ui.home.query_text:
        label = "clear" if isinstance(steps_back, str) else "back"
        hints.insert(0, Hint("esc", "unmark" if view.marked else label, "back", 2))
    return hint_line(hints, width)


def welcome(ui: "Ui", view: PaneView) -> Iterator[Block]:
    keymap = ui.keymap
    if view.searched:
        yield plain(f"Nothing in {view.pane.name} matches '{view.searched.strip()}'.")
        yield from (line(note, "warn") for note in view.tab.notes(view.rows))
        yield from (BLANK, plain("esc clears the search.", "muted"))
        return
    if not ui.home.folded:
        yield plain(_PURPOSE)
        yield Heading("How knowledge moves")
    stages = ("proposal", "learning", "hypothesis", "rule", "agent")
    yield joined((Text(stage, "secondary") for stage in stages), " → ")
    yield Heading("Start here")
    actions = (keymap.actions[name] for name in _FIRST_STEPS)
    yield Labelled((Text(keymap.key(a.id), "key"), a.help) for a in actions)
