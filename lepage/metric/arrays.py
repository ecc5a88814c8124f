"""Ragged lists as flat arrays: their bounds, their ranges, and numbers for their items."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def running_total(counts: NDArray[Any] | Sequence[int]) -> NDArray[np.int64]:
    """Item i is the sum of `counts[:i]`; the last item is the whole sum."""
    totals = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=totals[1:])
    return totals


def ranges(firsts: NDArray[Any], lengths: NDArray[Any]) -> NDArray[np.int64]:
    """The ranges `firsts[k] : firsts[k] + lengths[k]`, end to end."""
    before = running_total(lengths)
    numbers: NDArray[np.int64] = np.arange(before[-1]) + np.repeat(firsts - before[:-1], lengths)
    return numbers


def intern(names: Sequence[Any]) -> tuple[list[Any], NDArray[np.int32]]:
    """The distinct names in order of appearance, and each name's place among them."""
    places: defaultdict[Any, int] = defaultdict(itertools.count().__next__)
    numbers = np.fromiter(map(places.__getitem__, names), np.int32, len(names))
    return list(places), numbers
