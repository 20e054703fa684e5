"""SKILL.md folders, with Hermes's usage sidecar and each agent's own place for archived skills."""

from workbench.stores.skills.store import STORE

__all__ = ["STORE"]
