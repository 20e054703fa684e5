"""Data only: entries, plans, settings, errors."""

from collections.abc import Callable

# Long work calls it with how much is done, and how much there is in all.
Progress = Callable[[int, int], None]
