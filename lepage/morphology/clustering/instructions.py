"""Two steps in LLVM's portable form, which numba would not make of plain loops."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

ROW = 32
LANES = 16

_BYTE, _WORD, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def _data(context: Any, builder: Any, kind: Any, array: Any, element: Any) -> Any:
    return builder.bitcast(
        context.make_array(kind)(context, builder, array).data, element.as_pointer()
    )


def _equal_bits(builder: Any, vector: Any, value: Any) -> Any:
    """A bit for each lane of the vector that equals the value."""
    count = vector.type.count
    first = builder.insert_element(vector.type(None), value, _WORD(0))
    copies = builder.shuffle_vector(first, first, ir.VectorType(_WORD, count)(None))
    equal = builder.icmp_unsigned("==", vector, copies)
    return builder.zext(builder.bitcast(equal, ir.IntType(count)), _LONG)


def _places(_: Any, row: Any, code: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _data(context, builder, row, values[0], ir.VectorType(_BYTE, ROW))
        return _equal_bits(builder, builder.load(address, align=1), values[1])

    return types.uint64(row, types.uint8), emit


def _lead_by(_: Any, masks: Any, a: Any, b: Any, steps: Any, lead: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        lanes = ir.VectorType(_WORD, LANES)
        table = _data(context, builder, masks, values[0], lanes)
        rows = [_data(context, builder, a, row, _BYTE) for row in values[1:3]]
        states = [cgutils.alloca_once_value(builder, lanes([-1] * LANES)) for _ in rows]
        with cgutils.for_range(builder, values[3]) as loop:
            for side, (row, state) in enumerate(zip(rows, states, strict=True)):
                code = builder.zext(builder.load(builder.gep(row, [loop.index])), _LONG)
                at = builder.add(builder.add(code, code), _LONG(side))
                free = builder.load(state)
                matched = builder.and_(free, builder.load(builder.gep(table, [at]), align=4))
                grown = builder.or_(builder.add(free, matched), builder.sub(free, matched))
                builder.store(grown, state)
        count_bits = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(lanes, [lanes]), f"llvm.ctpop.v{LANES}i32"
        )
        left, right = (builder.call(count_bits, [builder.load(state)]) for state in states)
        return _equal_bits(builder, builder.sub(right, left), values[4])

    return types.uint64(masks, a, b, types.int64, types.int32), emit


places: Any = intrinsic(_places)
"""`places(row, code)`: a bit for each of the `ROW` bytes of the row that is the code."""

lead_by: Any = intrinsic(_lead_by)
"""`lead_by(masks, a, b, steps, lead)`: a bit for each lane where L(a, c) - L(b, d) = `lead`.

L is the length of the longest common subsequence, by the recurrence of `_indel_distance`, on the
first `steps` codes of `a` and `b`. For each code in turn, `masks` has its places in the c of
each lane, and then in the d of each lane.
"""
