"""`solve`: the answers to one equation, best first."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from lepage.analogy.equations import FORMS, unknown_last, with_unknown
from lepage.analogy.kinds import KIND
from lepage.analogy.packing import AnyEquations, TextEquations
from lepage.analogy.plans import EXCHANGED, PIECES, Plan
from lepage.analogy.search import MAX_DRAFTS
from lepage.analogy.solution import KINDS, Distances, Solution
from lepage.analogy.solution_set import BUDGET, Solutions
from lepage.errors import BudgetError, LimitError, require_count
from lepage.metric.terms import Term, equation_terms, metric_for
from lepage.metric.weights import Weights, WeightsLike, as_weights

MAX_ANSWERS = 100_000
# Definition 1's solutions are put in order within this many of the walk's first batches.
_SORTED_BATCHES = 3


def solve(
    a: Term,
    b: Term,
    c: Term,
    top: int = 5,
    exact: bool = False,
    *,
    unknown: str = "d",
    weights: WeightsLike = None,
    metric: str | None = None,
    budget: int = BUDGET,
) -> list[Solution]:
    """Up to `top` answers to `a : b :: c : x`, best first. `exact` keeps to Definition 1.

    With `unknown` "a", "b" or "c", the arguments are the other three terms in their order.
    `weights` and `metric` define the distances, and so which answers are exact.

    >>> [(found.value, found.kind) for found in solve("setzen", "gesetzt", "lachen")]
    [('gelacht', 'proportional')]
    >>> solve("setzte", "lachen", "lachte", unknown="a")[0].value
    'setzen'
    """
    require_count("top", top)
    chosen, terms = as_weights(weights), unknown_last((a, b, c), unknown)
    metric = metric_for(terms, metric)
    if metric != "levenshtein":
        from lepage.analogy.tree_equations import solve_trees

        found = solve_trees(*terms, top=top, exact=exact, weights=chosen, metric=metric)
    else:
        found = _solve_sequences(equation_terms(terms), int(top), exact, chosen, budget)
    if unknown == "d":
        return found
    # Here and below, a late import spares the usual run the loading of RapidFuzz.
    from lepage.analogy.definition import rectangle

    return [
        replace(
            answer,
            distances=rectangle(
                *with_unknown((a, b, c), unknown, answer.value), weights=chosen, metric=metric
            ),
            # Each form is its own inverse.
            pieces=tuple(tuple(piece[at] for at in FORMS[unknown]) for piece in answer.pieces),
        )
        for answer in found
    ]


def _solve_sequences(
    terms: list[Term], top: int, exact: bool, weights: Weights, budget: int
) -> list[Solution]:
    as_text = weights.is_unit and str is type(terms[0]) is type(terms[1]) is type(terms[2])
    equations = (as_text and TextEquations.of([terms])) or AnyEquations([terms], weights)
    answers = equations.rank(MAX_DRAFTS if exact else min(top, MAX_DRAFTS))
    values, labels = equations.values(answers), equations.label(answers).tolist()
    found = [
        Solution(
            value,
            KINDS[row[KIND]],
            Distances._make(
                row[:KIND] if weights.scale == 1 else map(weights.unscaled, row[:KIND])
            ),
            _pieces(terms, value, plan),
        )
        for value, row, plan in zip(values, labels, answers.plans, strict=False)
        if not exact or KINDS[row[KIND]] == "exact"
    ]
    if len(found) >= top or (found and not exact):
        return found[:top]
    from lepage.analogy.definition import rectangle

    a, b, c = terms
    solutions = Solutions(a, b, c, weights, budget)
    rest = _nearest_first(solutions, values[0]) if values else solutions
    try:
        for value in islice((value for value in rest if value not in values), top - len(found)):
            if len(found) == MAX_ANSWERS:
                raise LimitError(
                    f"there are more than {MAX_ANSWERS:,} answers, which is the limit for a list; "
                    "lepage.solutions and --all give them one by one"
                )
            distances = rectangle(a, b, c, value, weights=weights, metric="levenshtein")
            found.append(Solution(value, "exact", distances))
    except BudgetError:
        if not found:
            raise
        logging.getLogger("lepage").warning("the budget ran out; there may be more solutions")
    return found


def _nearest_first(solutions: Solutions, guide: Term) -> Iterator[Term]:
    """Definition 1's solutions, with those that come quickly sorted by distance to `guide`."""
    from lepage.metric.distances import distance

    batches = solutions.batches()
    early = next(filter(None, batches), [])
    try:
        for batch in islice(batches, _SORTED_BATCHES):
            early += batch
    except BudgetError:
        yield from early
        raise
    yield from sorted(early, key=lambda value: distance(guide, value, metric="levenshtein"))
    yield from chain.from_iterable(batches)


def _pieces(terms: list[Term], d: Term, plan: Plan) -> tuple[tuple[Term, ...], ...]:
    a, b, c = terms
    head, *rows = plan[: plan[0, PIECES] + 1].tolist()
    pieces = []
    i = j = k = n = 0
    for i_end, j_end, k_end, _, first, last in rows:
        if head[EXCHANGED]:
            j_end, k_end = k_end, j_end
        n_end = n + last - first
        if (i, j, k, n) != (i_end, j_end, k_end, n_end):
            pieces.append((a[i:i_end], b[j:j_end], c[k:k_end], d[n:n_end]))
        i, j, k, n = i_end, j_end, k_end, n_end
    return tuple(pieces)
