"""Distances between trees or forests: one pair, a matrix, or the edits themselves."""

from __future__ import annotations

import operator
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isqrt
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import kernel, lean
from lepage.errors import InputError, LimitError
from lepage.metric.arrays import running_total
from lepage.metric.brackets import scan_terms
from lepage.metric.forests import MAX_NODES, TOO_LARGE, Forest, flatten
from lepage.metric.numbering import number_words
from lepage.metric.selkow import selkow_distance, selkow_scratch
from lepage.metric.selkow_matrix import selkow_matrix
from lepage.metric.strings import DELETE, INSERT, Row
from lepage.metric.symbols import Offsets, Symbols
from lepage.metric.weights import NO_CUTOFF, Costs, Weights, WeightsLike, as_weights
from lepage.metric.zhang_shasha import MAX_CELLS, OVER_BUDGET, zhang_shasha_distance
from lepage.parallel import in_order, thread_count

if TYPE_CHECKING:
    from nltk import Tree

TreeLike: TypeAlias = "Tree | str | Sequence[Tree | str]"
Position = tuple[int, ...]

METRICS = ("selkow", "zhang-shasha")
_NODE_PAIRS_A_TILE = 2 * 10**7
_WIDEST_TILE = 512


class PackedTrees(NamedTuple):
    """Terms in preorder, end to end: term `i` is nodes `starts[i]:starts[i + 1]`."""

    labels: Symbols
    sizes: Symbols
    starts: Offsets

    def term(self, number: int) -> tuple[Symbols, Symbols]:
        start, end = self.starts[number], self.starts[number + 1]
        return self.labels[start:end], self.sizes[start:end]


@dataclass(frozen=True)
class TreeEdit:
    """One step of an edit script.

    `source` and `target` are NLTK tree positions in the first and the second term; in a forest,
    a position starts with the number of the tree. `old` and `new` are labels for "replace", and
    whole subtrees for "delete" and "insert". What does not apply is None.
    """

    operation: Literal["replace", "delete", "insert"]
    source: Position | None
    target: Position | None
    old: Tree | str | None
    new: Tree | str | None
    cost: float


def read_tree_terms(terms: Sequence[TreeLike]) -> tuple[Forest, Offsets]:
    """All the trees of the terms, and the node at which each term starts."""
    if all(hasattr(term, "label") for term in terms):
        forest = Forest.of(terms)
        return forest, forest.starts
    forest, counts = scan_terms(terms)
    starts = forest.starts[running_total(counts)]
    if np.diff(starts).max() > MAX_NODES:
        raise LimitError(TOO_LARGE.replace("tree", "forest"))
    return forest, starts


def pack_trees(forest: Forest, weights: Weights, starts: Offsets | None = None) -> PackedTrees:
    """The forest with its labels numbered as the rows of `weights.costs`."""
    labels = forest.labels
    if len(weights.costs) > 2:
        labels = weights.alphabet().encode(forest.symbols)[labels]
    return PackedTrees(labels, forest.sizes, forest.starts if starts is None else starts)


def is_general(metric: str | None) -> bool:
    """Whether `metric` names Zhang and Shasha's distance. None is Selkow's."""
    if metric is not None and metric not in METRICS:
        raise InputError(f"metric must be {' or '.join(map(repr, METRICS))}, not {metric!r}")
    return metric == "zhang-shasha"


def _over_budget() -> LimitError:
    return LimitError(
        f"Zhang and Shasha's distance would take more than {MAX_CELLS:,} steps on trees this "
        "large and this nested, which is the limit; Selkow's distance can compare them"
    )


def packed_distance(
    a: tuple[Symbols, Symbols], b: tuple[Symbols, Symbols], costs: Costs, cutoff: int, general: bool
) -> int:
    """The scaled distance between two (labels, sizes) forests, or `cutoff + 1` past that."""
    if not general:
        return selkow_distance(*a, *b, costs, cutoff, selkow_scratch(len(a[0]) + len(b[0])), None)
    total = zhang_shasha_distance(*a, *b, costs)
    if total == OVER_BUDGET:
        raise _over_budget()
    return min(total, cutoff + 1)


