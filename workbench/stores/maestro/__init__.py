"""Maestro's `.workflow/specs/learnings.md`, and the spec files beside it."""

from workbench.stores.maestro.store import STORE

__all__ = ["STORE"]
