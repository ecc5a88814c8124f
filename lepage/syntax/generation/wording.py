"""Words for a tree's places, by analogy with the places in the bank that have like surroundings."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache, partial
from math import log
from typing import NamedTuple

import numpy as np

from lepage.analogy.nodes import nodes_of
from lepage.errors import InputError
from lepage.metric.forests import Ints
from lepage.syntax.entries import Words
from lepage.syntax.generation.cache import cached_fit
from lepage.syntax.generation.places import LEAF, Places, code
from lepage.syntax.generation.votes import Fit, Votes, fit
from lepage.syntax.treebank import Treebank

MAX_EXAMPLES = 10_000
_CLOSED = 0.025  # a closed class has fewer words than this share that occur only once
_REMEMBERED_TREES = 4096
_WORTH_KEEPING = 200  # fewer examples are weighed in a few hundredths of a second
_UNHEARD = log(1e-3)


def shared_start(first: str, second: str) -> int:
    """The length of the longest common prefix."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


class _Change(NamedTuple):
    """`leaf : word` as an exchange of endings, the paper's `u.t : u.v :: w.t : w.v`."""

    old: str
    new: str
    capital: bool

    @classmethod
    def between(cls, leaf: str, word: str) -> _Change:
        capital = word[:1].isupper() and leaf[:1].islower()
        plain = word[0].lower() + word[1:] if capital else word
        stem = shared_start(leaf, plain)
        return cls(leaf[stem:], plain[stem:], capital)

    def apply(self, leaf: str) -> str:
        """The word for another leaf; empty if the change does not apply."""
        if not leaf.endswith(self.old):
            return ""
        word = leaf.removesuffix(self.old) + self.new
        return word[:1].upper() + word[1:] if self.capital else word


class _Choice(NamedTuple):
    score: float
    outcome: int


def has_a_word_a_place(bank: Treebank) -> bool:
    """Whether each tree's leaves are its sentence's words in order, if perhaps as base forms."""
    if bank.spells_sentences:
        return True
    forest = bank.forest
    leaves = forest.grouped(forest.labels, forest.is_word)
    if np.any((forest.sizes == 1) & ~forest.is_word):
        return False
    pairs = [
        pair for pair in zip(leaves, bank.sentences, strict=True) if len(pair[0]) == len(pair[1])
    ]
    alike = [a[:1].lower() == b[:1].lower() for pair in pairs for a, b in zip(*pair, strict=True)]
    return len(pairs) >= 0.9 * len(bank) and sum(alike) >= 0.6 * len(alike)


