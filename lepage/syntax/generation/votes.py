"""Examples vote for an outcome through each part that they share with a question."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.rectangles import Counts
from lepage.compiled import lean
from lepage.metric.arrays import intern, running_total
from lepage.metric.forests import Flags, Ints

Floats = NDArray[np.float64]
Fit = tuple[NDArray[Any], ...]
"""The parts' 64-bit hashes, as there are too many parts to keep; each example's parts as places
among those, and where they start; then the ballots."""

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


def fit(examples: Iterable[Sequence[Hashable]], answers: Ints) -> Fit:
    """Weigh the votes of the examples' parts for their answers, which are numbered from 0."""
    hashes = list(map(_hashes, examples))
    names, inverse = np.unique(np.concatenate(hashes), return_inverse=True)
    numbers, offsets = inverse.astype(np.int32), running_total(list(map(len, hashes)))
    owners = np.repeat(np.arange(len(answers)), np.diff(offsets))

    width = np.int64(answers.max() + 1)
    pairs, times = np.unique(numbers * width + answers[owners], return_counts=True)
    parts, outcomes = np.divmod(pairs[np.lexsort((-times, pairs // width))], width)
    kept = np.arange(len(parts)) - parts.searchsorted(parts) < _OUTCOMES_A_PART
    is_common = np.bincount(answers) >= max(_COMMON * len(answers), 2)
    kept &= ~is_common[outcomes]
    everywhere = np.add.outer(np.arange(len(names)) * width, np.flatnonzero(is_common))
    pairs = np.sort(np.append(everywhere, parts[kept] * width + outcomes[kept]), kind="stable")
    starts = running_total(np.bincount(pairs // width, minlength=len(names)))
    ballots = _Ballots(starts, (pairs % width).astype(np.int32), np.zeros(len(pairs)))

    random = np.random.default_rng(0)
    # With few examples, gentle first steps and more rounds keep their order from mattering.
    squares, shares = np.full(len(names), 10 / len(answers)), np.empty(width)
    for _ in range(max(_ROUNDS, _LEAST_STEPS // len(answers)) if width > 1 else 0):
        order = random.permutation(len(answers))
        _weigh(ballots, numbers, offsets, answers, order, squares, shares)
    return names, numbers, offsets, *ballots


class Votes:
    """A part votes on its own examples' outcomes and on common ones, with fitted weights.

    >>> examples = [["vowel", "noun"], ["consonant", "noun"]]
    >>> votes = Votes(["an", "a"], lambda answers: fit(examples, answers))
    >>> votes.outcomes[votes.shares(["vowel", "adjective"]).argmax()]
    'an'
    """

    def __init__(self, answers: Sequence[Hashable], fitted: Callable[[Ints], Fit]) -> None:
        self.outcomes, self._answers = intern(answers)
        self._names, self._parts, self._starts, *ballots = fitted(self._answers)
        self._ballots = _Ballots(*ballots)

    def shares(self, parts: Sequence[Hashable]) -> Floats:
        """The share of the vote of each of `outcomes`."""
        shares = np.empty(len(self.outcomes))
        _tally(self._ballots, self._known(parts), shares)
        return shares

    def witness(self, parts: Sequence[Hashable], outcome: int) -> int:
        """The example with this outcome that has the most of these parts."""
        is_asked = np.zeros(len(self._names), np.bool_)
        is_asked[self._known(parts)] = True
        return _most_alike(
            is_asked, self._parts, self._starts, np.flatnonzero(self._answers == outcome)
        )

    def _known(self, parts: Sequence[Hashable]) -> Ints:
        hashes = _hashes(parts)
        numbers = np.minimum(self._names.searchsorted(hashes), len(self._names) - 1)
        return np.compress(self._names[numbers] == hashes, numbers).astype(np.int32)


def _hashes(parts: Sequence[Hashable]) -> Counts:
    return np.fromiter(map(hash, parts), np.int64, len(parts))
