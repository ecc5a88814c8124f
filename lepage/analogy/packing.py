"""Equations on their way into the ranked solver's kernels, and answers on their way out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.definition import MAX_TERM
from lepage.analogy.kinds import KIND, label
from lepage.analogy.prices import PRICES
from lepage.analogy.ranking import Answers, new_answers, rank
from lepage.analogy.search import new_scratch
from lepage.analogy.sounds import CODE_POINT_SOUNDS, Sounds, sounds_of
from lepage.metric.symbols import Offsets, Symbols, nfc
from lepage.metric.terms import Term, are_trees, code_points, like, text_of
from lepage.metric.weights import UNIT, Weights


class Equations(ABC):
    """The terms of many equations end to end, each followed by a spare cell."""

    symbols: Symbols
    starts: Offsets
    sounds: Sounds
    weights: Weights

    def rank(self, top: int) -> Answers:
        answers = new_answers(self.starts, top)
        rank(self.symbols, self.starts, top, self.sounds, PRICES, new_scratch(), answers)
        return answers

    def label(self, answers: Answers) -> NDArray[np.int64]:
        """For each answer, its six scaled distances and the number of its kind."""
        count = answers.firsts[-1]
        longest = int(np.diff(self.starts).max(initial=0))
        scratch = (
            np.zeros(self.symbols.max(initial=0) + 1, np.uint64),
            np.empty(max(longest, answers.ends[count]), np.int64),
            np.empty((2, longest, longest), np.bool_),
        )
        out = np.empty((count, KIND + 1), np.int64)
        costs, unit = self.weights.costs, self.weights.is_unit
        label(self.symbols, self.starts, answers, costs, unit, scratch, out)
        return out

    @abstractmethod
    def values(self, answers: Answers) -> list[Any]:
        """Each answer as a term."""


class AnyEquations(Equations):
    """Checked terms of any type, numbered symbol by symbol."""

    def __init__(self, triples: Sequence[Sequence[Term]], weights: Weights) -> None:
        self.weights, self._triples, self._alphabet = weights, triples, weights.alphabet()
        symbols, starts = self._alphabet.pack(list(chain.from_iterable(triples)))
        self.symbols = np.insert(symbols, starts[1:], 0)
        self.starts = starts + np.arange(len(starts))
        self.sounds = sounds_of(self._alphabet.symbols)

    def values(self, answers: Answers) -> list[Any]:
        firsts = answers.firsts.tolist()
        ends = answers.ends[: firsts[-1] + 1].tolist()
        numbers = answers.text[: ends[-1]].tolist()
        return [
            like(self._alphabet.decode(numbers[ends[n] : ends[n + 1] - 1]), triple)
            for equation, triple in enumerate(self._triples)
            for n in range(firsts[equation], firsts[equation + 1])
        ]


class TextEquations(Equations):
    """Plain strings, joined and split whole, so that Python does nothing for each equation."""

    sounds, weights = CODE_POINT_SOUNDS, UNIT

    def __init__(self, symbols: Symbols, starts: Offsets) -> None:
        self.symbols, self.starts = symbols, starts

    @classmethod
    def of(cls, triples: Sequence[Any]) -> "TextEquations | None":
        """None unless all are triples of short strings, none of which could be bracket text."""
        if not set(map(type, triples)) <= {tuple, list} or set(map(len, triples)) != {3}:
            return None
        try:
            text = "\0".join(chain(chain.from_iterable(triples), [""]))
        except TypeError:
            return None
        if "(" in text and any(map(are_trees, triples)):
            return None
        symbols = code_points(nfc(text))
        starts = np.concatenate(([0], np.flatnonzero(symbols == 0) + 1))
        if len(starts) != 3 * len(triples) + 1 or np.diff(starts).max() > MAX_TERM + 1:
            return None
        return cls(symbols, starts)

    def values(self, answers: Answers) -> list[Any]:
        values = text_of(answers.text[: answers.ends[answers.firsts[-1]]]).split("\0")
        values.pop()
        return values
