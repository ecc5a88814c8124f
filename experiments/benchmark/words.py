"""Cases for distances and equations on words."""

from collections import deque
from functools import partial
from itertools import combinations
from typing import Any

import lepage
from experiments.benchmark.cases import Trial, Work, case, counted, peer
from experiments.benchmark.inputs import Inputs

_LEVENSHTEIN = "rapidfuzz.distance.Levenshtein"


def _terms(inputs: Inputs, width: int) -> tuple[str, list[tuple[str, ...]]]:
    calls = [terms[:width] for terms in inputs.long_analogies(200)]
    return inputs.pick("words", "phrases of 10 words"), calls


def _pairs(inputs: Inputs) -> tuple[str, list[tuple[str, ...]]]:
    calls = [terms[::3] for terms in inputs.long_analogies(200)]
    return inputs.pick("words", "phrases of 10 words"), calls


def _six_distances(levenshtein: Any) -> Work:
    return lambda *terms: [levenshtein.distance(*pair) for pair in combinations(terms, 2)]


@case("distance")
def _(inputs: Inputs) -> Trial:
    label, calls = _pairs(inputs)
    return Trial(
        label, lepage.distance, calls, peer("rapidfuzz", _LEVENSHTEIN, lambda m: m.distance)
    )


@case("distance", "Weights")
def _(inputs: Inputs) -> Trial:
    label, calls = _pairs(inputs)
    other = peer("rapidfuzz", _LEVENSHTEIN, lambda m: partial(m.distance, weights=(2, 2, 3)))
    return Trial(label, partial(lepage.distance, weights=lepage.Weights(2, 2, 3)), calls, other)


@case("align")
def _(inputs: Inputs) -> Trial:
    label, calls = _pairs(inputs)
    other = peer("rapidfuzz", _LEVENSHTEIN, lambda m: lambda a, b: m.editops(a, b).as_list())
    return Trial(label, lepage.align, calls, other)


@case("cdist")
def _(inputs: Inputs) -> Trial:
    def theirs(rapidfuzz: Any) -> Work:
        scorer, workers = rapidfuzz.distance.Levenshtein.distance, inputs.pick(1, -1)
        return partial(rapidfuzz.process.cdist, scorer=scorer, workers=workers)

    count = inputs.pick(50, 5000)
    calls = [(inputs.words(count), inputs.words(count))]
    label = f"{count:,} × {count:,} words"
    return Trial(label, lepage.cdist, calls, peer("rapidfuzz", "rapidfuzz", theirs))


@case("is_analogy")
def _(inputs: Inputs) -> Trial:
    label, calls = _terms(inputs, 4)
    return Trial(label, lepage.is_analogy, calls, peer("rapidfuzz", _LEVENSHTEIN, _six_distances))


@case("rectangle")
def _(inputs: Inputs) -> Trial:
    label, calls = _terms(inputs, 4)
    return Trial(label, lepage.rectangle, calls, peer("rapidfuzz", _LEVENSHTEIN, _six_distances))


@case("solve")
def _(inputs: Inputs) -> Trial:
    label, calls = _terms(inputs, 3)
    other = inputs.pick(peer("Nlg", "_nlg", lambda m: m.solvenlg), None)
    return Trial(label, partial(lepage.solve, top=1), calls[: inputs.pick(200, 20)], other)


def _batch(inputs: Inputs, work: Work) -> Trial:
    count = inputs.pick(100, 200_000)
    other = peer("Nlg", "_nlg", lambda m: lambda triples: [m.solvenlg(*t) for t in triples])
    return Trial(counted(count, "equation"), work, [(inputs.equations(count),)], other)


@case("solve_many")
def _(inputs: Inputs) -> Trial:
    return _batch(inputs, lepage.solve_many)


@case("solve_stream")
def _(inputs: Inputs) -> Trial:
    return _batch(inputs, lambda triples: deque(lepage.solve_stream(iter(triples)), 0))


@case("solutions", "Solutions.count")
def _(inputs: Inputs) -> Trial:
    least, most = inputs.pick((1, 7), (8, 9))
    calls = [terms for terms in inputs.equations(5000) if least <= max(map(len, terms)) <= most]
    label = f"words of {least} to {most} letters"
    return Trial(label, lambda *terms: lepage.solutions(*terms).count(), calls[:40])


@case("lepage solve")
def _(inputs: Inputs) -> Trial:
    if inputs.large:
        return Trial("200,000 equations", ["--file", inputs.file(inputs.equations(200_000))])
    return Trial("1 equation", inputs.equations(1)[0])


@case("lepage check")
def _(inputs: Inputs) -> Trial:
    label, calls = _terms(inputs, 4)
    return Trial(label, calls[0])


@case("lepage distance")
def _(inputs: Inputs) -> Trial:
    return Trial(*inputs.pick(("words", inputs.words(2)), ("Penn trees", inputs.unseen(2))))
