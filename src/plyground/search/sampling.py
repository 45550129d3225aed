"""Random numbers in compiled code.

Each tree has its own generator, the `rng_state` of the record `owner`, so no game depends on the others in its batch.
"""

from math import cos, exp, inf, log, pi, sqrt

import numpy as np

from plyground.games.bits import GOLDEN_RATIO, mix64
from plyground.games.compiling import Doubles, Record, kernel


@kernel
def hash_to_uniform(bits: np.uint64) -> float:
    """A number strictly between 0 and 1 that depends only on `bits`."""
    return (float(mix64(bits) >> 12) + 0.5) / 2**52


@kernel
def uniform(owner: Record) -> float:
    """Draw a number strictly between 0 and 1."""
    owner.rng_state += GOLDEN_RATIO
    return hash_to_uniform(owner.rng_state)


@kernel
def random_below(owner: Record, limit: int) -> int:
    """Draw a whole number from 0 to `limit` - 1."""
    owner.rng_state += GOLDEN_RATIO
    return int(np.int64(((mix64(owner.rng_state) >> 32) * np.uint64(limit)) >> 32))


@kernel
def log_gamma_draw(owner: Record, shape: float) -> float:
    """The logarithm of a Gamma(shape) draw, by Marsaglia and Tsang's method. With a small shape the draw underflows."""
    d = shape + 2 / 3
    while True:
        normal = sqrt(-2 * log(uniform(owner))) * cos(2 * pi * uniform(owner))
        v = (1 + normal / sqrt(9 * d)) ** 3
        if v > 0 and log(uniform(owner)) < normal**2 / 2 + d * (1 - v + log(v)):
            return log(d * v) + log(uniform(owner)) / shape


@kernel
def softmax_in_place(logits: Doubles) -> None:
    highest = -inf
    for logit in logits:
        highest = max(highest, logit)
    total = 0.0
    for index in range(len(logits)):
        logits[index] = exp(logits[index] - highest)
        total += logits[index]
    for index in range(len(logits)):
        logits[index] /= total


@kernel
def draw_index(owner: Record, chances: Doubles) -> int:
    """Draw an index by its chance. The chances sum to 1."""
    left = uniform(owner)
    drawn = 0
    for index in range(len(chances)):
        if chances[index] > 0 and left > 0:
            left -= chances[index]
            drawn = index
    return drawn
