"""The hybrid's choice: a small network scores each candidate, and the best one wins."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lepage.vectors.arrays import UNKNOWN, Floats, Rows
from lepage.vectors.hybrid.candidates import Triple, gather
from lepage.vectors.hybrid.features import features_of
from lepage.vectors.space import Vectors

WEIGHTS = Path(__file__).with_name("weights.json")
"""Written by experiments/tune_hybrid.py."""

_CHUNK, _EXAMPLES = 5000, 1000


class Network(NamedTuple):
    """score = output . max(0, bias + hidden x), where x has the features of these `names`."""

    names: list[str]
    hidden: Floats
    bias: Floats
    output: Floats

    def inputs(self, features: dict[str, Any]) -> Floats:
        return np.array([features[name] for name in self.names], np.float32).T

    def scores(self, inputs: Floats) -> Floats:
        scores: Floats = np.maximum(inputs @ self.hidden + self.bias, 0) @ self.output
        return scores


@cache
def fitted() -> Network:
    weights = json.loads(WEIGHTS.read_text("utf-8"))
    bias, output = weights.pop("bias"), weights.pop("output")
    arrays = (np.array(part, np.float32) for part in (list(weights.values()), bias, output))
    return Network(list(weights), *arrays)


def winners(questions: Rows, scores: Floats) -> Rows:
    """The place of each question's best candidate. `questions` is sorted, and has each number."""
    starts = np.flatnonzero(np.diff(questions, prepend=-1))
    best = np.flatnonzero(scores == np.maximum.reduceat(scores, starts)[questions])
    return best[np.diff(questions[best], prepend=-1) > 0]


def _in_case_of(vectors: Vectors, word: str, triple: Triple) -> str:
    """A word of the vocabulary, in the case of a question that was found in another case."""
    row = vectors.find(b := triple[1])
    if row is not None and vectors.words[row] != b and b.islower():
        return word.lower()
    if row is not None and vectors.words[row].islower() and b.istitle():
        return word[:1].upper() + word[1:]
    return word


def _answer_chunk(vectors: Vectors, triples: list[Triple], exact_case: bool) -> list[str | None]:
    shouted = [
        not exact_case and "".join(triple).isupper() and vectors.find(triple[1], True) is None
        for triple in triples
    ]
    asked = [
        (a.lower(), b.lower(), c.lower()) if upper else (a, b, c)
        for (a, b, c), upper in zip(triples, shouted, strict=True)
    ]
    found, network = gather(vectors, asked, exact_case), fitted()
    scores = network.scores(network.inputs(features_of(vectors, found)))
    if "" in found.words:  # a solution, but not a word
        scores[found.spelling == found.words.index("")] = -np.inf
    best = winners(found.questions, scores)
    spelt = (found.places["solver"] >= 0) | (found.places["models"] >= 0) | (found.places["c"] >= 0)
    # With nothing from the solver and no offset to follow, any word would be a guess.
    grounded = np.bincount(found.questions, found.places["solver"] >= 0) > 0
    grounded |= (found.terms != UNKNOWN).all(axis=1) | (found.relations.length[found.relation] > 0)
    answers: list[str | None] = []
    for triple, spelling, own, sound, upper in zip(
        asked, found.spelling[best].tolist(), spelt[best].tolist(), grounded, shouted, strict=True
    ):
        (a, b, c), word = triple, found.words[spelling]
        if a in (b, c):  # Definition 1 leaves no choice here.
            word = c if a == b else b
        elif not own and not exact_case:
            word = _in_case_of(vectors, word, triple)
        answers.append((word.upper() if upper else word) if sound else None)
    return answers


def _chunks(triples: Iterable[Triple]) -> Iterator[list[Triple]]:
    """Runs of questions whose candidates and models take little memory."""
    chunk: list[Triple] = []
    examples = set()
    for triple in triples:
        chunk.append(triple)
        examples.add(triple[:2])
        if len(chunk) == _CHUNK or len(examples) == _EXAMPLES:
            yield chunk
            chunk, examples = [], set()
    if chunk:
        yield chunk


def hybrid_answers(
    vectors: Vectors, triples: Iterable[Triple], exact_case: bool
) -> Iterator[str | None]:
    """The hybrid's answer to each triple of composed words, which the solver must accept."""
    for chunk in _chunks(triples):
        yield from _answer_chunk(vectors, chunk, exact_case)
