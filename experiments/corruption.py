"""Plausible annotation errors, planted in a bank's trees."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from lepage.syntax.audit.disputes import Place, labels_of, with_labels
from lepage.syntax.chart.examples import Example


class Corrupter:
    """Makes errors of five kinds, with the labels that the bank itself confuses."""

    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        self.random = random.Random(seed)
        self.tags: dict[str, Counter[str]] = defaultdict(Counter)
        self.labels: dict[str, Counter[str]] = defaultdict(Counter)
        for example in examples:
            for word, tag in zip(example.words, example.tags, strict=True):
                self.tags[word.lower()][tag] += 1
            for label, start, _ in example.brackets:
                self.labels[example.tags[start]][label] += 1
        self.kinds: dict[str, Callable[[Example], Example | None]] = {
            "wrong tag": self.retag,
            "wrong label": self.relabel,
            "missing bracket": self.drop,
            "extra bracket": self.add,
            "wrong attachment": self.reattach,
        }

    def _other(self, counts: Counter[str], old: str = "") -> str | None:
        others = [name for name in counts if name != old]
        return self.random.choices(others, [counts[n] for n in others])[0] if others else None

    def _span(self, example: Example) -> Place:
        """Any bracket but the root."""
        return self.random.choice(example.brackets[1:])[1:]

    def retag(self, example: Example) -> Example | None:
        """Another tag that the same word has in the bank."""
        at = self.random.randrange(len(example.words))
        tag = self._other(self.tags[example.words[at].lower()], example.tags[at])
        return with_labels(example.words, labels_of(example) | {(at, at): (tag,)}) if tag else None

    def relabel(self, example: Example) -> Example | None:
        """Another label that phrases with the same first tag have."""
        labels, span = labels_of(example), self._span(example)
        label = self._other(self.labels[example.tags[span[0]]], labels[span][-1])
        if label is None:
            return None
        return with_labels(example.words, labels | {span: (*labels[span][:-1], label)})

    def drop(self, example: Example) -> Example | None:
        labels, span = labels_of(example), self._span(example)
        return with_labels(example.words, labels | {span: labels[span][:-1]})

    def add(self, example: Example) -> Example | None:
        """A bracket over some sisters, labelled like phrases with the same first tag."""
        start = self.random.randrange(len(example.words))
        end = self.random.randrange(start, len(example.words)) + 1
        labels, label = labels_of(example), self._other(self.labels[example.tags[start]])
        if label is None or (start, end) in labels or _crosses(example, start, end):
            return None
        return with_labels(example.words, labels | {(start, end): (label,)})

    def reattach(self, example: Example) -> Example | None:
        """A phrase moves up out of the bracket that it ends, or down into the one before it."""
        labels, (start, end) = labels_of(example), self._span(example)
        if self.random.random() < 0.5:
            moves = [((s, e), (s, start)) for s, e in labels if s < start and e == end]
        else:
            moves = [((s, e), (s, end)) for s, e in labels if s < start and e == start]
        if not moves:
            return None
        old, new = self.random.choice(moves)
        chain = labels.pop(old)
        rest = with_labels(example.words, labels)
        if old == (0, len(example.words)) or _crosses(rest, *new):
            return None
        return with_labels(example.words, {new: chain} | labels)


def _crosses(example: Example, start: int, end: int) -> bool:
    return any(s < start < e < end or start < s < end < e for _, s, e in example.brackets)


def corrupt(
    examples: Sequence[Example], share: float, seed: int
) -> tuple[list[Example], dict[int, str]]:
    """The trees with one error in a share of them, and the kind of error by tree, in turn."""
    corrupter, changed = Corrupter(examples, seed), list(examples)
    kinds, planted = list(corrupter.kinds), dict[int, str]()
    while len(planted) < round(share * len(examples)):
        index, kind = corrupter.random.randrange(len(examples)), kinds[len(planted) % len(kinds)]
        if index not in planted and len(examples[index].brackets) > 1:
            wrong = corrupter.kinds[kind](examples[index])
            if wrong is not None and wrong != examples[index]:
                changed[index], planted[index] = wrong, kind
    return changed, planted
