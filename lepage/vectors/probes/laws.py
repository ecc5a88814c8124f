"""Hamilton's two laws of semantic change, with a control in which nothing changes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from lepage.errors import InputError, require_count
from lepage.vectors.arrays import Rows
from lepage.vectors.probes.change import distances, rotation, shared_rows
from lepage.vectors.probes.corpora import BREAK, Corpus, Text
from lepage.vectors.probes.lookup import FLAT, Doubles, Words, require_at_most
from lepage.vectors.probes.training import cooccurrences, ppmi, train

MAX_WORDS = 10_000
"""The most words in the network whose clustering measures polysemy."""

_FEWEST_WORDS = 30


@dataclass(frozen=True)
class Slope:
    """A coefficient with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Regression:
    """Standardised log change against log frequency and log polysemy, a line for each period.

    `points` has those three for each word of each period but the last.
    """

    frequency: Slope
    polysemy: Slope
    r_squared: float
    mean_distance: float
    words: Words = field(repr=False)
    points: Doubles = field(repr=False)


@dataclass(frozen=True)
class Laws:
    """`periods` counts the words of each. The `control` has the sentences dealt out at random."""

    periods: dict[str, int]
    observed: Regression
    control: Regression


def polysemy(corpus: Corpus, words: Rows, window: int) -> Doubles:
    """One over each word's local clustering coefficient, in the network of positive PMI.

    A word whose contexts seldom meet each other is taken to have many senses. NaN where undefined.
    """
    links = (ppmi(cooccurrences(corpus, words, window), power=1).toarray() > 0).astype(np.float32)
    np.fill_diagonal(links, 0)
    degrees = links.sum(axis=1, dtype=np.float64)
    closed = np.einsum("ij,ij->i", links @ links, links).astype(np.float64)
    found: Doubles = degrees * (degrees - 1) / np.where(closed > 0, closed, np.nan)
    return found


def regress(points: Doubles, period: Rows, word: Rows) -> tuple[Slope, Slope, float]:
    """Least squares of the first column on the other two, within each period.

    A word recurs from period to period, so errors are clustered by word (the sandwich estimate).
    """
    means = np.stack([np.bincount(period, column) for column in points.T], axis=1)
    centred = points - (means / np.bincount(period).clip(1)[:, None])[period]
    change, causes = centred[:, 0], centred[:, 1:]
    if np.linalg.matrix_rank(causes, FLAT) < 2 or np.ptp(change) < FLAT:
        raise InputError("change, frequency or polysemy does not vary; give more varied text")
    inverse = np.linalg.inv(causes.T @ causes)
    slopes = inverse @ causes.T @ change
    errors = change - causes @ slopes
    scores = np.stack([np.bincount(word, column * errors) for column in causes.T], axis=1)
    reaches = 1.96 * np.sqrt(np.diag(inverse @ scores.T @ scores @ inverse))
    first, second = (Slope(s, s - r, s + r) for s, r in np.stack([slopes, reaches], 1).tolist())
    return first, second, float(1 - errors @ errors / (change @ change))


def _fit(periods: Sequence[Corpus], most: int, options: dict[str, Any]) -> Regression:
    spaces = [train(period, **options) for period in periods]
    number_of = {word: number for number, word in enumerate(periods[0].words)}
    blocks, numbers = [], []
    for corpus, (old, new) in zip(periods, pairwise(spaces), strict=False):
        before, after = shared_rows(old, new)
        rows = before[:most], after[:most]
        moved = distances(old, new, rows, rotation(old, new, (before, after)))
        words = np.array([number_of[old.words[row]] for row in rows[0]], np.int64)
        frequency = corpus.counts()[words] / len(corpus)
        block = np.column_stack([moved, frequency, polysemy(corpus, words, options["window"])])
        usable = (block[:, 0] > FLAT) & np.isfinite(block[:, 2])
        blocks.append(block[usable])
        numbers.append(words[usable])
    word, points = np.concatenate(numbers), np.log(np.concatenate(blocks))
    if len(np.unique(word)) < _FEWEST_WORDS:
        raise InputError(
            f"fewer than {_FEWEST_WORDS} words are common in two periods and move between them; "
            "give more text or lower --min-count"
        )
    mean_distance = float(np.exp(points[:, 0]).mean())
    points[:, 0] = (points[:, 0] - points[:, 0].mean()) / points[:, 0].std().clip(FLAT)
    period = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    names = tuple(periods[0].words[number] for number in word)
    return Regression(*regress(points, period, word), mean_distance, names, points)


def _one_vocabulary(periods: Sequence[Corpus]) -> list[Corpus]:
    words = tuple(dict.fromkeys(word for period in periods for word in period.words))
    number_of = {word: number for number, word in enumerate(words)}
    renumbered = (np.array([number_of[w] for w in p.words], np.int32)[p.tokens] for p in periods)
    return [replace(p, words=words, tokens=t) for p, t in zip(periods, renumbered, strict=True)]


def _dealt(periods: Sequence[Corpus], seed: int) -> list[Corpus]:
    """The same sentences, dealt at random into periods of about the same sizes."""
    tokens = np.concatenate([period.tokens for period in periods])
    lengths = np.diff(np.flatnonzero(tokens == BREAK), prepend=-1)
    sizes = np.array([len(period.tokens) for period in periods])
    lots = np.random.default_rng(seed).choice(len(periods), len(lengths), p=sizes / sizes.sum())
    parts = (tokens[np.repeat(lots == lot, lengths)] for lot in range(len(periods)))
    return [Corpus(periods[0].words, part, (Text("", None, len(part)),)) for part in parts]


def laws_of_change(
    periods: Mapping[str, Corpus],
    method: str = "svd",
    *,
    dimensions: int | None = None,
    window: int = 4,
    min_count: int = 20,
    words: int = 5000,
    seed: int = 0,
) -> Laws:
    """Fit each word's change from one period to the next against its frequency and polysemy.

    Hamilton, Leskovec and Jurafsky (2016) found the first slope negative, the law of conformity,
    and the second positive, the law of innovation. Noise alone gives such slopes too (Dubossarsky
    et al. 2017), so only what exceeds the control is evidence. The commonest `words` are fitted.

    >>> random = np.random.default_rng(0)
    >>> texts = (random.zipf(1.2, (2, 2000, 5)) % 200).astype(str).tolist()
    >>> periods = {"early": Corpus.of(texts[0]), "late": Corpus.of(texts[1])}
    >>> laws_of_change(periods, dimensions=10).periods
    {'early': 10000, 'late': 10000}
    """
    if not isinstance(periods, Mapping) or not all(isinstance(p, Corpus) for p in periods.values()):
        raise InputError("periods maps each name to a Corpus, as Corpus.periods gives them")
    if len(periods) < 2:
        raise InputError("change needs two or more periods")
    if method == "ppmi":
        raise InputError("the laws are fitted on dense vectors: use svd or skip-gram")
    require_count("words", words, _FEWEST_WORDS)
    require_at_most(words, MAX_WORDS, "words to fit")
    options = {"method": method, "dimensions": dimensions, "window": window}
    options |= {"min_count": min_count, "seed": seed}
    corpora = _one_vocabulary(list(periods.values()))
    observed = _fit(corpora, words, options)
    sizes = {str(name): len(period) for name, period in periods.items()}
    return Laws(sizes, observed, _fit(_dealt(corpora, seed), words, options))
