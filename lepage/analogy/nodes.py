"""Forests as flat tuples, which hash, slice and join without recursion.

A node is its name and the size of its subtree, in preorder; size 0 marks a word. A sentence is a
forest of words.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from lepage.metric.arrays import intern
from lepage.metric.brackets import write_nodes
from lepage.metric.forests import Forest
from lepage.metric.symbols import Symbols

if TYPE_CHECKING:
    from nltk import Tree

Node = tuple[str, int]
Nodes = tuple[Node, ...]


def nodes_of(forest: Forest, start: int = 0, end: int | None = None) -> Nodes:
    """A range of a forest's nodes.

    >>> from lepage.metric.brackets import scan_tree
    >>> nodes_of(scan_tree("(NP (DT) (NN cat))"))
    (('NP', 4), ('DT', 1), ('NN', 2), ('cat', 0))
    """
    sizes = forest.sizes[start:end] * ~forest.is_word[start:end]
    return tuple(zip(forest.names(forest.labels[start:end]), sizes.tolist(), strict=True))


def of_words(words: Iterable[str]) -> Nodes:
    return tuple((word, 0) for word in words)


def words_of(nodes: Nodes) -> tuple[str, ...]:
    return tuple(name for name, size in nodes if not size)


def split(forest: Nodes) -> list[Nodes]:
    """The trees of a forest."""
    trees = []
    start = 0
    while start < len(forest):
        end = start + (forest[start][1] or 1)
        trees.append(forest[start:end])
        start = end
    return trees


def is_one_tree(nodes: Nodes) -> bool:
    """Whether the forest is a single bracket: not a lone word, nor several trees, nor none."""
    return bool(nodes) and nodes[0][1] == len(nodes)


def over(name: str, children: Nodes) -> Nodes:
    """The tree with this root over a forest."""
    return ((name, len(children) + 1), *children)


def parents_of(nodes: Nodes) -> list[int]:
    """For each node, the place of the node above it, or -1."""
    parents: list[int] = []
    for at in range(len(nodes)):
        above = at - 1
        while above >= 0 and above + nodes[above][1] <= at:
            above = parents[above]
        parents.append(above)
    return parents


def filled(shape: Nodes, words: Iterable[str]) -> Nodes:
    """A word under each childless bracket, and in place of each word.

    >>> as_text(filled((("NP", 3), ("DT", 1), ("", 0)), ["a", "cat"]))
    '(NP (DT a) cat)'
    """
    given = iter(words)
    added = [0, *accumulate(size == 1 for _, size in shape)]
    nodes: list[Node] = []
    for at, (name, size) in enumerate(shape):
        if size:
            nodes.append((name, size + added[at + size] - added[at]))
        if size < 2:
            nodes.append((next(given), 0))
    return tuple(nodes)


def as_arrays(nodes: Nodes, number: Callable[[str], int]) -> tuple[Symbols, Symbols]:
    """The labels and sizes that kernels take."""
    labels = np.array([number(name) for name, _ in nodes], np.int32)
    return labels, np.array([size or 1 for _, size in nodes], np.int32)


def as_trees(nodes: Nodes) -> list[Tree]:
    symbols, labels = intern([name for name, _ in nodes])
    sizes = np.array([size for _, size in nodes], np.int32)
    starts = np.array([0, len(nodes)])
    return Forest(symbols, labels, np.maximum(sizes, 1), sizes == 0, starts).trees()


def as_text(nodes: Nodes) -> str:
    return write_nodes([name for name, _ in nodes], [size for _, size in nodes])
