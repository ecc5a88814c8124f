"""Kernels that grow a grid by whole lines. A line is a row; for columns the grid is transposed.

The hash of a cell's symbol counts is the offset of its line plus that of the line that crosses it
there, so the term for a cell is found by one look-up.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline, inner, lean
from lepage.metric.symbols import Offsets
from lepage.morphology.clustering.criterion import (
    Criterion,
    Hashes,
    Numbers,
    Scratch,
    equally_far,
    signed,
)

Flags = NDArray[np.bool_]

EMPTY = -1
_ATTEMPTS = 3


class Stock(NamedTuple):
    """The terms, sorted by hash. `buckets` leads into them by its top bits; `marks` rules one out.

    `in_grid` flags the terms of the growing grid, and `in_earlier` those of the grids before it.
    """

    hashes: Hashes
    terms: Numbers
    sorted_hashes: Hashes
    buckets: Numbers
    marks: Hashes
    shift: np.uint64
    in_grid: Flags
    in_earlier: Flags

    @classmethod
    def of(cls, criterion: Criterion) -> "Stock":
        hashes = criterion.count_hashes(0)
        terms, bits = np.argsort(hashes, kind="stable"), len(hashes).bit_length() + 1
        shift, ordered = np.uint64(64 - bits), hashes[terms]
        buckets = np.searchsorted(ordered >> shift, np.arange((1 << bits) + 1, dtype=np.uint64))
        marks = np.zeros(max(1 << bits >> 2, 1), np.uint64)
        np.bitwise_or.at(marks, hashes >> shift >> 2, 1 << (hashes & 63) | 1 << (hashes >> 6 & 63))
        flags = np.zeros((2, len(hashes)), np.bool_)
        return cls(
            hashes, terms.astype(np.int32), ordered, buckets.astype(np.int32), marks, shift, *flags
        )


@inline
def _may_have(stock: Stock, wanted: np.uint64) -> bool:
    one, low = np.uint64(1), np.uint64(63)
    bits = one << (wanted & low) | one << (wanted >> np.uint64(6) & low)
    return bool(stock.marks[wanted >> stock.shift >> np.uint64(2)] & bits == bits)


@lean
def offsets_near(stock: Stock, crossing: Hashes, offsets: Hashes) -> int:
    """List the offsets of lines that may have terms on two crossing lines, up to a limit."""
    count = 0
    for i in range(len(crossing)):
        for j in range(i):
            gap = crossing[j] - crossing[i]
            for known in stock.hashes:
                if _may_have(stock, known + gap) and count < len(offsets):
                    offsets[count] = known - crossing[i]
                    count += 1
    return count


@lean
def count_cells(stock: Stock, crossing: Hashes, offsets: Hashes, least: int, out: Offsets) -> None:
    """For each line, how many cells have a term with the right counts; 0 if fewer than `least`."""
    for line in range(len(offsets)):
        left = len(crossing)
        for cross in crossing:
            wanted, found = offsets[line] + cross, False
            if _may_have(stock, wanted):
                bucket = signed(wanted >> stock.shift)
                for at in range(stock.buckets[bucket], stock.buckets[bucket + 1]):
                    found |= (
                        stock.sorted_hashes[at] == wanted and not stock.in_grid[stock.terms[at]]
                    )
            left -= not found
            if left < least:
                left = 0
                break
        out[line] = left


@inner
def _rectangles(
    criterion: Criterion, cells: Numbers, new: int, cross: int, term: int, scratch: Scratch
) -> int:
    """How many rectangles `term` closes in that cell of line `new`; -1 if one is no analogy.

    Any two lines are equally far apart wherever both have terms. So one rectangle with each line
    stands for all of them, except for Definition 1's diagonals.
    """
    count = 0
    for line in range(new):
        above = cells[line, cross]
        for other in range(cells.shape[1] * (above != EMPTY)):
            beside, corner = cells[new, other], cells[line, other]
            if beside != EMPTY and corner != EMPTY:
                if not equally_far(criterion, above, term, corner, beside, scratch):
                    return -1
                if not criterion.exact:
                    count += 1
                    break
                if not equally_far(criterion, corner, term, above, beside, scratch):
                    return -1
                count += 1
    for other in range(cells.shape[1]):
        beside = cells[new, other]
        for line in range(new * (beside != EMPTY)):
            above, corner = cells[line, cross], cells[line, other]
            if above != EMPTY and corner != EMPTY:
                if not equally_far(criterion, beside, term, corner, above, scratch):
                    return -1
                break
    return count


@inner
def _clear(stock: Stock, line: Numbers) -> None:
    for cross in range(len(line)):
        if line[cross] != EMPTY:
            stock.in_grid[line[cross]] = False
        line[cross] = EMPTY


@inner
def _fill(
    criterion: Criterion,
    stock: Stock,
    cells: Numbers,
    new: int,
    offset: np.uint64,
    crossing: Hashes,
    start: int,
    scratch: Scratch,
) -> int:
    """Fill line `new`, going round from `start`. Each term but the first must close a rectangle."""
    filled = 0
    for step in range(len(crossing)):
        cross = (start + step) % len(crossing)
        wanted = offset + crossing[cross]
        bucket = signed(wanted >> stock.shift)
        for at in range(stock.buckets[bucket], stock.buckets[bucket + 1]):
            term = signed(stock.terms[at])
            if (
                stock.sorted_hashes[at] == wanted
                and not stock.in_grid[term]
                and (not filled or _rectangles(criterion, cells, new, cross, term, scratch) > 0)
            ):
                cells[new, cross], stock.in_grid[term], filled = term, True, filled + 1
                break
    return filled


@lean
def add_lines(
    criterion: Criterion,
    stock: Stock,
    cells: Numbers,
    lines: int,
    crossing: Hashes,
    offsets: Hashes,
    least: int,
    saturation: float,
    scratch: Scratch,
) -> int:
    """After the first `lines` of `cells`, add those of the offsets that get `least` terms.

    The whole keeps its saturation. A line with no term that is new to the grids must run the long
    way. The first term of a line decides which others fit, so a few are tried. Returns the new
    number of lines.
    """
    total = 0
    for line in range(lines):
        for term in cells[line]:
            total += term != EMPTY
    for offset in offsets:
        needed = max(least, saturation * (lines + 1) * len(crossing) - total - 1e-9)
        best = most = 0
        for attempt in range(min(_ATTEMPTS, len(crossing)) + 1):
            last = attempt == min(_ATTEMPTS, len(crossing))
            if last and most < needed:
                break
            start = best if last else attempt * len(crossing) // min(_ATTEMPTS, len(crossing))
            filled = _fill(criterion, stock, cells, lines, offset, crossing, start, scratch)
            if last or filled == len(crossing):
                wanted = lines < len(crossing)
                for term in cells[lines]:
                    wanted |= term != EMPTY and not stock.in_earlier[term]
                if wanted:
                    lines, total = lines + 1, total + filled
                else:
                    _clear(stock, cells[lines])
                break
            if filled > most:
                best, most = start, filled
            _clear(stock, cells[lines])
    return lines


@lean
def sow(
    criterion: Criterion, stock: Stock, cluster: Numbers, cells: Numbers, scratch: Scratch
) -> int:
    """Make rows of the ratios that bring a new term, repeat none and fit. Returns how many."""
    rows, gap = 0, stock.hashes[cluster[0, 1]] - stock.hashes[cluster[0, 0]]
    for n in range(len(cluster)):
        a, b = signed(cluster[n, 0]), signed(cluster[n, 1])
        old = stock.in_earlier[a] and stock.in_earlier[b]
        repeats = stock.in_grid[a] or stock.in_grid[b] or a == b
        if not old and not repeats and stock.hashes[b] - stock.hashes[a] == gap:
            cells[rows, 0], cells[rows, 1] = a, EMPTY
            if _rectangles(criterion, cells, rows, signed(1), b, scratch) >= 0:
                cells[rows, 1], rows = b, rows + 1
                stock.in_grid[a] = stock.in_grid[b] = True
    return rows


@lean
def next_seed(clusters: Numbers, start: int, least: int, focus: int, in_earlier: Flags) -> int:
    """The first cluster from `start` on with `least` ratios that bring a new term, or the end.

    Unless `focus` is -1, one of those must have it.
    """
    for number in range(start, len(clusters)):
        count, focused = 0, focus < 0
        for n in range(clusters.shape[1]):
            a, b = clusters[number, n, 0], clusters[number, n, 1]
            new = not (in_earlier[a] & in_earlier[b])
            count += new
            focused |= new & ((a == focus) | (b == focus))
        if count >= least and focused:
            return number
    return len(clusters)
