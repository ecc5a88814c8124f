"""The automaton of Definition 1's solutions, built only as far as it is walked.

D must lie at a known distance, its target, from each of A, B and C. After a prefix of D, a state
is the three rows of distances from that prefix to every prefix of A, B and C. A cell's slack is
its term's target less the cell. Cells that cannot decide anything are blanked, so that prefixes
with the same futures share a state, and a state with a blank row is dropped.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inner, lean
from lepage.metric.strings import first_row, next_row
from lepage.metric.symbols import Offsets, Symbols
from lepage.metric.weights import Costs

Table = NDArray[np.int64]

BLANK = 1 << 60
# Columns of `Graph.states`.
FIRST_EDGE, LAST_EDGE, ACCEPTS, STATUS, FINISH, _HASH, _CHAIN = range(7)
STATE_COLUMNS = 7
NEW, OPEN, FRUITFUL, BARREN = range(4)
# Columns of `Graph.edges`.
SYMBOL, TARGET, _PROMISE = range(3)
# Cells of `Graph.tally`.
STATES, EDGES, WORK, FINISHED, INDEXED = range(5)
# Keeping a cell is charged as so many steps, so that the budget bounds memory too.
_STORAGE_STEPS = 40


class Problem(NamedTuple):
    """Term t has the cells `bounds[t]:bounds[t + 1]`; `symbols` holds it there, plus a spare.

    `apart[x, y]` is the distance between what follows cell x and what follows cell y.
    `extremes` are the cheapest insertion and the dearest edit.
    """

    symbols: Symbols
    bounds: Offsets
    targets: Table
    alphabet: Symbols
    costs: Costs
    extremes: tuple[int, int]
    apart: Table
    live: Table


class Graph(NamedTuple):
    rows: Table
    states: Table
    edges: Table
    buckets: Table
    tally: Table


@lean
def prefix_distances(symbols: Symbols, bounds: Offsets, costs: Costs, table: Table) -> None:
    """Fill `table[x, y]` with the distance between what precedes cell x and what precedes y."""
    for other in range(3):
        first, last = bounds[other], bounds[other + 1]
        b = symbols[first : last - 1]
        for term in range(3):
            first_row(b, costs, table[bounds[term], first:last])
            for x in range(bounds[term], bounds[term + 1] - 1):
                next_row(table[x, first:last], symbols[x], b, costs, table[x + 1, first:last])


@inner
def _settle(problem: Problem, row: Table, tally: Table) -> int:
    """Blank the cells that cannot matter. Returns how promising the rest is, or -1 if hopeless.

    Let the rest of D lie within the slack of cell x from what follows x. By the triangle
    inequality, D comes too near to the term of y if slack(y) - slack(x) > apart(x, y), and too
    far from a term unless one of its cells y has slack(x) + slack(y) >= apart(x, y).
    """
    bounds, targets, apart, live = problem.bounds, problem.targets, problem.apart, problem.live
    counts, (cheapest, dearest) = live[3], problem.extremes
    for term in range(3):
        counts[term] = 0
        for x in range(bounds[term], bounds[term + 1]):
            if row[x] > targets[term]:
                row[x] = BLANK
            else:
                live[term, counts[term]] = x
                counts[term] += 1
    term = stable = work = 0
    while stable < 3:
        kept = 0
        for n in range(counts[term]):
            x = live[term, n]
            slack = targets[term] - row[x]
            # No distance from the rest of D can exceed the dearest edit for each of its symbols.
            longest, matters = bounds[term + 1] - 1 - x + slack // cheapest, True
            for turn in range(1, 3):
                other = (term + turn) % 3
                supported, last = False, bounds[other + 1] - 1
                for m in range(counts[other] if matters else 0):
                    y = np.uint64(live[other, m])
                    other_slack = targets[other] - row[y]
                    supported |= slack + other_slack >= apart[np.uint64(x), y]
                    matters &= other_slack - slack <= apart[np.uint64(x), y]
                    matters &= other_slack <= dearest * max(longest, last - live[other, m])
                work += counts[other]
                matters &= supported
            if matters:
                live[term, kept] = x
                kept += 1
            else:
                row[x] = BLANK
        stable = stable + 1 if kept == counts[term] else 1
        counts[term] = kept
        if kept == 0:
            break
        term = (term + 1) % 3
    tally[WORK] += work + 4 * len(row)
    if counts[term] == 0:
        return -1
    return int(counts[0] * counts[1] * counts[2])


@inner
def _state_of(problem: Problem, graph: Graph) -> int:
    """The number of the state in the first free row, which is taken if the state is new."""
    rows, states, _, buckets, tally = graph
    new: int = tally[STATES]
    for old in range(tally[INDEXED], new):
        bucket = states[old, _HASH] % len(buckets)
        states[old, _CHAIN], buckets[bucket] = buckets[bucket], old
    tally[INDEXED] = new
    code = 0
    for x in range(rows.shape[1]):
        code = (code ^ rows[new, x] ^ code >> 29) * 0x2545F4914F6CDD1D
    code = code >> 17 & (1 << 46) - 1
    old = buckets[code % len(buckets)]
    while old >= 0:
        same = states[old, _HASH] == code
        for x in range(rows.shape[1] if same else 0):
            same &= rows[old, x] == rows[new, x]
        if same:
            return int(old)
        old = states[old, _CHAIN]
    states[new, _HASH], states[new, STATUS], states[new, ACCEPTS] = code, NEW, 1
    for term in range(3):
        if rows[new, problem.bounds[term + 1] - 1] != problem.targets[term]:
            states[new, ACCEPTS] = 0
    tally[STATES] += 1
    tally[WORK] += _STORAGE_STEPS * (rows.shape[1] + STATE_COLUMNS)
    return new


@inner
def _expand(problem: Problem, graph: Graph, state: int) -> None:
    """Add the edges that leave a state, the most promising first."""
    rows, states, edges, _, tally = graph
    bounds = problem.bounds
    first = states[state, FIRST_EDGE] = tally[EDGES]
    for symbol in problem.alphabet:
        row = rows[tally[STATES]]
        for term in range(3):
            start, end = bounds[term], bounds[term + 1]
            above, symbols = rows[state, start:end], problem.symbols[start : end - 1]
            next_row(above, symbol, symbols, problem.costs, row[start:end])
        promise = _settle(problem, row, tally)
        if promise < 0:
            continue
        edge = tally[EDGES]
        while edge > first and edges[edge - 1, _PROMISE] < promise:
            for column in range(3):
                edges[edge, column] = edges[edge - 1, column]
            edge -= 1
        edges[edge, SYMBOL], edges[edge, _PROMISE] = symbol, promise
        edges[edge, TARGET] = _state_of(problem, graph)
        tally[EDGES] += 1
        tally[WORK] += 3 * _STORAGE_STEPS
    states[state, LAST_EDGE], states[state, STATUS] = tally[EDGES], OPEN


@lean
def walk(
    problem: Problem, graph: Graph, path: Table, depth: int, wanted: int, until: int, out: Symbols
) -> tuple[int, int]:
    """Go on with a depth-first walk; `path[d]` is a state and the edge last taken from it, or -1.

    Writes up to `wanted` solutions into `out`, each followed by -1. If none is wanted, enters
    each state once only. Pauses when work reaches `until` or an array is full. Returns the depth,
    which is -1 at the end, and how much of `out` is filled.
    """
    rows, states, edges, _, tally = graph
    if tally[STATES] == 0:
        for term in range(3):
            start, end = problem.bounds[term], problem.bounds[term + 1]
            first_row(problem.symbols[start : end - 1], problem.costs, rows[0, start:end])
        _state_of(problem, graph)
    filled = found = 0
    while depth >= 0 and (wanted == 0 or found < wanted):
        state, edge = path[depth, 0], path[depth, 1] + 1
        if edge == 0:
            if states[state, STATUS] == NEW:
                room = min(len(rows) - tally[STATES], len(edges) - tally[EDGES])
                if tally[WORK] >= until or room <= len(problem.alphabet):
                    break
                _expand(problem, graph, state)
            if wanted and states[state, ACCEPTS]:
                if filled + depth >= len(out):
                    break
                for step in range(depth):
                    out[filled + step] = edges[path[step, 1], SYMBOL]
                out[filled + depth] = -1
                filled += depth + 1
                found += 1
            edge = states[state, FIRST_EDGE]
        spent = BARREN if wanted else FRUITFUL
        while edge < states[state, LAST_EDGE] and states[edges[edge, TARGET], STATUS] >= spent:
            edge += 1
        if edge < states[state, LAST_EDGE]:
            path[depth, 1] = edge
            depth += 1
            path[depth, 0], path[depth, 1] = edges[edge, TARGET], -1
            continue
        if states[state, STATUS] == OPEN:
            fruitful = states[state, ACCEPTS] == 1
            for edge in range(states[state, FIRST_EDGE], states[state, LAST_EDGE]):
                fruitful |= states[edges[edge, TARGET], STATUS] == FRUITFUL
            states[state, STATUS] = FRUITFUL if fruitful else BARREN
            states[state, FINISH] = tally[FINISHED]
            tally[FINISHED] += 1
        depth -= 1
    return depth, filled
