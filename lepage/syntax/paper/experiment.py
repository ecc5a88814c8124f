"""The paper's experiment: analyse each sentence of a bank by analogy with all the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import lru_cache
from math import sqrt

import numpy as np

from lepage.analogy.nodes import Nodes, of_words
from lepage.errors import InputError, LimitError
from lepage.syntax.paper.analyser import Analyser
from lepage.syntax.paper.sides import sentence_side, shape_side
from lepage.syntax.paper.transfer import Analogies, neighbours
from lepage.syntax.treebank import Treebank

VARIANTS = ("paper", "ours")
MIN_CONFIDENCE = 0.3
MAX_NEIGHBOURS = 1_000
_REMEMBERED_DISTANCES = 50_000_000

# For one sentence: word-free trees, best first, each with the number of times it is delivered.
Deliveries = list[tuple[Nodes, int]]


@dataclass(frozen=True)
class Report:
    """A tree is delivered once for each triple whose equation it solves.

    `recall` is over ordered pairs of sentences with the same tree: the share in which the first
    sentence gets that tree. `precision`, also with tags ignored, and the node error are over
    deliveries. `sentence_recall` is the share of all sentences whose best tree is right, and
    `sentence_precision` that of the covered ones. A share of nothing is None.
    """

    sentences: int
    tree_size: float
    tree_size_deviation: float
    pairs: int
    delivered: int
    exact: int
    recall: float | None
    precision: float | None
    precision_without_tags: float | None
    node_error: float | None
    node_error_deviation: float | None
    coverage: float
    sentence_recall: float
    sentence_precision: float | None

    def rows(self) -> list[tuple[str, str]]:
        """Each measure's name, and its value as text."""
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        return [
            (name, "-" if value is None else f"{value:.3f}" if type(value) is float else str(value))
            for name, value in values
        ]


def leave_one_out(
    bank: Treebank,
    variant: str = "paper",
    *,
    min_confidence: float = MIN_CONFIDENCE,
    start: int = 0,
) -> Report:
    """Analyse each sentence from number `start` on, with the rest of the bank as examples.

    Of sentences that are equal but for case, only the first takes part. "paper" delivers every
    bank tree that solves the equation of any triple. "ours" delivers the first tree of
    `lepage.syntax.paper.analyse`, if its confidence is at least `min_confidence`.

    >>> bank = Treebank(f"(NP (DT the) (NN {noun}))" for noun in ("ant", "bee", "cat", "dog"))
    >>> report = leave_one_out(bank)
    >>> report.delivered, report.precision, report.recall
    (4, 1.0, 1.0)
    """
    if variant not in VARIANTS:
        raise InputError(f"variant must be {' or '.join(map(repr, VARIANTS))}, not {variant!r}")
    if not bank.spells_sentences:
        raise InputError("the experiment needs trees whose words are their sentences")
    firsts = sentence_side(bank, fold=True).first_entries
    prototypes = np.flatnonzero(firsts >= start).tolist()
    if not prototypes:
        raise InputError("the bank has no sentence to analyse")
    distinct = bank.subset(firsts.tolist())
    deliver = _unchanged(distinct) if variant == "paper" else _ours(distinct, min_confidence)
    return _measure(distinct, prototypes, map(deliver, prototypes))


def _unchanged(bank: Treebank) -> Callable[[int], Deliveries]:
    sentences, shapes = sentence_side(bank), shape_side(bank)

    @lru_cache(_REMEMBERED_DISTANCES // len(shapes))
    def reach_of(term: int) -> np.ndarray:
        row: np.ndarray = shapes.distances(np.array([term]), shapes.everything, slack=0)[0]
        return row

    def deliver(entry: int) -> Deliveries:
        prototype = of_words(bank.sentences[entry])
        examples, reach = neighbours(sentences, prototype, slack=0, without=entry)
        if len(examples) > MAX_NEIGHBOURS:
            raise LimitError(
                f"{bank.entries.place(entry)}: more than {MAX_NEIGHBOURS:,} sentences are close to "
                "this one, which is the limit for trying every triple; use a part of the bank"
            )
        analogies = Analogies(sentences, shapes, prototype, examples, reach, slack=0)
        if not len(analogies):
            return []
        support, _ = analogies.support(np.array(list(map(reach_of, analogies.targets.tolist()))))
        if shapes.counts[shapes.terms[entry]] == 1:
            support[shapes.terms[entry]] = 0  # no other sentence has this tree
        terms = np.flatnonzero(support)
        terms = terms[np.argsort(-support[terms], kind="stable")].tolist()
        return [(shapes.nodes(term), int(support[term])) for term in terms]

    return deliver


def _ours(bank: Treebank, min_confidence: float) -> Callable[[int], Deliveries]:
    analyser = Analyser(bank)

    def deliver(entry: int) -> Deliveries:
        return [
            (best.nodes, max(int(best.weight), 1))
            for best, confidence in analyser.rank(bank.sentences[entry], without=entry)[:1]
            if confidence >= min_confidence
        ]

    return deliver


def _measure(bank: Treebank, prototypes: list[int], results: Iterable[Deliveries]) -> Report:
    shapes = shape_side(bank)
    terms = shapes.terms[prototypes].astype(np.int64)
    partners = shapes.counts[terms] - 1
    errors: Counter[int] = Counter()
    covered = right_first = recalled = right_phrases = 0
    for at, deliveries in enumerate(results):
        if not deliveries:
            continue
        trees = [tree for tree, _ in deliveries]
        distances = shapes.distances(trees, terms[at : at + 1])[:, 0].tolist()
        gold = shapes.nodes(terms[at])
        for (tree, times), distance in zip(deliveries, distances, strict=True):
            errors[distance] += times
            right_phrases += times * _differ_in_tags_at_most(tree, gold)
        covered += 1
        right_first += distances[0] == 0
        recalled += int(partners[at]) * (0 in distances)

    delivered = errors.total()
    mean = _share(sum(error * times for error, times in errors.items()), delivered)
    spread = sum((error - (mean or 0)) ** 2 * times for error, times in errors.items())
    return Report(
        sentences=len(terms),
        tree_size=float(shapes.lengths[terms].mean()),
        tree_size_deviation=float(shapes.lengths[terms].std()),
        pairs=int(partners.sum()),
        delivered=delivered,
        exact=errors[0],
        recall=_share(recalled, int(partners.sum())),
        precision=_share(errors[0], delivered),
        precision_without_tags=_share(right_phrases, delivered),
        node_error=mean,
        node_error_deviation=sqrt(spread / delivered) if delivered else None,
        coverage=covered / len(terms),
        sentence_recall=right_first / len(terms),
        sentence_precision=_share(right_first, covered),
    )


def _differ_in_tags_at_most(first: Nodes, second: Nodes) -> bool:
    return len(first) == len(second) and all(
        a == b or a[1] == b[1] == 1 for a, b in zip(first, second, strict=True)
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
