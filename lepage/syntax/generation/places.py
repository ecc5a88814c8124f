"""The places of a tree's words, and the parts of the tree around each."""

from __future__ import annotations

from collections.abc import Container, Hashable, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import accumulate

from lepage.analogy.nodes import Nodes, parents_of
from lepage.syntax.chart.words import shape

_NEARBY = 12
# Kinds of part that have no fixed place in the list, and so no place for a name.
_NEAR, _NEXT, LEAF = -10, -11, -12


@lru_cache(1 << 17)
def code(text: str) -> int:
    """A number for a text. Parts hold these, as a text's own hash changes from run to run."""
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=7).digest())


@lru_cache(1 << 16)
def _pattern(word: str) -> int:
    return code(shape(word))


class Places:
    """Place i lies under `tags[i]` and holds `leaves[i]`, or None if its word is left out.

    >>> places = Places((("NP", 4), ("DT", 1), ("NN", 2), ("cat", 0)))
    >>> places.tags, places.leaves
    (['DT', 'NN'], [None, 'cat'])
    """

    def __init__(self, nodes: Nodes) -> None:
        self._nodes, self._parents = nodes, parents_of(nodes)
        ends = [at for at, (_, size) in enumerate(nodes) if size < 2]
        self._holders = [at if nodes[at][1] else self._parents[at] for at in ends]
        self.tags = [nodes[at][0] for at in self._holders]
        self.leaves = [None if nodes[at][1] else nodes[at][0] for at in ends]
        self._before = [0, *accumulate(size < 2 for _, size in nodes)]
        self._children: list[list[int]] = [[] for _ in nodes]
        self._ranks = [0]
        for at, parent in enumerate(self._parents[1:], 1):
            self._ranks.append(len(self._children[parent]))
            self._children[parent].append(at)
        self._labels = [code(name) for name, _ in nodes]
        # Hashed once, or each place would pay for all its sisters.
        self._rules = [
            hash((label, *(self._labels[child] if nodes[child][1] else 0 for child in children)))
            for label, children in zip(self._labels, self._children, strict=True)
        ]
        self._heads: dict[int, int] = {}

    def parts(self, place: int, said: Sequence[str], closed: Container[str]) -> list[Hashable]:
        """What another place may have in common with this one, given the words before it.

        Later words under `closed` tags count by tag only, as they are often still to be chosen.
        Those tags must be the same in every call.
        """
        count = len(self.tags)

        def tag(at: int) -> int:
            return self._labels[self._holders[at]] if 0 <= at < count else 0

        def given(at: int) -> str:
            if 0 <= at < place:
                return said[at]
            if place < at < count and self.tags[at] not in closed:
                return self.leaves[at] or ""
            return ""

        def text(at: int) -> str:
            return given(at).casefold() or f" {self.tags[at] if 0 <= at < count else ''}"

        codes: dict[int, int] = {}

        def word(at: int) -> int:
            return codes.get(at) or codes.setdefault(at, code(text(at)))

        def pattern(at: int) -> int:
            return _pattern(given(at))

        def head(node: int | None) -> int:
            if node is None:
                return -1
            if node not in self._heads:
                self._heads[node] = self._head(node, closed)
            return self._heads[node]

        holder = self._holders[place]
        parent = self._above(holder)
        grandparent = self._above(parent)
        label, upper = self._labels[parent], self._labels[grandparent]
        rule, outer_rule = self._rule(holder), self._rule(parent)
        first, last = self._span(parent)
        opener, closer = self._span(grandparent)
        noun = self._flat_end(min(place + 1, count - 1))
        own, governor, highest = head(parent), head(grandparent), head(self._above(grandparent))
        complement, aunt = head(self._sister(holder, 1)), head(self._sister(parent, -1))
        left, right = word(place - 1), word(place + 1)
        tags = tuple(map(tag, range(place - 2, place + 5)))

        structure = (
            *((), place == 0, (place == 0, self._rules[0])),
            *((label, upper), (label, upper, self._labels[self._above(grandparent)])),
            *(rule, (rule, upper), outer_rule, (rule, outer_rule), self._rule(grandparent)),
            *(tags[1], tags[3], (tags[1], tags[3]), tags[3:5], tags[:2], tags[3:]),
        )
        neighbours = (
            *map(word, (place - 2, place - 1, place + 1, place + 2, place + 3)),
            *map(word, (0, count - 2, count - 1, last, closer)),
            *((left, label, upper), (left, right), (left, tags[3]), (word(place - 2), left)),
            *((right, word(place + 2)), (right, tags[4]), (right, tags[4:6])),
            *((word(0), word(1)), (word(0), word(1), upper), (word(place - 2), left, tags[3])),
        )
        following_text = text(place + 1)
        initial, final = code(following_text[:1]), code(text(place - 1)[-1:])
        spellings = (
            *(initial, (initial, tag(noun)), final, (final, tags[1]), code(text(noun)[-3:])),
            *map(pattern, (complement, own, governor, place - 1, place + 1)),
            (pattern(place + 1), len(following_text) * following_text.isdigit()),
            (pattern(place - 1), pattern(place + 1), place == 0),
        )
        heads = (
            *map(word, (noun, complement, own, governor, aunt, highest)),
            word(self._flat_end(min(place + 2, count - 1))),
            *((tag(noun), upper), (word(noun), upper), (word(noun), left), (word(noun), right)),
            *(
                (tag(noun), left),
                (tag(own), left),
                (word(opener), upper),
                (word(opener), tag(noun)),
            ),
            (tag(governor), tag(complement)),
            *((word(at), tag(complement)) for at in (governor, aunt, 0)),
            *((tag(governor), word(complement)), (word(governor), word(complement))),
            *((word(highest), upper), (word(0), word(governor))),
        )
        parts: list[Hashable] = list(enumerate((*structure, *neighbours, *spellings, *heads)))

        nearby = range(max(place - _NEARBY, 0), min(place + _NEARBY + 1, count))
        parts += ((_NEAR, at > place, first <= at <= last, word(at)) for at in nearby if given(at))
        following = self._sister(parent, 1)
        cousins = [] if following is None else self._children[following][:_NEARBY]
        headed = [(self._labels[node], head(node)) for node in cousins if self._nodes[node][1]]
        parts.append((_NEXT, *((name, tag(at)) for name, at in headed)))
        for name, at in headed:
            views = word(at), tag(at), code(text(at)[-2:]), code(text(at)[-3:])
            parts += ((_NEXT, name, *view) for view in enumerate(views))
        return list(dict.fromkeys(parts))

    def _above(self, node: int) -> int:
        return max(self._parents[node], 0)

    def _sister(self, node: int, step: int) -> int | None:
        sisters, rank = self._children[self._above(node)], self._ranks[node] + step
        return sisters[rank] if node and 0 <= rank < len(sisters) else None

    def _span(self, node: int) -> tuple[int, int]:
        return self._before[node], self._before[node + self._nodes[node][1]] - 1

    def _rule(self, node: int) -> Hashable:
        """A node's parent and sisters, and its place among them."""
        return self._ranks[node], self._rules[self._above(node)]

    def _head(self, node: int, closed: Container[str]) -> int:
        """With no table of heads: a phrase's last open-class word, else its first phrase's head."""
        while self._nodes[node][1] and not self._is_place(node):
            children = self._children[node]
            words = [child for child in children if self._is_place(child)]
            open_words = [child for child in words if self._nodes[child][0] not in closed]
            phrases = [child for child in children if not self._is_place(child)]
            node = (open_words[-1:] or phrases or children[-1:])[0]
        return self._before[node]

    def _is_place(self, node: int) -> bool:
        size = self._nodes[node][1]
        return size < 2 or (size == 2 and not self._nodes[node + 1][1])

    def _flat_end(self, place: int) -> int:
        """The last of the run of places from this one whose tags are sisters."""
        parent = self._parents[self._holders[place]]
        end = min(place + _NEARBY, len(self.tags) - 1)
        while place < end and self._parents[self._holders[place + 1]] == parent:
            place += 1
        return place
