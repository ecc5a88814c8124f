"""Analysis by whole-sentence analogy, the paper's method."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from math import exp, log
from typing import NamedTuple

import numpy as np

from lepage.analogy.merging import kind_of
from lepage.analogy.nodes import Nodes, as_trees, filled, is_one_tree, of_words
from lepage.analogy.rectangles import Counts, Table
from lepage.analogy.solution import Kind
from lepage.errors import InputError, require_count
from lepage.metric.symbols import nfc
from lepage.syntax.analysis import Analysis
from lepage.syntax.paper.judging import Judge
from lepage.syntax.paper.sides import sentence_side, shape_side, tree_side
from lepage.syntax.paper.transfer import (
    Analogies,
    Proposal,
    counterparts,
    nearest_analogies,
    neighbours,
    paired_analogies,
    transfer,
)
from lepage.syntax.treebank import Treebank

TREE_SOURCES = ("both", "retrieve", "construct")

_RETRIEVED, _FINALISTS, _VARIED = 24, 12, 3
# Construction is the slow step, and beside retrieval only the tightest triples add anything.
_LEAST_CONSTRUCTED, _MOST_CONSTRUCTED = 2, 16
# Rounded from logistic regressions on training trees. Both weigh, in order, the four parts of
# `Fit`, the log share of triples that a tree solves, that of close sentences which have it, and
# whether it solves an analogy in which all the words pair off. That last is set high enough to
# overrule the habits of a tiny bank; on large ones it changes next to nothing.
_RANKING = np.array([0.67, -0.61, 0.56, 0.59, 0.21, 0.33, 6.0])
_TRUST = np.array([0.49, -0.16, 0.23, 0.23, 0.16, 0.08, 0.9])
_TRUST_BASE, _TRUST_IN_SHARE, _TRUST_A_WORD = 3.7, 2.4, -0.2


@dataclass(frozen=True)
class PaperAnalysis(Analysis):
    """`examples` are A, B and C of `A : B :: C : words`, or the one entry that has these words.

    `kind` says how `tree` solves the equation on their trees.
    """

    kind: Kind = field(kw_only=True)
    words: tuple[str, ...] = field(kw_only=True)


class Ranked(NamedTuple):
    """`proposal.weight` is the number of triples whose equation the shape solves exactly."""

    proposal: Proposal
    confidence: float


class _Origin(NamedTuple):
    group: int
    is_proportional: bool = False


class Analyser:
    """Finds word-free trees for sentences, in a bank whose trees spell their sentences."""

    def __init__(self, bank: Treebank) -> None:
        self._bank = bank
        self.sentences = sentence_side(bank, fold=True)
        self.shapes = shape_side(bank)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._bank.sentences, self.shapes)

    def rank(
        self,
        words: Sequence[str],
        trees: str = "both",
        tags: Sequence[str] | None = None,
        without: int | None = None,
    ) -> list[Ranked]:
        """Shapes for the words, best first, as if the bank lacked the entry `without`.

        That entry's sentence must be in the bank only once.
        """
        prototype = of_words(word.casefold() for word in words)
        examples, reach = neighbours(self.sentences, prototype, slack=1, without=without)
        if len(reach) and reach[0] == 0:
            return self._from_bank(words, examples[0], tags)
        for analogies, circle in self._analogies(prototype, examples, reach, without):
            with nullcontext() if without is None else self._judge.without(without):
                found = self._solutions(words, analogies, trees, without)
                if tags is not None:
                    found = {_retagged(shape, tags): origin for shape, origin in found.items()}
                elif trees != "retrieve":
                    found = self._with_better_tags(words, found)
                if found := {shape: found[shape] for shape in filter(is_one_tree, found)}:
                    return self._ranked(words, analogies, found, *circle)
        return []

    def _analogies(
        self, prototype: Nodes, examples: Counts, reach: Table, without: int | None
    ) -> Iterator[tuple[Analogies, tuple[Counts, Table]]]:
        """Ever looser analogies, each with the sentences that count as close."""
        sides = self.sentences, self.shapes
        if paired := paired_analogies(*sides, prototype, without):
            yield paired, (examples, reach)
        longer = np.maximum(self.sentences.lengths[self.sentences.terms[examples]], len(prototype))
        # The paper's limit of half the length, then that half rounded up.
        for close in (2 * reach <= longer, reach < longer):
            circle = examples[close], reach[close]
            if found := nearest_analogies(*sides, prototype, *circle):
                yield found, circle

    def _from_bank(
        self, words: Sequence[str], example: int, tags: Sequence[str] | None
    ) -> list[Ranked]:
        entries = np.flatnonzero(self.sentences.terms == self.sentences.terms[example])
        same_case = [self._bank.sentences[entry] == tuple(words) for entry in entries]
        found = counterparts(self.shapes, entries[same_case] if any(same_case) else entries)
        if tags is not None:
            fitting = [p for p in found if _retagged(p.nodes, tags) == p.nodes]
            best = found[0]._replace(nodes=_retagged(found[0].nodes, tags), kind="approximate")
            found = fitting or [best]
        return _by_weight(found)

    def _solutions(
        self, words: Sequence[str], analogies: Analogies, trees: str, without: int | None
    ) -> dict[Nodes, _Origin]:
        """The shapes with a place for each word that the analogies lead to."""
        found: dict[Nodes, _Origin] = {}
        if trees != "retrieve":
            wanted = len(analogies) if trees == "construct" else analogies.paired()
            most = min(max(wanted, _LEAST_CONSTRUCTED), _MOST_CONSTRUCTED)
            for group, draft in analogies.constructed(most):
                if is_one_tree(draft.nodes) and len(self._judge.slots(draft.nodes)) == len(words):
                    found.setdefault(draft.nodes, _Origin(group, draft.is_proportional))
        if trees != "construct":
            terms = self._judge.ranked_shapes(words)
            if without is not None and self.shapes.counts[self.shapes.terms[without]] == 1:
                terms = terms[terms != self.shapes.terms[without]]
            terms = terms[: _RETRIEVED if trees == "both" else None]
            support, first = analogies.support_of(terms)
            groups = dict(
                zip(terms[support > 0].tolist(), first[support > 0].tolist(), strict=True)
            )
            for term, group in (
                analogies.members() | groups if trees == "both" else groups
            ).items():
                shape = self.shapes.nodes(term)
                if len(self._judge.slots(shape)) == len(words):
                    found.setdefault(shape, _Origin(group))
        return found

    def _with_better_tags(
        self, words: Sequence[str], found: dict[Nodes, _Origin]
    ) -> dict[Nodes, _Origin]:
        """The likeliest of the shapes, and of their variants with tags that the words have had.

        An analogy says where a word goes, but a word that is in no example may be of any class.
        """
        judge = self._judge
        plausible = [judge.plausible_tags(word) for word in words]
        for shape, origin in list(found.items()):
            pairs = zip(judge.slots(shape), plausible, strict=True)
            tags = [tag if tag in options else options[0] for (tag, _), options in pairs]
            found.setdefault(_retagged(shape, tags), _Origin(origin.group))
        best = sorted(found, key=lambda shape: -_RANKING[:4] @ judge.fit(words, shape))
        kept = {shape: found[shape] for shape in best[:_FINALISTS]}
        for shape in best[:_VARIED]:
            tags = [tag for tag, _ in judge.slots(shape)]
            for at, options in enumerate(plausible):
                for tag in options:
                    if tag != tags[at]:
                        variant = _retagged(shape, [*tags[:at], tag, *tags[at + 1 :]])
                        kept.setdefault(variant, found.get(variant, _Origin(found[shape].group)))
        return kept

    def _ranked(
        self,
        words: Sequence[str],
        analogies: Analogies,
        found: dict[Nodes, _Origin],
        examples: Counts,
        reach: Table,
    ) -> list[Ranked]:
        shapes = list(found)
        support, first = analogies.support_of(shapes)
        closeness: Counter[Nodes] = Counter()
        weights = (0.25 ** (reach[:128] - reach[:1])).tolist()
        for term, weight in zip(self.shapes.terms[examples[:128]].tolist(), weights, strict=True):
            closeness[self.shapes.nodes(term)] += weight
        triples, paired, mass = len(analogies), analogies.paired(), sum(weights) or 1
        features = np.array(
            [
                (
                    *self._judge.fit(words, shape),
                    log(solved / triples + 0.01),
                    log(closeness[shape] / mass + 0.02),
                    group < paired,
                )
                for shape, solved, group in zip(
                    shapes, support.tolist(), first.tolist(), strict=True
                )
            ]
        )
        scores = features @ _RANKING
        order = np.argsort(-scores, kind="stable").tolist()
        shares = np.exp(scores - scores.max())
        shares /= shares.sum()
        best = order[0]
        odds = _TRUST_BASE + _TRUST_IN_SHARE * log(shares[best]) + _TRUST_A_WORD * len(words)
        trust = 1 / (1 + exp(min(-odds - features[best] @ _TRUST, 50)))
        confidences = (shares * min(trust / shares[best], 1)).tolist()
        ranked = []
        for at in order:
            origin, solved = found[shapes[at]], int(support[at])
            triple = analogies.entries(first[at] if solved else origin.group)
            kind = kind_of(solved > 0, origin.is_proportional)
            ranked.append(Ranked(Proposal(shapes[at], solved, kind, triple), confidences[at]))
        return ranked


def _retagged(shape: Nodes, tags: Sequence[str]) -> Nodes:
    """The shape with these tags. An empty tag stands for a word that has none."""
    given = iter(tags)
    return tuple(node if node[1] > 1 else (tag := next(given), int(bool(tag))) for node in shape)


def _by_weight(proposals: list[Proposal]) -> list[Ranked]:
    total = sum(proposal.weight for proposal in proposals)
    return [Ranked(proposal, proposal.weight / total) for proposal in proposals]


def analyse(
    bank: Treebank,
    words: Sequence[str],
    *,
    top: int = 5,
    trees: str = "both",
    tags: Sequence[str] | None = None,
) -> list[Analysis]:
    """Trees for a sentence from bank triples that make an analogy with it, best first.

    The list is empty if there is no such triple, or none leads to a tree for this many words.
    `trees` is "retrieve" to take the fourth tree from the bank as the paper does, "construct" to
    build it from the three, or "both". `tags`, if given, are kept.

    >>> bank = Treebank(["(NP (D a) (N cat))", "(NP (D a) (A big) (N cat))", "(NP (D a) (N dog))"])
    >>> print(analyse(bank, ["a", "big", "dog"])[0].tree)
    (NP (D a) (A big) (N dog))
    """
    require_count("top", top)
    if trees not in TREE_SOURCES:
        raise InputError(f"trees must be one of {', '.join(TREE_SOURCES)}, not {trees!r}")
    if isinstance(words, str) or not words or not all(isinstance(w, str) and w for w in words):
        raise InputError("a sentence to analyse is a list of one or more words")
    if tags is not None and len(tags) != len(words):
        raise InputError(f"there are {len(words)} words but {len(tags)} tags")
    composed = tuple(map(nfc, words))
    if bank.spells_sentences:
        ranked = bank.derived("analyser", lambda: Analyser(bank)).rank(composed, trees, tags)[:top]
        results = [filled(found.proposal.nodes, words) for found in ranked]
    else:
        prototype = of_words(word.casefold() for word in composed)
        proposals = transfer(sentence_side(bank, fold=True), tree_side(bank), prototype)
        ranked = _by_weight([p for p in proposals if is_one_tree(p.nodes)])
        results = [found.proposal.nodes for found in ranked[:top]]
    return [
        PaperAnalysis(
            bank.wrap(as_trees(nodes)[0]),
            confidence,
            proposal.examples,
            kind=proposal.kind,
            words=tuple(words),
        )
        for nodes, (proposal, confidence) in zip(results, ranked, strict=False)
    ]
