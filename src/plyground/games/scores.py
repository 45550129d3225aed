"""Two scales for a position's worth: a value from -1 to 1, and centipawns, which alpha-beta and UCI engines use."""

from math import atanh, tanh

from plyground.games.compiling import kernel

SCALE = 600
"""A lead of this many centipawns is a value of tanh(1) = 0.76."""
NEARLY_WON = 1 - 1e-9


@kernel
def value_of(centipawns: float) -> float:
    return tanh(centipawns / SCALE)


@kernel
def centipawns_of(value: float) -> float:
    return SCALE * atanh(max(-NEARLY_WON, min(NEARLY_WON, value)))
