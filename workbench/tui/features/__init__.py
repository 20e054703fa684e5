"""What is added to the four panes. Each module has a `FEATURE`: see `tui.extension`."""

MODULES = ("team", "review", "sessions", "skills", "handback")
