"""From an example a : b to its model pairs: the relatives whose offset points the same way.

So `good : better` leads to `hot : hotter` and `easy : easier`, though it is spelt like neither.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lepage.compiled import lean
from lepage.vectors.arrays import UNKNOWN, Floats, Rows, directions, lengths_of
from lepage.vectors.hybrid.relatives import Relatives
from lepage.vectors.hybrid.spelling import Changes, Spellings, changes_of, shared, spell
from lepage.vectors.space import Vectors

MODELS = 600
"""How many model pairs a relation keeps."""
_KIN = 100
_SHORTLIST, _CORE = 192, 24
"""Of the pairs nearest to the example, those that make the relation's mean offset."""
_SHARPNESS = 6
_WEIGHT_OF_FORM = 2
_CELLS = 1 << 23


class Relations(NamedTuple):
    """For each example: the direction and length of its relation's mean offset, and its models.

    `models` are places among the relatives, with `weights` up to 1. A relation that has no offset
    has zeros. `traits` are features for the ranker.
    """

    mean: Floats
    length: Floats
    models: Rows
    weights: Floats
    traits: dict[str, Any]


def _kin_offset(vectors: Vectors, pairs: Changes, kin: Rows, a: str, terms: Rows) -> Floats:
    """The direction of the pairs that make the same change as a : b.

    Those count most that are like its known words, and whose first word ends as `a` does.
    """
    firsts, seconds = vectors.unit(pairs.firsts[kin]), vectors.unit(pairs.seconds[kin])
    offsets, (first, second) = directions(seconds - firsts), vectors.unit(terms)
    likeness = firsts @ first + seconds @ second if UNKNOWN in terms else offsets @ (second - first)
    likeness /= 2 * likeness.std() + 1e-6
    likeness += [vectors.words[row][-2:] == a[-2:] for row in pairs.firsts[kin].tolist()]
    return directions(np.exp(likeness - likeness.max()) @ offsets)


@lean
def _resemble(
    spellings: Spellings, pairs: Changes, words: Spellings, own: Changes, models: Rows, out: Floats
) -> None:
    """How alike each model's change is to its example's, from 0 to 1.

    Variants of an affix share their outer symbols, as -er, -ier and -ger do. This is the share of
    the shorter change that the two have in common.
    """
    symbols, starts = spellings
    for at in range(len(models)):
        a = words.symbols[words.starts[2 * at] : words.starts[2 * at + 1]]
        b = words.symbols[words.starts[2 * at + 1] : words.starts[2 * at + 2]]
        prefixed, removed = own.prefixed[at], own.removed[at]
        added = len(b) - len(a) + removed
        for place in range(models.shape[1]):
            pair = models[at, place]
            i, j = pairs.firsts[pair], pairs.seconds[pair]
            x, y = symbols[starts[i] : starts[i + 1]], symbols[starts[j] : starts[j + 1]]
            lost, gained = pairs.removed[pair], len(y) - len(x) + pairs.removed[pair]
            common = min(shared(a, x, not prefixed), removed, lost)
            common += min(shared(b, y, not prefixed), added, gained)
            size = max(min(removed + added, lost + gained), 1)
            out[at, place] = (pairs.prefixed[pair] == prefixed) * common / size


@lean
def _align(products: Floats, pairs: Changes, scales: Floats, out: Floats) -> None:
    """The cosine of each pair's offset with a direction, from each word's product with that."""
    for pair in range(len(out)):
        x, y = np.uint64(pairs.firsts[pair]), np.uint64(pairs.seconds[pair])
        out[pair] = products[y] * scales[1, pair] - products[x] * scales[0, pair]


