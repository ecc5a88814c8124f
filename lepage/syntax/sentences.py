"""A sentence to parse, from raw, tokenized or tagged text, or from a list."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.errors import InputError, LimitError
from lepage.metric.brackets import escape
from lepage.metric.forests import as_symbol
from lepage.syntax.analysis import Analysis
from lepage.syntax.entries import Words, split_words
from lepage.syntax.treebank import Treebank

MAX_WORDS = 300
MAX_CHARACTERS = 20_000
FORMS = ("raw", "tokenized", "tagged")

_KEPT = "\ue000"
"""Stands in for a word that the tokenizer must leave whole."""

_STRAIGHT = {"’": "'", "‘": "`", "“": '"', "”": '"'}
_RESPELLED = {"{": "-LCB-", "}": "-RCB-", "[": "-LSB-", "]": "-RSB-", "-LRB-": "(", "-RRB-": ")"}
_RESPELLED |= {"“": "``", "”": "''", "``": '"', "''": '"', "’": "'"}
_RESPELLED |= {"—": "--", "–": "--", "…": "...", "«": "``", "»": "''", "„": "``"}
_RESPELLED |= {"£": "#", "€": "$", "¥": "$"}

# What pasting brings along: invisible characters, ligatures, and spaces of other widths.
_PASTED = str.maketrans(
    dict.fromkeys("\xad\u200b\u2060\ufeff\u200e\u200f", "")
    | {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
_ADDRESS = re.compile(r"(?:https?://|www\.|(?<![\w.+-])[\w.+-]+@(?=\w))[\w./?=&%#~+-]*[\w/]")
_APART = re.compile(r"…|[£€¥](?=\d)")


class Sentence(NamedTuple):
    """`known` is the words as the bank spells them, such as -LRB- for a bracket.

    `terms` has the words' vectors, if the parser is to use any.
    """

    words: Words
    known: Words
    tags: Words | None
    terms: NDArray[np.float32] | None = None


def vocabulary_of(bank: Treebank) -> frozenset[str]:
    """Every word of the bank."""

    def build() -> frozenset[str]:
        forest = bank.forest
        used = np.flatnonzero(np.bincount(forest.labels[forest.is_word])).astype(np.int32)
        paired = (word for words in bank.entries.paired if words for word in words)
        return frozenset([*forest.names(used), *paired])

    return bank.derived("vocabulary", build)


def tag_set(bank: Treebank) -> frozenset[str]:
    """Every label that the bank has over a single word."""
    forest = bank.forest
    return bank.derived("tag_set", lambda: frozenset(forest.names(forest.labels[forest.is_tag()])))


def entries_with(bank: Treebank, words: Words) -> list[int]:
    """The bank's trees for exactly this sentence."""

    def build() -> dict[Words, list[int]]:
        found: dict[Words, list[int]] = {}
        for index, sentence in enumerate(bank.sentences):
            found.setdefault(sentence, []).append(index)
        return found

    return bank.derived("by_sentence", build).get(words, [])


def _as_known(words: Iterable[str], vocabulary: frozenset[str]) -> Words:
    known, quotes = [], 0
    for word in map(as_symbol, words):
        if word not in vocabulary:
            quotes += word == '"'
            other = ("''", "``")[quotes % 2] if word == '"' else _RESPELLED.get(word, word)
            spellings = (other, escape(word), word.replace("/", "\\/"), word.replace("’", "'"))
            word = next((spelling for spelling in spellings if spelling in vocabulary), word)
        known.append(word)
    return tuple(known)


