"""Words as inflection sees them: a tone, stress or length mark is a symbol of its own."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.sounds import CODE_POINT_SOUNDS, SEPARATOR, VOWEL, Sounds
from lepage.compiled import inline
from lepage.errors import InputError, LimitError
from lepage.metric.symbols import Packed, nfc, starts_of
from lepage.metric.terms import code_points

Words = NDArray[np.object_]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

MAX_WORD = 200
# Stands after the part of a word that can move. No word of a lexicon holds a control character.
PARTICLE_END = "\2"

# These marks come and go while the letter under them stays. Others, as in ä, make a new letter.
_LOOSE_MARKS = "\u0300\u0301\u0302\u0303\u0304\u030f\u0311\u0342"
_CONTROL = re.compile(r"[\0-\x1f]")


@cache
def _loosened(letter: str) -> str:
    parts = unicodedata.normalize("NFD", letter)
    if "가" <= letter <= "힣":  # a Hangul syllable is two or three letters
        return parts
    base = parts.rstrip(_LOOSE_MARKS)
    return nfc(base) + parts[len(base) :]


def loosen(word: str) -> str:
    """The word with its loose marks apart. Composing it gives the word back.

    >>> [len(loosen(word)) for word in ("bär", "bár", "가")]
    [3, 4, 2]
    """
    return word if word.isascii() else "".join(map(_loosened, nfc(word)))


def checked_word(word: object, name: str, longest: int = MAX_WORD) -> str:
    """The trimmed and composed word, if a lexicon can hold it."""
    if not isinstance(word, str):
        raise InputError(f"a {name} must be text, not {word!r:.40}")
    word = nfc(word.strip())
    if len(word) > longest:
        raise LimitError(f"the {name} has more than {longest:,} characters, which is the limit")
    if not word:
        raise InputError(f"the {name} is empty")
    if _CONTROL.search(word):
        raise InputError(f"the {name} {word!r} holds a control character")
    return word


def _sounds() -> Sounds:
    """The solver's classes, with `y` and the vowel signs of Semitic and Indic scripts as vowels."""
    sounds = CODE_POINT_SOUNDS.copy()
    signs = range(0x591, len(sounds) - 1)
    sounds[[sign for sign in signs if unicodedata.category(chr(sign)) in ("Mn", "Mc")]] = VOWEL
    sounds[ord("y")], sounds[ord(PARTICLE_END)] = VOWEL, SEPARATOR
    return sounds


SOUNDS = _sounds()


def as_words(words: Sequence[str]) -> Words:
    """An array that numpy can gather from."""
    return np.fromiter(words, object, len(words))


def pack(words: Words) -> Packed:
    listed = words.tolist()
    return Packed(code_points("".join(listed)), starts_of(listed))


@inline
def span(packed: Packed, n: int) -> slice:
    """Where term n lies. A kernel that allocates nothing cannot return the term itself."""
    return slice(packed.starts[n], packed.starts[n + 1])


@inline
def mix(x: int, y: int) -> int:
    """A hash of two numbers. It wraps around."""
    z = (x * 1_114_117 + y + 0x632BE59B) * -0x61C8864680B583EB
    return z ^ (z >> 29)


def product(left: Floats, right: Floats) -> Floats:
    """`left @ right` without BLAS, whose idle threads spin and slow ours by a third."""
    result: Floats = np.einsum("...i,ij->...j", left, right)
    return result
