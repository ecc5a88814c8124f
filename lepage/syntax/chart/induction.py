"""Induce the classes of a view from the bank's trees, by expectation-maximisation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from lepage.compiled import kernel, lean
from lepage.metric.arrays import running_total
from lepage.syntax.chart.classes import MOST, Classes, add_scaled, dot, outer, run_view
from lepage.syntax.chart.steps import FIRST_TAG, LEFT, PARENT, RIGHT, STEP, Chart, Grammar
from lepage.syntax.chart.tables import Floats, Ints, Keys

_DOUBT, _SPREAD, _NOISE = 5.0, 2.0, 1.0
_NODES_A_CLASS, _GROWTH = 15, 0.55
_STEP_SIZE, _STEPS_A_ROUND, _FEWEST_PASSES, _EXACT_ROUNDS = 0.6, 1.7, 3, 2
_PRIOR, _LEAST_WEIGHT = 0.1, 1e-9

Block: TypeAlias = tuple[slice, Chart]
"""Some of a bank's running words, and the chart of their trees."""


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


def _first_guess(chart: Chart, entries: Ints, sizes: Ints, noises: list[Floats]) -> Floats:
    """Random class shares that are alike for items with like parents, siblings and children."""
    shares = (np.arange(MOST) < sizes[:, None]).astype(np.float32)[chart.items[:, 0]]
    for trait, noise in zip(_traits(chart, entries), noises, strict=True):
        shares *= noise[trait]
    shares /= shares.sum(1, keepdims=True)
    return shares


def _traits(chart: Chart, entries: Ints) -> Ints:
    symbols, edges = chart.items[:, 0], chart.edges
    above, beside, first, last = traits = np.zeros((4, len(symbols)), np.int32)
    for side, other, child in ((LEFT, RIGHT, first), (RIGHT, LEFT, last)):
        above[edges[:, side]] = 2 * symbols[edges[:, PARENT]] + side
        beside[edges[:, side]] = 2 * symbols[edges[:, other]] + side
        child[edges[:, PARENT]] = symbols[edges[:, side]]
        child[1 : chart.leaves + 1] = entries[:, -side]
    return traits


