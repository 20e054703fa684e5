"""Claude Code's memory folder: topic files, and MEMORY.md as their index or as free notes."""

from workbench.stores.claude_memory.index import load_meter
from workbench.stores.claude_memory.store import STORE

__all__ = ["STORE", "load_meter"]
