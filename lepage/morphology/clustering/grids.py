"""`grids`: clusters arranged into paradigm tables."""

from collections.abc import Iterator
from concurrent.futures import Executor
from math import ceil
from numbers import Real

import numpy as np

from lepage.errors import InputError, require_count
from lepage.metric.terms import Term
from lepage.morphology.clustering import growth
from lepage.morphology.clustering.clusters import Clusters, clusters, with_bar
from lepage.morphology.clustering.criterion import Criterion, Hashes, Numbers
from lepage.morphology.clustering.grid import Grid
from lepage.morphology.clustering.growth import EMPTY, Stock
from lepage.morphology.clustering.vocabulary import Words, number_of, packed

SATURATION = 0.6

_LONG = 4

# New lines are looked for on so many crossing lines that each should have about this many terms.
_TERMS_IN_SAMPLE = 8
_LARGEST_SAMPLE = 48
_MOST_OFFSETS = 1 << 21


class _Grower:
    """Grows one grid after another from the same terms."""

    def __init__(self, terms: list[Term], exact: bool, saturation: float) -> None:
        self.criterion = Criterion.of(packed(terms), exact)
        self.stock = Stock.of(self.criterion)
        self.scratch = self.criterion.scratch()
        self.saturation = saturation
        self.offsets = np.empty(_MOST_OFFSETS, np.uint64)

    def _candidates(self, crossing: Hashes, least: int) -> Hashes:
        """The offsets of lines that may get `least` terms, fullest first."""
        size = min(len(crossing), _TERMS_IN_SAMPLE * len(crossing) // least, _LARGEST_SAMPLE)
        sample = crossing[np.arange(size) * len(crossing) // size]
        offsets = np.unique(self.offsets[: growth.offsets_near(self.stock, sample, self.offsets)])
        counts = np.empty(len(offsets), np.int64)
        growth.count_cells(self.stock, crossing, offsets, least, counts)
        return offsets[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]]

    def _with_more_lines(self, cells: Numbers, crossing: Hashes) -> Numbers:
        # A text has few forms of most words, so the columns of a tall grid may be half as full.
        share = self.saturation / (2 if len(crossing) >= _LONG * len(cells) else 1)
        least = max(2, ceil(round(share * len(crossing), 9)))
        offsets = self._candidates(crossing, least)
        # No term stands twice, and each line adds to the saturation what it takes from it.
        terms = len(self.stock.hashes)
        most = min(terms // least, int(terms / max(self.saturation * len(crossing), 1)))
        room = np.full((len(cells) + min(len(offsets), most + 1), len(crossing)), EMPTY, np.int32)
        room[: len(cells)] = cells
        lines = growth.add_lines(
            self.criterion,
            self.stock,
            room,
            len(cells),
            crossing,
            offsets,
            least,
            self.saturation,
            self.scratch,
        )
        return room[:lines]

    def grid(self, cluster: Numbers, least: int, focus: int) -> Numbers | None:
        """The cluster's new ratios as rows, and then columns and rows in turn while any fit."""
        stock, cells = self.stock, np.empty((len(cluster), 2), np.int32)
        cells = cells[: growth.sow(self.criterion, stock, cluster, cells, self.scratch)]
        if len(cells) < least or (focus >= 0 and not stock.in_grid[focus]):
            stock.in_grid[cells] = False
            return None
        crossing, turns = stock.hashes[cells[0]], 0
        while True:
            # Each line's offset is the hash of any of its terms, less the offset that crosses it.
            filled = cells.argmax(axis=1)
            crossing = stock.hashes[cells[np.arange(len(cells)), filled]] - crossing[filled]
            before, cells = cells.size, self._with_more_lines(cells.T, crossing)
            turns += 1
            if cells.size == before and turns > 1:
                break
        terms = cells[cells != EMPTY]
        stock.in_grid[terms], stock.in_earlier[terms] = False, True
        return cells


def _grown(
    found: Clusters, grower: _Grower, least: int, focus: int, workers: int | None, progress: bool
) -> Iterator[Numbers]:
    in_earlier = grower.stock.in_earlier
    count = sum(size >= least for size in found.shelves.sizes)
    for blocks in with_bar(found.shelves.blocks(count, workers), "grids", count, progress):
        for block in blocks:
            seeds, at = block.astype(np.int32), -1
            while (at := growth.next_seed(seeds, at + 1, least, focus, in_earlier)) < len(seeds):
                if (cells := grower.grid(seeds[at], least, focus)) is not None:
                    yield cells


def grids(
    words: Words | Clusters,
    *,
    min_size: int = 2,
    saturation: float = SATURATION,
    focus: Term | None = None,
    exact: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> list[Grid]:
    """Tables in which any four terms at the corners of a rectangle make an analogy, largest first.

    `words` is what `clusters` takes, or what it returns. Each grid starts from the largest cluster
    that has `min_size` ratios with a term in no grid yet. Rows and columns join it while the share
    `saturation` of its cells stays filled. `exact` asks for Definition 1 beside equal differences.

    >>> grids("walk walks walked jump jumps jumped play plays".split())[0].rows
    (('jump', 'jumps', 'jumped'), ('play', 'plays', None), ('walk', 'walks', 'walked'))
    """
    require_count("min_size", min_size, 2)
    if not isinstance(saturation, Real) or not 0 <= float(saturation) <= 1:
        raise InputError(f"saturation must be a number from 0 to 1, not {saturation!r}")
    if not isinstance(words, Clusters):
        words = clusters(
            words,
            min_size=min_size,
            focus=focus,
            exact=exact,
            counts=True,
            workers=workers,
            executor=executor,
            progress=progress,
        )
    terms, grower = words.terms, _Grower(words.terms, exact, float(saturation))
    grown = _grown(words, grower, int(min_size), number_of(focus, terms), workers, progress)
    tables = [Grid.arranged(cells, terms) for cells in grown]
    return sorted(tables, key=lambda grid: -grid.filled)
