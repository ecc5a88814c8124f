"""One side of a bank, its sentences or its trees, with the distances that analogy needs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import numpy as np

from lepage.analogy.nodes import Nodes, nodes_of
from lepage.analogy.pairing import Pairing
from lepage.analogy.rectangles import FAR, Counts, Table
from lepage.compiled import lean
from lepage.metric.arrays import intern
from lepage.metric.forests import Forest
from lepage.metric.selkow import selkow_distance, selkow_scratch
from lepage.metric.strings import Masks, Row, unit_distance
from lepage.metric.symbols import starts_of
from lepage.metric.trees import PackedTrees
from lepage.metric.weights import NO_CUTOFF, UNIT, Costs
from lepage.syntax.treebank import Treebank


@lean
def _fill(
    down: PackedTrees,
    rows: Counts,
    across: PackedTrees,
    columns: Counts,
    cutoff: int,
    is_relative: bool,
    mirrored: bool,
    costs: Costs,
    masks: Masks,
    scratch: Row,
    out: Table,
) -> None:
    """Set `out[i, j]` to the distance of term `rows[i]` from `columns[j]`, or FAR past the limit.

    The limit is `cutoff`, or if `is_relative` half of the longer term's length plus `cutoff`.
    Terms are strings if there are `masks`, which gives the same distances faster.
    """
    for i in range(len(rows)):
        start, end = down.starts[rows[i]], down.starts[rows[i] + 1]
        a, a_sizes = down.labels[start:end], down.sizes[start:end]
        for j in range(i if mirrored else 0, len(columns)):
            start, end = across.starts[columns[j]], across.starts[columns[j] + 1]
            b, b_sizes = across.labels[start:end], across.sizes[start:end]
            limit = (max(len(a), len(b)) + cutoff) // 2 if is_relative else cutoff
            distance = abs(len(a) - len(b))
            if distance <= limit and len(masks):
                distance = unit_distance(a, b, masks, scratch)
            elif distance <= limit:
                distance = selkow_distance(a, a_sizes, b, b_sizes, costs, limit, scratch, None)
            out[i, j] = distance if distance <= limit else FAR
            if mirrored:
                out[j, i] = out[i, j]


class Side:
    """The distinct terms among a bank's sentences or trees. Entry i has term `terms[i]`.

    >>> side = Side.of_sentences([["a", "cat"], ["a", "dog"], ["a", "cat"]])
    >>> side.terms.tolist(), side.nodes(1)
    ([0, 1, 0], (('a', 0), ('dog', 0)))
    """

    def __init__(self, forest: Forest) -> None:
        data = np.column_stack([forest.labels, forest.sizes * ~forest.is_word]).tobytes()
        bounds = (forest.starts * 8).tolist()
        self.terms = intern([data[start:end] for start, end in pairwise(bounds)])[1]
        _, self.first_entries, self.counts = np.unique(
            self.terms, return_index=True, return_counts=True
        )
        self.forest = kept = forest.taking(self.first_entries).compacted()
        self.packed = PackedTrees(kept.labels, kept.sizes, kept.starts)
        self.lengths = np.diff(kept.starts)
        self.everything = np.arange(len(kept))
        self._numbers = {symbol: number for number, symbol in enumerate(kept.symbols)}
        self._is_flat = bool(kept.is_word.all())
        self.nodes = lru_cache(1 << 12)(self._nodes)
        self._longest = int(self.lengths.max(initial=0))

    @classmethod
    def of_sentences(cls, sentences: Sequence[Sequence[str]], fold: bool = False) -> Side:
        """Sentences as forests of words, in one case if `fold`."""
        symbols, labels = intern(list(chain.from_iterable(sentences)))
        is_word = np.ones(len(labels), np.bool_)
        forest = Forest(symbols, labels, is_word.astype(np.int32), is_word, starts_of(sentences))
        return cls(forest.renamed(str.casefold) if fold else forest)

    @classmethod
    def of_shapes(cls, forest: Forest) -> Side:
        """Word-free trees: tags become leaves, and a word with no tag becomes an empty word."""
        bare = forest.keeping(~np.roll(forest.is_tag(), 1))
        symbols = [*bare.symbols, ""]
        labels = np.where(bare.is_word, len(bare.symbols), bare.labels).astype(np.int32)
        return cls(replace(bare, symbols=symbols, labels=labels))

    def __len__(self) -> int:
        return len(self.lengths)

    def _nodes(self, term: int) -> Nodes:
        return nodes_of(self.forest, self.forest.starts[term], self.forest.starts[term + 1])

    def entries_equal_to(self, term: Nodes) -> Counts:
        near = np.flatnonzero(self.distances([term], self.everything, cutoff=0)[0] == 0)
        equal = [number for number in near.tolist() if self.nodes(number) == term]
        return np.flatnonzero(self.terms == (equal[0] if equal else -1))

    def pack(self, terms: Sequence[Nodes]) -> PackedTrees:
        """Other terms, to compare with this side's. Symbols that it lacks share one number."""
        nodes = list(chain.from_iterable(terms))
        number, unknown = self._numbers.get, len(self._numbers)
        labels = np.array([number(name, unknown) for name, _ in nodes], np.int32)
        sizes = np.array([size or 1 for _, size in nodes], np.int32)
        return PackedTrees(labels, sizes, starts_of(terms))

    def distances(
        self,
        rows: Counts | Sequence[Nodes],
        columns: Counts,
        *,
        cutoff: int = NO_CUTOFF,
        slack: int | None = None,
    ) -> Table:
        """From this side's terms, or from other terms, to this side's; FAR past the limit.

        The limit is `cutoff`, or with `slack` half of the sum of that and the longer term's length.
        """
        if isinstance(rows, np.ndarray):
            down, numbers, longest = self.packed, rows, self._longest
        else:
            down, numbers = self.pack(rows), np.arange(len(rows))
            longest = max([self._longest, *map(len, rows)])
        out = np.empty((len(numbers), len(columns)), np.int32)
        masks = np.zeros(len(self._numbers) + 1 if self._is_flat else 0, np.uint64)
        limit, scratch = cutoff if slack is None else slack, selkow_scratch(longest)
        terms = down, numbers, self.packed, columns
        _fill(*terms, limit, slack is not None, rows is columns, UNIT.costs, masks, scratch, out)
        return out

    def marks(self, terms: Counts, other: Nodes) -> Counts:
        """The marks of some terms and then of another, which cancel where symbols pair off."""
        mark = self._pairing.mark_of(self.pack([other]).labels)
        return np.append(self._pairing.marks[terms], mark)

    def pairing_off(self, term: Nodes, without: int = -1) -> Counts:
        """The terms of the triples whose symbols pair off with this one's, tried nearest first."""
        if not all(name in self._numbers for name, _ in term):
            return self.everything[:0]
        symbols = self.pack([term]).labels
        firsts = self._pairing.firsts(symbols)
        firsts = firsts[firsts != without]
        if not len(firsts):
            return self.everything[:0]
        reach = self.distances([term], firsts)[0]
        order = np.argsort(reach, kind="stable")
        members = self._pairing.members(symbols, firsts[order[reach[order] > 0]])
        return np.compress(members != without, members)

    @cached_property
    def _pairing(self) -> Pairing:
        return Pairing.of(self.packed.labels, self.packed.starts, len(self._numbers) + 1)


def sentence_side(bank: Treebank, fold: bool = False) -> Side:
    return bank.derived(("sentence side", fold), lambda: Side.of_sentences(bank.sentences, fold))


def shape_side(bank: Treebank) -> Side:
    return bank.derived("shape side", lambda: Side.of_shapes(bank.forest))


def tree_side(bank: Treebank) -> Side:
    return bank.derived("tree side", lambda: Side(bank.forest))
