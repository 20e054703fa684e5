"""Small records of our own, such as counts and times of runs. Losing one loses no knowledge."""

import json
from contextlib import suppress
from typing import NamedTuple, TypeVar

from workbench.disk.folders import write_private
from workbench.disk.reading import read_text
from workbench.model.errors import BadFile

VERSION = 1
Record = TypeVar("Record", bound=NamedTuple)


def load_record(file: str, empty: Record) -> Record:
    """A missing or damaged file gives `empty`, whose values also say each field's type."""
    with suppress(BadFile, ValueError, TypeError, LookupError, OverflowError):
        saved = json.loads(read_text(file) or "")
        if saved["version"] == VERSION:
            return empty._make(type(blank)(saved[name]) for name, blank in empty._asdict().items())
    return empty


def save_record(file: str, record: NamedTuple) -> None:
    write_private(file, json.dumps({"version": VERSION, **record._asdict()}).encode())
