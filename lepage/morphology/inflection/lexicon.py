"""`Lexicon`: inflection, paradigms, analysis and scoring."""

from __future__ import annotations

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from lepage.analogy.batch import chunks_of
from lepage.errors import InputError, LepageError, LimitError, require_count
from lepage.files import PathLike
from lepage.morphology.inflection.analyser import Analyser
from lepage.morphology.inflection.answers import Inflection, InflectionScore
from lepage.morphology.inflection.entries import (
    MAX_ROWS,
    Entry,
    checked_entry,
    checked_tag,
    read_entries,
)
from lepage.morphology.inflection.inflector import CHUNK, Inflector
from lepage.morphology.inflection.letters import checked_word
from lepage.morphology.inflection.table import Table
from lepage.morphology.inflection.tags import features_of, part_of_speech
from lepage.parallel import in_order, thread_count

Item = TypeVar("Item")


def _each_checked(items: Any, name: str, check: Callable[[Any], Item]) -> Iterator[Item]:
    if isinstance(items, str | os.PathLike) or not isinstance(items, Iterable):
        raise InputError(f"{name} must be a list, not {type(items).__name__}")
    for place, one in enumerate(items):
        try:
            yield check(one)
        except LepageError as error:
            raise type(error)(f"{name}[{place}]: {error}") from None


def _checked_question(question: Any) -> tuple[str, str]:
    if (
        isinstance(question, str)
        or not isinstance(question, Sequence | np.ndarray)
        or len(question) != 2
    ):
        raise InputError(f"a question is a lemma and a tag, not {question!r:.80}")
    return checked_word(question[0], "lemma"), checked_tag(question[1])


