"""What a plan did to one file, in the form that the journal keeps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench.disk.folders import within
from workbench.disk.lines import Change, Lines
from workbench.model.errors import Conflict
from workbench.model.plan import Move


class Step(NamedTuple):
    path: str
    changes: Sequence[Change]
    existed: bool
    exists: bool
    # Of the file as it was, to bring a removed one back.
    bom: bool
    mode: int | None

    def revert(self, lines: Lines) -> None:
        if self.exists and not lines.exists:
            raise Conflict(f"{lines.path} is gone", "Nothing was changed; put the file back first")
        if not lines.exists:
            lines.bom = self.bom
        for change in reversed(self.changes):
            lines.revert(change)
        lines.exists = self.existed or bool(lines.lines)

    def after(self, moves: Sequence[Move]) -> "Step":
        """The same step, under the name that `moves` gave its file."""
        path = self.path
        for move in moves:
            if within(path, move.path):
                path = move.to + path.removeprefix(move.path)
        return self._replace(path=path)

    def as_json(self) -> dict[str, Any]:
        changes = [
            change._asdict()
            | {side: [line.decode() for line in getattr(change, side)] for side in _SIDES}
            for change in self.changes
        ]
        return self._asdict() | {"changes": changes}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Step":
        changes = [
            Change(**change | {side: [line.encode() for line in change[side]] for side in _SIDES})
            for change in saved["changes"]
        ]
        return cls(**saved)._replace(changes=changes)


_SIDES = ("old", "new")
