"""Create, change and merge skills."""
