"""Kernels that give each answer its six distances and its kind."""

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.ranking import Answers
from lepage.compiled import inner, lean
from lepage.metric.strings import Masks, Row, unit_distance, weighted_distance
from lepage.metric.symbols import Offsets, Symbols
from lepage.metric.weights import NO_CUTOFF, Costs

EXACT, PROPORTIONAL, APPROXIMATE = range(3)
KIND = 6
# The terms of each distance, in the order of `Distances`.
_PAIRS = (0, 1), (2, 3), (0, 2), (1, 3), (1, 2), (0, 3)


@inner
def _swaps(a: Symbols, b: Symbols, c: Symbols, d: Symbols, reached: NDArray[np.bool_]) -> bool:
    """Whether the terms cut into pieces that swap: whether A and D interleave as B and C can.

    `reached[j, k]` holds for `a[:i]`, `b[:j]`, `c[:k]` and `d[:j + k - i]`. A step matches a
    symbol of B or C with one of A, which moves to the next i, or with one of D.
    """
    if len(a) + len(d) != len(b) + len(c):
        return False
    for i in range(len(a) + 1):
        now, before, alive = reached[i % 2], reached[1 - i % 2], False
        for j in range(len(b) + 1):
            for k in range(len(c) + 1):
                n = j + k - i
                here = i == 0 and n == 0
                if i > 0 and 0 <= n <= len(d):
                    here |= j > 0 and before[j - 1, k] and a[i - 1] == b[j - 1]
                    here |= k > 0 and before[j, k - 1] and a[i - 1] == c[k - 1]
                if 0 < n <= len(d):
                    here |= j > 0 and now[j - 1, k] and d[n - 1] == b[j - 1]
                    here |= k > 0 and now[j, k - 1] and d[n - 1] == c[k - 1]
                now[j, k] = here
                alive |= here
        if not alive:
            return False
    return bool(reached[len(a) % 2, len(b), len(c)])


@lean
def label(
    symbols: Symbols,
    starts: Offsets,
    answers: Answers,
    costs: Costs,
    unit: bool,
    scratch: tuple[Masks, Row, NDArray[np.bool_]],
    out: NDArray[np.int64],
) -> None:
    """Fill a row of `out` for each answer: six scaled distances, then the kind."""
    masks, row, reached = scratch
    for equation in range(len(starts) // 3):
        at = 3 * equation
        a = symbols[starts[at] : starts[at + 1] - 1]
        b = symbols[starts[at + 1] : starts[at + 2] - 1]
        c = symbols[starts[at + 2] : starts[at + 3] - 1]
        for n in range(answers.firsts[equation], answers.firsts[equation + 1]):
            terms = a, b, c, answers.text[answers.ends[n] : answers.ends[n + 1] - 1]
            for pair in range(6):
                first, second = terms[_PAIRS[pair][0]], terms[_PAIRS[pair][1]]
                if unit:
                    out[n, pair] = unit_distance(first, second, masks, row)
                else:
                    out[n, pair] = weighted_distance(first, second, costs, NO_CUTOFF, row)
            if out[n, 0] == out[n, 1] and out[n, 2] == out[n, 3] and out[n, 4] == out[n, 5]:
                out[n, KIND] = EXACT
            elif not answers.forced[n] or _swaps(a, b, c, terms[3], reached):
                out[n, KIND] = PROPORTIONAL
            else:
                out[n, KIND] = APPROXIMATE
