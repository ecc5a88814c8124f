"""A lexicon as arrays, and questions set against it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.metric.arrays import intern, ranges, running_total
from lepage.metric.symbols import Packed
from lepage.morphology.inflection.letters import Ints, Words, as_words, pack
from lepage.morphology.inflection.models import Cells, outlines, shared_endings
from lepage.morphology.inflection.particles import Particles
from lepage.morphology.inflection.rivals import best_of_each
from lepage.morphology.inflection.scripts import align
from lepage.morphology.inflection.tags import Asked, TagSet, part_of_speech

OWN_FORMS = 12


class Questions(NamedTuple):
    """Lemmas with the tags wanted for them.

    `numbers` is -1 for a new lemma. `own` has the rows of each lemma's known forms, nearest tag
    first, then -1.
    """

    lemmas: Words
    packed: Packed
    numbers: Ints
    tags: Asked
    own: Ints


class Table:
    """Rows 0 to `size` are the entries. One more row for each lemma has the tag `lemma_tag`.

    So a lemma is a form among others, and every analogy is between two cells of two paradigms.
    """

    def __init__(self, lemmas: Sequence[str], forms: Sequence[str], tags: Sequence[str]) -> None:
        distinct_lemmas, lemma_of = intern(lemmas)
        distinct_tags, tag_of = intern(tags)
        self.size, self.tags = len(forms), TagSet(distinct_tags)
        self.lemma_tag, count = len(self.tags), len(distinct_lemmas)
        self.lemma_numbers = {lemma: n for n, lemma in enumerate(distinct_lemmas)}
        self.particles = particles = Particles(zip(lemmas, forms, strict=True))
        self.terms = as_words(
            [*map(particles.form, forms, lemmas), *map(particles.lemma, distinct_lemmas)]
        )
        self.lemma_of: Ints = np.append(lemma_of.astype(np.int64), np.arange(count))
        numbers = np.array([*map(self.tags.number, distinct_tags)], np.int64)
        self.tag_of = np.append(numbers[tag_of], np.full(count, self.lemma_tag))
        self.tag_sizes = np.bincount(self.tag_of)
        self.lemma_sizes = np.bincount(lemma_of)
        self.scripts = align(
            pack(self.terms[self.size :]), self.lemma_of[: self.size], pack(self.terms[: self.size])
        )
        keys = self._keys(self.lemma_of, self.tag_of)
        by_lemma = np.argsort(keys, kind="stable")
        self._sorted_keys = keys[by_lemma]
        self.cells = Cells(
            self.lemma_of,
            self.tag_of,
            np.argsort(self.tag_of, kind="stable"),
            running_total(self.tag_sizes),
            by_lemma,
            running_total(self.lemma_sizes + 1),
            outlines(self.terms),
            np.append(self.scripts.patterns, np.zeros(count, np.int64)),
        )

    def _keys(self, lemmas: Ints, tags: Ints) -> Ints:
        return lemmas * (self.lemma_tag + 1) + tags

    def lemmas_of(self, rows: Ints) -> Words:
        return self.terms[self.size + self.lemma_of[rows]]

    def distinct_lemmas(self, rows: Ints) -> Words:
        return self.terms[self.size + np.unique(self.lemma_of[rows])]

    def scripts_of(self, rows: Ints) -> Packed:
        steps, starts = self.scripts.steps
        lengths = np.diff(starts)[rows]
        return Packed(steps[ranges(starts[rows], lengths)], running_total(lengths))

    def rows_of(self, lemma: str, tag: str) -> list[int]:
        """The rows of one cell."""
        number = self.lemma_numbers.get(lemma)
        if number is None or (tag_number := self.tags.number(tag)) < 0:
            return []
        key = self._keys(np.array(number), np.array(tag_number))
        first, end = self._sorted_keys.searchsorted([key, key + 1])
        return list(self.cells.by_lemma[first:end].tolist())

    def parts_of_speech(self, lemma: str) -> set[str]:
        """Those of a known lemma; else the commonest among the lemmas that end most like it."""
        if lemma in self.lemma_numbers:
            tags = self.tag_of[: self.size][self.lemma_of[: self.size] == self.lemma_numbers[lemma]]
            return {part_of_speech(self.tags.names[tag]) for tag in tags}
        likeness = shared_endings(
            self.cells.outlines[self.size :], as_words([self.particles.lemma(lemma)])
        )
        votes = (4.0**likeness / self.lemma_sizes)[self.lemma_of[: self.size]]
        totals: defaultdict[str, float] = defaultdict(float)
        for tag, vote in zip(
            self.tags.names, np.bincount(self.tag_of[: self.size], votes), strict=True
        ):
            totals[part_of_speech(tag)] += vote
        return {max(totals, key=totals.__getitem__)}

    def row_at(self, lemmas: Ints, tags: Ints) -> Ints:
        """The first row of each cell, or -1. The lemmas' own rows keep the search in bounds."""
        keys = self._keys(lemmas, tags)
        firsts = self._sorted_keys.searchsorted(keys)
        return np.where(self._sorted_keys[firsts] == keys, self.cells.by_lemma[firsts], -1)

    def _paradigms(self, lemmas: Ints) -> tuple[Ints, Ints]:
        """Every row of each known lemma: the lemma's place, and the row."""
        sizes = np.where(lemmas < 0, 0, self.lemma_sizes[lemmas])
        rows = self.cells.by_lemma[ranges(self.cells.lemma_starts[lemmas], sizes)]
        return np.repeat(np.arange(len(lemmas)), sizes), rows

    def filled(self, lemmas: Ints) -> NDArray[np.bool_]:
        """For each lemma and each tag, whether the lexicon lists a form."""
        places, rows = self._paradigms(lemmas)
        filled = np.zeros((len(lemmas), len(self.tags)), np.bool_)
        filled[places, self.tag_of[rows]] = True
        return filled

    def ask(self, lemmas: Sequence[str], tags: Sequence[str]) -> Questions:
        """The cell that is asked for never counts among the lemma's known forms."""
        numbers = np.array([self.lemma_numbers.get(lemma, -1) for lemma in lemmas], np.int64)
        words, asked = as_words([*map(self.particles.lemma, lemmas)]), self.tags.ask(tags)
        owners, rows = self._paradigms(numbers)
        other = self.tag_of[rows] != asked.numbers[owners]
        rows, owners = rows[other], owners[other]
        likeness = asked.likeness[owners, self.tag_of[rows]].astype(np.float64)
        own = np.append(rows, -1)[best_of_each(owners, likeness, len(words), OWN_FORMS)]
        return Questions(words, pack(words), numbers, asked, own)
