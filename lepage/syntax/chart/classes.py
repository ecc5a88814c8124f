"""Approximate matching of steps: bank nodes that occur in like places fall into soft classes.

A step fits best between nodes of the classes that it joined in the bank. This is the method of
latent annotations. Classes induced from different starts are different *views* of one bank.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numba
import numpy as np

from lepage.compiled import inline, kernel, lean
from lepage.syntax.chart.steps import LEFT, PARENT, RIGHT, ROOT, STEP, Chart
from lepage.syntax.chart.tables import Doubles, Floats, Ints, Keys

MOST = 16
"""The most classes of one symbol."""

_PULL = np.array([0, 16, 16, 1], np.float32)
_NO_COUNTS, _NOT_OWN = np.empty(0, np.float32), np.empty((0, MOST), np.float32)


class Classes(NamedTuple):
    """One view. Step s has the weights ``[parent class, left class, right class]`` from
    ``offsets[s]`` on, and ``words`` counts the classes of each symbol and lexicon entry."""

    sizes: Ints
    offsets: Keys
    weights: Floats
    words: Floats


@numba.njit(fastmath=True, forceinline=True, _nrt=False)  # type: ignore[untyped-decorator]
def dot(x: Floats, i: Any, y: Floats, j: Any, size: Any) -> Any:
    """A dot product. Unsigned indices and a free order of sums let it use vector lanes."""
    total = np.float32(0.0)
    for k in range(np.uint64(size)):
        total += x[np.uint64(i) + k] * y[np.uint64(j) + k]
    return total


@inline
def add_scaled(x: Floats, i: Any, factor: Any, y: Floats, j: Any, size: Any) -> None:
    """x[i : i + size] += factor * y[j : j + size]."""
    for k in range(np.uint64(size)):
        x[np.uint64(i) + k] += factor * y[np.uint64(j) + k]


@inline
def outer(pair: Floats, inside: Floats, left: Any, lefts: Any, right: Any, rights: Any) -> None:
    """The outer product of two items' vectors. Each row overruns, and the next one mends it."""
    for b in range(lefts):
        value = inside[np.uint64(left + b)]
        for c in range(np.uint64(MOST)):
            pair[np.uint64(b * rights) + c] = value * inside[np.uint64(right) + c]


@kernel
def _inside_outside(
    items: Ints,
    edges: Ints,
    bonus: Doubles,
    sizes: Ints,
    offsets: Keys,
    weights: Floats,
    inside: Floats,
    outside: Floats,
    scales: Doubles,
    counts: Floats,
) -> Doubles:
    """The posterior of each edge, from inside(A, a) = sum over edges, b and c of
    exp(bonus) * weight[a, b, c] * inside(B, b) * inside(C, c).

    Item i's vectors start at MOST * i; its inside is stored divided by exp(scales[i]), and its
    outside so that their product is the posterior of each class. Leaves come filled in. Unless
    it is empty, ``counts`` gains each weight's expected uses, divided by the weight.
    """
    pair, back = np.zeros(MOST * MOST, np.float32), np.zeros(MOST * MOST, np.float32)
    posterior = np.zeros(len(edges))
    for e in range(len(edges)):
        item, left, right = edges[e, PARENT], edges[e, LEFT], edges[e, RIGHT]
        lefts, rights = sizes[items[left, 0]], sizes[items[right, 0]]
        outer(pair, inside, left * MOST, lefts, right * MOST, rights)
        total = 1e-300
        for a in range(sizes[items[item, 0]]):
            back[a] = dot(
                weights, offsets[edges[e, STEP]] + a * lefts * rights, pair, 0, lefts * rights
            )
            total += back[a]
        scale = scales[left] + scales[right] + bonus[e] + np.log(total)
        old, new = 0.0, 1 / total
        if scales[item] > -np.inf:
            both = max(scale, scales[item]) + np.log1p(np.exp(-abs(scale - scales[item])))
            old, new, scale = np.exp(scales[item] - both), new * np.exp(scale - both), both
        scales[item] = scale
        for a in range(sizes[items[item, 0]]):
            inside[item * MOST + a] = old * inside[item * MOST + a] + new * back[a]
    for e in range(len(edges) - 1, -1, -1):
        item, left, right = edges[e, PARENT], edges[e, LEFT], edges[e, RIGHT]
        lefts, rights = sizes[items[left, 0]], sizes[items[right, 0]]
        block = lefts * rights
        if items[item, 0] == ROOT:
            outside[item * MOST] = 1.0
        factor = np.exp(scales[left] + scales[right] + bonus[e] - scales[item])
        if len(counts):
            outer(pair, inside, left * MOST, lefts, right * MOST, rights)
        for k in range(np.uint64(block)):
            back[k] = 0.0
        least = 1e-4 if len(counts) else 1e-9
        for a in range(sizes[items[item, 0]]):
            if outside[item * MOST + a] * inside[item * MOST + a] > least:
                share = np.float32(factor * outside[item * MOST + a])
                add_scaled(back, 0, share, weights, offsets[edges[e, STEP]] + a * block, block)
                if len(counts):
                    add_scaled(counts, offsets[edges[e, STEP]] + a * block, share, pair, 0, block)
        for b in range(lefts):
            value = dot(back, b * rights, inside, right * MOST, rights)
            outside[left * MOST + b] += value
            posterior[e] += value * inside[left * MOST + b]
            add_scaled(outside, right * MOST, inside[left * MOST + b], back, b * rights, rights)
    return posterior


@lean
def _fill_leaves(entries: Ints, words: Floats, own: Floats, pull: Floats, inside: Floats) -> None:
    """inside(leaf, a) = P(a | word, tag) / P(a | tag).

    ``entries`` lists a leaf's tag, then ever more specific entries (-1 if unseen), and each is
    smoothed towards the one before by ``pull`` uses. The leaf's ``own`` counts are left out.
    """
    for leaf in range(len(entries)):
        at, tag, total = (leaf + 1) * MOST, entries[leaf, 0], np.float32(0.0)
        for a in range(MOST):
            total += words[tag, a]
        for a in range(MOST):
            inside[at + a] = words[tag, a] / total
        for level in range(1, entries.shape[1]):
            if entries[leaf, level] >= 0:
                uses = pull[level]
                for a in range(MOST):
                    count = words[entries[leaf, level], a]
                    if len(own):
                        count = max(count - own[leaf, a], np.float32(0.0))
                    inside[at + a] = inside[at + a] * pull[level] + count
                    uses += count
                for a in range(MOST):
                    inside[at + a] /= uses
        for a in range(MOST):
            inside[at + a] *= total / (words[tag, a] + np.float32(1e-20))


def run_view(
    view: Classes,
    chart: Chart,
    entries: Ints,
    odds: Doubles,
    bonus: Doubles,
    own: Floats = _NOT_OWN,
    counts: Floats = _NO_COUNTS,
) -> tuple[Doubles, Floats]:
    """The posterior of each edge and of each item's classes.

    ``odds`` are logarithms for the leaves, and ``bonus`` for the edges.
    """
    inside = np.zeros(len(chart.items) * MOST, np.float32)
    outside, scales = np.zeros_like(inside), np.full(len(chart.items), -np.inf)
    inside[0], scales[0], scales[1 : chart.leaves + 1] = 1, 0, odds
    _fill_leaves(entries, view.words, own, _PULL, inside)
    weights = view.sizes, view.offsets, view.weights
    edges = _inside_outside(
        chart.items, chart.edges, bonus, *weights, inside, outside, scales, counts
    )
    inside *= outside
    return edges, inside.reshape(-1, MOST)
