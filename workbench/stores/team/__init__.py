"""What team mode reads and writes: review logs and their sources, fleet files, candidates."""
