"""Clusters as lines of text, written by a kernel because there may be millions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import lean
from lepage.metric.symbols import Offsets, starts_of
from lepage.morphology.clustering.criterion import Numbers
from lepage.morphology.clustering.shelves import Shelf

Bytes = NDArray[np.uint8]

_BURST = 24


class Signs(NamedTuple):
    """What goes before a cluster, within a ratio, between ratios and after the last."""

    opening: str
    within: str
    between: str
    closing: str


class Spelling(NamedTuple):
    """The terms and then the signs, end to end in UTF-8."""

    text: Bytes
    starts: Offsets

    @classmethod
    def of(cls, terms: list[str], signs: Signs) -> "Spelling":
        texts = [text.encode(errors="backslashreplace") for text in (*terms, *signs)]
        return cls(np.frombuffer(b"".join(texts) + bytes(_BURST), np.uint8), starts_of(texts))

    def lines(self, clusters: Shelf) -> memoryview:
        numbers, lengths = (
            clusters.astype(np.int32).reshape(len(clusters), -1),
            np.diff(self.starts),
        )
        most = lengths[numbers].sum() + (numbers.size + len(numbers)) * lengths[-4:].max()
        out = np.empty(most + _BURST, np.uint8)
        # Any eight bytes in a row, as one number.
        source, target = (
            np.ndarray(len(array) - 7, np.uint64, array, strides=(1,)) for array in (self.text, out)
        )
        return out[: _spell(source, self.starts, numbers, target)].data


@lean
def _spell(
    text: NDArray[np.uint64], starts: Offsets, rows: Numbers, out: NDArray[np.uint64]
) -> int:
    """Write a line for each row of term numbers, and count the bytes.

    Texts are copied in bursts of a fixed length, and the next text overwrites the surplus.
    """
    signs, width, at = len(starts) - 5, rows.shape[1], 0
    for row in range(len(rows)):
        for n in range(2 * width + 1):
            sign = signs + (n > 0) * (1 + (n & 2 == 0)) + (n == 2 * width)
            piece = np.uint32(rows[row, n >> 1] if n & 1 else sign)
            start, end = starts[piece], starts[piece + np.uint32(1)]
            for source in range(start, end, _BURST):
                for part in range(0, _BURST, 8):
                    out[np.uint64(at + source - start + part)] = text[np.uint64(source + part)]
            at += end - start
    return at
