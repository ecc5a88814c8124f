"""The edit distance between terms: one pair, a matrix, or the edits themselves."""

from collections.abc import Hashable, Iterable
from itertools import repeat
from typing import Any, Literal, NamedTuple

import numpy as np

from lepage.errors import InputError, LimitError
from lepage.metric.lanes import Matrix
from lepage.metric.matrix import cost_matrix
from lepage.metric.numbering import numbered_pair
from lepage.metric.plain import plain_distance
from lepage.metric.strings import edit_path, unit_distance, weighted_distance
from lepage.metric.symbols import Packed, starts_of
from lepage.metric.terms import Term, are_trees, as_list, as_sequence, code_points
from lepage.metric.weights import UNIT, Weights, WeightsLike, as_weights

# Limits on the product of two terms' lengths. Each is a few seconds of work.
MAX_UNIT_CELLS = 10**11
MAX_WEIGHTED_CELLS = 2 * 10**9
MAX_ALIGNED_CELLS = 4 * 10**8
# Rows times columns: 40 GB.
MAX_MATRIX_CELLS = 10**10
_ROWS_A_STEP = 256
_OPERATIONS = "replace", "delete", "insert", "keep"


class Edit(NamedTuple):
    """One column of an alignment. The symbol that an insertion or a deletion lacks is None."""

    operation: Literal["keep", "replace", "delete", "insert"]
    old: Hashable
    new: Hashable


def _check_size(first: int, second: int, limit: int) -> None:
    if first * second > limit:
        raise LimitError(
            f"terms of {first:,} and {second:,} symbols are too long to compare: the product of "
            f"their lengths may be {limit:,} at most"
        )


def _cell_limit(weights: Weights) -> int:
    return MAX_UNIT_CELLS if weights.is_unit else MAX_WEIGHTED_CELLS


def distance(
    a: Term,
    b: Term,
    *,
    weights: WeightsLike = None,
    metric: str | None = None,
    cutoff: float | None = None,
) -> float:
    """The least cost of insertions, deletions and replacements that turn `a` into `b`.

    Past `cutoff` the result is `cutoff + 1`. Trees get Selkow's distance, unless `metric` is
    "zhang-shasha". "levenshtein" reads even bracket text as characters.

    >>> distance("mathematical", "physics")
    9
    >>> distance(["the", "lamp"], ["the", "green", "signal"], weights=(1, 1, 2))
    3
    """
    chosen = UNIT if weights is None else as_weights(weights)
    if metric is not None or (total := plain_distance(a, b, chosen)) is None:
        if are_trees((a, b), metric):
            from lepage.metric.trees import tree_distance

            return tree_distance(a, b, weights=chosen, metric=metric, cutoff=cutoff)
        total = _scaled_distance(as_sequence(a), as_sequence(b), chosen, cutoff)
    if cutoff is not None and total > chosen.scaled_cutoff(cutoff):
        return cutoff + 1
    return total if chosen.scale == 1 else total / chosen.scale


def _scaled_distance(a: Term, b: Term, weights: Weights, cutoff: float | None) -> int:
    limit = weights.scaled_cutoff(cutoff)
    _check_size(len(a), len(b), _cell_limit(weights))
    first, second = numbered_pair(a, b, weights)
    row = np.empty(len(b) + 1, np.int64)
    if not weights.is_unit:
        return int(weighted_distance(first, second, weights.costs, limit, row))
    if (least := abs(len(a) - len(b))) > limit:
        return least
    return int(unit_distance(first, second, np.zeros(len(a) + len(b), np.uint64), row))


def cdist(
    rows: Iterable[Term],
    columns: Iterable[Term],
    *,
    weights: WeightsLike = None,
    metric: str | None = None,
    cutoff: float | None = None,
    workers: int | None = None,
) -> Matrix:
    """The `distance` of each row to each column: integers, or floats if a weight is not whole.

    >>> cdist(["lamp", "lamps"], ["lamp", "camp", "camps"])
    array([[0, 1, 2],
           [1, 2, 1]], dtype=int32)
    """
    rows, columns = as_list(rows, "rows"), as_list(columns, "columns")
    if len(rows) * len(columns) > MAX_MATRIX_CELLS:
        raise LimitError(
            f"a matrix of {len(rows):,} by {len(columns):,} has more than {MAX_MATRIX_CELLS:,} "
            "cells, which is the limit; take some rows at a time"
        )
    terms, chosen = rows + columns, as_weights(weights)
    limit = chosen.scaled_cutoff(cutoff)
    try:
        if terms and are_trees(terms, metric):
            from lepage.metric.trees import tree_cdist

            matrix = tree_cdist(rows, columns, weights=chosen, metric=metric, workers=workers)
        else:
            matrix = _string_matrix(terms, len(rows), chosen, limit, workers)
    except MemoryError:
        raise LimitError(
            f"a matrix of {len(rows):,} by {len(columns):,} does not fit in memory"
        ) from None
    if cutoff is None or cutoff >= matrix.max(initial=0):
        return matrix
    matrix = matrix.astype(np.result_type(matrix, cutoff), copy=False)
    for first in range(0, len(matrix), _ROWS_A_STEP):  # in place, for there may be no room for two
        rows_now = matrix[first : first + _ROWS_A_STEP]
        rows_now[rows_now > cutoff] = cutoff + 1
    return matrix


def _string_matrix(
    terms: list[Any], height: int, weights: Weights, limit: int, workers: int | None
) -> Matrix:
    terms, alphabet = list(map(as_sequence, terms)), weights.alphabet()
    if not alphabet and set(map(type, terms)) == {str}:
        symbols, starts = code_points("".join(terms)), starts_of(terms)
    else:
        symbols, starts = alphabet.pack(terms)
    lengths = np.diff(starts)
    longest = (int(part.max(initial=0)) for part in np.split(lengths, [height]))
    _check_size(next(longest), next(longest), _cell_limit(weights))
    rows, columns = Packed(symbols, starts[: height + 1]), Packed(symbols, starts[height:])
    size = int(symbols.max(initial=0)) + 1
    matrix = cost_matrix(rows, columns, size, weights.costs, limit, workers)
    return matrix if weights.scale == 1 else matrix / weights.scale


def align(a: Term, b: Term, *, weights: WeightsLike = None, metric: str | None = None) -> list[Any]:
    """A cheapest alignment, as a list of `Edit`. For trees, Selkow's script of `TreeEdit`.

    >>> [edit.operation for edit in align("Balg", "Bälge")]
    ['keep', 'replace', 'keep', 'keep', 'insert']
    """
    if metric == "zhang-shasha":
        raise InputError("only Selkow's distance between trees lists its edits")
    if are_trees((a, b), metric):
        from lepage.metric.trees import tree_script

        return tree_script(a, b, weights=weights)
    chosen, a, b = as_weights(weights), as_sequence(a), as_sequence(b)
    _check_size(len(a), len(b), MAX_ALIGNED_CELLS)
    kinds, olds, news = edit_path(*numbered_pair(a, b, chosen), chosen.costs).tolist()
    columns = zip(
        map(_OPERATIONS.__getitem__, kinds),
        map([*a, None].__getitem__, olds),
        map([*b, None].__getitem__, news),
        strict=True,
    )
    # Several times as fast as calling Edit.
    return list(map(tuple.__new__, repeat(Edit), columns))
