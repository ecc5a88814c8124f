"""The entries of a treebank, read from the text of a file or from trees in memory."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from lepage.errors import InputError, LepageError
from lepage.metric.arrays import running_total
from lepage.metric.brackets import Reading, is_bracket_text, scan_in_pieces, scan_terms
from lepage.metric.forests import Forest, as_symbol
from lepage.syntax.cleaning import cleaned, is_wrapper_name, without_failures, without_traces

Words = tuple[str, ...]

PIECE = 1 << 21

_WORD = re.compile(r"[^ \t\n\r\f\v]+")
_COMMENT = re.compile(r"\s*(?:[#%;]|//|\*x\*|<[^\t]*>\s*$|(?i:\W*sentences?\W*\t\W*trees?\W*$))")
_PAIR = re.compile(r'\s*+([^\t]++)\t\s*+(?="?\()')
_QUOTED = re.compile(r'"(?! )((?:[^"]|"")*+)"\s*')  # a cell as spreadsheets write it
# A line that is not a plain continuation of bracket text: it may be a comment or a pair.
_ODD_LINE = re.compile(r"\n([^\S\n]*+(?:[^()\s]|[()][^\t\n]*\t)[^\n]*)")


@dataclass(frozen=True)
class Entries:
    """Bare trees with what is known of each. A failed parse is an empty range of the forest."""

    forest: Forest
    wrappers: list[str | None]
    paired: list[Words | None]  # the sentence, where one was given beside the tree
    origins: list[tuple[str, int] | None]  # file and line
    stripped: bool  # whether all have lost their traces and function tags

    @classmethod
    def joined(cls, parts: Sequence[Entries]) -> Entries:
        """All the parts' entries, in order."""
        return cls(
            Forest.joined([part.forest for part in parts]),
            [wrapper for part in parts for wrapper in part.wrappers],
            [words for part in parts for words in part.paired],
            [origin for part in parts for origin in part.origins],
            all(part.stripped for part in parts),
        )

    def taking(self, numbers: Sequence[int]) -> Entries:
        """The entries with these numbers, in this order."""
        return Entries(
            self.forest.taking(numbers),
            [self.wrappers[number] for number in numbers],
            [self.paired[number] for number in numbers],
            [self.origins[number] for number in numbers],
            self.stripped,
        )

    def place(self, number: int) -> str:
        """Where an entry came from, for messages."""
        origin = self.origins[number]
        return f"{origin[0]}, line {origin[1]}" if origin else f"tree {number + 1}"


def split_words(sentence: str | Iterable[str]) -> Words:
    """The words of a tokenized sentence. A no-break space does not separate words.

    >>> split_words("the lamp  is on")
    ('the', 'lamp', 'is', 'on')
    """
    if isinstance(sentence, str):
        return tuple(_WORD.findall(as_symbol(sentence)))
    try:
        return tuple(map(as_symbol, sentence))
    except TypeError:
        raise InputError(f"a sentence is text or a list of words, not {sentence!r}") from None


def _lift_out_prose(text: str) -> tuple[str, dict[int, Words]]:
    """The text without its comments and paired sentences, and those sentences by line.

    Only lines that begin outside all brackets count, so `#` stays a word inside a tree.
    """
    text = "\n" + text
    kept: list[str] = []
    sentences: dict[int, Words] = {}
    done = depth = line = 0
    for found in _ODD_LINE.finditer(text):
        before = text[done : found.start(1)]
        kept.append(before)
        depth += before.count("(") - before.count(")")
        line += before.count("\n")
        done = found.start(1)
        if depth != 0:
            continue
        pair = _PAIR.match(found[1])
        if pair and _is_sentence(pair[1], bool(sentences)):
            sentences[line] = split_words(_unquoted(pair[1]))
            tree = _unquoted(found[1][pair.end() :])
            kept.append(tree)
            depth, done = tree.count("(") - tree.count(")"), found.end()
        elif _COMMENT.match(found[1]):
            done = found.end()
    return "".join([*kept, text[done:]])[1:], sentences


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _is_sentence(cell: str, after_pairs: bool) -> bool:
    """Whether the text before a tab is a sentence, not a comment or the start of a tree."""
    cell = cell.strip()
    if cell.startswith("("):
        if is_bracket_text(cell):  # a whole sentence in brackets looks like a flat tree
            return cell.count("(") == 1 and (after_pairs or cell.startswith("( "))
        return cell.count("(") <= cell.count(")")
    return not f"{cell} ".startswith("# ")


