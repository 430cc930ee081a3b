"""A folder, a pattern, several paths or a zip of many, as one table."""
