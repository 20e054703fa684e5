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
        """Such as "Confirmed by Sam in PR-12: the totals match"."""
        words = [_DONE.get(self.verb, self.verb.capitalize())]
        words += [
            f"{key} {self.data[key]}" for key in ("to", "into", "until") if self.data.get(key)
        ]
        words.append(f"by {self.who}")
        if where := self.data.get("task") or self.data.get("session"):
            words.append(f"in {where}")
        why = self.data.get("note") or self.data.get("reason")
        return " ".join(words) + (f": {why}" if why else "")


_DONE = {
    "archive": "Archived",
    "cite": "Cited",
    "confirm": "Confirmed",
    "demote": "Demoted",
    "doubt": "Doubted",
    "edit": "Edited",
    "fail": "Failure recorded",
    "fresh": "Found in use",
    "merge": "Kept in a merge",
    "move": "Moved",
    "pin": "Pinned",
    "promote": "Promoted",
    "prune": "Pruned",
    "reject": "Rejected",
    "restore": "Restored",
    "retag": "Tagged",
    "snooze": "Snoozed",
    "stale": "Found stale",
    "supersede": "Merged",
    "tag": "Tagged",
    "team-merge": "Given another group",
    "team-rule": "Made a team rule",
    "team-tick": "Members ticked",
    "team-untick": "Members unticked",
    "unpin": "Unpinned",
}


def new_id() -> str:
    return os.urandom(6).hex()


def stamp(after: str | None = None) -> str:
    """The time, in a form that sorts as text, and later than `after` even on a coarse clock."""
    moment = now()
    if after:
        moment = max(moment, datetime.fromisoformat(after) + timedelta(microseconds=1))
    return moment.isoformat(timespec="microseconds")
