"""`solve_many`: the best answer to each of many equations, a chunk at a time on each thread."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from concurrent.futures import Executor
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lepage.analogy.kinds import KIND
from lepage.analogy.packing import AnyEquations, Equations, TextEquations
from lepage.analogy.ranking import Answers
from lepage.analogy.solution import KINDS, Kind
from lepage.analogy.solution_set import BUDGET
from lepage.analogy.solver import solve
from lepage.errors import InputError, LepageError
from lepage.metric.symbols import Offsets
from lepage.metric.terms import Term, are_trees, equation_terms
from lepage.metric.weights import Weights, WeightsLike, as_weights
from lepage.parallel import EXECUTOR_WORKERS, in_order, thread_count

Item = TypeVar("Item")

CHUNK = 4096
_SMALLEST_JOB, _LARGEST_JOB = 64, 8 * CHUNK


class Answered(NamedTuple):
    """A value and a kind for each equation of a chunk, or None; and the errors, by place."""

    values: list[Any]
    kinds: list[Kind | None]
    errors: dict[int, LepageError]


class _Packed(NamedTuple):
    """The equations of a chunk that the kernels can take, and their places in it."""

    chunk: list[Any]
    equations: Equations
    places: Offsets


def chunks_of(items: Iterable[Item], size: int = CHUNK) -> Iterator[list[Item]]:
    stream = iter(items)
    return iter(lambda: list(islice(stream, size)), [])


def _checked(triple: Any, metric: str | None) -> list[Term] | None:
    """The triple's terms, or None for trees."""
    sized = isinstance(triple, Sequence | np.ndarray) and not isinstance(triple, str)
    if not sized or len(triple) != 3:
        raise InputError(f"an equation is three terms, (a, b, c), not {triple!r:.80}")
    return None if are_trees(triple, metric) else equation_terms(triple)


def _pack(chunk: list[Any], weights: Weights, metric: str | None) -> _Packed:
    if weights.is_unit and metric is None and (text := TextEquations.of(chunk)):
        return _Packed(chunk, text, np.arange(len(chunk)))
    checked = {}
    for place, triple in enumerate(chunk):
        # One that fails here fails again on its own, where the error is kept.
        try:
            if terms := _checked(triple, metric):
                hash(tuple(chain.from_iterable(terms)))
                checked[place] = terms
        except (LepageError, TypeError):
            continue
    equations = AnyEquations(list(checked.values()), weights)
    return _Packed(chunk, equations, np.array(list(checked), np.int64))


def answer_chunks(
    chunks: Iterable[list[Any]],
    *,
    exact: bool,
    weights: Weights,
    workers: int | None,
    labelled: bool,
    metric: str | None = None,
    budget: int = BUDGET,
) -> Iterator[Answered]:
    """Answer what the kernels can in one call for each chunk, and the rest one by one.

    Only kernels run on other threads: Python there would fight this one for the GIL. Kinds cost
    six distances each, so they are given only if `labelled` or `exact`.
    """

    def run_kernels(packed: _Packed) -> tuple[_Packed, Answers, list[int]]:
        answers = packed.equations.rank(1)
        kinds = packed.equations.label(answers)[:, KIND].tolist() if labelled or exact else []
        return packed, answers, kinds

    packed_chunks = (_pack(chunk, weights, metric) for chunk in chunks)
    for packed, answers, numbers in in_order(run_kernels, packed_chunks, workers=workers):
        values = packed.equations.values(answers)
        kinds: list[Kind | None] = [*map(KINDS.__getitem__, numbers)] or [None] * len(values)
        pending = _unanswered(packed, answers) if len(values) < len(packed.chunk) else []
        for place in pending:
            values.insert(place, None)
            kinds.insert(place, None)
        if exact:
            pending = [place for place, kind in enumerate(kinds) if kind != "exact"]
        errors = {}
        for place in pending:
            values[place] = kinds[place] = None
            try:
                _checked(packed.chunk[place], metric)
                a, b, c = packed.chunk[place]
                for best in solve(a, b, c, 1, exact, weights=weights, metric=metric, budget=budget):
                    values[place], kinds[place] = best.value, best.kind
            except LepageError as error:
                errors[place] = error
        yield Answered(values, kinds, errors)


def _unanswered(packed: _Packed, answers: Answers) -> list[int]:
    left = np.ones(len(packed.chunk), np.bool_)
    left[packed.places[np.diff(answers.firsts) > 0]] = False
    return list(np.flatnonzero(left).tolist())


def _answer_chunk(chunk: list[Any], exact: bool, weights: Weights) -> Answered:
    """An executor's job."""
    return next(answer_chunks([chunk], exact=exact, weights=weights, workers=1, labelled=False))


def _job_size(triples: Iterable[Any], workers: int | None) -> int:
    """Enough to outweigh a trip to a worker, but so that a short list still reaches them all."""
    if not isinstance(triples, Sized):
        return _LARGEST_JOB
    share = len(triples) // (EXECUTOR_WORKERS if workers is None else thread_count(workers))
    return min(max(share, _SMALLEST_JOB), _LARGEST_JOB)


def _values(answered: Iterable[Answered]) -> Iterator[list[Any]]:
    done = 0
    for values, _, errors in answered:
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
    executor: Executor | None = None,
) -> Iterator[Any]:
    """As `solve_many`, but yielding the values, so that neither they nor the triples are kept."""
    chosen, threads = as_weights(weights), thread_count(workers)
    if not isinstance(triples, Iterable):
        raise InputError(f"triples must be a list of (a, b, c), not {type(triples).__name__}")
    if executor is not None:
        work = partial(_answer_chunk, exact=exact, weights=chosen)
        jobs = chunks_of(triples, _job_size(triples, workers))
        answered = in_order(work, jobs, workers=workers, executor=executor)
    else:
        answered = answer_chunks(
            chunks_of(triples), exact=exact, weights=chosen, workers=threads, labelled=False
        )
    return chain.from_iterable(_values(answered))


def solve_many(
    triples: Iterable[Sequence[Term]],
    *,
    exact: bool = False,
    weights: WeightsLike = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> list[Any]:
    """The value of `solve`'s first answer for each `(a, b, c)`, or None where it has none.

    The work runs on `workers` threads, or on a `concurrent.futures` executor such as Dask's.

    >>> solve_many([("walk", "walked", "jump"), ("aaaa", "b", "c")])
    ['jumped', None]
    """
    return list(
        solve_stream(triples, exact=exact, weights=weights, workers=workers, executor=executor)
    )
