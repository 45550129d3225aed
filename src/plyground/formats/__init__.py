"""Other programs' files: games, tables of labels, puzzles, openings and opening books."""
