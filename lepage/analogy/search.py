"""The cheapest ways to cut A and B into stems and changes, and to carry the changes over to C.

A draft has reached a run of A and B, and a place in C. Drafts move from run to run in order, as
in Viterbi's algorithm, while their price plus a lower bound on the rest stays within a limit.
"""

from typing import NamedTuple

import numpy as np

from lepage.analogy import prices as price
from lepage.analogy.changes import (
    Change,
    change_price,
    copy_of,
    echo_of,
    landing_price,
    mismatch_price,
    place_of,
    repetition_lost,
)
from lepage.analogy.plans import FORCED, FROM_B, FROM_C, Plan, add_piece, stands_at
from lepage.analogy.prices import PREFIX, SUFFIX, Prices
from lepage.analogy.runs import (
    A_END,
    B_END,
    MAX_RUNS,
    NEVER,
    REST,
    Table,
    bound_runs,
    find_runs,
    gap,
)
from lepage.analogy.sounds import Sounds
from lepage.compiled import inline, inner
from lepage.metric.symbols import Symbols

MAX_DRAFTS = 48
MAX_PIECES = 3 * MAX_RUNS + 2
# Further answers are offered while they cost no more than this above the first.
MARGIN = 12
LONGEST_SLIDE = 6
_FIRST_SLACK = 20
# Long terms keep fewer drafts for each run, so that none takes more than a few seconds.
_BEAM_WORK = 1_000_000

# How a change lands: C has what A loses; C loses a repetition as A does; C loses as many other
# symbols; C loses nothing and gains what B gains; C is left alone.
FOUND, UNREPEATED, OVERWRITTEN, ADDED, SKIPPED = range(5)
_PRICE, _TEXT, _RUN, _SLOT, _I, _I2, _J, _J2, _K, _K2, _HOW, _ECHO, _FIRST, _LAST = range(14)


class Scratch(NamedTuple):
    runs: Table
    bounds: Table
    drafts: Table
    filled: Table
    trail: Table


def new_scratch() -> Scratch:
    return Scratch(
        runs=np.empty((MAX_RUNS + 1, 4), np.int64),
        bounds=np.empty((MAX_RUNS, MAX_RUNS + 1), np.int64),
        drafts=np.empty((MAX_DRAFTS, MAX_RUNS + 1, 14), np.int64),
        filled=np.empty(MAX_RUNS + 1, np.int64),
        trail=np.empty((MAX_RUNS + 1, 2), np.int64),
    )


@inline
def _hashed(text: int, term: Symbols, first: int, last: int) -> int:
    """Extend a hash of D's beginning. It may wrap around."""
    for place in range(first, last):
        text = text * 1_114_117 + term[np.uint64(place)] + 1
    return text


@inline
def _room(
    drafts: Table, filled: Table, run: int, i2: int, k2: int, text: int, top: int, beam: int
) -> int:
    """The slot that a new draft competes for: a rival's, or a free one.

    Drafts at one point of A and C have the same futures, so `top` different texts are enough
    there. A negative `i2` makes all drafts rivals.
    """
    rivals = rival = worst = 0
    count: int = filled[run]
    for slot in range(count):
        if drafts[slot, run, _PRICE] >= drafts[worst, run, _PRICE]:
            worst = slot
        if i2 < 0 or (drafts[slot, run, _I2] == i2 and drafts[slot, run, _K2] == k2):
            if drafts[slot, run, _TEXT] == text:
                return slot
            if rivals == 0 or drafts[slot, run, _PRICE] >= drafts[rival, run, _PRICE]:
                rival = slot
            rivals += 1
    if rivals >= top:
        return rival
    if count == beam:
        return worst
    filled[run] = count + 1
    drafts[count, run, _PRICE] = NEVER
    return count


@inline
def _way_price(a: Symbols, change: Change, how: int, prices: Prices) -> int:
    """The least that landing in this way costs, or NEVER where it makes no sense."""
    replaces = change.j2 > change.j
    if how == FOUND:
        return 0
    if change.i2 - change.i == len(a) or (how == ADDED and not replaces):
        return NEVER
    if how == UNREPEATED:
        size = repetition_lost(a, a, change, change.i)
        return prices[price.UNREPEAT + (size > 1)] if size else NEVER
    row = price.OVERWRITE if how == OVERWRITTEN else price.ADD if how == ADDED else price.SKIP
    least: int = prices[row + 2 * place_of(a, change) + replaces]
    return least


