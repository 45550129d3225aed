"""Choosing a move by looking ahead. Start with `mcts` for Monte Carlo tree search, or with `alphabeta.negamax`."""
