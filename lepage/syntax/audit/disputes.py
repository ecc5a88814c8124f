"""Where two trees of one sentence differ, and what the rest of a bank says about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import log
from typing import NamedTuple, TypeAlias

import numpy as np

from lepage.metric.arrays import intern, running_total
from lepage.syntax.chart.examples import Example
from lepage.syntax.chart.steps import AGAIN, Chain, chains_of

Place: TypeAlias = tuple[int, int]
"""A span, or for a word's tag the empty span before it."""

Part: TypeAlias = tuple[str, ...]
"""A kind from PARTS, a context, and last what the tree does in that context."""

PARTS = ("node", "pair", "word", "triple", "opens", "closes")
"""A node's children; its next child after one or two; a word's tag; and the lowest bracket that
opens at a word, or the highest that closes between two tags."""


class Dispute(NamedTuple):
    """A tree, and the same tree changed at some places, which lie in words `start` to `end`."""

    given: Example
    proposed: Example
    places: tuple[Place, ...]
    start: int
    end: int


def labels_of(example: Example) -> dict[Place, Chain]:
    """The labels at each place of a tree."""
    return chains_of(example) | {(i, i): (tag,) for i, tag in enumerate(example.tags)}


def with_labels(words: tuple[str, ...], labels: dict[Place, Chain]) -> Example:
    """The inverse of `labels_of`."""
    spans = sorted((p for p in labels if p[0] < p[1]), key=lambda place: (place[0], -place[1]))
    brackets = tuple((label.rstrip(AGAIN), *span) for span in spans for label in labels[span])
    return Example(words, tuple(labels[i, i][0] for i in range(len(words))), brackets)


def disputes(given: Example, other: Example) -> list[Dispute]:
    """The differences between two trees, in groups that can each be adopted alone.

    Differences go together if they overlap and no bracket of both trees separates them.
    """
    old, new = labels_of(given), labels_of(other)
    differing = [place for place in sorted(old | new) if old.get(place) != new.get(place)]
    agreed = [(s, e) for s, e in old if s < e and old[s, e] == new.get((s, e))]
    agreed.sort(key=lambda span: span[1] - span[0])
    groups: dict[Place | None, list[list[Place]]] = {}
    for place in differing:
        start, end = place[0], _reach([place])
        above = next((span for span in agreed if span[0] <= start and end <= span[1]), None)
        runs = groups.setdefault(above, [])
        if not runs or _reach(runs[-1]) <= start:
            runs.append([])
        runs[-1].append(place)
    found = []
    for run in (run for runs in groups.values() for run in runs):
        proposed = with_labels(given.words, old | {place: new.get(place, ()) for place in run})
        found.append(Dispute(given, proposed, tuple(run), run[0][0], _reach(run)))
    return found


def _reach(places: list[Place]) -> int:
    return max(max(end, start + 1) for start, end in places)


def parts_of(example: Example) -> Counter[Part]:
    """The tree's smallest parts, each starting with its kind from PARTS."""
    nodes: list[list[str]] = [[""]]
    path, spans = [(nodes[0], len(example.words))], list(reversed(example.brackets))
    for place, tag in enumerate(example.tags):
        while path[-1][1] <= place:
            path.pop()
        while spans and spans[-1][1] == place:
            label, _, end = spans.pop()
            path[-1][0].append(label)
            nodes.append([label])
            path.append((nodes[-1], end))
        path[-1][0].append(tag)
    parts: list[Part] = []
    for label, *children in nodes:
        parts.append(("node", label, " ".join(children)))
        row = ["", "", *children, ""]
        for a, b, c in zip(row, row[1:], row[2:], strict=False):
            parts += [("pair", label, b, c), ("triple", label, a, b, c)]
    opens = {start: label for label, start, _ in example.brackets}
    closes = {end: label for label, _, end in reversed(example.brackets)}
    tags = (*example.tags, "")
    for i, word in enumerate(example.words):
        parts.append(("word", word, tags[i]))
        parts.append(("opens", word.lower(), f"{tags[i]} {opens.get(i, '')}"))
        parts.append(("closes", tags[i], tags[i + 1], closes.get(i + 1, "")))
    return Counter(parts)


def _contexts(parts: Counter[Part]) -> Counter[Part]:
    contexts: Counter[Part] = Counter()
    for part, count in parts.items():
        contexts[part[:-1]] += count
    return contexts


class Change(NamedTuple):
    """Among parts of one kind: how often other trees have the rarest one that a proposal gives up,
    and the rarest one that it brings, and the log of how much likelier it makes them all."""

    lost: int
    gained: int
    odds: float


class Precedents:
    """An index of a bank's word strings and parts."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._labels = [labels_of(example) for example in examples]
        self._parts: Counter[Part] = Counter()
        for example in examples:
            self._parts.update(parts_of(example))
        self._contexts = _contexts(self._parts)
        # An empty word stands between sentences, so their ends count as context.
        _, self._text = intern([w for e in examples for w in ("", *e.words)] + [""])
        self._firsts = running_total([len(example.words) + 1 for example in examples]) + 1
        self._order = np.argsort(self._text, kind="stable")
        self._bounds = running_total(np.bincount(self._text))

    def changes(self, dispute: Dispute) -> dict[str, Change]:
        """What the other trees say of each kind of part that the proposal changes."""
        old, new = parts_of(dispute.given), parts_of(dispute.proposed)
        own_contexts, sides = _contexts(old), (old - new, new - old)

        def elsewhere(part: Part) -> int:
            return self._parts[part] - old[part]

        def chance(part: Part) -> float:
            context = self._contexts[part[:-1]] - own_contexts[part[:-1]]
            return log((elsewhere(part) + 0.1) / (context + 1))

        changes = {}
        for kind in PARTS:
            lost, gained = ([p for p in side.elements() if p[0] == kind] for side in sides)
            if lost and gained:
                odds = sum(map(chance, gained)) - sum(map(chance, lost))
                changes[kind] = Change(min(map(elsewhere, lost)), min(map(elsewhere, gained)), odds)
        return changes

    def same_words(
        self, index: int, dispute: Dispute, context: int
    ) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
        """Other places with the disputed words, and `context` (0 or 1) more on each side.

        Returns the (tree, start) of those labelled as given, and of those labelled as proposed.
        """
        here = self._firsts[index] + dispute.start
        offsets = np.arange(-context, dispute.end - dispute.start + context)
        string = self._text[here + offsets]
        key = np.argmin(self._bounds[string + 1] - self._bounds[string])
        starts = self._order[self._bounds[string[key]] : self._bounds[string[key] + 1]]
        starts = starts - offsets[key]
        for offset, word in zip(offsets, string, strict=True):
            starts = starts[self._text.take(starts + offset, mode="clip") == word]
        starts = starts[starts != here]
        trees = self._firsts.searchsorted(starts, "right") - 1
        sides = [labels_of(example) for example in (dispute.given, dispute.proposed)]
        given, proposed = ([side.get(place) for place in dispute.places] for side in sides)
        found: tuple[list[tuple[int, int]], list[tuple[int, int]]] = [], []
        for tree, start in zip(
            trees.tolist(), (starts - self._firsts[trees]).tolist(), strict=True
        ):
            shift = start - dispute.start
            there = [self._labels[tree].get((s + shift, e + shift)) for s, e in dispute.places]
            if there in (given, proposed):
                found[there == proposed].append((tree, start))
        return found

    def contradict(self, index: int, dispute: Dispute) -> bool:
        """Whether the same words between the same neighbours are mostly as proposed elsewhere."""
        as_given, as_proposed = self.same_words(index, dispute, 1)
        return len(as_proposed) > len(as_given)
