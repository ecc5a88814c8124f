"""The paper's process: find analogies on one side of a bank, and solve them on the other.

Analysis goes from sentences to trees, and generation from trees to sentences.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lepage.analogy.merging import Draft, Merger, WordSolver, kind_of
from lepage.analogy.nodes import Nodes
from lepage.analogy.rectangles import (
    COUNT,
    FAR,
    LOOSENESS,
    UNPAIRED,
    Counts,
    Table,
    count_support,
    find_rectangles,
)
from lepage.analogy.solution import Kind
from lepage.errors import BudgetError
from lepage.syntax.paper.sides import Side

Triple = tuple[int, int, int]

# How many of the nearest examples to try, in turn, until some make an analogy.
CIRCLES = (32, 128, 512, 2048)
# The effort of aligning three terms, for loose analogies and for those whose symbols pair off.
_STEPS_A_NODE = 2, 20


class Analogies:
    """Every triple of `examples` that makes an analogy with a prototype on the source side.

    `examples` are bank entries at the distances `reach` from the prototype. Triples with the same
    three target terms pose the same equation, so they form one group; groups come tightest first.
    With a `slack` of 0, no distance on either side may pass half the length of the longer term.
    """

    def __init__(
        self,
        source: Side,
        target: Side,
        prototype: Nodes,
        examples: Counts,
        reach: Table,
        slack: int | None = None,
    ) -> None:
        order = np.argsort(target.terms[examples], kind="stable")
        self._target, self._slack = target, slack
        self._examples, self._reach = examples[order], reach[order]
        targets, kinds = np.unique(target.terms[self._examples], return_inverse=True)
        self.targets: Counts = targets.astype(np.int64)
        self._kinds = kinds.astype(np.int32)
        self.groups = np.zeros((0, 5), np.int64)
        if len(examples) >= 3:
            terms = source.terms[self._examples].astype(np.int64)
            between = source.distances(terms, terms, cutoff=int(reach.max()), slack=slack)
            marks = source.marks(terms, prototype)
            groups = find_rectangles(self._reach, between, self._kinds, marks)
            self.groups = groups[np.lexsort((-groups[:, COUNT], groups[:, LOOSENESS]))]

    def __len__(self) -> int:
        """The number of triples."""
        return int(self.groups[:, COUNT].sum())

    def paired(self) -> int:
        """How many groups, the first, have a triple whose symbols pair off with the prototype's."""
        return int(np.count_nonzero(self.groups[:, LOOSENESS] < UNPAIRED))

    def members(self) -> dict[int, int]:
        """The target terms of the triples, each with the first group that has it."""
        terms = self._target.terms[self._examples[self.groups[:, :3]]]
        members, places = np.unique(terms, return_index=True)
        return dict(zip(members.tolist(), (places // 3).tolist(), strict=True))

    def entries(self, group: int) -> Triple:
        """A group's tightest triple, with the likeliest first term of the equation first.

        Where pieces swap, the first term is the one opposite the prototype, and so the farthest.
        """
        corners = sorted(self.groups[group, :3].tolist(), key=lambda at: -self._reach[at])
        a, b, c = self._examples[corners].tolist()
        return a, b, c

    def support(self, reach: Table) -> tuple[Counts, Counts]:
        """Retrieval: for each candidate, how many triples' equations it solves, and the first.

        `reach[i, x]` is the distance of target term `targets[i]` from candidate x.
        """
        support = np.zeros(reach.shape[1], np.int64)
        first = np.full(reach.shape[1], len(self.groups))
        reach = np.ascontiguousarray(reach)
        count_support(self.groups, self._kinds, self._between, reach, support, first)
        return support, first

    def support_of(self, candidates: Sequence[Nodes] | Counts) -> tuple[Counts, Counts]:
        """`support` for terms of the target side, or for new ones."""
        return self.support(self._target.distances(candidates, self.targets, slack=self._slack).T)

    def constructed(
        self, most: int, solve_words: WordSolver | None = None
    ) -> Iterator[tuple[int, Draft]]:
        """Construction: the first `most` groups, each with the best draft for its equation."""
        paired = self.paired()
        for group in range(min(most, len(self.groups))):
            terms = self._target.terms[list(self.entries(group))].tolist()
            a, b, c = map(self._target.nodes, terms)
            if b == c:
                a, c = c, a
            budget = _STEPS_A_NODE[group < paired] * (len(a) + len(b) + len(c))
            try:
                yield group, Merger(1, -0.5, solve_words, budget).forests(a, b, c)[0]
            except BudgetError:  # terms this hard to align are unrelated, and give nothing of use
                continue

    @cached_property
    def _between(self) -> Table:
        return self._target.distances(self.targets, self.targets, slack=self._slack)


def neighbours(
    source: Side,
    prototype: Nodes,
    slack: int | None,
    without: int | None = None,
    among: Counts | None = None,
) -> tuple[Counts, Table]:
    """The first entry of each term near a prototype, nearest first, and their distances."""
    terms = source.everything if among is None else among
    reach = source.distances([prototype], terms, slack=slack)[0]
    if without is not None:
        reach[terms == source.terms[without]] = FAR
    near = np.flatnonzero(reach != FAR)
    near = near[np.argsort(reach[near], kind="stable")]
    return source.first_entries[terms[near]], reach[near]


def nearest_analogies(
    source: Side,
    target: Side,
    prototype: Nodes,
    examples: Counts,
    reach: Table,
    paired: bool = False,
) -> Analogies | None:
    """The analogies within the smallest circle of the examples that has any."""
    for size in CIRCLES if len(examples) >= 3 else ():
        analogies = Analogies(source, target, prototype, examples[:size], reach[:size])
        if paired:
            analogies.groups = analogies.groups[: analogies.paired()]
        if len(analogies.groups):
            return analogies
        if size >= len(examples):
            break
    return None


def paired_analogies(
    source: Side, target: Side, prototype: Nodes, without: int | None = None
) -> Analogies | None:
    """The analogies in which every symbol pairs off. These hold good at any distance."""
    members = source.pairing_off(prototype, -1 if without is None else source.terms[without])
    if len(members) < 3:
        return None
    examples, reach = neighbours(source, prototype, None, among=members)
    return nearest_analogies(source, target, prototype, examples, reach, paired=True)


class Proposal(NamedTuple):
    """A term for the target side, with its weight of evidence and the entries that it came from."""

    nodes: Nodes
    weight: float
    kind: Kind
    examples: tuple[int, ...]


def transfer(
    source: Side, target: Side, prototype: Nodes, solve_words: WordSolver | None = None
) -> list[Proposal]:
    """The counterparts of a prototype, heaviest first, where nothing but the pairs links the sides.

    A prototype that is in the bank gets the bank's answer. Otherwise only analogies count whose
    symbols pair off, because in others the result would not say what the prototype says.
    """
    if len(same := source.entries_equal_to(prototype)):
        return counterparts(target, same)
    analogies = paired_analogies(source, target, prototype)
    if analogies is None:
        return []
    drafts = [
        (group, draft)
        for group, draft in analogies.constructed(CIRCLES[0], solve_words)
        if draft.nodes and not draft.conflicts
    ]
    support, _ = analogies.support_of([draft.nodes for _, draft in drafts])
    found: dict[Nodes, Proposal] = {}
    for (group, draft), solved in zip(drafts, support, strict=True):
        kind = kind_of(bool(solved), draft.is_proportional)
        old = found.get(draft.nodes, Proposal(draft.nodes, 0, kind, analogies.entries(group)))
        found[draft.nodes] = old._replace(weight=old.weight + int(analogies.groups[group, COUNT]))
    return sorted(found.values(), key=lambda proposal: -proposal.weight)


def counterparts(target: Side, entries: Counts) -> list[Proposal]:
    """The target terms of some entries, commonest first: `A : A :: C : x` has the solution C."""
    sharing: dict[int, list[int]] = {}
    for entry, term in zip(entries.tolist(), target.terms[entries].tolist(), strict=True):
        sharing.setdefault(term, []).append(entry)
    return [
        Proposal(target.nodes(term), len(group), "exact", (group[0],))
        for term, group in sorted(sharing.items(), key=lambda item: -len(item[1]))
    ]
