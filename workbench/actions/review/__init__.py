"""Two or more people vote their way through an agenda, and leave minutes."""
