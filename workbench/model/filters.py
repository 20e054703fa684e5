"""Which entries a list or a search is about."""

from typing import Literal, NamedTuple

from workbench.model.entry import Kind, Status

# "best" is by score, and newest first without words. "queue" is by rank, then oldest first.
# "impact" is by repositories, occurrences and confirmations, most first.
Order = Literal["best", "newest", "oldest", "queue", "impact", "title"]


class Filter(NamedTuple):
    """Every condition must hold. Within `kinds` and `statuses` any one will do."""

    kinds: tuple[Kind, ...] = ()
    statuses: tuple[Status, ...] = ()
    # None is both.
    archived: bool | None = False
    personal: bool | None = None
    category: str | None = None
    tags: tuple[str, ...] = ()
    phase: int | None = None
    lens: str | None = None
    domain: str | None = None
    store: str | None = None
    path: str | None = None
    pinned: bool | None = None
