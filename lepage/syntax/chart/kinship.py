"""Word vectors as the likeness of words: bank words vote for the tags of words near them.

The vote is a ridge regression from vectors to tags. That is the same as a vote of all bank words,
each weighted by its likeness to the word, with likeness measured after whitening the vectors.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from lepage.errors import InputError, LimitError
from lepage.syntax.chart.tables import Floats, Ints, Keys, find_all, make_table
from lepage.syntax.chart.words import COLUMNS, word_keys

MAX_DIMENSIONS = 4096

_RIDGE = 1.0
_BANDS, _LEAST_SECOND = 5, 0.15
_ATOMS = slice(COLUMNS["kin"], COLUMNS["second"] + 1)


class WordVectors(Protocol):
    """What the parser needs of vectors. `lepage.Vectors` has it."""

    @property
    def matrix(self) -> NDArray[Any]:
        """A row for each word."""

    def find(self, word: str, /) -> int | None:
        """The row of a word, if it has one."""


class Kinship(NamedTuple):
    """``weights`` turn a vector into votes for tags. ``table`` has the bank's own words, whose
    ``atoms`` come from the votes of the other words, so that they stand for unseen ones."""

    weights: Floats
    table: Keys
    atoms: Keys


NO_KINSHIP = Kinship(
    np.empty((0, 0), np.float32), np.full((1, 2), -1, np.int64), np.zeros((1, 3), np.int64)
)


def check_vectors(vectors: Any) -> None:
    if not callable(getattr(vectors, "find", None)) or np.ndim(getattr(vectors, "matrix", 0)) != 2:
        raise InputError(f"vectors must come from lepage.Vectors.load, not be {vectors!r:.60}")
    if (dimensions := vectors.matrix.shape[1]) > MAX_DIMENSIONS:
        raise LimitError(
            f"the vectors have {dimensions:,} dimensions, and the parser's limit is "
            f"{MAX_DIMENSIONS:,}"
        )


def _rows(vectors: WordVectors, words: Sequence[str]) -> Keys:
    return np.array([-1 if (row := vectors.find(w)) is None else row for w in words], np.int64)


def _terms(vectors: WordVectors, rows: Keys) -> Floats:
    terms = np.ones((len(rows), vectors.matrix.shape[1] + 1), np.float32)
    terms[:, 1:] = vectors.matrix[rows]
    terms[:, 1:] /= np.linalg.norm(terms[:, 1:], axis=1, keepdims=True).clip(1e-30)
    terms[rows < 0] = 0
    return terms


def terms_of(vectors: WordVectors | None, words: Sequence[str]) -> Floats | None:
    """For each word, a 1 and then its unit vector; or zeros, if it has none."""
    return None if vectors is None else _terms(vectors, _rows(vectors, words))


def digest_of(vectors: WordVectors, words: Sequence[str]) -> str:
    """A hash of all that a bank with these words takes from the vectors."""
    rows = _rows(vectors, words)
    return hashlib.sha256(rows.tobytes() + _terms(vectors, rows).tobytes()).hexdigest()


def _atoms(votes: Floats) -> Keys:
    """The tag with most votes; that with the band of its share; and that with any runner-up."""
    votes = np.pad(votes, ((0, 0), (0, 1)), constant_values=-1)  # A bank may have a single tag.
    tags = np.argsort(-votes, axis=1, kind="stable")[:, :2]
    (first, second), (share, rest) = tags.T + 1, np.take_along_axis(votes, tags, axis=1).T
    band = (share * _BANDS).clip(0, _BANDS - 1).astype(np.int64)
    runner_up = np.where(rest > _LEAST_SECOND, second, 0)
    return np.column_stack([first, first * _BANDS + band, first << 32 | runner_up])


def learn_kinship(vectors: WordVectors, words: Sequence[str], atoms: Keys, tags: Ints) -> Kinship:
    """Fit the vote on the bank's running words; each distinct vector counts once.

    Without word i, the fitted votes p become (p - h * own tags) / (1 - h), for its leverage h.
    """
    keys, firsts, word = np.unique(word_keys(atoms), return_index=True, return_inverse=True)
    rows = _rows(vectors, [words[first] for first in firsts])
    distinct, voter = np.unique(rows, return_inverse=True)
    own = np.zeros((len(distinct), tags.max() + 1), np.float32)
    np.add.at(own, (voter[word], tags), 1)
    own /= own.sum(axis=1, keepdims=True)
    terms = _terms(vectors, distinct)
    inverse = np.linalg.inv(terms.T @ terms + _RIDGE * np.eye(terms.shape[1])).astype(np.float32)
    weights = inverse @ (terms.T @ own)
    leverage = np.einsum("ij,ij->i", terms @ inverse, terms)[:, None]
    found = _atoms((terms @ weights - leverage * own) / (1 - leverage))[voter]
    return Kinship(weights, make_table(keys[rows >= 0]), np.vstack([found[rows >= 0], [[0, 0, 0]]]))


def add_kin(kinship: Kinship, atoms: Keys, places: Ints, terms: Floats | None = None) -> None:
    """Fill in the atoms of bank words, and with their ``terms``, those of other words."""
    if not len(kinship.weights):
        return
    found = find_all(kinship.table, word_keys(atoms[places]))
    atoms[places, _ATOMS] = kinship.atoms[found]
    if terms is not None:
        unseen = (found < 0) & (terms[:, 0] > 0)
        atoms[places[unseen], _ATOMS] = _atoms(terms[unseen] @ kinship.weights)
