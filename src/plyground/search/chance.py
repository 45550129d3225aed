"""Random numbers in compiled code. Each tree has its own generator, so a game is the same in any company."""

from math import cos, exp, inf, log, pi, sqrt

import numpy as np

from plyground.games.arrays import Doubles, Record
from plyground.games.bits import GOLDEN_RATIO, scramble
from plyground.games.compiling import kernel


@kernel
def share_of(bits: np.uint64) -> float:
    """Uniform between 0 and 1, and never either."""
    return (float(scramble(bits) >> 12) + 0.5) / 2**52


@kernel
def uniform(owner: Record) -> float:
    """From the generator state in the record's `random` field."""
    owner.random += GOLDEN_RATIO
    return share_of(owner.random)


@kernel
def log_gamma_draw(owner: Record, shape: float) -> float:
    """By Marsaglia and Tsang's method. It is the draw's logarithm, since with a small shape the draw underflows."""
    d = shape + 2 / 3
    while True:
        normal = sqrt(-2 * log(uniform(owner))) * cos(2 * pi * uniform(owner))
        v = (1 + normal / sqrt(9 * d)) ** 3
        if v > 0 and log(uniform(owner)) < normal**2 / 2 + d * (1 - v + log(v)):
            return log(d * v) + log(uniform(owner)) / shape


@kernel
def softmax_in_place(logits: Doubles) -> None:
    highest, total = -inf, 0.0
    for logit in logits:
        highest = max(highest, logit)
    for index in range(len(logits)):
        logits[index] = exp(logits[index] - highest)
        total += logits[index]
    for index in range(len(logits)):
        logits[index] /= total


@kernel
def draw_index(owner: Record, chances: Doubles) -> int:
    """The chances sum to 1."""
    left, drawn = uniform(owner), 0
    for index in range(len(chances)):
        if chances[index] > 0 and left > 0:
            left, drawn = left - chances[index], index
    return drawn
