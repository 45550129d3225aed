"""Alpha-beta, on a hand-written evaluation, a network or an NNUE. `negamax` is the heart, and `deepening` the way in."""
