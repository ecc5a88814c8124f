"""Selkow's distance from many forests to many, in long loops without branches.

Selkow's edits pair only nodes of the same depth. So the other forests' nodes are laid out as
columns, level by level, and each node of a forest meets its whole level in one pass.
"""

import numpy as np

from lepage.compiled import inline, lean
from lepage.metric.forests import MAX_DEPTH
from lepage.metric.strings import Row
from lepage.metric.symbols import Offsets, Symbols
from lepage.metric.weights import Costs, gap_cost, replace_cost

_LABEL, _GAIN, _CHILDREN, _BASE, _SAVED = range(5)
_LEVELS = MAX_DEPTH + 3
_END_OF_LEVEL = -1
_NEVER = -(2**62)


def selkow_matrix(
    labels: Symbols, sizes: Symbols, depths: Row, rows: Offsets, columns: Offsets, costs: Costs
) -> Row:
    """The distances between two runs of forests, each given by where its forests start and end."""
    out = np.empty((len(rows) - 1, len(columns) - 1), np.int64)
    table = np.zeros((5, 2 * (columns[-1] - columns[0]) + _LEVELS + 1), np.int64)
    levels, totals = np.zeros((2, _LEVELS), np.int64), np.zeros((2, len(columns)), np.int64)
    _lay_columns(labels, sizes, depths, columns, costs, table, levels, totals)
    _fill(labels, sizes, depths, rows, costs, table, levels[0], totals, out)
    return out


@inline
def _is_last_sibling(sizes: Symbols, depths: Row, node: int, end: int) -> bool:
    after = node + sizes[node]
    return bool(after == end or depths[after] < depths[node])


@lean
def _lay_columns(
    labels: Symbols,
    sizes: Symbols,
    depths: Row,
    starts: Offsets,
    costs: Costs,
    table: Row,
    levels: Row,
    totals: Row,
) -> None:
    """Give each node a column, which stands for it and its later siblings.

    Siblings run backwards after a column for no nodes, and from a base above all earlier savings,
    so one running maximum serves a whole level. Column 0 stands for the children of a leaf.
    `totals` gets each forest's column, and its mass plus that column's base.
    """
    first, latest = levels[0], levels[1]
    for term in range(len(starts) - 1):
        for j in range(starts[term], starts[term + 1]):
            first[depths[j] + 1] += 1 + _is_last_sibling(sizes, depths, j, starts[term + 1])
    first[0] = 1
    for depth in range(_LEVELS - 1):
        first[depth + 1] += first[depth] + 1
        latest[depth] = first[depth] - 1
        table[_CHILDREN, first[depth + 1] - 1] = _END_OF_LEVEL
    most_saved = 0  # by one node
    for symbol in range(len(costs) - 1):
        most_saved = max(most_saved, 2 * gap_cost(costs, symbol))
    for term in range(len(starts) - 2, -1, -1):
        c = mass = 0
        for j in range(starts[term + 1] - 1, starts[term] - 1, -1):
            c = latest[depths[j]] + 1
            if _is_last_sibling(sizes, depths, j, starts[term + 1]):
                table[_GAIN, c], table[_BASE, c] = _NEVER, most_saved * (starts[-1] - j - sizes[j])
                c += 1
            latest[depths[j]] = c
            children = latest[depths[j] + 1] if sizes[j] > 1 else 0
            gap = gap_cost(costs, labels[j])
            table[_LABEL, c], table[_CHILDREN, c] = labels[j], children
            table[_GAIN, c], table[_BASE, c] = gap - table[_BASE, children], table[_BASE, c - 1]
            mass += gap
        totals[0, term], totals[1, term] = c, mass + table[_BASE, c]


@lean
def _fill(
    labels: Symbols,
    sizes: Symbols,
    depths: Row,
    starts: Offsets,
    costs: Costs,
    table: Row,
    first: Row,
    totals: Row,
    out: Row,
) -> None:
    """A distance is the cost of deleting everything, less the most that pairing nodes can save.

    With i.. for node i and its later siblings, and i' for its next sibling,

    s(i.., j..) = max(s(i'.., j..), s(i.., j'..), s(i'.., j'..) + paired(i, j))
    paired(i, j) = gap(i) + gap(j) - replace(i, j) + s(children of i, children of j)
    """
    names, gains, children = table[_LABEL], table[_GAIN], table[_CHILDREN]
    base, saved = table[_BASE], table[_SAVED]
    for term in range(len(starts) - 1):
        mass = 0
        for i in range(starts[term + 1] - 1, starts[term] - 1, -1):
            label, gap = labels[i], gap_cost(costs, labels[i])
            mass += gap
            over = base if _is_last_sibling(sizes, depths, i, starts[term + 1]) else saved
            below = saved if sizes[i] > 1 else base
            c, best, corner = np.uint64(first[depths[i]]), 0, 0
            # LLVM would unroll a counted loop and turn the maximum into unpredictable branches.
            while children[c] != _END_OF_LEVEL:
                paired = gap + gains[c] - replace_cost(costs, label, names[c])
                paired += corner + below[np.uint64(children[c])]
                corner = over[c]
                saved[c] = best = max(best, max(corner, paired))
                c += np.uint64(1)
        result = saved if mass else base
        for other in range(out.shape[1]):
            out[term, other] = mass + totals[1, other] - result[totals[0, other]]