@inline
def _carry(
    terms: tuple[Symbols, Symbols, Symbols],
    change: Change,
    origin: tuple[int, int],
    later: int,
    last: bool,
    limit: int,
    top: int,
    beam: int,
    sounds: Sounds,
    prices: Prices,
    scratch: Scratch,
) -> int:
    """Extend the draft at `origin` by a change, landing it in every way that the limit allows.

    Returns the limit, which falls as drafts finish.
    """
    a, b, c = terms
    drafts, (run, slot) = scratch.drafts, origin
    lost, place, reached = change.i2 - change.i, place_of(a, change), drafts[slot, run, _K2]
    spent = drafts[slot, run, _PRICE] + change_price(prices, place, lost, change.j2 - change.j)
    rest = scratch.runs[later, REST]
    if spent + rest > limit:
        return limit
    echo = echo_of(a, b, change)
    for how in range(SKIPPED + 1 if lost else 1):
        least = spent + _way_price(a, change, how, prices)
        if least + rest > limit:
            continue
        width = lost if how <= OVERWRITTEN else 0
        first_k, last_k = reached, len(c) - width
        # Only an affix that C is seen to have can lie inside C.
        if (how != FOUND or lost == 0) and place == PREFIX:
            last_k = min(last_k, 0)
        elif (how != FOUND or lost == 0) and place == SUFFIX:
            first_k = max(first_k, last_k)
        for k in range(first_k, last_k + 1):
            if how == FOUND and not stands_at(a, change.i, c, k, lost):
                continue
            total = least + landing_price(a, c, change, k, k + width, sounds, prices)
            if k == reached and change.i > 0:
                total += prices[price.NO_STEM]
            if total + rest > limit or (how == UNREPEATED and not repetition_lost(a, c, change, k)):
                continue
            if how == OVERWRITTEN:
                total += mismatch_price(a, c, change, k, sounds, prices)
            first = end = case = 0
            if echo and how != SKIPPED:
                first, end, case = copy_of(a, b, c, change, echo, k, k + width, sounds, prices)
            for copying in range(1 + (end > first)):
                offer = total + max(-case if copying else case, 0)
                if offer + rest > limit:
                    continue
                copied = echo * copying
                text = 0
                # Texts tell rivals apart only where more than one is kept.
                if top > 1:
                    text = _hashed(drafts[slot, run, _TEXT], c, reached, k)
                    if how != SKIPPED:
                        text = _hashed(text, c, first, end if copied < 0 else first)
                        text = _hashed(
                            text, b, change.j - min(copied, 0), change.j2 - max(copied, 0)
                        )
                        text = _hashed(text, c, first, end if copied > 0 else first)
                    if last:
                        text = _hashed(text, c, k + width, len(c))
                if last:
                    limit = min(limit, offer + (MARGIN if top > 1 else 0))
                point = -1 if last else change.i2
                room = _room(drafts, scratch.filled, later, point, k + width, text, top, beam)
                if offer < drafts[room, later, _PRICE]:
                    draft = drafts[room, later]
                    draft[_PRICE], draft[_TEXT], draft[_RUN], draft[_SLOT] = offer, text, run, slot
                    draft[_I], draft[_I2], draft[_J], draft[_J2] = change
                    draft[_K], draft[_K2], draft[_HOW] = k, k + width, how
                    draft[_ECHO], draft[_FIRST], draft[_LAST] = copied, first, end
    return limit


@inner
def search(
    a: Symbols, b: Symbols, c: Symbols, top: int, sounds: Sounds, prices: Prices, scratch: Scratch
) -> tuple[int, int]:
    """Find the `top` cheapest drafts with different texts. Returns their run and their price limit.

    The limit starts near the lower bound and rises until a draft finishes well within it.
    """
    runs, bounds, drafts, filled, _ = scratch
    last = find_runs(a, b, runs) - 1
    bound_runs(a, c, runs, last + 1, bounds, prices)
    for field in range(drafts.shape[2]):
        drafts[0, 0, field] = 0
    slack = max(_FIRST_SLACK, len(a) // 2)
    beam = min(MAX_DRAFTS, 2 + _BEAM_WORK // (last * last * len(c) + 1))
    while True:
        limit = opening = runs[0, REST] + slack
        for run in range(last + 1):
            filled[run] = run == 0
        for run in range(last):
            for slot in range(filled[run]):
                for later in range(last, run, -1):
                    if drafts[slot, run, _PRICE] + bounds[run, later] > limit:
                        continue
                    lost, gained, overlap = gap(runs, run, later)
                    # Where runs overlap, the change can slide back into the earlier one.
                    for step in range(min(overlap, LONGEST_SLIDE) + 1):
                        slide = overlap if step == LONGEST_SLIDE else step
                        i, j = runs[run, A_END] - slide, runs[run, B_END] - slide
                        if run > 0 and i <= drafts[slot, run, _I2]:
                            break
                        limit = _carry(
                            (a, b, c),
                            Change(i, i + lost, j, j + gained),
                            (run, slot),
                            later,
                            later == last,
                            limit,
                            top,
                            beam,
                            sounds,
                            prices,
                            scratch,
                        )
        if (filled[last] and (top == 1 or limit < opening)) or slack > NEVER >> 16:
            return last, limit
        slack *= 2


@inner
def take_cheapest(
    a: Symbols, b: Symbols, c: Symbols, last: int, limit: int, scratch: Scratch, plan: Plan
) -> bool:
    """Turn the cheapest finished draft that is left into the pieces of `plan`."""
    drafts, trail = scratch.drafts, scratch.trail
    slot = 0
    for other in range(scratch.filled[last]):
        if drafts[other, last, _PRICE] < drafts[slot, last, _PRICE]:
            slot = other
    if scratch.filled[last] == 0 or drafts[slot, last, _PRICE] > limit:
        return False
    drafts[slot, last, _PRICE] = NEVER
    run, steps = last, 0
    while run > 0:
        trail[steps, 0], trail[steps, 1] = run, slot
        run, slot = drafts[slot, run, _RUN], drafts[slot, run, _SLOT]
        steps += 1
    reached = 0
    for step in range(steps - 1, -1, -1):
        draft = drafts[trail[step, 1], trail[step, 0]]
        i, i2, j, j2, k, k2 = draft[_I], draft[_I2], draft[_J], draft[_J2], draft[_K], draft[_K2]
        echo = draft[_ECHO]
        add_piece(plan, i, j, k, FROM_C, reached, k)
        if echo < 0:
            add_piece(plan, i, j - echo, k, FROM_C, draft[_FIRST], draft[_LAST])
        first, end = j - min(echo, 0), j2 - max(echo, 0)
        add_piece(plan, i2, end, k2, FROM_B, first, first if draft[_HOW] == SKIPPED else end)
        if echo > 0:
            add_piece(plan, i2, j2, k2, FROM_C, draft[_FIRST], draft[_LAST])
        plan[0, FORCED] |= draft[_HOW] >= OVERWRITTEN
        reached = k2
    add_piece(plan, len(a), len(b), len(c), FROM_C, reached, len(c))
    return True
