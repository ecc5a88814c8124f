"""The costs of edits, and the check that they make a metric."""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import isfinite, lcm
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline
from lepage.errors import InputError, LimitError
from lepage.metric.symbols import Alphabet

Costs = NDArray[np.int64]
CostTable = Mapping[tuple[Hashable, Hashable], float]
WeightsLike: TypeAlias = "Weights | tuple[float, float, float] | CostTable | None"

NO_CUTOFF = 2**61
MAX_COST = 10**6
MAX_TABLE_SYMBOLS = 1000
_FINEST = 10**6


class Weights:
    """What each edit costs. The costs must be a metric on the symbols and the empty string.

    `table` gives the cost of a pair of symbols, in both directions, and `""` in a pair prices
    insertion and deletion. Everything that it leaves out costs `insert`, `delete` or `replace`.

    Kernels add whole numbers, `costs`, which are the weights times `scale`. Equalities between
    distances are therefore exact, even with weights such as 0.1. Without a table, `uniform` is
    the scaled (insert, delete, replace); with one, it is None.

    >>> Weights(table={("a", "ä"): 0.5}).scale
    2
    >>> Weights(replace=3)
    Traceback (most recent call last):
    lepage.errors.InputError: the weights are not a metric: ...
    """

    def __init__(
        self,
        insert: float = 1,
        delete: float = 1,
        replace: float = 1,
        table: CostTable | None = None,
    ) -> None:
        gap, other = _fraction(insert), _fraction(replace)
        if gap != _fraction(delete):
            raise _not_metric(f"inserting costs {insert} but deleting costs {delete}")
        if not isinstance(table, Mapping | None):
            raise InputError(f"a table of costs is a dict, not {type(table).__name__}")
        listed = _symmetric(table or {})
        self._symbols = Alphabet(s for pair in listed for s in pair if s != "").symbols
        if len(self._symbols) > MAX_TABLE_SYMBOLS:
            raise LimitError(f"a table of costs may name {MAX_TABLE_SYMBOLS:,} symbols at most")
        self.scale = lcm(*(cost.denominator for cost in (gap, other, *listed.values())))
        if self.scale > _FINEST:
            raise LimitError("the weights are too fine to add exactly; round them to 6 decimals")
        self.costs = self._matrix(gap, other, listed)
        self._check_triangles()
        self.is_unit = not listed and gap == other == 1
        gaps, others = int(gap * self.scale), int(other * self.scale)
        self.uniform = None if listed else (gaps, gaps, others)

    def alphabet(self) -> Alphabet:
        """A new alphabet whose first numbers are the rows of `costs`."""
        return Alphabet(self._symbols)

    def unscaled(self, total: int) -> float:
        """A kernel's total as the user's distance: an int when every weight is whole."""
        return int(total) if self.scale == 1 else int(total) / self.scale

    def scaled_cutoff(self, cutoff: float | None) -> int:
        """The greatest kernel total that lies within `cutoff`."""
        if cutoff is None:
            return NO_CUTOFF
        if not isinstance(cutoff, Real) or not float(cutoff) >= 0:
            raise InputError(f"the cut-off must be a number of 0 or more, not {cutoff!r}")
        return int(min(round(cutoff * self.scale, 6), NO_CUTOFF))

    def _matrix(
        self, gap: Fraction, other: Fraction, listed: dict[tuple[Hashable, Hashable], Fraction]
    ) -> Costs:
        """A row for each listed symbol, one for all other symbols, one for the empty string."""
        size = len(self._symbols) + 2
        costs = np.full((size, size), int(other * self.scale), np.int64)
        costs[-1, :] = costs[:, -1] = int(gap * self.scale)
        row = {symbol: number for number, symbol in enumerate(self._symbols)} | {"": size - 1}
        for (first, second), cost in listed.items():
            costs[row[first], row[second]] = int(cost * self.scale)
        return costs

    def _check_triangles(self) -> None:
        # The row for unlisted symbols goes in twice, as two of them can be corners of a triangle.
        size = len(self.costs)
        rows = [*range(size), size - 2]
        costs = self.costs[np.ix_(rows, rows)]
        np.fill_diagonal(costs, 0)
        names = [*map(repr, self._symbols), "a symbol", "nothing", "another symbol"]
        for via in range(len(costs)):
            detour = costs[:, via, None] + costs[via]
            if (detour < costs).any():
                start, end = np.argwhere(detour < costs)[0]
                raise _not_metric(
                    f"from {names[start]} to {names[end]} costs "
                    f"{self.unscaled(costs[start, end])}, but only "
                    f"{self.unscaled(detour[start, end])} by way of {names[via]}"
                )


def _not_metric(reason: str) -> InputError:
    return InputError(f"the weights are not a metric: {reason}")


def _fraction(cost: object) -> Fraction:
    if not isinstance(cost, Real) or not isfinite(cost) or not float(cost) >= 1 / _FINEST:
        raise _not_metric(f"an edit must cost a number above 0, not {cost!r}")
    if float(cost) > MAX_COST:
        raise LimitError(f"an edit may cost {MAX_COST:,} at most, not {cost}")
    return Fraction(float(cost)).limit_denominator(_FINEST)


def _symmetric(table: CostTable) -> dict[tuple[Hashable, Hashable], Fraction]:
    listed: dict[tuple[Hashable, Hashable], Fraction] = {}
    alphabet = Alphabet()
    for pair, cost in table.items():
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(f"a table of costs has pairs of symbols as keys, not {pair!r}")
        first, second = alphabet.decode(alphabet.encode(pair))
        if first == second:
            if cost != 0:
                raise _not_metric(f"keeping {first!r} must cost 0, not {cost}")
            continue
        exact = _fraction(cost)
        if listed.setdefault((first, second), exact) != exact:
            raise _not_metric(f"{first!r} and {second!r} have two different costs")
        listed[second, first] = exact
    return listed


UNIT = Weights()
_uniform = lru_cache(64)(Weights)


def as_weights(weights: WeightsLike) -> Weights:
    """Read the `weights` option: None, `(insert, delete, replace)`, a table or `Weights`."""
    if weights is None:
        return UNIT
    if isinstance(weights, Weights):
        return weights
    if isinstance(weights, Mapping):
        return Weights(table=weights)
    if isinstance(weights, tuple | list) and len(weights) == 3:
        return (_uniform if set(map(type, weights)) <= {int, float} else Weights)(*weights)
    raise InputError(
        "weights must be (insert, delete, replace), a dict of costs for pairs of symbols, "
        f"or lepage.Weights, not {weights!r}"
    )


@inline
def replace_cost(costs: Costs, first: int, second: int) -> int:
    """The scaled cost of replacing one symbol with another; 0 for the same symbol."""
    other = len(costs) - 2
    cost: int = costs[min(first, other), min(second, other)]
    return 0 if first == second else cost


@inline
def gap_cost(costs: Costs, symbol: int) -> int:
    """The scaled cost of inserting or deleting a symbol."""
    cost: int = costs[min(symbol, len(costs) - 2), len(costs) - 1]
    return cost
