"""Kernels that compare a row with many columns at once, one column in each vector lane."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import kernel
from lepage.metric.strings import count_bits, myers_step
from lepage.metric.symbols import Offsets, Packed
from lepage.metric.weights import Costs, gap_cost

Matrix = NDArray[Any]

_COST_LANES = 64


@kernel
def bits_in_lanes(
    rows: Packed,
    columns: Packed,
    chosen: Offsets,
    alphabet_size: int,
    replaces: bool,
    state: NDArray[Any],
    out: Matrix,
) -> None:
    """Myers' algorithm with one chosen column in each lane, so that the inner loops vectorise.

    The distance is the length of the row plus the rises and minus the falls down the last
    column of the table. Without `replaces` it comes from the longest common subsequence, which
    gains a symbol for each cleared bit of `up` (Crochemore and others 2001). A column that is
    too long for its lane gets a meaningless number.
    """
    up, down, used = state[0], state[1], state[2]
    lane, size, width = state.dtype.type, len(up), 8 * state.itemsize
    zero, one = np.uint64(0), np.uint64(1)
    # Row 0 of the masks serves the symbols that no column of the block has.
    masks = np.empty((min(alphabet_size, size * width) + 1, size), state.dtype)
    mask_row = np.zeros(alphabet_size, np.int32)
    for start in range(0, len(chosen), size):
        block = chosen[start : start + size]
        lanes, filled = len(block), 1
        masks[0] = 0
        for n in range(lanes):
            bit = one
            first, last = columns.starts[block[n]], columns.starts[block[n] + 1]
            for place in range(first, min(last, first + width)):
                symbol = columns.symbols[place]
                if mask_row[symbol] == 0:
                    mask_row[symbol] = filled
                    masks[filled] = 0
                    filled += 1
                masks[mask_row[symbol], n] |= bit
                bit += bit
            used[n] = bit - one
        for row in range(len(out)):
            first, last = rows.starts[row], rows.starts[row + 1]
            for n in range(lanes):
                up[n], down[n] = ~zero, zero
            for place in range(first, last):
                at = np.uint64(mask_row[rows.symbols[place]])
                if replaces:
                    for n in range(lanes):
                        up[n], down[n], _, _ = myers_step(masks[at, n], up[n], down[n], one, zero)
                else:
                    for n in range(lanes):
                        up[n] = (up[n] + (up[n] & masks[at, n])) | (up[n] & ~masks[at, n])
            for n in range(lanes):
                falls = down[n] if replaces else lane(~up[n])
                # The width keeps the difference above zero.
                rises = lane(lane(width) + count_bits(lane(up[n] & used[n])))
                up[n] = rises - count_bits(lane(falls & used[n]))
            if block[-1] - block[0] == lanes - 1:
                cells = out[row, block[0] :]
                for n in range(lanes):
                    cells[n] = np.int64(up[n]) + (last - first - width)
            else:
                for n in range(lanes):
                    out[row, np.uint64(block[n])] = np.int64(up[n]) + (last - first - width)
        for n in range(lanes):
            for place in range(columns.starts[block[n]], columns.starts[block[n] + 1]):
                mask_row[columns.symbols[place]] = 0


@kernel
def costs_in_lanes(
    rows: Packed, columns: Packed, chosen: Offsets, costs: Costs, out: Matrix
) -> None:
    """The recurrence of `next_row`, for columns that are `chosen` in order of length.

    `replacing[s, j, n]` is the cost of replacing a symbol whose row of `costs` is s with symbol j
    of lane n, if the two differ.
    """
    cell, other = out.dtype.type, len(costs) - 2
    for start in range(0, len(chosen), _COST_LANES):
        block = chosen[start : start + _COST_LANES]
        lanes, width = len(block), columns.starts[block[-1] + 1] - columns.starts[block[-1]]
        symbols = np.zeros((width, lanes), np.int32)
        gaps = np.zeros((width, lanes), out.dtype)
        replacing = np.zeros((other + 1, width, lanes), out.dtype)
        for n in range(lanes):
            for j in range(columns.starts[block[n] + 1] - columns.starts[block[n]]):
                symbols[j, n] = symbol = columns.symbols[columns.starts[block[n]] + j]
                gaps[j, n] = gap_cost(costs, symbol)
                for s in range(other + 1):
                    replacing[s, j, n] = costs[s, min(symbol, other)]
        above, below = (
            np.empty((width + 1, lanes), out.dtype),
            np.empty((width + 1, lanes), out.dtype),
        )
        for row in range(len(out)):
            above[0] = 0
            for j in range(width):
                for n in range(lanes):
                    above[j + 1, n] = above[j, n] + gaps[j, n]
            for symbol in rows.symbols[rows.starts[row] : rows.starts[row + 1]]:
                gap, table = cell(gap_cost(costs, symbol)), replacing[min(symbol, other)]
                below[0] = above[0, 0] + gap
                for j in range(width):
                    for n in range(lanes):
                        cost = table[j, n]
                        kept = cell(above[j, n] + cell(cost * (symbols[j, n] != symbol)))
                        below[j + 1, n] = min(
                            kept, cell(above[j + 1, n] + gap), cell(below[j, n] + gaps[j, n])
                        )
                above, below = below, above
            for n in range(lanes):
                out[row, block[n]] = above[
                    columns.starts[block[n] + 1] - columns.starts[block[n]], n
                ]
