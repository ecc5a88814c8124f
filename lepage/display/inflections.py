"""The analogies behind a form, as text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lepage.printable import printable

if TYPE_CHECKING:
    from lepage.morphology.inflection.answers import Inflection, Precedent


def _lines(precedent: Precedent, depth: int) -> Iterator[str]:
    a, b, c, d = precedent.tags
    tags = f", {a} : {b} :: {c} : {d}" if all(precedent.tags) else ""
    yield "  " * depth + printable(f"{precedent!r}  ({precedent.route}{tags})")
    for premise in precedent.premises:
        yield from _lines(premise, depth + 1)


def explanation(inflection: Inflection) -> str:
    """A line for each analogy. Those that gave its terms are indented under it."""
    if inflection.attested:
        return "  listed in the lexicon"
    return "\n".join(line for precedent in inflection.analogies for line in _lines(precedent, 1))
