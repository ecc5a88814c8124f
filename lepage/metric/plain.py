"""Distances between short texts or lists of words, each in one call of a kernel.

The terms go in as one piece of text and the kernel numbers their symbols, because doing that in
Python takes ten times as long as the distance.
"""

from functools import lru_cache
from typing import Any
from unicodedata import normalize

import numpy as np

from lepage.compiled import Direct, kernel
from lepage.metric.strings import unit_distance, weighted_distance
from lepage.metric.symbols import Symbols
from lepage.metric.weights import NO_CUTOFF, Costs, Weights

NOT_PLAIN = -1
_MOST_SYMBOLS = 10_000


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
def _distance(text: bytes, by_words: bool, a: int, b: int) -> int:
    """The distance between the first `a` symbols of the text and the other `b`."""
    if a + b > _MOST_SYMBOLS:
        return NOT_PLAIN
    symbols = _numbered(text, a + b, by_words)
    if len(symbols) != a + b:
        return NOT_PLAIN
    masks, row = np.zeros(a + b, np.uint64), np.empty(b, np.int64)
    return unit_distance(symbols[:a], symbols[a:], masks, row)


@kernel
def _weighted(text: bytes, listed: int, a: int, b: int, costs: Costs) -> int:
    """The same for characters, after the `listed` ones that have rows of their own in `costs`."""
    symbols = _numbered(text, listed + a + b, False)[listed:]
    return weighted_distance(symbols[:a], symbols[a:], costs, NO_CUTOFF, np.empty(b + 1, np.int64))


@kernel
def _rectangle(text: bytes, by_words: bool, a: int, b: int, c: int, d: int) -> tuple[int, ...]:
    """The distances ab, cd, ac, bd, bc and ad between four terms of these lengths."""
    count = a + b + c + d
    symbols = _numbered(text, min(count, _MOST_SYMBOLS), by_words)
    if len(symbols) != count:
        return NOT_PLAIN, 0, 0, 0, 0, 0
    masks, row = np.zeros(count, np.uint64), np.empty(count, np.int64)
    first, second = symbols[:a], symbols[a : a + b]
    third, fourth = symbols[a + b : count - d], symbols[count - d :]
    return (
        unit_distance(first, second, masks, row),
        unit_distance(third, fourth, masks, row),
        unit_distance(first, third, masks, row),
        unit_distance(second, fourth, masks, row),
        unit_distance(second, third, masks, row),
        unit_distance(first, fourth, masks, row),
    )


_NUMBERED, _DISTANCE, _WEIGHTED = map(Direct, (_numbered, _distance, _weighted))
_RECTANGLE = Direct(_rectangle)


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


def plain_distance(a: Any, b: Any) -> int:
    """The distance, or NOT_PLAIN for terms that are long, of other types or perhaps trees."""
    kind = type(a)
    total: int = NOT_PLAIN
    if kind is str is type(b) and not ("(" in a and "(" in b):
        a, b = normalize("NFC", a), normalize("NFC", b)
        total = _DISTANCE.call((a + b).encode("utf-32", "surrogatepass"), False, len(a), len(b))
    elif kind in (list, tuple) and type(b) in (list, tuple):
        total = _DISTANCE.call(_joined([*a, *b]), True, len(a), len(b))
    return total


@lru_cache(16)
def _listed_characters(weights: Weights) -> str | None:
    """The symbols of a table of costs, in order, if each is one character."""
    symbols = weights.alphabet().symbols
    characters = [symbol for symbol in symbols if isinstance(symbol, str) and len(symbol) == 1]
    return "".join(characters) if len(characters) == len(symbols) else None


def plain_weighted_distance(a: Any, b: Any, weights: Weights) -> int:
    """The scaled distance between two short texts, or NOT_PLAIN as for `plain_distance`."""
    listed = _listed_characters(weights)
    if listed is None or not (str is type(a) is type(b)) or "(" in a or len(a + b) > _MOST_SYMBOLS:
        return NOT_PLAIN
    a, b = normalize("NFC", a), normalize("NFC", b)
    text = (listed + a + b).encode("utf-32", "surrogatepass")
    total: int = _WEIGHTED.call(text, len(listed), len(a), len(b), weights.costs)
    return total


def numbered_pair(a: Any, b: Any, weights: Weights) -> tuple[Symbols, Symbols]:
    """Two composed terms as numbers, of which the first are the rows of the weights' costs."""
    if str is type(a) is type(b) and (listed := _listed_characters(weights)) is not None:
        text = listed + a + b
        symbols = _NUMBERED.call(text.encode("utf-32", "surrogatepass"), len(text), False)
        return symbols[len(listed) : len(text) - len(b)], symbols[len(text) - len(b) :]
    alphabet = weights.alphabet()
    return alphabet.encode(a), alphabet.encode(b)


def plain_rectangle(a: Any, b: Any, c: Any, d: Any) -> tuple[int, ...] | None:
    """The six distances, or None where `plain_distance` would not answer."""
    if by_words := not (str is type(a) is type(b) is type(c) is type(d)):
        if not {type(a), type(b), type(c), type(d)} <= {list, tuple}:
            return None
        text = _joined([*a, *b, *c, *d])
    elif "(" in a:
        return None
    else:
        a, b = normalize("NFC", a), normalize("NFC", b)
        c, d = normalize("NFC", c), normalize("NFC", d)
        text = f"{a}{b}{c}{d}".encode("utf-32", "surrogatepass")
    found: tuple[int, ...] = _RECTANGLE.call(text, by_words, len(a), len(b), len(c), len(d))
    return None if found[0] == NOT_PLAIN else found
