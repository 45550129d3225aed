"""Played games: what is kept of each, the files that hold them, and their replay into training examples."""
