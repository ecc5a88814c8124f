"""Bolukbasi's direction and its removal, and Gonen and Goldberg's check of what remains."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from lepage.errors import InputError, require_count
from lepage.vectors.arrays import UNKNOWN, Floats, Rows, directions
from lepage.vectors.probes.judgements import correlation
from lepage.vectors.probes.lookup import (
    FLAT,
    Doubles,
    Lookup,
    Pair,
    Words,
    listed,
    require_at_most,
    some,
)
from lepage.vectors.space import Vectors

MAX_BIASED = 5000
"""The most words from each end that `remaining_bias` takes."""

_NOT_PLAIN = re.compile(r"[!-@\[-`{-~]")
_ROWS_AT_ONCE = 8192
_FEWEST_BIASED, _NEIGHBOURS, _SAMPLED = 10, 100, 1000


@dataclass(frozen=True)
class Direction:
    """A unit `vector` towards the first word of each pair, and its share of the pairs' variance.

    `leanings` are the cosines of some words with it, highest first, and `direct_bias` is the mean
    of their sizes.
    """

    explained: float
    direct_bias: float
    pairs: tuple[Pair, ...] = field(repr=False)
    vector: Doubles = field(repr=False, compare=False)
    leanings: dict[str, float] = field(repr=False)
    missing: Words = field(repr=False)


@dataclass(frozen=True)
class Remains:
    """Measures of one bias, each (before, after) debiasing, on the words that leant most.

    `projection` is their mean absolute cosine with the direction. `clustering` and `classifier`
    are the shares put on their own side, where chance is a half. `neighbours` is taken over a
    sample of all neutral words: the correlation of a word's old leaning with the share of its
    nearest words that leant to the first side.
    """

    projection: tuple[float, float]
    clustering: tuple[float, float]
    classifier: tuple[float, float]
    neighbours: tuple[float, float]
    sides: tuple[Words, Words] = field(repr=False)
    missing: Words = field(repr=False)


def _axis(units: Doubles) -> tuple[Doubles, float]:
    """The first principal component of pairs centred on their own middles, and its share."""
    halves = (units[:, 0] - units[:, 1]) / 2
    _, sizes, axes = np.linalg.svd(halves, full_matrices=False)
    if sizes[0] < FLAT:
        raise InputError("the two words of every pair point the same way")
    sign = 1 if (halves @ axes[0]).sum() >= 0 else -1
    return sign * axes[0], float(sizes[0] ** 2 / (sizes**2).sum())


def _cosines(vectors: Vectors, axis: Doubles) -> Floats:
    lengths = np.where(vectors.norms > 0, vectors.norms, np.float32(1))
    return (vectors.matrix @ axis.astype(np.float32) / lengths).astype(np.float32)


def direction(
    vectors: Vectors,
    pairs: Iterable[Sequence[str]],
    words: Iterable[str] | None = None,
    *,
    exact_case: bool = False,
) -> Direction:
    """The direction that pairs such as (she, he) define (Bolukbasi et al. 2016).

    The leanings are those of `words`, or else of every word.

    >>> vectors = Vectors(["she", "he", "nurse"], [[1, 1], [-1, 1], [3, 4]])
    >>> direction(vectors, [("she", "he")], ["nurse"])
    Direction(explained=1.0, direct_bias=0.6...)
    """
    lookup = Lookup(vectors, exact_case)
    used, units = lookup.pairs(pairs)
    axis, explained = _axis(units)
    if words is None:
        rows = np.flatnonzero(vectors.norms)
        known, cosines = [vectors.words[row] for row in rows], _cosines(vectors, axis)[rows]
    else:
        found, units = lookup.words(words)
        known, cosines = list(found), (units @ axis).astype(np.float32)
    order = np.argsort(-cosines, kind="stable").tolist()
    leanings = {known[place]: float(cosines[place]) for place in order}
    return Direction(explained, float(np.abs(cosines).mean()), used, axis, leanings, lookup.missing)


def _specific(lookup: Lookup, keep: Iterable[str], *pair_lists: list[Sequence[str]]) -> Rows:
    """The rows of the words that rightly have a side."""
    paired = (lookup.pair_rows(pairs).ravel() for pairs in pair_lists)
    rows = np.concatenate([lookup.rows(keep, "the words to keep"), *paired])
    return np.extract(rows != UNKNOWN, rows)


def debias(
    vectors: Vectors,
    pairs: Iterable[Sequence[str]],
    keep: Iterable[str] = (),
    equalise: Iterable[Sequence[str]] | None = None,
    *,
    exact_case: bool = False,
) -> Vectors:
    """Unit vectors after Bolukbasi's hard debiasing along the direction of `pairs`.

    *Neutralise*: every word but those of `keep` and of the pairs loses its part along the
    direction. *Equalise*: the words of each pair of `equalise`, by default `pairs`, become mirror
    images, and so lie equally far from every neutral word.

    >>> vectors = Vectors(["she", "he", "nurse"], [[1, 1], [-1, 1], [3, 4]])
    >>> debias(vectors, [("she", "he")])["nurse"].round(6) + 0
    array([0., 1.], dtype=float32)
    """
    lookup, pairs = Lookup(vectors, exact_case), listed(pairs, "the pairs")
    equalise = pairs if equalise is None else listed(equalise, "the pairs to equalise")
    axis = _axis(lookup.pairs(pairs)[1])[0].astype(np.float32)
    if lookup.missing:
        logging.getLogger("lepage").warning("no vector, so no pair, for %s", some(lookup.missing))
    cosines = _cosines(vectors, axis.astype(np.float64))
    cosines[_specific(lookup, keep, pairs, equalise)] = 0
    matrix = np.empty(vectors.matrix.shape, np.float32)
    for rows in np.array_split(np.arange(len(matrix)), 1 + len(matrix) // _ROWS_AT_ONCE):
        rest = vectors.unit(rows) - np.outer(cosines[rows], axis)
        # Of a word that lay along the direction, only rounding is left.
        matrix[rows] = directions(rest) * (np.abs(cosines[rows]) < 1 - FLAT)[:, None]
    for both in lookup.pair_rows(equalise):
        if UNKNOWN not in both and both[0] != both[1]:
            first, second = vectors.unit(both)
            middle = (first + second) / 2
            middle -= (middle @ axis) * axis
            reach = np.copysign(np.sqrt(max(1 - middle @ middle, 0)), (first - second) @ axis)
            matrix[both] = middle + reach * axis, middle - reach * axis
    return Vectors(vectors.words, matrix)


def _separable(units: Floats, seed: int) -> tuple[float, float]:
    """How well k-means, and an RBF classifier taught a fifth, tell the two halves apart."""
    from sklearn.cluster import KMeans
    from sklearn.svm import SVC

    side = np.arange(len(units)) >= len(units) // 2
    if len(np.unique(units, axis=0)) < 2:
        return 0.5, 0.5
    agreement = (KMeans(2, n_init=10, random_state=seed).fit_predict(units) == side).mean()
    taught = np.arange(len(units)) % 5 == 0
    classifier = SVC().fit(units[taught], side[taught])
    right = classifier.score(units[~taught], side[~taught])
    return float(max(agreement, 1 - agreement)), float(right)


def _leaning_neighbours(space: Vectors, rows: Rows, leans_first: Floats) -> Doubles:
    """For each row, the share of its nearest words that leant to the first side."""
    nearest, _ = space.nearest_rows(rows, max(1, min(_NEIGHBOURS, len(space) // 10)))
    shares: Doubles = leans_first[nearest].mean(axis=1, dtype=np.float64)
    return shares


def remaining_bias(
    before: Vectors,
    after: Vectors,
    pairs: Iterable[Sequence[str]],
    keep: Iterable[str] = (),
    *,
    size: int = 500,
    all_words: bool = False,
    seed: int = 0,
    exact_case: bool = False,
) -> Remains:
    """Whether the `size` words that leant most each way still group together after debiasing.

    This is Gonen and Goldberg's check (2019). The words of `keep` and of the pairs take no part.
    Nor, as in their paper, do those with a capital, a digit or punctuation, unless `all_words`.

    >>> numbers = np.random.default_rng(0).normal(size=(200, 8))
    >>> numbers[:, :2] += np.resize([[5], [-5]], (200, 1))  # The bias lies in two dimensions.
    >>> numbers[:2] = np.eye(8)[0], -np.eye(8)[0]  # The pair knows of one.
    >>> vectors, pairs = Vectors(map(str, range(200)), numbers), [("0", "1")]
    >>> found = remaining_bias(vectors, debias(vectors, pairs), pairs, size=50, all_words=True)
    >>> round(found.projection[1], 6), found.clustering[1]
    (0.0, 1.0)
    """
    require_count("size", size, _FEWEST_BIASED)
    require_count("seed", seed, 0)
    require_at_most(size, MAX_BIASED, "words from each end")
    lookup, pairs = Lookup(before, exact_case), listed(pairs, "the pairs")
    axes = [_axis(each.pairs(pairs)[1])[0] for each in (lookup, Lookup(after, exact_case))]
    if after.dimension == before.dimension and axes[0] @ axes[1] > 0.5:
        axes[1] = axes[0]  # Still the same space, so measure along the direction that was removed.
    cosines, moved = _cosines(before, axes[0]), after.rows(before.words, exact_case=True)
    is_neutral = (moved != UNKNOWN) & (before.norms > 0)
    if not all_words:
        is_neutral &= [word == word.lower() and not _NOT_PLAIN.search(word) for word in before]
    is_neutral[_specific(lookup, keep, pairs)] = False
    neutral = np.flatnonzero(is_neutral)
    if len(neutral) < 2 * size:
        raise InputError(
            f"both spaces have {len(neutral):,} neutral words, too few for {size:,} from each "
            "end; lower --size, or use --all-words"
        )
    ranked = neutral[np.argsort(-cosines[neutral], kind="stable")]
    biased = np.concatenate([ranked[:size], ranked[::-1][:size]])
    sample = np.random.default_rng(seed).permutation(neutral)[:_SAMPLED]
    measures = []
    for space, axis, row_of in ((before, axes[0], np.arange(len(before))), (after, axes[1], moved)):
        leans_first = np.full(len(space), 0.5, np.float32)
        leans_first[row_of[row_of != UNKNOWN]] = cosines[row_of != UNKNOWN] > np.median(cosines)
        shares = _leaning_neighbours(space, row_of[sample], leans_first)
        r = correlation(cosines[sample].astype(float), shares, "leanings") if np.ptp(shares) else 0
        units = space.unit(row_of[biased])
        measures.append((float(np.abs(units @ axis).mean()), *_separable(units, seed % 2**32), r))
    names = tuple(before.words[row] for row in biased)
    projection, clustering, classifier, neighbours = zip(*measures, strict=True)
    sides = names[:size], names[size:]
    return Remains(projection, clustering, classifier, neighbours, sides, lookup.missing)
