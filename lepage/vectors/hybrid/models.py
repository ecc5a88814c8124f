"""The choice among a relation's model pairs: those whose first word ends, or starts, as c does.

So the string solver gets `drop : dropped` for `stop`, whichever past tense the user gave.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lepage.compiled import inner, lean
from lepage.metric.symbols import Symbols
from lepage.vectors.arrays import UNKNOWN, Floats, Rows
from lepage.vectors.hybrid.relations import MODELS, Relations
from lepage.vectors.hybrid.relatives import Relatives
from lepage.vectors.hybrid.spelling import Changes, Spellings, shared, spell

_DEPTH = 5
"""How many symbols at the edge of c may choose its model."""
_SMOOTHING = 0.3


@inner
def _weigh(
    spellings: Spellings,
    pairs: Changes,
    word: Symbols,
    models: Rows,
    weights: Floats,
    depths: Rows,
    levels: Floats,
    out: Floats,
) -> None:
    """Share a probability among the models whose change fits the word c.

    Level k holds the models whose first word has k symbols in common with c at the changing edge.
    With W_k their weight and s the smoothing, P_k(m) = (w(m) + s P_k-1(m)) / (W_k + s).
    """
    symbols, starts = spellings
    for level in range(len(levels)):
        levels[level] = 0
    for place in range(len(models)):
        pair = models[place]
        x = symbols[starts[pairs.firsts[pair]] : starts[pairs.firsts[pair] + 1]]
        depth = shared(x, word, not pairs.prefixed[pair])
        fits = pairs.removed[pair] <= depth and pairs.removed[pair] < len(word)
        # c's own pairs are candidates in their own right.
        fits = fits and not depth == len(x) == len(word)
        depths[place] = min(depth, _DEPTH) if fits else -1
        if fits:
            levels[depths[place]] += weights[place]
    for level in range(_DEPTH - 1, -1, -1):
        levels[level] += levels[level + 1]
    left = 1.0
    for level in range(_DEPTH, -1, -1):
        levels[level] = left / (levels[level] + _SMOOTHING)
        left = levels[level] * _SMOOTHING
    for level in range(1, _DEPTH + 1):
        levels[level] += levels[level - 1]
    for place in range(len(models)):
        out[place] = weights[place] * levels[depths[place]] if depths[place] >= 0 else 0


@lean
def _choose(
    odds_of: tuple[Spellings, Changes, Rows, Floats],
    groups: Rows,
    c: Spellings,
    relation: Rows,
    scratch: tuple[Rows, Floats, Floats, Floats, Rows],
    chosen: Rows,
    shares: Floats,
) -> None:
    """For each question, the likeliest model of each of the likeliest changes, with their sums.

    A relation's models that make one change have one number in `groups`, counted from 0.
    """
    spellings, pairs, models, weights = odds_of
    depths, levels, odds, totals, leaders = scratch
    for question in range(len(relation)):
        own, used = relation[question], 0
        word = c.symbols[c.starts[question] : c.starts[question + 1]]
        _weigh(spellings, pairs, word, models[own], weights[own], depths, levels, odds)
        for place in range(models.shape[1]):
            group = groups[own, place]
            if group == used:
                totals[group], leaders[group] = 0, place
                used += 1
            totals[group] += odds[place]
            if odds[place] > odds[leaders[group]]:
                leaders[group] = place
        for slot in range(chosen.shape[1] if used else 0):
            best = 0
            for group in range(used):
                if totals[group] > totals[best]:
                    best = group
            if totals[best] > 0:
                chosen[question, slot] = models[own, leaders[best]]
                shares[question, slot], totals[best] = totals[best], 0


def choose_models(
    relatives: Relatives, relations: Relations, relation: Rows, words: Sequence[str], top: int
) -> tuple[Rows, Floats]:
    """For each word c and the number of its relation, `top` models and their probabilities."""
    chosen, shares = np.full((len(words), top), UNKNOWN), np.zeros((len(words), top), np.float32)
    order = relatives.pairs.rules[relations.models].argsort(axis=1, kind="stable")
    models = np.take_along_axis(relations.models, order, 1)
    weights, rules = np.take_along_axis(relations.weights, order, 1), relatives.pairs.rules[models]
    groups = np.cumsum(np.diff(rules, prepend=rules[:, :1]) != 0, axis=1)
    depths, leaders = np.empty((2, MODELS), np.int64)
    odds, totals = np.empty((2, MODELS), np.float32)
    scratch = depths, np.empty(_DEPTH + 1, np.float32), odds, totals, leaders
    odds_of = relatives.spellings, relatives.pairs, models, weights
    _choose(odds_of, groups, spell(words), relation, scratch, chosen, shares)
    return chosen, shares
