"""Slow and obviously right tree distances, on trees as nested (label, children) tuples."""

from collections import Counter
from functools import cache

from hypothesis import strategies as st
from nltk import Tree


def nested(tree):
    if isinstance(tree, Tree):
        return tree.label(), tuple(map(nested, tree))
    return tree, ()


def unit_cost(first, second):
    """The cost of an edit; "" stands for no node."""
    return int(first != second)


def mass(forest, cost):
    return sum(cost(label, "") + mass(children, cost) for label, children in forest)


def selkow(a, b, cost=unit_cost):
    """Selkow's distance between two lists of trees."""

    @cache
    def d(f, g):
        if not f or not g:
            return mass(f + g, cost)
        return min(
            d(f[1:], g) + mass(f[:1], cost),
            d(f, g[1:]) + mass(g[:1], cost),
            d(f[1:], g[1:]) + cost(f[0][0], g[0][0]) + d(f[0][1], g[0][1]),
        )

    return d(tuple(map(nested, a)), tuple(map(nested, b)))


def zhang_shasha(a, b, cost=unit_cost):
    """The general distance between two lists of trees: a deleted node leaves its children."""

    @cache
    def d(f, g):
        if not f or not g:
            return mass(f + g, cost)
        return min(
            d(f[0][1] + f[1:], g) + cost(f[0][0], ""),
            d(f, g[0][1] + g[1:]) + cost(g[0][0], ""),
            d(f[1:], g[1:]) + cost(f[0][0], g[0][0]) + d(f[0][1], g[0][1]),
        )

    return d(tuple(map(nested, a)), tuple(map(nested, b)))


def any_trees(labels="abc", max_leaves=8):
    """Trees of any shape, with words and childless brackets anywhere."""
    label = st.sampled_from(labels)
    nodes = st.recursive(
        label,
        lambda inner: st.builds(Tree, label, st.lists(inner, max_size=3)),
        max_leaves=max_leaves,
    )
    return st.builds(Tree, label, st.lists(nodes, max_size=3))


def tagged_trees(phrases=("S", "NP", "VP"), tags="DNV", words="abcd", max_leaves=6):
    """Trees as treebanks have them: a tag over each word, and no empty bracket."""
    leaves = st.builds(lambda t, w: Tree(t, [w]), st.sampled_from(tags), st.sampled_from(words))

    def phrase(inner):
        return st.builds(Tree, st.sampled_from(phrases), st.lists(inner, min_size=1, max_size=3))

    return phrase(st.recursive(leaves, phrase, max_leaves=max_leaves))


def chain(depth):
    """A tree that branches to the right for so many levels."""
    tree = "end"
    for _ in range(depth):
        tree = Tree("X", ["a", tree])
    return tree


def bracket_counts(gold, test, punctuation):
    """Matched, gold, test and crossing brackets, then scored words and right tags."""
    scored = [tag not in punctuation for _, tag in gold.pos()]

    def spans(tree, start=0):
        end = start + len(tree.leaves())
        if tree.height() > 2:
            if any(scored[start:end]):
                yield tree.label(), sum(scored[:start]), sum(scored[:end])
            for child in tree:
                yield from spans(child, start)
                start += len(child.leaves())

    wanted, found = list(spans(gold)), list(spans(test))
    crossing = sum(any(a < i < b < j or i < a < j < b for _, a, b in wanted) for _, i, j in found)
    tags = sum(s and g == t for s, g, t in zip(scored, gold.pos(), test.pos(), strict=True))
    matched = (Counter(wanted) & Counter(found)).total()
    return [matched, len(wanted), len(found), crossing, sum(scored), tags]
