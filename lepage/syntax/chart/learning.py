"""Derive a model from a bank's trees.

Some sentences are held out at first, to calibrate the confidences on, and are then learnt too.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from operator import call
from typing import Any, NamedTuple

import numpy as np

from lepage.parallel import in_order
from lepage.syntax.chart.classes import Classes
from lepage.syntax.chart.confidence import UNCALIBRATED, calibrate
from lepage.syntax.chart.cues import KIN_CUES, SPAN_CUES, TAG_CUES, new_voters
from lepage.syntax.chart.decoding import Candidate, Pool
from lepage.syntax.chart.examples import Example
from lepage.syntax.chart.growing import grown
from lepage.syntax.chart.induction import Block, Induction, empty_view
from lepage.syntax.chart.kinship import NO_KINSHIP, WordVectors, add_kin, learn_kinship, terms_of
from lepage.syntax.chart.lessons import SPAN_PASSES, TAG_PASSES, Lessons
from lepage.syntax.chart.model import Cut, Model, weigh
from lepage.syntax.chart.pieces import learn_pieces
from lepage.syntax.chart.steps import FIRST_TAG, Grammar, collect_names, count_steps, cut_trees
from lepage.syntax.chart.tables import Ints, distinct, make_table
from lepage.syntax.chart.words import add_habits, entry_keys, find_entries, learn_habits

_VIEW_BUDGET = 200_000
_BLOCK, _LONGEST_HELD, _SMALLEST_SPLIT = 5, 60, 100
_SMALL_BANK_FOLDS = 5
_FEW_HELD = 40
"""With this many kept trees for each held-out one, those are added as `bank.add` adds them."""


class Recipe(NamedTuple):
    """How much of each ingredient a model gets. The audit and the ablations vary it.

    By default a cut gets 2 views, or up to 6 if the bank is small enough to learn them as fast.
    A bank of more than ``words_at_once`` words is learnt in blocks.
    """

    cuts: int = 2
    views: int | None = None
    rounds: int = 16
    depth: int | None = 5
    tag_cues: Ints = TAG_CUES
    tag_passes: int = TAG_PASSES
    span_passes: int = SPAN_PASSES
    held_out: int = 200
    words_at_once: int = 100_000


def _split(examples: Sequence[Example], most: int) -> tuple[list[Example], list[Example]]:
    """Kept and held-out trees. Neighbours share a topic, so they are held out in blocks."""
    blocks = min(most, len(examples) // 7) // _BLOCK if len(examples) >= _SMALLEST_SPLIT else 0
    firsts = np.linspace(0, len(examples), blocks, endpoint=False).astype(int).tolist()
    held = {first + place for first in firsts for place in range(_BLOCK)}
    kept = [example for number, example in enumerate(examples) if number not in held]
    return kept, [examples[number] for number in sorted(held)]


class _Learner:
    """Learns from the first trees of a list, and later from more of them."""

    def __init__(
        self, examples: list[Example], first: int, recipe: Recipe, vectors: WordVectors | None
    ) -> None:
        self.recipe, self.names = recipe, collect_names(examples)
        sides = (True, False)[: recipe.cuts]
        self.charts = [cut_trees(examples, self.names, from_left) for from_left in sides]
        self.lessons = lessons = Lessons(examples, self.names)
        atoms, places, known = lessons.atoms, lessons.places, lessons.bounds[first]
        self.habits = learn_habits(atoms[places[:known]], lessons.tags[:known])
        add_habits(self.habits, atoms, places)
        self.kinship, tag_cues = NO_KINSHIP, recipe.tag_cues
        if vectors is not None:
            tags, tag_cues = lessons.tags - FIRST_TAG, np.vstack([tag_cues, KIN_CUES])
            self.kinship = learn_kinship(vectors, lessons.words, atoms[places], tags)
            add_kin(self.kinship, atoms, places)
        self.keys = entry_keys(atoms[places], lessons.tags)
        self.distinct = distinct(self.keys.ravel())
        self.lexicon = make_table(self.distinct)
        self.tagger = new_voters(tag_cues, len(self.names.tags), len(atoms))
        self.spanner = new_voters(SPAN_CUES, self.names.kinds, len(atoms))
        self.views: dict[tuple[int, int], Classes] = {}
        self.learnt = 0

    def _induce(self, cut: int, seed: int, grammar: Grammar, blocks: list[Block]) -> Classes:
        symbols, words = len(grammar.symbol_counts), slice(blocks[-1][0].stop)
        entries = find_entries(self.lexicon, self.keys[words], self.lessons.tags[words], symbols)
        if not self.learnt:
            self.views[cut, seed] = empty_view(grammar, symbols + len(self.distinct))
        induction = Induction(self.views[cut, seed], grammar.steps, blocks, entries)
        if not self.learnt:
            induction.guess(100 * cut + seed)
        induction.refine(2 if self.learnt else self.recipe.rounds)
        return induction.view

    def model(self, trees: int, workers: int | None) -> Model:
        """The model of the first trees. It shares arrays with any earlier one."""
        recipe, lessons, new = self.recipe, self.lessons, range(self.learnt, trees)
        words = int(lessons.bounds[trees])
        charts = [chart.between(0, words) for _, chart in self.charts]
        grammars = [
            count_steps(s, chart) for (s, _), chart in zip(self.charts, charts, strict=True)
        ]
        jobs: dict[object, Callable[[], Any]] = {
            "spans": partial(lessons.teach_spans, self.spanner, new, recipe.span_passes)
        }
        affordable = min(max(_VIEW_BUDGET // int(lessons.bounds[-1]), 2), 6)
        seeds = range(affordable if recipe.views is None else recipe.views)
        for cut, (grammar, chart) in enumerate(zip(grammars, charts, strict=True)):
            blocks = list(chart.blocks(recipe.words_at_once))
            jobs |= {(cut, s): partial(self._induce, cut, s, grammar, blocks) for s in seeds}
            if recipe.depth is not None:
                leaf_keys = self.keys[:words, -1].copy()
                jobs[cut] = partial(learn_pieces, grammar, chart, leaf_keys, recipe.depth)
        jobs["tags"] = partial(lessons.teach_tags, self.tagger, new, recipe.tag_passes)
        done = dict(zip(jobs, in_order(call, jobs.values(), workers=workers), strict=True))
        self.learnt = trees
        cuts = tuple(
            Cut(grammar, (done[cut],) if cut in done else (), tuple(done[cut, s] for s in seeds))
            for cut, grammar in enumerate(grammars)
        )
        likeness, voters = (self.habits, self.kinship, self.lexicon), (self.tagger, self.spanner)
        return Model(self.names, *likeness, *voters, cuts, UNCALIBRATED)


def _trials(
    model: Model,
    kept: Sequence[Example],
    held: Sequence[Example],
    workers: int | None,
    vectors: WordVectors | None,
) -> list[tuple[Example, list[Candidate]]]:
    """The model's best guesses at the held-out sentences that it has not seen."""

    def trial(gold: Example) -> tuple[Example, list[Candidate]]:
        weighings = weigh(model, gold.words, terms=terms_of(vectors, gold.words))
        return gold, Pool(model.names, weighings).best(gold.words, 3)

    seen = {example.words for example in kept}
    unseen = [e for e in held if e.words not in seen and len(e.words) <= _LONGEST_HELD]
    return list(in_order(trial, unseen, workers=workers))


def learn(
    examples: Sequence[Example],
    recipe: Recipe | None = None,
    workers: int | None = None,
    vectors: WordVectors | None = None,
) -> Model:
    """The model of some trees, which all have words. It does not depend on ``workers``."""
    recipe = recipe or Recipe()
    kept, held = _split(examples, recipe.held_out)
    learner = _Learner(kept + held, len(kept), recipe, vectors)
    model = learner.model(len(kept), workers)
    trials = _trials(model, kept, held, workers, vectors)
    if held:
        added = grown(model, held, vectors) if len(kept) > _FEW_HELD * len(held) else None
        model = added or learner.model(len(examples), workers)
    elif recipe.held_out and len(examples) > 1:  # Too few to spare, but cheap to learn again.
        for fold in range(min(len(examples), _SMALL_BANK_FOLDS)):
            rest = [e for number, e in enumerate(examples) if number % _SMALL_BANK_FOLDS != fold]
            other = learn(rest, recipe._replace(held_out=0, views=2), workers, vectors)
            trials += _trials(other, rest, examples[fold::_SMALL_BANK_FOLDS], workers, vectors)
    return model._replace(calibration=calibrate(trials))
