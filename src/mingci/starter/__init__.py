"""Rebuilding the word vectors and the model that the package carries."""
