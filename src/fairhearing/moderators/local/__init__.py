"""Kinds that score on this machine, one file a kind."""
