"""Measuring players: matches, ladders, puzzles and error rates."""
