"""Sixteen wavelet coefficients at a time: a vector type for numba kernels.

Kernels that use it read like scalar code, and LLVM maps each operation to the machine's widest vector
instructions. Lanes cannot branch: they choose with `where`. In NumPy, such data is (block, row, lane).
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable

from ..arrays import Floats

WIDTH = 16
ALIGNMENT = 4 * WIDTH

Lanes = Any  # a vector of float32, uint32 or booleans; it exists only inside kernels
Column = Any  # the rows of one block: `column[row]` is Lanes, and no index is checked

# For helpers of kernels. They allocate nothing, so they need no reference counts.
inlined = register_jitable(forceinline=True, error_model="numpy", _nrt=False)


def aligned(shape: tuple[int, ...], dtype: Any = np.float32) -> np.ndarray:
    """Zeros that start on a cache line, so that no load of lanes straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)


def to_blocks(rows: np.ndarray) -> Floats:
    """(row, coefficient) to (block, row, lane). The last coefficient fills any spare lanes."""
    if spare := -rows.shape[1] % WIDTH:
        rows = np.pad(rows, ((0, 0), (0, spare)), "edge")
    blocks = aligned((rows.shape[1] // WIDTH, len(rows), WIDTH))
    blocks[:] = rows.reshape(len(rows), -1, WIDTH).swapaxes(0, 1)
    return blocks


def from_blocks(blocks: Floats, coefficients: int) -> Floats:
    """(..., block, row, lane) to (..., row, coefficient)."""
    rows = blocks.swapaxes(-3, -2)
    return rows.reshape(*rows.shape[:-2], -1)[..., :coefficients]


class VectorType(types.Type):
    def __init__(self, element: types.Type) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


class ColumnType(types.Type):
    def __init__(self, vector: VectorType) -> None:
        self.vector = vector
        super().__init__(f"Column({vector})")


FLOATS, BITS, MASK = VectorType(types.float32), VectorType(types.uint32), VectorType(types.boolean)
_MACHINE = {
    FLOATS: ir.VectorType(ir.FloatType(), WIDTH),
    BITS: ir.VectorType(ir.IntType(32), WIDTH),
    MASK: ir.VectorType(ir.IntType(1), WIDTH),
}
register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _MACHINE[kind]))
register_model(ColumnType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _MACHINE[kind.vector].as_pointer())
)


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: VectorType) -> Any:
    """A scalar goes into every lane."""
    if kind == vector:
        return value
    empty = ir.Constant(_MACHINE[vector], None)
    scalar = context.cast(builder, value, kind, vector.element)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_MACHINE[BITS], None))


def _define(functions: list[Callable], emitters: dict[VectorType, Callable], result: Any = None) -> None:
    """Teach numba an operator on two vectors, or on a vector and a scalar."""

    def operand(*kinds: Any) -> Any:
        return next((kind for kind in kinds if isinstance(kind, VectorType)), None)

    def typer(left: Any, right: Any) -> Any:
        vector = operand(left, right)
        return (result or vector) if vector in emitters else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = operand(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emitters[vector](builder, *(_spread(context, builder, *pair, vector) for pair in pairs))

    for function in functions:
        type_callable(function)(lambda context: typer)
        for kinds in (VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType):
            lower_builtin(function, *kinds)(lower)


def _arithmetic(instruction: str) -> Callable:
    return lambda builder, left, right: getattr(builder, instruction)(left, right, flags=["contract"])


def _comparison(symbol: str) -> Callable:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)


def _extreme(symbol: str) -> Callable:
    return lambda builder, left, right: builder.select(builder.fcmp_ordered(symbol, left, right), left, right)


def minimum(left: Lanes, right: Lanes) -> Lanes:
    """`right` where either is NaN."""


def maximum(left: Lanes, right: Lanes) -> Lanes:
    """`right` where either is NaN."""


