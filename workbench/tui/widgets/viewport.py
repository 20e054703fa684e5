"""A window on any number of lines, of which only those in view are made.

It keeps its own offset: a ScrollView lays the screen out again whenever its length changes, which
here is with every key.
"""

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from workbench.tui.ink import Ink

_WHEEL = 3


class Inked(Widget):
    """A widget that draws its lines with the app's ink."""

    ALLOW_SELECT = False
    _paper = Style.null()

    @property
    def ink(self) -> Ink:
        ink: Ink = self.app.ink  # type: ignore[attr-defined]
        return ink

    def draw(self, y: int) -> Strip:
        raise NotImplementedError

    def restyle(self) -> None:
        """The theme has changed."""
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._paper = self.rich_style
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        strip = self.draw(y).adjust_cell_length(self.size.width, Style.null())
        return strip.apply_style(self._paper)


class Viewport(Inked):
    top = 0

    @property
    def length(self) -> int:
        raise NotImplementedError

    @property
    def room(self) -> int:
        """How many lines are in view."""
        return max(self.size.height, 1)

    @property
    def line_width(self) -> int:
        """The last column is the scroll bar's."""
        return max(self.size.width - 1, 0)

    def scroll_top(self, top: int) -> None:
        top = max(min(top, self.length - self.room), 0)
        if top != self.top:
            self.top = top
            self.refresh()

    def step(self, lines: int) -> None:
        self.scroll_top(self.top + lines)

    def navigate(self, action: str) -> bool:
        """Carry out one of the action table's moves, if `action` is one."""
        page, whole = max(self.room - 1, 1), self.length
        moves = {"down": 1, "up": -1, "page_down": page, "page_up": -page}
        if (lines := (moves | {"top": -whole, "bottom": whole}).get(action)) is not None:
            self.step(lines)
        return lines is not None

    def with_bar(self, strip: Strip, y: int) -> Strip:
        strip = strip.adjust_cell_length(self.line_width, Style.null())
        room, length = self.room, self.length
        if length <= room:
            return strip
        size = max(room * room // length, 1)
        start = round((room - size) * self.top / (length - room))
        if not start <= y < start + size:
            return strip
        return Strip([*strip, Segment("▐", self.ink.styles["faint"])], self.size.width)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.scroll_top(self.top + _WHEEL)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.scroll_top(self.top - _WHEEL)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        at = event.get_content_offset(self)
        if at and at.x == self.line_width and self.length > self.room:
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self.app.mouse_captured is self:
            share = event.get_content_offset_capture(self).y / max(self.size.height - 1, 1)
            self.scroll_top(round(share * (self.length - self.room)))

    def on_mouse_up(self) -> None:
        self.release_mouse()


def clickable(text: Text, target: str) -> Text:
    """`target` is "run:" and an action's id, or "show:" and a pane, then maybe ":" and a tab."""
    text.stylize(Style.from_meta({"target": target}))
    return text
