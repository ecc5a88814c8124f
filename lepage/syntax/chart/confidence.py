"""Logistic curves from log odds to how often held-out brackets and trees were right."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lepage.syntax.chart.decoding import Candidate
from lepage.syntax.chart.examples import Example
from lepage.syntax.chart.tables import Doubles

UNCALIBRATED = np.array([[0.0, 0.7, -0.1], [0.0, 0.9, -0.2]])
"""The weights for brackets and for trees that fitting starts from, typical of large banks."""

_STIFFNESS = 2.0
_LEAST_SLOPE = 0.05


def _terms(odds: Doubles | float, example: Example) -> Doubles:
    """A constant, the log odds, and the logarithm of the sentence's length."""
    odds = np.atleast_1d(odds)
    return np.column_stack(
        [np.ones(len(odds)), odds, np.full(len(odds), np.log(len(example.words)))]
    )


def curve(terms: Doubles, weights: Doubles) -> Doubles:
    """The logistic function of the weighted terms."""
    return np.exp(-np.logaddexp(0, -terms @ weights))


def fit_curve(terms: Doubles, right: Sequence[float], start: Doubles) -> Doubles:
    """Logistic regression, pulled towards ``start``, by Newton steps of bounded length."""
    weights = start.copy()
    for _ in range(40):
        chances = curve(terms, weights)
        slope = terms.T @ (np.array(right) - chances) - _STIFFNESS * (weights - start)
        bend = (terms.T * chances * (1 - chances)) @ terms + _STIFFNESS * np.eye(len(start))
        step = np.linalg.solve(bend, slope)
        weights += step / max(1.0, 3 * np.abs(step).max())
    return weights


def calibrate(trials: Sequence[tuple[Example, list[Candidate]]]) -> Doubles:
    """Weights from held-out trees, each with the parser's best few guesses at it."""
    if not trials:
        return UNCALIBRATED
    brackets = np.vstack([_terms(found[0].bracket_odds, gold) for gold, found in trials])
    in_gold = [s in gold.brackets for gold, found in trials for s in found[0].example.brackets]
    trees = np.vstack([_terms(guess.odds, gold) for gold, found in trials for guess in found])
    is_gold = [guess.example == gold for gold, found in trials for guess in found]
    starts = zip((brackets, trees), (in_gold, is_gold), UNCALIBRATED, strict=True)
    weights = np.stack([fit_curve(*start) for start in starts])
    weights[:, 1] = weights[:, 1].clip(_LEAST_SLOPE)  # Confidence must keep the ranking.
    return weights


def confidences(calibration: Doubles, candidate: Candidate) -> tuple[float, Doubles]:
    """The chance that a tree is right in every bracket and tag, and that each bracket is."""
    brackets = curve(_terms(candidate.bracket_odds, candidate.example), calibration[0])
    tree = curve(_terms(candidate.odds, candidate.example), calibration[1])
    return float(tree[0]), brackets
