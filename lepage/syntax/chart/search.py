"""The first pass over a sentence: find the ways to chain steps that deserve a closer look."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from lepage.compiled import inline, kernel
from lepage.syntax.chart.steps import BASE, GLUE, KIND, LEFT, PARENT, RIGHT, ROOT, Chart, Grammar
from lepage.syntax.chart.tables import Doubles, Ints, Keys, find, mix

BEAM = 16
"""The most items that a span keeps from steps with two children, and from steps with one."""

GLUE_CHANCE = 1e-3

Known: TypeAlias = tuple[Ints, Keys, Keys, Doubles]
"""A grammar's steps, its two indexes, and the chance of each step."""


@inline
def _ways(
    known: Known,
    odds: Doubles,
    symbols: Ints,
    inside: Doubles,
    cells: Any,
    ways: Ints,
    values: Doubles,
) -> int:
    """List each (left item, right item, step) of two ranges of items, with its inside value."""
    steps, by_children, partners, chances = known
    count = present = 0
    for right in range(cells[2], cells[3]):
        present |= 1 << (symbols[right] & 63)
    for left in range(cells[0], cells[1]):
        wanted = partners[symbols[left]] & present
        for right in range(cells[2], cells[3] if wanted else 0):
            if not wanted >> (symbols[right] & 63) & 1:
                continue
            step = find(by_children, mix(symbols[left], symbols[right]))
            while (
                0 <= step < len(steps)
                and steps[step, LEFT] == symbols[left]
                and steps[step, RIGHT] == symbols[right]
            ):
                value = chances[step] * odds[steps[step, KIND]]
                if value > 0:
                    ways[count, 0], ways[count, 1], ways[count, 2] = left, right, step
                    values[count] = value * inside[left] * inside[right]
                    if steps[step, BASE] > 0:
                        values[count] /= odds[steps[step, BASE]]
                    count += 1
                step += 1
    return count


@kernel
def _fill(
    known: Known,
    priors: Doubles,
    odds: Doubles,
    beam: int,
    ratio: float,
    symbols: Ints,
    inside: Doubles,
    best: Ints,
    cells: Ints,
    scales: Doubles,
    ways: Ints,
    values: Doubles,
) -> Any:
    """inside(A, i, j) = sum over k and steps A -> B C of chance * odds * inside(B, i, k) *
    inside(C, k, j), and then the same for steps with one child.

    ``cells[i, j]`` bounds the items of both layers, whose values are stored divided by
    exp(scales[i, j]). A layer keeps the ``beam`` items with the highest inside * prior, within
    ``ratio`` of the highest. ``best`` is each item's best way. Returns the number of items.
    """
    steps, size = known[0], len(cells) - 1
    sums, peaks = np.zeros(len(priors)), np.zeros(len(priors))
    peak_ways, seen = np.zeros((len(priors), 3), np.int32), np.zeros(len(priors), np.int32)
    count = cells[size - 1, size, 1] + 0
    for width in range(1, size + 1):
        for i in range(size - width + 1):
            j = i + width
            if width > 1:
                scales[i, j] = -1e300
                for k in range(i + 1, j):
                    scales[i, j] = max(scales[i, j], scales[i, k] + scales[k, j])
            else:  # Words are copied, so that each cell's items are contiguous.
                first = count
                for leaf in range(cells[i, j, 0], cells[i, j, 1]):
                    symbols[count], inside[count], best[count, 0] = (
                        symbols[leaf],
                        inside[leaf],
                        leaf,
                    )
                    count += 1
                cells[i, j, 0], cells[i, j, 1] = first, count
            top = 0.0
            for layer in range(width == 1, 2):
                found = 0
                for k in range(j if layer else i + 1, j + layer):
                    factor, ranges = _split(cells, scales, i, k, j)
                    if factor == 0:
                        continue
                    for way in range(
                        _ways(known, odds[i, j], symbols, inside, ranges, ways, values)
                    ):
                        symbol, value = steps[ways[way, 2], PARENT], values[way] * factor
                        if symbol <= GLUE and (i > 0 or (symbol == ROOT and j < size)):
                            continue
                        if value > peaks[symbol]:
                            seen[found] = symbol
                            found += peaks[symbol] == 0
                            peaks[symbol] = value
                            for column in range(3):
                                peak_ways[symbol, column] = ways[way, column]
                        sums[symbol] += value
                cells[i, j, layer] = count
                for rank in range(found):  # Selection sort, as far as the beam goes.
                    for other in range(rank + 1, found if rank < beam else 0):
                        a, b = seen[rank], seen[other]
                        if sums[b] * priors[b] > sums[a] * priors[a]:
                            seen[rank], seen[other] = b, a
                    symbol = seen[rank]
                    merit = sums[symbol] * priors[symbol]
                    if symbol <= GLUE or (rank < beam and merit > top * ratio):
                        top = max(top, merit)
                        symbols[count], inside[count] = symbol, sums[symbol]
                        for column in range(3):
                            best[count, column] = peak_ways[symbol, column]
                        count += 1
                    sums[symbol], peaks[symbol] = 0.0, 0.0
                cells[i, j, layer + 1] = count
            top = 0.0
            for item in range(cells[i, j, 0], count):
                top = max(top, inside[item])
            for item in range(cells[i, j, 0], count):
                inside[item] /= top
            scales[i, j] += np.log(top)
    return count


