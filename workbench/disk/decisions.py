"""The decision logs: append-only JSON Lines that merge by union."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from workbench.disk.reading import read_text
from workbench.disk.repository import DECISION_LOG
from workbench.model.decision import VERSION, Decision, Scope
from workbench.model.errors import BadFile, Problem, check_version
from workbench.text.strings import storable
from workbench.text.structured import load_json

if TYPE_CHECKING:
    from workbench.model.plan import Append

LOG = DECISION_LOG
_TEXT_KEYS = ("id", "time", "who", "verb", "ref", "path", "title")


def read_decisions(file: str, path: str, scope: Scope) -> tuple[list[Decision], list[Problem]]:
    try:
        return parse_decisions(read_text(file, path) or "", path, scope)
    except BadFile as error:
        return [], [error.problem]


def parse_decisions(text: str, path: str, scope: Scope) -> tuple[list[Decision], list[Problem]]:
    decisions, problems = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                decisions.append(_decision(load_json(line, path, number), path, number, scope))
            except BadFile as error:
                problems.append(error.problem)
    return decisions, problems


def append_edits(decisions: Iterable[Decision], logs: Mapping[Scope, str]) -> list["Append"]:
    from workbench.model.plan import Append

    rows: dict[Scope, list[str]] = {}
    for decision in map(_with_titles_masked, decisions):
        row = {"v": VERSION} | {key: getattr(decision, key) for key in (*_TEXT_KEYS, "data")}
        line = storable(json.dumps(row, ensure_ascii=False))
        rows.setdefault(decision.scope, []).append(line + "\n")
    edits = [Append(logs[scope], "".join(lines)) for scope, lines in rows.items()]
    if any(edit.path == LOG for edit in edits):
        attributes = f"{os.path.dirname(LOG)}/.gitattributes"
        edits.append(Append(attributes, "", header="decisions.jsonl merge=union\n"))
    return edits


def _with_titles_masked(decision: Decision) -> Decision:
    """No line leaves a log, so an edit that takes a secret out of a title must not put it there."""
    from workbench.text.safety import mask_secrets

    if decision.scope == "private":
        return decision
    becomes = decision.data.get("becomes")
    masked = {"becomes": mask_secrets(becomes)} if isinstance(becomes, str) else {}
    return decision._replace(title=mask_secrets(decision.title), data=decision.data | masked)


def _masked(decision: Decision) -> Decision:
    """An earlier release may have quoted from a session what it did not know for a secret."""
    if not (decision.data.get("session") and isinstance(note := decision.data.get("note"), str)):
        return decision
    from workbench.text.safety import mask_secrets

    return decision._replace(data=decision.data | {"note": mask_secrets(note, loosely=True)})


def _decision(row: object, path: str, line: int, scope: Scope) -> Decision:
    if isinstance(row, dict):
        check_version(row.get("v"), VERSION, path, line)
        texts = [row[key] for key in _TEXT_KEYS if isinstance(row.get(key), str)]
        is_whole = len(texts) == len(_TEXT_KEYS) and isinstance(row.get("data"), dict)
        if row.get("v") == VERSION and is_whole:
            return _masked(Decision._make([*texts, row["data"], scope]))
    raise BadFile(Problem(path, line, "Not a decision", "Correct the line or remove it"))
