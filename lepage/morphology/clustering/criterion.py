"""When two ratios make an analogy: the distances, and the hashes that stand for symbol counts."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline, inner, lean
from lepage.metric.strings import Masks, Row, count_bits, myers_step, unit_distance
from lepage.metric.symbols import Offsets, Packed, Symbols
from lepage.morphology.clustering.instructions import ROW, places

Hashes = NDArray[np.uint64]
Numbers = NDArray[np.int32]

# Numba makes a float of a signed number and an unsigned one.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]


CODES = 256
_UNROLLED = 10


class Criterion(NamedTuple):
    """Terms end to end, and whether Definition 1 or the insert-delete equalities judge them.

    A short term of common symbols is also spelled in one row of bytes, `codes[term]`, so that its
    distances touch little memory. `lengths` has its length, and more than `ROW` for the others.
    `known` has the distance between any two terms, or is empty.
    """

    symbols: Symbols
    starts: Offsets
    alphabet_size: int
    exact: bool
    lengths: NDArray[np.uint8]
    codes: NDArray[np.uint8]
    known: Numbers

    @classmethod
    def of(cls, terms: Packed, exact: bool) -> "Criterion":
        symbols, starts = terms
        frequencies, count = np.bincount(symbols), len(starts) - 1
        code_of = np.zeros(len(frequencies), np.uint8)
        common = np.argsort(-frequencies)[: CODES - 1]
        code_of[common] = np.arange(1, len(common) + 1)
        criterion = cls(
            symbols,
            starts,
            len(frequencies),
            bool(exact),
            np.full(count, ROW + 1, np.uint8),
            np.zeros((count, ROW), np.uint8),
            np.empty((0, 0), np.int32),
        )
        _tabulate(criterion, code_of)
        return criterion

    def count_hashes(self, seed: int, modulus: int | None = None) -> Hashes:
        """For each term, the sum of a random number for each of its symbols.

        Ratios with equal differences of counts have equal differences of hashes, modulo 2⁶⁴ or
        the given number.
        """
        numbers = np.random.PCG64(seed).random_raw(self.alphabet_size)
        sums = np.zeros(len(self.symbols) + 1, np.uint64)
        np.cumsum((numbers % modulus if modulus else numbers)[self.symbols], out=sums[1:])
        hashes = np.diff(sums[self.starts])
        return hashes % modulus if modulus else hashes

    def scratch(self) -> "Scratch":
        longest = np.diff(self.starts).max(initial=0)
        return Scratch(np.zeros(self.alphabet_size, np.uint64), np.empty(longest, np.int64))


class Scratch(NamedTuple):
    """A zero for each symbol, and a row as long as the longest term. One for each thread."""

    masks: Masks
    row: Row


@lean
def _tabulate(criterion: Criterion, code_of: NDArray[np.uint8]) -> None:
    for term in range(len(criterion.lengths)):
        start = criterion.starts[term]
        length = criterion.starts[term + 1] - start
        for place in range(min(length, ROW)):
            code = criterion.codes[term, place] = code_of[criterion.symbols[start + place]]
            if not code:
                length = ROW + 1
        criterion.lengths[term] = min(length, ROW + 1)


@inline
def _indel_distance(a: Symbols, b: Symbols, masks: Masks, carries: Row) -> int:
    """Both lengths less twice the longest common subsequence (Crochemore and others 2001).

    `free` has a cleared bit for each symbol of `a` at which the subsequence grows. `a` is taken
    63 symbols at a time, so that the top bit of a sum is its carry into the next block.
    """
    total, low = len(a) + len(b), np.uint64(2**63 - 1)
    for top in range(0, len(a), 63):
        block, free = a[top : top + 63], low
        for i in range(len(block)):
            masks[np.uint32(block[i])] |= np.uint64(1) << np.uint64(i)
        if len(a) <= 63:
            for j in range(len(b)):
                matched = free & masks[np.uint32(b[j])]
                free = (free + matched) | (free - matched)
        else:
            for j in range(len(b)):
                matched = free & masks[np.uint32(b[j])]
                added = free + matched + np.uint64(carries[j] if top else 0)
                carries[j] = added >> np.uint64(63)
                free = (added | (free - matched)) & low
        for i in range(len(block)):
            masks[np.uint32(block[i])] = 0
        total -= 2 * signed(count_bits(~free & low))
    return total


@inner
def _any_distance(criterion: Criterion, first: int, second: int, scratch: Scratch) -> int:
    symbols, starts = criterion.symbols, criterion.starts
    a, b = symbols[starts[first] : starts[first + 1]], symbols[starts[second] : starts[second + 1]]
    if criterion.exact:
        return unit_distance(a, b, scratch.masks, scratch.row)
    return _indel_distance(a, b, scratch.masks, scratch.row)


@inline
def distance(criterion: Criterion, first: int, second: int, scratch: Scratch) -> int:
    """For tabulated terms, the recurrence of `_indel_distance` in a fixed number of steps.

    With no branch to guess wrong, the processor overlaps one distance with the next.
    """
    a, b = np.uint32(first), np.uint32(second)
    if len(criterion.known):
        return signed(criterion.known[a, b])
    longer, shorter = criterion.lengths[a], criterion.lengths[b]
    if max(longer, shorter) > ROW:
        return _any_distance(criterion, signed(first), signed(second), scratch)
    swap = np.uint32((a ^ b) * (longer < shorter))
    a, b = np.uint32(a ^ swap), np.uint32(b ^ swap)
    # Padding matches padding, but only in bits past the end of the term.
    free, used = ~np.uint64(0), (np.uint64(1) << max(longer, shorter)) - np.uint64(1)
    if criterion.exact:
        down = np.uint64(0)
        for j in range(min(longer, shorter)):
            equal = places(criterion.codes[a], criterion.codes[b, j])
            free, down, _, _ = myers_step(equal, free, down, np.uint64(1), np.uint64(0))
        rises, falls = signed(count_bits(free & used)), signed(count_bits(down & used))
        return signed(min(longer, shorter)) + rises - falls
    for j in range(_UNROLLED):
        matched = free & places(criterion.codes[a], criterion.codes[b, j])
        free = (free + matched) | (free - matched)
    for j in range(_UNROLLED, min(longer, shorter)):
        matched = free & places(criterion.codes[a], criterion.codes[b, j])
        free = (free + matched) | (free - matched)
    return signed(longer) + signed(shorter) - 2 * signed(count_bits(~free & used))


@inline
def equally_far(criterion: Criterion, a: int, b: int, c: int, d: int, scratch: Scratch) -> bool:
    """Whether d(a, b) = d(c, d)."""
    return distance(criterion, a, b, scratch) == distance(criterion, c, d, scratch)
