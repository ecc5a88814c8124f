"""Exact matching of large pieces: the fragments that two bank trees share.

A piece is a tagged word, or a step whose children are each a piece or an open site. Filling a
site is an analogy, T(context[a]) : T(a) :: T(context[b]) : T(b), and the chart chains them.
A piece is known by its key alone, so matching never walks a tree.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline, kernel, lean
from lepage.syntax.chart.search import GLUE_CHANCE
from lepage.syntax.chart.steps import LEFT, PARENT, RIGHT, STEP, Chart, Grammar
from lepage.syntax.chart.tables import (
    Doubles,
    Ints,
    Keys,
    distinct,
    extended,
    find,
    joined,
    make_table,
    mix,
)

_OPEN = 0
_WORDS_AT_ONCE, _NODES_AT_ONCE = 20_000, 200_000
_UNUSED = np.log(GLUE_CHANCE)


class Pieces(NamedTuple):
    """The shared pieces by key, and the log of each one's share of the pieces with its root.

    After the pieces, the table holds their halves: each step with one child, left or right.
    ``totals`` counts the pieces of each root symbol. Keys know each step by its ``steps`` number,
    which stays when added steps move it.
    """

    table: Keys
    weights: Doubles
    totals: Doubles
    steps: Ints


@inline
def _record(
    item: Any, key: Any, keys: Keys, earlier: Ints, matches: Ints, count: int, found: Any
) -> None:
    """Write a match, under the item's state for this key if it has one, or else a new state."""
    state = earlier[item]
    while state >= 0 and keys[state] != key:
        state = earlier[state]
    if state < 0:
        state = len(keys) - len(matches) + count
        keys[state], earlier[state], earlier[item] = key, earlier[item], state
    matches[count, 0], matches[count, 5] = state, item
    for column in range(4):
        matches[count, 1 + column] = found[column]


@lean
def _match(
    table: Keys,
    edges: Ints,
    leaf_keys: Keys,
    keys: Keys,
    earlier: Ints,
    matches: Ints,
    rights: Ints,
) -> int:
    """Find each piece wherever it fits: on an edge whose children hold its children.

    A *state* is an item (the first states, with an open key) or a piece on an item; ``earlier``
    links the states of an item. Writes (state, left state, right state, edge, piece, item), with
    edge -1 for a word, and returns how many, or -1 if they do not fit.
    """
    count = 0
    for leaf in range(len(leaf_keys)):
        piece = find(table, leaf_keys[leaf])
        if piece >= 0:
            _record(leaf + 1, leaf_keys[leaf], keys, earlier, matches, count, (0, 0, -1, piece))
            count += 1
    for e in range(len(edges)):
        step, fitting = np.int64(edges[e, STEP]), 0
        right, left = np.int64(edges[e, RIGHT]), np.int64(edges[e, LEFT])
        while right >= 0:
            rights[fitting] = right
            fitting += find(table, mix(~step, keys[right])) >= 0
            right = earlier[right]
        while left >= 0:
            half = mix(step, keys[left])
            for place in range(fitting if find(table, half) >= 0 else 0):
                key = mix(half, keys[rights[place]])
                piece = find(table, key)
                if piece >= 0:
                    if count == len(matches):
                        return -1
                    found = (left, np.int64(rights[place]), e, piece)
                    _record(np.int64(edges[e, PARENT]), key, keys, earlier, matches, count, found)
                    count += 1
            left = earlier[left]
    return count


def _matches(table: Keys, steps: Ints, chart: Chart, leaf_keys: Keys) -> Ints:
    edges = chart.edges.copy()
    edges[:, STEP] = steps[edges[:, STEP]]
    room = 16 * len(chart.edges) + chart.leaves
    while True:
        states = len(chart.items) + room
        keys, earlier = np.full(states, _OPEN, np.int64), np.full(states, -1, np.int32)
        matches, rights = np.empty((room, 6), np.int32), np.empty(states, np.int32)
        if (count := _match(table, edges, leaf_keys, keys, earlier, matches, rights)) >= 0:
            return matches[:count]
        room *= 3


@kernel
def posteriors(edges: Ints, weights: Doubles, inside: Doubles, root: int) -> Doubles:
    """Each edge's share of the weight of all trees; weights and ``inside`` are logarithms.

    inside(parent) = sum over its edges of weight * inside(left) * inside(right), where the
    leaves come filled in and the rest at minus infinity.
    """
    shares = np.empty(len(edges))
    for e in range(len(edges)):
        shares[e] = weights[e] + inside[edges[e, LEFT]] + inside[edges[e, RIGHT]]
        old = inside[edges[e, PARENT]]
        inside[edges[e, PARENT]] = max(old, shares[e]) + np.log1p(np.exp(-abs(old - shares[e])))
    reached = np.zeros(len(inside))
    reached[root] = 1.0
    for e in range(len(edges) - 1, -1, -1):
        shares[e] = reached[edges[e, PARENT]] * np.exp(shares[e] - inside[edges[e, PARENT]])
        reached[edges[e, LEFT]] += shares[e]
        reached[edges[e, RIGHT]] += shares[e]
    return shares


