"""What the ranked solver charges for each step of a candidate. The cheapest candidate wins.

The numbers are the same for every language. `python -m experiments.tune_solver` fits them.
"""

from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

Prices = NDArray[np.int64]

# Where a change lies in A, and what it does there.
PREFIX, INFIX, SUFFIX = range(3)
INSERTS, DELETES, REPLACES = range(3)

TABLE = {
    # For each place, for each thing that a change does.
    "change": [10, 10, 14, 14, 0, 2, 0, 12, 12],
    # For each symbol of A that changes.
    "symbol": [29],
    # What A loses is not in C. For each place, for deleting and for replacing.
    "overwrite": [26, 37, 28, 30, 33, 25],
    "add": [40, 42, 50, 50, 35, 34],
    "skip": [35, 50, 30, 29, 35, 50],
    # For each overwritten symbol: a vowel for a vowel, another of one class, any other.
    "mismatch": [3, 7, 15],
    # A and C end differently after what is overwritten: a prefix, an infix.
    "other_ending": [0, 4],
    # C loses a repetition where A does: of one symbol, of more.
    "unrepeat": [26, 26],
    # A prefix, or a suffix, lands inside C.
    "inside": [23, 29],
    # An infix moves by 1, 2 or more symbols: from the nearer end of A, from the other end.
    "shift": [5, 7, 33, 1, 4, 6],
    # For each further symbol, up to four, that a prefix, a suffix or an infix moves.
    "further": [2, 4, 2],
    # Taken off an infix's move, for each symbol past the third that matches around the change.
    "anchor": [8],
    # For each symbol, up to three, between an inserted infix and the nearer end of A.
    "depth": [4],
    # An infix's neighbour in C is of the same class as in A, of another, or missing.
    # Left then right; for insertions, then for other changes.
    "neighbour": [3, 12, 15, 3, 8, 15, 0, 6, 9, 0, 5, 10],
    # Two changes meet in C with no stem between them.
    "no_stem": [10],
    # The case for reading new material as a copy of the stem; negative if literal is likelier.
    # By shape: a consonant, a vowel, two symbols from a consonant, from a vowel, three or more.
    # For a prefix, an infix before its model, an infix after its model, a suffix.
    "copy": [-20, -20, 9, -9, 20, 1, -9, 9, -9, 20, 1, -9, 9, -9, 20, 7, -20, 1, -20, 4],
    # Taken off that case, by shape, when the change holds more than the copy.
    "copy_with_more": [1, 5, 5, 5, 5],
    # Taken off when the copy's classes differ in C, when no vowel follows a doubled symbol, when
    # a stem's last symbol doubles unless both stems are like `stop`, and when A loses something.
    "copy_doubt": [20, 10, 20, 20],
}

PRICES: Prices = np.array(list(chain.from_iterable(TABLE.values())), np.int64)

(
    CHANGE,
    SYMBOL,
    OVERWRITE,
    ADD,
    SKIP,
    MISMATCH,
    OTHER_ENDING,
    UNREPEAT,
    INSIDE,
    SHIFT,
    FURTHER,
    ANCHOR,
    DEPTH,
    NEIGHBOUR,
    NO_STEM,
    COPY,
    COPY_WITH_MORE,
    COPY_DOUBT,
    _,
) = accumulate(map(len, TABLE.values()), initial=0)
