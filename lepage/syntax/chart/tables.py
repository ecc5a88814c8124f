"""Hash tables on 64-bit keys, as arrays that kernels read and the cache stores."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from lepage.compiled import inline, kernel

Ints: TypeAlias = NDArray[np.int32]
Keys: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]


def text_keys(texts: Iterable[str]) -> Keys:
    """A key for each text that, unlike ``hash``, is the same in every process."""
    return np.array([crc32(text.encode(errors="replace")) + 1 for text in texts], np.int64)


@inline
def mix(a: Any, b: Any) -> Any:
    """The key of the ordered pair of keys (a, b)."""
    x = (np.uint64(a) * np.uint64(0x9E3779B97F4A7C15)) ^ np.uint64(b)
    x = (x ^ (x >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return np.int64((x ^ (x >> np.uint64(29))) >> np.uint64(1))


@kernel
def mix_all(a: Keys, b: Keys) -> Keys:
    """``mix`` of each pair."""
    mixed = np.empty(len(a), np.int64)
    for i in range(len(a)):
        mixed[i] = mix(a[i], b[i])
    return mixed


def joined(*columns: NDArray[Any]) -> Keys:
    """One key for each row of the columns."""
    keys = columns[0].astype(np.int64)
    for column in columns[1:]:
        keys = mix_all(keys, column.astype(np.int64))
    return keys


def distinct(keys: Keys) -> Keys:
    """The distinct keys, sorted. ``np.unique`` hashes them first, which is several times slower."""
    keys = np.sort(keys)
    return np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))


@inline
def slot_of(table: Keys, key: Any) -> Any:
    """The row of the table that holds the key, or else the free row where it belongs."""
    mask = len(table) - 1
    slot = key & mask
    while table[slot, 1] >= 0 and table[slot, 0] != key:
        slot = (slot + 1) & mask
    return slot


@inline
def find(table: Keys, key: Any) -> Any:
    """The number that the table has for the key, or -1."""
    return table[slot_of(table, key), 1]


@kernel
def _visit(table: Keys, keys: Keys, insert: bool) -> Ints:
    """The number of each key; with ``insert``, a new key is numbered by its place in ``keys``."""
    numbers = np.empty(len(keys), np.int32)
    for i in range(len(keys)):
        slot = slot_of(table, keys[i])
        if insert and table[slot, 1] < 0:
            table[slot, 0] = keys[i]
            table[slot, 1] = i
        numbers[i] = table[slot, 1]
    return numbers


def make_table(keys: Keys) -> Keys:
    """A table from each key to the place where it first occurs. Keys come from ``mix``."""
    table = np.full((1 << (2 * len(keys) + 1).bit_length(), 2), -1, np.int64)
    _visit(table, keys, True)
    return table


def find_all(table: Keys, keys: Keys) -> Ints:
    """``find`` for each key."""
    return _visit(table, keys, False)


def extended(table: Keys, keys: Keys, first: int) -> Keys:
    """A new table that has these distinct keys too, those that are new numbered from ``first``."""
    old, new = table[table[:, 1] >= 0], keys[find_all(table, keys) < 0]
    wider = make_table(np.concatenate([old[:, 0], new]))
    wider[:, 1] = np.concatenate([old[:, 1], first + np.arange(len(new)), [-1]])[wider[:, 1]]
    return wider
