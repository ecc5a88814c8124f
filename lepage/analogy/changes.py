"""The price of carrying one change, `A[i:i2]` to `B[j:j2]`, over to `C[k:k2]`."""

from typing import NamedTuple

from lepage.analogy import prices as price
from lepage.analogy.plans import shared_after, shared_before, stands_at
from lepage.analogy.prices import DELETES, INFIX, INSERTS, PREFIX, REPLACES, SUFFIX, Prices
from lepage.analogy.sounds import OUTSIDE, SEPARATOR, VOWEL, WORD, Sounds, sound_at
from lepage.compiled import inline
from lepage.metric.symbols import Symbols

LONGEST_COPY = 6
CONTEXT = 5
FURTHEST = 4


class Change(NamedTuple):
    i: int
    i2: int
    j: int
    j2: int


@inline
def place_of(a: Symbols, change: Change) -> int:
    if change.i2 == len(a):
        return SUFFIX
    return PREFIX if change.i == 0 else INFIX


@inline
def change_price(prices: Prices, place: int, lost: int, gained: int) -> int:
    """The price of the change itself, wherever it lands."""
    does = INSERTS if lost == 0 else DELETES if gained == 0 else REPLACES
    total: int = prices[price.CHANGE + 3 * place + does] + prices[price.SYMBOL] * lost
    return total


@inline
def least_price(
    prices: Prices, place: int, lost: int, gained: int, absent: bool, inside: bool
) -> int:
    """A lower bound for a change, if what it loses is `absent` from C, or at best `inside` it."""
    total = change_price(prices, place, lost, gained)
    if not (absent or inside):
        return total
    row = 2 * place + (gained > 0)
    least: int = min(
        prices[price.OVERWRITE + row], prices[price.ADD + row], prices[price.SKIP + row]
    )
    least = min(least, prices[price.UNREPEAT], prices[price.UNREPEAT + 1])
    return total + (least if absent else min(least, prices[price.INSIDE + (place == SUFFIX)]))


@inline
def _neighbour_price(a: Symbols, i: int, c: Symbols, k: int, sounds: Sounds) -> int:
    """-1 for the same symbol, else the column of the `neighbour` prices."""
    sound = sound_at(sounds, c, k)
    if sound == OUTSIDE:
        return 2
    if a[i] == c[k]:
        return -1
    return 0 if sound == sound_at(sounds, a, i) and sound != WORD else 1


@inline
def landing_price(
    a: Symbols, c: Symbols, change: Change, k: int, k2: int, sounds: Sounds, prices: Prices
) -> int:
    """How unlike the change's place in A its place in C is."""
    place, total = place_of(a, change), 0
    if place != INFIX:
        depth = k if place == PREFIX else len(c) - k2
        if depth:
            total = prices[price.INSIDE + (place == SUFFIX)]
            total += prices[price.FURTHER + (place == SUFFIX)] * min(depth - 1, FURTHEST)
        return total
    after = len(a) - change.i2
    near, far = abs(k - change.i), abs(len(c) - k2 - after)
    if after < change.i:
        near, far = far, near
    if near:
        total += prices[price.SHIFT + min(near, 3) - 1]
        total += prices[price.FURTHER + 2] * min(max(near - 3, 0), FURTHEST)
    if far:
        total += prices[price.SHIFT + min(far, 3) + 2]
    if total:
        # In a long term, the symbols around a change say more than its position does.
        before = min(shared_before(a, change.i, c, k), CONTEXT)
        behind = min(shared_after(a, change.i2, c, k2), CONTEXT)
        total = max(0, total - prices[price.ANCHOR] * max(0, before + behind - 3))
    row = price.NEIGHBOUR + 6
    if change.i == change.i2:
        row = price.NEIGHBOUR
        total += prices[price.DEPTH] * min(change.i, after, 3)
    left = _neighbour_price(a, change.i - 1, c, k - 1, sounds)
    right = _neighbour_price(a, change.i2, c, k2, sounds)
    if left >= 0:
        total += prices[row + left]
    if right >= 0:
        total += prices[row + 3 + right]
    return total


