"""Octopus's `.octopus/proposals/`: one Markdown file a proposal, of every kind."""

from workbench.stores.proposals.store import FOLDER, STORE, TEAM_PATTERN, is_team_pattern

__all__ = ["FOLDER", "STORE", "TEAM_PATTERN", "is_team_pattern"]
