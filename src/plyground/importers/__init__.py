"""Other programs' game files, turned into records."""
