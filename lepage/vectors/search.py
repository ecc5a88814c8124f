"""The best words for many queries, from one row of similarities for each distinct probe."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lepage.compiled import inline, lean
from lepage.vectors.arrays import UNKNOWN, Floats, Rows, directions

SUM, PRODUCT, DISTANCE, CLASSIFIED = range(4)
EPSILON = 0.001
"""Keeps 3CosMul from dividing by zero, as in Levy and Goldberg (2014)."""

_MOST_PROBES = 2048
_TILE_CELLS = 1 << 19
_STRETCH = 256
_CACHED_ROWS = 512
"""A tile that stays in the processor's cache while a few probes pass over it in turn."""
_TINY = np.float32(1e-30)
_ONE, _TWO, _SHIFT = np.float32(1), np.float32(2), np.float32(1 + 2 * EPSILON)


class Queries(NamedTuple):
    """Each scores a word by its cosines p, q, r with three probes, and weights u, v, w.

    - SUM: s = u p + v q + w r
    - PRODUCT: q' r' / (p' + EPSILON), where x' = (x + 1) / 2
    - DISTANCE: n (2 s - n), for a word of length n, which falls with the distance from the sum
    - CLASSIFIED: r / (1 + exp(-u p - v))

    A probe is a row of the space or, counting on from its end, one of the extra vectors. The three
    `barred` rows are never answers.
    """

    forms: Rows
    probes: Rows
    weights: Floats
    barred: Rows


class Found(NamedTuple):
    """For each query, its best rows in order; UNKNOWN where the space has too few."""

    rows: Rows
    scores: Floats


def queries(form: int, probes: Rows, weights: Sequence[float] | Floats, barred: Rows) -> Queries:
    spread = np.empty(probes.shape, np.float32)
    spread[:] = weights
    return Queries(np.full(len(probes), form), probes, spread, barred)


def joined(parts: Sequence[Queries]) -> Queries:
    return Queries(*map(np.concatenate, zip(*parts, strict=True)))


@inline
def _score_stretch(
    form: int, p: Floats, q: Floats, r: Floats, weights: Floats, norms: Floats, out: Floats
) -> None:
    u, v, w = weights[0], weights[1], weights[2]
    if form == SUM:
        for j in range(len(p)):
            out[j] = u * p[j] + v * q[j] + w * r[j]
    elif form == PRODUCT:
        for j in range(len(p)):
            out[j] = (q[j] + _ONE) * (r[j] + _ONE) / (_TWO * (p[j] + _SHIFT))
    elif form == DISTANCE:
        for j in range(len(p)):
            out[j] = norms[j] * (_TWO * (u * p[j] + v * q[j] + w * r[j]) - norms[j])
    else:
        for j in range(len(p)):
            out[j] = r[j] / (_ONE + np.exp(-u * p[j] - v))


@lean
def _keep_best(
    cosines: Floats, first: int, norms: Floats, asked: Queries, found: Found, scores: Floats
) -> None:
    """Take in the words from row `first` on, whose cosines with each probe are given.

    Invariant: `found` holds the best of the rows so far, the earlier row first among equals. A
    stretch of words is scored in SIMD, and looked at one by one only if it beats the last of those.
    """
    last = found.rows.shape[1] - 1
    for start in range(0, cosines.shape[1], len(scores)):
        end = min(start + len(scores), cosines.shape[1])
        for query in range(len(asked.forms)):
            _score_stretch(
                asked.forms[query],
                cosines[asked.probes[query, 0]][start:end],
                cosines[asked.probes[query, 1]][start:end],
                cosines[asked.probes[query, 2]][start:end],
                asked.weights[query],
                norms[first + start : first + end],
                scores,
            )
            least, better = found.scores[query, last], np.int32(0)
            for j in range(end - start):
                better = np.int32(better + np.int32(scores[j] > least))
            for j in range(end - start if better else 0):
                row, place = first + start + j, last
                if scores[j] <= found.scores[query, last] or norms[row] == 0:
                    continue
                barred = asked.barred[query]
                if (row == barred[0]) | (row == barred[1]) | (row == barred[2]):
                    continue
                while place and scores[j] > found.scores[query, place - 1]:
                    found.scores[query, place] = found.scores[query, place - 1]
                    found.rows[query, place] = found.rows[query, place - 1]
                    place -= 1
                found.scores[query, place], found.rows[query, place] = scores[j], row


