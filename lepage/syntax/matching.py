"""Approximate matching: the bank's sentences or trees that lie near a query."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from lepage.errors import InputError, LimitError, require_count
from lepage.metric.arrays import ranges, running_total
from lepage.metric.brackets import escape, is_bracket_text
from lepage.metric.forests import MAX_NODES, Forest
from lepage.metric.sieve import Sieve, measure_parts, measure_wholes
from lepage.metric.strings import Row
from lepage.metric.symbols import Alphabet, Packed, Symbols
from lepage.metric.trees import PackedTrees, Position, is_general, pair_distances
from lepage.metric.weights import Weights, WeightsLike, as_weights
from lepage.syntax.cleaning import TOP, plain_label
from lepage.syntax.entries import split_words

if TYPE_CHECKING:
    from nltk import Tree

    from lepage.syntax.treebank import Treebank

DEFAULT_K = 5
_TREES_A_CALL = 4096


@dataclass(slots=True)
class Match:
    """Bank entry number `index` lies at `distance` from the query.

    When a part was asked for, it is `bank.sentences[index][start:end]` with `span = (start, end)`,
    or for a tree `bank[index][position]`.
    """

    index: int
    distance: float
    span: tuple[int, int] | None = None
    position: Position | None = None


class _Index:
    """A sieve over terms, whose symbols are renumbered to suit a table of weights."""

    def __init__(
        self, symbols: list[str], terms: Packed, weights: Weights, fold: Callable[[str], str]
    ) -> None:
        self._fold = fold
        self._alphabet = weights.alphabet()
        listed = self._alphabet.symbols
        if any(isinstance(name, str) and fold(name) != name for name in listed):
            raise InputError("spell the table's symbols as they are compared: -LRB-, or lower case")
        self.terms = Packed(self._alphabet.encode(map(fold, symbols))[terms.symbols], terms.starts)
        self.size = len(self._alphabet.symbols) + 1  # the last number is for unseen symbols
        self.longest = int(np.diff(terms.starts).max(initial=0))
        self.sieve = Sieve(self.terms, self.size)

    def encode(self, names: Sequence[str]) -> Symbols:
        # Looking up with `get` leaves the alphabet as it is.
        find, fold, unseen = self._alphabet.get, self._fold, self.size - 1
        return np.array([find(name) or find(fold(name), unseen) for name in names], np.int32)


def _folded(name: str) -> str:
    return escape(name).lower()


def _sentences(bank: Treebank, on: str) -> tuple[list[str], Packed]:
    forest = bank.forest
    if on == "words" and bank.has_pairs:
        alphabet = Alphabet()
        terms = alphabet.pack(bank.sentences)
        return list(map(str, alphabet.symbols)), terms
    labels = forest.labels if on == "words" else forest.labels_above_words()
    starts = running_total(forest.is_word)[forest.starts]
    return forest.symbols, Packed(labels[forest.is_word], starts)


def is_tree_query(bank: Treebank, query: object) -> bool:
    """Whether a query is a tree. `(see above)` is a sentence unless the bank has the label see."""
    if not isinstance(query, str) or not is_bracket_text(query):
        return hasattr(query, "label")
    forest = bank.forest
    labels = bank.derived(
        "labels", lambda: set(forest.names(np.unique(forest.labels[~forest.is_word])))
    )
    return query.count("(") > 1 or plain_label(query.strip("() \t\n").partition(" ")[0]) in labels


def match(
    bank: Treebank,
    query: str | Sequence[str] | Tree,
    max_distance: float | None = None,
    *,
    k: int | None = None,
    on: str | None = None,
    part: bool = False,
    ignore_case: bool = False,
    weights: WeightsLike = None,
    metric: str | None = None,
) -> list[Match]:
    """The entries within `max_distance` of a query, or the `k` nearest, nearest first.

    With neither, `k` is 5. Ties come in bank order. A query is a list of words, a text with spaces
    between them, a tree or bracket text. With `on="tags"` a list holds tags, and a tree is compared
    without its words, as one with no words always is. With `part`, the query is compared with the
    nearest stretch of each sentence, or the nearest subtree.

    >>> from lepage import Treebank
    >>> bank = Treebank(["(S (NP (D the) (N lamp)) (VP (V glows)))", "(NP (D a) (N lamp))"])
    >>> [(found.index, found.distance) for found in match(bank, "the lamp", 1)]
    [(0, 1), (1, 1)]
    >>> match(bank, "N V", 0, on="tags", part=True)[0].span
    (1, 3)
    """
    if on not in (None, "words", "tags"):
        raise InputError(f"on must be 'words' or 'tags', not {on!r}")
    if k is not None:
        require_count("k", k)
    elif max_distance is None:
        k = DEFAULT_K
    chosen, general = as_weights(weights), is_general(metric)
    cutoff = chosen.scaled_cutoff(max_distance)
    unit = 1 if chosen.is_unit else int(chosen.costs.min())
    listed = tuple(chosen.alphabet().symbols) if len(chosen.costs) > 2 else ()

    def index_of(kind: tuple[str, str], build: Callable[[], tuple[list[str], Packed]]) -> _Index:
        fold = _folded if ignore_case else escape
        key = ("match", kind, ignore_case, listed)
        return bank.derived(key, lambda: _Index(*build(), chosen, fold))

    places: list[Iterable[Any]] = []
    if is_tree_query(bank, query):
        pattern, forest = bank.flatten(query), bank.forest
        if (on := on or ("words" if pattern.is_word.any() else "tags")) == "tags":
            pattern = _word_free(pattern)
            forest = bank.derived("word-free forest", lambda: _word_free(bank.forest))
        terms = Packed(forest.labels, forest.starts)
        index = index_of(("trees", on), lambda: (forest.symbols, terms))
        labels = index.encode(pattern.names(pattern.labels))
        trees = _TreeMeasure(labels, pattern.sizes, index.terms.symbols, forest, chosen, general)
        measure = trees.parts if part else trees.wholes
        numbers, found = index.sieve.search(labels, measure, cutoff, k, unit, part)
        if part:
            places = [repeat(None), map(partial(_position, bank, forest), numbers, found[1])]
    elif metric is not None:
        raise InputError("metric chooses between tree distances, but the query is not a tree")
    else:
        side = on or "words"
        index = index_of(("sentences", side), lambda: _sentences(bank, side))
        words = index.encode(_checked_words(query))
        kernel = measure_parts if part else measure_wholes
        room = index.longest if part else index.size * chosen.is_unit

        def measure_sentences(numbers: Row, limit: int) -> Row:
            return kernel(words, index.terms, numbers, chosen.costs, limit, room)

        numbers, found = index.sieve.search(words, measure_sentences, cutoff, k, unit, part)
        if part:
            places = [zip(*found[1:].tolist(), strict=True)]
    distances = found[0] if chosen.scale == 1 else found[0] / chosen.scale
    return list(map(Match, numbers.tolist(), distances.tolist(), *places))


def _checked_words(query: str | Sequence[str]) -> Sequence[str]:
    words = split_words(query)
    if len(words) > MAX_NODES:
        raise LimitError(f"the query has more than {MAX_NODES:,} words, which is the limit")
    return words


def _word_free(forest: Forest) -> Forest:
    return forest.keeping(~forest.is_word)


@dataclass(frozen=True)
class _TreeMeasure:
    """Distances from a query tree to trees of a forest, which has the numbers in `labels`."""

    query: Symbols
    query_sizes: Symbols
    labels: Symbols
    forest: Forest
    weights: Weights
    general: bool

    def _to_nodes(self, nodes: Row, cutoff: int) -> Row:
        totals = np.empty(len(nodes), np.int64)
        for first in range(0, len(nodes), _TREES_A_CALL):
            roots = nodes[first : first + _TREES_A_CALL]
            sizes = self.forest.sizes[roots]
            below = ranges(roots, sizes)
            packed = PackedTrees(
                np.concatenate([self.query, self.labels[below]]),
                np.concatenate([self.query_sizes, self.forest.sizes[below]]),
                running_total(np.concatenate([self.query_sizes[:1], sizes])),
            )
            others = np.arange(1, len(roots) + 1)
            totals[first : first + len(roots)] = pair_distances(
                packed, 0 * others, others, self.weights.costs, general=self.general, cutoff=cutoff
            )
        return totals

    def wholes(self, numbers: Row, cutoff: int) -> Row:
        return self._to_nodes(self.forest.starts[numbers], cutoff)[None]

    def parts(self, numbers: Row, cutoff: int) -> Row:
        """Two rows: the distance to the nearest bracket of each tree, and the first such node."""
        starts, sizes = self.forest.starts, self.forest.sizes
        lengths = starts[numbers + 1] - starts[numbers]
        nodes = ranges(starts[numbers], lengths)
        edits = min(cutoff // int(self.weights.costs.min()), MAX_NODES)
        fits = (np.abs(sizes[nodes] - len(self.query)) <= edits) & ~self.forest.is_word[nodes]
        totals = np.full(len(nodes), cutoff + 1)
        totals[fits] = self._to_nodes(nodes[fits], cutoff)
        firsts = running_total(lengths)[:-1]
        least = np.minimum.reduceat(totals, firsts)
        reaching = np.flatnonzero(totals == np.repeat(least, lengths))
        return np.array([least, nodes[reaching[reaching.searchsorted(firsts)]]])


def _position(bank: Treebank, forest: Forest, number: int, node: int) -> Position:
    """Where a node of `forest`, which may be word-free, stands in `bank[number]`."""
    whole, here = bank.forest, int(bank.forest.starts[number])
    if forest is not whole:
        brackets = np.flatnonzero(~whole.is_word[here : whole.starts[number + 1]])
        node = here + int(brackets[node - forest.starts[number]])
    position = [0] if bank.wrapper and whole.symbols[whole.labels[here]] != TOP else []
    while here != node:
        here, child = here + 1, 0
        while here + whole.sizes[here] <= node:
            here, child = here + int(whole.sizes[here]), child + 1
        position.append(child)
    return tuple(position)
