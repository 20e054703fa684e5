"""The files that Hermes keeps beside its skills: their usage, and lists of its own skills."""

import json
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from workbench.features.skills.store.layout import MANAGED_ROOT, SIDECAR
from workbench.features.skills.store.members import Members, place_of
from workbench.model.errors import BadFile, Problem
from workbench.model.plan import Absent, Append, Edit, Replace, Rewrite
from workbench.stores.abridgement import abridged
from workbench.stores.base import Files
from workbench.text.dates import now, parse_time
from workbench.text.json_splice import children_at, member, next_after, with_values
from workbench.text.strings import lines_of
from workbench.text.structured import load_json

# `.usage.json`. A change touches only the values that it names, in the file's own layout.

Record = dict[str, Any]
_AS_HERMES: dict[str, Any] = {"indent": 2, "sort_keys": True, "ensure_ascii": False}


def read_records(text: str, path: str = SIDECAR) -> Record:
    records = load_json(text, path) if text.strip() else {}
    if not isinstance(records, dict):
        raise BadFile(Problem(path, 1, "Not a JSON object", "Correct it or remove it"))
    return records


@lru_cache(maxsize=1)
def _readable_records(text: str) -> Record:
    try:
        return read_records(text)
    except BadFile:
        return {}  # `audit` reports it once, rather than once for each skill.


def record_of(text: str, name: str) -> Record:
    record = _readable_records(text).get(name)
    return record if isinstance(record, dict) else {}


def uses(count: object) -> int:
    return int(count) if isinstance(count, int | float) and 0 < count < 2**53 else 0


def latest(*times: object) -> str | None:
    """In UTC, in a form that sorts as text."""
    moments = [moment.astimezone(now().tzinfo) for moment in map(parse_time, times) if moment]
    return max(moments).isoformat(timespec="seconds") if moments else None


def update(files: Files, name: str, **values: object) -> list[Edit]:
    """Set values in a skill's record, and count one more for each that is a `*_count`."""
    seen = abridged(files, SIDECAR, Members, lambda index: place_of(index, name))
    text = seen.layout.document.text or files.read(SIDECAR)
    # Hermes would replace a file that doesn't parse, and lose every pin. We refuse.
    records = read_records(text or "", files.absolute(SIDECAR))
    record = records.get(name)
    known = record if isinstance(record, dict) and record else _blank_record()
    for key in [key for key in values if key.endswith("_count")]:
        values[key] = uses(known.get(key)) + 1
    if text is None or not records:
        return [Rewrite(SIDECAR, text, json.dumps({name: known | values}, **_AS_HERMES))]
    neighbours = children_at(text, text.index("{"))
    own = member(neighbours, name)
    # Hermes sorts its keys, so a new one placed in order stays put when it rewrites the file.
    if own and known is record:
        changed = with_values(text, values, own.value, in_order=True)
    else:
        changed = with_values(text, {name: known | values}, in_order=True)
    if changed == text:
        return []
    if own:
        return [seen.in_file(splice(SIDECAR, text, changed, own.start, own.end))]
    # Hermes may make the record meanwhile. The neighbour's lines say where ours goes.
    beside = next_after(neighbours, name)
    end = beside.start if beside else neighbours[-1].end
    guard = Absent(SIDECAR, f"  {json.dumps(name, ensure_ascii=False)}: {{")
    return [
        guard,
        seen.in_file(splice(SIDECAR, text, changed, (beside or neighbours[-1]).start, end)),
    ]


def _blank_record() -> Record:
    unset = ("created_by", "last_used_at", "last_viewed_at", "last_patched_at", "archived_at")
    counts = dict.fromkeys(("use_count", "view_count", "patch_count"), 0)
    born = {"created_at": now().isoformat(), "state": "active", "pinned": False}
    return {**dict.fromkeys(unset), **counts, **born}


def splice(path: str, old: str, new: str, start: int, end: int) -> Replace:
    """The whole lines around `old[start:end]`, outside of which the two texts are the same."""
    start = old.rfind("\n", 0, start) + 1
    end = old.find("\n", end) + 1 or len(old)
    changed = new[start : end + len(new) - len(old)]
    return Replace(path, old[start:end], changed, old.count("\n", 0, start) + 1)


# The skills that it shipped, installed from its hub, or runs on a schedule.

_BUNDLED = f"{MANAGED_ROOT}/.bundled_manifest"
_SUPPRESSED = f"{MANAGED_ROOT}/.curator_suppressed"
_HUB = f"{MANAGED_ROOT}/.hub/lock.json"
_JOBS = "cron/jobs.json"


class Lists(NamedTuple):
    bundled: set[str]
    hub: set[str]
    scheduled: set[str]


def read_lists(files: Files) -> Lists:
    jobs = [job for job in _items(_member(files, _JOBS, "jobs")) if isinstance(job, dict)]
    named = (name for job in jobs for key in ("skill", "skills") for name in _items(job.get(key)))
    return Lists(
        _bundled(files),
        set(map(str, _items(_member(files, _HUB, "installed")))),
        {str(name).strip().rpartition("/")[2] for name in named},
    )


def suppressing(files: Files, name: str, suppressed: bool) -> list[Edit]:
    """An update of Hermes brings back an archived skill that it shipped, unless it is listed."""
    listed = f"{name}\n" in lines_of(files.read(_SUPPRESSED) or "")
    if suppressed and not listed and name in _bundled(files):
        return [Append(_SUPPRESSED, f"{name}\n")]
    return [Replace(_SUPPRESSED, f"{name}\n", "")] if listed and not suppressed else []


def _bundled(files: Files) -> set[str]:
    return {line.partition(":")[0].strip() for line in lines_of(files.read(_BUNDLED) or "")}


def _member(files: Files, path: str, key: str) -> Any:
    """Hermes too takes a list that it can't read for an empty one."""
    with suppress(BadFile):
        value = load_json(files.read(path) or "{}", path)
        return value.get(key) if isinstance(value, dict) else value
    return None


def _items(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else [value] if value else []
