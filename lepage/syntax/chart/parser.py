"""The default method: a bank sentence gets its bank tree, and any other a tree from the chart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lepage.syntax.analysis import Analysis, Bracket
from lepage.syntax.chart.confidence import confidences
from lepage.syntax.chart.decoding import Candidate, Pool
from lepage.syntax.chart.examples import Example, examples_of, forest_of, within_depth
from lepage.syntax.chart.model import Model, weigh
from lepage.syntax.chart.support import Supporter
from lepage.syntax.sentences import Sentence, by_whole_analogy, entries_with
from lepage.syntax.treebank import Treebank

LONGEST_ANALOGY = 15
"""Longer sentences hardly ever have a whole-sentence analogy, so none is sought."""

_LONGEST_ANALOGUE = 18
_MOST_EXAMPLES = 10
_WIDER, _LONGEST_WIDER = 1e4, 40


class Vote(NamedTuple):
    """A tree from a whole-sentence analogy with the bank trees `examples`."""

    example: Example
    confidence: float
    examples: list[int]


def whole_analogies(bank: Treebank, sentence: Sentence) -> list[Vote]:
    """The tree that whole-sentence analogy gives, if there is one."""
    if len(sentence.words) > LONGEST_ANALOGY or bank.has_pairs:
        return []

    def build() -> tuple[list[int], Treebank]:
        """Long sentences would only slow the start."""
        numbers = [n for n, s in enumerate(bank.sentences) if len(s) <= _LONGEST_ANALOGUE]
        return numbers, bank.subset(numbers)

    numbers, short = bank.derived("short sentences", build)
    return [
        Vote(
            examples_of(bank.flatten(analysis.tree))[0]._replace(words=sentence.known),
            analysis.confidence,
            [numbers[number] for number in analysis.examples],
        )
        for analysis in (by_whole_analogy(short, sentence, 1) if numbers else [])
    ]


class ChartParser:
    """Parses with an unchanging bank. A sentence of the bank may never call for the `model`."""

    def __init__(self, bank: Treebank, model: Callable[[], Model]) -> None:
        self._bank, self._forest, self._model = bank, bank.forest, model

    def parse(self, sentence: Sentence, top: int) -> list[Analysis]:
        """The best trees. Their confidences never rise, and sum to at most 1."""
        copies = self._copies(sentence)
        found = [
            self._from_bank(sentence, indices, len(indices) / sum(map(len, copies.values())))
            for indices in sorted(copies.values(), key=len, reverse=True)[:top]
        ]
        if len(found) == top or (found and self._bank.has_pairs):
            return found
        analogies = [] if found else whole_analogies(self._bank, sentence)
        votes = [(vote.example, vote.confidence) for vote in analogies]
        left, seen = float(not found), set(copies)
        for candidate in self._candidates(sentence, votes, top):
            confidence, chances = confidences(self._model().calibration, candidate)
            example = candidate.example._replace(tags=sentence.tags or candidate.example.tags)
            by_span = dict(zip(example.brackets, chances.tolist(), strict=True))
            example = within_depth(example)
            if example not in seen:
                seen.add(example)
                voters = [i for vote in analogies if vote.example == example for i in vote.examples]
                confidence = min(confidence, left, found[-1].confidence if found else 1)
                kept = [by_span[span] for span in example.brackets]
                found.append(self._analysis(sentence, example, confidence, kept, voters))
                left -= confidence
                if len(found) == top:
                    break
        return found

    def _candidates(
        self, sentence: Sentence, votes: list[tuple[Example, float]], top: int
    ) -> Iterator[Candidate]:
        """The best trees; and then, should pruning have left too few, those of a wider search."""
        for care in (1.0, _WIDER) if len(sentence.words) <= _LONGEST_WIDER else (1.0,):
            model = self._model()
            weighings = weigh(model, sentence.known, sentence.tags or (), care, sentence.terms)
            yield from Pool(model.names, weighings, votes).best(sentence.known, top)

    def _copies(self, sentence: Sentence) -> dict[Example, list[int]]:
        """The bank's trees for the sentence, with the given tags if there are any."""
        indices = entries_with(self._bank, sentence.known)
        examples = examples_of(self._forest.taking(indices)) if indices else []
        copies: dict[Example, list[int]] = {}
        for index, example in zip(indices, examples, strict=True):
            if sentence.tags in (None, example.tags):
                copies.setdefault(example, []).append(index)
        return copies

    def _from_bank(self, sentence: Sentence, indices: list[int], share: float) -> Analysis:
        example = examples_of(self._forest.taking(indices[:1]))[0]
        if example.words != sentence.known:
            return Analysis(self._bank[indices[0]], share, tuple(indices))
        rivals = [(e.brackets, len(found)) for e, found in self._copies(sentence).items()]
        total = sum(count for _, count in rivals)
        shares = [sum(n for spans, n in rivals if s in spans) / total for s in example.brackets]
        return self._analysis(sentence, example, share, shares, indices)

    def _analysis(
        self,
        sentence: Sentence,
        example: Example,
        confidence: float,
        chances: Sequence[float],
        first_examples: Sequence[int],
    ) -> Analysis:
        forest = forest_of(example)
        nodes = np.flatnonzero(~forest.is_tag() & ~forest.is_word).tolist()
        supporter = self._bank.derived("supporter", lambda: Supporter(self._forest))
        supports = supporter.supports(forest, nodes or [0])
        strengths: Counter[int] = Counter()
        for size, support in (entry for found in supports for entry in found):
            strengths[support.index] += size
        examples = [*first_examples, *(index for index, _ in strengths.most_common(_MOST_EXAMPLES))]
        brackets = tuple(
            Bracket(*span, chance, tuple(support for _, support in found))
            for span, chance, found in zip(example.brackets, chances, supports, strict=False)
        )
        (tree,) = forest_of(example._replace(words=sentence.words)).trees()
        return Analysis(self._bank.wrap(tree), confidence, tuple(dict.fromkeys(examples)), brackets)
