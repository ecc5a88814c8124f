"""Terms as arrays of small integers, which is all that kernels see."""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.errors import InputError
from lepage.metric.arrays import running_total

Symbols = NDArray[np.int32]
Offsets = NDArray[np.int64]


class Packed(NamedTuple):
    """Many terms end to end: term `i` is `symbols[starts[i]:starts[i + 1]]`."""

    symbols: Symbols
    starts: Offsets


def nfc(text: str) -> str:
    """The composed form, so that `a` with a combining diaeresis is the symbol `ä`."""
    return unicodedata.normalize("NFC", text)


def starts_of(terms: Sequence[Sequence[object]]) -> Offsets:
    """Where each term starts once they are laid end to end, and then where the last one ends."""
    return running_total(np.fromiter(map(len, terms), np.int64, len(terms)))


class Alphabet(dict[Hashable, int]):
    """Numbers symbols from 0 as they are first looked up; `symbols` leads back.

    Words that differ only in Unicode composition get one number.

    >>> alphabet = Alphabet()
    >>> alphabet.encode("level")
    array([0, 1, 2, 1, 0], dtype=int32)
    >>> alphabet.decode([2, 1])
    ['v', 'e']
    """

    def __init__(self, first: Iterable[Hashable] = ()) -> None:
        self.symbols: list[Hashable] = []
        for symbol in first:
            self[symbol]

    def __missing__(self, symbol: Hashable) -> int:
        composed = nfc(symbol) if isinstance(symbol, str) else symbol
        number = self[symbol] = self.setdefault(composed, len(self.symbols))
        if number == len(self.symbols):
            self.symbols.append(composed)
        return number

    def encode(self, term: Iterable[Hashable]) -> Symbols:
        try:
            return np.fromiter(map(self.__getitem__, term), np.int32)
        except TypeError as error:
            raise InputError(f"the symbols of a term must be hashable: {error}") from None

    def pack(self, terms: Sequence[Sequence[Hashable]]) -> Packed:
        return Packed(self.encode(chain.from_iterable(terms)), starts_of(terms))

    def decode(self, numbers: Iterable[int]) -> list[Hashable]:
        return [self.symbols[number] for number in numbers]
