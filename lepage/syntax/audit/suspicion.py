"""Parse each tree's sentence with the rest of the bank, and weigh every disagreement."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import asinh, log
from typing import NamedTuple

import numpy as np

from lepage.parallel import in_order
from lepage.syntax.audit.disputes import PARTS, Change, Dispute, Precedents, disputes
from lepage.syntax.chart.confidence import curve
from lepage.syntax.chart.decoding import Pool
from lepage.syntax.chart.examples import Example
from lepage.syntax.chart.learning import Recipe, learn
from lepage.syntax.chart.model import weigh
from lepage.syntax.sentences import MAX_WORDS

_RECIPE = Recipe(cuts=1, views=2, rounds=10, held_out=0)
_FOLDS, _SMALL_BANK_FOLDS, _SMALL_BANK = 5, 20, 200
_SUREST = 1e-5
_MOST_RIVALS = 3

# From `python -m experiments.audit --fit`, in the order of `_measures`.
_WEIGHTS = np.concatenate(
    [
        [-1.26, 0.02, 0.18, -1.22, -0.29, -0.76, -0.58, -0.09],
        [0.14, 0.4, -0.4, -0.16, 0.24, 0.12, -0.22, -0.04],
        [-0.0, -0.39, -0.13, 0.35, 0.42, 0.42, 0.33, 0.12],
        [-0.12, 0.1, 0.28, 0.21, -0.1, 1.45, 1.77, 0.05],
        [-0.22, -0.07, -0.07, 0.85, 0.11, 0.23, -0.22, 0.14],
        [-0.19, -0.1, -0.22, 0.3, -0.31, -0.2, -0.22, -0.04],
        [-0.0, -0.39, 0.02, 0.18, 0.42, 0.15, -0.26, 0.07],
        [0.12, 0.13, -0.04, -0.04, -0.07, 0.66, 0.1, 0.3],
    ]
)


class Case(NamedTuple):
    """A dispute over one tree, with the measures that its suspicion is worked out from."""

    tree: int
    dispute: Dispute
    measures: list[float]

    @property
    def suspicion(self) -> float:
        """From 0 to 1: how much the dispute looks like an error in the tree."""
        return float(curve(np.array(self.measures), _WEIGHTS))


def _measures(
    pool: Pool, precedents: Precedents, index: int, dispute: Dispute, others: int
) -> list[float]:
    """How sure the parser is, how large the dispute is, and what precedents each side has."""
    old, new = (
        dict(zip([*tree.brackets, *enumerate(tree.tags)], pool.odds(tree).tolist(), strict=True))
        for tree in (dispute.given, dispute.proposed)
    )
    margins = [-old[b] for b in old if b not in new] + [new[b] for b in new if b not in old]
    measures = [1.0, min(margins, default=0), max(margins, default=0), log(1 + len(margins))]
    measures += [log(others), log(len(dispute.given.words))]
    changes, unchanged = precedents.changes(dispute), Change(0, 0, 0.0)
    for kind in PARTS[:3]:
        lost, gained, _ = changes.get(kind, unchanged)
        measures += [kind in changes, log(1 + lost), log(1 + gained), kind in changes and not lost]
    measures += [asinh(changes.get(kind, unchanged).odds / 3) for kind in PARTS]
    given, proposed, given_here, proposed_here = counts = [
        len(side) for context in (0, 1) for side in precedents.same_words(index, dispute, context)
    ]
    measures += [log(1 + count) for count in counts]
    measures += [log(1 + proposed) * (not given), proposed >= 3 and not given]
    measures += [proposed_here > given_here, proposed > 0]
    # Disputes that change a tag behave differently, so every measure has a second weight for them.
    return measures + [measure * ("word" in changes) for measure in measures]


def fold_count(trees: int) -> int:
    """A small bank has few precedents to spare, and costs little to learn many times."""
    return min(trees, _SMALL_BANK_FOLDS if trees < _SMALL_BANK else _FOLDS)


def cross_examine(
    examples: Sequence[Example], precedents: Precedents, workers: int | None = None
) -> Iterator[list[Case]]:
    """Each fold's cases: its trees against their parses, and other trees of their sentences."""
    folds = fold_count(len(examples))
    versions: dict[tuple[str, ...], dict[Example, None]] = {}
    for example in examples:
        versions.setdefault(example.words, {})[example] = None

    def examine(fold: int) -> list[Case]:
        rest = [e for index, e in enumerate(examples) if index % folds != fold and e.words]
        if not rest:
            return []
        model, cases = learn(rest, _RECIPE, workers=1), []
        for index in range(fold, len(examples), folds):
            given = examples[index]
            if not 0 < len(given.words) <= MAX_WORDS:
                continue
            pool = Pool(model.names, weigh(model, given.words), floor=_SUREST)
            parsed = pool.best(given.words, 1)[0].example
            for rival in dict.fromkeys([parsed, *list(versions[given.words])[:_MOST_RIVALS]]):
                found = disputes(given, rival)
                cases += [
                    Case(index, dispute, _measures(pool, precedents, index, dispute, len(found)))
                    for dispute in found
                ]
        return cases

    return in_order(examine, range(folds), workers=workers)
