"""Tags as sets of features: how alike two are, and which four make an analogy."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.errors import InputError, LimitError
from lepage.metric.arrays import running_total
from lepage.metric.symbols import Packed
from lepage.morphology.inflection.letters import Ints

Matrix = NDArray[np.float32]

MAX_TAGS = 20_000
MAX_FEATURES = 2_000
MAX_TAG_FEATURES = 50

_LOW_BITS = 0xFFFF
_PARTS = re.compile(r"[()]|[^;,|.+()\s]+")
# UniMorph's parts of speech that inflect.
_CLASS = re.compile(r"(?:POS=)?(N|PROPN|ADJ|PRO|CLF|ART|DET|V|ADV|AUX|ADP|NUM)")


@lru_cache(MAX_TAGS)
def features_of(tag: str) -> tuple[str, ...]:
    """The features in their order, whatever their case. A nested one is named by its path.

    >>> features_of("pos=V,mood=IND"), features_of("V;NOM(1,SG);ACC(3;SG)")
    (('POS=V', 'MOOD=IND'), ('V', 'NOM', 'NOM/1', 'NOM/SG', 'ACC', 'ACC/3', 'ACC/SG'))
    """
    features: list[str] = []
    paths = [""]
    for part in _PARTS.findall(tag.upper()):
        if part == "(":
            paths.append(f"{features[-1]}/" if features else "")
        elif part != ")":
            features.append(paths[-1] + part)
        elif len(paths) > 1:
            paths.pop()
        if len(features) > MAX_TAG_FEATURES:
            raise LimitError(
                f"the tag has more than {MAX_TAG_FEATURES} features, which is the limit"
            )
    if not features:
        raise InputError(f"the tag {tag!r} has no feature")
    return tuple(features)


def part_of_speech(tag: str) -> str:
    """Empty for a tag that does not name one as UniMorph does."""
    return next((found[1] for found in map(_CLASS.fullmatch, features_of(tag)) if found), "")


class Asked(NamedTuple):
    """Tags set against those of a lexicon, a row for each.

    `numbers` is -1 for a new tag. The last column of `matrix` stands for all new features.
    """

    numbers: Ints
    matrix: Matrix
    likeness: Matrix

    def features(self) -> Packed:
        rows, columns = np.nonzero(self.matrix[:, :-1])
        starts = running_total(np.bincount(rows, minlength=len(self.numbers)))
        return Packed(columns.astype(np.int32), starts)


class TagSet:
    """The tags of a lexicon. Features are numbered from the commonest."""

    def __init__(self, tags: Sequence[str]) -> None:
        spellings: dict[tuple[str, ...], str] = {}
        for tag in tags:
            spellings.setdefault(features_of(tag), tag)
        self.names = list(spellings.values())
        counts = Counter(chain.from_iterable(map(dict.fromkeys, spellings)))
        if len(self.names) > MAX_TAGS or len(counts) > MAX_FEATURES:
            raise LimitError(
                f"the lexicon has {len(self.names):,} tags of {len(counts):,} features, and the "
                f"limits are {MAX_TAGS:,} and {MAX_FEATURES:,}; check the order of its columns"
            )
        self.features = {feature: n for n, (feature, _) in enumerate(counts.most_common())}
        self._in_order = {features: n for n, features in enumerate(spellings)}
        self._in_any_order = {tuple(sorted(f)): n for f, n in reversed(self._in_order.items())}
        self.matrix = self._matrix(self.names)
        self._sizes, self._holders = self.matrix.sum(1), self.matrix.T.astype(np.bool_, order="C")
        # A set's code is the sum of its features' codes, so codes add up as sets do.
        self._feature_codes = np.random.default_rng(0).integers(1 << 55, size=len(counts) + 1)
        self._codes = self.matrix.astype(np.int64) @ self._feature_codes
        self._by_code = np.argsort(self._codes, kind="stable")
        self._low_bits = np.bincount(self._codes & _LOW_BITS, minlength=_LOW_BITS + 1) > 0

    def __len__(self) -> int:
        return len(self.names)

    def number(self, tag: str) -> int:
        """The tag with these features, in this order if the lexicon has several; else -1."""
        features = features_of(tag)
        number = self._in_order.get(features)
        return self._in_any_order.get(tuple(sorted(features)), -1) if number is None else number

    def _matrix(self, tags: Sequence[str]) -> Matrix:
        matrix = np.zeros((len(tags), len(self.features) + 1), np.float32)
        for row, tag in zip(matrix, tags, strict=True):
            row[[self.features.get(feature, -1) for feature in features_of(tag)]] = 1
        return matrix

    def ask(self, tags: Sequence[str]) -> Asked:
        """Likeness is the share of two tags' features that both have."""
        places = {tag: place for place, tag in enumerate(dict.fromkeys(tags))}
        matrix = self._matrix(list(places))
        both = np.zeros((len(matrix), len(self)), np.float32)
        for shared, features in zip(both, matrix, strict=True):  # no BLAS: see `product`
            self._holders[features > 0].sum(0, out=shared)
        likeness = both / (matrix.sum(1)[:, None] + self._sizes - both)
        rows = [places[tag] for tag in tags]
        numbers = np.array([self.number(tag) for tag in places], np.int64)
        return Asked(numbers[rows], matrix[rows], likeness[rows])

    def first_terms(self, seconds: Ints, thirds: Ints, fourths: Matrix) -> Ints:
        """For each row i, the tag x with `x : seconds[i, j] :: thirds[i, k] : fourths[i]`, or -1.

        Four tags make an analogy when each feature stands as often in the first and the fourth as
        in the second and the third. The result is indexed by i, k, j.
        """
        codes = self._codes[thirds][:, :, None] + self._codes[seconds][:, None, :]
        codes -= (fourths.astype(np.int64) @ self._feature_codes)[:, None, None]
        firsts, possible = np.full(codes.shape, -1), self._low_bits[codes & _LOW_BITS]
        places = self._codes.searchsorted(codes[possible], sorter=self._by_code)
        found = self._by_code[np.minimum(places, len(self) - 1)]
        firsts[possible] = np.where(self._codes[found] == codes[possible], found, -1)
        return firsts
