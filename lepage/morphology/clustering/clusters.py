"""`clusters`: the sets of ratios in a word list of which any two make an analogy."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from itertools import chain, islice
from typing import Any, TypeVar, overload

import numpy as np

from lepage.errors import InputError, LimitError, require_count
from lepage.files import PathLike, name_of, open_whole
from lepage.metric.distances import cdist
from lepage.metric.terms import Term, as_list
from lepage.morphology.clustering import notation
from lepage.morphology.clustering.cliques import Wanted
from lepage.morphology.clustering.criterion import Criterion
from lepage.morphology.clustering.families import Ring
from lepage.morphology.clustering.search import MAX_FAMILY, Search, jobs_of, loads_of
from lepage.morphology.clustering.shelves import Shelf, Shelves, load_of
from lepage.morphology.clustering.spelling import Signs, Spelling
from lepage.morphology.clustering.vocabulary import (
    Words,
    distinct_terms,
    number_of,
    numbers_of,
    packed,
)
from lepage.parallel import in_order
from lepage.rows import content_lines

Item = TypeVar("Item")

SMALL_FAMILY = 16
MAX_TERMS_WITHOUT_COUNTS = 300

NLG = Signs("", notation.WITHIN, notation.BETWEEN, "\n")
_SHOWN = 5


class Cluster(tuple[tuple[Any, Any], ...]):
    """Pairs of terms, any two of which make an analogy. It prints as `a : b :: c : d`."""

    __slots__ = ()

    def __str__(self) -> str:
        return notation.write_line(self)


class Clusters(Sequence[Cluster]):
    """Clusters, largest first. They are kept as numbers, and each is spelled out when asked for.

    >>> found = Clusters.of([[("cat", "cats"), ("dog", "dogs")]])
    >>> found.terms, found[0]
    (['cat', 'cats', 'dog', 'dogs'], (('cat', 'cats'), ('dog', 'dogs')))
    """

    def __init__(self, terms: list[Term], shelves: Shelves) -> None:
        self.terms = terms
        self.shelves = shelves

    @classmethod
    def of(cls, clusters: Iterable[Iterable[Sequence[Term]]]) -> Clusters:
        """Clusters from elsewhere, taken as they are."""
        listed = [as_list(cluster, "a cluster") for cluster in as_list(clusters, "clusters")]
        pairs = list(chain.from_iterable(listed))
        if min(map(len, listed), default=2) < 2 or not all(
            isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs
        ):
            raise InputError("a cluster is two or more pairs of terms")
        occurrences = list(chain.from_iterable(pairs))
        terms = distinct_terms(occurrences)
        rows = np.array(numbers_of(occurrences, terms), np.int32)
        sizes = np.array([len(cluster) for cluster in listed], np.int32)
        return cls(terms, Shelves([load_of(rows.reshape(-1, 2), sizes, len(terms))], len(terms)))

    @classmethod
    def load(cls, path: PathLike, encoding: str = "utf-8", *, sentences: bool = False) -> Clusters:
        """Read one cluster a line, `a : b :: c : d :: …`, as Nlg writes them."""
        name, lines = name_of(path), content_lines(path, encoding, end_comments=False)
        return cls.of(notation.read_clusters(lines, name, sentences))

    def save(self, path: PathLike) -> None:
        """Write one cluster a line, in Nlg's text form."""
        with open_whole(path) as stream:
            stream.writelines(self.spelled([*map(notation.escape, self.terms)], NLG))

    def spelled(
        self, texts: list[str], signs: Signs, top: int | None = None, workers: int | None = None
    ) -> Iterator[memoryview]:
        """The first `top` clusters as blocks of UTF-8 lines, with a text for each term."""
        spelling = Spelling.of(texts, signs)
        return in_order(spelling.lines, self._blocks(top, workers), workers=workers)

    def _blocks(self, top: int | None = None, workers: int | None = 1) -> Iterator[Shelf]:
        left = len(self) if top is None else min(top, len(self))
        count = int(np.searchsorted(self.shelves.firsts, left))
        for block in chain.from_iterable(self.shelves.blocks(count, workers)):
            if left > 0:
                yield block[:left]
            left -= len(block)

    def _cluster(self, pairs: list[list[int]]) -> Cluster:
        terms = self.terms
        return Cluster([(terms[a], terms[b]) for a, b in pairs])

    def __len__(self) -> int:
        return int(self.shelves.firsts[-1])

    def __iter__(self) -> Iterator[Cluster]:
        for block in self._blocks():
            terms = map(self.terms.__getitem__, block.ravel().tolist())
            ratios = zip(terms, terms, strict=True)
            yield from map(Cluster, zip(*[ratios] * block.shape[1], strict=True))

    @overload
    def __getitem__(self, index: int) -> Cluster: ...
    @overload
    def __getitem__(self, index: slice) -> list[Cluster]: ...
    def __getitem__(self, index: int | slice) -> Cluster | list[Cluster]:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        place, firsts = range(len(self))[index], self.shelves.firsts
        number = int(np.searchsorted(firsts, place, "right")) - 1
        return self._cluster(self.shelves[number][place - firsts[number]].tolist())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Clusters | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __repr__(self) -> str:
        lines = [f"{len(self):,} clusters of {len(self.terms):,} terms"]
        for cluster in self[:_SHOWN]:
            more = f" :: ... ({len(cluster):,} ratios)" * (len(cluster) > _SHOWN)
            lines.append(notation.write_line(islice(cluster, _SHOWN)) + more)
        return "<" + "\n ".join(lines + ["..."] * (len(self) > _SHOWN)) + ">"


