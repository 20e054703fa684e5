"""`learnings.jsonl`, in every dialect, and Maestro's older `lessons.jsonl`."""

from workbench.stores.jsonl.store import STORE

__all__ = ["STORE"]
