"""Distances between all pairs of two lists of terms, across vector lanes and threads."""

from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from lepage.compiled import in_threads, kernel
from lepage.metric.strings import myers_step, unit_distance, weighted_distance
from lepage.metric.symbols import Offsets, Packed
from lepage.metric.weights import NO_CUTOFF, UNIT, Costs

Matrix = NDArray[Any]

_LANE_TYPES = (np.uint16, np.uint32, np.uint64)
# Lanes that advance together: many vector registers' worth, yet within the first cache.
_BLOCK_BYTES = 1024
_JOB_COLUMNS = 8192
# A job takes some milliseconds, so that threads share the work evenly and Ctrl-C is seen.
_JOB_STEPS = 20_000_000


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(_: Any, bits: Any) -> Any:
    return bits(bits), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@kernel
def _in_lanes(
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
    gains a symbol for each cleared bit of `up` (Crochemore and others 2001).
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
            for place in range(columns.starts[block[n]], columns.starts[block[n] + 1]):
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
                falls = down[n] if replaces else ~up[n]
                # The width keeps the difference above zero.
                up[n] = width + _count_bits(lane(up[n] & used[n]))
                up[n] -= _count_bits(lane(falls & used[n]))
            for n in range(lanes):
                out[row, np.uint64(block[n])] = np.int64(up[n]) + (last - first - width)
        for n in range(lanes):
            for place in range(columns.starts[block[n]], columns.starts[block[n] + 1]):
                mask_row[columns.symbols[place]] = 0


@kernel
def _in_pairs(
    rows: Packed,
    columns: Packed,
    chosen: Offsets,
    alphabet_size: int,
    costs: Costs,
    unit: bool,
    cutoff: int,
    out: Matrix,
) -> None:
    masks = np.zeros(alphabet_size, np.uint64)
    for row in range(len(out)):
        b = rows.symbols[rows.starts[row] : rows.starts[row + 1]]
        scratch = np.empty(len(b) + 1, np.int64)
        for column in chosen:
            a = columns.symbols[columns.starts[column] : columns.starts[column + 1]]
            if unit:
                out[row, column] = unit_distance(a, b, masks, scratch)
            else:
                out[row, column] = weighted_distance(a, b, costs, cutoff, scratch)


def unit_matrix(
    rows: Packed, columns: Packed, alphabet_size: int, workers: int | None = None
) -> Matrix:
    """The unit-weight distances, as int32."""
    return cost_matrix(rows, columns, alphabet_size, UNIT.costs, NO_CUTOFF, workers)


def cost_matrix(
    rows: Packed,
    columns: Packed,
    alphabet_size: int,
    costs: Costs,
    cutoff: int,
    workers: int | None,
) -> Matrix:
    """The scaled distances. One that is past the cut-off may be given as any number past it."""
    height, lengths = len(rows.starts) - 1, np.diff(columns.starts)
    longest = int(max(lengths.max(initial=0), np.diff(rows.starts).max(initial=0)))
    fits = longest * int(costs.max()) < 2**31
    out = np.empty((height, len(lengths)), np.int32 if fits else np.int64)
    replace, gap = costs[0, 0], costs[0, -1]
    in_bits = len(costs) == 2 and gap == 1
    # 0, 1 and 2 are the lane types; 3 goes pair by pair.
    groups = np.searchsorted([16, 32, 64], lengths) if in_bits else np.full(len(lengths), 3)
    unit = bool(in_bits and replace == 1)

    def fill(job: tuple[int, int, int, Offsets]) -> None:
        first, last, group, chosen = job
        some = Packed(rows.symbols, rows.starts[first : last + 1])
        if group == 3:
            _in_pairs(some, columns, chosen, alphabet_size, costs, unit, cutoff, out[first:last])
        else:
            lane = np.dtype(_LANE_TYPES[group])
            state = np.empty((3, _BLOCK_BYTES // lane.itemsize), lane)
            _in_lanes(some, columns, chosen, alphabet_size, unit, state, out[first:last])

    jobs = []
    row_length = 1 + int(rows.starts[-1] - rows.starts[0]) // max(height, 1)
    for group in range(4):
        members = np.flatnonzero(groups == group)
        for start in range(0, len(members), _JOB_COLUMNS):
            chosen = members[start : start + _JOB_COLUMNS]
            steps = len(chosen) << group if group < 3 else 1 + int(lengths[chosen].sum())
            span = max(1, _JOB_STEPS // (steps * row_length))
            jobs += [(first, first + span, group, chosen) for first in range(0, height, span)]
    for _ in in_threads(fill, jobs, workers):
        pass
    return out
