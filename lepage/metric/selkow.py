"""Selkow's distance: relabel a node, or insert or delete a whole subtree at the cost of its size.

A forest is two arrays over its nodes in preorder, labels and subtree sizes, as in `Forest`.
The slice of a subtree, or of a run of siblings, is a forest again.
"""

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline, kernel, lean
from lepage.metric.strings import DELETE, INSERT, KEEP_OR_REPLACE, Row
from lepage.metric.symbols import Symbols
from lepage.metric.weights import Costs, gap_cost, replace_cost

_FRAME = 7


@kernel
def selkow_scratch(nodes: int) -> Row:
    """Working space for forests of up to this many nodes each. One thread may use it at a time."""
    return np.empty((3 + _FRAME) * (nodes + 1), np.int64)


@inline
def running_mass(labels: Symbols, costs: Costs, mass: Row) -> None:
    """Set `mass[i]` to the cost of deleting the first i nodes."""
    total = 0
    mass[0] = 0
    for i in range(len(labels)):
        total += gap_cost(costs, labels[i])
        mass[i + 1] = total


@lean
def selkow_distance(
    a: Symbols,
    a_sizes: Symbols,
    b: Symbols,
    b_sizes: Symbols,
    costs: Costs,
    cutoff: int,
    scratch: Row,
    moves: NDArray[np.uint8] | None,
) -> int:
    """The distance between two forests under `costs`, or `cutoff + 1` past that.

    d(F.s, G.t) = min(d(F, G.t) + mass(s), d(F.s, G) + mass(t),
                      d(F, G) + replace(root s, root t) + d(children of s, children of t))

    The recursion runs on a stack in `scratch`. A frame aligns the siblings `i .. a_end` with
    `b_first .. b_end`, and keeps the cell of sibling j in `row[j]`. Forests differ by at least
    their difference in mass, so children are compared only if they could lower a cell that could
    keep the frame within its `limit`. Every cell is the cost of some script, and cells on a
    cheapest script within the limit are exact. `moves[i, j]`, if given, gets each cell's edit.
    """
    a_end, b_end = len(a), len(b)
    a_mass, b_mass = scratch[: a_end + 1], scratch[a_end + 1 : a_end + b_end + 2]
    row = scratch[a_end + b_end + 2 : a_end + 2 * b_end + 2]
    stack = scratch[a_end + 2 * b_end + 2 :]
    running_mass(a, costs, a_mass)
    running_mass(b, costs, b_mass)
    if a_end == 0 or b_end == 0 or abs(a_mass[a_end] - b_mass[b_end]) > cutoff:
        result: int = min(a_mass[a_end] + b_mass[b_end], cutoff + 1)
        return result

    top = i = j = a_first = b_first = corner = 0
    limit = min(cutoff, a_mass[a_end] + b_mass[b_end])
    left = a_mass[a_sizes[0]]
    result = -1  # what the frame above has just returned, if anything
    while True:
        i_next, j_next = i + a_sizes[i], j + b_sizes[j]
        over = b_mass[j_next] - b_mass[b_first] if i == a_first else row[j]
        deleted = over + a_mass[i_next] - a_mass[i]
        inserted = left + b_mass[j_next] - b_mass[j]
        best = min(deleted, inserted)
        paired = corner + replace_cost(costs, a[i], b[j])
        if result >= 0:
            paired += result
            result = -1
        else:
            bound = abs(a_mass[i_next] - a_mass[i + 1] - b_mass[j_next] + b_mass[j + 1])
            if i_next == i + 1 or j_next == j + 1:
                paired += bound
            else:
                rest = abs(a_mass[a_end] - a_mass[i_next] - b_mass[b_end] + b_mass[j_next])
                room = min(best - 1, limit - rest) - paired
                if bound > room:
                    paired = best
                elif a_sizes[i] == 2 and b_sizes[j] == 2:  # two tags: not worth a frame
                    paired += replace_cost(costs, a[i + 1], b[j + 1])
                    if moves is not None:
                        moves[i + 1, j + 1] = KEEP_OR_REPLACE
                else:
                    stack[top], stack[top + 1] = a_first, a_end
                    stack[top + 2], stack[top + 3] = b_first, b_end
                    stack[top + 4], stack[top + 5], stack[top + 6] = corner, left, limit
                    top += _FRAME
                    a_first, a_end, b_first, b_end = i + 1, i_next, j + 1, j_next
                    i, j, limit, corner = a_first, b_first, room, 0
                    left = a_mass[i + a_sizes[i]] - a_mass[i]
                    continue
        if moves is not None:
            moves[i, j] = (
                KEEP_OR_REPLACE if paired < best else DELETE if deleted == best else INSERT
            )
        left = row[j] = min(best, paired)
        corner, j = over, j_next
        if j < b_end:
            continue
        if i_next < a_end:
            i, j = i_next, b_first
            corner = a_mass[i] - a_mass[a_first]
            left = a_mass[i + a_sizes[i]] - a_mass[a_first]
        elif top == 0:
            total: int = min(left, cutoff + 1)
            return total
        else:
            result, i, j = left, a_first - 1, b_first - 1
            top -= _FRAME
            a_first, a_end = stack[top], stack[top + 1]
            b_first, b_end = stack[top + 2], stack[top + 3]
            corner, left, limit = stack[top + 4], stack[top + 5], stack[top + 6]
