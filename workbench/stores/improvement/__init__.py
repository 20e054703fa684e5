"""`.learnings/`: LEARNINGS.md, ERRORS.md and FEATURE_REQUESTS.md of the self-improving agent."""

from workbench.stores.improvement.store import STORE

__all__ = ["STORE"]
