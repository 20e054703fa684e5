"""A terminal workbench for curating what coding agents learn."""
