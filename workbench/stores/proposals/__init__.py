"""Octopus's `.octopus/proposals/`: one Markdown file a proposal, of every kind."""

from workbench.stores.proposals.store import FOLDER, STORE, TEAM_PATTERN

__all__ = ["FOLDER", "STORE", "TEAM_PATTERN"]
