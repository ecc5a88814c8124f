"""The fourth forest of an equation, built by making both B's and C's changes to A."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, count, product
from math import inf
from typing import NamedTuple

from lepage.analogy.nodes import Node, Nodes, as_arrays, over, split
from lepage.analogy.solution import KINDS, Kind
from lepage.errors import BudgetError
from lepage.metric.symbols import Alphabet
from lepage.metric.trees import packed_distance
from lepage.metric.weights import NO_CUTOFF, UNIT

MAX_STEPS = 50_000
_CONFLICT = 1.5
_MARGIN = 3  # how much dearer than the best a draft may be
_MOST_REFILLED = 400  # nodes

WordSolver = Callable[[str, str, str], str | None]
_Cell = tuple[int, int, int]


class Draft(NamedTuple):
    """A candidate. `cost` is the size of the two changes, plus penalties for what did not swap.

    `undone` counts changes that both B and C make and the draft takes back, as Definition 1 does
    in `a : b :: b : a`. `conflicts` counts places where they make different changes.
    """

    cost: float
    conflicts: int
    undone: int
    nodes: Nodes

    def then(self, other: Draft) -> Draft:
        return Draft(
            self.cost + other.cost,
            self.conflicts + other.conflicts,
            self.undone + other.undone,
            self.nodes + other.nodes,
        )

    @property
    def is_proportional(self) -> bool:
        return not (self.conflicts or self.undone)


class Merger:
    """Solves `A : B :: C : x` level by level, keeping the `keep` cheapest drafts of each part.

    `undo` is the penalty for taking back a shared change; below 0, that is preferred to making
    it twice. `solve_words` may settle a place where the three terms have three different words.

    >>> a, b, c = ((("x", 0),), (("x", 0), ("s", 0)), (("y", 0),))
    >>> Merger().forests(a, b, c)[0].nodes
    (('y', 0), ('s', 0))
    """

    def __init__(
        self,
        keep: int = 1,
        undo: float = 0.5,
        solve_words: WordSolver | None = None,
        budget: int = MAX_STEPS,
    ) -> None:
        self._keep, self._undo, self._solve_words = keep, undo, solve_words
        self._alphabet = Alphabet()
        self._arrays = cache(lambda nodes: as_arrays(nodes, self._alphabet.__getitem__))
        self._distances: dict[tuple[Nodes, Nodes], int] = {}
        self._solved: dict[tuple[Nodes, Nodes, Nodes], list[Draft]] = {}
        self._steps, self._budget = 0, budget

    def trees(self, a: Nodes, b: Nodes, c: Nodes) -> list[Draft]:
        """Drafts of one tree from three, cheapest first."""
        if a in (b, c):
            other = c if a == b else b
            return [Draft(self._distance(a, other), 0, 0, other)]
        if (a, b, c) not in self._solved:
            least = self._distance(a, b) + self._distance(a, c)
            drafts = []
            below = self.forests(a[1:], b[1:], c[1:])
            for root, children in product(self._roots(a[0], b[0], c[0]), below):
                name, size = root.nodes[0]
                if size or not children.nodes:  # a word takes no children
                    nodes = over(name, children.nodes) if size else root.nodes
                    drafts.append(root.then(children)._replace(nodes=nodes))
            if max(len(a), len(b), len(c)) <= _MOST_REFILLED:
                # Only refilling finds moved and wrapped parts. If a part occurs more than once,
                # though, the likeness may be chance.
                for nodes, is_unique in filter(None, (refill(a, b, c), refill(a, c, b))):
                    drafts.append(Draft(least + (-0.25 if is_unique else 0.25), 0, 0, nodes))
            self._solved[a, b, c] = self._cheapest(drafts)
        return self._solved[a, b, c]

    def forests(self, a: Nodes, b: Nodes, c: Nodes) -> list[Draft]:
        """Drafts of a forest from three, cheapest first.

        An A* search aligns the three rows of trees in columns. Forests differ by at least their
        difference in size, which bounds the cost of what is left. A column of three trees waits
        in the queue at a lower bound, and is solved only if it comes up.
        """
        if a in (b, c):
            return self.trees(a, b, c)
        rows = split(a), split(b), split(c)
        rest_a, rest_b, rest_c = (
            [*accumulate(map(len, reversed(row)), initial=0)][::-1] for row in rows
        )
        end = len(rows[0]), len(rows[1]), len(rows[2])
        queue: list[tuple[float, int, int, _Cell, Draft, bool]] = []
        order = count()
        reached: dict[_Cell, dict[Nodes, Draft]] = {}

        def push(cell: _Cell, draft: Draft, waiting: float | None = None) -> None:
            i, j, k = cell
            left = abs(rest_a[i] - rest_b[j]) + abs(rest_a[i] - rest_c[k])
            bound = draft.cost + (waiting or 0) + left
            heapq.heappush(queue, (bound, -i - j - k, next(order), cell, draft, waiting is None))

        push((0, 0, 0), Draft(0, 0, 0, ()))
        limit = inf
        while queue and queue[0][0] <= limit and len(reached.get(end, ())) < self._keep:
            *_, cell, draft, is_solved = heapq.heappop(queue)
            drafts = reached.setdefault(cell, {})
            if len(drafts) == self._keep:
                continue
            i, j, k = cell
            if not is_solved:
                for column in self.trees(rows[0][i - 1], rows[1][j - 1], rows[2][k - 1]):
                    push(cell, draft.then(column))
            elif draft.nodes not in drafts:
                self._spend(1 + len(draft.nodes) // 250)
                drafts[draft.nodes] = draft
                if cell == end:
                    limit = min(limit, draft.cost + _MARGIN)
                x, y, z = (
                    row[n] if n < len(row) else () for row, n in zip(rows, cell, strict=True)
                )
                if x and y and z:
                    push((i + 1, j + 1, k + 1), draft, self._distance(x, y) + self._distance(x, z))
                for (di, dj, dk), column in self._columns_with_gaps(x, y, z):
                    push((i + di, j + dj, k + dk), draft.then(column))
        return self._cheapest(list(reached[end].values()))

    def _columns_with_gaps(self, a: Nodes, b: Nodes, c: Nodes) -> Iterator[tuple[_Cell, Draft]]:
        """The ways to use one or two of the next three trees; an empty one is a row's end."""
        for step, kept in (((1, 1, 0), b), ((1, 0, 1), c)):
            if a and kept:
                changed = a != kept
                cost = len(a) + self._distance(a, kept) + _CONFLICT * changed
                yield step, Draft(cost, changed, 0, ())
        for step, added in (((0, 1, 0), b), ((0, 0, 1), c)):
            if added:
                yield step, Draft(len(added), 0, 0, added)
        if b and b == c:
            yield (0, 1, 1), Draft(2 * len(b) + self._undo, 0, 1, ())
        if a:
            yield (1, 0, 0), Draft(2 * len(a) + max(self._undo, 0), 0, 1, a)

    def _roots(self, a: Node, b: Node, c: Node) -> list[Draft]:
        """Drafts of a single node."""
        if a[0] in (b[0], c[0]):
            name = c[0] if a[0] == b[0] else b[0]
            size = c[1] if bool(a[1]) == bool(b[1]) else b[1]
            return [Draft(name != a[0], 0, 0, ((name, size),))]
        if b[0] == c[0]:
            undone = Draft(2 + max(self._undo, 0), 0, 1, (a,))
            return [undone, Draft(2 + _CONFLICT, 1, 0, (b,))]
        if self._solve_words and not (a[1] or b[1] or c[1]):
            word = self._solve_words(a[0], b[0], c[0])
            if word:
                return [Draft(2, 0, 0, ((word, 0),))]
        return [Draft(2 + _CONFLICT, 1, 0, (node,)) for node in (c, b)]

    def _distance(self, a: Nodes, b: Nodes) -> int:
        if a == b:
            return 0
        if len(a) == 1 == len(b):
            return int(a[0][0] != b[0][0])
        if (a, b) not in self._distances:
            self._spend((len(a) + len(b)) // 500)
            self._distances[a, b] = packed_distance(
                self._arrays(a), self._arrays(b), UNIT.costs, NO_CUTOFF, False
            )
        return self._distances[a, b]

    def _cheapest(self, drafts: list[Draft]) -> list[Draft]:
        distinct: dict[Nodes, Draft] = {}
        for draft in sorted(drafts, key=lambda draft: draft.cost):
            distinct.setdefault(draft.nodes, draft)
        return list(distinct.values())[: self._keep]

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > self._budget:
            raise BudgetError(
                f"aligning the three trees takes more than {self._budget:,} steps, which is the "
                "limit; solve on the parts in which they differ"
            )


def refill(a: Nodes, b: Nodes, c: Nodes) -> tuple[Nodes, bool] | None:
    """B with each subtree replaced that C replaces in A: `f(x) : g(x) :: f(y) : g(y)`.

    The replaced subtrees are the smallest that explain C and all occur in B, if any do.
    Also returns whether each of them occurs there once.
    """
    levels = [[(a, c)]]
    while len(levels) < 2 or levels[-1] != levels[-2]:
        finer = []
        for old, new in levels[-1]:
            olds, news = split(old[1:]), split(new[1:])
            if old[0][0] == new[0][0] and len(olds) == len(news) > 0:
                finer += [pair for pair in zip(olds, news, strict=True) if pair[0] != pair[1]]
            else:
                finer.append((old, new))
        levels.append(finer)
    for table in map(dict, reversed(levels[:-1])):
        result, used = _replaced(b, table)
        if len(set(used)) == len(table) and _replaced(a, table)[0] == c:
            return result, len(used) == len(table)
    return None


def _replaced(tree: Nodes, table: dict[Nodes, Nodes]) -> tuple[Nodes, list[Nodes]]:
    """The tree with the table's subtrees replaced, and those that it had."""
    roots = {old[0] for old in table}
    used = []
    nodes: list[Node] = []
    opened: list[tuple[int, int]] = []
    at = 0
    while at < len(tree):
        end = at + (tree[at][1] or 1)
        if tree[at] in roots and tree[at:end] in table:
            used.append(tree[at:end])
            nodes += table[tree[at:end]]
            at = end
        else:
            if tree[at][1] > 1:
                opened.append((len(nodes), end))
            nodes.append(tree[at])
            at += 1
        while opened and opened[-1][1] == at:
            start = opened.pop()[0]
            nodes[start] = nodes[start][0], len(nodes) - start
    return tuple(nodes), used


def kind_of(is_exact: bool, is_proportional: bool) -> Kind:
    return KINDS[0 if is_exact else 1 if is_proportional else 2]
