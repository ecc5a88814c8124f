"""What a treebank drops from its trees: traces, function tags and wrappers."""

from __future__ import annotations

import re

import numpy as np

from lepage.metric.arrays import running_total
from lepage.metric.forests import Flags, Forest

TOP = "TOP"
WRAPPERS = frozenset({"", TOP, "ROOT", "VROOT"})
EMPTY_TAG = "-NONE-"

_PHRASE_SUFFIX = re.compile(r"(?<=[^-=])[-=][A-Z0-9].*")
# Many tag sets put hyphens inside a tag (N-ACC, v-fin), so tags lose only Penn's own suffixes.
_TAG_SUFFIX = re.compile(
    r"(?<=[^-=])(?:[-=](?:\d+|SBJ|OBJ|PRD|TMP|LOC|DIR|MNR|PRP|EXT|BNF|DTV|LGS|PUT|TPC|VOC"
    r"|CLR|CLF|HLN|TTL))+$"
)


def plain_label(label: str) -> str:
    """A phrase label without function tags and indices.

    >>> [plain_label(label) for label in ("NP-SBJ-1", "NP=2", "-LRB-", "noun-phrase")]
    ['NP', 'NP', '-LRB-', 'noun-phrase']
    """
    return label if label.startswith("-") else _PHRASE_SUFFIX.sub("", label)


def plain_tag(tag: str) -> str:
    """The label over a single word, without Penn's function tags and indices.

    >>> [plain_tag(tag) for tag in ("NP-SBJ-1", "N-ACC", "v-fin")]
    ['NP', 'N-ACC', 'v-fin']
    """
    return _TAG_SUFFIX.sub("", tag)


def without_function_tags(forest: Forest) -> Forest:
    """The trees with plain labels. A bracket with no children counts as a tag."""
    is_tag = forest.is_tag() | ((forest.sizes == 1) & ~forest.is_word)
    return forest.renamed(plain_label, ~(is_tag | forest.is_word)).renamed(plain_tag, is_tag)


def without_traces(forest: Forest) -> Forest:
    """The trees without their `-NONE-` subtrees and the nodes that these leave empty."""
    if EMPTY_TAG not in forest.symbols:
        return forest
    is_trace = (forest.labels == forest.symbols.index(EMPTY_TAG)) & ~forest.is_word
    reach = np.maximum.accumulate(np.where(is_trace, forest.ends(), 0))
    is_real_leaf = (forest.sizes == 1) & (reach <= np.arange(len(reach)))
    return forest.keeping(forest.count_below(is_real_leaf) > 0)


def is_wrapper_name(forest: Forest) -> Flags:
    """For each node, whether it is a bracket with one of the labels that wrap trees."""
    return forest.named(WRAPPERS.__contains__) & ~forest.is_word


def without_failures(forest: Forest) -> Forest:
    """The trees, with an empty range for each `(())`, which parsers write when they fail."""
    content = np.diff(running_total(~is_wrapper_name(forest))[forest.starts])
    return forest.keeping(np.repeat(content > 0, np.diff(forest.starts)))


def without_wrappers(forest: Forest) -> tuple[Forest, list[str | None]]:
    """The bare trees, and the wrapper that each had. One over several children stays, as TOP."""
    wrappers: list[str | None] = [None] * len(forest)
    while True:
        numbers = np.flatnonzero(np.diff(forest.starts) > 1)
        numbers = numbers[is_wrapper_name(forest)[forest.starts[numbers]]]
        roots = forest.starts[numbers]
        for number, name in zip(numbers.tolist(), forest.names(forest.labels[roots]), strict=True):
            wrappers[number] = wrappers[number] or name or TOP
        is_idle = (forest.sizes[roots + 1] == forest.sizes[roots] - 1) & ~forest.is_word[roots + 1]
        marked = np.zeros(len(forest.sizes), np.bool_)
        if not is_idle.any():
            marked[roots] = True
            return forest.renamed(lambda _: TOP, marked), wrappers
        marked[roots[is_idle]] = True
        forest = forest.keeping(~marked)


def cleaned(forest: Forest, *, strip: bool = True) -> tuple[Forest, list[str | None]]:
    """The trees as a bank keeps them, and their wrappers. A tree may become an empty range."""
    if strip:
        forest = without_function_tags(without_traces(forest))
    return without_wrappers(without_failures(forest))
