"""The stages of `pipelines/chess`: games, labels, training, a book and a rating."""
