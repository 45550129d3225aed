"""Trained networks as folders, and the back ends that evaluate positions with them."""
