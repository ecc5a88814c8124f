"""All the solutions of Definition 1: count, membership and lazy iteration."""

import threading
from collections.abc import Iterator
from itertools import chain

import numpy as np

from lepage.analogy import automaton
from lepage.analogy.automaton import EDGES, STATES, WORK, Graph, Problem, Table
from lepage.errors import BudgetError, InputError, LimitError, require_count
from lepage.metric.symbols import Symbols, starts_of
from lepage.metric.terms import Term, are_trees, as_sequence, equation_terms, like
from lepage.metric.weights import Costs, WeightsLike, as_weights

BUDGET = 2_000_000_000
# Python sees Ctrl-C between stints.
_STINT = 50_000_000
_LARGEST_BATCH = 1024
# Threads take turns on a graph. The locks are not kept with the graphs, so that those pickle.
_LOCKS = [threading.Lock() for _ in range(61)]


class Solutions:
    """The set of all D that solve `A : B :: C : D` exactly with the symbols of A, B and C.

    What has been explored is kept, and all of it counts against one budget.
    """

    def __init__(self, a: Term, b: Term, c: Term, weights: WeightsLike, budget: int) -> None:
        require_count("budget", budget)
        self._terms, self._weights = equation_terms((a, b, c)), as_weights(weights)
        self._budget, self._alphabet = int(budget), self._weights.alphabet()
        encoded = [self._alphabet.encode(term) for term in self._terms]
        self._problem = _pose(encoded, self._weights.costs)
        self._graph = Graph(
            rows=np.empty((0, len(self._problem.symbols)), np.int64),
            states=np.empty((0, automaton.STATE_COLUMNS), np.int64),
            edges=np.empty((0, 3), np.int64),
            buckets=np.empty(0, np.int64),
            tally=np.zeros(5, np.int64),
        )

    def __repr__(self) -> str:
        return "<solutions of {!r} : {!r} :: {!r} : x>".format(*self._terms)

    def __contains__(self, d: object) -> bool:
        from lepage.analogy.definition import is_analogy

        try:
            term = as_sequence(d)
            inside = set(self._alphabet.encode(term)) <= set(self._problem.alphabet)
            a, b, c = self._terms
            return inside and is_analogy(a, b, c, term, weights=self._weights, metric="levenshtein")
        except (InputError, LimitError):
            return False

    def __iter__(self) -> Iterator[Term]:
        """Each solution once, in an order that is the same on every run."""
        return chain.from_iterable(self.batches())

    def __bool__(self) -> bool:
        return any(self.batches())

    def batches(self) -> Iterator[list[Term]]:
        """The solutions in order, as lists that each take a bounded time and may be empty."""
        for written in self._walk(listing=True):
            numbers, terms, start = written.tolist(), [], 0
            for end in np.flatnonzero(written < 0).tolist():
                terms.append(like(self._alphabet.decode(numbers[start:end]), self._terms))
                start = end + 1
            yield terms

    def count(self) -> int:
        """How many there are: the number of paths from the start to an accepting state."""
        for _ in self._walk(listing=False):
            pass
        states = self._graph.states[: self._graph.tally[STATES]]
        fruitful = np.flatnonzero(states[:, automaton.STATUS] == automaton.FRUITFUL)
        fruitful = fruitful[np.argsort(states[fruitful, automaton.FINISH])]
        targets = self._graph.edges[:, automaton.TARGET]
        # Python's integers, because counts outgrow 64 bits long before the budget ends.
        paths = [0] * len(states)
        columns = states[fruitful, : automaton.ACCEPTS + 1].T.tolist()
        for state, first, last, accepts in zip(fruitful.tolist(), *columns, strict=True):
            paths[state] = sum(map(paths.__getitem__, targets[first:last].tolist()), accepts)
        return paths[0]

    def _walk(self, listing: bool) -> Iterator[Symbols]:
        path, depth, wanted = np.array([[0, -1]]), 0, int(listing)
        stint = _STINT // 256
        while depth >= 0:
            with _LOCKS[hash(self) % len(_LOCKS)]:
                self._make_room()
                graph, before = self._graph, (depth, *path[depth])
                if len(path) <= len(graph.rows):
                    path = _grown(path, len(graph.rows) + 1, depth + 1)
                out = np.empty(len(path) + 32 * wanted, np.int32)
                until = min(int(graph.tally[WORK]) + stint, self._budget)
                depth, filled = automaton.walk(
                    self._problem, graph, path, depth, wanted, until, out
                )
            if depth >= 0 and not filled and before == (depth, *path[depth]):
                raise BudgetError(
                    f"the exact solutions take more than {self._budget:,} steps to work out; "
                    "raise the budget, or use shorter terms or the ranked solver"
                )
            yield out[:filled]
            wanted, stint = min(4 * wanted, _LARGEST_BATCH), min(2 * stint, _STINT)

    def _make_room(self) -> None:
        """Leave room to expand one more state at the least."""
        graph, needed = self._graph, len(self._problem.alphabet) + 2
        states, edges = graph.tally[STATES], graph.tally[EDGES]
        if states + needed > len(graph.rows):
            size = 2 * states + needed + 512
            graph = graph._replace(
                rows=_grown(graph.rows, size, states),
                states=_grown(graph.states, size, states),
                buckets=np.full(size, -1, np.int64),
            )
            graph.tally[automaton.INDEXED] = 0
        if edges + needed > len(graph.edges):
            graph = graph._replace(edges=_grown(graph.edges, 2 * edges + needed + 2048, edges))
        self._graph = graph


def _grown(table: Table, size: int, used: int) -> Table:
    larger = np.empty((size, table.shape[1]), np.int64)
    larger[:used] = table[:used]
    return larger


def _pose(terms: list[Symbols], costs: Costs) -> Problem:
    spare = np.zeros(1, np.int32)
    symbols = np.concatenate([part for term in terms for part in (term, spare)])
    bounds = starts_of(terms) + np.arange(4)  # type: ignore[arg-type]
    # Reversing the whole turns what follows each cell into what precedes its mirror image.
    table = np.empty((len(symbols), len(symbols)), np.int64)
    automaton.prefix_distances(
        np.roll(symbols[::-1], -1), len(symbols) - bounds[::-1], costs, table
    )
    apart = np.ascontiguousarray(table[::-1, ::-1])
    a, b, c = bounds[:3]
    return Problem(
        symbols=symbols,
        bounds=bounds,
        targets=np.array([apart[b, c], apart[a, c], apart[a, b]]),
        alphabet=np.array(list(dict.fromkeys(np.concatenate(terms[::-1]).tolist())), np.int32),
        costs=costs,
        extremes=(int(costs[-1].min()), int(costs.max())),
        apart=apart,
        live=np.empty((4, len(symbols)), np.int64),
    )


def solutions(
    a: Term,
    b: Term,
    c: Term,
    *,
    weights: WeightsLike = None,
    metric: str | None = None,
    budget: int = BUDGET,
) -> Solutions:
    """Every solution of Definition 1 that is made of the three terms' symbols.

    Nothing is searched until you ask. Work past `budget` steps raises `BudgetError`.

    >>> found = solutions("a", "the", "of")
    >>> found.count(), "ttt" in found
    (53, True)
    """
    if are_trees((a, b, c), metric):
        raise InputError("only strings and sequences have a solution set; use solve for trees")
    return Solutions(a, b, c, weights, budget)
