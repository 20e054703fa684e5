"""The kept copy of every session: one private SQLite file that outlives the transcripts."""
