"""Data only: entries, plans, settings, errors."""
