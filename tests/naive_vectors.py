"""Slow, obviously right references for word vectors."""

import numpy as np


def cosine(x, y):
    return float(x @ y / (np.linalg.norm(x) * np.linalg.norm(y)))


def unit(x):
    return x / np.linalg.norm(x)


def score(method, a, b, c, d):
    """The textbook score of d as the answer to a : b :: c : ?."""
    if method == "euclidean":
        return -float(np.linalg.norm(b - a + c - d))
    if method == "3cosmul":
        to_a, to_b, to_c = ((cosine(x, d) + 1) / 2 for x in (a, b, c))
        return to_b * to_c / (to_a + 0.001)
    a, b, c = map(unit, (a, b, c))
    targets = {"3cosadd": b - a + c, "only-b": c, "ignore-a": b + c, "add-opposite": a - b + c}
    return cosine(targets[method], d)


def ranking(method, matrix, terms, exclude=True):
    """(score, row) for every row that may be an answer, best first."""
    matrix = np.asarray(matrix, float)
    rows = [row for row, d in enumerate(matrix) if d.any() and not (exclude and row in terms)]
    scored = [(score(method, *matrix[list(terms)], matrix[row]), row) for row in rows]
    return sorted(scored, key=lambda pair: -pair[0])


def read_text(text, dimension):
    """The words and rows of a text file that has no header."""
    lines = [line.rstrip(" \t\r").rsplit(" ", dimension) for line in text.split("\n") if line]
    return [line[0] for line in lines], np.array([[*map(float, line[1:])] for line in lines], "f4")


def change(x, y):
    """Whether a change is at the start, what it removes and what it adds."""
    sizes = range(min(len(x), len(y)) + 1)
    start = max(size for size in sizes if x[:size] == y[:size])
    end = max(size for size in sizes if x[::-1][:size] == y[::-1][:size])
    return (True, x[:-end], y[:-end]) if end > start else (False, x[start:], y[start:])


def model_odds(models, weights, word, depth, smoothing):
    """For each change, the interpolated probability of the models that make it and fit the word."""
    fitting = []
    for (x, y), weight in zip(models, weights, strict=True):
        prefixed, removed, _ = rule = change(x, y)
        left, right = (x, word) if prefixed else (x[::-1], word[::-1])
        common = max(k for k in range(min(len(x), len(word)) + 1) if left[:k] == right[:k])
        if len(removed) <= common and len(removed) < len(word) and x != word:
            fitting.append((rule, common, weight))
    odds = dict.fromkeys((rule for rule, _, _ in fitting), 0.0)
    for level in range(depth + 1):
        here = [(rule, weight) for rule, common, weight in fitting if common >= level]
        total = sum(weight for _, weight in here) + smoothing
        odds = {
            rule: (sum(weight for own, weight in here if own == rule) + smoothing * before) / total
            for rule, before in odds.items()
        }
    return odds
