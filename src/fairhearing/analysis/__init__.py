"""Scores and ratings to findings, a package for each command."""
