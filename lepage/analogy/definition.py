"""Definition 1 of Lepage and Ando (1996): a rectangle has equal sides and equal diagonals."""

from collections.abc import Sequence

from lepage.analogy.solution import Distances
from lepage.errors import LimitError
from lepage.metric.distances import distance
from lepage.metric.plain import plain_rectangle
from lepage.metric.terms import Term, as_sequence, metric_for
from lepage.metric.weights import WeightsLike, as_weights

MAX_TERM = 1000


def equation_terms(terms: Sequence[object]) -> list[Term]:
    """The terms of an equation as sequences, within the length limit."""
    sequences = list(map(as_sequence, terms))
    longest = max(map(len, sequences))
    if longest > MAX_TERM:
        raise LimitError(f"a term has {longest:,} symbols; the limit is {MAX_TERM:,}")
    return sequences


def rectangle(
    a: Term, b: Term, c: Term, d: Term, *, weights: WeightsLike = None, metric: str | None = None
) -> Distances:
    """The six distances between four terms.

    >>> rectangle("setzen", "gesetzt", "lachen", "gelacht")
    Distances(ab=4, cd=4, ac=4, bd=4, bc=7, ad=6)
    """
    chosen = as_weights(weights)
    if chosen.is_unit and metric in (None, "levenshtein") and (six := plain_rectangle(a, b, c, d)):
        return Distances._make(six)
    metric = metric_for((a, b, c, d), metric)
    pairs = (a, b), (c, d), (a, c), (b, d), (b, c), (a, d)
    return Distances(*(distance(*pair, weights=chosen, metric=metric) for pair in pairs))


def is_analogy(
    a: Term, b: Term, c: Term, d: Term, *, weights: WeightsLike = None, metric: str | None = None
) -> bool:
    """Whether d(A,B) = d(C,D), d(A,C) = d(B,D) and d(B,C) = d(A,D).

    >>> is_analogy("setzen", "setzte", "lachen", "lachte")
    True
    """
    if weights is None and metric is None and (six := plain_rectangle(a, b, c, d)):
        return six[::2] == six[1::2]
    return rectangle(a, b, c, d, weights=weights, metric=metric).hold
