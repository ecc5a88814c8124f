"""Kernels that find the clusters of a family: the maximal cliques of its graph of analogies."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline, inner, lean
from lepage.metric.strings import count_bits
from lepage.metric.symbols import Offsets
from lepage.morphology.clustering.criterion import (
    Criterion,
    Hashes,
    Numbers,
    Scratch,
    change,
    equally_far,
    signed,
)
from lepage.morphology.clustering.families import FAMILY_SHIFT, Ratios, terms_of

Bits = NDArray[np.uint64]

# In a smaller family, distances cost less than the changes that would spare them.
_WORTH_CHANGES = 8


class Wanted(NamedTuple):
    """Which clusters to keep, and the size up to which a family gives all of its clusters."""

    least: int
    most: int
    focus: int
    small_family: int


class Room(NamedTuple):
    """Scratch for the largest family. `graph` and `sets` hold rows of a bit for each ratio."""

    graph: Bits
    sets: Bits
    changes: Hashes
    chosen: Offsets
    ranks: Offsets

    @classmethod
    def of(cls, size: int, small_family: int) -> "Room":
        width, depth = size // 64 + 1, min(size, small_family) + 1
        return cls(
            np.empty((size, width), np.uint64),
            np.empty((depth, 3, width), np.uint64),
            np.empty((size, 2), np.uint64),
            np.empty(size, np.int64),
            np.empty(size, np.int64),
        )


class Found(NamedTuple):
    """Clusters end to end. `used` counts the rows of `pairs` and of `sizes`, even past the end."""

    pairs: Numbers
    sizes: Numbers
    used: Offsets


@inline
def _bit(place: int) -> np.uint64:
    return np.uint64(1) << np.uint64(place & 63)


@inline
def _has(bits: Bits, place: int) -> bool:
    return bool(bits[place >> 6] & _bit(place))


@inner
def _shell_sort(values: Offsets) -> None:
    step = 1
    while step < len(values) // 9:
        step = 3 * step + 1
    while step:
        for i in range(step, len(values)):
            value, j = values[i], i
            while j >= step and values[j - step] > value:
                values[j] = values[j - step]
                j -= step
            values[j] = value
        step //= 3


@inline
def _two_way(family: Ratios) -> bool:
    """Whether the family holds each ratio's inverse too, as that of anagrams does."""
    return bool(family[0] ^ 1 == family[1])


@inner
def _keep(
    criterion: Criterion, family: Ratios, chosen: Offsets, wanted: Wanted, found: Found
) -> None:
    """Add the chosen ratios in order, turned so that the first has its shorter term in front."""
    if not wanted.least <= len(chosen) <= wanted.most:
        return
    at, starts, focused, turn = found.used[0], criterion.starts, wanted.focus < 0, 0
    if at + len(chosen) <= len(found.pairs):
        _shell_sort(chosen)
        a, b = terms_of(family[chosen[0]])
        longer = starts[a + 1] - starts[a] - (starts[b + 1] - starts[b])
        turn = signed(longer > 0 or (longer == 0 and a > b))
        for n in range(len(chosen)):
            a, b = terms_of(family[chosen[n]] ^ turn)
            found.pairs[at + n, 0], found.pairs[at + n, 1] = a, b
            focused |= (a == wanted.focus) | (b == wanted.focus)
        if not focused:
            return
        found.sizes[found.used[1]] = len(chosen)
    found.used[0] += len(chosen)
    found.used[1] += 1


@inner
def _same_change(criterion: Criterion, family: Ratios, side: int, changes: Hashes) -> bool:
    same = True
    for i in range(len(family)):
        a, b = terms_of(family[i])
        changes[i, side] = change(criterion, a, b, side == 0)
        same &= changes[i, side] == changes[0, side]
    return same and not criterion.exact


