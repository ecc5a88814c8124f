"""Bracket text, read and written."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from lepage.errors import InputError, LepageError, LimitError
from lepage.metric.arrays import intern, running_total
from lepage.metric.forests import (
    MAX_DEPTH,
    MAX_NODES,
    TOO_DEEP,
    TOO_LARGE,
    Flags,
    Forest,
    Ints,
    as_symbol,
    flatten,
)

if TYPE_CHECKING:
    from nltk import Tree

# Only ASCII white space separates tokens: a no-break space is part of its word.
_TOKEN = re.compile(r"[()]|[^() \t\n\r\f\v]+")
_ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-"} | dict.fromkeys(" \t\n\r\f\v", "\xa0"))
_OPEN, _CLOSE, _NO_LABEL = 0, 1, 2
_BLOCK = 1 << 20
_BETWEEN = "\0"


@dataclass(frozen=True)
class Reading:
    """The trees of a text, with the means to blame a node's line."""

    forest: Forest
    text: str
    name: str | None
    tokens: Ints  # for each node, the number of its first token
    first_line: int

    def refuse(self, node: int, problem: str) -> NoReturn:
        """Raise an `InputError` that names the file and the line of the node."""
        _refuse(self.text, self.name, self.first_line, int(self.tokens[node]), problem, InputError)

    def lines(self) -> list[int]:
        """The line on which each tree opens. No tree may be a bare word."""
        data = np.frombuffer(self.text.encode(errors="surrogatepass"), np.uint8)
        brackets_before = running_total(~self.forest.is_word)[self.forest.starts[:-1]]
        offsets = np.flatnonzero(data == ord("("))[brackets_before]
        breaks_before = np.flatnonzero(data == ord("\n")).searchsorted(offsets)
        lines: list[int] = (breaks_before + self.first_line).tolist()
        return lines


def _refuse(
    text: str, name: str | None, line: int, token: int, problem: str, error: type[LepageError]
) -> NoReturn:
    if name is None:
        raise error(problem)
    offset = next(islice(_TOKEN.finditer(text), token, None)).start()
    line += text.count("\n", 0, offset)
    raise error(f"{name}, line {line}: {problem}")


def _tokenize(text: str) -> tuple[list[str], Ints]:
    """The matches of `_TOKEN` as numbers; splitting bytes is several times as fast."""
    data = text.encode(errors="surrogatepass")
    distinct = [b"(", b")", b""]
    blocks = [np.zeros(0, np.int32)]
    start = 0
    while start < len(data):  # in blocks, because a token costs 40 bytes until it is a number
        end = data.find(b")", start + max(_BLOCK, 32 * len(distinct))) + 1 or len(data)
        known = len(distinct)
        tokens = data[start:end].replace(b"(", b" ( ").replace(b")", b" ) ").split()
        distinct, codes = intern(distinct + tokens)
        blocks.append(codes[known:])
        start = end
    return [token.decode(errors="surrogatepass") for token in distinct], np.concatenate(blocks)


def _is_layout(symbols: list[str], codes: Ints) -> Flags:
    """Runs of no-break or wide spaces are indentation, unless one is a tag's only word."""
    layout: Flags = np.array([symbol.isspace() for symbol in symbols])[codes]
    after_label = (np.roll(codes, 2) == _OPEN) & (np.roll(codes, 1) > _CLOSE)
    layout &= ~(after_label & (np.roll(codes, -1) == _CLOSE))
    return layout


def _check_nesting(opens: Flags, depths: Ints, refuse: Callable[..., NoReturn]) -> None:
    if depths.min(initial=0) < 0:
        refuse(np.argmax(depths < 0), "unbalanced brackets: a ')' closes nothing")
    if len(depths) and depths[-1] > 0:
        refuse(
            np.flatnonzero(opens & (depths == 1))[-1],
            "unbalanced brackets: a ')' is missing (write a bracket that is a word as -LRB-)",
        )
    if depths.max(initial=0) > MAX_DEPTH:
        refuse(np.argmax(depths > MAX_DEPTH), TOO_DEEP, LimitError)


def scan(text: str, name: str | None = None, first_line: int = 1) -> Reading:
    """Read every tree of a text; a word outside all brackets is a tree of one node.

    Messages give `name` and a line number if there is a name.
    """
    symbols, codes = _tokenize(text)
    numbers = np.arange(len(codes), dtype=np.int32)
    if any(map(str.isspace, symbols)):
        numbers = numbers[~_is_layout(symbols, codes)]
        codes = codes[numbers]

    def refuse(token: int, problem: str, error: type[LepageError] = InputError) -> NoReturn:
        _refuse(text, name, first_line, int(numbers[token]), problem, error)

    opens, closes = codes == _OPEN, codes == _CLOSE
    depths = np.cumsum(opens.view(np.int8) - closes.view(np.int8), dtype=np.int32)
    _check_nesting(opens, depths, refuse)

    is_node = ~closes
    is_node[1:] &= opens[1:] | ~opens[:-1]  # a label belongs to its bracket
    nodes = np.flatnonzero(is_node)
    is_word = ~opens[nodes]
    labels = codes[nodes + ~is_word]
    labels[labels <= _CLOSE] = _NO_LABEL

    # At one depth, opening and closing brackets alternate: a stable sort pairs them.
    brackets = np.flatnonzero(opens | closes)
    levels = (depths + closes)[brackets].astype(np.uint8)
    paired = np.cumsum(is_node, dtype=np.int32)[brackets[np.argsort(levels, kind="stable")]]
    sizes = np.ones(len(nodes), np.int32)
    sizes[paired[::2] - 1] += paired[1::2] - paired[::2]

    if sizes.max(initial=0) > MAX_NODES:
        refuse(nodes[np.argmax(sizes > MAX_NODES)], TOO_LARGE, LimitError)
    starts = running_total(sizes[depths[nodes] == ~is_word])
    forest = Forest(symbols, labels, sizes, is_word, starts).renamed(as_symbol)
    return Reading(forest, text, name, numbers[nodes], first_line)


