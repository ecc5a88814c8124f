"""Where words go in a picture: offset arrows, a dendrogram and a t-SNE map."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from lepage.errors import InputError
from lepage.vectors.probes.lookup import FLAT, Doubles, Lookup, Pair, Words, listed, require_at_most
from lepage.vectors.space import Vectors

MAX_WORDS = 5000
"""The most words in one picture."""

_EXACT_TSNE = 300
_KEPT_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Offsets:
    """`points[pair, side]` lies in the plane that keeps the most variance, the share `explained`.

    A plane can make any arrows look parallel, so `agreements` has each offset's mean cosine with
    the others in the full space, and `agreement` is their mean.
    """

    agreement: float
    explained: float
    pairs: tuple[Pair, ...] = field(repr=False)
    points: Doubles = field(repr=False)
    agreements: Doubles = field(repr=False)
    missing: Words = field(repr=False)


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """`words` in the order of the leaves, the distance at which each joins the one before it, and
    SciPy's linkage matrix over that order."""

    words: Words
    joins: tuple[float, ...] = field(repr=False)
    linkage: Doubles = field(repr=False)
    missing: Words = field(repr=False)


@dataclass(frozen=True, eq=False)
class WordMap:
    """A point and a group for each word. `trustworthiness` is 1 if all that looks near is near."""

    trustworthiness: float
    words: Words = field(repr=False)
    groups: Words = field(repr=False)
    points: Doubles = field(repr=False)
    missing: Words = field(repr=False)


def _plane(units: Doubles) -> tuple[Doubles, float]:
    """The first two principal components, and their share of the variance."""
    left, sizes, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
    if sizes[0] < FLAT:
        raise InputError("all the words point the same way, so there is nothing to draw")
    points = np.pad(left[:, :2] * sizes[:2], ((0, 0), (0, 2 - len(sizes[:2]))))
    return points * np.where(points[0] > 0, -1, 1), float((sizes[:2] ** 2).sum() / (sizes**2).sum())


def offsets(
    vectors: Vectors, pairs: Iterable[Sequence[str]], *, exact_case: bool = False
) -> Offsets:
    """An arrow from the first word of each pair to the second, in two dimensions.

    >>> vectors = Vectors(["a", "as", "b", "bs"], [[1, 0, -1], [1, 0, 1], [0, 1, -1], [0, 1, 1]])
    >>> round(offsets(vectors, [("a", "as"), ("b", "bs")]).agreement, 6)
    1.0
    """
    lookup, pairs = Lookup(vectors, exact_case), listed(pairs, "the pairs")
    require_at_most(2 * len(pairs), MAX_WORDS, "words to draw")
    known, units = lookup.pairs(pairs, least=2)
    points, explained = _plane(units.reshape(-1, vectors.dimension))
    arrows = units[:, 1] - units[:, 0]
    arrows /= np.linalg.norm(arrows, axis=1, keepdims=True).clip(FLAT)
    agreements = (arrows * (arrows.sum(axis=0) - arrows)).sum(axis=1) / (len(arrows) - 1)
    agreement, points = float(agreements.mean()), points.reshape(-1, 2, 2)
    return Offsets(agreement, explained, known, points, agreements, lookup.missing)


def dendrogram(vectors: Vectors, words: Iterable[str], *, exact_case: bool = False) -> Dendrogram:
    """Join the words by average linkage on cosine distance.

    >>> dendrogram(Vectors(["cat", "car", "dog"], [[9, 1], [0, 1], [8, 2]]), ["cat", "car", "dog"])
    Dendrogram(words=('car', 'cat', 'dog'))
    """
    from scipy.cluster.hierarchy import leaves_list, linkage

    lookup, words = Lookup(vectors, exact_case), listed(words, "the words")
    require_at_most(len(words), MAX_WORDS, "words to draw")
    known, units = lookup.words(words, least=2)
    distances = (1 - units @ units.T)[np.triu_indices(len(known), 1)].clip(0)
    merges = linkage(distances, "average").astype(np.float64)
    order = leaves_list(merges)
    numbers = np.concatenate([np.argsort(order), len(known) + np.arange(len(merges))])
    merges[:, :2] = numbers[merges[:, :2].astype(int)]
    first_leaf, joins = list(range(len(known))), [0.0] * len(known)
    for left, right, distance, _ in merges.tolist():
        joins[first_leaf[int(right)]] = distance
        first_leaf.append(first_leaf[int(left)])
    return Dendrogram(tuple(known[leaf] for leaf in order), tuple(joins), merges, lookup.missing)


def word_map(
    vectors: Vectors,
    words: Iterable[str] | Mapping[str, Iterable[str]],
    *,
    perplexity: float = 30,
    exact_case: bool = False,
) -> WordMap:
    """A t-SNE map of some words, or of named groups of them.

    Only nearness means anything on it. The perplexity is held to a third of the number of words.

    >>> vectors = Vectors(list("abcdef"), [[9, 1], [8, 1], [7, 2], [1, 9], [1, 7], [2, 8]])
    >>> word_map(vectors, {"wide": list("abc"), "tall": list("def")}).points.shape
    (6, 2)
    """
    from sklearn.manifold import TSNE, trustworthiness
    from threadpoolctl import threadpool_limits

    if not isinstance(perplexity, int | float) or not perplexity >= 1:
        raise InputError(f"perplexity must be a number of 1 or more, not {perplexity!r}")
    lookup = Lookup(vectors, exact_case)
    groups = words.items() if isinstance(words, Mapping) else [("", words)]
    members = [(word, str(name)) for name, own in groups for word in listed(own, "the words")]
    require_at_most(len(members), MAX_WORDS, "words to draw")
    known, units = lookup.words([word for word, _ in members], least=4)
    start, _ = _plane(units)
    tsne = TSNE(
        perplexity=min(perplexity, (len(known) - 1) / 3),
        init=start / start[:, 0].std() * 1e-4,
        # The default of 50 or more throws a few dozen points far apart.
        learning_rate=max(len(known) / 12 / 4, min(len(known) / 4, 50)),
        method="exact" if len(known) <= _EXACT_TSNE else "barnes_hut",
        random_state=0,
    )
    # On a busy machine, several threads wait for each other and take ten times as long.
    with threadpool_limits(1, "openmp"):
        points = tsne.fit_transform(units)
    trust = trustworthiness(units, points, n_neighbors=min(_KEPT_NEIGHBOURS, (len(known) - 1) // 2))
    group_of = dict(reversed(members))
    named = tuple(group_of[word] for word in known)
    return WordMap(float(trust), known, named, points.astype(np.float64), lookup.missing)
