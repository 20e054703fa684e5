"""One line of a decision log: what a store has no field for."""

from typing import Any, Literal, NamedTuple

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


_SHOWN = ("to", "into", "task", "note", "reason", "until")
