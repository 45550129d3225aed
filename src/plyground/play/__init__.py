"""Players, the games between them, and what can be measured from those games."""
