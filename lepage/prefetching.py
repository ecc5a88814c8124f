"""A hint to the processor that a kernel will soon read some rows of a large table."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

_CACHE_LINE = 64


def prefetch(table: Any, first: Any, rows: Any) -> None:
    """Start to load `rows` rows from `first` on. It changes nothing, and cannot fail."""


@intrinsic  # type: ignore[untyped-decorator]
def _load_soon(_context: Any, address: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer, number = builder.inttoptr(arguments[0], cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, number(0), number(3), number(1)])  # Read, keep, data.

    return types.void(types.intp), generate


@overload(prefetch, inline="always")
def _compiled(table, first, rows):  # type: ignore[no-untyped-def]
    def load(table, first, rows):  # type: ignore[no-untyped-def]
        start = types.intp(table.ctypes.data) + first * table.strides[0]
        for at in range(start - start % _CACHE_LINE, start + rows * table.strides[0], _CACHE_LINE):
            _load_soon(at)

    return load
