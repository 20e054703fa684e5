"""Markdown with no schema, where an entry is a bullet, a heading or a table row."""
