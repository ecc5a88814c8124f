"""Derive a model from a bank's trees.

Some sentences are held out at first, to calibrate the confidences on, and are then learnt too.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from operator import call
from typing import Any, NamedTuple

import numpy as np

from lepage.compiled import in_threads
from lepage.metric.forests import ranges, running_total
from lepage.syntax.chart.classes import Classes
from lepage.syntax.chart.confidence import UNCALIBRATED, calibrate
from lepage.syntax.chart.cues import SPAN_CUES, TAG_CUES, Teacher
from lepage.syntax.chart.decoding import Candidate, Pool
from lepage.syntax.chart.examples import Example
from lepage.syntax.chart.induction import first_view, refine
from lepage.syntax.chart.model import Cut, Model, weigh
from lepage.syntax.chart.pieces import learn_pieces
from lepage.syntax.chart.steps import (
    FIRST_TAG,
    Chart,
    Grammar,
    chains_of,
    collect_names,
    count_steps,
    cut_trees,
)
from lepage.syntax.chart.tables import Ints, Keys, make_table
from lepage.syntax.chart.words import (
    COLUMNS,
    add_habits,
    entry_keys,
    find_entries,
    learn_habits,
    spell,
)

_TAG_RATE, _SPAN_RATE = 0.2, 0.07
_EMPTY_SPANS_A_WORD = 5
"""How many spans without a bracket a pass samples."""

_WORDS_AT_ONCE = 120_000
_VIEW_BUDGET = 200_000
_BLOCK, _LONGEST_HELD, _SMALLEST_SPLIT = 5, 60, 100
_SMALL_BANK_FOLDS = 5


class Recipe(NamedTuple):
    """How much of each ingredient a model gets. The audit and the ablations vary it.

    By default a cut gets 2 views, or up to 6 if the bank is small enough to learn them as fast.
    """

    cuts: int = 2
    views: int | None = None
    rounds: int = 16
    depth: int | None = 5
    tag_cues: Ints = TAG_CUES
    tag_passes: int = 4
    span_passes: int = 3
    held_out: int = 200


def _split(examples: Sequence[Example], most: int) -> tuple[list[Example], list[Example]]:
    """Kept and held-out trees. Neighbours share a topic, so they are held out in blocks."""
    blocks = min(most, len(examples) // 7) // _BLOCK if len(examples) >= _SMALLEST_SPLIT else 0
    firsts = np.linspace(0, len(examples), blocks, endpoint=False).astype(int).tolist()
    held = {first + place for first in firsts for place in range(_BLOCK)}
    kept = [example for number, example in enumerate(examples) if number not in held]
    return kept, [examples[number] for number in sorted(held)]


class _Learner:
    """Learns from the first trees of a list, and later from more of them."""

    def __init__(self, examples: list[Example], first: int, recipe: Recipe) -> None:
        self.recipe, self.names = recipe, collect_names(examples)
        self.bounds = running_total([len(example.words) for example in examples])
        self.atoms, self.places = spell([example.words for example in examples])
        sides = (True, False)[: recipe.cuts]
        self.charts = [cut_trees(examples, self.names, from_left) for from_left in sides]
        self.tags = self.charts[0][1].items[1 : self.bounds[-1] + 1, 0]
        known = self.bounds[first]
        self.habits = learn_habits(self.atoms[self.places[:known]], self.tags[:known])
        add_habits(self.habits, self.atoms, self.places)
        self.atoms[self.places, COLUMNS["tag"]] = self.tags - FIRST_TAG + 1
        self.keys = entry_keys(self.atoms[self.places], self.tags)
        self.distinct = np.unique(self.keys)
        self.lexicon = make_table(self.distinct)
        self.tagger = Teacher(recipe.tag_cues, len(self.names.tags), self.atoms, _TAG_RATE)
        self.spanner = Teacher(SPAN_CUES, self.names.kinds, self.atoms, _SPAN_RATE)
        kinds = {chain: min(n, self.names.kinds - 1) for n, chain in enumerate(self.names.chains)}
        self.brackets = np.array(
            [
                (offset + start, offset + end, kinds[chain])
                for offset, example in zip(self.bounds.tolist(), examples, strict=False)
                for (start, end), chain in chains_of(example).items()
            ],
            np.int64,
        ).reshape(-1, 3)
        self.views: dict[tuple[int, int], Classes] = {}
        self.learnt = 0

    def _words(self, trees: int, random: np.random.Generator) -> Keys:
        """The words for one pass: the new ones, mixed with twice as many old ones."""
        new, old = self.bounds[trees], self.bounds[self.learnt]
        return np.flatnonzero(
            (np.arange(new) >= old) | (random.random(new) * old < 2 * (new - old))
        )

    def _teach_tags(self, trees: int) -> None:
        random = np.random.default_rng(trees)
        for _ in range(self.recipe.tag_passes):
            words = random.permutation(self._words(trees, random))
            spans = np.column_stack([self.places[words], self.places[words] + 1])
            self.tagger.teach(spans, self.tags[words] - FIRST_TAG)

    def _teach_spans(self, trees: int) -> None:
        """Teach every bracket that starts at a pass's words, and a sample of their other spans."""
        random, size = np.random.default_rng(trees), self.bounds[-1] + 1
        room = np.repeat(self.bounds[1:], np.diff(self.bounds)) - np.arange(size - 1)
        share = min(1.0, _EMPTY_SPANS_A_WORD / room.mean())
        taken = self.brackets[:, 0] * size + self.brackets[:, 1]
        passes = (self._words(trees, random) for _ in range(self.recipe.span_passes))
        parts = 1 + size // _WORDS_AT_ONCE
        for words in (every[part::parts] for every in passes for part in range(parts)):
            starts = np.repeat(words, room[words])
            ends = ranges(words + 1, room[words])
            chosen = np.flatnonzero(random.random(len(starts), np.float32) < share)
            chosen = chosen[~np.isin(starts[chosen] * size + ends[chosen], taken)]
            empty = np.column_stack([starts[chosen], ends[chosen], 0 * chosen])
            rows = np.vstack([empty, self.brackets[np.isin(self.brackets[:, 0], words)]])
            rows = rows[random.permutation(len(rows))]
            spans = np.column_stack([self.places[rows[:, 0]], self.places[rows[:, 1] - 1] + 1])
            self.spanner.teach(spans, rows[:, 2].astype(np.int32))

    def _induce(self, cut: int, seed: int, grammar: Grammar, chart: Chart) -> Classes:
        symbols, words = len(grammar.symbol_counts), slice(chart.leaves)
        entries = find_entries(self.lexicon, self.keys[words], self.tags[words], symbols)
        if not self.learnt:
            size = symbols + len(self.distinct)
            self.views[cut, seed] = first_view(grammar, chart, entries, size, 100 * cut + seed)
        rounds = 2 if self.learnt else self.recipe.rounds
        refine(self.views[cut, seed], grammar.steps, chart, entries, rounds)
        return self.views[cut, seed]

    def model(self, trees: int, workers: int | None) -> Model:
        """The model of the first trees. It shares arrays with any earlier one."""
        words = int(self.bounds[trees])
        charts = [chart.between(0, words) for _, chart in self.charts]
        grammars = [
            count_steps(s, chart) for (s, _), chart in zip(self.charts, charts, strict=True)
        ]
        jobs: dict[object, Callable[[], Any]] = {"spans": partial(self._teach_spans, trees)}
        affordable = min(max(_VIEW_BUDGET // int(self.bounds[-1]), 2), 6)
        seeds = range(affordable if self.recipe.views is None else self.recipe.views)
        for cut, both in enumerate(zip(grammars, charts, strict=True)):
            jobs |= {(cut, seed): partial(self._induce, cut, seed, *both) for seed in seeds}
            if self.recipe.depth is not None:
                leaf_keys = self.keys[:words, -1].copy()
                jobs[cut] = partial(learn_pieces, *both, leaf_keys, self.recipe.depth)
        jobs["tags"] = partial(self._teach_tags, trees)
        done = dict(zip(jobs, in_threads(call, jobs.values(), workers), strict=True))
        self.learnt = trees
        cuts = tuple(
            Cut(grammar, (done[cut],) if cut in done else (), tuple(done[cut, s] for s in seeds))
            for cut, grammar in enumerate(grammars)
        )
        voters = self.tagger.voters, self.spanner.voters
        return Model(self.names, self.habits, self.lexicon, *voters, cuts, UNCALIBRATED)


def _trials(
    model: Model, kept: Sequence[Example], held: Sequence[Example], workers: int | None
) -> list[tuple[Example, list[Candidate]]]:
    """The model's best guesses at the held-out sentences that it has not seen."""

    def trial(gold: Example) -> tuple[Example, list[Candidate]]:
        return gold, Pool(model.names, weigh(model, gold.words)).best(gold.words, 3)

    seen = {example.words for example in kept}
    unseen = [e for e in held if e.words not in seen and len(e.words) <= _LONGEST_HELD]
    return list(in_threads(trial, unseen, workers))


def learn(
    examples: Sequence[Example], recipe: Recipe | None = None, workers: int | None = None
) -> Model:
    """The model of some trees, which all have words. It does not depend on ``workers``."""
    recipe = recipe or Recipe()
    kept, held = _split(examples, recipe.held_out)
    learner = _Learner(kept + held, len(kept), recipe)
    model = learner.model(len(kept), workers)
    trials = _trials(model, kept, held, workers)
    if held:
        model = learner.model(len(examples), workers)
    elif recipe.held_out and len(examples) > 1:  # Too few to spare, but cheap to learn again.
        for fold in range(min(len(examples), _SMALL_BANK_FOLDS)):
            rest = [e for number, e in enumerate(examples) if number % _SMALL_BANK_FOLDS != fold]
            other = learn(rest, recipe._replace(held_out=0, views=2), workers)
            trials += _trials(other, rest, examples[fold::_SMALL_BANK_FOLDS], workers)
    return model._replace(calibration=calibrate(trials))
