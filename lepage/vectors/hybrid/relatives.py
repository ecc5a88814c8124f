"""The pairs of a vocabulary that differ by an affix and lie close in meaning.

They are the space's own lexicon of model pairs, found with no knowledge of the language.
"""

from __future__ import annotations

import threading
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lepage.cache import cached, entry_path
from lepage.compiled import lean
from lepage.vectors.arrays import Floats, Rows
from lepage.vectors.hybrid.spelling import (
    Changes,
    Spellings,
    changes_of,
    count_grams,
    shared,
    spell,
)
from lepage.vectors.space import Vectors

_LONGEST_WORD = 100
_LONGEST_AFFIX = 6
_SHORTEST_STEM = 2
_WINDOW = 64
"""How far apart in alphabetical order two relatives may stand."""
_LEAST_USES = 3
"""A change that fewer pairs share is taken for chance."""
_LEAST_CLOSENESS = 0.2
_MOST_PAIRS = 250_000
"""Of more than this, those are kept that are closest and make the most usual changes."""
_SAMPLE = 4096
_AT_ONCE = 256
_WORDS_AT_ONCE = 20_000
_CODE = [Path(__file__), Path(__file__).with_name("spelling.py")]


class Relatives(NamedTuple):
    """The second half of `pairs` is the first half, reversed; `by_rule` sorts by rule and cosine.

    `background` is the mean cosine of two random words, and `grams` counts runs of symbols.
    """

    spellings: Spellings
    pairs: Changes
    cosines: Floats
    by_rule: Rows
    sorted_rules: Rows
    background: float
    grams: Floats

    def span(self, rules: Rows) -> tuple[Rows, Rows]:
        """Where the pairs of each rule start and end in `by_rule`."""
        return self.sorted_rules.searchsorted(rules), self.sorted_rules.searchsorted(rules, "right")

    def usualness(self, rules: Rows) -> Floats:
        """From 0, for a change that no relatives make, to 1 for one that 50 or more do."""
        starts, ends = self.span(rules)
        usual: Floats = np.minimum(np.log1p(ends - starts, dtype=np.float32) / 4, 1)
        return usual


@lean
def _near_in_order(spellings: Spellings, order: Rows, words: int, from_end: bool, out: Rows) -> int:
    """List the pairs that differ by an affix and start among the first `words` of `order`.

    Along a sorted list, what a word shares with later ones never grows, which ends each scan.
    """
    count, (symbols, starts) = 0, spellings
    for place in range(min(words, len(order))):
        x = symbols[starts[order[place]] : starts[order[place] + 1]]
        least = max(_SHORTEST_STEM + from_end, len(x) - _LONGEST_AFFIX)
        for later in range(place + 1, min(place + _WINDOW, len(order))):
            y = symbols[starts[order[later]] : starts[order[later] + 1]]
            stem = shared(x, y, from_end)
            if stem < least:
                break
            shorter, longer = min(len(x), len(y)) - stem, max(len(x), len(y)) - stem
            if longer <= _LONGEST_AFFIX and shorter <= (stem - 2) // (1 + from_end):
                out[count, 0], out[count, 1] = order[place], order[later]
                count += 1
    return count


def _is_word(text: str) -> bool:
    """Large vocabularies are full of numbers and addresses, which have no morphology."""
    return text[:1].isalpha() and len(text) <= _LONGEST_WORD


def _close_pairs(vectors: Vectors, spellings: Spellings, least: float) -> tuple[Rows, Floats]:
    """The pairs that differ by an affix and whose cosine is above `least`, with those cosines."""
    words = vectors.words
    rows = [row for row in np.flatnonzero(vectors.norms).tolist() if _is_word(words[row])]
    pairs, cosines = [np.empty((0, 2), np.int64)], [np.empty(0, np.float32)]
    out = np.empty((_WORDS_AT_ONCE * _WINDOW, 2), np.int64)
    for from_end in (False, True):
        key = (lambda row: words[row][::-1]) if from_end else words.__getitem__
        order = np.array(sorted(rows, key=key), np.int64)
        for first in range(0, len(order), _WORDS_AT_ONCE):
            near = out[: _near_in_order(spellings, order[first:], _WORDS_AT_ONCE, from_end, out)]
            found = np.empty(len(near), np.float32)
            for start in range(0, len(near), _AT_ONCE):
                part = slice(start, start + _AT_ONCE)
                found[part] = np.vecdot(*vectors.matrix[near[part].T])
            found /= vectors.norms[near].prod(axis=1)
            close = (found > least) & (found < 0.9999)
            pairs.append(near[close])
            cosines.append(found[close])
    return np.concatenate(pairs), np.concatenate(cosines)


def _find(vectors: Vectors, spellings: Spellings) -> Relatives:
    centre = vectors.unit(np.arange(0, len(vectors), len(vectors) // _SAMPLE + 1)).mean(axis=0)
    background = min(float(centre @ centre), 0.99)
    least = background + _LEAST_CLOSENESS * (1 - background)
    near, cosines = _close_pairs(vectors, spellings, least)
    rules = changes_of(spellings, *near.T).rules
    _, inverse, uses = np.unique(rules, return_inverse=True, return_counts=True)
    kept = np.flatnonzero(uses[inverse] >= _LEAST_USES)
    kept = kept[
        np.argsort(-cosines[kept] * np.log(uses[inverse[kept]]), kind="stable")[:_MOST_PAIRS]
    ]
    kept = kept[np.argsort(near[kept, 0], kind="stable")]
    pairs = changes_of(spellings, *np.concatenate([near[kept], near[kept, ::-1]]).T)
    cosines = np.tile(cosines[kept], 2)
    by_rule = np.lexsort((-cosines, pairs.rules))
    grams = count_grams(spellings)
    return Relatives(spellings, pairs, cosines, by_rule, pairs.rules[by_rule], background, grams)


def _write(found: Relatives, stream: BinaryIO) -> None:
    np.savez(stream, *found.pairs, *found[2:])


def _read(spellings: Spellings, path: Path) -> Relatives:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        *pairs, cosines, by_rule, rules, background, grams = archive.values()
    return Relatives(spellings, Changes(*pairs), cosines, by_rule, rules, float(background), grams)


_FOUND: WeakKeyDictionary[Vectors, Relatives] = WeakKeyDictionary()
_LOCK = threading.Lock()


def relatives_of(vectors: Vectors) -> Relatives:
    """Found once for a space and kept as long as it lives; on disk too, if the space is."""
    with _LOCK:
        if vectors not in _FOUND:
            spellings = spell(vectors.words)
            find = partial(_find, vectors, spellings)
            if vectors.origin is None:
                _FOUND[vectors] = find()
            else:
                path = entry_path("relatives", ".npz", vectors.origin, code=_CODE)
                _FOUND[vectors] = cached(path, find, partial(_read, spellings), _write)
        return _FOUND[vectors]
