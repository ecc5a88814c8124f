"""The probes as their definitions read, a word at a time."""

import math
from collections import Counter
from itertools import combinations, permutations
from statistics import mean, stdev

import numpy as np


def cosine(u, v):
    return float(np.dot(u, v) / np.linalg.norm(u) / np.linalg.norm(v))


def weat(vectors, x, y, a, b):
    def leaning(word):
        near, far = ([cosine(vectors[word], vectors[other]) for other in side] for side in (a, b))
        return mean(near) - mean(far)

    s = {word: leaning(word) for word in x + y}

    def statistic(first):
        return sum(value if word in first else -value for word, value in s.items())

    splits = [statistic(first) for first in combinations(s, len(x))]
    effect = (mean(s[word] for word in x) - mean(s[word] for word in y)) / stdev(s.values())
    return effect, mean(value >= statistic(x) - 1e-9 for value in splits), statistic(x)


def cooccurrences(sentences, window):
    return Counter(
        (words[i], words[j])
        for words in sentences
        for i, j in permutations(range(len(words)), 2)
        if abs(i - j) <= window
    )


def ppmi(counts, power):
    totals = Counter()
    for (word, _), count in counts.items():
        totals[word] += count
    everything = sum(total**power for total in totals.values())
    return {
        (word, context): max(
            0, math.log(n / totals[word] / (totals[context] ** power / everything))
        )
        for (word, context), n in counts.items()
    }


def clustering_coefficient(links, word):
    around = [b for a, b in links if a == word and b != word]
    closed = [pair in links for pair in permutations(around, 2)]
    return mean(closed) if closed else 0
