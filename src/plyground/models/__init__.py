"""Trained networks as folders, and the evaluators that run them."""
