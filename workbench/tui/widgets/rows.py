"""A list of any length with a cursor. Only the rows in view are read and drawn."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Generic

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from workbench.tui.blocks import line, plain, with_label_fitted
from workbench.tui.tabs import FILL, FIT, Column, Row
from workbench.tui.themes import Highlights
from workbench.tui.widgets.viewport import Viewport

_LINES_KEPT = 400
# From this width, columns stand two cells apart.
_ROOMY_FROM = 72
# Less of a trail than this says nothing.
_LEAST_TRAIL = 14
# Matches are sought this far past the edge, so that a word which is cut there still counts.
_PAST_THE_EDGE = 24
# The cells of rows, by each row's place and the width that they were made for.
Lines = Mapping[tuple[int, int], Strip]


class RowList(Viewport, Generic[Row], can_focus=True):
    margin_width = 2
    shows_resting_cursor = True

    class Moved(Message):
        """The cursor is on another row."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, RowList.Moved)

    class Chosen(Message):
        """A row was double-clicked."""

    def __init__(
        self,
        columns: Sequence[Column[Row]] = (),
        rows: Sequence[Row] = (),
        empty: Text | str = "",
    ) -> None:
        super().__init__()
        self.columns, self.rows, self.empty = columns, rows, empty
        self.cursor = 0
        self.highlights: Highlights | None = None
        self._lines: dict[tuple[int, int], Strip] = {}

    @property
    def row(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def length(self) -> int:
        return len(self.rows)

    @property
    def room(self) -> int:
        return max(self.size.height - self.has_header, 1)

    @property
    def lit(self) -> bool:
        """Whether keys move this list's cursor."""
        return self.has_focus or not self.can_focus

    def show(self, rows: Sequence[Row], cursor: int = 0, lines: Lines | None = None) -> None:
        """`lines` are those that a worker has made already."""
        self.rows, self._lines = rows, dict(lines or {})
        self.refresh(layout=self.styles.is_auto_height)
        self.move_to(cursor)

    def restyle(self) -> None:
        self._lines.clear()
        self.refresh(layout=self.styles.is_auto_height)

    def move_to(self, at: int) -> None:
        self.cursor = max(min(at, len(self.rows) - 1), 0)
        self._reveal()
        self.refresh()
        self.moved()

    def moved(self) -> None:
        self.post_message(self.Moved())

    def step(self, lines: int) -> None:
        if max(min(self.cursor + lines, len(self.rows) - 1), 0) != self.cursor:
            self.move_to(self.cursor + lines)

    def margin(self, at: int) -> list[Segment]:
        """What stands before a row's cells, `margin_width` wide."""
        pointer = "▌ " if at == self.cursor and self.lit else "  "
        return [Segment(pointer, self.painter.styles["primary"])]

    def veil(self, at: int) -> Style | None:
        """A style that covers a whole row."""
        return None

    def clicked(self, at: int, event: events.Click) -> None:
        self.move_to(at)
        if event.chain == 2:
            self.post_message(self.Chosen())

    def on_click(self, event: events.Click) -> None:
        spot = event.get_content_offset(self)
        if spot and spot.x < self.line_width and spot.y >= self.has_header:
            at = self.top + spot.y - self.has_header
            if at < len(self.rows):
                self.clicked(at, event)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.rows) + self.has_header if self.rows else len(self._empty_lines(width))

    def on_resize(self) -> None:
        self._reveal()

    def draw(self, y: int) -> Iterable[Segment]:
        if not self.rows:
            lines = self._empty_lines(self.size.width)
            return [Segment(" "), *lines[y]] if y < len(lines) else ()
        if self.has_header and y == 0:
            return [Segment(" " * self.margin_width), *self._cached(-1)]
        at = self.top + y - self.has_header
        return self._row(at) if at < len(self.rows) else ()

    @property
    def has_header(self) -> bool:
        return any(column.title for column in self.columns)

    def _empty_lines(self, width: int) -> list[Strip]:
        words = plain(self.empty, "muted") if isinstance(self.empty, str) else self.empty
        return self.painter.lines([words], width - 2)

    def _reveal(self) -> None:
        if self.size.height:
            margin = min(2, (self.room - 1) // 2)
            highest, lowest = self.cursor - margin, self.cursor + margin + 1 - self.room
            self.scroll_top(max(min(self.top, highest), lowest))

    def _row(self, at: int) -> Iterable[Segment]:
        styles, here = self.painter.styles, at == self.cursor
        cells: Iterable[Segment] = self._cached(at)
        if veil := self.veil(at):
            cells = [Segment(self._cached(at).text, veil)]
        pieces = [*self.margin(at), *cells]
        if here and (self.lit or self.shows_resting_cursor):
            return Segment.apply_style(pieces, styles["cursor" if self.lit else "resting"])
        return pieces

    def _cached(self, at: int) -> Strip:
        """The cells of a row, or for -1 the header's."""
        if (cells := self._lines.get((at, self.size.width))) is None:
            if len(self._lines) > _LINES_KEPT:
                self._lines.clear()
            row = None if at < 0 else self.rows[at]
            cells = self.cells(row, self.columns, self.highlights, self.size.width)
            self._lines[at, self.size.width] = cells
        return cells

    def cells(
        self,
        row: Row | None,
        columns: Sequence[Column[Row]],
        highlights: Highlights | None,
        list_width: int,
    ) -> Strip:
        """For None, the header's. It reads nothing of the list, so a worker may call it."""
        shown = [column for column in columns if column.needs <= list_width]
        made = (Text(c.title, "muted") if row is None else c.cell(row) for c in shown)
        texts = (line(cell) if isinstance(cell, str) else cell for cell in made)
        pairs = [(c, t) for c, t in zip(shown, texts, strict=True) if c.width != FIT or t]
        room = list_width - 1 - self.margin_width  # Less the scroll bar.
        widths = [min(t.cell_len, room // 3) if c.width == FIT else c.width for c, t in pairs]
        gap = "  " if room >= _ROOMY_FROM else " "
        spare = max(room - sum(widths) - len(gap) * (len(pairs) - 1) - 1, 1)
        whole = Text()
        for (column, text), width in zip(pairs, widths, strict=True):
            cell = with_label_fitted(Text.assemble(text), width or spare)
            has_room = cell.cell_len + _LEAST_TRAIL <= spare
            if has_room and column.trail and row is not None and (trail := column.trail(row)):
                cell.append(" · ", "faint").append_text(line(trail, "trail", spare))
            if column.width == FILL and highlights:
                for start, end in highlights(cell.plain[: spare + _PAST_THE_EDGE]):
                    cell.stylize("match", start, end)
            cell.truncate(width or spare, overflow="ellipsis")
            cell.align("right" if column.right else "left", width or spare)
            whole.append_text(cell).append(gap)
        return self.painter.line(whole)
