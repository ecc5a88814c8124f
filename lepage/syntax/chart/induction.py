"""Induce the classes of a view from the bank's trees, by expectation-maximisation."""

from __future__ import annotations

import numpy as np

from lepage.compiled import kernel, lean
from lepage.syntax.chart.classes import MOST, Classes, add_scaled, dot, outer, run_view
from lepage.syntax.chart.steps import FIRST_TAG, LEFT, PARENT, RIGHT, STEP, Chart, Grammar
from lepage.syntax.chart.tables import Floats, Ints, Keys

_DOUBT, _SPREAD, _NOISE = 5.0, 2.0, 1.0
_NODES_A_CLASS, _GROWTH = 15, 0.55


@kernel
def _reweigh(
    steps: Ints,
    sizes: Ints,
    offsets: Keys,
    counts: Floats,
    priors: Floats,
    doubt: float,
    spread: float,
    weights: Floats,
) -> None:
    """weight[a, b, c] = the step's smoothed count of (a, b, c) / the count of class a.

    A step seen n times trusts its joint counts n / (n + doubt), and for the rest takes its three
    classes as independent, each pulled towards the symbol's ``priors`` by ``spread`` uses.
    """
    margins = np.zeros((3, MOST), np.float32)
    pair, flat = np.zeros(MOST * MOST, np.float32), np.zeros(MOST * MOST, np.float32)
    totals = np.zeros((len(sizes), MOST), np.float32)
    for s in range(len(steps)):
        parents, lefts, rights = (
            sizes[steps[s, PARENT]],
            sizes[steps[s, LEFT]],
            sizes[steps[s, RIGHT]],
        )
        block, uses = lefts * rights, 1e-3
        for side in range(3):
            for a in range(MOST):
                margins[side, a] = spread * priors[steps[s, side], a]
        for k in range(block):
            flat[k], pair[k] = 0.0, 1.0
        for a in range(parents):
            used = dot(counts, offsets[s] + a * block, pair, 0, block)
            margins[0, a] += used
            uses += used
            add_scaled(flat, 0, np.float32(1.0), counts, offsets[s] + a * block, block)
        for b in range(lefts):
            for c in range(rights):
                margins[1, b] += flat[b * rights + c]
                margins[2, c] += flat[b * rights + c]
        for b in range(lefts):
            for c in range(rights):
                pair[b * rights + c] = margins[1, b] * margins[2, c] / (uses + spread) ** 2
        trust = uses / (uses + doubt)
        for a in range(parents):
            at, apart = offsets[s] + a * block, (1 - trust) * uses * margins[0, a] / (uses + spread)
            for k in range(np.uint64(block)):
                weights[np.uint64(at) + k] = 0.0
            add_scaled(weights, at, np.float32(trust), counts, at, block)
            add_scaled(weights, at, np.float32(apart), pair, 0, block)
            totals[steps[s, PARENT], a] += apart + trust * (
                margins[0, a] - spread * priors[steps[s, PARENT], a]
            )
    for s in range(len(steps)):
        block = sizes[steps[s, LEFT]] * sizes[steps[s, RIGHT]]
        for a in range(sizes[steps[s, PARENT]]):
            factor = np.float32(1 / totals[steps[s, PARENT], a])
            for k in range(np.uint64(block)):
                weights[np.uint64(offsets[s] + a * block) + k] *= factor


@lean
def _tally(rows: Ints, shares: Floats, totals: Floats) -> None:
    """totals[row] += shares[i], for each row of ``rows[i]``."""
    for i in range(len(rows)):
        for row in rows[i]:
            for a in range(MOST):
                totals[row, a] += shares[i, a]


@kernel
def _count_guesses(
    items: Ints, edges: Ints, sizes: Ints, offsets: Keys, shares: Floats, counts: Floats
) -> None:
    """Count each edge as the outer product of its three items' class shares."""
    pair = np.zeros(MOST * MOST, np.float32)
    for e in range(len(edges)):
        item, left, right = edges[e, PARENT], edges[e, LEFT], edges[e, RIGHT]
        lefts, rights = sizes[items[left, 0]], sizes[items[right, 0]]
        outer(pair, shares, left * MOST, lefts, right * MOST, rights)
        for a in range(sizes[items[item, 0]]):
            at = offsets[edges[e, STEP]] + a * lefts * rights
            add_scaled(counts, at, shares[item * MOST + a], pair, 0, lefts * rights)


def _first_guess(chart: Chart, entries: Ints, sizes: Ints, seed: int) -> Floats:
    """Random class shares that are alike for items with like parents, siblings and children."""
    random = np.random.default_rng(seed)
    symbols, edges = chart.items[:, 0], chart.edges
    above, beside, first, last = traits = np.zeros((4, len(symbols)), np.int32)
    for side, other, child in ((LEFT, RIGHT, first), (RIGHT, LEFT, last)):
        above[edges[:, side]] = 2 * symbols[edges[:, PARENT]] + side
        beside[edges[:, side]] = 2 * symbols[edges[:, other]] + side
        child[edges[:, PARENT]] = symbols[edges[:, side]]
        child[1 : chart.leaves + 1] = entries[:, -side]
    shares = (np.arange(MOST) < sizes[:, None]).astype(np.float32)[symbols]
    for trait in traits:
        shares *= np.exp(_NOISE * random.standard_normal((trait.max() + 1, MOST), np.float32))[
            trait
        ]
    shares /= shares.sum(1, keepdims=True)
    return shares


def _maximise(
    view: Classes, steps: Ints, chart: Chart, entries: Ints, shares: Floats, counts: Floats
) -> None:
    priors = (np.arange(MOST) < view.sizes[:, None]) * np.float32(0.1)
    _tally(np.ascontiguousarray(chart.items[:, :1]), shares, priors)
    view.words[:] = 0
    _tally(entries, shares[1 : chart.leaves + 1], view.words)
    view.words[: len(priors)] = priors
    priors /= priors.sum(1, keepdims=True)
    _reweigh(steps, view.sizes, view.offsets, counts, priors, _DOUBT, _SPREAD, view.weights)


def first_view(grammar: Grammar, chart: Chart, entries: Ints, lexicon: int, seed: int) -> Classes:
    """A view to start from, over a lexicon of that size. Common symbols get more classes."""
    powers = (_GROWTH * np.log2(grammar.symbol_counts / _NODES_A_CLASS)).round()
    sizes = (2**powers).clip(1, MOST).astype(np.int32)
    sizes[:FIRST_TAG] = 1
    offsets = np.append(0, sizes[grammar.steps[:, :STEP]].prod(1).cumsum())
    counts = np.zeros(offsets[-1], np.float32)
    view = Classes(sizes, offsets, counts.copy(), np.zeros((lexicon, MOST), np.float32))
    shares = _first_guess(chart, entries, sizes, seed)
    _count_guesses(chart.items, chart.edges, sizes, offsets, shares.ravel(), counts)
    _maximise(view, grammar.steps, chart, entries, shares, counts)
    return view


def refine(view: Classes, steps: Ints, chart: Chart, entries: Ints, rounds: int) -> None:
    """Improve the view in place. A word's classes are judged from its other occurrences."""
    odds, bonus = np.zeros(chart.leaves), np.zeros(len(chart.edges))
    own = np.empty((0, MOST), np.float32)
    for _ in range(rounds):
        counts = np.zeros_like(view.weights)
        _, shares = run_view(view, chart, entries, odds, bonus, own, counts)
        counts *= view.weights
        _maximise(view, steps, chart, entries, shares, counts)
        own = shares[1 : chart.leaves + 1].copy()
        del shares  # Hundreds of megabytes on a large bank.