def scan_in_pieces(text: str, name: str, size: int) -> Iterator[Reading]:
    """Read whole lines of whole trees, about `size` characters at a time.

    The arrays that a scan works with take twenty times the room of its text.
    """
    start, line = 0, 1
    while True:
        depth, end, step = 0, start, size
        while end < len(text) and (end == start or depth > 0):
            counted, end = end, text.find("\n", end + step) + 1 or len(text)
            depth += text.count("(", counted, end) - text.count(")", counted, end)
            step = 0
        yield scan(text[start:end], name, line)
        if end == len(text):
            return
        start, line = end, line + text.count("\n", start, end)


def _scan_texts(texts: list[str]) -> tuple[Forest, list[int]]:
    """The trees of many texts, and how many each holds. A scan of each would be far slower."""
    with suppress(LepageError):
        forest = scan(f" {_BETWEEN} ".join([*texts, ""])).forest
        is_mark = forest.named(_BETWEEN.__eq__)
        marks = np.flatnonzero(is_mark[forest.starts[:-1]])
        if len(marks) == len(texts) == np.count_nonzero(is_mark):  # so each text is balanced
            trees = forest.taking(np.delete(np.arange(len(forest)), marks))
            return trees, (np.diff(marks, prepend=-1) - 1).tolist()
    forests = [scan(text).forest for text in texts]
    return Forest.joined(forests), list(map(len, forests))


def scan_terms(terms: Iterable[Any]) -> tuple[Forest, list[int]]:
    """The trees of terms, and how many each holds. A term is a tree, a text or a list of trees."""
    parts: list[Forest] = []
    counts: list[int] = []
    for is_text, run in groupby(terms, lambda term: isinstance(term, str)):
        if is_text:
            forest, more = _scan_texts(list(run))
        else:
            groups = list(map(_as_trees, run))
            forest, more = Forest.of(chain.from_iterable(groups)), list(map(len, groups))
        parts.append(forest)
        counts += more
    return Forest.joined(parts), counts


def _as_trees(term: Any) -> Sequence[Any]:
    if hasattr(term, "label"):
        return [term]
    if not isinstance(term, list | tuple):
        raise InputError(f"expected an nltk.Tree or bracket text, not {type(term).__name__}")
    return term


def is_bracket_text(text: str) -> bool:
    """Whether the text is one or more balanced brackets with no word outside them.

    >>> is_bracket_text("(NP (DT a) (NN cat))"), is_bracket_text("(re)write")
    (True, False)
    """
    if not text.lstrip().startswith("("):
        return False
    depth = 0
    for token in _TOKEN.findall(text):
        if depth == 0 and token != "(" and not token.isspace():
            return False
        depth += (token == "(") - (token == ")")
    return depth == 0


def scan_tree(text: str) -> Forest:
    """The arrays of a text that must hold exactly one tree."""
    if not isinstance(text, str):
        raise InputError(f"expected bracket text, not {type(text).__name__}")
    forest = scan(text).forest
    if len(forest) != 1 or forest.is_word[0]:
        shown = text if len(text) <= 60 else text[:57] + "..."
        raise InputError(f"expected one bracketed tree, such as (NP (DT a) (NN cat)): {shown!r}")
    return forest


def read_tree(text: str) -> Tree:
    """The tree that a text spells, with nothing stripped or unwrapped.

    >>> read_tree("(NP (DT)(NN cat))")
    Tree('NP', [Tree('DT', []), Tree('NN', ['cat'])])
    """
    return scan_tree(text).trees()[0]


def escape(word: str) -> str:
    """A word or label as one token: brackets get Penn's names, spaces become no-break spaces.

    >>> escape("Acme(r)")
    'Acme-LRB-r-RRB-'
    """
    return word.translate(_ESCAPES)


def write_nodes(names: list[str], sizes: list[int]) -> str:
    """The text of nodes in preorder, where size 0 marks a word."""
    parts: list[str] = []
    ends: list[int] = []
    for node, (name, size) in enumerate(zip(names, sizes, strict=True), 1):
        token = name if name.isalnum() else escape(name)
        if size:
            if not token and size > 1 and not sizes[node]:
                raise InputError("a bracket with no label cannot be written over a word")
            parts.append(" (" + token)
            ends.append(node + size - 1)
        elif token:
            parts.append(" " + token)
        else:
            raise InputError("a tree with an empty word cannot be written as bracket text")
        while ends and ends[-1] == node:
            ends.pop()
            # NLTK would read a backslash and a bracket as one escaped character.
            parts.append(" )" if parts[-1][-1] == "\\" else ")")
    return "".join(parts)[1:]


def write_tree(tree: Tree | str) -> str:
    """A tree on one line, in a form that `read_tree` reads back with the same shape.

    >>> from nltk import Tree
    >>> write_tree(Tree("NP", [Tree("NNP", ["Acme(r)"])]))
    '(NP (NNP Acme-LRB-r-RRB-))'
    """
    names, sizes, _ = flatten([tree])
    return write_nodes(list(map(str, names)), sizes)


def write_forest(forest: Forest) -> str:
    """The trees of a forest on one line."""
    sizes = np.where(forest.is_word, 0, forest.sizes)
    return write_nodes(forest.names(forest.labels), sizes.tolist())
