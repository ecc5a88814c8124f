"""Bank trees cut into steps, the smallest pieces: a node with one or two children.

A node with more children is built a child at a time, through partial nodes. A chain of nodes over
the same words is one step. Children are taken from the left or from the right: the two *cuts*.
"""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from lepage.syntax.chart.examples import Example
from lepage.syntax.chart.tables import Doubles, Ints, Keys, joined, make_table

NOTHING, ROOT, GLUE, FIRST_TAG = range(4)
"""Symbols. NOTHING is the second child of a step with one. GLUE strings up unrelated parts."""

PARENT, LEFT, RIGHT, STEP = range(4)
"""The columns of a chart's edges, and the first three of a grammar's steps."""

CHAIN, KIND, BASE = 3, 4, 5
"""The other columns of steps: the labels that a step adds, and the span's kind after and before."""

Chain: TypeAlias = tuple[str, ...]
AGAIN, _PARTIAL = "\1", "\2"
_KINDS = 32


class Names(NamedTuple):
    """The bank's tags, and its chains of labels, commonest first after the empty one.

    ``symbols`` numbers the labels of nodes and of partial nodes, as `cut_trees` meets them.
    """

    tags: list[str]
    chains: list[Chain]
    top: str
    symbols: dict[str, int]

    @property
    def kinds(self) -> int:
        """How many kinds of span the cues tell apart. Rare chains share the last one."""
        return min(len(self.chains), _KINDS)


