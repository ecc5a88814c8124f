"""How well cosines agree with people: similarity ratings and synonym questions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from lepage.errors import InputError
from lepage.vectors.arrays import UNKNOWN
from lepage.vectors.probes.lookup import FLAT, Doubles, Lookup, Words, listed
from lepage.vectors.space import Vectors

_PAIRS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Similarity:
    """Correlations over the `covered` pairs; `interval` is Spearman's at 95%."""

    spearman: float
    interval: tuple[float, float]
    pearson: float
    covered: int
    pairs: int
    missing: Words = field(repr=False)


@dataclass(frozen=True)
class Synonyms:
    """A question is covered if all its words have vectors; the others count as wrong.

    `answers` has the choice made for each question, or None if it is not covered or tied.
    """

    accuracy: float
    covered_accuracy: float
    chance: float
    right: int
    covered: int
    questions: int
    answers: tuple[str | None, ...] = field(repr=False)
    missing: Words = field(repr=False)


def correlation(x: Doubles, y: Doubles, what: str) -> float:
    """Pearson's r, or an error if one side does not vary."""
    if np.ptp(x) < FLAT * np.abs(x).max(initial=FLAT) or not np.ptp(y):
        raise InputError(f"{what} are all the same, so they have no correlation")
    return float(np.corrcoef(x, y)[0, 1])


def _ranks(values: Doubles) -> Doubles:
    """Equal values share their mean rank. Importing scipy.stats takes longer than a whole test."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Doubles = (np.cumsum(sizes) - (sizes - 1) / 2)[group]
    return ranks


def similarity(
    vectors: Vectors, ratings: Iterable[Sequence[object]], *, exact_case: bool = False
) -> Similarity:
    """Spearman's and Pearson's correlation between cosines and (word, word, rating) rows.

    Pairs with an unknown word are left out. The interval is Bonett and Wright's.

    >>> vectors = Vectors(list("abcd"), [[1, 0], [9, 1], [1, 1], [0, 1]])
    >>> ratings = [("a", "a", 9), ("a", "b", 8), ("a", "c", 2), ("a", "d", 5), ("a", "z", 1)]
    >>> similarity(vectors, ratings)
    Similarity(spearman=0.79..., covered=4, pairs=5)
    """
    lookup = Lookup(vectors, exact_case)
    rated = [listed(row, "each rating") for row in listed(ratings, "the ratings")]
    if not all(len(r) == 3 and isinstance(r[2], Real) and math.isfinite(r[2]) for r in rated):
        raise InputError("each rating must be two words and a number")
    rows = lookup.pair_rows(row[:2] for row in rated)
    covered = (rows != UNKNOWN).all(axis=1)
    rows, scores = rows[covered], np.array([row[2] for row in rated], np.float64)[covered]
    lookup.require(len(rows), 4, "the rated pairs", lookup.missing)
    blocks = np.array_split(rows, 1 + len(rows) // _PAIRS_AT_ONCE)
    cosines = np.concatenate([lookup.unit(block).prod(axis=1).sum(axis=1) for block in blocks])
    what = "the cosines or the ratings"
    pearson = correlation(cosines, scores, what)
    rho = correlation(_ranks(cosines.round(6)), _ranks(scores), what)
    centre = math.atanh(max(-1 + FLAT, min(rho, 1 - FLAT)))
    reach = 1.96 * math.sqrt((1 + rho**2 / 2) / (len(rows) - 3))
    interval = math.tanh(centre - reach), math.tanh(centre + reach)
    return Similarity(rho, interval, pearson, len(rows), len(rated), lookup.missing)


def synonyms(
    vectors: Vectors, questions: Iterable[Sequence[str]], *, exact_case: bool = False
) -> Synonyms:
    """Answer each (word, right choice, wrong choices...) with the choice of the highest cosine.

    >>> vectors = Vectors(["big", "large", "red"], [[9, 1], [8, 2], [0, 1]])
    >>> synonyms(vectors, [("big", "large", "red"), ("big", "vast", "red")])
    Synonyms(accuracy=0.5, covered_accuracy=1.0, chance=0.5, right=1, covered=1, questions=2)
    """
    lookup = Lookup(vectors, exact_case)
    asked = [listed(question, "each question") for question in listed(questions, "the questions")]
    answers: list[str | None] = []
    chances = []
    for question in asked:
        if len(question) < 3:
            raise InputError(f"a question is a word and two or more choices, not {question!r:.60}")
        rows, answer = lookup.rows(question), None
        if UNKNOWN not in rows:
            cosines = lookup.unit(rows[1:]) @ lookup.unit(rows[0])
            best, *tied = np.flatnonzero(cosines > cosines.max() - FLAT)
            answer = None if tied else question[1 + best]
            chances.append(1 / len(cosines))
        answers.append(answer)
    lookup.require(len(chances), 1, "the questions in full", lookup.missing)
    right = sum(answer == question[1] for answer, question in zip(answers, asked, strict=True))
    shares = right / len(asked), right / len(chances), sum(chances) / len(chances)
    return Synonyms(*shares, right, len(chances), len(asked), tuple(answers), lookup.missing)
