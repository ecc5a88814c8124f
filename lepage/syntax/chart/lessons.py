"""Trees in the form in which the cues and the lexicon learn from them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lepage.metric.arrays import ranges, running_total
from lepage.syntax.chart.cues import Voters, teach
from lepage.syntax.chart.examples import Example
from lepage.syntax.chart.steps import FIRST_TAG, Names, chains_of
from lepage.syntax.chart.tables import Keys, find_all, joined, make_table
from lepage.syntax.chart.words import COLUMNS, spell

TAG_PASSES, SPAN_PASSES = 4, 3

_TAG_RATE, _SPAN_RATE = 0.2, 0.07
_EMPTY_SPANS_A_WORD = 5
"""How many spans without a bracket a pass samples."""

_WORDS_AT_ONCE = 120_000


class Lessons:
    """The running words of some trees, with their atoms, tags (as symbols) and brackets.

    A pass teaches the ``trees`` of a range, mixed with twice as many words from those before it.
    """

    def __init__(self, examples: Sequence[Example], names: Names) -> None:
        self.words = [word for example in examples for word in example.words]
        self.bounds = running_total([len(example.words) for example in examples])
        self.atoms, self.places = spell([example.words for example in examples])
        symbols = {tag: symbol for symbol, tag in enumerate(names.tags, FIRST_TAG)}
        self.tags = np.array([symbols[tag] for e in examples for tag in e.tags], np.int32)
        self.atoms[self.places, COLUMNS["tag"]] = self.tags - FIRST_TAG + 1
        kinds = {chain: min(n, names.kinds - 1) for n, chain in enumerate(names.chains)}
        brackets = (
            (offset + start, offset + end, kinds[chain])
            for offset, example in zip(self.bounds.tolist(), examples, strict=False)
            for (start, end), chain in chains_of(example).items()
        )
        self._brackets = np.fromiter(brackets, np.dtype((np.int64, 3)))

    def _pass(self, trees: range, random: np.random.Generator) -> Keys:
        old, new = self.bounds[trees.start], self.bounds[trees.stop]
        return np.flatnonzero(
            (np.arange(new) >= old) | (random.random(new) * old < 2 * (new - old))
        )

    def teach_tags(self, voters: Voters, trees: range, passes: int = TAG_PASSES) -> None:
        random = np.random.default_rng(trees.stop)
        for _ in range(passes):
            words = random.permutation(self._pass(trees, random))
            spans = np.column_stack([self.places[words], self.places[words] + 1])
            teach(voters, self.atoms, spans, self.tags[words] - FIRST_TAG, _TAG_RATE)

    def teach_spans(self, voters: Voters, trees: range, passes: int = SPAN_PASSES) -> None:
        """Teach every bracket that starts at a pass's words, and a sample of their other spans."""
        random, size = np.random.default_rng(trees.stop), self.bounds[-1] + 1
        room = np.repeat(self.bounds[1:], np.diff(self.bounds)) - np.arange(size - 1)
        share = min(1.0, _EMPTY_SPANS_A_WORD / room.mean())
        taken = make_table(joined(*self._brackets[:, :2].T))
        parts = 1 + size // _WORDS_AT_ONCE
        each = (self._pass(trees, random) for _ in range(passes))
        for words in (every[part::parts] for every in each for part in range(parts)):
            starts = np.repeat(words, room[words])
            ends = ranges(words + 1, room[words])
            chosen = np.flatnonzero(random.random(len(starts), np.float32) < share)
            chosen = chosen[find_all(taken, joined(starts[chosen], ends[chosen])) < 0]
            empty = np.column_stack([starts[chosen], ends[chosen], 0 * chosen])
            rows = np.vstack([empty, self._brackets[np.isin(self._brackets[:, 0], words)]])
            rows = rows[random.permutation(len(rows))]
            spans = np.column_stack([self.places[rows[:, 0]], self.places[rows[:, 1] - 1] + 1])
            teach(voters, self.atoms, spans, rows[:, 2].astype(np.int32), _SPAN_RATE)
