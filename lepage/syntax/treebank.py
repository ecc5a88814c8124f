"""A bank of sentences and their trees."""

from __future__ import annotations

import hashlib
import io
import json
import logging
import os
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np

from lepage.errors import InputError
from lepage.files import name_of
from lepage.metric.brackets import scan_tree
from lepage.metric.forests import Forest
from lepage.syntax.cleaning import TOP, cleaned
from lepage.syntax.entries import Entries, Words, entries_of_text, entries_of_trees
from lepage.syntax.sources import default_source, is_tree_text, texts_of

if TYPE_CHECKING:
    from nltk import Tree

    from lepage.syntax.analysis import Analysis
    from lepage.syntax.audit import Suspect
    from lepage.syntax.generation import Generation
    from lepage.syntax.matching import Match

Value = TypeVar("Value")

_MOST_PARTS = 1000  # added trees are joined to the rest when they are needed, or this many
_ADDING = threading.Lock()


def read_entries(source: Any, *, encoding: str = "utf-8", strip: bool = True) -> Entries:
    """Every entry of a source that `Treebank.load` takes, failed parses included."""
    if isinstance(source, Entries | Treebank):
        return source if isinstance(source, Entries) else source.entries
    if isinstance(source, io.TextIOBase):
        name = str(getattr(source, "name", "the stream"))
        return entries_of_text(source.read().replace("\ufeff", ""), name, strip=strip)
    if isinstance(source, str | os.PathLike):
        texts = texts_of(source, encoding)
        return Entries.joined([entries_of_text(text, name, strip=strip) for name, text in texts])
    if hasattr(source, "parsed_sents"):
        source = source.parsed_sents()
    if hasattr(source, "label"):
        source = [source]
    if not isinstance(source, Iterable):
        raise InputError(
            f"a treebank is a file, a folder, penn, starter or trees, not {type(source).__name__}"
        )
    items = list(source)
    if items and all(isinstance(i, str | os.PathLike) and not is_tree_text(i) for i in items):
        return Entries.joined([read_entries(i, encoding=encoding, strip=strip) for i in items])
    return entries_of_trees(items, strip=strip)


class _Version:
    """A bank's trees at one time, with all that was derived from them."""

    def __init__(self, parts: list[Entries]) -> None:
        self.parts = parts
        self.derived: dict[Hashable, Any] = {}
        self.building: dict[Hashable, threading.Lock] = {}


