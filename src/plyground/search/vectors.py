"""The one operation that a pattern network needs: adding up chosen rows of a table, with the CPU's vector instructions.

Numba would keep the running sum in memory. The loop is therefore written for LLVM, Numba's compiler, which keeps a
block of sums in registers and picks the instructions that this CPU has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from plyground.games.compiling import Floats, kernel

BLOCK = 32  # the columns that are summed at once; a table's width must be a multiple of it
CACHE_LINE = 64  # bytes


def in_blocks(values: NDArray[Any], dtype: type) -> NDArray[Any]:
    """A copy whose rows are padded with zeros to whole blocks, and which starts at the start of a cache line."""
    shape = (*values.shape[:-1], -(-values.shape[-1] // BLOCK) * BLOCK)
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    padded: NDArray[Any] = memory[start : start + size].view(dtype).reshape(shape)
    padded[..., : values.shape[-1]] = values
    return padded


@kernel
def sum_rows(
    out: NDArray[Any], first: NDArray[Any], table: NDArray[Any], rows: NDArray[np.int32], scales: Floats | None
) -> None:
    """out = first + the sum of table[row] * scales[row] over the `rows`. A table of integers takes no scales."""
    for column in range(0, table.shape[1], BLOCK):
        _sum_block(out, first, table, rows, scales, column)


@intrinsic  # type: ignore[untyped-decorator]
def _sum_block(_: Any, out: Any, first: Any, table: Any, rows: Any, scales: Any, column: Any) -> Any:
    """`sum_rows` for the block that starts at `column`. The arguments are Numba's types, and `write` emits the code."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def array(position: int) -> Any:
            return context.make_array(signature.args[position])(context, builder, arguments[position])

        def block_at(data: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(data, [builder.add(offset, arguments[5])]), vector.as_pointer())

        vector = ir.VectorType(context.get_data_type(table.dtype), BLOCK)
        zero = context.get_constant(types.intp, 0)
        table_array = array(2)
        row_array = array(3)
        width = builder.extract_value(table_array.shape, 1)
        total = cgutils.alloca_once_value(builder, builder.load(block_at(array(1).data, zero), align=1))
        with cgutils.for_range(builder, row_array.nitems) as loop:
            row = builder.sext(builder.load(builder.gep(row_array.data, [loop.index])), zero.type)
            block = builder.load(block_at(table_array.data, builder.mul(row, width)), align=1)
            if scales == types.none:
                builder.store(builder.add(builder.load(total), block), total)
            else:
                scale = builder.load(builder.gep(array(4).data, [row]))
                scaled = builder.fmul(block, _repeated(builder, vector, scale), flags=["contract"])
                builder.store(builder.fadd(builder.load(total), scaled, flags=["contract"]), total)
        builder.store(builder.load(total), block_at(array(0).data, zero), align=1)

    return types.none(out, first, table, rows, scales, column), write


def _repeated(builder: Any, vector: Any, number: Any) -> Any:
    """A vector that has the number in every lane."""
    first_lane = builder.insert_element(vector(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first_lane, first_lane, ir.VectorType(ir.IntType(32), BLOCK)(None))
