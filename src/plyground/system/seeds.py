"""Seeds. Each game has a generator of its own, so no result depends on how the games were shared out."""

import numpy as np

from plyground.system.files import digest


def derive_seed(*purpose: object) -> int:
    """Hash a purpose, such as (run seed, "selfplay", generation), to a 63-bit seed unrelated to any other."""
    return int(digest(*map(str, purpose)), 16) >> 1


def generator(seed: int, number: int) -> np.random.Generator:
    """Return the random number generator of the game or position with this number."""
    return np.random.default_rng([seed, number])
