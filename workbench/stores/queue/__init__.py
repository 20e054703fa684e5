"""Vultron's file queue: one proposal a file, which moves to `plan/history/` once it is decided."""

from workbench.stores.queue.store import STORE

__all__ = ["STORE"]
