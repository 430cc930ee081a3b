"""One reader for each way of laying rows out in a file."""
