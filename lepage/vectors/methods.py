"""The parallelogram methods and their baselines, as queries for the search."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, compress
from typing import TYPE_CHECKING, Any

import numpy as np

from lepage.errors import InputError
from lepage.vectors.arrays import UNKNOWN, Floats, Rows, lengths_of
from lepage.vectors.search import (
    CLASSIFIED,
    DISTANCE,
    PRODUCT,
    SUM,
    Found,
    Queries,
    joined,
    queries,
    search,
)

if TYPE_CHECKING:
    from lepage.vectors.space import Vectors

# The form of the score, and the weights of a, b and c. The last three are the baselines of Linzen
# (2016), who calls the terms a, a* and b.
ONE_PAIR = {
    "3cosadd": (SUM, (-1, 1, 1)),
    "3cosmul": (PRODUCT, (0, 0, 0)),
    "euclidean": (DISTANCE, (-1, 1, 1)),
    "only-b": (SUM, (0, 0, 1)),
    "ignore-a": (SUM, (0, 1, 1)),
    "add-opposite": (SUM, (1, -1, 1)),
}
SEVERAL_PAIRS = ("3cosavg", "lrcos")


def method_named(method: str, choices: Iterable[str] = (*ONE_PAIR, *SEVERAL_PAIRS)) -> str:
    if not isinstance(method, str) or method.lower() not in choices:
        raise InputError(f"method must be one of {', '.join(choices)}, not {method!r}")
    return method.lower()


def word_tuples(items: Any, width: int, form: str) -> list[Sequence[str]]:
    """The items as a list, once each is seen to be `width` things."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise InputError(f"give a list of {form}, not {items!r:.80}")
    items = list(items)
    if not set(map(type, items)) <= {tuple, list} or not set(map(len, items)) <= {width}:
        for item in items:
            sized = isinstance(item, Sequence | np.ndarray) and not isinstance(item, str)
            if not sized or len(item) != width:
                raise InputError(f"each item must be {form}, not {item!r:.80}")
    return list(items)


def rows_of(vectors: Vectors, items: Sequence[Sequence[str]], width: int, exact_case: bool) -> Rows:
    return vectors.rows(chain.from_iterable(items), exact_case).reshape(-1, width)


def one_pair_queries(vectors: Vectors, method: str, terms: Rows, exclude: bool) -> Queries:
    """A query for each row (a, b, c) of known words."""
    form, signs = ONE_PAIR[method]
    weights = vectors.norms[terms] * np.array(signs, np.float32) if form == DISTANCE else signs
    return queries(form, terms, weights, terms if exclude else np.full_like(terms, UNKNOWN))


def answer_all(
    vectors: Vectors, jobs: Sequence[tuple[str, Rows]], top: int = 1, exclude: bool = True
) -> list[Found]:
    """For each job, a method and rows (a, b, c), the best rows; one pass serves all the jobs."""
    known = [(terms != UNKNOWN).all(axis=1) for _, terms in jobs]
    parts = [
        one_pair_queries(vectors, method, terms[kept], exclude)
        for (method, terms), kept in zip(jobs, known, strict=True)
    ]
    found = spread(search(vectors.matrix, vectors.norms, joined(parts), top), np.concatenate(known))
    ends = np.cumsum(list(map(len, known)))[:-1]
    return list(map(Found, np.split(found.rows, ends), np.split(found.scores, ends)))


def spread(found: Found, asked: Any) -> Found:
    """The results in the places that the mask `asked` marks, and no answers elsewhere."""
    shape = len(asked), found.rows.shape[1]
    whole = Found(np.full(shape, UNKNOWN), np.full(shape, -np.inf, np.float32))
    whole.rows[asked], whole.scores[asked] = found
    return whole


def several_pair_queries(
    vectors: Vectors, method: str, cases: Sequence[tuple[Rows, int]], exclude: bool
) -> tuple[Queries, Floats]:
    """A query and its unit probe for each case: rows (a, b) of known examples, and the row of c.

    The methods are those of Drozd, Gladkova and Matsuoka (2016). A lone example is barred with c.
    """
    extra = np.zeros((len(cases), vectors.dimension), np.float32)
    weights, barred = np.zeros((len(cases), 3), np.float32), np.full((len(cases), 3), UNKNOWN)
    for place, (examples, _) in enumerate(cases):
        firsts, seconds = vectors.unit(examples.T)
        if method == "3cosavg":
            probe, weights[place, 2] = (seconds - firsts).mean(axis=0), 1
        else:
            probe, weights[place, 1] = _classifier(vectors, firsts, seconds)
        if exclude and len(examples) == 1:
            barred[place, 1:] = examples[0]
        weights[place, 0] = lengths_of(probe)
        extra[place] = probe / (weights[place, 0] or 1)
    own = len(vectors) + np.arange(len(cases))
    targets = np.array([c for _, c in cases], np.int64)
    barred[:, 0] = targets if exclude else UNKNOWN
    form = SUM if method == "3cosavg" else CLASSIFIED
    return queries(form, np.stack([own, targets, targets], axis=1), weights, barred), extra


def _classifier(vectors: Vectors, firsts: Floats, seconds: Floats) -> tuple[Floats, float]:
    """Logistic regression that tells the second words from the first, and from random ones."""
    from sklearn.linear_model import LogisticRegression

    others = vectors.unit(np.random.default_rng(0).integers(len(vectors), size=len(firsts)))
    samples = np.concatenate([seconds, firsts, others])
    model = LogisticRegression(class_weight="balanced", solver="liblinear", random_state=0)
    model.fit(samples, np.arange(len(samples)) < len(seconds))
    return model.coef_[0].astype(np.float32), float(model.intercept_[0])


def answer_cases(
    vectors: Vectors, method: str, cases: Sequence[tuple[Rows, int]], exclude: bool
) -> Rows:
    """The best row for each case of `several_pair_queries`, which may have unknown words."""
    cases = [(known_pairs(examples), c) for examples, c in cases]
    usable = np.array([len(examples) > 0 and c != UNKNOWN for examples, c in cases], np.bool_)
    asked, extra = several_pair_queries(vectors, method, list(compress(cases, usable)), exclude)
    return spread(search(vectors.matrix, vectors.norms, asked, 1, extra), usable).rows[:, 0]


def known_pairs(examples: Rows) -> Rows:
    return np.compress((examples != UNKNOWN).all(axis=1), examples, axis=0)
