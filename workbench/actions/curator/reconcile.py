"""What a model's advice really amounts to, for each skill that it wants gone."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from workbench.actions.curator.advice import Advice, Claim, Operation


class Verdict(NamedTuple):
    name: str
    # None is a pruning: nothing takes it in.
    into: str | None
    # Which signal decided: "declaration", "summary", "audit" or "none".
    signal: str
    # Targets that the model named, and that neither exist nor are created.
    invented: tuple[str, ...]
    reason: str


def reconcile(advice: Advice, existing: Collection[str]) -> list[Verdict]:
    """Its own declaration is trusted most, then its summary, then an audit of its operations."""
    declared = {op.name: op.absorbed_into for op in advice.operations if op.action == "delete"}
    known = {*existing, *(op.name for op in advice.operations if op.action == "create")}
    going = list(dict.fromkeys([*declared, *advice.claims]))
    surviving = known.difference(going)
    verdicts = []
    for name in going:
        claim = advice.claims.get(name, Claim(None, ""))
        declaration = declared.get(name)
        signals = {
            "declaration": declaration and declaration.strip(),
            "summary": claim.into,
            "audit": _audit(name, advice.operations, surviving),
        }
        invented = tuple(dict.fromkeys(t for t in signals.values() if t and t not in known))
        found = ((signal, target) for signal, target in signals.items() if target in surviving)
        signal, into = next(found, ("none", None))
        if signals["declaration"] == "":
            signal, into = "declaration", None
        elif into is None and name in advice.claims and claim.into is None:
            signal = "summary"
        verdicts.append(Verdict(name, into, signal, invented, claim.reason))
    return verdicts


def _audit(name: str, operations: Sequence[Operation], surviving: Collection[str]) -> str | None:
    """The surviving skill whose new text, or new file's path, names this one."""
    spelled = "[-_]".join(map(re.escape, re.split("[-_]", name)))
    mention = re.compile(rf"(?<![\w-]){spelled}(?![\w-])")
    for op in operations:
        written = filter(None, (op.content, op.new_string, op.file_path, op.file_content))
        if op.name in surviving and any(map(mention.search, written)):
            return op.name
    return None
