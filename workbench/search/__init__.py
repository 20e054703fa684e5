"""Tokens, queries, and an index that follows the files."""
