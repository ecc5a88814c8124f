"""The parser tested on trees that it has not seen: a test set, or folds of one bank."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from lepage.errors import InputError, require_count
from lepage.syntax.treebank import Treebank

if TYPE_CHECKING:
    from nltk import Tree

Division = tuple[Treebank, Treebank]


def _in_order(bank: Treebank, seed: int | None) -> list[int]:
    if seed is None:
        return list(range(len(bank)))
    require_count("seed", seed, 0)
    order: list[int] = np.random.default_rng(seed).permutation(len(bank)).tolist()
    return order


def _holding_out(bank: Treebank, numbers: list[int]) -> Division:
    """Copies of a held-out sentence leave the training part too: they would give its tree away."""
    sentences = bank.sentences
    held = {sentences[number] for number in numbers}
    train = bank.subset(number for number, words in enumerate(sentences) if words not in held)
    if not len(train):
        raise InputError("no trees are left to learn from: the bank needs more distinct sentences")
    return train, bank.subset(sorted(numbers))


def split(bank: Treebank, share: float = 0.1, *, seed: int | None = None) -> Division:
    """The bank as (train, test), where test is its last `share`, or a random one given a seed.

    >>> [len(part) for part in split(Treebank([f"(N w{n})" for n in range(10)]), 0.2)]
    [8, 2]
    """
    if not 0 < share < 1:
        raise InputError(f"the share held out must lie between 0 and 1, not {share}")
    return _holding_out(bank, _in_order(bank, seed)[-max(round(share * len(bank)), 1) :])


def folds(bank: Treebank, count: int = 10, *, seed: int | None = None) -> Iterator[Division]:
    """(train, test) for each of `count` runs of consecutive trees, or random parts given a seed.

    >>> [len(test) for _, test in folds(Treebank([f"(N w{n})" for n in range(5)]), 2)]
    [2, 3]
    """
    require_count("folds", count, 2)
    if count > len(bank):
        raise InputError(f"{count} folds need as many trees, but the bank has {len(bank)}")
    order = _in_order(bank, seed)
    edges = [len(bank) * fold // count for fold in range(count + 1)]
    return (_holding_out(bank, order[start:end]) for start, end in pairwise(edges))


def parses(
    train: Treebank, test: Treebank, *, tagged: bool = False, **options: Any
) -> Iterator[Tree | None]:
    """The best tree that `train` gives each sentence of `test`, or None. `score` takes these.

    With `tagged` the parser is given the gold tags. `options` go to `Treebank.parse_many`.
    """
    from lepage.syntax.parsing import MAX_WORDS

    if not (train.spells_sentences and test.spells_sentences):
        raise InputError("brackets can be scored only where the trees spell their sentences")
    logger = logging.getLogger("lepage")
    known = set(train.sentences)
    if seen := sum(words in known for words in test.sentences):
        logger.warning("%d of the %d test sentences are in the bank too", seen, len(test))
    fits = [len(words) <= MAX_WORDS for words in test.sentences]
    if not all(fits):
        logger.warning(
            "%d sentences of over %d words count as failed", fits.count(False), MAX_WORDS
        )
    sentences = [
        list(zip(words, tags, strict=True)) if tagged else list(words)
        for words, tags, fit in zip(test.sentences, test.tags, fits, strict=True)
        if fit
    ]
    results = iter(train.parse_many(sentences, top=1, **options))
    for fit in fits:
        analyses = next(results) if fit else []
        yield analyses[0].tree if analyses else None