@inline
def _split(cells: Ints, scales: Doubles, i: int, k: int, j: int) -> tuple[float, Any]:
    """The scale and the two ranges of items for a split at k; k = j is for steps with one child."""
    if k == j:
        return 1.0, (cells[i, j, 0], cells[i, j, 1], np.int32(0), np.int32(1))
    ranges = (cells[i, k, 0], cells[i, k, 2], cells[k, j, 0], cells[k, j, 2])
    if ranges[0] == ranges[1] or ranges[2] == ranges[3]:
        return 0.0, ranges
    return np.exp(scales[i, k] + scales[k, j] - scales[i, j]), ranges


@kernel
def _harvest(
    known: Known,
    odds: Doubles,
    floor: float,
    symbols: Ints,
    inside: Doubles,
    best: Ints,
    cells: Ints,
    scales: Doubles,
    ways: Ints,
    values: Doubles,
    posterior: Doubles,
    edges: Ints,
) -> int:
    """From the top down, posterior(edge) = posterior(item) * inside(edge) / inside(item).

    Writes (item, left, right, step, start, end) for the edges above ``floor`` and for the best
    edge of each item that they use, while there is room. Returns their number.
    """
    steps, size = known[0], len(cells) - 1
    owner = np.zeros(steps[:, PARENT].max() + 1, np.int32)
    count = 0
    for width in range(size, 0, -1):
        for i in range(size - width + 1):
            j = i + width
            for layer in range(1, (width == 1) - 1, -1):
                used = False
                for item in range(cells[i, j, layer], cells[i, j, layer + 1]):
                    owner[symbols[item]] = item
                    used |= posterior[item] > 0
                for k in range(j if layer else i + 1, j + layer if used else 0):
                    factor, ranges = _split(cells, scales, i, k, j)
                    if factor == 0:
                        continue
                    for way in range(
                        _ways(known, odds[i, j], symbols, inside, ranges, ways, values)
                    ):
                        left, right, step = ways[way, 0], ways[way, 1], ways[way, 2]
                        item = owner[steps[step, PARENT]]
                        if posterior[item] == 0:
                            continue
                        share = posterior[item] * values[way] * factor / inside[item]
                        if share > floor or (
                            left == best[item, 0]
                            and right == best[item, 1]
                            and step == best[item, 2]
                        ):
                            if count == len(edges):
                                return -1
                            edges[count, 0], edges[count, 1], edges[count, 2] = item, left, right
                            edges[count, 3], edges[count, 4], edges[count, 5] = step, i, j
                            count += 1
                            posterior[left] += share + 1e-300
                            posterior[right] += (share + 1e-300) * (right > 0)
                for item in range(cells[i, j, layer], cells[i, j, layer + 1]):
                    owner[symbols[item]] = 0
    return count


def step_chances(grammar: Grammar, glue: bool) -> Doubles:
    """Each step's share of the bank nodes with its parent symbol."""
    chances: Doubles = grammar.counts / grammar.symbol_counts[grammar.steps[:, PARENT]]
    return np.where(chances > 0, chances, GLUE_CHANCE * glue)


def search(
    grammar: Grammar,
    leaves: Ints,
    leaf_odds: Doubles,
    odds: Doubles,
    *,
    glue: bool,
    ratio: float,
    floor: float,
    beam: int = BEAM,
) -> Chart | None:
    """The likely edges over ``leaves``, rows of (tag, start, end) in order; None if no tree.

    ``odds[i, j, kind]`` multiplies a span of that kind. With ``glue`` there is always a tree.
    """
    size = len(odds) - 1
    capacity = 1 + 2 * len(leaves) + size * (size + 1) * (beam + 2)
    symbols, inside = np.zeros(capacity, np.int32), np.zeros(capacity)
    best = np.zeros((capacity, 3), np.int32)
    symbols[1 : len(leaves) + 1] = leaves[:, 0]
    inside[: len(leaves) + 1] = np.append(1.0, leaf_odds)
    cells, scales = np.zeros((size + 1, size + 1, 3), np.int32), np.zeros((size + 1, size + 1))
    words = np.arange(size)
    bounds = 1 + np.searchsorted(leaves[:, 1], np.arange(size + 1))
    cells[words, words + 1, 0], cells[words, words + 1, 1] = bounds[:-1], bounds[1:]
    ways, values = np.empty((4 * len(grammar.steps), 3), np.int32), np.empty(4 * len(grammar.steps))
    known = (grammar.steps, grammar.by_children, grammar.partners, step_chances(grammar, glue))
    state = (symbols, inside, best, cells, scales, ways, values)
    priors = grammar.symbol_counts.copy()
    priors[: GLUE + 1] = 0
    count = _fill(known, priors, odds, beam, ratio, *state)
    posterior = np.zeros(count)
    whole = slice(cells[0, size, 1], cells[0, size, 2])
    room = 200 * size
    while True:
        posterior[:] = 0
        posterior[whole] = symbols[whole] == ROOT
        if not posterior.any():
            return None
        found = np.empty((room, 6), np.int32)
        if (edges := _harvest(known, odds, floor, *state, posterior, found)) >= 0:
            break
        room *= 4
    found = found[:edges][::-1]
    built, first = np.unique(found[:, 0], return_index=True)
    numbers = best[:count, 0].copy()  # A word's copy points to the word.
    numbers[built] = 1 + len(leaves) + np.arange(len(built))
    spans = np.column_stack([symbols[built], found[first, 4:]])
    items = np.vstack([np.zeros((1, 3), np.int32), leaves, spans])
    return Chart(items, np.column_stack([numbers[found[:, :3]], found[:, 3]]), len(leaves))
