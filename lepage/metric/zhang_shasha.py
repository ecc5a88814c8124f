"""The general tree distance of Zhang and Shasha (1989): a deleted node leaves its children."""

import numpy as np

from lepage.compiled import inline, kernel, lean
from lepage.metric.strings import Masks, Row
from lepage.metric.symbols import Symbols
from lepage.metric.weights import Costs, gap_cost, replace_cost

MAX_CELLS = 5 * 10**9
OVER_BUDGET = -1
_NO_COLUMN = np.uint64(2**30)

# The rows of a layout, which has a column for each node. A key node is the root or has a later
# sibling. A chain is a subtree with one leaf, such as a tag and its word.
_LABEL, _END, _DEPTH, _IS_KEY, _CHAIN_TOP = range(5)


@kernel
def _layouts(labels: Symbols, sizes: Symbols) -> Row:
    """The forest under one new root, as it is and mirrored, each in preorder.

    The mirror's preorder is the reverse of the postorder.
    """
    count = len(labels) + 1
    both = np.empty((2, 5, count), np.int64)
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
            both[side, _CHAIN_TOP, place] = place
        both[0, _IS_KEY, node] = node == 0 or node + size < both[0, _END, parent]
        both[1, _IS_KEY, count - (node + size - depth)] = node != parent + 1
        depth += 1
    for side in range(2):
        ends, tops = both[side, _END], both[side, _CHAIN_TOP]
        for node in range(1, count):
            if ends[node] == node + 1:
                top = node
                while top and ends[top - 1] == node + 1:
                    top -= 1
                for link in range(top, node + 1):
                    tops[link] = top
    return both


@inline
def _width(layout: Row) -> int:
    """The total size of the key subtrees, which bounds one side of the table."""
    total = 0
    for node in range(layout.shape[1]):
        total += layout[_IS_KEY, node] * (layout[_END, node] - node)
    return total


@inline
def _lay_columns(g: Row, gaps: Row, node_of: Masks, after: Masks, inside: Masks, base: Row) -> None:
    """Lay out the columns of every key subtree, backwards.

    Column c stands for the nodes from `node_of[c]` on, `after[c]` is the column of those after its
    subtree, and `inside[j]` that of j's children. Each key subtree starts with a column for no
    nodes, and from a `base` above all earlier savings, so one running maximum serves a whole row.
    """
    m, column, floor = g.shape[1], 0, 0
    for key in range(m):
        if not g[_IS_KEY, key]:
            continue
        end, level = g[_END, key], floor
        node_of[column], after[column], base[column] = m, column, level
        column_of = inside[m:]
        column_of[end] = column
        for j in range(end - 1, key - 1, -1):
            floor += 2 * gaps[j]
            if g[_END, j] == end:
                inside[j] = column
            if j > key and (g[_END, j] == end or g[_CHAIN_TOP, j] == j):
                column += 1
                column_of[j] = column
                node_of[column], after[column], base[column] = j, column_of[g[_END, j]], level
        column += 1
    after[column] = _NO_COLUMN


@inline
def _next_row(over: Row, beyond: Row, pairs: Row, node_of: Masks, after: Masks, row: Row) -> None:
    """One row of the recurrence, for all of the key subtrees at once.

    LLVM would unroll a counted loop and turn the running maximum into unpredictable branches.
    """
    best, c = 0, np.uint64(0)
    while after[c] != _NO_COLUMN:
        row[c] = best = max(best, max(over[c], beyond[after[c]] + pairs[node_of[c]]))
        c += np.uint64(1)


@lean
def _distance(
    f: Row, g: Row, costs: Costs, rows: Row, paired: Row, columns: Masks, work: Row
) -> int:
    """The distance between two layouts. The other arrays are working space.

    It is the cost of deleting everything, less the most that pairing nodes can save. With i.. for
    the nodes from i to the end of a key subtree, and i' for the node after subtree i,

    s(i.., j..) = max(s(i+1.., j..), s(i.., j+1..), s(i'.., j'..) + paired[i, j])
    paired[i, j] = gap(i) + gap(j) - replace(i, j) + s(children of i, children of j)

    A chain can pair with only one subtree, so its top takes the best `paired` of its nodes and
    the others need no row or column. Only the latest row of each depth is ever read again, so only
    that is kept.
    """
    n, m, total = f.shape[1], g.shape[1], 0
    gaps, in_chain, row_at_depth = work[0], work[1], work[2]
    for i in range(1, n):
        total += gap_cost(costs, f[_LABEL, i])
    for j in range(1, m):
        gaps[j] = gap_cost(costs, g[_LABEL, j])
        total += gaps[j]
        in_chain[j - 1] = -1 if g[_CHAIN_TOP, j] < j else 0
    spare, latest = len(rows) - 1, 0
    for depth in range(spare):
        row_at_depth[depth] = depth
    node_of, after, inside, base, labels = columns[0], columns[1], columns[2], rows[0], g[_LABEL]
    _lay_columns(g, gaps, node_of, after, inside, base)
    for j in range(m):
        gaps[j] -= base[inside[j]]

    for key in range(n - 1, -1, -1):
        if not f[_IS_KEY, key]:
            continue
        end, latest = f[_END, key], 0
        for i in range(end - 1, max(key, 1) - 1, -1):
            over, pairs, beyond = rows[latest], paired[i], base
            if f[_END, i] == end:
                label, best = f[_LABEL, i], 0
                gap = gap_cost(costs, label)
                for back in range(m):
                    k = np.uint64(m - 1 - back)
                    saved = over[inside[k]] + gap + gaps[k] - replace_cost(costs, label, labels[k])
                    pairs[k] = best = max(saved, best & in_chain[k])
                pairs[m] = 0
                if i + 1 < end and f[_CHAIN_TOP, i + 1] <= i:
                    for c in range(m):
                        pairs[c] = max(pairs[c], paired[i + 1, c])
            elif f[_CHAIN_TOP, i] == i:
                beyond = rows[row_at_depth[f[_DEPTH, f[_END, i]]]]
            else:
                continue
            if i > key:
                _next_row(over, beyond, pairs, node_of, after, rows[spare])
                latest, spare = spare, row_at_depth[f[_DEPTH, i]]
                row_at_depth[f[_DEPTH, i]] = latest
    distance: int = total - rows[latest, inside[0]]
    return distance


@kernel
def zhang_shasha_distance(
    a: Symbols, a_sizes: Symbols, b: Symbols, b_sizes: Symbols, costs: Costs
) -> int:
    """The distance between two forests in preorder, or `OVER_BUDGET` past `MAX_CELLS`.

    Mirror images have the same distance, and cost less work where trees branch to the left.
    """
    a_both, b_both = _layouts(a, a_sizes), _layouts(b, b_sizes)
    plain = _width(a_both[0]) * _width(b_both[0])
    mirrored = _width(a_both[1]) * _width(b_both[1])
    if min(plain, mirrored) > MAX_CELLS:
        return OVER_BUDGET
    side = 1 if mirrored < plain else 0
    f, g = a_both[side], b_both[side]
    n, m, width, deepest = len(a) + 1, len(b) + 1, _width(g), 0
    for i in range(n):
        deepest = max(deepest, f[_DEPTH, i])
    rows, paired = np.empty((deepest + 2, width), np.int64), np.empty((n, m + 1), np.int64)
    # Unsigned indices spare the inner loop a test for negative ones.
    columns = np.empty((3, width + m + 1), np.uint64)
    return _distance(f, g, costs, rows, paired, columns, np.zeros((3, n + m), np.int64))
