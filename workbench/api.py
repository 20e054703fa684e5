"""The documented Python API. These names and signatures are kept from release to release."""

from workbench.actions.archive import archive, reject, restore
from workbench.actions.capture import add
from workbench.actions.demote import demote
from workbench.actions.edit import edit, merge
from workbench.actions.evidence import confirm, fail
from workbench.actions.export import export
from workbench.actions.marks import pin, snooze, tag
from workbench.actions.move import move
from workbench.actions.promote import Promotion, promote
from workbench.actions.prune import candidates as prune_candidates
from workbench.actions.prune import prune
from workbench.model.entry import Draft, Entry
from workbench.model.errors import Conflict, Refusal
from workbench.model.filters import Filter
from workbench.model.plan import Plan
from workbench.workspace import Workspace

__all__ = [
    "Conflict",
    "Draft",
    "Entry",
    "Filter",
    "Plan",
    "Promotion",
    "Refusal",
    "Workspace",
    "add",
    "archive",
    "confirm",
    "demote",
    "edit",
    "export",
    "fail",
    "merge",
    "move",
    "pin",
    "promote",
    "prune",
    "prune_candidates",
    "reject",
    "restore",
    "snooze",
    "tag",
]
