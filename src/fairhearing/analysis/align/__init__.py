"""From ratings to findings: groups against each other, their predictions, and moderators."""