_define([operator.add, operator.iadd], {FLOATS: _arithmetic("fadd"), BITS: ir.IRBuilder.add})
_define([operator.sub, operator.isub], {FLOATS: _arithmetic("fsub")})
_define([operator.mul, operator.imul], {FLOATS: _arithmetic("fmul")})
_define([operator.truediv], {FLOATS: _arithmetic("fdiv")})
_define([operator.and_], dict.fromkeys((BITS, MASK), ir.IRBuilder.and_))
_define([operator.or_], dict.fromkeys((BITS, MASK), ir.IRBuilder.or_))
_define([operator.xor], dict.fromkeys((BITS, MASK), ir.IRBuilder.xor))
_define([operator.lshift], {BITS: ir.IRBuilder.shl})
_define([operator.rshift], {BITS: ir.IRBuilder.lshr})
_define([operator.lt], {FLOATS: _comparison("<")}, MASK)
_define([operator.gt], {FLOATS: _comparison(">")}, MASK)
_define([operator.eq], {FLOATS: _comparison("==")}, MASK)
_define([operator.ne], {FLOATS: _comparison("!=")}, MASK)
_define([minimum], {FLOATS: _extreme("<")})
_define([maximum], {FLOATS: _extreme(">")})


def _define_unary(function: Callable, emit: Callable) -> None:
    type_callable(function)(lambda context: lambda value: FLOATS if value == FLOATS else None)
    lower_builtin(function, VectorType)(lambda context, builder, signature, values: emit(builder, values[0]))


def _llvm(name: str) -> Callable:
    def emit(builder: Any, value: Any) -> Any:
        kind = ir.FunctionType(value.type, [value.type])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
        return builder.call(function, [value])

    return emit


def sqrt(value: Lanes) -> Lanes:
    """The square root of each lane."""


_define_unary(operator.neg, ir.IRBuilder.fneg)
_define_unary(abs, _llvm("fabs"))
_define_unary(sqrt, _llvm("sqrt"))


@intrinsic
def lanes(typing: Any, value: Any) -> Any:
    """One number in every lane."""
    return FLOATS(value), lambda context, builder, _, values: _spread(
        context, builder, values[0], value, FLOATS
    )


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, other: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values[1:], (chosen, other), strict=True)
        return builder.select(values[0], *(_spread(context, builder, *pair, FLOATS) for pair in pairs))

    return FLOATS(MASK, chosen, other), lower


@intrinsic
def any_lane(typing: Any, mask: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.icmp_unsigned(
            "!=", builder.bitcast(values[0], ir.IntType(WIDTH)), ir.IntType(WIDTH)(0)
        )

    return types.boolean(MASK), lower


@intrinsic
def reinterpret(typing: Any, vector: Any) -> Any:
    """The bits of floats, or the floats that bits spell."""
    other = BITS if vector == FLOATS else FLOATS
    return other(vector), lambda context, builder, _, values: builder.bitcast(values[0], _MACHINE[other])


@intrinsic
def column(typing: Any, blocks: Any, block: Any) -> Any:
    """One block of a contiguous (block, row, lane) array, which must outlive it."""
    kind = ColumnType({types.float32: FLOATS, types.uint32: BITS}[blocks.dtype])

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(blocks)(context, builder, values[0])
        first = builder.bitcast(array.data, _MACHINE[kind.vector].as_pointer())
        return builder.gep(first, [builder.mul(values[1], builder.extract_value(array.shape, 1))])

    return (kind(blocks, types.intp), lower) if blocks.layout == "C" and blocks.ndim == 3 else None


@type_callable(operator.getitem)
def _type_load(context: Any) -> Callable:
    return lambda rows, row: rows.vector if isinstance(rows, ColumnType) else None


@type_callable(operator.setitem)
def _type_store(context: Any) -> Callable:
    return lambda rows, row, value: types.none if isinstance(rows, ColumnType) else None


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(values[0], [context.cast(builder, values[1], signature.args[1], types.intp)])


@lower_builtin(operator.getitem, ColumnType, types.Integer)
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature, values), align=4)


@lower_builtin(operator.setitem, ColumnType, types.Integer, types.Any)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    value = _spread(context, builder, values[2], signature.args[2], signature.args[0].vector)
    builder.store(value, _address(context, builder, signature, values), align=4)
    return context.get_dummy_value()
