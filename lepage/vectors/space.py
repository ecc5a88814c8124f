"""`Vectors`: words, each with a vector."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple
from unicodedata import is_normalized

import numpy as np
from numpy.typing import ArrayLike

from lepage.errors import InputError, LimitError, require_count
from lepage.files import PathLike
from lepage.metric.symbols import nfc
from lepage.vectors import storage
from lepage.vectors.arrays import UNKNOWN, Floats, Rows, lengths_of
from lepage.vectors.sources import WORD2VEC, locate

MAX_TOP = 10_000
_MOVED_AT_ONCE = 4096


class Neighbour(NamedTuple):
    """A word of a ranking, with the score that put it there."""

    word: str
    score: float


class Vectors:
    """Words with a vector each. It does not change, so threads may share it.

    `words` are distinct and in composed form; of a repeated word, the first is kept. `matrix` has
    their vectors as they were given, in 32 bits, and `norms` the lengths of those. An array of
    that type is used without a copy, so leave it as it is.

    >>> vectors = Vectors(["cat", "Dog", "car"], [[2, 0], [3, 1], [0, 1]])
    >>> vectors.nearest("cat", top=1)
    [Neighbour(word='Dog', score=0.94...)]
    >>> vectors.find("dog"), "bird" in vectors
    (1, False)
    """

    words: tuple[str, ...]
    matrix: Floats
    norms: Floats
    origin: str | None = None
    """For vectors from the cache, a name for the state of their file."""

    def __init__(self, words: Iterable[str], matrix: ArrayLike) -> None:
        if isinstance(words, str) or not isinstance(words, Iterable):
            raise InputError(f"words must be a list of strings, not {type(words).__name__}")
        try:
            with np.errstate(over="ignore"):
                numbers = np.ascontiguousarray(matrix, np.float32)
        except (TypeError, ValueError) as error:
            raise InputError(f"the matrix must be rows of numbers: {error}") from None
        self._take(_checked(list(words), numbers.view(), "the vectors", owned=False))

    def _take(self, space: storage.Space) -> Vectors:
        self.words, self.matrix, self.norms = space
        self.matrix.flags.writeable = self.norms.flags.writeable = False
        return self

    @classmethod
    def load(
        cls,
        source: Any = WORD2VEC,
        matrix: ArrayLike | None = None,
        *,
        encoding: str = "utf-8",
        limit: int | None = None,
    ) -> Vectors:
        """Vectors from "word2vec", a file, a gensim model, or words with a matrix.

        A file is word2vec text or binary, GloVe or fastText .vec, and may be compressed. A large
        one comes from a memory-mapped cache after the first time. `limit` keeps its first words.
        """
        if limit is not None:
            require_count("limit", limit)
        if not isinstance(source, str | os.PathLike) or matrix is not None:
            if isinstance(source, Vectors) and limit is None:
                return source
            whole = cls(*_in_memory(source, matrix))
            return whole if limit is None else cls(whole.words[:limit], whole.matrix[:limit])
        place = locate(source)
        entry = storage.Entry(place, encoding, limit)
        if (space := entry.recall()) is None:
            from lepage.vectors.reading import read_vectors

            try:
                space = _checked(*read_vectors(place, encoding, limit), str(place), owned=True)
            except MemoryError:
                raise LimitError(
                    f"{place} does not fit in memory; --limit keeps only its first words"
                ) from None
            entry.store(space)
        vectors = cls.__new__(cls)._take(space)
        vectors.origin = entry.origin
        return vectors

    def save(self, path: PathLike) -> None:
        """Write word2vec's binary format if the name ends in .bin, or else text; .gz compresses."""
        storage.save(self.words, self.matrix, path)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Any:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.find(word) is not None

    def __getitem__(self, word: str) -> Floats:
        vector: Floats = self.matrix[self.row(word)]
        return vector

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words in {self.dimension:,} dimensions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.words, self.matrix)

    @property
    def dimension(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def _exact(self) -> dict[str, int]:
        index = dict(zip(self.words, range(len(self)), strict=True))
        for row in np.flatnonzero(self.norms == 0):
            del index[self.words[row]]
        return index

    @cached_property
    def _folded(self) -> dict[str, int]:
        """The first row of each word that folding changes."""
        rows = reversed(self._exact.items())
        return {folded: row for word, row in rows if (folded := word.lower()) != word}

    def find(self, word: str, exact_case: bool = False) -> int | None:
        """The row of the word as written, or else in lower case, or else its first in any case.

        A word whose vector is all zero has no direction, and counts as unknown.
        """
        if not isinstance(word, str):
            raise InputError(f"a word is a string, not {word!r:.60}")
        row = self._exact.get(word)
        if row is None:
            row = self._exact.get(word := nfc(word))
        if row is None and not exact_case:
            row = self._exact.get(folded := word.lower(), None)
            return self._folded.get(folded) if row is None else row
        return row

    def row(self, word: str, exact_case: bool = False) -> int:
        """As `find`, but an unknown word is an error."""
        if (row := self.find(word, exact_case)) is None:
            raise InputError(f"the vectors do not have the word {word!r}")
        return row

    def rows(self, words: Iterable[str], exact_case: bool = False) -> Rows:
        """The row of each word, or -1."""
        words = list(words)
        try:
            found = {word: self.find(word, exact_case) for word in set(words)}
        except TypeError:
            raise InputError("each word must be a string") from None
        known = {word: UNKNOWN if row is None else row for word, row in found.items()}
        return np.fromiter(map(known.__getitem__, words), np.int64, len(words))

    def unit(self, rows: Any) -> Floats:
        """The vectors of these rows at length 1. Row -1, an unknown word, gives zeros."""
        rows = np.asarray(rows, np.int64)
        lengths = np.where((rows >= 0) & (self.norms[rows] > 0), self.norms[rows], np.inf)
        unit: Floats = self.matrix[rows] / lengths[..., None]
        return unit

    def nearest(
        self, target: str | ArrayLike, top: int = 10, *, exact_case: bool = False
    ) -> list[Neighbour]:
        """The words with the highest cosine to a vector, or to a word other than themselves."""
        from lepage.vectors.search import SUM, queries, search

        require_top(top)
        row, extra = len(self), None
        if isinstance(target, str):
            row = self.row(target, exact_case)
        else:
            extra = Vectors(["the target"], [target]).matrix  # type: ignore[arg-type]
            if extra.shape[1] != self.dimension or not extra.any():
                raise InputError(f"the target must be {self.dimension} numbers, not all zero")
        rows = np.full((1, 3), row)
        found = search(self.matrix, self.norms, queries(SUM, rows, (1, 0, 0), rows), top, extra)
        return self.ranking(found.rows[0], found.scores[0])

    def nearest_rows(self, rows: Any, top: int = 10) -> tuple[Rows, Floats]:
        """For each row, its nearest other rows and their cosines; -1 where there are too few."""
        from lepage.vectors.search import SUM, queries, search

        require_top(top)
        probes = np.repeat(np.asarray(rows, np.int64)[:, None], 3, axis=1)
        return search(self.matrix, self.norms, queries(SUM, probes, (1, 0, 0), probes), top)

    def solve(
        self,
        a: str | Sequence[str],
        b: str | Sequence[str],
        c: str,
        method: str = "3cosadd",
        top: int = 5,
        *,
        exclude: bool = True,
        exact_case: bool = False,
    ) -> list[Neighbour]:
        """The best words for `a : b :: c : ?`, or none if a word is unknown.

        For "3cosavg" and "lrcos", `a` and `b` may be lists, which make several example pairs.
        Without `exclude`, the words of the question may be answers.

        >>> words = ["man", "woman", "king", "queen"]
        >>> Vectors(words, [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1]]).solve(*words[:3])
        [Neighbour(word='queen', score=0.95...)]
        """
        from lepage.vectors.solving import pose

        require_top(top)
        posed = pose(self, a, b, c, method, exclude, exact_case)
        return posed.best(top) if posed else []

    def solve_many(
        self,
        triples: Iterable[Sequence[str]],
        method: str = "3cosadd",
        *,
        exclude: bool = True,
        exact_case: bool = False,
    ) -> list[str | None]:
        """The best word for each `(a, b, c)`, or None if one of its words is unknown.

        >>> vectors = Vectors(["a", "b", "c", "d"], [[1, 0], [0, 1], [2, 1], [1, 2]])
        >>> vectors.solve_many([("a", "b", "c"), ("a", "b", "e")])
        ['d', None]
        """
        from lepage.vectors.solving import best_rows

        return self.words_of(best_rows(self, triples, method, exclude, exact_case))

    def words_of(self, rows: Rows) -> list[str | None]:
        return [None if row == UNKNOWN else self.words[row] for row in rows.tolist()]

    def ranking(self, rows: Rows, scores: Floats) -> list[Neighbour]:
        pairs = zip(rows.tolist(), scores.tolist(), strict=True)
        return [Neighbour(self.words[row], score) for row, score in pairs if row != UNKNOWN]


def require_top(top: int) -> None:
    require_count("top", top)
    if top > MAX_TOP:
        raise LimitError(f"a ranking of {top:,} words was asked for; the limit is {MAX_TOP:,}")


def _in_memory(source: Any, matrix: ArrayLike | None) -> tuple[Any, Any]:
    source = getattr(source, "wv", source)
    if matrix is not None:
        return source, matrix
    if isinstance(source, Vectors):
        return source.words, source.matrix
    if hasattr(source, "index_to_key"):
        # gensim allows numbers as keys, and keeps spare rows, whose key is None.
        words = [str(key) for key in source.index_to_key if key is not None]
        return words, source.vectors[: len(words)]
    if isinstance(source, dict):
        return list(source), list(source.values())
    if isinstance(source, Sequence) and len(source) == 2 and not isinstance(source[0], str):
        return source[0], source[1]
    raise InputError(
        'vectors come from "word2vec", a file, a gensim KeyedVectors, or words and a matrix, '
        f"not from {type(source).__name__}"
    )


def _checked(words: list[str], matrix: Floats, name: str, owned: bool) -> storage.Space:
    """Compose the words and drop repeated ones; in place, if the matrix is `owned`."""
    if matrix.ndim != 2 or len(matrix) != len(words) or not matrix.size:
        raise InputError(
            f"{name}: each word needs a row of numbers, but there are {len(words):,} words "
            f"and the matrix has the shape {matrix.shape}"
        )
    if not all(issubclass(kind, str) for kind in set(map(type, words))):
        raise InputError(f"{name}: each word must be a string")
    words = list(map(str, words) if is_normalized("NFC", "\n".join(words)) else map(nfc, words))
    norms = lengths_of(matrix)
    if not np.isfinite(norms).all():
        word = words[int(np.isfinite(norms).argmin())]
        raise InputError(f"{name}: the vector of {word!r} is NaN, infinite or too long for 32 bits")
    if len(set(words)) < len(words):
        firsts = dict(zip(reversed(words), reversed(range(len(words))), strict=True))
        kept = np.array(sorted(firsts.values()))
        repeated = next(word for row, word in enumerate(words) if firsts[word] != row)
        logging.getLogger("lepage").warning(
            "%s: %d rows repeat a word, such as %r; the first of each is kept",
            *(name, len(words) - len(kept), repeated),
        )
        out = matrix[: len(kept)] if owned else np.empty((len(kept), matrix.shape[1]), np.float32)
        for start in range(0, len(kept), _MOVED_AT_ONCE):
            out[start : start + _MOVED_AT_ONCE] = matrix[kept[start : start + _MOVED_AT_ONCE]]
        words, matrix, norms = [words[row] for row in kept], out, norms[kept]
    return storage.Space(tuple(words), matrix, norms)
