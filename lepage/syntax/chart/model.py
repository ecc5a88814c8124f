"""Everything that the parser derives from a bank, and how it weighs one sentence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lepage.syntax.chart.classes import Classes, run_view
from lepage.syntax.chart.cues import Voters, vote
from lepage.syntax.chart.kinship import Kinship, add_kin
from lepage.syntax.chart.pieces import Pieces, weigh_by_pieces
from lepage.syntax.chart.search import search
from lepage.syntax.chart.steps import BASE, FIRST_TAG, KIND, PARENT, STEP, Chart, Grammar, Names
from lepage.syntax.chart.tables import Doubles, Floats, Ints, Keys
from lepage.syntax.chart.words import COLUMNS, Habits, add_habits, entry_keys, find_entries, spell

_TAG_WEIGHT, _PRIOR_WEIGHT, _SPAN_WEIGHT = 1.5, 1.15, 0.2
_LEAST_TAG, _MOST_TAGS, _LEAST_SPAN = 1e-3, 10, 1e-3
_LEAST_ITEM = 1e-4
_SECOND_LOOK = 60
"""The longest sentence that is searched again without pruning spans, if it has no tree."""


class Cut(NamedTuple):
    """The bank cut one way, with the voters that weigh charts of its steps."""

    grammar: Grammar
    pieces: tuple[Pieces, ...]
    views: tuple[Classes, ...]


class Model(NamedTuple):
    """``calibration`` has a row of logistic weights for brackets and one for trees."""

    names: Names
    habits: Habits
    kinship: Kinship
    lexicon: Keys
    tagger: Voters
    spanner: Voters
    cuts: tuple[Cut, ...]
    calibration: Doubles


class Weighing(NamedTuple):
    """A sentence's chart under one cut, and each voter's posterior for each of its edges."""

    steps: Ints
    chart: Chart
    votes: list[Doubles]
    glued: bool


def _leaves(
    model: Model, atoms: Keys, places: Ints, tags: Sequence[str | None], least: float
) -> tuple[Ints, Doubles]:
    """The likely (tag, start, end) for each word, with its odds. Writes the best tags in atoms."""
    chances = vote(model.tagger, atoms, np.column_stack([places, places + 1])).astype(np.float64)
    for place, tag in enumerate(tags):
        if tag is not None and tag in model.names.tags:
            chances[place] = np.arange(chances.shape[1]) == model.names.tags.index(tag)
    ranked = np.argsort(-chances, axis=1, kind="stable")[:, :_MOST_TAGS]
    atoms[places, COLUMNS["tag"]] = ranked[:, 0] + 1
    chances = np.take_along_axis(chances, ranked, axis=1)
    starts, ranks = np.nonzero(chances > least * chances[:, :1])
    symbols = ranked[starts, ranks] + FIRST_TAG
    priors = model.cuts[0].grammar.symbol_counts[symbols]
    odds = chances[starts, ranks] ** _TAG_WEIGHT / priors**_PRIOR_WEIGHT
    return np.column_stack([symbols, starts, starts + 1]).astype(np.int32), odds


def _span_odds(model: Model, atoms: Keys, places: Ints, least: float) -> tuple[Doubles, Doubles]:
    """How far the cues favour each kind over no bracket; and that again, 0 on hopeless spans."""
    starts, ends = np.triu_indices(len(places) + 1, 1)
    spans = (np.column_stack([starts, ends]) + places[0]).astype(np.int32)
    chances = vote(model.spanner, atoms, spans)
    odds = np.ones((len(places) + 1, len(places) + 1, chances.shape[1]))
    odds[starts, ends] = (chances / chances[:, :1]) ** np.float32(_SPAN_WEIGHT)
    pruned = odds.copy()
    hopeless = (chances[:, 0] > 1 - least) & (ends - starts < len(places))
    pruned[starts[hopeless], ends[hopeless], 1:] = 0
    return odds, pruned


def weigh(
    model: Model,
    words: Sequence[str],
    tags: Sequence[str | None] = (),
    care: float = 1.0,
    terms: Floats | None = None,
) -> list[Weighing]:
    """Search for the sentence's trees under each cut, and let every voter weigh them.

    A tag that is None or that the bank lacks is left for the parser to choose. Every threshold
    for pruning is divided by ``care``. ``terms`` are the words' vectors, from `terms_of`.
    """
    atoms, places = spell([words])
    add_habits(model.habits, atoms, places)
    add_kin(model.kinship, atoms, places, terms)
    leaves, leaf_odds = _leaves(model, atoms, places, tags, _LEAST_TAG / care)
    care /= min(max((len(words) / 12) ** 2, 0.5), 4)  # Short sentences are cheap to search well.
    odds, pruned = _span_odds(model, atoms, places, _LEAST_SPAN / care)
    keys = entry_keys(atoms[places[leaves[:, 1]]], leaves[:, 0])
    attempts = [(pruned, False), (odds, False), (odds, True)]
    if len(words) > _SECOND_LOOK:
        attempts = [(pruned, False), (pruned, True)]
    weighings, least = [], _LEAST_ITEM / care
    for allowed, glue in attempts:
        for grammar, pieces, views in model.cuts:
            chart = search(grammar, leaves, leaf_odds, allowed, glue=glue, ratio=least, floor=least)
            if chart is None:
                continue
            _, starts, ends = chart.items[chart.edges[:, PARENT]].T
            steps = grammar.steps[chart.edges[:, STEP]]
            bonus = np.log(odds[starts, ends, steps[:, KIND]] / odds[starts, ends, steps[:, BASE]])
            entries = find_entries(model.lexicon, keys, leaves[:, 0], len(grammar.symbol_counts))
            evidence = np.log(leaf_odds), bonus
            votes = [run_view(view, chart, entries, *evidence)[0] for view in views]
            votes += [weigh_by_pieces(p, chart, keys[:, -1].copy(), *evidence) for p in pieces]
            weighings.append(Weighing(grammar.steps, chart, votes, glue))
        if weighings:
            break
    return weighings
