"""Millions of clusters in little memory: arrays of term numbers, one for each size and band.

A band is a range of first terms. Each shelf is sorted on its own, when it is first read.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import lean
from lepage.metric.symbols import Offsets, starts_of
from lepage.morphology.clustering.criterion import Numbers
from lepage.morphology.clustering.families import TERM_BITS

Shelf = NDArray[Any]
"""Clusters × ratios × 2 term numbers."""

_TERMS_IN_BAND = 1024
_MOST_BANDS = 32
_RATIOS_IN_BLOCK = 100_000


class Load(NamedTuple):
    """Ratios in order of their shelves, and each shelf's size of cluster, band and last ratio."""

    pairs: NDArray[Any]
    shelves: list[tuple[int, int, int]]


def number_type(terms: int) -> type:
    return np.uint16 if terms <= 1 << 16 else np.int32


@lean
def _shelve(pairs: Numbers, sizes: Numbers, band: int, ends: Offsets, out: Numbers) -> None:
    """A counting sort. `ends[size, band]` counts ratios, then says where that shelf ends."""
    for placing in range(2):
        at = 0
        for size in sizes:
            shelf = pairs[at, 0] // band
            to = ends[size, shelf]
            for n in range(size * placing):
                out[to + n, 0], out[to + n, 1] = pairs[at + n, 0], pairs[at + n, 1]
            ends[size, shelf], at = to + size, at + size
        total = 0
        for size in range(len(ends) * (1 - placing)):
            for shelf in range(ends.shape[1]):
                ends[size, shelf], total = total, total + ends[size, shelf]


def load_of(pairs: Numbers, sizes: Numbers, terms: int) -> Load:
    """Clusters that lie end to end, arranged for their shelves."""
    band = max(_TERMS_IN_BAND, terms // _MOST_BANDS + 1)
    ends, out = np.zeros((sizes.max(initial=0) + 1, terms // band + 1), np.int64), pairs.copy()
    _shelve(pairs, sizes, band, ends, out)
    size, bands = np.nonzero(np.diff(ends.ravel(), prepend=0).reshape(ends.shape))
    shelves = zip(size.tolist(), bands.tolist(), ends[size, bands].tolist(), strict=True)
    return Load(out.astype(number_type(terms), copy=False), list(shelves))


def _sorted(shelf: Shelf) -> Shelf:
    rows = shelf.reshape(len(shelf), -1)
    keys = (rows[:, 0].astype(np.int64) << TERM_BITS | rows[:, 1]) << TERM_BITS | rows[:, 2]
    order = np.argsort(keys)
    same = np.flatnonzero(np.diff(keys[order]) == 0)
    if len(same):
        tied = np.union1d(same, same + 1)
        order[tied] = order[tied][np.lexsort(rows[order[tied]].T[::-1])]
    return np.take(shelf, order, axis=0)


class Shelves(Sequence[Shelf]):
    """The shelves in order: larger clusters first, then by their term numbers."""

    def __init__(self, loads: Iterable[Load], terms: int) -> None:
        stock: dict[tuple[int, int], bytearray] = {}
        for pairs, shelves in loads:
            start = 0
            for size, band, end in shelves:
                stock.setdefault((-size, band), bytearray()).extend(pairs[start:end].data)
                start = end
        self._shelves: list[Shelf] = [
            np.frombuffer(stock[size, band], number_type(terms)).reshape(-1, -size, 2)
            for size, band in sorted(stock)
        ]
        self._in_order = [len(shelf) < 2 for shelf in self._shelves]
        self.firsts = starts_of(self._shelves)  # type: ignore[arg-type]
        self.sizes = [-size for size, _ in sorted(stock)]

    def __len__(self) -> int:
        return len(self._shelves)

    def __getitem__(self, number: Any) -> Any:
        # Two threads may both sort a shelf, and get the same result.
        if not self._in_order[number]:
            self._shelves[number] = _sorted(self._shelves[number])
            self._in_order[number] = True
        return self._shelves[number]

    def blocks(self, number: int) -> Iterator[Shelf]:
        """The shelf in parts that are small enough to copy."""
        shelf, step = self[number], _RATIOS_IN_BLOCK // self.sizes[number] + 1
        return (shelf[start : start + step] for start in range(0, len(shelf), step))
