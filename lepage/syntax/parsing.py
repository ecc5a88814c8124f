"""The front end of `Treebank.parse`: reads the sentence and hands it to a method."""

from __future__ import annotations

import logging
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from lepage.errors import InputError, LepageError, LimitError, require_count
from lepage.parallel import in_order, thread_count
from lepage.syntax.analysis import Analysis
from lepage.syntax.sentences import (
    FORMS,
    MAX_WORDS,
    Sentence,
    by_whole_analogy,
    read_sentence,
    tag_set,
)
from lepage.syntax.treebank import Treebank

if TYPE_CHECKING:
    from lepage.syntax.chart.kinship import WordVectors
    from lepage.syntax.chart.model import Model

__all__ = ["MAX_TOP", "MAX_WORDS", "METHODS", "Parser", "parse", "parse_many"]

METHODS = ("chart", "paper")
MAX_TOP = 1000

_SENTENCES_A_JOB = 16

_Outcome = list[Analysis] | LepageError


@dataclass(frozen=True)
class _Task:
    """What to do with each sentence, given a bank and its model. It pickles small."""

    method: str
    top: int
    trees: str

    def analyse(self, bank: Treebank, model: Callable[[], Any], item: Sentence) -> list[Analysis]:
        if self.method == "paper":
            return by_whole_analogy(bank, item, self.top, self.trees)
        from lepage.syntax.chart.parser import ChartParser

        return ChartParser(bank, model).parse(item, self.top)

    def __call__(
        self, shared: tuple[Treebank, Model | None], items: list[Sentence | LepageError]
    ) -> list[_Outcome]:
        analyse = partial(self.analyse, shared[0], lambda: shared[1])
        return [i if isinstance(i, LepageError) else _attempt(analyse, i) for i in items]


def _attempt(work: Callable[[Any], Any], item: Any) -> Any:
    """An error waits in its sentence's place, so that the results before it are not lost."""
    try:
        return work(item)
    except LepageError as error:
        return error


class Parser:
    """The checked options of `parse`, with the bank as it is now. Threads may share it."""

    def __init__(
        self,
        bank: Treebank,
        *,
        top: int = 1,
        method: str = "chart",
        form: str = "raw",
        trees: str = "both",
        vectors: WordVectors | None = None,
        cache: bool = True,
        workers: int | None = None,
    ) -> None:
        require_count("top", top)
        thread_count(workers)
        if top > MAX_TOP:
            raise LimitError(f"top is {top:,}, and the limit is {MAX_TOP:,}")
        for name, value, choices in (("method", method, METHODS), ("form", form, FORMS)):
            if value not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        if method != "paper" and trees != "both":
            raise InputError("trees is an option of the method paper only")
        if method != "chart" and vectors is not None:
            raise InputError("vectors is an option of the method chart only")
        if not len(bank):
            raise InputError("the bank holds no trees")
        self._task, self._form, self._vectors = _Task(method, top, trees), form, vectors
        self._workers = workers
        self._model: Callable[[], Model | None] = lambda: None
        if method == "paper":
            self.bank = bank.snapshot()
            self._token = self.bank.derived("token", lambda: uuid.uuid4().hex)
        else:
            from lepage.syntax.chart.supply import supply_for

            supply = supply_for(bank, vectors)
            self.bank, self._token = supply.bank, supply.token
            self._model = partial(supply.model, cache, workers)

    def _read(self, text: Any) -> Sentence:
        sentence = read_sentence(self.bank, text, self._form)
        if self._task.method == "paper":
            return sentence
        from lepage.syntax.chart.kinship import terms_of

        if sentence.tags:
            noticed: set[str] = self.bank.derived("strange tags", set)
            if strange := set(sentence.tags) - tag_set(self.bank) - noticed:
                noticed |= strange
                logging.getLogger("lepage").warning(
                    "the bank has no tag %s; such words are parsed as if untagged",
                    ", ".join(sorted(strange)),
                )
        return sentence._replace(terms=terms_of(self._vectors, sentence.known))

    def __call__(self, text: Any) -> list[Analysis]:
        return self._task.analyse(self.bank, self._model, self._read(text))

    def each(self, texts: Iterable[Any], executor: Executor | None = None) -> Iterator[_Outcome]:
        """For each sentence in order, its analyses or its error."""
        if executor is None:
            return in_order(partial(_attempt, self), texts, workers=self._workers)
        from lepage.sharing import in_order_sharing

        items = map(partial(_attempt, self._read), texts)
        jobs = iter(lambda: list(islice(items, _SENTENCES_A_JOB)), [])
        shared = self.bank, self._model()
        return chain.from_iterable(
            in_order_sharing(self._task, shared, self._token, jobs, executor, self._workers)
        )


def parse(bank: Treebank, sentence: Any, top: int = 1, **options: Any) -> list[Analysis]:
    """The `top` best trees for a sentence: text, a list of words, or (word, tag) pairs.

    `form` says how text is read: "raw", "tokenized", or "tagged" as word/TAG. The `method`
    "chart" always gives a tree, and may take `vectors` as its likeness of words. "paper" uses
    whole-sentence analogy alone, takes the option `trees`, and gives an empty list where there is
    none. With `cache=False`, what is derived from the bank is neither read from disk nor written
    to it; `workers` threads derive it.

    >>> bank = Treebank(["(S (NP (D a) (N cat)) (V sleeps))", "(S (NP (D the) (N dog)) (V eats))"])
    >>> print(parse(bank, "the cat eats", cache=False)[0].tree)
    (S (NP (D the) (N cat)) (V eats))
    """
    return Parser(bank, top=top, **options)(sentence)


def parse_many(
    bank: Treebank, sentences: Iterable[Any], *, executor: Executor | None = None, **options: Any
) -> Iterator[list[Analysis]]:
    """What `parse` gives for each sentence, in order. A string is running text, split first.

    The work runs on `workers` threads, or on a `concurrent.futures` executor. Then the model is
    learnt here, and each worker gets it once.

    >>> bank = Treebank(["(NP (D a) (N cat))"])
    >>> [str(found[0].tree) for found in parse_many(bank, ["a cat", "a dog"], cache=False)]
    ['(NP (D a) (N cat))', '(NP (D a) (N dog))']
    """
    if isinstance(sentences, bytes) or not isinstance(sentences, Iterable):
        raise InputError("parse_many takes a list of sentences, or running text")
    parser = Parser(bank, **options)
    if isinstance(sentences, str):
        from lepage.syntax.prose import Splitter

        if options.get("form", "raw") != "raw":
            raise InputError("only raw text is split into sentences; give a list of them")
        sentences = [text for _, text in Splitter(parser.bank).split(sentences.splitlines())]

    def numbered(number: int, outcome: _Outcome) -> list[Analysis]:
        if isinstance(outcome, LepageError):
            raise type(outcome)(f"sentence {number}: {outcome}") from None
        return outcome

    outcomes = parser.each(sentences, executor)
    return (numbered(number, outcome) for number, outcome in enumerate(outcomes, 1))
