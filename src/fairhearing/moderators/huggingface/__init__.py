"""The `hf` kind: a classifier from the Hugging Face hub or a folder."""
