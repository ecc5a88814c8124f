"""Millions of clusters in little memory: arrays of term numbers, one for each size and band.

A band is a range of first terms. Each shelf is sorted on its own, when it is first read.
"""

import tempfile
import threading
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import lean
from lepage.errors import LepageError
from lepage.metric.symbols import Offsets
from lepage.morphology.clustering.criterion import Numbers
from lepage.morphology.clustering.families import TERM_BITS
from lepage.parallel import in_order

Shelf = NDArray[Any]
"""Clusters × ratios × 2 term numbers."""

_Label = tuple[int, int]

IN_MEMORY = 1 << 29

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


class Shelves:
    """The shelves in order: larger clusters first, then by their term numbers.

    What does not fit in `IN_MEMORY` bytes goes to a temporary file that has no name, and so
    vanishes with this object or the process.
    """

    def __init__(self, loads: Iterable[Load], terms: int) -> None:
        self._terms, self._lock = terms, threading.Lock()
        self._held: dict[_Label, Any] = defaultdict(bytearray)
        self._stored: dict[_Label, list[tuple[int, int]]] = defaultdict(list)
        self._file: BinaryIO | None = None
        self._in_order: set[_Label] = set()
        self._last: tuple[_Label, Shelf] | None = None
        counts: Counter[_Label] = Counter()
        held = 0
        for pairs, shelves in loads:
            start = 0
            for size, band, end in shelves:
                self._held[-size, band].extend(pairs[start:end].data)
                counts[-size, band] += (end - start) // size
                start = end
            if (held := held + pairs.nbytes) > IN_MEMORY:
                self._store()
                held = 0
        self._labels = sorted(counts)
        self.sizes = [-size for size, _ in self._labels]
        self.firsts = np.cumsum([0, *map(counts.__getitem__, self._labels)])

    def _store(self) -> None:
        with _disk_errors():
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, _close, self._file)
            while self._held:
                label, data = self._held.popitem()
                self._stored[label].append((self._file.tell(), self._file.write(data)))
            self._file.flush()

    def _read(self, label: _Label) -> Shelf:
        parts = []
        with _disk_errors():
            for start, length in self._stored.get(label, ()):
                assert self._file is not None
                self._file.seek(start)
                parts.append(self._file.read(length))
        held = self._held.get(label, b"")
        data = b"".join([*parts, held]) if parts else held
        return np.frombuffer(data, number_type(self._terms)).reshape(-1, -label[0], 2)

    def __len__(self) -> int:
        return len(self._labels)

    def __getitem__(self, number: int) -> Shelf:
        label = self._labels[number]
        with self._lock:
            if self._last and self._last[0] == label:
                return self._last[1]
            shelf, ready = self._read(label), label in self._in_order
        shelf = shelf if ready or len(shelf) < 2 else _sorted(shelf)
        with self._lock:
            self._last = label, shelf
            if label not in self._stored:
                self._held[label] = shelf
                self._in_order.add(label)
        return shelf

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled and copied as the loads that would make it again."""
        loads = []
        for number, (size, band) in enumerate(self._labels):
            pairs = self[number].reshape(-1, 2)
            loads.append(Load(pairs, [(-size, band, len(pairs))]))
        return Shelves, (loads, self._terms)

    def blocks(self, count: int, workers: int | None = 1) -> Iterator[list[Shelf]]:
        """The first so many shelves, each in parts that are small enough to copy."""
        for shelf in in_order(self.__getitem__, range(count), workers=workers):
            step = _RATIOS_IN_BLOCK // shelf.shape[1] + 1
            yield [shelf[start : start + step] for start in range(0, len(shelf), step)]


def _close(file: BinaryIO) -> None:
    # On a full disk, closing fails once more to write what is left in the buffer.
    with suppress(OSError):
        file.close()


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LepageError(
            f"cannot keep the clusters in a temporary file: {error.strerror or error}; set TMPDIR "
            "to a folder with room, or raise the minimum size"
        ) from None
