"""Equations on their way into the ranked solver's kernels, and answers on their way out."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.kinds import KIND, label
from lepage.analogy.prices import PRICES
from lepage.analogy.ranking import Answers, new_answers, rank
from lepage.analogy.search import new_scratch
from lepage.analogy.sounds import CODE_POINT_SOUNDS, Sounds, sounds_of
from lepage.compiled import Direct, lean
from lepage.metric.symbols import Offsets, Symbols, nfc
from lepage.metric.terms import MAX_TERM, Term, are_trees, code_points, like, text_of
from lepage.metric.weights import UNIT, Weights


def _joined(triples: Sequence[Sequence[str]]) -> str:
    return "\1".join(map("\0".join, triples)) + "\1"


@lean
def _split(symbols: Symbols, starts: Offsets) -> int:
    """Find the terms of `A 0 B 0 C 1 A 0 ...`. Returns the length of the shortest triple.

    That is -1 if the separators are not as shown, or a term is too long.
    """
    found, shortest = 0, 3 * MAX_TERM
    starts[0] = 0
    for place in range(len(symbols)):
        starts[np.uint64(min(found + 1, len(starts) - 1))] = place + 1
        found += symbols[place] <= 1
    if found != len(starts) - 1:
        return -1
    for term in range(found):
        end = starts[term + 1] - 1
        if symbols[end] != (term % 3 == 2) or end - starts[term] > MAX_TERM:
            return -1
        if term % 3 == 2:
            shortest = min(shortest, end - starts[term - 2] - 2)
    return shortest


@lean
def _extent(symbols: Symbols, starts: Offsets) -> tuple[int, int]:
    """The length of the longest term with its spare cell, and the highest symbol."""
    longest = highest = 0
    for term in range(len(starts) - 1):
        longest = max(longest, starts[term + 1] - starts[term])
    for symbol in symbols:
        highest = max(highest, symbol)
    return longest, highest


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.scratch = new_scratch()


_OWN = _PerThread()
_SPLIT, _EXTENT, _RANK, _LABEL = map(Direct, (_split, _extent, rank, label))


class Equations(ABC):
    """The terms of many equations end to end, each followed by a spare cell.

    The arrays must be contiguous and of exactly the stated types.
    """

    symbols: Symbols
    starts: Offsets
    sounds: Sounds
    weights: Weights

    def rank(self, top: int) -> Answers:
        answers = new_answers(self.starts, top)
        _RANK.call(self.symbols, self.starts, top, self.sounds, PRICES, _OWN.scratch, answers)
        return answers

    def label(self, answers: Answers) -> NDArray[np.int64]:
        """For each answer, its six scaled distances and the number of its kind."""
        count = answers.firsts[-1]
        longest, highest = _EXTENT.call(self.symbols, self.starts)
        scratch = (
            np.zeros(highest + 1, np.uint64),
            np.empty(max(longest, answers.ends[count]), np.int64),
            np.empty((2, longest, longest), np.bool_),
        )
        out = np.empty((count, KIND + 1), np.int64)
        costs, unit = self.weights.costs, self.weights.is_unit
        _LABEL.call(self.symbols, self.starts, answers, costs, unit, scratch, out)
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
        try:
            text = _joined(triples)
        except TypeError:
            return None
        equations, shortest = cls._of_text(nfc(text), len(triples))
        # A string of three characters joins as a triple of characters would.
        if shortest < 0 or (shortest == 3 and not set(map(type, triples)) <= {tuple, list}):
            return None
        if "(" in text and any(map(are_trees, triples)):
            return None
        return equations

    @classmethod
    def plain(cls, triples: Sequence[Sequence[str]]) -> "TextEquations | None":
        """Triples of composed strings, read as characters. None if one is too long to solve."""
        equations, shortest = cls._of_text(_joined(triples), len(triples))
        return equations if shortest >= 0 else None

    @classmethod
    def _of_text(cls, text: str, count: int) -> "tuple[TextEquations, int]":
        symbols, starts = code_points(text), np.empty(3 * count + 1, np.int64)
        return cls(symbols, starts), _SPLIT.call(symbols, starts)

    def values(self, answers: Answers) -> list[Any]:
        values = text_of(answers.text[: answers.ends[answers.firsts[-1]]]).split("\0")
        values.pop()
        return values
