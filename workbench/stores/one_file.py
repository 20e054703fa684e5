"""Formats that keep one entry in a file: YAML frontmatter above a Markdown body."""

import json
from typing import Any, NamedTuple

from workbench.model.entry import Entry, Fields
from workbench.model.errors import BadFile, Problem
from workbench.model.text import one_line, visible
from workbench.stores.base import Document, digest, lines_of
from workbench.stores.freeform.writing import required
from workbench.stores.markdown import Page, label, tidy
from workbench.stores.structured import load_yaml, split_frontmatter
from workbench.stores.whole_files import conflicts


class Note(NamedTuple):
    # Keys are in lower case.
    meta: dict[str, Any]
    text: str
    heading: str
    raw: str
    problems: list[Problem]

    def said(self, *keys: str) -> str:
        """The first of these keys that has a value, on one line."""
        return next(filter(None, (_shown(self.meta.get(key)) for key in keys)), "")

    def fields(self, *without: str) -> Fields:
        shown = ((key, _shown(value)) for key, value in self.meta.items() if key not in without)
        return tuple((key.replace("_", " ").capitalize(), value) for key, value in shown if value)


def read_note(document: Document) -> Note:
    """Frontmatter that is not valid YAML is reported, and read line by line."""
    page = Page(document.text, document.path)
    problems = conflicts(page)
    parts = split_frontmatter(document.text)
    try:
        first_line = len(lines_of(parts.block)) - len(lines_of(parts.yaml))
        meta = load_yaml(parts.yaml, document.path, first_line) if parts.yaml else {}
    except BadFile as error:
        problems.insert(0, error.problem)
        labels = filter(None, map(label, lines_of(parts.yaml)))
        meta = {found.name: found.value.strip("\"'") for found in labels}
    meta = {str(key).lower(): v for key, v in meta.items()} if isinstance(meta, dict) else {}
    heading = next((found.text for found in page.headings() if found.level == 1), "")
    return Note(meta, tidy(parts.body), heading, "".join(page.lines), problems)


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_shown(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "; ".join(map(_shown, value))
    return "" if value is None else one_line(str(value))


def with_body(entry: Entry, text: str) -> str:
    """The entry's file with another body."""
    text = required(text)
    block = split_frontmatter(entry.raw).block
    if not block and split_frontmatter(text).block:
        block = "---\n---\n"
    return f"{block}\n{text}\n" if block else f"{text}\n"


def yaml_string(text: str) -> str:
    return json.dumps(visible(one_line(text)), ensure_ascii=False)


def file_ref(store: str, path: str) -> str:
    """A file is the same entry whatever it says."""
    return f"{store}-{digest(path)[:10]}"
