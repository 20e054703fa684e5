"""One module a format: text to entries, and an intent to edits. No I/O."""
