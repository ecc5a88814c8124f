"""Kernels for the edit distance between two arrays of symbols."""

from typing import Any

import numpy as np
from numba import config
from numba.extending import intrinsic
from numpy.typing import NDArray

from lepage.compiled import inline, kernel, lean
from lepage.metric.symbols import Symbols
from lepage.metric.weights import Costs, gap_cost, replace_cost

Masks = NDArray[np.uint64]
Row = NDArray[np.int64]

KEEP_OR_REPLACE, DELETE, INSERT = range(3)
# In a path, the first of those is a replacement.
KEEP = 3


def _one_instruction(context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


count_bits: Any = (
    (lambda word: int(word).bit_count()) if config.DISABLE_JIT else intrinsic(_one_instruction)
)


@inline
def myers_step(
    equal: Any, up: Any, down: Any, rise_in: Any, fall_in: Any
) -> tuple[Any, Any, Any, Any]:
    """Advance a column of the unit-weight table by one symbol (Myers 1999).

    Bit i of `up` or `down` says that cell i+1 of the column is one above or below cell i, and
    bit i of `equal` that symbol i matches. `rise_in` and `fall_in` are the change along the row
    above the column. Returns the new `up` and `down`, then the rises and falls along each row.
    """
    # Numba widens each result to 64 bits. Narrowing it at once keeps vector lanes narrow.
    lane = type(up)
    equal = lane(equal | fall_in)
    same = lane(lane(lane(lane(equal & up) + up) ^ up) | lane(equal | down))
    rise = lane(down | lane(~lane(same | up)))
    fall = lane(up & same)
    shifted = lane(lane(rise + rise) | rise_in)
    return (
        lane(lane(fall + fall) | fall_in) | lane(~lane(same | shifted)),
        shifted & same,
        rise,
        fall,
    )


@lean
def unit_distance(a: Symbols, b: Symbols, masks: Masks, row: Row) -> int:
    """The unit-weight distance, 64 symbols of `a` at a time.

    `masks` has a zero for each symbol of the alphabet and is left so. `row` is scratch as long as
    `b`: between blocks it holds the differences along the last row of the block above.
    """
    first, end_a, end_b = 0, len(a), len(b)
    while first < end_a and first < end_b and a[first] == b[first]:
        first += 1
    while first < end_a and first < end_b and a[end_a - 1] == b[end_b - 1]:
        end_a -= 1
        end_b -= 1
    one = np.uint64(1)
    for j in range(first, end_b):
        row[j] = 1
    for top in range(first, end_a, 64):
        bottom = min(top + 64, end_a)
        for i in range(top, bottom):
            masks[a[i]] |= one << np.uint64(i - top)
        last = np.uint64(bottom - top - 1)
        up, down = ~np.uint64(0), np.uint64(0)
        for j in range(first, end_b):
            up, down, rise, fall = myers_step(
                masks[b[j]], up, down, np.uint64(row[j] > 0), np.uint64(row[j] < 0)
            )
            row[j] = np.int64(rise >> last & one) - np.int64(fall >> last & one)
        for i in range(top, bottom):
            masks[a[i]] = 0
    total = end_a - first
    for j in range(first, end_b):
        total += row[j]
    return total


@inline
def first_row(b: Symbols, costs: Costs, row: Row) -> None:
    """Set `row[j]` to the distance from the empty string to `b[:j]`."""
    row[0] = 0
    for j in range(len(b)):
        row[j + 1] = row[j] + gap_cost(costs, b[j])


@inline
def next_row(above: Row, symbol: int, b: Symbols, costs: Costs, row: Row) -> int:
    """From the distances of a string to each `b[:j]`, those of the string plus `symbol`.

    d(u.s, v.t) = min(d(u, v) + replace(s, t), d(u, v.t) + gap(s), d(u.s, v) + gap(t)).
    `row` may be `above` itself. Returns the least of the new distances.
    """
    gap = gap_cost(costs, symbol)
    corner = above[0]
    left: int = corner + gap
    row[0] = least = left
    for j in range(len(b)):
        over = above[j + 1]
        left = min(
            min(corner + replace_cost(costs, symbol, b[j]), over + gap),
            left + gap_cost(costs, b[j]),
        )
        row[j + 1] = left
        least = min(least, left)
        corner = over
    return least


@lean
def weighted_distance(a: Symbols, b: Symbols, costs: Costs, cutoff: int, row: Row) -> int:
    """The distance under `costs`, or `cutoff + 1` past that. `row` has `len(b) + 1` cells."""
    first_row(b, costs, row)
    for i in range(len(a)):
        if next_row(row, a[i], b, costs, row) > cutoff:
            return cutoff + 1
    total: int = min(row[len(b)], cutoff + 1)
    return total


@kernel
def edit_path(a: Symbols, b: Symbols, costs: Costs) -> NDArray[np.int64]:
    """The edits of a cheapest way: three rows, of each one's kind and its places in `a` and `b`.

    A missing place is -1. `moves[i, j]` is the last edit from `a[:i]` to `b[:j]`.
    """
    moves = np.empty((len(a) + 1, len(b) + 1), np.uint8)
    above, row = np.empty(len(b) + 1, np.int64), np.empty(len(b) + 1, np.int64)
    first_row(b, costs, above)
    for j in range(len(b) + 1):
        moves[0, j] = INSERT
    for i in range(len(a)):
        next_row(above, a[i], b, costs, row)
        moves[i + 1, 0] = DELETE
        for j in range(len(b)):
            # Read backwards, preferring gaps leaves them late in the word, where endings are.
            if row[j + 1] == row[j] + gap_cost(costs, b[j]):
                moves[i + 1, j + 1] = INSERT
            elif row[j + 1] == above[j + 1] + gap_cost(costs, a[i]):
                moves[i + 1, j + 1] = DELETE
            else:
                moves[i + 1, j + 1] = KEEP if a[i] == b[j] else KEEP_OR_REPLACE
        above, row = row, above
    i, j, first = len(a), len(b), len(a) + len(b)
    path = np.empty((3, first), np.int64)
    while i or j:
        move, first = moves[i, j], first - 1
        i, j = i - (move != INSERT), j - (move != DELETE)
        path[0, first] = move
        path[1, first], path[2, first] = -1 if move == INSERT else i, -1 if move == DELETE else j
    return path[:, first:]
