"""The two rectangles behind an answer by whole analogy: one of sentences and one of trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lepage.analogy.definition import rectangle as distances_of
from lepage.analogy.nodes import Nodes, as_text
from lepage.display.rectangles import rectangle
from lepage.metric.forests import Forest
from lepage.printable import printable
from lepage.syntax.generation.generator import Generation, as_compared
from lepage.syntax.paper.sides import Side

if TYPE_CHECKING:
    from nltk import Tree

    from lepage.syntax.treebank import Treebank

_KINDS = {
    "exact": "the three equalities hold",
    "proportional": "the pieces swap, but an equality fails",
    "approximate": "a solution or an example's tree, fitted to the words",
}


def explain_analysis(bank: Treebank, analysis: Any) -> str:
    """The analogy on sentences that a `PaperAnalysis` rests on, then the one on their trees."""
    examples = analysis.examples
    if len(examples) == 1:
        return f"The bank has this sentence.\n{_listed(bank, examples)}"
    forest = Forest.joined([bank.forest.taking(examples), bank.flatten(analysis.tree)])
    side = Side.of_shapes(forest) if bank.spells_sentences else Side(forest)
    trees = [
        tuple((name or "_" * (not size), size) for name, size in side.nodes(term))
        for term in side.terms
    ]
    title = "Trees without their words" if bank.spells_sentences else "Trees"
    return "\n\n".join(
        (
            f"Sentences: A, B and C are {_numbers(examples)}",
            _of_sentences(bank, examples, analysis.words, fold=True),
            f"{title}, {analysis.kind}: {_KINDS[analysis.kind]}",
            _of_trees(trees),
        )
    )


def explain_generation(bank: Treebank, tree: Tree | str, generation: Generation) -> str:
    """The rectangles behind a generated sentence, or the bank sentences that it follows."""
    examples = generation.examples
    if generation.source == "tree" or not examples:
        return "The tree has these words."
    if generation.source != "analogy":
        title = "The bank has this tree." if generation.source == "bank" else "The words follow:"
        return f"{title}\n{_listed(bank, examples)}"
    return "\n\n".join(
        (
            f"Trees: A, B and C are {_numbers(examples)}",
            _of_trees(as_compared(bank, tree, examples)),
            "Sentences",
            _of_sentences(bank, examples, generation.words, fold=False),
        )
    )


def _of_sentences(bank: Treebank, examples: Sequence[int], words: Sequence[str], fold: bool) -> str:
    sentences = [*(bank.sentences[number] for number in examples), words]
    a, b, c, d = ([word.casefold() if fold else word for word in row] for row in sentences)
    texts = [" ".join(row) for row in sentences]
    return rectangle(texts, distances_of(a, b, c, d, metric="levenshtein"))


def _of_trees(trees: Sequence[Nodes]) -> str:
    a, b, c, d = texts = list(map(as_text, trees))
    return rectangle(texts, distances_of(a, b, c, d, metric="selkow"))


def _numbers(examples: Sequence[int]) -> str:
    a, b, c = (number + 1 for number in examples)
    return f"numbers {a}, {b} and {c} of the bank"


def _listed(bank: Treebank, examples: Sequence[int]) -> str:
    return "\n".join(f"  tree {n + 1}: {printable(' '.join(bank.sentences[n]))}" for n in examples)
