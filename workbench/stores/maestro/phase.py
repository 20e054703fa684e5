"""The phase that `.workflow/state.json` says is under way. Every field comes in several shapes."""

import re
from typing import Any

from workbench.model.errors import BadFile
from workbench.stores.structured import load_json

Record = dict[str, Any]


class State:
    def __init__(self, text: str | None, path: str) -> None:
        try:
            data = load_json(text, path) if text else {}
        except BadFile as bad:
            data, self.why_none = {}, f"{path} is broken at line {bad.problem.line}"
        else:
            self.why_none = f"{path} names none" if text else f"there is no {path}"
        self._data: Record = data if isinstance(data, dict) else {}
        current = self._data.get("current_milestone")
        milestones = _records(self._data.get("milestones"))
        self._milestone = next((m for m in milestones if current and current in _names(m)), {})
        self._artifacts = [
            artifact
            for artifact in _records(self._data.get("artifacts"))
            if not self._milestone or artifact.get("milestone") in [*_names(self._milestone), None]
        ]

    def current(self) -> int | None:
        executing = self._phases(type="execute", status="in_progress")
        planned = _numbers(self._milestone.get("phases"))
        busy = self._phases(status="in_progress")
        done = self._phases(type="execute", status="completed")
        # A stored phase goes stale once artifacts are kept.
        stored = [] if self._data.get("artifacts") else _numbers([self._data.get("current_phase")])
        found = executing or [n for n in planned if n in busy] or stored
        return next(iter(found or (n for n in planned if n not in done)), None)

    def slug(self, phase: int) -> str:
        slugs = self._milestone.get("phase_slugs")
        if isinstance(slugs, dict) and isinstance(slug := slugs.get(str(phase)), str) and slug:
            return slug
        for artifact in self._artifacts:
            if found := re.search(rf"-P0*{phase}-([^/]+)", str(artifact.get("path"))):
                return found[1]
        return f"phase-{phase}"

    def _phases(self, **wanted: str) -> list[int]:
        matching = (a for a in self._artifacts if all(a.get(k) == v for k, v in wanted.items()))
        return _numbers([artifact.get("phase") for artifact in matching])


def _records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _names(milestone: Record) -> list[object]:
    return [milestone.get("id"), milestone.get("name")]


def _numbers(phases: object) -> list[int]:
    """From 2, "2", "2. Reports" or {"id": 2}."""
    numbers = []
    for phase in phases if isinstance(phases, list) else []:
        keys = ("number", "phase", "id")
        spellings = [phase.get(key) for key in keys] if isinstance(phase, dict) else [phase]
        found = (re.match(r"(?:p|phase[ -]?)?0*([1-9]\d{0,5})\b", str(s), re.I) for s in spellings)
        numbers += [int(number[1]) for number in found if number][:1]
    return numbers
