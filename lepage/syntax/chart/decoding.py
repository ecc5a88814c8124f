"""From the voters' posteriors to the best trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lepage.compiled import lean
from lepage.metric.forests import Flags
from lepage.syntax.chart.examples import Example, Span
from lepage.syntax.chart.model import Weighing
from lepage.syntax.chart.pieces import posteriors
from lepage.syntax.chart.steps import (
    AGAIN,
    CHAIN,
    FIRST_TAG,
    LEFT,
    PARENT,
    RIGHT,
    STEP,
    Chart,
    Names,
    chains_of,
)
from lepage.syntax.chart.tables import Doubles, Ints, Keys, text_keys

_FLOOR = 1e-3
"""No voter is surer than this of a bracket's presence or absence."""

_SHARPNESS, _TAG_GAIN, _BIAS = 0.7, 0.7, 0.2
_ANALOGY_WEIGHT = 3.0
_PLACES = 1 << 12


class Candidate(NamedTuple):
    """A tree with its uncalibrated log odds, and those of each of its brackets."""

    example: Example
    odds: float
    bracket_odds: Doubles


def logit(chances: Doubles, floor: float) -> Doubles:
    """Log odds, kept finite."""
    chances = chances.clip(0, 1)
    return np.log((chances + floor) / (1 - chances + floor))


def _key(labels: Keys, starts: Keys, ends: Keys) -> Keys:
    """A number for each bracket. A tag counts as a bracket that ends where it starts."""
    return (labels * _PLACES + starts) * _PLACES + ends


def _keys_of(example: Example) -> Keys:
    """The keys of a tree's brackets, in order, and then of its tags."""
    chains = {span: list(chain) for span, chain in chains_of(example).items()}
    spans = [(chains[start, end].pop(0), start, end) for _, start, end in example.brackets]
    spans += [(tag, place, place) for place, tag in enumerate(example.tags)]
    labels, starts, ends = zip(*spans, strict=True)
    return _key(text_keys(labels), np.array(starts), np.array(ends))


def _marks(names: Names, weighing: Weighing) -> tuple[Keys, Keys]:
    """The edge and the key of each bracket and tag that an edge puts in a tree."""
    items, edges, leaves = weighing.chart
    used, chain = np.unique(weighing.steps[edges[:, STEP], CHAIN], return_inverse=True)
    labels = np.zeros((len(used), max(len(names.chains[c]) for c in used)), np.int64)
    for row, number in zip(labels, used, strict=True):
        row[: len(names.chains[number])] = text_keys(names.chains[number])
    edge, place = np.nonzero(labels[chain])
    brackets = _key(labels[chain[edge], place], *items[edges[edge, PARENT], 1:].T)
    children = edges[:, LEFT : RIGHT + 1]
    word_edge, side = np.nonzero((children > 0) & (children <= leaves))
    symbols, starts, _ = items[children[word_edge, side]].T
    used, tag = np.unique(symbols - FIRST_TAG, return_inverse=True)
    tags = _key(text_keys(names.tags[t] for t in used)[tag], starts, starts)
    return np.concatenate([edge, word_edge]), np.concatenate([brackets, tags])


