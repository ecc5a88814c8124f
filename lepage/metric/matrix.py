"""Distances between all pairs of two lists of terms, across vector lanes and threads."""

import numpy as np

from lepage.compiled import kernel
from lepage.metric.lanes import Matrix, bits_in_lanes, costs_in_lanes
from lepage.metric.strings import unit_distance, weighted_distance
from lepage.metric.symbols import Offsets, Packed
from lepage.metric.weights import Costs
from lepage.parallel import in_order

# A column's group is the narrowest lane that it fits. Longer ones go pair by pair.
_LANE_TYPES, _WIDTHS, _LONG = (np.uint16, np.uint32, np.uint64), (16, 32, 64), 3
# Lanes that advance together: many vector registers' worth, yet within the first cache.
_BLOCK_BYTES = 1024
_JOB_COLUMNS = 8192
# A job takes some milliseconds, so that threads share the work evenly and Ctrl-C is seen.
_JOB_STEPS = 20_000_000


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
    fits = 2 * longest * int(costs.max()) < 2**31
    out = np.empty((height, len(lengths)), np.int32 if fits else np.int64)
    replace, gap = costs[0, 0], costs[0, -1]
    in_bits = len(costs) == 2 and gap == 1
    unit = bool(in_bits and replace == 1)

    def fill(job: tuple[int, int, list[tuple[int, Offsets]]]) -> None:
        first, last, passes = job
        some, part = Packed(rows.symbols, rows.starts[first : last + 1]), out[first:last]
        for group, chosen in passes:
            if group == _LONG:
                _in_pairs(some, columns, chosen, alphabet_size, costs, unit, cutoff, part)
            elif not in_bits:
                costs_in_lanes(some, columns, chosen, costs, part)
            else:
                lane = np.dtype(_LANE_TYPES[group])
                state = np.empty((3, _BLOCK_BYTES // lane.itemsize), lane)
                bits_in_lanes(some, columns, chosen, alphabet_size, unit, state, part)

    jobs = []
    row_length = 1 + int(rows.starts[-1] - rows.starts[0]) // max(height, 1)
    for start in range(0, len(lengths), _JOB_COLUMNS):
        members = np.arange(start, min(start + _JOB_COLUMNS, len(lengths)))
        passes = _passes(members, lengths[members], in_bits)
        steps = sum(
            len(chosen) << group if in_bits and group < _LONG else 1 + int(lengths[chosen].sum())
            for group, chosen in passes
        )
        span = max(1, _JOB_STEPS // (steps * row_length))
        jobs += [(first, first + span, passes) for first in range(0, height, span)]
    for _ in in_order(fill, jobs, workers=workers):
        pass
    return out


def _passes(members: Offsets, lengths: Offsets, in_bits: bool) -> list[tuple[int, Offsets]]:
    """Groups and their columns, to be run in order."""
    groups, order = np.searchsorted(_WIDTHS, lengths), np.argsort(lengths)
    usual = int(groups[order[len(order) // 2]])
    if not in_bits:
        passes = [(0, members[order[groups[order] < _LONG]]), (_LONG, members[groups == _LONG])]
    elif usual == _LONG:
        passes = [(group, members[groups == group]) for group in range(_LONG + 1)]
    else:
        # Writing whole rows is far quicker than picking cells, so the lanes that fit most columns
        # take them all, and the longer columns are then done again.
        wider = range(usual + 1, _LONG + 1)
        passes = [(usual, members), *((group, members[groups == group]) for group in wider)]
    return [(group, chosen) for group, chosen in passes if len(chosen)]
