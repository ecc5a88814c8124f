"""The chart parser's sums and searches, by listing every tree."""

from functools import cache
from itertools import pairwise, product

import numpy as np
from hypothesis import strategies as st

from lepage.syntax.chart.examples import Example
from lepage.syntax.chart.steps import ROOT


@st.composite
def chart_examples(draw, most_words=4, size=None):
    """Small trees with chains, flat nodes and repeated labels."""
    size = size or draw(st.integers(1, most_words))
    labels = st.sampled_from("XY")

    def brackets(start, end):
        chain = draw(st.lists(labels, min_size=int(end - start > 1), max_size=2))
        found = [(label, start, end) for label in chain]
        if end - start > 1:
            cuts = draw(st.sets(st.integers(start + 1, end - 1), min_size=1))
            for first, last in pairwise([start, *sorted(cuts), end]):
                found += brackets(first, last)
        return found

    words, tags = (draw(st.tuples(*[st.sampled_from(names)] * size)) for names in ("abc", "PQ"))
    return Example(words, tags, tuple(brackets(0, size)))


def grammar_trees(steps, chances, leaves, leaf_odds, odds):
    """Each tree of the grammar over the leaves with its weight. A tree is a frozenset of
    (step, start, end) and (-tag, start, end); one span has at most one step with one child."""

    def extended(start, end, lefts, rights):
        for (b, left, x), (c, right, y) in product(lefts, rights):
            for step in np.flatnonzero((steps[:, 1] == b) & (steps[:, 2] == c) & (chances > 0)):
                parent, _, _, _, kind, base = steps[step]
                weight = chances[step] * odds[start, end, kind] / odds[start, end, base]
                yield parent, left | right | {(step, start, end)}, weight * x * y

    @cache
    def over(start, end):
        found = [
            (tag, frozenset({(-tag, start, end)}), value)
            for (tag, *span), value in zip(leaves.tolist(), leaf_odds, strict=True)
            if span == [start, end]
        ]
        for middle in range(start + 1, end):
            found += extended(start, end, over(start, middle), over(middle, end))
        return found + list(extended(start, end, found, [(0, frozenset(), 1.0)]))

    return {tree: weight for symbol, tree, weight in over(0, len(odds) - 1) if symbol == ROOT}


def chart_trees(chart, item=None):
    """Each tree of a chart: a leaf's number, or (edge, left tree, right tree)."""
    item = chart.root if item is None else item
    if item <= chart.leaves:
        return [item]
    return [
        (edge, *children)
        for edge, (parent, left, right, _) in enumerate(chart.edges.tolist())
        if parent == item
        for children in product(chart_trees(chart, left), chart_trees(chart, right))
    ]


def tree_edges(tree):
    return [] if isinstance(tree, int) else [tree[0], *tree_edges(tree[1]), *tree_edges(tree[2])]


def edge_posteriors(chart, weight_of):
    shares, total = np.zeros(len(chart.edges)), 0.0
    for tree in chart_trees(chart):
        weight = weight_of(tree)
        shares[tree_edges(tree)] += weight
        total += weight
    return shares / total


def class_weights(tree, chart, view, leaf_vectors, bonus):
    """The tree's weight for each class of its root, summed over the classes of all other nodes."""
    if isinstance(tree, int):
        return leaf_vectors[tree][: view.sizes[chart.items[tree, 0]]]
    step = chart.edges[tree[0], 3]
    left, right = (class_weights(child, chart, view, leaf_vectors, bonus) for child in tree[1:])
    block = view.weights[view.offsets[step] : view.offsets[step + 1]].astype(float)
    return np.exp(bonus[tree[0]]) * block.reshape(-1, len(left), len(right)) @ right @ left


def piece_weight(tree, chart, chances, pair, leaf_keys, leaf_odds):
    """The sum over all ways to cut the tree into known pieces of the product of their chances."""

    def tops(node):
        """Each piece at the top of the node, with the weight of all that hangs below it."""
        if isinstance(node, int):
            key = leaf_keys[node - 1] if node else None
            return [(key, site(node) / chances[key])] if key in chances else []
        sides = [[(0, site(child)), *tops(child)] for child in node[1:]]
        step = chart.edges[node[0], 3]
        keys = [(pair(pair(step, a), b), x * y) for (a, x), (b, y) in product(*sides)]
        return [(key, weight) for key, weight in keys if key in chances]

    @cache
    def site(node):
        if isinstance(node, int):
            return leaf_odds[node - 1] if node else 1.0
        return sum(chances[key] * weight for key, weight in tops(node))

    return site(tree)


def shared_nodes(a, b):
    """The nodes of the largest piece that two NLTK trees share from their roots down."""

    def outline(node):
        return node if isinstance(node, str) else (node.label(),)

    if isinstance(a, str) or isinstance(b, str):
        return int(a == b)
    if (outline(a), *map(outline, a)) != (outline(b), *map(outline, b)):
        return 0
    return 1 + sum(map(shared_nodes, a, b))