@lean
def _rank(edges: Ints, gains: Doubles, scores: Doubles, ways: Ints) -> None:
    """scores[item] = the highest few of gain(edge) + scores[left, i] + scores[right, j], in order.

    ``ways`` holds each one's (edge, i, j). Leaves start with one score of 0.
    """
    last = scores.shape[1] - 1
    for e in range(len(edges)):
        item = edges[e, PARENT]
        for i in range(last + 1):
            for j in range((last + 1) // (i + 1)):
                score = gains[e] + scores[edges[e, LEFT], i] + scores[edges[e, RIGHT], j]
                if score <= scores[item, last]:
                    break
                place = last
                while place > 0 and scores[item, place - 1] < score:
                    scores[item, place] = scores[item, place - 1]
                    for column in range(3):
                        ways[item, place, column] = ways[item, place - 1, column]
                    place -= 1
                scores[item, place] = score
                ways[item, place, 0], ways[item, place, 1], ways[item, place, 2] = e, i, j


def best_derivations(chart: Chart, gains: Doubles, top: int) -> list[list[int]]:
    """The ``top`` trees with the highest sums of gains: edges in preorder, and leaves negated."""
    scores = np.full((len(chart.items), top), -np.inf)
    scores[: chart.leaves + 1, 0] = 0
    ways = np.zeros((len(chart.items), top, 3), np.int32)
    _rank(chart.edges, gains, scores, ways)
    derivations = []
    for first in np.flatnonzero(scores[chart.root] > -np.inf).tolist():
        derivation, pending = [], [(chart.root, first)]
        while pending:
            item, rank = pending.pop()
            if item > chart.leaves:
                edge, left, right = ways[item, rank].tolist()
                derivation.append(edge)
                pending += [(chart.edges[edge, RIGHT], right), (chart.edges[edge, LEFT], left)]
            elif item:
                derivation.append(-item)
        derivations.append(derivation)
    return derivations


def _example(names: Names, weighing: Weighing, words: Sequence[str], path: list[int]) -> Example:
    items, edges, _ = weighing.chart
    tags = [names.tags[items[-leaf, 0] - FIRST_TAG] for leaf in path if leaf < 0]
    used = edges[[edge for edge in path if edge >= 0]]
    chains, spans = weighing.steps[used[:, STEP], CHAIN], items[used[:, PARENT], 1:]
    brackets: list[Span] = [
        (label.rstrip(AGAIN), start, end)
        for chain, (start, end) in zip(chains.tolist(), spans.tolist(), strict=True)
        for label in names.chains[chain]
    ]
    return Example(tuple(words), tuple(tags), tuple(brackets))


class Pool:
    """The voters' mean log odds for each bracket and tag of one sentence.

    A tree found by whole-sentence analogy is one more voter: for the brackets that it has, and
    against the rest, as strongly as its confidence.
    """

    def __init__(
        self,
        names: Names,
        weighings: Sequence[Weighing],
        analogies: Sequence[tuple[Example, float]] = (),
        floor: float = _FLOOR,
    ) -> None:
        self._names, self._weighing, self._floor = names, weighings[0], floor
        self._analogies = [example for example, _ in analogies]
        marks = [_marks(names, weighing) for weighing in weighings]
        self._marks = marks[0]
        voted = [(_keys_of(example), confidence) for example, confidence in analogies]
        self._keys = np.unique(np.concatenate([k for _, k in marks] + [k for k, _ in voted]))
        chances = [
            np.bincount(self._keys.searchsorted(keys), votes[edges], len(self._keys))
            for weighing, (edges, keys) in zip(weighings, marks, strict=True)
            for votes in weighing.votes
        ]
        self._odds = logit(np.array(chances), floor).mean(0)
        # Glue is no evidence, so any analogy overrules it.
        weight = 100 if weighings[0].glued else _ANALOGY_WEIGHT
        for keys, confidence in voted:
            self._odds += weight * confidence * (2 * np.isin(self._keys, keys) - 1)

    def odds(self, example: Example) -> Doubles:
        """The log odds of a tree's brackets, and then of its tags."""
        keys = _keys_of(example)
        places = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        odds: Doubles = np.where(
            self._keys[places] == keys, self._odds[places], np.log(self._floor)
        )
        return odds

    def _gains(self, odds: Doubles, is_tag: Flags) -> Doubles:
        """A bracket adds its log odds to a tree, and a tag the logarithm of its chance."""
        return np.where(is_tag, -_TAG_GAIN * np.logaddexp(0, -odds), _SHARPNESS * (odds + _BIAS))

    def best(self, words: Sequence[str], top: int) -> list[Candidate]:
        """The trees with the highest gains. A tree's chance is its share of exp(gain)."""
        chart, (edges, keys) = self._weighing.chart, self._marks
        is_tag = keys % _PLACES == keys // _PLACES % _PLACES
        marked = self._gains(self._odds[self._keys.searchsorted(keys)], is_tag)
        gains = np.bincount(edges, marked, len(chart.edges)).astype(np.float64)
        inside = np.where(np.arange(len(chart.items)) > chart.leaves, -np.inf, 0)
        posteriors(np.ascontiguousarray(chart.edges[:, :STEP]), gains, inside, chart.root)
        paths = best_derivations(chart, gains, top)
        found = [_example(self._names, self._weighing, words, path) for path in paths]
        scored = []
        for example in dict.fromkeys(found + self._analogies):
            odds = self.odds(example)
            gain = self._gains(odds, np.arange(len(odds)) >= len(example.brackets)).sum()
            scored.append((example, gain, odds[: len(example.brackets)]))
        scored.sort(key=lambda entry: -entry[1])
        # An analogy's tree may lie outside the chart.
        total = max(inside[chart.root], scored[0][1] + _FLOOR)
        return [
            Candidate(example, float(gain - total - np.log1p(-np.exp(gain - total))), odds)
            for example, gain, odds in scored[:top]
        ]
