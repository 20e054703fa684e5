"""The parts of the screen. None of them reads a file."""
