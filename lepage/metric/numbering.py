"""The symbols of texts and of lists of words, numbered in one call of a kernel.

The terms go in as one piece of text, because numbering them in Python takes ten times as long as
their distance.
"""

from functools import lru_cache
from typing import Any
from unicodedata import normalize

import numpy as np

from lepage.compiled import Direct, kernel
from lepage.metric.strings import weighted_distance
from lepage.metric.symbols import Symbols
from lepage.metric.weights import NO_CUTOFF, Costs, Weights


@kernel
def _numbered(text: bytes, count: int, by_words: bool) -> Symbols:
    """Numbers below `count` for the characters of UTF-32 text, or for its words between NULs.

    A symbol's number is the place of its first occurrence, which a hash table finds. The result
    is empty if there are not `count` symbols.
    """
    points = np.frombuffer(text, np.int32)[1:]  # after the byte-order mark
    length, room = len(points), 16
    while room < 2 * count:
        room *= 2
    space = np.empty(3 * count + room, np.int32)
    numbers, starts, sizes = space[:count], space[count : 2 * count], space[2 * count :]
    slots = space[3 * count :]
    for slot in range(room):
        slots[slot] = -1
    start = 0
    for symbol in range(count):
        if start > length:
            return space[:0]
        end, mixed = start, 0
        while end < length and (points[end] != 0 if by_words else end == start):
            mixed = (mixed + points[end]) * 40_503 & 0xFFFF_FFFF
            end += 1
        starts[symbol], sizes[symbol] = start, end - start
        slot = (mixed ^ mixed >> 16) & (room - 1)
        while slots[slot] >= 0:
            other, same = slots[slot], 0
            if sizes[other] == end - start:
                while start + same < end and points[starts[other] + same] == points[start + same]:
                    same += 1
                if start + same == end:
                    break
            slot = (slot + 1) & (room - 1)
        if slots[slot] < 0:
            slots[slot] = symbol
        numbers[symbol] = slots[slot]
        start = end + by_words
    return numbers if start == length + by_words else space[:0]


@kernel
def _weighted(text: bytes, listed: int, a: int, b: int, costs: Costs) -> int:
    """The distance between `a` characters and the next `b`, after the `listed` ones of `costs`."""
    symbols = _numbered(text, listed + a + b, False)[listed:]
    return weighted_distance(symbols[:a], symbols[a:], costs, NO_CUTOFF, np.empty(b + 1, np.int64))


_NUMBERED, _WEIGHTED = Direct(_numbered), Direct(_weighted)


def _joined(words: list[Any]) -> bytes:
    """Words as `_numbered` reads them; if one is not text, a word too many, which it refuses."""
    try:
        return normalize("NFC", "\0".join(words)).encode("utf-32", "surrogatepass")
    except TypeError:
        return ("\0" * len(words)).encode("utf-32")


def number_words(words: list[Any]) -> Symbols | None:
    """Numbers that are equal where the words are. None if one is not text, or holds a NUL."""
    numbers: Symbols = _NUMBERED.call(_joined(words), len(words), True)
    return numbers if len(numbers) == len(words) else None


@lru_cache(16)
def _listed_characters(weights: Weights) -> str | None:
    """The symbols of a table of costs, in order, if each is one character."""
    symbols = weights.alphabet().symbols
    characters = [symbol for symbol in symbols if isinstance(symbol, str) and len(symbol) == 1]
    return "".join(characters) if len(characters) == len(symbols) else None


def numbered_pair(a: Any, b: Any, weights: Weights) -> tuple[Symbols, Symbols]:
    """Two composed terms as numbers, of which the first are the rows of the weights' costs."""
    if str is type(a) is type(b) and (listed := _listed_characters(weights)) is not None:
        text = listed + a + b
        symbols = _NUMBERED.call(text.encode("utf-32", "surrogatepass"), len(text), False)
        return symbols[len(listed) : len(text) - len(b)], symbols[len(text) - len(b) :]
    alphabet = weights.alphabet()
    return alphabet.encode(a), alphabet.encode(b)


def table_distance(a: str, b: str, weights: Weights) -> int | None:
    """The scaled distance between composed texts, if the table of costs lists only characters."""
    if (listed := _listed_characters(weights)) is None:
        return None
    text = (listed + a + b).encode("utf-32", "surrogatepass")
    total: int = _WEIGHTED.call(text, len(listed), len(a), len(b), weights.costs)
    return total
