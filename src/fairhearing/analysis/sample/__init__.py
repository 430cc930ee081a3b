"""Drawing comments for people to rate."""
