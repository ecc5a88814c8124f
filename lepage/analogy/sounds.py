"""The only thing that the solver knows about symbols: vowel, separator, other character or word."""

import unicodedata
from collections.abc import Hashable, Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline
from lepage.metric.symbols import Symbols

Sounds = NDArray[np.uint8]

CONSONANT, VOWEL, SEPARATOR, WORD, OUTSIDE = range(5)

# Base letters: Latin, IPA, Greek, Cyrillic, Armenian, Georgian. Accents and case are ignored.
_VOWELS = frozenset("aeiouæøœıəɑɐɒɔɛɜɤɨɪɯɵʉʊʌʏαεηιουωаеиоуыэюяієәөүұաեէըիոօაეიოუ")
_SEPARATORS = frozenset(" -=")


def sounds_of(symbols: Iterable[Hashable]) -> Sounds:
    """The class of each symbol, then the class of all symbols past them."""
    return np.array([*map(_sound, symbols), CONSONANT], np.uint8)


def _sound(symbol: Hashable) -> int:
    if not isinstance(symbol, str) or len(symbol) != 1:
        return WORD
    if symbol in _SEPARATORS:
        return SEPARATOR
    base = unicodedata.normalize("NFD", symbol.lower())[0]
    return VOWEL if base in _VOWELS and symbol not in "йЙўЎ" else CONSONANT


def _code_point_sounds() -> Sounds:
    sounds = np.zeros(0x2001, np.uint8)
    lettered = list(chain(range(0x590), range(0x10D0, 0x1100), range(0x1C90, 0x2000)))
    sounds[lettered] = sounds_of(map(chr, lettered))[:-1]
    return sounds


CODE_POINT_SOUNDS = _code_point_sounds()


@inline
def sound_at(sounds: Sounds, term: Symbols, place: int) -> int:
    if place < 0 or place >= len(term):
        return OUTSIDE
    return int(np.int64(sounds[min(term[place], len(sounds) - 1)]))
