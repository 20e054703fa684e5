"""Discovery, locks, the atomic writer and the journal: the only code that writes user files."""
