"""One line of a decision log: what a store has no field for."""

import os
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from workbench.model.times import now

# Shared decisions travel by git. The others may quote private text, so they stay with the user.
Scope = Literal["shared", "private", "personal"]
VERSION = 1


class Decision(NamedTuple):
    id: str
    time: str
    who: str
    verb: str
    ref: str
    # The entry's file (below its mount) and title, which identify it after an outside edit.
    path: str
    title: str
    data: dict[str, Any]
    scope: Scope = "shared"

    def describe(self) -> str:
        details = [f"{key}: {self.data[key]}" for key in _SHOWN if self.data.get(key)]
        return f"{self.verb} by {self.who}" + (f" ({'; '.join(details)})" if details else "")


_SHOWN = ("to", "into", "task", "note", "reason", "until", "session")


def new_id() -> str:
    return os.urandom(6).hex()


def stamp(after: str | None = None) -> str:
    """The time, in a form that sorts as text, and later than `after` even on a coarse clock."""
    moment = now()
    if after:
        moment = max(moment, datetime.fromisoformat(after) + timedelta(microseconds=1))
    return moment.isoformat(timespec="microseconds")
