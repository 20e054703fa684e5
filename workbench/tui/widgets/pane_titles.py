"""The words on a pane's borders, and those that it shows in place of rows."""

from typing import TYPE_CHECKING, Any

from rich.text import Text

from workbench.tui.blocks import joined, plain, with_keys
from workbench.tui.tabs import Tab
from workbench.tui.widgets.viewport import clickable

if TYPE_CHECKING:
    from workbench.tui.widgets.pane import PaneView

_ORDER_NAMES = {
    "best": "best match",
    "queue": "queue order",
    "title": "by title",
    "impact": "by impact",
}


def hits(view: "PaneView") -> int:
    """What was put away counts only while its tab is shown."""
    tabs = (tab for tab in view.pane.tabs if tab is view.tab or not tab.aside)
    return sum(view.counts.get(tab.name, 0) for tab in tabs)


def label(view: "PaneView", name: str | None = None, gauged: bool = True) -> Text:
    """The key, the name and the count."""
    searching = bool(view.ui.home.query_text)
    count = hits(view) if searching and view.counts else view.counts.get(view.pane.tabs[0].name)
    if view.gauge and not searching:
        figure = f" {view.gauge}" if gauged else ""
    else:
        figure = "" if count is None or (view.is_extra and not count) else f" {count:,}"
    return Text.assemble(
        (f"{view.pane.key} ", "key" if view.lit else "accent"),
        (name or view.pane.name, "heading" if view.lit else "strong"),
        (figure, "warn" if searching and count else "muted"),
    )


def title(view: "PaneView", room: int) -> Text:
    """The label and the tabs, in the fullest wording that fits."""
    tabs = view.pane.tabs
    if len(tabs) == 1:
        return label(view)
    # When folded, the top bar has the label.
    lead = "" if view.ui.home.folded else label(view)
    forms = (tabs, True, "  "), (tabs, True, " "), (tabs, False, " "), ([view.tab], False, "")
    for shown, with_counts, gap in forms:
        text = joined([lead, joined((_tab(view, tab, with_counts) for tab in shown), gap)], "  ")
        if text.cell_len <= room:
            break
    return text


def position(view: "PaneView") -> str:
    order = view.order(view.tab, view.searched)
    return f"{_ORDER_NAMES.get(order, order)} · {view.cursor + 1:,} of {len(view.rows):,}"


def emptiness(view: "PaneView") -> Text:
    spell = view.ui.keymap.spell
    if not view.searched:
        return with_keys(view.tab.empty if view.ui.lists.built else "Reading the files…", spell)
    others = [tab.name for tab in view.pane.tabs if tab is not view.tab]
    found = ", ".join(
        f"{view.counts[name]:,} in {name}" for name in others if view.counts.get(name)
    )
    if not found:
        return plain("No match here.", "muted")
    return with_keys(f"No match here. {found}: press {{next_tab}}.", spell)


def _tab(view: "PaneView", tab: Tab[Any], with_count: bool) -> Text:
    count = view.counts.get(tab.name)
    # Outside a search, the label has the first tab's count.
    telling = count and with_count and (tab is not view.pane.tabs[0] or view.searched)
    words = f"{tab.name} {count:,}" if telling else tab.name
    text = Text(f"[{words}]", "primary") if tab is view.tab else Text(words, "muted")
    return clickable(text, f"show:{view.pane.name}:{tab.name}")
