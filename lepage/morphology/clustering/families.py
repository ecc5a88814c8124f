"""Kernels that sort ratios into families: one difference of symbol counts, and one distance.

A list of n terms has n²/2 ratios, too many to keep. But terms lie on a ring of shelves, placed by
a hash of their counts that adds, so the two terms of every ratio in a family are the same number
of shelves apart. Each such stride is searched on its own, in memory that fits the cache.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline, inner, kernel
from lepage.morphology.clustering.criterion import (
    Criterion,
    Hashes,
    Numbers,
    Scratch,
    distance,
    signed,
)
from lepage.prefetching import prefetch

# A ratio is one number. From the top: its family, its lesser and its greater term, and a bit for
# whether the greater comes first. Order then ignores direction, and the inverse is `ratio ^ 1`.
Ratios = NDArray[np.int64]
TERM_BITS = 19
FAMILY_SHIFT = 2 * TERM_BITS + 1
_TERM = (1 << TERM_BITS) - 1
_PAIR_BITS = 2 * TERM_BITS

_RATIOS_IN_STRIDE = 60_000
_AHEAD = 8
_BURST = 4
_MARKS = 12


class Ring(NamedTuple):
    """The terms in order of their shelves, which start at `edges`.

    `firsts[i] + seconds[j]` is a pair: the top of the difference of two hashes, then both terms.
    """

    hashes: Hashes
    shelves: Numbers
    edges: Numbers
    firsts: Hashes
    seconds: Hashes

    @classmethod
    def of(cls, criterion: Criterion, counts: bool) -> "Ring":
        """Without `counts`, all terms are alike, as if they were anagrams."""
        count = len(criterion.starts) - 1
        # An odd size leaves no stride but 0 that is its own opposite.
        size = min(count * count // _RATIOS_IN_STRIDE, count) | 1
        hashes = criterion.count_hashes(0) * counts
        shelves = criterion.count_hashes(1, size).astype(np.int32) * counts
        terms = np.argsort(shelves, kind="stable").astype(np.uint64)
        edges = np.searchsorted(shelves[terms], np.arange(size + 1)).astype(np.int32)
        # Low bits of a sum depend on low bits alone, so these still add.
        tops = hashes[terms] << _PAIR_BITS
        seconds = np.pad(tops + terms, (0, _BURST))
        return cls(hashes, shelves[terms], edges, (terms << TERM_BITS) - tops, seconds)

    @property
    def strides(self) -> int:
        return len(self.edges) // 2


@inline
def terms_of(ratio: int) -> tuple[int, int]:
    lesser, greater = ratio >> (TERM_BITS + 1) & _TERM, ratio >> 1 & _TERM
    swap = (lesser ^ greater) * (ratio & 1)
    return lesser ^ swap, greater ^ swap


@inline
def _members(pair: np.uint64) -> tuple[int, int]:
    return signed(pair) >> TERM_BITS & _TERM, signed(pair) & _TERM


@inline
def _shelf_at(ring: Ring, shelf: int, stride: int) -> tuple[np.uint64, np.uint64]:
    size = len(ring.edges) - 1
    other = np.uint32(shelf + stride - size * (shelf + stride >= size))
    return np.uint64(ring.edges[other]), np.uint64(ring.edges[other + 1])


@inner
def _list_pairs(ring: Ring, stride: int, pairs: Hashes) -> None:
    """Pairs are written in bursts of a fixed length, and the surplus is overwritten."""
    filled, burst = np.uint64(0), np.uint64(_BURST)
    for i in range(len(ring.firsts)):
        start, end = _shelf_at(ring, ring.shelves[i], stride)
        first, at = ring.firsts[i], filled
        filled += end - start
        while True:
            for n in range(burst):
                pairs[at + n] = first + ring.seconds[start + n]
            at, start = at + burst, start + burst
            if start >= end:
                break


@inline
def power_of_two(least: int) -> int:
    size = 1
    while size < least:
        size *= 2
    return size


@inner
def _sift(pairs: Hashes, focus: int, marks: Hashes) -> int:
    """Move to the front the pairs whose top bits may occur twice, or in a pair with the focus.

    Those bits pick a row of `marks` and two bits. The first pass sets them in column 0, or in
    column 1 if they are set already; the second keeps the pairs whose bits are in column 1.
    """
    rows, kept = np.uint64(len(marks) - 1), np.uint64(0)
    if focus < 0:
        for pair in pairs:
            row, bits = _mark(pair, rows)
            seen = marks[row, 0]
            marks[row, 0] = seen | bits
            marks[row, 1] |= bits * np.uint64(seen & bits == bits)
    else:
        for pair in pairs:
            first, second = _members(pair)
            if first == focus or second == focus:
                row, bits = _mark(pair, rows)
                marks[row, 1] |= bits
    for pair in pairs:
        row, bits = _mark(pair, rows)
        pairs[kept] = pair
        kept += np.uint64(marks[row, 1] & bits == bits)
    return signed(kept)


@inline
def _mark(pair: np.uint64, rows: np.uint64) -> tuple[np.uint64, np.uint64]:
    one, low = np.uint64(1), np.uint64(63)
    bits = one << (pair >> np.uint64(58)) | one << (pair >> np.uint64(52) & low)
    return pair >> np.uint64(_PAIR_BITS) & rows, bits


@inner
def _key(
    criterion: Criterion, ring: Ring, stride: int, pairs: Hashes, scratch: Scratch, keys: Hashes
) -> int:
    """Turn each pair into a ratio, and give it a key that is the same throughout its family.

    Stride 0 pairs each term with itself, and meets each family in both directions: those go.
    """
    kept = 0
    for place in range(len(pairs)):
        for term in _members(pairs[np.uint32(min(place + _AHEAD, len(pairs) - 1))]):
            prefetch(criterion.codes, np.int64(np.uint32(term)), 1)
            prefetch(ring.hashes, np.int64(np.uint32(term)), 1)
        first, second = _members(pairs[place])
        gap = ring.hashes[np.uint32(second)] - ring.hashes[np.uint32(first)]
        if stride or (first != second and gap <= -gap):
            far = np.uint64(distance(criterion, first, second, scratch))
            keys[np.uint32(kept)] = gap + far * np.uint64(0x9E3779B97F4A7C15)
            ratio = (min(first, second) << TERM_BITS | max(first, second)) << 1 | (first > second)
            pairs[np.uint32(kept)] = ratio
            kept += 1
    return kept


@inner
def _group(ratios: Ratios, keys: Hashes, least: int, table: Numbers, sizes: Numbers) -> int:
    """Name each family after its first ratio, and move those of `least` ratios to the front.

    `table` is a hash table of those first ratios, counted from 1.
    """
    slots, kept = np.uint64(len(table) - 1), 0
    for place in range(len(ratios)):
        key = keys[place]
        slot = key >> np.uint64(32) & slots
        while True:
            head = np.uint32(table[slot] + (table[slot] == 0) * (place + 1))
            if keys[np.uint32(head - 1)] == key:
                break
            slot = (slot + np.uint64(1)) & slots
        table[slot] = head
        sizes[head] += 1
        ratios[place] |= signed(head) << FAMILY_SHIFT
    for ratio in ratios:
        ratios[np.uint32(kept)] = ratio
        kept += sizes[np.uint32(ratio >> FAMILY_SHIFT)] >= least
    return kept


@kernel
def families_of(
    criterion: Criterion, ring: Ring, stride: int, least: int, focus: int, scratch: Scratch
) -> tuple[Ratios, int, int]:
    """The stride's ratios that are in families of `least` or more.

    Then come the size of the largest family, and the sum of the squares of all sizes.
    With a `focus` other than -1, most families without that term are left out.
    """
    total = 0
    for shelf in range(len(ring.edges) - 1):
        start, end = _shelf_at(ring, shelf, stride)
        total += signed(end - start) * (ring.edges[shelf + 1] - ring.edges[shelf])
    pairs = np.empty(total + _BURST, np.uint64)
    _list_pairs(ring, stride, pairs)
    marks = np.zeros((power_of_two(total * _MARKS // 64), 2), np.uint64)
    kept = _sift(pairs[:total], focus, marks)
    keys = np.empty(kept, np.uint64)
    kept = _key(criterion, ring, stride, pairs[:kept], scratch, keys)
    ratios, sizes = pairs[:kept].view(np.int64), np.zeros(kept + 1, np.int32)
    kept = _group(ratios, keys, least, np.zeros(power_of_two(4 * kept), np.int32), sizes)
    largest = squares = 0
    for place in range(len(sizes)):
        size = signed(sizes[place])
        largest, squares = max(largest, size), squares + size * size * (size >= least)
    return ratios[:kept], largest, squares
