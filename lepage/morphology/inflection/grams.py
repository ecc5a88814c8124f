"""Short runs of symbols, counted: how much a string looks like the words of a language."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.metric.arrays import running_total
from lepage.metric.terms import code_points
from lepage.morphology.inflection.letters import Floats, Ints, Words

ORDER = 4
_BITS = 20
_EDGE = 1
_SYMBOLS, _SMOOTHING = 60, 3


def _slots(numbers: Ints) -> Ints:
    return (numbers * -0x61C8864680B583EB >> 64 - _BITS) & ((1 << _BITS) - 1)


class Grams(NamedTuple):
    """For each symbol of some words, and each word's end, hashes of what leads up to it.

    Row k of `contexts` is the k symbols before it, and row k of `runs` is those with the symbol.
    """

    contexts: Ints
    runs: Ints
    owners: Ints
    starts: Ints

    @classmethod
    def of(cls, words: Words) -> "Grams":
        listed, edge = words.tolist(), chr(_EDGE)
        text = code_points(edge * (ORDER - 1) + edge.join([*listed, ""])).astype(np.int64)
        symbols = text[ORDER - 1 :]
        contexts, inside = (
            np.zeros((ORDER, len(symbols)), np.int64),
            np.ones(len(symbols), np.bool_),
        )
        for k in range(1, ORDER):
            before = text[ORDER - 1 - k : len(text) - k]
            inside &= before != _EDGE
            contexts[k] = contexts[k - 1] * 1_114_117 + before * inside + k
        lengths = np.fromiter(map(len, listed), np.int64, len(listed)) + 1
        runs = _slots(contexts * 1_114_117 + symbols + 0x5851F42D4C957F2D)
        owners = np.repeat(np.arange(len(listed)), lengths)
        return cls(_slots(contexts), runs, owners, running_total(lengths)[:-1])

    def total(self, values: NDArray[Any]) -> Floats:
        """The sum over each word."""
        return np.bincount(self.owners, values, len(self.starts)).astype(np.float64)

    def trigrams(self, groups: Ints) -> Ints:
        """A key for each run of three symbols, together with the group of its word."""
        keys: Ints = groups[self.owners] << _BITS | self.runs[2]
        return keys


class Spelling:
    """Each symbol's likelihood after three others, smoothed by the shorter contexts."""

    def __init__(self, grams: Grams) -> None:
        slots = np.append(grams.contexts, grams.runs)
        self._counts = np.bincount(slots, minlength=1 << _BITS).astype(np.float32)

    def fits(self, grams: Grams) -> Floats:
        """The log-likelihood of each symbol."""
        likelihood = np.full(len(grams.owners), 1 / _SYMBOLS)
        for contexts, runs in zip(grams.contexts, grams.runs, strict=True):
            likelihood = self._counts[runs] + _SMOOTHING * likelihood
            likelihood /= self._counts[contexts] + _SMOOTHING
        fits: Floats = np.log(np.minimum(likelihood, 1))
        return fits

    def is_new(self, runs: Ints) -> NDArray[np.bool_]:
        return np.logical_not(self._counts[runs])
