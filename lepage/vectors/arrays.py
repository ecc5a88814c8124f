"""The types of array that this package passes around."""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Rows = NDArray[np.int64]

UNKNOWN = -1
"""In place of a row: the word has no vector."""


def lengths_of(matrix: Floats) -> Floats:
    """The Euclidean length of each row, with no copy of the matrix."""
    with np.errstate(over="ignore", invalid="ignore"):
        lengths: Floats = np.sqrt(np.einsum("...i,...i->...", matrix, matrix))
    return lengths


def directions(matrix: Floats) -> Floats:
    """The rows at length 1; an all-zero row stays as it is."""
    lengths = lengths_of(matrix)[..., None]
    return np.divide(matrix, np.where(lengths > 0, lengths, 1), dtype=np.float32)
