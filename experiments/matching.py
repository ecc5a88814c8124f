"""The speed of `match` on 100,000 sentences, beside rapidfuzz's scan.

No treebank of that size is at hand, so one is made: each Penn or QuestionBank training tree is
repeated with up to three subtrees exchanged for others of the same label. That keeps real lengths
and word frequencies, and leaves many near neighbours, which is the hard case for an index.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from nltk import Tree
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from experiments.common import best_time, data_folder, print_table
from lepage.metric.symbols import Alphabet
from lepage.syntax.treebank import Treebank

SIZE = 100_000
QUERIES = 200


def large_bank(size: int, seed: int = 0) -> Treebank:
    folder = data_folder() / "treebanks"
    trees = Treebank.load([folder / "penn.train.mrg", folder / "questionbank.train.mrg"]).bare_trees
    by_label = defaultdict(list)
    for tree in trees:
        for subtree in tree.subtrees():
            by_label[subtree.label()].append(subtree)
    chance = random.Random(seed)

    def exchanged(tree: Tree) -> Tree:
        at = chance.randrange(len(tree))
        child = tree[at]
        descend = isinstance(child[0], Tree) and chance.random() < 0.7
        new = exchanged(child) if descend else chance.choice(by_label[child.label()])
        return Tree(tree.label(), [*tree[:at], new, *tree[at + 1 :]])

    def varied(tree: Tree) -> Tree:
        for _ in range(3 if isinstance(tree[0], Tree) else 0):
            tree = exchanged(tree)
        return tree

    return Treebank(varied(trees[number % len(trees)]) for number in range(size))


def near_queries(sentences: Sequence[Sequence[str]]) -> list[list[str]]:
    """Bank sentences with one word replaced by a word of another sentence."""
    chance = random.Random(1)
    queries = [list(words) for words in chance.sample(sentences, QUERIES)]
    for words in queries:
        words[chance.randrange(len(words))] = chance.choice(chance.choice(sentences))
    return queries


def microseconds(search: Callable[[Any], object], queries: Sequence[Any]) -> float:
    return best_time(lambda: [search(query) for query in queries], 2) / len(queries) * 1e6


def compared(
    bank: Treebank, on: str, queries: Sequence[Sequence[str]], within: int | None, k: int | None
) -> list[str]:
    alphabet = Alphabet()

    def spelled(words: Sequence[str]) -> str:
        return "".join([chr(alphabet[word]) for word in words])

    choices = list(map(spelled, bank.sentences if on == "words" else bank.tags))
    texts = list(map(spelled, queries))

    def scan(text: str) -> Any:
        return process.extract(
            text, choices, scorer=Levenshtein.distance, score_cutoff=within, limit=k
        )

    def search(words: Sequence[str]) -> Any:
        return bank.match(words, within, k=k, on=on)

    for words, text in zip(queries, texts, strict=True):
        if [(m.distance, m.index) for m in search(words)] != [hit[1:] for hit in scan(text)]:
            raise AssertionError(f"match and rapidfuzz disagree on {words}")
    ours, theirs = microseconds(search, queries), microseconds(scan, texts)
    return [f"{ours:,.0f} µs", f"{theirs:,.0f} µs", f"{theirs / ours:.1f}×"]


def main() -> None:
    bank = large_bank(SIZE)
    Treebank(["(a b)"]).match("b")  # loads the kernels
    print(
        f"First query, which builds the index: {best_time(lambda: bank.match('a', 0), 1):.2f} s\n"
    )
    near = near_queries(bank.sentences)
    unseen = Treebank.load(data_folder() / "treebanks" / "penn.test.mrg")
    rows = [
        ["words within 2, near a bank sentence", *compared(bank, "words", near, 2, None)],
        ["words within 2, unseen", *compared(bank, "words", unseen.sentences, 2, None)],
        ["tags within 2", *compared(bank, "tags", near_queries(bank.tags), 2, None)],
        ["5 nearest on words, unseen", *compared(bank, "words", unseen.sentences, None, 5)],
        ["5 nearest on tags, unseen", *compared(bank, "tags", unseen.tags, None, 5)],
    ]
    phrases = [words[:5] for words in unseen.sentences]
    alone: dict[str, tuple[Callable[[Any], object], Sequence[Any]]] = {
        "5 words as a part, within 1": (lambda words: bank.match(words, 1, part=True), phrases),
        "trees within 4": (lambda tree: bank.match(tree, 4), unseen.trees),
        "5 nearest trees": (lambda tree: bank.match(tree, k=5), unseen.trees[:20]),
    }
    rows += [[name, f"{microseconds(*job):,.0f} µs", "", ""] for name, job in alone.items()]
    print_table(["Query", "`match`", "`rapidfuzz.process.extract`", "Ratio"], rows)


if __name__ == "__main__":
    main()
