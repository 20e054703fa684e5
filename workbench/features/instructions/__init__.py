"""The files that coding agents load by themselves: AGENTS.md, CLAUDE.md and the rules folders."""

from typing import TYPE_CHECKING

from workbench.clients import INSTRUCTION_FILES
from workbench.model.source import Format
from workbench.registry import Feature, lazy_exports

# Those in a folder further down, and those that are imported, are found by `survey`.
_AT_THE_ROOT = tuple(glob.removeprefix("**/") for glob in INSTRUCTION_FILES)

FEATURE = Feature(
    formats=(Format("instructions", _AT_THE_ROOT, ("workspace",)),),
    extends={
        "store instructions": "store:STORE",
        "tui": "tui:FEATURE",
        "detail section": "tui:reach",
        "move": "moving:plan_move",
        "add instruction": "placing:plan_instruction",
        "sections": "placing:sections_for",
        "survey": "survey:survey",
        "discover": "survey:add_surveyed",
    },
)

if TYPE_CHECKING:
    from workbench.features.instructions.families import activation, is_instruction_file
    from workbench.features.instructions.store import entries_in
else:
    __getattr__ = lazy_exports(
        __name__, families="activation is_instruction_file", store="entries_in"
    )