def weigh_by_pieces(
    pieces: Pieces, chart: Chart, leaf_keys: Keys, odds: Doubles, bonus: Doubles
) -> Doubles:
    """Each edge's posterior, summed over all ways to build the sentence from shared pieces."""
    matches = _matches(pieces.table, pieces.steps, chart, leaf_keys)
    state, _, _, edge, piece, item = matches.T
    is_word = edge < 0
    # Each match makes two edges: one extends a piece, and one ends it at an open site.
    links = np.stack([matches[:, :3], matches[:, :3]], axis=1)
    links[:, 1, PARENT] = item
    weights = np.repeat(bonus[np.maximum(edge, 0), None], 2, axis=1)
    weights[:, 1] += pieces.weights[piece]
    inside = np.full(len(chart.items) + len(matches), -np.inf)
    inside[0], inside[1 : chart.leaves + 1] = 0, odds
    # An open tag pays for its word; a piece that spells the word out has paid already.
    inside[state[is_word]] = inside[item[is_word]] - pieces.weights[piece[is_word]]
    shares = posteriors(
        links[~is_word].reshape(-1, 3), weights[~is_word].ravel(), inside, chart.root
    )
    return np.bincount(np.repeat(edge[~is_word], 2), shares, len(chart.edges)).astype(np.float64)


def _count(
    table: Keys, steps: Ints, size: int, chart: Chart, leaf_keys: Keys
) -> tuple[Doubles, Keys]:
    """How often each of the table's pieces occurs in a bank's chart, and its root symbol."""
    counts, symbols = np.zeros(size), np.zeros(size, np.int64)
    for words, part in chart.blocks(_WORDS_AT_ONCE):
        matches = _matches(table, steps, part, leaf_keys[words])
        counts += np.bincount(matches[:, 4], minlength=size)
        symbols[matches[:, 4]] = part.items[matches[:, 5], 0]
    return counts, symbols


def _orders(label: Keys, children: Ints) -> Iterator[Keys]:
    """The nodes by their label, and then by their shape as a whole or on one side."""
    shapes = [label]
    for _ in range(3):
        shapes.append(joined(label, *shapes[-1][children]))
    shuffled = np.random.default_rng(0).permutation(len(label))
    left, right = children[:, shuffled]
    for traits in (
        [(shape, shuffled) for shape in shapes[1:]],
        *([(shape, side) for shape in shapes] for side in (left, right)),
        *([(label, s) for s in sides] for sides in ((left, right), (), (left,), (right,))),
    ):
        yield shuffled[np.lexsort([*(shape[at] for shape, at in traits[::-1]), label[shuffled]])]


def learn_pieces(grammar: Grammar, chart: Chart, leaf_keys: Keys, depth: int = 5) -> Pieces:
    """Collect the largest piece that each node shares with its nearest neighbours, and its parts.

    Sorting the nodes by their shape, in several ways, brings like nodes together, which spares
    comparing all pairs of trees.
    """
    edges, size = chart.edges, len(chart.items)
    label, children = np.zeros(size, np.int64), np.zeros((2, size), np.int32)
    label[1 : chart.leaves + 1], label[edges[:, PARENT]] = leaf_keys, edges[:, STEP]
    children[:, edges[:, PARENT]] = edges[:, LEFT : RIGHT + 1].T
    found: list[Keys] = []
    halves: list[Keys] = []

    def name(steps: Keys, lefts: Keys, rights: Keys) -> Keys:
        halves.extend([distinct(joined(steps, lefts)), distinct(joined(~steps, rights))])
        return joined(steps, lefts, rights)

    steps = np.arange(len(grammar.steps))
    found.append(name(steps, np.full_like(steps, _OPEN), np.full_like(steps, _OPEN)))

    def shared(a: NDArray[Any], b: NDArray[Any], depth: int) -> Keys:
        same = (label[a] == label[b]) & (a > 0)
        keys = np.where(same & (a <= chart.leaves), label[a], _OPEN)
        same &= a > chart.leaves
        if depth and same.any():
            a, b = a[same], b[same]
            below = shared(children[:, a].ravel(), children[:, b].ravel(), depth - 1)
            keys[same] = name(label[a], *below.reshape(2, -1))
        found.append(distinct(keys[keys != _OPEN]))
        return keys

    for order in _orders(label, children):
        for start in range(0, size, _NODES_AT_ONCE):
            nodes = order[start : start + _NODES_AT_ONCE + 1]
            shared(nodes[:-1], nodes[1:], depth)
        found[:], halves[:] = [distinct(np.concatenate(found))], [distinct(np.concatenate(halves))]
    table, numbers = make_table(np.concatenate(found + halves)), steps.astype(np.int32)
    counts, symbols = _count(table, numbers, len(found[0]), chart, leaf_keys)
    totals = np.bincount(symbols, counts, len(grammar.symbol_counts)).astype(np.float64)
    tags = np.unique(chart.items[1 : chart.leaves + 1, 0])
    totals[tags] = grammar.symbol_counts[tags]
    shares = np.where(counts > 0, counts / totals[symbols].clip(1), GLUE_CHANCE)
    return Pieces(table, np.log(shares), totals, numbers)


def grown_pieces(pieces: Pieces, origins: Keys, chart: Chart, leaf_keys: Keys) -> Pieces:
    """The pieces with the new steps, and with their counts in a few more trees.

    ``origins`` has each step's old place, or for a new step a number after those. The totals stay
    as they were, since the trees are few.
    """
    new = np.arange(len(pieces.steps), len(origins))
    steps = np.concatenate([pieces.steps, new]).astype(np.int32)[origins]
    table, size, site = pieces.table, len(pieces.weights), np.full_like(new, _OPEN)
    if len(new):  # Nothing reads the number of a half, so it may be that of a piece too.
        keys = [joined(new, site, site), joined(new, site), joined(~new, site)]
        table = extended(table, np.concatenate(keys), size)
    counts, symbols = _count(table, steps, size + len(new), chart, leaf_keys)
    weights, used = np.append(pieces.weights, np.full(len(new), _UNUSED)), np.flatnonzero(counts)
    before = np.where(weights[used] == _UNUSED, 0, np.exp(weights[used]))
    weights[used] = np.log(before + counts[used] / pieces.totals[symbols[used]].clip(1)).clip(max=0)
    return Pieces(table, weights, pieces.totals, steps)
