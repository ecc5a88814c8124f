"""Vectors from a corpus: PPMI, its SVD, and skip-gram through gensim."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from lepage.errors import InputError, LimitError, require_count
from lepage.extras import optional
from lepage.vectors.arrays import Floats, Rows
from lepage.vectors.probes.corpora import BREAK, Corpus
from lepage.vectors.probes.lookup import require_at_most
from lepage.vectors.space import Vectors

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    Sparse: TypeAlias = csr_array[np.float32, tuple[int, int]]

METHODS = ("svd", "ppmi", "skip-gram")
MAX_WINDOW = 100
MAX_NUMBERS = 1_000_000_000
"""The most words times dimensions."""

_DIMENSIONS = {"svd": 100, "ppmi": 2000, "skip-gram": 100}
_CONTEXT_POWER = 0.75
_TOKENS_AT_ONCE = 1 << 20
_LONGEST_SENTENCE = 10_000  # gensim drops the words after these.
_SKIP_GRAM_WORDS = 5_000_000


def commonest(corpus: Corpus, min_count: int) -> Rows:
    """The numbers of the words that occur often enough, commonest first."""
    counts = corpus.counts()
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]


def cooccurrences(corpus: Corpus, words: Rows, window: int) -> Sparse:
    """counts[i, j]: how often word j is within `window` tokens of word i, in the same sentence."""
    from scipy.sparse import csr_array

    row_of = np.full(len(corpus.words), -1, np.int32)
    row_of[words] = np.arange(len(words))
    counts: Any = csr_array((len(words), len(words)), dtype=np.float32)
    for start in range(0, len(corpus.tokens), _TOKENS_AT_ONCE):
        tokens = corpus.tokens[start : start + _TOKENS_AT_ONCE + window]
        rows, sentence = row_of[tokens], np.cumsum(tokens == BREAK)
        firsts, found = np.flatnonzero(rows[:_TOKENS_AT_ONCE] >= 0), []
        for gap in range(1, window + 1):
            firsts = firsts[firsts + gap < len(tokens)]
            firsts = firsts[sentence[firsts] == sentence[firsts + gap]]
            both = np.stack([rows[firsts], rows[firsts + gap]])
            found.append(both[:, both[1] >= 0])
        left, right = np.concatenate(found, axis=1)
        counts += csr_array((np.ones(len(left), np.float32), (left, right)), counts.shape)
    either_way: Sparse = counts + counts.T
    return either_way


def ppmi(counts: Sparse, power: float = _CONTEXT_POWER) -> Sparse:
    """max(0, log P(context | word) / P(context)), with the contexts' counts raised to `power`."""
    totals = counts.sum(axis=1, dtype=np.float64)
    contexts = totals**power / (totals**power).sum().clip(1)
    matrix = counts.copy()
    expected = np.repeat(totals, np.diff(matrix.indptr)) * contexts[matrix.indices]
    matrix.data = np.log(matrix.data / expected).clip(0).astype(np.float32)
    matrix.eliminate_zeros()
    return matrix


def _svd(matrix: Sparse, dimensions: int, seed: int) -> Floats:
    """U times the root of the singular values, which serves better than the values themselves."""
    from sklearn.utils.extmath import randomized_svd

    _, sizes, right = randomized_svd(matrix, dimensions, n_iter=7, random_state=seed)
    # From the matrix, and not from U, so that a word with no context gets zeros and not noise.
    vectors: Floats = matrix @ right.T / np.sqrt(sizes.clip(1e-6 * sizes[0]))
    return vectors


class _Sentences:
    """gensim goes through the corpus once for each epoch."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def __iter__(self) -> Iterator[list[str]]:
        for words in self._corpus.sentences():
            for start in range(0, len(words), _LONGEST_SENTENCE):
                yield words[start : start + _LONGEST_SENTENCE]


def _skip_gram(
    corpus: Corpus, words: list[str], dimensions: int, window: int, min_count: int, seed: int
) -> Floats:
    model = optional("gensim.models", "train", "skip-gram").Word2Vec(
        _Sentences(corpus),
        vector_size=dimensions,
        window=window,
        min_count=min_count,
        sg=1,
        epochs=min(max(_SKIP_GRAM_WORDS // len(corpus), 5), 30),
        seed=seed,
        workers=1,  # With more, the result would differ from run to run.
    )
    matrix: Floats = model.wv[words]
    return matrix


def train(
    corpus: Corpus,
    method: str = "svd",
    *,
    dimensions: int | None = None,
    window: int = 4,
    min_count: int = 5,
    seed: int = 0,
) -> Vectors:
    """Vectors for the words that occur `min_count` times, commonest first.

    "ppmi" has a dimension for each of the commonest words, by default 2,000. "svd" reduces the
    whole PPMI matrix, by default to 100. "skip-gram" needs gensim.

    >>> corpus = Corpus.of(["The cat sleeps. The dog sleeps. A car stops. A bus stops."])
    >>> train(corpus, min_count=1).nearest("cat", top=1)[0].word
    'dog'
    """
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if not isinstance(corpus, Corpus):
        raise InputError(f"give a corpus from Corpus.load or Corpus.of, not {corpus!r:.60}")
    dimensions = _DIMENSIONS[method] if dimensions is None else dimensions
    for name, value in (("dimensions", dimensions), ("window", window), ("min_count", min_count)):
        require_count(name, value)
    require_count("seed", seed, 0)
    require_at_most(window, MAX_WINDOW, "words in the window")
    numbers = commonest(corpus, min_count)
    if len(numbers) < 2:
        raise InputError(
            f"fewer than two words occur {min_count} times; give more text or lower --min-count"
        )
    if method != "skip-gram":
        dimensions = min(dimensions, len(numbers))
    if len(numbers) * dimensions > MAX_NUMBERS or dimensions**2 > MAX_NUMBERS:
        raise LimitError(
            f"{len(numbers):,} words in {dimensions:,} dimensions are past the limit of "
            f"{MAX_NUMBERS:,} numbers; raise --min-count or lower --dimensions"
        )
    words, seed = [corpus.words[number] for number in numbers], seed % 2**32
    if method == "skip-gram":
        return Vectors(words, _skip_gram(corpus, words, dimensions, window, min_count, seed))
    matrix = ppmi(cooccurrences(corpus, numbers, window))
    if not matrix.nnz:
        raise InputError("no word of the corpus has a telling context; give running text")
    if method == "ppmi":
        return Vectors(words, matrix[:, :dimensions].toarray())
    return Vectors(words, _svd(matrix, dimensions, seed))
