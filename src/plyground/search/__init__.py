"""Looking ahead: one Monte Carlo tree search, with rollouts or a network at its leaves, and alpha-beta."""
