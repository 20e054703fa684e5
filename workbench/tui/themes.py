"""The app's own two themes. Any of Textual's works as well."""

from textual.theme import BUILTIN_THEMES, Theme

from workbench.model.errors import Misuse

_OWN = (
    Theme(
        "dark",
        primary="#7aa2f7",
        secondary="#7dcfff",
        accent="#bb9af7",
        success="#9ece6a",
        warning="#e0af68",
        error="#f7768e",
        foreground="#d5daf0",
        background="#16171f",
        surface="#1e202c",
        panel="#292c3d",
    ),
    Theme(
        "light",
        primary="#2757c4",
        secondary="#0b6e84",
        accent="#7a3eb8",
        success="#26733a",
        warning="#935a00",
        error="#bf2741",
        foreground="#232634",
        background="#fbfaf7",
        surface="#f2f0ea",
        panel="#e3e1da",
        dark=False,
    ),
)
THEMES = {theme.name: theme for theme in _OWN} | BUILTIN_THEMES
DEFAULT = "dark"
# It uses the terminal's own foreground and background, which is all that NO_COLOR leaves.
COLOURLESS = "ansi-dark"


def checked(name: str) -> str:
    if name not in THEMES:
        raise Misuse(f"There is no theme '{name}'", f"Use one of: {', '.join(THEMES)}")
    return name
