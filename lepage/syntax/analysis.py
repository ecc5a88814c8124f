"""A tree for a sentence, with the evidence for it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nltk import Tree


@dataclass(frozen=True)
class Support:
    """Words `start` to `end` of bank tree `index` lie under a like bracket.

    `piece` is the bracket text that the two have in common, with a bare label at each open site.
    It is not `whole` if the bank's bracket has only some of the same children.
    """

    index: int
    start: int
    end: int
    piece: str
    whole: bool = True


@dataclass(frozen=True)
class Bracket:
    """A label over words `start` to `end` (not included), and the chance that it is right."""

    label: str
    start: int
    end: int
    confidence: float
    support: tuple[Support, ...]


@dataclass(frozen=True)
class Analysis:
    """`confidence` is the chance that every bracket and tag of `tree` is right.

    `examples` are the indices of the bank trees that support it, strongest first. The chart
    parser also gives `brackets`, in preorder and without the tags and the wrapper.
    """

    tree: Tree
    confidence: float
    examples: tuple[int, ...]
    brackets: tuple[Bracket, ...] = field(default=(), repr=False)

    def _repr_svg_(self) -> str:
        from lepage.metric.forests import Forest
        from lepage.syntax.pictures import svg_of

        return svg_of(Forest.of([self.tree]))
