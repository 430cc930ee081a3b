"""Sentences, languages, topics and places in a text."""
