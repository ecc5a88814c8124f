"""Kernels that search tables of distances for Definition 1's rectangles.

The definition is the same under every order of its four terms, so triples are unordered.
"""

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import lean

Table = NDArray[np.int32]
Counts = NDArray[np.int64]

FAR = -1  # stands in a table for a distance that may not be used
A, B, C, COUNT, LOOSENESS = range(5)
UNPAIRED = 1 << 20


def find_rectangles(reach: Table, between: Table, kinds: Table, marks: Counts) -> Counts:
    """The triples that make a rectangle with a prototype, grouped by their kinds.

    `reach[a]` is example a's distance from the prototype, `between` has the examples' distances,
    and `kinds` numbers them from 0 in rising order. A triple a < b < c counts if
    reach[a] = between[b, c], reach[b] = between[a, c] and reach[c] = between[a, b].

    A row is (A, B, C, COUNT, LOOSENESS): a group's tightest triple, and its number of triples.
    Looseness is the sum of the three distances, plus UNPAIRED unless the triple's `marks` cancel
    the prototype's, which comes last.
    """
    width, room = int(kinds[-1]) + 1, 1024
    while True:
        slots, rows = np.zeros((width, width), np.int64), np.zeros((room + width, 5), np.int64)
        if used := _collect(reach, between, kinds, marks, slots, rows):
            return rows[1:used]
        room *= 16


@lean
def _collect(
    reach: Table, between: Table, kinds: Table, marks: Counts, slots: Counts, rows: Counts
) -> int:
    """Fill `rows` from 1 on and return where they end, or 0 if they may not fit.

    `slots[kind of b, kind of c]` is a group's row if that is not below the `first` of a's kind.
    """
    size = len(reach)
    used = first = 1
    for a in range(size):
        if a > 0 and kinds[a] != kinds[a - 1]:
            first = used
        for b in range(a + 1, size):
            side = between[a, b]
            if side == FAR:
                continue
            if used + len(slots) > len(rows):
                return 0
            for c in range(b + 1, size):
                if reach[c] != side or between[a, c] != reach[b] or between[b, c] != reach[a]:
                    continue
                row = slots[kinds[b], kinds[c]]
                if row < first:
                    row = slots[kinds[b], kinds[c]] = used
                    used += 1
                looseness = reach[a] + reach[b] + side
                if marks[a] ^ marks[b] ^ marks[c] != marks[size]:
                    looseness += UNPAIRED
                if rows[row, COUNT] == 0 or looseness < rows[row, LOOSENESS]:
                    rows[row, A], rows[row, B], rows[row, C] = a, b, c
                    rows[row, LOOSENESS] = looseness
                rows[row, COUNT] += 1
    return used


@lean
def count_support(
    groups: Counts, kinds: Table, between: Table, reach: Table, support: Counts, first: Counts
) -> None:
    """Add to `support[x]` the triples whose kinds make a rectangle with candidate x.

    `between` has the distances of kinds, and `reach[kind, x]` those of kinds from candidates.
    `first[x]` is lowered to the first group that supports x.
    """
    for group in range(len(groups)):
        a, b, c = kinds[groups[group, A]], kinds[groups[group, B]], kinds[groups[group, C]]
        ab, ac, bc, count = between[a, b], between[a, c], between[b, c], groups[group, COUNT]
        if min(ab, ac, bc) == FAR:
            continue
        from_a, from_b, from_c = reach[a], reach[b], reach[c]
        for x in range(len(support)):
            fits = (from_a[x] == bc) & (from_b[x] == ac) & (from_c[x] == ab)
            support[x] += count if fits else 0
            first[x] = min(first[x], group if fits else len(groups))
