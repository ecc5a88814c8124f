"""Kernels that find which ratios of a family make an analogy: the graph whose cliques we want."""

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline, inner
from lepage.metric.strings import count_bits
from lepage.metric.symbols import Symbols
from lepage.morphology.clustering.criterion import CODES, Criterion, Scratch, equally_far, signed
from lepage.morphology.clustering.families import Ratios, terms_of
from lepage.morphology.clustering.instructions import LANES, ROW, lead_by

Bits = NDArray[np.uint64]

_WORTH_LANES = 4
_WORTH_AFFIXES = 32


@inline
def bit(place: int) -> np.uint64:
    return np.uint64(1) << np.uint64(place & 63)


@inline
def two_way(family: Ratios) -> bool:
    """Whether the family holds each ratio's inverse too, as that of anagrams does."""
    return bool(family[0] ^ 1 == family[1])


@inner
def _shared_start(a: Symbols, b: Symbols) -> int:
    length = 0
    while length < min(len(a), len(b)) and a[length] == b[length]:
        length += 1
    return length


@inner
def _one_affix(criterion: Criterion, family: Ratios, step: int) -> bool:
    """Whether all ratios are u.t : u.v with one t and v, when terms are read in steps of 1 or -1.

    Then d(u.t, w.t) = d(u, w) = d(u.v, w.v), so any two make an analogy.
    """
    symbols, starts = criterion.symbols, criterion.starts
    t = v = symbols[::step]
    for i in range(len(family)):
        first, second = terms_of(family[i])
        a = symbols[starts[first] : starts[first + 1]][::step]
        b = symbols[starts[second] : starts[second + 1]][::step]
        stem = _shared_start(a, b)
        if i == 0:
            t, v = a[stem:], b[stem:]
        same_t = len(a) - stem == len(t) == _shared_start(a[stem:], t)
        if not (same_t and len(b) - stem == len(v) == _shared_start(b[stem:], v)):
            return False
    return True


@inner
def _link_in_lanes(
    criterion: Criterion, family: Ratios, graph: Bits, masks: NDArray[np.uint32]
) -> None:
    """Compare each ratio with `LANES` others at once. Right where all four terms are tabulated.

    A and C are longer than B and D by the same lead, so d(A,C) = d(B,D) when their common
    subsequence is too.
    """
    codes, lengths = criterion.codes, criterion.lengths
    for start in range(0, len(family), LANES):
        block = family[start : start + LANES]
        _mask(criterion, block, masks)
        used = bit(len(block)) - np.uint64(1)
        for i in range(len(family)):
            a, b = terms_of(family[i])
            # Rounding up makes the end of the loop easier to foresee.
            steps = min((signed(max(lengths[a], lengths[b])) + 5) // 6 * 6, ROW)
            lead = np.int32(signed(lengths[a]) - signed(lengths[b]))
            equal = lead_by(masks, codes[a], codes[b], steps, lead)
            graph[i, start >> 6] |= (equal & used) << np.uint64(start & 63)


@inline
def _mask(criterion: Criterion, block: Ratios, masks: NDArray[np.uint32]) -> None:
    """Set the bit of each symbol's place in the terms of the block. Padding gets none."""
    for cell in range(min(criterion.alphabet_size + 1, CODES) * 2 * LANES):
        masks[cell] = 0
    for lane in range(len(block)):
        c, d = terms_of(block[lane])
        left, right = criterion.codes[c], criterion.codes[d]
        for place in range(min(max(criterion.lengths[c], criterion.lengths[d]), ROW)):
            masks[np.uint32(2 * LANES * left[place] + lane)] |= 1 << place
            masks[np.uint32(2 * LANES * right[place] + LANES + lane)] |= 1 << place
        masks[lane] = masks[LANES + lane] = 0


@inline
def _tabulated(criterion: Criterion, a: int, b: int) -> bool:
    return bool(max(criterion.lengths[a], criterion.lengths[b]) <= ROW)


@inline
def link(
    criterion: Criterion, family: Ratios, graph: Bits, masks: NDArray[np.uint32], scratch: Scratch
) -> int:
    """Count the family's analogies, and put them in the graph unless any two ratios make one."""
    size, width = len(family), len(family) // 64 + 1
    for step in range(-1, 3 * (size >= _WORTH_AFFIXES and not criterion.exact) - 1, 2):
        if _one_affix(criterion, family, step):
            return size * (size - 1) // 2
    for i in range(size):
        graph[i, 0] = 0
        for word in range(1, width):
            graph[i, word] = 0
    lanes = size >= _WORTH_LANES and not criterion.exact
    if lanes:
        _link_in_lanes(criterion, family, graph, masks)
    for i in range(size):
        a, b = terms_of(family[i])
        for j in range(size * (not _tabulated(criterion, a, b)) if lanes else i):
            c, d = terms_of(family[j])
            if j < i or _tabulated(criterion, c, d):
                linked = equally_far(criterion, a, c, b, d, scratch)
                if criterion.exact and linked:
                    linked = equally_far(criterion, b, c, a, d, scratch)
                graph[i, j >> 6] = graph[i, j >> 6] & ~bit(j) | bit(j) * np.uint64(linked)
                graph[j, i >> 6] = graph[j, i >> 6] & ~bit(i) | bit(i) * np.uint64(linked)
    links = 0
    for i in range(size):
        # No ratio goes with itself or with its inverse.
        graph[i, i >> 6] &= ~(bit(i) | bit(i ^ two_way(family)))
        for word in range(width):
            links += signed(count_bits(graph[i, word]))
    return links // 2
