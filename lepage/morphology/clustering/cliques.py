"""Kernels that find the clusters of a family: the maximal cliques of its graph of analogies."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline, inner, lean
from lepage.metric.strings import count_bits
from lepage.metric.symbols import Offsets
from lepage.morphology.clustering.criterion import CODES, Criterion, Numbers, Scratch, signed
from lepage.morphology.clustering.families import FAMILY_SHIFT, Ratios, terms_of
from lepage.morphology.clustering.instructions import LANES
from lepage.morphology.clustering.links import Bits, bit, link, two_way

_CHOSEN, _FITTING, _TRIED, _BRANCHES = range(4)
_COVERED = _TRIED


class Wanted(NamedTuple):
    """Which clusters to keep, and the size up to which a family gives all of its clusters."""

    least: int
    most: int
    focus: int
    small_family: int


class Room(NamedTuple):
    """Scratch for the largest family. Rows of `graph` and `sets` have a bit for each ratio."""

    graph: Bits
    sets: Bits
    masks: NDArray[np.uint32]
    ranks: Offsets
    tally: Offsets

    @classmethod
    def of(cls, size: int, small_family: int) -> "Room":
        width, depth = size // 64 + 1, min(size, small_family) + 1
        return cls(
            np.empty((size, width), np.uint64),
            np.empty((depth, 4, width), np.uint64),
            np.empty(CODES * 2 * LANES, np.uint32),
            np.empty((2, size), np.int64),
            np.empty(size + 1, np.int64),
        )


class Found(NamedTuple):
    """Clusters end to end. `used` counts the rows of `pairs` and of `sizes`, even past the end."""

    pairs: Numbers
    sizes: Numbers
    used: Offsets


@inline
def _has(bits: Bits, place: int) -> bool:
    return bool(bits[place >> 6] & bit(place))


@inline
def _lowest(word: np.uint64) -> int:
    return signed(count_bits(~word & word - np.uint64(1)))


@inline
def _first(bits: Bits, width: int) -> int:
    """The place of the lowest bit; past the end if there is none."""
    word = 0
    while word < width - 1 and not bits[word]:
        word += 1
    return 64 * word + _lowest(bits[word])


@inline
def _shared(first: Bits, second: Bits, width: int) -> int:
    count = 0
    for word in range(width):
        count += signed(count_bits(first[word] & second[word]))
    return count


@inline
def _fill(bits: Bits, size: int, width: int) -> None:
    for word in range(width - 1):
        bits[word] = ~np.uint64(0)
    bits[width - 1] = bit(size) - np.uint64(1)


@inline
def _keep(
    starts: Offsets, family: Ratios, chosen: Bits, width: int, wanted: Wanted, found: Found
) -> None:
    """Add the chosen ratios, turned so that the first has its shorter or lesser term in front."""
    size, at, focused = _shared(chosen, chosen, width), np.uint64(found.used[0]), wanted.focus < 0
    if not wanted.least <= size <= wanted.most:
        return
    if found.used[0] + size <= len(found.pairs):
        a, b = terms_of(family[_first(chosen, width)])
        longer = starts[a + 1] - starts[a] - (starts[b + 1] - starts[b])
        turn = signed(2 * longer + (a > b) > 0)
        for word in range(width):
            left = chosen[word]
            while left:
                a, b = terms_of(family[np.uint32(64 * word + _lowest(left))] ^ turn)
                found.pairs[at, 0], found.pairs[at, 1] = a, b
                focused |= (a == wanted.focus) | (b == wanted.focus)
                at, left = at + np.uint64(1), left & left - np.uint64(1)
        if not focused:
            return
        found.sizes[found.used[1]] = size
    found.used[0] += size
    found.used[1] += 1


@inline
def _all_cliques(
    starts: Offsets, family: Ratios, width: int, wanted: Wanted, room: Room, found: Found
) -> None:
    """Bron and Kerbosch's search, with Tomita's pivot.

    At each depth, the fitting and the tried ratios are those linked to all the chosen: the ones
    still to try, and the ones whose cliques are all known. The branches are what the pivot leaves.
    """
    sets, graph, depth, entering = room.sets, room.graph, 0, True
    _fill(sets[0, _FITTING], len(family), width)
    for word in range(width):
        sets[0, _CHOSEN, word] = sets[0, _TRIED, word] = 0
    while depth >= 0 and found.used[0] <= len(found.pairs):
        here = sets[depth]
        if entering:
            pivot, most = -1, -1
            for word in range(width):
                left = here[_FITTING, word] | here[_TRIED, word]
                while left:
                    i, left = 64 * word + _lowest(left), left & left - np.uint64(1)
                    links = _shared(here[_FITTING], graph[np.uint32(i)], width)
                    pivot, most = i if links > most else pivot, max(links, most)
            # Of a clique and its mirror image, the one is kept whose first ratio is not turned.
            if pivot < 0 and not two_way(family) & _first(here[_CHOSEN], width):
                _keep(starts, family, here[_CHOSEN], width, wanted, found)
            if pivot < 0 or depth + most + 1 < wanted.least:
                depth, entering = depth - 1, False
                continue
            for word in range(width):
                here[_BRANCHES, word] = here[_FITTING, word] & ~graph[pivot, word]
        i = _first(here[_BRANCHES], width)
        entering = i < len(family)
        if entering:
            below = sets[depth + 1]
            for word in range(width):
                one = bit(i) * np.uint64(word == i >> 6)
                below[_CHOSEN, word] = here[_CHOSEN, word] | one
                below[_FITTING, word] = here[_FITTING, word] & graph[i, word]
                below[_TRIED, word] = here[_TRIED, word] & graph[i, word]
                here[_BRANCHES, word] ^= one
                here[_FITTING, word] ^= one
                here[_TRIED, word] |= one
        depth += 1 if entering else -1


@inline
def _rank(size: int, width: int, room: Room) -> int:
    """Put the ratios in `ranks[0]`, those with most links first. Returns how many have any."""
    ranks, links, tally = room.ranks[0], room.ranks[1], room.tally
    for count in range(size + 1):
        tally[count] = 0
    for i in range(size):
        links[i] = _shared(room.graph[i], room.graph[i], width)
        tally[links[i]] += 1
    for count in range(size - 1, -1, -1):
        tally[count] += tally[count + 1]
    linked: int = tally[1]
    for i in range(size - 1, -1, -1):
        tally[links[i]] -= 1
        ranks[tally[links[i]]] = i
    return linked


@inner
def _cover(starts: Offsets, family: Ratios, wanted: Wanted, room: Room, found: Found) -> None:
    """Maximal cliques until every linked ratio is in one.

    Ratios rank by their number of links. Each clique takes, in that order, first the ratios that
    are in no clique yet and then the others, if they are linked to all that it has.
    """
    size, width, ranks = len(family), len(family) // 64 + 1, room.ranks[0]
    chosen, fitting = room.sets[0, _CHOSEN], room.sets[0, _FITTING]
    covered, linked = room.sets[0, _COVERED], _rank(size, width, room)
    for word in range(width):
        covered[word] = 0
    for seed in range(linked):
        if _has(covered, ranks[seed]):
            continue
        for word in range(width):
            chosen[word], fitting[word] = 0, ~np.uint64(0)
        for turn in range(seed, 2 * linked):
            i = ranks[turn - linked * (turn >= linked)]
            if _has(fitting, i) & ((turn >= linked) | (not _has(covered, i))):
                chosen[i >> 6] |= bit(i)
                covered[i >> 6] |= bit(i) | bit(i ^ two_way(family))
                left = np.uint64(0)
                for word in range(width):
                    fitting[word] &= room.graph[i, word]
                    left |= fitting[word]
                if not left:
                    break
        _keep(starts, family, chosen, width, wanted, found)


@lean
def find_cliques(
    criterion: Criterion, ratios: Ratios, wanted: Wanted, room: Room, scratch: Scratch, found: Found
) -> int:
    """Add the clusters of each family of the sorted ratios, for as long as they fit in `found`.

    Returns how many ratios are done with.
    """
    start, starts, one_word = 0, criterion.starts, signed(1)
    while start < len(ratios):
        end, pairs, clusters = start + 2, found.used[0], found.used[1]
        while end < len(ratios) and (ratios[end] ^ ratios[start]) >> FAMILY_SHIFT == 0:
            end += 1
        family, size, width = ratios[start:end], end - start, (end - start) // 64 + 1
        links = link(criterion, family, room.graph, room.masks, scratch)
        if 2 * links < wanted.least * (wanted.least - 1):
            pass
        elif 2 * links == size * (size - 1):
            _fill(room.sets[0, _CHOSEN], size, width)
            _keep(starts, family, room.sets[0, _CHOSEN], width, wanted, found)
        elif size > wanted.small_family:
            _cover(starts, family, wanted, room, found)
        elif width == 1:
            # With the width a constant, the loops over words are compiled away.
            _all_cliques(starts, family, one_word, wanted, room, found)
        else:
            _all_cliques(starts, family, width, wanted, room, found)
        if found.used[0] > len(found.pairs):
            found.used[0], found.used[1] = pairs, clusters
            break
        start = end
    return start