def _tokenize(bank: Treebank, text: str) -> Words:
    """NLTK's tokens, except that what the bank has as one word or one sentence stays as it is."""
    from nltk.tokenize import NLTKWordTokenizer

    vocabulary, chunks = vocabulary_of(bank), split_words(text)
    if entries_with(bank, _as_known(chunks, vocabulary)):
        return tuple(map(escape, chunks))
    straight = _PASTED | {ord(c): s for c, s in _STRAIGHT.items() if c not in vocabulary}
    kept: list[str] = []

    def keep(word: str) -> str:
        kept.append(word)
        return _KEPT

    def protect(chunk: str) -> str:
        chunk = chunk if chunk in vocabulary else chunk.translate(straight)
        core = chunk if chunk in vocabulary else chunk.rstrip(".,;:!?")
        if _KEPT in core or (core in vocabulary and re.search(r"\w", core)):
            return keep(core) + chunk[len(core) :]
        if chunk not in vocabulary and len(parts := chunk.split()) != 1:
            return " ".join(map(protect, parts))
        return _APART.sub(r" \g<0> ", _ADDRESS.sub(lambda address: keep(address[0]), chunk))

    tokens = NLTKWordTokenizer().tokenize(" ".join(map(protect, chunks)))
    originals = iter(kept)
    tokens = [re.sub(_KEPT, lambda _: next(originals), token) for token in tokens]
    if "``" not in vocabulary and "``" not in text and "''" not in text:
        tokens = ['"' if token in ("``", "''") else token for token in tokens]
    return tuple(map(escape, tokens))


def _split_tag(token: str, tags: frozenset[str]) -> tuple[str, str]:
    """Words and tags may both hold a slash: take the longest known tag, or else the shortest."""
    cuts = [place for place in range(1, len(token) - 1) if token[place] == "/"]
    if not cuts:
        raise InputError(f"{token[:40]!r} has no tag; tagged text is word/TAG word/TAG ...")
    cut = next((place for place in cuts if token[place + 1 :] in tags), cuts[-1])
    return token[:cut], token[cut + 1 :]


def _items(bank: Treebank, sentence: Any, form: str) -> list[Any]:
    if isinstance(sentence, str):
        if len(sentence) > MAX_CHARACTERS:
            raise LimitError(
                f"the sentence has {len(sentence):,} characters, and the limit is "
                f"{MAX_CHARACTERS:,}; give one sentence at a time"
            )
        return list(_tokenize(bank, sentence) if form == "raw" else split_words(sentence))
    if isinstance(sentence, Iterable) and not isinstance(sentence, bytes):
        return list(sentence)
    raise InputError(f"a sentence is text or a list of words, not {type(sentence).__name__}")


def _is_pair(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and all(map(_is_word, item))


def _is_word(item: Any) -> bool:
    return isinstance(item, str) and item != ""


def read_sentence(bank: Treebank, sentence: Any, form: str = "raw") -> Sentence:
    """The words and tags of text in the given form, of a list of words, or of (word, tag) pairs.

    >>> read_sentence(Treebank(["(NP (DT a) (NN cat))"]), "It isn't a cat.").words
    ('It', 'is', "n't", 'a', 'cat', '.')
    """
    items = _items(bank, sentence, form)
    if not items:
        raise InputError("the sentence has no words")
    if len(items) > MAX_WORDS:
        raise LimitError(
            f"the sentence has {len(items):,} words, and the limit is {MAX_WORDS}; "
            "give one sentence at a time"
        )
    if form == "tagged" and all(map(_is_word, items)):
        items = [_split_tag(item, tag_set(bank)) for item in items]
    if all(map(_is_word, items)):
        words, tags = tuple(items), None
    elif all(map(_is_pair, items)):
        words, tags = tuple(word for word, _ in items), tuple(as_symbol(tag) for _, tag in items)
    else:
        raise InputError(
            "a sentence is a list of words or of (word, tag) pairs, none of them empty"
        )
    return Sentence(words, _as_known(words, vocabulary_of(bank)), tags)


def by_whole_analogy(
    bank: Treebank, sentence: Sentence, top: int, trees: str = "both"
) -> list[Analysis]:
    """The paper's analyses, with the sentence's own spelling."""
    from lepage.syntax.paper import analyse

    found = analyse(bank, sentence.known, top=top, trees=trees, tags=sentence.tags)
    for tree in (analysis.tree for analysis in found):
        if tuple(tree.leaves()) == sentence.known:
            for position, word in zip(tree.treepositions("leaves"), sentence.words, strict=True):
                tree[position] = word
    return found
