"""How well a word-free tree suits a sentence, by the habits of the bank."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.nodes import Nodes
from lepage.analogy.rectangles import Counts
from lepage.syntax.paper.habits import (
    SPELLING_DOUBTS,
    Event,
    Habits,
    frame_event,
    phrase_events,
    slots_of,
    spelling,
)
from lepage.syntax.paper.sides import Side

_REMEMBERED = 1 << 15
_PLAUSIBLE = 2.0  # in log chance below a word's best tag


class Fit(NamedTuple):
    """Log chances: of the tags given the words and given nothing, of the phrases, and the gain in
    that of the frames from knowing the words."""

    tags: float
    prior: float
    phrases: float
    frames: float


class Judge:
    """The habits of a bank whose entry i has `sentences[i]` and the shape `shapes.terms[i]`."""

    def __init__(self, sentences: Sequence[Sequence[str]], shapes: Side) -> None:
        self._sentences, self._shapes = sentences, shapes
        self.slots = lru_cache(_REMEMBERED)(slots_of)
        nodes = [shapes.nodes(term) for term in range(len(shapes))]
        slots = list(map(slots_of, nodes))
        uses = Counter(
            use
            for words, term in zip(sentences, shapes.terms.tolist(), strict=True)
            for use in zip(words, slots[term], strict=True)
        )
        tagged: Counter[Event] = Counter()
        framed: Counter[Event] = Counter()
        for (word, (tag, frame)), times in uses.items():
            tagged[spelling(word), tag] += times
            framed[frame_event(word, tag, frame)] += times
        phrased: Counter[Event] = Counter()
        for shape, times in zip(nodes, shapes.counts.tolist(), strict=True):
            phrased.update(phrase_events(shape) * times)
        self._tags = Habits(tagged, SPELLING_DOUBTS)
        self._frames, self._phrases = Habits(framed), Habits(phrased)

        self._names = sorted({tag for _, tag in tagged})
        self._places = {tag: place for place, tag in enumerate(self._names)}
        by_length: dict[int, list[int]] = {}
        for term, row in enumerate(slots):
            by_length.setdefault(len(row), []).append(term)
        self._by_length = {
            length: (
                np.array(terms),
                np.array([[self._places[tag] for tag, _ in slots[term]] for term in terms]),
            )
            for length, terms in by_length.items()
        }
        self._forget()

    @contextmanager
    def without(self, entry: int) -> Iterator[None]:
        """Judge for a while as if the bank did not have this entry."""
        shape = self._shapes.nodes(self._shapes.terms[entry])
        uses = list(zip(self._sentences[entry], slots_of(shape), strict=True))
        try:
            with (
                self._tags.without([(spelling(word), tag) for word, (tag, _) in uses]),
                self._frames.without([frame_event(word, *slot) for word, slot in uses]),
                self._phrases.without(phrase_events(shape)),
            ):
                self._forget()
                yield
        finally:
            self._forget()

    def ranked_shapes(self, words: Sequence[str]) -> Counts:
        """The bank's shapes for this many words, those whose tags suit the words best first."""
        if len(words) not in self._by_length:
            return np.zeros(0, np.int64)
        terms, tags = self._by_length[len(words)]
        chances = np.array([self._tag_scores(word) for word in words])
        scores = chances[np.arange(len(words)), tags].sum(axis=1)
        ranked: Counts = terms[np.argsort(-scores, kind="stable")]
        return ranked

    def plausible_tags(self, word: str) -> list[str]:
        """The tags that the word may well have, likeliest first."""
        return self._plausible(word)

    def fit(self, words: Sequence[str], shape: Nodes) -> Fit:
        """The shape must have a place for each word."""
        tags = prior = frames = 0.0
        for word, slot in zip(words, self.slots(shape), strict=True):
            tag_score, prior_score, gain = self._slot_scores(word, *slot)
            tags += tag_score
            prior += prior_score
            frames += gain
        return Fit(tags, prior, self._shape_score(shape), frames)

    def _forget(self) -> None:
        remember = lru_cache(_REMEMBERED)
        self._tag_scores = lru_cache(1024)(self._score_tags)
        self._plausible = remember(self._find_plausible)
        self._slot_scores = remember(self._score_slot)
        self._event_score = remember(lambda event: log(self._phrases.chance(*event)))
        self._shape_score = remember(lambda s: sum(map(self._event_score, phrase_events(s))))

    def _score_tags(self, word: str) -> NDArray[np.float64]:
        return np.log(self._tags.chances(spelling(word), self._places))

    def _find_plausible(self, word: str) -> list[str]:
        scores = self._tag_scores(word)
        best = np.argsort(-scores, kind="stable")[:4].tolist()
        return [self._names[at] for at in best if scores[at] > scores[best[0]] - _PLAUSIBLE]

    def _score_slot(self, word: str, tag: str, frame: str) -> tuple[float, float, float]:
        contexts, _ = frame_event(word, tag, frame)
        gain = self._frames.chance(contexts, frame) / self._frames.chance(contexts[:2], frame)
        chance, prior = self._tags.chance(spelling(word), tag), self._tags.chance(((),), tag)
        return log(chance), log(prior), log(gain)
