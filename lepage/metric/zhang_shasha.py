"""The general tree distance of Zhang and Shasha (1989): a deleted node leaves its children."""

import numpy as np

from lepage.compiled import inline, kernel
from lepage.metric.strings import Row
from lepage.metric.symbols import Symbols
from lepage.metric.weights import Costs, gap_cost, replace_cost

MAX_CELLS = 5 * 10**9
OVER_BUDGET = -1
_NEVER = 2**60

# The rows of a layout, which has a column for each node.
_LABEL, _END, _DEPTH, _IS_KEY = range(4)


@kernel
def _layouts(labels: Symbols, sizes: Symbols) -> Row:
    """The forest under one new root, as it is and mirrored, each in preorder.

    A key node is the root or has a later sibling. The mirror's preorder is the reverse postorder.
    """
    count = len(labels) + 1
    both = np.empty((2, 4, count), np.int64)
    above = np.empty(count + 1, np.int64)
    depth = 0
    for node in range(count):
        size = sizes[node - 1] if node else count
        while depth and both[0, _END, above[depth - 1]] <= node:
            depth -= 1
        parent = above[depth - 1] if node else 0
        above[depth] = node
        for side in range(2):
            place = count - (node + size - depth) if side else node
            both[side, _LABEL, place] = labels[node - 1] if node else 0
            both[side, _END, place] = place + size
            both[side, _DEPTH, place] = depth
        both[0, _IS_KEY, node] = node == 0 or node + size < both[0, _END, parent]
        both[1, _IS_KEY, count - (node + size - depth)] = node != parent + 1
        depth += 1
    return both


@inline
def _width(layout: Row) -> int:
    """The total size of the key subtrees, which is one side of the table."""
    total = 0
    for node in range(layout.shape[1]):
        total += layout[_IS_KEY, node] * (layout[_END, node] - node)
    return total


@kernel
def zhang_shasha_distance(
    a: Symbols, a_sizes: Symbols, b: Symbols, b_sizes: Symbols, costs: Costs
) -> int:
    """The distance between two forests in preorder, or `OVER_BUDGET` past `MAX_CELLS`.

    With i.. for the nodes from i to the end of a key subtree, and i' for the node after subtree i,

    d(i.., j..) = min(d(i+1.., j..) + gap(i), d(i.., j+1..) + gap(j), d(i'.., j'..) + paired[i, j])
    paired[i, j] = replace(i, j) + d(children of i, children of j)

    The columns of all of b's key subtrees lie end to end, so a row is one long loop without
    branches. Only the latest row of each depth is ever read again, so only that is kept. The
    work is done on the mirror images if their key subtrees are smaller.
    """
    a_both, b_both = _layouts(a, a_sizes), _layouts(b, b_sizes)
    plain = _width(a_both[0]) * _width(b_both[0])
    mirrored = _width(a_both[1]) * _width(b_both[1])
    if min(plain, mirrored) > MAX_CELLS:
        return OVER_BUDGET
    side = 1 if mirrored < plain else 0
    f, g = a_both[side], b_both[side]
    n, m, width = len(a) + 1, len(b) + 1, _width(g)

    deepest = 0
    for i in range(n):
        deepest = max(deepest, f[_DEPTH, i])
    rows = np.empty((deepest + 2, width), np.int64)  # row 0 is that of the empty forest
    row_at_depth = np.empty(deepest + 1, np.int64)
    for depth in range(deepest + 1):
        row_at_depth[depth] = depth
    spare = deepest + 1

    # Unsigned indices spare the inner loop a test for negative ones.
    columns = np.empty((3, width), np.uint64)
    node_of, after, inside = columns[0], columns[1], columns[2]
    gaps = np.empty(width, np.int64)
    column = 0
    for key in range(m):
        if g[_IS_KEY, key]:
            first, end = column, g[_END, key]
            node_of[first], after[first], gaps[first], rows[0, first] = m, first, _NEVER, 0
            for j in range(end - 1, key - 1, -1):
                if g[_END, j] == end:
                    inside[j] = column
                column += 1
                if j > key:
                    node_of[column], after[column] = j, first + end - g[_END, j]
                    gaps[column] = gap_cost(costs, g[_LABEL, j])
                    rows[0, column] = rows[0, column - 1] + gaps[column]

    paired = np.empty((n, m + 1), np.int64)
    latest = 0
    for key in range(n - 1, -1, -1):
        if not f[_IS_KEY, key]:
            continue
        end, latest = f[_END, key], 0
        for i in range(end - 1, key - 1, -1):
            label, over, pairs, beyond = f[_LABEL, i], rows[latest], paired[i], rows[0]
            if f[_END, i] == end:
                for j in range(m):
                    pairs[j] = over[inside[j]] + replace_cost(costs, label, g[_LABEL, j])
                pairs[m] = _NEVER
            else:
                beyond = rows[row_at_depth[f[_DEPTH, f[_END, i]]]]
            if i > key:
                row, gap, left = rows[spare], gap_cost(costs, label), 0
                for c in range(width):
                    best = min(over[c] + gap, beyond[after[c]] + pairs[node_of[c]])
                    row[c] = left = min(best, left + gaps[c])
                latest, spare = spare, row_at_depth[f[_DEPTH, i]]
                row_at_depth[f[_DEPTH, i]] = latest
    total: int = rows[latest, inside[0]]
    return total
