"""Blocks, wrapped to the width and scrolled."""

from collections.abc import Iterable

from rich.segment import Segment
from textual.geometry import Size
from textual.strip import Strip

from workbench.tui.blocks import Block
from workbench.tui.painter import Highlights
from workbench.tui.widgets.viewport import Viewport

# How far one key scrolls a page that lacks the focus.
DETAIL_LINES = 3


class Page(Viewport):
    def __init__(self, blocks: Iterable[Block] = (), id: str | None = None) -> None:
        super().__init__(id=id)
        self._blocks = list(blocks)
        self._highlights: Highlights | None = None
        self._strips: list[Strip] = []
        self._wrapped_to: int | None = None

    def show(
        self,
        blocks: Iterable[Block],
        highlights: Highlights | None = None,
        *,
        keep_place: bool = False,
        wrapped: tuple[int, list[Strip]] | None = None,
    ) -> None:
        """`wrapped` is a width, and the lines that a worker has already made for it."""
        self._blocks, self._highlights = list(blocks), highlights
        if keep_place and wrapped == (self._wrapped_to, self._strips):
            return
        self._wrapped_to, self._strips = wrapped or (None, [])
        self.top = self.top if keep_place else 0
        self.refresh(layout=self.styles.is_auto_height)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._wrapped(width - 2))

    @property
    def strips(self) -> list[Strip]:
        return self._wrapped(self.text_width) if self.size.width else self._strips

    def _wrapped(self, width: int) -> list[Strip]:
        if self._wrapped_to != width:
            self._strips = self.painter.lines(self._blocks, width, self._highlights)
            self._wrapped_to = width
        return self._strips

    @property
    def text_width(self) -> int:
        return self.line_width - 1

    @property
    def length(self) -> int:
        return len(self.strips)

    def restyle(self) -> None:
        self._wrapped_to = None
        self.refresh()

    def draw(self, y: int) -> Iterable[Segment]:
        strips = self.strips
        self.top = max(min(self.top, len(strips) - self.room), 0)
        at = self.top + y
        return strips[at] if at < len(strips) else ()
