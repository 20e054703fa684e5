"""Team mode: from recurring review findings to a shared rule, and whether it worked."""
