"""Fits the weights that turn a form's clues into its confidence, on training and dev files only.

python -m experiments.tune_inflection          accuracy on languages left out of the fit
python -m experiments.tune_inflection --write  fit to all languages, and store the weights
"""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from experiments.common import print_table
from experiments.inflection_data import SIZES, languages, rows
from lepage.metric.arrays import ranges, running_total
from lepage.morphology.inflection.entries import Entry
from lepage.morphology.inflection.inflector import WEIGHTS, Inflector, confidences
from lepage.morphology.inflection.letters import Ints, as_words
from lepage.morphology.inflection.rivals import best_of_each
from lepage.morphology.inflection.table import Table

Matrix = NDArray[np.float32]

# Lexicons drawn from the medium training set, with the rest of it as questions.
DRAWN = (3, 10, 30, 100, 100, 100, 100, 100, 100, 300)
QUESTIONS, DEV_QUESTIONS, RIVALS = 100, 200, 24
NETWORKS, UNITS, EPOCHS, BATCH, RATE, DECAY = 3, 16, 5, 64, 0.01, 0.02
FOLDS = 3


class Trial(NamedTuple):
    """The clues to the leading forms for some questions, a row for each, question by question."""

    language: str
    size: str
    names: list[str]
    clues: NDArray[np.float16]
    right: NDArray[np.bool_]
    counts: Ints


class Network(NamedTuple):
    inputs: Matrix
    bias: Matrix
    output: Matrix

    def hidden(self, clues: Matrix) -> Matrix:
        return np.maximum(clues @ self.inputs + self.bias, 0)


def trial(language: str, size: str, lexicon: Sequence[Entry], gold: Sequence[Entry]) -> Trial:
    lemmas, forms, tags = zip(*gold, strict=True)
    pool, clues = Inflector(Table(*zip(*lexicon, strict=True))).examine(lemmas, tags)
    right = pool.written_forms() == as_words(forms)[pool.owners]
    # A few weak forms stay in, so that the fit learns to refuse those too.
    scores = pool.rough_scores() + 100 * (np.random.default_rng(0).random(len(right)) < 0.05)
    best = best_of_each(pool.owners, scores, len(gold), RIVALS)
    kept = best[best >= 0]
    matrix = np.array([*clues.values()], np.float16).T[kept]
    return Trial(language, size, list(clues), matrix, right[kept], (best >= 0).sum(1))


def trials() -> Iterator[Trial]:
    for size in SIZES:
        for language in languages(size):
            gold = rows(language, "dev")[:DEV_QUESTIONS]
            yield trial(language, size, rows(language, f"train-{size}"), gold)
    chance = random.Random(0)
    for language in languages("medium"):
        known = rows(language, "train-medium")
        for count in (count for count in DRAWN if count + 30 <= len(known)):
            drawn = chance.sample(known, min(count + QUESTIONS, len(known)))
            # Few tags are known to a tiny lexicon, and its user asks for those.
            tags = {entry.tag for entry in drawn[:count]}
            gold = (
                drawn[count:]
                if count > 30
                else [entry for entry in known if entry.tag in tags and entry not in drawn[:count]][
                    :30
                ]
                + drawn[count : count + 10]
            )
            yield trial(language, "drawn", drawn[:count], gold)


def _descend(clues: Matrix, right: NDArray[np.bool_], counts: Ints, seed: int) -> Network:
    """Raise the log confidence of the right outcomes, by Adam with decoupled weight decay."""
    chance, starts, width = np.random.default_rng(seed), running_total(counts), clues.shape[1]
    network = Network(
        chance.standard_normal((width, UNITS), np.float32) / np.float32(width**0.5),
        np.zeros(UNITS, np.float32),
        chance.standard_normal(UNITS, np.float32) / np.float32(10),
    )
    means, squares = [0 * part for part in network], [0 * part for part in network]
    order = np.concatenate([chance.permutation(len(counts)) for _ in range(EPOCHS)])
    batches = np.array_split(order, len(order) // BATCH)
    for step, batch in enumerate(batches, 1):
        taken, owners = (
            ranges(starts[batch], counts[batch]),
            np.repeat(np.arange(len(batch)), counts[batch]),
        )
        hidden = network.hidden(given := clues[taken])
        errors = confidences((hidden @ network.output).astype(np.float64), owners) - right[taken]
        slopes = (errors / len(batch)).astype(np.float32)
        back = np.outer(slopes, network.output) * (hidden > 0)
        rate = RATE * (1 - step / len(batches)) * min(1, step / 30)
        gradients = given.T @ back, back.sum(0), slopes @ hidden
        for part, gradient, mean, square in zip(network, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            part -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6) + DECAY * part)
    return network


def fit(found: Sequence[Trial]) -> Network:
    """The mean of several networks, as one that takes clues on their own scales."""
    clues = np.concatenate([one.clues for one in found], dtype=np.float32)
    centre, spread = clues[::10].mean(0), clues[::10].std(0) + 0.01
    clues -= centre
    clues /= spread
    right, counts = (
        np.concatenate([one.right for one in found]),
        np.concatenate([one.counts for one in found]),
    )
    networks = [_descend(clues, right, counts, seed) for seed in range(NETWORKS)]
    inputs, bias, output = (np.hstack(parts) for parts in zip(*networks, strict=True))
    return Network(inputs / spread[:, None], bias - centre / spread @ inputs, output / NETWORKS)


def accuracy(network: Network, one: Trial) -> float:
    scores = network.hidden(one.clues.astype(np.float32)) @ network.output
    owners = np.repeat(np.arange(len(one.counts)), one.counts)
    return float(
        one.right[best_of_each(owners, scores.astype(np.float64), len(one.counts), 1)].mean()
    )


def cross_validate(found: Sequence[Trial]) -> None:
    # Neighbours in the alphabet, such as the Old and Middle languages, stay together.
    folds = {language: n // 3 % FOLDS for n, language in enumerate(languages("low"))}
    networks = [fit([one for one in found if folds[one.language] != k]) for k in range(FOLDS)]
    means = (
        fmean(accuracy(networks[folds[one.language]], one) for one in found if one.size == size)
        for size in SIZES
    )
    print_table(
        ("Training rows", *(f"{count:,}" for count in SIZES.values())),
        [
            (
                "Dev accuracy, on languages left out of the fit",
                *(f"{100 * mean:.1f}" for mean in means),
            )
        ],
    )


def store(found: Sequence[Trial]) -> None:
    inputs, bias, output = fit(found)
    named = zip([*found[0].names, "bias", "output"], [*inputs, bias, output], strict=True)
    lines = ("\t".join([name, *(f"{weight:.4g}" for weight in row)]) + "\n" for name, row in named)
    Path(str(WEIGHTS)).write_text("".join(lines), "utf-8")


def main() -> None:
    (store if "--write" in sys.argv else cross_validate)(list(trials()))


if __name__ == "__main__":
    main()
