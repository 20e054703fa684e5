"""The lines above and below the panes."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.strip import Strip

from workbench.tui.blocks import joined
from workbench.tui.widgets.viewport import Painted, clickable


class Hint(NamedTuple):
    key: str
    label: str
    # What a click runs: an action's id, or a key.
    target: str
    # 1 is the last to be left out.
    claim: float = 1


class Bar(Painted):
    """A line that `make` writes for the width there is."""

    def __init__(self, make: Callable[[int], Text], id: str | None = None) -> None:
        super().__init__(id=id)
        self._make = make

    def draw(self, y: int) -> Strip:
        text = self._make(self.size.width)
        text.truncate(self.size.width, overflow="ellipsis")
        return self.painter.line(text)


def spread(left: Text, right: Text, width: int) -> Text:
    """One text at each end. The left gives way."""
    left = Text.assemble(left)
    left.truncate(max(width - right.cell_len - 2 * bool(right), 1), overflow="ellipsis")
    return Text.assemble(left, " " * max(width - left.cell_len - right.cell_len, 0), right)


def hint_line(hints: Iterable[Hint], width: int) -> Text:
    """As many as fit, in their own order."""
    offered = [hint for hint in hints if hint.key and hint.label]
    kept: list[Hint] = []
    for hint in sorted(offered, key=lambda hint: hint.claim):
        if _width([*kept, hint]) <= width:
            kept.append(hint)
    return joined(
        (
            clickable(Text.assemble((h.key, "key"), " ", (h.label, "muted")), f"run:{h.target}")
            for h in offered
            if h in kept
        ),
        "  ",
    )


def _width(hints: Sequence[Hint]) -> int:
    return sum(len(hint.key) + len(hint.label) + 3 for hint in hints) - 2
