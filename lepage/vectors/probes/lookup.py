"""Finds the words of a list among the vectors, and keeps track of those that are not there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lepage.errors import InputError, LimitError
from lepage.vectors.arrays import UNKNOWN, Rows
from lepage.vectors.space import Vectors

Doubles: TypeAlias = NDArray[np.float64]
Words: TypeAlias = tuple[str, ...]
Pair: TypeAlias = tuple[str, str]

FLAT = 1e-6
"""Cosines that differ by less than this differ by rounding alone."""


def listed(items: Any, name: str) -> list[Any]:
    """The items as a list. A lone string is refused: its letters would pass for words."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError(f"{name} must be a list, not {items!r:.60}")
    return list(items)


def some(words: Sequence[str], most: int = 8) -> str:
    """The first few words, for a message.

    >>> some(["a", "b", "c"], 2)
    "'a', 'b' and 1 more"
    """
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(f"{word!r:.40}" for word in words[:most]) + more


def require_at_most(count: int, most: int, what: str) -> None:
    if count > most:
        raise LimitError(f"there are {count:,} {what}, and the limit is {most:,}")


class Lookup:
    """A phrase is also sought with _ for its spaces, as word2vec spells it."""

    def __init__(self, vectors: Vectors, exact_case: bool = False) -> None:
        if not isinstance(vectors, Vectors):
            raise InputError(f"give vectors from Vectors.load, not {type(vectors).__name__}")
        self._vectors, self._exact_case = vectors, exact_case
        self._missing: dict[str, None] = {}

    @property
    def missing(self) -> Words:
        """The words that were sought and not found, in order."""
        return tuple(self._missing)

    def rows(self, words: Any, name: str = "the words") -> Rows:
        """The row of each word, or -1."""
        words = listed(words, name)
        rows = self._vectors.rows(words, self._exact_case)
        for place in np.flatnonzero(rows == UNKNOWN):
            row = self._vectors.find(words[place].replace(" ", "_"), self._exact_case)
            if row is None:
                self._missing[words[place]] = None
            else:
                rows[place] = row
        return rows

    def unit(self, rows: Rows) -> Doubles:
        return self._vectors.unit(rows).astype(np.float64)

    def words(self, words: Any, name: str = "the words", least: int = 1) -> tuple[Words, Doubles]:
        """The distinct words that have a vector, and those vectors at length 1."""
        words = listed(words, name)
        found = dict(zip(words, self.rows(words).tolist(), strict=True))
        known = {word: row for word, row in found.items() if row != UNKNOWN}
        self.require(len(known), least, name, [word for word in found if word not in known])
        return tuple(known), self.unit(np.array(list(known.values()), np.int64))

    def pair_rows(self, pairs: Any, name: str = "the pairs") -> Rows:
        """Two rows for each pair."""
        pairs = [listed(pair, f"each of {name}") for pair in listed(pairs, name)]
        if any(len(pair) != 2 for pair in pairs):
            raise InputError(f"each of {name} must have two words")
        return self.rows(word for pair in pairs for word in pair).reshape(-1, 2)

    def pairs(self, pairs: Any, least: int = 1) -> tuple[tuple[Pair, ...], Doubles]:
        """The distinct pairs of two different vectors, and those as [pair, side, dimension]."""
        pairs = listed(pairs, "the pairs")
        found = zip(pairs, self.pair_rows(pairs).tolist(), strict=True)
        known = {(a, b): rows for (a, b), rows in found if UNKNOWN not in rows and len({*rows}) > 1}
        self.require(len(known), least, "the pairs", self.missing)
        return tuple(known), self.unit(np.array(list(known.values()), np.int64))

    @staticmethod
    def require(count: int, least: int, name: str, missing: Sequence[str]) -> None:
        if count < least:
            lacking = f"; they lack {some(missing)}" if missing else ""
            raise InputError(
                f"the vectors have {count} of {name}, and this needs {least} or more{lacking}"
            )
