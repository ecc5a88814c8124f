"""An index that finds the terms near a query without measuring most of them.

An edit, on strings or on trees, takes at most one symbol out of a term's bag of symbols and puts at
most one in. So the difference of two bags is a lower bound on the number of edits. Each bag is
hashed into 256 bits, and one vectorised pass over the terms of a fitting length bounds them all.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline, inner, kernel, lean
from lepage.metric.strings import (
    Masks,
    Row,
    count_bits,
    first_row,
    myers_step,
    next_row,
    weighted_distance,
)
from lepage.metric.symbols import Offsets, Packed, Symbols
from lepage.metric.weights import Costs

# Takes term numbers and a cut-off; gives a row of distances, and perhaps more rows about each.
Measure = Callable[[Row, int], Row]

_PLANES = 4
_LANES = 32


@kernel
def _signatures(symbols: Symbols, starts: Offsets, order: Row, seen: Symbols) -> Masks:
    """Column c has a bit for the n-th occurrence of each symbol in term `order[c]`, for every n.

    `seen` has a zero for each symbol and is left so.
    """
    bits = np.zeros((_PLANES, len(order)), np.uint64)
    for column in range(len(order)):
        start, end = starts[order[column]], starts[order[column] + 1]
        for at in range(start, end):
            seen[symbols[at]] += 1
            mixed = np.uint64(symbols[at] + 1 + 7919 * seen[symbols[at]])
            bit = mixed * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(56)
            bits[bit >> np.uint64(6), column] |= np.uint64(1) << (bit & np.uint64(63))
        for at in range(start, end):
            seen[symbols[at]] = 0
    return bits


@lean
def _lower_bounds(
    bits: Masks, lengths: Symbols, first: int, query: Masks, size: int, part: bool, out: Symbols
) -> None:
    """For the terms from `first` on, the edits that the query needs at least.

    A bit that one side lacks is a symbol that it lacks. If a term is longer by s, it has s more
    symbols that the query lacks than the query has symbols that it lacks. Where a part of the term
    may match, only the symbols that the term lacks count.
    """
    q0, q1, q2, q3 = query[0, 0], query[1, 0], query[2, 0], query[3, 0]
    own = np.int32(count_bits(q0) + count_bits(q1) + count_bits(q2) + count_bits(q3))
    p0, p1, p2, p3 = bits[0][first:], bits[1][first:], bits[2][first:], bits[3][first:]
    sizes = lengths[first:]
    for at in range(len(out)):
        s0, s1, s2, s3 = p0[at], p1[at], p2[at], p3[at]
        shared = np.int32(
            count_bits(s0 & q0) + count_bits(s1 & q1) + count_bits(s2 & q2) + count_bits(s3 & q3)
        )
        held = np.int32(count_bits(s0) + count_bits(s1) + count_bits(s2) + count_bits(s3))
        surplus = sizes[at] - size
        lacking = max(own - shared, held - shared - surplus)
        out[at] = lacking if part else lacking + max(surplus, 0)


class Sieve:
    """The terms in order of length, each with the bits of its bag.

    Symbols are below `alphabet_size`, in the terms and in queries.
    """

    def __init__(self, terms: Packed, alphabet_size: int) -> None:
        lengths = np.diff(terms.starts).astype(np.int32)
        self._order = np.argsort(lengths, kind="stable")
        self._lengths = lengths[self._order]
        self._alphabet_size = alphabet_size
        self._bits = _signatures(*terms, self._order, np.zeros(alphabet_size, np.int32))
        self._shorter: list[int] = [0, *np.cumsum(np.bincount(lengths)).tolist()]

    def _count_shorter(self, length: int) -> int:
        return self._shorter[min(max(length, 0), len(self._shorter) - 1)]

    def search(
        self, query: Symbols, measure: Measure, cutoff: int, k: int | None, unit: int, part: bool
    ) -> tuple[Row, Row]:
        """The terms within `cutoff`, or the `k` nearest of those, and what `measure` says of them.

        They come nearest first, and ties in the order of the terms. No edit costs under `unit`.
        """
        edits, size = cutoff // unit, len(query)
        first = self._count_shorter(size - edits)
        last = len(self._order) if part else self._count_shorter(size + edits + 1)
        seen = np.zeros(self._alphabet_size, np.int32)
        signature = _signatures(query, np.array([0, size]), np.zeros(1, np.int64), seen)
        bounds = np.empty(last - first, np.int32)
        _lower_bounds(self._bits, self._lengths, first, signature, size, part, bounds)
        order = self._order[first:last]

        if k is None or k >= len(order):
            terms = order[(bounds <= min(edits, 2**30)).nonzero()[0]]
            return _nearest(terms, measure(terms, cutoff), cutoff, k)
        # The most promising terms go first, and their distances tighten the cut-off for the rest.
        level, highest = int(bounds.min()), int(bounds.max())
        terms, found = order[:0], measure(order[:0], cutoff)
        while level <= min(cutoff // unit, highest):
            if len(more := order[(bounds == level).nonzero()[0]]):
                found = np.concatenate([found, measure(more, cutoff)], axis=1)
                terms, found = _nearest(np.concatenate([terms, more]), found, cutoff, k)
                if len(terms) == k:
                    cutoff = int(found[0, -1])
            level += 1
        return terms, found


def _nearest(terms: Row, found: Row, cutoff: int, k: int | None) -> tuple[Row, Row]:
    near = (found[0] <= cutoff).nonzero()[0]
    best = near[np.lexsort((terms[near], found[0][near]))[:k]]
    return terms[best], found[:, best]


@inline
def _last_least(row: Row, size: int, least: int) -> int:
    """The end of the first run of cells that hold `least`."""
    at = 0
    while row[at] != least:
        at += 1
    while at < size and row[at + 1] == least:
        at += 1
    return at


@inner
def _bitwise_distances(
    size: int, masks: Masks, terms: Packed, chosen: Row, lanes: Masks, out: Row
) -> None:
    """Unit distances from a query of 1 to 64 symbols, whose places are the bits of `masks`.

    The sieve gives terms in order of length, and those of one length advance in vector lanes.
    """
    symbols, starts = terms
    firsts, equal, ups, downs = lanes[0], lanes[1], lanes[2], lanes[3]
    one, zero = np.uint64(1), np.uint64(0)
    used, done = ~zero >> np.uint64(64 - size), 0
    while done < len(chosen):
        length, count = starts[chosen[done] + 1] - starts[chosen[done]], 0
        while count < min(_LANES, len(chosen) - done):
            term = chosen[done + count]
            if starts[term + 1] - starts[term] != length:
                break
            firsts[count], ups[count], downs[count] = starts[term], ~zero, zero
            count += 1
        for j in range(length):
            for lane in range(count):
                equal[lane] = masks[np.uint32(symbols[firsts[lane] + np.uint64(j)])]
            for lane in range(_LANES):
                ups[lane], downs[lane], _, _ = myers_step(
                    equal[lane], ups[lane], downs[lane], one, zero
                )
        for lane in range(count):
            rises, falls = count_bits(ups[lane] & used), count_bits(downs[lane] & used)
            out[done + lane] = length + np.int64(rises) - np.int64(falls)
        done += count


@kernel
def measure_wholes(
    query: Symbols, terms: Packed, chosen: Row, costs: Costs, cutoff: int, unit_alphabet: int
) -> NDArray[np.int64]:
    """One row: the distance to each chosen term. Give the alphabet's size if weights are unit."""
    out = np.empty((1, len(chosen)), np.int64)
    if unit_alphabet and 0 < len(query) <= 64:
        masks, lanes = np.zeros(unit_alphabet, np.uint64), np.zeros((4, _LANES), np.uint64)
        for i in range(len(query)):
            masks[query[i]] |= np.uint64(1) << np.uint64(i)
        _bitwise_distances(len(query), masks, terms, chosen, lanes, out[0])
        return out
    row = np.empty(len(query) + 1, np.int64)
    for at in range(len(chosen)):
        term = terms.symbols[terms.starts[chosen[at]] : terms.starts[chosen[at] + 1]]
        out[0, at] = weighted_distance(term, query, costs, cutoff, row)
    return out


@kernel
def measure_parts(
    query: Symbols, terms: Packed, chosen: Row, costs: Costs, cutoff: int, longest: int
) -> NDArray[np.int64]:
    """Three rows: the distance to the nearest stretch of each chosen term, its start and its end.

    A first row of zeros lets the stretch start anywhere (Sellers 1980). The start is then found by
    reading both backwards from the end.
    """
    out = np.zeros((3, len(chosen)), np.int64)
    row, backwards = np.empty(longest + 1, np.int64), np.empty(longest, np.int32)
    for at in range(len(chosen)):
        term = terms.symbols[terms.starts[chosen[at]] : terms.starts[chosen[at] + 1]]
        for j in range(len(term) + 1):
            row[j] = 0
        least = 0
        for i in range(len(query)):
            least = next_row(row, query[i], term, costs, row)
            if least > cutoff:
                break
        out[0, at] = least
        if least <= cutoff:
            end = _last_least(row, len(term), least)
            for j in range(end):
                backwards[j] = term[end - 1 - j]
            first_row(backwards[:end], costs, row)
            for i in range(len(query) - 1, -1, -1):
                next_row(row, query[i], backwards[:end], costs, row)
            out[1, at], out[2, at] = end - _last_least(row, end, least), end
    return out
