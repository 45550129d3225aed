"""Alpha-beta, on a hand-written evaluation, a network or an NNUE. `negamax` is the main loop, and `driver` runs it."""
