"""Vector operations for Numba kernels.

A signal holds 64 rows in each word, and a `Lanes` value holds one float for each bit of a word. Numba cannot turn
a word into a vector mask by itself, so these few operations are written in LLVM's own vector types, which it
lowers to whatever the processor has. Every lane is computed alone, so all processors give the same result.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WORD = 64
STRIDE = 8  # words that `look_up` computes at once

_FLOATS = ir.VectorType(ir.FloatType(), WORD)
_WORDS = ir.VectorType(ir.IntType(WORD), STRIDE)


class _LanesType(types.Type):
    pass


Lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _emit(signature: Any, build: Callable[..., Any]) -> tuple[Any, Any]:
    return signature, lambda context, builder, _, values: build(builder, *values)


def _repeat(builder: Any, scalar: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, vector: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return _emit(Lanes(types.float32), lambda builder, scalar: _repeat(builder, scalar, _FLOATS))


@intrinsic
def where(_: Any, word: Any, if_set: Any, if_clear: Any) -> Any:
    mask = ir.VectorType(ir.IntType(1), WORD)
    return _emit(
        Lanes(types.uint64, Lanes, Lanes),
        lambda builder, bits, first, second: builder.select(builder.bitcast(bits, mask), first, second),
    )


def _unary(name: str) -> Any:
    def build(builder: Any, value: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WORD}f32"), [value])

    return intrinsic(lambda _, value: _emit(Lanes(Lanes), build))


def _define_operator(symbol: Any, instruction: str) -> None:
    def build(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, right)

    apply = intrinsic(lambda _, left, right: _emit(Lanes(Lanes, Lanes), build))
    overload(symbol)(lambda left, right: (lambda left, right: apply(left, right)) if left == Lanes else None)


absolute, square_root = _unary("fabs"), _unary("sqrt")
_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


@intrinsic
def load(_: Any, array: Any, group: Any) -> Any:
    """The 64 floats that start at flat index 64 × `group` of a contiguous float32 array."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        offset = builder.mul(values[1], values[1].type(WORD))
        return builder.load(_address(context, builder, array, values[0], offset, _FLOATS), align=4, typ=_FLOATS)

    return Lanes(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, group: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        offset = builder.mul(values[1], values[1].type(WORD))
        builder.store(values[2], _address(context, builder, array, values[0], offset, _FLOATS), align=4)

    return types.void(array, types.intp, Lanes), build


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of a word's lowest set bit."""
    return _emit(types.intp(types.uint64), lambda builder, bits: builder.cttz(bits, ir.IntType(1)(1)))


@intrinsic
def look_up(_: Any, words: Any, table: Any, inputs: Any, output: Any, step: Any) -> Any:
    """Apply a truth table to `STRIDE` words, `step` words after the flat offsets `inputs` and `output`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        array, bits, offsets, target, shift = values

        def address(offset: Any) -> Any:
            return _address(context, builder, words, array, builder.add(offset, shift), _WORDS)

        offsets = cgutils.unpack_tuple(builder, offsets)
        cells = [builder.and_(builder.lshr(bits, bits.type(cell)), bits.type(1)) for cell in range(1 << len(offsets))]
        level = [_repeat(builder, builder.neg(cell), _WORDS) for cell in cells]
        for offset in offsets:
            pin = builder.load(address(offset), align=8, typ=_WORDS)
            pairs = zip(level[::2], level[1::2], strict=True)
            level = [builder.xor(low, builder.and_(pin, builder.xor(low, high))) for low, high in pairs]
        builder.store(level[0], address(target), align=8)

    return types.void(words, types.uint64, inputs, types.intp, types.intp), build
