"""Arithmetic on 16 floats at once, for kernels.

LLVM vectorises long loops, but unrolls one of 16 into single operations, three times as slow.
Indices count through a contiguous float32 array of any shape, and are not checked.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, overload

from lepage.syntax.chart.tables import Floats

LANES = 16

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)


def lanes_dot(x: Floats, i: Any, y: Floats, j: Any) -> Any:
    """x[i : i + LANES] . y[j : j + LANES]"""
    return x.flat[i : i + LANES] @ y.flat[j : j + LANES]


def lanes_add(x: Floats, i: Any, factor: Any, y: Floats, j: Any, keep: bool) -> None:
    """x[i : i + LANES] = factor * y[j : j + LANES], plus what was there if ``keep``."""
    x.flat[i : i + LANES] = factor * y.flat[j : j + LANES] + (x.flat[i : i + LANES] if keep else 0)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _dot(typing: Any, x: Any, i: Any, y: Any, j: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a = builder.load(_address(context, builder, x, *values[:2]), align=4)
        b = builder.load(_address(context, builder, y, *values[2:]), align=4)
        kind = ir.FunctionType(_FLOAT, [_FLOAT, _VECTOR])
        total = get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(total, [_FLOAT(-0.0), builder.fmul(a, b)], fastmath=("reassoc",))

    return types.float32(x, types.intp, y, types.intp), emit


def _add(typing: Any, x: Any, i: Any, factor: Any, y: Any, j: Any, keep: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        target = _address(context, builder, x, *values[:2])
        first = builder.insert_element(_VECTOR(None), values[2], _INT(0))
        factors = builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))
        source = builder.load(_address(context, builder, y, *values[3:5]), align=4)
        scaled = builder.fmul(factors, source)
        summed = builder.fadd(builder.load(target, align=4), scaled)
        builder.store(builder.select(values[5], summed, scaled), target, align=4)
        return context.get_dummy_value()

    return types.none(x, types.intp, types.float32, y, types.intp, types.boolean), emit


# The plain functions above are the definitions, and what runs when the compiler is switched off.
_compiled_dot, _compiled_add = intrinsic(_dot), intrinsic(_add)
_BUILT_IN = {"forceinline": True, "_nrt": False}
overload(lanes_dot, _BUILT_IN, strict=False)(
    lambda *_: lambda x, i, y, j: _compiled_dot(x, i, y, j)
)
overload(lanes_add, _BUILT_IN, strict=False)(
    lambda *_: lambda x, i, factor, y, j, keep: _compiled_add(x, i, factor, y, j, keep)
)
