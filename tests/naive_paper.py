"""Slow references for the paper's method: every triple, and every tree of the bank."""

from collections import Counter
from itertools import combinations

import naive_trees
from naive import levenshtein
from nltk import Tree


def selkow(a, b):
    return naive_trees.selkow([a], [b])


def zhang_shasha(a, b):
    return naive_trees.zhang_shasha([a], [b])


def word_free(tree):
    return Tree(tree.label(), [word_free(child) for child in tree if isinstance(child, Tree)])


def tree_size(tree):
    return len(list(tree.subtrees()))


def make_rectangle(terms, distance, length=None):
    """Definition 1. With `length`, no distance may pass half that of the longer term."""
    a, b, c, d = terms
    if length and any(
        2 * distance(x, y) > max(length(x), length(y)) for x, y in combinations(terms, 2)
    ):
        return False
    return all(
        distance(w, x) == distance(y, z)
        for w, x, y, z in ((a, b, c, d), (a, c, b, d), (b, c, a, d))
    )


def retrieved(trees, held_out):
    """How often the paper's method delivers each word-free tree for one sentence."""
    others = trees[:held_out] + trees[held_out + 1 :]
    shapes = {word_free(tree).freeze() for tree in others}
    delivered = Counter()
    for triple in combinations(others, 3):
        if make_rectangle([tree.leaves() for tree in (*triple, trees[held_out])], levenshtein, len):
            for shape in shapes:
                if make_rectangle([*map(word_free, triple), shape], selkow, tree_size):
                    delivered[shape] += 1
    return delivered
