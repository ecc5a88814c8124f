"""From words to the search and back: one question in full, or the best word for many."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lepage.errors import InputError
from lepage.vectors import methods
from lepage.vectors.arrays import UNKNOWN, Floats, Rows, lengths_of
from lepage.vectors.search import DISTANCE, SUM, Queries, score_all, search
from lepage.vectors.space import Neighbour, Vectors


@dataclass(frozen=True)
class Posed:
    """One question whose words are known, with the unit vectors of its three probes."""

    vectors: Vectors
    query: Queries
    extra: Floats | None
    probes: Floats
    barred: Rows

    def best(self, top: int) -> list[Neighbour]:
        matrix, norms = self.vectors.matrix, self.vectors.norms
        (rows,), (scores,) = search(matrix, norms, self.query, top + len(self.barred), self.extra)
        kept = (rows[:, None] != self.barred).all(axis=1)
        return self.vectors.ranking(rows[kept], self._natural(scores[kept]))[:top]

    def ranks(self, rows: Iterable[int]) -> list[int | None]:
        """The place of each row in the whole ranking, from 1; None if it is unknown or barred."""
        norms, scores = np.array(self.vectors.norms), np.empty(len(self.vectors), np.float32)
        cosines = self.probes @ self.vectors.matrix.T / np.where(norms > 0, norms, 1)
        score_all(self.query.forms[0], cosines, np.array(self.query.weights[0]), norms, scores)
        scores[norms == 0] = -np.inf
        scores[self.barred] = -np.inf
        return [
            None
            if row == UNKNOWN or scores[row] == -np.inf
            else int((scores[:row] >= scores[row]).sum() + (scores[row:] > scores[row]).sum()) + 1
            for row in rows
        ]

    def _natural(self, scores: Floats) -> Any:
        """Scores as users know them: for a sum, the cosine with it; or the distance, negated."""
        length = lengths_of(self.query.weights[0] @ self.probes)
        if self.query.forms[0] == DISTANCE:
            return -np.sqrt(np.maximum(length**2 - scores, 0))
        return scores / (length or 1) if self.query.forms[0] == SUM else scores


def pose(
    vectors: Vectors,
    a: Any,
    b: Any,
    c: str,
    method: str,
    exclude: bool,
    exact_case: bool,
) -> Posed | None:
    """The question as a query; None if c is unknown, or no example pair is known."""
    method = methods.method_named(method)
    firsts, seconds = (list(side) if isinstance(side, list | tuple) else [side] for side in (a, b))
    if len(firsts) != len(seconds) or not firsts:
        raise InputError("a and b must be two words, or two lists of as many words")
    if len(firsts) > 1 and method in methods.ONE_PAIR:
        raise InputError(f"{method} takes one example pair; 3cosavg and lrcos take several")
    examples = methods.known_pairs(vectors.rows(firsts + seconds, exact_case).reshape(2, -1).T)
    target = vectors.find(c, exact_case)
    if target is None or not len(examples):
        return None
    barred = np.append(examples, target)[: None if exclude else 0]
    if method in methods.ONE_PAIR:
        terms = np.array([[*examples[0], target]])
        query = methods.one_pair_queries(vectors, method, terms, exclude)
        return Posed(vectors, query, None, vectors.unit(terms[0]), barred)
    query, extra = methods.several_pair_queries(vectors, method, [(examples, target)], exclude)
    probes = np.concatenate([extra, vectors.unit([target, target])])
    return Posed(vectors, query, extra, probes, barred)


def best_rows(
    vectors: Vectors, triples: Iterable[Sequence[str]], method: str, exclude: bool, exact_case: bool
) -> Rows:
    method = methods.method_named(method)
    items = methods.word_tuples(triples, 3, "(a, b, c)")
    terms = methods.rows_of(vectors, items, 3, exact_case)
    if method in methods.SEVERAL_PAIRS:
        cases = [(row[None, :2], row[2]) for row in terms]
        return methods.answer_cases(vectors, method, cases, exclude)
    return methods.answer_all(vectors, [(method, terms)], 1, exclude)[0].rows[:, 0]
