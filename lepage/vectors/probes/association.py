"""How words lean between two groups: Caliskan's WEAT and Garg's relative norm difference."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from lepage.errors import InputError, require_count
from lepage.vectors.probes.judgements import correlation
from lepage.vectors.probes.lookup import FLAT, Doubles, Lookup, Words, require_at_most
from lepage.vectors.space import Vectors

MAX_PERMUTATIONS = 10_000_000
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Association:
    """A WEAT. `sizes` counts the words found in the four lists; `leanings` has each target's s.

    `p` is `exact` if every partition was tried.
    """

    effect_size: float
    p: float
    exact: bool
    statistic: float
    sizes: tuple[int, ...]
    leanings: dict[str, float] = field(repr=False)
    missing: Words = field(repr=False)


@dataclass(frozen=True)
class Fit:
    """The least-squares line of the differences on the shares, over `words` words."""

    r: float
    p: float
    slope: float
    intercept: float
    words: int


@dataclass(frozen=True)
class RelativeNorms:
    """Each word's difference, positive if it is nearer to the first group, and their mean."""

    mean: float
    fit: Fit | None
    differences: dict[str, float] = field(repr=False)
    shares: dict[str, float] = field(repr=False)
    missing: Words = field(repr=False)


def weat(
    vectors: Vectors,
    x: Iterable[str],
    y: Iterable[str],
    a: Iterable[str],
    b: Iterable[str],
    *,
    permutations: int = 100_000,
    seed: int = 0,
    exact_case: bool = False,
) -> Association:
    """Whether targets X lean to attributes A, rather than B, more than targets Y do.

    With s(w) the mean cosine of w to A less that to B, the effect size is the mean s of X less
    that of Y, over the sample deviation of s in both. `p` is the share of partitions of the
    targets with a difference at least as large (Caliskan, Bryson and Narayanan 2017).

    >>> words = ["rose", "lily", "flea", "wasp", "joy", "pain"]
    >>> vectors = Vectors(words, [[9, 1], [8, 3], [1, 7], [2, 9], [1, 0], [0, 1]])
    >>> weat(vectors, words[:2], words[2:4], ["joy"], ["pain"])
    Association(effect_size=1.7..., p=0.166..., exact=True, statistic=3.0..., sizes=(2, 2, 1, 1))
    """
    from scipy.stats import permutation_test

    require_count("permutations", permutations)
    require_count("seed", seed, 0)
    require_at_most(permutations, MAX_PERMUTATIONS, "permutations")
    lookup = Lookup(vectors, exact_case)
    found = [
        lookup.words(words, f"the {order} {kind}", least)
        for kind, least, both in (("targets", 2, (x, y)), ("attributes", 1, (a, b)))
        for order, words in zip(("first", "second"), both, strict=True)
    ]
    names, (first, second, pleasant, unpleasant) = zip(*found, strict=True)
    axis = pleasant.mean(axis=0) - unpleasant.mean(axis=0)
    left, right = first @ axis, second @ axis
    leanings = np.concatenate([left, right])
    if np.ptp(leanings) < FLAT:
        raise InputError("every target leans the same way; are the two lists of attributes alike?")

    def total(chosen: Doubles, _others: Doubles, axis: int = -1) -> Doubles:
        sums: Doubles = chosen.sum(axis=axis)  # It orders partitions as the statistic does.
        return sums

    test = permutation_test(
        (left, right),
        total,
        vectorized=True,
        n_resamples=permutations,
        batch=1 + _CELLS_AT_ONCE // len(leanings),
        alternative="greater",
        rng=np.random.default_rng(seed),
    )
    return Association(
        float((left.mean() - right.mean()) / leanings.std(ddof=1)),
        float(test.pvalue),
        math.comb(len(leanings), len(left)) <= permutations,
        float(left.sum() - right.sum()),
        tuple(map(len, names)),
        dict(zip(names[0] + names[1], leanings.tolist(), strict=True)),
        lookup.missing,
    )


def _fit(differences: Doubles, shares: Doubles) -> Fit:
    from scipy.stats import linregress

    r = correlation(differences, shares, "the differences or the shares")
    line = linregress(shares, differences)
    return Fit(r, float(line.pvalue), float(line.slope), float(line.intercept), len(shares))


def relative_norms(
    vectors: Vectors,
    words: Iterable[str],
    first: Iterable[str],
    second: Iterable[str],
    shares: Mapping[str, float] | None = None,
    *,
    exact_case: bool = False,
) -> RelativeNorms:
    """|w - mean(second)| - |w - mean(first)| for each word, on unit vectors (Garg et al. 2018).

    With `shares`, such as the first group's share of each occupation, the two are correlated.

    >>> vectors = Vectors(["she", "he", "nurse"], [[1, 0], [0, 1], [3, 1]])
    >>> relative_norms(vectors, ["nurse"], ["she"], ["he"]).differences
    {'nurse': 0.84...}
    """
    lookup = Lookup(vectors, exact_case)
    known, units = lookup.words(words)
    near, far = (
        np.linalg.norm(units - lookup.words(group, name)[1].mean(axis=0), axis=1)
        for group, name in ((first, "the first group"), (second, "the second group"))
    )
    differences = dict(zip(known, (far - near).tolist(), strict=True))
    fit, used = None, {}
    if shares is not None:
        if not isinstance(shares, Mapping) or not all(
            isinstance(share, Real) and math.isfinite(share) for share in shares.values()
        ):
            raise InputError("the shares must map each word to a number")
        folded = {str(word).lower(): share for word, share in shares.items()}
        found = {word: shares.get(word, folded.get(word.lower())) for word in known}
        used = {word: float(share) for word, share in found.items() if share is not None}
        if len(used) < 3:
            raise InputError(f"{len(used)} words have a vector and a share; a fit needs 3 or more")
        fit = _fit(np.array([differences[word] for word in used]), np.array([*used.values()]))
    return RelativeNorms(float((far - near).mean()), fit, differences, used, lookup.missing)
