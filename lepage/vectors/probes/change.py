"""Two spaces of one language: orthogonal Procrustes alignment, and how far each word moved."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lepage.errors import InputError, require_count
from lepage.vectors.arrays import UNKNOWN, Floats, Rows
from lepage.vectors.probes.lookup import Lookup, Words, listed, some
from lepage.vectors.space import Vectors

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Shift:
    """A word's cosine distance from its old place, and its nearest words then and now.

    `rank` is 1 for the word that moved furthest, of `among` words.
    """

    word: str
    distance: float
    rank: int
    among: int
    old: Words
    new: Words


def shared_rows(old: Vectors, new: Vectors, among: int | None = None) -> tuple[Rows, Rows]:
    """The rows, in each space, of the words that both have among their first."""
    for space in (old, new):
        Lookup(space)
    if among is not None:
        require_count("among", among)
    rows = new.rows(old.words[:among], exact_case=True)
    is_shared = (rows != UNKNOWN) & (rows < (among or len(new))) & (old.norms[:among] > 0)
    return np.flatnonzero(is_shared), rows[is_shared]


def _blocks(rows: tuple[Rows, Rows]) -> list[Rows]:
    return np.array_split(np.stack(rows), 1 + len(rows[0]) // _ROWS_AT_ONCE, axis=1)


def rotation(old: Vectors, new: Vectors, rows: tuple[Rows, Rows]) -> Floats:
    """The orthogonal R that minimises |old R - new| on unit vectors: U V' of old' new = U S V'."""
    if old.dimension != new.dimension:
        raise InputError(
            f"the spaces have {old.dimension} and {new.dimension} dimensions; train them alike"
        )
    if len(rows[0]) <= old.dimension:
        raise InputError(
            f"the spaces share {len(rows[0]):,} words, too few to align {old.dimension:,} "
            "dimensions; train on more text or with fewer --dimensions"
        )
    product = np.zeros((old.dimension, old.dimension))
    for before, after in _blocks(rows):
        product += old.unit(before).T @ new.unit(after)
    left, _, right = np.linalg.svd(product)
    turn: Floats = (left @ right).astype(np.float32)
    return turn


def distances(old: Vectors, new: Vectors, rows: tuple[Rows, Rows], turn: Floats) -> Floats:
    """The cosine distance between each old row, once turned, and its new one."""
    cosines = [(old.unit(a) @ turn * new.unit(b)).sum(axis=1) for a, b in _blocks(rows)]
    found: Floats = (1 - np.concatenate(cosines)).clip(0, 2)
    return found


def align(old: Vectors, new: Vectors, *, among: int | None = None) -> Vectors:
    """`old`, turned to fit `new` on their shared words. Cosines within it stay as they were.

    `among` fits on the first words of each space alone, which are usually the commonest.

    >>> old = Vectors(list("abc"), [[1, 0], [0, 2], [1, 1]])
    >>> align(old, Vectors(list("abc"), [[0, 1], [-2, 0], [-1, 1]]))["b"].round(4) + 0
    array([-2.,  0.], dtype=float32)
    """
    turn = rotation(old, new, shared_rows(old, new, among))
    return Vectors(old.words, old.matrix @ turn)


def _nearest(space: Vectors, rows: Rows, top: int) -> list[Words]:
    found = space.nearest_rows(rows, top)[0].tolist() if top else [[] for _ in rows]
    return [tuple(space.words[row] for row in own if row != UNKNOWN) for own in found]


def displacement(
    old: Vectors,
    new: Vectors,
    words: Iterable[str] | None = None,
    *,
    top: int | None = 20,
    among: int | None = None,
    neighbours: int = 5,
) -> list[Shift]:
    """How far `words` moved, or else the `top` words that moved furthest (None for all).

    The spaces are aligned first. `among` fits and ranks on the first words of each alone.

    >>> places = np.random.default_rng(0).normal(size=(30, 3))
    >>> old = Vectors(map(str, range(30)), places)
    >>> places[7] *= -1
    >>> displacement(old, Vectors(old.words, places[:, ::-1]), top=1, neighbours=0)
    [Shift(word='7', distance=2.0, rank=1, among=30, old=(), new=())]
    """
    require_count("neighbours", neighbours, 0)
    if top is not None:
        require_count("top", top)
    rows = shared_rows(old, new, among)
    turn = rotation(old, new, rows)
    every = distances(old, new, rows, turn).round(5)
    if words is None:
        order = np.argsort(-every, kind="stable")[:top]
        chosen = rows[0][order], rows[1][order]
    else:
        words = listed(words, "the words")
        before, after = Lookup(old).rows(words), Lookup(new).rows(words)
        known = (before != UNKNOWN) & (after != UNKNOWN)
        missing = [word for word, found in zip(words, known, strict=True) if not found]
        if not known.any():
            raise InputError(f"none of the words is in both spaces: {some(missing)}")
        if missing:
            logging.getLogger("lepage").warning("not in both spaces: %s", some(missing))
        chosen = before[known], after[known]
    moved = distances(old, new, chosen, turn).round(5)
    ranks = 1 + len(every) - np.sort(every).searchsorted(moved + np.float32(5e-6), "right")
    nearest = _nearest(old, chosen[0], neighbours), _nearest(new, chosen[1], neighbours)
    return [
        Shift(old.words[row], round(float(distance), 5), int(rank), len(every), then, now)
        for row, distance, rank, then, now in zip(chosen[0], moved, ranks, *nearest, strict=True)
    ]
