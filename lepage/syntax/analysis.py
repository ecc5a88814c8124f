"""A tree for a sentence, with the evidence for it."""

from dataclasses import dataclass

from nltk import Tree


@dataclass(frozen=True)
class Analysis:
    """`examples` are the indices of the bank trees that support `tree`, strongest first."""

    tree: Tree
    confidence: float
    examples: tuple[int, ...]
