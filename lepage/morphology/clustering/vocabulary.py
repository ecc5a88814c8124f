"""The distinct terms of a search, numbered in an order that does not depend on the list's."""

import os
from collections.abc import Hashable, Iterable
from contextlib import suppress
from typing import Any, TypeAlias

from lepage.errors import InputError, LimitError
from lepage.metric.symbols import Alphabet, Packed, nfc
from lepage.metric.terms import MAX_TERM, Term, as_list, as_sequence
from lepage.morphology.clustering.notation import shown
from lepage.morphology.clustering.wordlists import read_terms, text_words

Words: TypeAlias = Iterable[Term] | str | os.PathLike[str]

MAX_TERMS = 500_000


def key_of(term: Term) -> tuple[Hashable, ...]:
    if isinstance(term, str):
        return tuple(nfc(term))
    return tuple(nfc(symbol) if isinstance(symbol, str) else symbol for symbol in term)


def _listed(words: Words) -> list[Any]:
    if isinstance(words, os.PathLike):
        return read_terms(words)
    if not isinstance(words, str):
        return as_list(words, "words")
    if len(words.split(maxsplit=1)) == 1:
        raise InputError(
            f"{words[:80]!r} is one word; give a list of words, a text, or a file as a pathlib.Path"
        )
    return text_words(words)


def distinct_terms(words: Words) -> list[Term]:
    """Each term once, sorted if the symbols have an order."""
    listed = _listed(words)
    distinct: dict[Any, Term] = {}
    if all(isinstance(word, str) for word in listed):
        distinct = {word: word for word in map(nfc, listed)}
    else:
        try:
            for term in map(as_sequence, listed):
                distinct.setdefault(key_of(term), term)
        except TypeError:
            raise InputError("a term must be text or a sequence of hashable symbols") from None
    if len(distinct) > MAX_TERMS:
        raise LimitError(f"there are {len(distinct):,} distinct terms; the limit is {MAX_TERMS:,}")
    if len(longest := max(distinct, key=len, default="")) > MAX_TERM:
        raise LimitError(
            f"the term {shown(longest)[:20]!r}... has {len(longest):,} symbols; "
            f"the limit is {MAX_TERM:,}"
        )
    with suppress(TypeError):
        return [distinct[key] for key in sorted(distinct)]
    return list(distinct.values())


def numbers_of(occurrences: list[Term], terms: list[Term]) -> list[int]:
    keys: Any = nfc if all(isinstance(term, str) for term in occurrences) else key_of
    numbers = {key: number for number, key in enumerate(map(keys, terms))}
    return [*map(numbers.__getitem__, map(keys, occurrences))]


def packed(terms: list[Term]) -> Packed:
    return Alphabet().pack(terms)


def number_of(focus: Term | None, terms: list[Term]) -> int:
    """The place of the focus among the terms, or -1 if there is no focus."""
    if focus is None:
        return -1
    key = key_of(as_sequence(focus))
    for number, term in enumerate(terms):
        if len(term) == len(key) and key_of(term) == key:
            return number
    hint = (
        "; a text is read in lower case"
        if isinstance(focus, str) and focus.lower() in terms
        else ""
    )
    raise InputError(f"the focus {shown(focus)!r} is not among the terms{hint}")
