"""Exact matching of large pieces: the fragments that two bank trees share.

A piece is a tagged word, or a step whose children are each a piece or an open site. Filling a
site is an analogy, T(context[a]) : T(a) :: T(context[b]) : T(b), and the chart chains them.
A piece is known by its key alone, so matching never walks a tree.
"""

from __future__ import annotations

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lepage.compiled import inline, kernel, lean
from lepage.syntax.chart.search import GLUE_CHANCE
from lepage.syntax.chart.steps import LEFT, PARENT, RIGHT, ROOT, STEP, Chart, Grammar
from lepage.syntax.chart.tables import Doubles, Ints, Keys, distinct, find, joined, make_table, mix

_OPEN = 0
_TREES_AT_ONCE = 1000


class Pieces(NamedTuple):
    """The shared pieces by key, and the log of each one's share of the pieces with its root.

    After the pieces, the table holds their halves: each step with one child, left or right.
    """

    table: Keys
    weights: Doubles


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


def _matches(table: Keys, chart: Chart, leaf_keys: Keys) -> Ints:
    room = 16 * len(chart.edges) + chart.leaves
    while True:
        states = len(chart.items) + room
        keys, earlier = np.full(states, _OPEN, np.int64), np.full(states, -1, np.int32)
        matches, rights = np.empty((room, 6), np.int32), np.empty(states, np.int32)
        if (count := _match(table, chart.edges, leaf_keys, keys, earlier, matches, rights)) >= 0:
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
    matches = _matches(pieces.table, chart, leaf_keys)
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


def learn_pieces(grammar: Grammar, chart: Chart, leaf_keys: Keys, depth: int = 5) -> Pieces:
    """Collect the largest piece that each node shares with its nearest neighbours, and its parts.

    Sorting the nodes by their shape, in several ways, brings like nodes together, which spares
    comparing all pairs of trees.
    """
    edges, size = chart.edges, len(chart.items)
    label, children = np.zeros(size, np.int64), np.zeros((2, size), np.int64)
    label[1 : chart.leaves + 1], label[edges[:, PARENT]] = leaf_keys, edges[:, STEP]
    children[:, edges[:, PARENT]] = edges[:, LEFT : RIGHT + 1].T
    found: list[Keys] = []
    halves: list[Keys] = []

    def name(steps: Keys, lefts: Keys, rights: Keys) -> Keys:
        halves.extend([distinct(joined(steps, lefts)), distinct(joined(~steps, rights))])
        return joined(steps, lefts, rights)

    steps = np.arange(len(grammar.steps))
    found.append(name(steps, np.full_like(steps, _OPEN), np.full_like(steps, _OPEN)))

    def shared(a: Keys, b: Keys, depth: int) -> Keys:
        same = (label[a] == label[b]) & (a > 0)
        keys = np.where(same & (a <= chart.leaves), label[a], _OPEN)
        same &= a > chart.leaves
        if depth and same.any():
            a, b = a[same], b[same]
            below = shared(children[:, a].ravel(), children[:, b].ravel(), depth - 1)
            keys[same] = name(label[a], *below.reshape(2, -1))
        found.append(distinct(keys[keys != _OPEN]))
        return keys

    shapes = [label]
    for _ in range(3):
        shapes.append(joined(label, *shapes[-1][children]))
    left, right = ([shape[side] for shape in shapes] for side in children)
    shuffled = np.random.default_rng(0).permutation(size)
    for traits in (shapes[1:], left, right, [left[0], right[0]], [], [left[0]], [right[0]]):
        order = shuffled[np.lexsort([t[shuffled] for t in (*traits[::-1], label)])]
        shared(order[:-1], order[1:], depth)
    keys = distinct(np.concatenate(found))
    table = make_table(np.concatenate([keys, distinct(np.concatenate(halves))]))
    counts, symbols = np.zeros(len(keys)), np.zeros(len(keys), np.int64)
    firsts = chart.items[chart.items[:, 0] == ROOT, 1][::_TREES_AT_ONCE].tolist()
    for start, end in pairwise([*firsts, chart.leaves]):
        part = chart.between(start, end)
        matches = _matches(table, part, leaf_keys[start:end])
        counts += np.bincount(matches[:, 4], minlength=len(keys))
        symbols[matches[:, 4]] = part.items[matches[:, 5], 0]
    totals = np.bincount(symbols, counts, len(grammar.symbol_counts))
    tags = np.unique(chart.items[1 : chart.leaves + 1, 0])
    totals[tags] = grammar.symbol_counts[tags]
    return Pieces(
        table, np.log(np.where(counts > 0, counts / totals[symbols].clip(1), GLUE_CHANCE))
    )
