"""A grid: a paradigm table with its saturation, and the words that would fill its empty cells."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from html import escape
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from lepage.analogy.batch import answer_chunks, chunks_of
from lepage.analogy.solution import Kind
from lepage.errors import InputError
from lepage.metric.terms import Term, as_sequence
from lepage.metric.weights import Weights
from lepage.morphology.clustering import notation
from lepage.morphology.clustering.criterion import Numbers
from lepage.morphology.clustering.vocabulary import key_of

Equation = tuple[Any, Any, Any]

_VOTERS = 3
_SAMPLE = 12
_ROWS_SHOWN = 30


class Proposal(NamedTuple):
    """A term for an empty cell: the answer to `equation`, and to `votes` of the `asked` in all."""

    row: int
    column: int
    value: Any
    kind: Kind
    equation: Equation
    votes: int
    asked: int


def _likeness(lines: list[list[Any]]) -> float:
    """How much neighbours on a line have in common, in pairs of adjacent symbols."""
    shares = []
    for line in lines:
        bigrams = [set(pairwise(key)) for key in map(key_of, line)]
        shares += [len(a & b) / max(len(a | b), 1) for a, b in pairwise(bigrams)]
    return sum(shares) / max(len(shares), 1)


@dataclass(frozen=True)
class Grid:
    """Rows of terms, with None for an empty cell. It prints in Nlg's text form.

    >>> grid = Grid.parse("walk : walks : walked :: play : plays : None")
    >>> grid.shape, round(grid.saturation, 2)
    ((2, 3), 0.83)
    >>> print(grid.completed())
    walk : walks : walked :: play : plays : played
    """

    rows: tuple[tuple[Any, ...], ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", tuple(map(tuple, self.rows)))
        if len({len(row) for row in self.rows}) != 1 or not self.rows[0]:
            raise InputError("the rows of a grid must all have the same number of cells")

    @classmethod
    def parse(cls, line: str, *, sentences: bool = False) -> Grid:
        """Read `a : b : None :: c : d : e`, as Nlg writes it."""
        return cls(tuple(map(tuple, notation.read_line(line.strip(), sentences))))

    @classmethod
    def arranged(cls, cells: Numbers, terms: list[Term]) -> Grid:
        """Term numbers as a table whose rows hold the more similar terms, shorter ones first."""

        def sample(table: Numbers) -> list[list[Term]]:
            lines = table[:_SAMPLE].tolist()
            return [[*islice((terms[n] for n in line if n >= 0), _SAMPLE)] for line in lines]

        if _likeness(sample(cells.T)) > _likeness(sample(cells)):
            cells = cells.T
        # A column's terms are longer than those of another by the same amount in every row.
        lengths = np.array([[len(terms[n]) if n >= 0 else np.nan for n in row] for row in cells])
        extra = np.full(cells.shape[1], np.nan)
        extra[0] = 0
        while np.isnan(extra).any():
            bases = np.fmax.reduce(lengths - extra, axis=1, keepdims=True)
            extra = np.fmax.reduce(lengths - bases, axis=0)
        cells = cells[:, np.lexsort((cells[(cells >= 0).sum(axis=1).argmax()], extra))]
        rows = sorted(cells.tolist(), key=lambda row: next(n for n in row if n >= 0))
        return cls(tuple(tuple(terms[n] if n >= 0 else None for n in row) for row in rows))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @cached_property
    def filled(self) -> int:
        return sum(cell is not None for row in self.rows for cell in row)

    @property
    def saturation(self) -> float:
        """The share of the cells that are filled."""
        return self.filled / (self.shape[0] * self.shape[1])

    def __contains__(self, term: Term) -> bool:
        key = key_of(as_sequence(term))
        return any(cell is not None and key_of(cell) == key for row in self.rows for cell in row)

    def _equations(self) -> Iterator[tuple[int, int, list[Equation]]]:
        """For each empty cell, a few rectangles, through the columns most often filled with its."""
        rows = self.rows
        known = np.array([[cell is not None for cell in row] for row in rows])

        @cache
        def sources(column: int) -> list[int]:
            together = known[known[:, column]].sum(axis=0)
            return list(np.argsort(-together, kind="stable")[: np.count_nonzero(together)].tolist())

        @cache
        def models(source: int, column: int) -> list[tuple[Any, Any]]:
            both = np.flatnonzero(known[:, source] & known[:, column])
            spread = both[:: max(len(both) // _VOTERS, 1)][:_VOTERS]
            return [(rows[row][source], rows[row][column]) for row in spread]

        for row, column in np.argwhere(~known).tolist():
            usable = [*islice((s for s in sources(column) if rows[row][s] is not None), _VOTERS)]
            equations = []
            for turn in range(_VOTERS if usable else 0):
                source = usable[turn % len(usable)]
                pairs = models(source, column)
                equations.append((*pairs[turn % len(pairs)], rows[row][source]))
            yield row, column, equations

    def proposals(self) -> list[Proposal]:
        """For each empty cell, the answer that most of up to three of its analogies agree on."""
        cells = [
            (row, column, list({tuple(map(key_of, e)): e for e in equations}.values()))
            for row, column, equations in self._equations()
        ]
        chunks = chunks_of(equation for _, _, equations in cells for equation in equations)
        solved = answer_chunks(chunks, exact=False, weights=Weights(), workers=1, labelled=True)
        answers: Iterator[tuple[Any, Any]] = (
            answer for chunk in solved for answer in zip(chunk.values, chunk.kinds, strict=True)
        )
        proposals = []
        for row, column, equations in cells:
            found = [(*next(answers), equation) for equation in equations]
            found = [answer for answer in found if answer[0] is not None]
            if found:
                votes = Counter(key_of(value) for value, _, _ in found)
                value, kind, equation = max(found, key=lambda answer: votes[key_of(answer[0])])
                count = votes[key_of(value)]
                proposals.append(
                    Proposal(row, column, value, kind, equation, count, len(equations))
                )
        return proposals

    def completed(self) -> Grid:
        """The grid with its proposals written in."""
        rows = [list(row) for row in self.rows]
        for proposal in self.proposals():
            rows[proposal.row][proposal.column] = proposal.value
        return Grid(tuple(map(tuple, rows)))

    @property
    def caption(self) -> str:
        return f"{self.shape[0]:,} × {self.shape[1]:,}, saturation {self.saturation:.0%}"

    def __str__(self) -> str:
        return notation.write_line(self.rows, grid=self.shape[1] > 2)

    def __repr__(self) -> str:
        more = " :: ..." * (len(self.rows) > 2)
        return f"<Grid {self.caption}: {notation.write_line(self.rows[:2], grid=True)}{more}>"

    def _repr_html_(self) -> str:
        def cell(term: Term | None) -> str:
            return f"<td>{'' if term is None else escape(notation.shown(term))}</td>"

        rows = ["".join(map(cell, row)) for row in self.rows[:_ROWS_SHOWN]]
        if (hidden := len(self.rows) - _ROWS_SHOWN) > 0:
            rows.append(f'<td colspan="{self.shape[1]}">… {hidden:,} more rows</td>')
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f'<table class="tex2jax_ignore"><caption>{self.caption}</caption>{body}</table>'
