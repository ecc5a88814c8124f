"""The search for clusters, cut into jobs that any executor can run, and its limits."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from statistics import median
from typing import NamedTuple

import numpy as np

from lepage.errors import LimitError
from lepage.morphology.clustering.cliques import Found, Room, Wanted, find_cliques
from lepage.morphology.clustering.criterion import Criterion, Scratch
from lepage.morphology.clustering.families import Ratios, Ring, families_of
from lepage.morphology.clustering.shelves import Load, load_of
from lepage.parallel import in_order

MAX_RATIOS = 2_000_000_000
"""In all the clusters together."""
MAX_JOB_RATIOS = 30_000_000
"""In the clusters of one job, which only a family with too many of them reaches."""
MAX_FAMILY = 50_000
MAX_ANAGRAMS = 1_000_000
"""Ratios of two terms with the same symbols."""
MAX_COMPARISONS = 20_000_000_000

_RATIOS_IN_JOB = 1_500_000
_EXECUTOR_JOBS = 256
_SAMPLE = 5
_CAUSE = "numbers, codes and anagrams do this, so leave them out, or take fewer terms"


class Search(NamedTuple):
    criterion: Criterion
    ring: Ring
    wanted: Wanted

    def families(self, stride: int, scratch: Scratch) -> tuple[Ratios, int, int]:
        least, focus = self.wanted.least, self.wanted.focus
        return families_of(self.criterion, self.ring, stride, least, focus, scratch)


def _grown(found: Found, size: int) -> Found:
    pairs, sizes = np.empty((size, 2), np.int32), np.empty(size // 2, np.int32)
    ratios, clusters = found.used
    pairs[:ratios], sizes[:clusters] = found.pairs[:ratios], found.sizes[:clusters]
    return Found(pairs, sizes, found.used)


def _run(search: Search, strides: range) -> Load:
    criterion, wanted, scratch = search.criterion, search.wanted, search.criterion.scratch()
    found = Found(np.empty((0, 2), np.int32), np.empty(0, np.int32), np.zeros(2, np.int64))
    for stride in strides:
        ratios, largest, _ = search.families(stride, scratch)
        if largest > MAX_FAMILY:
            raise LimitError(
                f"{largest:,} ratios have the same difference and distance, and the limit is "
                f"{MAX_FAMILY:,}; {_CAUSE}"
            )
        ratios.sort()
        room = Room.of(largest, wanted.small_family)
        while len(
            ratios := ratios[find_cliques(criterion, ratios, wanted, room, scratch, found) :]
        ):
            if len(found.pairs) == MAX_JOB_RATIOS:
                raise LimitError(
                    f"a few families have clusters of more than {MAX_JOB_RATIOS:,} ratios in all; "
                    "raise the minimum size, or do not ask for all clusters"
                )
            size = 4 * max(len(found.pairs), len(ratios) * len(strides) // 2)
            found = _grown(found, min(size, MAX_JOB_RATIOS))
    used = found.used
    return load_of(found.pairs[: used[0]], found.sizes[: used[1]], len(criterion.lengths))


def _refuse_dense_lists(search: Search) -> None:
    """Strides are random samples of the families, so a few of them foretell the whole work."""
    _, alike = np.unique(search.ring.hashes, return_counts=True)
    anagrams, strides = int(alike @ (alike - 1)), search.ring.strides
    if anagrams > MAX_ANAGRAMS:
        raise LimitError(
            f"the terms make {anagrams:,} ratios of anagrams, and the limit is {MAX_ANAGRAMS:,}; "
            + _CAUSE
        )
    if strides > _SAMPLE:
        scratch = search.criterion.scratch()
        squares = median(search.families(stride + 1, scratch)[2] for stride in range(_SAMPLE))
        if (comparisons := squares * strides // 2) > MAX_COMPARISONS:
            raise LimitError(
                f"the search would compare about {comparisons:,} pairs of ratios, and the limit is "
                f"{MAX_COMPARISONS:,}; {_CAUSE}"
            )


def jobs_of(search: Search, executor: Executor | None) -> list[range]:
    """The strides, dealt out. An executor gets few jobs, as each carries the terms with it."""
    _refuse_dense_lists(search)
    strides, terms = search.ring.strides, len(search.criterion.lengths)
    count = min(terms * terms // (2 * _RATIOS_IN_JOB) + 1, strides)
    if executor is not None:
        count = min(count, _EXECUTOR_JOBS)
    return [range(first, strides, count) for first in range(count)]


def loads_of(
    search: Search, jobs: list[range], workers: int | None, executor: Executor | None
) -> Iterator[Load]:
    """The clusters of each job. The first jobs foretell whether all of them would be too many."""
    sizes, total = [], 0
    for load in in_order(partial(_run, search), jobs, workers=workers, executor=executor):
        sizes.append(len(load.pairs))
        total += len(load.pairs)
        expected = median(sizes) * len(jobs) if len(sizes) == _SAMPLE else total
        if expected > MAX_RATIOS:
            raise LimitError(
                f"the clusters would hold {expected:,} ratios or so, and the limit is "
                f"{MAX_RATIOS:,}; raise the minimum size, or name a focus"
            )
        yield load
