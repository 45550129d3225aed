"""Seeds. Each game has a generator of its own, so no result depends on how the games were shared out."""

import numpy as np

from plyground.system.files import digest


def derive_seed(*purpose: object) -> int:
    """Unrelated seeds for different purposes, such as (run seed, "selfplay", generation)."""
    return int(digest(*map(str, purpose)), 16) >> 1


def generator(seed: int, number: int) -> np.random.Generator:
    """The random stream of one game or position."""
    return np.random.default_rng([seed, number])