class Treebank:
    """Trees, each with its sentence: the tree's own words, or a sentence paired with it.

    Traces, function tags and indices are dropped unless `strip` is false. Wrappers such as
    `(TOP ...)` take no part in any distance or analogy, and results get the bank's wrapper back.

    >>> bank = Treebank(["( (S (NP-SBJ (PRP it)) (VP (VBZ rains))) )"])
    >>> bank.sentences, bank.tags
    ((('it', 'rains'),), (('PRP', 'VBZ'),))
    >>> print(bank[0])
    (TOP (S (NP (PRP it)) (VP (VBZ rains))))
    """

    def __init__(self, trees: Any = (), *, strip: bool = True) -> None:
        self._version = _Version([_usable(read_entries(trees, strip=strip))])

    @classmethod
    def load(cls, source: Any = None, *, encoding: str = "utf-8", strip: bool = True) -> Treebank:
        """Read a file, a folder, `-`, "penn", "starter", NLTK trees or an NLTK corpus reader.

        With no source, the bank is Penn if that is installed and the starter bank if not.

        >>> len(Treebank.load("starter")) >= 400
        True
        """
        source = default_source() if source is None else source
        bank = cls(read_entries(source, encoding=encoding, strip=strip))
        if not len(bank):
            name = name_of(source) if isinstance(source, str | os.PathLike) else "the source"
            raise InputError(f"{name} holds no trees")
        return bank

    def add(self, tree: Tree | str, sentence: str | Sequence[str] | None = None) -> None:
        """Add a tree, with its sentence if the tree does not spell it. It counts from now on.

        >>> bank = Treebank()
        >>> bank.add("(rain (now))", "it is raining")
        >>> bank.sentences
        (('it', 'is', 'raining'),)
        """
        item = tree if sentence is None else (sentence, tree)
        added = entries_of_trees([item], strip=self._version.parts[0].stripped)
        if not len(added.forest.labels):
            raise InputError("the tree has no words")
        with _ADDING:
            parts = self._version.parts
            earlier = parts if len(parts) < _MOST_PARTS else [self.entries]
            self._version = _Version([*earlier, added])

    def snapshot(self) -> Treebank:
        """The bank as it is now, which later trees leave alone. Nothing is copied."""
        bank = object.__new__(type(self))
        vars(bank).update(vars(self))
        return bank

    def subset(self, numbers: Iterable[int]) -> Treebank:
        """A new bank of the trees with these numbers, in this order."""
        chosen = [self._position(number) for number in numbers]
        return Treebank(self.entries.taking(chosen))

    def derived(self, key: Hashable, build: Callable[[], Value]) -> Value:
        """What `build()` returns, remembered under `key` until the bank changes.

        One thread builds it while others wait. Work that must not see a concurrent `add` half way
        through starts from a `snapshot`.
        """
        version = self._version
        if key not in version.derived:
            with version.building.setdefault(key, threading.Lock()):
                if key not in version.derived:
                    built = build()
                    if self._version is not version:  # `build` may have seen some of either
                        return built
                    version.derived[key] = built
        value: Value = version.derived[key]
        return value

    def __len__(self) -> int:
        return len(self.forest)

    @overload
    def __getitem__(self, number: slice) -> Treebank: ...
    @overload
    def __getitem__(self, number: int) -> Tree: ...
    def __getitem__(self, number: int | slice) -> Tree | Treebank:
        """A new copy of one tree, which the caller may change; for a slice, a new bank.

        >>> Treebank(["(A a)", "(A b)", "(A c)"])[1:].sentences
        (('b',), ('c',))
        """
        if isinstance(number, slice):
            return self.subset(range(len(self))[number])
        return self.wrap(self.forest.taking([self._position(number)]).trees()[0])

    def __iter__(self) -> Iterator[Tree]:
        return map(self.wrap, self.forest.trees())

    def __repr__(self) -> str:
        return f"<Treebank of {len(self):,} trees>"

    def __getstate__(self) -> dict[str, Any]:
        return {"_parts": self._version.parts}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._version = _Version(state["_parts"])

    def _position(self, number: int) -> int:
        if not isinstance(number, (int, np.integer)):
            raise InputError(f"a tree's number is a whole number, not {number!r:.40}")
        if not -(size := len(self)) <= number < size:
            raise IndexError(f"the bank has {size} trees, and none is number {number}")
        return number % size

    @property
    def entries(self) -> Entries:
        """The trees as arrays, with the file and line of each."""
        version = self._version
        if len(parts := version.parts) > 1:
            parts = version.parts = [Entries.joined(parts)]
        return parts[0]

    @property
    def forest(self) -> Forest:
        """The trees as arrays, without their wrappers."""
        return self.entries.forest

    @property
    def bare_trees(self) -> tuple[Tree, ...]:
        """The trees without their wrappers. They are shared: copy one before changing it."""
        return self.derived("bare_trees", lambda: tuple(self.forest.trees()))

    @property
    def trees(self) -> tuple[Tree, ...]:
        """The trees. They are shared: `bank[i]` gives a copy to change."""
        return self.derived("trees", lambda: tuple(map(self.wrap, self.bare_trees)))

    @property
    def sentences(self) -> tuple[Words, ...]:
        """The words of each sentence."""

        def build() -> tuple[Words, ...]:
            entries = self.entries
            spelled = entries.forest.grouped(entries.forest.labels, entries.forest.is_word)
            pairs = zip(entries.paired, spelled, strict=True)
            return tuple(own if given is None else given for given, own in pairs)

        return self.derived("sentences", build)

    @property
    def tags(self) -> tuple[Words, ...]:
        """For each tree, the label right above each of its words."""

        def build() -> tuple[Words, ...]:
            forest = self.forest
            return tuple(forest.grouped(forest.labels_above_words(), forest.is_word))

        return self.derived("tags", build)

    @property
    def has_pairs(self) -> bool:
        """Whether some sentence was given beside its tree, which then need not spell it."""
        return self.derived("has_pairs", lambda: any(w is not None for w in self.entries.paired))

    @property
    def spells_sentences(self) -> bool:
        """Whether the words of each tree are its sentence, and every leaf is a word."""

        def check() -> bool:
            forest = self.forest
            if ((forest.sizes == 1) & ~forest.is_word).any():
                return False
            return not self.has_pairs or self.sentences == tuple(
                forest.grouped(forest.labels, forest.is_word)
            )

        return self.derived("spells_sentences", check)

    @property
    def wrapper(self) -> str | None:
        """The label that wraps most of the trees as they were given, if any does."""
        return self.derived(
            "wrapper", lambda: Counter(self.entries.wrappers or [None]).most_common(1)[0][0]
        )

    @property
    def digest(self) -> str:
        """A hash of the bare trees and the sentences, the same for every layout of a file."""

        def build() -> str:
            forest = self.forest.compacted()
            digest = hashlib.sha256(json.dumps([forest.symbols, self.entries.paired]).encode())
            for array in (forest.labels, forest.sizes, forest.is_word):
                digest.update(array.tobytes())
            return digest.hexdigest()

        return self.derived("digest", build)

    def wrap(self, tree: Tree) -> Tree:
        """A bare tree in the form that the bank's trees were given in."""
        if self.wrapper is None:
            return tree
        return type(tree)(self.wrapper, list(tree) if tree.label() == TOP else [tree])

    def flatten(self, tree: Tree | str) -> Forest:
        """The arrays of any tree, stripped and unwrapped like the bank's. Words may be missing."""
        forest = scan_tree(tree) if isinstance(tree, str) else Forest.of([tree])
        forest, _ = cleaned(forest, strip=self.entries.stripped)
        if not len(forest.labels):
            raise InputError("the tree is empty")
        return forest

    def match(self, query: Any, max_distance: float | None = None, **options: Any) -> list[Match]:
        """The sentences or trees near a query, nearest first.

        The options are `k`, `on`, `part`, `ignore_case`, `weights` and `metric`; see
        `lepage.syntax.matching.match`.

        >>> Treebank(["(NP (DT a) (NN lamp))"]).match(["the", "lamp"], 1)
        [Match(index=0, distance=1, span=None, position=None)]
        """
        from lepage.syntax.matching import match

        return match(self.snapshot(), query, max_distance, **options)

    def parse(self, sentence: Any, *args: Any, **options: Any) -> list[Analysis]:
        """Trees for a sentence, best first.

        `lepage.syntax.parsing.parse` lists the options, such as `top`, `method` and `vectors`.
        """
        from lepage.syntax.parsing import parse

        return parse(self, sentence, *args, **options)

    def parse_many(self, sentences: Iterable[Any], **options: Any) -> Iterator[list[Analysis]]:
        """What `parse` gives for each sentence, in order, on `workers` threads or an `executor`."""
        from lepage.syntax.parsing import parse_many

        return parse_many(self, sentences, **options)

    def generate(self, tree: Tree | str, *args: Any, **options: Any) -> list[Generation]:
        """Sentences for a tree, best first. See `lepage.syntax.generation.generate`."""
        from lepage.syntax.generation import generate

        return generate(self.snapshot(), tree, *args, **options)

    def audit(self, *args: Any, **options: Any) -> list[Suspect]:
        """The trees that disagree with the rest of the bank. See `lepage.syntax.audit.audit`."""
        from lepage.syntax.audit import audit

        return audit(self.snapshot(), *args, **options)


def _usable(entries: Entries) -> Entries:
    """The entries without those that have no tree, such as a parser's `(())`."""
    lengths = np.diff(entries.forest.starts)
    empty = np.flatnonzero(lengths == 0)
    if not len(empty):
        return entries
    logging.getLogger("lepage").warning(
        "empty trees left out: %d (the first: %s)", len(empty), entries.place(empty[0])
    )
    return entries.taking(np.flatnonzero(lengths).tolist())