def _plain_pair(a: Any, b: Any) -> PackedTrees | None:
    """Two NLTK trees whose names are all text, numbered in a kernel. None for other terms."""
    if not (hasattr(a, "label") and hasattr(b, "label")):
        return None
    names, sizes, starts = flatten((a, b))
    labels = number_words(names)
    if labels is None:
        return None
    return PackedTrees(
        labels, np.maximum(np.frombuffer(array("i", sizes), np.int32), 1), np.array(starts)
    )


def tree_distance(
    a: TreeLike,
    b: TreeLike,
    *,
    weights: WeightsLike = None,
    metric: str | None = "selkow",
    cutoff: float | None = None,
) -> float:
    """The edit distance between two trees or forests, or `cutoff + 1` past the cut-off.

    Words are nodes too. Selkow's edits relabel a node, or insert or delete a whole subtree at the
    cost of its nodes. Zhang and Shasha's insert or delete one node anywhere.

    >>> tree_distance("(NP (DT a) (NN cat))", "(NP (DT a) (N (NN cat)))")
    3
    >>> tree_distance("(NP (DT a) (NN cat))", "(NP (DT a) (N (NN cat)))", metric="zhang-shasha")
    1
    """
    general, chosen = is_general(metric), as_weights(weights)
    limit = chosen.scaled_cutoff(cutoff)
    if len(chosen.costs) > 2 or (packed := _plain_pair(a, b)) is None:
        forest, starts = read_tree_terms((a, b))
        packed = pack_trees(forest, chosen, starts)
    total = packed_distance(packed.term(0), packed.term(1), chosen.costs, limit, general)
    return cutoff + 1 if cutoff is not None and total > limit else chosen.unscaled(total)


@lean
def _selkow_pairs(
    trees: PackedTrees, rows: Row, columns: Row, costs: Costs, cutoff: int, scratch: Row, out: Row
) -> None:
    labels, sizes, starts = trees
    for pair in range(len(out)):
        i, i_end = starts[rows[pair]], starts[rows[pair] + 1]
        j, j_end = starts[columns[pair]], starts[columns[pair] + 1]
        a, a_sizes, b, b_sizes = labels[i:i_end], sizes[i:i_end], labels[j:j_end], sizes[j:j_end]
        out[pair] = selkow_distance(a, a_sizes, b, b_sizes, costs, cutoff, scratch, None)


@kernel
def _general_pairs(trees: PackedTrees, rows: Row, columns: Row, costs: Costs, out: Row) -> None:
    labels, sizes, starts = trees
    for pair in range(len(out)):
        i, j = slice(starts[rows[pair]], starts[rows[pair] + 1]), columns[pair]
        b, b_sizes = labels[starts[j] : starts[j + 1]], sizes[starts[j] : starts[j + 1]]
        out[pair] = zhang_shasha_distance(labels[i], sizes[i], b, b_sizes, costs)


def pair_distances(
    trees: PackedTrees,
    rows: Row,
    columns: Row,
    costs: Costs,
    *,
    general: bool = False,
    cutoff: int = NO_CUTOFF,
) -> Row:
    """The scaled distance of term `rows[k]` to term `columns[k]`, or `cutoff + 1` past that."""
    out = np.empty(len(rows), np.int64)
    if general:
        _general_pairs(trees, rows, columns, costs, out)
        if (out == OVER_BUDGET).any():
            raise _over_budget()
        return np.minimum(out, cutoff + 1)
    _selkow_pairs(trees, rows, columns, costs, cutoff, selkow_scratch(MAX_NODES), out)
    return out


