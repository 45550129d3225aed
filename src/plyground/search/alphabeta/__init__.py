"""Alpha-beta, on a hand-written evaluation, a network or an NNUE. `negamax` is its heart, `deepening` the way in."""