class Chart(NamedTuple):
    """Trees that share their parts: items are (symbol, start, end), and edges build them.

    Item 0 is NOTHING, items 1 to ``leaves`` are tagged words, and an edge comes after the edges
    of its children. Every ROOT item tops a sentence.
    """

    items: Ints
    edges: Ints
    leaves: int

    @property
    def root(self) -> int:
        """The first ROOT item."""
        return int(np.argmax(self.items[:, 0] == ROOT))

    def between(self, start: int, end: int) -> Chart:
        """The trees of a bank's chart that lie in these of its running words."""
        kept = (self.items[:, 1] >= start) & (self.items[:, 2] <= end)
        kept[NOTHING] = True
        edges = self.edges[kept[self.edges[:, PARENT]]]
        edges[:, :STEP] = (np.cumsum(kept) - 1)[edges[:, :STEP]]
        return Chart(self.items[kept], edges, end - start)

    def blocks(self, words: int) -> Iterator[tuple[slice, Chart]]:
        """A bank's chart in equal parts of at most about this many words, each with its words."""
        firsts = self.items[self.items[:, 0] == ROOT, 1]
        wanted = np.linspace(0, self.leaves, -(-self.leaves // words), endpoint=False)
        starts = np.unique(firsts[firsts.searchsorted(wanted, "right") - 1]).tolist()
        for start, end in pairwise([*starts, self.leaves]):
            yield slice(start, end), self.between(start, end) if starts[1:] else self


class Grammar(NamedTuple):
    """The steps of one cut, sorted by their children, with their counts. Glue has count 0.

    ``partners[left]`` has bit ``right % 64`` set for each step, which spares most look-ups.
    """

    steps: Ints
    counts: Doubles
    symbol_counts: Doubles
    by_children: Keys
    partners: Keys


def chains_of(example: Example) -> dict[tuple[int, int], Chain]:
    """The labels over each span, outermost first, with AGAIN after one that recurs inside."""
    chains: dict[tuple[int, int], Chain] = {}
    for label, start, end in reversed(example.brackets):
        inner = chains.get((start, end), ())
        repeats = sum(other.rstrip(AGAIN) == label for other in inner)
        chains[start, end] = (label + AGAIN * repeats, *inner)
    return chains


def collect_names(examples: Sequence[Example]) -> Names:
    """Every tag, and every chain that a span or a step may need."""
    tags = Counter(tag for example in examples for tag in example.tags)
    chains = Counter(chain for example in examples for chain in chains_of(example).values())
    tops = Counter(example.brackets[0][0] for example in examples if example.brackets)
    top = (tops or tags).most_common(1)[0][0]
    ranked = [chain for chain, _ in chains.most_common()]
    parts = [part for chain in ranked for part in (chain[:-1], chain[-1:])]
    every = dict.fromkeys([(), *ranked, *parts, (top,)])
    return Names([tag for tag, _ in tags.most_common()], list(every), top, {})


class _Cutter:
    """Writes trees into one chart, numbering symbols and steps as they come."""

    def __init__(self, names: Names, from_left: bool) -> None:
        self.from_left = from_left
        self.last_kind = names.kinds - 1
        self.chains = {chain: number for number, chain in enumerate(names.chains)}
        self.tags = {tag: number for number, tag in enumerate(names.tags, FIRST_TAG)}
        self.symbols = names.symbols
        self.steps: dict[tuple[int, int, int, Chain, Chain], int] = {}
        # Flat arrays, because tuples take ten times the memory.
        self.items, self.edges = array("i", (NOTHING, 0, 0)), array("i")

    def symbol(self, label: str, partial: bool = False) -> int:
        number = FIRST_TAG + len(self.tags) + len(self.symbols)
        return self.symbols.setdefault(_PARTIAL * partial + label, number)

    def step(self, parent: int, left: int, right: int, chain: Chain, base: Chain = ()) -> int:
        return self.steps.setdefault((parent, left, right, chain, base), len(self.steps))

    def join(self, symbol: int, left: int, right: int, chain: Chain, base: Chain = ()) -> int:
        items, item = self.items, len(self.items) // 3
        step = self.step(symbol, items[3 * left], items[3 * right], chain, base)
        self.edges.extend((item, left, right, step))
        items.extend((symbol, items[3 * left + 1], items[3 * (right or left) + 2]))
        return item

    def add(self, example: Example, offset: int) -> None:
        chains = chains_of(example)
        ends: list[list[int]] = [[] for _ in example.words]
        for start, end in sorted(chains, reverse=True):
            ends[start].append(end)

        def build(start: int, end: int, is_root: bool) -> int:
            chain = chains.get((start, end), ())
            del ends[start][:1]
            item, above, base = 1 + offset + start, chain, chain[:0]
            if end - start > 1:
                above, base = chain[:-1], chain[-1:]
                children, at = [], start
                while at < end:
                    stop = ends[at][0] if ends[at] else at + 1
                    children.append(build(at, stop, False))
                    at = stop
                item = self.gather(children, chain[-1])
            if is_root or above:
                symbol = ROOT if is_root else self.symbol(above[0].rstrip(AGAIN))
                item = self.join(symbol, item, NOTHING, above, base)
            return item

        build(0, len(example.words), True)

    def gather(self, children: list[int], label: str) -> int:
        item, *others = children if self.from_left else children[::-1]
        for place, child in enumerate(others, 1):
            partial = place < len(others)
            left, right = (item, child) if self.from_left else (child, item)
            item = self.join(self.symbol(label, partial), left, right, () if partial else (label,))
        return item

    def add_glue(self, top: str) -> None:
        phrases = [symbol for key, symbol in self.symbols.items() if not key.startswith(_PARTIAL)]
        for symbol in [*self.tags.values(), *phrases]:
            self.step(GLUE, symbol, NOTHING, ())
            self.step(GLUE, GLUE, symbol, ())
        for symbol in [GLUE, *self.tags.values()]:
            self.step(ROOT, symbol, NOTHING, (top,))

    def kind(self, chain: Chain) -> int:
        return min(self.chains[chain], self.last_kind)


def cut_trees(examples: Sequence[Example], names: Names, from_left: bool) -> tuple[Ints, Chart]:
    """The steps that the trees use, and the trees as one chart over the bank's running words."""
    cutter = _Cutter(names, from_left)
    tags = (cutter.tags[tag] for example in examples for tag in example.tags)
    for place, tag in enumerate(tags):
        cutter.items.extend((tag, place, place + 1))
    leaves = 0
    for example in examples:
        cutter.add(example, leaves)
        leaves += len(example.words)
    cutter.add_glue(names.top)
    steps = np.array(
        [
            (
                parent,
                left,
                right,
                cutter.chains[chain],
                cutter.kind(chain + base),
                cutter.kind(base),
            )
            for parent, left, right, chain, base in cutter.steps
        ],
        np.int32,
    )
    order = np.lexsort((steps[:, RIGHT], steps[:, LEFT]))
    steps = steps[order]
    items = np.array(cutter.items, np.int32).reshape(-1, 3)
    edges = np.array(cutter.edges, np.int32).reshape(-1, 4)
    edges[:, STEP] = np.argsort(order)[edges[:, STEP]]
    return steps, Chart(items, edges, leaves)


def count_steps(steps: Ints, chart: Chart) -> Grammar:
    """The steps with their counts in a chart of bank trees."""
    symbols = np.bincount(chart.items[:, 0], minlength=steps[:, :CHAIN].max() + 1)
    partners = np.zeros(len(symbols), np.int64)
    np.bitwise_or.at(partners, steps[:, LEFT], np.int64(1) << steps[:, RIGHT] % 64)
    return Grammar(
        steps,
        np.bincount(chart.edges[:, STEP], minlength=len(steps)).astype(np.float64),
        symbols.clip(1).astype(np.float64),
        make_table(joined(steps[:, LEFT], steps[:, RIGHT])),
        partners,
    )
