"""The fields of a form. Each has a name, and a value that is always text."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.containers import Horizontal
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, Label, TextArea

from workbench.text.strings import visible
from workbench.tui.blocks import line
from workbench.tui.keys import Press
from workbench.tui.tabs import Column, Row
from workbench.tui.widgets.rows import RowList
from workbench.tui.widgets.viewport import Painted, clickable

# TextArea would send controls to the terminal, and turn U+2028 or a form feed into a line end.
# Each is edited as a stand-in: its picture if it has one, else a private-use character.
_PICTURES = 0x2400
_PRIVATE = 0xF0000


class Editor(TextArea):
    """A text area that gives back exactly what it was given, but for what was typed."""

    def __init__(self, text: str = "", hint: str = "") -> None:
        self._originals: dict[int, str] = {}
        super().__init__(
            self._shown(text), placeholder=hint, compact=True, highlight_cursor_line=False
        )
        self.cursor_blink = False

    @property
    def value(self) -> str:
        return self.text.translate(self._originals)

    def set_value(self, text: str) -> None:
        """The cursor stays where it is, and ctrl+z brings the old text back."""
        if text != self.value:
            place = self.cursor_location
            self.replace(self._shown(text), (0, 0), self.document.end)
            self.move_cursor(self.clamp_visitable(place))

    def _shown(self, text: str) -> str:
        # The stand-ins of the old text stay, since ctrl+z may bring it back.
        self._originals = {p: odd for p, odd in self._originals.items() if chr(p) not in text}
        for odd in sorted(c for c in set(text) - set(self._originals.values()) if visible(c) != c):
            picture = [_PICTURES + ord(odd)] if odd < " " else []
            free = (p for p in (*picture, *range(_PRIVATE, _PRIVATE + 999)) if self._free(p, text))
            self._originals[next(free)] = odd
        return text.translate({ord(odd): point for point, odd in self._originals.items()})

    def _free(self, point: int, text: str) -> bool:
        return point not in self._originals and chr(point) not in text


Values = Mapping[str, str]
When = Callable[[Values], bool] | None
# So many options are chosen by a digit.
_DIGITS = 9


class Changed(Message):
    """A choice or a tick has changed."""


class Field(Horizontal):
    def __init__(self, name: str, label: str, control: Widget, when: When, tall: bool = False):
        """With `when`, it is shown only while that holds. A tall field takes the spare room."""
        labels = [Label(label, markup=False)] if label else []
        super().__init__(*labels, control, classes="field -tall" if tall else "field")
        self.key, self.control, self.when = name, control, when

    @property
    def value(self) -> str:
        raise NotImplementedError

    def press(self, press: Press) -> bool:
        return False


class Line(Field):
    """One line of text. The right arrow accepts a suggestion."""

    def __init__(
        self,
        name: str,
        label: str,
        value: str = "",
        hint: str = "",
        suggestions: Iterable[str] = (),
        when: When = None,
    ) -> None:
        suggester = SuggestFromList([visible(each) for each in suggestions])
        self.input = Input(visible(value), hint, suggester=suggester, compact=True)
        self.input.cursor_blink = False
        super().__init__(name, label, self.input, when)

    @property
    def value(self) -> str:
        return self.input.value.strip()


class Paragraphs(Field):
    """Text of any length. Enter starts a line, unless `enter_saves`; ctrl+j always does."""

    def __init__(
        self,
        name: str,
        label: str,
        value: str = "",
        hint: str = "",
        when: When = None,
        *,
        tall: bool = False,
        enter_saves: bool = False,
    ) -> None:
        self.editor, self.enter_saves = Editor(value, hint), enter_saves
        super().__init__(name, label, self.editor, when, tall)

    @property
    def value(self) -> str:
        return self.editor.value

    def press(self, press: Press) -> bool:
        if press.key == "ctrl+j":
            self.editor.insert("\n")
        return press.key == "ctrl+j"


class ChoiceRow(Painted, can_focus=True):
    def __init__(self, options: Mapping[str, str], chosen: str) -> None:
        super().__init__()
        self.options, self.chosen = options, chosen
        self.numbered = True

    def choose(self, option: str) -> None:
        self.chosen = option
        self.refresh()
        self.post_message(Changed())

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def draw(self, y: int) -> Strip:
        lines = self._lines(self.size.width)
        return self.painter.line(lines[y]) if y < len(lines) else Strip([])

    def on_click(self, event: events.Click) -> None:
        if (option := event.style.meta.get("target", "")) in self.options:
            self.choose(option)

    def _lines(self, width: int) -> list[Text]:
        """The options in columns, on as few lines as will hold them."""
        cells = [self._cell(at, option, width) for at, option in enumerate(self.options, 1)]
        for height in range(1, len(cells) + 1):
            count = math.ceil(len(cells) / height)
            widths = [max(cell.cell_len for cell in cells[at::count]) for at in range(count)]
            if sum(widths) + count - 1 <= width:
                break
        for at, cell in enumerate(cells):
            cell.pad_right(widths[at % count] - cell.cell_len)
        return [Text(" ").join(cells[at : at + count]) for at in range(0, len(cells), count)]

    def _cell(self, number: int, option: str, width: int) -> Text:
        chosen = option == self.chosen
        digit = f"{number} " if number <= _DIGITS else "  "
        cell = Text.assemble(
            (digit if self.numbered else "", "key" if self.has_focus else "muted"),
            line(self.options[option], "heading" if chosen else "" if self.has_focus else "muted"),
        )
        cell.truncate(max(width - 2, 8), overflow="ellipsis")
        opening, closing = "[]" if chosen else "  "
        cell = Text.assemble((opening, "primary"), cell, (closing, "primary"))
        if chosen and self.has_focus:
            cell.stylize("cursor")
        return clickable(cell, option)


class Choice(Field):
    """One of a few options, given as values or as {value: label}."""

    def __init__(
        self,
        name: str,
        label: str,
        options: Sequence[str] | Mapping[str, str],
        value: str | None = None,
        when: When = None,
    ) -> None:
        labels = options if isinstance(options, Mapping) else {each: each for each in options}
        self.row = ChoiceRow(labels, value if value in labels and value else next(iter(labels)))
        super().__init__(name, label, self.row, when)

    @property
    def value(self) -> str:
        return self.row.chosen

    def press(self, press: Press) -> bool:
        options = list(self.row.options)
        if press.key in [str(number) for number in range(1, min(len(options), _DIGITS) + 1)]:
            self.row.choose(options[int(press.key) - 1])
            return True
        step = {"right": 1, "l": 1, "space": 1, "left": -1, "h": -1}.get(press.key)
        if step := step or {"next_tab": 1, "previous_tab": -1}.get(press.id):
            self.row.choose(options[(options.index(self.value) + step) % len(options)])
        return bool(step)


class TickList(RowList[Row]):
    margin_width = 6
    shows_resting_cursor = False

    def __init__(
        self, columns: Sequence[Column[Row]], rows: Sequence[Row], ticked: Iterable[int]
    ) -> None:
        super().__init__(columns, rows)
        self.ticked = set(ticked)

    def tick(self, places: Iterable[int]) -> None:
        self.ticked ^= set(places)
        self.refresh()
        self.post_message(Changed())

    def margin(self, at: int) -> list[Segment]:
        box, style = ("[x] ", "good") if at in self.ticked else ("[ ] ", "muted")
        return [*super().margin(at), Segment(box, self.painter.styles[style])]

    def clicked(self, at: int, event: events.Click) -> None:
        self.move_to(at)
        self.tick([at])


class Ticks(Field, Generic[Row]):
    """Rows to tick. Its value lists the ticked ones from 0, which `ticked` reads."""

    def __init__(
        self,
        name: str,
        label: str,
        columns: Sequence[Column[Row]],
        rows: Sequence[Row],
        ticked: Iterable[int],
        *,
        tall: bool = False,
    ) -> None:
        self.list = TickList(columns, rows, ticked)
        super().__init__(name, label, self.list, None, tall)

    @property
    def value(self) -> str:
        return " ".join(map(str, sorted(self.list.ticked)))

    def press(self, press: Press) -> bool:
        rows = self.list
        if press.id == "mark" and rows.rows:
            rows.tick([rows.cursor])
            rows.step(1)
        elif press.id == "mark_all":
            everything = set(range(len(rows.rows)))
            rows.tick(everything - rows.ticked or everything)
        return press.id in ("mark", "mark_all")


def ticked(value: str) -> list[int]:
    return [int(place) for place in value.split()]
