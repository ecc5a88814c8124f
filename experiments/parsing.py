"""The chart parser's accuracy.

python -m experiments.parsing accuracy       the test files, from words and from gold tags
python -m experiments.parsing calibration    confidences on the test files
python -m experiments.parsing curve          the test files, from parts of the training trees
python -m experiments.parsing ablations      held-out training trees, without each ingredient
"""

from __future__ import annotations

import sys
from collections.abc import Sequence

import numpy as np

from experiments.common import print_table
from experiments.parsing_data import BANKS, bank, development
from lepage.syntax.chart.cues import TAG_CUES
from lepage.syntax.chart.decoding import Pool
from lepage.syntax.chart.examples import examples_of, forest_of
from lepage.syntax.chart.learning import Recipe, learn
from lepage.syntax.chart.model import Model, weigh
from lepage.syntax.chart.parser import whole_analogies
from lepage.syntax.scoring import Score, score
from lepage.syntax.sentences import entries_with, read_sentence
from lepage.syntax.treebank import Treebank

_SPELLING_CUES = 9
"""The first tag cues look at nothing but the word itself."""


def scored(train: Treebank, test: Treebank, tagged: bool = False) -> Score:
    pairs = [list(zip(*both, strict=True)) for both in zip(test.sentences, test.tags, strict=True)]
    found = train.parse_many(pairs if tagged else test.sentences, cache=False)
    return score(test, [analyses[0].tree for analyses in found])


def _unseen(train: Treebank, test: Treebank) -> Treebank:
    return test.subset(n for n, s in enumerate(test.sentences) if not entries_with(train, s))


def accuracy() -> None:
    rows = []
    for name in BANKS:
        train, test = bank(name, "train"), bank(name, "test")
        result = scored(train, test)
        unseen = _unseen(train, test)
        measures = result.recall, result.precision, result.exact_match, result.tag_accuracy
        others = scored(train, unseen).f1, scored(train, test, tagged=True).f1
        low, high = result.intervals()["f1"]
        f1 = f"{result.f1:.1f} ({low:.1f}–{high:.1f})"
        rows.append([name, f1, *(f"{value:.1f}" for value in (*measures, *others))])
    header = ["bank", "F1 (95% interval)", "recall", "precision", "exact", "tags"]
    print_table([*header, "F1, sentences not in the bank", "F1, gold tags"], rows)


def _reliability(pairs: Sequence[tuple[float, bool]]) -> list[str]:
    """Mean confidence and share right in five bands, and their mean gap over ten."""
    confidences, right = np.array(pairs).T
    cells, bands = [], np.minimum(confidences * 5, 4).astype(int)
    for band in range(5):
        chosen = bands == band
        means = (
            f"{confidences[chosen].mean():.2f} / {right[chosen].mean():.2f}" if chosen.any() else ""
        )
        cells.append(f"{means} ({chosen.sum():,})".strip())
    gaps = np.bincount(np.minimum(confidences * 10, 9).astype(int), confidences - right)
    return [*cells, f"{np.abs(gaps).sum() / len(pairs):.3f}"]


def calibration() -> None:
    rows, oracles = [], []
    for name in BANKS[:2]:
        train, test = bank(name, "train"), bank(name, "test")
        test = _unseen(train, test)
        results = list(train.parse_many(test.sentences, top=10, cache=False))
        brackets = [
            (b.confidence, (b.label, b.start, b.end) in gold.brackets)
            for found, gold in zip(results, examples_of(test.forest), strict=True)
            for b in found[0].brackets
        ]
        right = [[a.tree == gold for a in found] for found, gold in zip(results, test, strict=True)]
        trees = [(found[0].confidence, hits[0]) for found, hits in zip(results, right, strict=True)]
        rows += [[name, "brackets", *_reliability(brackets)], [name, "trees", *_reliability(trees)]]
        oracles.append([name, *(f"{np.mean([any(r[:k]) for r in right]):.0%}" for k in (1, 3, 10))])
    bands = [f"{low / 5:.1f}–{(low + 1) / 5:.1f}" for low in range(5)]
    print_table(["bank", "of", *bands, "mean gap"], rows)
    print_table(["bank", "right tree first", "in the top 3", "in the top 10"], oracles)


def curve() -> None:
    sizes, rows = (3, 10, 30, 100, 300, 1000, 2000, None), []
    for name in BANKS[:2]:
        train, test = bank(name, "train"), bank(name, "test")
        order = np.random.default_rng(0).permutation(len(train)).tolist()
        parts = (train.subset(sorted(order[:size])) for size in sizes)
        rows.append([name, *(f"{scored(part, test).f1:.1f}" for part in parts)])
    print_table(["trees", *(f"{size:,}" if size else "all" for size in sizes)], rows)


def _f1(model: Model, test: Treebank, voting: Treebank | None = None) -> float:
    trees = []
    for words in test.sentences:
        found = [] if voting is None else whole_analogies(voting, read_sentence(voting, words))
        votes = [(vote.example, vote.confidence) for vote in found]
        best = Pool(model.names, weigh(model, words), votes).best(words, 1)[0]
        trees += forest_of(best.example).trees()
    return score(test, trees).f1


def ablations() -> None:
    """Ingredients are added in turn to plain steps, and then taken singly from the whole."""
    whole = Recipe(held_out=0)
    plain = whole._replace(cuts=1, views=0, depth=0, span_passes=0)
    spelling = TAG_CUES[:_SPELLING_CUES]
    recipes = {
        "steps alone, tags from spelling": plain._replace(tag_cues=spelling),
        "+ tags from context": plain,
        "+ shared pieces": plain._replace(depth=whole.depth),
        "+ span cues": whole._replace(cuts=1, views=0),
        "+ node classes": whole._replace(cuts=1),
        "+ the second cut": whole,
        "+ whole-sentence analogy": whole,
        "the chart without shared pieces": whole._replace(depth=None),
        "the chart without node classes": whole._replace(views=0),
        "the chart without span cues": whole._replace(span_passes=0),
        "the chart without tags from context": whole._replace(tag_cues=spelling),
    }
    columns = []
    for name in BANKS:
        train, test = development(name)
        test = _unseen(train, test)
        trees = examples_of(train.forest)
        columns.append(
            [
                f"{_f1(learn(trees, recipe), test, train if 'analogy' in row else None):.2f}"
                for row, recipe in recipes.items()
            ]
        )
    print_table(["F1", *BANKS], zip(recipes, *columns, strict=True))


if __name__ == "__main__":
    tables = {table.__name__: table for table in (accuracy, calibration, curve, ablations)}
    if not set(sys.argv[1:]) <= set(tables):
        sys.exit(__doc__)
    for chosen in sys.argv[1:] or tables:
        tables[chosen]()
