"""Where a bank's model comes from: memory, the model before `bank.add`, the disk, or learning."""

from __future__ import annotations

import logging
import threading
import uuid
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lepage.errors import InputError
from lepage.syntax.chart.cache import cached_model
from lepage.syntax.chart.examples import Example, examples_of
from lepage.syntax.chart.growing import grown
from lepage.syntax.chart.kinship import WordVectors, check_vectors, digest_of
from lepage.syntax.chart.learning import learn
from lepage.syntax.chart.model import Model
from lepage.syntax.sentences import vocabulary_of
from lepage.syntax.treebank import Treebank

MOST_GROWTH = 0.1
"""A bank that has grown by more than this share since it was learnt is learnt again."""

_FEWEST_TO_GROW = 100
_LEAST_COVERED = 0.25
_SLOW_TO_LEARN = 20_000


class _Learnt(NamedTuple):
    """A model that was learnt, not grown, from a bank's first `trees`."""

    trees: int
    model: Model


class Supply:
    """The model of one unchanging bank, made when it is first needed. `token` names it."""

    def __init__(self, bank: Treebank, vectors: WordVectors | None, last: Supply | None) -> None:
        self.bank, self.vectors, self.token = bank, vectors, uuid.uuid4().hex
        self._lock = threading.Lock()
        self._model: Model | None = None
        self._learnt: _Learnt | None = last._learnt if last and last.vectors is vectors else None

    def model(self, cache: bool, workers: int | None) -> Model:
        with self._lock:
            self._model = self._model or self._grown()
            if self._model is None:
                self._learnt = None
                self._model = self._whole(cache, workers)
                self._learnt = _Learnt(len(self.bank), self._model)
            return self._model

    def _examples(self, first: int = 0) -> list[Example]:
        forest = self.bank.forest
        forest = forest.taking(range(first, len(forest))) if first else forest
        return [example for example in examples_of(forest) if example.words]

    def _grown(self) -> Model | None:
        if self._learnt is None:
            return None
        trees, model = self._learnt
        if trees < _FEWEST_TO_GROW or len(self.bank) - trees > MOST_GROWTH * trees:
            return None
        added = self._examples(trees)
        return grown(model, added, self.vectors) if added else model

    def _whole(self, cache: bool, workers: int | None) -> Model:
        def build() -> Model:
            if not (examples := self._examples()):
                raise InputError("no tree of the bank has words; try --method paper")
            if cache and sum(len(example.words) for example in examples) > _SLOW_TO_LEARN:
                logging.getLogger("lepage").info(
                    "learning from %s trees; later runs start at once", f"{len(examples):,}"
                )
            return learn(examples, workers=workers, vectors=self.vectors)

        words = [] if self.vectors is None else sorted(vocabulary_of(self.bank))
        if self.vectors is not None:
            found = sum(self.vectors.find(word) is not None for word in words)
            if found < _LEAST_COVERED * len(words):
                logging.getLogger("lepage").warning(
                    "the vectors have only %d of the bank's %d words", found, len(words)
                )
        if not cache:
            return build()
        if self.vectors is None:
            return cached_model((self.bank.digest,), build)
        return cached_model((self.bank.digest, digest_of(self.vectors, words)), build)


_LATEST: WeakKeyDictionary[Treebank, dict[bool, Supply]] = WeakKeyDictionary()
"""For each bank, its last supply with vectors and its last without."""

_CHOOSING = threading.Lock()


def supply_for(bank: Treebank, vectors: WordVectors | None) -> Supply:
    """The supply for the bank as it is now. A bank only grows, so its size tells its state."""
    if vectors is not None:
        check_vectors(vectors)
    with _CHOOSING:
        latest, now = _LATEST.setdefault(bank, {}), bank.snapshot()
        last = latest.get(vectors is None)
        if last is None or last.vectors is not vectors or len(last.bank) != len(now):
            last = latest[vectors is None] = Supply(now, vectors, last)
        return last
