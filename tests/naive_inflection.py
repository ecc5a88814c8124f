"""Slow and obviously right references for inflection's kernels."""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import product

import numpy as np

from lepage.morphology.inflection.scripts import CHANGE, CONSONANT_KEPT, DROP, KEEP, VOWEL_KEPT

VOWELS = "aeiouy"


def worth(symbol):
    return VOWEL_KEPT if symbol in VOWELS else CONSONANT_KEPT


def run_script(lemma, script):
    """The form that a script writes, and what it gains."""
    form, rest, gain, inside = "", lemma, 0, False
    for step in script[:-1]:
        gain += worth(rest[0]) if step == KEEP else 0 if inside else -CHANGE
        form += rest[0] if step == KEEP else "" if step == DROP else chr(step)
        rest, inside = rest[step < 0 :], step != KEEP
    assert (rest, script[-1]) == ("", KEEP)
    return form, gain


@cache
def best_gain(lemma, form, inside=False):
    options = [] if lemma or form else [0]
    if lemma and lemma[:1] == form[:1]:
        options.append(worth(lemma[0]) + best_gain(lemma[1:], form[1:]))
    for rest in [(lemma[1:], form)] * bool(lemma) + [(lemma, form[1:])] * bool(form):
        options.append(best_gain(*rest, True) - CHANGE * (not inside))
    return max(options)


def shared_end(x, y):
    """Up to eight; two equal words share all eight."""
    return max(length for length in range(9) if x[::-1][:length] == y[::-1][:length])


def pattern_votes(pairs, word):
    """For pairs of (first term, pattern): each pattern's share of the overall vote."""

    def vowels(text):
        return "".join(symbol for symbol in text if symbol in VOWELS)

    def shape(text):
        return "".join(
            "V" if symbol in VOWELS else symbol if symbol == " " else "C" for symbol in text
        )

    votes = defaultdict(float)
    for first, pattern in pairs:
        likeness = (
            4 * shared_end(first, word)
            + 2 * min(3, shared_end(vowels(first), vowels(word)))
            + min(4, shared_end(first[::-1], word[::-1]))
            + 12 * (min(first.count(" "), 2) == min(word.count(" "), 2))
            + shared_end(shape(first), shape(word)) // 2
        )
        votes[pattern] += math.exp(0.3 * likeness)
    return {pattern: vote / sum(votes.values()) for pattern, vote in votes.items()}


def first_tags(tags, second, third, fourth):
    """The tags x with x : second :: third : fourth, as sets of features."""
    return [x for x in tags if Counter([*x, *fourth]) == Counter([*second, *third])]


def splice_fits(lemma, scripts, fits):
    """Every join of two scripts at a symbol that both keep: its fit, by forms and lemma cut."""
    found = {}
    for x, y, cut in product(range(len(scripts)), range(len(scripts)), range(1, len(lemma) + 1)):
        i, j = ([s for s, step in enumerate(scripts[k]) if step < 0][cut - 1] + 1 for k in (x, y))
        kept = scripts[x][i - 1] == scripts[y][j - 1] == KEEP
        if kept and scripts[x][:i] != scripts[y][:j] and scripts[x][i:] != scripts[y][j:]:
            spliced = run_script(lemma, scripts[x][:i] + scripts[y][j:])[0]
            found[x, y, cut] = spliced, sum(fits[x][:i]) + sum(fits[y][j:])
    return found


def step_fit(weights, contexts, features, lane):
    """The network's log-likelihood of a step, from rows of its input table."""
    hidden = weights.share_kept * weights.inputs[contexts].sum(0) + weights.inputs[features].sum(0)
    scores = (np.maximum(hidden, 0) @ weights.outputs)[: weights.steps].astype(float)
    return scores[lane] - np.logaddexp.reduce(scores)


def spelling_fit(words, word, order=4, smoothing=3, symbols=60):
    def events(text):
        text = "#" * (order - 1) + text + "#"
        return [(text[i - order + 1 : i], text[i]) for i in range(order - 1, len(text))]

    seen, total = [event for known in words for event in events(known)], 0
    for before, symbol in events(word):
        chance = 1 / symbols
        for k in range(order):
            after = [s for b, s in seen if b[order - 1 - k :] == before[order - 1 - k :]]
            chance = (after.count(symbol) + smoothing * chance) / (len(after) + smoothing)
        total += math.log(chance)
    return total
