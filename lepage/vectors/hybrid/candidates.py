"""The hybrid's candidates: answers of the string solver, and words that the vectors put forward."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.packing import AnyEquations, TextEquations
from lepage.metric.weights import UNIT
from lepage.vectors.arrays import UNKNOWN, Floats, Rows
from lepage.vectors.hybrid.models import choose_models
from lepage.vectors.hybrid.relations import Relations, relations_of
from lepage.vectors.hybrid.relatives import Relatives, relatives_of
from lepage.vectors.methods import one_pair_queries, rows_of, spread
from lepage.vectors.search import SUM, Found, joined, queries, search
from lepage.vectors.space import Vectors

Triple = tuple[str, str, str]

SOURCES = {"solver": 3, "models": 8, "3cosmul": 8, "mean offset": 5, "near c": 5, "b": 1, "c": 1}
"""How many candidates each source gives. The first two give strings, the others known words."""

_UNSEEN = 3
"""Only this many of the first models may give a word that the vectors lack."""
_STRIDE = 1.5
"""A mean of offsets is shorter than they are."""


class Candidates(NamedTuple):
    """The distinct candidates of each question, end to end, with what is known of the questions.

    Candidate `i` answers `questions[i]`, is spelt `words[spelling[i]]`, and has the row `rows[i]`.
    `places[source][i]` is its place in a source's list, or -1. `shares` is its models' probability.
    """

    triples: Sequence[Triple]
    terms: Rows
    relation: Rows
    relations: Relations
    found: dict[str, Found]
    questions: Rows
    words: list[str]
    spelling: Rows
    rows: Rows
    places: dict[str, Rows]
    shares: Floats


def _solved(triples: Sequence[Triple], top: int) -> tuple[list[str], Rows, Rows]:
    """The solver's best answers end to end, with the number of the triple and the place of each."""
    if not triples:
        return [], np.empty(0, np.int64), np.empty(0, np.int64)
    equations = TextEquations.of(triples) or AnyEquations(triples, UNIT)
    answers = equations.rank(top)
    owners = np.repeat(np.arange(len(triples)), np.diff(answers.firsts))
    return equations.values(answers), owners, np.arange(len(owners)) - answers.firsts[owners]


def _by_models(
    vectors: Vectors, relatives: Relatives, chosen: Rows, triples: Sequence[Triple]
) -> tuple[list[str], Rows, Rows]:
    """As `_solved`, with each chosen model in the place of a : b."""
    owners, places = np.nonzero(chosen != UNKNOWN)
    models = chosen[owners, places]
    firsts, seconds = relatives.pairs.firsts[models], relatives.pairs.seconds[models]
    words = vectors.words
    posed = [
        (words[x], words[y], triples[owner][2])
        for x, y, owner in zip(firsts.tolist(), seconds.tolist(), owners.tolist(), strict=True)
    ]
    values, answered, _ = _solved(posed, 1)
    owners, places = owners[answered], places[answered]
    kept = (places < _UNSEEN) | (vectors.rows(values, exact_case=True) != UNKNOWN)
    return list(compress(values, kept)), owners[kept], places[kept]


def _by_vectors(
    vectors: Vectors, terms: Rows, relation: Rows, relations: Relations
) -> dict[str, Found]:
    c = terms[:, 2]
    covered, moved = (
        (terms != UNKNOWN).all(axis=1),
        (c != UNKNOWN) & (relations.length[relation] > 0),
    )
    distinct, which = np.unique(c, return_inverse=True)
    alone = np.repeat(distinct[distinct != UNKNOWN, None], 3, axis=1)
    probes = np.stack([len(vectors) + relation, c, c], axis=1)[moved]
    weights = np.zeros(probes.shape, np.float32)
    weights[:, 0], weights[:, 2] = _STRIDE * relations.length[relation[moved]], 1
    parts = [
        one_pair_queries(vectors, "3cosmul", terms[covered], exclude=True),
        queries(SUM, probes, weights, terms[moved]),
        queries(SUM, alone, (1, 0, 0), alone),
    ]
    found = search(vectors.matrix, vectors.norms, joined(parts), 8, relations.mean)
    rows, scores = spread(found, np.concatenate([covered, moved, distinct != UNKNOWN]))
    count = len(terms)
    return {
        "3cosmul": Found(rows[:count], scores[:count]),
        "mean offset": Found(rows[count : 2 * count], scores[count : 2 * count]),
        "near c": Found(rows[2 * count + which], scores[2 * count + which]),
    }


def gather(vectors: Vectors, triples: Sequence[Triple], exact_case: bool) -> Candidates:
    relatives, terms = relatives_of(vectors), rows_of(vectors, triples, 3, exact_case)
    numbers: dict[tuple[str, str], int] = {}
    relation = np.array([numbers.setdefault(triple[:2], len(numbers)) for triple in triples])
    examples = list(numbers)
    relations = relations_of(
        vectors, relatives, examples, rows_of(vectors, examples, 2, exact_case)
    )
    targets = [triple[2] for triple in triples]
    chosen, shares = choose_models(relatives, relations, relation, targets, SOURCES["models"])
    found = _by_vectors(vectors, terms, relation, relations)

    # A word is numbered by its row, or past the last row if it has none. Strings go first, so that
    # a candidate keeps their spelling where it differs from the vocabulary's in case.
    everyone = np.arange(len(triples))
    strings = {
        "solver": _solved(triples, SOURCES["solver"]),
        "models": _by_models(vectors, relatives, chosen, triples),
        "c": (targets, everyone, np.zeros_like(everyone)),
    }
    texts = list(chain.from_iterable(values for values, _, _ in strings.values()))
    words = list(dict.fromkeys(texts))
    spelling = np.fromiter(map({word: at for at, word in enumerate(words)}.get, texts), np.int64)
    word_rows = vectors.rows(words, exact_case)
    owners, places = [part[1] for part in strings.values()], [part[2] for part in strings.values()]
    listed = {name: rows[:, : SOURCES[name]] for name, (rows, _) in found.items()}
    listed["b"] = terms[:, 1:2]
    for rows in listed.values():
        owner, place = np.nonzero(rows != UNKNOWN)
        owners, places = [*owners, owner], [*places, place]
    put_forward = np.concatenate([rows[rows != UNKNOWN] for rows in listed.values()])
    distinct, inverse = np.unique(put_forward, return_inverse=True)
    spelling = np.concatenate([spelling, len(words) + inverse])
    words += [vectors.words[row] for row in distinct.tolist()]
    rows = np.concatenate([word_rows, distinct])[spelling]
    identity = np.where(rows == UNKNOWN, len(vectors) + spelling, rows)
    keys = np.concatenate(owners) * (len(vectors) + len(words)) + identity
    _, firsts, merged = np.unique(keys, return_index=True, return_inverse=True)

    by_source: dict[str, NDArray[np.int64]] = {}
    members = np.split(merged, np.cumsum(list(map(len, owners)))[:-1])
    for name, member, place in zip([*strings, *listed], members, places, strict=True):
        by_source[name] = np.full(len(firsts), UNKNOWN)
        by_source[name][member[::-1]] = place[::-1]
    share = np.bincount(members[1], shares[owners[1], places[1]], len(firsts)).astype(np.float32)
    questions = np.concatenate(owners)[firsts]
    return Candidates(
        triples,
        terms,
        relation,
        relations,
        found,
        questions,
        words,
        spelling[firsts],
        rows[firsts],
        by_source,
        share,
    )
