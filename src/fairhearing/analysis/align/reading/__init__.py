"""Files of ratings, however they are laid out, read into `Ratings`."""