def _best_aligned(
    vectors: Vectors, relatives: Relatives, seeds: Floats, top: int
) -> tuple[Rows, Floats]:
    """For each unit seed, the pairs whose offsets point most nearly its way, and the cosines."""
    pairs, half = relatives.pairs, len(relatives.cosines) // 2
    top = min(top, half)
    places, scores = np.zeros((len(seeds), top), np.int64), np.zeros((len(seeds), top), np.float32)
    norms = vectors.norms[np.array([pairs.firsts[:half], pairs.seconds[:half]])]
    scales = 1 / (norms * np.sqrt(2 - 2 * relatives.cosines[:half]))
    aligned, live = np.empty(half, np.float32), np.flatnonzero(seeds.any(axis=1))
    step = _CELLS // len(vectors) + 1
    for start in range(0, len(live) if top else 0, step):
        batch = live[start : start + step]
        for seed, products in zip(batch, seeds[batch] @ vectors.matrix.T, strict=True):
            _align(products, pairs, scales, aligned)
            # A pair that points against the seed is there the other way round too.
            size = abs(aligned)
            best = np.flatnonzero(size >= np.partition(size, -top)[-top])
            best = best[np.argsort(-size[best], kind="stable")[:top]]
            places[seed], scores[seed] = best + half * (aligned[best] < 0), size[best]
    return places, scores


def relations_of(
    vectors: Vectors, relatives: Relatives, examples: Sequence[tuple[str, str]], terms: Rows
) -> Relations:
    """Two rounds: the example's offset finds a few pairs, and their mean finds the models.

    `terms` has the rows of the examples' words. Where one is unknown, other pairs that make the
    same change lend their offset.
    """
    pairs, count = relatives.pairs, len(examples)
    words = spell([word for example in examples for word in example])
    changes = changes_of(words, 2 * np.arange(count), 2 * np.arange(count) + 1)
    known, usual = (terms != UNKNOWN).all(axis=1), relatives.usualness(changes.rules)
    own = directions(vectors.unit(terms[:, 1]) - vectors.unit(terms[:, 0])) * known[:, None]
    seeds, (starts, ends) = own.copy(), relatives.span(changes.rules)
    for at in np.flatnonzero(usual).tolist():
        kin = relatives.by_rule[starts[at] : ends[at]][:_KIN]
        seeds[at] += usual[at] * _kin_offset(vectors, pairs, kin, examples[at][0], terms[at])

    def aligned(seeds: Floats, top: int) -> tuple[Rows, Floats, Floats]:
        places, fit = _best_aligned(vectors, relatives, seeds, top)
        alike = np.empty_like(fit)
        _resemble(relatives.spellings, pairs, words, changes, places, alike)
        return places, fit, alike

    near, nearness, alike = aligned(directions(seeds), _SHORTLIST)
    itself = (pairs.firsts[near] == terms[:, :1]) | (pairs.seconds[near] == terms[:, 1:])
    core = np.argsort(np.where(itself, 1, -nearness * (2 + alike)), kind="stable")[:, :_CORE]
    offsets, strength = np.zeros_like(own), np.zeros(count, np.float32)
    for at in np.flatnonzero(nearness.any(axis=1)).tolist():
        chosen = near[at, core[at]]
        moves = vectors.unit(pairs.seconds[chosen]) - vectors.unit(pairs.firsts[chosen])
        offsets[at], strength[at] = moves.mean(axis=0), nearness[at, core[at]].mean()
    mean, length = directions(offsets), lengths_of(offsets)

    models, fit, alike = aligned(mean, MODELS)
    peak = fit[:, :_CORE].sum(axis=1, keepdims=True) / _CORE
    merit = _SHARPNESS * np.minimum(fit / np.maximum(peak, 1e-6), 1)
    weights = np.exp(merit + _WEIGHT_OF_FORM * (1 + usual[:, None]) * alike) * (fit > 0)
    weights /= weights.max(axis=1, keepdims=True, initial=1)
    total = np.maximum(weights.sum(axis=1), 1e-6)
    same = (weights * (pairs.rules[models] == changes.rules[:, None])).sum(axis=1)
    traits = {
        "a and b known": known,
        "has models": length > 0,
        "models' fit to the example": strength * known,
        "models' fit to each other": peak[:, 0],
        "mean offset's fit to the example": np.vecdot(own, mean),
        "models with the same change": np.sqrt(same / total),
        "models with a like change": (weights * alike).sum(axis=1) / total,
        "change of a and b is usual": usual,
    }
    return Relations(mean, length, models, weights, traits)
