"""Write entries out as Markdown, JSON Lines or CSV."""

import csv
import io
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from workbench.actions.plan_builder import PlanBuilder
from workbench.actions.reader import WorkspaceReader
from workbench.model.entry import Entry
from workbench.model.errors import Refusal
from workbench.model.plan import Plan, Rewrite
from workbench.text.json_splice import dump
from workbench.text.strings import counted, one_line, storable

DEFAULT_PATHS = {
    "markdown": "artifacts/memory/learnings-export.md",
    "jsonl": "artifacts/memory/learnings-export.jsonl",
    "csv": "artifacts/memory/learnings-export.csv",
}
_COLUMNS = (
    *("ref", "id", "kind", "status", "created", "category", "domain", "tags", "title", "text"),
    *("source", "confirmed", "failed", "store", "path", "line"),
)


def export(
    reader: WorkspaceReader,
    entries: Sequence[Entry],
    form: str = "markdown",
    output: str | None = None,
) -> Plan:
    """`output` is relative to the workspace, or absolute."""
    if form not in DEFAULT_PATHS:
        raise Refusal(f"Unknown format '{form}'", f"Use one of: {', '.join(DEFAULT_PATHS)}")
    builder = PlanBuilder(reader)
    path = output_path(builder, output or DEFAULT_PATHS[form])
    old, new = builder.overlay.read(path), render(entries, form)
    count = counted(len(entries), "entry")
    if old == new:
        return builder.plan(f"{path} is up to date, with {count}")
    with builder.carrying(*entries):
        builder.write(Rewrite(path, old, new))
    return builder.plan(f"Exported {count} to {path}")


def current(reader: WorkspaceReader, entries: Sequence[Entry]) -> list[Entry]:
    """`entries` less what was superseded, and what was promoted into another of them."""
    refs, ledger = {entry.ref for entry in entries}, reader.ledger
    return [
        entry
        for entry in entries
        if entry.status != "superseded" and ledger.current(entry.promoted_to or "") not in refs
    ]


def output_path(builder: PlanBuilder, given: str, *, as_block: bool = False) -> str:
    """The path that an export may be written to, as it is shown.

    An instruction file can take one `as_block`, which its store passes over.
    """
    paths = builder.reader.paths
    path = paths.shown(os.path.expanduser(given))
    file = os.path.realpath(paths.absolute(path))
    if os.path.isdir(file):
        raise Refusal(f"{file} is a folder", "Name a file in it")
    stores = (source.store for source in paths.discover().sources if source.file == file)
    if any(store != "instructions" or not as_block for store in stores):
        raise Refusal(f"{path} is a store, so it can't take an export", "Name another file")
    # A link in the repository is not the person's choice, so following it needs their approval.
    builder.reach(file, named=os.path.isabs(path))
    return path


def render(entries: Iterable[Entry], form: str) -> str:
    return storable({"markdown": _markdown, "jsonl": _json_lines, "csv": _csv}[form](entries))


def _markdown(entries: Iterable[Entry]) -> str:
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        groups[_heading(entry)].append(entry)
    only_learnings = all(entry.kind == "learning" for group in groups.values() for entry in group)
    lines = ["# Learnings" if only_learnings else "# Knowledge", ""]
    for name in sorted(groups):
        lines += [f"## {name}", ""]
        for entry in groups[name]:
            head = [entry.created or "undated", f"`{entry.ref}`"]
            if entry.has_own_title:
                head.append(f"**{entry.title}**")
            if entry.status == "promoted" and entry.promoted_to:
                head.append(f"promoted to `{entry.promoted_to}`")
            elif entry.status != "active":
                head.append(entry.status)
            body = [f"  {line}".rstrip() for line in entry.text.strip().split("\n")]
            lines += ["- " + " · ".join(head), "", *body, ""]
    return "\n".join(lines)


def _heading(entry: Entry) -> str:
    if entry.kind == "learning":
        return one_line(entry.category or "uncategorised")
    # A hypothesis must never pass for a fact.
    return "hypothesis (unconfirmed)" if entry.kind == "hypothesis" else entry.kind


def _json_lines(entries: Iterable[Entry]) -> str:
    return "".join(dump(entry.as_json(), spaced=True) + "\n" for entry in entries)


def _csv(entries: Iterable[Entry]) -> str:
    sheet = io.StringIO()
    rows = csv.writer(sheet, lineterminator="\n")
    rows.writerow(_COLUMNS)
    rows.writerows([_cell(getattr(entry, column)) for column in _COLUMNS] for entry in entries)
    return sheet.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        value = ", ".join(value)
    if not isinstance(value, str):
        return value
    is_formula = value.lstrip().startswith(tuple("=+-@＝＋－＠")) or value.startswith(("\t", "\r"))
    return "'" * is_formula + value.replace("\r", "\n")
