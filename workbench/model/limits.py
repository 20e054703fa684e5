"""Sizes past which input is refused at once. Each is far above real use."""

FILE_BYTES = 1024**3
# Files that are parsed whole. JSON Lines files are read a line at a time.
DOCUMENT_BYTES = 64 * 1024**2
LINE_BYTES = 1024**2
YAML_BYTES = 1024**2
NESTING = 64
YAML_ALIASES = 100
# Values after aliases are expanded.
YAML_NODES = 200_000
