"""Slow and obviously right references for strings. naive_*.py hold those for other topics."""

from functools import cache
from itertools import product
from types import FunctionType

import numpy as np

from lepage.analogy import changes
from lepage.analogy.changes import Change
from lepage.analogy.prices import PREFIX, PRICES, SUFFIX, TABLE
from lepage.analogy.sounds import CODE_POINT_SOUNDS


def unit_cost(x, y):
    return int(x != y)


def levenshtein(a, b, cost=unit_cost):
    """`cost(x, y)` prices an edit, with "" for the missing symbol."""
    row = [0]
    for y in b:
        row.append(row[-1] + cost("", y))
    for x in a:
        above, row = row, [row[0] + cost(x, "")]
        for j, y in enumerate(b):
            row.append(min(above[j] + cost(x, y), above[j + 1] + cost(x, ""), row[j] + cost("", y)))
    return row[-1]


def is_analogy(a, b, c, d, cost=unit_cost):
    sides = ((a, b), (c, d)), ((a, c), (b, d)), ((b, c), (a, d))
    return all(levenshtein(*one, cost) == levenshtein(*other, cost) for one, other in sides)


def solutions(a, b, c, cost=unit_cost):
    """Tries every string that is short enough to lie at the right distances."""
    symbols = sorted(set(a + b + c))
    cheapest = min((cost("", symbol) for symbol in symbols), default=1)
    longest = min(
        len(term) + levenshtein(*others, cost) // cheapest
        for term, others in ((a, (b, c)), (b, (a, c)), (c, (a, b)))
    )
    strings = ("".join(s) for n in range(int(longest) + 1) for s in product(symbols, repeat=n))
    return {d for d in strings if is_analogy(a, b, c, d, cost)}


@cache
def swaps(a, b, c, d):
    """Whether the terms cut into pieces with (a, d) = (b, c) or (c, b) in each."""
    if not a + b + c + d:
        return True
    return any(
        (a and x and a[0] == x[0] and swaps(a[1:], x[1:], y, d))
        or (d and x and d[0] == x[0] and swaps(a, x[1:], y, d[1:]))
        for x, y in ((b, c), (c, b))
    )


@cache
def interpreted(kernel):
    """A kernel as plain Python, and likewise all that it calls."""
    function = getattr(kernel, "py_func", kernel)
    names = {
        name: interpreted(value) if hasattr(value, "py_func") else value
        for name, value in function.__globals__.items()
        if name in function.__code__.co_names
    }
    return FunctionType(function.__code__, names)


def _runs(a, b):
    """Maximal common stretches as (end in a, end in b, length), from the prefix to the suffix."""

    def back(i, j):
        return back(i - 1, j - 1) + 1 if i and j and a[i - 1] == b[j - 1] else 0

    head = max(n for n in range(min(len(a), len(b)) + 1) if a[:n] == b[:n])
    inner = [
        (i, j, back(i, j))
        for i, j in product(range(head + 1, len(a) + 1), range(head + 1, len(b) + 1))
        if back(i, j) and a[i : i + 1] != b[j : j + 1]
    ]
    return [(head, head, head), *inner, (len(a), len(b), back(len(a), len(b)))]


def _landings(a, b, c, change, reached):
    """(price, end in C, text) for each way to carry a change over, from `reached` on."""
    x, y, z = (np.array([*map(ord, term)], np.int64) for term in (a, b, c))
    lost, new = a[change.i : change.i2], b[change.j : change.j2]
    place = interpreted(changes.place_of)(x, change)
    row, context = 2 * place + bool(new), (CODE_POINT_SOUNDS, PRICES)
    base = interpreted(changes.change_price)(PRICES, place, len(lost), len(new))
    echo = interpreted(changes.echo_of)(x, y, change)
    repeated = interpreted(changes.repetition_lost)
    for k in range(reached, len(c) + 1):
        ways = [(0, len(lost), True, bool(lost))] if c.startswith(lost, k) else []
        if lost and lost != a:
            ways.append((TABLE["skip"][row], 0, False, False))
            ways += [(TABLE["add"][row], 0, True, False)] if new else []
            if k + len(lost) <= len(c):
                mismatch = interpreted(changes.mismatch_price)(x, z, change, k, *context)
                ways.append((TABLE["overwrite"][row] + mismatch, len(lost), True, False))
                if repeated(x, z, change, k):
                    size = repeated(x, x, change, change.i)
                    ways.append((TABLE["unrepeat"][size > 1], len(lost), True, False))
        for price, width, applies, anywhere in ways:
            k2 = k + width
            if not anywhere and ((place == PREFIX and k) or (place == SUFFIX and k2 < len(c))):
                continue
            price += base + interpreted(changes.landing_price)(x, z, change, k, k2, *context)
            price += TABLE["no_stem"][0] * (k == reached and change.i > 0)
            first = last = case = 0
            if echo and applies:
                first, last, case = interpreted(changes.copy_of)(
                    x, y, z, change, echo, k, k2, *context
                )
            yield price + max(case, 0), k2, c[reached:k] + (new if applies else "")
            if last > first:
                copied = new[:-echo] + c[first:last] if echo > 0 else c[first:last] + new[-echo:]
                yield price + max(-case, 0), k2, c[reached:k] + copied


def priced_candidates(a, b, c):
    """The least price of every text that the search could give, with no bound and no beam."""
    runs = _runs(a, b)

    @cache
    def onward(run, entered, reached):
        if run == len(runs) - 1:
            return {c[reached:]: 0}
        i, j, _ = runs[run]
        prices = {}
        for later, (i2, j2, length) in list(enumerate(runs))[run + 1 :]:
            if later < len(runs) - 1 and (i2 <= i or j2 <= j):
                continue
            overlap = max(0, i - i2 + length, j - j2 + length)
            for slide in range(overlap + 1):
                if run and i - slide <= entered:
                    break
                kept = length - overlap + slide
                change = Change(i - slide, i2 - kept, j - slide, j2 - kept)
                for price, k2, text in _landings(a, b, c, change, reached):
                    for rest, more in onward(later, change.i2, k2).items():
                        prices[text + rest] = min(prices.get(text + rest, np.inf), price + more)
        return prices

    return onward(0, 0, 0)
