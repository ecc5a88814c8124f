"""How the bank tags words and builds phrases, as counts from which one entry can be left out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lepage.analogy.nodes import Nodes, parents_of
from lepage.syntax.chart.words import shape as word_shape

Contexts = tuple[Hashable, ...]
Event = tuple[Contexts, str]

_END = " "

# An ending says far less than the same number of occurrences of the word itself.
SPELLING_DOUBTS = (1, 1, 4, 4, 4, 1, 1)


class Habits:
    """The chance of an outcome in a chain of ever narrower contexts.

    Each context's counts are blended with the estimate from the one before it, which weighs more
    the more outcomes the context has had (Witten and Bell 1991). `doubts` multiplies that weight,
    context by context.

    >>> habits = Habits({(("any", "cat"), "NN"): 1, (("any", "the"), "DT"): 1})
    >>> habits.chance(("any", "cat"), "NN") > habits.chance(("any", "dog"), "NN")
    True
    """

    def __init__(self, events: Mapping[Event, int], doubts: Sequence[int] = (1,) * 4) -> None:
        self._doubts = doubts
        self._outcomes: dict[Hashable, dict[str, int]] = defaultdict(dict)
        self._totals: dict[Hashable, int] = defaultdict(int)
        self._count(events.items())

    def chance(self, contexts: Contexts, outcome: str) -> float:
        chance = 0.01
        for context, doubt in zip(contexts, self._doubts, strict=False):
            seen = self._outcomes.get(context)
            if seen:
                weight = doubt * len(seen)
                chance = (seen.get(outcome, 0) + weight * chance) / (self._totals[context] + weight)
        return chance

    def chances(self, contexts: Contexts, places: dict[str, int]) -> NDArray[np.float64]:
        """`chance` for every outcome at once, each at its place."""
        chances = [0.01] * len(places)
        scale = 1.0  # of all the chances so far, which saves touching the unseen ones
        for context, doubt in zip(contexts, self._doubts, strict=False):
            seen = self._outcomes.get(context)
            if seen:
                weight = doubt * len(seen)
                for outcome, count in seen.items():
                    chances[places[outcome]] += count / (weight * scale)
                scale *= weight / (self._totals[context] + weight)
        return np.multiply(chances, scale, dtype=np.float64)

    @contextmanager
    def without(self, events: Sequence[Event]) -> Iterator[None]:
        """Forget some of the events for a while."""
        self._count((event, -1) for event in events)
        try:
            yield
        finally:
            self._count((event, 1) for event in events)

    def _count(self, events: Iterable[tuple[Event, int]]) -> None:
        for (contexts, outcome), times in events:
            for context in contexts:
                seen = self._outcomes[context]
                seen[outcome] = seen.get(outcome, 0) + times
                self._totals[context] += times
                if not seen[outcome]:
                    del seen[outcome]


@lru_cache(maxsize=1 << 16)
def spelling(word: str) -> Contexts:
    """A word's pattern of capitals, letters and digits, then its endings, then the word."""
    pattern = word_shape(word)
    folded = word.casefold()
    endings = ((pattern, folded[-length:]) for length in (1, 2, 3))
    return (), (pattern,), *endings, folded, (None, word)


def phrase_events(shape: Nodes) -> list[Event]:
    """Each node's label given its parent, its left sister and its grandparent; and row ends."""
    parents = parents_of(shape)
    last = dict.fromkeys(range(-1, len(shape)), _END)

    def event(parent: int, outcome: str) -> Event:
        name = shape[parent][0] if parent >= 0 else None
        above = shape[parents[parent]][0] if parent > 0 else None
        sister, last[parent] = last[parent], outcome
        return ((), (name,), (name, sister), (name, sister, above)), outcome

    events = [event(parent, name) for parent, (name, _) in zip(parents, shape, strict=True)]
    return events + [event(at, _END) for at, (_, size) in enumerate(shape) if size > 1]


def slots_of(shape: Nodes) -> list[tuple[str, str]]:
    """For each word's place, its tag and its frame: the phrases it opens, and their parent.

    >>> slots_of((("NP", 3), ("DT", 1), ("NN", 1)))
    [('DT', 'NP'), ('NN', 'NP ')]
    """
    parents = parents_of(shape)
    slots = []
    first = 0
    for at, (name, size) in enumerate(shape):
        if size < 2:
            opened = " ".join(label for label, _ in shape[first:at])
            slots.append((name, f"{shape[parents[first]][0]} {opened}" if first else opened))
            first = at + 1
    return slots


def frame_event(word: str, tag: str, frame: str) -> Event:
    return ((), (tag,), (tag, word.casefold())), frame
