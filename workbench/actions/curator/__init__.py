"""The curator: it proposes and reports, and changes nothing else."""
