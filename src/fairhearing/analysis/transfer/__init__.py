"""Carrying a threshold and a scale over from one moderator to another."""
