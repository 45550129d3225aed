"""Statistics of scores, with no game in them."""