@inline
def mismatch_price(
    a: Symbols, c: Symbols, change: Change, k: int, sounds: Sounds, prices: Prices
) -> int:
    """The price of C losing other symbols than A does."""
    total, after = 0, len(a) - change.i2
    if len(c) - k != len(a) - change.i or not stands_at(a, change.i2, c, len(c) - after, after):
        total += prices[price.OTHER_ENDING + (change.i > 0)]
    for i in range(change.i, change.i2):
        at = k + i - change.i
        if a[i] != c[at]:
            sound = sound_at(sounds, a, i)
            column = 2 if sound != sound_at(sounds, c, at) else int(sound != VOWEL)
            total += prices[price.MISMATCH + column]
    return total


@inline
def repetition_lost(a: Symbols, c: Symbols, change: Change, k: int) -> int:
    """The length of a copy of the stem that both A and C lose, when all else they lose agrees."""
    i, i2 = change.i, change.i2
    k2 = k + i2 - i
    for size in range(1, min(i2 - i, LONGEST_COPY) + 1):
        rest = i2 - i - size
        if (
            stands_at(a, i, a, i - size, size)
            and stands_at(c, k, c, k - size, size)
            and stands_at(a, i + size, c, k + size, rest)
        ) or (
            stands_at(a, i2 - size, a, i2, size)
            and stands_at(c, k2 - size, c, k2, size)
            and stands_at(a, i, c, k, rest)
        ):
            return size
    return 0


@inline
def echo_of(a: Symbols, b: Symbols, change: Change) -> int:
    """How many new symbols repeat the stem beside them: n of what follows, or -n of what precedes.

    The longest repetition counts.
    """
    for size in range(min(change.j2 - change.j, LONGEST_COPY), 0, -1):
        if stands_at(b, change.j2 - size, a, change.i2, size):
            return size
        if stands_at(b, change.j, a, change.i - size, size):
            return -size
    return 0


@inline
def _onset(term: Symbols, start: int, sounds: Sounds) -> int:
    """The consonants before a vowel that comes within four symbols, or -1."""
    for length in range(4):
        if sound_at(sounds, term, start + length) == VOWEL:
            return length
    return -1


@inline
def _one_vowel(term: Symbols, end: int, sounds: Sounds) -> bool:
    """Whether `term[:end]` is a syllable like `stop`: one vowel, then one more symbol."""
    for place in range(end):
        if (sound_at(sounds, term, place) == VOWEL) != (place == end - 2):
            return False
    return end > 1


@inline
def copy_of(
    a: Symbols,
    b: Symbols,
    c: Symbols,
    change: Change,
    echo: int,
    k: int,
    k2: int,
    sounds: Sounds,
    prices: Prices,
) -> tuple[int, int, int]:
    """The stretch of C that answers to the repeated stem of A, and the case for copying it.

    The stretch is empty where copying is impossible or would change nothing.
    """
    size = abs(echo)
    model, first, last = change.i - size, k - size, k
    skew = 0
    if echo > 0:
        model, first = change.i2, k2
        # A copied syllable runs to the same point past its vowel, however long its onset.
        in_a, in_c = _onset(a, model, sounds), _onset(c, first, sounds)
        if size > 1 and 0 <= in_a < size and in_c >= 0:
            skew = in_c - in_a
        last = first + size + skew
    start = sound_at(sounds, a, model)
    if first < 0 or last > len(c) or start == SEPARATOR:
        return 0, 0, 0
    if skew == 0 and stands_at(a, model, c, first, size):
        return 0, 0, 0
    shape = 4 if size > 2 else 2 * (size - 1) + (start == VOWEL)
    side = 1 if echo > 0 else 2
    if echo > 0 and change.i == 0:
        side = 0
    elif echo < 0 and change.i2 == len(a):
        side = 3
    case = prices[price.COPY + 5 * side + shape]
    if change.i2 > change.i:
        case -= prices[price.COPY_DOUBT + 3]
    if change.j2 - change.j > size:
        case -= prices[price.COPY_WITH_MORE + shape]
    for back in range(1, min(size, size + skew) + 1):
        if sound_at(sounds, a, model + size - back) != sound_at(sounds, c, last - back):
            case -= prices[price.COPY_DOUBT]
            break
    if size == 1 and sound_at(sounds, b, change.j2 + 1 if echo > 0 else change.j + 1) != VOWEL:
        case -= prices[price.COPY_DOUBT + 1]
    if (
        size == 1
        and side == 3
        and not (_one_vowel(a, change.i, sounds) and _one_vowel(c, k, sounds))
    ):
        case -= prices[price.COPY_DOUBT + 2]
    return first, last, case
