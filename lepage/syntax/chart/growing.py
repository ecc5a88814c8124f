"""Take a few more trees into a model without learning the bank again."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy

import numpy as np

from lepage.syntax.chart.examples import Example
from lepage.syntax.chart.induction import grown_view
from lepage.syntax.chart.kinship import WordVectors, add_kin, terms_of
from lepage.syntax.chart.lessons import Lessons
from lepage.syntax.chart.model import Cut, Model
from lepage.syntax.chart.pieces import grown_pieces
from lepage.syntax.chart.steps import (
    LEFT,
    RIGHT,
    STEP,
    Chart,
    Names,
    collect_names,
    count_steps,
    cut_trees,
)
from lepage.syntax.chart.tables import Ints, Keys, distinct, extended, find_all, joined, make_table
from lepage.syntax.chart.words import add_habits, entry_keys, find_entries


def _names(old: Names, examples: Sequence[Example]) -> Names | None:
    """The old names with any new chains; None if the voters would need a new column."""
    new = collect_names(examples)
    chains = list(dict.fromkeys(old.chains + new.chains))
    names = old._replace(chains=chains, symbols=dict(old.symbols))
    return names if set(new.tags) <= set(old.tags) and names.kinds == old.kinds else None


def _grown_cut(cut: Cut, steps: Ints, chart: Chart, entries: Ints, leaf_keys: Keys) -> Cut:
    """The cut with the trees of this chart, whose edges number the given steps."""
    old = cut.grammar
    numbers = find_all(make_table(joined(*old.steps.T)), joined(*steps.T))
    merged = np.vstack([old.steps, steps[numbers < 0]])
    numbers[numbers < 0] = np.arange(len(old.steps), len(merged))
    # For each step in its new order, its old number; a new step's is past the old ones.
    origins = np.lexsort((merged[:, RIGHT], merged[:, LEFT]))
    chart.edges[:, STEP] = np.argsort(origins)[numbers[chart.edges[:, STEP]]]
    added = count_steps(merged[origins], chart)
    grammar = added._replace(
        counts=added.counts + np.pad(old.counts, (0, len(merged) - len(old.steps)))[origins],
        symbol_counts=old.symbol_counts
        + np.bincount(chart.items[1:, 0], minlength=len(old.symbol_counts)),
    )
    return Cut(
        grammar,
        tuple(grown_pieces(pieces, origins, chart, leaf_keys) for pieces in cut.pieces),
        tuple(grown_view(view, origins, grammar.steps, chart, entries) for view in cut.views),
    )


def grown(
    model: Model, examples: Sequence[Example], vectors: WordVectors | None = None
) -> Model | None:
    """A new model that has these trees too, or None if they bring a new tag or label.

    The trees add their steps, words and counts, and teach the cues. What was induced from the
    whole bank stays: its larger pieces, its classes, its words' habits and its calibration.
    """
    names = _names(model.names, examples)
    if names is None:
        return None
    charts = [cut_trees(examples, names, left) for left in (True, False)[: len(model.cuts)]]
    if names.symbols != model.names.symbols:
        return None
    lessons, trees = Lessons(examples, names), range(len(examples))
    add_habits(model.habits, lessons.atoms, lessons.places)
    add_kin(model.kinship, lessons.atoms, lessons.places, terms_of(vectors, lessons.words))
    tagger, spanner = deepcopy((model.tagger, model.spanner))
    lessons.teach_tags(tagger, trees)
    lessons.teach_spans(spanner, trees)
    keys = entry_keys(lessons.atoms[lessons.places], lessons.tags)
    lexicon = extended(model.lexicon, distinct(keys.ravel()), model.lexicon[:, 1].max() + 1)
    entries = find_entries(lexicon, keys, lessons.tags, len(model.cuts[0].grammar.symbol_counts))
    cuts = tuple(
        _grown_cut(cut, *chart, entries, keys[:, -1].copy())
        for cut, chart in zip(model.cuts, charts, strict=True)
    )
    return model._replace(names=names, lexicon=lexicon, tagger=tagger, spanner=spanner, cuts=cuts)
