"""Examples vote for an outcome through each part that they share with a question."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.rectangles import Counts
from lepage.compiled import lean
from lepage.metric.forests import Flags, Ints, intern, running_total
from lepage.metric.symbols import starts_of

Floats = NDArray[np.float64]

_OUTCOMES_A_PART = 32
_COMMON = 0.015
_ROUNDS, _LEAST_STEPS, _STEP = 8, 500, 0.08


class _Ballots(NamedTuple):
    """Part p gives `weights[i]` to `outcomes[i]`, for i in `starts[p]:starts[p + 1]`."""

    starts: Counts
    outcomes: Ints
    weights: Floats


@lean
def _tally(ballots: _Ballots, parts: Ints, shares: Floats) -> None:
    """Set `shares` in proportion to the exponential of the weights that the parts give."""
    for outcome in range(len(shares)):
        shares[outcome] = 0
    for part in parts:
        for i in range(ballots.starts[part], ballots.starts[part + 1]):
            shares[ballots.outcomes[i]] += ballots.weights[i]
    most = total = 0.0
    for score in shares:
        most = max(most, score)
    unnamed = np.exp(-most)
    for outcome in range(len(shares)):
        shares[outcome] = unnamed if shares[outcome] == 0 else np.exp(shares[outcome] - most)
        total += shares[outcome]
    for outcome in range(len(shares)):
        shares[outcome] /= total


@lean
def _weigh(
    ballots: _Ballots,
    parts: Ints,
    starts: Counts,
    answers: Ints,
    order: Counts,
    squares: Floats,
    shares: Floats,
) -> None:
    """Raise the log share of each example's own answer, with AdaGrad steps (Duchi et al. 2011)."""
    for example in order:
        own = parts[starts[example] : starts[example + 1]]
        _tally(ballots, own, shares)
        shares[answers[example]] -= 1
        error = 0.0
        for slope in shares:
            error += slope * slope
        for part in own:
            squares[part] += error
            step = _STEP / np.sqrt(squares[part])
            for i in range(ballots.starts[part], ballots.starts[part + 1]):
                ballots.weights[i] -= step * shares[ballots.outcomes[i]]


@lean
def _most_alike(is_asked: Flags, parts: Ints, starts: Counts, examples: Counts) -> int:
    best = most = -1
    for example in examples:
        shared = 0
        for part in parts[starts[example] : starts[example + 1]]:
            shared += is_asked[part]
        if shared > most:
            best, most = example, shared
    return best


class Votes:
    """A part votes on its own examples' outcomes and on common ones, with fitted weights.

    >>> votes = Votes([["vowel", "noun"], ["consonant", "noun"]], ["an", "a"])
    >>> votes.outcomes[votes.shares(["vowel", "adjective"]).argmax()]
    'an'
    """

    def __init__(self, examples: Sequence[Sequence[Hashable]], answers: Sequence[Hashable]) -> None:
        self.outcomes, self._answers = intern(answers)
        names, self._parts = intern(list(chain.from_iterable(examples)))
        self._numbers = dict(zip(names, range(len(names)), strict=True))
        self._starts = starts_of(examples)
        owners = np.repeat(np.arange(len(examples)), np.diff(self._starts))

        width = np.int64(len(self.outcomes))
        pairs, times = np.unique(self._parts * width + self._answers[owners], return_counts=True)
        parts, outcomes = np.divmod(pairs[np.lexsort((-times, pairs // width))], width)
        kept = np.arange(len(parts)) - parts.searchsorted(parts) < _OUTCOMES_A_PART
        is_common = np.bincount(self._answers) >= max(_COMMON * len(examples), 2)
        kept &= ~is_common[outcomes]
        everywhere = np.add.outer(np.arange(len(names)) * width, np.flatnonzero(is_common))
        pairs = np.sort(np.append(everywhere, parts[kept] * width + outcomes[kept]), kind="stable")
        starts = running_total(np.bincount(pairs // width, minlength=len(names)))
        self._ballots = _Ballots(starts, (pairs % width).astype(np.int32), np.zeros(len(pairs)))

        random = np.random.default_rng(0)
        # With few examples, gentle first steps and more rounds keep their order from mattering.
        squares, shares = np.full(len(names), 10 / len(examples)), np.empty(width)
        for _ in range(max(_ROUNDS, _LEAST_STEPS // len(examples)) if width > 1 else 0):
            order = random.permutation(len(examples))
            _weigh(self._ballots, self._parts, self._starts, self._answers, order, squares, shares)

    def shares(self, parts: Sequence[Hashable]) -> Floats:
        """The share of the vote of each of `outcomes`."""
        shares = np.empty(len(self.outcomes))
        _tally(self._ballots, self._known(parts), shares)
        return shares

    def witness(self, parts: Sequence[Hashable], outcome: int) -> int:
        """The example with this outcome that has the most of these parts."""
        is_asked = np.zeros(len(self._numbers), np.bool_)
        is_asked[self._known(parts)] = True
        return _most_alike(
            is_asked, self._parts, self._starts, np.flatnonzero(self._answers == outcome)
        )

    def _known(self, parts: Sequence[Hashable]) -> Ints:
        return np.array([n for n in map(self._numbers.get, parts) if n is not None], np.int32)
