"""What is added to the four panes. Each module has a `FEATURE`: see `tui.extension`."""

MODULES: list[str] = [
    # One module of this package a line.
]
