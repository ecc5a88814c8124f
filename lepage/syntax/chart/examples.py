"""A tree as the parser sees it: words, their tags, and labelled brackets over them."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from lepage.metric.arrays import intern, running_total
from lepage.metric.forests import MAX_DEPTH, Forest

Span: TypeAlias = tuple[str, int, int]
"""A label, its first word, and the word after its last."""

UNTAGGED = "\0"
"""A word with no tag gets this and its parent's label for one, which is never shown."""

_DEEPEST = MAX_DEPTH - 3  # A wrapper, a tag and a word are levels too.


class Example(NamedTuple):
    """A tree. Its brackets are in preorder and leave out the tags."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    brackets: tuple[Span, ...]


def examples_of(forest: Forest) -> list[Example]:
    """Each tree as an example, without its nodes that hold no word.

    >>> from lepage.metric.brackets import scan_tree
    >>> examples_of(scan_tree("(NP (DT a) (NN cat))"))
    [Example(words=('a', 'cat'), tags=('DT', 'NN'), brackets=(('NP', 0, 2),))]
    """
    is_tag = forest.is_tag()
    bare = forest.is_word & ~np.roll(is_tag, 1)
    above = replace(forest, labels=forest.labels_above_words())
    if bare.any():
        above = above.renamed(UNTAGGED.__add__, bare)
    before = running_total(forest.is_word)
    first = np.repeat(before[forest.starts[:-1]], np.diff(forest.starts))
    starts, ends = before[:-1] - first, before[forest.ends()] - first
    kept = ~is_tag & ~forest.is_word & (starts < ends)
    names = forest.names(forest.labels[kept])
    spans = tuple(zip(names, starts[kept].tolist(), ends[kept].tolist(), strict=True))
    bounds = running_total(kept)[forest.starts].tolist()
    words = forest.grouped(forest.labels, forest.is_word)
    tags = above.grouped(above.labels, forest.is_word)
    return [
        Example(words[t], tags[t], spans[bounds[t] : bounds[t + 1]]) for t in range(len(forest))
    ]


def within_depth(example: Example) -> Example:
    """The example without the brackets that lie deeper than a tree may be."""
    kept, ends = [], [len(example.words)]
    for span in example.brackets:
        while ends[-1] <= span[1]:
            ends.pop()
        if len(ends) <= _DEEPEST:
            kept.append(span)
            ends.append(span[2])
    return example._replace(brackets=tuple(kept))


def forest_of(example: Example) -> Forest:
    """The example as a tree."""
    nodes: list[tuple[str, int]] = []  # Each name, and the word after its last; 0 for a word.
    spans = list(reversed(example.brackets))
    after = [0]
    for place, (word, tag) in enumerate(zip(example.words, example.tags, strict=True)):
        while spans and spans[-1][1] == place:
            nodes.append(spans.pop()[::2])
        if not tag.startswith(UNTAGGED):
            nodes.append((tag, place + 1))
        nodes.append((word, 0))
        after.append(len(nodes))
    symbols, labels = intern([name for name, _ in nodes])
    ends = np.array([end for _, end in nodes])
    sizes = np.where(ends, np.array(after)[ends] - np.arange(len(nodes)), 1).astype(np.int32)
    return Forest(symbols, labels, sizes, ends == 0, np.array([0, len(nodes)]))