class Wording:
    """Chooses words from left to right. The votes for a tag are weighed when it is first needed."""

    def __init__(self, bank: Treebank, cache: bool) -> None:
        self._bank, self._spells, self._cache = bank, bank.spells_sentences, cache
        self._uses: dict[str, list[tuple[int, int]]] = defaultdict(list)
        tagged = list(zip(bank.tags, bank.sentences, strict=True))
        for entry, (tags, sentence) in enumerate(tagged):
            if len(tags) == len(sentence):
                for place, tag in enumerate(tags):
                    self._uses[tag].append((entry, place))
        words: dict[str, Counter[str]] = defaultdict(Counter)
        for tags, sentence in set(tagged):  # repeats would make every class look closed
            if len(tags) == len(sentence):
                for tag, word in zip(tags, sentence, strict=True):
                    words[tag][word] += 1
        self._closed = {
            tag
            for tag, counts in words.items()
            if sum(times == 1 for times in counts.values()) < _CLOSED * counts.total()
        }
        self._places_of = lru_cache(_REMEMBERED_TREES)(self._read_places)
        self._votes: dict[tuple[str, bool], Votes] = {}
        self._irregular: dict[tuple[str, str], set[_Change]] = {}

    def best(self, places: Places, width: int) -> list[Words]:
        """The likeliest sentences, by a beam search of this width."""
        beam: list[tuple[float, Words]] = [(0, ())]
        for place in range(len(places.tags)):
            longer = [
                (score + choice.score, (*said, word))
                for score, said in beam
                for word, choice in self._choices(places, place, said, width).items()
            ]
            beam = sorted(longer, key=lambda item: -item[0])[:width]
        return [words for _, words in beam]

    def judge(self, places: Places, words: Words) -> tuple[float, tuple[int, ...]]:
        """The log chance of a sentence, and for each word that was chosen its closest example."""
        total, witnesses = 0.0, []
        for place, word in enumerate(words):
            choice = self._choices(places, place, words, None).get(word, _Choice(_UNHEARD, -1))
            total += choice.score
            if choice.outcome >= 0:
                tag, leaf = places.tags[place], places.leaves[place]
                parts = self._parts(places, place, words, leaf)
                example = self._votes[tag, leaf is None].witness(parts, choice.outcome)
                witnesses.append(self._examples(tag)[example][0])
        return total, tuple(dict.fromkeys(witnesses))

    def _choices(
        self, places: Places, place: int, said: Sequence[str], most: int | None
    ) -> dict[str, _Choice]:
        tag, leaf = places.tags[place], places.leaves[place]
        if leaf is not None and (self._spells or tag not in self._uses):
            return {leaf: _Choice(0, -1)}
        if tag not in self._uses:
            raise InputError(f"the bank has no word under {tag}; give one, as in ({tag} word)")
        votes = self._votes_for(tag, leaf is None)
        shares = votes.shares(self._parts(places, place, said, leaf)) + 1e-12
        words = votes.outcomes
        if leaf is not None:
            allowed = self._irregular.get((tag, leaf), words)
            words = [change.apply(leaf) if change in allowed else "" for change in words]
            if not any(words):
                return {leaf: _Choice(0, -1)}
            shares *= np.array(list(map(bool, words)))
            shares /= shares.sum()
        choices: dict[str, _Choice] = {}
        for outcome in np.argsort(-shares, kind="stable")[:most].tolist():
            if words[outcome]:
                choices.setdefault(words[outcome], _Choice(log(shares[outcome]), outcome))
        return choices

    def _parts(
        self, places: Places, place: int, said: Sequence[str], leaf: str | None
    ) -> list[Hashable]:
        parts = places.parts(place, said, self._closed)
        if leaf is not None:
            # Several times over, to hold their own against the many parts of the surroundings.
            views = [*map(code, (leaf, leaf[-1:], leaf[-2:], leaf[-3:]))]
            parts += ((LEAF, copy, *view) for copy in range(8) for view in enumerate(views))
        return parts

    def _examples(self, tag: str) -> list[tuple[int, int]]:
        uses = self._uses[tag]
        return uses[:: -(-len(uses) // MAX_EXAMPLES)]

    def _votes_for(self, tag: str, is_gap: bool) -> Votes:
        """Votes for the word of a gap, or for the change that makes a word of a leaf."""
        if (tag, is_gap) not in self._votes:
            sentences, uses = self._bank.sentences, self._examples(tag)
            leaves = [None if is_gap else self._places_of(entry).leaves[at] for entry, at in uses]
            answers = [
                sentences[entry][at]
                if leaf is None
                else _Change.between(leaf, sentences[entry][at])
                for leaf, (entry, at) in zip(leaves, uses, strict=True)
            ]
            examples = (
                self._parts(self._places_of(entry), at, sentences[entry], leaf)
                for leaf, (entry, at) in zip(leaves, uses, strict=True)
            )

            def fitted(numbers: Ints) -> Fit:
                if self._cache and len(uses) >= _WORTH_KEEPING:
                    build = partial(fit, examples, numbers)
                    return cached_fit(self._bank.digest, tag, is_gap, build)
                return fit(examples, numbers)

            # In this order, because another thread takes the votes as a sign that both are done.
            self._note_irregular(tag, zip(leaves, answers, strict=True))
            self._votes[tag, is_gap] = Votes(answers, fitted)
        return self._votes[tag, is_gap]

    def _note_irregular(self, tag: str, uses: Iterable[tuple[str | None, str | _Change]]) -> None:
        """A leaf that is irregular in the bank keeps to the forms that it has there."""
        changes: dict[str, set[_Change]] = defaultdict(set)
        for leaf, change in uses:
            if leaf is not None and isinstance(change, _Change):
                changes[leaf] |= {change._replace(capital=capital) for capital in (False, True)}
        for leaf, seen in changes.items():
            if any(len(change.old) > 1 for change in seen):
                self._irregular[tag, leaf] = seen

    def _read_places(self, entry: int) -> Places:
        forest = self._bank.forest
        return Places(nodes_of(forest, *forest.starts[entry : entry + 2]))
