"""Bit tricks and random numbers for kernels. Numba turns uint64 mixed with int64 into a float: keep to uint64."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from plyground.games.arrays import Record
from plyground.games.compiling import kernel

ZERO = np.uint64(0)
ONE = np.uint64(1)
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def _count_bits(_: Any, bits: Any) -> Any:
    return types.int64(bits), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


count_bits = intrinsic(_count_bits)
"""The number of set bits in a 64-bit word, in one machine instruction."""


@kernel
def lowest_bit(bits: np.uint64) -> int:
    """The index of the lowest set bit."""
    return int(count_bits(~bits & (bits - ONE)))


@kernel
def scramble(bits: np.uint64) -> np.uint64:
    """SplitMix64's finaliser: every input bit flips about half of the output bits."""
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> 31)


@kernel
def random_below(owner: Record, limit: int) -> int:
    """A uniform whole number under `limit`, from the generator state in the record's `random` field."""
    owner.random += GOLDEN_RATIO
    return int(np.int64(((scramble(owner.random) >> 32) * np.uint64(limit)) >> 32))