def with_bar(items: Iterable[Item], label: str, total: int, shown: bool) -> Iterable[Item]:
    if not shown:
        return items
    from tqdm.auto import tqdm

    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    bar: Iterable[Item] = tqdm(items, label, total, leave=False, delay=1, bar_format=layout)
    return bar


def clusters(
    words: Words,
    *,
    min_size: int = 2,
    max_size: int | None = None,
    focus: Term | None = None,
    exact: bool = False,
    counts: bool = False,
    every: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> Clusters:
    """The analogical clusters of a list of terms, a text, or a file given as a `Path`.

    A : B and C : D make an analogy when their symbol counts differ alike, and d(A,B) = d(C,D) and
    d(A,C) = d(B,D) with insertions and deletions. `exact` asks for Definition 1 instead, and
    `counts` then for the equal differences as well.

    A cluster is a set of ratios, any two of them analogous, to which no ratio can be added. Where
    more than 16 ratios have one difference and distance, their clusters are thinned to a few that
    hold them all, unless `every` is set. The sizes and the `focus` term only choose among these.

    >>> for cluster in clusters(["walk", "walked", "jump", "jumped", "play", "played"], min_size=3):
    ...     print(cluster)
    jump : jumped :: play : played :: walk : walked
    """
    require_count("min_size", min_size, 2)
    if max_size is not None:
        require_count("max_size", max_size, min_size)
    terms, counts = distinct_terms(words), bool(counts or not exact)
    if not counts and len(terms) > MAX_TERMS_WITHOUT_COUNTS:
        raise LimitError(
            f"Definition 1 alone holds among so many unrelated words that it takes "
            f"{MAX_TERMS_WITHOUT_COUNTS} terms at most, not {len(terms):,}; add --counts "
            "(counts=True) to ask for equal differences of symbol counts too"
        )
    least, most = (int(min(size or MAX_FAMILY, MAX_FAMILY + 1)) for size in (min_size, max_size))
    wanted = Wanted(least, most, number_of(focus, terms), MAX_FAMILY if every else SMALL_FAMILY)
    criterion = Criterion.of(packed(terms), exact)
    if not counts:
        # Nearly every pair of ratios is compared, so each distance is needed many times.
        known = cdist(terms, terms, metric="levenshtein", workers=1)
        criterion = criterion._replace(known=np.ascontiguousarray(known, np.int32))
    search = Search(criterion, Ring.of(criterion, counts), wanted)
    jobs = jobs_of(search, executor)
    loads = with_bar(loads_of(search, jobs, workers, executor), "clusters", len(jobs), progress)
    return Clusters(terms, Shelves(loads, len(terms)))
