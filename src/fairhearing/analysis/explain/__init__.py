"""Which words drove a verdict, and what they have in common."""
