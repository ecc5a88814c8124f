"""What a term may be: text, another sequence or a tree."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from lepage.errors import InputError, LimitError
from lepage.metric.symbols import Symbols, nfc

Term: TypeAlias = Sequence[Any]

MAX_TERM = 1000


def _is_tree(term: object) -> bool:
    return isinstance(term, list) and hasattr(term, "label")


def are_trees(terms: Sequence[object], metric: str | None = None) -> bool:
    """Whether to read the terms as trees. A metric decides; without one, their look does.

    >>> are_trees(["(NP a cat)", "(NP cats)"]), are_trees(["(s)", "(es)"])
    (True, False)
    """
    if metric is not None:
        if metric not in ("levenshtein", "selkow", "zhang-shasha"):
            raise InputError(
                f"metric must be 'levenshtein', 'selkow' or 'zhang-shasha', not {metric!r}"
            )
        return metric != "levenshtein"
    bracketed = True
    for term in terms:
        if isinstance(term, str):
            bracketed = bracketed and term.lstrip()[:1] == "("
        elif _is_tree(term) or (isinstance(term, list | tuple) and any(map(_is_tree, term))):
            return True
        else:
            bracketed = False
    if not bracketed:
        return False
    from lepage.metric.brackets import is_bracket_text

    texts = map(str, terms)
    return any(is_bracket_text(t) and (len(t.split()) > 1 or t.count("(") > 1) for t in texts)


def metric_for(terms: Sequence[object], metric: str | None) -> str:
    """The metric for all the terms, so that no pair of them is read differently on its own."""
    return (metric or "selkow") if are_trees(terms, metric) else "levenshtein"


def as_sequence(term: object) -> Term:
    """The term's symbols: the characters of composed text, or the items of a sequence."""
    if isinstance(term, str):
        return nfc(term)
    if isinstance(term, np.ndarray) and term.ndim == 1:
        return list(term.tolist())
    if not isinstance(term, Sequence):
        raise InputError(f"a term must be text, a sequence or a tree, not {type(term).__name__}")
    return term


def equation_terms(terms: Sequence[object]) -> list[Term]:
    """The terms of an equation as sequences, within the length limit."""
    sequences = list(map(as_sequence, terms))
    longest = max(map(len, sequences))
    if longest > MAX_TERM:
        raise LimitError(f"a term has {longest:,} symbols; the limit is {MAX_TERM:,}")
    return sequences


def as_list(terms: object, name: str) -> list[Any]:
    """A collection of terms. A lone term is refused, or its symbols would pass for terms."""
    if isinstance(terms, str) or _is_tree(terms) or not isinstance(terms, Iterable):
        raise InputError(f"{name} must be a list of terms, not {type(terms).__name__}")
    return list(terms)


def like(symbols: list[Hashable], terms: Sequence[Term]) -> Term:
    """Symbols as a term of the type that the terms have; a list if they disagree."""
    if all(isinstance(term, str) for term in terms):
        return "".join(map(str, symbols))
    for kind in (tuple, bytes):
        if all(isinstance(term, kind) for term in terms):
            return kind(symbols)  # type: ignore[arg-type]
    return symbols


def code_points(text: str) -> Symbols:
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.int32)


def text_of(points: Symbols) -> str:
    return str(points.data, "utf-32-le", "surrogatepass")
