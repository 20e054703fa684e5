"""What in the learnings, facts and rules repeats, conflicts, or has gone out of date."""
