"""A result to a document, a module or package for each command."""
