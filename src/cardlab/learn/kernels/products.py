"""A matrix product for narrow layers on the CPU, with the bias and the ReLU in the same pass.

A tile of the result stays in vector registers while its terms are added, and gets its bias and
its ReLU there, where a matrix library would need a further pass over memory for each. Each sum
runs in one fixed order, so the result does not depend on the processor's vector width.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from cardlab.core.jit import inline, kernel

_LANES = 16 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 8  # float32 values in a register
_INDEX = ir.IntType(64)
_ROWS = 4  # of a tile. Three registers wide, it takes 12 of AVX2's 16, and its operands take the rest.
_LONG, _TERMS = 256, 48  # A long sum is taken this many terms at a time, so that its operands stay in the cache.


def labels(count: int) -> list[Any]:
    """0, 1, ... as NumPy integers. Numba would compile a kernel afresh for each Python constant passed to it."""
    return list(np.arange(count))


# What happens to a product last: nothing; negative results become 0; or those do at which `out` was not positive.
PLAIN, RELU, RELU_BACKWARD = labels(3)


@kernel
def product(a: np.ndarray, b: np.ndarray, plus: np.ndarray, out: np.ndarray, ending: int) -> None:
    """out = a @ b + plus, in float32. Each row of `plus` serves an equal run of rows; with no rows it is 0.

    `a` may be a transposed view. The other arrays are contiguous.
    """
    last, columns = len(out) - 1, out.shape[1]
    block = _TERMS if len(b) >= _LONG and ending == PLAIN else len(b)
    for first in range(0, len(b), block):
        terms, start = (first, min(first + block, len(b))), out if first else plus
        run = np.uint32(len(out) // max(len(start), 1))
        arrays, steps = (a, b, start, out), (len(start) > 0, ending == RELU, ending == RELU_BACKWARD)
        # Columns may be computed twice, if that does not read what the first time wrote.
        may_overlap = columns > 16 and first == 0 and ending != RELU_BACKWARD
        for i in range(0, len(out), _ROWS):
            rows = i, min(i + 1, last), min(i + 2, last), min(i + 3, last)  # A short tile repeats its last row.
            starts = _run_of(rows[0], run), _run_of(rows[1], run), _run_of(rows[2], run), _run_of(rows[3], run)
            column = 0
            while column < columns:
                left = columns - column
                if left >= 3 * _LANES and left != 4 * _LANES:
                    column += _wide_tile(arrays, rows, starts, column, terms, steps)
                elif left >= 2 * _LANES:
                    column += _narrow_tile(arrays, rows, starts, column, terms, steps)
                elif left >= 16 or (left > 8 and may_overlap):
                    column = min(column, columns - 16)
                    column += _tile_of_16(arrays, rows, starts, column, terms, steps)
                elif left >= 8:
                    column += _tile_of_8(arrays, rows, starts, column, terms, steps)
                elif left >= 3:
                    column += _tile_of_3(arrays, rows, starts, column, terms, steps)
                else:
                    column += _tile_of_1(arrays, rows, starts, column, terms, steps)


@inline
def _run_of(row: int, run: np.uint32) -> np.uint32:
    return np.uint32(row) // run


@kernel
def sum_runs(x: np.ndarray, scale: float, out: np.ndarray) -> None:
    """Each row of `out` becomes the sum of an equal run of the rows of `x`, times `scale`."""
    length, columns = len(x) // len(out), x.shape[1]
    for run in range(len(out)):
        rows = run * length, (run + 1) * length
        if columns >= 16:
            for column in range(0, columns, 16):
                _sum_of_16((x, out), rows, run, min(column, columns - 16), np.float32(scale))
        else:
            for column in range(columns):
                _sum_of_1((x, out), rows, run, column, np.float32(scale))


@kernel
def transpose(x: np.ndarray, scale: float, out: np.ndarray) -> None:
    for i in range(len(out)):
        for j in range(len(x)):
            out[i, j] = np.float32(scale) * x[j, i]


class _Vectors:
    """LLVM's code for vectors of float32. An array is its Numba type and its value."""

    def __init__(self, context: Any, builder: Any, lanes: int) -> None:
        self._context, self._builder, self._type = context, builder, ir.VectorType(ir.FloatType(), lanes)
        self.zero = self._type(None)

    def address(self, array: Any, row: Any, column: Any) -> Any:
        (kind, value), builder = array, self._builder
        view = self._context.make_array(kind)(self._context, builder, value)
        return cgutils.get_item_pointer(self._context, builder, kind, view, [builder.zext(row, _INDEX), column])

    def load(self, *place: Any) -> Any:
        return self._builder.load(self._builder.bitcast(self.address(*place), self._type.as_pointer()), align=4)

    def store(self, vector: Any, *place: Any) -> None:
        self._builder.store(vector, self._builder.bitcast(self.address(*place), self._type.as_pointer()), align=4)

    def add_product(self, total: Any, scalar: Any, vector: Any) -> None:
        """*total += scalar × vector"""
        builder, lanes = self._builder, self._type.count
        kind = ir.FunctionType(self._type, [self._type] * 3)
        fma = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{lanes}f32")
        first = builder.insert_element(self.zero, scalar, _INDEX(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes)(None))
        builder.store(builder.call(fma, [spread, vector, builder.load(total)]), total)


