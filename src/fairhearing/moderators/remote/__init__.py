"""Kinds that ask a server, one file a kind, and what they share."""
