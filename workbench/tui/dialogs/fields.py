"""The fields of a form. Each has a name, and a value that is always text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.containers import Horizontal
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, Label

from workbench.model.text import visible
from workbench.tui.blocks import line
from workbench.tui.keyboard import Press
from workbench.tui.tabs import Column, Row
from workbench.tui.widgets.editor import Editor
from workbench.tui.widgets.rows import RowList
from workbench.tui.widgets.viewport import Painted, clickable

Values = Mapping[str, str]
When = Callable[[Values], bool] | None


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
        lines = [Text()]
        for number, (option, label) in enumerate(self.options.items(), 1):
            words = line(label, limit=max(width - 5, 8)).plain
            cell = Text(f" {words} ", "muted")
            if option == self.chosen:
                cell = Text.assemble((f"[{words}]", "heading"), style="cursor" * self.has_focus)
            if self.numbered and number < 10:
                cell = Text.assemble((str(number), "key" if self.has_focus else "faint"), cell, " ")
            if lines[-1] and lines[-1].cell_len + cell.cell_len > width:
                lines.append(Text())
            lines[-1].append_text(clickable(cell, option))
        return lines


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
        if press.key in [str(number) for number in range(1, min(len(options), 9) + 1)]:
            self.row.choose(options[int(press.key) - 1])
            return True
        step = {"right": 1, "l": 1, "space": 1, "left": -1, "h": -1}.get(press.key)
        if step := step or {"next_tab": 1, "previous_tab": -1}.get(press.id):
            self.row.choose(options[(options.index(self.value) + step) % len(options)])
        return bool(step)


class TickList(RowList[Row]):
    gutter_width = 6

    def __init__(
        self, columns: Sequence[Column[Row]], rows: Sequence[Row], ticked: Iterable[int]
    ) -> None:
        super().__init__(columns, rows)
        self.ticked = set(ticked)

    def tick(self, places: Iterable[int]) -> None:
        self.ticked ^= set(places)
        self.refresh()
        self.post_message(Changed())

    def gutter(self, at: int) -> list[Segment]:
        box, style = ("[x] ", "good") if at in self.ticked else ("[ ] ", "muted")
        return [*super().gutter(at), Segment(box, self.painter.styles[style])]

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
        ticked: Iterable[int] = (),
        when: When = None,
        *,
        tall: bool = False,
    ) -> None:
        self.list: TickList[Any] = TickList(columns, rows, ticked)
        super().__init__(name, label, self.list, when, tall)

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