def _tile(width: int) -> Any:
    """A function that computes `_ROWS` by `width` results and returns `width`, written in LLVM."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _Vectors(context, builder, lanes := min(width, _LANES))
        columns = [builder.add(arguments[3], _INDEX(offset)) for offset in range(0, width, lanes)]
        arrays, rows, starts, terms, (adds, clamps, gated) = (
            cgutils.unpack_tuple(builder, arguments[place]) for place in (0, 1, 2, 4, 5)
        )
        a, b, start, out = zip(signature.args[0], arrays, strict=True)

        zero = vectors.zero
        sums = {(i, column): cgutils.alloca_once_value(builder, zero) for i in range(_ROWS) for column in columns}
        with builder.if_then(adds):
            for (i, column), total in sums.items():
                builder.store(vectors.load(start, starts[i], column), total)
        with cgutils.for_range(builder, terms[1], start=terms[0]) as loop:
            factors = {column: vectors.load(b, loop.index, column) for column in columns}
            for (i, column), total in sums.items():
                vectors.add_product(total, builder.load(vectors.address(a, rows[i], loop.index)), factors[column])
        with builder.if_then(clamps):
            for total in sums.values():
                value = builder.load(total)
                builder.store(builder.select(builder.fcmp_ordered("<", value, zero), zero, value), total)
        with builder.if_then(gated):
            for (i, column), total in sums.items():
                is_open = builder.fcmp_ordered(">", vectors.load(out, rows[i], column), zero)
                builder.store(builder.select(is_open, builder.load(total), zero), total)
        for (i, column), total in sums.items():
            vectors.store(builder.load(total), out, rows[i], column)
        return _INDEX(width)

    def typed(_: Any, arrays: Any, rows: Any, starts: Any, column: Any, terms: Any, steps: Any) -> Any:
        return numba.int64(arrays, rows, starts, numba.int64, terms, steps), generate

    return intrinsic(typed)


def _sum(width: int) -> Any:
    """A function that sums `width` columns over a run of rows, written in LLVM."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vectors, (arrays, rows, run, column, scale) = _Vectors(context, builder, width), arguments
        x, out = zip(signature.args[0], cgutils.unpack_tuple(builder, arrays), strict=True)
        (first, last), total = cgutils.unpack_tuple(builder, rows), cgutils.alloca_once_value(builder, vectors.zero)
        with cgutils.for_range(builder, last, start=first) as loop:
            vectors.add_product(total, scale, vectors.load(x, loop.index, column))
        vectors.store(builder.load(total), out, run, column)

    def typed(_: Any, arrays: Any, rows: Any, run: Any, column: Any, scale: Any) -> Any:
        return numba.void(arrays, rows, numba.int64, numba.int64, scale), generate

    return intrinsic(typed)


_tile_of_1, _tile_of_3, _tile_of_8, _tile_of_16 = map(_tile, (1, 3, 8, 16))
_narrow_tile, _wide_tile = _tile(2 * _LANES), _tile(3 * _LANES)
_sum_of_1, _sum_of_16 = map(_sum, (1, 16))
