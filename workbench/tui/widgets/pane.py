"""One pane: the list of its current tab, with the cursor and the marks held by key."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.content import Content

from workbench.tui.panes import FIRST_FOUR
from workbench.tui.tabs import Pane, Tab
from workbench.tui.widgets import pane_titles
from workbench.tui.widgets.rows import RowList

if TYPE_CHECKING:
    from workbench.tui.ui import Ui

_NEARBY = (0, -1, 1, -2, 2)
_SUCCESSORS = 30
_MARKS_CHECKED = 20
_HEADER_FROM = 7


class PaneView(RowList[Any], can_focus=False):
    def __init__(self, ui: "Ui", pane: Pane) -> None:
        super().__init__()
        self.ui, self.pane = ui, pane
        # `tab` is on screen. `wanted` is the one that the next search is for.
        self.tab = self.wanted = pane.tabs[0]
        self.is_extra = pane not in FIRST_FOUR
        self.orders: dict[str, str] = {}
        self.counts: dict[str, int] = {}
        # Its height follows this count, and so holds still during a search.
        self.unfiltered = 0
        self.gauge = ""
        self.searched = ""
        self.marks: dict[str, Any] = {}
        # Where a range of marks starts.
        self.range_from: int | None = None
        # Rows that a queued change will take out of this list.
        self.leaving: set[str] = set()
        self._titled_for: object = None
        self._place = ""
        # Marks outlast a search, so that several searches can make one batch.
        self.hides_marks = False
        self._left_at: dict[str, str] = {}

    @property
    def lit(self) -> bool:
        return self.ui.home.pane is self

    @property
    def has_header(self) -> bool:
        return self.lit and self.size.height >= _HEADER_FROM and super().has_header

    @property
    def key(self) -> str | None:
        return self.tab.key(self.rows[self.cursor]) if self.rows else None

    def order(self, tab: Tab[Any], query: str) -> str:
        """A search sorts by relevance until another order is chosen for it."""
        chosen = self.orders.get(tab.name + "?" * bool(query))
        if chosen in tab.orders:
            return str(chosen)
        return "best" if query else tab.orders[0]

    def selected(self) -> list[Any]:
        """The marked rows, else the cursor's."""
        span = self.ranged
        chosen = (
            self.marks | {self.tab.key(row): row for row in self.rows[span.start : span.stop]}
            if span
            else self.marks
        )
        if not chosen and self.key is not None:
            chosen = {self.key: self.row}
        return [row for key, row in chosen.items() if key not in self.leaving]

    @property
    def ranged(self) -> range:
        if self.range_from is None or not self.rows:
            return range(0)
        return range(min(self.range_from, self.cursor), max(self.range_from, self.cursor) + 1)

    @property
    def marked(self) -> int:
        return (
            len(self.selected()) if self.marks and self.ranged else len(self.marks or self.ranged)
        )

    def toggle(self, at: int) -> None:
        key = self.tab.key(self.rows[at])
        if self.marks.pop(key, None) is None:
            self.marks[key] = self.rows[at]

    def unmark(self) -> None:
        self.marks, self.range_from, self.hides_marks = {}, None, False
        self.move_to(self.cursor)

    def send_off(self, keys: set[str]) -> None:
        """Move the cursor past rows that are about to go, so that the next key hits the next."""
        self.leaving |= keys
        below, above = range(self.cursor, len(self.rows)), range(self.cursor - 1, -1, -1)
        places = (at for span in (below[:200], above[:200]) for at in span)
        staying = (at for at in places if self.tab.key(self.rows[at]) not in self.leaving)
        self.move_to(next(staying, self.cursor))

    def load(
        self,
        tab: Tab[Any],
        query: str,
        rows: Sequence[Any],
        followed: Mapping[str, Any],
        goal: str | None = None,
    ) -> None:
        """`followed` has what became of the cursor's and the marked rows. `goal` "" is the top."""
        if not self.searched:
            self._left_at[self.tab.name] = self.key or ""
        # The row that a search led to stays, but no other pane has a reason to have moved.
        goes_back = tab is not self.tab or (
            self.searched and not (query or (self.lit and self.rows))
        )
        if tab is not self.tab:
            self.tab, self.marks, self.range_from, self.rows = tab, {}, None, ()
        if goes_back and goal is None:
            goal = self._left_at.get(tab.name, "")
        anchored = None if self.range_from is None else self._find(rows, self.range_from, followed)
        cursor = tab.position(rows, goal) if goal else None
        if cursor is None and goal != "":
            cursor = self._find(rows, self.cursor, followed)
        self._follow_marks(followed)
        self.hides_marks = bool(query) and self._lacks_a_mark(rows)
        if self.top and cursor is not None:
            self.top = max(self.top + cursor - self.cursor, 0)
        self.range_from, self.searched = anchored, query
        self.columns = tab.columns(self.ui)
        self.highlights = tab.highlights(rows) if query else None
        self.counts[tab.name] = len(rows)
        if not query:
            self.unfiltered = len(rows)
        self.show(rows, cursor or 0)
        self.retitle()

    def _find(self, rows: Sequence[Any], at: int, followed: Mapping[str, Any]) -> int | None:
        """Where the row at `at` is in the new rows, or else the next one that is still there."""
        tab = self.tab
        for old in range(at, min(at + _SUCCESSORS, len(self.rows))):
            key = tab.key(self.rows[old])
            key = tab.key(followed[key]) if followed.get(key) else key
            near = (old + step for step in _NEARBY if 0 <= old + step < len(rows))
            found = next((place for place in near if tab.key(rows[place]) == key), None)
            if (found := tab.position(rows, key) if found is None else found) is not None:
                return found
            if old == at and len(rows) == len(self.rows):
                break  # It was rewritten in place.
        return min(at, len(rows) - 1) if rows and self.rows else None

    def _lacks_a_mark(self, rows: Sequence[Any]) -> bool:
        checked = islice(self.marks, _MARKS_CHECKED)
        is_lacking = (self.tab.position(rows, key) is None for key in checked)
        return len(self.marks) > len(rows) or any(is_lacking)

    def _follow_marks(self, followed: Mapping[str, Any]) -> None:
        now = [(row, followed.get(key, row)) for key, row in self.marks.items()]
        self.marks = {
            self.tab.key(new): new
            for old, new in now
            if new and getattr(new, "archived", None) == getattr(old, "archived", None)
        }

    def retitle(self) -> None:
        """Setting a border's words repaints the whole pane, so only a change does."""
        home = self.ui.home
        width, counts = self.outer_size.width, tuple(self.counts.items())
        own = self.tab, self.lit, self.gauge, self.searched, counts, width
        facts = own, home.folded, bool(home.query_text), self.ui.lists.built, self.painter
        if self.display and width and facts != self._titled_for:
            self._titled_for, self.empty = facts, pane_titles.emptiness(self)
            self.border_title = self.painter.content(pane_titles.title(self, width - 6))
        self._subtitle()

    def _subtitle(self) -> None:
        words = pane_titles.position(self) if self.lit and self.rows else ""
        if words != self._place:
            self._place, self.border_subtitle = words, Content(words) if words else None

    def moved(self) -> None:
        if self.lit:
            self._subtitle()
            self.ui.home.follow_cursor()

    def margin(self, at: int) -> list[Segment]:
        marked = at in self.ranged or (self.marks and self.tab.key(self.rows[at]) in self.marks)
        return [Segment("● ", self.painter.styles["accent"])] if marked else super().margin(at)

    def veil(self, at: int) -> Style | None:
        going = self.leaving and self.tab.key(self.rows[at]) in self.leaving
        return self.painter.styles["leaving"] if going else None

    def clicked(self, at: int, event: events.Click) -> None:
        self.ui.home.stop_typing()
        self.ui.show(self.pane.name)
        if event.ctrl or event.x <= 2:
            self.toggle(at)
        self.move_to(at)
        if event.chain == 2 and event.x > 2:
            self.tab.open(self.ui, self.row)

    def on_resize(self) -> None:
        self.retitle()

    def on_show(self) -> None:
        self.retitle()

    def restyle(self) -> None:
        super().restyle()
        self.retitle()
