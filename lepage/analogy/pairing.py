"""Triples whose symbols pair off with a prototype's: each is in the four an even number of times.

Every analogy whose pieces swap is like that, and so is `a : b :: b : a`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.rectangles import Counts
from lepage.compiled import lean
from lepage.metric.arrays import running_total
from lepage.metric.forests import Flags
from lepage.metric.symbols import Offsets, Symbols

MAX_PROBES = 200_000


class Pairing(NamedTuple):
    """An index of terms. A term's mark is the exclusive or of a random number for each symbol.

    Term t is `symbols[starts[t]:starts[t + 1]]`. Symbol s is in the terms
    `holders[holder_starts[s]:holder_starts[s + 1]]`. `by_mark` sorts the terms by their marks.
    """

    symbols: Symbols
    starts: Offsets
    symbol_marks: Counts
    marks: Counts
    by_mark: Counts
    holders: Counts
    holder_starts: Offsets

    @classmethod
    def of(cls, symbols: Symbols, starts: Offsets, alphabet: int) -> "Pairing":
        numbers = np.random.default_rng(0).integers(0, 2**63, alphabet)
        before = np.asarray(np.bitwise_xor.accumulate(np.append(0, numbers[symbols])), np.int64)
        marks, count = before[starts[1:]] ^ before[starts[:-1]], np.int64(len(starts))
        keys = np.sort(symbols * count + np.repeat(np.arange(count - 1), np.diff(starts)))
        held, holders = np.divmod(keys[np.diff(keys, prepend=-1) > 0], count)
        holder_starts = running_total(np.bincount(held, minlength=alphabet))
        return cls(symbols, starts, numbers, marks, np.argsort(marks), holders, holder_starts)

    def mark_of(self, term: Symbols) -> int:
        return int(np.bitwise_xor.reduce(self.symbol_marks[term]))

    def firsts(self, term: Symbols) -> Counts:
        """Terms of which each triple has one: those with the rarest symbol that is unpaired."""
        odd = np.flatnonzero(np.bincount(term) & 1)
        if not len(odd):
            return np.arange(len(self.marks))
        rarest = odd[(self.holder_starts[odd + 1] - self.holder_starts[odd]).argmin()]
        return self.holders[self.holder_starts[rarest] : self.holder_starts[rarest + 1]]

    def members(self, term: Symbols, firsts: Counts) -> Counts:
        """The terms of the triples that have one of `firsts`, as far as MAX_PROBES go."""
        is_member = np.zeros(len(self.marks), np.bool_)
        parity = (np.bincount(term, minlength=len(self.symbol_marks)) & 1).astype(np.uint8)
        _find_members(self, term, self.mark_of(term), firsts, parity, is_member)
        return np.flatnonzero(is_member)


@lean
def _find_members(
    index: Pairing,
    term: Symbols,
    mark: int,
    firsts: Counts,
    parity: NDArray[np.uint8],
    is_member: Flags,
) -> None:
    """Let b have the rarest symbol that the term and a leave unpaired; c's mark then follows."""
    probes = 0
    for a in firsts:
        own = index.symbols[index.starts[a] : index.starts[a + 1]]
        for symbol in own:
            parity[symbol] ^= 1
        start, end = -1, len(index.marks)  # with nothing unpaired, b may be any term
        for side in (term, own):
            for symbol in side:
                low, high = index.holder_starts[symbol], index.holder_starts[symbol + 1]
                if parity[symbol] and (start < 0 or high - low < end - start):
                    start, end = low, high
        for symbol in own:
            parity[symbol] ^= 1

        for at in range(max(start, 0), end):
            b = at if start < 0 else index.holders[at]
            wanted = mark ^ index.marks[a] ^ index.marks[b]
            low, high = 0, len(index.marks)
            while low < high:
                middle = (low + high) // 2
                if index.marks[index.by_mark[middle]] < wanted:
                    low = middle + 1
                else:
                    high = middle
            while low < len(index.marks) and index.marks[index.by_mark[low]] == wanted:
                c = index.by_mark[low]
                if a != b and b != c and a != c:
                    is_member[a] = is_member[b] = is_member[c] = True
                low += 1
                probes += 1
            probes += 1
            if probes > MAX_PROBES:
                return
