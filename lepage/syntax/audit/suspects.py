"""Find the trees that disagree with what the rest of their bank implies."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lepage.errors import InputError, require_count
from lepage.metric.brackets import write_forest
from lepage.parallel import thread_count
from lepage.syntax.analysis import Support
from lepage.syntax.audit.disputes import Dispute, Precedents
from lepage.syntax.audit.suspicion import Case, cross_examine, fold_count
from lepage.syntax.chart.examples import Example, examples_of, forest_of, within_depth
from lepage.syntax.chart.support import Supporter
from lepage.syntax.sentences import MAX_WORDS
from lepage.syntax.treebank import Treebank

if TYPE_CHECKING:
    from nltk import Tree

_LEAST_SUSPICION = 0.03
_MOST_CONFLICTS = 3


@dataclass(frozen=True)
class Suspect:
    """Bank tree `index`, which looks wrong in words `start` to `end` (not included).

    `proposed` is the whole tree with that one thing mended, and `before` and `after` are the
    bracket text of those words. Other trees label the same words as the tree does `as_given`
    times, and as proposed `as_proposed` times. `conflicts` are some of the latter or, if there
    are none, bank brackets that are built like the proposed one.
    """

    index: int
    suspicion: float
    tree: Tree
    proposed: Tree
    start: int
    end: int
    before: str
    after: str
    as_given: int
    as_proposed: int
    conflicts: tuple[Support, ...]


def _text(example: Example, start: int, end: int) -> str:
    """The bracket text of some words, with the brackets that lie within them."""
    inside = [(x, s - start, e - start) for x, s, e in example.brackets if start <= s and e <= end]
    part = Example(example.words[start:end], example.tags[start:end], tuple(inside))
    return write_forest(forest_of(part))


def _like_brackets(supporter: Supporter, index: int, dispute: Dispute) -> list[Support]:
    """Support for the lowest bracket of the proposal that holds the whole change."""
    proposed = within_depth(dispute.proposed)
    tree = forest_of(proposed)
    nodes = np.flatnonzero(~tree.is_tag() & ~tree.is_word).tolist()
    around = [
        node
        for node, (_, start, end) in zip(nodes, proposed.brackets, strict=True)
        if start <= dispute.start and dispute.end <= end
    ]
    (found,) = supporter.supports(tree, around[-1:] or [0], _MOST_CONFLICTS, without=index)
    return [support for _, support in found]


def _suspect(bank: Treebank, precedents: Precedents, supporter: Supporter, case: Case) -> Suspect:
    index, dispute, _ = case
    start, end = dispute.start, dispute.end
    after = _text(dispute.proposed, start, end)
    as_given, as_proposed = precedents.same_words(index, dispute, 0)
    in_context = precedents.same_words(index, dispute, 1)[1]
    conflicts = [
        Support(tree, first, first + end - start, after)
        for tree, first in list(dict.fromkeys(in_context + as_proposed))[:_MOST_CONFLICTS]
    ]
    return Suspect(
        index,
        case.suspicion,
        bank[index],
        bank.wrap(forest_of(within_depth(dispute.proposed)).trees()[0]),
        start,
        end,
        _text(dispute.given, start, end),
        after,
        len(as_given),
        len(as_proposed),
        tuple(conflicts or _like_brackets(supporter, index, dispute)),
    )


def worst_cases(cases: Iterable[Case], precedents: Precedents) -> list[Case]:
    """Each tree's most suspect case, worst first, if it is suspect at all or contradicted."""
    worst: dict[int, Case] = {}
    for case in sorted(cases, key=lambda case: (-case.suspicion, case.tree)):
        if case.tree not in worst and (
            case.suspicion >= _LEAST_SUSPICION or precedents.contradict(case.tree, case.dispute)
        ):
            worst[case.tree] = case
    return list(worst.values())


def audit(
    bank: Treebank,
    top: int | None = 50,
    *,
    workers: int | None = None,
    progress: Callable[[Iterable[list[Case]], str, int], Iterable[list[Case]]] | None = None,
) -> list[Suspect]:
    """The `top` most suspect trees, or all with None. The bank is left as it is.

    `progress(steps, unit, total)` may wrap the steps of the work.

    >>> trees = [f"(NP (D the) (N {noun}))" for noun in ("cat", "dog", "hen", "fox")]
    >>> worst = audit(Treebank([*trees, "(NP (N the) (N cow))"]))[0]
    >>> worst.index, worst.before, worst.after
    (4, '(N the)', '(D the)')
    """
    if top is not None:
        require_count("top", top)
    thread_count(workers)
    examples = examples_of(bank.forest)
    if sum(bool(example.words) for example in examples) < 2:
        raise InputError("an audit compares trees, so it needs at least two that have words")
    long = [index for index, example in enumerate(examples) if len(example.words) > MAX_WORDS]
    if long:
        logging.getLogger("lepage").warning(
            "trees of more than %d words are not audited: %d (the first: %s)",
            *(MAX_WORDS, len(long), bank.entries.place(long[0])),
        )
    precedents = Precedents(examples)
    folds: Iterable[list[Case]] = cross_examine(examples, precedents, workers)
    if progress is not None:
        folds = progress(folds, "folds", fold_count(len(examples)))
    cases = worst_cases((case for fold in folds for case in fold), precedents)[:top]
    supporter = Supporter(bank.forest)
    return [_suspect(bank, precedents, supporter, case) for case in cases]
