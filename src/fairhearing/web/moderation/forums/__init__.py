"""The forums that the server moderates by itself, one to a file, and what they share."""
