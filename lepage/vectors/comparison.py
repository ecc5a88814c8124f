"""`compare`: what the strings, the vectors and their hybrid answer to one question or to many."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lepage.analogy.batch import answer_chunks, chunks_of
from lepage.analogy.definition import rectangle
from lepage.analogy.solution import Kind
from lepage.analogy.solver import solve
from lepage.errors import InputError
from lepage.metric.symbols import nfc
from lepage.metric.terms import equation_terms
from lepage.metric.weights import UNIT
from lepage.vectors.hybrid.candidates import Triple
from lepage.vectors.hybrid.ranker import hybrid_answers
from lepage.vectors.methods import method_named, word_tuples
from lepage.vectors.solving import pose
from lepage.vectors.sources import WORD2VEC
from lepage.vectors.space import Vectors, require_top

Watch = Callable[[Iterable[Any]], Iterable[Any]]
"""Passes the answers on as they come, as a progress bar does."""


class StringAnswer(NamedTuple):
    """An answer of the solver, and its rank among the vectors, if it is a word there."""

    word: str
    kind: Kind
    rank: int | None


class VectorAnswer(NamedTuple):
    """A word of the vectors' ranking, and which of Definition 1's three equalities it meets."""

    word: str
    score: float
    equalities: tuple[bool, bool, bool]


class Answers(NamedTuple):
    """The best answer of each kind, or None."""

    string: str | None
    vector: str | None
    hybrid: str | None


@dataclass(frozen=True)
class Comparison:
    """The three best answers, and the two rankings. `unknown` are the terms without a vector."""

    string: str | None
    vector: str | None
    hybrid: str | None
    agree: bool
    strings: tuple[StringAnswer, ...] = field(repr=False)
    vectors: tuple[VectorAnswer, ...] = field(repr=False)
    unknown: tuple[str, ...] = field(repr=False)


def same_word(vectors: Vectors, first: str | None, second: str | None, exact_case: bool) -> bool:
    """Whether two answers are spelt alike, or differ only in a case that the vectors ignore."""
    if first is None or second is None or first == second or exact_case:
        return first == second and first is not None
    return first.lower() == second.lower() and vectors.find(first) == vectors.find(second)


def checked_triples(triples: Iterable[Sequence[str]]) -> list[Triple]:
    items = word_tuples(triples, 3, "(a, b, c)")
    try:
        composed = [(nfc(a), nfc(b), nfc(c)) for a, b, c in items]
    except TypeError:
        raise InputError("the terms to compare must be strings") from None
    equation_terms([max((word for triple in composed for word in triple), key=len, default="")])
    return composed


def string_answers(triples: Sequence[Triple]) -> list[str | None]:
    """As `lepage.solve_many`, but a word is never a tree, and a search that gives up gives None."""
    metric = "levenshtein" if any("(" in word for triple in triples for word in triple) else None
    chunks = answer_chunks(
        chunks_of(triples), exact=False, weights=UNIT, workers=1, labelled=False, metric=metric
    )
    return [value for chunk in chunks for value in chunk.values]


def compare(
    a: str,
    b: str,
    c: str,
    vectors: Any = WORD2VEC,
    method: str = "3cosadd",
    top: int = 5,
    *,
    pairs: Iterable[Sequence[str]] = (),
    exclude: bool = True,
    exact_case: bool = False,
) -> Comparison:
    """Answer `a : b :: c : ?` by form, by meaning, and by both.

    `vectors` is a `Vectors`, or anything that `Vectors.load` takes. `method` and `exclude` are as
    for `Vectors.solve`; `pairs` are further examples for "3cosavg" and "lrcos". The hybrid depends
    on none of these.

    >>> words = ["man", "woman", "king", "queen"]
    >>> space = Vectors(words, [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1]])
    >>> found = compare("man", "woman", "king", space)
    >>> found.string, found.vector, found.hybrid
    ('woking', 'queen', 'queen')
    """
    require_top(top)
    method, [triple] = method_named(method), checked_triples([(a, b, c)])
    space = Vectors.load(vectors)
    solutions = solve(*triple, top, metric="levenshtein")
    firsts, seconds = zip(triple[:2], *word_tuples(pairs, 2, "(a, b)"), strict=True)
    posed = pose(space, firsts, seconds, triple[2], method, exclude, exact_case)
    rows = space.rows([solution.value for solution in solutions], exact_case).tolist()
    ranks = posed.ranks(rows) if posed else [None] * len(rows)
    strings = tuple(
        StringAnswer(solution.value, solution.kind, rank)
        for solution, rank in zip(solutions, ranks, strict=True)
    )
    nearest = tuple(
        VectorAnswer(word, score, rectangle(*triple, word, metric="levenshtein").equalities)
        for word, score in (posed.best(top) if posed else [])
    )
    string, vector = (ranking[0].word if ranking else None for ranking in (strings, nearest))
    unknown = tuple({word: 0 for word in triple if space.find(word, exact_case) is None})
    hybrid = next(hybrid_answers(space, [triple], exact_case)) or string or None
    agree = same_word(space, string, vector, exact_case)
    return Comparison(string, vector, hybrid, agree, strings, nearest, unknown)


def compare_many(
    triples: Iterable[Sequence[str]],
    vectors: Any = WORD2VEC,
    method: str = "3cosadd",
    *,
    exclude: bool = True,
    exact_case: bool = False,
    watch: Watch = iter,
) -> list[Answers]:
    """The three best answers of `compare` for each `(a, b, c)`, far faster than one at a time.

    >>> compare_many([("walk", "walked", "jump")], Vectors(["walk"], [[1]]))
    [Answers(string='jumped', vector=None, hybrid='jumped')]
    """
    asked, space = checked_triples(triples), Vectors.load(vectors)
    nearest = space.solve_many(asked, method, exclude=exclude, exact_case=exact_case)
    return with_strings(space, asked, nearest, exact_case, watch)


def with_strings(
    vectors: Vectors,
    triples: list[Triple],
    nearest: list[str | None],
    exact_case: bool,
    watch: Watch,
) -> list[Answers]:
    hybrids = watch(hybrid_answers(vectors, triples, exact_case))
    return [
        Answers(string, vector, hybrid or string or None)
        for string, vector, hybrid in zip(string_answers(triples), nearest, hybrids, strict=True)
    ]
