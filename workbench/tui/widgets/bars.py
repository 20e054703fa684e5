"""One-line widgets: the search box, bars of text or of key hints, and the status line."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.geometry import Size
from textual.reactive import Reactive
from textual.strip import Strip
from textual.widgets import Input

from workbench.tui.blocks import SIGNS, joined, line, notice, squeezed
from workbench.tui.widgets.viewport import Painted, clickable

_HINT = "search everything, or filter: tag:testing is:ready after:7d"


class SearchBox(Input):
    # An Input lays the whole screen out again with each character.
    virtual_size = Reactive(Size(0, 0))

    def __init__(self) -> None:
        super().__init__(placeholder=_HINT, compact=True, select_on_focus=False)
        self.cursor_blink = False
        # Whole queries: the text, with the filter that it ends in finished in each way.
        self.completions: Sequence[str] = ()

    @property
    def typing(self) -> bool:
        return self.is_attached and self.screen.focused is self

    def offer(self, completions: Sequence[str]) -> None:
        """While tab is going round the completions, they stay."""
        if self.value not in self.completions or self.value.endswith(":"):
            self.completions = completions

    def complete(self, step: int = 1) -> None:
        if options := self.completions:
            at = options.index(self.value) + step if self.value in options else min(step, 0)
            self.set_text(options[at % len(options)])

    def take(self, key: str) -> bool:
        """Act on the commonest keys directly. Through Textual's queues each would cost a frame."""
        if key == "backspace":
            self.action_delete_left()
        elif key == "space" or len(key) == 1:
            self.replace(" " if key == "space" else key, *self.selection)
        else:
            return False
        return True

    def set_text(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(text)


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


_TALLEST = 6
_LONGEST = 900
Message = tuple[str, str]


class StatusLine(Painted):
    """It grows to hold a long message, until the next key."""

    def __init__(self) -> None:
        super().__init__()
        self.messages: Sequence[Message] = ()
        # `aside` stands at the right, and `instead` replaces the message while it has words.
        self.aside: Callable[[], Text] = Text
        self.instead: Callable[[], Text] = Text
        self._tall: list[Strip] = []

    def say(self, messages: Sequence[Message]) -> None:
        self.messages = messages
        too_long = 0 < self._room < self._line().cell_len
        blocks = (notice(text, style) for text, style in messages)
        self._grow(self.painter.lines(blocks, self.size.width)[:_TALLEST] if too_long else [])

    def on_resize(self) -> None:
        if self._tall:
            self.say(self.messages)

    def fold(self) -> None:
        if self._tall:
            self._grow([])

    def _grow(self, lines: list[Strip]) -> None:
        if max(len(lines), 1) != max(len(self._tall), 1):
            self.styles.height = max(len(lines), 1)
        self._tall = lines
        self.set_class(len(lines) > 1, "-tall")
        self.refresh()

    @property
    def _room(self) -> int:
        aside = self.aside().cell_len
        return self.size.width - (aside and aside + 2)

    def _line(self) -> Text:
        said = [(f"{SIGNS.get(style, '')} {text}".lstrip(), style) for text, style in self.messages]
        if len(said) == 1:
            said = [(squeezed(text, self._room), style) for text, style in said]
        return joined((line(text, style, _LONGEST) for text, style in said), "  ")

    def draw(self, y: int) -> Strip:
        if self._tall:
            return self._tall[y] if y < len(self._tall) else Strip([])
        return self.painter.line(
            spread(self.instead() or self._line(), self.aside(), self.size.width)
        )
