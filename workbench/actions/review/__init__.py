"""Two or more people vote their way through an agenda, and leave minutes."""

# Here, because the app watches it from the start and should import no more for that.
FOLDER = ".workbench/review"
