"""Runs: the maximal stretches that A and B share, any of which may be a stem."""

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.changes import least_price
from lepage.analogy.plans import shared_after, shared_before
from lepage.analogy.prices import INFIX, PREFIX, SUFFIX, Prices
from lepage.compiled import inline
from lepage.metric.symbols import Symbols

Table = NDArray[np.int64]

MAX_RUNS = 128
NEVER = 1 << 40
A_END, B_END, LENGTH, REST = range(4)


@inline
def find_runs(a: Symbols, b: Symbols, runs: Table) -> int:
    """List the common prefix, the runs that end after it, and the common suffix.

    Where there are too many, the shortest are left out.
    """
    head = shared_after(a, 0, b, 0)
    runs[0, A_END] = runs[0, B_END] = runs[0, LENGTH] = head
    shortest, count = 0, MAX_RUNS
    while count == MAX_RUNS:
        shortest += 1 + shortest // 4
        count = 1
        for i in range(head + 1, len(a) + 1):
            symbol = a[i - 1]
            for j in range(head + 1, len(b) + (i < len(a))):
                if b[np.uint64(j - 1)] != symbol or (i < len(a) and j < len(b) and a[i] == b[j]):
                    continue
                length = shared_before(a, i, b, j)
                if length >= shortest and count < MAX_RUNS:
                    runs[count, A_END], runs[count, B_END], runs[count, LENGTH] = i, j, length
                    count += 1
            if count == MAX_RUNS:
                break
    runs[count, A_END], runs[count, B_END] = len(a), len(b)
    runs[count, LENGTH] = shared_before(a, len(a), b, len(b))
    return count + 1


@inline
def gap(runs: Table, run: int, later: int) -> tuple[int, int, int]:
    """What A loses and B gains between two runs, and how far the runs overlap."""
    lost = runs[later, A_END] - runs[later, LENGTH] - runs[run, A_END]
    gained = runs[later, B_END] - runs[later, LENGTH] - runs[run, B_END]
    overlap = max(0, -lost, -gained)
    return lost + overlap, gained + overlap, overlap


@inline
def bound_runs(
    a: Symbols, c: Symbols, runs: Table, count: int, bounds: Table, prices: Prices
) -> None:
    """Bound from below the price of each change, and of all that follows each run."""
    head_c, tail_c = shared_after(a, 0, c, 0), shared_before(a, len(a), c, len(c))
    runs[count - 1, REST] = 0
    for run in range(count - 2, -1, -1):
        i, j, rest = runs[run, A_END], runs[run, B_END], NEVER
        in_c = 0
        for k in range(len(c) if i < len(a) else 0):
            if c[k] == a[i]:
                in_c = max(in_c, shared_after(a, i, c, k))
        for later in range(run + 1, count):
            bound = NEVER
            if later == count - 1 or (runs[later, A_END] > i and runs[later, B_END] > j):
                lost, gained, overlap = gap(runs, run, later)
                # A change that can slide loses other symbols as it does so.
                absent = lost > in_c and overlap == 0
                if i > 0 and i + lost - overlap < len(a):
                    bound = least_price(prices, INFIX, lost, gained, absent, False)
                if i <= overlap:
                    bound = min(
                        bound, least_price(prices, PREFIX, lost, gained, absent, lost > head_c)
                    )
                if i + lost == len(a):
                    bound = min(
                        bound, least_price(prices, SUFFIX, lost, gained, absent, lost > tail_c)
                    )
                bound += runs[later, REST]
            bounds[run, later] = bound
            rest = min(rest, bound)
        runs[run, REST] = rest