class Lexicon:
    """Rows of a lemma, a form and a tag, from which other forms follow by analogy.

    >>> lexicon = Lexicon([("machen", "machte", "V;PST"), ("sagen", "sagte", "V;PST")])
    >>> best = lexicon.inflect("lachen", "V;PST")[0]
    >>> best.form, best.analogies[0]
    ('lachte', machen : machte :: lachen : lachte)
    """

    def __init__(self, rows: Iterable[Sequence[str]]) -> None:
        entries = list(islice(_each_checked(rows, "rows", checked_entry), MAX_ROWS + 1))
        if len(entries) > MAX_ROWS:
            raise LimitError(f"the lexicon has more than {MAX_ROWS:,} rows, which is the limit")
        if not entries:
            raise InputError("a lexicon needs at least one row")
        self._hold(entries)

    def _hold(self, entries: list[Entry]) -> None:
        self.entries = tuple(dict.fromkeys(entries))
        self._table = Table(*zip(*self.entries, strict=True))
        self._lock = threading.Lock()
        self._inflector: Inflector | None = None
        self._analyser: Analyser | None = None

    @classmethod
    def load(
        cls, path: PathLike, encoding: str = "utf-8", columns: str | Sequence[str] | None = None
    ) -> Lexicon:
        """Read UniMorph or SIGMORPHON rows. `columns`, as "lemma,tag,form", settles their order."""
        lexicon = cls.__new__(cls)
        lexicon._hold(read_entries(path, encoding, columns))
        return lexicon

    def __reduce__(self) -> tuple[type[Lexicon], tuple[tuple[Entry, ...]]]:
        return type(self), (self.entries,)

    def __len__(self) -> int:
        return len(self.entries)

    def __repr__(self) -> str:
        lemmas, tags = len(self._table.lemma_numbers), len(self._table.tags)
        return f"<Lexicon of {len(self):,} rows, {lemmas:,} lemmas and {tags:,} tags>"

    @property
    def tags(self) -> tuple[str, ...]:
        """In the order of their first rows."""
        return tuple(self._table.tags.names)

    def new_features(self, tag: str) -> list[str]:
        """The features of a tag that no row has, and that no analogy can therefore express."""
        return [
            name for name in features_of(checked_tag(tag)) if name not in self._table.tags.features
        ]

    def _learn(self) -> Inflector:
        with self._lock:
            self._inflector = self._inflector or Inflector(self._table)
            return self._inflector

    def _listed(self, lemma: str, tag: str) -> list[Inflection]:
        forms = dict.fromkeys(self.entries[row].form for row in self._table.rows_of(lemma, tag))
        return [Inflection(lemma, form, tag, 1.0, attested=True) for form in forms]

    def _ranked(
        self, questions: Iterable[tuple[str, str]], top: int, explain: bool
    ) -> Iterator[list[Inflection]]:
        def answer(chunk: list[tuple[str, str]]) -> list[list[Inflection]]:
            listed = [self._listed(*question)[:top] for question in chunk]
            new = [question for question, forms in zip(chunk, listed, strict=True) if not forms]
            solved = iter(self._learn().inflect(new, top, explain) if new else ())
            return [forms or next(solved) for forms in listed]

        chunks = chunks_of(questions, CHUNK)
        # Python's own share of the work leaves nothing to gain from more threads.
        return chain.from_iterable(in_order(answer, chunks, workers=min(thread_count(None), 2)))

    def inflect(self, lemma: str, tag: str, top: int = 5) -> list[Inflection]:
        """Up to `top` forms, best first, and at least one. A listed cell gives its listed forms."""
        require_count("top", top)
        return next(self._ranked([_checked_question((lemma, tag))], top, explain=True))

    def inflect_stream(
        self, questions: Iterable[Sequence[str]], top: int = 1, explain: bool = False
    ) -> Iterator[list[Inflection]]:
        """`inflect` for each `(lemma, tag)` in turn; with analogies only if `explain`."""
        require_count("top", top)
        return self._ranked(_each_checked(questions, "questions", _checked_question), top, explain)

    def inflect_many(self, questions: Iterable[Sequence[str]]) -> list[str]:
        """The best form for each `(lemma, tag)`."""
        return [found[0].form for found in self.inflect_stream(questions)]

    def paradigm(self, lemma: str, features: str | None = None) -> list[Inflection]:
        """The best form for every tag that has the given features, such as "V" or "V;PST".

        Without them, the tags are those of the lemma's part of speech. For a new lemma, that is
        the one of the lemmas that end most like it.
        """
        lemma = checked_word(lemma, "lemma")
        if features is None:
            classes = self._table.parts_of_speech(lemma)
            tags = [tag for tag in self.tags if part_of_speech(tag) in classes]
        else:
            wanted = set(features_of(checked_tag(features)))
            if not (tags := [tag for tag in self.tags if wanted <= set(features_of(tag))]):
                raise InputError(f"no tag of the lexicon has all the features of {features!r}")
        return [found[0] for found in self._ranked([(lemma, tag) for tag in tags], 1, explain=True)]

    def analyse(self, form: str, top: int = 5) -> list[Inflection]:
        """Up to `top` lemmas and tags of a form, best first. Those that are listed come first."""
        return next(self.analyse_stream([checked_word(form, "form")], top, explain=True))

    def analyse_stream(
        self, forms: Iterable[str], top: int = 1, explain: bool = False
    ) -> Iterator[list[Inflection]]:
        """`analyse` for each form in turn; with analogies only if `explain`."""
        require_count("top", top)
        checked = _each_checked(forms, "forms", lambda form: checked_word(form, "form"))
        inflector = self._learn()
        with self._lock:
            self._analyser = self._analyser or Analyser(inflector, self.entries)
        return self._analyser.analyse(checked, top, explain)

    def score(
        self, gold: PathLike | Iterable[Sequence[str]], encoding: str = "utf-8"
    ) -> InflectionScore:
        """Inflect each lemma and tag of a gold file, or of rows, and compare with its forms."""
        if isinstance(gold, str | os.PathLike):
            gold = read_entries(gold, encoding)
        cells: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for lemma, form, tag in _each_checked(gold, "gold", checked_entry):
            cells[lemma, tag].append(form)
        if not cells:
            raise InputError("there is no gold row to score")
        answers = [found[0] for found in self._ranked(cells, 1, explain=False)]
        new_tags = sum(self._table.tags.number(tag) < 0 for _, tag in cells)
        return InflectionScore.of(answers, list(cells.values()), new_tags)