@lean
def score_all(form: int, cosines: Floats, weights: Floats, norms: Floats, out: Floats) -> None:
    """One query's score for every word, from the cosines of its three probes."""
    _score_stretch(form, cosines[0], cosines[1], cosines[2], weights, norms, out)


def _batches(probes: Rows, order: Rows) -> Iterator[Rows]:
    """Groups of queries with few enough distinct probes."""
    if len(order) * 3 <= _MOST_PROBES or len(np.unique(probes[order])) <= _MOST_PROBES:
        yield order
    else:
        for half in np.array_split(order, 2):
            yield from _batches(probes, half)


def search(
    matrix: Floats, norms: Floats, asked: Queries, top: int, extra: Floats | None = None
) -> Found:
    """The `top` best rows for each query, in one pass over the matrix for each batch of probes."""
    shape = len(asked.forms), min(top, len(matrix))
    if shape[0] == 1 and asked.forms[0] == SUM and extra is None:
        return _one_sum(matrix, norms, asked, shape[1])
    found = Found(np.full(shape, UNKNOWN), np.full(shape, -np.inf, np.float32))
    for chosen in _batches(asked.probes, np.arange(shape[0])) if shape[0] else ():
        used, places = np.unique(asked.probes[chosen], return_inverse=True)
        probes = matrix[used[used < len(matrix)]]
        if extra is not None:
            probes = np.concatenate([probes, extra[used[len(probes) :] - len(matrix)]])
        batch = Queries(asked.forms[chosen], places, asked.weights[chosen], asked.barred[chosen])
        part = Found(found.rows[chosen], found.scores[chosen])
        _scan(matrix, norms, directions(probes), batch, part)
        found.rows[chosen], found.scores[chosen] = part
    return found


def _one_sum(matrix: Floats, norms: Floats, asked: Queries, top: int) -> Found:
    """The usual single query, for which setting up a scan would cost as much as the product."""
    probes = asked.probes[0]
    scores = matrix @ (asked.weights[0] / np.maximum(norms[probes], _TINY) @ matrix[probes])
    scores /= np.maximum(norms, _TINY)
    scores[norms == 0] = scores[[row for row in asked.barred[0].tolist() if row >= 0]] = -np.inf
    rows = (scores >= np.partition(scores, -top)[-top]).nonzero()[0]
    rows = rows[(-scores[rows]).argsort(kind="stable")[:top]]
    return Found(np.where(scores[rows] > -np.inf, rows, UNKNOWN)[None], scores[rows][None])


def _scan(matrix: Floats, norms: Floats, probes: Floats, asked: Queries, found: Found) -> None:
    if len(asked.forms) < len(probes) and np.isin(asked.forms, (SUM, DISTANCE)).all():
        # The cosines add up, so one probe for each query will do.
        probes = np.einsum("ij,ijk->ik", asked.weights, probes[asked.probes])
        asked.probes[:] = np.arange(len(probes))[:, None]
        asked.weights[:] = 1, 0, 0
    few = len(probes) < 5
    # A width that is not a power of two spreads the rows of a tile over the processor's cache.
    width = max(_TILE_CELLS // len(probes) // _STRETCH, 1) * _STRETCH - 16
    if few and len(probes) > 1:
        width = _CACHED_ROWS
    scores, lengths = np.empty(_STRETCH, np.float32), np.array(norms)
    scales = 1 / np.where(norms > 0, norms, _ONE)
    for first in range(0, len(matrix), width):
        tile = matrix[first : first + width]
        # BLAS copies both sides of a matrix product, which does not pay for a few probes.
        cosines = (tile @ probes[:, :, None])[:, :, 0] if few else probes @ tile.T
        cosines *= scales[first : first + width]
        _keep_best(cosines, first, lengths, asked, found, scores)
