"""`A : B :: C : x` on trees: the fourth tree is constructed from the three."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

from lepage.analogy.merging import Draft, Merger, kind_of
from lepage.analogy.nodes import Node, Nodes, as_arrays, as_text, as_trees, is_one_tree, nodes_of
from lepage.analogy.solution import Distances, Solution
from lepage.analogy.solver import solve
from lepage.errors import BudgetError, LimitError, require_count
from lepage.metric.forests import MAX_NODES, check_limits
from lepage.metric.terms import MAX_TERM
from lepage.metric.trees import TreeLike, is_general, packed_distance, read_tree_terms
from lepage.metric.weights import NO_CUTOFF, WeightsLike, as_weights

_DRAFTS = 4
_BRACKET_ANSWERS = 12
_REPAIRS = 3_000
_SMALL = 200  # nodes; larger trees get no second-best drafts and no repairs
_OPEN, _CLOSE, _WORD = range(3)


def solve_trees(
    a: TreeLike,
    b: TreeLike,
    c: TreeLike,
    *,
    top: int = 5,
    exact: bool = False,
    weights: WeightsLike = None,
    metric: str | None = "selkow",
) -> list[Solution]:
    """Up to `top` trees, best first, made only of the labels and words of the three.

    Answers whose pieces swap come first, then other exact ones, then approximate ones. `exact`
    keeps those that meet Definition 1; unlike the search on strings, it is not exhaustive.

    >>> best = solve_trees("(NP (N cat))", "(NP (A old) (N cat))", "(NP (N dog))")[0]
    >>> best.value, best.kind
    ('(NP (A old) (N dog))', 'exact')
    """
    require_count("top", top)
    equation = _Equation((a, b, c), weights, metric)
    found = equation.ranked(equation.drafts(min(max(top, _DRAFTS), 4 * _DRAFTS)))
    if exact:
        exactly = [item for item in found if item[1].kind == "exact"]
        found = exactly or equation.ranked(equation.repaired([nodes for nodes, _ in found]))
    return [solution for _, solution in found[:top]]


class _Equation:
    def __init__(
        self, given: tuple[TreeLike, TreeLike, TreeLike], weights: WeightsLike, metric: str | None
    ) -> None:
        self._given, self._weights, self._general = given, as_weights(weights), is_general(metric)
        forest, starts = read_tree_terms(given)
        a, b, c = self._terms = [nodes_of(forest, starts[at], starts[at + 1]) for at in range(3)]
        self._are_single = all(map(is_one_tree, self._terms))
        self._number = self._weights.alphabet().__getitem__
        self._arrays = x, y, z = [as_arrays(term, self._number) for term in (a, b, c)]
        # What D's distances from A, B and C must be.
        self._wanted = self._distance(y, z), self._distance(x, z), self._distance(x, y)

    def drafts(self, keep: int) -> list[Draft]:
        """From merging the two changes, each in turn first, and from the bracket sequences."""
        a, b, c = self._terms
        if a in (b, c):
            return [Draft(0, 0, 0, c if a == b else b)]
        merger = Merger(keep if len(a) + len(b) + len(c) <= 3 * _SMALL else 1)
        merge = merger.trees if self._are_single else merger.forests
        drafts = merge(a, b, c) + merge(a, c, b)
        if b == c:
            drafts.append(Draft(2 * self._wanted[1] + 1, 0, 1, a))
        if not any(draft.is_proportional for draft in drafts):
            # Brackets can be cut anywhere: prefer what joins labels as the terms do.
            known = _joints(a) | _joints(b) | _joints(c)
            for order in (_by_brackets(a, b, c), _by_brackets(a, c, b)):
                drafts += (
                    Draft(len(_joints(nodes) - known) + rank / len(order), 0, 0, nodes)
                    for rank, nodes in enumerate(order)
                )
        return drafts

    def ranked(self, drafts: Iterable[Draft]) -> list[tuple[Nodes, Solution]]:
        """Those whose pieces swap, then other exact ones; failing both, approximate ones."""
        best: dict[Nodes, Draft] = {}
        for draft in sorted(drafts, key=lambda draft: (not draft.is_proportional, draft.cost)):
            if self._is_sound(draft.nodes):
                best.setdefault(draft.nodes, draft)
        rows = []
        for nodes, draft in best.items():
            arrays = as_arrays(nodes, self._number)
            ad, bd, cd = (self._distance(term, arrays) for term in self._arrays)
            bc, ac, ab = self._wanted
            miss = abs(ab - cd) + abs(ac - bd) + abs(bc - ad)
            distances = Distances(*map(self._weights.unscaled, (ab, cd, ac, bd, bc, ad)))
            kind = kind_of(miss == 0, draft.is_proportional)
            key = (
                (0, draft.cost, miss)
                if draft.is_proportional
                else (1 + bool(miss), draft.cost, miss)
            )
            rows.append((key, nodes, kind, distances))
        rows.sort(key=lambda row: row[0])
        # Approximate answers only as a last resort, and then only the cheapest.
        rows = [row for row in rows if row[2] != "approximate" or row[0][:2] == rows[0][0][:2]]
        return [(nodes, Solution(self._value(nodes), kind, six)) for _, nodes, kind, six in rows]

    def repaired(self, near: list[Nodes]) -> Iterator[Draft]:
        """Exact solutions one edit away from the best drafts or from a term."""
        material = sorted({(name, min(size, 1)) for term in self._terms for name, size in term})
        seeds = [nodes for nodes in (*near, *self._terms) if len(nodes) <= _SMALL]
        edited = (tree for seed in dict.fromkeys(seeds) for tree in _edits(seed, material))
        for rank, nodes in enumerate(islice(edited, _REPAIRS)):
            arrays = as_arrays(nodes, self._number)
            if all(
                self._distance(term, arrays, wanted) == wanted
                for term, wanted in zip(self._arrays, self._wanted, strict=True)
            ):
                yield Draft(rank, 1, 0, nodes)

    def _distance(self, first: Any, second: Any, cutoff: int = NO_CUTOFF) -> int:
        return packed_distance(first, second, self._weights.costs, cutoff, self._general)

    def _is_sound(self, nodes: Nodes) -> bool:
        """Three trees give one tree, and no bracket without a label stands over a word."""
        if self._are_single and not is_one_tree(nodes):
            return False
        pairs = pairwise(nodes)
        return not any(not name and size > 1 and not below for (name, size), (_, below) in pairs)

    def _value(self, nodes: Nodes) -> Any:
        if len(nodes) > MAX_NODES:
            raise LimitError(f"the answer has more than {MAX_NODES:,} nodes, which is the limit")
        trees = as_trees(nodes)
        for tree in trees:
            check_limits(tree)
        if all(isinstance(term, str) for term in self._given):
            return as_text(nodes)
        is_list = [not isinstance(term, str) and not hasattr(term, "label") for term in self._given]
        return trees[0] if len(trees) == 1 and not any(is_list) else trees


def _joints(nodes: Nodes) -> set[tuple[tuple[int, str], tuple[int, str]]]:
    """The pairs of neighbours in the sequence of brackets, with all words alike."""
    return set(pairwise((sign, "" if sign == _WORD else name) for sign, name in _brackets(nodes)))


def _by_brackets(a: Nodes, b: Nodes, c: Nodes) -> list[Nodes]:
    """The string solver's answers on the sequences of brackets, where they are well nested."""
    terms = [list(_brackets(term)) for term in (a, b, c)]
    names = [Counter(term) for term in terms]
    if max(map(len, terms)) > MAX_TERM or names[0] - names[1] - names[2]:
        return []
    try:
        answers = solve(
            terms[0], terms[1], terms[2], _BRACKET_ANSWERS, metric="levenshtein", budget=1
        )
    except BudgetError:
        return []
    # Only those with pieces, and with exactly the material that B and C have beyond A.
    left = names[1] + names[2] - names[0]
    nested = (
        _nested(found.value) for found in answers if found.pieces and Counter(found.value) == left
    )
    return [nodes for nodes in nested if nodes is not None]


