"""The front end of `Treebank.parse`: reads the sentence and hands it to a method."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from lepage.compiled import in_threads, thread_count
from lepage.errors import InputError, LepageError, LimitError, require_count
from lepage.syntax.analysis import Analysis
from lepage.syntax.sentences import FORMS, MAX_WORDS, by_whole_analogy, read_sentence
from lepage.syntax.treebank import Treebank

__all__ = ["MAX_TOP", "MAX_WORDS", "METHODS", "parse", "parse_many", "parser_for"]

METHODS = ("chart", "paper")
MAX_TOP = 1000

_CREATING = threading.Lock()


def parser_for(
    bank: Treebank,
    *,
    top: int = 1,
    method: str = "chart",
    form: str = "raw",
    trees: str = "both",
    cache: bool = True,
    workers: int | None = None,
) -> Callable[[Any], list[Analysis]]:
    """Check the options of `parse`, and return a function of the sentence alone."""
    require_count("top", top)
    thread_count(workers)
    if top > MAX_TOP:
        raise LimitError(f"top is {top:,}, and the limit is {MAX_TOP:,}")
    for name, value, choices in (("method", method, METHODS), ("form", form, FORMS)):
        if value not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    if method != "paper" and trees != "both":
        raise InputError("trees is an option of the method paper only")
    if not len(bank):
        raise InputError("the bank holds no trees")

    def parse_one(text: Any) -> list[Analysis]:
        sentence = read_sentence(bank, text, form)
        if method == "paper":
            return by_whole_analogy(bank, sentence, top, trees)
        from lepage.syntax.chart.parser import ChartParser

        with _CREATING:
            parser = bank.derived("chart", lambda: ChartParser(bank, cache, workers))
        return parser.parse(sentence, top)

    return parse_one


def parse(bank: Treebank, sentence: Any, top: int = 1, **options: Any) -> list[Analysis]:
    """The `top` best trees for a sentence: text, a list of words, or (word, tag) pairs.

    `form` says how text is read: "raw", "tokenized", or "tagged" as word/TAG. The `method`
    "chart" always gives a tree. "paper" uses whole-sentence analogy alone, takes the option
    `trees`, and gives an empty list where there is none. With `cache=False`, what is derived from
    the bank is neither read from disk nor written to it; `workers` threads derive it.

    >>> bank = Treebank(["(S (NP (D a) (N cat)) (V sleeps))", "(S (NP (D the) (N dog)) (V eats))"])
    >>> print(parse(bank, "the cat eats", cache=False)[0].tree)
    (S (NP (D the) (N cat)) (V eats))
    """
    return parser_for(bank, top=top, **options)(sentence)


def parse_many(
    bank: Treebank, sentences: Iterable[Any], **options: Any
) -> Iterator[list[Analysis]]:
    """What `parse` gives for each sentence, in order, on `workers` threads.

    >>> bank = Treebank(["(NP (D a) (N cat))"])
    >>> [str(found[0].tree) for found in parse_many(bank, ["a cat", "a dog"], cache=False)]
    ['(NP (D a) (N cat))', '(NP (D a) (N dog))']
    """
    if isinstance(sentences, str) or not isinstance(sentences, Iterable):
        raise InputError("parse_many takes a list of sentences; parse takes one")
    parse_one = parser_for(bank, **options)

    def numbered(job: tuple[int, Any]) -> list[Analysis]:
        try:
            return parse_one(job[1])
        except LepageError as error:
            raise type(error)(f"sentence {job[0]}: {error}") from None

    return in_threads(numbered, enumerate(sentences, 1), options.get("workers"))
