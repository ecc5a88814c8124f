"""Sentences for trees: the paper's process with its two sides exchanged."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import exp
from typing import TYPE_CHECKING, Literal

import numpy as np

from lepage.analogy.nodes import Nodes, nodes_of, of_words, words_of
from lepage.errors import InputError, LimitError, require_count
from lepage.metric.forests import Forest
from lepage.syntax.entries import Words
from lepage.syntax.generation.places import Places
from lepage.syntax.generation.wording import Wording, has_a_word_a_place, shared_start
from lepage.syntax.paper.sides import Side, sentence_side, tree_side
from lepage.syntax.paper.transfer import Proposal, counterparts, transfer
from lepage.syntax.sentences import tag_set
from lepage.syntax.treebank import Treebank

if TYPE_CHECKING:
    from nltk import Tree

Source = Literal["tree", "bank", "analogy", "parts"]

MAX_TOP = 100
MAX_GAPS = 1000
BLANK = "_"
_WHOLE_ODDS = 20  # how much likelier a sentence is for solving a whole-tree analogy
_MODELS = 32


@dataclass(frozen=True)
class Generation:
    """A sentence for a tree. `source` says where it comes from, and what `examples` are.

    "tree": the tree spells it. "bank": an entry has this tree. "analogy": it solves the equation
    on the sentences of three entries. "parts": its words follow these entries one by one.
    """

    words: Words
    confidence: float
    source: Source
    examples: tuple[int, ...]

    @property
    def sentence(self) -> str:
        return " ".join(self.words)

    def __str__(self) -> str:
        return self.sentence


def generate(
    bank: Treebank, tree: Tree | str, top: int = 1, *, cache: bool = True
) -> list[Generation]:
    """The `top` best sentences for a tree, or none if no analogy gives one.

    Leave a word out as `(DT)`, as `(DT _)`, or with a bare tag, as in `(NP DT NN)`. With
    `cache=False`, what is learnt from the bank is neither read from disk nor written to it.

    >>> bank = Treebank(["(NP (DT an) (NN owl))", "(NP (DT a) (NN cat))"])
    >>> generate(bank, "(NP (DT) (NN ox))")[0].sentence
    'an ox'
    """
    require_count("top", top)
    if top > MAX_TOP:
        raise LimitError(f"top is {top:,}, and the limit is {MAX_TOP}")
    if not len(bank):
        raise InputError("the bank holds no trees")
    return _generator(bank).generate(tree, top, cache)


def as_compared(bank: Treebank, tree: Tree | str, examples: Sequence[int]) -> list[Nodes]:
    """The examples' trees and then the tree, without the words that analogies pass over."""
    forest, gaps = _generator(bank).read(tree)
    return [
        nodes_of(_emptied(one, gaps))
        for one in (*(bank.forest.taking([n]) for n in examples), forest)
    ]


def _generator(bank: Treebank) -> _Generator:
    return bank.derived("generator", lambda: _Generator(bank))


