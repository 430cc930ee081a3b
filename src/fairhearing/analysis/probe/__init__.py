"""Which recalls a moderator silences, which acts it misses, and what sways it."""
