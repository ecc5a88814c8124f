"""`solve_many`: the best answer to each of many equations, a chunk at a time on each thread."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lepage.analogy.definition import equation_terms
from lepage.analogy.kinds import KIND
from lepage.analogy.packing import AnyEquations, Equations, TextEquations
from lepage.analogy.solution import KINDS, Kind
from lepage.analogy.solution_set import BUDGET
from lepage.analogy.solver import solve
from lepage.compiled import in_threads
from lepage.errors import InputError, LepageError
from lepage.metric.terms import Term, are_trees
from lepage.metric.weights import Weights, WeightsLike, as_weights

Item = TypeVar("Item")

CHUNK = 4096


class Answered(NamedTuple):
    """A value and a kind for each equation of a chunk, or None; and the errors, by place."""

    values: list[Any]
    kinds: list[Kind | None]
    errors: dict[int, LepageError]


def chunks_of(items: Iterable[Item], size: int = CHUNK) -> Iterator[list[Item]]:
    stream = iter(items)
    return iter(lambda: list(islice(stream, size)), [])


def _checked(triple: Any, metric: str | None) -> list[Term] | None:
    """The triple's terms, or None for trees."""
    sized = isinstance(triple, Sequence | np.ndarray) and not isinstance(triple, str)
    if not sized or len(triple) != 3:
        raise InputError(f"an equation is three terms, (a, b, c), not {triple!r:.80}")
    return None if are_trees(triple, metric) else equation_terms(triple)


def _pack(
    chunk: list[Any], weights: Weights, metric: str | None
) -> tuple[Equations, Sequence[int]]:
    """The equations that the kernels can take, and their places in the chunk."""
    if weights.is_unit and metric is None and (text := TextEquations.of(chunk)):
        return text, range(len(chunk))
    checked = {}
    for place, triple in enumerate(chunk):
        # One that fails here fails again on its own, where the error is kept.
        try:
            if terms := _checked(triple, metric):
                hash(tuple(chain.from_iterable(terms)))
                checked[place] = terms
        except (LepageError, TypeError):
            continue
    return AnyEquations(list(checked.values()), weights), list(checked)


def answer_chunk(
    chunk: list[Any],
    *,
    exact: bool,
    weights: Weights,
    labelled: bool,
    metric: str | None = None,
    budget: int = BUDGET,
) -> Answered:
    """Answer what the kernels can in one call, and the rest one by one.

    Kinds cost six distances each, so they are given only if `labelled` or `exact`.
    """
    equations, places = _pack(chunk, weights, metric)
    answers = equations.rank(1)
    values = equations.values(answers)
    kinds: list[Kind | None] = [None] * len(values)
    if labelled or exact:
        kinds = [KINDS[kind] for kind in equations.label(answers)[:, KIND].tolist()]
    pending = []
    if len(values) < len(chunk):
        answered = np.zeros(len(chunk), np.bool_)
        answered[np.array(places, np.int64)[np.diff(answers.firsts) > 0]] = True
        pending = np.flatnonzero(~answered).tolist()
        for place in pending:
            values.insert(place, None)
            kinds.insert(place, None)
    if exact:
        pending = [place for place, kind in enumerate(kinds) if kind != "exact"]
    errors = {}
    for place in pending:
        values[place] = kinds[place] = None
        try:
            _checked(chunk[place], metric)
            a, b, c = chunk[place]
            for best in solve(a, b, c, 1, exact, weights=weights, metric=metric, budget=budget):
                values[place], kinds[place] = best.value, best.kind
        except LepageError as error:
            errors[place] = error
    return Answered(values, kinds, errors)


def _value_chunks(
    triples: Iterable[Sequence[Term]], exact: bool, weights: WeightsLike, workers: int | None
) -> Iterator[list[Any]]:
    chosen, done = as_weights(weights), 0
    if not isinstance(triples, Iterable):
        raise InputError(f"triples must be a list of (a, b, c), not {type(triples).__name__}")
    if isinstance(triples, Sequence) and len(triples) <= CHUNK and workers is None:
        workers = 1
    for values, _, errors in in_threads(
        lambda chunk: answer_chunk(chunk, exact=exact, weights=chosen, labelled=False),
        chunks_of(triples),
        workers,
    ):
        for place, error in errors.items():
            yield values[:place]
            raise type(error)(f"triples[{done + place}]: {error}")
        done += len(values)
        yield values


def solve_stream(
    triples: Iterable[Sequence[Term]],
    *,
    exact: bool = False,
    weights: WeightsLike = None,
    workers: int | None = None,
) -> Iterator[Any]:
    """As `solve_many`, but yielding the values, so that neither they nor the triples are kept."""
    return chain.from_iterable(_value_chunks(triples, exact, weights, workers))


def solve_many(
    triples: Iterable[Sequence[Term]],
    *,
    exact: bool = False,
    weights: WeightsLike = None,
    workers: int | None = None,
) -> list[Any]:
    """The value of `solve`'s first answer for each `(a, b, c)`, or None where it has none.

    >>> solve_many([("walk", "walked", "jump"), ("aaaa", "b", "c")])
    ['jumped', None]
    """
    return list(solve_stream(triples, exact=exact, weights=weights, workers=workers))
