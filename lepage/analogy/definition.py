"""Definition 1 of Lepage and Ando (1996): a rectangle has equal sides and equal diagonals."""

from rapidfuzz.distance.Levenshtein import distance as levenshtein

from lepage.analogy.solution import Distances
from lepage.metric.distances import distance
from lepage.metric.plain import plain_terms
from lepage.metric.terms import Term, metric_for
from lepage.metric.weights import WeightsLike, as_weights


def rectangle(
    a: Term, b: Term, c: Term, d: Term, *, weights: WeightsLike = None, metric: str | None = None
) -> Distances:
    """The six distances between four terms.

    >>> rectangle("setzen", "gesetzt", "lachen", "gelacht")
    Distances(ab=4, cd=4, ac=4, bd=4, bc=7, ad=6)
    """
    chosen = as_weights(weights)
    if chosen.is_unit and metric in (None, "levenshtein") and (terms := plain_terms(a, b, c, d)):
        a, b, c, d = terms
        return Distances._make(map(levenshtein, (a, c, a, b, b, a), (b, d, c, d, c, d)))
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
    if weights is None and metric is None and (terms := plain_terms(a, b, c, d)):
        a, b, c, d = terms
        return (  # the diagonals fail most often
            levenshtein(b, c) == levenshtein(a, d)
            and levenshtein(a, c) == levenshtein(b, d)
            and levenshtein(a, b) == levenshtein(c, d)
        )
    return rectangle(a, b, c, d, weights=weights, metric=metric).hold
