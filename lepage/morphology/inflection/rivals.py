"""Scores among rivals: items that have the same owner, such as the forms for one question."""

import numpy as np

from lepage.compiled import lean
from lepage.morphology.inflection.letters import Floats, Ints


@lean
def _insert_all(owners: Ints, scores: Floats, best: Ints) -> None:
    """Each row of `best` stays sorted as items are put in. Of equals, the earlier goes first."""
    for item in range(len(owners)):
        row, place = best[owners[item]], best.shape[1]
        while place > 0 and (row[place - 1] < 0 or scores[row[place - 1]] < scores[item]):
            if place < len(row):
                row[place] = row[place - 1]
            place -= 1
        if place < len(row):
            row[place] = item


def best_of_each(owners: Ints, scores: Floats, count: int, top: int) -> Ints:
    """For each of `count` owners, the places of its `top` highest scores, then -1."""
    best = np.full((count, top), -1)
    _insert_all(np.ascontiguousarray(owners), np.ascontiguousarray(scores, np.float64), best)
    return best


def highest(values: Floats, owners: Ints) -> Floats:
    """For each item, the highest value among its rivals and itself."""
    best = best_of_each(owners, values, owners.max(initial=0) + 1, 1)
    found: Floats = values[best[owners, 0]]
    return found


def log_shares(scores: Floats, owners: Ints) -> Floats:
    """The log-softmax among rivals."""
    scores = scores - highest(scores, owners)
    shares: Floats = scores - np.log(np.bincount(owners, np.exp(scores))[owners])
    return shares
