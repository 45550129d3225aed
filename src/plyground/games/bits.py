"""Bit operations and hashing for kernels. Keep to uint64: mixed with int64, Numba makes it a float."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core.cgutils import false_bit
from numba.extending import intrinsic, overload

from plyground.games.compiling import KERNEL_OPTIONS, Function, kernel

ZERO = np.uint64(0)
ONE = np.uint64(1)
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # SplitMix64's increment


def _compiled_as(instruction: Callable[[Any, Any], Any]) -> Callable[[Function], Function]:
    """Make compiled code run the LLVM `instruction` in place of a function of one 64-bit word. Python runs its body."""

    def typed(_: Any, bits: Any) -> Any:
        return types.int64(bits), lambda _context, builder, _signature, arguments: instruction(builder, arguments[0])

    def register(function: Function) -> Function:
        machine_code = intrinsic(typed)

        def implementation(bits):  # type: ignore[no-untyped-def]  # Numba compares the signatures
            return lambda bits: machine_code(bits)

        overload(function, jit_options=KERNEL_OPTIONS)(implementation)
        return function

    return register


@_compiled_as(lambda builder, bits: builder.ctpop(bits))
def count_bits(bits: np.uint64 | int) -> int:
    return int(bits).bit_count()


@_compiled_as(lambda builder, bits: builder.sub(bits.type(63), builder.ctlz(bits, false_bit)))
def highest_bit(bits: np.uint64) -> int:
    """The index of the highest set bit."""
    return int(bits).bit_length() - 1


@kernel
def lowest_bit(bits: np.uint64) -> int:
    """The index of the lowest set bit."""
    return count_bits(~bits & (bits - ONE))


@kernel
def mix64(bits: np.uint64) -> np.uint64:
    """Hash a word with SplitMix64's finaliser, in which every input bit flips about half of the output bits."""
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> 31)
