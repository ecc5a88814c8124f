"""Single distances between short texts or lists of words, which RapidFuzz computes.

Entering a kernel of ours takes longer than such a distance does. Each function gives None for
terms that are long, of other types or perhaps trees, and these take the general way.
"""

from typing import Any
from unicodedata import is_normalized, normalize

from rapidfuzz.distance.Levenshtein import distance as levenshtein

from lepage.metric.numbering import table_distance
from lepage.metric.weights import Weights

_MOST_SYMBOLS = 10_000
_LISTS = list, tuple


def _are_words(words: list[Any]) -> bool:
    """RapidFuzz goes by hashes, so it would take -1 for -2, "a" for 97, and NUL for no text."""
    try:
        text = " ".join(words)
    except TypeError:
        return False
    return len(words) <= _MOST_SYMBOLS and "\0" not in text and is_normalized("NFC", text)


def plain_distance(a: Any, b: Any, weights: Weights) -> int | None:
    """The scaled distance."""
    if type(a) is str is type(b):
        if ("(" in a and "(" in b) or len(a) + len(b) > _MOST_SYMBOLS:
            return None
        a, b = normalize("NFC", a), normalize("NFC", b)
    elif not (type(a) in _LISTS and type(b) in _LISTS and _are_words([*a, *b])):
        return None
    if weights.is_unit:
        return levenshtein(a, b)
    if weights.uniform:
        return levenshtein(a, b, weights=weights.uniform)
    return table_distance(a, b, weights) if type(a) is str else None


def plain_terms(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any, Any, Any] | None:
    """Four terms as RapidFuzz may compare them."""
    if str is type(a) is type(b) is type(c) is type(d):
        if "(" in a or len(a) + len(b) + len(c) + len(d) > _MOST_SYMBOLS:
            return None
        return normalize("NFC", a), normalize("NFC", b), normalize("NFC", c), normalize("NFC", d)
    lists = type(a) in _LISTS and type(b) in _LISTS and type(c) in _LISTS and type(d) in _LISTS
    return (a, b, c, d) if lists and _are_words([*a, *b, *c, *d]) else None
