"""Vectors of eight float32 lanes, which numba kernels can hold in registers.

numba vectorises only an innermost loop, and sums its lanes each time that it ends.
The features' loops are short, so they work on eight filters at a time instead.
LLVM maps a vector to whatever registers the processor has. Vectors take ``+``, ``-``
and ``*``. Arrays must be C-contiguous float32, and indices are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
)

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(types.Type):
    pass


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_vector = _VectorType("float32x8")


def _pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Return the address of ``array[index]``, from a call's first two arguments."""
    kind = signature.args[0]
    if (kind.dtype, kind.layout) != (types.float32, "C"):
        raise TypeError(f"Vectors need contiguous float32, not {kind}.")
    array = context.make_array(kind)(context, builder, values[0])
    index = cgutils.unpack_tuple(builder, values[1])
    return cgutils.get_item_pointer(context, builder, kind, array, index)


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.VectorType(ir.IntType(32), LANES)(lanes)
    )


def _repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return _shuffle(builder, first, [0] * LANES)


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """Return a number in every lane."""
    return _vector(types.float32), lambda _, builder, __, args: _repeat(builder, *args)


@intrinsic
def load_splat(_: Any, array: Any, index: Any) -> Any:
    """Return ``array[index]`` in every lane, for a tuple of indices."""

    def emit(context: Any, builder: Any, *call: Any) -> Any:
        return _repeat(builder, builder.load(_pointer(context, builder, *call)))

    return _vector(array, index), emit


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Return the eight values from ``array[index]`` on."""

    def emit(context: Any, builder: Any, *call: Any) -> Any:
        start = builder.bitcast(_pointer(context, builder, *call), _VECTOR.as_pointer())
        return builder.load(start, align=4)

    return _vector(array, index), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write eight values from ``array[index]`` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = _pointer(context, builder, signature, values)
        builder.store(values[2], builder.bitcast(start, _VECTOR.as_pointer()), align=4)

    return types.void(array, index, _vector), emit


def _lanewise(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """Make a function of two vectors, from one that emits its instructions."""

    @intrinsic
    def function(_: Any, a: Any, b: Any) -> Any:
        return _vector(a, b), lambda _, builder, __, args: emit(builder, *args)

    return function


def _across(choose: Callable[[Any, Any, Any], Any]) -> Any:
    """Make a function that puts the chosen one of a vector's lanes in all of them."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        (vector,) = values
        for distance in (1, 2, 4):
            others = [lane ^ distance for lane in range(LANES)]
            vector = choose(builder, vector, _shuffle(builder, vector, others))
        return vector

    return intrinsic(lambda _, vector: (_vector(vector), emit))


def _choice(test: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(test, a, b), a, b)


def _indicator(test: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: builder.uitofp(
        builder.fcmp_ordered(test, a, b), _VECTOR
    )


def _define(operation: Any, instruction: str) -> None:
    # "contract" lets a product and a sum become one instruction.
    lower_builtin(operation, _vector, _vector)(
        lambda _, builder, __, args: getattr(builder, instruction)(
            *args, flags=["contract"]
        )
    )
    type_callable(operation)(
        lambda _: lambda a, b: _vector if a == b == _vector else None
    )


maximum, minimum = _lanewise(_choice(">")), _lanewise(_choice("<"))
highest_lane, lowest_lane = _across(_choice(">")), _across(_choice("<"))
#: These give 1 in the lanes where they hold, and 0 in the others.
greater, equal = _lanewise(_indicator(">")), _lanewise(_indicator("=="))
_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