class Induction:
    """A view of a bank's chart while it is induced.

    The chart is read a block at a time, so memory does not grow with the bank. ``_classes`` tallies
    the classes of each symbol in each block, and ``_own`` has those of each running word.
    """

    def __init__(self, view: Classes, steps: Ints, blocks: Sequence[Block], entries: Ints) -> None:
        self.view, self._steps, self._blocks, self._entries = view, steps, blocks, entries
        self._counts = np.zeros_like(view.weights)
        self._classes = np.zeros((len(blocks), len(view.sizes), MOST), np.float32)
        self._own = np.zeros((len(entries), MOST), np.float32)
        self._judged = False

    def _note(self, block: int, shares: Floats) -> None:
        words, chart = self._blocks[block]
        self._classes[block] = (np.arange(MOST) < self.view.sizes[:, None]) * (
            np.float32(_PRIOR) / len(self._blocks)
        )
        _tally(np.ascontiguousarray(chart.items[:, :1]), shares, self._classes[block])
        self._own[words] = shares[1 : chart.leaves + 1]

    def _maximise(self) -> None:
        view, priors = self.view, self._classes.sum(axis=0)
        view.words[:] = 0
        _tally(self._entries, self._own, view.words)
        view.words[: len(priors)] = priors
        priors /= priors.sum(1, keepdims=True)
        sizes, offsets = view.sizes, view.offsets
        _reweigh(self._steps, sizes, offsets, self._counts, priors, _DOUBT, _SPREAD, view.weights)

    def _expect(self, block: int) -> Floats:
        """The block's expected counts. A word's classes are judged from its other occurrences."""
        (words, chart), counts = self._blocks[block], np.zeros_like(self._counts)
        own = self._own[words if self._judged else slice(0)]
        evidence = np.zeros(chart.leaves), np.zeros(len(chart.edges))
        self._note(
            block, run_view(self.view, chart, self._entries[words], *evidence, own, counts)[1]
        )
        counts *= self.view.weights
        return counts

    def guess(self, seed: int) -> None:
        """Start from random classes."""
        random, view = np.random.default_rng(seed), self.view
        tops = [_traits(chart, self._entries[words]).max(1) for words, chart in self._blocks]
        noises = [
            np.exp(_NOISE * random.standard_normal((top + 1, MOST), np.float32))
            for top in np.max(tops, axis=0)
        ]
        for block, (words, chart) in enumerate(self._blocks):
            shares = _first_guess(chart, self._entries[words], view.sizes, noises)
            _count_guesses(*chart[:2], view.sizes, view.offsets, shares.ravel(), self._counts)
            self._note(block, shares)
        self._maximise()

    def _round(self) -> None:
        self._counts = self._expect(0)
        for block in range(1, len(self._blocks)):
            self._counts += self._expect(block)
        self._maximise()
        self._judged = True

    def refine(self, rounds: int) -> None:
        """So many rounds of expectation-maximisation, or on a large bank, their worth.

        There, the view changes after every block, whose counts stand for the whole bank's and
        replace a share of the old ones (stepwise EM). The last rounds count exactly.
        """
        blocks = len(self._blocks)
        if blocks > 1 and rounds > _EXACT_ROUNDS:
            self._judged = True
            passes = max(round(_STEPS_A_ROUND * rounds / blocks), _FEWEST_PASSES)
            for block in list(range(blocks)) * passes:
                self._counts *= 1 - _STEP_SIZE
                self._counts += _STEP_SIZE * blocks * self._expect(block)
                self._maximise()
            rounds = _EXACT_ROUNDS
        for _ in range(rounds):
            self._round()


def empty_view(grammar: Grammar, lexicon: int) -> Classes:
    """A view to induce, over a lexicon of that size. Common symbols get more classes."""
    powers = (_GROWTH * np.log2(grammar.symbol_counts / _NODES_A_CLASS)).round()
    sizes = (2**powers).clip(1, MOST).astype(np.int32)
    sizes[:FIRST_TAG] = 1
    offsets = running_total(sizes[grammar.steps[:, :STEP]].prod(1))
    return Classes(
        sizes, offsets, np.zeros(offsets[-1], np.float32), np.zeros((lexicon, MOST), np.float32)
    )


def grown_view(view: Classes, origins: Keys, steps: Ints, chart: Chart, entries: Ints) -> Classes:
    """The view with a few more trees: a view of those alone, blended in by the counts of classes.

    ``origins`` has each step's old place, or for a new step a number after those.
    """
    sizes, symbols = view.sizes, len(view.sizes)
    lengths = sizes[steps[:, :STEP]].prod(1)
    parts = np.split(view.weights, view.offsets[1:-1])
    old = np.concatenate(
        [
            parts[origin] if origin < len(parts) else np.zeros(length, np.float32)
            for origin, length in zip(origins.tolist(), lengths.tolist(), strict=True)
        ]
    )
    words = np.pad(view.words, ((0, max(0, entries.max() + 1 - len(view.words))), (0, 0)))
    new = Classes(sizes, running_total(lengths), old.clip(_LEAST_WEIGHT), words.copy())
    Induction(new, steps, [(slice(chart.leaves), chart)], entries).refine(1)
    new.words[:symbols] = (new.words[:symbols] - _PRIOR).clip(0)
    words += new.words
    shares = new.words[:symbols] / words[:symbols].clip(_PRIOR)
    parents = steps[:, PARENT]
    rows = shares[parents][np.arange(MOST) < sizes[parents, None]]
    change = new.weights - old
    change *= np.repeat(rows, np.repeat(lengths // sizes[parents], sizes[parents]))
    return Classes(sizes, new.offsets, old + change, words)
