"""Which moderator to run, and at what threshold, from a few hundred labels."""
