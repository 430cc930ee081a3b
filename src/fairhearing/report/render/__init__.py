"""A document to HTML or the terminal."""
