"""The status line: what just happened, with its warnings."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual.strip import Strip

from workbench.tui.blocks import Block, joined, line, notice
from workbench.tui.widgets.bars import spread
from workbench.tui.widgets.viewport import Painted

_TALLEST = 6
_SIGNS = {"good": "✓ ", "bad": "✗ ", "warn": "! "}
Message = tuple[str, str]


class StatusLine(Painted):
    """It grows to hold a long message, until the next key."""

    def __init__(self, aside: Callable[[], Text], instead: Callable[[], Text]) -> None:
        """`aside` stands at the right, and `instead` replaces the message while it has words."""
        super().__init__()
        self.messages: Sequence[Message] = ()
        self._aside, self._instead = aside, instead
        self._tall: list[Strip] = []

    def say(self, messages: Sequence[Message]) -> None:
        self.messages = messages
        fits = self._line().cell_len + self._aside().cell_len + 2 <= self.size.width
        blocks: list[Block] = [notice(text, style) for text, style in messages]
        tall = [] if fits or not self.size.width else self.painter.lines(blocks, self.size.width)
        self._grow(tall[:_TALLEST])

    def fold(self) -> None:
        if self._tall:
            self._grow([])

    def _grow(self, lines: list[Strip]) -> None:
        if max(len(lines), 1) != max(len(self._tall), 1):
            self.styles.height = max(len(lines), 1)
        self._tall = lines
        self.set_class(len(lines) > 1, "-tall")
        self.refresh()

    def _line(self) -> Text:
        return joined((line(_SIGNS.get(s, "") + text, s, 900) for text, s in self.messages), "  ")

    def draw(self, y: int) -> Strip:
        if self._tall:
            return self._tall[y] if y < len(self._tall) else Strip([])
        return self.painter.line(
            spread(self._instead() or self._line(), self._aside(), self.size.width)
        )
