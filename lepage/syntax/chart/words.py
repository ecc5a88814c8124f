"""What makes two words alike: spelling, shape, endings, and the tags that they have in the bank."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lepage.metric.arrays import intern
from lepage.syntax.chart.tables import Ints, Keys, find_all, joined, make_table, text_keys

_SPELLING = ("word", "lower", "shape", "end1", "end2", "end3", "end4", "start1", "start3", "stem")
_LEARNT = ("usual", "all", "tag", "kin", "sure", "second")
COLUMNS = {name: place for place, name in enumerate(_SPELLING + _LEARNT)}
"""The atoms of a word. ``usual`` and ``all`` are its commonest tag and its set of tags, and the
last three come from vectors."""

MARGIN = 2
"""Empty rows around a sentence, so that cues can look past its ends."""

_RARE = 3


def shape(word: str) -> str:
    """The kinds of character in a word, without repeats.

    >>> shape("Jean-Luc"), shape("1,200"), shape("猫")
    ('Aa-Aa', '0,0', 'x')
    """
    kinds = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "x", "Lm": "", "Mn": "", "Mc": "", "Nd": "0"}
    return re.sub(r"(.)\1+", r"\1", "".join(kinds.get(unicodedata.category(c), c) for c in word))


@lru_cache(maxsize=50_000)
def _spelling(word: str) -> Keys:
    lower = word.lower()
    endings = (lower[-size:] for size in (1, 2, 3, 4))
    return text_keys((word, lower, shape(word), *endings, word[:1], lower[:3], lower[:5]))


def spell(sentences: Sequence[Sequence[str]]) -> tuple[Keys, Ints]:
    """A row of atoms for each word, with margins around each sentence, and the words' rows."""
    sizes = np.array([len(words) for words in sentences])
    margins = MARGIN * np.repeat(np.arange(1, len(sizes) + 1), sizes)
    places = (np.arange(sizes.sum()) + margins).astype(np.int32)
    atoms = np.zeros((places[-1] + 1 + MARGIN, len(COLUMNS)), np.int64)
    distinct, numbers = intern([word for words in sentences for word in words])
    atoms[places, : len(_SPELLING)] = np.array(list(map(_spelling, distinct)))[numbers]
    return atoms, places


class Habits(NamedTuple):
    """The ``usual`` and ``all`` atoms of the words that are not rare in the bank."""

    table: Keys
    atoms: Keys


def word_keys(atoms: Keys) -> Keys:
    return joined(atoms[:, COLUMNS["word"]], atoms[:, COLUMNS["lower"]])


def learn_habits(atoms: Keys, tags: Ints) -> Habits:
    """Collect the tags of each word. Rare words get none, so that they stand for unseen ones."""
    keys, word, counts = np.unique(word_keys(atoms), return_inverse=True, return_counts=True)
    size = int(tags.max()) + 1
    pairs, together = np.unique(word * size + tags, return_counts=True)
    order = np.argsort(together, kind="stable")
    word, tag = np.divmod(pairs[order], size)
    habits = np.zeros((len(keys), 2), np.int64)
    habits[word, 0] = tag + 1
    typical = together[order] * 30 >= counts[word]
    np.bitwise_xor.at(habits[:, 1], word[typical], joined(tag + 1, tag)[typical])
    common = counts >= _RARE
    # The last row answers for a word that the table lacks.
    return Habits(make_table(keys[common]), np.vstack([habits[common], [[0, 0]]]))


def add_habits(habits: Habits, atoms: Keys, places: Ints) -> None:
    """Fill in the ``usual`` and ``all`` atoms; a rare word's shape and ending stand in for them."""
    words = atoms[places]
    found = habits.atoms[find_all(habits.table, word_keys(words))]
    shapes, endings = words[:, COLUMNS["shape"]], words[:, COLUMNS["end1"]]
    atoms[places, COLUMNS["usual"]] = np.where(found[:, 0], found[:, 0], shapes)
    atoms[places, COLUMNS["all"]] = np.where(found[:, 0], found[:, 1], joined(shapes, endings))


def entry_keys(atoms: Keys, tags: Ints) -> Keys:
    """For each tagged word, keys for ever closer likenesses: ending, set of tags, spelling."""
    shapes, endings, every, lower = (
        atoms[:, COLUMNS[c]] for c in ("shape", "end2", "all", "lower")
    )
    return np.stack(
        [joined(tags, shapes, endings), joined(tags, every, tags), joined(tags, lower)], 1
    )


def find_entries(lexicon: Keys, keys: Keys, tags: Ints, symbols: int) -> Ints:
    """Each tag's symbol, then its keys' entries, numbered after the symbols (-1 if unseen)."""
    found = find_all(lexicon, keys.ravel()).reshape(keys.shape)
    return np.column_stack([tags, np.where(found < 0, -1, found + symbols)])