class _Generator:
    def __init__(self, bank: Treebank) -> None:
        self._bank, self._sentences = bank, sentence_side(bank)
        forest = bank.forest
        self._words = set(forest.names(np.unique(forest.labels[forest.is_word])))
        self._tags = tag_set(bank)
        self._holders = {tag for tags in bank.tags for tag in tags}
        self._word_by_word = has_a_word_a_place(bank)
        self._side_without = lru_cache(_MODELS)(self._make_side)

    def generate(self, tree: Tree | str, top: int, cache: bool) -> list[Generation]:
        forest, gaps = self.read(tree)
        nodes = nodes_of(forest)
        places = Places(nodes)
        if self._bank.spells_sentences and None not in places.leaves:
            return [Generation(words_of(nodes), 1.0, "tree", ())]

        if (gap_count := places.leaves.count(None)) > MAX_GAPS:
            raise LimitError(f"{gap_count:,} words are left out, and the limit is {MAX_GAPS:,}")

        source, prototype = self._side_without(gaps), nodes_of(_emptied(forest, gaps))
        same = source.entries_equal_to(prototype)
        same = same[[self._has_given_words(entry, places) for entry in same]]
        found = _as_generations(counterparts(self._sentences, same), "bank")
        if len(found) >= top:
            return found[:top]
        solved = [] if len(same) else transfer(source, self._sentences, prototype, _solve_words)
        if self._word_by_word:
            wording = self._bank.derived(f"wording, {cache=}", lambda: Wording(self._bank, cache))
            others = self._by_parts(wording, places, solved, top)
        elif gaps and prototype != nodes:
            others = []  # an analogy on the emptied trees would ignore words that were given
        else:
            others = _as_generations([p for p in solved if len(p.examples) == 3], "analogy")
            others = others or _as_generations(list(self._by_exchange(nodes)), "parts")
        known = {generation.words for generation in found}
        if found:  # the bank's own answers take all the confidence
            others = [replace(other, confidence=0.0) for other in others]
        return [*found, *(other for other in others if other.words not in known)][:top]

    def read(self, tree: Tree | str) -> tuple[Forest, frozenset[str]]:
        """The tree with a childless bracket for each word left out, and the tags of those."""
        forest = self._bank.flatten(tree)
        if BLANK not in self._words:
            forest = forest.keeping(~(np.roll(forest.is_tag(), 1) & forest.named(BLANK.__eq__)))
        is_held = forest.named(self._holders.__contains__)[forest.parents()]
        is_bare_tag = forest.named(self._tags.__contains__) & ~is_held
        forest = replace(forest, is_word=forest.is_word & ~is_bare_tag)
        childless = forest.names(forest.labels[(forest.sizes == 1) & ~forest.is_word])
        gaps = self._tags.intersection(childless)
        return forest, self._tags if gaps and not forest.is_word.any() else gaps

    def _make_side(self, tags: frozenset[str]) -> Side:
        return Side(_emptied(self._bank.forest, tags)) if tags else tree_side(self._bank)

    def _has_given_words(self, entry: int, places: Places) -> bool:
        side = tree_side(self._bank)
        own = Places(side.nodes(side.terms[entry])).leaves
        return all(given in (None, leaf) for given, leaf in zip(places.leaves, own, strict=True))

    def _by_parts(
        self, wording: Wording, places: Places, solved: list[Proposal], top: int
    ) -> list[Generation]:
        """Word-by-word choices and whole-tree solutions, ranked together."""
        triples = {
            words: proposal.examples
            for proposal in solved
            if len(words := words_of(proposal.nodes)) == len(places.leaves)
            and len(proposal.examples) == 3
            and not (self._bank.spells_sentences and _contradicts(words, places))
        }
        chances, witnesses = {}, {}
        for words in dict.fromkeys([*triples, *wording.best(places, max(top, 2))[:top]]):
            chances[words], witnesses[words] = wording.judge(places, words)
        total = 1 + (_WHOLE_ODDS - 1) * sum(exp(chances[words]) for words in triples)
        for words in triples:
            chances[words] += np.log(_WHOLE_ODDS)
        return [
            Generation(
                words,
                exp(chances[words]) / total,
                "analogy" if words in triples else "parts",
                triples.get(words, witnesses[words]),
            )
            for words in sorted(chances, key=lambda words: -chances[words])
        ]

    def _by_exchange(self, nodes: Nodes) -> Iterator[Proposal]:
        """From entries whose trees differ from this one only in names that show in the sentence.

        Each such name makes an analogy between parts, `name : word :: new name : x`.
        """
        side = tree_side(self._bank)
        terms = np.flatnonzero(side.lengths == len(nodes))
        reach = side.distances([nodes], terms)[0]
        found: dict[Nodes, Proposal] = {}
        for at in np.argsort(reach, kind="stable")[: 8 * _MODELS].tolist():
            model, entry = side.nodes(terms[at]), int(side.first_entries[terms[at]])
            if words := _exchanged(model, nodes, self._bank.sentences[entry]):
                old = found.get(of_words(words), Proposal(of_words(words), 0, "exact", (entry,)))
                found[old.nodes] = old._replace(
                    weight=old.weight + 0.25 ** int(reach[at] - reach.min())
                )
        yield from sorted(found.values(), key=lambda proposal: -proposal.weight)


def _exchanged(model: Nodes, nodes: Nodes, sentence: Words) -> Words | None:
    """The model's sentence with a new word for each name that differs, if each has one word."""
    if [size for _, size in model] != [size for _, size in nodes]:
        return None
    words: dict[int, str] = {}
    for (old, _), (new, _) in zip(model, nodes, strict=True):
        if old == new:
            continue
        showing = [at for at, word in enumerate(sentence) if _shows(old, word)]
        if len(showing) != 1 or showing[0] in words or sum(n == old for n, _ in model) > 1:
            return None
        word = sentence[showing[0]]
        is_capital = word[0].isupper() and old[0].islower()
        solved = _solve_words(old, word[0].lower() + word[1:] if is_capital else word, new)
        if solved is None:
            return None
        words[showing[0]] = solved[0].upper() + solved[1:] if is_capital else solved
    return tuple(words.get(at, word) for at, word in enumerate(sentence))


def _shows(name: str, word: str) -> bool:
    """Whether the word is the name, or the name with another ending."""
    stem = shared_start(name.casefold(), word.casefold())
    return stem == len(name) == len(word) or stem >= max(len(name) - 1, min(len(name), 3), 2)


def _solve_words(a: str, b: str, c: str) -> str | None:
    from lepage.analogy.solver import solve

    if a == b:
        return c
    if not set(a) & (set(b) | set(c)):
        return None
    found = [answer.value for answer in solve(a, b, c, 1) if answer.kind != "approximate"]
    return found[0] or None if found else None


def _emptied(forest: Forest, tags: frozenset[str]) -> Forest:
    """The trees without the words under these tags."""
    return forest.keeping(~np.roll(forest.is_tag() & forest.named(tags.__contains__), 1))


def _contradicts(words: Words, places: Places) -> bool:
    return any(leaf not in (None, word) for leaf, word in zip(places.leaves, words, strict=True))


def _as_generations(proposals: list[Proposal], source: Source) -> list[Generation]:
    total = sum(proposal.weight for proposal in proposals)
    return [Generation(words_of(p.nodes), p.weight / total, source, p.examples) for p in proposals]
