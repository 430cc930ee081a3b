"""The protocols in which callers ask for scores, one to a file."""
