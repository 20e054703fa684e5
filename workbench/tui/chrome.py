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

_BRIEFEST = 3
_ABBREVIATED = {"Proposals": "Prop.", "Hypotheses": "Hyp.", "Learnings": "Learn."}
# "" stands for the groups that features add.
_FOOTER_ORDER = ("Judge", "Tidy", "", "Write", "Mark", "Out", "Safety", "Panes", "Find")
# Between the claims of undo and of edit, both doubled.
_FAVOURED = 9
_PURPOSE = (
    "The workbench opens what your coding agents have learned, in the files where they keep it. "
    "Each change can be undone. 'workbench demo' opens a full example."
)
_NEED_ROWS = ("edit", "mark", "export", "prune")
_FIRST_STEPS = ("new", "search", "overview", "palette", "help")


def top(ui: "Ui", width: int) -> Text:
    home = ui.home
    if home.folded:
        for queue, tabs in _folded_forms(ui):
            right = joined([*_state(ui), queue], "  ")
            if tabs.cell_len + right.cell_len + 2 <= width:
                break
        return spread(tabs, right, width)
    name = "personal" if ui.ws.site.mount.name else os.path.basename(ui.ws.root) or ui.ws.root
    right = joined([*_state(ui), *_attention(ui), _queue(ui)], "   ")
    out_of_sight = home.zoomed or home.reading or home.pane.is_extra
    views = [view for view in home.views if out_of_sight or view.is_extra]
    for brevity in range(_BRIEFEST + 1):
        left = joined([line(name, "heading", 32), _tabs(views, brevity)], "   ")
        if (spare := width - left.cell_len - right.cell_len - 2) >= 0:
            break
    current = Text("   index current" * (ui.lists.built and not ui.running), "muted")
    return spread(left, right + current if current.cell_len <= spare else right, width)


def _folded_forms(ui: "Ui") -> Iterator[tuple[Text, Text]]:
    """The queue and the panes, from the fullest wording to the shortest."""
    summary = ui.lists.summary
    for brevity in range(_BRIEFEST + 1):
        tabs = _tabs(ui.home.views, brevity)
        yield _queue(ui, short=True), tabs
        if summary.oldest and not ui.home.query_text and brevity < _BRIEFEST:
            # The first tab has the size.
            yield Text(f"oldest {age(summary.oldest)}", "muted"), tabs


def _tabs(views: list[PaneView], brevity: int) -> Text:
    """At 1 the later panes lose their names, at 2 the first four are abbreviated, at 3 all go."""

    def tab(view: PaneView) -> Text:
        if view.lit:
            label = Text.assemble(
                ("[", "primary"), view.label(gauged=not brevity), ("]", "primary")
            )
        elif brevity >= (1 if view.is_extra else _BRIEFEST):
            hits = view.hits if view.ui.home.query_text else 0
            label = Text.assemble((view.pane.key, "muted"), (f":{hits:,}" if hits else "", "warn"))
        else:
            label = view.label(
                _ABBREVIATED.get(view.pane.name) if brevity > 1 else None, not brevity
            )
        return clickable(label, f"show:{view.pane.name}")

    return joined(map(tab, views), "  ")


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
    claims = {name: claim for name, claim in claims.items() if rows or name not in _NEED_ROWS}
    claims |= {name: min(claims.get(name, _FAVOURED), _FAVOURED) for name in favoured}
    usable = [a for a in keymap.actions.values() if a.id in claims and not ui.objection(a, rows)]
    usable.sort(key=lambda a: _FOOTER_ORDER.index(a.group if a.group in _FOOTER_ORDER else ""))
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
