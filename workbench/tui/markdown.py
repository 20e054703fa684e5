"""Stored Markdown, rendered. Nothing in it is dropped, followed or obeyed."""

import re
from collections.abc import Iterable
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement
from rich.padding import Padding
from rich.text import Text

from workbench.text.opening import PART_NAME
from workbench.text.strings import counted, visible
from workbench.tui.blocks import BLANK, plain

_LONGEST = 40_000
# Longer lines are hard to read.
_WIDEST = 110
# Without HTML, `Vec<T>` and <!-- comments --> stay on screen. An image is shown as its link.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable(["image", "reference"])


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Padding(Text(self.text.plain.rstrip(), "code"), (0, 0, 0, 2))


class StoredMarkdown(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
    }

    def __init__(self, text: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = _PARSER.parse(visible(text[:_LONGEST]))
        self._left_out = max(len(text) - _LONGEST, 0)
        _keep_literal(self.parsed)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        options = options.update_width(min(options.max_width, _WIDEST))
        lines = console.render_lines(_Rendered(self), options, pad=False, new_lines=True)
        # Rich puts a blank line above a list, even when the list comes first.
        first = next((at for at, line in enumerate(lines) if len(line) > 1), 0)
        yield from (segment for line in lines[first:] for segment in line)
        if self._left_out:
            yield BLANK
            yield plain(f"… and {counted(self._left_out, 'more character')} in the file", "muted")


class _Rendered:
    def __init__(self, markdown: Markdown) -> None:
        self._markdown = markdown

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        return Markdown.__rich_console__(self._markdown, console, options)


def _keep_literal(tokens: Iterable[Token]) -> None:
    """An entity such as &#x202e; becomes a character only as it is parsed."""
    for token in tokens:
        token.content = visible(token.content)
        _keep_literal(token.children or ())
        _keep_code_marks(token.children or [])
        _keep_parts_apart(token.children or [])


def _keep_parts_apart(inline: list[Token]) -> None:
    """Markdown would run "Mistake: …" and the "Fix: …" below it into one line."""
    for at, token in enumerate(inline):
        if token.type == "softbreak":
            following = "".join(each.content for each in inline[at + 1 : at + 6])
            if re.match(PART_NAME, following):
                token.type = "hardbreak"


def _keep_code_marks(inline: list[Token]) -> None:
    """`__init__.py` and `src/*/tests/*.py` hold no emphasis, though Markdown finds some."""
    opened: list[int] = []
    for end, token in enumerate(inline):
        if token.type in ("em_open", "strong_open"):
            opened.append(end)
        elif token.type in ("em_close", "strong_close"):
            start = opened.pop()
            before = inline[start - 1].content[-1:] if start else ""
            inside = "".join(each.content for each in inline[start:end])
            if _is_code(token.markup, before, inside):
                for mark in (inline[start], token):
                    mark.type, mark.tag, mark.nesting, mark.content = "text", "", 0, mark.markup


def _is_code(mark: str, before: str, inside: str) -> bool:
    is_dunder = mark == "__" and inside.isidentifier()
    touches_a_word = before.isascii() and (before.isalnum() or before in ("/", "."))
    return is_dunder or touches_a_word or inside.startswith(("/", "."))
