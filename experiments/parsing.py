"""The chart parser's accuracy.

python -m experiments.parsing accuracy       the test files, from words and from gold tags
python -m experiments.parsing calibration    confidences on the test files
python -m experiments.parsing curve          the test files, from parts of the training trees
python -m experiments.parsing ablations      held-out training trees, without each ingredient
python -m experiments.parsing vectors        the test files, with no, random and pretrained vectors
python -m experiments.parsing growth         held-out training trees, after adding or in blocks
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from experiments.common import print_table
from experiments.hybrid_data import sample_vectors
from experiments.parsing_data import BANKS, bank, development
from lepage.syntax.chart.cues import TAG_CUES
from lepage.syntax.chart.decoding import Pool
from lepage.syntax.chart.examples import examples_of, forest_of
from lepage.syntax.chart.growing import grown
from lepage.syntax.chart.learning import Recipe, learn
from lepage.syntax.chart.model import Model, weigh
from lepage.syntax.chart.parser import whole_analogies
from lepage.syntax.scoring import Score, score
from lepage.syntax.sentences import entries_with, read_sentence
from lepage.syntax.treebank import Treebank
from lepage.vectors.space import Vectors

_SPELLING_CUES = 9
"""The first tag cues look at nothing but the word itself."""


def scored(train: Treebank, test: Treebank, tagged: bool = False, **options: Any) -> Score:
    pairs = [list(zip(*both, strict=True)) for both in zip(test.sentences, test.tags, strict=True)]
    found = train.parse_many(pairs if tagged else test.sentences, cache=False, **options)
    return score(test, [analyses[0].tree for analyses in found])


def _unseen(train: Treebank, test: Treebank) -> Treebank:
    return test.subset(n for n, s in enumerate(test.sentences) if not entries_with(train, s))


def _part(train: Treebank, size: int | None) -> Treebank:
    return train.subset(sorted(np.random.default_rng(0).permutation(len(train))[:size].tolist()))


def _with_interval(result: Score) -> str:
    low, high = result.intervals()["f1"]
    return f"{result.f1:.1f} ({low:.1f}–{high:.1f})"


def accuracy() -> None:
    rows = []
    for name in BANKS:
        train, test = bank(name, "train"), bank(name, "test")
        result = scored(train, test)
        unseen = _unseen(train, test)
        measures = result.recall, result.precision, result.exact_match, result.tag_accuracy
        others = scored(train, unseen).f1, scored(train, test, tagged=True).f1
        rows.append(
            [name, _with_interval(result), *(f"{value:.1f}" for value in (*measures, *others))]
        )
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
        parts = (_part(train, size) for size in sizes)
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


def _gain(new: Score, old: Score) -> str:
    """The difference in F1, with its 95% interval from resampling the same sentences in both."""
    draws = np.random.default_rng(0).integers(len(new), size=(1000, len(new)))
    gains = [Score(new.counts[draw]).f1 - Score(old.counts[draw]).f1 for draw in draws]
    low, high = np.percentile(gains, [2.5, 97.5])
    return f"{new.f1 - old.f1:+z.1f} ({low:+z.1f} to {high:+z.1f})"


def vectors() -> None:
    """The random vectors cover the same words, so only what the numbers say is taken away."""
    real, rows = sample_vectors(), []
    noise = Vectors(real.words, np.random.default_rng(0).standard_normal(real.matrix.shape))
    for name, size in (("penn", 300), ("penn", None), ("questionbank", None), ("atis", None)):
        train, test = _part(bank(name, "train"), size), bank(name, "test")
        scores = [scored(train, test, vectors=each) for each in (None, noise, real)]
        for kind, result in zip(("none", "random", "word2vec"), scores, strict=True):
            gain = "" if result is scores[0] else _gain(result, scores[0])
            tags = f"{result.tag_accuracy:.1f}"
            rows.append([name, f"{len(train):,}", kind, _with_interval(result), gain, tags])
    print_table(["bank", "trees", "vectors", "F1 (95% interval)", "gain over none", "tags"], rows)


def growth() -> None:
    train, test = development("penn")
    trees, recipe = examples_of(train.forest), Recipe(held_out=0)
    first = len(trees) * 10 // 11 + 1
    added = train.subset([n for n in range(first, len(trees)) if len(trees[n].words) <= 40][:100])
    before = learn(trees[:first], recipe)
    after = grown(before, trees[first:])
    assert after is not None
    models = {
        f"{first:,} trees": before,
        f"grown by {len(trees) - first} more": after,
        "all learnt again": learn(trees, recipe),
        "all learnt again, in nine blocks": learn(trees, recipe._replace(words_at_once=8500)),
    }
    rows = ([name, f"{_f1(m, test):.1f}", f"{_f1(m, added):.1f}"] for name, m in models.items())
    print_table(["model", "F1, held-out sentences", "F1, 100 of the added sentences"], rows)


if __name__ == "__main__":
    tables = {
        table.__name__: table
        for table in (accuracy, calibration, curve, ablations, vectors, growth)
    }
    if not set(sys.argv[1:]) <= set(tables):
        sys.exit(__doc__)
    for chosen in sys.argv[1:] or tables:
        tables[chosen]()
