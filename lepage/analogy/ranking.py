"""The ranked solver: reduplication first, then a plain change of affix, then the search."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.changes import Change, copy_of, echo_of
from lepage.analogy.plans import (
    COLUMNS,
    FORCED,
    FROM_B,
    FROM_C,
    Plan,
    add_piece,
    begin,
    shared_after,
    shared_before,
    spell,
    stands_at,
)
from lepage.analogy.prices import Prices
from lepage.analogy.search import MAX_PIECES, Scratch, search, take_cheapest
from lepage.analogy.sounds import CONSONANT, SEPARATOR, VOWEL, Sounds, sound_at
from lepage.compiled import inline, inner, lean
from lepage.metric.symbols import Offsets, Symbols

MAX_COPIES = 3


class Answers(NamedTuple):
    """Equation `e` has answers `firsts[e]:firsts[e + 1]`; answer `n` is `text[ends[n]:...]`.

    Each answer is followed by one spare cell. `plans` describes the last equation's answers.
    """

    text: Symbols
    ends: Offsets
    firsts: Offsets
    forced: NDArray[np.bool_]
    plans: Plan


@inline
def _copies(short: Symbols, long: Symbols, sounds: Sounds) -> int:
    """How many times `long` repeats `short` whole; 0 unless that looks like reduplication."""
    if len(short) == 0 or len(long) < 2 * len(short):
        return 0
    copies = letters = place = 0
    while place < len(long):
        if copies < MAX_COPIES and stands_at(short, 0, long, place, len(short)):
            copies += 1
            place += len(short)
        else:
            letters += sound_at(sounds, long, place) != SEPARATOR
            place += 1
    # One or two symbols turn up twice in a longer word by chance.
    return copies if copies > 1 and (len(short) > 2 or letters < len(short)) else 0


@inner
def _reduplicate(a: Symbols, b: Symbols, c: Symbols, sounds: Sounds, plan: Plan) -> bool:
    """x : u.x.v.x.w :: y : u.y.v.y.w, read in either direction."""
    undo = len(a) > len(b)
    short, long = (b, a) if undo else (a, b)
    copies = _copies(short, long, sounds)
    if copies == 0:
        return False
    size = len(c)
    if undo:
        size, odd = divmod(len(c) - len(a) + copies * len(b), copies)
        if size <= 0 or odd:
            return False
    place = k = model = 0
    for copy in range(copies + 1):
        found = place
        while found < len(long) and (
            copy == copies or not stands_at(short, 0, long, found, len(short))
        ):
            found += 1
        whole, end = copy > 0, found + len(short)
        if not undo:
            add_piece(plan, len(a) * whole, found, size * whole, FROM_B, place, found)
            if copy < copies:
                add_piece(plan, len(a), end, size, FROM_C, 0, size)
        else:
            if not stands_at(a, place, c, k, found - place):
                return False
            k += found - place
            add_piece(plan, found, len(b) * whole, k, FROM_B, 0, 0)
            if copy < copies:
                model = model if whole else k
                if not stands_at(c, model, c, k, size):
                    return False
                k += size
                add_piece(plan, end, len(b), k, FROM_C, model, model if whole else k)
        place = end
    return True


@inline
def _change_affix(
    a: Symbols, b: Symbols, c: Symbols, sounds: Sounds, prices: Prices, plan: Plan
) -> bool:
    """s.t : s.v :: w.t : w.v, or the same with prefixes, unless v had better be read as a copy."""
    head, tail = shared_after(a, 0, b, 0), shared_before(a, len(a), b, len(b))
    head_c, tail_c = shared_after(a, 0, c, 0), shared_before(a, len(a), c, len(c))
    suffix, prefix = head + tail_c >= len(a), tail + head_c >= len(a)
    if suffix and (head >= tail or not prefix):
        change, k, k2 = Change(head, len(a), head, len(b)), len(c) - len(a) + head, len(c)
    elif prefix:
        change, k, k2 = Change(0, len(a) - tail, 0, len(b) - tail), 0, len(a) - tail
    else:
        return False
    echo = echo_of(a, b, change)
    if echo and copy_of(a, b, c, change, echo, k, k2, sounds, prices)[2] > 0:
        return False
    # A suffix's vowel is not written again after a stem that ends in it: walk : walked :: bake.
    merged = plan[0, FORCED] = (
        0 < change.i == len(a) < len(b)
        and sound_at(sounds, a, head - 1) == CONSONANT
        and sound_at(sounds, b, head) == VOWEL
        and k > 1
        and c[k - 1] == b[head]
    )
    add_piece(plan, change.i, change.j, k, FROM_C, 0, k)
    add_piece(plan, change.i2, change.j2, k2, FROM_B, change.j + merged, change.j2)
    add_piece(plan, len(a), len(b), len(c), FROM_C, k2, len(c))
    return True


@inline
def _shared_ends(a: Symbols, other: Symbols) -> int:
    return shared_after(a, 0, other, 0) + shared_before(a, len(a), other, len(other))


@inline
def _likeness(a: Symbols, other: Symbols) -> int:
    """How many symbols of `a` stand in `other`, plus how many neighbouring pairs do."""
    total = before = 0
    for i in range(len(a)):
        symbol, alone, paired = a[i], False, False
        previous = -1
        for j in range(len(other)):
            alone |= other[j] == symbol
            paired |= (other[j] == symbol) & (previous == before)
            previous = other[j]
        total += int(alone) + int(paired and i > 0)
        before = symbol
    return total


@inline
def _is_more_like(a: Symbols, c: Symbols, b: Symbols) -> bool:
    """Whether C is clearly more like A than B is. Their shared ends mostly settle it."""
    if _shared_ends(a, b) > _shared_ends(a, c) + 1:
        return False
    return _likeness(a, c) > _likeness(a, b) + 1


@inline
def _keep(b: Symbols, c: Symbols, first: int, count: int, answers: Answers) -> int:
    """Spell the next plan, unless it repeats an answer or is forced where the first is not.

    Returns the new count.
    """
    text, ends, plan = answers.text, answers.ends, answers.plans[count - first]
    if count > first and plan[0, FORCED] and not answers.forced[first]:
        return count
    start = ends[count]
    end = spell(plan, b, c, text, start)
    for earlier in range(first, count):
        if ends[earlier + 1] - ends[earlier] == end + 1 - start and stands_at(
            text, start, text, ends[earlier], end - start
        ):
            return count
    text[end] = 0
    ends[count + 1] = end + 1
    answers.forced[count] = plan[0, FORCED]
    return count + 1


@lean
def rank(
    symbols: Symbols,
    starts: Offsets,
    top: int,
    sounds: Sounds,
    prices: Prices,
    scratch: Scratch,
    answers: Answers,
) -> None:
    """Fill `answers` with up to `top` answers to each equation, best first.

    Equation `e` is terms `3e` to `3e + 2`. Each term is followed by one spare cell.
    """
    count = answers.ends[0] = answers.firsts[0] = 0
    for equation in range(len(starts) // 3):
        at, first = 3 * equation, count
        a = symbols[starts[at] : starts[at + 1] - 1]
        b = symbols[starts[at + 1] : starts[at + 2] - 1]
        c = symbols[starts[at + 2] : starts[at + 3] - 1]
        same_b = len(a) == len(b) and stands_at(a, 0, b, 0, len(a))
        same_c = len(a) == len(c) and stands_at(a, 0, c, 0, len(a))
        exchanged, last, limit, step = False, 0, 0, 0
        while count - first < top:
            plan = answers.plans[count - first]
            if step == 3:
                # A is compared with the term that is more like it, so the order hardly matters.
                exchanged = _is_more_like(a, c, b)
            elif step < 3:
                exchanged = step == 1 or (same_c and not same_b)
            begin(plan, exchanged)
            changed, other = (c, b) if exchanged else (b, c)
            if same_b or same_c:
                if step > 0:
                    break
                add_piece(plan, len(a), len(a), len(other), FROM_C, 0, len(other))
                found = True
            elif step < 2:
                found = max(len(a), len(changed)) >= 2 * min(len(a), len(changed)) and _reduplicate(
                    a, changed, other, sounds, plan
                )
            elif step == 2:
                found = _change_affix(a, b, c, sounds, prices, plan)
            else:
                # The best draft is sought alone first, so that `top` cannot change how ties fall.
                if step < 5:
                    wanted = 1 if step == 3 else top
                    last, limit = search(a, changed, other, wanted, sounds, prices, scratch)
                found = take_cheapest(a, changed, other, last, limit, scratch, plan)
                if not found:
                    break
            if found:
                count = _keep(b, c, first, count, answers)
            step += 1
        answers.firsts[equation + 1] = count


def new_answers(starts: Offsets, top: int) -> Answers:
    """Room for `top` answers to each equation."""
    equations = len(starts) // 3
    # Copies of the stem aside, D is no longer than B and C together.
    longest = int(starts[-1]) * (MAX_COPIES + 2) + equations
    return Answers(
        text=np.empty(longest * top, np.int32),
        ends=np.empty(equations * top + 1, np.int64),
        firsts=np.empty(equations + 1, np.int64),
        forced=np.empty(equations * top, np.bool_),
        plans=np.empty((top, MAX_PIECES + 1, COLUMNS), np.int64),
    )
