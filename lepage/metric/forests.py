"""Trees as integer arrays, and the limits on their depth and size."""

from __future__ import annotations

import itertools
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lepage.errors import InputError, LimitError
from lepage.metric.arrays import intern, ranges, running_total
from lepage.metric.symbols import nfc

if TYPE_CHECKING:
    from nltk import Tree

# NLTK compares and pickles trees by recursion, which overflows near 250 levels.
MAX_DEPTH = 200
MAX_NODES = 5_000
TOO_DEEP = f"the tree is more than {MAX_DEPTH} levels deep, which is the limit"
TOO_LARGE = f"the tree has more than {MAX_NODES:,} nodes, which is the limit"

Ints = NDArray[np.int32]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Forest:
    """A sequence of trees, as arrays over their nodes in preorder.

    Node i is named `symbols[labels[i]]` and its subtree is nodes `i : i + sizes[i]`, so its
    first child is `i + 1` and its next sibling `i + sizes[i]`. `is_word` tells a word from a
    bracket with no children. Tree t is nodes `starts[t] : starts[t + 1]`.

    >>> from nltk import Tree
    >>> forest = Forest.of([Tree("NP", [Tree("DT", ["a"]), Tree("NN", [])])])
    >>> forest.symbols, forest.sizes.tolist(), forest.is_word.tolist()
    (['NP', 'DT', 'a', 'NN'], [4, 2, 1, 1], [False, False, True, False])
    """

    symbols: list[str]
    labels: Ints
    sizes: Ints
    is_word: Flags
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, trees: Iterable[Tree | str]) -> Forest:
        """Flatten NLTK trees. A `str` is a single word."""
        names, sizes, starts = flatten(trees)
        try:
            is_composed = unicodedata.is_normalized("NFC", " ".join(names))
        except TypeError:
            is_composed = False
        symbols, labels = intern(names if is_composed else list(map(as_symbol, names)))
        counts = np.fromiter(sizes, np.int32, len(sizes))
        return cls(symbols, labels, np.maximum(counts, 1), counts == 0, np.array(starts))

    @classmethod
    def joined(cls, parts: Sequence[Forest]) -> Forest:
        """The trees of all the parts, in order, over one table of symbols."""
        if len(parts) < 2:
            return parts[0] if parts else cls.of([])
        symbols, codes = intern([symbol for part in parts for symbol in part.symbols])
        offsets = running_total([len(part.symbols) for part in parts])
        return cls(
            symbols,
            np.concatenate([codes[at:][p.labels] for at, p in zip(offsets, parts, strict=False)]),
            np.concatenate([part.sizes for part in parts]),
            np.concatenate([part.is_word for part in parts]),
            running_total(np.concatenate([np.diff(part.starts) for part in parts])),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def ends(self) -> NDArray[np.int64]:
        """For each node, the first node after its subtree."""
        return np.arange(len(self.sizes)) + self.sizes

    def depths(self) -> NDArray[np.int64]:
        """For each node, the number of nodes above it."""
        count = len(self.sizes)
        closed = np.cumsum(np.bincount(self.ends(), minlength=count + 1))
        return np.arange(count) - closed[:count]

    def parents(self) -> NDArray[np.int64]:
        """For each node, the node above it, or -1."""
        count, depths = len(self.sizes), self.depths()
        by_level = np.argsort(depths.astype(np.uint8), kind="stable")
        keys = depths[by_level] * count + by_level
        parents = np.empty(count, np.int64)
        parents[by_level] = by_level[keys.searchsorted(keys - count) - 1]
        return np.where(depths > 0, parents, -1)

    def is_tag(self) -> Flags:
        """For each node, whether its only child is a word."""
        return np.roll(self.is_word, -1) & np.equal(self.sizes, 2)

    def labels_above_words(self) -> Ints:
        """An array that holds, at each word, the label of its parent."""
        if np.count_nonzero(self.is_tag()) == np.count_nonzero(self.is_word):
            return np.roll(self.labels, 1)
        return self.labels[self.parents()]

    def named(self, test: Callable[[str], object]) -> Flags:
        """For each node, whether its name passes the test."""
        return np.array([bool(test(symbol)) for symbol in self.symbols], np.bool_)[self.labels]

    def count_below(self, marked: Flags) -> NDArray[np.int64]:
        """For each node, the number of marked nodes in its subtree."""
        before = running_total(marked)
        return before[self.ends()] - before[:-1]

    def renamed(self, rename: Callable[[str], str], where: Flags | None = None) -> Forest:
        """The same trees with `rename` applied to every name, or to those of some nodes."""
        if where is None:
            names = list(map(rename, self.symbols))
            if names == self.symbols:
                return self
            symbols, codes = intern(names)
            return replace(self, symbols=symbols, labels=codes[self.labels])
        used = np.flatnonzero(np.bincount(self.labels[where]))
        symbols, codes = intern(self.symbols + [rename(self.symbols[code]) for code in used])
        table = np.zeros(len(self.symbols), np.int32)
        table[used] = codes[len(self.symbols) :]
        labels = np.where(where, table[self.labels], self.labels)
        return replace(self, symbols=symbols, labels=labels)

    def keeping(self, kept: Flags) -> Forest:
        """The trees with only some nodes: the children of a dropped node take its place.

        A tree that loses every node keeps its number, as an empty range.
        """
        if kept.all():
            return self
        sizes = self.count_below(kept)[kept].astype(np.int32)
        starts = running_total(kept)[self.starts]
        return Forest(self.symbols, self.labels[kept], sizes, self.is_word[kept], starts)

    def taking(self, numbers: NDArray[Any] | Sequence[int]) -> Forest:
        """The trees with these numbers, in this order."""
        chosen = np.asarray(numbers, np.int64)
        return self._runs(self.starts[chosen], self.starts[chosen + 1] - self.starts[chosen])

    def subtrees(self, nodes: NDArray[Any] | Sequence[int]) -> Forest:
        """The subtrees below these nodes, in this order."""
        chosen = np.asarray(nodes, np.int64)
        return self._runs(chosen, self.sizes[chosen])

    def _runs(self, firsts: NDArray[Any], lengths: NDArray[Any]) -> Forest:
        nodes, starts = ranges(firsts, lengths), running_total(lengths)
        return Forest(
            self.symbols, self.labels[nodes], self.sizes[nodes], self.is_word[nodes], starts
        )

    def compacted(self) -> Forest:
        """The same trees, numbered so that equal content gives equal arrays and symbols."""
        count = len(self.labels)
        first = np.full(len(self.symbols), count)
        np.minimum.at(first, self.labels, np.arange(count))
        used = np.argsort(first)[: np.count_nonzero(first < count)]
        table = np.zeros(len(self.symbols), np.int32)
        table[used] = np.arange(len(used))
        symbols = [self.symbols[code] for code in used.tolist()]
        return replace(self, symbols=symbols, labels=table[self.labels])

    def names(self, labels: Ints) -> list[str]:
        """The symbols that these labels stand for."""
        return list(map(self.symbols.__getitem__, labels.tolist()))

    def grouped(self, labels: Ints, marked: Flags) -> list[tuple[str, ...]]:
        """For each tree, the symbols that `labels` gives to its marked nodes."""
        names = tuple(self.names(labels[marked]))
        bounds = running_total(marked)[self.starts].tolist()
        return [names[start:end] for start, end in itertools.pairwise(bounds)]

    def trees(self) -> list[Tree]:
        """New NLTK trees. A root that is a word comes back as a `str`."""
        from nltk import Tree

        roots: list[Any] = []
        parent, parent_end = roots, -1
        above: list[tuple[list[Any], int]] = []
        nodes = zip(
            self.names(self.labels), self.ends().tolist(), self.is_word.tolist(), strict=True
        )
        for node, (name, end, is_word) in enumerate(nodes):
            while node == parent_end:
                parent, parent_end = above.pop()
            if is_word:
                parent.append(name)
            else:
                child = Tree(name, ())
                parent.append(child)
                above.append((parent, parent_end))
                parent, parent_end = child, end
        return roots


def as_symbol(name: object) -> str:
    """A label or word as composed (NFC) text."""
    return nfc(str(name))


def flatten(trees: Iterable[Tree | str]) -> tuple[list[Any], list[int], list[int]]:
    """Names and subtree sizes in preorder (0 for a word), and where each tree starts."""
    names: list[Any] = []
    sizes: list[int] = []
    starts = [0]

    def visit(children: Iterable[Any], depth: int) -> None:
        for child in children:
            if type(child) is str:
                names.append(child)
                sizes.append(0)
            elif isinstance(child, list):
                if depth > MAX_DEPTH:
                    raise LimitError(TOO_DEEP)
                names.append(child.label())  # type: ignore[attr-defined]
                if len(child) == 1:
                    (word,) = child
                    if type(word) is str:  # a tag: this saves half of all calls
                        names.append(word)
                        sizes.append(2)
                        sizes.append(0)
                        continue
                start = len(sizes)
                if start > last_node:
                    raise LimitError(TOO_LARGE)
                sizes.append(0)
                visit(child, depth + 1)
                sizes[start] = len(sizes) - start
            elif isinstance(child, tuple) and len(child) == 2:  # NLTK's chunkers: (word, tag)
                names.extend(child[::-1])
                sizes.extend((2, 0))
            else:
                names.append(child)
                sizes.append(0)

    for tree in trees:
        last_node = len(names) + MAX_NODES
        if not isinstance(tree, list | str):
            raise InputError(f"expected an nltk.Tree, not {type(tree).__name__}")
        try:
            visit((tree,), 1)
        except AttributeError:
            raise InputError("expected an nltk.Tree, not a plain list") from None
        if len(names) > last_node:
            raise LimitError(TOO_LARGE)
        starts.append(len(names))
    return names, sizes, starts


def check_limits(tree: Tree) -> None:
    """Refuse a tree that is too deep or too large, before anything recurses over it."""
    flatten([tree])
