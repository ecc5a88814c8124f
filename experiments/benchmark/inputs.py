"""Random samples of the data folder. Another seed gives another language, and other samples."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import lepage
from experiments.common import data_folder
from lepage.files import read_lines

Item = TypeVar("Item")

LANGUAGES = ("czech", "romanian", "latvian", "portuguese", "ukrainian", "estonian", "macedonian")


class Inputs:
    def __init__(self, large: bool, seed: int, folder: Path) -> None:
        self.large, self.folder, self.chance = large, folder, random.Random(seed)
        self.language = LANGUAGES[seed % len(LANGUAGES)]
        self.data = data_folder()

    def pick(self, small: Item, large: Item) -> Item:
        return large if self.large else small

    def some(self, items: Sequence[Item], count: int) -> list[Item]:
        """A sample, with repeats only if there are too few items."""
        if count > len(items):
            return self.chance.choices(items, k=count)
        return self.chance.sample(items, count)

    def path(self, name: str) -> Path:
        """Both sizes draw the same numbers and share the folder, so the name holds the size."""
        return self.folder / f"{self.pick('small', 'large')}-{self.chance.getrandbits(32):x}-{name}"

    def file(self, rows: Iterable[str | Iterable[object]], name: str = "rows.tsv") -> Path:
        path = self.path(name)
        lines = (row if isinstance(row, str) else "\t".join(map(str, row)) for row in rows)
        path.write_text("".join(line + "\n" for line in lines), "utf-8")
        return path

    @cached_property
    def entries(self) -> list[list[str]]:
        """10,000 rows of lemma, form and tag, shuffled."""
        lines = read_lines(self.data / "conll2018" / f"{self.language}-train-high")
        rows = [line.split("\t") for line in lines if line]
        return self.some(rows, len(rows))

    def words(self, count: int) -> list[str]:
        return self.some(sorted({word for row in self.entries for word in row[:2]}), count)

    def analogies(self, count: int) -> list[tuple[str, str, str, str]]:
        """Any two lemma-form pairs with one tag."""
        by_tag = defaultdict(list)
        for lemma, form, tag in self.entries:
            by_tag[tag].append((lemma, form))
        rows = self.chance.choices(self.entries, k=count)
        return [(a, b, *self.chance.choice(by_tag[tag])) for a, b, tag in rows]

    def equations(self, count: int) -> list[tuple[str, str, str]]:
        return [analogy[:3] for analogy in self.analogies(count)]

    def long_analogies(self, count: int) -> list[tuple[str, ...]]:
        """Short ones, or for large inputs ten of them joined into phrases."""
        joined = (zip(*self.analogies(self.pick(1, 10)), strict=True) for _ in range(count))
        return [tuple(map(" ".join, terms)) for terms in joined]

    @cached_property
    def _tree_texts(self) -> list[str]:
        """Questions for small inputs, and newspaper sentences for large ones."""
        name = self.pick("questionbank", "penn")
        lines = list(read_lines(self.data / "treebanks" / f"{name}.train.mrg"))
        return self.some(lines, len(lines))

    def unseen(self, count: int) -> list[str]:
        """Up to 500 bracketed trees that no bank has."""
        return self._tree_texts[-count:]

    def bank_file(self, small: int = 300, large: int = 3000) -> tuple[str, Path]:
        count = self.pick(small, large)
        return f"{count:,} trees", self.file(self._tree_texts[:count], "bank.mrg")

    def sentences(self, count: int) -> list[str]:
        bank = lepage.Treebank.load(self.file(self.unseen(count), "unseen.mrg"))
        return [" ".join(words) for words in bank.sentences]

    @cached_property
    def vectors(self) -> lepage.Vectors:
        """The word2vec sample, or 4,000 of its words."""
        whole = lepage.Vectors.load(self.data / "nltk_data" / "models" / "word2vec_sample.zip")
        rows = sorted(self.some(range(len(whole)), self.pick(4000, len(whole))))
        return lepage.Vectors([whole.words[row] for row in rows], whole.matrix[rows])

    @cached_property
    def vector_file(self) -> Path:
        self.vectors.save(path := self.path("vectors.bin"))
        return path

    def known(self, count: int) -> list[str]:
        """Plain words that have vectors."""
        return self.some(self._plain_words, count)

    @cached_property
    def _plain_words(self) -> list[str]:
        return [word for word in self.vectors.words if word.isalpha() and word.islower()]

    def known_rows(self, count: int, width: int) -> list[list[str]]:
        words = self.known(count * width)
        return [words[start::count] for start in range(count)]

    def questions(self, count: int) -> list[list[str]]:
        """Questions on 200 pairs, as test sets combine few pairs in many ways."""
        pairs = self.known_rows(200, 2)
        return [[word for pair in self.some(pairs, 2) for word in pair] for _ in range(count)]

    def about_vectors(self, what: str = "") -> str:
        return f"{what}{', ' * bool(what)}{len(self.vectors):,} vectors"

    @property
    def speeches(self) -> list[Path]:
        names = self.pick(["inaugural"], ["inaugural", "state_union"])
        return [self.data / "nltk_data" / "corpora" / f"{name}.zip" for name in names]
