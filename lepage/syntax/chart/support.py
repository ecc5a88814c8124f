"""The bank nodes that share the largest piece with each bracket of a tree."""

from __future__ import annotations

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from lepage.compiled import lean
from lepage.metric.arrays import running_total
from lepage.metric.brackets import write_nodes
from lepage.metric.forests import Forest
from lepage.syntax.analysis import Support
from lepage.syntax.chart.tables import Ints, Keys, joined, text_keys

_MOST_COMPARED = 20_000


class _Keyed(NamedTuple):
    """For each node, a key for its label and its children's, and one for its place by a sibling."""

    children: Keys
    places: Keys
    parents: Keys


def _keyed(forest: Forest) -> _Keyed:
    labels = text_keys(forest.symbols)[forest.labels] * 2 + forest.is_word
    parents, ends = forest.parents(), forest.ends()
    child = np.flatnonzero(parents >= 0)
    parent = parents[child]
    # A child's rank among its siblings: parents come in order, so a stable sort groups them.
    order = np.argsort(parent, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - parent[order].searchsorted(parent[order])
    children = labels.copy()
    np.add.at(children, parent, joined(labels[child], ranks) >> 13)
    following = np.where(ends[child] < ends[parent], labels[ends[child] % len(labels)], 0)
    places = np.zeros_like(labels)
    places[child] = joined(labels[parent], labels[child], following)
    return _Keyed(children, places, parents)


@lean
def _overlaps(
    keys: Keys, sizes: Ints, node: int, bank_keys: Keys, bank_sizes: Ints, others: Keys, found: Keys
) -> None:
    """found[k] = the nodes, from the top down, with the same children under node and others[k].

    Both subtrees are walked in preorder, and skipped in step wherever they differ.
    """
    for k in range(len(others)):
        i, j = node, others[k]
        while i < node + sizes[node]:
            if keys[i] == bank_keys[j]:
                found[k] += 1
                i, j = i + 1, j + 1
            else:
                i, j = i + sizes[i], j + bank_sizes[j]


class Supporter:
    """An index of a bank's nodes by their children."""

    def __init__(self, forest: Forest) -> None:
        self._forest, self._keyed = forest, _keyed(forest)
        # Python reads single items of a memory view far faster than those of an array.
        arrays = forest.labels.data, forest.sizes.data, forest.is_word.data
        self._views = forest.symbols, *arrays, self._keyed.children.data
        self._words_before = running_total(forest.is_word)
        self._by_children = np.argsort(self._keyed.children, kind="stable")
        self._sorted = self._keyed.children[self._by_children]

    def supports(
        self, tree: Forest, nodes: list[int], most: int = 3, without: int | None = None
    ) -> list[list[tuple[int, Support]]]:
        """For each node, its best supports from different trees, each with the piece's size."""
        keyed, found = _keyed(tree), []
        own = keyed.children.tolist(), tree.sizes.tolist()
        for node in nodes:
            first, last = self._sorted.searchsorted(keyed.children[node] + np.arange(2))
            others = self._outside(self._by_children[first:last][:_MOST_COMPARED], without)
            sizes, whole = np.zeros(len(others), np.int64), len(others) > 0
            if whole:
                bank = self._keyed.children, self._forest.sizes
                _overlaps(keyed.children, tree.sizes, node, *bank, others, sizes)
            else:
                others, sizes = self._partly_like(keyed.places[keyed.parents == node], without)
            best = np.argsort(-sizes.astype(np.int16), kind="stable")[: 10 * most]
            indices = self._forest.starts.searchsorted(others[best], "right") - 1
            chosen: dict[int, tuple[int, Support]] = {}
            for at, index in zip(best.tolist(), indices.tolist(), strict=True):
                if index not in chosen and len(chosen) < most:
                    other = int(others[at])
                    piece = self._piece(other, own, node if whole else None)
                    support = Support(index, *self._span(index, other), piece, whole)
                    chosen[index] = int(sizes[at]) * whole, support
            found.append(list(chosen.values()))
        return found

    def _outside(self, nodes: Keys, tree: int | None) -> Keys:
        if tree is None:
            return nodes
        return np.extract(self._forest.starts.searchsorted(nodes, "right") != tree + 1, nodes)

    def _partly_like(self, places: Keys, without: int | None) -> tuple[Keys, Keys]:
        """Bank nodes with the same label, and how many of the same pairs of children each has."""
        wanted = np.unique(places)
        child = np.flatnonzero(np.isin(self._keyed.places, wanted))
        pairs = self._keyed.parents[child] * len(wanted) + wanted.searchsorted(
            self._keyed.places[child]
        )
        return np.unique(
            self._outside(np.unique(pairs) // len(wanted), without), return_counts=True
        )

    def _span(self, index: int, node: int) -> tuple[int, int]:
        before = self._words_before
        first = before[self._forest.starts[index]]
        return int(before[node] - first), int(before[node + self._forest.sizes[node]] - first)

    def _piece(self, other: int, own: tuple[list[int], list[int]], node: int | None) -> str:
        """What a bank node shares with a node of a tree, given as its keys and sizes.

        With no node, the bank node over its children.
        """
        symbols, labels, sizes, is_word, keys = self._views
        kept, ends = [], []
        at, end = other, other + sizes[other]
        while at < end:
            same = at == other if node is None else own[0][node] == keys[at]
            kept.append(at)
            ends.append(at + sizes[at] if same and not is_word[at] else 0)
            at += 1 if same else sizes[at]
            if node is not None:
                node += 1 if same else own[1][node]
        counts = [end and bisect_left(kept, end) - place for place, end in enumerate(ends)]
        return write_nodes([symbols[labels[at]] for at in kept], counts)