def _brackets(nodes: Nodes) -> Iterator[tuple[int, str]]:
    opened: list[tuple[int, str]] = []
    for at, (name, size) in enumerate(nodes):
        yield (_OPEN if size else _WORD), name
        if size:
            opened.append((at + size - 1, name))
        while opened and opened[-1][0] == at:
            yield _CLOSE, opened.pop()[1]


def _nested(brackets: Iterable[tuple[int, str]]) -> Nodes | None:
    nodes: list[Node] = []
    opened: list[int] = []
    for sign, name in brackets:
        if sign != _CLOSE:
            opened += [len(nodes)] * (sign == _OPEN)
            nodes.append((name, 0))
        elif opened and nodes[opened[-1]][0] == name:
            start = opened.pop()
            nodes[start] = name, len(nodes) - start
        else:
            return None
    return None if opened else tuple(nodes)


def _edits(nodes: Nodes, material: list[Node]) -> Iterator[Nodes]:
    """The forest with one node renamed, or one leaf deleted or inserted."""
    brackets = list(_brackets(nodes))
    leaves = [list(_brackets((node,))) for node in material]
    for at, (old, size) in enumerate(nodes):
        for name, is_bracket in material:
            if name != old and bool(size) == is_bracket:
                yield (*nodes[:at], (name, size), *nodes[at + 1 :])
    for at in range(len(brackets) + 1):
        for leaf in leaves:
            yield _nested(brackets[:at] + leaf + brackets[at:]) or ()
            if brackets[at : at + len(leaf)] == leaf:
                yield _nested(brackets[:at] + brackets[at + len(leaf) :]) or ()