def tree_cdist(
    rows: Iterable[TreeLike],
    columns: Iterable[TreeLike],
    *,
    weights: WeightsLike = None,
    metric: str | None = "selkow",
    workers: int | None = None,
) -> NDArray[Any]:
    """The distance of each of `rows` to each of `columns`: integers if every weight is whole.

    >>> tree_cdist(["(a b)", "(a b c)"], ["(a c)"]).tolist()
    [[1], [1]]
    """
    general, chosen, threads = is_general(metric), as_weights(weights), thread_count(workers)
    down, across = list(rows), list(columns)
    is_square = len(down) == len(across) and all(map(operator.is_, down, across))
    forest, starts = read_tree_terms(down if is_square else down + across)
    packed = pack_trees(forest, chosen, starts)
    kind = np.float64 if chosen.scale > 1 else np.int32 if chosen.is_unit else np.int64
    matrix = np.zeros((len(down), len(across)), kind)
    if not matrix.size:
        return matrix

    mean_size = max(len(forest.labels) // (len(starts) - 1), 1)
    pairs = max(_NODE_PAIRS_A_TILE // mean_size**2, 1)
    height = min(isqrt(pairs), len(down), _WIDEST_TILE)
    width = height if is_square else min(pairs // height, _WIDEST_TILE)
    depths, offset = forest.depths(), 0 if is_square else len(down)

    def fill(corner: tuple[int, int]) -> None:
        top, left = corner
        bottom, right = min(top + height, len(down)), min(left + width, len(across))
        if general:
            i, j = np.mgrid[top:bottom, offset + left : offset + right].reshape(2, -1)
            tile = pair_distances(packed, i, j, chosen.costs, general=True).reshape(
                bottom - top, -1
            )
        else:
            runs = starts[top : bottom + 1], starts[offset + left : offset + right + 1]
            tile = selkow_matrix(packed.labels, packed.sizes, depths, *runs, chosen.costs)
        matrix[top:bottom, left:right] = tile / chosen.scale if chosen.scale > 1 else tile
        if is_square:
            matrix[left:right, top:bottom] = matrix[top:bottom, left:right].T

    corners = [
        (top, left)
        for top in range(0, len(down), height)
        for left in range(top if is_square else 0, len(across), width)
    ]
    for _ in in_order(fill, corners, workers=threads):
        pass
    return matrix


def tree_script(a: TreeLike, b: TreeLike, *, weights: WeightsLike = None) -> list[TreeEdit]:
    """The cheapest Selkow edits that turn `a` into `b`, in reading order.

    >>> for edit in tree_script("(NP (DT a) (NN cat))", "(NP (NN dog))"):
    ...     print(edit.operation, edit.source, edit.old, edit.new, edit.cost)
    delete (0,) (DT a) None 2
    replace (1, 0) cat dog 1
    """
    chosen = as_weights(weights)
    forest, starts = read_tree_terms((a, b))
    packed = pack_trees(forest, chosen, starts)
    middle, end = int(starts[1]), int(starts[2])
    moves = np.empty((middle, end - middle), np.uint8)
    scratch = selkow_scratch(end)
    selkow_distance(*packed.term(0), *packed.term(1), chosen.costs, NO_CUTOFF, scratch, moves)

    sizes: list[int] = forest.sizes.tolist()
    names = forest.names(forest.labels)
    cost_rows = np.minimum(packed.labels, len(chosen.costs) - 2)
    mass = running_total(chosen.costs[cost_rows, -1])
    edits: list[TreeEdit] = []

    def siblings(first: int, last: int, above: Position | None) -> list[tuple[int, Position]]:
        found: list[tuple[int, Position]] = []
        while first < last:
            found.append((first, (*(above or ()), len(found))))
            first += sizes[first]
        return [(found[0][0], ())] if above is None and len(found) == 1 else found

    def whole(node: int) -> tuple[Tree, float]:
        cost = chosen.unscaled(mass[node + sizes[node]] - mass[node])
        return forest.subtrees([node]).trees()[0], cost

    def walk_back(old: list[tuple[int, Position]], new: list[tuple[int, Position]]) -> None:
        while old or new:
            move = moves[old[-1][0], new[-1][0] - middle] if old and new else None
            if move == DELETE or not new:
                i, source = old.pop()
                subtree, cost = whole(i)
                edits.append(TreeEdit("delete", source, None, subtree, None, cost))
            elif move == INSERT or not old:
                j, target = new.pop()
                edits.append(TreeEdit("insert", None, target, None, *whole(j)))
            else:
                (i, source), (j, target) = old.pop(), new.pop()
                walk_back(
                    siblings(i + 1, i + sizes[i], source), siblings(j + 1, j + sizes[j], target)
                )
                if names[i] != names[j]:
                    cost = chosen.unscaled(chosen.costs[cost_rows[i], cost_rows[j]])
                    edits.append(TreeEdit("replace", source, target, names[i], names[j], cost))

    walk_back(siblings(0, middle, None), siblings(middle, end, None))
    return edits[::-1]
