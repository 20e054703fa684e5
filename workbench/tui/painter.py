"""Turns blocks into lines of the screen, in the theme's colours.

Styles are named by meaning: muted, faint, primary, secondary, accent, good, warn, bad, heading,
key, code, match, added, removed and cursor. Each is one whole style name, and can't be combined.
"""

import io
import re
from collections.abc import Callable, Iterable, Sequence

from rich import _wrap
from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from rich.theme import Theme as RichTheme
from textual.color import Color
from textual.content import Content
from textual.strip import Strip
from textual.theme import Theme

from workbench.model.text import visible

# Rich breaks lines only at spaces, which leaves Chinese and Japanese ragged, and has no setting
# for it. With this, a line may also end after any such character and the punctuation that follows.
_DENSE = "\u3040-\u30ff\u3400-\u9fff"
_wrap.re_word = re.compile(
    rf"\s*(?:[（「『《]*[{_DENSE}][，。、；：！？）」』》]*|[^\s{_DENSE}]+)\s*"
)

Highlights = Callable[[str], Sequence[tuple[int, int]]]
_HUES = {
    **{name: name for name in ("primary", "secondary", "accent")},
    "good": "success",
    "warn": "warning",
    "bad": "error",
}
_MARKDOWN = {
    "heading": ("h1", "h2", "table.header"),
    "strong": ("h3", "h4", "h5", "h6"),
    "code": ("code", "code_block"),
    "muted": ("block_quote", "link_url", "item.bullet", "item.number"),
    "faint": ("hr", "table.border"),
    "primary": ("link",),
}


class Painter:
    def __init__(self, theme: Theme) -> None:
        self.styles = _styles(theme)
        markdown = {f"markdown.{n}": self.styles[s] for s, ns in _MARKDOWN.items() for n in ns}
        self._console = Console(
            file=io.StringIO(),
            theme=RichTheme(self.styles | markdown),
            markup=False,
            emoji=False,
            highlight=False,
            legacy_windows=False,
            width=80,
            height=25,
        )

    def line(self, text: Text) -> Strip:
        """One line, however long."""
        segments = list(text.render(self._console))
        if text.style:
            segments = list(Segment.apply_style(segments, self._console.get_style(text.style)))
        return _strip(segments)

    def content(self, text: Text) -> Content:
        """For what Textual draws itself, such as a border's title."""
        return Content.from_rich_text(_as_text(self.line(text)))

    def lines(
        self, blocks: Iterable[RenderableType], width: int, highlights: Highlights | None = None
    ) -> list[Strip]:
        options = self._console.options.update_width(max(width, 8))
        rendered = (self._console.render_lines(block, options, pad=False) for block in blocks)
        strips = [_strip(line) for lines in rendered for line in lines]
        return [self.lit(strip, highlights) for strip in strips] if highlights else strips

    def lit(self, strip: Strip, highlights: Highlights) -> Strip:
        if not (spans := highlights(strip.text)):
            return strip
        text = _as_text(strip)
        for start, end in spans:
            text.stylize("match", start, end)
        return self.line(text)


def _as_text(strip: Strip) -> Text:
    return Text.assemble(*((piece.text, piece.style or "") for piece in strip))


def _strip(segments: Iterable[Segment]) -> Strip:
    """The last guard: whatever a block holds, nothing that a terminal obeys gets past."""
    return Strip(Segment(visible(s.text), s.style or Style.null()) for s in segments)


def _styles(theme: Theme) -> dict[str, Style]:
    variables = theme.to_color_system().generate()
    hues = {name: Color.parse(variables[variable]) for name, variable in _HUES.items()}
    if theme.ansi:
        styles = {name: Style(color=hue.rich_color) for name, hue in hues.items()}
        styles |= dict.fromkeys(("muted", "faint"), Style(dim=True))
        styles |= {"cursor": Style(reverse=True), "resting": Style(bold=True)}
        styles |= {"added": styles["good"], "removed": styles["bad"]}
        styles["match"] = styles["warn"] + Style(bold=True, underline=True)
    else:
        paper, pen = Color.parse(variables["background"]), Color.parse(variables["foreground"])
        hues = {name: _readable(hue, paper, pen) for name, hue in hues.items()}
        styles = {name: Style(color=hue.rich_color) for name, hue in hues.items()}

        def wash(colour: Color, strength: float) -> Style:
            return Style(bgcolor=paper.blend(colour, strength).rich_color)

        styles |= {
            "muted": Style(color=paper.blend(pen, 0.66).rich_color),
            "faint": Style(color=paper.blend(pen, 0.28).rich_color),
            "cursor": wash(hues["primary"], 0.22 if theme.dark else 0.15),
            "resting": wash(pen, 0.07),
            "added": styles["good"] + wash(hues["good"], 0.1),
            "removed": styles["bad"] + wash(hues["bad"], 0.1),
            "match": styles["warn"] + Style(bold=True, underline=True),
        }
    bold = Style(bold=True)
    return styles | {
        "strong": bold,
        "heading": styles["primary"] + bold,
        "key": styles["accent"] + bold,
        "code": styles["secondary"],
        "leaving": styles["muted"] + Style(strike=True),
    }


def _readable(hue: Color, paper: Color, pen: Color) -> Color:
    """Some themes mean their colours for fills, and they are too close to the paper for text."""
    return hue if abs(hue.brightness - paper.brightness) > 0.35 else hue.blend(pen, 0.45)
