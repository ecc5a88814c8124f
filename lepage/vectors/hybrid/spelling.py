"""Words as arrays: the change between two of them, and how usual a spelling is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lepage.compiled import inline, lean
from lepage.metric.symbols import Offsets, Symbols, starts_of
from lepage.metric.terms import code_points
from lepage.vectors.arrays import Floats, Rows

GRAMS = 3, 4, 5
"""The lengths of the runs of symbols that are counted. A word's edge is a symbol."""
_CELLS = 1 << 20
_HASH = 1_000_003


class Spellings(NamedTuple):
    """Word `i` is `symbols[starts[i]:starts[i + 1]]`."""

    symbols: Symbols
    starts: Offsets


class Changes(NamedTuple):
    """Pairs of words, by their numbers, and the change from the first to the second.

    A change keeps a stem, at the start of both words or, if `prefixed`, at their end. It takes
    `removed` symbols off the first word. Pairs that make the same change have the same `rule`.
    """

    firsts: Rows
    seconds: Rows
    rules: Rows
    prefixed: Rows
    removed: Rows


def spell(words: Sequence[str]) -> Spellings:
    return Spellings(np.array(code_points("".join(words))), starts_of(words))


@inline
def shared(x: Symbols, y: Symbols, from_end: bool) -> int:
    """The length of the common start, or of the common end."""
    size, most = 0, min(len(x), len(y))
    if from_end:
        while size < most and x[len(x) - 1 - size] == y[len(y) - 1 - size]:
            size += 1
    else:
        while size < most and x[size] == y[size]:
            size += 1
    return size


@lean
def _describe(spellings: Spellings, changes: Changes) -> None:
    """The stem is the longer of the common start and the common end; the rule hashes the rest."""
    symbols, starts = spellings
    for at in range(len(changes.firsts)):
        i, j = changes.firsts[at], changes.seconds[at]
        x, y = symbols[starts[i] : starts[i + 1]], symbols[starts[j] : starts[j + 1]]
        start, end = shared(x, y, False), shared(x, y, True)
        stem, rule = max(start, end), np.int64(1 + (end > start))
        for word in (x, y):
            for place in range(len(word) - stem):
                rule = rule * _HASH + word[place if end > start else stem + place]
            rule = rule * _HASH
        changes.rules[at] = rule
        changes.prefixed[at], changes.removed[at] = end > start, len(x) - stem


def changes_of(spellings: Spellings, firsts: Rows, seconds: Rows) -> Changes:
    changes = Changes(np.array(firsts), np.array(seconds), *np.empty((3, len(firsts)), np.int64))
    _describe(spellings, changes)
    return changes


@inline
def _cell(word: Symbols, end: int, size: int) -> int:
    """Where the run of `size` symbols before `end` is counted."""
    code = np.int64(size)
    for place in range(end - size, end):
        code = code * _HASH + (word[place] if 0 <= place < len(word) else 0)
    return int((code ^ (code >> 23)) & (_CELLS - 1))


@lean
def _count(spellings: Spellings, counts: Floats) -> None:
    symbols, starts = spellings
    for at in range(len(starts) - 1):
        word = symbols[starts[at] : starts[at + 1]]
        for size in GRAMS:
            for end in range(size - 1, len(word) + 2):
                counts[_cell(word, end, size)] += 1


def count_grams(spellings: Spellings) -> Floats:
    """How often each run of symbols occurs, as if in 50,000 words."""
    counts = np.zeros(_CELLS, np.float32)
    _count(spellings, counts)
    return counts * np.float32(50_000 / len(spellings.starts))


@lean
def rarest_grams(spellings: Spellings, changes: Changes, counts: Floats, out: Floats) -> None:
    """For each length, lower `out` to the count of the rarest run that a change makes.

    Those are the runs of the second word that reach beyond the stem.
    """
    symbols, starts = spellings
    for at in range(len(changes.firsts)):
        i, j = changes.firsts[at], changes.seconds[at]
        word = symbols[starts[j] : starts[j + 1]]
        stem = starts[i + 1] - starts[i] - changes.removed[at]
        for which in range(len(GRAMS)):
            size = GRAMS[which]
            first, last = max(size - 1, stem + 1), len(word) + 1
            if changes.prefixed[at]:
                first, last = size - 1, min(len(word) - stem + size - 1, last)
            for end in range(first, last + 1):
                out[which, at] = min(out[which, at], counts[_cell(word, end, size)])
