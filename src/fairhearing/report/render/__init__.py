"""A document to HTML, the terminal or figure files."""