@inline
def _link(criterion: Criterion, family: Ratios, room: Room, scratch: Scratch) -> int:
    """Count the analogies, and put them in the graph unless any two ratios make one."""
    size, changes, links = len(family), room.changes, 0
    large = size >= _WORTH_CHANGES
    for side in range(2 * large):
        if _same_change(criterion, family, side, changes):
            return size * (size - 1) // 2
    for i in range(size):
        a, b = terms_of(family[i])
        room.graph[i, 0] = 0
        for word in range(1, size // 64 + 1):
            room.graph[i, word] = 0
        for j in range(i):
            c, d = terms_of(family[j])
            if large and (changes[i, 0] == changes[j, 0]) | (changes[i, 1] == changes[j, 1]):
                linked = True
            else:
                linked = equally_far(criterion, a, c, b, d, scratch) & (family[i] ^ 1 != family[j])
            if criterion.exact and linked:
                linked = equally_far(criterion, b, c, a, d, scratch)
            room.graph[i, j >> 6] |= _bit(j) * np.uint64(linked)
            room.graph[j, i >> 6] |= _bit(i) * np.uint64(linked)
            links += linked
    return links


@inline
def _shared(first: Bits, second: Bits) -> int:
    count = 0
    for word in range(len(first)):
        count += signed(count_bits(first[word] & second[word]))
    return count


@inner
def _all_cliques(
    criterion: Criterion, family: Ratios, wanted: Wanted, room: Room, found: Found
) -> None:
    """Bron and Kerbosch's search, with Tomita's pivot.

    At each depth, `fitting` and `tried` hold the ratios linked to all those chosen above: the ones
    still to try, and the ones whose cliques are all known. `branches` is what the pivot leaves.
    """
    size, width, depth, entering = len(family), len(family) // 64 + 1, 0, True
    for word in range(width):
        room.sets[0, 0, word] = room.sets[0, 1, word] = 0
    for i in range(size):
        room.sets[0, 0, i >> 6] |= _bit(i)
    while depth >= 0 and found.used[0] <= len(found.pairs):
        fitting, tried = room.sets[depth, 0, :width], room.sets[depth, 1, :width]
        branches = room.sets[depth, 2, :width]
        if entering:
            pivot, most = -1, -1
            for i in range(size):
                if _has(fitting, i) or _has(tried, i):
                    links = _shared(fitting, room.graph[i, :width])
                    if links > most:
                        pivot, most = i, links
            if pivot < 0:
                first = size
                for n in range(depth):
                    room.ranks[n] = room.chosen[n]
                    first = min(first, room.chosen[n])
                if not (_two_way(family) and first & 1):
                    _keep(criterion, family, room.ranks[:depth], wanted, found)
            if pivot < 0 or depth + _shared(fitting, fitting) < wanted.least:
                depth, entering = depth - 1, False
                continue
            for word in range(width):
                branches[word] = fitting[word] & ~room.graph[pivot, word]
        i = 0
        while i < size and not _has(branches, i):
            i += 1
        entering = i < size
        if entering:
            for word in range(width):
                linked = room.graph[i, word]
                room.sets[depth + 1, 0, word] = fitting[word] & linked
                room.sets[depth + 1, 1, word] = tried[word] & linked
            branches[i >> 6] ^= _bit(i)
            fitting[i >> 6] ^= _bit(i)
            tried[i >> 6] |= _bit(i)
            room.chosen[depth] = i
        depth += 1 if entering else -1


@inner
def _cover(criterion: Criterion, family: Ratios, wanted: Wanted, room: Room, found: Found) -> None:
    """Maximal cliques until every linked ratio is in one.

    Ratios rank by their number of links. Each clique takes, in that order, first the ratios that
    are in no clique yet and then the others, if they are linked to all that it has.
    """
    size, width = len(family), len(family) // 64 + 1
    fitting, covered, ranks = room.sets[0, 0], room.sets[0, 1], room.ranks[:size]
    for i in range(size):
        links = room.graph[i, :width]
        ranks[i] = (size - _shared(links, links)) << 32 | i
    _shell_sort(ranks)
    for word in range(width):
        covered[word] = 0
    for seed in range(size):
        if ranks[seed] >> 32 == size or _has(covered, ranks[seed] & 0xFFFFFFFF):
            continue
        for word in range(width):
            fitting[word] = ~np.uint64(0)
        count, left = 0, np.uint64(1)
        for turn in range(seed, 2 * size):
            i = ranks[turn - size * (turn >= size)] & 0xFFFFFFFF
            if _has(fitting, i) and (turn >= size or not _has(covered, i)):
                room.chosen[count], count, left = i, count + 1, np.uint64(0)
                for word in range(width):
                    fitting[word] &= room.graph[i, word]
                    left |= fitting[word]
                covered[i >> 6] |= _bit(i) | _bit(i ^ _two_way(family))
                if not left:
                    break
        _keep(criterion, family, room.chosen[:count], wanted, found)


@lean
def find_cliques(
    criterion: Criterion, ratios: Ratios, wanted: Wanted, room: Room, scratch: Scratch, found: Found
) -> int:
    """Add the clusters of each family of the sorted ratios, for as long as they fit in `found`.

    Returns how many ratios are done with.
    """
    start = 0
    while start < len(ratios):
        end, pairs, clusters = start + 2, found.used[0], found.used[1]
        while end < len(ratios) and (ratios[end] ^ ratios[start]) >> FAMILY_SHIFT == 0:
            end += 1
        family, size = ratios[start:end], end - start
        links = _link(criterion, family, room, scratch)
        if 2 * links == size * (size - 1):
            for i in range(size):
                room.chosen[i] = i
            _keep(criterion, family, room.chosen[:size], wanted, found)
        elif 2 * links < wanted.least * (wanted.least - 1):
            pass
        elif size <= wanted.small_family:
            _all_cliques(criterion, family, wanted, room, found)
        else:
            _cover(criterion, family, wanted, room, found)
        if found.used[0] > len(found.pairs):
            found.used[0], found.used[1] = pairs, clusters
            break
        start = end
    return start
