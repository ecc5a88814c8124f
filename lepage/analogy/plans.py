"""A plan: how three terms are cut into pieces, and which pieces make the fourth.

Row 0 is the head. Each later row is a piece: where it ends in A, B and C, and the stretch of B
or C that D takes. Every candidate is written as a plan, so D never holds outside material.
"""

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline
from lepage.metric.symbols import Symbols

Plan = NDArray[np.int64]

PIECES, EXCHANGED, FORCED = range(3)
A_END, B_END, C_END, SOURCE, FIRST, LAST = range(6)
COLUMNS = 6
FROM_B, FROM_C = range(2)


@inline
def begin(plan: Plan, exchanged: bool) -> None:
    """Start a plan; with `exchanged`, its B is the equation's C and its C the equation's B."""
    plan[0, PIECES] = 0
    plan[0, EXCHANGED] = exchanged
    plan[0, FORCED] = 0


@inline
def add_piece(plan: Plan, i: int, j: int, k: int, source: int, first: int, last: int) -> None:
    piece = plan[0, PIECES] + 1
    plan[0, PIECES] = piece
    plan[piece, A_END] = i
    plan[piece, B_END] = j
    plan[piece, C_END] = k
    plan[piece, SOURCE] = source
    plan[piece, FIRST] = first
    plan[piece, LAST] = last


@inline
def spell(plan: Plan, b: Symbols, c: Symbols, out: Symbols, end: int) -> int:
    """Write D into `out` from `end` on, and return the new end."""
    for piece in range(1, plan[0, PIECES] + 1):
        source = b if plan[piece, SOURCE] == plan[0, EXCHANGED] else c
        for place in range(plan[piece, FIRST], plan[piece, LAST]):
            out[end] = source[place]
            end += 1
    return end


@inline
def shared_after(x: Symbols, i: int, y: Symbols, j: int) -> int:
    """The length of the common prefix of `x[i:]` and `y[j:]`."""
    most = min(len(x) - i, len(y) - j)
    length = 0
    while length < most and x[np.uint64(i + length)] == y[np.uint64(j + length)]:
        length += 1
    return length


@inline
def shared_before(x: Symbols, i: int, y: Symbols, j: int) -> int:
    """The length of the common suffix of `x[:i]` and `y[:j]`."""
    most = min(i, j)
    length = 0
    while length < most and x[np.uint64(i - 1 - length)] == y[np.uint64(j - 1 - length)]:
        length += 1
    return length


@inline
def stands_at(x: Symbols, i: int, y: Symbols, j: int, length: int) -> bool:
    """Whether `x[i:i + length]`, which must exist, stands in `y` at `j`."""
    if j < 0 or j + length > len(y):
        return False
    matched = 0
    while matched < length and x[np.uint64(i + matched)] == y[np.uint64(j + matched)]:
        matched += 1
    return matched == length
