"""The command line."""

# The commands that an agent runs often, and waits for.
AWAITED = ("hook", "search", "list", "context")