def _check_nodes(
    forest: Forest, paired: list[Words | None], refuse: Callable[[int, str], NoReturn]
) -> None:
    """Refuse the brackets that betray a lost word, label or bracket."""
    lengths = np.diff(forest.starts)
    is_real = np.repeat(np.diff(without_failures(forest).starts) > 0, lengths)
    is_bracket = is_real & ~forest.is_word
    roots = np.repeat(forest.starts[:-1], lengths)

    others_before = running_total(~is_wrapper_name(forest))
    is_inside = others_before[:-1] > others_before[roots]
    is_misplaced = is_bracket & is_inside & forest.named(("", "TOP").__contains__)
    is_misplaced &= forest.named("".__eq__) | (forest.labels == forest.labels[roots])
    for node in np.flatnonzero(is_misplaced & ~forest.is_tag())[:1]:
        refuse(node, "a bracket has no label, or a new tree opens before the last one closed")

    needs_words = np.repeat([words is None for words in paired], lengths).astype(np.bool_)
    is_empty = is_bracket & needs_words & (forest.sizes == 1)
    for node in np.flatnonzero(is_empty & ~forest.named("-NONE-".__eq__))[:1]:
        label = forest.symbols[forest.labels[node]]
        refuse(node, f"({label} ) has no word: give it one or remove the bracket")


def _are_identifiers(sentences: dict[int, Words], forest: Forest) -> bool:
    """Whether the column before the trees numbers them, as in `s12<TAB>(S ...)`."""
    return all(
        len(words) == 1 and re.search(r"\d", words[0]) for words in sentences.values()
    ) and int(without_traces(forest).is_word.sum()) > len(forest)


def _entries(
    forest: Forest, paired: list[Words | None], origins: list[tuple[str, int] | None], strip: bool
) -> Entries:
    """Trees that do not spell their sentences stay as written: ARG-0 is no function tag."""
    bare, wrappers = cleaned(forest, strip=strip)
    if strip and any(paired):
        spelled = bare.grouped(bare.labels, bare.is_word)
        pairs = zip(paired, spelled, np.diff(bare.starts), strict=True)
        if any(given and nodes and own != given for given, own, nodes in pairs):
            return _entries(forest, paired, origins, False)
    return Entries(bare, wrappers, paired, origins, strip)


def read_layout(text: str, name: str) -> Iterator[tuple[Reading, dict[int, Words]]]:
    """The trees of a file as they are written, and by line the sentences paired with them.

    They come in pieces, unless there are pairs: how those are read depends on all of them.
    """
    text, sentences = _lift_out_prose(text)
    for reading in scan_in_pieces(text, name, len(text) if sentences else PIECE):
        forest = reading.forest
        roots = forest.starts[:-1]
        for node in roots[forest.is_word[roots]][:1]:
            reading.refuse(
                node,
                f"{forest.symbols[forest.labels[node]][:40]!r} stands outside any tree; a treebank "
                "holds bracketed trees or sentence<TAB>tree lines, and comments start with #",
            )
        yield reading, sentences


def entries_of_text(text: str, name: str, *, strip: bool = True) -> Entries:
    """Read the text of a treebank file. Brackets decide where a tree ends, not the layout."""
    return Entries.joined([_entries_of(*piece, name, strip) for piece in read_layout(text, name)])


def _entries_of(reading: Reading, sentences: dict[int, Words], name: str, strip: bool) -> Entries:
    forest = reading.forest
    if sentences and _are_identifiers(sentences, forest):
        logging.getLogger("lepage").info("%s: the first column is read as identifiers", name)
        sentences = {}
    lines = reading.lines()
    paired = [sentences.get(line) for line in lines]
    for number in range(1, len(lines)) if sentences else ():
        if paired[number] and lines[number] == lines[number - 1]:
            reading.refuse(
                forest.starts[number], "a sentence has two trees; wrap them in one bracket"
            )
    _check_nodes(forest, paired, reading.refuse)
    return _entries(forest, paired, [(name, line) for line in lines], strip)


def _flattened(items: Sequence[Any]) -> tuple[Forest, list[Words | None]]:
    pairs = [item if isinstance(item, tuple) and len(item) == 2 else (None, item) for item in items]
    forest, counts = scan_terms("()" if tree is None else tree for _, tree in pairs)
    if counts.count(1) != len(counts) or forest.is_word[forest.starts[:-1]].any():
        raise InputError("expected one bracketed tree, such as (NP (DT a) (NN cat))")
    return forest, [None if words is None else split_words(words) for words, _ in pairs]


def entries_of_trees(items: Sequence[Any], *, strip: bool = True) -> Entries:
    """Read NLTK trees, bracket texts, or (sentence, tree) pairs of either. None is a failure."""
    try:
        forest, paired = _flattened(items)
    except LepageError:
        for number, item in enumerate(items, 1):  # find the one to blame
            try:
                _flattened([item])
            except LepageError as error:
                raise type(error)(f"tree {number}: {error}") from None
        raise

    def refuse(node: int, problem: str) -> NoReturn:
        raise InputError(f"tree {forest.starts.searchsorted(node, 'right')}: {problem}")

    for node in np.flatnonzero(forest.is_word & forest.named("".__eq__))[:1]:
        refuse(node, "a word is empty")
    _check_nodes(forest, paired, refuse)
    return _entries(forest, paired, [None] * len(forest), strip)
